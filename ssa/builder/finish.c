/* From the draft to the IR: constants move to the front, and dropped phis and pis leave no gap. */
#include "state.h"

typedef struct numbering {
    const ph_fate *fates; /* NULL if the draft has no phi and no pi */
    ph_value *number;     /* by draft value: what stands for it in the IR, or 0 */
    ph_value *position;   /* by draft value: the number of the first instruction that stays, from it on */
    ph_value *kept;       /* by number: the draft value */
    uint32_t value_count, operand_count;
} numbering;

static inline void keep(numbering *n, ph_value v)
{
    n->kept[n->value_count] = v;
    n->number[v] = n->value_count++;
}

static inline void number_instruction(const ph_construction *c, numbering *n, ph_value v)
{
    const ph_record *record = &c->public.records.items[v];
    n->position[v] = n->value_count;
    if (ph_opcodes[record->op].flags & PH_IS_CONSTANT)
        return;
    if ((record->op == PH_PHI || record->op == PH_PI) && (!n->fates[v].is_used || n->fates[v].replacement)) {
        n->number[v] = 0;
        return;
    }
    keep(n, v);
    n->operand_count += record->op == PH_PHI ? ph_in_count(&c->public.draft, record->as.phi.block)
                                             : record[1].first_operand - record->first_operand;
}

static numbering number_values(ph_construction *c)
{
    ph_builder *b = &c->public;
    uint32_t count = b->records.count;
    numbering n = {c->phis.count || c->origins.count ? ph_settle_phis(c) : NULL,
                   ph_new_uninitialized(b->scratch, ph_value, count),
                   ph_new_uninitialized(b->scratch, ph_value, count + 1),
                   ph_new_uninitialized(b->scratch, ph_value, count)};

    ph_value v = 0;
    do
        keep(&n, v++);
    while (v < count && ph_opcodes[b->records.items[v].op].flags & PH_IS_PARAMETER);
    b->draft.first_constant = v;
    ph_each(constant, &c->constants)
        keep(&n, *constant);

    for (ph_value early = 0; early < v; early++)
        n.position[early] = n.value_count;
    for (; v < count; v++)
        number_instruction(c, &n, v);
    n.position[count] = n.value_count;
    ph_each(phi, &c->phis)
        if (n.fates[*phi].replacement)
            n.number[*phi] = n.number[n.fates[*phi].replacement];
    return n;
}

static void copy_records(ph_construction *c, const numbering *n, ph_ir *ir)
{
    const ph_record *drafts = c->public.records.items;
    const ph_value *pool = c->public.operands.items;
    ph_record *records = ph_new_uninitialized(c->result, ph_record, n->value_count + 1);
    ph_value *operands = ph_new_uninitialized(c->result, ph_value, n->operand_count);
    uint32_t next = 0;
    for (ph_value v = 0; v < n->value_count; v++) {
        const ph_record *draft = &drafts[n->kept[v]];
        uint32_t first = draft->first_operand;
        uint32_t end = draft[1].first_operand;
        records[v] = *draft;
        records[v].first_operand = next;
        if (draft->op == PH_PHI) {
            first = n->fates[n->kept[v]].first_operand;
            end = first + ph_in_count(ir, draft->as.phi.block);
        } else if (draft->op == PH_PI || draft->op == PH_CATCH) {
            records[v].as.on_edge.cause = n->number[draft->as.on_edge.cause];
        }
        for (uint32_t i = first; i < end; i++)
            operands[next++] = n->number[pool[i]];
    }
    records[n->value_count] = (ph_record){.first_operand = next};
    for (ph_value v = ir->first_constant; v < n->position[0]; v++)
        records[v].bci = 0;
    ir->records = records;
    ir->operands = operands;
    ir->value_count = n->value_count;
}

static void renumber_ranges(ph_construction *c, const numbering *n, ph_ir *ir)
{
    for (ph_block b = 0; b <= ir->block_count; b++) {
        ph_block_record *block = &c->blocks[b];
        bool was_entered = b < ph_exit(ir);
        block->first_phi = was_entered ? n->position[block->first_phi] : n->value_count;
        block->first_instruction = was_entered ? n->position[block->first_instruction] : n->value_count;
        block->first_edge_value = was_entered ? n->position[block->first_edge_value] : n->value_count;
    }
    ph_each_edge(e, ir)
        c->edges[e].first_value = n->position[c->edges[e].first_value];
    c->edges[ir->edge_count].first_value = n->value_count;

    ph_block *block_of = ph_new_uninitialized(c->result, ph_block, n->value_count);
    ph_value v = 0;
    for (ph_block next = 0; next < ir->block_count; next++)
        for (; v < c->blocks[next].first_phi; v++)
            block_of[v] = next ? next - 1 : PH_NO_BLOCK;
    ir->block_of = block_of;
}

static void copy_bindings(ph_construction *c, const numbering *n, ph_ir *ir)
{
    ph_binding *bindings = ph_new_uninitialized(c->result, ph_binding, c->bindings.count);
    for (uint32_t i = 0; i < c->bindings.count; i++) {
        ph_binding binding = c->bindings.items[i];
        /* A variable that was assigned a pi still holds the value, even if no instruction uses the pi. */
        binding.value = n->number[n->number[binding.value] ? binding.value : ph_origin_of(c, binding.value)];
        binding.before = binding.before ? n->position[binding.before] : 0;
        bindings[i] = binding;
    }
    ir->source = c->plan->source;
    ir->source.bindings = bindings;
    ir->source.binding_count = c->bindings.count;
}

ph_ir *ph_ssa_finish(ph_builder *b)
{
    ph_construction *c = ph_construction_of(b);
    numbering n = number_values(c);
    ph_ir *ir = ph_copy(c->result, &b->draft, sizeof *ir);
    copy_records(c, &n, ir);
    renumber_ranges(c, &n, ir);
    copy_bindings(c, &n, ir);
    c->numbers = n.number;
    return ir;
}

ph_value ph_ssa_number(const ph_builder *b, ph_value draft)
{
    return ph_construction_of(b)->numbers[draft];
}
