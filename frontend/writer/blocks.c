/* The order of the code, its jumps, and the copies that take the place of phis.
 *
 * The copies of an edge push all their sources and then store them, so they happen at once, as phis do. They
 * follow the block if control can fall into them. Otherwise they are a stub, which stands just before the
 * block that the edge enters. */
#include "method.h"

/* ---- Edges ---- */

static bool needs_copy(const ph_method_writer *w, ph_value phi, ph_edge e)
{
    const ph_value_plan *source = &w->values[ph_operand_on_edge(w, phi, e)];
    return phi != w->blocks[w->ir->edges[e].to].stack_value &&
           (source->storage != PH_IN_LOCAL || source->slot != w->values[phi].slot);
}

static bool stores_exception(const ph_method_writer *w, ph_edge e)
{
    return ph_is_exceptional(w->ir, e) && !w->blocks[w->ir->edges[e].to].is_handler;
}

static bool has_code(const ph_method_writer *w, ph_edge e)
{
    ph_each_used_phi(phi, w, w->ir->edges[e].to)
        if (needs_copy(w, phi, e))
            return true;
    return stores_exception(w, e);
}

static bool have_same_code(const ph_method_writer *w, ph_edge a, ph_edge b)
{
    ph_block to = w->ir->edges[a].to;
    ph_each_used_phi(phi, w, to)
        if (phi != w->blocks[to].stack_value &&
            ph_operand_on_edge(w, phi, a) != ph_operand_on_edge(w, phi, b))
            return false;
    return !stores_exception(w, a) && !stores_exception(w, b);
}

/* The edge whose code follows that of the block; PH_NO_EDGE after a switch or a throw. */
static ph_edge edge_that_falls(const ph_ir *ir, ph_block b)
{
    ph_edge first = ir->blocks[b].first_out;
    if (ir->edges[first].kind == PH_EDGE_TAKEN)
        return ir->edges[first].to == b + 1 && ir->edges[first + 1].to != b + 1 ? first : first + 1;
    return ir->edges[first].kind == PH_EDGE_FALL ? first : PH_NO_EDGE;
}

/* HotSpot's first compiler refuses a handler that a jump enters too. So once a handler has a stub, the edges
 * without code share an empty one. */
static void plan_empty_stub(ph_method_writer *w, ph_block b)
{
    ph_block_plan *block = &w->blocks[b];
    ph_each_in_edge(e, w->ir, b)
        if (w->edge_labels[e] == b)
            w->edge_labels[e] = block->empty_stub =
                block->empty_stub ? block->empty_stub : ph_stub_label(w->ir, e);
}

static void plan_stubs(ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    ph_edge latest = PH_NO_EDGE;
    ph_each_in_edge(e, ir, b) {
        w->edge_labels[e] = b;
        if (e == edge_that_falls(ir, ir->edges[e].from) || !has_code(w, e))
            continue;
        latest = latest != PH_NO_EDGE && have_same_code(w, e, latest) ? latest : e;
        w->edge_labels[e] = ph_stub_label(ir, latest);
        w->blocks[b].has_stubs = true;
    }
    if (w->blocks[b].has_stubs && w->blocks[b].is_handler)
        plan_empty_stub(w, b);
}

/* A source that is on the stack already was left there for the block's one phi that may take it so. */
static void write_copies(ph_method_writer *w, ph_edge e)
{
    ph_block to = w->ir->edges[e].to;
    ph_value on_stack = w->blocks[to].is_handler ? 0 : w->blocks[to].stack_value;
    ph_value lowest = 0;
    if (on_stack && w->values[ph_operand_on_edge(w, on_stack, e)].storage != PH_ON_STACK)
        ph_write_load(w, ph_operand_on_edge(w, on_stack, e));
    ph_each_used_phi(phi, w, to) {
        ph_value source = ph_operand_on_edge(w, phi, e);
        if (needs_copy(w, phi, e) && w->values[source].storage == PH_ON_STACK)
            lowest = phi;
        else if (needs_copy(w, phi, e))
            ph_write_load(w, source);
    }
    for (ph_value phi = w->ir->blocks[to].first_instruction; phi-- > w->ir->blocks[to].first_phi;)
        if (w->values[phi].use_count && phi != lowest && needs_copy(w, phi, e))
            ph_write_store(w, phi);
    if (lowest)
        ph_write_store(w, lowest);
}

/* ---- Jumps ---- */

static void put_offset(ph_method_writer *w, uint32_t pc, ph_label label, bool is_wide)
{
    ph_push(w->arena, &w->out.jumps, (ph_jump){pc, ph_pc(w), label, is_wide});
    w->out.is_target[label] = true;
    (is_wide ? ph_put_u4 : ph_put_u2)(&w->out.code, 0);
}

static bool must_be_wide(const ph_method_writer *w)
{
    return ph_map_get(&w->wide_jumps, w->out.jumps.count + 1, 0);
}

static void write_jump(ph_method_writer *w, uint32_t opcode, ph_label label)
{
    bool is_wide = must_be_wide(w);
    ph_put_u1(&w->out.code, is_wide ? PH_JVM_GOTO_W : opcode);
    put_offset(w, ph_pc(w) - 1, label, is_wide);
}

static uint32_t opcode_of_if(const ph_method_writer *w, ph_value v, ph_rel relation)
{
    bool is_reference = w->values[*ph_operands_of(w, v)].kind == PH_KIND_REFERENCE;
    uint32_t opcode = ph_compares_with_zero(w, v) ? (is_reference ? PH_JVM_IFNULL : PH_JVM_IFEQ)
                                                  : (is_reference ? PH_JVM_IF_ACMPEQ : PH_JVM_IF_ICMPEQ);
    while (ph_bytecodes[opcode].meaning != relation)
        opcode++;
    return opcode;
}

static void begin_frame(ph_method_writer *w, ph_label label)
{
    ph_block b = label < w->ir->block_count ? label : PH_NO_BLOCK;
    ph_place_label(w, label);
    ph_cover_frame(w, b);
    ph_note_frame(w, b);
}

/* No `if` has a wide form, so the opposite one skips a goto_w. */
static void write_if(ph_method_writer *w, ph_value v, ph_edge falling)
{
    enum { IF_AND_WIDE_GOTO = 8 };
    bool is_inverted = w->ir->edges[falling].kind == PH_EDGE_TAKEN;
    ph_rel relation = is_inverted ? ph_rel_negated(ph_relation(w->ir, v)) : ph_relation(w->ir, v);
    bool is_wide = must_be_wide(w);
    if (is_wide) {
        ph_put_u1(&w->out.code, opcode_of_if(w, v, ph_rel_negated(relation)));
        ph_put_u2(&w->out.code, IF_AND_WIDE_GOTO);
    }
    write_jump(w, opcode_of_if(w, v, relation), w->edge_labels[is_inverted ? falling + 1 : falling - 1]);
    w->out.height = 0;
    if (is_wide) {
        begin_frame(w, ph_stub_label(w->ir, falling));
        w->out.is_target[ph_stub_label(w->ir, falling)] = true;
    }
}

/* A table is faster, so it is taken unless it is much larger than the list of keys. */
static void write_switch(ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    ph_text *code = &w->out.code;
    ph_edge first = ir->blocks[b].first_out;
    ph_edge otherwise = ph_out_edge(ir, b, PH_EDGE_DEFAULT);
    int64_t count = otherwise - first;
    int64_t low = ph_case_key(ir, first);
    int64_t high = count ? ph_case_key(ir, otherwise - 1) : low;
    bool is_table = count && high - low + 2 <= 2 * count + (count > 2 ? 8 : 0);
    uint32_t pc = ph_pc(w);
    ph_put_u1(code, is_table ? PH_JVM_TABLESWITCH : PH_JVM_LOOKUPSWITCH);
    while (code->length % 4)
        ph_put_u1(code, 0);
    put_offset(w, pc, w->edge_labels[otherwise], true);
    ph_put_u4(code, (uint32_t)(is_table ? low : count));
    if (is_table)
        ph_put_u4(code, (uint32_t)high);
    for (ph_edge e = first; e < otherwise; e++) {
        while (is_table && low++ < ph_case_key(ir, e))
            put_offset(w, pc, w->edge_labels[otherwise], true);
        if (!is_table)
            ph_put_u4(code, (uint32_t)ph_case_key(ir, e));
        put_offset(w, pc, w->edge_labels[e], true);
    }
}

/* ---- Blocks ---- */

static void write_stubs(ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    ph_label empty = w->blocks[b].empty_stub;
    bool is_first = !empty;
    if (empty)
        begin_frame(w, empty);
    ph_each_in_edge(e, ir, b) {
        if (w->edge_labels[e] != ph_stub_label(ir, e) || w->edge_labels[e] == empty)
            continue;
        if (!is_first)
            write_jump(w, PH_JVM_GOTO, b);
        is_first = false;
        begin_frame(w, w->edge_labels[e]);
        ph_set_height(w, ph_is_exceptional(ir, e));
        if (stores_exception(w, e))
            ph_write_store(w, ph_exception_on(ir, e));
        write_copies(w, e);
    }
}

static void enter_block(ph_method_writer *w, ph_block b)
{
    const ph_block_plan *block = &w->blocks[b];
    write_stubs(w, b);
    begin_frame(w, b);
    ph_set_height(w, block->stack_value ? ph_words_of(w, block->stack_value) : block->is_handler);
    if (block->is_handler && ph_last_instruction(w->ir, b))
        ph_note_line(w, w->ir->blocks[b].first_instruction);
    if (block->stack_value && w->values[block->stack_value].storage != PH_ON_STACK) {
        ph_write_store(w, block->stack_value);
    } else if (!block->stack_value && block->is_handler) {
        ph_put_u1(&w->out.code, PH_JVM_POP);
        w->out.height = 0;
    }
}

/* It would begin where the next block does, which jumps enter. */
static bool is_empty_handler(const ph_method_writer *w, ph_block head)
{
    return w->blocks[head].is_handler && w->out.label_pcs[head] == ph_pc(w);
}

static void write_block(ph_method_writer *w, ph_block b)
{
    const ph_ir *ir = w->ir;
    ph_edge falling = edge_that_falls(ir, b);
    w->out.monitors = w->blocks[b].monitors;
    if (w->blocks[b].head == b && b != PH_ENTRY)
        enter_block(w, b);
    ph_each_written(v, ir, b) {
        bool is_branch = ph_op(ir, v) == PH_IF || ph_op(ir, v) == PH_SWITCH;
        (is_branch ? ph_write_operands : ph_write_instruction)(w, v);
        if (ph_op(ir, v) == PH_IF)
            write_if(w, v, falling);
        else if (is_branch)
            write_switch(w, b);
    }
    ph_block next = falling == PH_NO_EDGE ? ph_exit(ir) : ir->edges[falling].to;
    if (next == ph_exit(ir))
        return;
    write_copies(w, falling);
    if (next != b + 1 || w->blocks[next].has_stubs)
        write_jump(w, PH_JVM_GOTO, next);
    else if (w->blocks[next].head == next && is_empty_handler(w, w->blocks[b].head))
        ph_put_u1(&w->out.code, PH_JVM_NOP);
}

/* Returns false if some jump has turned out to need the wide form. */
static bool patch_jumps(ph_method_writer *w)
{
    bool all_fit = true;
    for (uint32_t i = 0; i < w->out.jumps.count; i++) {
        const ph_jump *jump = &w->out.jumps.items[i];
        int32_t offset = (int32_t)(w->out.label_pcs[jump->label] - jump->pc);
        (jump->is_wide ? ph_patch_u4 : ph_patch_u2)(&w->out.code, jump->at, (uint32_t)offset);
        if (!jump->is_wide && offset != (int16_t)offset)
            all_fit &= !ph_map_add(w->arena, &w->wide_jumps, i + 1, 0);
    }
    return all_fit;
}

static void check_length(const ph_method_writer *w)
{
    if (ph_pc(w) > PH_MAX_CODE_LENGTH)
        ph_fail(w->budget.trap, "its code would pass the JVM's limit of %d bytes", PH_MAX_CODE_LENGTH);
}

void ph_write_blocks(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    uint32_t label_count = ph_unlock_label(ir, w->has_paired_monitors ? ir->value_count : 0);
    w->edge_labels = ph_new_uninitialized(w->arena, ph_label, ir->edge_count);
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++)
        plan_stubs(w, b);
    do {
        ph_spend(&w->budget, label_count + ir->value_count);
        w->out = (ph_assembly){{w->arena},
                               .label_pcs = ph_new_uninitialized(w->arena, uint32_t, label_count),
                               ph_new(w->arena, bool, label_count)};
        for (ph_block b = PH_ENTRY; b < ph_exit(ir); b++) {
            write_block(w, b);
            check_length(w);
        }
        ph_note_frame(w, PH_NO_BLOCK);
        ph_write_unlocking_handlers(w);
        check_length(w);
    } while (!patch_jumps(w));
}
