/* A call *aborts* if it may keep what follows it from running, because the user's own code throws or exits
 * within it, as a check of arguments does. Such a call is a branch (Sinha, Harrold and Rothermel, 2001).
 *
 * Each `throw` is followed up the call graph until a handler takes it. */
#include "domain.h"
#include <phial/hierarchy.h>

/* An exception that leaves an instruction. The type is NULL for an exit. */
typedef struct escape {
    const ph_procedure *procedure;
    ph_value at;
    const ph_type *type;
} escape;

bool ph_dep_exits(const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    return callee && ph_method_has_trait(callee->owner, callee->name, PH_METHOD_EXITS);
}

/* A handler for everything is mostly a `finally`, which throws again. */
static bool is_selective(const analysis *a, const ph_type *catch_type)
{
    return catch_type && catch_type != a->common->throwable;
}

/* NULL if it only passes on what such a handler caught. */
static const ph_type *type_thrown_by(const analysis *a, const ph_ir *ir, ph_value athrow)
{
    ph_value v = ph_arg(ir, athrow, 0);
    v = ph_op(ir, v) == PH_PHI ? ph_arg(ir, v, 0) : v;
    if (ph_op(ir, v) == PH_CATCH) {
        const ph_type *caught = ph_label_of(ir, ph_edge_of(ir, v)).catch_type;
        return is_selective(a, caught) ? caught : NULL;
    }
    const ph_type *type = ph_callee(ir, v) ? ph_callee(ir, v)->signature->result : ph_named_type(ir, v);
    return type && v == ph_arg(ir, athrow, 0) ? type : a->common->throwable;
}

static bool is_caught(const analysis *a, escape e)
{
    const ph_ir *ir = e.procedure->ir;
    for (ph_value caught = 0; e.type && (caught = ph_next_exception(ir, e.at, caught));) {
        const ph_type *type = ph_label_of(ir, ph_edge_of(ir, caught)).catch_type;
        if (is_selective(a, type) && ph_is_subtype(a->program, e.type, type) == PH_YES)
            return true;
    }
    return false;
}

void ph_dep_find_aborts(analysis *a)
{
    PH_VECTOR(escape) pending = {0};
    ph_procedures own = ph_all_procedures(a->supergraph, ph_is_own_method);
    ph_each(procedure, &own) {
        const ph_ir *ir = (*procedure)->ir;
        ph_each_instruction(v, ir) {
            const ph_type *type = ph_op(ir, v) == PH_ATHROW ? type_thrown_by(a, ir, v) : NULL;
            if (type || ph_dep_exits(ir, v))
                ph_push(a->arena, &pending, (escape){*procedure, v, type});
        }
    }
    ph_map followed = {0};
    while (pending.count) {
        escape e = ph_pop(&pending);
        if (is_caught(a, e) || !ph_is_own_method(e.procedure->method))
            continue;
        ph_map_add(a->arena, &a->aborts, (uintptr_t)e.procedure, e.at);
        if (!ph_map_add(a->arena, &followed, (uintptr_t)e.procedure, (uintptr_t)e.type))
            continue;
        ph_each(caller, &ph_callers_of(a->supergraph, e.procedure)->calls)
            ph_push(a->arena, &pending, (escape){caller->procedure, caller->at, e.type});
    }
}

bool ph_dep_aborts(const procedure_graph *g, ph_value v)
{
    return ph_has(g->ir, v, PH_IS_CALL) && ph_map_get(&g->analysis->aborts, (uintptr_t)g->procedure, v);
}
