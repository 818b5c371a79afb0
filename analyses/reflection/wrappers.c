/* The records of calls to wrappers. */
#include "resolving.h"

const ph_wrapper *ph_wrapper_called(ph_query *q, const ph_survey *survey, const ph_method_ref *callee)
{
    /* Under a name and a signature stands any wrapper that has them, which spares resolving most calls. */
    if (!callee || !ph_map_get(&survey->wrappers, (uintptr_t)callee->name, (uintptr_t)callee->signature))
        return NULL;
    const ph_method *resolved = ph_present_method(q->finder.program, callee, q->arena);
    return resolved ? ph_map_get(&survey->wrappers, (uintptr_t)resolved, 0) : NULL;
}

static bool have_same_methods(const ph_call_chain *a, const ph_call_chain *b)
{
    for (; a && b && a->method == b->method && a->api == b->api; a = a->next)
        b = b->next;
    return !a && !b;
}

static ph_via methods_of(const ph_call_chain *chain, ph_arena *arena)
{
    PH_VECTOR(const ph_method *) methods = {0};
    for (; chain; chain = chain->next)
        ph_push(arena, &methods, chain->method);
    return (ph_via){methods.items, methods.count};
}

/* One record stands for all chains through the same methods. */
static ph_reflective_call resolve_chain(ph_query *q, const ph_survey *survey, const ph_ir *ir, ph_value v,
                                        const ph_wrapper *wrapper, const ph_call_chain *first)
{
    ph_reflective_call call = {first->api, ph_bci(ir, v), ph_line_of(ir, v), PH_CALL_UNRESOLVED,
                               .via = methods_of(first, q->arena)};
    ph_scenarios all = {0};
    const char *gap = NULL;
    bool has_run_out = false;
    ph_omissions omissions = {&survey->omitted};
    ph_each(chain, &wrapper->chains) {
        ph_scenarios operands = {0};
        q->steps_left = ph_steps_for_chain(q);
        if (have_same_methods(*chain, first) &&
            !ph_follow_chain(q, ir, &(ph_call_chain){ir->method, call.bci, *chain, first->api},
                             PH_FROM_CALLERS, &operands, &omissions)) {
            gap = "work budget spent";
            has_run_out = true;
            continue;
        }
        ph_each(scenario, &operands)
            ph_push(q->arena, &all, *scenario);
    }
    if (!gap && omissions.are_reached)
        gap = "wrapper with recursion or too many routes";
    ph_resolve_call(q, ir->method, &call, all.items, all.count);
    if (gap && !call.reason.cause) {
        call.status = call.values.count ? PH_CALL_PARTIAL : PH_CALL_UNRESOLVED;
        call.reason = (ph_reason){gap, .is_past_budget = has_run_out};
    }
    call.is_beyond_strict = q->explains && call.status == PH_CALL_RESOLVED;
    return call;
}

static ph_reflective_call resolve_within_budget(ph_query *q, const ph_survey *survey, const ph_ir *ir,
                                                ph_value v, const ph_wrapper *wrapper,
                                                const ph_call_chain *first)
{
    ph_reflective_call best = resolve_chain(q, survey, ir, v, wrapper, first);
    while ((best.reason.is_past_budget || (best.reason.cause && *q->has_run_out)) &&
           (q = ph_cheaper_query(q))) {
        ph_reflective_call call = resolve_chain(q, survey, ir, v, wrapper, first);
        ph_keep_better(&best, &call);
    }
    return best;
}

static void insert_by_bci(ph_reflective_calls *calls, ph_reflective_call call, ph_arena *arena)
{
    ph_push(arena, calls, call);
    ph_reflective_call *at = &ph_last(calls);
    for (; at > calls->items && at[-1].bci > call.bci; at--)
        *at = at[-1];
    *at = call;
}

void ph_add_wrapped_calls(ph_context *cx, const ph_survey *survey, ph_query *q, ph_reflective_calls *calls)
{
    const ph_ir *ir = ph_ir_of(cx);

    if (!ph_map_get(&survey->callers, (uintptr_t)ir->method, 0))
        return;

    q->has_run_out = ph_new(q->arena, bool, 1);
    ph_bitset done = ph_bitset_new(q->arena, UINT16_MAX + 1);
    ph_each_instruction(v, ir) {
        const ph_wrapper *wrapper = ph_wrapper_called(q, survey, ph_callee(ir, v));
        if (!wrapper || ph_method_of(ir, v) != ir->method || !ph_bitset_add(done, ph_bci(ir, v)))
            continue;
        ph_each(chain, &wrapper->chains) {
            const ph_call_chain *const *first = wrapper->chains.items;
            while (!have_same_methods(*first, *chain))
                first++;
            if (first == chain)
                insert_by_bci(calls, resolve_within_budget(q, survey, ir, v, wrapper, *chain), q->arena);
        }
    }
}
