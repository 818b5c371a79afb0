/* Slicing as a problem of phial/dependences.h (Horwitz, Reps and Binkley, 1990; for thin slices, Sridharan,
 * Fink and Bodik, 2007). A line is in the slice if one of its instructions moves the data. */
#include "variables.h"
#include <phial/dependences.h>
#include <phial/slicing.h>

typedef struct slicer {
    ph_context *cx;
    ph_arena *arena;
    ph_slice_options options;
    ph_source_lines criteria;
    PH_VECTOR(sliced *) parts; /* by the number of the procedure */
    ph_map own_lines;          /* the criteria alone, as a `sliced` by procedure */
} slicer;

static sliced *part_of(slicer *s, const ph_procedure *procedure)
{
    while (s->parts.count <= procedure->number)
        ph_push(s->arena, &s->parts, NULL);
    sliced **part = &s->parts.items[procedure->number];
    if (!*part)
        *part = ph_copy(s->arena, &(sliced){procedure, ph_bitset_new(s->arena, procedure->ir->value_count)},
                        sizeof **part);
    return *part;
}

static bool is_statement(const ph_ir *ir, ph_value v)
{
    return ph_definition(ir, v) && ph_op(ir, v) != PH_PHI && ph_op(ir, v) != PH_CATCH;
}

/* Going backward, a call needs what its operands hold, even if its callee is not entered by a result. Going
 * forward, its constants are what the line gives. */
static void seed_instruction(const slicer *s, ph_dependence_graph *graph, const ph_ir *ir, ph_value v)
{
    ph_seed_instruction(graph, v);
    for (uint32_t i = 0; ph_has(ir, v, PH_IS_CALL) && i < ph_arg_count(ir, v); i++)
        if (!s->options.is_forward)
            ph_seed_node(graph, ph_node_of_all_within(graph, ph_arg(ir, v, i), v), v, 0);
        else if (ph_is_constant(ir, ph_arg(ir, v, i)))
            ph_seed_node(graph, ph_arg(ir, v, i), v, 0);
}

static void prepare(ph_dependence_graph *graph, const ph_procedure *procedure, void *user)
{
    slicer *s = user;
    const ph_ir *ir = procedure->ir;
    ph_each(criterion, &s->criteria) {
        if (criterion->method != procedure->method)
            continue;
        sliced *own = ph_map_ensure(s->arena, &s->own_lines, (uintptr_t)procedure, 0, sizeof *own);
        own->procedure = procedure;
        ph_slice_add_line(own, criterion->line, s->arena);
        ph_slice_add_line(part_of(s, procedure), criterion->line, s->arena);
        for (ph_value v = 0; (v = ph_next_at_line(ir, criterion->line, v));)
            if (is_statement(ir, v))
                seed_instruction(s, graph, ir, v);
        for (uint32_t i = 0; i < ir->source.binding_count; i++)
            if (ir->source.bindings[i].value &&
                line_of_binding(ir, &ir->source.bindings[i]) == criterion->line)
                ph_seed_node(graph, ir->source.bindings[i].value, ir->source.bindings[i].value, 0);
    }
}

/* All mentions of a constant are one value, and only those of the criteria count. */
static bool allows(const ph_procedure *procedure, ph_value v, ph_value at, uint32_t *labels, void *user)
{
    const slicer *s = user;
    const sliced *own =
        ph_is_constant(procedure->ir, v) ? ph_map_get(&s->own_lines, (uintptr_t)procedure, 0) : NULL;
    return !own || ph_map_get(&own->has_line, ph_line_of(procedure->ir, at), 0) ||
           ph_slice_reads_assignment(s->cx, own, v, at);
}

static void moves(const ph_procedure *procedure, ph_value at, void *user)
{
    slicer *s = user;
    if (is_statement(procedure->ir, at))
        ph_slice_add_line(part_of(s, procedure), ph_line_of(procedure->ir, at), s->arena);
}

static void reaches(const ph_path_edge *edge, uint32_t labels, const void *watcher, void *user)
{
    if (edge->node < edge->procedure->ir->value_count &&
        ph_bitset_add(part_of(user, edge->procedure)->values, edge->node))
        moves(edge->procedure, edge->node, user);
}

static int by_place(const void *left, const void *right)
{
    const ph_source_line *a = left;
    const ph_source_line *b = right;
    int order = a->method->owner == b->method->owner
                    ? 0
                    : ph_order_of_types(a->method->owner->type, b->method->owner->type);
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    return order ? order : (a->method > b->method) - (a->method < b->method);
}

ph_source_lines ph_slice(ph_context *cx, ph_source_lines criteria, ph_slice_options options)
{
    slicer s = {cx, ph_arena_of(cx), options, criteria};
    ph_supergraph *graph = ph_new_supergraph(cx, ph_is_outside_jdk);
    ph_procedures starts = {0};
    ph_each(criterion, &criteria)
        if (ph_procedure_of(graph, criterion->method))
            ph_push(s.arena, &starts, ph_procedure_of(graph, criterion->method));
    ph_solve_dependences(
        cx, graph, starts,
        &(ph_dependence_problem){!options.is_forward,
                                 options.is_thin ? PH_DERIVES | PH_MEASURES : PH_ALL_DEPENDENCES, prepare,
                                 NULL, allows, moves, reaches, .user = &s});
    ph_source_lines lines = {0};
    ph_each(part, &s.parts) {
        if (!*part)
            continue;
        ph_slice_add_assignments(cx, *part, options.is_forward);
        ph_each(line, &(*part)->lines)
            ph_push(s.arena, &lines, (ph_source_line){(*part)->procedure->method, *line});
    }
    ph_sort_items(&lines, by_place);
    return lines;
}
