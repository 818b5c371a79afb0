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

static entry *new_entry(ph_tabulation *t, bool is_root)
{
    return ph_copy(t->arena, &(entry){++t->entry_count, is_root}, sizeof(entry));
}

static entry *root_of(ph_tabulation *t, const ph_procedure *procedure)
{
    while (t->roots.count <= procedure->number)
        ph_push(t->arena, &t->roots, NULL);
    entry **root = &t->roots.items[procedure->number];
    return *root ? *root : (*root = new_entry(t, true));
}

static uintptr_t pair(uint32_t first, uint32_t second)
{
    return (uintptr_t)((uint64_t)first << 32 | second);
}

static void queue(ph_tabulation *t, path_edge *edge)
{
    worklist *list = ph_is_own_code(edge->shown.procedure->method->owner) ? &t->own : &t->others;
    if (!edge->is_queued)
        ph_push(t->arena, &list->edges, edge);
    edge->is_queued = true;
}

/* What holds for every caller need not be found again for one. Edge functions would differ, though. */
static bool holds_for_all_callers(const ph_tabulation *t, const origin *from, ph_transition to)
{
    const entry *root =
        from->procedure->number < t->roots.count ? t->roots.items[from->procedure->number] : NULL;
    return root && root != from->entry && !t->client.functions &&
           ph_map_get(&t->edges, pair(root->number, to.node), to.fact);
}

static void add(ph_tabulation *t, const origin *from, ph_transition to)
{
    if (holds_for_all_callers(t, from, to))
        return;
    const void *function = compose(t, from->function, to.function);
    void **known = ph_map_slot(t->arena, &t->edges, pair(from->entry->number, to.node), to.fact);
    path_edge *edge = *known;
    if (!edge) {
        *known = edge = ph_new_uninitialized(t->arena, path_edge, 1);
        *edge = (path_edge){{from->procedure, to.node, to.fact},
                            from->entry,
                            function,
                            from->earlier,
                            from->passed,
                            to.at,
                            (uint8_t)from->arrival};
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
    void **known = ph_map_slot(t->arena, &t->entries, pair(callee->number, to.node), to.fact);
    entry *entered = *known;
    if (!entered) {
        *known = entered = new_entry(t, false);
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
    ph_each(root, &t->roots)
        if (*root)
            ph_push(t->arena, &changed, *root);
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
static path_edge *next_edge(ph_tabulation *t)
{
    worklist *list = t->own.done_count < t->own.edges.count ? &t->own : &t->others;
    return list->done_count < list->edges.count ? list->edges.items[list->done_count++] : NULL;
}

bool ph_tabulate(ph_tabulation *t)
{
    path_edge *edge;
    while ((edge = next_edge(t)) &&
           (uint64_t)t->own.edges.count + t->others.edges.count <= t->client.budget) {
        edge->is_queued = false;
        t->origin = (origin){edge->entry, edge->shown.procedure, edge->function, edge, NULL, BY_STEP};
        t->client.step(t, &edge->shown, t->client.user);
    }
    if (t->client.functions)
        compute_values(t);
    bool is_complete = !edge;
    if (!is_complete)
        ph_diagnose(ph_program_diagnostics(ph_program_of(t->cx)), PH_ERROR,
                    "%s stopped at its budget of %llu facts, so its results are incomplete",
                    ph_current_pass(t->cx)->name, (unsigned long long)t->client.budget);
    return is_complete;
}

ph_path_edges ph_all_path_edges(const ph_tabulation *t)
{
    return t->all;
}
