/* Static fields have no holder, and the objects of a container come from code that is not seen. For those, and for a
 * field whose paths have become too many or too long, a fact goes straight from a store to all loads of the field. That
 * forgets the order of instructions and the calls so far, and loses no flow. */
#include "domain.h"
#include <phial/class_index.h>

/* The more facts there are in all, the fewer one selector may have: their product stays below this. */
static const uint64_t MOST_FACT_PRODUCT = 40000000;
/* Past so many facts, new ones forget their time, which merges many. */
enum { MOST_FACTS_WITH_TIME = 300000 };

typedef struct access {
    const procedure_graph *graph;
    const dependence *dependence;
} access;

struct access_list {
    PH_VECTOR(access) all;
};

static const struct access_list *accesses_of(analysis *a, selector *field)
{
    if (field->accesses)
        return field->accesses;
    field->accesses = ph_new(a->arena, struct access_list, 1);
    ph_mentions mentions = ph_mentions_of_field(a->cx, field->key);
    ph_each(mention, &mentions) {
        const ph_procedure *procedure = mention > mentions.items && mention[-1].in == mention->in ? NULL : ph_procedure_of(a->supergraph, mention->in);
        const procedure_graph *g = procedure ? ph_dep_graph_of(a, procedure) : NULL;
        for (uint32_t i = 0; g && i < g->dependences.count; i++)
            if (g->dependences.items[i].selector == field)
                ph_push(a->arena, &field->accesses->all, (access){g, &g->dependences.items[i]});
    }
    return field->accesses;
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

bool ph_dep_publish(analysis *a, fact f, ph_value at, const procedure_graph *holder, ph_value v)
{
    const access_path *path = f.path;
    while (path && path->first->kind != FIELD)
        path = path->rest;
    if (!path)
        return false;
    holder = path == f.path && ph_option_of(a->cx, &ph_callgraph_pass, "algorithm")->number == PH_POINTS_TO ? holder : NULL;
    f = (fact){path, f.labels, AT_ANY_TIME, .is_string = f.is_string};
    if (!ph_map_add(a->arena, &a->published, ph_dep_intern(a, f), holder ? (uintptr_t)&holder->nodes.items[v] : 0))
        return true;
    ph_points_to_set holders = holder ? objects_at(a, holder, v) : (ph_points_to_set){0};
    f.path = path->rest;
    ph_each(one, &accesses_of(a, path->first)->all) {
        const dependence *d = one->dependence;
        bool is_load = d->kind == LOADS;
        uint32_t to = is_load ? d->to : d->from;
        f.seeks_origin = !is_load;
        if ((!is_load && !path->is_reversed) || (!f.path && is_load == a->problem.is_backward) ||
            !ph_dep_may_hold(a, one->graph->nodes.items[to].type, f) || !may_access(a, one, holder ? &holders : NULL))
            continue;
        if (!f.path && a->problem.moves)
            a->problem.moves(one->graph->procedure, d->at, a->problem.user);
        ph_jump(a->tabulation, one->graph->procedure, (ph_transition){to, ph_dep_intern(a, f), at});
    }
    return true;
}

bool ph_dep_limit(analysis *a, fact *f, ph_value at)
{
    a->fact_count++;
    if (!f->path)
        return true;
    if (a->fact_count > MOST_FACTS_WITH_TIME && f->since != NOT_YET)
        f->since = AT_ANY_TIME;
    selector *first = f->path->first;
    bool is_saturated = ++first->fact_count * a->fact_count > MOST_FACT_PRODUCT;
    if ((is_saturated || f->path->length > MOST_PATH_LENGTH) && ph_dep_publish(a, *f, at, NULL, 0))
        return false;
    if (f->path->length > MOST_PATH_LENGTH)
        f->path = f->path->rest;
    else if (is_saturated && (first->kind == INDEX || first->kind == KEYED))
        f->path = ph_dep_prepend(a, ph_dep_selector(a, ELEMENT, NULL, 0), f->path->is_reversed, f->path->rest);
    return true;
}
