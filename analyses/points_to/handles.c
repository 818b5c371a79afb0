/* Calls of method handles whose lookup can be seen: in the same method, or in the initializer that stores the
 * handle in a final field. The lookup has made the targets reachable already. This adds the edges that carry
 * arguments. */
#include "engine.h"

#include <phial/members.h>

/* What the only store to a static final field stores, and its IR; or 0. */
static ph_value value_in_field(engine *e, const ph_field *field, const ph_ir **ir)
{
    const ph_writes *writes = field && field->flags & PH_ACC_FINAL ? ph_writes_to(e->reader, field) : NULL;
    if (!writes || writes->writers.count != 1 || !(*ir = ph_cached_ir(e->reader, writes->writers.items[0])))
        return 0;
    ph_value stored = 0;
    ph_each_instruction(v, *ir)
        if (ph_op(*ir, v) == PH_PUTSTATIC && ph_accesses(e->reader, *ir, v, field)) {
            if (stored)
                return 0;
            stored = ph_arg(*ir, v, 0);
        }
    return stored;
}

void ph_cg_note_handle_call(engine *e, const reached *m, ph_value call, const site *s)
{
    const ph_ir *ir = m->body->ir;
    if (ph_callee(ir, call)->owner != e->common->method_handle ||
        !ph_is_listed(ph_callee(ir, call)->name, PH_ONE_OF("invoke", "invokeExact")))
        return;
    ph_value handle = ph_arg(ir, call, 0);
    if (ph_op(ir, handle) == PH_GETSTATIC)
        handle = value_in_field(e, m->body->members[handle], &ir);
    if (handle && ph_callee(ir, handle) &&
        ph_is_listed(ph_callee(ir, handle)->name,
                     PH_ONE_OF("findConstructor", "findSpecial", "findStatic", "findVirtual", "unreflect",
                               "unreflectConstructor")))
        ph_push(e->arena, &e->handle_calls,
                (handle_call){&s->call, ir->method, ph_bci(ir, handle),
                              strstr(ph_callee(ir, handle)->name, "Constructor")});
}

void ph_cg_link_handle_calls(engine *e)
{
    ph_each(call, &e->handle_calls) {
        const reached *origin = ph_cg_reached(e, call->looks_up);
        for (uint32_t i = 0; origin && i < origin->calls.count; i++) {
            site *lookup = (site *)origin->calls.items[i];
            if (lookup->call.bci != call->bci || lookup->call.kind != PH_CALLS_REFLECTION ||
                lookup->call.reason)
                continue;
            site *s = ph_cg_site_beside(e, call->where, PH_CALLS_HANDLE);
            ph_cg_set_passing(s, PH_PASSES_FROM, 1, call->constructs);
            ph_cg_insert(&e->sets, &s->delegates, lookup);
        }
    }
}
