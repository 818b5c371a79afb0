/* Findings, and the other output of passes. */
#include "context.h"

ph_format_kind ph_format_of(const ph_context *cx)
{
    return ph_run_options_of(cx)->format;
}

ph_text *ph_output(ph_context *cx)
{
    ph_worker *worker = cx->worker;
    return ph_format_of(cx) == PH_FORMAT_SARIF ? &worker->discarded : &worker->output;
}

bool ph_flush(ph_context *cx)
{
    ph_worker *worker = cx->worker;
    const ph_sink *sink = &ph_run_options_of(cx)->sink;
    if (worker->output.length && sink->write && !worker->tally.stopped)
        worker->tally.stopped = !sink->write(sink->user, worker->output.chars, worker->output.length);
    worker->output.length = worker->discarded.length = 0;
    return !worker->tally.stopped;
}

ph_json ph_begin_record(ph_context *cx)
{
    ph_json json = {ph_output(cx)};
    ph_json_open(&json, '{');
    if (ph_run_options_of(cx)->input_name)
        ph_json_chars(ph_json_key(&json, "input"), ph_run_options_of(cx)->input_name);
    if (cx->ir)
        ph_json_loader(&json, "loader", cx->ir->method->owner->type);
    return json;
}

void ph_json_loader(ph_json *json, const char *key, const ph_type *type)
{
    if (ph_loader_of(type))
        ph_json_chars(ph_json_key(json, key), ph_loader_of(type)->name);
}

static bool holds_at_every_use(ph_context *cx, const ph_variable *variable, ph_value v)
{
    const ph_ir *ir = cx->ir;
    ph_each_use(user, ph_need_uses(cx), v) {
        if (ph_op(ir, user) == PH_PHI || ph_op(ir, user) == PH_PI)
            continue;
        if (!ph_variable_covers(variable, ph_bci(ir, user)) ||
            ph_without_pis(ir, ph_local_before(ir, variable->slot, user)) != ph_without_pis(ir, v))
            return false;
    }
    return true;
}

/* All mentions of a constant are one value, so a variable that held it once may have nothing to do with a
 * use. */
static const ph_variable *variable_naming(ph_context *cx, ph_value v)
{
    ph_variables variables = ph_variables_of(ph_need_names(cx), v);
    ph_each(variable, &variables)
        if (!ph_is_constant(cx->ir, v) || holds_at_every_use(cx, *variable, v))
            return *variable;
    return NULL;
}

const char *ph_name(ph_context *cx, ph_value v)
{
    ph_text text = {ph_arena_of(cx)};
    const ph_variable *variable = variable_naming(cx, v);
    if (variable)
        ph_put_visible(&text, ph_variable_name(variable));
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
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "pass"), cx->worker->running->name);
    if (cx->ir) {
        ph_text file = {ph_arena_of(cx)};
        ph_put_place(&file, cx->ir->method->owner, 0);
        ph_json_chars(ph_json_key(&json, "method"), ph_method_name(ph_arena_of(cx), cx->ir->method));
        ph_json_string(ph_json_key(&json, "file"), ph_text_string(&file));
    }
    if (v)
        ph_json_int(ph_json_key(&json, "bci"), ph_bci(cx->ir, v));
    if (line)
        ph_json_int(ph_json_key(&json, "line"), line);
    ph_json_string(ph_json_key(&json, "message"), message);
    ph_json_end_record(&json);
}

static void put_finding_line(ph_context *cx, uint32_t line, ph_string message)
{
    ph_text *out = ph_output(cx);
    if (cx->ir) {
        ph_put_place(out, cx->ir->method->owner, line);
        ph_put(out, ": ");
    }
    if (cx->ir && !line) {
        ph_put_method(out, cx->ir->method);
        ph_put(out, ": ");
    }
    ph_put_visible(out, message);
    ph_put_char(out, '\n');
}

static uint32_t line_of_finding(const ph_context *cx, ph_value v)
{
    return cx->ir ? ph_line_at(&cx->ir->source, ph_bci(cx->ir, v)) : 0;
}

static ph_value instruction_or_none(const ph_context *cx, ph_value v)
{
    return v && cx->ir && ph_definition(cx->ir, v) ? v : 0;
}

void ph_note_finding(ph_context *cx, ph_value v, ph_string message)
{
    if (cx->captured) {
        const char *text = ph_copy_string(ph_arena_of(cx), message);
        cx->captured[v] =
            cx->captured[v] ? ph_format(ph_arena_of(cx), "%s, %s", cx->captured[v], text) : text;
        return;
    }
    cx->worker->tally.findings++;
    if (ph_format_of(cx) == PH_FORMAT_SARIF)
        ph_put_sarif_result(cx, line_of_finding(cx, instruction_or_none(cx, v)), message);
}

void ph_report(ph_context *cx, ph_value v, const char *format, ...)
{
    ph_text text = {ph_arena_of(cx)};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);

    ph_string message = ph_text_string(&text);
    ph_note_finding(cx, v, message);
    if (cx->captured)
        return;
    v = instruction_or_none(cx, v);
    if (ph_format_of(cx) == PH_FORMAT_JSONL)
        put_finding_record(cx, v, line_of_finding(cx, v), message);
    else if (ph_format_of(cx) == PH_FORMAT_TEXT)
        put_finding_line(cx, line_of_finding(cx, v), message);
}
