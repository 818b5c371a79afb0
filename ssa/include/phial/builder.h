/* Making pruned, minimal SSA from code that keeps its values in variables.
 *
 * The variables are numbered slots: first the locals, then a stack of temporaries whose height varies. The
 * client plans the graph, and then fills each block once, in the order that the builder has chosen:
 *
 *     ph_builder *b = ph_ssa_begin(&plan, ...);
 *     for each block but the exit:
 *         ph_ssa_enter(b, block);
 *         ph_ssa_emit, ph_ssa_read, ph_ssa_write, ...         (in the entry, only parameters)
 *         for each outgoing edge:
 *             ph_ssa_begin_edge(b, edge);  emit its catch, if it has one;  ph_ssa_end_edge(b);
 *     const ph_ir *ir = ph_ssa_finish(b);
 *
 * Values have draft numbers until the end. Any call may leave through the trap, when the code reads a
 * variable that has no single kind or when the work passes PH_WORK_LIMIT.
 */
#ifndef PHIAL_BUILDER_H
#define PHIAL_BUILDER_H

#include <phial/diagnostics.h>
#include <phial/pi.h>
#include <phial/vector.h>

PH_BEGIN_API

/* The work allowed for one method, in units of one phi operand. It bounds both time and memory. */
enum { PH_WORK_LIMIT = 1 << 24, PH_WORK_PER_RECORD = 8 };

typedef struct ph_budget {
    ph_trap *trap;
    size_t spent;
} ph_budget;

/* Leaves through the trap if this much more work would pass the limit. */
static inline void ph_spend(ph_budget *budget, size_t work)
{
    budget->spent += work;
    if (PH_UNLIKELY(budget->spent > PH_WORK_LIMIT))
        ph_fail(budget->trap, "its SSA form is past the limit of %d units of work for one method",
                PH_WORK_LIMIT);
}

typedef struct ph_planned_edge {
    uint32_t to;
    ph_edge_kind kind;
    ph_edge_label label;
} ph_planned_edge;

typedef struct ph_planned_block {
    uint32_t first_edge, end_edge; /* in the order that ph_edge_kind asks for */
    uint32_t first_write,
        end_write; /* the locals that it may write, if the graph has a cycle; repeats do no harm */
    uint32_t bci;
} ph_planned_block;

/* The first block is the entry and the last is the exit. Blocks that the entry does not reach are left out,
 * and the rest keep their order as far as reverse postorder allows. */
typedef struct ph_plan {
    const ph_method *method;
    const ph_planned_block *blocks;
    const ph_planned_edge *edges;
    const uint32_t *writes;
    uint32_t block_count, edge_count;
    uint32_t local_count, max_height;
    uint32_t expected_values;  /* a guess, to save growing */
    ph_source_map source;      /* borrowed by the IR; the builder supplies the bindings */
    bool has_anonymous_locals; /* they are not the method's, so only ph_ssa_name makes bindings */
} ph_plan;

/* The part of the builder that its client may use. */
typedef struct ph_builder {
    ph_ir draft;                /* its blocks and edges have their final numbers from the start */
    const uint32_t *planned_as; /* by block: its index in the plan */
    uint32_t bci;               /* set by the client: that of the records it emits, and of a failure */
    uint32_t height;            /* set by the client, and by ph_ssa_enter: how many temporaries are in use */
    uint32_t watched_flags;     /* an instruction with one of these ph_flags needs ph_ssa_completed */

    /* Private, and here only so that the hottest calls can be inline. */
    ph_arena *scratch;
    const ph_value *flat_slots;
    PH_VECTOR(ph_record) records;
    PH_VECTOR(ph_value) operands;
} ph_builder;

/* The builder lives in `scratch` and the IR in `result`. `plan` and `pis`, which may be NULL, must outlive
 * the builder. */
ph_builder *ph_ssa_begin(const ph_plan *plan, const ph_pi_options *pis, ph_budget *budget, ph_arena *scratch,
                         ph_arena *result);

/* Starts the next block, with phis for the slots on which its predecessors may differ. */
void ph_ssa_enter(ph_builder *b, ph_block block);

/* Appends a record and returns its value. `operands` must not point into the draft. */
static PH_ALWAYS_INLINE ph_value ph_ssa_emit(ph_builder *b, ph_opcode op, ph_kind kind, ph_detail as,
                                             const ph_value *operands, uint32_t operand_count)
{
    ph_reserve(b->scratch, &b->records, 2);
    ph_reserve(b->scratch, &b->operands, operand_count);
    ph_value v = b->records.count++;
    ph_record *record = &b->records.items[v];
    uint32_t first = b->operands.count;
    ph_value *pool = b->operands.items;
    b->operands.count = record[1].first_operand = first + operand_count;
    record->as = as;
    record->first_operand = first;
    record->bci = (uint16_t)b->bci;
    record->op = (uint8_t)op;
    record->kind = (uint8_t)kind;
    for (uint32_t i = 0; i < operand_count; i++)
        pool[first + i] = operands[i];
    return v;
}

/* The kind of a draft value; void for 0. */
static inline ph_kind ph_ssa_kind(const ph_builder *b, ph_value v)
{
    return (ph_kind)b->records.items[v].kind;
}

/* The value of a constant in the symbol table. All parameters must have been emitted. */
ph_value ph_ssa_constant(ph_builder *b, ph_constant constant);

/* The slow half of ph_ssa_read. */
ph_value ph_ssa_read_deep(const ph_builder *b, uint32_t slot);

/* What a slot holds; 0 if it is unset on some path, or of different kinds on two. */
static inline ph_value ph_ssa_read(const ph_builder *b, uint32_t slot)
{
    return PH_UNLIKELY(!b->flat_slots) ? ph_ssa_read_deep(b, slot) : b->flat_slots[slot];
}

/* Sets a slot, or unsets it with 0. */
void ph_ssa_write(ph_builder *b, uint32_t slot, ph_value v);

/* Writes a local and records that for the source map; see ph_binding for `bci`. */
void ph_ssa_assign(ph_builder *b, uint32_t local, ph_value v, uint32_t bci);

/* Only records a binding, from here or from the start of the block. */
void ph_ssa_name(ph_builder *b, uint32_t local, ph_value v, uint32_t bci, bool from_start);

/* Emits a pi on the current edge, or else in the block, and writes no slot. `bound` may be 0. */
ph_value ph_ssa_pi(ph_builder *b, ph_value value, ph_rel relation, ph_value bound, ph_value cause);

/* Lets the pi policies follow the instruction just emitted. Every value that will be used again must be in a
 * slot, and be read anew from there. Not for an instruction that has edges to handlers: ph_ssa_end_edge sees
 * to that one. */
void ph_ssa_completed(ph_builder *b, ph_value instruction);

/* Ends the instructions of the block, as its first ph_ssa_begin_edge would. An edge to the exit then needs no
 * call. */
void ph_ssa_leave(ph_builder *b);

/* Between these two, slots and height are those of the edge alone. The second adds the policies' pis. */
void ph_ssa_begin_edge(ph_builder *b, ph_edge edge);
void ph_ssa_end_edge(ph_builder *b);

/* Emits the catch of the current edge. */
ph_value ph_ssa_catch(ph_builder *b);

/* Drops the phis and pis that are unused or redundant, and numbers the values for good. */
ph_ir *ph_ssa_finish(ph_builder *b);

/* After that: the value of the IR that stands for a draft value, or 0 if it was dropped. */
ph_value ph_ssa_number(const ph_builder *b, ph_value draft);

PH_END_API
#endif
