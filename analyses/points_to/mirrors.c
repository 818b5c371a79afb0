/* Reflection inside the fixed point. A class constant of the application is an object of its own, its
 * *mirror*; so is a string that names a class, and so are the constructors of a class. They flow like any
 * other:
 *
 *     makers.put("cat", Cat.class);
 *     makers.get(key).getConstructor().newInstance();     makes a Cat, once its mirror arrives
 *
 * If any other object arrives at such a call, the call is not resolved after all, and the assumptions apply.
 * A mirror counts as escaped from the start. In a set that is open, the object for its whole type stands for
 * it.
 */
#include "engine.h"

static const ph_type *constructor_type(const engine *e)
{
    return ph_type_named(ph_program_universe(e->program), ph_string_of("java/lang/reflect/Constructor"));
}

static object *mirror(engine *e, const ph_type *type, const ph_type *denoted)
{
    object *o = ph_map_get(&e->mirrors, (uintptr_t)type, (uintptr_t)denoted);
    if (o)
        return o;
    ph_cg_escape(e, ph_cg_instantiate(e, type));
    o = ph_cg_new_object(e, type, NULL);
    o->allocation.denotes = denoted;
    o->has_escaped = o->alone->has_mirrors = true;
    return *ph_map_slot(e->arena, &e->mirrors, (uintptr_t)type, (uintptr_t)denoted) = o;
}

static const ph_type *class_named_by(engine *e, ph_string text)
{
    enum { LONGEST_NAME = 255 };
    char name[LONGEST_NAME];
    if (text.length > LONGEST_NAME || !text.length || memchr(text.chars, '/', text.length))
        return NULL;
    for (size_t i = 0; i < text.length; i++)
        name[i] = (char)(text.chars[i] == '.' ? '/' : text.chars[i]);
    ph_string internal = {name, text.length};
    return ph_class_path_find(ph_program_class_path(e->program), internal)
               ? ph_type_named(ph_program_universe(e->program), internal)
               : NULL;
}

object *ph_cg_mirror_of(engine *e, ph_known constant)
{
    if (constant.kind == PH_KNOWN_CLASS)
        return mirror(e, e->common->class_, constant.as.type);
    const ph_type *named = constant.kind == PH_KNOWN_STRING ? class_named_by(e, *constant.as.string) : NULL;
    return named ? mirror(e, e->common->string, named) : NULL;
}

/* ---- The calls ---- */

typedef struct followed_call {
    const site *site;
    node *result;
    const reflective_site *record;
    ph_value value;
    const ph_string *name; /* of a method that is looked up, if it is a constant */
    bool has_no_arguments;
    bool has_met_other; /* than a mirror */

    node *arguments, *items; /* its array of them, which the site no longer has */
} followed_call;

static bool constructs(const ph_reflective_api *api)
{
    return api->search == PH_SEARCH_DEFAULT_CONSTRUCTOR ||
           (api->search == PH_SEARCH_OPERAND && strcmp(api->name, "newInstance") == 0);
}

static void find_class(engine *e, const followed_call *call, const ph_type *type)
{
    ph_cg_note_evident(e, type);
    ph_cg_add_object(e, call->result, mirror(e, e->common->class_, type));
}

/* Whether it initialises the class may depend on a flag, so it is taken to. */
static void find_classes_named(engine *e, const followed_call *call, const ph_type *named)
{
    ph_finder finder = {e->program, NULL, e->arena, call->site->call.caller->owner->type->loader};
    ph_type_list types =
        ph_types_for_name(&finder, call->record->api, ph_string_of(ph_type_name(e->arena, named)));
    ph_each(type, &types) {
        find_class(e, call, *type);
        if (ph_present_class(e->program, *type))
            ph_cg_initialize(e, &call->site->call, (*type)->loaded);
    }
}

static void find_constructors(engine *e, const followed_call *call, const ph_type *owner)
{
    object *found = mirror(e, constructor_type(e), owner);
    if (call->record->api->search == PH_SEARCH_CONSTRUCTOR) {
        ph_cg_add_object(e, call->result, found);
        return;
    }
    object *array = ph_cg_allocate(e, call->result->filter->type, &call->site->call, call->site->context);
    ph_cg_add_object(e, array->elements, found);
    ph_cg_add_object(e, call->result, array);
}

/* Any item of the array may be any argument. A parameter that is a number gets any. */
static void run_constructor(engine *e, followed_call *call, object *made, const ph_method *constructor)
{
    site *s = ph_cg_site_beside(e, &call->site->call, PH_CALLS_REFLECTION);
    ph_cg_set_passing(s, PH_PASSES_ITEMS, (uint32_t)strlen(call->record->api->operands) - 1, true);
    s->context = call->site->context;
    s->arg_count = constructor->signature->parameter_count + 1U;
    s->args = ph_new(e->arena, node *, s->arg_count);
    for (uint32_t i = 1; i < s->arg_count; i++)
        s->args[i] = call->items;
    ph_cg_link_in_context(e, s, ph_cg_plain(e, constructor), made);
}

/* Without `only`, by each constructor that may take the arguments. */
static void construct(engine *e, followed_call *call, const ph_type *type, const ph_method *only)
{
    const ph_class *class_ = ph_present_class(e->program, type);
    if (!class_ || class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE | PH_ACC_ENUM))
        return;
    object *made = ph_cg_allocate(e, type, &call->site->call, call->site->context);
    ph_cg_initialize(e, &call->site->call, class_);
    ph_cg_model_allocation(e, made, &call->site->call);
    ph_cg_add_object(e, call->result, made);
    ph_each_method(method, class_)
        if (only ? method == only
                 : strcmp(method->name, "<init>") == 0 &&
                       !(call->has_no_arguments && method->signature->parameter_count))
            run_constructor(e, call, made, method);
}

static void give_up(engine *e, followed_call *call)
{
    ph_cg_leak(e, call->arguments);
    ph_cg_open(e, call->result);
    if (call->record->gap)
        ph_cg_site_beside(e, &call->site->call, PH_CALLS_REFLECTION)->call.reason =
            ph_copy_string(e->arena, ph_string_of(call->record->gap));
    if (ph_cg_has_gap(call->record))
        ph_cg_assume_reflection_later(e, call->value, &call->site->call, call->record->api);
}

/* The value analysis knows strings that no constant has, and which constructor is meant. With `only`, just
 * the constructors of that class count. */
static void follow_targets(engine *e, followed_call *call, const ph_type *only)
{
    ph_each(target, &call->record->targets) {
        if (target->kind == PH_TARGET_CLASS)
            find_class(e, call, target->type);
        else if (target->kind != PH_TARGET_METHOD && target->kind != PH_TARGET_EXCEPTION)
            give_up(e, call);
        else if (target->kind == PH_TARGET_EXCEPTION || (only && target->method->owner->type != only))
            continue;
        else if (constructs(call->record->api))
            construct(e, call, target->method->owner->type, target->method);
        else
            find_constructors(e, call, target->method->owner->type);
    }
}

/* A class that is missing may have any members. */
static void on_operand(engine *e, watcher *w, const node *operand, object *arrived)
{
    followed_call *call = w->subject;
    bool is_resolved = call->record->status == PH_CALL_RESOLVED;
    const ph_type *denoted = arrived ? arrived->allocation.denotes : NULL;
    const ph_type *element = denoted ? ph_element_type(denoted) : NULL;
    if (!denoted || (element->sort == PH_TYPE_CLASS && !ph_present_class(e->program, element))) {
        if (!call->has_met_other)
            is_resolved ? follow_targets(e, call, NULL) : give_up(e, call);
        call->has_met_other = true;
        return;
    }
    switch (call->record->api->search) {
    case PH_SEARCH_CLASS: find_classes_named(e, call, denoted); break;
    case PH_SEARCH_CONSTRUCTOR:
    case PH_SEARCH_CONSTRUCTORS: find_constructors(e, call, denoted); break;
    case PH_SEARCH_METHOD:
    case PH_SEARCH_METHODS: ph_cg_assume_looked_up(e, denoted, call->name, call->record->api); break;
    default: is_resolved ? follow_targets(e, call, denoted) : construct(e, call, denoted, NULL);
    }
}

/* For getClass. The object for a whole type also stands for the instances of generated subclasses. */
static void on_instance(engine *e, watcher *w, const node *operand, object *arrived)
{
    const ph_type *type = arrived ? arrived->allocation.type : NULL;
    if (!type || arrived->lambda || arrived->is_proxy || arrived->is_stand_in || arrived->is_any_array ||
        (!arrived->allocation.method && !arrived->shadowed))
        ph_cg_open(e, w->other);
    else
        ph_cg_add_object(e, w->other, mirror(e, e->common->class_, type));
}

static const reflective_site *record_at(const reached *m, uint32_t bci)
{
    for (uint32_t i = 0; m->reflection && i < m->reflection->sites.count; i++)
        if (m->reflection->sites.items[i].bci == bci && !m->reflection->sites.items[i].is_to_wrapper)
            return &m->reflection->sites.items[i];
    return NULL;
}

/* A class loader of the application may give any class for a name, so only forName is followed. */
static bool can_follow(const reflective_site *record)
{
    const ph_reflective_api *api = record->api;
    if (api->search == PH_SEARCH_METHOD || api->search == PH_SEARCH_METHODS)
        return ph_cg_has_gap(record);
    return constructs(api) || api->search == PH_SEARCH_CONSTRUCTOR || api->search == PH_SEARCH_CONSTRUCTORS ||
           strcmp(api->name, "forName") == 0;
}

static void follow_operands(engine *e, const reached *m, followed_call *call, site *s)
{
    const ph_reflective_api *api = call->record->api;

    const char *name = strchr(api->operands, PH_OPERAND_NAME);
    ph_constant text =
        name ? ph_constant_of(m->body->ir, ph_arg(m->body->ir, call->value, (uint32_t)(name - api->operands)))
             : (ph_constant){PH_NONE};
    if (text.op == PH_STRING)
        call->name =
            ph_copy(e->arena, &(ph_string){ph_copy_string(e->arena, *text.as.string), text.as.string->length},
                    sizeof(ph_string));
    if (constructs(api)) {
        call->has_no_arguments =
            s->arg_count < 2 || ph_cg_is_empty_array(m->body->ir, ph_arg(m->body->ir, call->value, 1));
        call->items =
            call->has_no_arguments ? e->nothing : ph_cg_load_element(e, s->args[1], e->common->object);
        if (s->arg_count > 1) {
            call->arguments = s->args[1];
            s->args[1] = NULL;
        }
    }

    ph_cg_watch(e, s->args[api->search == PH_SEARCH_CLASS && name ? name - api->operands : 0],
                (watcher){on_operand, call});
}

bool ph_cg_follow_reflection(engine *e, reached *m, ph_value call, site *s)
{
    const ph_method *callee = m->body->members[call];
    if (callee && callee->owner->type == e->common->object && strcmp(callee->name, "getClass") == 0 &&
        s->result) {
        ph_cg_watch(e, s->args[0], (watcher){on_instance, .other = s->result});
        s->result = NULL;
    }
    const reflective_site *record = record_at(m, s->call.bci);
    if (!callee || !record || !s->result || !can_follow(record))
        return false;
    followed_call *followed =
        ph_copy(e->arena, &(followed_call){s, s->result, record, call}, sizeof *followed);
    if (record->api->search == PH_SEARCH_METHOD || record->api->search == PH_SEARCH_METHODS)
        followed->result = NULL;
    else
        s->result = NULL;
    if (record->api->flags & PH_API_GIVES_NULL)
        ph_cg_connect(e, e->nothing, followed->result);
    follow_operands(e, m, followed, s);
    return true;
}
