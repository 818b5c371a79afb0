/* The other attributes of the code. Type annotations (JVMS 4.7.20) move with the instruction, handler or
 * variable that they are about, and go if that is gone. What any other attribute says of the old code cannot
 * be known, so it is dropped. */
#include "method.h"

enum {
    LOCAL_VARIABLE = 0x40,
    RESOURCE_VARIABLE,
    EXCEPTION_PARAMETER,
    INSTANCEOF,
    CAST = 0x47,
    LAST_TARGET = 0x4B
};
enum { MAX_NESTING = 64, RANGE_SIZE = 6 };

static void skip_annotation(ph_cursor *cursor, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static void skip_element(ph_cursor *cursor, unsigned depth)
{
    ph_bytes tag = ph_take_bytes(cursor, 1);
    if (!tag.data || depth == MAX_NESTING)
        cursor->overran = true;
    else if (*tag.data == '@')
        skip_annotation(cursor, depth + 1);
    else if (*tag.data != '[')
        ph_take_bytes(cursor, *tag.data == 'e' ? 4 : 2);
    else
        for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--)
            skip_element(cursor, depth + 1);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static void skip_annotation(ph_cursor *cursor, unsigned depth)
{
    ph_take_u2(cursor);
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_take_u2(cursor);
        skip_element(cursor, depth);
    }
}

static uint8_t take_u1(ph_cursor *cursor)
{
    ph_bytes bytes = ph_take_bytes(cursor, 1);
    return bytes.data ? *bytes.data : 0;
}

static bool move_variable(ph_text *out, ph_method_writer *w, ph_cursor *cursor)
{
    ph_bytes ranges = ph_take_bytes(cursor, RANGE_SIZE * (size_t)ph_take_u2(cursor));
    size_t start = out->length;
    uint32_t count = 0;
    ph_put_u2(out, 0);
    for (size_t at = 0; at < ranges.size; at += RANGE_SIZE) {
        ph_spend(&w->budget, w->out.variables.count);
        ph_each(row, &w->out.variables)
            if (row->variable->start == ph_u2(ranges.data + at) &&
                row->variable->slot == ph_u2(ranges.data + at + 4)) {
                ph_put_u2(out, row->start);
                ph_put_u2(out, row->end - row->start);
                ph_put_u2(out, w->values[row->value].slot);
                count++;
            }
    }
    ph_patch_u2(out, start, count);
    return count && count <= UINT16_MAX;
}

static bool move_handler(ph_text *out, ph_method_writer *w, uint32_t old_row)
{
    const ph_ir *ir = w->ir;
    ph_spend(&w->budget, w->out.handlers.count);
    for (uint32_t i = 0; old_row < w->old.handler_count && i < w->out.handlers.count; i++) {
        const ph_handler_row *row = &w->out.handlers.items[i];
        if (row->handler >= ph_unlock_label(ir, 0) || row->catch_type != w->old.handlers[old_row].catch_type)
            continue;
        ph_block b =
            row->handler < ir->block_count ? row->handler : ir->edges[row->handler - ir->block_count].to;
        if (ir->blocks[b].bci == w->old.handlers[old_row].handler) {
            ph_put_u2(out, i);
            return true;
        }
    }
    return false;
}

/* javac may name a load, so this takes the first instruction from the old index on. */
static bool move_offset(ph_text *out, ph_method_writer *w, uint32_t bci)
{
    ph_value nearest = 0;
    ph_spend(&w->budget, w->ir->value_count);
    ph_each_block(b, w->ir)
        ph_each_written(v, w->ir, b)
            if (ph_bci(w->ir, v) >= bci && (!nearest || ph_bci(w->ir, v) < ph_bci(w->ir, nearest)))
                nearest = v;
    ph_put_u2(out, w->values[nearest].pc);
    return nearest;
}

/* Returns whether its target is still there. */
static bool move_annotation(ph_text *out, ph_method_writer *w, ph_cursor *cursor)
{
    uint8_t target = take_u1(cursor);
    cursor->overran |= target < LOCAL_VARIABLE || target > LAST_TARGET;
    ph_put_u1(out, target);
    bool is_there = target <= RESOURCE_VARIABLE     ? move_variable(out, w, cursor)
                    : target == EXCEPTION_PARAMETER ? move_handler(out, w, ph_take_u2(cursor))
                                                    : move_offset(out, w, ph_take_u2(cursor));
    const uint8_t *rest = cursor->at;
    ph_take_bytes(cursor, target >= CAST);
    ph_take_bytes(cursor, 2 * (size_t)take_u1(cursor));
    skip_annotation(cursor, 0);
    ph_put_range(out, rest, cursor->at);
    return is_there && !cursor->overran;
}

/* Returns whether all were kept. */
static bool move_annotations(ph_text *out, ph_method_writer *w, ph_attribute attribute)
{
    ph_cursor cursor = ph_cursor_over(attribute.contents);
    size_t start = ph_begin_attribute(out, w->pool, ph_copy_string(w->arena, attribute.name));
    uint32_t total = ph_take_u2(&cursor);
    uint32_t kept = 0;
    ph_put_u2(out, 0);
    for (uint32_t i = 0; i < total && !cursor.overran; i++) {
        size_t before = out->length;
        if (move_annotation(out, w, &cursor))
            kept++;
        else
            out->length = before;
    }
    ph_patch_u2(out, start, kept);
    ph_end_attribute(out, start);
    return kept == total;
}

uint32_t ph_put_type_annotations(ph_text *out, ph_method_writer *w, ph_string *dropped)
{
    uint32_t count = 0;
    ph_cursor cursor = ph_cursor_over(w->old.attributes);
    for (uint32_t left = ph_take_u2(&cursor); left > 0; left--) {
        ph_attribute attribute = ph_take_attribute(w->file, &cursor);
        bool is_kept = ph_string_is(attribute.name, "LineNumberTable") ||
                       ph_string_is(attribute.name, "StackMapTable") ||
                       ph_string_is(attribute.name, "LocalVariableTable") ||
                       ph_string_is(attribute.name, "LocalVariableTypeTable");
        if (ph_string_is(attribute.name, "RuntimeVisibleTypeAnnotations") ||
            ph_string_is(attribute.name, "RuntimeInvisibleTypeAnnotations")) {
            is_kept = move_annotations(out, w, attribute);
            count++;
        }
        if (!is_kept && !dropped->chars)
            *dropped = attribute.name;
    }
    return count;
}
