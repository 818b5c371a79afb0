/* The tabulation solver matches returns with calls, but takes the callees of a call to be the same for all
 * callers. In
 *
 *     String apply(Step step, String text) { return step.run(text); }
 *     apply(mask, secret);  apply(echo, "open");
 *
 * the secret would get to the `run` of `echo`. So within the inputs, a fact also bears the context that
 * points-to analysis has given its procedure, and goes only to the callees in that context. */
#include "domain.h"

enum { MOST_CONTEXTS = 16 }; /* that one call leads to; more are merged */

static const ph_method_in_context *interned(analysis *a, ph_method_in_context one)
{
    ph_method_in_context *known =
        ph_map_ensure(a->arena, &a->contexts, (uintptr_t)one.method, (uintptr_t)one.context, sizeof *known);
    *known = one;
    return known;
}

/* A context_list by callee. */
static const ph_map *callees_of(analysis *a, const ph_call *made, const ph_method_in_context *caller)
{
    ph_map *callees = ph_map_get(&a->contexts, (uintptr_t)made, (uintptr_t)caller);
    if (callees)
        return callees;
    callees = ph_map_ensure(a->arena, &a->contexts, (uintptr_t)made, (uintptr_t)caller, sizeof *callees);
    const ph_call_graph *graph = ph_need_call_graph(a->cx);
    const ph_calling_context *own = caller ? caller->context : NULL;
    ph_calling_contexts contexts =
        caller ? (ph_calling_contexts){&own, 1} : ph_contexts_of(graph, a->cx, made->caller);
    ph_each(context, &contexts) {
        ph_methods_in_context found = ph_callees_in(graph, a->cx, made, *context);
        ph_each(one, &found) {
            context_list *list = ph_map_ensure(a->arena, callees, (uintptr_t)one->method, 0, sizeof *list);
            if (list->count <= MOST_CONTEXTS && !ph_contains(list, interned(a, *one)))
                ph_push(a->arena, list, interned(a, *one));
        }
    }
    return callees;
}

const context_list *ph_dep_contexts_of_callee(analysis *a, const call *c, const ph_call_edge *edge,
                                              const ph_method_in_context *caller)
{
    static const ph_method_in_context *const unknown = NULL;
    static const context_list any = {(const ph_method_in_context **)&unknown, 1};
    static const context_list none;
    if (c->is_timeless || !a->has_points_to || ph_dep_is_coarse(a, true) ||
        edge->call->kind > PH_CALLS_INTERFACE || (!caller && !ph_is_own_code(edge->callee->owner)))
        return &any;
    const context_list *found = ph_map_get(callees_of(a, edge->call, caller), (uintptr_t)edge->callee, 0);
    return !found                                                                 ? &none
           : found->count > MOST_CONTEXTS || !ph_is_own_code(edge->callee->owner) ? &any
                                                                                  : found;
}
