/* The dense solver. It keeps just the state at the start of each block, and walks a block for the others.
 * Forwards, a walk joins into the block's successors; backwards, it draws on them. */
#include <phial/dataflow.h>

/* How often a block's state may change, beyond once for each of its bits. */
enum { SPARE_CHANGES = 1000 };

/* Room for a state, which may not be there yet. */
typedef struct state {
    void *bytes;
    bool is_set;
} state;

typedef struct dense {
    ph_dataflow public;
    ph_problem problem;
    state *at_start;   /* by block */
    uint32_t *changes; /* by block */
    ph_bitset pending; /* by rank */
    ph_bitset is_dead_end;
    const void *boundary;
} dense;

/* One walk through a block. */
typedef struct walk {
    dense *d;
    state current;
    state caught, escaped; /* what the handlers have in common, and the way out */
    state spare;
    ph_state_visitor *visit;
    void *user;
} walk;

bool ph_union(const ph_dataflow *flow, void *into, const void *from)
{
    ph_bitset a = ph_bits(flow, into);
    ph_bitset b = ph_bits(flow, from);
    uint64_t gained = 0;
    for (uint32_t i = 0; i < a.word_count; i++) {
        gained |= b.words[i] & ~a.words[i];
        a.words[i] |= b.words[i];
    }
    return gained;
}

bool ph_intersection(const ph_dataflow *flow, void *into, const void *from)
{
    ph_bitset a = ph_bits(flow, into);
    ph_bitset b = ph_bits(flow, from);
    uint64_t lost = 0;
    for (uint32_t i = 0; i < a.word_count; i++) {
        lost |= a.words[i] & ~b.words[i];
        a.words[i] &= b.words[i];
    }
    return lost;
}

/* ---- Steps ---- */

/* Returns whether `into` changed. */
static bool merge(const dense *d, state *into, const void *from)
{
    if (into->is_set)
        return d->problem.join(&d->public, into->bytes, from);
    memcpy(into->bytes, from, d->public.size);
    return into->is_set = true;
}

static void *spare_copy(const walk *w, const void *bytes)
{
    return memcpy(w->spare.bytes, bytes, w->d->public.size);
}

static void pass(const walk *w, void *bytes, ph_value v)
{
    if (w->visit)
        w->visit(&w->d->public, bytes, v, w->user);
    w->d->problem.transfer(&w->d->public, bytes, v);
}

static void merge_thrown(const walk *w, state *into, const state *from, ph_value thrower)
{
    const dense *d = w->d;
    if (!from->is_set)
        return;
    if (d->problem.on_throw)
        d->problem.on_throw(&d->public, spare_copy(w, from->bytes), thrower);
    merge(d, into, d->problem.on_throw ? w->spare.bytes : from->bytes);
}

/* Whether what the instruction throws may leave the method. */
static bool may_escape(const ph_ir *ir, ph_value v, ph_edge way_out)
{
    if (way_out == PH_NO_EDGE || !ph_has(ir, v, PH_THROWS))
        return false;
    ph_block b = ph_block_of(ir, v);
    return v != ph_last_instruction(ir, b) || !ph_has_handlers(ir, b) ||
           ph_caught_by_name(ph_catch_type(ir, way_out - 1)) != PH_THROWS;
}

static ph_edge way_out_in(const ph_view *view, ph_block b)
{
    ph_edge e = ph_way_out(view->ir, b);
    return e != PH_NO_EDGE && ph_has_edge(view, e) ? e : PH_NO_EDGE;
}

static state *state_for(walk *w, ph_edge e)
{
    const ph_ir *ir = w->d->public.ir;
    return !ph_is_exceptional(ir, e) ? &w->current : ph_exception_on(ir, e) ? &w->caught : &w->escaped;
}

static bool raise_start(dense *d, ph_block b, const void *bytes)
{
    bool changes = merge(d, &d->at_start[b], bytes);
    if (changes && ++d->changes[b] > SPARE_CHANGES + 8 * d->public.size + d->public.ir->edge_count)
        ph_give_up(
            d->public.cx,
            "the state at b%u does not settle: the problem's join must only ever move a state one way, "
            "and must tell truly whether it did",
            b);
    return changes;
}

/* ---- Forwards ---- */

static void push_along(walk *w, ph_edge e)
{
    dense *d = w->d;
    const state *source = state_for(w, e);
    if (!source->is_set)
        return;
    void *bytes = spare_copy(w, source->bytes);
    ph_each_on_edge(v, d->public.ir, e)
        pass(w, bytes, v);
    if (d->problem.on_edge)
        d->problem.on_edge(&d->public, bytes, e);
    ph_block target = d->public.ir->edges[e].to;
    if (!w->visit && raise_start(d, target, bytes))
        ph_bitset_add(d->pending, d->public.view->rank[target]);
}

static void walk_forwards(walk *w, ph_block b)
{
    const ph_dataflow *flow = &w->d->public;
    const ph_ir *ir = flow->ir;
    if (!w->d->at_start[b].is_set)
        return;
    merge(w->d, &w->current, w->d->at_start[b].bytes);
    ph_edge way_out = way_out_in(flow->view, b);
    for (ph_value v = ir->blocks[b].first_phi; v < ir->blocks[b].first_edge_value; v++) {
        bool is_athrow = ph_op(ir, v) == PH_ATHROW;
        bool escapes = may_escape(ir, v, way_out);
        if (escapes && !is_athrow)
            merge_thrown(w, &w->escaped, &w->current, v);
        if (v == ph_last_instruction(ir, b) && !is_athrow && ph_has_handlers(ir, b))
            merge_thrown(w, &w->caught, &w->current, v);
        pass(w, w->current.bytes, v);
        if (is_athrow)
            merge(w->d, &w->caught, w->current.bytes);
        if (is_athrow && escapes)
            merge(w->d, &w->escaped, w->current.bytes);
    }
    ph_each_of(e, ph_edges_from(flow->view, b))
        push_along(w, e);
}

/* ---- Backwards ---- */

static void pull_along(walk *w, ph_edge e)
{
    const dense *d = w->d;
    const ph_ir *ir = d->public.ir;
    const state *source = &d->at_start[ir->edges[e].to];
    if (!source->is_set)
        return;
    void *bytes = spare_copy(w, source->bytes);
    if (d->problem.on_edge)
        d->problem.on_edge(&d->public, bytes, e);
    for (ph_value first = ph_first_on_edge(ir, e), v = ph_edge_values_end(ir, e); v > first; v--)
        pass(w, bytes, v - 1);
    merge(d, state_for(w, e), bytes);
}

static void pass_backwards(walk *w, ph_value v, bool is_last, bool escapes)
{
    bool is_athrow = ph_op(w->d->public.ir, v) == PH_ATHROW;
    if (is_athrow && w->caught.is_set)
        merge(w->d, &w->current, w->caught.bytes);
    if (is_athrow && escapes && w->escaped.is_set)
        merge(w->d, &w->current, w->escaped.bytes);
    if (w->current.is_set)
        pass(w, w->current.bytes, v);
    if (!is_athrow && is_last)
        merge_thrown(w, &w->current, &w->caught, v);
    if (!is_athrow && escapes)
        merge_thrown(w, &w->current, &w->escaped, v);
}

static void walk_backwards(walk *w, ph_block b)
{
    dense *d = w->d;
    const ph_view *view = d->public.view;
    const ph_ir *ir = view->ir;
    if (b == ph_exit(ir) || ph_bitset_has(d->is_dead_end, b))
        merge(d, &w->current, d->boundary);
    ph_each_of(e, ph_edges_into(view, b))
        pull_along(w, e);
    ph_edge way_out = way_out_in(view, b);
    for (ph_value v = ir->blocks[b].first_edge_value - 1; v >= ir->blocks[b].first_phi; v--)
        pass_backwards(w, v, v == ph_last_instruction(ir, b), may_escape(ir, v, way_out));
    if (!w->visit && w->current.is_set && raise_start(d, b, w->current.bytes))
        ph_each_of(e, ph_edges_from(view, b))
            ph_bitset_add(d->pending, view->rank[ir->edges[e].from]);
}

/* ---- The whole ---- */

enum { WALK_STATES = 4 };

/* A walk's own states follow those of the blocks. */
static void walk_block(dense *d, ph_block b, ph_state_visitor *visit, void *user)
{
    const state *own = d->at_start + d->public.ir->block_count;
    walk w = {d, own[0], own[1], own[2], own[3], visit, user};
    if (d->public.view->is_reversed)
        walk_backwards(&w, b);
    else
        walk_forwards(&w, b);
}

static dense *new_dense(ph_context *cx, const ph_view *view, const ph_problem *problem)
{
    ph_arena *arena = ph_arena_of(cx);
    uint32_t block_count = view->ir->block_count;
    size_t size = problem->size ? problem->size : (problem->bit_count / 64 + 1) * sizeof(uint64_t);
    size_t stride = (size + 7) & ~(size_t)7;
    if (size > PH_DATAFLOW_LIMIT / (block_count + WALK_STATES))
        ph_give_up(cx, "%u states of %zu bytes are past the limit of %d MB for one dataflow problem",
                   block_count, size, PH_DATAFLOW_LIMIT >> 20);

    state *states = ph_new_uninitialized(arena, state, block_count + WALK_STATES);
    char *bytes = ph_allocate(arena, stride * (block_count + WALK_STATES));
    for (uint32_t i = 0; i < block_count + WALK_STATES; i++)
        states[i] = (state){bytes + i * stride};
    dense *d = ph_new_uninitialized(arena, dense, 1);
    *d = (dense){{view->ir, view, cx, problem->user, size},
                 *problem,
                 states,
                 ph_new(arena, uint32_t, block_count),
                 ph_bitset_new(arena, block_count),
                 ph_bitset_new(arena, block_count)};
    return d;
}

const ph_dataflow *ph_solve_dense(ph_context *cx, const ph_view *view, const ph_problem *problem)
{
    if (!problem->transfer || !problem->join)
        ph_give_up(cx, "a dataflow problem needs both transfer and join");
    dense *d = new_dense(cx, view, problem);
    void *boundary = ph_allocate_zeroed(ph_arena_of(cx), d->public.size);
    if (problem->start)
        problem->start(&d->public, boundary);
    d->boundary = boundary;
    if (!view->is_reversed)
        merge(d, &d->at_start[PH_ENTRY], boundary);
    ph_bitset_add(d->pending, 0);
    ph_each_of(b, view->dead_ends) {
        ph_bitset_add(d->is_dead_end, b);
        ph_bitset_add(d->pending, view->rank[b]);
    }

    while (ph_bitset_next(d->pending, 0) != PH_NO_BIT)
        ph_each_bit(rank, d->pending) {
            ph_bitset_remove(d->pending, rank);
            walk_block(d, view->order.items[rank], NULL, NULL);
        }
    return &d->public;
}

const void *ph_state_at_start(const ph_dataflow *flow, ph_block b)
{
    const state *start = &((const dense *)flow)->at_start[b];
    return start->is_set ? start->bytes : NULL;
}

void ph_visit_states(const ph_dataflow *flow, ph_block b, ph_state_visitor *visit, void *user)
{
    if (ph_has_block(flow->view, b))
        walk_block((dense *)flow, b, visit, user);
}

typedef struct search {
    ph_value wanted;
    const void *found;
} search;

static void keep_if_wanted(const ph_dataflow *flow, const void *bytes, ph_value v, void *user)
{
    search *s = user;
    if (v == s->wanted)
        s->found = ph_copy(ph_arena_of(flow->cx), bytes, flow->size);
}

const void *ph_state_at(const ph_dataflow *flow, ph_value v)
{
    search s = {v};
    if (ph_definition(flow->ir, v))
        ph_visit_states(flow, ph_block_of(flow->ir, v), keep_if_wanted, &s);
    return s.found;
}
