/* Why an object is in a set. When it is asked to, the solver notes for each node and object the node from
 * which the object first came, and for each object the node at which it escaped. Following those back is a
 * path. */
#include "questions.h"

typedef struct namer {
    const engine *e;
    ph_arena *arena;
    ph_map steps; /* a zeroed one for each node of the path */
} namer;

/* Several values may share a node, and the first is the one that defines it. */
static void name(namer *n, const node *named, ph_flow_step step)
{
    ph_flow_step *known = named ? ph_map_get(&n->steps, (uintptr_t)named, 0) : NULL;
    if (known && !known->method && !known->field && !known->holder)
        *known = step;
}

static void name_places(namer *n)
{
    ph_each(o, &n->e->explanations->objects) {
        name(n, (*o)->elements, (ph_flow_step){PH_STEP_ELEMENT, .holder = &(*o)->allocation});
        ph_each(own, &(*o)->fields)
            name(n, own->contents, (ph_flow_step){PH_STEP_FIELD, .field = own->field, &(*o)->allocation});
    }
    ph_each(facts, &n->e->explanations->fields)
        name(n, (*facts)->shared, (ph_flow_step){PH_STEP_FIELD, .field = (*facts)->field});
}

static void name_values(namer *n, const ph_method *method)
{
    ph_cg_each_context(m, n->e, method) {
        for (ph_value v = 1; m->nodes && v < m->plain->value_count; v++)
            name(n, m->nodes[v], (ph_flow_step){PH_STEP_VALUE, method, v, m->context});
        name(n, m->result, (ph_flow_step){PH_STEP_RESULT, method, 0, m->context});
    }
}

static bool holds(const node *n, const object *o)
{
    for (uint32_t i = 0; n && i < n->count; i++)
        if (ph_cg_object_in(n, i) == o)
            return true;
    return n && n->is_saturated && o->has_escaped;
}

static const node *node_that_holds(const engine *e, solved_values values, const object *o)
{
    ph_each(one, &values)
        ph_cg_each_context(m, e, one->method)
            if (m->nodes && holds(m->nodes[one->value], o))
                return m->nodes[one->value];
    return NULL;
}

typedef PH_VECTOR(const node *) node_list;

/* From the last node to the first. NULL stands for the escape. */
static node_list path_to(namer *n, const node *at, const object *o)
{
    const ph_map *sources = &n->e->explanations->sources;
    node_list path = {0};
    bool has_escaped = false;
    while (at) {
        ph_push(n->arena, &path, at);
        ph_map_ensure(n->arena, &n->steps, (uintptr_t)at, 0, sizeof(ph_flow_step));
        const node *source = ph_map_get(sources, (uintptr_t)at, (uintptr_t)o);
        if (!source && !has_escaped && o->has_escaped &&
            (at->is_open || at->is_saturated || at->is_leaking) && at != o->alone) {
            has_escaped = true;
            ph_push(n->arena, &path, NULL);
            source = ph_map_get(sources, 0, (uintptr_t)o);
        }
        at = source;
    }
    return path;
}

ph_flow ph_why_points_to(const ph_call_graph *graph, ph_context *cx, ph_value v, const ph_allocation *object_)
{
    namer n = {ph_cg_solution_of(graph, cx), ph_arena_of(cx)};
    if (!n.e->explanations)
        ph_give_up(cx, "ph_why_points_to needs the option callgraph.explain");
    const object *o = (const object *)object_;
    node_list path = path_to(&n, node_that_holds(n.e, ph_cg_solved_values(cx, v), o), o);
    name_places(&n);
    ph_methods methods = ph_reachable_methods(graph);
    ph_each(method, &methods)
        name_values(&n, *method);
    ph_flow flow = {0};
    while (path.count) {
        const node *at = ph_pop(&path);
        const ph_flow_step *step =
            at ? ph_map_get(&n.steps, (uintptr_t)at, 0) : &(ph_flow_step){PH_STEP_ESCAPE};
        if (!at || step->method || step->field || step->holder)
            ph_push(n.arena, &flow, *step);
    }
    return flow;
}
