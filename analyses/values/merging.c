/* Where paths meet: what they differ in, and merging those that the policy does not keep apart. */
#include "walk.h"

/* A loop may make a path grow this often before its sets are widened. */
enum { JOINS_BEFORE_WIDENING = 8 };

typedef struct junction {
    ph_walk *w;
    ph_block block;
    ph_span live;
    ph_header *header; /* NULL unless a back edge leads here */
    ph_header state;
} junction;

/* ---- Comparing ---- */

typedef struct comparison {
    bool first_covers, second_covers;
} comparison;

static bool is_phi_here(const junction *j, ph_value root)
{
    return ph_is_phi_of(j->w->ir, root, j->block);
}

static void note(const junction *j, ph_value root, const ph_possible *first, const ph_possible *second,
                 bool changes_here)
{
    ph_walk *w = j->w;
    ph_push(w->q->arena, &w->differences,
            (ph_difference){root, first, second, w->slice.marks[root].interest == PH_DEMANDED,
                            changes_here && j->header});
}

static bool compare_sets(comparison *c, const ph_possible *first, const ph_possible *second)
{
    bool first_covers = ph_includes(first, second);
    bool second_covers = ph_includes(second, first);
    c->first_covers &= first_covers;
    c->second_covers &= second_covers;
    return !(first_covers && second_covers);
}

static void compare_contents(const junction *j, comparison *c, const ph_local_state *first,
                             const ph_local_state *second)
{
    ph_query *q = j->w->q;
    const ph_instance *object = first->object;
    if (!first->cells != !second->cells) {
        const ph_possible *any = ph_anything(q, PH_KIND_REFERENCE, (ph_loss){0});
        const ph_possible *itself = ph_just(q, (ph_known){PH_KNOWN_OBJECT, {.object = &object->head}});
        *(first->cells ? &c->first_covers : &c->second_covers) = false;
        note(j, object->site, first->cells ? itself : any, second->cells ? itself : any, true);
        return;
    }
    bool is_noted = false;
    for (uint32_t i = 0; first->cells != second->cells && i < ph_cell_count(object); i++) {
        ph_charge(q, 1);
        if (first->cells[i] != second->cells[i] && compare_sets(c, first->cells[i], second->cells[i]) &&
            !is_noted) {
            note(j, object->site, first->cells[i], second->cells[i], true);
            is_noted = true;
        }
    }
}

static const ph_assumption *find_test(ph_query *q, const ph_assumption *list, const ph_predicate *test)
{
    for (; list && !ph_same_test(&list->test, test); list = list->next)
        ph_charge(q, 1);
    return list;
}

/* Whether every test that `first` has passed is implied by one that `second` has. */
static bool compare_tests(const junction *j, const ph_path *first, const ph_path *second)
{
    bool covers = true;
    for (const ph_assumption *at = first->assumptions; at; at = at->next) {
        const ph_assumption *other = find_test(j->w->q, second->assumptions, &at->test);
        if (other && !(other->test.relation & ~at->test.relation))
            continue;
        covers = false;
        bool is_noted = false;
        ph_each(difference, &j->w->differences)
            is_noted |= difference->value == at->test.value;
        for (uint32_t i = 0; i < j->live.count && !is_noted; i++)
            if (j->live.items[i] == at->test.value)
                note(j, at->test.value, first->sets[i], first->sets[i], false);
    }
    return covers;
}

static bool have_same_state(const ph_walk *w, ph_fact a, ph_fact b)
{
    return a == b || (w->problem->equals && w->problem->equals(&w->solver, a, b));
}

/* Leaves the differences in the walk. */
static comparison compare(const junction *j, const ph_path *first, const ph_path *second)
{
    bool is_same_state = have_same_state(j->w, first->state, second->state);
    comparison c = {is_same_state, is_same_state};
    j->w->differences.count = 0;
    ph_charge(j->w->q, 1 + j->live.count / 4);
    for (uint32_t i = 0; i < j->live.count; i++)
        if (first->sets[i] != second->sets[i] && compare_sets(&c, first->sets[i], second->sets[i]))
            note(j, j->live.items[i], first->sets[i], second->sets[i], is_phi_here(j, j->live.items[i]));
    for (const ph_local_state *at = first->contents; at && first->contents != second->contents;
         at = at->next) {
        const ph_local_state *other = ph_find_contents(j->w->q, second->contents, at->object);
        if (other)
            compare_contents(j, &c, at, other);
    }
    c.first_covers &= compare_tests(j, first, second);
    c.second_covers &= compare_tests(j, second, first);
    return c;
}

/* ---- Merging ---- */

static const ph_assumption *shared_tests(ph_query *q, const ph_assumption *a, const ph_assumption *b)
{
    const ph_assumption *shared = NULL;
    for (; a; a = a->next) {
        const ph_assumption *other = find_test(q, b, &a->test);
        if (!other)
            continue;
        ph_assumption either = {a->test, shared};
        either.test.relation |= other->test.relation;
        shared = ph_copy(q->arena, &either, sizeof either);
    }
    return shared;
}

/* A counter is not worth listing. */
static bool is_counter(const ph_walk *w, ph_value phi)
{
    for (uint32_t i = 0; i < ph_arg_count(w->ir, phi); i++) {
        ph_value next = ph_root_of(&w->slice, ph_arg(w->ir, phi, i));
        ph_opcode op = ph_op(w->ir, next);
        if (next > phi && (op == PH_IADD || op == PH_ISUB || op == PH_LADD || op == PH_LSUB))
            return true;
    }
    return false;
}

static ph_fact joined_states(const ph_walk *w, ph_fact a, ph_fact b)
{
    return a == b ? a : w->problem->join ? w->problem->join(&w->solver, a, b) : a | b;
}

static ph_path merged(const junction *j, const ph_path *old, const ph_path *fresh, bool comes_round)
{
    ph_walk *w = j->w;
    uint32_t joins = j->header ? PH_MAX(old->joins, fresh->joins) + comes_round : 0;
    ph_combiner *combine = comes_round && joins > JOINS_BEFORE_WIDENING ? ph_widened : ph_either;
    const ph_possible **sets = ph_new_uninitialized(w->q->arena, const ph_possible *, j->live.count);
    for (uint32_t i = 0; i < j->live.count; i++) {
        ph_value root = j->live.items[i];
        w->q->focus = (ph_point){w->ir, root};
        bool counts = comes_round && is_phi_here(j, root) && is_counter(w, root);
        sets[i] = old->sets[i] == fresh->sets[i]
                      ? old->sets[i]
                      : (counts ? ph_widened : combine)(w->q, old->sets[i], fresh->sets[i]);
    }
    ph_charge(w->q, j->live.count);
    ph_fact state = joined_states(w, old->state, fresh->state);
    const ph_path *witness =
        have_same_state(w, state, fresh->state) && !have_same_state(w, state, old->state) ? fresh : old;
    return (ph_path){sets,
                     ph_merged_contents(w, old->contents, fresh->contents, combine),
                     shared_tests(w->q, old->assumptions, fresh->assumptions),
                     ph_merged_decisions(w, witness->decisions, (witness == old ? fresh : old)->decisions),
                     joins,
                     old->merged_by ? old->merged_by : fresh->merged_by,
                     state};
}

/* ---- Admitting ---- */

typedef enum verdict { APART, COVERED, TOGETHER, TOGETHER_BY_BUDGET } verdict;

static bool states_differ(const ph_walk *w, ph_fact a, ph_fact b)
{
    return !have_same_state(w, a, b) &&
           (!w->problem->keeps_apart || w->problem->keeps_apart(&w->solver, a, b));
}

static verdict verdict_on(const junction *j, const ph_path *old, const ph_path *fresh)
{
    if (j->state.pressure == PH_ALL_MERGED)
        return j->state.budget ? TOGETHER_BY_BUDGET : TOGETHER;
    ph_walk *w = j->w;
    comparison c = compare(j, old, fresh);
    if (c.first_covers || c.second_covers)
        return COVERED;
    ph_meeting meeting = {w->ir,
                          j->block,
                          w->differences.items,
                          w->differences.count,
                          j->state.pressure == PH_OVER_BUDGET_ONCE,
                          states_differ(w, old->state, fresh->state)};
    if (!meeting.count && !meeting.states_differ)
        return TOGETHER;
    if (w->q->policy->keeps_apart(&meeting))
        return APART;
    meeting.is_over_budget = false;
    return j->state.budget && w->q->policy->keeps_apart(&meeting) ? TOGETHER_BY_BUDGET : TOGETHER;
}

static const char *reason_for(const junction *j, verdict outcome)
{
    const ph_query *q = j->w->q;
    return outcome == COVERED              ? "as one covers the other"
           : outcome == TOGETHER_BY_BUDGET ? ph_format(q->arena, "as values.%s ran out", j->state.budget)
           : q->precision == PH_BY_FLOW    ? "at the level flow"
                                           : ph_format(q->arena, "by the policy %s", q->policy->name);
}

/* A merged path may belong with yet another, as after nested branches. Returns whether the paths now cover
 * more, which they need not even so: a set that is full lists no more. */
static bool admit(junction *j, ph_path path, bool comes_round)
{
    ph_paths *paths = &j->state.paths;
    uint32_t merges = 0;
    bool is_news = true;
    for (uint32_t i = 0; i < paths->count && !ph_is_exhausted(j->w->q);) {
        verdict outcome = verdict_on(j, &paths->items[i], &path);
        if (outcome == APART) {
            if (j->w->figure)
                ph_note_apart(j->w, &path, states_differ(j->w, paths->items[i].state, path.state));
            i++;
            continue;
        }
        const struct ph_trail *trail =
            j->w->figure ? ph_merged_trail(j->w, &paths->items[i], &path, reason_for(j, outcome)) : NULL;
        path = merged(j, &paths->items[i], &path, comes_round);
        path.trail = trail;
        if (outcome == TOGETHER_BY_BUDGET && !path.merged_by)
            path.merged_by = j->state.budget;
        is_news = merges++ || !j->header || !compare(j, &paths->items[i], &path).first_covers;
        memmove(&paths->items[i], &paths->items[i + 1], (--paths->count - i) * sizeof path);
        i = 0;
    }
    ph_push(j->w->q->arena, paths, path);
    j->state.iterations += comes_round && !merges;
    return is_news;
}

static void merge_over_budget(junction *j, const char *budget)
{
    ph_paths paths = j->state.paths;
    j->state = (ph_header){.pressure = j->state.pressure + 1, .budget = budget};
    ph_each(path, &paths)
        admit(j, *path, false);
}

static bool is_covered(const junction *j, const ph_path *path)
{
    ph_each(old, &j->state.paths) {
        if (!compare(j, old, path).first_covers)
            continue;
        if (j->w->figure)
            ph_draw_covered(j->w, j->block, old, path);
        return true;
    }
    return false;
}

/* Returns whether the path brings something new. */
static bool arrive(junction *j, ph_path path, bool comes_round)
{
    const ph_query *q = j->w->q;
    if (j->header && is_covered(j, &path))
        return false;
    path.joins = 0;
    bool is_news = admit(j, path, comes_round);
    if (j->state.iterations > q->most_iterations && j->state.pressure == PH_WITHIN_BUDGET)
        merge_over_budget(j, "laps");
    while (j->state.paths.count > q->most_paths && j->state.pressure != PH_ALL_MERGED)
        merge_over_budget(j, "paths");
    return is_news;
}

bool ph_gather_paths(ph_walk *w, ph_block b, ph_paths *paths)
{
    const ph_ir *ir = w->ir;
    if (ph_in_count(ir, b) == 1 && ir->edges[ph_in_edge(ir, b, 0)].from != PH_ENTRY) {
        *paths = w->on_edge[ph_in_edge(ir, b, 0)];
        return true;
    }
    junction j = {w, b, ph_successors(&w->slice.live, b)};
    ph_each_in_edge(e, ir, b)
        if (ir->edges[e].from >= b)
            j.header = &w->headers[b];
    if (j.header)
        j.state = *j.header;
    if (w->q->precision == PH_BY_FLOW)
        j.state.pressure = PH_ALL_MERGED;

    /* Paths that are merged cover more than has passed through the block so far. */
    bool economizes = w->q->steps_left < w->economizes_at && j.state.pressure == PH_WITHIN_BUDGET;
    bool has_news = economizes || !j.header;
    if (economizes)
        merge_over_budget(&j, "steps");
    ph_each_in_edge(e, ir, b)
        ph_each(path, &w->on_edge[e])
            has_news |= arrive(&j, *path, ir->edges[e].from >= b);
    if (w->figure)
        ph_draw_meeting(w, b, j.state.paths);
    if (j.header)
        *j.header = j.state;
    *paths = j.state.paths;
    return has_news;
}
