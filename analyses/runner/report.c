/* Findings, and the other output of passes. */
#include "context.h"

ph_format_kind ph_format_of(const ph_context *cx)
{
    return cx->options->format;
}

ph_text *ph_output(ph_context *cx)
{
    return &cx->output;
}

ph_json ph_begin_record(ph_context *cx)
{
    ph_json json = {&cx->output};
    ph_json_open(&json, '{');
    if (cx->options->input_name)
        ph_json_chars(ph_json_key(&json, "input"), cx->options->input_name);
    return json;
}

const char *ph_name(ph_context *cx, ph_value v)
{
    ph_text text = {&cx->method_arena};
    ph_variables variables = ph_variables_of(ph_need_names(cx), v);
    if (variables.count)
        ph_put_visible(&text, ph_variable_name(variables.items[0]));
    else
        ph_put_value(&text, cx->ir, ph_is_constant(cx->ir, v) ? ph_without_pis(cx->ir, v) : v);
    return ph_text_chars(&text);
}

void ph_put_place(ph_text *text, const ph_class *class_, uint32_t line)
{
    const char *name = class_->type->name;
    const char *slash = strrchr(name, '/');
    size_t package = slash ? (size_t)(slash + 1 - name) : 0;
    if (class_->source_file) {
        /* Some compilers write a whole path. */
        const char *folder_end = strrchr(class_->source_file, '/');
        ph_put_visible(text, (ph_string){name, package});
        ph_put_visible(text, ph_string_of(folder_end ? folder_end + 1 : class_->source_file));
    } else {
        ph_put_visible(text, ph_atom_string(name));
        ph_put(text, ".class");
    }
    if (line) {
        ph_put_char(text, ':');
        ph_put_int(text, line);
    }
}

static void put_finding_record(ph_context *cx, ph_value v, uint32_t line, ph_string message)
{
    ph_text file = {&cx->method_arena};
    ph_put_place(&file, cx->ir->method->owner, 0);
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "pass"), cx->running->name);
    ph_json_chars(ph_json_key(&json, "method"), ph_method_name(&cx->method_arena, cx->ir->method));
    if (v)
        ph_json_int(ph_json_key(&json, "bci"), ph_bci(cx->ir, v));
    ph_json_string(ph_json_key(&json, "file"), ph_text_string(&file));
    if (line)
        ph_json_int(ph_json_key(&json, "line"), line);
    ph_json_string(ph_json_key(&json, "message"), message);
    ph_json_end_record(&json);
}

void ph_report(ph_context *cx, ph_value v, const char *format, ...)
{
    ph_text message = {&cx->method_arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&message, format, arguments);
    va_end(arguments);

    v = v && ph_definition(cx->ir, v) ? v : 0;
    uint32_t line = ph_line_at(&cx->ir->source, ph_bci(cx->ir, v));
    cx->tally.findings++;
    if (ph_format_of(cx) == PH_FORMAT_JSONL) {
        put_finding_record(cx, v, line, ph_text_string(&message));
        return;
    }
    ph_put_place(&cx->output, cx->ir->method->owner, line);
    ph_put(&cx->output, ": ");
    if (!line) {
        ph_put_method(&cx->output, cx->ir->method);
        ph_put(&cx->output, ": ");
    }
    ph_put_visible(&cx->output, ph_text_string(&message));
    ph_put_char(&cx->output, '\n');
}
