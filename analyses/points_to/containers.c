/* What a container does whose code is not seen, such as a test runner, a servlet container or an injector: it
 * makes the receivers of entry points, fills their fields, passes them arguments, and calls the methods that
 * annotations mark. A framework that the program itself starts needs none of this, since its reflection is
 * seen. */
#include "assumptions.h"

typedef enum step {
    WANTED,
    INJECTED,
    CONSTRUCTED,
    FILLED,
    RECEIVES,
    MANAGED,
    ATTENDED_TO,
    STOOD_IN_FOR
} step;

/* True once for each type or class, and step. */
static bool is_first(engine *e, const void *subject, step what)
{
    return ph_map_add(e->arena, &e->container.done, (uintptr_t)subject, what);
}

static void add_stand_in(engine *e, const ph_type *type)
{
    if (!is_first(e, type, STOOD_IN_FOR))
        return;
    object *stand_in = ph_cg_new_synthetic(e, &type, 1, NULL);
    stand_in->is_stand_in = true;
    ph_cg_escape(e, stand_in);
}

/* The classes of the class path are tried first. Only if that gives no instance does an object stand in for
 * the container's own. */
static void supply(engine *e, const ph_call *root, const ph_type *type)
{
    const ph_class *class_ = ph_load_if_present(e->program, type);
    if (!class_ || ph_cg_cone_of(e, type)->escaped.count)
        return;
    if (!ph_class_has_trait(type->name, PH_CLASS_IS_GENERAL) && is_first(e, type, INJECTED)) {
        ph_push(e->arena, &e->container.injected, type);
        ph_push(e->arena, &e->container.wanted, type);
    } else if (!(class_->flags & PH_ACC_ABSTRACT)) {
        ph_cg_instantiate_unseen(e, type);
        ph_cg_initialize(e, root, class_);
    } else if (!ph_class_has_trait(type->name, PH_CLASS_IS_GENERAL)) {
        add_stand_in(e, type);
    }
}

void ph_cg_want_value(engine *e, const ph_type *type)
{
    ph_cg_instantiate_arrays(e, type);
    type = ph_element_type(type);
    if (type->sort == PH_TYPE_CLASS && is_first(e, type, WANTED))
        ph_push(e->arena, &e->container.wanted, type);
}

static void inject(engine *e, const ph_type *type)
{
    ph_cg_want_value(e, type);
    type = ph_element_type(type);
    if (type->sort == PH_TYPE_CLASS && is_first(e, type, INJECTED))
        ph_push(e->arena, &e->container.injected, type);
}

/* A list or a provider is filled with what its type arguments name. */
static void inject_type_arguments(engine *e, const ph_generic_signature *generics)
{
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        if (!ph_class_has_trait(generics->classes.items[i]->name, PH_CLASS_IS_GENERAL))
            inject(e, generics->classes.items[i]);
}

static ph_class_file *open_class(engine *e, const ph_class *class_)
{
    return ph_open_class(e->container.workspace, class_->type, NULL);
}

/* A configuration may name any field, so one without an annotation gets a value too, if nothing else makes
 * one of its type. */
static void fill_fields(engine *e, const ph_class *class_)
{
    ph_class_file *file = open_class(e, class_);
    for (uint32_t i = 0; file && i < class_->field_count; i++) {
        const ph_field *field = &class_->fields[i];
        if (ph_may_interest_framework(ph_field_annotations(file, field))) {
            inject(e, field->type);
            inject_type_arguments(e, ph_field_generics(file, field));
        } else if (!(field->flags & (PH_ACC_STATIC | PH_ACC_FINAL))) {
            ph_cg_want_value(e, field->type);
        }
    }
    ph_cg_expose(e, class_);
}

/* An API such as that of servlets comes with wrappers, but what they wrap is the container's own. */
void ph_cg_pass_unseen_implementations(engine *e, const ph_method *method)
{
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        const ph_type *type = method->signature->parameters[i];
        const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load_if_present(e->program, type) : NULL;
        if (class_ && class_->flags & PH_ACC_INTERFACE && !ph_is_own_code(class_) && !ph_is_in_jdk(class_))
            add_stand_in(e, type);
    }
}

static void pass_arguments(engine *e, const ph_method *method)
{
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        const ph_type *type = method->signature->parameters[i];
        if (ph_element_type(type) == e->common->object)
            ph_cg_want_value(e, type);
        else
            inject(e, type);
    }
    ph_cg_pass_unseen_implementations(e, method);
    ph_class_file *file = open_class(e, method->owner);
    inject_type_arguments(e, file ? ph_method_generics(file, method) : NULL);
}

static void construct(engine *e, const ph_class *class_)
{
    if (!is_first(e, class_, CONSTRUCTED))
        return;
    ph_call root = ph_cg_root("it makes the receiver of an entry point");
    ph_cg_initialize(e, &root, class_);
    ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
        if (strcmp(method->name, "<init>") == 0 && !(class_->flags & PH_ACC_ENUM)) {
            ph_cg_start_at(e, &root, method);
            pass_arguments(e, method);
        }
    for (; class_ && ph_cg_is_application(class_) && is_first(e, class_, FILLED); class_ = class_->superclass)
        fill_fields(e, class_);
}

/* A subclass may be the receiver, as when tests are inherited. */
static void make_receivers(engine *e, const ph_class *class_)
{
    if (!is_first(e, class_, RECEIVES))
        return;
    construct(e, class_);
    ph_cg_want_value(e, class_->type);
    if (!ph_cg_is_application(class_) || class_->flags & PH_ACC_FINAL)
        return;
    class_group *all = ph_cg_whole_application(e);
    ph_classes below = ph_cg_classes_below(e, all, class_->type);
    ph_each(subclass, &below)
        construct(e, *subclass);
    ph_each(unsure, &all->unsure)
        if (ph_is_subtype(e->program, (*unsure)->type, class_->type) == PH_YES)
            construct(e, *unsure);
}

static void call(engine *e, const ph_call *root, const ph_method *method)
{
    ph_cg_assume_any_class(e);
    ph_cg_start_at(e, root, method);
    pass_arguments(e, method);
    if (!(method->flags & PH_ACC_STATIC))
        make_receivers(e, method->owner);
}

void ph_cg_call_from_container(engine *e, const ph_call *root, const ph_method *method)
{
    e->container.workspace = ph_workspace_new(e->program);
    call(e, root, method);
    ph_workspace_free(e->container.workspace);
}

/* ---- What annotations and resources mark ---- */

static void manage(engine *e, const ph_class *class_, const char *reason)
{
    if (class_->flags & PH_ACC_ANNOTATION || !is_first(e, class_, MANAGED))
        return;
    ph_call root = ph_cg_root(reason);
    e->container.class_count++;
    ph_cg_assume_any_class(e);
    make_receivers(e, class_);
    /* An instance of an interface would hide the need for a stand-in. */
    if (class_->flags & PH_ACC_INTERFACE)
        ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
            ph_cg_pass_unseen_implementations(e, method);
    else
        ph_cg_start_at_class(e, &root, class_);
    ph_workspace_clear(e->container.workspace);
}

void ph_cg_manage_class(engine *e, const ph_class *class_, const char *reason)
{
    e->container.workspace = ph_workspace_new(e->program);
    manage(e, class_, reason);
    ph_workspace_free(e->container.workspace);
}

static void attend_to(engine *e, const annotated *a)
{
    const ph_class *class_ = a->class_;
    if (class_->flags & PH_ACC_ANNOTATION || !is_first(e, class_, ATTENDED_TO))
        return;
    if (a->own_count)
        manage(e, class_, "a framework may manage its class, which has an annotation");
    ph_call root = ph_cg_root("a framework may call it by its annotation");
    ph_class_file *file = open_class(e, class_);
    ph_each_method(method, class_)
        if (file && ph_is_annotated_method(file, method)) {
            e->container.method_count++;
            call(e, &root, method);
        }
    for (uint32_t i = 0; file && i < class_->field_count; i++)
        if (ph_may_interest_framework(ph_field_annotations(file, &class_->fields[i])))
            make_receivers(e, class_);
    ph_workspace_clear(e->container.workspace);
}

/* A library's class counts if the inputs use one of its annotations too, or if one is missing, as its reader
 * then is. */
static void attend_to_libraries(engine *e, const ph_map *of_inputs)
{
    annotated_list all = ph_cg_annotated_in(e, ph_cg_whole_application(e));
    ph_each(a, &all)
        ph_each(type, &a->annotations)
            if (ph_map_get(of_inputs, (uintptr_t)*type, 0) || !ph_load_if_present(e->program, *type))
                attend_to(e, a);
}

static void attend_to_inputs(engine *e, ph_map *annotations)
{
    annotated_list own = ph_cg_annotated_in(e, ph_cg_inputs(e));
    bool skips_bundled = ph_option_of(e->cx, &ph_callgraph_pass, "application")->number;
    ph_each(a, &own) {
        if (skips_bundled && !ph_is_own_code(a->class_))
            continue;
        attend_to(e, a);
        ph_each(type, &a->annotations)
            ph_map_add(e->arena, annotations, (uintptr_t)*type, 0);
    }
    ph_named_classes named = ph_cg_named_in_resources(e);
    ph_each(one, &named)
        if (one->by_input && (e->is_library || e->container.misses_class) && one->class_ != e->main_class &&
            ph_cg_is_application(one->class_))
            manage(e, one->class_, "a framework may manage its class, which a resource names");
}

void ph_cg_expect_container(engine *e, container_kind kind)
{
    e->container.has_news |= kind > e->container.kind;
    e->container.kind = PH_MAX(kind, e->container.kind);
}

void ph_cg_note_missing_call(engine *e, const ph_method *caller)
{
    if (!caller || !ph_cg_is_application(caller->owner))
        return;
    bool is_own = ph_is_input(caller->owner) || caller->owner == e->main_class;
    e->container.has_news |= !e->container.misses_class;
    e->container.misses_class = true;
    ph_cg_expect_container(e, is_own ? ANY_CONTAINER : MISSING_CONTAINER);
}

/* Each step waits for the fixed point, so that only the types that still lack an instance get a stand-in. */
bool ph_cg_run_container(engine *e)
{
    container *c = &e->container;
    ph_call root = ph_cg_root("a container may make it for an entry point");
    if (c->has_news) {
        c->has_news = false;
        ph_map of_inputs = {0};
        e->container.workspace = ph_workspace_new(e->program);
        if (c->kind == ANY_CONTAINER)
            attend_to_inputs(e, &of_inputs);
        if (of_inputs.count || c->misses_class)
            attend_to_libraries(e, &of_inputs);
        ph_workspace_free(e->container.workspace);
    } else if (c->injected.count && e->assumptions) {
        ph_cg_assume_any_class(e);
        while (c->injected.count)
            ph_cg_make_any_below(e, &root, ph_pop(&c->injected), BY_ANY_CONSTRUCTOR);
    } else if (c->wanted.count) {
        uint32_t count = c->wanted.count;
        const ph_type **types = ph_copy(e->arena, c->wanted.items, count * sizeof(ph_type *));
        c->wanted.count = 0;
        for (uint32_t i = 0; i < count; i++)
            supply(e, &root, types[i]);
    } else {
        return false;
    }
    return true;
}
