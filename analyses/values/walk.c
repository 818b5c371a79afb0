/* Drives the paths through the blocks, lowest first, until the loop headers learn nothing new. */
#include "program/program.h"

/* A walk may spend this part of the budget on the paths that the policy would like, and needs the rest to
 * finish. */
enum { POLICY_SHARE = 8, REMOTE_POLICY_SHARE = 1000 };

ph_walk *ph_new_walk(ph_query *q, const ph_ir *ir, const ph_path_problem *problem, ph_question *questions,
                     uint32_t count)
{
    ph_walk *w = ph_new(q->arena, ph_walk, 1);
    *w = (ph_walk){{ir, NULL, q->arena, problem->user},      problem,      q, ir,
                   ph_recall_slice(q, ir, questions, count), q->most_depth};
    w->on_edge = ph_new(q->arena, ph_paths, ir->edge_count);
    w->headers = ph_new(q->arena, ph_header, ir->block_count);
    w->sets = ph_new(q->arena, const ph_possible *, ir->value_count);
    ph_each_edge(e, ir)
        w->has_loops |= ir->edges[e].to <= ir->edges[e].from;
    for (uint32_t i = 0; i < count; i++) {
        questions[i].scenarios.count = 0;
        *ph_map_slot(q->arena, &w->questions, questions[i].at, 0) = &questions[i];
    }
    return w;
}

/* ---- The current path ---- */

/* A constant sits in no block, so its line is that of its last assignment before `block` ends, if it has one.
 */
static uint32_t line_of_constant(const ph_ir *ir, ph_value constant, ph_block block)
{
    for (const ph_binding *binding = ir->source.bindings + ir->source.binding_count;
         binding-- > ir->source.bindings;)
        if (binding->value == constant && binding->block <= block && binding->bci)
            return ph_line_at(&ir->source, binding->bci - 1U);
    return 0;
}

const ph_possible *ph_current(ph_walk *w, ph_value v)
{
    ph_value root = ph_root_of(&w->slice, v);
    if (!ph_has(w->ir, root, PH_IS_CONSTANT))
        return w->slice.marks[root].interest
                   ? w->sets[root]
                   : ph_anything(w->q, ph_kind_of(w->ir, root), (ph_loss){.at = {w->ir, root}});
    if (!w->sets[root]) {
        ph_point focus = w->q->focus;
        w->q->focus = (ph_point){w->ir, root};
        w->sets[root] = ph_just_constant(w->q, ph_constant_of(w->ir, root));
        w->q->focus = focus;
    }
    if (!w->q->explains || w->q->focus.ir != w->ir || !w->ir->source.binding_count)
        return w->sets[root];
    return ph_through_line(w->q, w->sets[root], w->ir->method,
                           line_of_constant(w->ir, root, ph_block_of(w->ir, w->q->focus.value)));
}

const ph_possible **ph_current_all(ph_walk *w, const ph_value *values, uint32_t count)
{
    const ph_possible **sets = ph_new_uninitialized(w->q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = ph_current(w, values[i]);
    return sets;
}

void ph_set_current(ph_walk *w, ph_value v, const ph_possible *possible)
{
    ph_value root = ph_root_of(&w->slice, v);
    if (!w->slice.marks[root].interest || w->sets[root] == possible)
        return;
    ph_push(w->q->arena, &w->changes, (ph_change){root, w->sets[root]});
    w->sets[root] = possible;
}

const ph_decision *ph_with_decision(ph_query *q, const ph_decision *earlier, ph_decision decision)
{
    decision.earlier = earlier;
    decision.depth = earlier ? earlier->depth + 1 : 0;
    return q->explains ? ph_copy(q->arena, &decision, sizeof decision) : NULL;
}

typedef struct checkpoint {
    ph_path path;
    const ph_local_state *before_release;
    uint32_t changes, share;
} checkpoint;

static checkpoint save(const ph_walk *w)
{
    return (checkpoint){w->now, w->before_release, w->changes.count, w->share};
}

static void restore(ph_walk *w, checkpoint saved)
{
    while (w->changes.count > saved.changes) {
        ph_change change = ph_pop(&w->changes);
        w->sets[change.root] = change.before;
    }
    w->now = saved.path;
    w->before_release = saved.before_release;
    w->share = saved.share;
}

static bool is_watched(const ph_walk *w, ph_value v)
{
    return !w->problem->watches || w->problem->watches(&w->solver, v);
}

/* Tells the client that a value is defined, or that an instruction has completed. Returns false if the path
 * ends here. */
static bool transfer(ph_walk *w, ph_value v)
{
    if (w->problem->transfer && is_watched(w, v))
        w->now.state = w->problem->transfer(&w->solver, w->now.state, v);
    return w->now.state;
}

/* The same for one that throws along an edge. */
static bool throws_along(ph_walk *w, ph_value thrower, ph_edge e)
{
    w->now.decisions = ph_with_decision(w->q, w->now.decisions, (ph_decision){{w->ir, thrower}, e});
    if (w->problem->on_throw)
        w->now.state = w->problem->on_throw(&w->solver, w->now.state, thrower, e);
    return w->now.state;
}

/* ---- Leaving a block ---- */

/* A phi of the block is a new value, of which no old test says anything. */
static bool stays_live(const ph_walk *w, ph_value root, ph_block b)
{
    if (!root || ph_has(w->ir, root, PH_IS_CONSTANT))
        return true;
    ph_span live = ph_successors(&w->slice.live, b);
    uint32_t low = 0;
    for (uint32_t high = live.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        *(live.items[middle] < root ? &low : &high) = middle + (live.items[middle] < root);
    }
    return low < live.count && live.items[low] == root && !ph_is_phi_of(w->ir, root, b);
}

static const ph_assumption *live_assumptions(ph_walk *w, ph_block b)
{
    const ph_assumption *kept = NULL;
    for (const ph_assumption *at = w->now.assumptions; at; at = at->next) {
        ph_charge(w->q, 1);
        if (stays_live(w, at->test.value, b) && stays_live(w, at->test.bound, b))
            kept = ph_copy(w->q->arena, &(ph_assumption){at->test, kept}, sizeof *at);
    }
    return kept;
}

static const ph_possible *set_across(ph_walk *w, ph_value root, ph_edge e)
{
    const ph_ir *ir = w->ir;
    if (!ph_is_phi_of(ir, root, ir->edges[e].to))
        return w->sets[root];
    ph_value arg = ph_phi_arg(ir, root, e);
    const ph_possible *set = ph_current(w, arg);
    if (!w->q->explains || !ph_is_constant(ir, arg))
        return set;
    ph_block from = ir->edges[e].from;
    uint32_t line = ir->source.binding_count ? line_of_constant(ir, ph_without_pis(ir, arg), from) : 0;
    return ph_through_line(w->q, w->sets[ph_root_of(&w->slice, arg)], ir->method,
                           line ? line : ph_line_at(&ir->source, ir->blocks[from].bci));
}

static void cross(ph_walk *w, ph_edge e)
{
    const ph_ir *ir = w->ir;
    ph_value caught = ph_exception_on(ir, e);
    if (caught) {
        ph_possible any = *ph_anything(w->q, PH_KIND_REFERENCE, (ph_loss){.at = {ir, caught}});
        any.may_be_null = false;
        any.type = ph_catch_type(ir, e);
        ph_set_current(w, caught, ph_keep(w->q, any));
    }
    if (w->problem->transfer)
        ph_each_on_edge(v, ir, e)
            if (!transfer(w, v))
                return;
    if (w->problem->on_edge && !(w->now.state = w->problem->on_edge(&w->solver, w->now.state, e)))
        return;
    ph_span live = ph_successors(&w->slice.live, ir->edges[e].to);
    const ph_possible **sets = ph_new_uninitialized(w->q->arena, const ph_possible *, live.count);
    for (uint32_t i = 0; i < live.count; i++)
        sets[i] = set_across(w, live.items[i], e);
    ph_charge(w->q, 1 + live.count);
    ph_path path = w->now;
    path.sets = sets;
    path.contents = ph_reachable_contents(w, (ph_sets){sets, live.count});
    path.assumptions = live_assumptions(w, ir->edges[e].to);
    ph_push(w->q->arena, &w->on_edge[e], path);
}

static bool leads_to_question(const ph_walk *w, ph_edge e)
{
    return ph_bitset_has(w->slice.blocks, w->ir->edges[e].to);
}

static void leave_for_handlers(ph_walk *w, ph_block b, ph_value thrower)
{
    uint32_t thrown = ph_may_throw(w, thrower);
    ph_each_out_edge(e, w->ir, b) {
        if (!ph_exception_on(w->ir, e) || !leads_to_question(w, e) ||
            !ph_may_catch(w->q->finder.program, ph_catch_type(w->ir, e), thrown))
            continue;
        checkpoint saved = save(w);
        if (throws_along(w, thrower, e)) {
            if (w->figure)
                ph_draw_split(w, (ph_decision){{w->ir, thrower}, e});
            cross(w, e);
        }
        restore(w, saved);
    }
}

/* A block's way out may be there only for the instructions before its last. */
static bool is_always_caught(const ph_walk *w, ph_block b, ph_value v)
{
    if (v == ph_last_instruction(w->ir, b))
        ph_each_out_edge(e, w->ir, b)
            if (ph_exception_on(w->ir, e) &&
                (!ph_catch_type(w->ir, e) || ph_catch_type(w->ir, e) == w->q->common->throwable))
                return true;
    return false;
}

static void leave_method(ph_walk *w, ph_block b, ph_value v)
{
    checkpoint saved = save(w);
    bool returns = ph_op(w->ir, v) == PH_RETURN;
    if (returns || (ph_way_out(w->ir, b) != PH_NO_EDGE && !is_always_caught(w, b, v) && ph_may_throw(w, v) &&
                    throws_along(w, v, ph_way_out(w->ir, b))))
        w->problem->at_exit(&w->solver, w->now.state, v);
    restore(w, saved);
}

static bool assume_edge(ph_walk *w, ph_value branch, ph_edge e)
{
    ph_predicate tests[PH_MAX_PREDICATES];
    unsigned count = branch ? ph_edge_predicates(w->ir, branch, e, tests) : 0;
    for (unsigned i = 0; i < count; i++)
        if (!ph_assume(w, tests[i]))
            return false;
    return true;
}

/* Whether the path could also have left by another edge, so that taking this one says something. Only an
 * explanation asks, and that must cost no steps, or it would change the answers. */
static bool has_choice(ph_walk *w, ph_block b, ph_value branch, ph_edge taken)
{
    bool is_open = false;
    int64_t steps_left = w->q->steps_left;
    ph_each_out_edge(e, w->ir, b) {
        checkpoint saved = save(w);
        is_open = is_open || (e != taken && !ph_is_exceptional(w->ir, e) && assume_edge(w, branch, e));
        restore(w, saved);
    }
    w->q->steps_left = steps_left;
    return is_open;
}

static void leave_normally(ph_walk *w, ph_block b)
{
    ph_value last = ph_last_instruction(w->ir, b);
    ph_each_out_edge(e, w->ir, b) {
        if (ph_is_exceptional(w->ir, e) || !leads_to_question(w, e))
            continue;
        checkpoint saved = save(w);
        if (w->q->explains && has_choice(w, b, last, e))
            w->now.decisions = ph_with_decision(w->q, w->now.decisions, (ph_decision){{w->ir, last}, e});
        if (assume_edge(w, last, e)) {
            if (w->figure && w->ir->edges[e].kind != PH_EDGE_FALL)
                ph_draw_split(w, (ph_decision){{w->ir, last}, e});
            cross(w, e);
        }
        restore(w, saved);
    }
}

/* ---- Passing through a block ---- */

/* A value that is used twice must be the same both times, which a set cannot say. */
static ph_value value_to_fork_on(ph_walk *w, const ph_value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count && w->q->precision != PH_BY_FLOW; i++) {
        ph_value root = ph_root_of(&w->slice, values[i]);
        if (w->slice.marks[root].interest != PH_DEMANDED || w->slice.marks[root].uses < 2)
            continue;
        const ph_possible *set = ph_listed(w->q, w->sets[root]);
        if (set->count + set->is_open > w->share)
            ph_note_merge(w, "paths");
        else if (set->count + set->is_open > 1)
            return root;
    }
    return 0;
}

static bool computes_demanded(const ph_walk *w, ph_value v)
{
    if (!w->slice.marks[v].is_applied || ph_has(w->ir, v, PH_IS_TERMINATOR) || !ph_arg_count(w->ir, v))
        return false;
    return ph_interest_in(&w->slice, ph_kind_of(w->ir, v) == PH_KIND_VOID ? ph_arg(w->ir, v, 0) : v) ==
           PH_DEMANDED;
}

/* A place in a block: the instructions that are left, and whether the first has passed its checks. */
typedef struct position {
    ph_block block;
    ph_span rest;
    bool is_checked;
} position;

static void proceed(ph_walk *w, position at);

// NOLINTBEGIN(misc-no-recursion): each fork at least halves the path's share
static void fork_on(ph_walk *w, ph_value root, position at)
{
    const ph_possible *set = ph_listed(w->q, w->sets[root]);
    uint32_t ways = set->count + set->is_open;
    for (uint32_t i = 0; i < ways; i++) {
        checkpoint saved = save(w);
        if (i < set->count)
            w->now.decisions = ph_with_decision(w->q, w->now.decisions,
                                                (ph_decision){{w->ir, root}, PH_NO_EDGE, set->items[i]});
        if (w->figure)
            ph_draw_split(
                w, (ph_decision){{w->ir, root}, PH_NO_EDGE, i < set->count ? set->items[i] : (ph_known){0}});
        ph_set_current(w, root, ph_alternative(w->q, set, i));
        w->share /= ways;
        proceed(w, at);
        restore(w, saved);
    }
}

/* Returns false if the path ends here, or has gone on as forks. */
static bool step(ph_walk *w, position at)
{
    ph_value v = at.rest.items[0];
    ph_value root;
    w->q->focus = (ph_point){w->ir, v};
    ph_charge(w->q, 1);
    if (!at.is_checked) {
        ph_question *question = w->questions.count ? ph_map_get(&w->questions, v, 0) : NULL;
        if (question && (root = value_to_fork_on(w, question->values, question->count))) {
            fork_on(w, root, at);
            return false;
        }
        if (question && w->problem->before && is_watched(w, v))
            w->problem->before(&w->solver, w->now.state, v);
        if (w->figure && (ph_op(w->ir, v) == PH_RETURN || ph_op(w->ir, v) == PH_ATHROW))
            ph_draw_event(w, v, ph_op(w->ir, v) == PH_RETURN ? "returns" : "throws");
        w->before_release = w->now.contents;
        ph_release_operands(w, v);
        if (v == ph_last_instruction(w->ir, at.block) && ph_has_handlers(w->ir, at.block))
            leave_for_handlers(w, at.block, v);
        if (w->problem->at_exit && (ph_has(w->ir, v, PH_IS_TERMINATOR) || is_watched(w, v)))
            leave_method(w, at.block, v);
        if (!ph_assume_checks_pass(w, v))
            return false;
    }
    if (computes_demanded(w, v) && (root = value_to_fork_on(w, ph_args(w->ir, v), ph_arg_count(w->ir, v)))) {
        fork_on(w, root, (position){at.block, at.rest, true});
        return false;
    }
    return (!w->slice.marks[v].is_applied || ph_execute(w, v)) && transfer(w, v);
}

static void proceed(ph_walk *w, position at)
{
    for (; at.rest.count; at = (position){at.block, {at.rest.items + 1, at.rest.count - 1}})
        if (ph_is_exhausted(w->q) || !step(w, at))
            return;
    leave_normally(w, at.block);
}
// NOLINTEND(misc-no-recursion)

static bool defines_phis(ph_walk *w, ph_block b)
{
    ph_each_phi(phi, w->ir, b) {
        w->q->focus = (ph_point){w->ir, phi};
        if (!transfer(w, phi))
            return false;
    }
    return true;
}

void ph_pass_through(ph_walk *w, ph_block b, ph_paths paths)
{
    ph_span live = ph_successors(&w->slice.live, b);
    /* What an earlier pass through the block found is out of date. */
    ph_each_out_edge(e, w->ir, b)
        w->on_edge[e].count = 0;
    if (w->problem->on_pass)
        w->problem->on_pass(&w->solver, b);
    w->passages += paths.count;
    ph_each(path, &paths) {
        for (uint32_t i = 0; i < live.count; i++)
            w->sets[live.items[i]] = path->sets[i];
        w->now = *path;
        w->changes.count = 0;
        w->share = PH_MAX(w->q->most_paths / paths.count, 1);
        if (!w->problem->transfer || defines_phis(w, b))
            proceed(w, (position){b, ph_successors(&w->slice.visited, b)});
    }
}

/* ---- The whole method ---- */

/* Only javac keeps a boolean or a char argument in range, so a parameter's type says nothing of its number.
 */
static const ph_possible *any_argument(ph_walk *w, ph_value v)
{
    bool is_this = ph_op(w->ir, v) == PH_THIS;
    ph_loss loss = {.parameter = is_this ? 0 : v,
                    .at = {w->ir, v},
                    .remark = w->remark,
                    .is_past_budget = w->are_callers_past_budget};
    if (ph_kind_of(w->ir, v) != PH_KIND_REFERENCE)
        return ph_anything(w->q, ph_kind_of(w->ir, v), loss);
    const ph_possible *any = ph_anything_of(w->q, ph_type_of_parameter(w->ir->method, v), loss);
    return is_this ? ph_with_nullness(w->q, any, false) : any;
}

static void enter(ph_walk *w, ph_scenario entry)
{
    w->now = (ph_path){.decisions = entry.decisions,
                       .merged_by = entry.merged_by,
                       .state = w->problem->initial ? w->problem->initial : 1};
    if (w->figure)
        ph_draw_event(w, 0, "entry");
    for (ph_value v = 1; v <= ph_parameter_count(w->ir); v++) {
        w->q->focus = (ph_point){w->ir, v};
        if (w->slice.marks[v].interest)
            w->sets[v] = v <= entry.count && entry.items[v - 1] ? ph_adopt(w, entry.items[v - 1], v)
                                                                : any_argument(w, v);
        if (!transfer(w, v))
            return;
    }
    ph_each_out_edge(e, w->ir, PH_ENTRY)
        if (leads_to_question(w, e))
            cross(w, e);
}

bool ph_run_walk(ph_walk *w, const ph_scenario *entries, uint32_t count)
{
    const ph_ir *ir = w->ir;
    ph_point focus = w->q->focus;
    if (ph_is_exhausted(w->q))
        return false;
    ph_meter start = ph_begin_counting(w);
    w->economizes_at =
        w->q->steps_left - w->q->most_steps / (w->is_remote ? REMOTE_POLICY_SHARE : POLICY_SHARE);
    for (uint32_t i = 0; i < PH_MAX(count, 1); i++)
        enter(w, count ? entries[i] : (ph_scenario){0});

    ph_bitset pending = ph_bitset_new(w->q->arena, ir->block_count);
    ph_each_out_edge(e, ir, PH_ENTRY)
        ph_bitset_add(pending, ir->edges[e].to);
    ph_paths paths = {0};
    for (ph_block b = 0, lowest = 0;
         !ph_is_exhausted(w->q) && (b = ph_bitset_next(pending, lowest)) != PH_NO_BIT;) {
        ph_bitset_remove(pending, b);
        lowest = b;
        if (b == ph_exit(ir) || !ph_bitset_has(w->slice.blocks, b) || !ph_gather_paths(w, b, &paths))
            continue;
        ph_pass_through(w, b, paths);
        ph_each_out_edge(e, ir, b) {
            ph_bitset_add(pending, ir->edges[e].to);
            lowest = PH_MIN(lowest, ir->edges[e].to);
        }
    }
    w->q->focus = focus;
    ph_end_counting(w, start);
    return !ph_is_exhausted(w->q);
}
