/* One walk in reverse postorder, carrying a frame from edge to edge.
 *
 * On entering a block, all its forward edges have been seen, so a phi goes just where their frames differ. A
 * retreating edge has not, so its target also gets a phi for whatever the loop may write. No phi has operands
 * yet; most never will.
 */
#include "state.h"

#define UNKNOWN_HEIGHT UINT32_MAX

static void use_frame(ph_construction *c, ph_frame *frame)
{
    c->frames.current = frame;
    c->public.flat_slots = c->frames.shift ? NULL : ph_frame_values(frame);
}

ph_builder *ph_ssa_begin(const ph_plan *plan, const ph_pi_options *pis, ph_budget *budget, ph_arena *scratch,
                         ph_arena *result)
{
    ph_construction *c = ph_new(scratch, ph_construction, 1);
    ph_builder *b = &c->public;
    b->scratch = scratch;
    b->draft.method = plan->method;
    c->plan = plan;
    c->budget = budget;
    c->result = result;
    if (pis)
        c->pis = *pis;
    b->watched_flags = c->pis.built_in & PH_PI_DEREF ? PH_DEREFERENCES : 0;
    for (size_t i = 0; i < c->pis.policy_count; i++)
        b->watched_flags |= c->pis.policies[i].after ? UINT32_MAX : 0;

    ph_lay_out(c);
    c->frame_on = ph_new_uninitialized(scratch, ph_frame *, b->draft.edge_count);
    c->height_at = ph_new_uninitialized(scratch, uint32_t, b->draft.block_count);
    memset(c->height_at, 0xFF, b->draft.block_count * sizeof *c->height_at);
    c->height_at[PH_ENTRY] = 0;
    ph_frames_init(&c->frames, scratch, plan->local_count + plan->max_height);
    use_frame(c, c->frames.empty);

    ph_reserve(scratch, &b->records, plan->expected_values + 2);
    ph_reserve(scratch, &b->operands, plan->expected_values + 1);
    ph_ssa_emit(b, PH_NONE, PH_KIND_VOID, (ph_detail){0}, NULL, 0);
    return b;
}

ph_value ph_ssa_read_deep(const ph_builder *b, uint32_t slot)
{
    const ph_frames *frames = &ph_construction_of(b)->frames;
    return ph_frame_read(frames, frames->current, slot);
}

void ph_set_slot(ph_construction *c, uint32_t slot, ph_value v)
{
    ph_frames_write(&c->frames, slot, v);
    use_frame(c, c->frames.current);
}

void ph_ssa_write(ph_builder *b, uint32_t slot, ph_value v)
{
    ph_construction *c = ph_construction_of(b);
    if (ph_ssa_read(b, slot) == v)
        return;
    ph_set_slot(c, slot, v);
    if (ph_has_pi_policies(c))
        ph_note_holder(c, slot, v);
}

void ph_ssa_name(ph_builder *b, uint32_t local, ph_value v, uint32_t bci, bool from_start)
{
    ph_construction *c = ph_construction_of(b);
    ph_value before = from_start || c->block == PH_ENTRY ? 0 : b->records.count;
    ph_push(b->scratch, &c->bindings, (ph_binding){v, before, c->block, (uint16_t)local, (uint16_t)bci});
}

void ph_ssa_assign(ph_builder *b, uint32_t local, ph_value v, uint32_t bci)
{
    ph_ssa_write(b, local, v);
    ph_ssa_name(b, local, v, bci, false);
}

static void write_on_entry(ph_construction *c, uint32_t slot, ph_value v)
{
    ph_ssa_write(&c->public, slot, v);
    if (slot < c->plan->local_count && !c->plan->has_anonymous_locals)
        ph_ssa_name(&c->public, slot, v, c->public.bci, true);
}

/* Gives a slot a phi, unless it has one in this block or is unset. */
static void add_phi(ph_construction *c, uint32_t slot)
{
    ph_builder *b = &c->public;
    ph_value old = ph_ssa_read(b, slot);
    if (!old || old >= c->blocks[c->block].first_phi)
        return;
    ph_spend(c->budget, PH_WORK_PER_RECORD);
    ph_value phi = ph_ssa_emit(b, PH_PHI, ph_ssa_kind(b, old), (ph_detail){.phi = {slot, c->block}}, NULL, 0);
    ph_push(b->scratch, &c->phis, phi);
    write_on_entry(c, slot, phi);
}

/* Each frame is compared with the one before it and not with the merge so far. Neighbours share nearly
 * everything, so a handler with thousands of edges and thousands of locals costs their sum and not their
 * product. */
static void merge(ph_construction *c, const ph_frame *previous, const ph_frame *next)
{
    ph_builder *b = &c->public;
    ph_frames_compare(&c->frames, previous, next, ph_slot_limit(c), &c->slots);
    ph_spend(c->budget, c->slots.count);
    ph_each(slot, &c->slots) {
        ph_value merged = ph_ssa_read(b, *slot);
        if (ph_ssa_kind(b, merged) == ph_ssa_kind(b, ph_frame_read(&c->frames, next, *slot)))
            add_phi(c, *slot);
        else if (merged)
            write_on_entry(c, *slot, 0);
    }
}

static void add_loop_phis(ph_construction *c, const ph_region *region)
{
    /* What comes round from a side entry was never seen here, so any slot may differ. */
    const ph_slot_list *changing = &region->writes;
    if (region->earliest_source < c->block) {
        ph_frames_compare(&c->frames, c->frames.empty, c->frames.current, c->plan->local_count, &c->slots);
        changing = &c->slots;
    }
    ph_spend(c->budget, changing->count + c->public.height);
    ph_each(slot, changing)
        add_phi(c, *slot);
    for (uint32_t slot = c->plan->local_count; slot < ph_slot_limit(c); slot++)
        add_phi(c, slot);
}

void ph_ssa_enter(ph_builder *b, ph_block block)
{
    ph_construction *c = ph_construction_of(b);
    c->block = block;
    c->edge = PH_NO_EDGE;
    c->has_left = false;
    c->blocks[block].first_phi = b->records.count;
    b->bci = c->blocks[block].bci;
    b->height = c->height_at[block];

    ph_frame *previous = NULL;
    ph_each_in_edge(e, &b->draft, block) {
        if (c->public.draft.edges[e].from >= block)
            break;
        if (previous)
            merge(c, previous, c->frame_on[e]);
        else
            use_frame(c, c->frame_on[e]);
        previous = c->frame_on[e];
    }
    if (c->region_at && c->region_at[block])
        add_loop_phis(c, c->region_at[block]);
    c->blocks[block].first_instruction = b->records.count;
}

void ph_ssa_leave(ph_builder *b)
{
    ph_construction *c = ph_construction_of(b);
    c->has_left = true;
    ph_block_record *block = &c->blocks[c->block];
    block->first_edge_value = b->records.count;
    ph_value last = b->records.count - 1;
    while (last >= block->first_instruction && ph_opcodes[b->records.items[last].op].flags & PH_IS_CONSTANT)
        last--;
    c->last_instruction = last >= block->first_instruction ? last : 0;
    c->frame_at_end = ph_frames_snapshot(&c->frames);
    c->height_at_end = b->height;
}

void ph_ssa_begin_edge(ph_builder *b, ph_edge edge)
{
    ph_construction *c = ph_construction_of(b);
    if (!c->has_left)
        ph_ssa_leave(b);
    c->edge = edge;
    b->height = c->height_at_end;
    use_frame(c, c->frame_at_end);
}

ph_value ph_ssa_catch(ph_builder *b)
{
    const ph_construction *c = ph_construction_of(b);
    ph_detail detail = {.on_edge = {c->last_instruction, c->edge & PH_NO_EDGE, 0}};
    return ph_ssa_emit(b, PH_CATCH, PH_KIND_REFERENCE, detail, NULL, 0);
}

void ph_ssa_end_edge(ph_builder *b)
{
    ph_construction *c = ph_construction_of(b);
    ph_block to = c->public.draft.edges[c->edge].to;
    if (to == ph_exit(&b->draft))
        return;
    if (ph_has_pi_policies(c))
        ph_add_edge_pis(c);
    c->frame_on[c->edge] = ph_frames_snapshot(&c->frames);
    if (c->height_at[to] != b->height && c->height_at[to] != UNKNOWN_HEIGHT) {
        b->bci = c->blocks[to].bci;
        ph_fail(c->budget->trap, "paths meet with %u and with %u words on the stack", c->height_at[to],
                b->height);
    }
    c->height_at[to] = b->height;
}
