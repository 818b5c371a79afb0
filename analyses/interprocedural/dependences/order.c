/* The order of instructions, which gives facts about the heap their flow sensitivity and their strong
 * updates. A store overwrites for certain what a later load of the same value and the same selector would
 * read, whatever aliases there are. */
#include "domain.h"

static ph_bitset successors_of(procedure_graph *g, ph_block start)
{
    const ph_ir *ir = g->ir;
    analysis *a = g->analysis;
    if (!g->successors)
        g->successors = ph_new(a->arena, ph_bitset, ir->block_count);
    if (g->successors[start].words)
        return g->successors[start];
    ph_bitset all = g->successors[start] = ph_bitset_new(a->arena, ir->block_count);
    ph_mark mark = ph_arena_mark(a->scratch);
    PH_VECTOR(ph_block) pending = {0};
    for (ph_push(a->scratch, &pending, start); pending.count;) {
        ph_block b = ph_pop(&pending);
        ph_each_out_edge(e, ir, b)
            if (ph_bitset_add(all, ir->edges[e].to))
                ph_push(a->scratch, &pending, ir->edges[e].to);
    }
    ph_arena_rewind(a->scratch, mark);
    return all;
}

static bool may_follow(procedure_graph *g, ph_value first, ph_value then)
{
    ph_block from = ph_block_of(g->ir, first);
    ph_block to = ph_block_of(g->ir, then);
    return (from == to && first < then) || ph_bitset_has(successors_of(g, from), to);
}

bool ph_dep_precedes(procedure_graph *g, uint32_t from, ph_value to)
{
    return from == SINCE_ENTRY || from == AT_ANY_TIME || from == DURING_CALL ||
           (g->analysis->problem.is_backward ? may_follow(g, to, from) : may_follow(g, from, to));
}

/* ---- Strong updates ---- */

void ph_dep_note_overwrite(procedure_graph *g, ph_value at, uint32_t base, const selector *s)
{
    ph_arena *arena = g->analysis->arena;
    ph_map_add(arena, ph_map_ensure(arena, &g->overwrites, base, (uintptr_t)s, sizeof(ph_map)), at, 0);
}

/* A search from an access for the instruction since which a fact holds, against the direction of the problem.
 */
typedef struct search {
    procedure_graph *graph;
    uint32_t since, base;
    const ph_map *stores, *clearings; /* either may be NULL */
    ph_bitset seen;
    PH_VECTOR(ph_edge) pending;
} search;

typedef enum outcome { FOUND, BLOCKED, GOES_ON } outcome;

static outcome outcome_at(const search *s, ph_value v, bool has_completed)
{
    if (v == s->since)
        return FOUND;
    if (v == s->base)
        return ph_dep_precedes(s->graph, s->since, v) ? FOUND : BLOCKED;
    bool overwrites =
        (s->stores && ph_map_get(s->stores, v, 0)) || (s->clearings && ph_map_get(s->clearings, v, 0));
    return overwrites && has_completed ? BLOCKED : GOES_ON;
}

static void go_on_along(search *s, ph_edge e)
{
    if (ph_bitset_add(s->seen, e))
        ph_push(s->graph->analysis->scratch, &s->pending, e);
}

/* From `start` on, which may lie outside the block. An instruction that throws has overwritten nothing. */
static outcome search_block(search *s, ph_block b, ph_value start, bool has_thrown)
{
    const ph_ir *ir = s->graph->ir;
    bool goes_back = !s->graph->analysis->problem.is_backward;
    for (ph_value v = start; ir->blocks[b].first_phi <= v && v < ir->blocks[b].first_edge_value;
         goes_back ? v-- : v++) {
        bool may_throw_past =
            goes_back ? has_thrown && v == start : ph_has_handlers(ir, b) && v == ph_last_instruction(ir, b);
        outcome found = outcome_at(s, v, !may_throw_past);
        if (found != GOES_ON)
            return found;
        if (!goes_back && s->since == SINCE_ENTRY && ph_has(ir, v, PH_THROWS_OTHER))
            return FOUND;
    }
    if (b == (goes_back ? PH_ENTRY : ph_exit(ir)))
        return s->since == SINCE_ENTRY ? FOUND : BLOCKED;
    if (goes_back)
        ph_each_in_edge(e, ir, b)
            go_on_along(s, e);
    else
        ph_each_out_edge(e, ir, b)
            if (e != ph_way_out(ir, b))
                go_on_along(s, e);
    return GOES_ON;
}

static bool survives(search *s, ph_value at)
{
    const ph_ir *ir = s->graph->ir;
    ph_arena *scratch = s->graph->analysis->scratch;
    bool goes_back = !s->graph->analysis->problem.is_backward;
    ph_mark mark = ph_arena_mark(scratch);
    s->seen = ph_bitset_new(scratch, ir->edge_count);
    outcome found = search_block(s, ph_block_of(ir, at), goes_back ? at - 1 : at + 1, false);
    while (found != FOUND && s->pending.count) {
        ph_edge e = ph_pop(&s->pending);
        ph_block b = goes_back ? ir->edges[e].from : ir->edges[e].to;
        found = search_block(s, b, goes_back ? ir->blocks[b].first_edge_value - 1 : ir->blocks[b].first_phi,
                             ph_is_exceptional(ir, e));
    }
    ph_arena_rewind(scratch, mark);
    return found == FOUND;
}

validity ph_dep_validity(procedure_graph *g, fact f, ph_value at, uint32_t base, const selector *s)
{
    if (f.since == AT_ANY_TIME || f.since == DURING_CALL)
        return HOLDS;
    if (f.since == NOT_YET || !ph_dep_precedes(g, f.since, at))
        return HOLDS_ELSEWHERE;
    if (!g->overwrites.count || base >= g->ir->value_count || ph_op(g->ir, base) == PH_CATCH)
        return HOLDS;
    /* Going backward, `since` is when the path's last part is read. Its first may have been read before the
     * store that overwrites it. */
    if (g->analysis->problem.is_backward && f.path && is_deep(f.path))
        return HOLDS;
    search found = {g, f.since, base, ph_map_get(&g->overwrites, base, (uintptr_t)s),
                    is_content(s) ? ph_map_get(&g->overwrites, base, 0) : NULL};
    if ((!found.stores && !found.clearings) || survives(&found, at))
        return HOLDS;
    return f.since != SINCE_ENTRY && ph_dep_precedes(g, at, f.since) ? HOLDS_ELSEWHERE : IS_OVERWRITTEN;
}
