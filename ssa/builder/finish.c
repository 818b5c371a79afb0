/* From the draft to the IR: constants move to the front, and dropped phis and pis leave no gap. */
#include "state.h"

typedef struct numbering {
    const ph_fate *fates; /* NULL if the draft has no phi and no pi */
    ph_value *number;     /* by draft value: what stands for it in the IR, or 0 */
    ph_value *position;   /* by draft value: the number of the first instruction that stays, from it on */
    ph_value *kept;       /* by number: the draft value */
    uint32_t value_count, operand_count;
} numbering;

static bool is_dropped(const ph_fate *fate)
{
    return !fate->is_used || fate->replacement;
}

/* Blanks the phis and pis that do not stay, and counts the operands of all that does. */
static void drop_unused(ph_construction *c, numbering *n)
{
    ph_record *records = c->public.records.items;
    n->operand_count = c->public.operands.count;
    if (!c->phis.count && !c->origins.count)
        return;
    n->fates = ph_settle_phis(c);
    ph_each(phi, &c->phis)
        if (is_dropped(&n->fates[*phi]))
            records[*phi].op = PH_NONE;
        else
            n->operand_count += ph_in_count(&c->public.draft, records[*phi].as.phi.block);
    for (ph_value v = 0; v < c->origins.count; v++)
        if (records[v].op == PH_PI && is_dropped(&n->fates[v])) {
            records[v].op = PH_NONE;
            n->operand_count -= records[v + 1].first_operand - records[v].first_operand;
        }
}

/* Without a branch, since constants are strewn among the instructions. */
static void number_instructions(const ph_builder *b, numbering *n)
{
    const ph_record *records = b->records.items;
    ph_value next = b->draft.first_constant + ph_construction_of(b)->constants.count;
    for (ph_value v = 0; v < b->draft.first_constant; v++)
        n->position[v] = next;
    for (ph_value v = b->draft.first_constant, end = b->records.count; v < end; v++) {
        uint32_t stays = records[v].op > PH_LAST_WITHOUT_BLOCK;
        n->position[v] = next;
        n->number[v] = next * stays;
        n->kept[next] = v;
        next += stays;
    }
    n->position[b->records.count] = n->value_count = next;
}

static numbering number_values(ph_construction *c)
{
    ph_builder *b = &c->public;
    uint32_t count = b->records.count;
    numbering n = {NULL, ph_new_uninitialized(b->scratch, ph_value, count),
                   ph_new_uninitialized(b->scratch, ph_value, count + 1),
                   ph_new_uninitialized(b->scratch, ph_value, count + 1)};
    ph_value v = 1;
    while (v < count && ph_opcodes[b->records.items[v].op].flags & PH_IS_PARAMETER)
        v++;
    b->draft.first_constant = v;
    drop_unused(c, &n);
    number_instructions(b, &n);
    for (ph_value early = 0; early < b->draft.first_constant; early++)
        n.number[early] = n.kept[early] = early;
    ph_each(constant, &c->constants) {
        n.kept[v] = *constant;
        n.number[*constant] = v++;
    }
    ph_each(phi, &c->phis)
        if (n.fates[*phi].replacement)
            n.number[*phi] = n.number[n.fates[*phi].replacement];
    return n;
}

/* Operands are copied in long runs of the draft's pool, which only phis and dropped pis interrupt. */
typedef struct operand_copier {
    const ph_value *pool, *number;
    ph_value *operands;
    uint32_t start, end; /* of the run that is not yet copied */
    uint32_t copied;
} operand_copier;

static inline void begin_run(operand_copier *o, uint32_t start)
{
    ph_value *to = o->operands + o->copied;
    for (const ph_value *from = o->pool + o->start, *end = o->pool + o->end; from < end; from++)
        *to++ = o->number[*from];
    o->copied += o->end - o->start;
    o->start = o->end = start;
}

static void copy_records(ph_construction *c, const numbering *n, ph_ir *ir)
{
    const ph_record *drafts = c->public.records.items;
    ph_record *records = ph_new_uninitialized(c->result, ph_record, n->value_count + 1);
    operand_copier o = {c->public.operands.items, n->number,
                        ph_new_uninitialized(c->result, ph_value, n->operand_count)};
    ph_value v = 0;
    for (const ph_value end = n->position[0]; v < end; v++) {
        const ph_record *draft = &drafts[n->kept[v]];
        records[v] = (ph_record){draft->op, draft->kind, .as = draft->as};
    }
    for (const ph_value end = n->value_count; v < end; v++) {
        const ph_record *draft = &drafts[n->kept[v]];
        uint32_t first = draft->first_operand;
        uint32_t last = draft[1].first_operand;
        records[v] = *draft;
        if (PH_UNLIKELY(draft->op == PH_PHI)) {
            first = n->fates[n->kept[v]].first_operand;
            last = first + ph_in_count(ir, draft->as.phi.block);
        } else if (PH_UNLIKELY(draft->op == PH_PI || draft->op == PH_CATCH)) {
            records[v].as.on_edge.cause = n->number[draft->as.on_edge.cause];
        }
        if (PH_UNLIKELY(first != o.end))
            begin_run(&o, first);
        records[v].first_operand = o.copied + (first - o.start);
        o.end = last;
    }
    begin_run(&o, 0);
    records[v] = (ph_record){.first_operand = o.copied};
    ir->records = records;
    ir->operands = o.operands;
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
