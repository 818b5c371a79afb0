/* HotSpot compiles a method only if it sees each monitorexit release what the latest monitorenter took, and
 * it follows only copies of a reference: two `ldc` of one class differ to it. So, as javac does, a
 * monitorenter stores its object in a local of its own, from which the monitorexit loads it. */
#include "method.h"

const ph_value_list *ph_monitors_after(const ph_method_writer *w, ph_value v, const ph_value_list *before)
{
    if (ph_op(w->ir, v) == PH_MONITORENTER)
        return ph_prepend(w->arena, v, before);
    return ph_op(w->ir, v) == PH_MONITOREXIT && before ? before->next : before;
}

/* The exit has no code, so it does not matter what is held there. */
static bool pass_along(ph_method_writer *w, ph_edge e, const ph_value_list *held)
{
    const ph_edge_record *edge = &w->ir->edges[e];
    if (edge->to == ph_exit(w->ir))
        return true;
    if (edge->position == 0)
        w->blocks[edge->to].monitors = held;
    return w->blocks[edge->to].monitors == held;
}

/* Notes each monitorexit's monitorenter in `partners`. */
static bool nests_properly(ph_method_writer *w, ph_block b, ph_value *partners)
{
    const ph_value_list *held = w->blocks[b].monitors;
    const ph_value_list *before_last = held;
    ph_each_written(v, w->ir, b) {
        if (ph_op(w->ir, v) == PH_MONITOREXIT) {
            if (!held || *ph_operands_of(w, held->value) != *ph_operands_of(w, v))
                return false;
            partners[v] = held->value;
        }
        before_last = held;
        held = ph_monitors_after(w, v, held);
    }
    ph_each_out_edge(e, w->ir, b)
        if (!pass_along(w, e, ph_is_exceptional(w->ir, e) ? before_last : held))
            return false;
    return true;
}

void ph_pair_monitors(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    bool is_paired = false;
    ph_each_instruction(v, ir)
        is_paired |= ph_op(ir, v) == PH_MONITORENTER;
    if (!is_paired)
        return;
    ph_value *partners = ph_new(w->arena, ph_value, ir->value_count);
    ph_each_block(b, ir)
        is_paired = is_paired && nests_properly(w, b, partners);
    w->has_paired_monitors = is_paired;
    if (!is_paired) {
        ph_each_block(b, ir)
            w->blocks[b].monitors = NULL;
        return;
    }
    ph_each_instruction(v, ir) {
        if (partners[v])
            *ph_operands_of(w, v) = partners[v];
        if (ph_op(ir, v) == PH_MONITORENTER) {
            w->values[v].kind = PH_KIND_REFERENCE;
            w->values[v].is_used_afar = true;
            w->values[v].use_count = 1;
        }
    }
}
