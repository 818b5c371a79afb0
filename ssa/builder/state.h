/* What the parts of the builder share. In the order in which they run:
 *
 *     layout.c    orders the planned blocks, and finds what each loop writes
 *     builder.c   merges frames into phis as blocks are entered; symbols.c and pis.c add constants and pis
 *     phis.c      gives operands to the phis that are used, and finds the redundant ones
 *     finish.c    copies what is left into the IR
 */
#ifndef PHIAL_SSA_BUILDER_STATE_H
#define PHIAL_SSA_BUILDER_STATE_H

#include "frame.h"
#include <phial/builder.h>

/* A stretch of the block order that begins at the target of a retreating edge and holds every cycle through
 * it. */
typedef struct ph_region {
    ph_block last;
    ph_block earliest_source; /* of the edges into its blocks other than the first; if before it, it has side
                                 entries */
    ph_slot_list writes;
} ph_region;

/* A list of the slots to which a value was ever written, under any name, so that a pi need not look at all
 * slots. */
typedef struct ph_holder {
    uint32_t slot;
    const struct ph_holder *next;
} ph_holder;

typedef struct ph_construction {
    ph_builder public;
    const ph_plan *plan;
    ph_pi_options pis;
    ph_budget *budget;
    ph_arena *result;

    /* The draft's graph, which becomes the IR's. Until the end its ranges hold draft values. */
    ph_block_record *blocks;
    ph_edge_label *labels;
    ph_region **region_at; /* by block; NULL if the graph has no cycle */
    bool may_be_irreducible;

    ph_frames frames;
    ph_frame **frame_on; /* by edge */
    uint32_t *height_at; /* by block */
    ph_slot_list slots;  /* a buffer for comparing frames */

    ph_block block;
    ph_edge edge;              /* PH_NO_EDGE while the block's own instructions are being emitted */
    bool has_left;             /* the block has all its instructions */
    ph_value last_instruction; /* of the current block, or 0 */
    ph_frame *frame_at_end;    /* of the current block */
    uint32_t height_at_end;

    PH_VECTOR(ph_value) constants, phis;
    PH_VECTOR(ph_value) origins; /* by value, up to the newest pi: what it renames in the end, or itself */
    PH_VECTOR(const ph_holder *) holders; /* by origin; kept only if there are pi policies */
    PH_VECTOR(ph_binding) bindings;
    ph_value *symbols;                      /* a hash table over `constants` */
    uint32_t symbol_capacity, symbol_shift; /* the shift takes a hash to an index */
    const ph_value *numbers;                /* by draft value, once finished */
} ph_construction;

static inline ph_construction *ph_construction_of(const ph_builder *b)
{
    return (ph_construction *)b;
}

/* The draft as an IR that the accessors of ir.h can read, until the next record is emitted. */
static inline const ph_ir *ph_draft(ph_construction *c)
{
    c->public.draft.records = c->public.records.items;
    c->public.draft.operands = c->public.operands.items;
    c->public.draft.value_count = c->public.records.count;
    return &c->public.draft;
}

/* As ph_without_pis, in constant time. */
static inline ph_value ph_origin_of(const ph_construction *c, ph_value v)
{
    return v < c->origins.count ? c->origins.items[v] : v;
}

/* The end of the slots that are in use. */
static inline uint32_t ph_slot_limit(const ph_construction *c)
{
    return c->plan->local_count + c->public.height;
}

/* Fills in the draft's blocks and edges, and the regions. */
void ph_lay_out(ph_construction *c);

static inline bool ph_has_pi_policies(const ph_construction *c)
{
    return c->pis.built_in || c->pis.policy_count;
}

/* The two halves of ph_ssa_write. */
void ph_set_slot(ph_construction *c, uint32_t slot, ph_value v);
void ph_note_holder(ph_construction *c, uint32_t slot, ph_value v);

/* Runs the pi policies for the current edge. */
void ph_add_edge_pis(ph_construction *c);

/* The fate of a draft phi or pi. */
typedef struct ph_fate {
    bool is_used;
    ph_value replacement;   /* of a redundant phi */
    uint32_t first_operand; /* of a used phi, in the draft's pool */
} ph_fate;

/* The fates, by draft value. A replacement is not itself replaced. */
const ph_fate *ph_settle_phis(ph_construction *c);

#endif
