#include "tabulation.h"

ph_tabulation *ph_new_tabulation(ph_context *cx, ph_tabulation_client client)
{
    client.budget = client.budget ? client.budget : PH_DEFAULT_TABULATION_BUDGET;
    return ph_copy(ph_arena_of(cx), &(ph_tabulation){cx, ph_arena_of(cx), client}, sizeof(ph_tabulation));
}

static const void *compose(const ph_tabulation *t, const void *first, const void *then)
{
    return !first ? then : !then ? first : t->client.functions->compose(t->arena, first, then);
}

static procedure_state *state_of(ph_tabulation *t, const ph_procedure *procedure)
{
    while (t->states.count <= procedure->number)
        ph_push(t->arena, &t->states, NULL);
    procedure_state **state = &t->states.items[procedure->number];
    return *state ? *state
                  : (*state = ph_copy(t->arena, &(procedure_state){{.is_root = true}}, sizeof **state));
}

static entry *root_of(ph_tabulation *t, const ph_procedure *procedure)
{
    return &state_of(t, procedure)->root;
}

static void queue(ph_tabulation *t, path_edge *edge)
{
    if (edge->is_queued)
        return;
    procedure_state *state = state_of(t, edge->shown.procedure);
    ph_push(t->arena, &state->pending, edge);
    t->queued_count++;
    worklist *list = ph_is_own_code(edge->shown.procedure->method->owner) ? &t->own : &t->others;
    if (!state->is_queued)
        ph_push(t->arena, &list->procedures, state);
    edge->is_queued = state->is_queued = true;
}

/* What holds for every caller need not be found again for one. Edge functions would differ, though. */
static bool holds_for_all_callers(ph_tabulation *t, const entry *from, const ph_path_edge *edge)
{
    return !from->is_root && !t->client.functions &&
           ph_map_get(&root_of(t, edge->procedure)->edges, edge->node, edge->fact);
}

static void add(ph_tabulation *t, const origin *from, ph_transition to)
{
    ph_path_edge shown = {from->procedure, to.node, to.fact};
    if (holds_for_all_callers(t, from->entry, &shown))
        return;
    const void *function = compose(t, from->function, to.function);
    void **known = ph_map_slot(t->arena, &from->entry->edges, to.node, to.fact);
    path_edge *edge = *known;
    if (!edge) {
        *known = edge = ph_new_uninitialized(t->arena, path_edge, 1);
        *edge = (path_edge){shown, from->entry,           function, from->earlier, from->passed,
                            to.at, (uint8_t)from->arrival};
        ph_push(t->arena, &t->all, &edge->shown);
        queue(t, edge);
    } else if (function != edge->function) {
        function = t->client.functions->join(t->arena, edge->function, function);
        if (function != edge->function)
            queue(t, edge);
        edge->function = function;
    }
}

void ph_seed(ph_tabulation *t, const ph_procedure *procedure, ph_transition to)
{
    add(t, &(origin){root_of(t, procedure), procedure}, to);
}

void ph_propagate(ph_tabulation *t, ph_transition to)
{
    add(t, &t->origin, to);
}

void ph_jump(ph_tabulation *t, const ph_procedure *procedure, ph_transition to)
{
    origin from = {root_of(t, procedure), procedure, NULL, t->origin.earlier, t->origin.passed, BY_JUMP};
    add(t, &from, to);
}

/* ---- Calls and returns ---- */

static void return_as(ph_tabulation *t, origin from, const ph_caller *call)
{
    origin outer = t->origin;
    t->origin = from;
    t->client.on_return(t, &from.earlier->shown, call, from.passed ? &from.passed->shown : NULL,
                        t->client.user);
    t->origin = outer;
}

static void apply_summary(ph_tabulation *t, const path_edge *summary, const incoming *caller)
{
    const path_edge *passed = caller->passed;
    const void *function = compose(t, compose(t, passed->function, caller->function), summary->function);
    return_as(t, (origin){passed->entry, passed->shown.procedure, function, summary, passed, BY_RETURN},
              &caller->call);
}

void ph_enter_callee(ph_tabulation *t, const ph_caller *call, const ph_procedure *callee, ph_transition to)
{
    void **known = ph_map_slot(t->arena, &state_of(t, callee)->entries, to.node, to.fact);
    entry *entered = *known;
    if (!entered) {
        *known = entered = ph_new(t->arena, entry, 1);
        add(t, &(origin){entered, callee, NULL, t->origin.earlier, NULL, BY_CALL},
            (ph_transition){to.node, to.fact, to.at});
    }
    incoming *caller =
        ph_copy(t->arena, &(incoming){t->origin.earlier, *call, to.at, to.function, entered}, sizeof *caller);
    ph_push(t->arena, &entered->callers, caller);
    if (t->client.functions)
        ph_push(t->arena, &t->origin.entry->calls, caller);
    for (uint32_t i = 0; i < entered->summaries.count; i++)
        apply_summary(t, entered->summaries.items[i], caller);
}

bool ph_leave_procedure(ph_tabulation *t)
{
    path_edge *summary = (path_edge *)t->origin.earlier;
    entry *left = summary->entry;
    if (!left->is_root && !summary->is_summary)
        ph_push(t->arena, &left->summaries, summary);
    summary->is_summary = true;
    for (uint32_t i = 0; i < left->callers.count; i++)
        apply_summary(t, summary, left->callers.items[i]);
    return !left->is_root;
}

void ph_return_to(ph_tabulation *t, const ph_caller *call)
{
    const path_edge *summary = t->origin.earlier;
    return_as(
        t,
        (origin){root_of(t, call->procedure), call->procedure, summary->function, summary, NULL, BY_RETURN},
        call);
}

/* ---- The values of IDE ---- */

static const void *value_of(const ph_tabulation *t, const path_edge *edge)
{
    return compose(t, edge->entry->value, edge->function);
}

const void *ph_value_of_path_edge(const ph_tabulation *t, const ph_path_edge *edge)
{
    return value_of(t, (const path_edge *)edge);
}

/* Each entry gets the join of what its callers pass. */
static void compute_values(ph_tabulation *t)
{
    PH_VECTOR(entry *) changed = {0};
    ph_each(state, &t->states)
        if (*state)
            ph_push(t->arena, &changed, &(*state)->root);
    while (changed.count) {
        const entry *caller = ph_pop(&changed);
        ph_each(call, &caller->calls) {
            entry *callee = (*call)->callee;
            const void *value = compose(t, value_of(t, (*call)->passed), (*call)->function);
            value = callee->has_value ? t->client.functions->join(t->arena, callee->value, value) : value;
            if (!callee->has_value || value != callee->value)
                ph_push(t->arena, &changed, callee);
            callee->has_value = true;
            callee->value = value;
        }
    }
}

/* The user's own code comes first, so that it is done before libraries can use up a budget. */
static procedure_state *next_procedure(ph_tabulation *t)
{
    worklist *list = t->own.done_count < t->own.procedures.count ? &t->own : &t->others;
    return list->done_count < list->procedures.count ? list->procedures.items[list->done_count++] : NULL;
}

/* One procedure is worked on until nothing in it is new, so that its tables stay in the processor's cache.
 * Returns false at the budget. */
static bool work_on(ph_tabulation *t, procedure_state *state)
{
    while (state->done_count < state->pending.count) {
        if (t->is_stopped || t->queued_count > t->client.budget)
            return false;
        path_edge *edge = state->pending.items[state->done_count++];
        edge->is_queued = false;
        t->origin = (origin){edge->entry, edge->shown.procedure, edge->function, edge, NULL, BY_STEP};
        if (!holds_for_all_callers(t, edge->entry, &edge->shown))
            t->client.step(t, &edge->shown, t->client.user);
    }
    state->pending.count = state->done_count = 0;
    state->is_queued = false;
    return true;
}

bool ph_tabulate(ph_tabulation *t)
{
    bool is_complete = true;
    for (procedure_state *state; is_complete && (state = next_procedure(t));)
        is_complete = work_on(t, state);
    if (t->client.functions)
        compute_values(t);

    if (!is_complete && !t->is_stopped)
        ph_diagnose(ph_program_diagnostics(ph_program_of(t->cx)), PH_ERROR,
                    "%s stopped at its budget of %llu facts, so its results are incomplete",
                    ph_current_pass(t->cx)->name, (unsigned long long)t->client.budget);
    return is_complete;
}

void ph_stop_tabulation(ph_tabulation *t)
{
    t->is_stopped = true;
}

ph_path_edges ph_all_path_edges(const ph_tabulation *t)
{
    return t->all;
}
