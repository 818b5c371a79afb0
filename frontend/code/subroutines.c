/* Removing jsr and ret by cloning each block once for every chain of calls under which it runs.
 *
 * Bytecode does not say where a subroutine ends: it may be left by a jump or an exception. So a call leaves
 * the chain as soon as no ret can use its return address. Without that, the rest of the method would be
 * cloned for every such exit.
 *
 * Nor need a subroutine begin by storing its address. The chain follows each address through the stack and
 * the locals, so a ret has exactly one target.
 */
#include "flow.h"
#include <phial/bitset.h>
#include <phial/map.h>

#define THE_EXIT UINT32_MAX

enum { WORK_PER_CLONE = 4 * PH_WORK_PER_RECORD };

/* A copy of a return address. */
typedef struct call {
    const struct call *caller;
    uint32_t entry, return_to; /* blocks of the original plan */
    int32_t place;             /* a local or, if negative, a word of the stack, whose top is -1 */
    ph_bitset can_return;      /* for a local: the blocks from whose start a ret can still use it */
} call;

typedef PH_VECTOR(call) call_list;

typedef struct clone {
    const call *chain;
    uint32_t original, number;
} clone;

typedef struct cloner {
    ph_flow *flow;
    const ph_plan *plan;
    ph_graph predecessors; /* with an arc from each jsr to the block after it */
    ph_map calls, clones, liveness;
    PH_VECTOR(const clone *) found;
    PH_VECTOR(ph_planned_edge) edges;
    call_list held, spare; /* the chain within a block, outermost first */
} cloner;

static ph_bytecode ender_of(const cloner *c, uint32_t block)
{
    return c->flow->extents[block].ender;
}

static ph_graph find_predecessors(const cloner *c)
{
    PH_VECTOR(ph_arc) arcs = {0};
    for (uint32_t b = 0; b < c->plan->block_count; b++) {
        for (uint32_t e = c->plan->blocks[b].first_edge; e < c->plan->blocks[b].end_edge; e++)
            ph_push(c->flow->scratch, &arcs, (ph_arc){c->plan->edges[e].to, b});
        if (ender_of(c, b).form == PH_FORM_JSR)
            ph_push(c->flow->scratch, &arcs, (ph_arc){b + 1, b});
    }
    return ph_graph_of_arcs(c->flow->scratch, c->plan->block_count, arcs.items, arcs.count);
}

static bool writes(const cloner *c, uint32_t block, uint32_t slot)
{
    const ph_planned_block *planned = &c->plan->blocks[block];
    ph_spend(&c->flow->budget, 1 + planned->end_write - planned->first_write);
    for (uint32_t i = planned->first_write; i < planned->end_write; i++)
        if (c->plan->writes[i] == slot)
            return true;
    return false;
}

static ph_bitset compute_liveness(cloner *c, uint32_t slot)
{
    ph_arena *scratch = c->flow->scratch;
    ph_bitset live = ph_bitset_new(scratch, c->plan->block_count);
    PH_VECTOR(uint32_t) live_at_end = {0};
    ph_spend(&c->flow->budget, c->plan->block_count / PH_WORK_PER_RECORD);
    for (uint32_t b = 0; b < c->plan->block_count; b++)
        if (ender_of(c, b).form == PH_FORM_RET && (uint32_t)ender_of(c, b).operand == slot)
            ph_push(scratch, &live_at_end, b);
    while (live_at_end.count) {
        uint32_t b = ph_pop(&live_at_end);
        if (ph_bitset_has(live, b) || writes(c, b, slot))
            continue;
        ph_bitset_add(live, b);
        ph_spend(&c->flow->budget, c->predecessors.first[b + 1] - c->predecessors.first[b]);
        for (uint32_t i = c->predecessors.first[b]; i < c->predecessors.first[b + 1]; i++)
            ph_push(scratch, &live_at_end, c->predecessors.successors[i]);
    }
    return live;
}

static ph_bitset liveness_of(cloner *c, uint32_t slot)
{
    void **known = ph_map_slot(c->flow->scratch, &c->liveness, slot, 0);
    if (!*known) {
        ph_bitset live = compute_liveness(c, slot);
        *known = ph_copy(c->flow->scratch, &live, sizeof live);
    }
    return *(ph_bitset *)*known;
}

static const call *extended(cloner *c, const call *chain, call last)
{
    void **known = ph_map_slot(c->flow->scratch, &c->calls, (uintptr_t)chain,
                               (uint64_t)last.return_to << 32 | (uint32_t)last.place);
    if (!*known) {
        ph_spend(&c->flow->budget, WORK_PER_CLONE);
        last.caller = chain;
        last.can_return = last.place < 0 ? (ph_bitset){0} : liveness_of(c, (uint32_t)last.place);
        *known = ph_copy(c->flow->scratch, &last, sizeof last);
    }
    return *known;
}

static void hold_at(cloner *c, call address, int32_t place)
{
    address.place = place;
    ph_push(c->flow->scratch, &c->spare, address);
}

/* Notes each place in which the address is after the instruction. */
static void follow(cloner *c, call address, ph_bytecode bytecode, uint32_t bci)
{
    int32_t place = address.place;
    bool is_store = bytecode.form == PH_FORM_STORE;
    if (place >= 0) {
        if (!is_store || (uint32_t)(place - bytecode.operand) >= ph_kind_words(bytecode.meaning))
            hold_at(c, address, place);
        return;
    }
    ph_stack_effect effect = ph_stack_effect_of(c->flow, bytecode, bci);
    if (-place > effect.taken) {
        hold_at(c, address, place + effect.taken - effect.pushed);
    } else if (is_store) {
        hold_at(c, address, bytecode.operand);
    } else if (bytecode.form == PH_FORM_SHUFFLE) {
        for (int32_t i = 0; i < effect.pushed; i++)
            if (ph_shuffle_of(bytecode.opcode)->order[i] == effect.taken + place)
                hold_at(c, address, i - effect.pushed);
    }
}

/* Sets c->held to the addresses at the end of the block. */
static void follow_through(cloner *c, const clone *block)
{
    c->held.count = 0;
    for (const call *active = block->chain; active; active = active->caller)
        ph_push(c->flow->scratch, &c->held, *active);
    uint32_t outer = c->held.count;
    for (const call *active = block->chain; active; active = active->caller)
        c->held.items[--outer] = *active;

    uint32_t end = c->flow->extents[block->original].end;
    for (uint32_t bci = c->plan->blocks[block->original].bci; c->held.count && bci < end;) {
        ph_bytecode bytecode = ph_decode(&c->flow->code, bci);
        ph_spend(&c->flow->budget, c->held.count);
        c->spare.count = 0;
        ph_each(address, &c->held)
            follow(c, *address, bytecode, bci);
        call_list before = c->held;
        c->held = c->spare;
        c->spare = before;
        bci += bytecode.length;
    }
}

static const call *held_chain(cloner *c, bool keeps_stack)
{
    const call *chain = NULL;
    ph_each(address, &c->held)
        if (keeps_stack || address->place >= 0)
            chain = extended(c, chain, *address);
    return chain;
}

/* The JVM forbids recursion, so a subroutine that is still in the chain must have been left. */
static const call *call_from(cloner *c, const call *chain, uint32_t site, uint32_t entry)
{
    for (const call *active = chain; active; active = active->caller)
        if (active->entry == entry)
            chain = active->caller;
    return extended(c, chain, (call){.entry = entry, .return_to = site + 1, .place = -1});
}

/* A ret may return from several levels at once. */
static const call *call_ended_by(const cloner *c, const call *chain, uint32_t block)
{
    ph_bytecode ret = ender_of(c, block);
    for (const call *active = chain; active; active = active->caller)
        if (active->place == ret.operand)
            return active;
    ph_fail(c->flow->budget.trap, "at bytecode %u: ret finds no return address in local %d",
            c->flow->extents[block].end - ret.length, ret.operand);
}

static uint32_t clone_of(cloner *c, const call *chain, uint32_t original)
{
    if (original == c->plan->block_count - 1)
        return THE_EXIT;
    void **known = ph_map_slot(c->flow->scratch, &c->clones, (uintptr_t)chain, original);
    if (!*known) {
        const ph_planned_block *block = &c->plan->blocks[original];
        ph_spend(&c->flow->budget,
                 WORK_PER_CLONE * (1 + block->end_edge - block->first_edge +
                                   (size_t)(c->flow->extents[original].end - block->bci) / 16));
        *known = ph_copy(c->flow->scratch, &(clone){chain, original, c->found.count}, sizeof(clone));
        ph_push(c->flow->scratch, &c->found, *known);
    }
    return ((const clone *)*known)->number;
}

static void add_edge(cloner *c, const call *chain, ph_planned_edge edge)
{
    while (chain && chain->place >= 0 && !ph_bitset_has(chain->can_return, edge.to))
        chain = chain->caller;
    edge.to = clone_of(c, chain, edge.to);
    ph_push(c->flow->scratch, &c->edges, edge);
}

static void clone_edges(cloner *c, const clone *from)
{
    const ph_planned_block *original = &c->plan->blocks[from->original];
    uint32_t next = original->first_edge;
    follow_through(c, from);
    const call *chain = held_chain(c, true);
    const call *unwound = held_chain(c, false);
    if (ender_of(c, from->original).form == PH_FORM_JSR) {
        ph_planned_edge edge = c->plan->edges[next++];
        edge.to = clone_of(c, call_from(c, chain, from->original, edge.to), edge.to);
        ph_push(c->flow->scratch, &c->edges, edge);
    } else if (ender_of(c, from->original).form == PH_FORM_RET) {
        const call *ended = call_ended_by(c, chain, from->original);
        add_edge(c, ended->caller, (ph_planned_edge){ended->return_to, PH_EDGE_FALL});
    }
    for (; next < original->end_edge; next++)
        add_edge(c, c->plan->edges[next].kind == PH_EDGE_EXCEPTION ? unwound : chain, c->plan->edges[next]);
}

void ph_clone_subroutines(ph_flow *flow)
{
    ph_plan *plan = &flow->plan;
    cloner c = {flow, plan};
    c.predecessors = find_predecessors(&c);

    PH_VECTOR(ph_planned_block) blocks = {0};
    PH_VECTOR(ph_extent) extents = {0};
    clone_of(&c, NULL, PH_ENTRY);
    while (blocks.count < c.found.count) {
        const clone *next = c.found.items[blocks.count];
        ph_planned_block block = plan->blocks[next->original];
        block.first_edge = c.edges.count;
        clone_edges(&c, next);
        block.end_edge = c.edges.count;
        ph_push(flow->scratch, &blocks, block);
        ph_push(flow->scratch, &extents, flow->extents[next->original]);
    }
    ph_each(edge, &c.edges)
        edge->to = edge->to == THE_EXIT ? blocks.count : edge->to;
    ph_push(flow->scratch, &blocks, plan->blocks[plan->block_count - 1]);

    plan->blocks = blocks.items;
    plan->block_count = blocks.count;
    plan->edges = c.edges.items;
    plan->edge_count = c.edges.count;
    flow->extents = extents.items;
}
