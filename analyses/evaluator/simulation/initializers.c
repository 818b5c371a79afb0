/* The order of initializers, their groups and their budgets.
 *
 * An initializer runs on top of the one that starts it, as in the JVM. If it turns out to reach one that is
 * still open, a run could enter their cycle anywhere, so none of the group sees another's static fields.
 * Tarjan's algorithm tells that as soon as it matters, and finds the same groups from any start.
 */
#include "simulation.h"

#include "natives/natives.h"

bool ph_is_core(const ph_class *class_)
{
    return ph_is_in_jdk(class_) && ph_class_has_trait(class_->type->name, PH_CLASS_IS_CORE);
}

static const char *name_of(simulation *s, const initializer *init)
{
    return ph_type_name(&s->m->scratch, init->definition->type);
}

/* Adds where it happened, and which line of the initializer's own class led there. */
static void set_reason(simulation *s, ph_text *text)
{
    const vm_frame *own = s->m->frame;
    while (own != s->running->base &&
           !(own->routine->ir && own->routine->method->owner == s->running->definition))
        own = own->caller;
    if (own != s->running->base)
        ph_vm_put_places(text, s->m, own);
    s->running->reason = ph_copy_string(&s->m->arena, ph_text_string(text));
}

void ph_note_reason(simulation *s, const char *format, ...)
{
    if (s->running->is_call)
        ph_vm_stop(s->m, PH_UNMODELLED, "the call depends on the run");
    s->running->has_own_reason = true;
    if (s->running->reason)
        return;
    ph_text text = {&s->m->scratch};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    set_reason(s, &text);
}

void ph_note_varying(simulation *s, const ph_method *native)
{
    if (!s->running->has_own_reason)
        ph_note_reason(s, "%s depends on the run", ph_method_name(&s->m->scratch, native));
}

static void blame(simulation *s, const initializer *other)
{
    ph_text text = {&s->m->scratch};
    ph_put_format(&text, "it starts the initializer of %s, which is not simulated", name_of(s, other));
    set_reason(s, &text);
}

/* ---- Starting and ending ---- */

static initializer *new_initializer(simulation *s, vm_class *class_, const ph_class *definition)
{
    ph_arena *arena = &s->m->arena;
    initializer *init = class_->supervised = ph_new(arena, initializer, 1);
    *init = (initializer){class_, definition, ph_is_in_jdk(definition), ph_is_core(definition),
                          ph_declared_method(s->m->program, definition, "<clinit>", "()V") != NULL};
    ph_push(arena, &s->started, init);
    init->number = init->lowest_reached = s->started.count;
    init->statics = ph_new(arena, static_state, definition->field_count);
    init->clock = 1;
    init->arena.allocator = arena->allocator;
    return init;
}

static void choose_memory_budget(simulation *s, const initializer *init)
{
    s->m->options.budgets.memory = init && !init->is_in_jdk ? s->memory_outside_jdk : s->memory;
}

static PH_NORETURN void start(simulation *s, vm_class *class_)
{
    vm *m = s->m;
    vm_routine *routine = ph_vm_prepare_initializer(m, class_);
    initializer *init = new_initializer(s, class_, class_->definition);
    const ph_method *code = ph_vm_class_initializer(m, init->definition);
    init->uses_layout = init->has_code && (!code || ph_vm_routine(m, code)->native);
    init->is_open = true;
    ph_push(&m->arena, &s->open, init);

    /* The step that needs the class will be tried again, and must be charged only once. */
    init->outer = s->running;
    init->outer_steps = s->steps_before_step;
    init->outer_memory = m->memory_left;
    init->outer_depth = m->depth_left;
    choose_memory_budget(s, init);
    m->steps_left = (int64_t)m->options.budgets.steps;
    m->memory_left = (int64_t)(m->options.budgets.memory + ph_vm_frame_size(routine));
    m->depth_left = m->options.budgets.depth;
    init->base = ph_vm_push(m, routine);
    m->owner = init->number;
    s->running = init;
    s->steps_before_step = m->steps_left;
    ph_vm_resume(m);
}

/* A group is whole only if all its members are. The one to blame is chosen by name. */
static void close_group(simulation *s, const initializer *first)
{
    uint32_t from = s->open.count;
    const initializer *blamed = NULL;
    do {
        const initializer *member = s->open.items[--from];
        if (member->reason &&
            (!blamed || strcmp(member->definition->type->name, blamed->definition->type->name) < 0))
            blamed = member;
    } while (s->open.items[from] != first);
    while (s->open.count > from) {
        initializer *member = ph_pop(&s->open);
        member->is_open = false;
        if (blamed && !member->reason)
            member->reason = ph_format(&s->m->arena, "it is in a cycle with %s, which is not simulated",
                                       name_of(s, blamed));
    }
}

void ph_end_initializer(simulation *s, const ph_object *exception)
{
    vm *m = s->m;
    initializer *init = s->running;
    if (exception) {
        init->has_failed = true;
        ph_note_reason(s, "it throws %s", ph_type_name(&m->scratch, exception->class_->type));
    }
    if (init->uses_layout)
        ph_note_reason(s, "it depends on how the JVM is set up");
    ph_end_scan(s);
    for (const vm_frame *below = init->base->caller; m->frame != below;)
        ph_vm_pop(m);
    s->steps_before_step = m->steps_left = init->outer_steps;
    m->memory_left = init->outer_memory;
    m->depth_left = init->outer_depth;
    choose_memory_budget(s, s->running = init->outer);
    m->owner = init->outer ? init->outer->number : 0;
    if (init->lowest_reached == init->number)
        close_group(s, init);
    ph_vm_resume(m);
}

/* ---- Dependencies ---- */

/* What the simulation's `met` holds for two initializers. */
static const char independent = 0, entangled = 0;

bool ph_is_independent(const simulation *s, const initializer *other)
{
    return ph_map_get(&s->met, (uintptr_t)s->running, (uintptr_t)other) == &independent;
}

/* Whether code that was skipped on behalf of `other` may start the running class. Only an initializer with a
 * reason can have skipped any. */
static bool may_lead_back(simulation *s, const initializer *other)
{
    ph_arena *scratch = &s->m->scratch;
    PH_VECTOR(const initializer *) pending = {0};
    ph_map met = {0};
    ph_push(scratch, &pending, other);
    while (pending.count) {
        const initializer *at = ph_pop(&pending);
        if ((at->is_in_jdk && !s->running->is_in_jdk) || (!at->reason && !s->running->is_in_jdk))
            continue;
        if (ph_may_start(s, at, s->running))
            return true;
        ph_each(next, &at->dependencies) {
            if (ph_map_add(scratch, &met, (uintptr_t)*next, 0) && !(*next)->is_core)
                ph_push(scratch, &pending, *next);
        }
    }
    return false;
}

static void depend_on(simulation *s, initializer *other)
{
    initializer *init = s->running;
    ph_push(&s->m->arena, &init->dependencies, other);
    bool is_entangled = other->is_open || (!init->is_call && may_lead_back(s, other));
    if (other->is_open)
        init->lowest_reached = PH_MIN(init->lowest_reached, other->lowest_reached);
    else if (other->reason && !other->is_core && !init->reason)
        blame(s, other);
    if (is_entangled && init->has_code)
        ph_scan_initializer(s, other->definition);
    *ph_map_slot(&s->m->arena, &s->met, (uintptr_t)init, (uintptr_t)other) =
        (void *)(is_entangled ? &entangled : &independent);
}

initializer *ph_use_class(simulation *s, vm_class *class_)
{
    initializer *other = class_->supervised;
    if (!other)
        start(s, class_);
    if (other == s->running || other->last_user == s->running || !s->running)
        return other;
    if (!ph_map_get(&s->met, (uintptr_t)s->running, (uintptr_t)other))
        depend_on(s, other);
    if (!other->is_open && other->has_failed)
        ph_vm_stop(s->m, PH_UNMODELLED, "it starts the initializer of %s, which throws", name_of(s, other));
    ph_check_first_use(s, other);
    if (!other->is_core && (other->is_open ? other->has_code : other->reason != NULL))
        ph_allow_exception(s, "it catches what another initializer may throw");
    else
        other->last_user = s->running;
    return other;
}

/* ---- Reads during initialisation ---- */

void ph_note_early_read(simulation *s, const ph_field *field, const ph_method *reader, uint32_t time)
{
    void **first = ph_map_slot(&s->m->arena, &s->first_reads, (uintptr_t)field, (uintptr_t)reader);
    if (!*first || time < (uintptr_t)*first)
        *first = (void *)(uintptr_t)time;
}

bool ph_reads_when_settled(simulation *s, const ph_field *field, const ph_method *reader)
{
    initializer *owner = ph_simulated(s, field->owner);
    uint32_t time = (uint32_t)(uintptr_t)ph_map_get(&s->first_reads, (uintptr_t)field, (uintptr_t)reader);
    if (owner->is_scan_cut && (!time || owner->cut_at < time))
        time = owner->cut_at;
    if (!time)
        return true;
    uint32_t index = ph_vm_field_index(field);
    static_state *state = &owner->statics[index];
    if (!state->settled_at && field->type->kind == PH_KIND_REFERENCE)
        state->settled_at = ph_last_write_behind(s, owner->number, owner->class_->statics[index]);
    return time >= PH_MAX(state->assigned_at, state->settled_at);
}

/* ---- The simulation ---- */

ph_simulator *ph_simulator_new(ph_program *program, ph_cache *cache, const ph_heap_options *options)
{
    ph_budgets budgets = options->budgets;
    budgets.steps = budgets.steps ? budgets.steps : PH_INITIALIZER_STEPS;
    budgets.depth = budgets.depth ? budgets.depth : PH_INITIALIZER_DEPTH;
    budgets.memory = budgets.memory ? budgets.memory : PH_INITIALIZER_MEMORY;
    vm *m = ph_evaluator_new(program, &(ph_evaluator_options){budgets, options->assertions});
    simulation *s = m->supervisor = ph_new(&m->arena, simulation, 1);
    ph_cache *own_cache = cache ? NULL : ph_cache_new(program);
    *s = (simulation){m,
                      {ph_open_reader(cache ? cache : own_cache), &m->arena, &s->reflected},
                      {.allocator = ph_program_allocator(program)},
                      own_cache,
                      .memory = budgets.memory,
                      options->memory_outside_jdk ? PH_MIN(options->memory_outside_jdk, budgets.memory)
                                                  : budgets.memory,
                      ph_type_named(m->universe, ph_string_of("jdk/internal/misc/Unsafe")),
                      ph_intern(m->universe, ph_string_of("hashCode"))};
    return s;
}

void ph_simulator_free(simulation *s)
{
    ph_close_reader(s->view.reader);
    if (s->own_cache)
        ph_cache_free(s->own_cache);
    ph_arena_free(&s->scratch);
    ph_evaluator_free(s->m);
}

bool ph_add_reflected(simulation *s, const void *member)
{
    ph_map_add(&s->m->arena, &s->reflected, (uintptr_t)member, 0);
    return !ph_is_trusted(&s->view, member);
}

ph_member_view *ph_view_of_simulator(simulation *s)
{
    ph_renew_reader(&s->view.reader);
    return &s->view;
}

ph_evaluator *ph_host_of(const simulation *s)
{
    return s->m;
}

static void begin(vm *m, void *type)
{
    ph_use_class(m->supervisor, ph_vm_load(m, type));
}

initializer *ph_simulated(simulation *s, const ph_class *class_)
{
    vm_class *own = ph_vm_class(s->m, class_->type);
    if (own->supervised)
        return own->supervised;
    ph_renew_reader(&s->view.reader);
    ph_outcome outcome = class_->is_circular ? (ph_outcome){.reason = "it inherits from itself"}
                                             : ph_vm_run(s->m, begin, (void *)class_->type);
    if (own->supervised)
        return own->supervised;
    /* It cannot be loaded. No initializer gets as far as using it, so this one is seen by no other. */
    initializer *init = new_initializer(s, own, ph_load(s->m->program, class_->type, PH_SIGNATURES));
    init->has_failed = init->has_own_reason = true;
    init->reason = ph_copy_string(&s->m->arena, ph_string_of(outcome.reason));
    return init;
}
