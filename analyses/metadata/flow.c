/* The graph of flow.h, and the propagation of demands against its edges. */
#include "flow.h"
#include <phial/hierarchy.h>
#include <phial/jdk.h>

enum { ALL_VIEWS = (1 << VIEW_COUNT) - 1, CONTAINER = 1 << VIEW_COUNT, CLASSIFIED = CONTAINER << 1 };

static bool is_container_name(const char *name)
{
    return (ph_class_has_trait(name, PH_CLASS_HOLDS_OBJECTS) ||
            ph_class_has_trait(name, PH_CLASS_WRAPS_OBJECT)) &&
           !ph_is_listed(name, PH_ONE_OF("java/util/function/*", "java/util/Compara*"));
}

static uintptr_t classify(flow_graph *g, const ph_type *type)
{
    const ph_common_types *common = ph_common(ph_program_universe(g->program));
    if (type == common->string || ph_type_is(type, "java/lang/CharSequence"))
        return 1 << AS_NAME;
    if (type == common->object || type == common->serializable)
        return ALL_VIEWS;
    if (ph_class_has_trait(type->name, PH_CLASS_DESCRIBES_CLASS))
        return 1 << AS_CLASS;
    const ph_class *class_ = ph_load_if_present(g->program, type);
    ph_classes above = class_ ? ph_supertypes(class_, g->arena) : (ph_classes){0};
    ph_each(parent, &above)
        if (is_container_name((*parent)->type->name) || ph_type_is((*parent)->type, "java/lang/reflect/Type"))
            return ALL_VIEWS | CONTAINER;
    return 1 << AS_OBJECT;
}

static uintptr_t views_of(flow_graph *g, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    uintptr_t of_array = element == type ? 0 : CONTAINER | 1 << AS_OBJECT;
    if (element->sort != PH_TYPE_CLASS)
        return of_array;
    void **known = ph_map_slot(g->arena, &g->views, (uintptr_t)element, 0);
    if (!*known)
        *known = (void *)(classify(g, element) | CLASSIFIED);
    return (uintptr_t)*known | of_array;
}

bool ph_flow_is_container(flow_graph *g, const ph_type *type)
{
    return views_of(g, type) & CONTAINER;
}

flow_id ph_flow_new_node(flow_graph *g, const ph_type *type, const ph_class *owner)
{
    uintptr_t views = views_of(g, type);
    if (!views)
        return 0;
    ph_push(g->arena, &g->nodes,
            (flow_node){
                .views = views & ALL_VIEWS, views & CONTAINER, .is_in_input = owner && ph_is_own(g, owner)});
    return g->nodes.count - 1;
}

static flow_id member_node(flow_graph *g, const void *member, uint32_t number, const ph_type *type,
                           const ph_class *owner)
{
    void **known = ph_map_slot(g->arena, &g->members, (uintptr_t)member, number);
    if (!*known)
        *known = (void *)(uintptr_t)ph_flow_new_node(g, type, owner);
    return (flow_id)(uintptr_t)*known;
}

flow_id ph_flow_field(flow_graph *g, const ph_field *field)
{
    return member_node(g, field, 0, field->type, field->owner);
}

flow_id ph_flow_formal(flow_graph *g, const ph_method *method, uint32_t number)
{
    if (number > method->signature->parameter_count + (method->flags & PH_ACC_STATIC ? 0U : 1U))
        return 0;
    return member_node(g, method, number,
                       number                   ? ph_type_of_parameter(method, number)
                       : method->name[0] == '<' ? method->owner->type
                                                : method->signature->result,
                       method->owner);
}

static void enqueue(flow_graph *g, flow_id id)
{
    if (!g->nodes.items[id].is_queued)
        ph_push(g->arena, &g->queue, id);
    g->nodes.items[id].is_queued = true;
}

void ph_flow_add_edge(flow_graph *g, flow_edge edge)
{
    if (!edge.from || !edge.to || edge.from == edge.to)
        return;
    edge.next = g->nodes.items[edge.to].first_edge;
    g->nodes.items[edge.to].first_edge = g->edges.count;
    ph_push(g->arena, &g->edges, edge);
}

void ph_flow_demand(flow_graph *g, flow_id node, flow_reach reach, flow_view view, uint32_t uses,
                    const flow_sink *sink)
{
    flow_node *n = &g->nodes.items[node];
    if (!(n->views & 1 << view) || !(uses & ~n->uses[reach][view]))
        return;
    if (!n->sinks[view] && uses & ALL_USES)
        n->sinks[view] = sink;
    n->uses[reach][view] |= uses;
    for (flow_reach wider = reach + 1; wider < REACH_COUNT; wider++)
        n->uses[wider][view] |= uses & ALL_USES;
    enqueue(g, node);
}

/* ---- Aliases ---- */

/* An edge in the other direction carries the new contents back to where the container came from. */
void ph_flow_link_aliases(flow_graph *g)
{
    flow_ids written = {0};
    for (flow_id id = 1; id < g->nodes.count; id++)
        if (g->nodes.items[id].is_written)
            ph_push(g->arena, &written, id);
    flow_id first_new = g->edges.count;
    while (written.count) {
        flow_id id = ph_pop(&written);
        for (flow_id e = g->nodes.items[id].first_edge; e; e = g->edges.items[e].next) {
            flow_edge edge = g->edges.items[e];
            flow_node *origin = &g->nodes.items[edge.from];
            bool crosses_call = (edge.kind == EDGE_CALL && g->nodes.items[id].is_container) ||
                                (edge.kind == EDGE_RETURN && origin->is_container);
            if (e >= first_new || !(edge.kind == EDGE_COPY || edge.kind == EDGE_LOAD || crosses_call))
                continue;
            ph_flow_add_edge(
                g, (flow_edge){id, edge.from, .kind = edge.kind == EDGE_COPY ? EDGE_INSERT : EDGE_STORE});
            if (!origin->is_written)
                ph_push(g->arena, &written, edge.from);
            origin->is_written = true;
        }
    }
}

/* ---- Propagation ---- */

static void convert(flow_graph *g, const flow_edge *edge, const flow_node *to)
{
    for (flow_reach reach = 0; reach < REACH_COUNT; reach++) {
        uint32_t uses = to->uses[reach][edge->to_view];
        /* The classes that a binder goes on to are treated like the one that it started from. */
        bool goes_on = edge->from_view == edge->to_view && uses & (FIELD_TYPES | SIGNATURE_TYPES) &&
                       edge->keeps & FIELD_TYPES;
        uint32_t tested = edge->tests_directly ? to->uses[DIRECTLY][edge->to_view] : uses;
        uint32_t kept = goes_on ? uses : uses & edge->keeps;
        /* A class is asked for its name for many reasons, so no path through that is direct. */
        if (reach == DIRECTLY && edge->from_view != AS_NAME && edge->to_view == AS_NAME)
            kept &= ~(uint32_t)ALL_USES;
        ph_flow_demand(g, edge->from, reach, edge->from_view, kept | (tested & edge->tests ? edge->adds : 0),
                       to->sinks[edge->to_view]);
    }
}

/* If the callee returns its parameter, the argument flows to the result of this call alone. */
static void summarize(flow_graph *g, const flow_edge *call, flow_view from, uint32_t uses)
{
    for (flow_view to = 0; call->result && to < VIEW_COUNT; to++)
        if (uses & (uint32_t)RETURNED << to &&
            ph_map_add(g->arena, &g->summaries, call->from,
                       ((uintptr_t)call->result * VIEW_COUNT + from) * VIEW_COUNT + to)) {
            ph_flow_add_edge(g, (flow_edge){call->from, call->result, 0, EDGE_CONVERT, (uint8_t)from,
                                            (uint8_t)to, .keeps = UINT32_MAX});
            enqueue(g, call->result);
        }
}

static void pass_back(flow_graph *g, const flow_edge *edge, const flow_node *to, flow_view view)
{
    const flow_sink *sink = to->sinks[view];
    /* Any word could be taken for the beginning of a name, so that use passes no field and no container. */
    uint32_t kept = edge->kind == EDGE_LOAD || edge->kind == EDGE_STORE || edge->kind == EDGE_INSERT
                        ? ~(uint32_t)BEGINS_RESOURCE_NAME
                        : UINT32_MAX;
    switch (edge->kind) {
    case EDGE_CALL:
        summarize(g, edge, view, to->uses[DIRECTLY][view]);
        ph_flow_demand(g, edge->from, DIRECTLY, view, to->uses[DIRECTLY][view] & ALL_USES, sink);
        ph_flow_demand(g, edge->from, FROM_CALLER, view, to->uses[FROM_CALLER][view] & ALL_USES, sink);
        break;
    case EDGE_RETURN:
    case EDGE_LOAD:
        ph_flow_demand(g, edge->from, ANYHOW, view, to->uses[ANYHOW][view] & ALL_USES & kept, sink);
        break;
    case EDGE_STORE:
        ph_flow_demand(g, edge->from, FROM_CALLER, view, to->uses[ANYHOW][view] & ALL_USES & kept, sink);
        break;
    default:
        for (flow_reach reach = 0; reach < REACH_COUNT; reach++)
            ph_flow_demand(g, edge->from, reach, view, to->uses[reach][view] & kept, sink);
    }
}

static void visit(flow_graph *g, flow_node *to)
{
    to->is_queued = false;
    for (flow_id e = to->first_edge; e; e = g->edges.items[e].next) {
        flow_edge edge = g->edges.items[e];
        if (edge.kind == EDGE_CONVERT)
            convert(g, &edge, to);
        for (flow_view view = 0; edge.kind != EDGE_CONVERT && view < VIEW_COUNT; view++)
            if (to->uses[DIRECTLY][view] | to->uses[ANYHOW][view])
                pass_back(g, &edge, to, view);
    }
}

/* Breadth first, so that the sink which a reason names is a near one. */
void ph_flow_solve(flow_graph *g)
{
    while (g->queue.count) {
        flow_ids round = g->queue;
        g->queue = g->spare_queue;
        ph_each(id, &round)
            visit(g, &g->nodes.items[*id]);
        g->spare_queue = round;
        g->spare_queue.count = 0;
    }
}

ph_bitset ph_flow_forward(flow_graph *g, flow_ids starts,
                          bool (*follows)(const flow_graph *, const flow_edge *))
{
    ph_bitset reached = ph_bitset_new(g->arena, g->nodes.count);
    if (!starts.count)
        return reached;
    ph_arena scratch = {.allocator = g->arena->allocator};
    PH_VECTOR(ph_arc) arcs = {0};
    ph_each(start, &starts)
        ph_push(&scratch, &arcs, (ph_arc){0, *start});
    ph_each(edge, &g->edges)
        if (edge->from && follows(g, edge))
            ph_push(&scratch, &arcs, (ph_arc){edge->from, edge->to});
    ph_graph graph = ph_graph_of_arcs(&scratch, g->nodes.count, arcs.items, arcs.count);
    uint32_t *order = ph_new_uninitialized(&scratch, uint32_t, graph.node_count);
    ph_each_of(node, ((ph_span){order, ph_reverse_postorder(&scratch, &graph, 0, order)}))
        if (node)
            ph_bitset_add(reached, node);
    ph_arena_free(&scratch);
    return reached;
}
