/* Cutting bytecode into blocks. StackMapTable is never consulted: it may be absent, and dead code may lie. */
#include "flow.h"
#include <phial/bitset.h>

#define FORM(name) (1U << PH_FORM_##name)
enum {
    STORING_FORMS = FORM(STORE) | FORM(IINC),
    FORMS_WITH_OPCODE =
        FORM(LDC) | FORM(PLAIN) | FORM(TYPED) | FORM(NEWARRAY) | FORM(FIELD) | FORM(INVOKE) | FORM(THROW),
    OTHER_FORMS_WITH_RECORD =
        FORM(IINC) | FORM(IF_ZERO) | FORM(IF_NULL) | FORM(IF_INTS) | FORM(IF_REFERENCES) | FORM(SWITCH),
};

typedef struct cutter {
    ph_flow *flow;
    const ph_code *code;
    uint8_t *form_at; /* by index; PH_FORM_INVALID within an instruction */
    ph_places enders;
    bool may_loop;
    ph_places stores;   /* only if it may */
    ph_places throwers; /* only if the method has handlers, like the next */
    ph_catches catches;
    ph_bitset leaders;
    uint32_t *block_at; /* by the index of a leader. The end of the code stands for the exit */

    PH_VECTOR(ph_planned_edge) edges;
    PH_VECTOR(uint32_t) writes;
    uint32_t next_ender, next_store, next_thrower;
} cutter;

static ph_places new_places(const cutter *c)
{
    return (ph_places){ph_new_uninitialized(c->flow->scratch, uint16_t, c->code->length + 1)};
}

static PH_NORETURN void fail_on_instruction(const cutter *c, uint32_t bci)
{
    uint8_t opcode = c->code->bytes[bci];
    if (opcode >= PH_JVM_OPCODE_COUNT)
        ph_fail(c->flow->budget.trap, "at bytecode %u: %u is no opcode", bci, opcode);
    ph_fail(c->flow->budget.trap, "at bytecode %u: %s is malformed or cut short", bci, ph_mnemonic(opcode));
}

/* The list is written to always and advanced only sometimes, since no predictor can guess the next opcode's
 * form. */
static PH_NOINLINE void scan(cutter *c)
{
    const uint8_t *bytes = c->code->bytes;
    const size_t end = c->code->length;
    uint8_t *form_at = c->form_at = ph_new(c->flow->scratch, uint8_t, end);
    uint16_t *enders = c->enders.items = new_places(c).items;
    size_t count = 0;
    for (size_t bci = 0, length; bci < end; bci += length) {
        const ph_bytecode_info *info = &ph_bytecodes[bytes[bci]];
        uint8_t form = info->form;
        length = info->length;
        if (PH_UNLIKELY(length - 1 >= end - bci)) {
            ph_bytecode bytecode = ph_decode_varying(c->code, (uint32_t)bci);
            if (bytecode.form == PH_FORM_INVALID)
                fail_on_instruction(c, (uint32_t)bci);
            form = bytecode.form;
            length = bytecode.length;
        }
        form_at[bci] = form;
        enders[count] = (uint16_t)bci;
        count += form >= PH_FORM_IF_ZERO;
    }
    c->enders.count = (uint32_t)count;
}

static ph_places instructions_of(const cutter *c, uint32_t forms)
{
    const uint8_t *form_at = c->form_at;
    ph_places places = new_places(c);
    for (uint32_t bci = 0, end = c->code->length; bci < end; bci++) {
        places.items[places.count] = (uint16_t)bci;
        places.count += forms >> form_at[bci] & 1;
    }
    return places;
}

static bool is_instruction(const cutter *c, int64_t bci)
{
    return bci >= 0 && bci < c->code->length && c->form_at[bci] != PH_FORM_INVALID;
}

static void mark_target(cutter *c, uint32_t bci, int32_t offset)
{
    int64_t target = (int64_t)bci + offset;
    if (!is_instruction(c, target))
        ph_fail(c->flow->budget.trap, "at bytecode %u: it jumps to %lld, where no instruction begins", bci,
                (long long)target);
    ph_bitset_add(c->leaders, (uint32_t)target);
    c->may_loop |= offset <= 0;
}

static void mark_switch_targets(cutter *c, uint32_t bci)
{
    ph_switch table = ph_switch_at(c->code, bci);
    for (uint32_t i = 0; i < table.case_count; i++) {
        if (i > 0 && ph_switch_case(&table, i).key <= ph_switch_case(&table, i - 1).key)
            ph_fail(c->flow->budget.trap, "at bytecode %u: the keys of the lookupswitch do not ascend", bci);
        mark_target(c, bci, ph_switch_case(&table, i).offset);
    }
    mark_target(c, bci, table.default_offset);
}

static void mark_jumps(cutter *c)
{
    ph_each(bci, &c->enders) {
        ph_bytecode ender = ph_decode(c->code, *bci);
        ph_bitset_add(c->leaders, *bci + ender.length);
        if (ender.form <= PH_FORM_JSR)
            mark_target(c, *bci, ender.operand);
        else if (ender.form == PH_FORM_SWITCH)
            mark_switch_targets(c, *bci);
        c->flow->has_subroutines |= ender.form == PH_FORM_JSR || ender.form == PH_FORM_RET;
    }
}

static void mark_handlers(cutter *c)
{
    for (uint32_t i = 0; i < c->code->handler_count; i++) {
        const ph_handler *row = &c->code->handlers[i];
        if (row->start > row->end || !is_instruction(c, row->start) || !is_instruction(c, row->handler) ||
            (row->end != c->code->length && !is_instruction(c, row->end)))
            ph_fail(c->flow->budget.trap,
                    "row %u of the exception table, %u to %u with handler %u, does not fit the instructions",
                    i + 1, row->start, row->end, row->handler);
        ph_bitset_add(c->leaders, row->handler);
        c->may_loop |= row->handler < row->end;
    }
    c->throwers = instructions_of(c, FORMS_WITH_OPCODE | FORM(RETURN) |
                                         (c->flow->wants_all_handlers ? OTHER_FORMS_WITH_RECORD : 0));
    c->catches = ph_find_catches(c->flow, c->throwers);
    for (uint32_t i = 0; i < c->throwers.count; i++)
        if (c->catches.rows.first[i] < c->catches.rows.first[i + 1])
            ph_bitset_add(c->leaders, c->throwers.items[i] + ph_decode(c->code, c->throwers.items[i]).length);
}

static inline void add_edge(cutter *c, uint32_t target, ph_edge_kind kind, ph_edge_label label)
{
    ph_push(c->flow->scratch, &c->edges, (ph_planned_edge){c->block_at[target], kind, label});
}

static void add_normal_edges(cutter *c, ph_extent extent)
{
    uint32_t bci = extent.end - extent.ender.length;
    ph_edge_label none = {0};
    switch ((ph_form)extent.ender.form) {
    case PH_FORM_INVALID: add_edge(c, extent.end, PH_EDGE_FALL, none); break;
    case PH_FORM_RETURN: add_edge(c, c->code->length, PH_EDGE_FALL, none); break;
    case PH_FORM_GOTO:
    case PH_FORM_JSR: add_edge(c, bci + extent.ender.operand, PH_EDGE_FALL, none); break;
    case PH_FORM_RET:
    case PH_FORM_THROW: break;
    case PH_FORM_SWITCH: {
        ph_switch table = ph_switch_at(c->code, bci);
        for (uint32_t i = 0; i < table.case_count; i++) {
            ph_case one = ph_switch_case(&table, i);
            add_edge(c, bci + one.offset, PH_EDGE_CASE, (ph_edge_label){.key = one.key});
        }
        add_edge(c, bci + table.default_offset, PH_EDGE_DEFAULT, none);
        break;
    }
    default:
        add_edge(c, bci + extent.ender.operand, PH_EDGE_TAKEN, none);
        add_edge(c, extent.end, PH_EDGE_NOT_TAKEN, none);
        break;
    }
}

static bool may_throw(const cutter *c, uint32_t start, uint32_t end)
{
    const uint8_t *form_at = c->form_at;
    for (uint32_t bci = start; bci < end; bci++) {
        uint32_t form = 1U << form_at[bci];
        if (form & FORMS_WITH_OPCODE && (!(form & (FORM(LDC) | FORM(PLAIN))) || ph_thrown_at(c->flow, bci)))
            return true;
    }
    return false;
}

/* Returns whether an exception may also get past them. */
static bool add_edges_to_handlers(cutter *c, uint32_t end)
{
    const ph_graph *rows = &c->catches.rows;
    bool escapes = false;
    for (; c->next_thrower < c->throwers.count && c->throwers.items[c->next_thrower] < end;
         c->next_thrower++) {
        uint32_t thrower = c->next_thrower;
        escapes |= c->catches.escapes[thrower];
        for (uint32_t i = rows->first[thrower]; i < rows->first[thrower + 1]; i++) {
            const ph_handler *row = &c->code->handlers[rows->successors[i]];
            add_edge(c, row->handler, PH_EDGE_EXCEPTION, (ph_edge_label){row->catch_type});
        }
    }
    return escapes;
}

/* A store past max_locals is left for the translation to refuse, if it is ever reached. */
static void add_writes(cutter *c, uint32_t end)
{
    for (; c->next_store < c->stores.count && c->stores.items[c->next_store] < end; c->next_store++) {
        ph_bytecode store = ph_decode(c->code, c->stores.items[c->next_store]);
        uint32_t limit = PH_MIN(store.operand + ph_kind_words(store.meaning), c->code->max_locals);
        for (uint32_t slot = (uint32_t)store.operand; slot < limit; slot++)
            c->writes.items[c->writes.count++] = slot;
    }
}

static void cut_block(cutter *c, ph_planned_block *block, ph_extent *extent)
{
    extent->ender = (ph_bytecode){0};
    if (c->next_ender < c->enders.count && c->enders.items[c->next_ender] < extent->end)
        extent->ender = ph_decode(c->code, c->enders.items[c->next_ender++]);
    block->first_edge = c->edges.count;
    block->first_write = c->writes.count;
    add_normal_edges(c, *extent);
    if (c->code->handler_count ? add_edges_to_handlers(c, extent->end)
                               : may_throw(c, block->bci, extent->end))
        add_edge(c, c->code->length, PH_EDGE_EXCEPTION, (ph_edge_label){0});
    add_writes(c, extent->end);
    block->end_edge = c->edges.count;
    block->end_write = c->writes.count;
}

static void cut(cutter *c)
{
    ph_flow *flow = c->flow;
    uint32_t count = 1;
    c->block_at = ph_new_uninitialized(flow->scratch, uint32_t, c->code->length + 1);
    ph_each_bit(bci, c->leaders)
        c->block_at[bci] = count++;
    ph_planned_block *blocks = ph_new_uninitialized(flow->scratch, ph_planned_block, count);
    ph_extent *extents = ph_new_uninitialized(flow->scratch, ph_extent, count);
    ph_reserve(flow->scratch, &c->edges, 3 * count);
    ph_reserve(flow->scratch, &c->writes, 2 * c->stores.count);

    add_edge(c, 0, PH_EDGE_FALL, (ph_edge_label){0});
    blocks[PH_ENTRY] = (ph_planned_block){.end_edge = 1};
    blocks[count - 1] = (ph_planned_block){.bci = c->code->length};
    extents[PH_ENTRY] = extents[count - 1] = (ph_extent){0};
    for (uint32_t i = 1; i < count - 1; i++) {
        blocks[i].bci = extents[i - 1].end;
        extents[i].end = ph_bitset_next(c->leaders, blocks[i].bci + 1);
        cut_block(c, &blocks[i], &extents[i]);
    }

    flow->extents = extents;
    flow->plan = (ph_plan){flow->plan.method,
                           blocks,
                           c->edges.items,
                           c->writes.items,
                           count,
                           c->edges.count,
                           c->code->max_locals,
                           c->code->max_stack,
                           .expected_values = c->code->length + 16,
                           .source = c->code->source};
}

void ph_plan_flow(ph_flow *flow)
{
    cutter c = {flow, &flow->code, .leaders = ph_bitset_new(flow->scratch, flow->code.length + 1)};
    scan(&c);
    ph_bitset_add(c.leaders, 0);
    ph_bitset_add(c.leaders, flow->code.length);
    mark_jumps(&c);
    if (flow->code.handler_count)
        mark_handlers(&c);
    if (c.may_loop || flow->has_subroutines)
        c.stores = instructions_of(&c, STORING_FORMS);
    cut(&c);
    if (flow->has_subroutines)
        ph_clone_subroutines(flow);
}
