/* Terminators, edges, and the order of the blocks. */
#include "checks.h"

#include <phial/loops.h>

static void check_entry_and_exit(verifier *check)
{
    const ph_ir *ir = check->ir;
    REQUIRE(check, ir->blocks[PH_ENTRY].first_phi == ir->blocks[1].first_phi, "the entry is not empty");
    REQUIRE(check, ir->blocks[ph_exit(ir)].first_phi == ir->value_count, "the exit is not empty");
    REQUIRE(check, ph_in_count(ir, PH_ENTRY) == 0, "an edge leads to the entry");
    REQUIRE(check, ph_out_count(ir, ph_exit(ir)) == 0, "an edge leaves the exit");
    REQUIRE(check, ph_out_count(ir, PH_ENTRY) == 1 && ir->edges[0].to == 1,
            "the entry must lead to b1 alone");
}

static bool has_edge_of_kind(const ph_ir *ir, ph_block b, ph_edge e, ph_edge_kind kind)
{
    return e < ir->blocks[b + 1].first_out && ir->edges[e].kind == kind;
}

/* Returns the end of the block's normal edges. */
static ph_edge check_normal_edges(verifier *check, ph_block b, ph_opcode last)
{
    const ph_ir *ir = check->ir;
    ph_edge first = ir->blocks[b].first_out;
    ph_edge e = first;
    switch (last) {
    case PH_ATHROW: return e;
    case PH_IF:
        REQUIRE(check,
                has_edge_of_kind(ir, b, e, PH_EDGE_TAKEN) &&
                    has_edge_of_kind(ir, b, e + 1, PH_EDGE_NOT_TAKEN),
                "b%u: an if needs a taken edge and then one that is not taken", b);
        return e + 2;
    case PH_SWITCH:
        for (; has_edge_of_kind(ir, b, e, PH_EDGE_CASE); e++)
            REQUIRE(check, e == first || ph_case_key(ir, e - 1) < ph_case_key(ir, e),
                    "b%u: the keys of its cases do not ascend", b);
        REQUIRE(check, has_edge_of_kind(ir, b, e, PH_EDGE_DEFAULT),
                "b%u: a switch needs a default edge after its cases", b);
        return e + 1;
    default:
        REQUIRE(check, has_edge_of_kind(ir, b, e, PH_EDGE_FALL), "b%u: its first edge must be a fall", b);
        return e + 1;
    }
}

static void check_exceptional_edge(verifier *check, ph_block b, ph_edge e)
{
    const ph_ir *ir = check->ir;
    REQUIRE(check, ph_is_exceptional(ir, e), "b%u: its terminator does not account for edge %u", b, e);
    if (ir->edges[e].to == ph_exit(ir)) {
        REQUIRE(check, e + 1 == ir->blocks[b + 1].first_out,
                "b%u: the exceptional edge to the exit is not its last", b);
        return;
    }
    /* A return throws if the method's monitors are not balanced. */
    ph_value thrower = ph_last_instruction(ir, b);
    REQUIRE(check, ph_has(ir, thrower, PH_THROWS) || ph_op(ir, thrower) == PH_RETURN || ir->has_all_handlers,
            "b%u: it has a handler, but does not end in an instruction that may throw", b);
    ph_value exception = ph_exception_on(ir, e);
    REQUIRE(check, exception < ph_edge_values_end(ir, e) && ph_op(ir, exception) == PH_CATCH,
            "b%u: edge %u enters a handler, but does not start with a catch", b, e);
    REQUIRE(check, ph_cause(ir, exception) == thrower, "v%u: its cause is not the thrower, v%u", exception,
            thrower);
}

static void check_block(verifier *check, ph_block b)
{
    const ph_ir *ir = check->ir;
    ph_value last = ph_last_instruction(ir, b);
    ph_each_in_block(v, ir, b)
        REQUIRE(check, v == last || !ph_has(ir, v, PH_IS_TERMINATOR), "v%u: a terminator must end its block",
                v);

    ph_edge normal_end = check_normal_edges(check, b, ph_op(ir, last));
    ph_each_out_edge(e, ir, b) {
        if (e >= normal_end)
            check_exceptional_edge(check, b, e);
        else
            REQUIRE(check, (ir->edges[e].to == ph_exit(ir)) == (ph_op(ir, last) == PH_RETURN),
                    "b%u: a normal edge must reach the exit if and only if the block returns", b);
        ph_each_on_edge(v, ir, e)
            REQUIRE(check, ph_op(ir, v) != PH_CATCH || v == ph_exception_on(ir, e),
                    "v%u: a catch belongs first on an edge into a handler", v);
    }
}

void ph_check_control(verifier *check)
{
    check_entry_and_exit(check);
    for (ph_block b = PH_ENTRY; b < ph_exit(check->ir); b++)
        check_block(check, b);
}

void ph_check_escaping_exceptions(verifier *check)
{
    const ph_ir *ir = check->ir;
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++) {
        uint32_t past_handlers = PH_THROWS;
        bool can_escape = false;
        ph_each_out_edge(e, ir, b) {
            if (ph_exception_on(ir, e))
                past_handlers &= ~ph_surely_caught(ph_catch_type(ir, e));
            else
                can_escape = ph_is_exceptional(ir, e);
        }
        if (can_escape)
            continue;
        ph_each_in_block(v, ir, b)
            REQUIRE(check, !ph_has(ir, v, v == ph_last_instruction(ir, b) ? past_handlers : PH_THROWS),
                    "v%u: it may throw out of the method, but b%u has no exceptional edge to the exit", v, b);
    }
}

/* By block, the outermost irreducible loop that holds it, or NULL. */
static const ph_loop **find_irreducible_regions(const ph_view *view, ph_arena *arena)
{
    const ph_loop **regions = ph_new(arena, const ph_loop *, view->ir->block_count);
    const ph_loops *loops = ph_compute_loops(view, arena);
    ph_each(loop, loops)
        if (loop->is_irreducible && !regions[loop->header])
            ph_each_of(b, loop->blocks)
                regions[b] = loop;
    return regions;
}

/* Which edges of an irreducible loop go backwards depends on the search, so any of them may. */
void ph_check_order(verifier *check, const ph_dominators *dominators)
{
    const ph_ir *ir = check->ir;
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++) {
        REQUIRE(check, ph_has_block(dominators->view, b), "b%u: it is unreachable", b);
        REQUIRE(check, ir->edges[ph_in_edge(ir, b, 0)].from < b,
                "b%u: its first incoming edge does not come from an earlier block", b);
    }
    const ph_loop **regions = NULL;
    ph_each_edge(e, ir) {
        ph_block from = ir->edges[e].from;
        ph_block to = ir->edges[e].to;
        if (from < to || ph_dominates(dominators, to, from))
            continue;
        if (!regions)
            regions = find_irreducible_regions(dominators->view, check->scratch);
        REQUIRE(check, regions[from] && regions[from] == regions[to],
                "b%u: it stands after its successor b%u, against reverse postorder", from, to);
    }
}
