/* What a fact comes to across one dependence. The data itself moves only in the direction of the problem. An
 * object that holds it moves with the flow, and against it while its origin is sought. */
#include "domain.h"

static void add(fact_list *out, fact f, const access_path *path, bool seeks_origin)
{
    f.path = path;
    f.seeks_origin = path && seeks_origin;
    f.returned_by = 0;
    out->items[out->count++] = f;
}

static validity validity_at(procedure_graph *g, const dependence *d, fact f, uint32_t base, const selector *s)
{
    if (d->is_timeless)
        return HOLDS;
    return g ? ph_dep_validity(g, f, d->at, base, s) : f.since == NOT_YET ? HOLDS_ELSEWHERE : HOLDS;
}

/* Takes the first selector off. NESTED on either side stands for any number of them. `ends` says whether the
 * data itself may come out. */
static void take_off(analysis *a, procedure_graph *g, const dependence *d, fact f, bool is_load, bool ends,
                     fact_list *out)
{
    if (!ph_dep_matches(f.path->first, d->selector) || (d->needs_field && !f.path->has_field))
        return;
    validity state = validity_at(g, d, f, is_load ? d->from : d->to, d->selector);
    if (state == IS_OVERWRITTEN && ends)
        return;
    if (d->is_timeless)
        f.since = AT_ANY_TIME;
    for (const access_path *path = f.path; path && (is_load || path->is_reversed); path = path->rest) {
        if (path->first->kind == NESTED)
            add(out, f, ph_dep_held_by(a, path, NULL), !is_load);
        if (path->rest || (ends && state == HOLDS))
            add(out, f, path->rest, !is_load);
        if (d->selector->kind != NESTED || !path->rest || !is_within(path->rest->first))
            break;
    }
}

/* Going forward, an object that is put into another is there only from then on. */
static uint32_t time_of_new_path(analysis *a, procedure_graph *g, const dependence *d, fact f, bool is_store)
{
    if (d->is_timeless)
        return AT_ANY_TIME;
    if (!f.path)
        return d->at;
    bool is_later = g && is_store && !a->problem.is_backward && f.since < DURING_CALL &&
                    ph_dep_precedes(g, f.since, d->at) &&
                    (f.since == SINCE_ENTRY || !ph_dep_precedes(g, d->at, f.since));
    return is_later ? d->at : f.since;
}

static void put_on(analysis *a, procedure_graph *g, const dependence *d, fact f, bool is_store,
                   fact_list *out)
{
    if (d->needs_field && !(f.path && f.path->has_field))
        return;
    f.since = time_of_new_path(a, g, d, f, is_store) & NOT_YET;
    const access_path *path = ph_dep_prepend(a, d->selector, !is_store, f.path);
    add(out, f, g ? ph_dep_held_by(a, path, g->nodes.items[is_store ? d->to : d->from].type) : path, true);
}

/* A copy may move the elements, so their indices are forgotten. */
static const access_path *copied(analysis *a, const access_path *path)
{
    return path->first->kind == INDEX
               ? ph_dep_prepend(a, ph_dep_selector(a, ELEMENT, NULL, 0), path->is_reversed, path->rest)
               : ph_dep_held_by(a, path, NULL);
}

/* It is a load and a store of whatever selector the path begins with. */
static void copy(analysis *a, procedure_graph *g, const dependence *d, fact f, bool is_with_flow,
                 fact_list *out)
{
    bool is_in_direction = is_with_flow != a->problem.is_backward;
    validity state = validity_at(g, d, f, is_with_flow ? d->from : d->to, f.path->first);
    if (is_in_direction ? state == IS_OVERWRITTEN || (state != HOLDS && !is_deep(f.path)) : !is_deep(f.path))
        return;
    if (is_in_direction && !is_deep(f.path) && f.since != AT_ANY_TIME)
        f.since = d->at & NOT_YET;
    add(out, f, copied(a, f.path), true);
}

static const access_path *viewed(analysis *a, const dependence *d, const access_path *path)
{
    return path && d->is_view ? ph_dep_held_by(a, path, NULL) : path;
}

static void derive(const dependence *d, fact f, fact_list *out)
{
    add(out,
        (fact){.labels = (f.labels | d->gained) & ~d->lost,
               .data = f.data && !d->builds_object ? TEXT_DATA : ANY_DATA,
               .context = f.context},
        NULL, false);
}

void ph_dep_with_flow(analysis *a, procedure_graph *g, const dependence *d, fact f, fact_list *out)
{
    bool is_forward = !a->problem.is_backward;
    if (f.seeks_origin || (!f.path && !is_forward))
        return;
    if (d->kind == ASSIGNS) {
        bool is_returned = g && f.path && is_forward && d->at && ph_op(g->ir, d->at) == PH_RETURN;
        if (!is_returned || ph_dep_validity(g, f, d->at, d->from, f.path->first) != IS_OVERWRITTEN)
            add(out, f, viewed(a, d, f.path), false);
    } else if (d->kind == STORES) {
        put_on(a, g, d, f, true, out);
    } else if (f.path && d->kind == LOADS) {
        take_off(a, g, d, f, true, is_forward, out);
    } else if (f.path && d->kind == COPIES) {
        copy(a, g, d, f, true, out);
    } else if (!f.path && d->kind < ASSIGNS && !(f.data == STRING_DATA && d->kind == PH_DEREFERENCED) &&
               !(f.labels & a->problem.identity_labels)) {
        derive(d, f, out);
    }
}

void ph_dep_against_flow(analysis *a, procedure_graph *g, const dependence *d, fact f, fact_list *out)
{
    bool is_backward = a->problem.is_backward;
    if (f.path && !f.seeks_origin) {
        if (f.path->is_reversed && d->kind == STORES)
            take_off(a, g, d, f, false, is_backward, out);
        else if (f.path->is_reversed && d->kind == COPIES)
            copy(a, g, d, f, false, out);
    } else if (f.path || is_backward) {
        if (d->kind == ASSIGNS && !(d->is_one_way && f.path && (!is_backward || f.path->rest)))
            add(out, f, viewed(a, d, f.path), true);
        else if (d->kind == LOADS)
            put_on(a, g, d, f, false, out);
        else if (!f.path && d->kind < ASSIGNS)
            derive(d, f, out);
    }
}
