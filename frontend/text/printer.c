/* Printing the complete text form. It differs from the plain one only where that leaves something out. */
#include "syntax.h"
#include <math.h>
#include <phial/attributes.h>
#include <phial/source.h>
#include <phial/workspace.h>

enum { LONGEST_LINE = 16 << 20 };

typedef struct printer {
    ph_text *text;
    const ph_ir *ir;
    const ph_print_options *options;
    const ph_names *names;
    size_t line_start;
    uint32_t source_line;
    bool *is_used; /* by value: as an operand if it is a constant, or else as a cause that must be named */
    uint32_t *ordinals; /* by edge: how many earlier ones join the same blocks */
} printer;

/* ---- Names ---- */

static void put_escaped(ph_text *text, ph_string name, const char *delimiters, char slash)
{
    size_t start = 0;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.chars[i];
        if (c >= 'a' && c <= 'z')
            continue;
        if (c != '/' && c != ' ' && !(c && strchr(delimiters, c)))
            continue;
        ph_put_visible(text, (ph_string){name.chars + start, i - start});
        start = i + 1;
        if (c == '/')
            ph_put_char(text, slash);
        else
            ph_put_format(text, "\\u%04x", c);
    }
    ph_put_visible(text, (ph_string){name.chars + start, name.length - start});
}

static bool is_keyword(const char *name)
{
    for (const ph_modifier *modifier = ph_modifiers; modifier->word; modifier++)
        if (strcmp(modifier->word, name) == 0)
            return true;
    return ph_is_listed(name, PH_ONE_OF("any", "identityless", "void", "boolean", "byte", "char", "short",
                                        "int", "long", "float", "double"));
}

/* An obfuscator may call a class `int`, so the first letter of such a name is escaped. */
static void put_name(ph_text *text, ph_atom name, char slash)
{
    ph_string rest = ph_atom_string(name);
    if (!memchr(rest.chars, '/', rest.length) && slash == '.' && is_keyword(name)) {
        ph_put_format(text, "\\u%04x", *name);
        rest = (ph_string){name + 1, rest.length - 1};
    }
    put_escaped(text, rest, PH_NAME_DELIMITERS, slash);
}

void ph_put_complete_type(ph_text *text, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    if (element->sort == PH_TYPE_CLASS)
        put_name(text, element->name, '.');
    else
        ph_put(text, element->name);
    for (unsigned i = 0; i < type->dimensions; i++)
        ph_put(text, "[]");
}

void ph_put_complete_member(ph_text *text, const ph_type *owner, ph_atom name, const ph_signature *signature,
                            const ph_type *type)
{
    if (owner) {
        ph_put_complete_type(text, owner);
        ph_put_char(text, '.');
    }
    put_name(text, name, '/');
    if (signature) {
        put_escaped(text, ph_atom_string(signature->descriptor), PH_DESCRIPTOR_DELIMITERS, '/');
    } else {
        ph_put(text, ": ");
        ph_put_complete_type(text, type);
    }
}

static void put_callee(ph_text *text, const ph_method_ref *method, bool is_interface)
{
    ph_put(text, method->owner_is_interface && !is_interface ? "interface " : "");
    ph_put_complete_member(text, method->owner, method->name, method->signature, NULL);
}

/* ---- Constants ---- */

static void put_handle(ph_text *text, const ph_handle *handle)
{
    ph_put_format(text, "{%s ", ph_handle_words[handle->kind - PH_REF_GET_FIELD]);
    if (handle->field)
        ph_put_complete_member(text, handle->field->owner, handle->field->name, NULL, handle->field->type);
    else
        put_callee(text, handle->method, handle->kind == PH_REF_INVOKE_INTERFACE);
    ph_put_char(text, '}');
}

static bool is_too_long(const printer *p)
{
    return p->text->length - p->line_start > LONGEST_LINE;
}

static void put_constant(const printer *p, ph_constant constant);

// NOLINTNEXTLINE(misc-no-recursion): as deep as dynamic constants nest, which their readers limit
static void put_dynamic(const printer *p, const ph_dynamic *dynamic)
{
    ph_put_complete_member(p->text, NULL, dynamic->name, dynamic->signature, dynamic->type);
    ph_put(p->text, " by ");
    put_handle(p->text, dynamic->bootstrap->handle);
    ph_put(p->text, " [");
    for (uint32_t i = 0; i < dynamic->bootstrap->argument_count && !is_too_long(p); i++) {
        ph_put(p->text, i ? ", " : "");
        put_constant(p, dynamic->bootstrap->arguments[i]);
    }
    ph_put_char(p->text, ']');
}

static bool is_unusual_nan(ph_constant constant)
{
    return constant.op == PH_FLOAT ? isnan(constant.as.single) && constant.as.bits != 0x7FC00000
                                   : constant.op == PH_DOUBLE && isnan(constant.as.real) &&
                                         constant.as.bits != 0x7FF8000000000000;
}

// NOLINTNEXTLINE(misc-no-recursion): as above
static void put_constant(const printer *p, ph_constant constant)
{
    if (constant.op == PH_CLASS) {
        ph_put_complete_type(p->text, constant.as.type);
        ph_put(p->text, ".class");
    } else if (constant.op == PH_METHOD_TYPE) {
        put_escaped(p->text, ph_atom_string(constant.as.signature->descriptor), PH_DESCRIPTOR_DELIMITERS,
                    '/');
    } else if (constant.op == PH_METHOD_HANDLE) {
        put_handle(p->text, constant.as.handle);
    } else if (constant.op == PH_DYNAMIC) {
        ph_put(p->text, "{dynamic ");
        put_dynamic(p, constant.as.dynamic);
        ph_put_char(p->text, '}');
    } else if (is_unusual_nan(constant)) {
        ph_put(p->text, "NaN#");
        ph_put_int(p->text, constant.as.integer);
        ph_put(p->text, constant.op == PH_FLOAT ? "F" : "");
    } else {
        ph_put_constant(p->text, constant);
    }
}

/* ---- Declarations ---- */

static void put_modifiers(ph_text *text, const char *keyword, uint16_t flags, ph_declared sort)
{
    ph_put(text, keyword);
    for (const ph_modifier *modifier = ph_modifiers; modifier->word; modifier++)
        if (modifier->applies_to & sort && flags & modifier->flag) {
            ph_put(text, modifier->word);
            ph_put_char(text, ' ');
        }
}

static void put_method_declaration(ph_text *text, const ph_method *method)
{
    put_modifiers(text, "method ", method->flags, PH_OF_METHOD);
    ph_put_complete_member(text, method->owner->type, method->name, method->signature, NULL);
    ph_put_char(text, '\n');
}

static void put_clause(ph_text *text, const char *words, const ph_type *type)
{
    ph_put(text, words);
    ph_put_complete_type(text, type);
}

static void put_class_line(ph_text *text, const ph_class *class_, ph_type_list nest_members)
{
    put_modifiers(text, "class ", class_->flags, PH_OF_CLASS);
    ph_put_complete_type(text, class_->type);
    if (class_->superclass)
        put_clause(text, " extends ", class_->superclass->type);
    for (uint32_t i = 0; i < class_->interface_count; i++)
        put_clause(text, i ? ", " : " implements ", class_->interfaces[i]->type);
    if (class_->nest_host)
        put_clause(text, " nest ", class_->nest_host);
    for (uint32_t i = 0; i < nest_members.count && !class_->nest_host; i++)
        put_clause(text, i ? ", " : " hosts ", nest_members.items[i]);
    ph_put_format(text, " version %u.%u", class_->major_version, class_->minor_version);
    if (class_->source_file) {
        ph_put(text, " source ");
        ph_put_quoted(text, ph_atom_string(class_->source_file));
    }
    ph_put_char(text, '\n');
}

void ph_put_class_declaration(ph_text *text, ph_class_file *file)
{
    const ph_class *class_ = ph_class_of(file);
    put_class_line(text, class_, ph_nest_members(file));
    ph_each_field(field, class_) {
        ph_constant value;
        put_modifiers(text, "field ", field->flags, PH_OF_FIELD);
        ph_put_complete_member(text, class_->type, field->name, NULL, field->type);
        if (ph_pool_constant(file, field->constant_value, &value)) {
            ph_put(text, " = ");
            put_constant(&(printer){text, .line_start = text->length}, value);
        }
        ph_put_char(text, '\n');
    }
    ph_each_method(method, class_)
        if (!method->code_offset)
            put_method_declaration(text, method);
}

/* ---- Instructions ---- */

static void put_operand(const printer *p, const char *before, ph_value v)
{
    ph_put(p->text, before);
    if (ph_has(p->ir, v, PH_IS_CONSTANT))
        put_constant(p, ph_constant_of(p->ir, v));
    else
        ph_put_value(p->text, p->ir, v);
}

/* That of a pi on an edge is the last instruction of its block, and otherwise the one before it. */
static ph_value default_cause(const ph_ir *ir, ph_value pi)
{
    if (ph_edge_of(ir, pi) != PH_NO_EDGE)
        return ph_last_instruction(ir, ir->edges[ph_edge_of(ir, pi)].from);
    while (ph_op(ir, pi) == PH_PI)
        pi--;
    return pi;
}

static void put_predicate(const printer *p, ph_value v)
{
    put_operand(p, " ", ph_arg(p->ir, v, 0));
    ph_put_char(p->text, ' ');
    ph_put(p->text, ph_rel_name(ph_relation(p->ir, v)));
    if (ph_bound(p->ir, v))
        put_operand(p, " ", ph_bound(p->ir, v));
    if (ph_op(p->ir, v) == PH_PI && ph_cause(p->ir, v) != default_cause(p->ir, v))
        put_operand(p, " because ", ph_cause(p->ir, v));
}

static void put_phi(const printer *p, ph_value phi, ph_block b)
{
    ph_each_in_edge(e, p->ir, b) {
        ph_put(p->text, " [");
        ph_put_block(p->text, p->ir, p->ir->edges[e].from);
        put_operand(p, ": ", ph_phi_arg(p->ir, phi, e));
        ph_put_char(p->text, ']');
    }
}

static void put_operation(const printer *p, ph_value v)
{
    const ph_ir *ir = p->ir;
    const ph_field_ref *field = ph_accessed_field(ir, v);
    const ph_layout *layout = ph_layout_of(ir, v);
    if (ph_opcodes[ph_op(ir, v)].detail != PH_DETAIL_NOTHING)
        ph_put(p->text, layout && layout->is_identityless ? " identityless " : " ");
    if (field)
        ph_put_complete_member(p->text, field->owner, field->name, NULL, field->type);
    else if (ph_callee(ir, v))
        put_callee(p->text, ph_callee(ir, v), ph_op(ir, v) == PH_INVOKEINTERFACE);
    else if (ph_call_site(ir, v))
        put_dynamic(p, ph_call_site(ir, v));
    else if (ph_named_type(ir, v))
        ph_put_complete_type(p->text, ph_named_type(ir, v));
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
        ph_put(p->text, i ? ", " : " ");
        if (layout)
            ph_put_complete_member(p->text, layout->fields[i]->owner->type, layout->fields[i]->name, NULL,
                                   layout->fields[i]->type);
        put_operand(p, layout ? " = " : "", ph_arg(ir, v, i));
    }
}

static void put_targets(const printer *p, ph_block b, const char *first)
{
    const ph_ir *ir = p->ir;
    ph_each_out_edge(e, ir, b) {
        const ph_edge_record *edge = &ir->edges[e];
        if (edge->to == ph_exit(ir))
            continue;
        ph_put(p->text, first ? first : ", ");
        first = NULL;
        if (ph_catch_type(ir, e))
            put_clause(p->text, "catch ", ph_catch_type(ir, e));
        else if (edge->kind >= PH_EDGE_CASE)
            ph_put_edge_label(p->text, ir, e);
        ph_put(p->text, edge->kind >= PH_EDGE_CASE ? " " : "");
        ph_put_block(p->text, ir, edge->to);
    }
}

static void put_note(const printer *p, const ph_annotator *note, ph_value v, size_t comment_start)
{
    size_t start = p->text->length;
    ph_put(p->text, start == comment_start ? "  ; " : ", ");
    size_t empty = p->text->length;
    if (note->put)
        note->put(p->text, note->facts, v);
    if (p->text->length == empty)
        p->text->length = start;
}

static void put_names_and_notes(const printer *p, ph_value v)
{
    ph_variables variables = ph_variables_of(p->names, v);
    ph_each(variable, &variables) {
        ph_put(p->text, variable == variables.items ? " as " : ", ");
        put_escaped(p->text, ph_variable_name(*variable), PH_NAME_DELIMITERS, '/');
    }
    size_t start = p->text->length;
    if (ph_kind_of(p->ir, v) != PH_KIND_VOID)
        put_note(p, &p->options->type, v, start);
    for (size_t i = 0; i < p->options->note_count; i++)
        put_note(p, &p->options->notes[i], v, start);
}

static void put_prefix(printer *p, ph_value v)
{
    const ph_ir *ir = p->ir;
    ph_edge e = ph_edge_of(ir, v);
    if (ph_op(ir, v) > PH_CATCH && ph_line_of(ir, v) != p->source_line) {
        ph_put(p->text, "  line ");
        ph_put_int(p->text, p->source_line = ph_line_of(ir, v));
        ph_put_char(p->text, '\n');
    }
    ph_put(p->text, e == PH_NO_EDGE ? "  " : "    to ");
    if (e != PH_NO_EDGE) {
        ph_put_block(p->text, ir, ir->edges[e].to);
        if (p->ordinals[e])
            ph_put_format(p->text, "#%u", p->ordinals[e] + 1);
        ph_put(p->text, ": ");
    }
    if (ph_kind_of(ir, v) != PH_KIND_VOID || p->is_used[v]) {
        ph_put_value(p->text, ir, v);
        ph_put(p->text, " = ");
    }
}

static bool put_statement(printer *p, ph_value v, ph_block b)
{
    ph_opcode op = ph_op(p->ir, v);
    p->line_start = p->text->length;
    put_prefix(p, v);
    ph_put(p->text, ph_opcodes[op].name);
    if (op == PH_PHI)
        put_phi(p, v, b);
    else if (op == PH_PI || op == PH_IF)
        put_predicate(p, v);
    else if (op != PH_CATCH)
        put_operation(p, v);
    if (op == PH_IF || op == PH_SWITCH)
        put_targets(p, b, " -> ");
    put_names_and_notes(p, v);
    ph_put_char(p->text, '\n');
    return !is_too_long(p);
}

static bool put_block(printer *p, ph_block b)
{
    const ph_ir *ir = p->ir;
    ph_opcode last = ph_op(ir, ph_last_instruction(ir, b));
    bool fits = true;
    ph_put_block(p->text, ir, b);
    ph_put(p->text, ":\n");
    for (ph_value v = ir->blocks[b].first_phi; v < ir->blocks[b].first_edge_value && fits; v++)
        fits = put_statement(p, v, b);
    size_t before = p->text->length;
    if (last != PH_IF && last != PH_SWITCH)
        put_targets(p, b, "    -> ");
    ph_put(p->text, p->text->length > before ? "\n" : "");
    for (ph_value v = ir->blocks[b].first_edge_value; v < ir->blocks[b + 1].first_phi && fits; v++)
        fits = put_statement(p, v, b);
    return fits;
}

static void find_uses(printer *p)
{
    const ph_ir *ir = p->ir;
    ph_each_instruction(v, ir) {
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            p->is_used[ph_arg(ir, v, i)] = true;
        if (ph_op(ir, v) == PH_PI && ph_cause(ir, v) != default_cause(ir, v))
            p->is_used[ph_cause(ir, v)] = true;
    }
    ph_each_edge(e, ir) {
        const ph_edge_record *edge = &ir->edges[e];
        ph_edge previous = edge->position ? ph_in_edge(ir, edge->to, edge->position - 1) : e;
        p->ordinals[e] =
            previous != e && ir->edges[previous].from == edge->from ? p->ordinals[previous] + 1 : 0;
    }
}

bool ph_put_complete_ir(ph_text *text, const ph_ir *ir, const ph_print_options *options, ph_arena *arena)
{
    printer p = {text,
                 ir,
                 options ? options : &(ph_print_options){.note_count = 0},
                 ph_compute_names(ir, arena),
                 .is_used = ph_new(arena, bool, ir->value_count),
                 ph_new(arena, uint32_t, ir->edge_count)};
    bool fits = true;
    find_uses(&p);
    put_method_declaration(text, ir->method);
    for (ph_value v = 1; v <= ph_parameter_count(ir); v++)
        put_statement(&p, v, PH_ENTRY);
    ph_each_constant(v, ir)
        if (!p.is_used[v] && fits) {
            p.line_start = text->length;
            put_operand(&p, "  unused ", v);
            ph_put_char(text, '\n');
            fits = !is_too_long(&p);
        }
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir) && fits; b++)
        fits = put_block(&p, b);
    return fits;
}
