/* What calls with unseen targets are assumed to do to the application: make its objects, call its methods and
 * use its fields. Without this, all that depends on a plug-in or a setter would look dead.
 *
 * Only calls in the application's own code count. The JDK has unresolved reflection on every path, for its
 * own classes, and would make all of every program reachable.
 */
#include "engine.h"

/* How unseen code comes by an instance. */
typedef enum manner {
    WITHOUT_ARGUMENTS,
    BY_ANY_CONSTRUCTOR,
    WITHOUT_CONSTRUCTOR,
    AS_PROXY,
    NOT_AT_ALL, /* it only initialises the class */
} manner;

/* Which methods of a class that is not known have been looked up, besides those of certain names. */
typedef enum breadth { NAMED_METHODS, PUBLIC_METHODS, ALL_METHODS } breadth;

typedef PH_VECTOR(const ph_class *) class_list;

typedef struct class_group {
    class_list classes;
    ph_map below;      /* a list for each type, once any is asked for */
    class_list unsure; /* the inputs with a missing supertype */
    ph_map makers;     /* a site for each type and manner */
} class_group;

struct assumptions {
    bool has_classes;
    class_group all, inputs;
    ph_dictionary libraries; /* a group for each archive, and one for all folders */
    ph_map uses;             /* by method */

    site *invoker; /* what an unresolved call of a method runs; NULL until one is reachable */
    ph_methods looked_up;
    uint32_t invoked_count; /* of those */
    breadth breadth;
    ph_dictionary names;
    bool has_new_names;
    uint32_t offered_count; /* of the escaped objects */
};

static bool assumes_at(const engine *e, const ph_call *where)
{
    return e->assumptions && where->caller && !ph_cg_is_of_jdk(where->caller->owner);
}

static const ph_type *jdk_type(const engine *e, const char *name)
{
    return ph_type_named(ph_program_universe(e->program), ph_string_of(name));
}

static class_group *group_of(engine *e, const ph_class *class_)
{
    if (ph_is_input(class_))
        return &e->assumptions->inputs;
    const char *location = ph_entry_location(class_->entry, e->arena);
    const char *end = strrchr(location, '!');
    void **group = ph_dictionary_slot(e->arena, &e->assumptions->libraries,
                                      (ph_string){location, end ? (size_t)(end - location) : 0});
    if (!*group)
        *group = ph_new(e->arena, class_group, 1);
    return *group;
}

static void list_classes(engine *e)
{
    assumptions *a = e->assumptions;
    if (a->has_classes)
        return;
    a->has_classes = true;
    ph_input_classes files = ph_all_class_files(ph_program_class_path(e->program), e->arena);
    ph_each(file, &files) {
        const ph_type *type =
            ph_entry_role(file->entry) != PH_FROM_JDK ? ph_type_of_input(e->program, file) : NULL;
        const ph_class *class_ = type ? ph_load_if_present(e->program, type) : NULL;
        if (!class_ || class_->entry != file->entry || ph_cg_is_of_jdk(class_))
            continue;
        class_group *group = group_of(e, class_);
        ph_push(e->arena, &group->classes, class_);
        ph_push(e->arena, &a->all.classes, class_);
    }
}

static site *shared_site(engine *e, const ph_call *first)
{
    return ph_cg_new_site(e, (ph_call){first->caller, first->bci, first->line, PH_CALLS_ASSUMED});
}

/* Few methods need these, and values keep their numbers when IR is rebuilt. */
static const ph_uses *uses_in(engine *e, const ph_ir *ir)
{
    void **known = ph_map_slot(e->arena, &e->assumptions->uses, (uintptr_t)ir->method, 0);
    if (!*known) {
        ph_uses uses = ph_compute_uses(ir, e->arena);
        *known = ph_copy(e->arena, &uses, sizeof uses);
    }
    return *known;
}

static void delegate(engine *e, const ph_call *where, site *shared)
{
    ph_cg_delegate(e, ph_cg_site_beside(e, where, PH_CALLS_ASSUMED), 0, shared, 0);
}

/* ---- Objects ---- */

/* It needs values that only the code around it has. */
static bool is_anonymous(const ph_class *class_)
{
    const char *last = strrchr(class_->type->name, '$');
    return last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
}

static void construct(engine *e, site *maker, const ph_class *class_, bool with_arguments)
{
    with_arguments &= !(class_->flags & PH_ACC_ENUM) && !is_anonymous(class_);
    ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
        if (strcmp(method->name, "<init>") == 0 && (with_arguments || !method->signature->parameter_count))
            ph_cg_invoke_blindly(e, maker, method);
}

static void make_one(engine *e, site *maker, const ph_class *class_, manner how)
{
    if (how == NOT_AT_ALL) {
        ph_cg_link_initializers(e, maker, class_);
    } else if (how == AS_PROXY) {
        if (class_->flags & PH_ACC_INTERFACE)
            ph_cg_make_proxy_of(e, &maker->call, class_->type);
    } else if (class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)) {
        return;
    } else if (how != WITHOUT_CONSTRUCTOR) {
        construct(e, maker, class_, how == BY_ANY_CONSTRUCTOR);
    } else {
        ph_cg_conjure(e, class_->type);
        ph_cg_link_initializers(e, maker, class_);
        if (class_->superclass && ph_type_is(class_->superclass->type, "java/lang/Record"))
            construct(e, maker, class_, true);
    }
}

/* Libraries are full of adapters to others that are missing, each of which might be below any type. So only
 * an input gets the benefit of that doubt. */
static void index_by_supertype(engine *e, class_group *group)
{
    ph_each(class_, &group->classes) {
        if (!(*class_)->is_complete && ph_is_input(*class_)) {
            ph_push(e->arena, &group->unsure, *class_);
            continue;
        }
        ph_mark mark = ph_arena_mark(e->scratch);
        ph_classes supertypes = ph_supertypes(*class_, e->scratch);
        ph_each(super, &supertypes) {
            void **list = ph_map_slot(e->arena, &group->below, (uintptr_t)(*super)->type, 0);
            if (!*list)
                *list = ph_new(e->arena, class_list, 1);
            ph_push(e->arena, (class_list *)*list, *class_);
        }
        ph_arena_rewind(e->scratch, mark);
    }
}

static void make_all(engine *e, site *maker, class_group *group, const ph_type *bound, manner how)
{
    if (!group->below.count && !group->unsure.count)
        index_by_supertype(e, group);
    const class_list *below = ph_map_get(&group->below, (uintptr_t)bound, 0);
    for (uint32_t i = 0; below && i < below->count; i++)
        make_one(e, maker, below->items[i], how);
    ph_each(class_, &group->unsure)
        if (ph_is_subtype(e->program, (*class_)->type, bound) != PH_NO)
            make_one(e, maker, *class_, how);
}

static void make_in(engine *e, const ph_call *where, class_group *group, const ph_type *bound, manner how)
{
    site *maker = ph_map_get(&group->makers, (uintptr_t)bound, how);
    if (!maker) {
        maker = *ph_map_slot(e->arena, &group->makers, (uintptr_t)bound, how) = shared_site(e, where);
        make_all(e, maker, group, bound, how);
    }
    if (maker->callees.count)
        delegate(e, where, maker);
}

/* Every library has subtypes of these, so they would make a whole class path reachable. */
static bool is_vague(const ph_type *bound)
{
    static const char *const packages[] = {"java/io/", "java/lang/", "java/util/"};
    for (size_t i = 0; i < PH_COUNT(packages); i++)
        if (strncmp(bound->name, packages[i], strlen(packages[i])) == 0)
            return true;
    return false;
}

static void make_any_below(engine *e, const ph_call *where, const ph_type *bound, manner how)
{
    assumptions *a = e->assumptions;
    ph_cg_conjure_arrays(e, bound);
    bound = ph_element_type(bound);
    if (bound->sort != PH_TYPE_CLASS)
        return;
    if (how == AS_PROXY)
        make_one(e, shared_site(e, where), ph_load(e->program, bound, PH_HIERARCHY), how);
    list_classes(e);
    make_in(e, where, is_vague(bound) ? &a->inputs : &a->all, bound, how);
    if (is_vague(bound) && !ph_is_input(where->caller->owner))
        make_in(e, where, group_of(e, where->caller->owner), bound, how);
}

/* Makes what the result of a call is cast to. Returns false if it has no cast, or is used without one. */
static bool make_as_cast(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    bool is_cast = false;
    bool is_used_bare = false;
    const ph_uses *uses = uses_in(e, ir);
    ph_each_use(user, uses, result) {
        if (ph_op(ir, user) == PH_CHECKCAST || ph_op(ir, user) == PH_INSTANCEOF) {
            make_any_below(e, where, ph_named_type(ir, user), how);
            is_cast = true;
        } else {
            is_used_bare |= ph_op(ir, user) != PH_IF;
        }
    }
    return is_cast && !is_used_bare;
}

static void make_result(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    if (!ir || !make_as_cast(e, ir, result, where, how))
        make_any_below(e, where, e->common->object, how);
}

/* ---- Methods ---- */

void ph_cg_assume_invoked(engine *e, const ph_method *method)
{
    if (e->assumptions)
        ph_push(e->arena, &e->assumptions->looked_up, method);
}

static void invoke_any(engine *e, const ph_call *where)
{
    assumptions *a = e->assumptions;
    if (!a->invoker)
        a->invoker = shared_site(e, where);
    delegate(e, where, a->invoker);
}

static ph_constant constant_with_role(const ph_ir *ir, ph_value call, const ph_reflective_api *api, char role)
{
    const char *at = strchr(api->operands, role);
    return ir && at ? ph_constant_of(ir, ph_arg(ir, call, (uint32_t)(at - api->operands)))
                    : (ph_constant){PH_NONE};
}

static void widen(assumptions *a, breadth wanted)
{
    if (wanted > a->breadth) {
        a->breadth = wanted;
        a->offered_count = 0;
    }
}

/* Either of the class and the name may be known all the same. */
static void look_up_methods(engine *e, const ph_ir *ir, ph_value call, const ph_reflective_api *api)
{
    assumptions *a = e->assumptions;
    ph_constant owner = constant_with_role(ir, call, api, PH_OPERAND_CLASS);
    ph_constant text = constant_with_role(ir, call, api, PH_OPERAND_NAME);
    const ph_string *name = text.op == PH_STRING ? text.as.string : NULL;
    breadth wanted =
        api->flags & PH_API_DECLARED || api->search == PH_SEARCH_METHOD_HANDLE ? ALL_METHODS : PUBLIC_METHODS;

    if (owner.op == PH_CLASS && owner.as.type->sort == PH_TYPE_CLASS) {
        ph_classes supertypes = ph_supertypes(ph_load(e->program, owner.as.type, PH_HIERARCHY), e->arena);
        ph_each(super, &supertypes)
            ph_each_method(method, ph_load(e->program, (*super)->type, PH_SIGNATURES))
                if (method->name[0] != '<' && (wanted == ALL_METHODS || method->flags & PH_ACC_PUBLIC) &&
                    (!name || ph_string_equals(*name, ph_atom_string(method->name))))
                    ph_cg_assume_invoked(e, method);
    } else if (name && !ph_dictionary_get(&a->names, *name)) {
        *ph_dictionary_slot(e->arena, &a->names,
                            ph_atom_string(ph_intern(ph_program_universe(e->program), *name))) = a;
        a->has_new_names = true;
        a->offered_count = 0;
    } else if (!name) {
        widen(a, wanted);
    }
}

static bool is_named(const assumptions *a, const ph_method *method)
{
    return ph_dictionary_get(&a->names, ph_atom_string(method->name));
}

static void invoke_exactly(engine *e, const ph_method *method)
{
    if (method->flags & PH_ACC_STATIC)
        ph_cg_invoke_blindly(e, e->assumptions->invoker, method);
    else
        ph_cg_link_blindly(e, e->assumptions->invoker, method);
}

/* A receiver has escaped, since it is an argument of the reflective call. */
static void offer(engine *e, const object *receiver)
{
    const assumptions *a = e->assumptions;
    if (receiver->lambda) {
        const lambda *l = receiver->lambda;
        a->invoker->ref = (ph_method_ref){receiver->allocation.type, l->name, l->signatures.items[0]};
        if (l->made_at.caller && !ph_cg_is_of_jdk(l->made_at.caller->owner) &&
            (a->breadth || ph_dictionary_get(&a->names, ph_atom_string(l->name))))
            ph_cg_call_lambda(e, a->invoker, receiver);
    }
    ph_each(super, &receiver->shape->supertypes) {
        const ph_class *class_ = (*super)->type->loaded;
        if (ph_cg_is_of_jdk(class_))
            continue;
        ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
            if (method->name[0] != '<' && !(method->flags & PH_ACC_ABSTRACT) &&
                (a->breadth == ALL_METHODS || (a->breadth && method->flags & PH_ACC_PUBLIC) ||
                 is_named(a, method)))
                invoke_exactly(e, method);
    }
}

static void invoke_named_statics(engine *e)
{
    list_classes(e);
    ph_each(class_, &e->assumptions->all.classes)
        ph_each_method(method, ph_load(e->program, (*class_)->type, PH_SIGNATURES))
            if (method->flags & PH_ACC_STATIC && is_named(e->assumptions, method))
                invoke_exactly(e, method);
}

bool ph_cg_assume_more(engine *e)
{
    assumptions *a = e->assumptions;
    const object_list *escaped = &ph_cg_cone_of(e, e->common->object)->escaped;
    if (!a || !a->invoker ||
        (a->invoked_count == a->looked_up.count && a->offered_count == escaped->count && !a->has_new_names))
        return false;
    while (a->invoked_count < a->looked_up.count)
        ph_cg_invoke_blindly(e, a->invoker, a->looked_up.items[a->invoked_count++]);
    while (a->offered_count < escaped->count)
        offer(e, escaped->items[a->offered_count++]);
    if (a->has_new_names)
        invoke_named_statics(e);
    a->has_new_names = false;
    return true;
}

/* ---- Calls ---- */

void ph_cg_assume_fields_written(engine *e, const ph_call *where)
{
    if (assumes_at(e, where))
        ph_cg_expose_application(e, FIELDS_WRITTEN);
}

void ph_cg_assume_initialized(engine *e, const ph_call *where)
{
    if (assumes_at(e, where))
        make_any_below(e, where, e->common->object, NOT_AT_ALL);
}

/* The class may be known all the same, and using a static field initialises it. */
static void look_up_fields(engine *e, const ph_ir *ir, ph_value call, const ph_call *where,
                           const ph_reflective_api *api)
{
    ph_constant owner = constant_with_role(ir, call, api, PH_OPERAND_CLASS);
    if (owner.op == PH_CLASS && owner.as.type->sort == PH_TYPE_CLASS)
        ph_cg_initialize(e, &shared_site(e, where)->call, ph_load(e->program, owner.as.type, PH_HIERARCHY));
}

static bool is_empty_array(const ph_ir *ir, ph_value v)
{
    int64_t length;
    return ph_op(ir, v) == PH_NULL ||
           (ph_op(ir, v) == PH_NEWARRAY && ph_as_integer(ir, ph_arg(ir, v, 0), &length) && !length);
}

static void use_member(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                       const ph_reflective_api *api)
{
    if (strchr(api->operands, PH_OPERAND_FIELD))
        ph_cg_expose_application(e, strncmp(api->name, "get", 3) == 0 ||
                                            strcmp(api->name, "unreflectGetter") == 0
                                        ? FIELDS_READ
                                        : FIELDS_WRITTEN);
    else if (strcmp(api->name, "newInstance") == 0)
        make_result(e, ir, v, where,
                    ir && is_empty_array(ir, ph_arg(ir, v, 1)) ? WITHOUT_ARGUMENTS : BY_ANY_CONSTRUCTOR);
    else if (strcmp(api->name, "unreflectConstructor") == 0)
        make_any_below(e, where, e->common->object, BY_ANY_CONSTRUCTOR);
    else
        invoke_any(e, where);
}

void ph_cg_assume_reflection(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                             const ph_reflective_api *api)
{
    if (!assumes_at(e, where))
        return;
    switch (api->search) {
    case PH_SEARCH_CLASS:
        /* Otherwise what is done with the class initialises it. */
        if (strcmp(api->name, "forName") == 0 && (!ir || !ph_use_count(uses_in(e, ir), v)))
            ph_cg_assume_initialized(e, where);
        break;
    case PH_SEARCH_FIELD: look_up_fields(e, ir, v, where, api); break;
    case PH_SEARCH_METHOD:
    case PH_SEARCH_METHODS: look_up_methods(e, ir, v, api); break;
    case PH_SEARCH_METHOD_HANDLE:
        look_up_methods(e, ir, v, api);
        invoke_any(e, where);
        break;
    case PH_SEARCH_CONSTRUCTOR_HANDLE: make_any_below(e, where, e->common->object, BY_ANY_CONSTRUCTOR); break;
    case PH_SEARCH_FIELD_HANDLE:
        look_up_fields(e, ir, v, where, api);
        ph_cg_expose_application(e, FIELDS_WRITTEN);
        break;
    case PH_SEARCH_DEFAULT_CONSTRUCTOR: make_result(e, ir, v, where, WITHOUT_ARGUMENTS); break;
    case PH_SEARCH_ALLOCATION: make_result(e, ir, v, where, WITHOUT_CONSTRUCTOR); break;
    case PH_SEARCH_PROXY: make_result(e, ir, v, where, AS_PROXY); break;
    case PH_SEARCH_SERVICE: ph_cg_load_services(e, &shared_site(e, where)->call, NULL); break;
    case PH_SEARCH_BUNDLE:
        make_any_below(e, where, jdk_type(e, "java/util/ResourceBundle"), WITHOUT_ARGUMENTS);
        break;
    case PH_SEARCH_OPERAND: use_member(e, ir, v, where, api); break;
    default: break;
    }
}

static void expose_with_superclasses(engine *e, const ph_type *type)
{
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
    for (; class_ && !ph_cg_is_of_jdk(class_); class_ = class_->superclass)
        ph_cg_expose(e, class_);
}

static void on_passed(engine *e, watcher *w, const node *argument, object *arrived)
{
    if (argument->filter)
        expose_with_superclasses(e, arrived ? arrived->allocation.type : argument->filter->type);
}

/* A missing library makes objects of its own, so a result that is only an Object says too little to assume
 * anything. */
static void call_unseen_code(engine *e, const ph_ir *ir, ph_value v, const site *s)
{
    const ph_type *result = s->ref.signature->result;
    if (result->kind == PH_KIND_REFERENCE && !make_as_cast(e, ir, v, &s->call, BY_ANY_CONSTRUCTOR) &&
        ph_element_type(result) != e->common->object)
        make_any_below(e, &s->call, result, BY_ANY_CONSTRUCTOR);
    for (uint32_t i = 0; i < s->arg_count; i++) {
        ph_cg_watch(e, s->args[i], (watcher){on_passed});
        if (ph_op(ir, ph_arg(ir, v, i)) == PH_CLASS)
            expose_with_superclasses(e, ph_named_type(ir, ph_arg(ir, v, i)));
    }
    if (s->resolved)
        expose_with_superclasses(e, s->resolved->owner->type);
}

static bool deserializes(const ph_method *method)
{
    return (strcmp(method->name, "readObject") == 0 || strcmp(method->name, "readUnshared") == 0) &&
           (ph_type_is(method->owner->type, "java/io/ObjectInputStream") ||
            ph_type_is(method->owner->type, "java/io/ObjectInput"));
}

static bool finds_enum_constants(const ph_method *method)
{
    return (ph_type_is(method->owner->type, "java/lang/Class") &&
            strcmp(method->name, "getEnumConstants") == 0) ||
           (ph_type_is(method->owner->type, "java/lang/Enum") && strcmp(method->name, "valueOf") == 0) ||
           (ph_type_is(method->owner->type, "java/util/EnumSet") && strcmp(method->name, "allOf") == 0);
}

/* To find one annotation of an element, the JDK makes them all. */
static bool reads_annotations(const ph_method *method)
{
    const char *owner = method->owner->type->name;
    return strstr(method->name, "Annotation") && strcmp(method->name, "isAnnotation") != 0 &&
           (strncmp(owner, "java/lang/reflect/", strlen("java/lang/reflect/")) == 0 ||
            strcmp(owner, "java/lang/Class") == 0 || strcmp(owner, "java/lang/Package") == 0);
}

static void call_jdk(engine *e, const ph_ir *ir, ph_value call, const site *s)
{
    const ph_type *owner = s->resolved->owner->type;
    if (deserializes(s->resolved)) {
        /* The fields of the result may hold any other. */
        make_any_below(e, &s->call, e->common->serializable, WITHOUT_CONSTRUCTOR);
    } else if (finds_enum_constants(s->resolved) && !ph_is_constant(ir, ph_arg(ir, call, 0))) {
        make_any_below(e, &s->call, jdk_type(e, "java/lang/Enum"), NOT_AT_ALL);
    } else if (reads_annotations(s->resolved)) {
        make_any_below(e, &s->call, jdk_type(e, "java/lang/annotation/Annotation"), AS_PROXY);
    } else if (ph_type_is(owner, "java/lang/invoke/LambdaMetafactory") ||
               ph_type_is(owner, "java/lang/invoke/MethodHandleProxies")) {
        make_any_below(e, &s->call, e->common->object, AS_PROXY);
        ph_each_constant(v, ir)
            if (ph_op(ir, v) == PH_CLASS)
                make_any_below(e, &s->call, ph_named_type(ir, v), AS_PROXY);
    } else if (strncmp(owner->name, "java/beans/", strlen("java/beans/")) == 0 &&
               ph_type_is(s->ref.signature->result, "java/lang/reflect/Method")) {
        widen(e->assumptions, PUBLIC_METHODS);
    }
}

void ph_cg_assume_for_call(engine *e, const ph_ir *ir, ph_value v, site *s)
{
    if (ph_cg_is_of_jdk(s->call.caller->owner))
        return;
    if (s->resolved && deserializes(s->resolved))
        ph_cg_give_reason(e, s, "the stream decides which classes are deserialized");
    if (!e->assumptions)
        return;
    if (s->resolved && ph_cg_is_of_jdk(s->resolved->owner))
        call_jdk(e, ir, v, s);
    else if (s->resolved ? s->resolved->flags & PH_ACC_NATIVE : s->call.reason != NULL)
        call_unseen_code(e, ir, v, s);
}

void ph_cg_start_assuming(engine *e)
{
    e->assumptions = ph_new(e->arena, assumptions, 1);
}
