/* Linking calls to their callees. Resolution and selection are those of phial/resolution.h, remembered. */
#include "engine.h"
#include <phial/resolution.h>

site *ph_cg_new_site(engine *e, ph_call call)
{
    return ph_copy(e->arena, &(site){call}, sizeof(site));
}

site *ph_cg_site_beside(engine *e, const ph_call *like, ph_call_kind kind)
{
    kind = like->kind == PH_CALLS_ASSUMED ? like->kind : kind;
    site *s = ph_cg_new_site(e, (ph_call){like->caller, like->bci, like->line, kind});
    if (!like->caller)
        s->call.reason = like->reason ? like->reason : "an object of the heap needs it";
    reached *caller = like->caller ? ph_cg_reach(e, like->caller) : NULL;
    ph_calls *calls = caller ? &caller->calls : &e->roots;
    if (caller && calls->count && ph_last(calls)->bci > like->bci)
        caller->has_calls_out_of_order = true;
    s->serial = (int32_t)calls->count;
    ph_push(e->arena, calls, &s->call);
    return s;
}

/* Unseen code may keep the arguments, and return any object of the declared type. */
void ph_cg_give_reason(engine *e, site *s, const char *reason)
{
    if (s->call.reason)
        return;
    s->call.reason = reason;
    for (uint32_t i = 0; i < s->arg_count; i++)
        ph_cg_leak(e, s->args[i]);
    ph_cg_open(e, s->result);
}

bool ph_cg_is_new_link(engine *e, const void *from, const void *to)
{
    void **known = ph_map_slot(e->arena, &e->links, (uintptr_t)from, (uintptr_t)to);
    bool is_new = !*known;
    *known = e;
    return is_new;
}

static node *arg_of(const site *s, uint32_t index)
{
    return index < s->arg_count ? s->args[index] : NULL;
}

static void pass_result(engine *e, node *result, const site *s)
{
    if (s->args)
        ph_cg_connect(e, result, s->result);
    else
        ph_cg_leak(e, result);
}

static void take_shortcut(engine *e, site *s, const reached *callee, object *receiver)
{
    if (callee->shortcut == RETURNS_FIRST && receiver) {
        ph_cg_add_object(e, s->result, receiver);
    } else if (callee->shortcut == RETURNS_FIRST) {
        ph_cg_connect(e, arg_of(s, 0), s->result);
    } else if (callee->shortcut == COPIES_ELEMENTS && s->args) {
        node *element = ph_cg_new_node(e, e->common->object);
        ph_cg_load_from(e, arg_of(s, 0), NULL, element);
        ph_cg_store_in(e, arg_of(s, 2), NULL, element);
    }
}

void ph_cg_pass_arguments(engine *e, reached *callee, early_link link)
{
    site *s = link.from;
    if (callee->shortcut)
        take_shortcut(e, s, callee, link.receiver);
    else if (link.receiver)
        ph_cg_add_object(e, callee->parameters[0], link.receiver);
    if (!link.is_new)
        return;

    const ph_method *method = callee->method;
    uint32_t count = method->signature->parameter_count + !(method->flags & PH_ACC_STATIC);
    if (callee->shortcut)
        ph_cg_add_number(e, callee->parameters[0], ANY_NUMBER, 0);
    for (uint32_t i = link.receiver || callee->shortcut; i < count && callee->shortcut != COPIES_ELEMENTS;
         i++)
        ph_cg_connect(e, arg_of(s, i), callee->parameters[i]);
    if (callee->shortcut != RETURNS_FIRST)
        pass_result(e, callee->result, s);
}

void ph_cg_link_to(engine *e, site *s, const ph_method *callee, object *receiver)
{
    reached *m = ph_cg_reach(e, callee);
    bool is_new = !s->callees.count ||
                  (ph_last(&s->callees) != m && s->callees.items[0] != m && ph_cg_is_new_link(e, s, m));
    if (is_new)
        ph_push(e->arena, &s->callees, m);
    early_link link = {s, receiver, is_new};
    if (m->parameters)
        ph_cg_pass_arguments(e, m, link);
    else if (e->algorithm == PH_POINTS_TO)
        ph_push(e->arena, &m->early_links, link);
}

void ph_cg_delegate(engine *e, site *from, uint32_t first_from, site *to, uint32_t first_to)
{
    if (from->delegates.count && (from->delegates.items[0] == to || !ph_cg_is_new_link(e, from, to)))
        return;
    ph_push(e->arena, &from->delegates, to);
    for (uint32_t i = first_to; i < to->arg_count; i++)
        ph_cg_connect(e, arg_of(from, i - first_to + first_from), to->args[i]);
    pass_result(e, to->result, from);
}

/* Of a lambda, only a default method or one of Object is left to find. */
static ph_method_link select_method(engine *e, const site *s, const object *receiver)
{
    const ph_type *type = receiver->allocation.type;
    if (!receiver->lambda)
        return ph_select_virtual(e->program, &s->ref, s->resolved, type, e->scratch);
    ph_method_link link = ph_resolve_method(
        e->program, &(ph_method_ref){type, s->ref.name, s->ref.signature, true}, e->scratch);
    if (!link.method || link.method->flags & PH_ACC_ABSTRACT)
        link.method =
            s->resolved->flags & PH_ACC_ABSTRACT
                ? ph_declared_method(e->program, ph_load(e->program, e->common->object, PH_SIGNATURES),
                                     s->ref.name, s->ref.signature->descriptor)
                : s->resolved;
    return link;
}

void ph_cg_dispatch(engine *e, site *s, object *receiver)
{
    if (receiver->is_proxy && !(s->resolved->flags & PH_ACC_FINAL)) {
        ph_cg_dispatch_on_proxy(e, s, receiver);
        return;
    }
    if (receiver->lambda && ph_cg_call_lambda(e, s, receiver))
        return;
    void **known =
        ph_map_slot(e->arena, &e->selections, (uintptr_t)s->resolved, (uintptr_t)receiver->allocation.type);
    if (!*known) {
        ph_method_link link = select_method(e, s, receiver);
        *known = ph_copy(e->arena, &link, sizeof link);
    }
    const ph_method_link *link = *known;
    if (link->method)
        ph_cg_link_to(e, s, link->method, receiver);
    else if (link->linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link->missing);
}

static site *selector_for(engine *e, const site *s)
{
    void **known = ph_map_slot(e->arena, &e->selectors, (uintptr_t)s->ref.owner, (uintptr_t)s->resolved);
    if (*known)
        return *known;
    site *selector = *known = ph_cg_new_site(e, (ph_call){0});
    const ph_signature *signature = s->ref.signature;
    selector->ref = s->ref;
    selector->resolved = s->resolved;
    if (e->algorithm == PH_POINTS_TO) {
        selector->arg_count = signature->parameter_count + 1U;
        selector->args = ph_new(e->arena, node *, selector->arg_count);
        for (uint32_t i = 0; i < signature->parameter_count; i++)
            selector->args[i + 1] = ph_cg_new_node(e, signature->parameters[i]);
        selector->result = ph_cg_new_node(e, signature->result);
    }
    ph_push(e->arena, &e->new_selectors, selector);
    return selector;
}

void ph_cg_start_selector(engine *e, site *selector)
{
    cone *below = ph_cg_cone_of(e, selector->ref.owner);
    ph_push(e->arena, &below->selectors, selector);
    for (uint32_t i = 0; i < below->escaped.count; i++)
        ph_cg_dispatch(e, selector, below->escaped.items[i]);
}

static void on_receiver(engine *e, watcher *w, const node *receivers, object *arrived)
{
    site *s = w->subject;
    if (!arrived)
        ph_cg_add_number(e, s->result, ANY_NUMBER, 0);
    if (receivers->is_saturated)
        ph_cg_delegate(e, s, 1, selector_for(e, s), 1);
    else if (arrived && ph_cg_may_be_instance(e, arrived, ph_cg_cone_of(e, s->ref.owner)))
        ph_cg_dispatch(e, s, arrived);
}

static bool may_be_overridden_outside(const engine *e, const site *s)
{
    const ph_class *owner = ph_load(e->program, s->ref.owner, PH_SIGNATURES);
    return ph_is_input(owner) && owner->flags & PH_ACC_PUBLIC &&
           !(owner->flags & (PH_ACC_FINAL | PH_ACC_ENUM)) && !owner->is_sealed &&
           s->resolved->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED) && !(s->resolved->flags & PH_ACC_FINAL);
}

static void call_virtually(engine *e, site *s)
{
    if (s->resolved->owner->flags & PH_ACC_ANNOTATION)
        ph_cg_model_annotation(e, s);
    if (e->is_library && s->ref.owner->sort == PH_TYPE_CLASS && s->call.caller &&
        may_be_overridden_outside(e, s))
        ph_cg_give_reason(e, s, "a client of the library may override it");
    if (arg_of(s, 0) && arg_of(s, 0)->filter)
        ph_cg_watch(e, s->args[0], (watcher){on_receiver, s});
    else
        ph_cg_delegate(e, s, 1, selector_for(e, s), 1);
}

static void call_polymorphic(engine *e, site *s)
{
    bool is_handle = s->resolved->owner->type == e->common->method_handle;
    ph_cg_give_reason(e, s, "the target of a method handle is not followed");
    s->call.reason = is_handle ? s->call.reason : NULL;
    ph_cg_conjure_arrays(e, s->ref.signature->result);
    ph_push(e->arena, &s->callees, ph_cg_reach(e, s->resolved));
}

/* A call that can only throw a LinkageError has no target. */
void ph_cg_invoke(engine *e, site *s, ph_opcode op, const ph_method_ref *ref, const ph_class *from)
{
    ph_method_link link = ph_resolve_method(e->program, ref, e->scratch);
    s->ref = *ref;
    if (link.method)
        ph_cg_invoke_resolved(e, s, op, ref, link.method, from);
    else if (link.linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link.missing);
}

void ph_cg_invoke_resolved(engine *e, site *s, ph_opcode op, const ph_method_ref *ref,
                           const ph_method *resolved, const ph_class *from)
{
    s->ref = *ref;
    ph_method_link link = {PH_LINKED, resolved};
    if (op == PH_INVOKESPECIAL && from && resolved->name[0] != '<')
        link = ph_select_special(e->program, ref, resolved, from, e->scratch);
    if (link.linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link.missing);
    if (!(s->resolved = link.method) || !(link.method->flags & PH_ACC_STATIC) != (op != PH_INVOKESTATIC))
        return;

    if (op == PH_INVOKESTATIC)
        ph_cg_initialize(e, &s->call, link.method->owner);
    if (link.method->flags & PH_ACC_NATIVE && ph_is_signature_polymorphic(link.method))
        call_polymorphic(e, s);
    else if (op == PH_INVOKESTATIC || op == PH_INVOKESPECIAL || link.method->flags & PH_ACC_PRIVATE)
        ph_cg_link_to(e, s, link.method, NULL);
    else
        call_virtually(e, s);
}

static void conjure_arguments(engine *e, const ph_method *method)
{
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        ph_cg_conjure_arrays(e, method->signature->parameters[i]);
}

void ph_cg_link_blindly(engine *e, site *s, const ph_method *method)
{
    conjure_arguments(e, method);
    ph_cg_link_to(e, s, method, NULL);
}

void ph_cg_invoke_blindly(engine *e, site *s, const ph_method *method)
{
    const ph_class *owner = method->owner;
    bool is_constructor = strcmp(method->name, "<init>") == 0;
    if (is_constructor && !(owner->flags & PH_ACC_ABSTRACT)) {
        object *made = ph_cg_instantiate(e, owner->type, NULL);
        ph_cg_escape(e, made);
        ph_cg_model_allocation(e, made, &s->call);
    }
    if (is_constructor)
        ph_cg_initialize(e, &s->call, owner);
    conjure_arguments(e, method);
    ph_method_ref ref = {owner->type, method->name, method->signature, owner->flags & PH_ACC_INTERFACE};
    ph_cg_invoke(e, s,
                 method->flags & PH_ACC_STATIC ? PH_INVOKESTATIC
                 : is_constructor              ? PH_INVOKESPECIAL
                                               : PH_INVOKEVIRTUAL,
                 &ref, NULL);
}

static bool has_default_method(engine *e, const ph_class *interface)
{
    ph_each_method(method, ph_load(e->program, interface->type, PH_SIGNATURES))
        if (!(method->flags & (PH_ACC_ABSTRACT | PH_ACC_STATIC)))
            return true;
    return false;
}

/* JVMS 5.5. */
static void find_initializers(engine *e, cone *c, const ph_class *class_)
{
    ph_mark mark = ph_arena_mark(e->scratch);
    ph_classes supertypes =
        class_->flags & PH_ACC_INTERFACE ? (ph_classes){&class_, 1} : ph_supertypes(class_, e->scratch);
    ph_each(super, &supertypes) {
        if (*super != class_ && (*super)->flags & PH_ACC_INTERFACE && !has_default_method(e, *super))
            continue;
        const ph_method *initializer = ph_declared_method(e->program, *super, "<clinit>", "()V");
        if (initializer)
            ph_push(e->arena, &c->initializers, initializer);
    }
    ph_arena_rewind(e->scratch, mark);
    c->has_initializers = true;
}

static const cone *with_initializers(engine *e, const ph_class *class_)
{
    cone *c = ph_cg_cone_of(e, class_->type);
    if (!c->has_initializers)
        find_initializers(e, c, class_);
    return c;
}

void ph_cg_link_initializers(engine *e, site *s, const ph_class *class_)
{
    const cone *c = with_initializers(e, class_);
    ph_each(initializer, &c->initializers)
        ph_push(e->arena, &s->callees, ph_cg_reach(e, *initializer));
}

/* Code of a class runs only once its initialisation, and that of its superclasses, has begun. */
void ph_cg_initialize(engine *e, const ph_call *where, const ph_class *class_)
{
    if ((!where->caller || where->caller->owner != class_) &&
        with_initializers(e, class_)->initializers.count)
        ph_cg_link_initializers(e, ph_cg_site_beside(e, where, PH_CALLS_INITIALIZER), class_);
}

void ph_cg_initialize_implementation(engine *e, const ph_call *where, const cone *shape)
{
    ph_each(super, &shape->supertypes) {
        const ph_class *class_ = (*super)->type->loaded;
        if (class_->flags & PH_ACC_INTERFACE && has_default_method(e, class_))
            ph_cg_initialize(e, where, class_);
    }
}
