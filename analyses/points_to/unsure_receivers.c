/* Virtual calls on escaped objects whose class has a missing supertype.
 *
 * Such an object may be below almost any type, yet it is in the cones of the known ones only: in all, it
 * would give every call an unseen target. So it meets just those other calls for which it has a method.
 *
 * The same goes for a class of a library that a client may extend. The subclass may implement an interface of
 * the library with the methods that it inherits.
 */
#include "engine.h"
#include <phial/resolution.h>

/* What has one name and descriptor. Two of them can meet only if the call is on an interface that a client
 * may implement, or if the receiver has a missing supertype. Those are few, so they are also listed apart. */
typedef struct namesakes {
    pointer_set selectors, on_open_interfaces;
    pointer_set receivers, incomplete; /* objects with `leads_shape` */
} namesakes;

static namesakes *namesakes_of(engine *e, ph_atom name, const ph_signature *signature)
{
    return ph_map_ensure(e->arena, &e->namesakes, (uintptr_t)name, (uintptr_t)signature->descriptor,
                         sizeof(namesakes));
}

bool ph_cg_is_extensible(const engine *e, const ph_type *type)
{
    if (!e->is_library || type->sort != PH_TYPE_CLASS)
        return false;
    const ph_class *class_ = ph_load(e->program, type, PH_SIGNATURES);
    return ph_is_input(class_) && class_->flags & PH_ACC_PUBLIC &&
           !(class_->flags & (PH_ACC_FINAL | PH_ACC_ENUM)) && !class_->is_sealed;
}

static bool is_on_open_interface(const selector *by)
{
    return by->is_open && by->ref.owner_is_interface;
}

/* What the call runs on a client's subclass of the receiver's class, or NULL. */
static const ph_method *inherited_by_client(engine *e, const selector *by, const object *receiver)
{
    const ph_type *type = receiver->allocation.type;
    if (!is_on_open_interface(by) || !ph_cg_is_extensible(e, type))
        return NULL;
    ph_method_ref ref = {type, by->ref.name, by->ref.signature, type->loaded->flags & PH_ACC_INTERFACE};
    const ph_method *method = ph_resolve_method(e->program, &ref, e->scratch).method;
    return method && (method->flags & (PH_ACC_PUBLIC | PH_ACC_STATIC | PH_ACC_ABSTRACT)) == PH_ACC_PUBLIC
               ? method
               : NULL;
}

static void meet(engine *e, selector *by, object *receiver)
{
    if (ph_contains(&receiver->shape->supertypes, by->below))
        return;
    bool may_be_below = ph_cg_may_be_instance(e, receiver, by->below);
    const ph_method *inherited = may_be_below ? NULL : inherited_by_client(e, by, receiver);
    if (!may_be_below && !inherited)
        return;
    if (!by->on_unsure) {
        by->on_unsure = ph_cg_new_shared_call(e, by->ref.signature);
        ph_cg_each(i, by->open_calls)
            ph_cg_delegate(e, ph_cg_member(by->open_calls, i), 1, by->on_unsure, 1);
        ph_cg_clear(&e->sets, &by->open_calls);
    }
    if (inherited)
        ph_cg_link_to(e, by->on_unsure, inherited, receiver->shape->escaped_instances);
    else
        ph_cg_dispatch_on_shape(e, by->on_unsure, by, receiver);
}

void ph_cg_call_on_unsure(engine *e, site *s, selector *by)
{
    if (!by->may_meet_unsure)
        return;
    if (by->on_unsure) {
        ph_cg_delegate(e, s, 1, by->on_unsure, 1);
        return;
    }
    if (!ph_cg_insert(&e->sets, &by->open_calls, s) || ph_cg_size(by->open_calls) > 1)
        return;
    namesakes *all = namesakes_of(e, by->ref.name, by->ref.signature);
    ph_cg_append(&e->sets, &all->selectors, by);
    if (is_on_open_interface(by))
        ph_cg_append(&e->sets, &all->on_open_interfaces, by);
    const pointer_set *receivers = is_on_open_interface(by) ? &all->receivers : &all->incomplete;
    ph_cg_each(i, *receivers)
        meet(e, by, ph_cg_member(*receivers, i));
}

static void offer(engine *e, object *receiver, ph_atom name, const ph_signature *signature)
{
    namesakes *all = namesakes_of(e, name, signature);
    if (!ph_cg_insert(&e->sets, &all->receivers, receiver))
        return;
    bool is_complete = receiver->allocation.type->loaded->is_complete;
    if (!is_complete)
        ph_cg_append(&e->sets, &all->incomplete, receiver);
    const pointer_set *selectors = is_complete ? &all->on_open_interfaces : &all->selectors;
    ph_cg_each(i, *selectors)
        meet(e, ph_cg_member(*selectors, i), receiver);
}

void ph_cg_publish_unsure(engine *e, object *first)
{
    if (first->lambda)
        ph_each(signature, &first->lambda->signatures)
            offer(e, first, first->lambda->name, *signature);
    ph_each(super, &first->shape->supertypes)
        ph_each_method(method, ph_load(e->program, (*super)->type, PH_SIGNATURES))
            if (*super != e->top && method->name[0] != '<' &&
                !(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE | PH_ACC_ABSTRACT)))
                offer(e, first, method->name, method->signature);
}
