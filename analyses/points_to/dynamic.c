/* invokedynamic, and the constants that run code. */
#include "engine.h"
#include <phial/resolution.h>

/* LambdaMetafactory.altMetafactory */
enum { IS_SERIALIZABLE = 1, FIRST_EXTRA_ARGUMENT = 3 };

static void use_handle(engine *e, const ph_call *where, ph_call_kind kind, const ph_handle *handle)
{
    if (handle->method) {
        const ph_method *method = ph_resolve_method(e->program, handle->method, e->scratch).method;
        site *s = ph_cg_site_beside(e, where, kind);
        if (method && handle->kind == PH_REF_INVOKE_SPECIAL)
            ph_cg_link_to(e, s, method, NULL);
        else if (method)
            ph_cg_invoke_with_any(e, s, method);
        else
            ph_cg_invoke(e, s, PH_INVOKESTATIC, handle->method, NULL);
        return;
    }
    const ph_field *field = ph_resolve_field(e->program, handle->field, e->scratch).field;
    if (field)
        ph_cg_use_field(e, where, field);
}

/* Rows can share dynamic arguments, so each place visits a row once. */
// NOLINTNEXTLINE(misc-no-recursion): the class file reader limits the nesting
static void run_bootstrap(engine *e, const ph_call *where, const ph_bootstrap *bootstrap, ph_map *seen)
{
    if (!ph_map_add(e->arena, seen, (uintptr_t)bootstrap, 0))
        return;
    use_handle(e, where, PH_CALLS_DYNAMIC, bootstrap->handle);
    for (uint32_t i = 0; i < bootstrap->argument_count; i++) {
        ph_constant argument = bootstrap->arguments[i];
        if (argument.op == PH_METHOD_HANDLE)
            use_handle(e, where, PH_CALLS_HANDLE, argument.as.handle);
        else if (argument.op == PH_DYNAMIC)
            run_bootstrap(e, where, argument.as.dynamic->bootstrap, seen);
    }
}

void ph_cg_resolve_constant(engine *e, const ph_call *where, ph_constant constant)
{
    if (constant.op == PH_METHOD_HANDLE)
        use_handle(e, where, PH_CALLS_HANDLE, constant.as.handle);
    else if (constant.op == PH_DYNAMIC)
        run_bootstrap(e, where, constant.as.dynamic->bootstrap, &(ph_map){0});
    else if (constant.op == PH_CLASS && constant.as.type->sort == PH_TYPE_CLASS)
        ph_cg_model_enum(e, where, ph_load(e->program, constant.as.type, PH_HIERARCHY));
}

object *ph_cg_new_lambda(engine *e, const ph_dynamic *dynamic, const site *maker)
{
    const ph_call *where = &maker->call;
    const ph_handle *target = ph_lambda_target(dynamic);
    const ph_bootstrap *bootstrap = dynamic->bootstrap;
    lambda *l = ph_copy(e->arena,
                        &(lambda){dynamic->name, .kind = target->kind, *target->method, maker->args,
                                  dynamic->signature->parameter_count, *where, maker->context},
                        sizeof *l);
    PH_VECTOR(const ph_type *) interfaces = {0};
    ph_push(e->arena, &interfaces, dynamic->signature->result);
    ph_push(e->arena, &l->signatures, bootstrap->arguments[0].as.signature);
    for (uint32_t i = FIRST_EXTRA_ARGUMENT; i < bootstrap->argument_count; i++) {
        ph_constant extra = bootstrap->arguments[i];
        if (extra.op == PH_CLASS && extra.as.type->sort == PH_TYPE_CLASS)
            ph_push(e->arena, &interfaces, extra.as.type);
        else if (extra.op == PH_METHOD_TYPE)
            ph_push(e->arena, &l->signatures, extra.as.signature);
    }
    if (bootstrap->argument_count > FIRST_EXTRA_ARGUMENT &&
        bootstrap->arguments[FIRST_EXTRA_ARGUMENT].as.integer & IS_SERIALIZABLE) {
        ph_push(e->arena, &interfaces, e->common->serializable);
        ph_cg_model_serializable_lambda(e, where);
    }
    object *o = ph_cg_new_synthetic(e, interfaces.items, interfaces.count, where);
    o->lambda = l;
    o->allocation.context = ph_cg_context_of_object(e, o->allocation.type, where, maker->context);
    ph_cg_initialize_implementation(e, where, o->shape);
    ph_cg_model_allocation(e, o, where);
    return o;
}

/* The body's arguments are those of its target: a new object for a constructor, the captures, and then what
 * the caller passes. */
static site *new_body(engine *e, const lambda *l, const ph_calling_context *context)
{
    const ph_signature *signature = l->target.signature;
    site *body = ph_cg_new_site(e, l->made_at);
    body->context = context;
    ph_cg_set_passing(body, PH_PASSES_CAPTURES, l->capture_count, l->kind == PH_REF_NEW_INVOKE_SPECIAL);
    ph_push(e->arena, &e->new_bodies, (lambda_body){l, body});
    if (e->algorithm != PH_POINTS_TO)
        return body;
    bool has_this = l->kind != PH_REF_INVOKE_STATIC;
    bool constructs = l->kind == PH_REF_NEW_INVOKE_SPECIAL;
    body->arg_count = signature->parameter_count + has_this;
    body->args = ph_new(e->arena, node *, body->arg_count);
    for (uint32_t i = 0; i < body->arg_count; i++) {
        body->args[i] =
            ph_cg_new_node(e, has_this && i == 0 ? l->target.owner : signature->parameters[i - has_this]);
        if (i >= constructs && i - constructs < l->capture_count)
            ph_cg_connect(e, l->captures[i - constructs], body->args[i]);
    }
    body->result = constructs ? body->args[0] : ph_cg_new_node(e, signature->result);
    return body;
}

/* The class of a method reference is initialised by the first call, and not where the reference is made. */
static void initialize_target(engine *e, site *s, const lambda *l)
{
    bool initializes = l->kind == PH_REF_INVOKE_STATIC || l->kind == PH_REF_NEW_INVOKE_SPECIAL;
    if (!initializes || l->target.owner->sort != PH_TYPE_CLASS ||
        (l->made_at.caller && l->made_at.caller->owner->type == l->target.owner) ||
        !ph_cg_is_new_link(e, s, l->target.owner))
        return;
    const ph_class *class_ = ph_load(e->program, l->target.owner, PH_HIERARCHY);
    s->call.caller ? ph_cg_initialize(e, &s->call, class_) : ph_cg_link_initializers(e, s, class_);
}

/* A lambda without captures has no state, so it runs in its caller's context, as a static method would. */
void ph_cg_call_lambda(engine *e, site *s, const object *o)
{
    lambda *l = o->lambda;
    const ph_calling_context *context = s->context && !l->capture_count ? s->context : l->context;
    site *body =
        context == l->context ? l->body : ph_map_get(&e->lambda_bodies, (uintptr_t)l, (uintptr_t)context);
    if (!body && context == l->context)
        body = l->body = new_body(e, l, context);
    else if (!body)
        *ph_map_slot(e->arena, &e->lambda_bodies, (uintptr_t)l, (uintptr_t)context) = body =
            new_body(e, l, context);
    initialize_target(e, s, l);
    if (l->made_at.caller && ph_is_input(l->made_at.caller->owner))
        ph_cg_insert(&e->sets,
                     ph_map_ensure(e->arena, &e->lambda_calls, (uintptr_t)l->made_at.caller, l->made_at.bci,
                                   sizeof(pointer_set)),
                     s);
    ph_cg_delegate(e, s, 1, body, l->capture_count + (l->kind == PH_REF_NEW_INVOKE_SPECIAL));
}

void ph_cg_start_lambda(engine *e, lambda_body started)
{
    static const ph_opcode opcodes[] = {PH_INVOKEVIRTUAL, PH_INVOKESTATIC, PH_INVOKESPECIAL, PH_INVOKESPECIAL,
                                        PH_INVOKEINTERFACE};
    const lambda *l = started.lambda;
    if (l->kind == PH_REF_NEW_INVOKE_SPECIAL && l->target.owner->sort == PH_TYPE_CLASS) {
        object *made = ph_cg_allocate(e, l->target.owner, &l->made_at, started.site->context);
        ph_cg_add_object(e, started.site->result, made);
        ph_cg_initialize(e, &l->made_at, l->target.owner->loaded);
        ph_cg_model_allocation(e, made, &l->made_at);
    }
    ph_cg_invoke(e, started.site, opcodes[l->kind - PH_REF_INVOKE_VIRTUAL], &l->target, NULL);
    const ph_reflective_api *api;
    if (ph_match_reflective_api(&(ph_finder){e->program, e->reader->workspace, e->arena}, &l->target,
                                l->kind == PH_REF_INVOKE_STATIC, &api) == PH_NO ||
        api->flags & PH_API_FACILITY)
        return;
    ph_cg_give_reason(e, started.site, "reflection through a method reference");
    ph_cg_assume_reflection(e, NULL, 0, &l->made_at, api);
}

enum { NO_OPERAND = 256 };

/* Calls toString, hashCode or equals on one operand or component. */
static void call_on(engine *e, const site *at, const ph_type *type, node *receiver, ph_atom name,
                    uint32_t operand)
{
    const ph_method *method = ph_cg_method_called(e, "java/lang/Object", name, NULL);
    if (type->kind != PH_KIND_REFERENCE || !method)
        return;
    site *s = ph_cg_site_beside(e, &at->call, PH_CALLS_DYNAMIC);
    s->context = at->context;
    if (operand != NO_OPERAND)
        ph_cg_set_passing(s, PH_PASSES_FROM, operand, false);
    if (receiver) {
        s->args = ph_copy(e->arena, &receiver, sizeof(node *));
        s->arg_count = 1;
    }
    bool is_interface =
        type->sort == PH_TYPE_CLASS && ph_load(e->program, type, PH_HIERARCHY)->flags & PH_ACC_INTERFACE;
    ph_cg_invoke(e, s, is_interface ? PH_INVOKEINTERFACE : PH_INVOKEVIRTUAL,
                 &(ph_method_ref){type, method->name, method->signature, is_interface}, NULL);
}

static void call_on_components(engine *e, const site *s, const ph_dynamic *dynamic)
{
    for (uint32_t i = 0; i < dynamic->bootstrap->argument_count; i++) {
        ph_constant getter = dynamic->bootstrap->arguments[i];
        const ph_field_ref *ref = getter.op == PH_METHOD_HANDLE ? getter.as.handle->field : NULL;
        const ph_field *field = ref ? ph_resolve_field(e->program, ref, e->scratch).field : NULL;
        if (!field || field->type->kind != PH_KIND_REFERENCE)
            continue;
        ph_cg_mark_read(e, field);
        node *component = ph_cg_new_node(e, field->type);
        for (uint32_t record = 0; record < s->arg_count; record++)
            ph_cg_load_from(e, s->args[record], field, component);
        if (s->arg_count > 1)
            ph_cg_leak(e, component);
        call_on(e, s, field->type, component, dynamic->name, NO_OPERAND);
    }
}

void ph_cg_invoke_dynamic(engine *e, site *s, const ph_dynamic *dynamic)
{
    const ph_handle *bootstrap = dynamic->bootstrap->handle;
    ph_concat recipe;
    if (ph_lambda_target(dynamic) && dynamic->signature->result->sort == PH_TYPE_CLASS) {
        use_handle(e, &s->call, PH_CALLS_DYNAMIC, bootstrap);
        ph_cg_add_object(e, s->result, ph_cg_new_lambda(e, dynamic, s));
        return;
    }
    ph_cg_open(e, s->result);
    if (bootstrap->method && ph_type_is(bootstrap->method->owner, "java/lang/runtime/ObjectMethods")) {
        use_handle(e, &s->call, PH_CALLS_DYNAMIC, bootstrap);
        call_on_components(e, s, dynamic);
        return;
    }
    run_bootstrap(e, &s->call, dynamic->bootstrap, &(ph_map){0});
    if (ph_concat_recipe(dynamic, e->arena, &recipe)) {
        for (uint32_t i = 0; i < dynamic->signature->parameter_count; i++)
            call_on(e, s, dynamic->signature->parameters[i], s->args ? s->args[i] : NULL, "toString", i);
    } else if (!bootstrap->method ||
               !ph_type_is(bootstrap->method->owner, "java/lang/runtime/SwitchBootstraps")) {
        ph_cg_give_reason(e, s, "its bootstrap method decides what it calls");
    }
}
