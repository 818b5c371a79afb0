/* The text of a whole method: its blocks, and the edges between them. */
#include "printer.h"

enum { COMMENT_COLUMN = 57 };

void ph_put_heading(ph_text *text, const ph_method *method)
{
    ph_put(text, "method ");
    ph_put(text, method->flags & PH_ACC_STATIC ? "static " : "");
    ph_put(text, method->flags & PH_ACC_SYNCHRONIZED ? "synchronized " : "");
    ph_put_method(text, method);
    ph_put_loader(text, method->owner->type);
}

void ph_put_edge_label(ph_text *text, const ph_ir *ir, ph_edge e)
{
    static const char *const words[] = {"", "true", "false", "case ", "default", "catch "};
    const ph_edge_record *edge = &ir->edges[e];
    if (ph_is_exceptional(ir, e) && edge->to == ph_exit(ir)) {
        ph_put(text, "throw");
        return;
    }
    ph_put(text, words[edge->kind]);
    if (edge->kind == PH_EDGE_CASE)
        ph_put_int(text, ph_case_key(ir, e));
    else if (edge->kind == PH_EDGE_EXCEPTION && ph_catch_type(ir, e))
        ph_put_type(text, ph_catch_type(ir, e));
    else if (edge->kind == PH_EDGE_EXCEPTION)
        ph_put(text, "any");
}

/* Ends the line that began at `start`. */
static void end_line(ph_text *text, const ph_printer *printer, size_t start, ph_value v, bool with_line)
{
    size_t end = text->length;
    size_t padding = end - start < COMMENT_COLUMN - 2 ? COMMENT_COLUMN - (end - start) : 2;
    memset(ph_text_room(text, COMMENT_COLUMN), ' ', COMMENT_COLUMN);
    text->length += padding;
    ph_put(text, "; ");
    size_t empty = text->length;
    ph_put_comment(text, printer, v, with_line);
    if (text->length == empty)
        text->length = end;
    ph_put_char(text, '\n');
}

static void put_targets(ph_text *text, const ph_printer *printer, ph_block b)
{
    const ph_ir *ir = printer->ir;
    const char *separator = " -> ";
    ph_each_out_edge(e, ir, b) {
        const ph_edge_record *edge = &ir->edges[e];
        bool is_of_if = edge->kind == PH_EDGE_TAKEN || edge->kind == PH_EDGE_NOT_TAKEN;
        bool is_shown = ph_is_shown(printer->options.edges, e);
        if (!is_shown && !is_of_if)
            continue;
        ph_put(text, separator);
        separator = ", ";
        if (!is_of_if && edge->kind != PH_EDGE_FALL && edge->to != ph_exit(ir)) {
            ph_put_edge_label(text, ir, e);
            ph_put_char(text, ' ');
        }
        if (is_shown)
            ph_put_block(text, ir, edge->to);
        else
            ph_put(text, "never");
    }
}

static void put_value_line(ph_text *text, const ph_printer *printer, ph_value v)
{
    const ph_ir *ir = printer->ir;
    ph_opcode op = ph_op(ir, v);
    size_t start = text->length;
    ph_put(text, "  ");
    if (ph_edge_of(ir, v) != PH_NO_EDGE) {
        ph_put(text, "  to ");
        ph_put_block(text, ir, ir->edges[ph_edge_of(ir, v)].to);
        ph_put(text, ": ");
    }
    ph_put_definition(text, printer, v);
    if (op == PH_IF || op == PH_SWITCH)
        put_targets(text, printer, ph_block_of(ir, v));
    end_line(text, printer, start, v, op != PH_PHI && op != PH_PI && op != PH_CATCH);
}

/* A branch shows its own targets, and it goes without saying that a return or a throw reaches the exit. */
static bool needs_line_of_targets(const ph_printer *printer, ph_block b)
{
    const ph_ir *ir = printer->ir;
    ph_opcode last = ph_op(ir, ph_last_instruction(ir, b));
    if (last == PH_IF || last == PH_SWITCH)
        return false;
    ph_each_out_edge(e, ir, b)
        if (ir->edges[e].to != ph_exit(ir) && ph_is_shown(printer->options.edges, e))
            return true;
    return false;
}

static void put_block(ph_text *text, const ph_printer *printer, ph_block b)
{
    const ph_ir *ir = printer->ir;
    ph_put_block(text, ir, b);
    ph_put(text, ":\n");
    ph_each_phi(v, ir, b)
        put_value_line(text, printer, v);
    ph_each_in_block(v, ir, b)
        put_value_line(text, printer, v);
    if (needs_line_of_targets(printer, b)) {
        ph_put(text, "   ");
        put_targets(text, printer, b);
        ph_put_char(text, '\n');
    }
    ph_each_out_edge(e, ir, b)
        if (ph_is_shown(printer->options.edges, e))
            ph_each_on_edge(v, ir, e)
                put_value_line(text, printer, v);
}

void ph_put_ir(ph_text *text, const ph_printer *printer)
{
    const ph_ir *ir = printer->ir;
    ph_put_heading(text, ir->method);
    ph_put_char(text, '\n');
    for (ph_value v = 1; v <= ph_parameter_count(ir); v++)
        put_value_line(text, printer, v);
    for (ph_block b = PH_ENTRY + 1; b < ph_exit(ir); b++)
        if (ph_is_shown(printer->options.blocks, b))
            put_block(text, printer, b);
}

const char *ph_ir_text(const ph_ir *ir, ph_arena *arena)
{
    ph_text text = {arena};
    ph_put_ir(&text, ph_printer_new(ir, NULL, arena));
    return ph_text_chars(&text);
}
