/* The dependence graph of a procedure. The node of an instruction without a result stands for its effect. */
#include "domain.h"
#include <phial/inference.h>
#include <phial/resolution.h>

uint32_t ph_add_node(ph_dependence_graph *graph)
{
    ph_push(graph->analysis->arena, &graph->nodes, (node_facts){0});
    return graph->nodes.count - 1;
}

void ph_watch_node(ph_dependence_graph *graph, uint32_t node, const void *watcher)
{
    graph->nodes.items[node].watcher = watcher;
}

void ph_dep_add(procedure_graph *g, unsigned kind, uint32_t from, uint32_t to, ph_value at)
{
    if (from && to && (kind >= ASSIGNS || kind & g->analysis->problem.follows))
        ph_push(g->analysis->arena, &g->dependences, (dependence){(uint16_t)kind, from, to, at});
}

void ph_add_derivation(ph_dependence_graph *graph, uint32_t from, uint32_t to, ph_value at, uint32_t gained,
                       uint32_t lost)
{
    ph_push(graph->analysis->arena, &graph->dependences,
            (dependence){PH_DERIVES, from, to, at, .gained = gained, lost});
}

void ph_add_construction(ph_dependence_graph *graph, uint32_t from, uint32_t to, ph_value at)
{
    ph_dep_add_access(graph, (dependence){PH_DERIVES, from, to, at, .builds_object = true});
}

void ph_dep_add_access(procedure_graph *g, dependence access)
{
    ph_push(g->analysis->arena, &g->dependences, access);
    if (access.kind == LOADS && access.selector->kind != NESTED && !access.is_timeless)
        ph_dep_add(g, PH_DEREFERENCED, access.from, access.to, access.at);
}

uint32_t ph_dep_effect_node(procedure_graph *g, ph_value at)
{
    uint32_t effect = ph_add_node(g);
    g->nodes.items[effect].effect_of = at;
    return effect;
}

uint32_t ph_dep_exception_node(procedure_graph *g, ph_value at)
{
    const ph_ir *ir = g->ir;
    if (!ph_next_exception(ir, at, 0) && !ph_dep_aborts(g, at))
        return exception_port(ir);
    if (g->exceptions[at])
        return g->exceptions[at];
    uint32_t thrown = g->exceptions[at] = ph_add_node(g);
    for (ph_value caught = 0; (caught = ph_next_exception(ir, at, caught));)
        ph_dep_add(g, ASSIGNS, thrown, caught, 0);
    if (ph_way_out(ir, ph_block_of(ir, at)) != PH_NO_EDGE)
        ph_dep_add(g, ASSIGNS, thrown, exception_port(ir), 0);
    return thrown;
}

selector *ph_dep_selector_under(procedure_graph *g, uint32_t key)
{
    analysis *a = g->analysis;
    int64_t index;
    const ph_string *name = key < g->ir->value_count ? ph_as_string(g->ir, key) : NULL;
    if (name)
        return ph_dep_selector(a, KEYED, ph_intern(ph_program_universe(a->program), *name), 0);
    if (key < g->ir->value_count && ph_as_integer(g->ir, key, &index) && 0 <= index && index <= UINT16_MAX)
        return ph_dep_selector(a, INDEX, NULL, (uint32_t)index);
    return ph_dep_selector(a, ELEMENT, NULL, 0);
}

/* ---- Loads and stores ---- */

static void add_store(procedure_graph *g, ph_value v, ph_value base, selector *s)
{
    ph_dep_add(g, ASSIGNS, ph_arg(g->ir, v, ph_arg_count(g->ir, v) - 1), v, v);
    ph_dep_add(g, PH_SELECTS, base, v, v);
    ph_dep_add_access(g, (dependence){STORES, v, base, v, s});
    if (base && s->kind != ELEMENT)
        ph_dep_note_overwrite(g, v, base, s);
}

static void add_element_access(procedure_graph *g, ph_value v)
{
    selector *s = ph_dep_selector_under(g, ph_arg(g->ir, v, 1));
    ph_dep_add(g, PH_SELECTS, ph_arg(g->ir, v, 1), v, v);
    if (ph_has(g->ir, v, PH_WRITES))
        add_store(g, v, ph_arg(g->ir, v, 0), s);
    else
        ph_dep_add_access(g, (dependence){LOADS, ph_arg(g->ir, v, 0), v, v, s});
}

static bool is_same_field(const ph_field_ref *a, const ph_field_ref *b)
{
    return a->name == b->name && a->owner == b->owner;
}

/* The store to a static field that a load is sure to see, or 0. */
static ph_value store_before(procedure_graph *g, ph_value load)
{
    const ph_ir *ir = g->ir;
    for (ph_value v = load - 1; v >= ir->blocks[ph_block_of(ir, load)].first_instruction; v--) {
        const ph_field_ref *field = ph_op(ir, v) == PH_PUTSTATIC ? ph_accessed_field(ir, v) : NULL;
        if (field && field->name == ph_accessed_field(ir, load)->name)
            return is_same_field(field, ph_accessed_field(ir, load)) ? v : 0;
        const ph_targets_of_site *targets = ph_targets_at(g->analysis->supergraph, g->procedure, v);
        if (targets->edges.count ||
            (targets->unseen &&
             !(ph_callee(ir, v) && ph_class_has_trait(ph_callee(ir, v)->owner->name, PH_CLASS_HOLDS_TEXT))))
            return 0;
    }
    return 0;
}

/* A field of the JDK or of a missing class is a part of a library object. Its static ones, such as
 * System.out, hold no data. */
static void add_field_access(procedure_graph *g, ph_value v)
{
    analysis *a = g->analysis;
    const ph_field_ref *ref = ph_accessed_field(g->ir, v);
    const ph_field *field = ph_resolve_field(a->program, ref, a->scratch).field;
    ph_value base = ph_dereferenced(g->ir, v);
    bool is_followed = field && (!ph_is_in_jdk(field->owner) || ph_is_input(field->owner)) &&
                       !ph_dep_is_left_out(a, field->owner);
    if (!base && !is_followed)
        return;
    selector *s = is_followed ? ph_dep_selector(a, FIELD, field, 0) : ph_dep_selector(a, KEYED, ref->name, 0);
    ph_value known =
        ph_op(g->ir, v) == PH_GETSTATIC && ref->type == a->common->string ? store_before(g, v) : 0;
    if (ph_has(g->ir, v, PH_WRITES))
        add_store(g, v, base, s);
    else if (known)
        ph_dep_add(g, ASSIGNS, known, v, v);
    else
        ph_dep_add_access(g, (dependence){LOADS, base, v, v, s});
}

/* ---- The rest ---- */

static void add_from_operands(procedure_graph *g, unsigned kind, ph_value v)
{
    for (uint32_t i = 0; i < ph_arg_count(g->ir, v); i++)
        ph_dep_add(g, kind, ph_arg(g->ir, v, i), v, v);
}

static void add_instruction(procedure_graph *g, ph_value v)
{
    const ph_ir *ir = g->ir;
    ph_opcode op = ph_op(ir, v);
    if (ph_has(ir, v, PH_IS_CALL | PH_INITIALIZES))
        ph_dep_add_call(g, v);
    if (ph_has(ir, v, PH_IS_CALL))
        return;
    if (ph_accessed_field(ir, v))
        add_field_access(g, v);
    else if (ph_has(ir, v, PH_INDEXES))
        add_element_access(g, v);
    else if (op == PH_PHI || op == PH_CHECKCAST || op == PH_RETURN || op == PH_ATHROW)
        add_from_operands(g, ASSIGNS, v);
    else
        add_from_operands(g,
                          op == PH_INSTANCEOF || op == PH_ARRAYLENGTH || op == PH_NEWARRAY ||
                                  (op >= PH_LCMP && op <= PH_DCMPG)
                              ? PH_MEASURES
                              : PH_DERIVES,
                          v);
    if (op == PH_ATHROW || (op == PH_RETURN && ph_arg_count(ir, v)))
        ph_dep_add(g, ASSIGNS, v, op == PH_RETURN ? result_port(ir) : ph_dep_exception_node(g, v), 0);
}

static void add_nodes(procedure_graph *g)
{
    analysis *a = g->analysis;
    const ph_ir *ir = g->ir;
    const ph_types *types = ph_infer_types(a->program, ir, a->scratch);
    uint32_t count = node_of_block(ir, a->problem.follows & PH_CONTROLS ? ir->block_count : 0);
    ph_reserve(a->arena, &g->nodes, count + ir->value_count / 2);
    for (uint32_t v = 0; v < count; v++)
        g->nodes.items[v] = (node_facts){
            v && v < ir->value_count && ph_kind_of(ir, v) != PH_KIND_VOID ? ph_type_of(types, v) : NULL};
    g->nodes.count = count;
    g->exceptions = ph_new(a->scratch, uint32_t, ir->value_count);
}

static void index_nodes(procedure_graph *g)
{
    analysis *a = g->analysis;
    PH_VECTOR(ph_arc) arcs = {0};
    for (int side = 0; side < 2; side++, arcs.count = 0) {
        ph_each(d, &g->dependences)
            ph_push(a->scratch, &arcs,
                    (ph_arc){side ? d->to : d->from, (uint32_t)(d - g->dependences.items)});
        *(side ? &g->entering : &g->leaving) =
            ph_graph_of_arcs(a->arena, g->nodes.count, arcs.items, arcs.count);
    }
    uint32_t *last_call = ph_new(a->scratch, uint32_t, g->nodes.count);
    for (uint32_t k = 0; k < g->calls.count; k++) {
        const call *c = &g->calls.items[k];
        const uint32_t others[] = {c->result, c->exception, c->control};
        for (uint32_t i = 0; i < c->operand_count + PH_COUNT(others); i++) {
            uint32_t n = i < c->operand_count ? c->operands[i] : others[i - c->operand_count];
            if (n && last_call[n] != k + 1)
                ph_push(a->scratch, &arcs, (ph_arc){n, k});
            last_call[n] = k + 1;
        }
    }
    g->passing = ph_graph_of_arcs(a->arena, g->nodes.count, arcs.items, arcs.count);
}

procedure_graph *ph_dep_graph_of(analysis *a, const ph_procedure *procedure)
{
    while (a->graphs.count <= procedure->number)
        ph_push(a->arena, &a->graphs, NULL);
    if (a->graphs.items[procedure->number])
        return a->graphs.items[procedure->number];
    procedure_graph *g = a->graphs.items[procedure->number] =
        ph_copy(a->arena, &(procedure_graph){a, procedure, procedure->ir}, sizeof *g);
    ph_mark mark = ph_arena_mark(a->scratch);
    add_nodes(g);
    if (strcmp(procedure->method->name, "<init>") == 0)
        ph_dep_add_callbacks(g);
    ph_each_instruction(v, g->ir)
        add_instruction(g, v);
    if (a->problem.prepare)
        a->problem.prepare(g, procedure, a->problem.user);
    if (a->problem.follows & PH_CONTROLS)
        ph_dep_add_control(g);
    index_nodes(g);
    g->exceptions = NULL;
    ph_arena_rewind(a->scratch, mark);
    return g;
}
