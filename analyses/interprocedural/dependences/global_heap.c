/* Static fields have no holder, and the objects of a container come from code that is not seen. For those,
 * and for a field whose paths have become too many or too long, a fact goes straight from a store to all
 * loads of the field. That forgets the order of instructions and the calls so far, and loses no flow. */
#include "domain.h"
#include <phial/class_index.h>

/* The more facts there are in all, the fewer one selector may have: their product stays below this. */
static const uint64_t MOST_FACT_PRODUCT = 40000000;

/* With more paths that begin with it, a selector is part of a recursive structure. */
enum { MOST_PATHS = 32 };

typedef struct access {
    procedure_graph *graph;
    const dependence *dependence;
} access;

struct access_list {
    PH_VECTOR(access) all;
};

static void add_accesses(analysis *a, selector *s, const ph_procedure *procedure)
{
    procedure_graph *g = procedure ? ph_dep_graph_of(a, procedure) : NULL;
    for (uint32_t i = 0; g && i < g->dependences.count; i++)
        if (g->dependences.items[i].selector == s)
            ph_push(a->arena, &s->accesses->all, (access){g, &g->dependences.items[i]});
}

static const struct access_list *accesses_of(analysis *a, selector *s)
{
    if (s->accesses)
        return s->accesses;
    s->accesses = ph_new(a->arena, struct access_list, 1);
    ph_procedures own =
        s->is_attribute ? ph_all_procedures(a->supergraph, ph_is_own_method) : (ph_procedures){0};
    ph_each(procedure, &own)
        add_accesses(a, s, *procedure);
    ph_mentions mentions = s->is_attribute ? (ph_mentions){0} : ph_mentions_of_field(a->cx, s->key);
    ph_each(mention, &mentions)
        if ((mention == mentions.items || mention[-1].in != mention->in) &&
            !ph_dep_is_left_out(a, mention->in->owner))
            add_accesses(a, s, ph_procedure_of(a->supergraph, mention->in));
    return s->accesses;
}

static ph_points_to_set objects_at(analysis *a, const procedure_graph *g, ph_value v)
{
    return ph_points_to(ph_need_call_graph(a->cx), ph_context_with(a->cx, g->ir), v);
}

static bool may_access(analysis *a, const access *one, const ph_points_to_set *holders)
{
    uint32_t base = one->dependence->kind == LOADS ? one->dependence->from : one->dependence->to;
    if (!holders || !base || base >= one->graph->ir->value_count)
        return true;
    ph_points_to_set bases = objects_at(a, one->graph, base);
    return ph_may_alias(holders, &bases);
}

/* Only one request at a time sets the attributes of a session. */
static bool is_overwritten(const access *one)
{
    const dependence *d = one->dependence;
    return d->selector->is_attribute && d->kind == LOADS &&
           ph_dep_validity(one->graph, (fact){0}, d->at, d->from, d->selector) == IS_OVERWRITTEN;
}

void ph_dep_publish(analysis *a, fact f, ph_value at, const procedure_graph *holder, ph_value v)
{
    const access_path *path = f.path;
    holder = a->has_points_to ? holder : NULL;
    f = (fact){path, f.labels, AT_ANY_TIME, .data = f.data};
    if (!ph_map_add(a->arena, &a->published, ph_dep_intern(a, f),
                    holder ? (uintptr_t)&holder->nodes.items[v] : 0))
        return;
    ph_points_to_set holders = holder ? objects_at(a, holder, v) : (ph_points_to_set){0};
    f.path = path->rest;
    ph_each(one, &accesses_of(a, path->first)->all) {
        const dependence *d = one->dependence;
        bool is_load = d->kind == LOADS;
        uint32_t to = is_load ? d->to : d->from;
        f.seeks_origin = !is_load;
        if ((!is_load && !path->is_reversed) || (!f.path && is_load == a->problem.is_backward) ||
            !ph_dep_may_hold(a, one->graph->nodes.items[to].type, f) || is_overwritten(one) ||
            !may_access(a, one, holder ? &holders : NULL))
            continue;
        if (!f.path && a->problem.moves)
            a->problem.moves(one->graph->procedure, d->at, a->problem.user);
        ph_jump(a->tabulation, one->graph->procedure, (ph_transition){to, ph_dep_intern(a, f), at});
    }
}

static bool is_saturated(analysis *a, selector *s, bool is_own)
{
    bool is_of_library = s->kind == FIELD ? !ph_is_own_code(((const ph_field *)s->key)->owner) : !is_own;
    s->fact_count++;
    return is_of_library
               ? ph_dep_is_coarse(a, false)
               : a->fact_count > MOST_PRECISE_OWN_FACTS && s->fact_count * a->fact_count > MOST_FACT_PRODUCT;
}

/* A full slice that has come this far has most lines of the program, and gains little from finer paths. */
static bool reaches_nearly_all(const analysis *a)
{
    return a->problem.follows & PH_CONTROLS && ph_dep_is_coarse(a, true);
}

/* Going forward, an element that holds the data can stand for it, since all that is loaded from data is data.
 * Going backward, NESTED stands for all that is within. */
static const access_path *flattened(analysis *a, const access_path *path)
{
    for (const access_path *part = path; part; part = part->rest)
        if (part->first->kind == FIELD || part->first->is_attribute)
            return path;
    bool is_backward = a->problem.is_backward;
    const access_path *within =
        ph_dep_prepend(a, ph_dep_selector(a, is_backward ? NESTED : ELEMENT, NULL, 0), is_backward, NULL);
    bool is_of_callback = path->first->kind == ARGUMENT || path->first->kind == CALLBACK_RESULT ||
                          path->first->kind == CALLBACK_EXCEPTION;
    if (path->first->kind == CAPTURE || (is_of_callback && !(is_backward && reaches_nearly_all(a))))
        within = ph_dep_prepend(a, path->first, path->is_reversed, path->rest ? within : NULL);
    else if (!path->rest && path->first->kind != NESTED && !is_backward)
        return path;
    return ph_dep_held_by(a, within, path->holder);
}

/* For a path without fields: NESTED stands for all but its last selector, captures too. */
static const access_path *merged(analysis *a, const access_path *path)
{
    bool is_reversed = false;
    const access_path *last = path;
    for (; last->rest && last->first->kind != ANY_FIELD; last = last->rest)
        is_reversed |= last->is_reversed;
    return last == path
               ? path
               : ph_dep_held_by(a, ph_dep_prepend(a, ph_dep_selector(a, NESTED, NULL, 0), is_reversed, last),
                                path->holder);
}

/* The path from its first field on, or from its last, which spares the facts for all fields between. */
static const access_path *part_with_field(const access_path *path, bool takes_last)
{
    const access_path *found = NULL;
    for (; path && (takes_last || !found); path = path->rest)
        found = path->first->kind == FIELD ? path : found;
    return found;
}

bool ph_dep_limit(analysis *a, const ph_method *in, fact *f, ph_value at)
{
    bool is_own = ph_is_own_code(in->owner);
    a->fact_count++;
    a->own_fact_count += is_own;
    if (!f->path)
        return true;
    bool is_coarse = ph_dep_is_coarse(a, is_own);
    if (is_coarse && !is_own && f->path->first->kind == ANY_FIELD && !f->path->first->key)
        return false;
    if (is_coarse)
        *f = (fact){is_own && !a->problem.is_backward && !reaches_nearly_all(a) ? f->path
                                                                                : flattened(a, f->path),
                    f->labels,
                    AT_ANY_TIME,
                    0,
                    f->seeks_origin,
                    f->data ? TEXT_DATA : ANY_DATA};
    const access_path *path = f->path;
    bool merges =
        is_saturated(a, path->first, is_own) || (path->length > 2 && path->first->path_count > MOST_PATHS);
    const access_path *field =
        merges || path->length > MOST_PATH_LENGTH ? part_with_field(path, ph_dep_is_coarse(a, true)) : NULL;
    if (field) {
        f->path = field;
        ph_dep_publish(a, *f, at, NULL, 0);
        return false;
    }
    if (path->length > MOST_PATH_LENGTH && path->first->kind == ANY_FIELD)
        f->path = path->rest;
    else if (path->length > (merges ? 2 : MOST_PATH_LENGTH))
        f->path = merged(a, path);
    else if (merges && !path->first->is_attribute &&
             (path->first->kind == INDEX || path->first->kind == KEYED))
        f->path = ph_dep_held_by(
            a, ph_dep_prepend(a, ph_dep_selector(a, ELEMENT, NULL, 0), path->is_reversed, path->rest),
            path->holder);
    return true;
}
