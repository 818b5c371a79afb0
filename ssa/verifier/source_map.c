/* The way back to the bytecode and the source. What the class file claims is not judged, since it is a hint.
 */
#include "checks.h"

static void check_bytecode_indices(verifier *check)
{
    const ph_ir *ir = check->ir;
    ph_each_instruction(v, ir) {
        if (ph_op(ir, v) == PH_PHI)
            REQUIRE(check, ph_bci(ir, v) == ir->blocks[ph_block_of(ir, v)].bci,
                    "v%u: its bytecode index is not its block's", v);
        else if (ph_op(ir, v) == PH_CATCH)
            REQUIRE(check, ph_bci(ir, v) == ph_bci(ir, ph_cause(ir, v)),
                    "v%u: its bytecode index is not its thrower's", v);
    }
}

static void check_binding(verifier *check, uint32_t index)
{
    const ph_ir *ir = check->ir;
    const ph_binding *binding = &ir->source.bindings[index];
    REQUIRE(check, binding->block < ir->block_count, "binding %u: its block does not exist", index);
    REQUIRE(check,
            !binding->value ||
                (binding->value < ir->value_count && ph_kind_of(ir, binding->value) != PH_KIND_VOID),
            "binding %u: its value does not exist", index);
    const ph_block_record *block = &ir->blocks[binding->block];
    REQUIRE(check,
            !binding->before ||
                (binding->before >= block->first_phi && binding->before <= block[1].first_phi),
            "binding %u: its place is not in b%u", index, binding->block);
    REQUIRE(check,
            index == 0 || binding[-1].block < binding->block ||
                (binding[-1].block == binding->block && binding[-1].before <= binding->before),
            "binding %u: it is out of order", index);
}

void ph_check_source_map(verifier *check)
{
    const ph_source_map *source = &check->ir->source;
    check_bytecode_indices(check);
    for (uint32_t i = 1; i < source->line_count; i++)
        REQUIRE(check, source->lines[i - 1].bci <= source->lines[i].bci,
                "row %u of the lines is out of order", i);
    for (uint32_t i = 0; i < source->variable_count; i++)
        REQUIRE(check, source->variables[i].name, "variable %u has no name", i);
    for (uint32_t i = 0; i < source->binding_count; i++)
        check_binding(check, i);
}
