/* Which assumption each kind of call with unseen targets leads to. */
#include "assumptions.h"

static bool assumes_at(const engine *e, const ph_call *where)
{
    return e->assumptions && where->caller && ph_cg_is_application(where->caller->owner);
}

static const ph_type *jdk_type(const engine *e, const char *name)
{
    return ph_type_named(ph_program_universe(e->program), ph_string_of(name));
}

void ph_cg_assume_fields_written(engine *e, const ph_call *where)
{
    if (assumes_at(e, where))
        ph_cg_expose_application(e, FIELDS_WRITTEN);
}

void ph_cg_assume_initialized(engine *e, const ph_call *where)
{
    if (assumes_at(e, where))
        ph_cg_make_any_below(e, where, e->common->object, NOT_AT_ALL);
}

/* The class may be known all the same, and using a static field initialises it. */
static void look_up_fields(engine *e, const ph_ir *ir, ph_value call, const ph_call *where,
                           const ph_reflective_api *api)
{
    ph_constant owner = constant_with_role(ir, call, api, PH_OPERAND_CLASS);
    if (owner.op == PH_CLASS && owner.as.type->sort == PH_TYPE_CLASS)
        ph_cg_initialize(e, &own_site(e, where)->call, ph_load(e->program, owner.as.type, PH_HIERARCHY));
}

/* Then making the instance initialises the class, and the instance's cast tells which classes those are. */
static bool is_instantiated(engine *e, const ph_ir *ir, ph_value class_)
{
    ph_each_use(user, ph_cached_uses(e->reader, ir), class_) {
        const ph_method_ref *callee = ph_callee(ir, user);
        if (callee && callee->owner == e->common->class_ &&
            (strstr(callee->name, "Constructor") ||
             ph_is_listed(callee->name, PH_ONE_OF("newInstance", "asSubclass"))))
            return true;
    }
    return false;
}

static bool initializes(const ph_ir *ir, ph_value call, const ph_reflective_api *api)
{
    ph_constant flag = constant_with_role(ir, call, api, PH_OPERAND_FLAG);
    return strcmp(api->name, "forName") == 0 && !(api->flags & PH_API_GIVES_NULL) &&
           (flag.op != PH_INT || flag.as.integer);
}

/* Without a receiver the field is static, and using it initialises its class. */
static void use_field(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                      const ph_reflective_api *api)
{
    bool only_reads = ph_is_listed(api->name, PH_ONE_OF("get*", "unreflectGetter"));
    ph_cg_expose_application(e, only_reads ? FIELDS_READ : FIELDS_WRITTEN);
    if (ir && api->operands[0] == PH_OPERAND_FIELD && ph_op(ir, ph_arg(ir, v, 1)) == PH_NULL)
        ph_cg_assume_initialized(e, where);
}

static void use_member(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                       const ph_reflective_api *api)
{
    if (strchr(api->operands, PH_OPERAND_FIELD))
        use_field(e, ir, v, where, api);
    else if (strcmp(api->name, "newInstance") == 0)
        ph_cg_make_result(e, ir, v, where,
                          ir && ph_cg_is_empty_array(ir, ph_arg(ir, v, 1)) ? WITHOUT_ARGUMENTS
                                                                           : BY_ANY_CONSTRUCTOR);
    else if (strcmp(api->name, "unreflectConstructor") == 0)
        ph_cg_make_any_below(e, where, e->common->object, BY_ANY_CONSTRUCTOR);
    else
        ph_cg_invoke_any(e, where);
}

static bool finds_classes(const ph_reflective_api *api)
{
    switch (api->search) {
    case PH_SEARCH_CLASS:
    case PH_SEARCH_CLASS_HANDLE:
    case PH_SEARCH_MEMBER_CLASSES:
    case PH_SEARCH_NEST_MEMBERS:
    case PH_SEARCH_DESCRIPTOR: return true;
    default: return false;
    }
}

void ph_cg_assume_any_class(engine *e)
{
    if (e->assumptions)
        e->assumptions->has_any_class = true;
}

/* An instruction that calls a method of the reflective API has a record, which says what it finds. */
void ph_cg_note_class_source(engine *e, const site *s, const ph_method *callee)
{
    if (!e->assumptions || e->assumptions->has_any_class || !assumes_at(e, &s->call) ||
        ph_cg_is_application(callee->owner))
        return;
    const ph_type *owner = callee->owner->type;
    bool has_record = s->args && s->call.passing == PH_PASSES_BY_KIND &&
                      ph_may_be_reflective(ph_atom_string(owner->name), ph_atom_string(callee->name));
    if (ph_element_type(callee->signature->result) == e->common->class_
            ? !has_record && !ph_method_has_trait(owner, callee->name, PH_METHOD_GIVES_RELATED_CLASS)
            : ph_method_has_trait(owner, callee->name, PH_METHOD_LEADS_TO_ANY_CLASS))
        ph_cg_assume_any_class(e);
}

void ph_cg_assume_reflection_later(engine *e, ph_value v, const ph_call *where, const ph_reflective_api *api)
{
    if (e->assumptions)
        ph_push(e->arena, &e->assumptions->unresolved, (unresolved_call){where, v, api});
}

static bool assume_for_unresolved(engine *e)
{
    bool has_any = e->assumptions->unresolved.count;
    while (e->assumptions->unresolved.count) {
        unresolved_call call = ph_pop(&e->assumptions->unresolved);
        ph_cg_load_body(e, e->current = ph_cg_plain(e, call.where->caller));
        ph_cg_assume_reflection(e, e->current->body->ir, call.value, call.where, call.api);
    }
    return has_any;
}

void ph_cg_assume_reflection(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                             const ph_reflective_api *api)
{
    if (!assumes_at(e, where))
        return;
    if (finds_classes(api))
        ph_cg_assume_any_class(e);
    switch (api->search) {
    case PH_SEARCH_CLASS:
        if (initializes(ir, v, api) && (!ir || !is_instantiated(e, ir, v)))
            ph_cg_assume_initialized(e, where);
        break;
    case PH_SEARCH_FIELD: look_up_fields(e, ir, v, where, api); break;
    case PH_SEARCH_METHOD:
    case PH_SEARCH_METHODS: ph_cg_look_up_methods(e, ir, v, api); break;
    case PH_SEARCH_METHOD_HANDLE:
        ph_cg_look_up_methods(e, ir, v, api);
        ph_cg_invoke_any(e, where);
        break;
    case PH_SEARCH_CONSTRUCTOR_HANDLE:
        ph_cg_make_any_below(e, where, e->common->object, BY_ANY_CONSTRUCTOR);
        break;
    case PH_SEARCH_FIELD_HANDLE:
        look_up_fields(e, ir, v, where, api);
        ph_cg_expose_application(e, FIELDS_WRITTEN);
        break;
    case PH_SEARCH_DEFAULT_CONSTRUCTOR: ph_cg_make_result(e, ir, v, where, WITHOUT_ARGUMENTS); break;
    case PH_SEARCH_ALLOCATION: ph_cg_make_result(e, ir, v, where, WITHOUT_CONSTRUCTOR); break;
    case PH_SEARCH_PROXY: ph_cg_make_result(e, ir, v, where, AS_PROXY); break;
    case PH_SEARCH_SERVICE: ph_cg_load_services(e, &own_site(e, where)->call, NULL); break;
    case PH_SEARCH_BUNDLE:
        ph_cg_make_any_below(e, where, jdk_type(e, "java/util/ResourceBundle"), WITHOUT_ARGUMENTS);
        break;
    case PH_SEARCH_OPERAND: use_member(e, ir, v, where, api); break;
    default: break;
    }
}

static void expose_with_superclasses(engine *e, const ph_type *type)
{
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
    for (; class_ && ph_cg_is_application(class_); class_ = class_->superclass)
        ph_cg_expose(e, class_);
}

static void on_passed(engine *e, watcher *w, const node *argument, object *arrived)
{
    if (argument->filter)
        expose_with_superclasses(e, arrived ? arrived->allocation.type : argument->filter->type);
}

/* A missing library makes objects of its own, so a result that is only an Object says too little to assume
 * anything. */
static void call_unseen_code(engine *e, const ph_ir *ir, ph_value v, const site *s, const ph_method *resolved)
{
    const ph_type *result = ph_callee(ir, v)->signature->result;
    ph_cg_assume_any_class(e);
    if (result->kind == PH_KIND_REFERENCE && !ph_cg_make_as_cast(e, ir, v, &s->call, BY_ANY_CONSTRUCTOR) &&
        ph_element_type(result) != e->common->object)
        ph_cg_make_any_below(e, &s->call, result, BY_ANY_CONSTRUCTOR);
    for (uint32_t i = 0; i < s->arg_count; i++) {
        ph_cg_watch(e, s->args[i], (watcher){on_passed});
        if (ph_op(ir, ph_arg(ir, v, i)) == PH_CLASS)
            expose_with_superclasses(e, ph_named_type(ir, ph_arg(ir, v, i)));
    }
    const ph_signature *signature = ph_callee(ir, v)->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        ph_cg_call_back(e, &s->call, signature->parameters[i], resolved);
    if (resolved) {
        expose_with_superclasses(e, resolved->owner->type);
        ph_cg_call_back(e, &s->call, resolved->owner->type, true);
    }
}

/* To find one annotation of an element, the JDK makes them all. */
static bool reads_annotations(const ph_method *method)
{
    const char *owner = method->owner->type->name;
    return strstr(method->name, "Annotation") && strcmp(method->name, "isAnnotation") != 0 &&
           ph_is_listed(owner, PH_ONE_OF("java/lang/Class", "java/lang/Package", "java/lang/reflect/*"));
}

static bool defines_class(const ph_method *method)
{
    return !ph_cg_is_application(method->owner) && strncmp(method->name, "define", strlen("define")) == 0 &&
           strstr(method->name, "Class");
}

static bool calls_by_name(engine *e, const ph_method *method)
{
    const ph_reflective_api *api;
    ph_method_ref ref = {method->owner->type, method->name, method->signature};
    return ph_match_reflective_api(&(ph_finder){e->program, NULL, e->arena}, &ref,
                                   method->flags & PH_ACC_STATIC, &api) == PH_YES &&
           api->flags & PH_API_CALLS_BY_NAME;
}

static void call_jdk(engine *e, const ph_ir *ir, ph_value call, const site *s, const ph_method *resolved)
{
    const ph_type *owner = resolved->owner->type;
    ph_cg_note_jdk_call(e, resolved->owner);
    if (ph_method_has_trait(resolved->owner->type, resolved->name, PH_METHOD_DESERIALIZES)) {
        /* The fields of the result may hold any other. */
        ph_cg_assume_any_class(e);
        ph_cg_make_any_below(e, &s->call, e->common->serializable, WITHOUT_CONSTRUCTOR);
        ph_cg_make_casts_of(e, ir, call, &s->call, WITHOUT_CONSTRUCTOR);
    } else if (defines_class(resolved)) {
        ph_cg_assume_any_class(e);
        ph_cg_make_evident(e, &s->call, e->common->object, AS_SUPERTYPE);
        ph_cg_widen_lookups(e->assumptions, ALL_METHODS);
        ph_cg_invoke_any(e, &s->call);
    } else if (calls_by_name(e, resolved)) {
        ph_cg_assume_any_class(e);
        ph_cg_make_any_below(e, &s->call, e->common->object, BY_ANY_CONSTRUCTOR);
        ph_cg_widen_lookups(e->assumptions, PUBLIC_METHODS);
        ph_cg_invoke_any(e, &s->call);
    } else if (ph_method_has_trait(owner, resolved->name, PH_METHOD_LISTS_CONSTANTS) &&
               !ph_is_constant(ir, ph_arg(ir, call, 0))) {
        ph_cg_make_any_below(e, &s->call, jdk_type(e, "java/lang/Enum"), NOT_AT_ALL);
    } else if (reads_annotations(resolved)) {
        ph_cg_make_any_below(e, &s->call, jdk_type(e, "java/lang/annotation/Annotation"), AS_PROXY);
    } else if (ph_type_is(owner, "java/lang/invoke/LambdaMetafactory") ||
               ph_type_is(owner, "java/lang/invoke/MethodHandleProxies")) {
        ph_cg_make_any_below(e, &s->call, e->common->object, AS_PROXY);
        ph_each_constant(v, ir)
            if (ph_op(ir, v) == PH_CLASS)
                ph_cg_make_any_below(e, &s->call, ph_named_type(ir, v), AS_PROXY);
    } else if (strncmp(owner->name, "java/beans/", strlen("java/beans/")) == 0 &&
               ph_type_is(ph_callee(ir, call)->signature->result, "java/lang/reflect/Method")) {
        ph_cg_widen_lookups(e->assumptions, PUBLIC_METHODS);
    }
}

void ph_cg_assume_for_call(engine *e, const ph_ir *ir, ph_value v, site *s, const ph_method *resolved)
{
    if (!ph_cg_is_application(s->call.caller->owner))
        return;
    if (resolved && ph_method_has_trait(resolved->owner->type, resolved->name, PH_METHOD_DESERIALIZES))
        ph_cg_give_reason(e, s, "the stream decides which classes are deserialized");
    else if (resolved && defines_class(resolved))
        ph_cg_give_reason(e, s, "it defines a class, whose code is not seen");
    if (!e->assumptions)
        return;
    if (resolved && !ph_cg_is_application(resolved->owner))
        call_jdk(e, ir, v, s, resolved);
    else if (resolved ? resolved->flags & PH_ACC_NATIVE : s->call.reason != NULL)
        call_unseen_code(e, ir, v, s, resolved);
    else if (resolved)
        ph_cg_note_factory_call(e, &s->call, v, resolved);
}

bool ph_cg_assume_more(engine *e)
{
    return e->assumptions && (assume_for_unresolved(e) || ph_cg_invoke_more(e) || ph_cg_make_more(e) ||
                              ph_cg_make_extensions(e));
}

void ph_cg_start_assuming(engine *e)
{
    e->assumptions = ph_new(e->arena, assumptions, 1);
    e->assumptions->has_any_class = e->algorithm != PH_POINTS_TO || e->is_library;
}
