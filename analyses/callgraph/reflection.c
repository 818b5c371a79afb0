/* What resolved reflective calls reach. A member that is looked up counts as used, since its use may be a
 * call that no level resolves. */
#include "engine.h"

static void initialize_type(engine *e, const ph_call *where, const ph_type *type)
{
    if (type->sort == PH_TYPE_CLASS)
        ph_cg_initialize(e, where, ph_load(e->program, type, PH_HIERARCHY));
}

/* A proxy's class finds its methods with Class.forName, and an annotation its enum constants by their names.
 */
static void prepare_proxy_of(engine *e, const ph_call *where, const ph_class *interface)
{
    ph_cg_initialize(e, where, interface);
    ph_each_method(method, interface) {
        const ph_type *result = ph_element_type(method->signature->result);
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            initialize_type(e, where, method->signature->parameters[i]);
        if (interface->flags & PH_ACC_ANNOTATION && result->sort == PH_TYPE_CLASS)
            ph_cg_model_enum(e, where, ph_load(e->program, result, PH_HIERARCHY));
    }
}

static void add_proxy(engine *e, const ph_type *const *interfaces, uint32_t count, const ph_call *where)
{
    object *proxy = ph_cg_new_synthetic(e, interfaces, count, where);
    proxy->is_proxy = true;
    ph_cg_escape(e, proxy);
    ph_each(super, &proxy->shape->supertypes)
        prepare_proxy_of(e, where, ph_load(e->program, (*super)->type, PH_SIGNATURES));
}

static void make_proxy(engine *e, const ph_call *where, const ph_known_array *classes)
{
    PH_VECTOR(const ph_type *) interfaces = {0};
    ph_each(class_, classes)
        if (class_->kind == PH_KNOWN_CLASS && class_->as.type->sort == PH_TYPE_CLASS)
            ph_push(e->arena, &interfaces, class_->as.type);
    ph_push(e->arena, &interfaces, e->common->serializable);
    add_proxy(e, interfaces.items, interfaces.count, where);
}

void ph_cg_make_proxy_of(engine *e, const ph_call *where, const ph_type *interface)
{
    cone *c = ph_cg_cone_of(e, interface);
    if (!c->has_proxy)
        add_proxy(e, (const ph_type *[]){interface, e->common->serializable}, 2, where);
    c->has_proxy = true;
}

static void call_handlers(engine *e, site *s)
{
    const ph_method *invoke = ph_cg_method_called(e, "java/lang/reflect/InvocationHandler", "invoke", NULL);
    if (!e->to_handlers && invoke)
        ph_cg_invoke_blindly(e, e->to_handlers = ph_cg_new_site(e, (ph_call){0}), invoke);
    for (uint32_t i = 0; i < s->arg_count; i++)
        ph_cg_leak(e, s->args[i]);
    if (e->to_handlers)
        ph_cg_delegate(e, s, 0, e->to_handlers, 0);
    ph_cg_open(e, s->result);
}

/* The handler is given the method, which it may invoke on another object, or as the proxy's default. */
void ph_cg_dispatch_on_proxy(engine *e, site *s, const ph_method *resolved, object *proxy)
{
    call_handlers(e, s);
    if (ph_cg_is_new_link(e, &e->to_handlers, resolved))
        ph_cg_assume_invoked(e, resolved);
    if (resolved->code_offset && resolved->owner->flags & PH_ACC_INTERFACE &&
        !ph_cg_is_of_jdk(resolved->owner))
        ph_cg_link_to(e, s, resolved, proxy->alone);
}

void ph_cg_make_provider(engine *e, const ph_call *where, const ph_class *class_)
{
    const ph_method *factory = class_ ? ph_declared_method(e->program, class_, "provider", NULL) : NULL;
    const ph_method *constructor = class_ ? ph_declared_method(e->program, class_, "<init>", "()V") : NULL;
    if (factory && factory->flags & PH_ACC_STATIC && !factory->signature->parameter_count)
        ph_cg_invoke_blindly(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), factory);
    if (constructor)
        ph_cg_invoke_blindly(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), constructor);
}

void ph_cg_load_services(engine *e, const ph_call *where, const ph_type *service)
{
    if (!e->has_providers)
        e->providers = ph_all_providers(ph_program_class_path(e->program), e->arena);
    e->has_providers = true;
    ph_each(one, &e->providers) {
        if (service && (service->sort != PH_TYPE_CLASS ||
                        !ph_string_equals(one->service, ph_atom_string(service->name))))
            continue;
        ph_classes providers = ph_find_classes(e->program, ph_copy_string(e->arena, one->provider), e->arena);
        ph_each(provider, &providers)
            if (service || !ph_cg_is_of_jdk(*provider))
                ph_cg_make_provider(e, where, *provider);
    }
}

static bool lists_members(ph_search search)
{
    return search == PH_SEARCH_FIELDS || search == PH_SEARCH_METHODS || search == PH_SEARCH_CONSTRUCTORS ||
           search == PH_SEARCH_RECORD_COMPONENTS;
}

static void reach_target(engine *e, const ph_call *where, const ph_reflective_api *api,
                         const ph_target *target)
{
    ph_search search = api->search;
    /* findSpecial and unreflectSpecial get past any override. */
    if (target->kind == PH_TARGET_METHOD && strstr(api->name, "Special") &&
        !(target->method->flags & PH_ACC_ABSTRACT))
        ph_cg_link_blindly(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), target->method);
    if (target->kind == PH_TARGET_METHOD && !lists_members(search))
        ph_cg_invoke_blindly(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), target->method);
    else if (target->kind == PH_TARGET_METHOD && search != PH_SEARCH_CONSTRUCTORS &&
             !ph_cg_is_of_jdk(where->caller->owner))
        ph_cg_assume_invoked(e, target->method);
    else if (target->kind == PH_TARGET_FIELD)
        ph_cg_use_field(e, where, target->field);
    else if (target->kind == PH_TARGET_PROXY)
        make_proxy(e, where, target->interfaces);
    else if (target->kind == PH_TARGET_BUNDLE)
        ph_cg_make_provider(e, where, ph_find_class(e->program, ph_copy_string(e->arena, *target->name)));
    else if (target->kind == PH_TARGET_CLASS && (search == PH_SEARCH_ALLOCATION || search == PH_SEARCH_ARRAY))
        ph_cg_conjure(e, target->type);
    if (target->kind == PH_TARGET_CLASS && target->type->sort == PH_TYPE_CLASS &&
        (search == PH_SEARCH_CLASS || search == PH_SEARCH_ALLOCATION) &&
        ph_load_if_present(e->program, target->type))
        ph_cg_initialize(e, where, ph_load(e->program, target->type, PH_HIERARCHY));
}

/* A bundle may have a class for each locale. */
static bool has_gap(const reflective_site *call)
{
    return call->status != PH_CALL_UNREACHABLE &&
           (call->status != PH_CALL_RESOLVED || call->api->search == PH_SEARCH_BUNDLE);
}

/* Why code may run that the targets do not show, or NULL. */
static const char *gap_in(engine *e, const ph_reflective_call *call)
{
    ph_search search = call->api->search;
    bool can_run_code =
        search == PH_SEARCH_CLASS || search == PH_SEARCH_BUNDLE ||
        (call->api->registration != PH_REGISTER_TYPE && call->api->registration != PH_REGISTER_RESOURCE);
    if (!can_run_code || call->status == PH_CALL_UNREACHABLE)
        return NULL;
    ph_text reason = {e->arena};
    if (call->status != PH_CALL_RESOLVED) {
        ph_put(&reason, "unresolved reflection: ");
        ph_put_reason(&reason, call->reason);
    } else if (search == PH_SEARCH_BUNDLE) {
        ph_put(&reason, "the locale decides which bundle is loaded");
    }
    ph_each(target, &call->targets)
        if (target->kind == PH_TARGET_UNKNOWN && !reason.length)
            ph_put_format(&reason, "the class %s is missing", ph_type_name(e->arena, target->type));
    return reason.length ? ph_text_chars(&reason) : NULL;
}

static void note_missing(engine *e, const ph_method *needer, const ph_reflective_call *call)
{
    ph_each(target, &call->targets)
        if (target->kind == PH_TARGET_UNKNOWN)
            ph_cg_note_missing(e, needer, target->type);
    ph_each(operands, &call->values)
        ph_each(operand, operands) {
            const ph_type *type = operand->kind == PH_KNOWN_CLASS ? operand->as.type : NULL;
            if (operand->kind == PH_KNOWN_STRING && call->api->search == PH_SEARCH_CLASS)
                type = ph_type_for_name(&(ph_finder){e->program, NULL, e->arena, needer->owner->type->loader},
                                        *operand->as.string);
            if (type)
                ph_cg_note_missing(e, needer, type);
        }
}

static ph_target kept_target(ph_arena *arena, ph_target target)
{
    if (target.kind == PH_TARGET_BUNDLE) {
        ph_string name = {ph_copy_string(arena, *target.name), target.name->length};
        target.name = ph_copy(arena, &name, sizeof name);
    } else if (target.kind == PH_TARGET_PROXY) {
        ph_known_array classes = *target.interfaces;
        classes.items = ph_copy(arena, classes.items, classes.count * sizeof *classes.items);
        target.interfaces = ph_copy(arena, &classes, sizeof classes);
    }
    return target;
}

static reflective_site kept_call(engine *e, const ph_reflective_call *call)
{
    reflective_site kept = {call->api, call->bci, call->status, call->via.count > 0, gap_in(e, call)};
    ph_each(target, &call->targets)
        if (target->kind != PH_TARGET_RESOURCE)
            ph_push(e->arena, &kept.targets, kept_target(e->arena, *target));
    ph_each(operands, &call->values)
        if (call->api->search == PH_SEARCH_SERVICE && operands->items[0].kind == PH_KNOWN_CLASS)
            ph_push(e->arena, &kept.services, operands->items[0].as.type);
    return kept;
}

static void keep_reflection(ph_context *cx, void *user)
{
    engine *e = user;
    reached *m = ph_cg_reach(e, ph_ir_of(cx)->method);
    const ph_reflective_calls *calls = ph_need_reflection(cx);
    ph_each(call, calls) {
        note_missing(e, m->method, call);
        ph_push(e->arena, &m->reflective, kept_call(e, call));
    }
}

void ph_cg_find_reflection(engine *e, reached *m)
{
    const ph_method *method = m->method;
    bool may_reflect = m->body->may_reflect ||
                       (!ph_cg_is_of_jdk(method->owner) && ph_calls_reflective_wrapper(e->cx, method));
    ph_error error;
    if (may_reflect && !ph_visit_method(e->reflector, method, keep_reflection, e, &error))
        ph_cg_site_beside(e, &(ph_call){method, PH_NO_BCI}, PH_CALLS_REFLECTION)->call.reason =
            ph_format(e->arena, "its reflection could not be resolved: %s", error.cause);
}

void ph_cg_apply_reflection(engine *e, reached *m, ph_value v, const site *s)
{
    ph_each(call, &m->reflective) {
        if (call->bci != s->call.bci)
            continue;
        ph_each(target, &call->targets)
            reach_target(e, &s->call, call->api, target);
        ph_each(service, &call->services)
            ph_cg_load_services(e, &s->call, *service);
        if (call->api->search == PH_SEARCH_PROXY && call->status != PH_CALL_RESOLVED)
            call_handlers(e, ph_cg_site_beside(e, &s->call, PH_CALLS_REFLECTION));

        /* The call within a wrapper has a record of its own. */
        if (has_gap(call) && !call->is_to_wrapper)
            ph_cg_assume_reflection(e, m->body->ir, v, &s->call, call->api);

        if (call->gap)
            ph_cg_site_beside(e, &s->call, PH_CALLS_REFLECTION)->call.reason = call->gap;
        /* What the JDK does with these, it does in native or generated code. */
        if (call->api->registration != PH_REGISTER_TYPE && s->args) {
            for (uint32_t i = 0; i < s->arg_count; i++)
                ph_cg_leak(e, s->args[i]);
            ph_cg_open(e, s->result);
        }
    }
}
