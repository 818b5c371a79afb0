/* The calls in the inputs that inference cannot answer for: those whose operands come from outside the
 * program, or from nowhere that the flow graph shows. */
#include "inference.h"

/* A lookup of an unknown name is listed itself, and the uses of its result are not. */
static bool keeps_unknown(const flow_graph *g, const flow_edge *edge)
{
    bool is_lookup = edge->kind == EDGE_CONVERT && edge->from_view != edge->to_view &&
                     edge->to_view == AS_CLASS && edge->from_view == AS_NAME;
    bool joins_names = edge->kind == EDGE_CONVERT && edge->adds & (IN_CLASS_NAME | IN_RESOURCE_NAME);
    return !is_lookup && !joins_names && g->nodes.items[edge->from].is_in_input &&
           g->nodes.items[edge->to].is_in_input;
}

static const char *advice_for(uint32_t uses)
{
    return uses & BUNDLE ? "is given the name of a bundle that phial cannot tell; add a glob for the files "
                           "of each bundle that it may be"
           : uses & RESOURCE ? "is given the name of a resource that phial cannot tell; add a glob for each "
                               "resource that it may be"
                             : "is given a class or a name that phial cannot tell; add an entry for each "
                               "class that it may be";
}

static void leave_lookup(inference *in, ph_open_call call)
{
    const ph_reflective_api *api = call.api;
    bool reads_stream = api->search == PH_SEARCH_DATA && api->registration == PH_REGISTER_SERIALIZATION;

    ph_text text = {&in->registrar.metadata->arena};
    ph_put_short_api(&text, api);
    ph_put_format(&text, " %s",
                  reads_stream ? "reads classes that the stream names; add \"serializable\" for any that the "
                                 "program neither writes nor casts to"
                  : api->search == PH_SEARCH_PROXY ? "is given interfaces that phial cannot tell; add a "
                                                     "\"proxy\" entry for each list that they may be"
                  : api->search == PH_SEARCH_DATA
                      ? "makes lookups inside the JDK; add an entry for each class that its data names"
                      : advice_for(api->search == PH_SEARCH_BUNDLE     ? BUNDLE
                                   : api->search == PH_SEARCH_RESOURCE ? RESOURCE
                                                                       : 0));
    ph_leave_to_user(in->registrar.metadata, call.method, call.line, ph_text_chars(&text));
}

static bool is_any_edge(const flow_graph *g, const flow_edge *edge)
{
    return true;
}

/* The results of lookups count as sources, so that a call is not listed for the fault of an earlier one. */
static ph_bitset nodes_with_source(inference *in)
{
    flow_ids starts = {0};
    ph_each(source, &in->flow.sources)
        if (source->kind != SOURCE_CAST && source->kind != SOURCE_RESULT)
            ph_push(in->arena, &starts, source->node);
    ph_each(node, &in->flow.found_by_name)
        ph_push(in->arena, &starts, *node);
    ph_each(node, &in->flow.handled_methods)
        ph_push(in->arena, &starts, *node);
    return ph_flow_forward(&in->flow, starts, is_any_edge);
}

static void leave_library_call(inference *in, const flow_operand *operand)
{
    const flow_node *parameter = &in->flow.nodes.items[operand->parameter];
    uint32_t uses = parameter->uses[DIRECTLY][AS_NAME] & (QUERIED | RESOURCE | BUNDLE);
    if (uses && parameter->views == 1 << AS_NAME)
        ph_leave_to_user(
            in->registrar.metadata, operand->method, operand->line,
            REASON(in, "%s %s", ph_short_method_name(in->arena, operand->callee), advice_for(uses)));
}

void ph_list_left_calls(inference *in)
{
    ph_each(source, &in->flow.sources)
        if (source->kind == SOURCE_PATTERN && ph_is_own(&in->flow, source->method->owner) &&
            !(source->like && source->like->has_match))
            ph_push(in->arena, &in->flow.unknown, source->node);
    ph_bitset unknown = ph_flow_forward(&in->flow, in->flow.unknown, keeps_unknown);
    const ph_metadata *metadata = in->registrar.metadata;
    ph_bitset explained = metadata->open_calls.count ? nodes_with_source(in) : unknown;
    ph_each(operand, &in->flow.operands) {
        bool is_unknown = ph_bitset_has(unknown, operand->node);
        if (operand->api && (is_unknown || operand->is_list || operand->api->search == PH_SEARCH_DATA ||
                             !ph_bitset_has(explained, operand->node)))
            leave_lookup(in, (ph_open_call){operand->method, operand->line, operand->api});
        else if (!operand->api && is_unknown)
            leave_library_call(in, operand);
    }
    ph_each(call, &metadata->open_calls)
        if (!ph_is_reachable(in->calls, call->method) && ph_is_own(&in->flow, call->method->owner))
            leave_lookup(in, *call);
}
