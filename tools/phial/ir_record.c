#include "ir_record.h"
#include "display.h"

#include <phial/inference.h>

typedef struct recorder {
    ph_context *cx;
    const ph_ir *ir;
    ph_json json;
    ph_text text; /* for the next string */
    const ph_view *view;
    ph_print_options options;
    const ph_types *types;
} recorder;

static void put_text(recorder *r, const char *key)
{
    ph_json_string(ph_json_key(&r->json, key), ph_text_string(&r->text));
    r->text.length = 0;
}

static void put_number(recorder *r, const char *key, int64_t number)
{
    ph_json_int(ph_json_key(&r->json, key), number);
}

static void put_type(recorder *r, const char *key, const ph_type *type)
{
    ph_put_type(&r->text, type);
    put_text(r, key);
}

static void put_blocks(recorder *r)
{
    ph_json_open(ph_json_key(&r->json, "blocks"), '[');
    ph_each_block(b, r->ir) {
        if (!ph_has_block(r->view, b))
            continue;
        ph_json_open(&r->json, '{');
        put_number(r, "id", b);
        ph_put_block(&r->text, r->ir, b);
        put_text(r, "name");
        ph_json_close(&r->json, '}');
    }
    ph_json_close(&r->json, ']');
}

static void put_edges(recorder *r)
{
    static const char *const kinds[] = {"fall", "taken", "not taken", "case", "default", "exception"};
    ph_json_open(ph_json_key(&r->json, "edges"), '[');
    ph_each_edge(e, r->ir) {
        const ph_edge_record *edge = &r->ir->edges[e];
        if (!ph_has_edge(r->view, e))
            continue;
        ph_json_open(&r->json, '{');
        put_number(r, "id", e);
        put_number(r, "from", edge->from);
        put_number(r, "to", edge->to);
        ph_json_chars(ph_json_key(&r->json, "kind"), kinds[edge->kind]);
        if (edge->kind == PH_EDGE_CASE)
            put_number(r, "key", ph_case_key(r->ir, e));
        if (ph_catch_type(r->ir, e))
            put_type(r, "catch", ph_catch_type(r->ir, e));
        ph_json_close(&r->json, '}');
    }
    ph_json_close(&r->json, ']');
}

/* A phi has only the operands of the edges that are shown. */
static void put_operands(recorder *r, ph_value v, ph_block b)
{
    bool is_phi = ph_op(r->ir, v) == PH_PHI;
    for (unsigned are_edges = 0; are_edges <= is_phi; are_edges++) {
        ph_json_open(ph_json_key(&r->json, are_edges ? "edges" : "args"), '[');
        for (uint32_t i = 0; i < ph_arg_count(r->ir, v); i++)
            if (!is_phi || ph_has_edge(r->view, ph_in_edge(r->ir, b, i)))
                ph_json_int(&r->json, are_edges ? ph_in_edge(r->ir, b, i) : ph_arg(r->ir, v, i));
        ph_json_close(&r->json, ']');
    }
}

static void put_detail(recorder *r, ph_value v)
{
    const ph_ir *ir = r->ir;
    if (ph_has(ir, v, PH_IS_CONSTANT)) {
        ph_put_constant(&r->text, ph_constant_of(ir, v));
        put_text(r, "constant");
    } else if (ph_callee(ir, v)) {
        ph_put_method_ref(&r->text, ph_callee(ir, v));
        put_text(r, "callee");
    } else if (ph_accessed_field(ir, v)) {
        ph_put_field_ref(&r->text, ph_accessed_field(ir, v));
        put_text(r, "field");
    } else if (ph_call_site(ir, v)) {
        ph_put_dynamic(&r->text, ph_call_site(ir, v));
        put_text(r, "site");
    } else if (ph_named_type(ir, v)) {
        put_type(r, "class", ph_named_type(ir, v));
    } else if (ph_op(ir, v) == PH_IF || ph_op(ir, v) == PH_PI) {
        ph_json_chars(ph_json_key(&r->json, "relation"), ph_rel_name(ph_relation(ir, v)));
    }
    if (ph_cause(ir, v))
        put_number(r, "cause", ph_cause(ir, v));
    if (ph_edge_of(ir, v) != PH_NO_EDGE)
        put_number(r, "edge", ph_edge_of(ir, v));
}

static void put_names(recorder *r, ph_value v)
{
    ph_variables variables = ph_variables_of(ph_need_names(r->cx), v);
    if (!variables.count)
        return;
    ph_json_open(ph_json_key(&r->json, "names"), '[');
    ph_each(variable, &variables)
        ph_json_string(&r->json, ph_variable_name(*variable));
    ph_json_close(&r->json, ']');
}

static void put_facts(recorder *r, ph_value v)
{
    bool has_any = false;
    for (size_t i = 0; i < r->options.note_count; i++) {
        r->options.notes[i].put(&r->text, r->options.notes[i].facts, v);
        if (!r->text.length)
            continue;
        if (!has_any)
            ph_json_open(ph_json_key(&r->json, "facts"), '{');
        has_any = true;
        put_text(r, annotator_name(i));
    }
    if (has_any)
        ph_json_close(&r->json, '}');
}

static void put_value(recorder *r, ph_value v)
{
    const ph_ir *ir = r->ir;
    ph_block b = ph_block_of(ir, v);
    if ((b != PH_NO_BLOCK && !ph_has_block(r->view, b)) ||
        (ph_edge_of(ir, v) != PH_NO_EDGE && !ph_has_edge(r->view, ph_edge_of(ir, v))))
        return;
    ph_json_open(&r->json, '{');
    put_number(r, "id", v);
    ph_json_chars(ph_json_key(&r->json, "op"), ph_opcodes[ph_op(ir, v)].name);
    put_type(r, "type", ph_type_of(r->types, v));
    if (ph_kind_of(ir, v) == PH_KIND_REFERENCE && ph_is_exact(r->types, v))
        ph_json_bool(ph_json_key(&r->json, "exact"), true);
    put_operands(r, v, b);
    if (b != PH_NO_BLOCK) {
        put_number(r, "block", b);
        put_number(r, "bci", ph_bci(ir, v));
    }
    if (ph_line_of(ir, v))
        put_number(r, "line", ph_line_of(ir, v));
    put_detail(r, v);
    put_names(r, v);
    put_facts(r, v);
    ph_json_close(&r->json, '}');
}

void put_ir_record(ph_context *cx, const ph_ir *ir)
{
    recorder r = {
        cx, ir, .text = {ph_arena_of(cx)}, displayed_view(cx), display_options(cx), ph_need_types(cx)};
    r.json = ph_begin_record(cx);
    ph_put_method(&r.text, ir->method);
    put_text(&r, "method");
    ph_put_place(&r.text, ir->method->owner, 0);
    put_text(&r, "file");
    put_blocks(&r);
    put_edges(&r);
    ph_json_open(ph_json_key(&r.json, "values"), '[');
    ph_each_value(v, ir)
        put_value(&r, v);
    ph_json_close(&r.json, ']');
    ph_json_end_record(&r.json);
}
