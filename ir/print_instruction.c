/* The text of one value. */
#include "printer.h"
#include <phial/vector.h>

enum { MOST_NAMES_SHOWN = 8 };

const ph_printer *ph_printer_new(const ph_ir *ir, const ph_print_options *options, ph_arena *arena)
{
    ph_printer printer = {.ir = ir, .names = ph_compute_names(ir, arena), .arena = arena};
    if (options)
        printer.options = *options;
    return ph_copy(arena, &printer, sizeof printer);
}

static void put_number(ph_text *text, char prefix, uint32_t number)
{
    ph_put_char(text, prefix);
    ph_put_int(text, number);
}

void ph_put_value(ph_text *text, const ph_ir *ir, ph_value v)
{
    if (ph_has(ir, v, PH_IS_CONSTANT))
        ph_put_constant(text, ph_constant_of(ir, v));
    else
        put_number(text, 'v', v);
}

void ph_put_block(ph_text *text, const ph_ir *ir, ph_block b)
{
    if (b == PH_ENTRY || b == ph_exit(ir))
        ph_put(text, b == PH_ENTRY ? "entry" : "exit");
    else
        put_number(text, 'b', b);
}

static void put_operands(ph_text *text, const ph_ir *ir, ph_value v)
{
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
        if (i)
            ph_put_char(text, ',');
        ph_put_char(text, ' ');
        ph_put_value(text, ir, ph_arg(ir, v, i));
    }
}

static void put_phi_operands(ph_text *text, const ph_printer *printer, ph_value phi)
{
    const ph_ir *ir = printer->ir;
    ph_each_in_edge(e, ir, ph_block_of(ir, phi)) {
        if (!ph_is_shown(printer->options.edges, e))
            continue;
        ph_put(text, " [");
        ph_put_block(text, ir, ir->edges[e].from);
        ph_put(text, ": ");
        ph_put_value(text, ir, ph_phi_arg(ir, phi, e));
        ph_put_char(text, ']');
    }
}

/* For an `if` or a pi. */
static void put_predicate(ph_text *text, const ph_ir *ir, ph_value v)
{
    ph_rel relation = ph_relation(ir, v);
    ph_value bound = ph_bound(ir, v);
    ph_put_char(text, ' ');
    ph_put_value(text, ir, ph_arg(ir, v, 0));
    ph_put_char(text, ' ');
    ph_put(text, ph_rel_name(relation));
    if (!bound)
        return;
    ph_put_char(text, ' ');
    if ((relation == PH_INSTANCEOF || relation == PH_NOT_INSTANCEOF) && ph_op(ir, bound) == PH_CLASS)
        ph_put_type(text, ph_named_type(ir, bound));
    else
        ph_put_value(text, ir, bound);
}

static void put_recipe(ph_text *text, const ph_ir *ir, ph_value v, ph_concat recipe)
{
    ph_put(text, " concat");
    ph_each(part, &recipe) {
        ph_put(text, part == recipe.items ? " " : " + ");
        if (part->what == PH_CONCAT_OPERAND)
            ph_put_value(text, ir, ph_arg(ir, v, part->operand));
        else if (part->what == PH_CONCAT_TEXT)
            ph_put_quoted(text, part->text);
        else
            ph_put_constant(text, part->constant);
    }
}

static void put_call_site(ph_text *text, const ph_printer *printer, ph_value v)
{
    const ph_dynamic *site = ph_call_site(printer->ir, v);
    ph_concat recipe;
    if (ph_concat_recipe(site, printer->arena, &recipe)) {
        put_recipe(text, printer->ir, v, recipe);
        return;
    }
    const ph_handle *target = ph_lambda_target(site);
    if (target) {
        ph_put(text, " lambda ");
        ph_put_field_ref(text, &(ph_field_ref){site->signature->result, site->name});
        ph_put(text, " = ");
        ph_put_method_ref(text, target->method);
    } else {
        ph_put_char(text, ' ');
        ph_put_dynamic(text, site);
    }
    put_operands(text, printer->ir, v);
}

static void put_ordinary(ph_text *text, const ph_ir *ir, ph_value v)
{
    ph_detail_kind detail = ph_opcodes[ph_op(ir, v)].detail;
    if (detail != PH_DETAIL_NOTHING)
        ph_put_char(text, ' ');
    if (detail == PH_DETAIL_METHOD)
        ph_put_method_ref(text, ph_callee(ir, v));
    else if (detail == PH_DETAIL_FIELD)
        ph_put_field_ref(text, ph_accessed_field(ir, v));
    else if (detail == PH_DETAIL_TYPE)
        ph_put_type(text, ph_named_type(ir, v));
    put_operands(text, ir, v);
}

static void put_new_value(ph_text *text, const ph_ir *ir, ph_value v)
{
    const ph_layout *layout = ph_layout_of(ir, v);
    ph_put(text, layout->is_identityless ? " identityless " : " ");
    ph_put_type(text, layout->type);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        ph_put(text, i ? ", " : " ");
        ph_put_visible(text, ph_atom_string(layout->fields[i]->name));
        ph_put(text, ": ");
        ph_put_value(text, ir, ph_arg(ir, v, i));
    }
}

/* Appends `separator` and the annotation, or nothing if that is empty. */
static void put_annotation(ph_text *text, const char *separator, const ph_annotator *annotation, ph_value v)
{
    size_t start = text->length;
    ph_put(text, separator);
    size_t empty = text->length;
    annotation->put(text, annotation->facts, v);
    if (text->length == empty)
        text->length = start;
}

void ph_put_definition(ph_text *text, const ph_printer *printer, ph_value v)
{
    const ph_ir *ir = printer->ir;
    if (ph_kind_of(ir, v) != PH_KIND_VOID) {
        put_number(text, 'v', v);
        if (printer->options.type.put)
            put_annotation(text, ": ", &printer->options.type, v);
        ph_put(text, " = ");
    }
    if (ph_has(ir, v, PH_IS_CONSTANT)) {
        ph_put_value(text, ir, v);
        return;
    }
    ph_put(text, ph_opcodes[ph_op(ir, v)].name);
    switch (ph_op(ir, v)) {
    case PH_CATCH: break;
    case PH_PHI: put_phi_operands(text, printer, v); break;
    case PH_PI:
    case PH_IF: put_predicate(text, ir, v); break;
    case PH_INVOKEDYNAMIC: put_call_site(text, printer, v); break;
    case PH_NEWVALUE: put_new_value(text, ir, v); break;
    default: put_ordinary(text, ir, v); break;
    }
}

void ph_put_comment(ph_text *text, const ph_printer *printer, ph_value v, bool with_line)
{
    size_t start = text->length;
    uint32_t line = with_line ? ph_line_of(printer->ir, v) : 0;
    if (line) {
        ph_put(text, "line ");
        ph_put_int(text, line);
    }
    ph_variables variables = ph_variables_of(printer->names, v);
    for (uint32_t i = 0; i < variables.count && i <= MOST_NAMES_SHOWN; i++) {
        if (text->length > start)
            ph_put(text, ", ");
        ph_put_visible(text,
                       i < MOST_NAMES_SHOWN ? ph_variable_name(variables.items[i]) : ph_string_of("..."));
    }
    for (size_t i = 0; i < printer->options.note_count; i++)
        put_annotation(text, text->length > start ? ", " : "", &printer->options.notes[i], v);
}
