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

static void prepare_proxy(engine *e, const ph_call *where, const object *proxy)
{
    ph_each(super, &proxy->shape->supertypes)
        prepare_proxy_of(e, where, ph_load(e->program, (*super)->type, PH_SIGNATURES));
}

static object *new_proxy(engine *e, const ph_type *const *interfaces, uint32_t count, const ph_call *where)
{
    object *proxy = ph_cg_new_synthetic(e, interfaces, count, where);
    proxy->is_proxy = true;
    ph_cg_escape(e, proxy);
    return proxy;
}

static void make_proxy(engine *e, const ph_call *where, const ph_known_array *classes)
{
    PH_VECTOR(const ph_type *) interfaces = {0};
    ph_each(class_, classes)
        if (class_->kind == PH_KNOWN_CLASS && class_->as.type->sort == PH_TYPE_CLASS)
            ph_push(e->arena, &interfaces, class_->as.type);
    ph_push(e->arena, &interfaces, e->common->serializable);
    prepare_proxy(e, where, new_proxy(e, interfaces.items, interfaces.count, where));
}

void ph_cg_make_proxy_of(engine *e, const ph_call *where, const ph_type *interface)
{
    cone *c = ph_cg_cone_of(e, interface);
    bool is_first = !c->proxy;
    if (is_first)
        c->proxy = new_proxy(e, (const ph_type *[]){interface, e->common->serializable}, 2, where);
    if (is_first || where->kind == PH_CALLS_ASSUMED)
        prepare_proxy(e, where, c->proxy);
}

static void call_handlers(engine *e, site *s)
{
    const ph_method *invoke = ph_cg_method_called(e, "java/lang/reflect/InvocationHandler", "invoke", NULL);
    if (!e->to_handlers && invoke)
        ph_cg_invoke_with_any(
            e, e->to_handlers = ph_cg_new_site(e, (ph_call){.passing = PH_PASSES_TO_HANDLER}), invoke);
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
        ph_cg_is_application(resolved->owner))
        ph_cg_link_to(e, s, resolved, proxy->alone);
}

void ph_cg_make_provider(engine *e, const ph_call *where, const ph_class *class_)
{
    const ph_method *factory = class_ ? ph_declared_method(e->program, class_, "provider", NULL) : NULL;
    const ph_method *constructor = class_ ? ph_declared_method(e->program, class_, "<init>", "()V") : NULL;
    if (factory && factory->flags & PH_ACC_STATIC && !factory->signature->parameter_count)
        ph_cg_invoke_with_any(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), factory);
    if (constructor)
        ph_cg_invoke_with_any(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), constructor);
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
            if (service || ph_cg_is_application(*provider))
                ph_cg_make_provider(e, where, *provider);
    }
}

static bool lists_members(ph_search search)
{
    return search == PH_SEARCH_FIELDS || search == PH_SEARCH_METHODS || search == PH_SEARCH_CONSTRUCTORS ||
           search == PH_SEARCH_RECORD_COMPONENTS;
}

/* Method.invoke and newInstance take their arguments in an array, which is their last operand. */
static site *site_of_use(engine *e, const ph_call *where, const reflective_site *call,
                         const ph_method *target)
{
    site *s = ph_cg_site_beside(e, where, PH_CALLS_REFLECTION);
    if (!call->is_to_wrapper && ph_is_listed(call->api->name, PH_ONE_OF("invoke", "newInstance"))) {
        ph_cg_set_passing(s, PH_PASSES_ITEMS, (uint32_t)strlen(call->api->operands) - 1,
                          target->name[0] == '<');
        s->call.has_receiver = !s->call.constructs && !(target->flags & PH_ACC_STATIC);
    }
    return s;
}

static void reach_target(engine *e, const ph_call *where, const reflective_site *call,
                         const ph_target *target)
{
    const ph_reflective_api *api = call->api;
    ph_search search = api->search;
    if (target->kind == PH_TARGET_CLASS && ph_cg_is_application(where->caller->owner))
        ph_cg_note_evident(e, target->type);
    /* findSpecial and unreflectSpecial get past any override. */
    if (target->kind == PH_TARGET_METHOD && strstr(api->name, "Special") &&
        !(target->method->flags & PH_ACC_ABSTRACT))
        ph_cg_link_with_any(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), target->method);
    if (target->kind == PH_TARGET_METHOD && !lists_members(search))
        ph_cg_invoke_with_any(e, site_of_use(e, where, call, target->method), target->method);
    else if (target->kind == PH_TARGET_METHOD && search != PH_SEARCH_CONSTRUCTORS &&
             ph_cg_is_application(where->caller->owner))
        ph_cg_assume_invoked(e, target->method);
    else if (target->kind == PH_TARGET_FIELD)
        ph_cg_use_field(e, where, target->field);
    else if (target->kind == PH_TARGET_PROXY)
        make_proxy(e, where, target->interfaces);
    else if (target->kind == PH_TARGET_BUNDLE)
        ph_cg_make_provider(e, where, ph_find_class(e->program, ph_copy_string(e->arena, *target->name)));
    else if (target->kind == PH_TARGET_CLASS && (search == PH_SEARCH_ALLOCATION || search == PH_SEARCH_ARRAY))
        ph_cg_instantiate_unseen(e, target->type);
    if (target->kind == PH_TARGET_CLASS && (search == PH_SEARCH_CLASS || search == PH_SEARCH_ALLOCATION) &&
        ph_present_class(e->program, target->type))
        ph_cg_initialize(e, where, ph_load(e->program, target->type, PH_HIERARCHY));
}

/* A bundle may have a class for each locale. */
bool ph_cg_has_gap(const reflective_site *call)
{
    return call->status != PH_CALL_UNREACHABLE &&
           (call->status != PH_CALL_RESOLVED || call->api->search == PH_SEARCH_BUNDLE);
}

void ph_cg_note_reflection(engine *e, const reached *m)
{
    ph_each(type, &m->reflection->named)
        ph_cg_note_missing(e, m->method, *type);
    if (m->reflection->fault && ph_cg_is_application(m->method->owner))
        ph_cg_assume_any_class(e);
    if (m->reflection->fault)
        ph_cg_site_beside(e, &(ph_call){m->method, PH_NO_BCI}, PH_CALLS_REFLECTION)->call.reason =
            ph_format(e->arena, "its reflection could not be resolved: %s", m->reflection->fault);
}

void ph_cg_apply_reflection(engine *e, reached *m, ph_value v, const site *s, bool is_followed)
{
    ph_each(call, &m->reflection->sites) {
        if (call->bci != s->call.bci)
            continue;
        bool has_edges = is_followed && !call->is_to_wrapper && call->status == PH_CALL_RESOLVED &&
                         strcmp(call->api->name, "newInstance") == 0;
        for (uint32_t i = 0; !has_edges && i < call->targets.count; i++)
            reach_target(e, &s->call, call, &call->targets.items[i]);
        ph_each(service, &call->services)
            ph_cg_load_services(e, &s->call, *service);
        if (call->api->search == PH_SEARCH_PROXY && call->status != PH_CALL_RESOLVED)
            call_handlers(e, ph_cg_site_beside(e, &s->call, PH_CALLS_REFLECTION));

        /* The name of a bundle may be that of any class. */
        if (call->api->search == PH_SEARCH_BUNDLE && call->status != PH_CALL_RESOLVED &&
            ph_cg_has_gap(call) && !call->is_to_wrapper && ph_cg_is_application(m->method->owner))
            ph_cg_assume_any_class(e);

        /* The call within a wrapper has a record of its own. */
        if (ph_cg_has_gap(call) && !call->is_to_wrapper && !is_followed)
            ph_cg_assume_reflection(e, m->body->ir, v, &s->call, call->api);

        if (call->gap && (call->is_to_wrapper || !is_followed))
            ph_cg_site_beside(e, &s->call, PH_CALLS_REFLECTION)->call.reason =
                ph_copy_string(e->arena, ph_string_of(call->gap));
        /* What the JDK does with these, it does in native or generated code. */
        if (call->api->registration != PH_REGISTER_TYPE && s->args && !call->is_to_wrapper) {
            for (uint32_t i = 0; i < s->arg_count; i++)
                ph_cg_leak(e, s->args[i]);
            ph_cg_open(e, s->result);
        }
    }
}
