/* What the page knows of one method. */
#include "../sources.h"
#include "page.h"

#include <phial/drawing.h>
#include <phial/feasible.h>

enum {
    LINES_BEFORE = 4,
    LINES_AFTER = 2,
    MOST_SOURCE_LINES = 4000,
    MOST_COLUMNS_IN_GRAPH = 46,
    MOST_LINES_IN_GRAPH = 16
};

static void flush_string(ph_json *json, ph_text *text)
{
    ph_json_string(json, ph_text_string(text));
    text->length = 0;
}

void flush_short(ph_json *json, ph_text *text)
{
    ph_text brief = {text->arena};
    ph_put_short_names(&brief, ph_text_string(text));
    ph_json_string(json, ph_text_string(&brief));
    text->length = 0;
}

/* Writes the text with short names, and then with full ones or else as an empty string. */
static void flush_both(ph_json *json, ph_text *text)
{
    ph_text brief = {text->arena};
    ph_put_short_names(&brief, ph_text_string(text));
    ph_json_string(json, ph_text_string(&brief));
    text->length = brief.length == text->length ? 0 : text->length;
    flush_string(json, text);
}

static void put_ints(ph_json *json, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ph_json_int(json, numbers[i]);
}

#define PUT_INTS(json, ...)                                                                                  \
    put_ints(json, (const int64_t[]){__VA_ARGS__}, PH_COUNT(((const int64_t[]){__VA_ARGS__})))

/* The first numbers in the rows of a table mostly rise in small steps. So each is written as its difference
 * from the one above, which compresses far better. `above` starts zeroed, and has room for them all. */
static void put_differences(ph_json *json, int64_t *above, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ph_json_int(json, numbers[i] - above[i]);
        above[i] = numbers[i];
    }
}

#define PUT_DIFFERENCES(json, above, ...)                                                                    \
    put_differences(json, above, (const int64_t[]){__VA_ARGS__}, PH_COUNT(((const int64_t[]){__VA_ARGS__})))

/* A constructor's lines may lie far apart, with other members between. */
static void put_source(ph_json *json, ph_context *cx)
{
    const ph_source_map *map = &ph_ir_of(cx)->source;
    ph_string text;
    const ph_class *class_ = ph_ir_of(cx)->method->owner;
    if (!map->line_count || !read_source(ph_program_of(cx), class_, ph_arena_of(cx), &text)) {
        if (has_other_version(ph_program_of(cx), class_, ph_arena_of(cx)))
            ph_json_bool(ph_json_key(json, "hasOtherVersion"), true);
        return;
    }
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (uint32_t i = 0; i < map->line_count; i++) {
        first = PH_MIN(first, map->lines[i].line);
        last = PH_MAX(last, map->lines[i].line);
    }
    first = first > LINES_BEFORE ? first - LINES_BEFORE : 1;
    last = PH_MIN(last + LINES_AFTER, first + MOST_SOURCE_LINES);
    ph_json_int(ph_json_key(json, "firstLine"), first);
    ph_json_open(ph_json_key(json, "source"), '[');
    source_reader reader = {text, 1};
    read_line(&reader, first - 1);
    for (uint32_t line = first; line <= last && reader.rest.length; line++)
        ph_json_string(json, read_line(&reader, line));
    ph_json_close(json, ']');
}

static void put_code(ph_json *json, ph_context *cx)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_text text = {ph_arena_of(cx)};
    ph_put_place(&text, ir->method->owner, 0);
    flush_string(ph_json_key(json, "file"), &text);
    put_source(json, cx);

    ph_code code;
    int64_t above[2] = {0};
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), ir->method->owner->type, NULL);
    ph_read_code(file, ir->method, &code, NULL);
    ph_json_open(ph_json_key(json, "bytecode"), '[');
    for (uint32_t bci = 0; bci < code.length; bci += ph_decode(&code, bci).length) {
        ph_json_open(json, '[');
        PUT_DIFFERENCES(json, above, bci, ph_line_at(&ir->source, bci));
        ph_put_bytecode(&text, file, &code, bci);
        flush_both(json, &text);
        ph_json_close(json, ']');
    }
    ph_json_close(json, ']');
}

/* A catch stands where its handler begins, which is the line that says `catch`. */
static int64_t bci_of(const ph_ir *ir, ph_value v)
{
    if (!ph_definition(ir, v) || ph_op(ir, v) == PH_PHI)
        return -1;
    return ph_op(ir, v) == PH_CATCH ? ir->blocks[ir->edges[ph_edge_of(ir, v)].to].bci : ph_bci(ir, v);
}

static void put_value(ph_json *json, const ph_printer *const *printers, const ph_ir *ir, ph_value v,
                      ph_text *text, int64_t *above)
{
    ph_json_open(json, '[');
    PUT_DIFFERENCES(json, above, v, ph_definition(ir, v) ? ph_block_of(ir, v) : PH_ENTRY,
                    ph_edge_of(ir, v) == PH_NO_EDGE ? -1 : (int64_t)ph_edge_of(ir, v), bci_of(ir, v));
    ph_json_open(json, '[');
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
        if (!ph_has(ir, ph_arg(ir, v, i), PH_IS_CONSTANT))
            ph_json_int(json, (int64_t)ph_arg(ir, v, i) - v);
    ph_json_close(json, ']');
    ph_put_comment(text, printers[0], v, false);
    flush_string(json, text);
    ph_put_definition(text, printers[0], v);
    flush_both(json, text);
    if (ph_op(ir, v) == PH_PHI) {
        ph_put_definition(text, printers[1], v);
        flush_short(json, text);
    }
    ph_json_close(json, ']');
}

static void put_variable(ph_text *text, const ph_source_map *source, const ph_binding *binding)
{
    for (const ph_variable *at = source->variables; at && at < source->variables + source->variable_count;
         at++)
        if (at->slot == binding->slot && at->start <= binding->bci && binding->bci <= at->end) {
            ph_put_visible(text, ph_variable_name(at));
            return;
        }
    ph_put_format(text, "local %u", binding->slot);
}

/* Assigning a constant, or copying a variable, makes no instruction. The page shows such a store all the
 * same, or its line would have nothing to mark. */
static void put_stores(ph_json *json, const ph_ir *ir, ph_text *text)
{
    ph_bitset has_instruction = ph_bitset_new(text->arena, UINT16_MAX + 1);
    ph_each_instruction(v, ir)
        if (bci_of(ir, v) >= 0)
            ph_bitset_add(has_instruction, ph_line_at(&ir->source, (uint32_t)bci_of(ir, v)));
    ph_json_open(ph_json_key(json, "stores"), '[');
    for (uint32_t i = 0; i < ir->source.binding_count; i++) {
        const ph_binding *binding = &ir->source.bindings[i];
        if (!binding->value || binding->bci <= ir->blocks[binding->block].bci ||
            ph_bitset_has(has_instruction, ph_line_at(&ir->source, binding->bci - 1U)))
            continue;
        ph_json_open(json, '[');
        PUT_INTS(json, binding->block, binding->before, binding->bci);
        put_variable(text, &ir->source, binding);
        ph_put(text, " is ");
        ph_put_value(text, ir, binding->value);
        flush_short(json, text);
        ph_json_close(json, ']');
    }
    ph_json_close(json, ']');
}

static void put_values(ph_json *json, ph_context *cx, const ph_view *normal)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_text text = {ph_arena_of(cx)};
    const ph_printer *printers[] = {
        ph_printer_new(ir, NULL, text.arena),
        ph_printer_new(ir, &(ph_print_options){normal->blocks, normal->edges}, text.arena)};
    int64_t above[4] = {0};
    ph_json_open(ph_json_key(json, "values"), '[');
    ph_each_value(v, ir)
        if (!ph_has(ir, v, PH_IS_CONSTANT))
            put_value(json, printers, ir, v, &text, above);
    ph_json_close(json, ']');
    put_stores(json, ir, &text);
}

static void put_graph(ph_json *json, ph_context *cx, const ph_view *normal)
{
    const ph_ir *ir = ph_ir_of(cx);
    const ph_view *feasible = ph_view_feasible(cx);
    ph_text text = {ph_arena_of(cx)};
    int64_t block_above = 0;
    int64_t edge_above = 0;
    ph_json_open(ph_json_key(json, "blocks"), '[');
    ph_each_block(b, ir) {
        ph_json_open(json, '[');
        PUT_DIFFERENCES(json, &block_above, ir->blocks[b].bci);
        PUT_INTS(json, ph_has_block(normal, b), ph_has_block(feasible, b));
        ph_json_close(json, ']');
    }
    ph_json_close(json, ']');
    ph_json_open(ph_json_key(json, "edges"), '[');
    ph_each_edge(e, ir) {
        ph_json_open(json, '[');
        PUT_DIFFERENCES(json, &edge_above, ir->edges[e].from);
        PUT_INTS(json, ir->edges[e].to, ir->edges[e].kind, ph_has_edge(normal, e), ph_has_edge(feasible, e));
        ph_put_edge_label(&text, ir, e);
        flush_both(json, &text);
        ph_json_close(json, ']');
    }
    ph_json_close(json, ']');
}

static void put_facts(ph_json *json, ph_context *cx, const ph_pass *pass)
{
    ph_annotator annotation = ph_annotation_by(cx, pass);
    ph_text text = {ph_arena_of(cx)};
    ph_json_open(ph_json_key(json, pass->name), '[');
    ph_each_value(v, ph_ir_of(cx)) {
        if (!ph_has(ph_ir_of(cx), v, PH_IS_CONSTANT))
            annotation.put(&text, annotation.facts, v);
        flush_short(json, &text);
    }
    ph_json_close(json, ']');
}

/* The script cuts the lines that do not fit. */
static void put_layout(ph_json *json, page *p, ph_context *cx)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_text text = {ph_arena_of(cx)};
    ph_text full = {text.arena};
    const ph_printer *printer = ph_printer_new(ir, NULL, text.arena);
    uint32_t *lines = ph_new(text.arena, uint32_t, ir->block_count);
    uint32_t *columns = ph_new(text.arena, uint32_t, ir->block_count);
    ph_each_value(v, ir) {
        if (ph_has(ir, v, PH_IS_CONSTANT) || ph_edge_of(ir, v) != PH_NO_EDGE)
            continue;
        ph_block b = ph_definition(ir, v) ? ph_block_of(ir, v) : PH_ENTRY;
        text.length = full.length = 0;
        ph_put_definition(&full, printer, v);
        ph_put_short_names(&text, ph_text_string(&full));
        lines[b] = PH_MIN(lines[b] + 1, MOST_LINES_IN_GRAPH);
        columns[b] = PH_MAX(columns[b], (uint32_t)PH_MIN(text.length, MOST_COLUMNS_IN_GRAPH));
    }
    const char *sketch = sketch_of(ir, lines, columns, text.arena);
    if (sketch)
        ph_json_chars(ph_json_key(json, "layout"), ask_for_layout(p, sketch, text.arena));
}

static void put_form(ph_text *out, page *p, ph_context *cx, const char *form, bool has_layout)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_text text = {ph_arena_of(cx)};
    ph_json json = {&text};
    const ph_view *normal = ph_view_normal(ir, text.arena);
    ph_json_open(&json, '{');
    put_values(&json, cx, normal);
    put_graph(&json, cx, normal);
    if (has_layout)
        put_layout(&json, p, cx);
    ph_json_open(ph_json_key(&json, "facts"), '{');
    ph_each(pass, &p->annotators)
        put_facts(&json, cx, *pass);
    ph_json_close(&json, '}');
    ph_json_close(&json, '}');
    put_entry(out, ph_format(text.arena, "ir %s %s", form, key_of_method(text.arena, ir->method)),
              ph_text_string(&text));
}

/* The code and the two original forms have much text in common, so they compress far better side by side. Pis
 * change no graph, so one layout serves both forms. */
void put_method_entries(ph_text *out, page *p, ph_context *cx)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (!p->is_original) {
        if (ir->origin)
            put_form(out, p, cx, p->form, true);
        return;
    }
    ph_error error;
    const ph_ir *without_pis = ph_build_ir(ph_workspace_of(cx), ir->method, NULL, &error);
    if (!without_pis)
        ph_give_up(cx, "%s", error.cause);
    ph_text text = {ph_arena_of(cx)};
    ph_json json = {&text};
    ph_json_open(&json, '{');
    put_code(&json, cx);
    ph_json_close(&json, '}');
    put_entry(out, ph_format(text.arena, "code %s", key_of_method(text.arena, ir->method)),
              ph_text_string(&text));
    put_form(out, p, ph_context_with(cx, without_pis), "", false);
    put_form(out, p, cx, p->form, true);
}
