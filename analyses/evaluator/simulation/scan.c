/* What skipped code may do to the running class.
 *
 * The scan follows the calls that can be seen: those to the method that a reference resolves to, to the
 * methods of the objects that the code makes or is given, and to the initializers that it starts. Code in the
 * JDK cannot name a class outside it, so then the scan stays out of the JDK. Past a limit it assumes the
 * worst.
 */
#include "scan.h"

#include <phial/ascent.h>
#include <phial/models.h>

/* Each initializer of a group scans all the others, so the last limit keeps that from being quadratic. */
enum { MOST_SCANNED = 4000, MOST_SCANNED_IN_JDK = 300, MOST_IN_GROUP = 256 };

bool ph_scan_is_new(scan *c, const void *thing, uintptr_t as)
{
    return ph_map_add(&c->init->arena, &c->init->scanned, (uintptr_t)thing, as);
}

bool ph_scan_heeds(const scan *c, const ph_class *class_)
{
    return !ph_is_opaque(class_) && (c->init->is_in_jdk || !ph_is_in_jdk(class_));
}

static void escape(scan *c, ph_datum reference, ph_protection level)
{
    ph_mark_escaped(c->s, reference, level, &c->escaped);
}

/* ---- The running class's fields ---- */

static void may_read(scan *c, const ph_field *field, ph_protection level)
{
    uint32_t index = ph_vm_field_index(field);
    static_state *state = &c->init->statics[index];
    if (field->type->kind != PH_KIND_REFERENCE || (state->is_read && state->read_with <= level))
        return;
    state->is_read = true;
    state->read_with = level;
    escape(c, c->init->class_->statics[index], level);
}

static void may_write(scan *c, const ph_field *field)
{
    may_read(c, field, 0);
    c->init->statics[ph_vm_field_index(field)].is_written = true;
}

void ph_scan_reflected_field(scan *c, const ph_field *field)
{
    if (field->owner == c->init->definition && field->flags & PH_ACC_STATIC) {
        may_read(c, field, 0);
        if (!(field->flags & PH_ACC_FINAL))
            may_write(c, field);
    }
    ph_scan_class(c, field->owner, AS_STARTED);
    ph_scan_class(c, field->owner, AS_HANDED);
}

static void access_own(scan *c, const ph_mention *m, const ph_field *field, bool is_direct)
{
    ph_member_view *view = &c->s->view;
    ph_datum *value = &c->init->class_->statics[ph_vm_field_index(field)];
    if (m->op == PH_GETSTATIC)
        ph_note_early_read(c->s, field, m->in, c->init->clock);
    if (is_direct) {
        /* It happens now or never. An old value may stay, behind a reference that is then unknown. */
        if (field->type->kind == PH_KIND_REFERENCE)
            escape(c, *value, 0);
        if (m->op == PH_PUTSTATIC)
            value->bits = PH_UNKNOWN_BITS;
    } else if (m->op == PH_PUTSTATIC) {
        may_write(c, field);
    } else if (field->type->kind == PH_KIND_REFERENCE) {
        may_read(c, field,
                 ph_runs_only_in_initializer(view, m->in) ? 0 : ph_protection_once_made(view, field));
    }
}

void ph_assume_worst(scan *c)
{
    initializer *init = c->init;
    if (init->is_scan_cut)
        return;
    init->is_scan_cut = true;
    init->cut_at = init->clock;
    ph_each_field(field, init->definition) {
        if (!(field->flags & PH_ACC_STATIC))
            continue;
        if (!ph_is_stable(&c->s->view, field))
            may_write(c, field);
        else if (field->type->kind == PH_KIND_REFERENCE && !field->constant_value)
            may_read(c, field, ph_protection_once_made(&c->s->view, field));
    }
}

/* ---- Following code ---- */

/* The class's own methods are always scanned, since the worst case counts on that for its private helpers. */
void ph_scan_method(scan *c, const ph_method *method)
{
    initializer *init = c->init;
    bool is_own = method->owner == init->definition;
    if (!method->code_offset || (init->is_scan_cut && !is_own) || !ph_scan_heeds(c, method->owner) ||
        !ph_scan_is_new(c, method, 0))
        return;
    c->initializer_count += c->is_of_group && strcmp(method->name, "<clinit>") == 0;
    if (!is_own && (++init->scanned_count > (init->is_in_jdk ? MOST_SCANNED_IN_JDK : MOST_SCANNED) ||
                    c->initializer_count > MOST_IN_GROUP))
        ph_assume_worst(c);
    else
        ph_push(scratch_of(c), &c->methods, method);
}

/* Whether code that has an object may run the method on it. Serialization calls private ones too. */
static bool is_called_on_receiver(const ph_method *method)
{
    if (method->flags & PH_ACC_STATIC || method->name[0] == '<')
        return false;
    return !(method->flags & PH_ACC_PRIVATE) ||
           ph_method_has_trait(method->owner->type, method->name, PH_METHOD_SERVES_STREAM);
}

void ph_scan_class(scan *c, const ph_class *class_, uintptr_t as)
{
    ph_program *program = c->s->m->program;
    ph_ascent ascent = {0};
    for (const ph_class *at = class_; at; at = ascent.program ? ph_ascent_next(&ascent) : NULL) {
        bool is_started = at == c->init->definition && as == AS_STARTED;
        if (is_started || !ph_scan_heeds(c, at) || !ph_scan_is_new(c, at, as))
            continue;
        if (as == AS_STARTED)
            ph_push(&c->init->arena, &c->init->may_start, at);
        at = ph_load(program, at->type, PH_SIGNATURES);
        if (as != AS_STARTED)
            ph_push(scratch_of(c), &c->inspected, (inspection){at, as == AS_HANDED});
        ph_each_method(method, at)
            if (as == AS_RECEIVER ? is_called_on_receiver(method)
                                  : as == AS_STARTED && strcmp(method->name, "<clinit>") == 0)
                ph_scan_method(c, method);
        if (!ascent.program)
            ascent = ph_ascent_from(program, NULL, scratch_of(c));
        ph_ascend(&ascent, at, PH_SUPERCLASS_FIRST);
    }
}

/* Making a lambda initialises its interfaces, the markers among them. */
static void add_lambda(scan *c, const ph_dynamic *site)
{
    ph_scan_start_of(c, site->signature->result);
    for (uint32_t i = 0; i < site->bootstrap->argument_count; i++)
        if (site->bootstrap->arguments[i].op == PH_CLASS)
            ph_scan_start_of(c, site->bootstrap->arguments[i].as.type);
}

static void add_call(scan *c, const ph_mention *m, const ph_method *method)
{
    ph_scan_method(c, method);
    if (m->named.method)
        ph_scan_reflective_call(c, m);
    if (method->flags & PH_ACC_STATIC)
        ph_scan_class(c, method->owner, AS_STARTED);
    else if (m->op != PH_INVOKESPECIAL && !c->init->is_in_jdk && ph_scan_is_new(c, method, AS_RECEIVER))
        ph_push(scratch_of(c), &c->virtual_calls, method);
}

static void add_mention(scan *c, const ph_mention *m, bool is_direct)
{
    if (m->op == PH_CHECKCAST) {
        ph_scan_start_of(c, m->named.type);
    } else if (m->op == PH_CLASS || m->op == PH_STRING) {
        ph_scan_name(c, (ph_constant){m->op, m->named});
    } else if (m->op == PH_NEW) {
        const ph_class *class_ = ph_present_class(c->s->m->program, m->named.type);
        class_ = class_ ? ph_load(c->s->m->program, class_->type, PH_SIGNATURES) : NULL;
        ph_scan_class(c, class_, AS_STARTED);
        ph_scan_class(c, class_, AS_RECEIVER);
    } else if (m->op == PH_GETSTATIC || m->op == PH_PUTSTATIC) {
        const ph_field *field = ph_mentioned_member(c->s->view.reader, m);
        if (field && field->owner == c->init->definition && field->flags & PH_ACC_STATIC)
            access_own(c, m, field, is_direct);
        ph_scan_class(c, field ? field->owner : NULL, AS_STARTED);
    } else if (ph_opcodes[m->op].detail == PH_DETAIL_METHOD) {
        const ph_method *method = ph_mentioned_member(c->s->view.reader, m);
        if (method)
            add_call(c, m, method);
    }
}

static void add_handle(scan *c, const ph_handle *handle, const ph_method *in)
{
    ph_mention m = ph_mention_of_handle(handle, in);
    if (handle->kind == PH_REF_NEW_INVOKE_SPECIAL)
        add_mention(c, &(ph_mention){PH_NEW, true, .named.type = handle->method->owner}, false);
    if (in || handle->method)
        add_mention(c, &m, false);
}

static void add_bootstrap(scan *c, const ph_bootstrap *bootstrap, const ph_method *in)
{
    add_handle(c, bootstrap->handle, in);
    for (uint32_t i = 0; i < bootstrap->argument_count; i++) {
        if (bootstrap->arguments[i].op == PH_METHOD_HANDLE)
            add_handle(c, bootstrap->arguments[i].as.handle, in);
        else if (bootstrap->arguments[i].op == PH_CLASS)
            ph_scan_name(c, bootstrap->arguments[i]);
        else if (bootstrap->arguments[i].op == PH_DYNAMIC)
            ph_assume_worst(c);
    }
}

static void add_object(scan *c, const ph_object *object)
{
    const vm_class *class_ = object->class_;
    if (class_->lambda)
        add_handle(c, ph_lambda_target(class_->lambda->site), NULL);
    else if (ph_vm_reflected_by(object).kind)
        ph_scan_reflected(c, ph_vm_reflected_by(object));
    else if (class_->definition)
        ph_scan_class(c, class_->definition, AS_RECEIVER);
}

/* Code that a virtual call may run: an instance method, or the target of a lambda. */
typedef struct callback {
    const ph_method *in;     /* the method itself, or the one that makes the lambda */
    const ph_handle *lambda; /* or NULL */
} callback;

typedef PH_VECTOR(callback) callback_list;

static void list_callback(ph_arena *arena, ph_map *lists, ph_atom name, const ph_signature *signature,
                          callback one)
{
    callback_list *list = ph_map_ensure(arena, lists, (uintptr_t)name, (uintptr_t)signature, sizeof *list);
    ph_push(arena, list, one);
}

/* Those of a nest, by name and signature. */
static const void *derive_callbacks(ph_reader *reader, const void *nest)
{
    ph_map *lists = ph_new(&reader->arena, ph_map, 1);
    ph_each(class_, &((const ph_scope *)nest)->classes)
        ph_each_method(method, *class_) {
            const ph_mentions *list = ph_mentions_in(reader, method);
            if (!(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)))
                list_callback(&reader->arena, lists, method->name, method->signature, (callback){method});
            for (uint32_t i = 0; list && i < list->count; i++) {
                const ph_dynamic *site = list->items[i].lambda;
                if (site)
                    list_callback(&reader->arena, lists, site->name,
                                  site->bootstrap->arguments[0].as.signature,
                                  (callback){method, ph_lambda_target(site)});
            }
        }
    return lists;
}

/* The receiver may have been made before the initializer began. Of such code, the nest's can be seen. The
 * class's own cannot have run yet. */
static void add_callbacks(scan *c, const ph_method *called)
{
    const ph_class *own = c->init->definition;
    const ph_map *lists = ph_cached(c->s->view.reader, derive_callbacks, ph_nest_of(c->s->view.reader, own));
    const callback_list *list = ph_map_get(lists, (uintptr_t)called->name, (uintptr_t)called->signature);
    for (uint32_t i = 0; list && i < list->count; i++) {
        callback one = list->items[i];
        if (one.in->owner != own && one.lambda)
            add_handle(c, one.lambda, one.in);
        else if (one.in->owner != own)
            ph_scan_method(c, one.in);
    }
}

static void add_effect(simulation *s, ph_mentions *list, ph_map *seen, ph_mention one)
{
    uintptr_t subject = one.member ? (uintptr_t)one.member : one.named.bits;
    if (ph_map_add(&s->scratch, seen, subject, one.op) || (one.member && one.named.method))
        ph_push(&s->scratch, list, one);
}

/* Keeps what can matter of a mention, with its member resolved and nothing that the cache owns. The reference
 * to a member is left out unless it may be reflective, and PH_CHECKCAST stands for an interface of a lambda.
 */
static void list_effects(simulation *s, const ph_mention *m, ph_mentions *list, ph_map *seen)
{
    ph_reader *reader = s->view.reader;
    ph_mention one = {m->op, m->is_handle, m->named, m->in};
    if (m->lambda)
        add_effect(s, list, seen, (ph_mention){PH_CHECKCAST, .named.type = m->lambda->signature->result});
    for (uint32_t i = 0; m->lambda && i < m->lambda->bootstrap->argument_count; i++)
        if (m->lambda->bootstrap->arguments[i].op == PH_CLASS)
            add_effect(s, list, seen,
                       (ph_mention){PH_CHECKCAST, .named = m->lambda->bootstrap->arguments[i].as});
    if (m->op == PH_STRING) {
        if (!ph_may_name_class(reader, m->in, *m->named.string))
            return;
        ph_string copy = {ph_copy_string(&s->m->arena, *m->named.string), m->named.string->length};
        one.named.string = ph_copy(&s->m->arena, &copy, sizeof copy);
    } else if (m->op != PH_NEW && m->op != PH_CLASS) {
        if (m->op == PH_GETFIELD || m->op == PH_PUTFIELD || !(one.member = ph_mentioned_member(reader, m)))
            return;
        bool may_reflect =
            ph_opcodes[m->op].detail == PH_DETAIL_METHOD && ph_may_scan_reflectively(m->named.method);
        one.named.method = may_reflect ? ph_copy(&s->m->arena, m->named.method, sizeof(ph_method_ref)) : NULL;
    }
    add_effect(s, list, seen, one);
}

/* NULL if the code cannot be read. Many initializers scan the same methods, so these outlast the cache. */
static const ph_mentions *effects_of(simulation *s, const ph_method *method)
{
    const ph_mentions *known = ph_map_get(&s->effects, (uintptr_t)method, 0);
    const ph_mentions *all = known ? NULL : ph_mentions_in(s->view.reader, method);
    if (!all)
        return known;
    ph_mark mark = ph_arena_mark(&s->scratch);
    ph_mentions list = {0};
    ph_map seen = {0};
    ph_each(m, all)
        list_effects(s, m, &list, &seen);
    list.items = ph_copy(&s->m->arena, list.items, list.count * sizeof *list.items);
    ph_arena_rewind(&s->scratch, mark);
    return *ph_map_slot(&s->m->arena, &s->effects, (uintptr_t)method, 0) =
               ph_copy(&s->m->arena, &list, sizeof list);
}

static scan begin(simulation *s)
{
    return (scan){s, s->running, .mark = ph_arena_mark(&s->scratch)};
}

static void add_code(scan *c, const ph_method *method)
{
    bool is_own = method->owner == c->init->definition;
    if (c->init->is_scan_cut && !is_own)
        return;
    const ph_mentions *effects = effects_of(c->s, method);
    if (!effects)
        ph_assume_worst(c);
    for (uint32_t i = 0; effects && i < effects->count && (is_own || c->initializer_count <= MOST_IN_GROUP);
         i++)
        add_mention(c, &effects->items[i], false);
}

static void complete(scan *c)
{
    for (uint32_t next = 0;;) {
        if (c->inspected.count)
            ph_scan_inspection(c, ph_pop(&c->inspected));
        else if (c->init->reflects &&
                 c->init->names.count) /* Names wait until the code is seen to reflect. */
            ph_scan_deferred_name(c, ph_pop(&c->init->names));
        else if (c->virtual_calls.count)
            add_callbacks(c, ph_pop(&c->virtual_calls));
        else if (c->escaped.count)
            add_object(c, ph_pop(&c->escaped));
        else if (next < c->methods.count)
            add_code(c, c->methods.items[next++]);
        else
            break;
    }
    ph_arena_rewind(scratch_of(c), c->mark);
}

void ph_scan_instruction(simulation *s, const ph_ir *ir, ph_value v)
{
    ph_opcode op = ph_op(ir, v);
    ph_detail named = ir->records[v].as;
    scan c = begin(s);
    if (op == PH_RESOLVE) {
        op = ph_constant_of(ir, ph_arg(ir, v, 0)).op;
        named = ph_constant_of(ir, ph_arg(ir, v, 0)).as;
    }
    if (op == PH_INVOKEDYNAMIC && ph_lambda_target(named.dynamic))
        add_lambda(&c, named.dynamic);
    if (op == PH_NEW || op == PH_CLASS || ph_accessed_field(ir, v) || ph_callee(ir, v))
        add_mention(&c, &(ph_mention){op, .named = named, ir->method}, true);
    else if (op == PH_INVOKEDYNAMIC || op == PH_DYNAMIC)
        add_bootstrap(&c, named.dynamic->bootstrap, ir->method);
    else if (op == PH_METHOD_HANDLE)
        add_handle(&c, named.handle, ir->method);
    complete(&c);
}

void ph_scan_call_under_way(simulation *s, const ph_ir *ir, ph_value v)
{
    scan c = begin(s);
    if (ph_callee(ir, v))
        ph_scan_reflective_call(&c, &(ph_mention){ph_op(ir, v), .named = ir->records[v].as, ir->method});
    complete(&c);
}

void ph_scan_initializer(simulation *s, const ph_class *class_)
{
    scan c = begin(s);
    c.is_of_group = true;
    ph_scan_class(&c, class_, AS_STARTED);
    complete(&c);
}

void ph_scan_own_initializer(simulation *s)
{
    scan c = begin(s);
    const ph_class *definition = c.init->definition;
    ph_assume_worst(&c);
    ph_each_field(field, definition)
        if (field->flags & PH_ACC_STATIC && c.init->has_code && !field->constant_value)
            may_write(&c, field);
    const ph_method *code = ph_declared_method(s->m->program, definition, "<clinit>", "()V");
    if (code)
        ph_scan_method(&c, code);
    complete(&c);
}

void ph_scan_enum_constants(simulation *s)
{
    const ph_class *definition = s->running->definition;
    const ph_method *values = definition->flags & PH_ACC_ENUM
                                  ? ph_declared_method(s->m->program, definition, "values", NULL)
                                  : NULL;
    scan c = begin(s);
    if (values)
        ph_scan_method(&c, values);
    complete(&c);
}

void ph_escape(simulation *s, ph_datum reference, ph_protection level)
{
    if (s->running->is_call)
        ph_vm_stop(s->m, PH_UNMODELLED, "the call lets an object escape");
    if (!ph_known_referent(reference))
        return;
    scan c = begin(s);
    if (reference.object->class_ == s->m->strings.class_)
        ph_scan_string(&c, reference.object);
    escape(&c, reference, level);
    complete(&c);
}

void ph_end_scan(simulation *s)
{
    initializer *init = s->running;
    if (!init->is_scan_cut || init->is_core)
        ph_each(class_, &init->may_start)
            ph_map_add(&s->m->arena, &s->met, (uintptr_t)init, (uintptr_t)*class_);
    ph_arena_free(&init->arena);
}

bool ph_may_start(const simulation *s, const initializer *skipper, const initializer *other)
{
    return (skipper->is_scan_cut && !(skipper->is_core && other->is_core)) ||
           ph_map_get(&s->met, (uintptr_t)skipper, (uintptr_t)other->definition);
}
