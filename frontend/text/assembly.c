/* From the statements of a method to its IR. It keeps the shape that was written, so the SSA builder has no
 * part in it. It adds only what follows from the rest: the edges to the exit, falls into the next block, and
 * catches that have no name. The verifier then judges the result. */
#include "syntax.h"
#include <phial/builder.h>
#include <phial/graph.h>
#include <phial/verify.h>

typedef struct assembler {
    ph_scanner *s;
    ph_written_body body;
    const uint16_t *bcis;
    ph_dictionary block_names; /* to the block as it is written */
    uint32_t *order;           /* by block: its index in the body */
    ph_block *block_for;       /* the inverse */

    ph_ir *ir;
    ph_block_record *blocks;
    PH_VECTOR(ph_edge_record) edges;
    PH_VECTOR(ph_edge_label) labels;
    ph_map edges_between; /* from two blocks to the first such edge's position plus 1 */
    PH_VECTOR(ph_record) records;
    PH_VECTOR(const ph_statement *) statements; /* by value; NULL for a constant */
    ph_dictionary value_names, strings, variable_names;
    ph_map constants;
    PH_VECTOR(ph_value) operands;
    PH_VECTOR(ph_line) lines;
    PH_VECTOR(ph_variable) variables;
    PH_VECTOR(ph_binding) bindings;
} assembler;

#define SHOWN(name) (int)(name).text.length, (name).text.chars

/* ---- Blocks and edges ---- */

static uint32_t index_of_block(const assembler *a, ph_written_name name)
{
    const ph_written_block *block = ph_dictionary_get(&a->block_names, name.text);
    if (!block)
        ph_mistake(a->s, name.place, "there is no block %.*s", SHOWN(name));
    return (uint32_t)(block - a->body.blocks.items);
}

static int by_kind_and_key(const void *left, const void *right)
{
    const ph_written_edge *a = left;
    const ph_written_edge *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->kind == PH_EDGE_CASE && a->label.key != b->label.key)
        return a->label.key < b->label.key ? -1 : 1;
    return (a->target.place.at > b->target.place.at) - (a->target.place.at < b->target.place.at);
}

static const ph_statement *last_of(const ph_written_block *block)
{
    static const ph_statement none;
    return block->statements.count ? &ph_last(&block->statements) : &none;
}

static void complete_edges(assembler *a, ph_written_block *block)
{
    ph_sort_items(&block->edges, by_kind_and_key);
    if (ph_opcodes[last_of(block)->op].flags & PH_IS_TERMINATOR ||
        (block->edges.count && block->edges.items[0].kind != PH_EDGE_EXCEPTION))
        return;
    if (block == &ph_last(&a->body.blocks))
        ph_mistake(a->s, block->statements.count ? last_of(block)->place : block->name.place,
                   "control falls off the end of the method; a return, a throw or '->' is needed");
    ph_push(a->s->arena, &block->edges, (ph_written_edge){PH_EDGE_FALL, .target = block[1].name});
    ph_sort_items(&block->edges, by_kind_and_key);
}

static void name_blocks(assembler *a)
{
    ph_each(block, &a->body.blocks) {
        if (!block->name.text.length)
            block->name.text = ph_string_of("start");
        void **slot = ph_dictionary_slot(a->s->arena, &a->block_names, block->name.text);
        if (*slot)
            ph_mistake(a->s, block->name.place, "there is a block %.*s already", SHOWN(block->name));
        *slot = block;
    }
    ph_each(block, &a->body.blocks)
        complete_edges(a, block);
}

/* Returns whether reverse postorder differs from the order of the text. */
static bool find_reverse_postorder(assembler *a, uint32_t *order)
{
    ph_arena *arena = a->s->arena;
    uint32_t count = a->body.blocks.count;
    PH_VECTOR(ph_arc) arcs = {0};
    for (uint32_t i = 0; i < count; i++)
        ph_each(edge, &a->body.blocks.items[i].edges)
            ph_push(arena, &arcs, (ph_arc){index_of_block(a, edge->target), i});
    ph_graph reversed = ph_graph_of_arcs(arena, count, arcs.items, arcs.count);
    ph_graph graph = ph_reverse_graph(arena, &reversed, count);
    uint32_t reached = ph_reverse_postorder(arena, &graph, PH_ENTRY, order);
    bool *is_reached = ph_new(arena, bool, count);
    bool differs = false;
    for (uint32_t i = 0; i < reached; i++) {
        is_reached[order[i]] = true;
        differs |= order[i] != i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!is_reached[i])
            ph_mistake(a->s, a->body.blocks.items[i].name.place, "nothing leads to %.*s",
                       SHOWN(a->body.blocks.items[i].name));
    return differs;
}

static const ph_written_block *written_block(const assembler *a, ph_block b)
{
    return &a->body.blocks.items[a->order[b]];
}

static bool may_throw_out(const ph_written_block *block)
{
    uint32_t past_handlers = PH_THROWS;
    ph_each(edge, &block->edges)
        past_handlers &=
            edge->kind == PH_EDGE_EXCEPTION ? ~ph_surely_caught(edge->label.catch_type) : PH_THROWS;
    ph_each(statement, &block->statements)
        if (ph_opcodes[statement->op].flags & (statement == last_of(block) ? past_handlers : PH_THROWS))
            return true;
    return false;
}

/* It counts the edges into a block in `first_in`. */
static void add_edge(assembler *a, ph_block from, ph_block to, ph_edge_kind kind, ph_edge_label label)
{
    uint32_t position = a->blocks[to].first_in++;
    void **first = ph_map_slot(a->s->arena, &a->edges_between, from + 1, to);
    *first = *first ? *first : (void *)(uintptr_t)(position + 1);
    ph_push(a->s->arena, &a->edges, (ph_edge_record){from, to, kind & 7, position & PH_NO_EDGE});
    ph_push(a->s->arena, &a->labels, label);
}

static void lay_out_edges(assembler *a)
{
    ph_ir *ir = a->ir;
    for (ph_block b = PH_ENTRY; b < ph_exit(ir); b++) {
        const ph_written_block *block = written_block(a, b);
        a->blocks[b].first_out = a->edges.count;
        if (last_of(block)->op == PH_RETURN)
            add_edge(a, b, ph_exit(ir), PH_EDGE_FALL, (ph_edge_label){0});
        ph_each(edge, &block->edges)
            add_edge(a, b, a->block_for[index_of_block(a, edge->target)], edge->kind, edge->label);
        if (may_throw_out(block))
            add_edge(a, b, ph_exit(ir), PH_EDGE_EXCEPTION, (ph_edge_label){0});
    }
    ir->edges = a->edges.items;
    ir->labels = a->labels.items;
    ir->edge_count = a->blocks[ph_exit(ir)].first_out = a->blocks[ir->block_count].first_out = a->edges.count;
    for (uint32_t b = 0, total = 0; b <= ir->block_count; b++) {
        total += a->blocks[b].first_in;
        a->blocks[b].first_in = total - a->blocks[b].first_in;
    }
    ph_edge *in_edges = ph_new(a->s->arena, ph_edge, ir->edge_count);
    ph_each_edge(e, ir)
        in_edges[a->blocks[ir->edges[e].to].first_in + ir->edges[e].position] = e;
    ir->in_edges = in_edges;
}

/* Edges between the same blocks are neighbours among those into the second. */
static ph_edge edge_between(const assembler *a, ph_block from, ph_block to, uint32_t ordinal)
{
    uint32_t first = (uint32_t)(uintptr_t)ph_map_get(&a->edges_between, from + 1, to);
    ph_edge e = first ? ph_in_edge(a->ir, to, first - 1 + ordinal) : PH_NO_EDGE;
    return e != PH_NO_EDGE && a->ir->edges[e].from == from ? e : PH_NO_EDGE;
}

/* ---- Values ---- */

static ph_value add_record(assembler *a, ph_record record, const ph_statement *statement)
{
    ph_push(a->s->arena, &a->records, record);
    ph_push(a->s->arena, &a->statements, statement);
    return a->records.count - 1;
}

static void add_value(assembler *a, const ph_statement *statement, ph_edge e)
{
    ph_record record = {(uint8_t)statement->op, .as = statement->as};
    if (statement->op == PH_PI || statement->op == PH_CATCH)
        record.as.on_edge.edge = e & PH_NO_EDGE;
    ph_value v = add_record(a, record, statement);
    if (!statement->name.text.length)
        return;
    void **slot = ph_dictionary_slot(a->s->arena, &a->value_names, statement->name.text);
    if (*slot)
        ph_mistake(a->s, statement->name.place, "%.*s is defined twice", SHOWN(statement->name));
    *slot = (void *)(uintptr_t)v;
}

static ph_value constant_value(assembler *a, ph_constant constant)
{
    void **slot = constant.op == PH_STRING
                      ? ph_dictionary_slot(a->s->arena, &a->strings, *constant.as.string)
                      : ph_map_slot(a->s->arena, &a->constants, constant.op, constant.as.bits);
    if (!*slot)
        *slot = (void *)(uintptr_t)add_record(
            a, (ph_record){(uint8_t)constant.op, (uint8_t)ph_constant_kind(constant), .as = constant.as},
            NULL);
    return (ph_value)(uintptr_t)*slot;
}

static void add_constants_of(assembler *a, const ph_statements *statements)
{
    ph_each(statement, statements)
        ph_each(operand, &statement->operands)
            if (operand->constant.op != PH_NONE)
                constant_value(a, operand->constant);
}

static void add_values_without_block(assembler *a)
{
    const ph_written_block *entry = a->body.blocks.items;
    const ph_method *method = a->ir->method;
    uint32_t count = method->signature->parameter_count + !(method->flags & PH_ACC_STATIC);
    if (entry->statements.count != count)
        ph_mistake(a->s, entry->name.place,
                   "the method has %u parameters, counting `this`, but %u are listed", count,
                   entry->statements.count);
    add_record(a, (ph_record){PH_NONE}, NULL);
    ph_each(parameter, &entry->statements)
        add_value(a, parameter, PH_NO_EDGE);
    a->ir->first_constant = a->records.count;
    ph_each(block, &a->body.blocks) {
        add_constants_of(a, &block->statements);
        add_constants_of(a, &block->on_edges);
    }
    ph_each(constant, &a->body.unused)
        constant_value(a, *constant);
}

static void add_edge_values(assembler *a, ph_block b)
{
    const ph_written_block *block = written_block(a, b);
    ph_edge first = a->blocks[b].first_out;
    ph_arc *arcs = ph_new(a->s->arena, ph_arc, block->on_edges.count);
    for (uint32_t i = 0; i < block->on_edges.count; i++) {
        const ph_statement *statement = &block->on_edges.items[i];
        ph_edge e =
            edge_between(a, b, a->block_for[index_of_block(a, statement->target)], statement->ordinal);
        if (e == PH_NO_EDGE)
            ph_mistake(a->s, statement->target.place, "the block has no such edge to %.*s",
                       SHOWN(statement->target));
        arcs[i] = (ph_arc){e - first, i};
    }
    ph_graph by_edge = ph_graph_of_arcs(a->s->arena, ph_out_count(a->ir, b), arcs, block->on_edges.count);
    ph_each_out_edge(e, a->ir, b) {
        ph_span listed = ph_successors(&by_edge, e - first);
        bool enters_handler = ph_is_exceptional(a->ir, e) && a->ir->edges[e].to != ph_exit(a->ir);
        if (enters_handler && (!listed.count || block->on_edges.items[listed.items[0]].op != PH_CATCH))
            add_value(a,
                      ph_copy(a->s->arena, &(ph_statement){PH_CATCH, .place = block->name.place},
                              sizeof(ph_statement)),
                      e);
        ph_each_of(i, listed)
            add_value(a, &block->on_edges.items[i], e);
    }
}

static void add_values(assembler *a)
{
    add_values_without_block(a);
    for (ph_block b = PH_ENTRY; b <= a->ir->block_count; b++) {
        ph_block_record *block = &a->blocks[b];
        block->first_phi = block->first_instruction = block->first_edge_value = a->records.count;
        if (b == PH_ENTRY || b >= ph_exit(a->ir))
            continue;
        ph_each(statement, &written_block(a, b)->statements) {
            add_value(a, statement, PH_NO_EDGE);
            block->first_instruction += statement->op == PH_PHI;
        }
        block->first_edge_value = a->records.count;
        add_edge_values(a, b);
    }
    a->ir->value_count = add_record(a, (ph_record){PH_NONE}, NULL);
    a->ir->records = a->records.items;
}

/* ---- Operands ---- */

static ph_value value_named(const assembler *a, ph_written_name name)
{
    ph_value v = (ph_value)(uintptr_t)ph_dictionary_get(&a->value_names, name.text);
    if (!v)
        ph_mistake(a->s, name.place, "%.*s is not defined", SHOWN(name));
    return v;
}

static ph_value value_of(assembler *a, const ph_written_operand *operand)
{
    return operand->constant.op == PH_NONE ? value_named(a, operand->name)
                                           : constant_value(a, operand->constant);
}

/* The operands for one block go to its edges in turn, and the last also serves any that are left. */
static void add_phi_operands(assembler *a, const ph_statement *phi, ph_block b)
{
    uint32_t count = ph_in_count(a->ir, b);
    if (count > (uint32_t)PH_WORK_LIMIT - a->operands.count)
        ph_mistake(a->s, phi->place, "the phis are past the limit of %d operands for one method",
                   PH_WORK_LIMIT);
    ph_reserve(a->s->arena, &a->operands, count);
    ph_value *operands = memset(a->operands.items + a->operands.count, 0, count * sizeof *operands);
    a->operands.count += count;
    ph_edge e = PH_NO_EDGE;
    ph_each(operand, &phi->operands) {
        ph_block from = a->block_for[index_of_block(a, operand->source)];
        bool repeats = e != PH_NO_EDGE && a->ir->edges[e].from == from;
        e = repeats ? ph_in_edge(a->ir, b, a->ir->edges[e].position + 1U) : edge_between(a, from, b, 0);
        if (e == PH_NO_EDGE || a->ir->edges[e].from != from || operands[a->ir->edges[e].position])
            ph_mistake(a->s, operand->source.place, "no %sedge leads from %.*s to this block",
                       repeats ? "further " : "", SHOWN(operand->source));
        operands[a->ir->edges[e].position] = value_of(a, operand);
    }
    for (uint32_t i = 0; i < count; i++) {
        ph_block from = a->ir->edges[ph_in_edge(a->ir, b, i)].from;
        if (!operands[i] && (i == 0 || a->ir->edges[ph_in_edge(a->ir, b, i - 1)].from != from))
            ph_mistake(a->s, phi->place, "the phi has no operand for %.*s",
                       SHOWN(written_block(a, from)->name));
        operands[i] = operands[i] ? operands[i] : operands[i - 1];
    }
}

/* In reverse postorder, the first operand of a phi or a pi comes before it. */
static ph_kind kind_of(const assembler *a, ph_value v)
{
    const ph_record *record = &a->records.items[v];
    const ph_opcode_info *info = &ph_opcodes[record->op];
    if (info->result != PH_VARIES)
        return info->result;
    switch (info->detail) {
    case PH_DETAIL_FIELD: return record->as.field->type->kind;
    case PH_DETAIL_METHOD: return record->as.method->signature->result->kind;
    case PH_DETAIL_DYNAMIC: return record->as.dynamic->signature->result->kind;
    case PH_DETAIL_NOTHING: return ph_type_of_parameter(a->ir->method, v)->kind;
    default: return a->records.items[a->operands.items[record->first_operand]].kind;
    }
}

static void add_operands(assembler *a, ph_value v, ph_block b, ph_value latest)
{
    const ph_statement *statement = a->statements.items[v];
    ph_record *record = &a->records.items[v];
    record->first_operand = a->operands.count;
    if (record->op == PH_PHI) {
        add_phi_operands(a, statement, b);
        record->as.phi.block = b;
    } else {
        ph_each(operand, &statement->operands) {
            ph_value value = value_of(a, operand);
            ph_push(a->s->arena, &a->operands, value);
        }
    }
    if (record->op == PH_PI || record->op == PH_CATCH)
        record->as.on_edge.cause = statement->cause.text.length ? value_named(a, statement->cause) : latest;
    record->kind = (uint8_t)kind_of(a, v);
}

/* ---- The source map ---- */

/* A parameter's first name is that of its slot. Other names get the slots after those. */
static void bind_names(assembler *a, ph_value v, ph_block b, uint32_t parameter_slot)
{
    const ph_statement *statement = a->statements.items[v];
    ph_each(name, &statement->variables) {
        bool names_slot = b == PH_ENTRY && name == statement->variables.items;
        uint32_t slot =
            names_slot ? parameter_slot : a->ir->method->signature->parameter_words + 1U + a->variables.count;
        void **known = ph_dictionary_slot(a->s->arena, &a->variable_names, *name);
        if (slot >= UINT16_MAX || a->records.items[v].kind == PH_KIND_VOID)
            ph_mistake(a->s, statement->place, "no variable can hold this");
        if (!*known || names_slot) {
            ph_push(a->s->arena, &a->variables,
                    (ph_variable){name->chars, (uint16_t)name->length, (uint16_t)slot, 0, UINT16_MAX});
            *known = (void *)(uintptr_t)(slot + 1);
        }
        if (!names_slot)
            ph_push(
                a->s->arena, &a->bindings,
                (ph_binding){v, statement->op <= PH_PHI ? 0 : v + 1, b, (uint16_t)((uintptr_t)*known - 1)});
    }
}

static uint16_t next_bci(assembler *a, ph_value v)
{
    uint16_t line = (uint16_t)a->statements.items[v]->line;
    bool begins_line = !a->lines.count || ph_last(&a->lines).line != line;
    uint16_t bci = a->bcis ? a->bcis[v] : (uint16_t)PH_MIN(a->lines.count - !begins_line, UINT16_MAX - 1U);
    if (begins_line)
        ph_push(a->s->arena, &a->lines, (ph_line){bci, line});
    return bci;
}

static void fill_block(assembler *a, ph_block b)
{
    ph_block_record *block = &a->blocks[b];
    ph_value latest = 0;
    block->bci = b ? a->records.items[block->first_phi - 1].bci : 0;
    for (ph_value v = block->first_phi; v < block[1].first_phi; v++) {
        ph_record *record = &a->records.items[v];
        add_operands(a, v, b, v < block->first_edge_value ? latest : ph_last_instruction(a->ir, b));
        bind_names(a, v, b, 0);
        record->bci = record->op > PH_CATCH ? next_bci(a, v) : record[-1].bci;
        block->bci = record->op > PH_CATCH && !latest ? record->bci : block->bci;
        latest = record->op > PH_CATCH ? v : latest;
    }
    ph_each_phi(phi, a->ir, b)
        a->records.items[phi].bci = (uint16_t)block->bci;
}

static void fill_values(assembler *a)
{
    ph_ir *ir = a->ir;
    for (uint32_t v = 1, slot = 0; v < ir->first_constant; slot += ph_kind_words(ph_kind_of(ir, v++))) {
        add_operands(a, v, PH_ENTRY, 0);
        bind_names(a, v, PH_ENTRY, slot);
    }
    ph_each_block(b, ir)
        fill_block(a, b);
    a->records.items[ir->value_count].first_operand = a->operands.count;
    ph_reserve(a->s->arena, &a->operands, 1);
    ir->operands = a->operands.items;
    bool has_lines = a->lines.count > 1 || (a->lines.count && a->lines.items[0].line);
    ir->source = (ph_source_map){a->lines.items,     a->variables.items,
                                 a->bindings.items,  has_lines ? a->lines.count : 0,
                                 a->variables.count, a->bindings.count};
}

/* ---- Verification ---- */

static bool assemble(assembler *a, const ph_method *method, uint32_t *order, ph_error *error)
{
    ph_arena *arena = a->s->arena;
    uint32_t count = a->body.blocks.count;
    *a = (assembler){a->s,
                     a->body,
                     a->bcis,
                     a->block_names,
                     order,
                     ph_new(arena, ph_block, count),
                     ph_new(arena, ph_ir, 1),
                     ph_new(arena, ph_block_record, count + 2)};
    *a->ir = (ph_ir){method, .blocks = a->blocks, .block_count = count + 1};
    for (ph_block b = 0; b < count; b++)
        a->block_for[order[b]] = b;
    lay_out_edges(a);
    add_values(a);
    fill_values(a);
    return ph_verify(a->ir, arena, error);
}

/* The name and the place of the value or block that the verifier calls v7 or b3; no place if it is neither.
 */
static ph_written_name name_in_text(const assembler *a, char letter, unsigned long number)
{
    if (letter == 'b' && number < a->body.blocks.count)
        return written_block(a, (ph_block)number)->name;
    const ph_statement *statement =
        letter == 'v' && number < a->statements.count ? a->statements.items[number] : NULL;
    if (!statement)
        return (ph_written_name){0};
    return statement->name.text.length
               ? statement->name
               : (ph_written_name){ph_string_of(ph_opcodes[statement->op].name), statement->place};
}

/* The mistake stands at the first thing that the verifier's message names. */
static PH_NORETURN void explain(const assembler *a, const char *cause)
{
    ph_text text = {a->s->arena};
    ph_text_place place = {0};
    for (const char *at = cause; *at;) {
        char *end = NULL;
        bool has_number = (at == cause || at[-1] == ' ') && at[1] >= '0' && at[1] <= '9';
        ph_written_name name =
            has_number ? name_in_text(a, *at, strtoul(at + 1, &end, 10)) : (ph_written_name){0};
        if (!name.place.at) {
            ph_put_char(&text, *at++);
            continue;
        }
        place = place.at ? place : name.place;
        ph_put_bytes(&text, name.text.chars, name.text.length);
        at = end;
    }
    ph_mistake(a->s, place.at ? place : a->body.blocks.items[0].name.place, "%s", ph_text_chars(&text));
}

/* The blocks keep the order of the text if the IR allows that. */
const ph_ir *ph_parse_ir(ph_scanner *s, const ph_method *method, const uint16_t *bcis)
{
    assembler a = {s, ph_parse_body(s), bcis};
    uint32_t *as_written = ph_new(s->arena, uint32_t, a.body.blocks.count);
    uint32_t *postorder = ph_new(s->arena, uint32_t, a.body.blocks.count);
    for (uint32_t i = 0; i < a.body.blocks.count; i++)
        as_written[i] = i;
    name_blocks(&a);
    bool can_reorder = find_reverse_postorder(&a, postorder);
    ph_error error;
    if (!assemble(&a, method, as_written, &error) &&
        !(can_reorder && assemble(&a, method, postorder, &error)))
        explain(&a, error.cause);
    return a.ir;
}
