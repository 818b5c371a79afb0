/* A pass's facts as output of their own. */
#include "context.h"

static void put_record(ph_context *cx, const ph_pass *pass, const char *method, ph_value v, ph_string fact)
{
    const ph_ir *ir = cx->ir;
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "pass"), pass->name);
    ph_json_chars(ph_json_key(&json, "method"), method);
    ph_json_int(ph_json_key(&json, "value"), v);
    ph_json_chars(ph_json_key(&json, "op"), ph_opcodes[ph_op(ir, v)].name);
    if (ph_definition(ir, v))
        ph_json_int(ph_json_key(&json, "bci"), ph_bci(ir, v));
    if (ph_line_of(ir, v))
        ph_json_int(ph_json_key(&json, "line"), ph_line_of(ir, v));
    ph_variables variables = ph_variables_of(ph_need_names(cx), v);
    if (variables.count)
        ph_json_string(ph_json_key(&json, "name"), ph_variable_name(variables.items[0]));
    ph_json_string(ph_json_key(&json, "fact"), fact);
    ph_json_end_record(&json);
}

static void put_line(ph_context *cx, ph_value v, ph_string fact)
{
    ph_text *out = ph_output(cx);
    ph_put(out, "  ");
    ph_put_value(out, cx->ir, v);
    ph_variables variables = ph_variables_of(ph_need_names(cx), v);
    if (variables.count) {
        ph_put(out, " (");
        ph_put_visible(out, ph_variable_name(variables.items[0]));
        ph_put_char(out, ')');
    }
    ph_put(out, ": ");
    ph_put_visible(out, fact);
    ph_put_char(out, '\n');
}

void ph_report_facts(ph_context *cx, const ph_pass *pass)
{
    const void *facts = ph_need(cx, pass);
    const char *method = NULL;
    ph_text fact = {ph_arena_of(cx)};
    ph_each_value(v, cx->ir) {
        fact.length = 0;
        if (!ph_has(cx->ir, v, PH_IS_CONSTANT))
            pass->annotate(&fact, facts, v);
        if (!fact.length)
            continue;
        if (!method && ph_format_of(cx) == PH_FORMAT_TEXT) {
            ph_put_heading(ph_output(cx), cx->ir->method);
            ph_put_char(ph_output(cx), '\n');
        }
        if (!method)
            method = ph_method_name(ph_arena_of(cx), cx->ir->method);
        if (ph_format_of(cx) == PH_FORMAT_TEXT)
            put_line(cx, v, ph_text_string(&fact));
        else
            put_record(cx, pass, method, v, ph_text_string(&fact));
    }
}

void ph_report_own_facts(ph_context *cx, const ph_ir *ir)
{
    ph_report_facts(cx, ph_current_pass(cx));
}

static void put_captured(ph_text *text, const void *facts, ph_value v)
{
    const char *const *captured = facts;
    if (captured[v])
        ph_put_visible(text, ph_string_of(captured[v]));
}

ph_annotator ph_annotation_by(ph_context *cx, const ph_pass *pass)
{
    if (pass->annotate)
        return (ph_annotator){pass->annotate, ph_need(cx, pass)};
    const char **captured = cx->captured = ph_new(ph_arena_of(cx), const char *, cx->ir->value_count);
    const ph_pass *asker = ph_turn_to(cx->worker, pass);
    size_t written = ph_output(cx)->length;
    pass->run(cx, cx->ir);
    ph_output(cx)->length = written;
    ph_turn_to(cx->worker, asker);
    cx->captured = NULL;
    return (ph_annotator){put_captured, captured};
}

void ph_color_by(ph_context *cx, const ph_pass *pass, ph_colors *colors)
{
    if (pass->color) {
        const ph_pass *asker = ph_turn_to(cx->worker, pass);
        pass->color(cx, cx->ir, colors);
        ph_turn_to(cx->worker, asker);
        return;
    }
    ph_annotator annotation = ph_annotation_by(cx, pass);
    ph_text fact = {ph_arena_of(cx)};
    ph_each_value(v, cx->ir) {
        fact.length = 0;
        if (!ph_has(cx->ir, v, PH_IS_CONSTANT))
            annotation.put(&fact, annotation.facts, v);
        if (fact.length)
            ph_color_value(colors, v, ph_text_chars(&fact));
    }
}
