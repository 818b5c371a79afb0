/* LineNumberTable, LocalVariableTable and LocalVariableTypeTable (JVMS 4.7.12 to 4.7.14). A parameter has its
 * name throughout the method, and another variable from each store for as long as a frame would list it. */
#include "method.h"
#include <phial/source.h>

enum { VARIABLE_ROW_SIZE = 10 };

void ph_note_line(ph_method_writer *w, ph_value v)
{
    ph_assembly *a = &w->out;
    uint32_t line = ph_line_at(&w->source, ph_bci(w->ir, v));
    a->lines.count -= a->lines.count && ph_last(&a->lines).bci == ph_pc(w);
    if (line && (!a->lines.count || ph_last(&a->lines).line != line))
        ph_push(w->arena, &a->lines, (ph_line){(uint16_t)ph_pc(w), (uint16_t)line});
}

static bool is_in_parameter_slot(const ph_method_writer *w, ph_value v)
{
    const ph_method *method = w->ir->method;
    return w->values[v].slot < method->signature->parameter_words + (method->flags & PH_ACC_STATIC ? 0U : 1U);
}

/* Whether the value goes on with the variable of an open row. */
static bool continues(const ph_method_writer *w, const ph_variable_row *row, ph_value v)
{
    return w->values[v].variable == row->variable && w->values[v].slot == w->values[row->value].slot;
}

/* Ends the open rows whose `end` is set. */
static void close_marked_rows(ph_method_writer *w)
{
    ph_assembly *a = &w->out;
    uint32_t kept = 0;
    ph_each(row, &a->open_variables)
        if (row->end == UINT32_MAX)
            a->open_variables.items[kept++] = *row;
        else if (row->end > row->start)
            ph_push(w->arena, &a->variables, *row);
    a->open_variables.count = kept;
}

static void open_row(ph_method_writer *w, ph_value v)
{
    if (!w->values[v].variable || is_in_parameter_slot(w, v))
        return;
    ph_spend(&w->budget, w->out.open_variables.count / PH_WORK_PER_RECORD);
    ph_each(row, &w->out.open_variables)
        if (continues(w, row, v)) {
            row->end = UINT32_MAX;
            return;
        }
    ph_push(w->arena, &w->out.open_variables,
            (ph_variable_row){w->values[v].variable, v, ph_pc(w), UINT32_MAX});
}

void ph_note_store(ph_method_writer *w, ph_value v)
{
    uint32_t slot = w->values[v].slot;
    ph_each(row, &w->out.open_variables) {
        uint32_t other = w->values[row->value].slot;
        if (other < slot + ph_words_of(w, v) && slot < other + ph_words_of(w, row->value))
            row->end = ph_pc(w);
    }
    open_row(w, v);
    close_marked_rows(w);
}

void ph_note_frame(ph_method_writer *w, ph_block b)
{
    if (!w->source.variable_count)
        return;
    ph_each(row, &w->out.open_variables)
        row->end = ph_pc(w);
    if (b != PH_NO_BLOCK)
        ph_each_live_in(v, w, b)
            open_row(w, v);
    close_marked_rows(w);
}

static uint32_t put_lines(ph_text *out, ph_method_writer *w)
{
    if (!w->out.lines.count)
        return 0;
    size_t start = ph_begin_attribute(out, w->pool, "LineNumberTable");
    ph_put_u2(out, w->out.lines.count);
    ph_each(row, &w->out.lines) {
        ph_put_u2(out, row->bci);
        ph_put_u2(out, row->line);
    }
    ph_end_attribute(out, start);
    return 1;
}

/* The rows of the old tables with this name, by slot and start. */
static ph_map old_rows(const ph_method_writer *w, const char *name)
{
    ph_map rows = {0};
    ph_cursor cursor = ph_cursor_over(w->old.attributes);
    for (uint32_t left = ph_take_u2(&cursor); left > 0; left--) {
        ph_attribute attribute = ph_take_attribute(w->file, &cursor);
        for (size_t at = 2;
             ph_string_is(attribute.name, name) && at + VARIABLE_ROW_SIZE <= attribute.contents.size;
             at += VARIABLE_ROW_SIZE) {
            const uint8_t *row = attribute.contents.data + at;
            *ph_map_slot(w->arena, &rows, ph_u2(row + 8) + 1U, ph_u2(row)) = (void *)row;
        }
    }
    return rows;
}

/* The name and the type of a variable are those of its old row. */
static uint32_t put_variables(ph_text *out, ph_method_writer *w, const char *name)
{
    ph_map rows = old_rows(w, name);
    if (!rows.count)
        return 0;
    size_t start = ph_begin_attribute(out, w->pool, name);
    uint32_t count = 0;
    ph_put_u2(out, 0);
    ph_each(row, &w->out.variables) {
        const uint8_t *old = ph_map_get(&rows, row->variable->slot + 1U, row->variable->start);
        if (!old || count == UINT16_MAX)
            continue;
        ph_put_u2(out, row->start);
        ph_put_u2(out, row->end - row->start);
        ph_put_range(out, old + 4, old + 8);
        ph_put_u2(out, w->values[row->value].slot);
        count++;
    }
    ph_patch_u2(out, start, count);
    ph_end_attribute(out, start);
    return 1;
}

uint32_t ph_put_debug_tables(ph_text *out, ph_method_writer *w)
{
    uint32_t count = put_lines(out, w);
    if (!w->source.variable_count)
        return count;

    /* Some readers take the first rows for the parameters. */
    __typeof__(w->out.variables) others = w->out.variables;
    w->out.variables = (__typeof__(others)){0};
    for (ph_value v = 1; v <= ph_parameter_count(w->ir); v++)
        if (w->values[v].variable)
            ph_push(w->arena, &w->out.variables, (ph_variable_row){w->values[v].variable, v, 0, ph_pc(w)});
    ph_each(row, &others)
        ph_push(w->arena, &w->out.variables, *row);
    count += put_variables(out, w, "LocalVariableTable");
    return count + put_variables(out, w, "LocalVariableTypeTable");
}
