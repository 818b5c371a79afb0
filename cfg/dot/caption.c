/* Narrow blocks are what lets a graph fit a page, so names are short, a block's first source line stands in
 * its heading, and a long instruction takes two lines. */
#include "caption.h"

#include <phial/map.h>

/* Comments line up behind the widest definition of their block that is no wider than WIDEST_ALIGNED. A line
 * may pass WIDEST_LINE by SLACK before it is folded. One past LONGEST_FOLDED is left to the drawing, which
 * also cuts it. */
enum { WIDEST_ALIGNED = 28, WIDEST_LINE = 40, SLACK = 6, LONGEST_FOLDED = 1000, MOST_CALLS_IN_OUTLINE = 3 };

/* Follows the name of a block that may throw out of the method. It is U+21AF, a zigzag arrow. */
static const char throw_mark[] = " \xE2\x86\xAF";

ph_caption ph_new_caption(const ph_ir *ir, const ph_print_options *options, ph_picture_style style,
                          ph_arena *arena)
{
    return (ph_caption){{arena},
                        {arena},
                        .full = {arena},
                        ir,
                        ph_printer_new(ir, options, arena),
                        style.is_outline ? ph_compute_names(ir, arena) : NULL,
                        style,
                        {arena}};
}

void ph_clear_caption(ph_caption *c)
{
    c->label.length = c->tooltip.length = c->fills.count = 0;
    c->is_shaded = false;
}

void ph_omit_own_class(ph_caption *c)
{
    ph_arena *arena = c->label.arena;
    c->own_class = ph_string_of(ph_format(arena, " %s.", ph_type_name(arena, c->ir->method->owner->type)));
}

/* An instruction names its member before any string, which must stay as it is. */
static void put_short_names(const ph_caption *c, ph_text *text, ph_string full)
{
    const char *own =
        c->own_class.length ? memmem(full.chars, full.length, c->own_class.chars, c->own_class.length) : NULL;
    if (own && !memchr(full.chars, '"', (size_t)(own - full.chars))) {
        ph_put_short_names(text, (ph_string){full.chars, (size_t)(own + 1 - full.chars)});
        size_t skipped = (size_t)(own - full.chars) + c->own_class.length - 1;
        full = (ph_string){full.chars + skipped, full.length - skipped};
    }
    ph_put_short_names(text, full);
}

static void move_names(ph_caption *c, ph_text *text)
{
    ph_string full = ph_text_string(&c->full);
    size_t start = text->length;
    c->full.length = 0;
    if (c->style.has_full_names)
        ph_put_bytes(text, full.chars, full.length);
    else
        put_short_names(c, text, full);
    if (text->length - start == full.length)
        return;
    ph_put_bytes(&c->tooltip, full.chars, full.length);
    ph_put_char(&c->tooltip, '\n');
}

void ph_take_names(ph_caption *c)
{
    move_names(c, &c->label);
}

static void end_line(ph_caption *c, const ph_color *color)
{
    ph_put_char(&c->label, '\n');
    ph_push(c->label.arena, &c->fills, color ? color->fill : NULL);
    c->is_shaded |= color != NULL;
}

/* Phis, pis and catches were written on no line. */
static uint32_t line_of(const ph_ir *ir, ph_value v)
{
    ph_opcode op = ph_op(ir, v);
    return op == PH_PHI || op == PH_PI || op == PH_CATCH ? 0 : ph_line_of(ir, v);
}

/* ---- Values in full ---- */

/* The last space at which the line can be broken so that it fits, or else the first; or NULL. A comment and
 * an operand of a phi stay whole. */
static const char *break_in(ph_string line, size_t room)
{
    const char *best = NULL;
    for (const char *at = line.chars + 1; at + 1 < line.chars + line.length && *at != ';'; at++) {
        if (best && (size_t)(at - line.chars) > room)
            break;
        if (*at == ' ' && !strchr(" :=", at[-1]) && at[1] != '=')
            best = at;
    }
    return best;
}

/* Ends the line that begins at `start`. */
static void end_folded_line(ph_caption *c, size_t start, const ph_color *color)
{
    static const char indent[] = "    ";
    ph_string rest = {c->label.chars + start, c->label.length - start};
    if (rest.length > WIDEST_LINE + SLACK && rest.length <= LONGEST_FOLDED && !c->style.has_full_names) {
        char copy[LONGEST_FOLDED];
        rest.chars = memcpy(copy, rest.chars, rest.length);
        c->label.length = start;
        size_t room = WIDEST_LINE;
        for (const char *at; rest.length > room && (at = break_in(rest, room));
             room = WIDEST_LINE - strlen(indent)) {
            ph_put_bytes(&c->label, rest.chars, (size_t)(at - rest.chars));
            end_line(c, color);
            ph_put(&c->label, indent);
            while (*at == ' ' && at + 1 < rest.chars + rest.length)
                at++;
            rest = (ph_string){at, rest.length - (size_t)(at - rest.chars)};
        }
        ph_put_bytes(&c->label, rest.chars, rest.length);
    }
    end_line(c, color);
}

static void put_comment(ph_caption *c, ph_value v, size_t padding, bool with_line)
{
    ph_put_comment(&c->full, c->printer, v, with_line);
    if (!c->full.length)
        return;
    /* Spaces line nothing up in a proportional font. */
    padding = c->style.is_compact ? 0 : padding;
    memset(ph_text_room(&c->label, padding), ' ', padding);
    c->label.length += padding;
    ph_put(&c->label, "  ; ");
    ph_take_names(c);
}

/* Fills `definitions` and `ends`, and returns the column of the comments. */
static size_t spell_definitions(ph_caption *c, ph_value first, ph_value end)
{
    size_t width = 0;
    c->definitions.length = c->ends.count = 0;
    for (ph_value v = first; v < end; v++) {
        size_t start = c->definitions.length;
        ph_put_definition(&c->full, c->printer, v);
        move_names(c, &c->definitions);
        ph_push(c->label.arena, &c->ends, c->definitions.length);
        if (c->definitions.length - start <= WIDEST_ALIGNED)
            width = PH_MAX(width, c->definitions.length - start);
    }
    return width;
}

/* Shows a source line only where it changes. */
static void put_values(ph_caption *c, ph_value first, ph_value end, const char *indent, uint32_t shown_line)
{
    size_t width = spell_definitions(c, first, end);
    const char *definition = c->definitions.chars;
    for (ph_value v = first; v < end; v++) {
        size_t length = (size_t)(c->definitions.chars + c->ends.items[v - first] - definition);
        size_t start = c->label.length;
        uint32_t line = line_of(c->ir, v);
        ph_put(&c->label, indent);
        ph_put_bytes(&c->label, definition, length);
        put_comment(c, v, width - PH_MIN(width, length), line && line != shown_line);
        end_folded_line(c, start, ph_color_of_value(c->style.colors, v));
        shown_line = line ? line : shown_line;
        definition += length;
    }
}

/* ---- Outlines, which have only a block's calls and its branch, in the words of the source ---- */

static void put_operand(ph_caption *c, ph_value v)
{
    const ph_ir *ir = c->ir;
    v = ph_without_pis(ir, v);
    ph_variables variables = ph_variables_of(c->names, v);
    if (variables.count && !ph_is_constant(ir, v)) {
        ph_put_visible(&c->label, ph_variable_name(variables.items[0]));
    } else if (ph_accessed_field(ir, v)) {
        ph_put_char(&c->label, '.');
        ph_put_visible(&c->label, ph_atom_string(ph_accessed_field(ir, v)->name));
    } else if (ph_callee(ir, v)) {
        ph_put_visible(&c->label, ph_atom_string(ph_callee(ir, v)->name));
        ph_put(&c->label, "()");
    } else if (ph_op(ir, v) == PH_INSTANCEOF || ph_op(ir, v) == PH_ARRAYLENGTH) {
        ph_put(&c->label, ph_opcodes[ph_op(ir, v)].name);
    } else {
        ph_put_value(&c->full, ir, v);
        ph_take_names(c);
    }
}

static void put_call(ph_caption *c, const ph_method_ref *callee)
{
    if (callee->name[0] == '<') {
        ph_put_method_ref(&c->full, callee);
        ph_take_names(c);
        return;
    }
    ph_put_visible(&c->label, ph_atom_string(callee->name));
    ph_put(&c->label, "()");
}

static void put_terminator(ph_caption *c, ph_value v)
{
    ph_put(&c->label, ph_opcodes[ph_op(c->ir, v)].name);
    for (uint32_t i = 0; i < ph_arg_count(c->ir, v); i++) {
        if (i)
            ph_put_format(&c->label, " %s", ph_rel_name(ph_relation(c->ir, v)));
        ph_put_char(&c->label, ' ');
        put_operand(c, ph_arg(c->ir, v, i));
    }
}

/* A handler of several types has a line for each. */
static void put_catch_types(ph_caption *c, ph_block b)
{
    ph_map seen = {0};
    ph_each_in_edge(e, c->ir, b)
        if (ph_exception_on(c->ir, e) &&
            ph_map_add(c->label.arena, &seen, (uintptr_t)ph_catch_type(c->ir, e), 1)) {
            ph_put_edge_label(&c->full, c->ir, e);
            ph_take_names(c);
            end_line(c, NULL);
        }
}

/* A value that has a colour is shown in full. So is the whole block in its tooltip. */
static void put_outline(ph_caption *c, ph_block b)
{
    const ph_ir *ir = c->ir;
    ph_value last = ph_last_instruction(ir, b);
    bool has_terminator = last && ph_has(ir, last, PH_IS_TERMINATOR);
    ph_value tested = has_terminator ? ph_arg(ir, last, 0) : 0;
    uint32_t calls = 0;
    put_catch_types(c, b);
    for (ph_value v = ir->blocks[b].first_phi; v < ir->blocks[b].first_edge_value; v++) {
        size_t tooltip_length = c->tooltip.length;
        size_t start = c->label.length;
        if (ph_color_of_value(c->style.colors, v)) {
            ph_put_definition(&c->full, c->printer, v);
            ph_take_names(c);
        } else if (v == last && has_terminator) {
            put_terminator(c, v);
        } else if (ph_callee(ir, v) && (v != tested || ph_variables_of(c->names, v).count) &&
                   calls++ <= MOST_CALLS_IN_OUTLINE) {
            calls > MOST_CALLS_IN_OUTLINE ? ph_put(&c->label, "...") : put_call(c, ph_callee(ir, v));
        }
        if (c->label.length > start)
            end_folded_line(c, start, ph_color_of_value(c->style.colors, v));
        c->tooltip.length = tooltip_length;
        ph_put_definition(&c->tooltip, c->printer, v);
        ph_put_char(&c->tooltip, '\n');
    }
}

/* ---- Whole captions ---- */

/* Whether the block says what it catches, in place of the edges into it. With several types, only the edges
 * can tell which belongs to which. */
static bool names_catch_type(const ph_caption *c, ph_block b)
{
    const ph_ir *ir = c->ir;
    ph_edge first = PH_NO_EDGE;
    if (!c->style.is_compact)
        return false;
    ph_each_in_edge(e, ir, b) {
        first = first == PH_NO_EDGE ? e : first;
        if (!ph_exception_on(ir, e) || ph_catch_type(ir, e) != ph_catch_type(ir, first))
            return false;
    }
    return first != PH_NO_EDGE;
}

void ph_caption_block(ph_caption *c, ph_block b, ph_edge mark)
{
    const ph_ir *ir = c->ir;
    const ph_block_record *block = &ir->blocks[b];
    uint32_t line = ph_last_instruction(ir, b) ? line_of(ir, block->first_instruction) : 0;
    ph_put_block(&c->label, ir, b);
    ph_put(&c->label, mark == PH_NO_EDGE ? "" : throw_mark);
    if (line) {
        ph_put(&c->label, "  line ");
        ph_put_int(&c->label, line);
    }
    end_line(c, mark == PH_NO_EDGE ? NULL : ph_color_of_edge(c->style.colors, mark));
    if (!c->style.is_outline && names_catch_type(c, b))
        put_catch_types(c, b);
    if (c->style.is_outline)
        put_outline(c, b);
    else if (b == PH_ENTRY)
        put_values(c, 1, ir->first_constant, "", 0);
    else
        put_values(c, block->first_phi, block->first_edge_value, "", line);
}

void ph_caption_edge(ph_caption *c, ph_edge e)
{
    /* Labels push the blocks apart, so an outline has them only on the edges of a switch. */
    ph_edge_kind kind = c->ir->edges[e].kind;
    if (c->style.is_outline ? kind == PH_EDGE_CASE || kind == PH_EDGE_DEFAULT
                            : kind != PH_EDGE_FALL && !names_catch_type(c, c->ir->edges[e].to)) {
        ph_put_char(&c->label, ' ');
        ph_put_edge_label(&c->full, c->ir, e);
        ph_take_names(c);
        end_line(c, NULL);
    }
    if (!c->style.is_outline)
        put_values(c, ph_first_on_edge(c->ir, e), ph_edge_values_end(c->ir, e), " ", 0);
}

void ph_caption_value(ph_caption *c, ph_value v)
{
    put_values(c, v, v + 1, "", 0);
    c->is_shaded = false; /* the whole node has the colour */
}
