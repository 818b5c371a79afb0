/* Navigating the control-flow graph. */
#include <phial/ir.h>

ph_edge ph_out_edge(const ph_ir *ir, ph_block b, ph_edge_kind kind)
{
    ph_each_out_edge(e, ir, b)
        if (ir->edges[e].kind == kind)
            return e;
    return PH_NO_EDGE;
}

ph_edge ph_switch_edge(const ph_ir *ir, ph_block b, int32_t key)
{
    if (ph_op(ir, ph_last_instruction(ir, b)) != PH_SWITCH)
        return PH_NO_EDGE;
    /* A switch cannot throw, but its block may have an edge to the exit for an earlier instruction. */
    ph_edge otherwise = ir->blocks[b + 1].first_out - 1;
    otherwise -= ph_is_exceptional(ir, otherwise);

    ph_edge low = ir->blocks[b].first_out;
    for (ph_edge high = otherwise; low < high;) {
        ph_edge middle = low + (high - low) / 2;
        if (ph_case_key(ir, middle) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low < otherwise && ph_case_key(ir, low) == key ? low : otherwise;
}

ph_edge ph_edge_between(const ph_ir *ir, ph_block from, ph_block to)
{
    ph_each_out_edge(e, ir, from)
        if (ir->edges[e].to == to)
            return e;
    return PH_NO_EDGE;
}

ph_value ph_next_exception(const ph_ir *ir, ph_value thrower, ph_value after)
{
    ph_block b = ph_block_of(ir, thrower);
    if (b == PH_NO_BLOCK || ph_last_instruction(ir, b) != thrower)
        return 0;
    for (ph_value v = PH_MAX(thrower, after) + 1; v < ir->blocks[b + 1].first_phi; v++)
        if (ph_op(ir, v) == PH_CATCH)
            return v;
    return 0;
}
