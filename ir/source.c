/* Lines, bytecode indices, and what the local variables hold at a point. */
#include <phial/source.h>

uint32_t ph_line_at(const ph_source_map *source, uint32_t bci)
{
    const ph_line *row = source->lines;
    for (uint32_t left = source->line_count; left > 1; left -= left / 2)
        row += row[left / 2].bci <= bci ? left / 2 : 0;
    return source->line_count && row->bci <= bci ? row->line : 0;
}

uint32_t ph_line_of(const ph_ir *ir, ph_value v)
{
    return v && ph_definition(ir, v) ? ph_line_at(&ir->source, ph_bci(ir, v)) : 0;
}

ph_value ph_next_at_bci(const ph_ir *ir, uint32_t bci, ph_value after)
{
    for (ph_value v = PH_MAX(after + 1, ir->blocks[PH_ENTRY].first_phi); v < ir->value_count; v++)
        if (ph_bci(ir, v) == bci)
            return v;
    return 0;
}

ph_value ph_next_at_line(const ph_ir *ir, uint32_t line, ph_value after)
{
    for (ph_value v = PH_MAX(after + 1, ir->blocks[PH_ENTRY].first_phi); v < ir->value_count; v++)
        if (ph_line_of(ir, v) == line)
            return v;
    return 0;
}

/* The number of bindings in this block and those before it. */
static uint32_t bindings_through(const ph_source_map *source, ph_block block)
{
    uint32_t low = 0;
    for (uint32_t high = source->binding_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (source->bindings[middle].block <= block)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static ph_value parameter_in(const ph_ir *ir, uint32_t slot)
{
    for (uint32_t v = 1, at = 0; v < ir->first_constant; at += ph_kind_words(ph_kind_of(ir, v++)))
        if (at == slot)
            return v;
    return 0;
}

/* A block whose predecessors disagree on a slot binds it anew, so any one path back to the entry finds the
 * right binding. The first edge into a block always comes from an earlier one. */
static ph_value search_back(const ph_ir *ir, uint32_t slot, ph_block block, ph_value before)
{
    const ph_binding *bindings = ir->source.bindings;
    for (;; before = UINT32_MAX) {
        for (uint32_t i = bindings_through(&ir->source, block); i > 0 && bindings[i - 1].block == block; i--)
            if (bindings[i - 1].slot == slot && bindings[i - 1].before <= before)
                return bindings[i - 1].value;
        if (ph_in_count(ir, block) == 0)
            return block == PH_ENTRY ? parameter_in(ir, slot) : 0;
        block = ir->edges[ph_in_edge(ir, block, 0)].from;
    }
}

ph_value ph_local_on_entry(const ph_ir *ir, uint32_t slot, ph_block block)
{
    return search_back(ir, slot, block, 0);
}

ph_value ph_local_before(const ph_ir *ir, uint32_t slot, ph_value at)
{
    return ph_definition(ir, at) ? search_back(ir, slot, ph_block_of(ir, at), at)
                                 : ph_local_on_entry(ir, slot, PH_ENTRY);
}

ph_value ph_variable_before(const ph_ir *ir, ph_string name, ph_value at)
{
    for (uint32_t i = 0; i < ir->source.variable_count; i++) {
        const ph_variable *variable = &ir->source.variables[i];
        if (ph_variable_covers(variable, ph_bci(ir, at)) &&
            ph_string_equals(ph_variable_name(variable), name))
            return ph_local_before(ir, variable->slot, at);
    }
    return 0;
}
