/* Where the values in locals are live. Each is followed back from its uses to its definition, so the work is
 * the size of the result (Boissinot et al., "Computing liveness sets for SSA-form programs", 2011).
 *
 * A position is a place in the order of the records, with room at both ends of each block. An interval ends
 * at the last use, so that the user's result may take the same slot. */
#include "method.h"

typedef PH_VECTOR(ph_arc) arc_list;

typedef struct walk {
    ph_method_writer *w;
    ph_value value;
    ph_value *visited_by; /* by block */
    uint32_t *ends;       /* by block: how far the value is live in it */
    PH_VECTOR(ph_block) blocks;
    arc_list live_in, intervals;
} walk;

static uint32_t start_of(const ph_ir *ir, ph_block b)
{
    return ir->blocks[b].first_phi + 2 * b;
}

static uint32_t position_of(ph_value v, ph_block b)
{
    return v + 2 * b + 1;
}

uint32_t ph_position_count(const ph_ir *ir)
{
    return start_of(ir, ir->block_count);
}

/* What a handler needs is used by the instruction that throws, whose result is stored later. */
static uint32_t position_of_edge(const ph_ir *ir, ph_edge e)
{
    ph_block from = ir->edges[e].from;
    return ph_is_exceptional(ir, e) ? position_of(ph_last_instruction(ir, from), from)
                                    : start_of(ir, from + 1);
}

/* A use is two arcs from its value: to the block, and to the position. */
static void add_use(ph_method_writer *w, arc_list *uses, ph_value v, ph_block b, uint32_t position)
{
    if (w->values[v].storage != PH_IN_LOCAL)
        return;
    ph_push(w->arena, uses, (ph_arc){v, b});
    ph_push(w->arena, uses, (ph_arc){v, position});
}

static void add_uses_in(ph_method_writer *w, ph_block b, arc_list *uses)
{
    const ph_ir *ir = w->ir;
    ph_each_used_phi(phi, w, b)
        ph_each_in_edge(e, ir, b)
            add_use(w, uses, ph_operand_on_edge(w, phi, e), ir->edges[e].from, position_of_edge(ir, e));
    for (const ph_value_list *held = w->blocks[b].monitors; held; held = held->next) {
        ph_spend(&w->budget, 1);
        add_use(w, uses, held->value, b, start_of(ir, b + 1));
    }
    ph_each_written(v, ir, b) {
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            add_use(w, uses, ph_operands_of(w, v)[i], b, position_of(v, b));
        if (ph_op(ir, v) == PH_MONITORENTER)
            add_use(w, uses, v, b, start_of(ir, b + 1));
    }
}

static void extend(walk *k, ph_block b, uint32_t end)
{
    if (k->visited_by[b] != k->value) {
        k->visited_by[b] = k->value;
        k->ends[b] = 0;
        ph_push(k->w->arena, &k->blocks, b);
    }
    k->ends[b] = PH_MAX(k->ends[b], end);
}

static bool is_defined_on_entry(const ph_method_writer *w, ph_value v)
{
    return ph_op(w->ir, v) == PH_PHI || v == w->blocks[w->values[v].block].stack_value;
}

/* A catch is stored after the throw, and a monitor's object before it, while all that the handler needs is
 * live. */
static uint32_t position_of_definition(const ph_method_writer *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    ph_block b = w->values[v].block;
    ph_value constructor = w->values[v].constructor;
    if (is_defined_on_entry(w, v) || !ph_definition(ir, v))
        return start_of(ir, b);
    if (ph_op(ir, v) == PH_CATCH)
        return position_of_edge(ir, ph_edge_of(ir, v)) - 1;
    if (ph_op(ir, v) == PH_MONITORENTER)
        return position_of(v, b) - 1;
    return position_of(constructor && w->values[constructor].block == b ? constructor : v, b);
}

static void follow(walk *k, ph_value v, const ph_graph *uses)
{
    ph_method_writer *w = k->w;
    ph_block home = w->values[v].block;
    uint32_t definition = position_of_definition(w, v);
    k->value = v;
    k->blocks.count = 0;
    extend(k, home, definition + 1);
    for (uint32_t i = uses->first[v]; i < uses->first[v + 1]; i += 2)
        extend(k, uses->successors[i], uses->successors[i + 1]);
    for (uint32_t i = 1; i < k->blocks.count; i++) {
        ph_spend(&w->budget, ph_in_count(w->ir, k->blocks.items[i]));
        ph_each_in_edge(e, w->ir, k->blocks.items[i])
            extend(k, w->ir->edges[e].from, position_of_edge(w->ir, e));
    }
    ph_each(b, &k->blocks) {
        if (*b != home || (ph_op(w->ir, v) == PH_PHI && v != w->blocks[home].stack_value))
            ph_push(w->arena, &k->live_in, (ph_arc){*b, v});
        ph_push(w->arena, &k->intervals, (ph_arc){v, *b == home ? definition : start_of(w->ir, *b)});
        ph_push(w->arena, &k->intervals, (ph_arc){v, k->ends[*b]});
    }
}

void ph_find_liveness(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    arc_list arcs = {0};
    ph_each_block(b, ir)
        add_uses_in(w, b, &arcs);
    ph_graph uses = ph_graph_of_arcs(w->arena, ir->value_count, arcs.items, arcs.count);
    walk k = {w, .visited_by = ph_new(w->arena, ph_value, ir->block_count),
              ph_new_uninitialized(w->arena, uint32_t, ir->block_count)};
    ph_each_value(v, ir)
        if (w->values[v].storage == PH_IN_LOCAL)
            follow(&k, v, &uses);
    w->live_in = ph_graph_of_arcs(w->arena, ir->block_count, k.live_in.items, k.live_in.count);
    w->intervals = ph_graph_of_arcs(w->arena, ir->value_count, k.intervals.items, k.intervals.count);
}
