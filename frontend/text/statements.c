/* The lines of a method's body. Names stay as they are written, since a use may come before its definition.
 */
#include "syntax.h"

typedef struct parser {
    ph_scanner *s;
    ph_written_body body;
    uint32_t line;
    ph_dictionary braced; /* the handles and dynamic constants so far, by their text */
} parser;

static ph_written_name scan_label(ph_scanner *s, const char *what)
{
    ph_written_name name = {.place = ph_next_place(s)};
    name.text = ph_parse_until(s, PH_NAME_DELIMITERS);
    if (!name.text.length)
        ph_expected(s, what);
    return name;
}

/* Such constants are the same only if they are one object, so the same text gives the same object. */
static ph_written_operand scan_operand(parser *p)
{
    ph_scanner *s = p->s;
    ph_written_operand operand = {{.place = ph_next_place(s)}};
    operand.constant = ph_parse_constant(s);
    if (operand.constant.op == PH_NONE)
        operand.name = scan_label(s, "a value or a constant");
    if (operand.constant.op == PH_METHOD_HANDLE || operand.constant.op == PH_DYNAMIC) {
        const char *start = operand.name.place.at;
        void **known =
            ph_dictionary_slot(s->arena, &p->braced, (ph_string){start, (size_t)(s->here.at - start)});
        *known = *known ? *known : ph_copy(s->arena, &operand.constant, sizeof operand.constant);
        operand.constant = *(const ph_constant *)*known;
    }
    return operand;
}

static void add_operand(parser *p, ph_statement *statement)
{
    ph_written_operand operand = scan_operand(p);
    ph_push(p->s->arena, &statement->operands, operand);
}

static bool has_operands(ph_scanner *s)
{
    return ph_peek(s) != '\n' && !ph_is_at_word(s, "as") && !ph_is_at_word(s, "->");
}

static void scan_phi(parser *p, ph_statement *phi)
{
    do {
        ph_expect(p->s, "[");
        ph_written_name source = scan_label(p->s, "a block");
        ph_expect(p->s, ":");
        add_operand(p, phi);
        ph_last(&phi->operands).source = source;
        ph_expect(p->s, "]");
    } while (ph_peek(p->s) == '[');
}

static ph_rel scan_relation(ph_scanner *s)
{
    for (ph_rel relation = 0; relation <= PH_NO_CASE;
         relation += ph_is_ordering(relation) ? 1 : PH_INSTANCEOF)
        if (ph_accept_word(s, ph_rel_name(relation)))
            return relation;
    ph_expected(s, "a relation between blanks, such as == or <");
}

static void scan_predicate(parser *p, ph_statement *statement)
{
    add_operand(p, statement);
    ph_rel relation = scan_relation(p->s);
    if (relation != PH_NO_CASE)
        add_operand(p, statement);
    if (statement->op == PH_IF) {
        statement->as.relation = relation;
        return;
    }
    statement->as.on_edge.relation = (uint8_t)relation;
    if (ph_accept_word(p->s, "because"))
        statement->cause = scan_label(p->s, "an instruction");
}

/* While the class path is opened, no class can be asked for its fields. */
static const ph_field *scan_final_field(ph_scanner *s)
{
    ph_text_place place = ph_next_place(s);
    const ph_field_ref *ref = ph_parse_field(s);
    if (!s->program)
        return ph_copy(s->arena, &(ph_field){NULL, ref->name, ref->type, PH_ACC_FINAL}, sizeof(ph_field));
    const ph_field *field =
        ref->owner->sort != PH_TYPE_CLASS
            ? NULL
            : ph_declared_field(s->program, ph_load(s->program, ref->owner, PH_SIGNATURES), ref->name,
                                ref->type);
    if (!field)
        ph_mistake(s, place, "%s declares no such field", ph_type_name(s->arena, ref->owner));
    return field;
}

static void scan_new_value(parser *p, ph_statement *statement)
{
    ph_scanner *s = p->s;
    ph_layout *layout = ph_new(s->arena, ph_layout, 1);
    layout->is_identityless = ph_accept_word(s, "identityless");
    layout->type = ph_parse_class(s);
    PH_VECTOR(const ph_field *) fields = {0};
    while (fields.count ? ph_accept(s, ",") : has_operands(s)) {
        const ph_field *field = scan_final_field(s);
        ph_push(s->arena, &fields, field);
        ph_expect(s, "=");
        add_operand(p, statement);
    }
    layout->fields = fields.items;
    layout->field_count = fields.count;
    statement->as.layout = layout;
}

static const ph_type *scan_named_type(ph_scanner *s, ph_opcode op)
{
    ph_text_place place = ph_next_place(s);
    const ph_type *type =
        op == PH_NEW || op == PH_ALLOCATE || op == PH_INITIALIZE ? ph_parse_class(s) : ph_parse_type(s);
    if (type->kind != PH_KIND_REFERENCE)
        ph_mistake(s, place, "%s needs a class or an array type", ph_opcodes[op].name);
    return type;
}

static void scan_operation(parser *p, ph_statement *statement)
{
    ph_scanner *s = p->s;
    switch (ph_opcodes[statement->op].detail) {
    case PH_DETAIL_SLOT: scan_phi(p, statement); return;
    case PH_DETAIL_LAYOUT: scan_new_value(p, statement); return;
    case PH_DETAIL_RELATION:
    case PH_DETAIL_EDGE:
        if (statement->op != PH_CATCH)
            scan_predicate(p, statement);
        return;
    case PH_DETAIL_TYPE: statement->as.type = scan_named_type(s, statement->op); break;
    case PH_DETAIL_FIELD: statement->as.field = ph_parse_field(s); break;
    case PH_DETAIL_METHOD:
        statement->as.method = ph_parse_method(s, statement->op == PH_INVOKEINTERFACE);
        break;
    case PH_DETAIL_DYNAMIC: statement->as.dynamic = ph_parse_call_site(s); break;
    default: break;
    }
    while (statement->op > PH_PARAMETER && (statement->operands.count ? ph_accept(s, ",") : has_operands(s)))
        add_operand(p, statement);
}

static ph_opcode opcode_named(const ph_scanner *s, ph_written_name word)
{
    for (ph_opcode op = PH_OPCODE_COUNT - 1; op > PH_NONE; op--)
        if (*ph_opcodes[op].name == *word.text.chars && ph_string_is(word.text, ph_opcodes[op].name) &&
            !(ph_opcodes[op].flags & PH_IS_CONSTANT))
            return op;
    ph_mistake(s, word.place, "'%.*s' is no instruction", (int)word.text.length, word.text.chars);
}

/* ---- Edges ---- */

static ph_opcode last_opcode(const ph_written_block *block)
{
    return block->statements.count ? ph_last(&block->statements).op : PH_NONE;
}

static ph_written_edge scan_edge(ph_scanner *s, const ph_written_block *block)
{
    ph_written_edge edge = {last_opcode(block) != PH_IF ? PH_EDGE_FALL
                            : block->edges.count        ? PH_EDGE_NOT_TAKEN
                                                        : PH_EDGE_TAKEN};
    if (ph_accept_word(s, "catch")) {
        edge.kind = PH_EDGE_EXCEPTION;
        edge.label.catch_type = ph_accept_word(s, "any") ? NULL : ph_parse_class(s);
    } else if (ph_accept_word(s, "case")) {
        edge.kind = PH_EDGE_CASE;
        edge.label.key = (int32_t)ph_parse_integer(s, INT32_MIN, INT32_MAX, "the key of a case");
    } else if (ph_accept_word(s, "default")) {
        edge.kind = PH_EDGE_DEFAULT;
    }
    edge.target = scan_label(s, "a block");
    return edge;
}

/* The edges to the exit follow from the instructions. */
static void scan_edges(ph_scanner *s, ph_written_block *block)
{
    if (block->edges.count)
        ph_mistake(s, s->here, "the block has its edges already");
    do {
        if (ph_accept_word(s, "exit"))
            continue;
        ph_written_edge edge = scan_edge(s, block);
        ph_push(s->arena, &block->edges, edge);
    } while (ph_accept(s, ","));
}

/* ---- Lines ---- */

static void begin_block(parser *p, ph_written_name name)
{
    ph_push(p->s->arena, &p->body.blocks, (ph_written_block){name});
}

static void check_place(const parser *p, const ph_statement *statement)
{
    const ph_written_block *block = &ph_last(&p->body.blocks);
    bool is_on_edge = statement->target.text.length;
    const char *mistake = NULL;
    if (statement->op <= PH_PARAMETER && p->body.blocks.count > 1)
        mistake = "the parameters stand before the first block";
    else if (is_on_edge ? statement->op != PH_PI && statement->op != PH_CATCH : statement->op == PH_CATCH)
        mistake = "a catch stands on an edge, as in 'to b4: v8 = catch', and only a pi may too";
    else if (!is_on_edge && (block->edges.count || ph_opcodes[last_opcode(block)].flags & PH_IS_TERMINATOR))
        mistake = "the block has ended, so a label is needed here";
    else if (statement->op == PH_PHI && last_opcode(block) != PH_PHI && block->statements.count)
        mistake = "phis stand first in their block";
    if (mistake)
        ph_mistake(p->s, statement->place, "%s", mistake);
}

/* `word` is the statement's name or its opcode. The first block needs no label. */
static void scan_statement(parser *p, ph_statement statement, ph_written_name word)
{
    ph_scanner *s = p->s;
    statement.line = p->line;
    if (ph_accept(s, "=")) {
        statement.name = word;
        word = scan_label(s, "an instruction");
    }
    statement.op = opcode_named(s, word);
    statement.place = word.place;
    if (statement.op > PH_PARAMETER && p->body.blocks.count == 1)
        begin_block(p, (ph_written_name){{0}, word.place});
    check_place(p, &statement);
    scan_operation(p, &statement);
    while (statement.variables.count ? ph_accept(s, ",") : ph_accept_word(s, "as")) {
        ph_string name = ph_atom_string(ph_parse_name(s, "the name of a variable"));
        ph_push(s->arena, &statement.variables, name);
    }
    ph_written_block *block = &ph_last(&p->body.blocks);
    ph_push(s->arena, statement.target.text.length ? &block->on_edges : &block->statements, statement);
    if (!statement.target.text.length && statement.op > PH_PARAMETER && ph_accept(s, "->"))
        scan_edges(s, block);
}

static void scan_edge_value(parser *p)
{
    ph_statement statement = {.target = scan_label(p->s, "a block")};
    if (ph_accept(p->s, "#"))
        statement.ordinal = (uint32_t)ph_parse_integer(p->s, 1, INT32_MAX, "the number of an edge") - 1;
    ph_expect(p->s, ":");
    scan_statement(p, statement, scan_label(p->s, "a value"));
}

static void scan_line(parser *p)
{
    ph_scanner *s = p->s;
    if (p->body.blocks.count > 1 && ph_accept(s, "->")) {
        scan_edges(s, &ph_last(&p->body.blocks));
        return;
    }
    ph_written_name word = scan_label(s, "a label or an instruction");
    bool is_name = ph_peek(s) == '=';
    if (ph_accept(s, ":")) {
        begin_block(p, word);
    } else if (!is_name && ph_string_is(word.text, "line")) {
        p->line = (uint32_t)ph_parse_integer(s, 0, UINT16_MAX, "a line number");
    } else if (!is_name && ph_string_is(word.text, "to")) {
        scan_edge_value(p);
    } else if (!is_name && ph_string_is(word.text, "unused")) {
        ph_written_operand operand = scan_operand(p);
        if (operand.constant.op == PH_NONE)
            ph_mistake(s, operand.name.place, "only a constant can be declared unused");
        ph_push(s->arena, &p->body.unused, operand.constant);
    } else {
        scan_statement(p, (ph_statement){0}, word);
    }
}

ph_written_body ph_parse_body(ph_scanner *s)
{
    parser p = {s};
    begin_block(&p, (ph_written_name){ph_string_of("entry"), s->here});
    for (; ph_has_more(s) && !ph_is_at_declaration(s); ph_end_line(s))
        scan_line(&p);
    if (p.body.blocks.count == 1)
        ph_mistake(s, s->here, "the method has no code, but is neither abstract nor native");
    return p.body;
}
