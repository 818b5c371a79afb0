/* A class that is on the class path may still fail to load or to link, and initializers test for that:
 *
 *     try { Class.forName("jdk.incubator.vector.Vector"); fast = true; }
 *     catch (Throwable t) { fast = false; }
 *
 * Such a step is simulated only where no handler could go on after it. Its failure then ends the initializer,
 * and values are promised only for runs in which that completes.
 */
#include "simulation.h"

#include <phial/loading.h>

void ph_allow_linkage_error(simulation *s)
{
    s->running->may_fail = true;
    if (ph_has_catcher(s))
        ph_vm_stop(s->m, PH_UNMODELLED, "it catches what a class that may not load or link would cause");
}

static bool always_resolves(simulation *s, const ph_class *user, const ph_type *type)
{
    return ph_always_loads(s->m->program, user, type, &s->m->scratch) &&
           !ph_is_concealed_from(s->m->program, user, type);
}

static bool always_links(simulation *s, const ph_class *class_)
{
    ph_class_file *file = ph_is_in_jdk(class_) ? NULL : ph_open_class(s->m->workspace, class_->type, NULL);
    return file ? ph_always_links(s->m->program, file, &s->m->scratch) : ph_is_in_jdk(class_);
}

/* A module of the JDK requires those that its code names. A call site loads the classes of its signatures. */
bool ph_may_fail_to_resolve(simulation *s, const vm_step *step)
{
    const ph_class *user = ph_vm_rights(s->m);
    if (!user || ph_is_in_jdk(user))
        return false;
    switch (ph_opcodes[step->detail].detail) {
    case PH_DETAIL_FIELD: return !always_resolves(s, user, step->symbol.field->owner);
    case PH_DETAIL_METHOD: return !always_resolves(s, user, step->symbol.method->owner);
    case PH_DETAIL_DYNAMIC: return ph_lambda_target(step->symbol.dynamic) && !always_links(s, user);
    case PH_DETAIL_LAYOUT: return false;
    default: return !always_resolves(s, user, step->symbol.type);
    }
}

void ph_check_linking(simulation *s, const ph_class *class_)
{
    ph_classes classes = ph_supertypes(class_, &s->m->scratch);
    ph_each(one, &classes)
        if (!always_links(s, *one))
            ph_allow_linkage_error(s);
}

/* Those that an open initializer depends on are not all known yet, and its group is in doubt anyway. */
static bool may_fail_transitively(simulation *s, initializer *first)
{
    PH_VECTOR(initializer *) met = {0};
    ph_map is_met = {0};
    ph_push(&s->m->scratch, &met, first);
    for (uint32_t i = 0; i < met.count; i++) {
        const initializer *at = met.items[i];
        if (at->never_fails || at->is_core)
            continue;
        if (!always_links(s, at->definition) || (at->may_fail && !at->is_open))
            return true;
        if (at->is_open)
            return false;
        ph_each(next, &at->dependencies) {
            if (ph_map_add(&s->m->scratch, &is_met, (uintptr_t)*next, 0))
                ph_push(&s->m->scratch, &met, *next);
        }
    }
    ph_each(sure, &met)
        (*sure)->never_fails = true;
    return false;
}

void ph_check_first_use(simulation *s, initializer *other)
{
    if (other->is_core || ph_map_get(&s->met, (uintptr_t)s->running, (uintptr_t)other->class_))
        return;
    if (ph_has_catcher(s) && may_fail_transitively(s, other))
        ph_allow_linkage_error(s);
    ph_map_add(&s->m->arena, &s->met, (uintptr_t)s->running, (uintptr_t)other->class_);
}
