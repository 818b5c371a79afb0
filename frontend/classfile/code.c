/* The Code attribute (JVMS 4.7.3) and the debugging tables within it, whose bad rows are passed over. */
#include "file.h"
#include "smap.h"
#include <phial/source.h>
#include <phial/vector.h>
#include <stdlib.h>

enum { HANDLER_SIZE = 8, LINE_SIZE = 4, VARIABLE_SIZE = 10 };

typedef PH_VECTOR(ph_line) line_list;
typedef PH_VECTOR(ph_variable) variable_list;

static ph_bytes take_rows(ph_cursor *cursor, size_t row_size)
{
    return ph_take_bytes(cursor, row_size * ph_take_u2(cursor));
}

static bool read_handlers(ph_class_file *file, ph_bytes table, ph_code *code, ph_error *error)
{
    code->handler_count = (uint32_t)(table.size / HANDLER_SIZE);
    ph_handler *handlers = ph_new_uninitialized(file->tables, ph_handler, code->handler_count);
    code->handlers = handlers;
    for (size_t i = 0; i < code->handler_count; i++) {
        const uint8_t *row = table.data + i * HANDLER_SIZE;
        const ph_type *type = ph_pool_type(file, ph_u2(row + 6));
        if (ph_u2(row + 6) && (!type || type->sort != PH_TYPE_CLASS))
            return ph_set_error(error, "row %zu of the exception table does not name a class", i + 1);
        handlers[i] = (ph_handler){ph_u2(row), ph_u2(row + 2), ph_u2(row + 4), type};
    }
    return true;
}

static void add_lines(ph_class_file *file, ph_bytes contents, line_list *lines)
{
    ph_cursor cursor = ph_cursor_over(contents);
    ph_bytes rows = take_rows(&cursor, LINE_SIZE);
    uint32_t count = (uint32_t)(rows.size / LINE_SIZE);
    if (!lines->capacity)
        *lines = (line_list){ph_new_uninitialized(file->arena, ph_line, count), 0, count};
    ph_reserve(file->arena, lines, count);
    ph_line *added = lines->items + lines->count;
    lines->count += count;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = ph_u4(rows.data + i * LINE_SIZE);
        added[i] = (ph_line){(uint16_t)(row >> 16), (uint16_t)row};
    }
}

static void add_variables(ph_class_file *file, ph_bytes contents, variable_list *variables)
{
    ph_cursor cursor = ph_cursor_over(contents);
    ph_bytes rows = take_rows(&cursor, VARIABLE_SIZE);
    if (!variables->capacity) {
        variables->capacity = (uint32_t)(rows.size / VARIABLE_SIZE);
        variables->items = ph_new_uninitialized(file->arena, ph_variable, variables->capacity);
    }
    for (size_t at = 0; at < rows.size; at += VARIABLE_SIZE) {
        const uint8_t *row = rows.data + at;
        uint32_t end = (uint32_t)ph_u2(row) + ph_u2(row + 2);
        ph_string name = ph_outline_utf8(&file->outline, ph_u2(row + 4));
        if (name.length && end <= UINT16_MAX)
            ph_push(
                file->arena, variables,
                (ph_variable){name.chars, (uint16_t)name.length, ph_u2(row + 8), ph_u2(row), (uint16_t)end});
    }
}

static int by_bci(const void *left, const void *right)
{
    const ph_line *a = left;
    const ph_line *b = right;
    return a->bci != b->bci ? a->bci - b->bci : a->line - b->line;
}

static void sort_lines(line_list *lines)
{
    for (uint32_t i = 1; i < lines->count; i++)
        if (lines->items[i].bci < lines->items[i - 1].bci) {
            qsort(lines->items, lines->count, sizeof(ph_line), by_bci);
            return;
        }
}

static ph_source_map take_source_map(ph_class_file *file, ph_cursor *cursor, bool maps_lines)
{
    line_list lines = {0};
    variable_list variables = {0};
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_attribute attribute = ph_take_attribute(file, cursor);
        if (ph_string_is(attribute.name, "LineNumberTable"))
            add_lines(file, attribute.contents, &lines);
        else if (ph_string_is(attribute.name, "LocalVariableTable"))
            add_variables(file, attribute.contents, &variables);
    }
    sort_lines(&lines);
    if (maps_lines)
        ph_map_lines(file, lines.items, lines.count);
    return (ph_source_map){lines.items, variables.items, .line_count = lines.count,
                           .variable_count = variables.count};
}

bool ph_read_code(ph_class_file *file, const ph_method *method, ph_code *code, ph_error *error)
{
    if (!method->code_offset)
        return ph_set_error(error, "it has no code");
    const uint8_t *start = file->outline.bytes.data + method->code_offset;
    ph_cursor cursor = ph_cursor_over((ph_bytes){start, ph_u4(start - 4)});
    code->max_stack = ph_take_u2(&cursor);
    code->max_locals = ph_take_u2(&cursor);
    code->length = ph_take_u4(&cursor);
    code->bytes = ph_take_bytes(&cursor, code->length).data;
    ph_bytes handlers = take_rows(&cursor, HANDLER_SIZE);
    code->attributes = ph_rest_of(&cursor);
    code->source = take_source_map(file, &cursor, method->owner->has_smap);
    if (cursor.overran)
        return ph_set_error(error, "its Code attribute is truncated");
    if (code->length == 0 || code->length > UINT16_MAX)
        return ph_set_error(error, "its code has %u bytes, but must have 1 to 65535", code->length);
    return read_handlers(file, handlers, code, error);
}

ph_bytes ph_code_attribute(const ph_class_file *file, const ph_code *code, const char *name)
{
    ph_cursor cursor = ph_cursor_over(code->attributes);
    return ph_take_attributes(file, &cursor, name);
}

ph_source_map ph_unmapped_source(ph_class_file *file, const ph_code *code)
{
    ph_cursor cursor = ph_cursor_over(code->attributes);
    return take_source_map(file, &cursor, false);
}

bool ph_is_inlined(ph_class_file *file, const ph_method *method, uint32_t bci)
{
    ph_code code;
    if (!method->owner->has_smap || !ph_read_code(file, method, &code, NULL))
        return false;
    ph_source_map unmapped = ph_unmapped_source(file, &code);
    uint32_t line = ph_line_at(&unmapped, bci);
    return line && ph_is_inlined_line(file, line);
}
