/* What skipped code may do by reflection.
 *
 * It may use any member that it is given. It may start each class that it has as a Class, and what that
 * class's declarations lead to, since the JDK does so without a sign of reflection. And if it reflects at
 * all, it may start or instantiate each class that it has, as a Class or by name, and use those members that
 * the running class's nest has names for.
 */
#include "scan.h"

#include <phial/models.h>
#include <phial/reflective_api.h>

/* ---- Classes and members ---- */

static void add_reflected_method(scan *c, const ph_method *method)
{
    ph_scan_method(c, method);
    ph_scan_class(c, method->owner, AS_STARTED);
    ph_scan_class(c, method->owner, AS_HANDED);
    if (method->name[0] == '<')
        ph_scan_class(c, method->owner, AS_RECEIVER);
}

/* NULL unless the scan heeds it. */
static const ph_class *class_of(scan *c, const ph_type *type, ph_level level)
{
    const ph_class *class_ =
        ph_present_class(c->s->m->program, type) ? ph_load(c->s->m->program, type, level) : NULL;
    return class_ && ph_scan_heeds(c, class_) ? class_ : NULL;
}

void ph_scan_start_of(scan *c, const ph_type *type)
{
    ph_scan_class(c, class_of(c, type, PH_HIERARCHY), AS_STARTED);
}

static bool has_annotations(const ph_class_file *file)
{
    static const char prefix[] = "RuntimeVisible";
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_string text = ph_pool_text(file, i);
        if (text.length >= strlen(prefix) && memcmp(text.chars, prefix, strlen(prefix)) == 0)
            return true;
    }
    return false;
}

typedef PH_VECTOR(const ph_class *) class_list;

/* Wherever in a class an annotation stands, the pool has the descriptors of its interface and its enums. */
static void list_annotation_types(vm *m, const ph_class *annotated, class_list *types)
{
    ph_class_file *file = ph_open_class(m->workspace, annotated->type, NULL);
    if (!file || !(annotated->flags & PH_ACC_ANNOTATION || has_annotations(file)))
        return;
    ph_universe *universe = ph_universe_of(m->universe, annotated->type->loader);
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_string text = ph_pool_text(file, i);
        if (text.length < 3 || text.chars[0] != 'L' ||
            memchr(text.chars, ';', text.length) != text.chars + text.length - 1)
            continue;
        const ph_type *type = ph_type_named(universe, (ph_string){text.chars + 1, text.length - 2});
        const ph_class *class_ = ph_present_class(m->program, type);
        if (class_ && class_->flags & (PH_ACC_ANNOTATION | PH_ACC_ENUM))
            ph_push(&m->arena, types, class_);
    }
}

/* Reading an annotation initialises its interface and the enums of its values, those of its defaults too. */
static void add_annotations(scan *c, const ph_class *annotated)
{
    vm *m = c->s->m;
    void **slot = ph_map_slot(&m->arena, &c->s->annotation_types, (uintptr_t)annotated, 0);
    if (!*slot)
        list_annotation_types(m, annotated, *slot = ph_new(&m->arena, class_list, 1));
    const class_list *types = *slot;
    ph_each(class_, types) {
        ph_scan_class(c, *class_, AS_STARTED);
        if ((*class_)->flags & PH_ACC_ANNOTATION)
            ph_scan_class(c, *class_, AS_HANDED);
    }
}

void ph_scan_inspection(scan *c, inspection inspected)
{
    if (c->init->is_scan_cut)
        return;
    add_annotations(c, inspected.class_);
    /* A proxy class gets the parameter types of its methods from Class.forName. */
    if (inspected.is_handed && inspected.class_->flags & PH_ACC_INTERFACE)
        ph_each_method(method, inspected.class_)
            for (uint32_t i = 0; i < method->signature->parameter_count; i++)
                ph_scan_start_of(c, method->signature->parameters[i]);
}

static bool may_be_used(scan *c, const ph_class *owner, const void *member, ph_atom name)
{
    const ph_class *own = c->init->definition;
    return ph_dictionary_get(&ph_nest_of(c->s->view.reader, own)->strings, ph_atom_string(name)) ||
           (owner == own && ph_is_found_by_reflection(&c->s->view, member));
}

void ph_scan_deferred_name(scan *c, ph_constant name)
{
    const ph_class *own = c->init->definition;
    ph_finder finder = {c->s->m->program, c->s->m->workspace, scratch_of(c), own->type->loader};
    const ph_type *type = name.op == PH_CLASS ? name.as.type : ph_type_for_name(&finder, *name.as.string);
    const ph_class *class_ = class_of(c, type, PH_SIGNATURES);
    /* A logger is given the running class, and reflects, but makes no instance of it. */
    bool may_construct = class_ != own || c->init->reflects_in_own_class;
    if (!class_ || !ph_scan_is_new(c, class_, may_construct ? AS_INSTANTIATED : AS_REFLECTED))
        return;
    ph_scan_class(c, class_, AS_STARTED);
    ph_scan_class(c, class_, AS_HANDED);
    ph_each_method(method, class_)
        if (strcmp(method->name, "<init>") == 0 ? may_construct
                                                : may_be_used(c, class_, method, method->name))
            add_reflected_method(c, method);
    for (uint32_t i = 0; class_ == own && i < own->field_count; i++)
        if (may_be_used(c, own, &own->fields[i], own->fields[i].name))
            ph_scan_reflected_field(c, &own->fields[i]);
}

void ph_scan_name(scan *c, ph_constant name)
{
    if (c->init->is_scan_cut)
        return;
    ph_push(&c->init->arena, &c->init->names, name);
    const ph_class *class_ =
        name.op == PH_CLASS ? class_of(c, ph_element_type(name.as.type), PH_HIERARCHY) : NULL;
    ph_scan_class(c, class_, AS_STARTED);
    ph_scan_class(c, class_, AS_HANDED);
}

/* A string that names no class for this loader names none for any. */
bool ph_may_name_class(ph_reader *reader, const ph_method *in, ph_string text)
{
    ph_mark mark = ph_arena_mark(&reader->scratch);
    const ph_type *type =
        memchr(text.chars, ' ', text.length)
            ? NULL
            : ph_type_for_name(&(ph_finder){reader->program, NULL, &reader->scratch, in->owner->type->loader},
                               text);
    ph_arena_rewind(&reader->scratch, mark);
    return ph_present_class(reader->program, type);
}

void ph_scan_string(scan *c, const ph_object *string)
{
    ph_text text = {&c->init->arena};
    if (c->init->is_scan_cut || !ph_scan_is_new(c, string, 0) ||
        !ph_put_object_string(&text, c->s->m, string))
        return;
    ph_string name = ph_text_string(&text);
    ph_scan_name(c, (ph_constant){PH_STRING, {.string = ph_copy(&c->init->arena, &name, sizeof name)}});
}

void ph_scan_reflected(scan *c, ph_known class_or_member)
{
    if (class_or_member.kind == PH_KNOWN_CLASS)
        ph_scan_name(c, ph_constant_of_known(class_or_member));
    else if (class_or_member.kind == PH_KNOWN_FIELD)
        ph_scan_reflected_field(c, class_or_member.as.field);
    else
        add_reflected_method(c, class_or_member.as.method);
}

/* ---- Calls ---- */

static bool builds_string(const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    return ph_call_site(ir, v) ||
           (callee && ph_is_listed(callee->owner->name, PH_ONE_OF("java/lang/String*")));
}

/* Whether a lookup may find what no constant names: it lists members, or its name is put together. */
static bool goes_beyond_names(scan *c, const ph_mention *call, const ph_reflective_api *api)
{
    const char *name = strchr(api->operands, PH_OPERAND_NAME);
    if (!name)
        return api->search == PH_SEARCH_METHODS || api->search == PH_SEARCH_FIELDS;
    const ph_ir *ir = ph_cached_ir(c->s->view.reader, call->in);
    if (!ir)
        return true;
    ph_each_instruction(v, ir)
        if (ph_callee(ir, v) && ph_callee(ir, v)->name == call->named.method->name &&
            ph_callee(ir, v)->signature == call->named.method->signature &&
            builds_string(ir, ph_arg(ir, v, (uint32_t)(name - api->operands))))
            return true;
    return false;
}

/* NULL unless the call can lead to code or to a field. */
static const ph_reflective_api *api_of(scan *c, const ph_mention *call)
{
    const ph_method_ref *callee = call->named.method;
    ph_finder finder = {c->s->m->program, c->s->m->workspace, scratch_of(c)};
    const ph_reflective_api *api;
    if (ph_match_reflective_api(&finder, callee, call->op == PH_INVOKESTATIC, &api) == PH_NO ||
        api->flags & PH_API_FACILITY)
        return NULL;
    return api->registration == PH_REGISTER_RESOURCE || api->search == PH_SEARCH_ARRAY ? NULL : api;
}

bool ph_may_scan_reflectively(const ph_method_ref *callee)
{
    return callee->owner->sort == PH_TYPE_CLASS &&
           (ph_may_be_reflective(ph_atom_string(callee->owner->name), ph_atom_string(callee->name)) ||
            ph_class_has_trait(callee->owner->name, PH_CLASS_CALLS_BY_NAME));
}

void ph_scan_reflective_call(scan *c, const ph_mention *call)
{
    initializer *init = c->init;
    const ph_reflective_api *api = api_of(c, call);
    const ph_type *owner = call->named.method->owner;
    init->reflects |=
        api || (owner->sort == PH_TYPE_CLASS && ph_class_has_trait(owner->name, PH_CLASS_CALLS_BY_NAME));

    if (!api || !call->in || call->in->owner != init->definition)
        return;
    if (goes_beyond_names(c, call, api))
        ph_assume_worst(c);
    init->reflects_in_own_class = true;
    if (ph_map_get(&init->scanned, (uintptr_t)init->definition, AS_REFLECTED))
        ph_scan_name(c, (ph_constant){PH_CLASS, {.type = init->definition->type}});
}
