/* The tables and their ranges. Nothing is used as an index here before it has been checked. */
#include "checks.h"

typedef enum part { PARAMETERS, CONSTANTS, PHIS, INSTRUCTIONS, EDGE_VALUES } part;

static void check_block_ranges(verifier *check)
{
    const ph_ir *ir = check->ir;
    REQUIRE(check, ir->block_count >= 3, "there must be an entry, an exit and a block between them");
    REQUIRE(check, ir->edge_count < PH_NO_EDGE, "there are too many edges to number");
    const ph_block_record *first = &ir->blocks[PH_ENTRY];
    const ph_block_record *end = &ir->blocks[ir->block_count];
    REQUIRE(check, ir->first_constant >= 1 && ir->first_constant <= first->first_phi,
            "the symbol table is out of range");
    REQUIRE(check, end->first_phi == ir->value_count, "the blocks do not end with the values");
    REQUIRE(check,
            first->first_out == 0 && first->first_in == 0 && end->first_out == ir->edge_count &&
                end->first_in == ir->edge_count,
            "the blocks do not cover the edges");
    ph_each_block(b, ir) {
        const ph_block_record *block = &ir->blocks[b];
        REQUIRE(check,
                block->first_phi <= block->first_instruction &&
                    block->first_instruction <= block->first_edge_value &&
                    block->first_edge_value <= block[1].first_phi,
                "b%u: its ranges of values are out of order", b);
        REQUIRE(check, block->first_out <= block[1].first_out && block->first_in <= block[1].first_in,
                "b%u: its ranges of edges are out of order", b);
    }
}

static void check_edges_of(verifier *check, ph_block b)
{
    const ph_ir *ir = check->ir;
    ph_each_out_edge(e, ir, b) {
        const ph_edge_record *edge = &ir->edges[e];
        REQUIRE(check, edge->from == b, "edge %u: it is listed as leaving b%u, but does not", e, b);
        REQUIRE(check, edge->to < ir->block_count, "edge %u: its target does not exist", e);
        REQUIRE(check, edge->kind <= PH_EDGE_EXCEPTION, "edge %u: its kind does not exist", e);
    }

    /* There are as many entries as edges, and no edge can satisfy two, so each edge is listed. */
    for (uint32_t position = 0; position < ph_in_count(ir, b); position++) {
        ph_edge e = ph_in_edge(ir, b, position);
        REQUIRE(check, e < ir->edge_count && ir->edges[e].to == b, "b%u: incoming edge %u does not enter it",
                b, position);
        REQUIRE(check, ir->edges[e].position == position, "edge %u: its position is not %u", e, position);
    }
}

static void check_records(verifier *check)
{
    const ph_ir *ir = check->ir;
    REQUIRE(check, ph_op(ir, 0) == PH_NONE && ir->records[1].first_operand == 0, "value 0 is in use");
    ph_each_value(v, ir) {
        const ph_record *record = &ir->records[v];
        REQUIRE(check, record->op != PH_NONE && record->op < PH_OPCODE_COUNT,
                "v%u: its opcode does not exist", v);
        REQUIRE(check, record->kind <= PH_KIND_REFERENCE, "v%u: its kind does not exist", v);
        REQUIRE(check, record->first_operand <= record[1].first_operand,
                "v%u: its range of operands is out of order", v);
        ph_detail_kind detail = ph_opcodes[record->op].detail;
        REQUIRE(check, detail < PH_DETAIL_STRING || detail > PH_DETAIL_METHOD || record->as.bits,
                "v%u: it names nothing", v);
    }
    ph_each_value(v, ir)
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            REQUIRE(check, ph_arg(ir, v, i) && ph_arg(ir, v, i) < ir->value_count,
                    "v%u: operand %u does not exist", v, i);
}

static part part_of(const ph_ir *ir, ph_value v)
{
    if (!ph_definition(ir, v))
        return ph_has(ir, v, PH_IS_PARAMETER) ? PARAMETERS : CONSTANTS;
    if (ph_op(ir, v) == PH_PHI)
        return PHIS;
    return ph_op(ir, v) == PH_CATCH || ph_edge_of(ir, v) != PH_NO_EDGE ? EDGE_VALUES : INSTRUCTIONS;
}

static void check_place(verifier *check, ph_value v, part place)
{
    static const char *const names[] = {"parameters", "constants", "phis", "instructions", "values on edges"};
    const ph_ir *ir = check->ir;
    REQUIRE(check, part_of(ir, v) == place, "v%u: this %s stands among the %s", v,
            ph_opcodes[ph_op(ir, v)].name, names[place]);
}

static void check_places_in(verifier *check, ph_block b)
{
    const ph_ir *ir = check->ir;
    ph_each_phi(v, ir, b)
        check_place(check, v, PHIS);
    ph_each_in_block(v, ir, b)
        check_place(check, v, INSTRUCTIONS);
    ph_edge earliest = ir->blocks[b].first_out;
    for (ph_value v = ir->blocks[b].first_edge_value; v < ir->blocks[b + 1].first_phi; v++) {
        check_place(check, v, EDGE_VALUES);
        REQUIRE(check, ph_edge_of(ir, v) >= earliest && ph_edge_of(ir, v) < ir->blocks[b + 1].first_out,
                "v%u: its edge is out of order, or does not leave b%u", v, b);
        earliest = ph_edge_of(ir, v);
    }
}

void ph_check_layout(verifier *check)
{
    const ph_ir *ir = check->ir;
    check_block_ranges(check);
    ph_each_block(b, ir)
        check_edges_of(check, b);
    check_records(check);
    for (ph_value v = 1; v < ir->blocks[PH_ENTRY].first_phi; v++)
        check_place(check, v, v < ir->first_constant ? PARAMETERS : CONSTANTS);
    ph_each_block(b, ir)
        check_places_in(check, b);
}
