/* Virtual calls. Selection is that of phial/resolution.h. */
#include "engine.h"
#include <phial/resolution.h>

/* Many calls ask the same, at about the same time. Remembering every answer would cost more than asking
 * again. */
enum { SELECTION_BITS = 15 };

struct selection {
    const selector *selector;
    const cone *shape;
    reached *callee; /* the plain one */
};

/* Of a lambda, or a stand-in for an interface, only a default method or one of Object is left to find. */
static ph_method_link select_method(engine *e, const selector *by, const object *receiver)
{
    const ph_type *type = receiver->allocation.type;
    if (!receiver->lambda && !(receiver->is_stand_in && type->loaded->flags & PH_ACC_INTERFACE))
        return ph_select_virtual(e->program, &by->ref, by->resolved, type, e->scratch);
    ph_method_link link = ph_resolve_method(
        e->program, &(ph_method_ref){type, by->ref.name, by->ref.signature, true}, e->scratch);
    if (!link.method || link.method->flags & PH_ACC_ABSTRACT)
        link.method =
            by->resolved->flags & PH_ACC_ABSTRACT
                ? ph_declared_method(e->program, ph_load(e->program, e->common->object, PH_SIGNATURES),
                                     by->ref.name, by->ref.signature->descriptor)
                : by->resolved;
    return link;
}

/* NULL if the call fails, or if it has been linked to what a proxy or a lambda runs. */
static reached *callee_for(engine *e, site *s, const selector *by, object *receiver)
{
    if (receiver->is_proxy && !(by->resolved->flags & PH_ACC_FINAL)) {
        ph_cg_dispatch_on_proxy(e, s, by->resolved, receiver);
        return NULL;
    }
    if (receiver->lambda && receiver->lambda->name == by->ref.name &&
        ph_contains(&receiver->lambda->signatures, by->ref.signature)) {
        ph_cg_call_lambda(e, s, receiver);
        return NULL;
    }
    ph_method_link link = select_method(e, by, receiver);
    if (receiver->is_stand_in && !(by->resolved->flags & PH_ACC_FINAL) && by->resolved->owner->superclass) {
        ph_cg_give_reason(e, s, "a container may supply the receiver");
        ph_cg_want_value(e, by->ref.signature->result);
        if (link.method)
            ph_cg_link_to(e, s, link.method, receiver->alone);
        return NULL;
    }
    if (!link.method && link.linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link.missing);
    return link.method ? ph_cg_plain(e, link.method) : NULL;
}

static void dispatch(engine *e, site *s, const selector *by, object *receiver)
{
    if (!e->selections)
        e->selections = ph_new(e->arena, selection, 1 << SELECTION_BITS);
    uint64_t hash = ((uint64_t)(uintptr_t)by * 31 + (uintptr_t)receiver->shape) * 0x9E3779B97F4A7C15U;
    selection *known = &e->selections[hash >> (64 - SELECTION_BITS)];
    if (known->selector != by || known->shape != receiver->shape) {
        reached *callee = callee_for(e, s, by, receiver);
        if (!callee)
            return;
        *known = (selection){by, receiver->shape, callee};
    }
    ph_cg_link_in_context(e, s, known->callee, receiver);
}

void ph_cg_dispatch_on_shape(engine *e, site *s, const selector *by, object *first)
{
    reached *callee = callee_for(e, s, by, first);
    if (callee)
        ph_cg_link(e, s, ph_cg_reach_plain(e, callee), first->shape->escaped_instances);
}

void ph_cg_start_selector(engine *e, selector *started)
{
    cone *below = started->below;
    ph_push(e->arena, &below->selectors, started);
    ph_cg_call_on_unsure(e, started->on_escaped, started);
    for (uint32_t i = 0; i < below->escaped.count; i++)
        if (below->escaped.items[i]->leads_shape)
            ph_cg_dispatch_on_shape(e, started->on_escaped, started, below->escaped.items[i]);
}

site *ph_cg_new_shared_call(engine *e, const ph_signature *signature)
{
    site *s = ph_cg_new_site(e, (ph_call){0});
    if (e->algorithm != PH_POINTS_TO)
        return s;
    s->arg_count = signature->parameter_count + 1U;
    s->args = ph_new(e->arena, node *, s->arg_count);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        s->args[i + 1] = ph_cg_new_node(e, signature->parameters[i]);
    s->result = ph_cg_new_node(e, signature->result);
    return s;
}

static void call_on_escaped(engine *e, site *s, selector *by)
{
    if (!by->on_escaped) {
        by->on_escaped = ph_cg_new_shared_call(e, by->ref.signature);
        ph_push(e->arena, &e->new_selectors, by);
    }
    ph_cg_delegate(e, s, 1, by->on_escaped, 1);
}

static void on_receiver(engine *e, watcher *w, const node *receivers, object *arrived)
{
    site *s = w->subject;
    if (!arrived)
        ph_cg_add_number(e, s->result, ANY_NUMBER, 0);
    if (receivers->is_saturated)
        call_on_escaped(e, s, w->selector);
    else if (!arrived)
        ph_cg_call_on_unsure(e, s, w->selector);
    else if ((receivers->filter == w->selector->below ||
              ph_cg_may_be_instance(e, arrived, w->selector->below)))
        dispatch(e, s, w->selector, arrived);
}

static bool may_be_overridden_outside(const engine *e, const ph_type *named, const ph_method *resolved)
{
    return ph_cg_is_extensible(e, named) && resolved->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED) &&
           !(resolved->flags & PH_ACC_FINAL);
}

static selector *selector_for(engine *e, const ph_method_ref *ref, const ph_method *resolved)
{
    void **known = ph_map_slot(e->arena, &e->selectors, (uintptr_t)ref->owner, (uintptr_t)resolved);
    if (!*known)
        *known = ph_copy(e->arena,
                         &(selector){*ref, resolved, ph_cg_cone_of(e, ref->owner),
                                     .is_of_annotation = resolved->owner->flags & PH_ACC_ANNOTATION,
                                     .may_meet_unsure = ref->owner->sort == PH_TYPE_CLASS &&
                                                        ref->owner != e->common->object &&
                                                        !ph_is_leaf(e->program, ref->owner),
                                     .is_open = may_be_overridden_outside(e, ref->owner, resolved)},
                         sizeof(selector));
    return *known;
}

void ph_cg_call_virtually(engine *e, site *s, const ph_method_ref *ref, const ph_method *resolved)
{
    selector *by = selector_for(e, ref, resolved);
    by->below->is_called = true;
    if (by->is_of_annotation)
        ph_cg_model_annotation(e, &s->call, resolved);
    if (by->is_open && s->call.caller)
        ph_cg_give_reason(e, s, "a client of the library may override it");
    if (s->arg_count && s->args[0] && s->args[0]->filter)
        ph_cg_watch(e, s->args[0], (watcher){on_receiver, s, .selector = by});
    else
        call_on_escaped(e, s, by);
}
