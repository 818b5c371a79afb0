/* What the bytecode needs to know of each value: its operands without pis, its uses, and its name. */
#include "method.h"
#include <phial/source.h>

static ph_value resolve(ph_value *aliases, ph_value v)
{
    while (aliases[v] != v)
        v = aliases[v] = aliases[aliases[v]];
    return v;
}

/* The one value besides itself that a phi merges, or else the phi. */
static ph_value sole_operand(const ph_ir *ir, ph_value *aliases, ph_value phi)
{
    ph_value sole = phi;
    for (uint32_t i = 0; i < ph_arg_count(ir, phi); i++) {
        ph_value operand = resolve(aliases, ph_arg(ir, phi, i));
        if (operand != phi && operand != sole && sole != phi)
            return phi;
        sole = operand == phi ? sole : operand;
    }
    return sole;
}

/* A phi of different pis of one value is that value, once the pis are gone. */
static void remove_pis(ph_method_writer *w, uint32_t operand_count)
{
    const ph_ir *ir = w->ir;
    ph_value *aliases = ph_new(w->arena, ph_value, ir->value_count);
    ph_each_value(v, ir)
        aliases[v] = ph_op(ir, v) == PH_PI ? ph_arg(ir, v, 0) : v;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        ph_spend(&w->budget, operand_count);
        ph_each_instruction(v, ir)
            if (ph_op(ir, v) == PH_PHI && aliases[v] == v)
                has_changed |= (aliases[v] = sole_operand(ir, aliases, v)) != v;
    }
    for (uint32_t i = 0; i < operand_count; i++)
        w->operands[i] = resolve(aliases, w->operands[i]);
}

static ph_block head_of(const ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    const ph_edge_record *in = ph_in_count(ir, b) == 1 ? &ir->edges[ph_in_edge(ir, b, 0)] : NULL;
    return in && in->from == b - 1 && in->kind == PH_EDGE_FALL ? w->blocks[b - 1].head : b;
}

/* Returns whether there is a pi. */
static bool describe_values(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    const ph_names *names = ir->source.variable_count ? ph_compute_names(ir, w->arena) : NULL;
    bool has_pis = false;
    ph_each_value(v, ir) {
        ph_variables variables = names ? ph_variables_of(names, v) : (ph_variables){0};
        w->values[v].kind = ir->records[v].kind;
        w->values[v].variable = variables.count ? variables.items[0] : NULL;
        has_pis |= ph_op(ir, v) == PH_PI;
    }
    ph_each_block(b, ir) {
        w->blocks[b].head = head_of(w, b);
        for (ph_value v = ir->blocks[b].first_phi; v < ir->blocks[b + 1].first_phi; v++)
            w->values[v].block = b;
    }
    return has_pis;
}

typedef PH_VECTOR(ph_value) value_list;

static void count_operands(ph_method_writer *w, ph_value user, value_list *phis)
{
    for (uint32_t i = 0; i < ph_arg_count(w->ir, user); i++) {
        ph_value operand = ph_operands_of(w, user)[i];
        if (w->values[operand].use_count++ == 0 && ph_op(w->ir, operand) == PH_PHI)
            ph_push(w->arena, phis, operand);
    }
}

/* A phi counts as a user only if it has a use itself. */
static void count_uses(ph_method_writer *w)
{
    value_list phis = {0};
    ph_each_block(b, w->ir)
        ph_each_written(v, w->ir, b)
            count_operands(w, v, &phis);
    while (phis.count)
        count_operands(w, ph_pop(&phis), &phis);
}

/* Whether the phi is the only user of each catch on the way into its block. For 0, whether they have none. */
static bool takes_all_catches(const ph_method_writer *w, ph_block b, ph_value phi)
{
    ph_each_in_edge(e, w->ir, b) {
        ph_value caught = ph_exception_on(w->ir, e);
        if (!caught || w->values[caught].use_count != (phi != 0) ||
            (phi && ph_operand_on_edge(w, phi, e) != caught))
            return false;
    }
    return true;
}

/* A block that is entered in any other way than these gets its exceptions through stubs. */
static void plan_handler(ph_method_writer *w, ph_block b, ph_value first_catch)
{
    ph_block_plan *block = &w->blocks[b];
    ph_value merged = 0;
    ph_each_used_phi(phi, w, b)
        merged = ph_operands_of(w, phi)[0] == first_catch ? phi : merged;
    bool is_alone = ph_in_count(w->ir, b) == 1;
    block->is_handler = is_alone || takes_all_catches(w, b, merged);
    if (block->is_handler)
        block->stack_value = is_alone ? first_catch : merged;
    if (is_alone)
        w->values[first_catch].block = b;
}

/* The result of a conditional expression, which each predecessor can leave on the stack. */
static ph_value phi_for_stack(const ph_method_writer *w, ph_block b)
{
    ph_each_in_edge(e, w->ir, b)
        if (w->ir->edges[e].kind != PH_EDGE_FALL || w->ir->edges[e].from >= b)
            return 0;
    ph_value chosen = 0;
    ph_each_used_phi(phi, w, b)
        chosen = chosen && w->values[phi].use_count > 1 ? chosen : phi;
    return chosen;
}

static void note_use(ph_method_writer *w, ph_value v, ph_block at)
{
    w->values[v].is_used_afar |=
        at == PH_NO_BLOCK || w->blocks[at].head != w->blocks[w->values[v].block].head;
}

static void find_distant_uses(ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    ph_each_used_phi(phi, w, b)
        ph_each_in_edge(e, ir, b)
            note_use(w, ph_operand_on_edge(w, phi, e),
                     phi == w->blocks[b].stack_value ? ir->edges[e].from : PH_NO_BLOCK);
    ph_each_written(v, ir, b)
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            note_use(w, ph_operands_of(w, v)[i], b);
}

void ph_find_operands(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    uint32_t operand_count = ir->records[ir->value_count].first_operand;
    w->operands = ph_copy(w->arena, ir->operands, operand_count * sizeof(ph_value));
    w->values = ph_new(w->arena, ph_value_plan, ir->value_count);
    w->blocks = ph_new(w->arena, ph_block_plan, ir->block_count);
    if (describe_values(w))
        remove_pis(w, operand_count);
    ph_pair_monitors(w);
    count_uses(w);
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++) {
        ph_value first_catch = ph_exception_on(ir, ph_in_edge(ir, b, 0));
        if (first_catch)
            plan_handler(w, b, first_catch);
        else
            w->blocks[b].stack_value = phi_for_stack(w, b);
    }
    ph_each_block(b, ir)
        find_distant_uses(w, b);
}
