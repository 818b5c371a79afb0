/* Reading a path back from a fact to its seed. A return leads into the callee, and the callee's entry then
 * leads back to the call that the return went to. */
#include "tabulation.h"

enum { MOST_FOLLOWED = 100000 }; /* path edges. Summaries can stand for paths of exponential length */

static const char *short_name(ph_arena *arena, const ph_type *owner, ph_atom member)
{
    const char *type = ph_type_name(arena, owner);
    return ph_format(arena, "%s.%s", strrchr(type, '.') ? strrchr(type, '.') + 1 : type, member);
}

static const char *name_of(ph_arena *arena, const ph_method *method)
{
    return short_name(arena, method->owner->type, method->name);
}

static const char *describe(ph_arena *arena, const ph_ir *ir, ph_value at)
{
    const ph_field_ref *field = ph_accessed_field(ir, at);
    if (field)
        return ph_format(arena, ph_has(ir, at, PH_WRITES) ? "stored in %s" : "read from %s",
                         short_name(arena, field->owner, field->name));
    if (ph_callee(ir, at))
        return ph_format(arena, "through %s",
                         short_name(arena, ph_callee(ir, at)->owner, ph_callee(ir, at)->name));
    if (ph_has(ir, at, PH_INDEXES))
        return ph_has(ir, at, PH_WRITES) ? "stored in an array" : "read from an array";
    if (ph_call_site(ir, at))
        return ph_lambda_target(ph_call_site(ir, at)) ? "through a lambda" : "made part of a string";
    return ph_op(ir, at) == PH_RETURN ? "returned" : ph_op(ir, at) == PH_ATHROW ? "thrown" : "computed with";
}

static uint32_t line_of(const ph_ir *ir, ph_value at)
{
    return ph_definition(ir, at) ? ph_line_of(ir, at) : ph_line_at(&ir->source, 0);
}

/* The steps come last first, and of those on one line, the last says most. */
static void add_step(ph_arena *arena, ph_finding_path *path, const ph_procedure *in, ph_value at,
                     const char *message)
{
    if (!at || at >= in->ir->value_count || ph_op(in->ir, at) == PH_PHI || ph_op(in->ir, at) == PH_CHECKCAST)
        return;
    ph_finding_step step = {in->method, line_of(in->ir, at), message ? message : describe(arena, in->ir, at)};
    if (!path->count || ph_last(path).method != step.method || ph_last(path).line != step.line || !step.line)
        ph_push(arena, path, step);
}

static void add_seed(ph_arena *arena, ph_finding_path *path, const path_edge *seed)
{
    const ph_ir *ir = seed->shown.procedure->ir;
    const ph_method_ref *callee = ph_callee(ir, seed->at);
    const char *message =
        callee ? ph_format(arena, "comes from %s", short_name(arena, callee->owner, callee->name))
        : ph_has(ir, seed->at, PH_IS_PARAMETER)
            ? ph_format(arena, "comes in as a parameter of %s", name_of(arena, ir->method))
            : "begins here";
    if (callee && path->count && ph_last(path).method == ir->method &&
        strcmp(ph_last(path).message, describe(arena, ir, seed->at)) == 0)
        path->count--;
    ph_push(arena, path, (ph_finding_step){ir->method, line_of(ir, seed->at), message});
}

/* What the entry was first given may have come from another call than the one that this path returns to. */
static const path_edge *leave_by_entry(ph_arena *arena, ph_finding_path *path, const path_edge *first,
                                       const path_edge *passed)
{
    const incoming *call = first->entry->callers.items[0];
    ph_each(caller, &first->entry->callers)
        if ((*caller)->passed == passed)
            call = *caller;
    add_step(arena, path, call->passed->shown.procedure, call->at,
             ph_format(arena, "passed to %s", name_of(arena, first->shown.procedure->method)));
    return call->passed;
}

/* A jump to a load comes straight from a store to that field, so the way that the object went in between is
 * no part of the reason. */
typedef struct awaited_store {
    const ph_field_ref *field;
    uint32_t step_count; /* of the path, with the load */
} awaited_store;

static awaited_store add_arrival(ph_arena *arena, ph_finding_path *path, const path_edge *jumped,
                                 awaited_store earlier)
{
    const ph_ir *ir = jumped->shown.procedure->ir;
    ph_value v = jumped->shown.node;
    if (v >= ir->value_count)
        return earlier;
    if (v <= ph_parameter_count(ir)) {
        add_step(arena, path, jumped->shown.procedure, v,
                 ph_format(arena, "comes in as a parameter of %s", name_of(arena, ir->method)));
        return earlier;
    }
    const ph_field_ref *field = ph_has(ir, v, PH_READS) ? ph_accessed_field(ir, v) : NULL;
    path->count -= field && path->count > 1 && ph_last(path).method == ir->method &&
                   ph_last(path).line == line_of(ir, v);
    add_step(arena, path, jumped->shown.procedure, v, NULL);
    return (awaited_store){field, path->count};
}

static awaited_store skip_to_store(ph_finding_path *path, const path_edge *edge, awaited_store awaited)
{
    const ph_ir *ir = edge->shown.procedure->ir;
    bool is_store =
        edge->arrival == BY_STEP && edge->at && edge->at < ir->value_count && ph_has(ir, edge->at, PH_WRITES);
    const ph_field_ref *field = is_store ? ph_accessed_field(ir, edge->at) : NULL;
    if (!field || !awaited.field || field->name != awaited.field->name ||
        field->type != awaited.field->type || path->count <= awaited.step_count)
        return awaited;
    path->items[awaited.step_count] = ph_last(path);
    path->count = awaited.step_count + 1;
    return (awaited_store){0};
}

ph_finding_path ph_path_to(const ph_tabulation *t, const ph_path_edge *last)
{
    ph_arena *arena = t->arena;
    ph_finding_path path = {0};
    PH_VECTOR(const path_edge *) calls = {0};
    const path_edge *edge = (const path_edge *)last;
    awaited_store awaited = {0};
    for (uint32_t count = 0; edge->arrival != BY_SEED; count++) {
        if (edge->arrival == BY_CALL) {
            edge = leave_by_entry(arena, &path, edge, calls.count ? ph_pop(&calls) : NULL);
            continue;
        }
        if (edge->arrival == BY_JUMP) {
            const path_edge *left = edge->passed ? edge->passed : edge->earlier;
            awaited = add_arrival(arena, &path, edge, awaited);
            add_step(arena, &path, left->shown.procedure, edge->at, NULL);
        } else {
            add_step(arena, &path, edge->shown.procedure, edge->at,
                     edge->arrival == BY_RETURN
                         ? ph_format(arena, "comes back from %s",
                                     name_of(arena, edge->earlier->shown.procedure->method))
                         : NULL);
        }
        awaited = skip_to_store(&path, edge, awaited);
        if (edge->passed && count < MOST_FOLLOWED)
            ph_push(arena, &calls, edge->passed);
        edge = edge->passed && count >= MOST_FOLLOWED ? edge->passed : edge->earlier;
    }
    add_seed(arena, &path, edge);
    for (uint32_t i = 0; i < path.count / 2; i++) {
        ph_finding_step step = path.items[i];
        path.items[i] = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = step;
    }
    return path;
}

bool ph_path_jumps_in_library(const ph_path_edge *last)
{
    for (const path_edge *edge = (const path_edge *)last; edge; edge = edge->earlier)
        if (edge->arrival == BY_JUMP && !ph_is_own_method(edge->shown.procedure->method))
            return true;
    return false;
}
