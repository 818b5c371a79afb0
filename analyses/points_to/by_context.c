/* The calls and the code of a method in one of its contexts. */
#include "questions.h"
#include <phial/rewriter.h>

const reached *ph_cg_reached_in(const engine *e, const ph_method *method, const ph_calling_context *context)
{
    const reached *plain = ph_cg_reached(e, method);
    return !plain ? NULL : context ? ph_cg_clone_in(e, plain, context) : plain->is_called ? plain : NULL;
}

ph_calling_contexts ph_contexts_of(const ph_call_graph *graph, ph_context *cx, const ph_method *method)
{
    ph_calling_contexts all = {0};
    ph_cg_each_context(m, ph_cg_solution_of(graph, cx), method)
        ph_push(ph_arena_of(cx), &all, m->context);
    /* The clones are listed from the newest on. */
    for (uint32_t i = all.count && !all.items[0], k = all.count; i + 1 < k; i++) {
        const ph_calling_context *later = all.items[i];
        all.items[i] = all.items[--k];
        all.items[k] = later;
    }
    return all;
}

void ph_cg_add_callees(const site *s, ph_map *seen, reached_list *callees, ph_arena *arena)
{
    PH_VECTOR(const site *) pending = {0};
    for (ph_push(arena, &pending, s); pending.count;) {
        s = ph_pop(&pending);
        ph_cg_each(i, s->callees)
            if (ph_map_add(arena, seen, (uintptr_t)ph_cg_member(s->callees, i), 0))
                ph_push(arena, callees, ph_cg_member(s->callees, i));
        ph_cg_each(i, s->delegates)
            if (ph_map_add(arena, seen, (uintptr_t)ph_cg_member(s->delegates, i), 0))
                ph_push(arena, &pending, ph_cg_member(s->delegates, i));
    }
}

ph_methods_in_context ph_callees_in(const ph_call_graph *graph, ph_context *cx, const ph_call *call,
                                    const ph_calling_context *context)
{
    const engine *e = ph_cg_solution_of(graph, cx);
    const reached *caller = call->caller ? ph_cg_reached_in(e, call->caller, context) : NULL;
    const ph_calls *sites = !call->caller                               ? &e->roots
                            : !caller                                   ? &(ph_calls){0}
                            : ph_cg_depends_on_context(call) && context ? &caller->calls
                                                                        : &caller->plain->calls;
    int32_t serial = ~(int32_t)((const ph_call_node *)call - ph_parts_of(graph)->nodes);
    reached_list callees = {0};
    ph_map seen = {0};
    ph_each(one, sites) {
        const site *s = (const site *)*one;
        if (s->serial == serial && (!ph_cg_depends_on_context(call) || s->context == context))
            ph_cg_add_callees(s, &seen, &callees, ph_arena_of(cx));
    }
    ph_methods_in_context all = {0};
    ph_each(callee, &callees)
        ph_push(ph_arena_of(cx), &all, (ph_method_in_context){(*callee)->method, (*callee)->context});
    return all;
}

/* ---- Specialising ---- */

static const ph_type *only_class(const node *n)
{
    const ph_type *type = n->count && n->state != ANY_NUMBER ? ph_cg_object_in(n, 0)->allocation.type : NULL;
    for (uint32_t i = 0; type && i < n->count; i++) {
        const object *o = ph_cg_object_in(n, i);
        if (o->allocation.type != type || o->lambda || o->is_proxy || o->is_stand_in || o->is_any_array ||
            (type->sort == PH_TYPE_CLASS && type->loaded->flags & PH_ACC_ABSTRACT))
            return NULL;
    }
    return type;
}

static ph_argument argument_for(const node *n, ph_kind kind)
{
    ph_argument argument = {0};
    if (n && n->filter && n->state == ONE_NUMBER && !n->count)
        argument.constant.op = PH_NULL;
    else if (n && n->filter)
        argument.assumed = (ph_assumed_type){only_class(n), only_class(n) != NULL};
    else if (n && n->state == ONE_NUMBER)
        argument.constant = kind == PH_KIND_LONG ? (ph_constant){PH_LONG, {.integer = n->number}}
                                                 : ph_int_constant((int32_t)n->number);
    return argument;
}

const ph_ir *ph_ir_in_context(const ph_call_graph *graph, ph_context *cx, const ph_calling_context *context)
{
    const ph_method *method = ph_ir_of(cx) ? ph_ir_of(cx)->method : NULL;
    const reached *m = ph_cg_reached_in(ph_cg_solution_of(graph, cx), method, context);
    if (!m || !m->nodes)
        ph_give_up(cx, "ph_ir_in_context was given a context in which the current method is not reachable");
    const ph_ir *ir = ph_cached_ir(ph_reader_of(cx), method);
    ph_argument *arguments = ph_new(ph_arena_of(cx), ph_argument, m->parameter_count + 1U);
    for (uint32_t i = 0; i < m->parameter_count; i++)
        arguments[i] = argument_for(m->parameters[i], ph_kind_of(ir, 1 + i));
    ph_rewriter *r = ph_rewriter_new(ir, ph_arena_of(cx));
    ph_assume_arguments(r, arguments);
    ph_each_edge(edge, ir)
        if (ph_bitset_has(m->blocks, ir->edges[edge].from) && !ph_bitset_has(m->edges, edge))
            ph_remove_edge(r, edge);
    ph_error error;
    const ph_ir *specialized = ph_rewriter_finish(r, ph_arena_of(cx), &error);
    if (!specialized)
        ph_give_up(cx, "%s", error.cause);
    return specialized;
}
