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

static void json_method(ph_json *json, const ph_method *method, ph_arena *scratch)
{
    ph_text file = {scratch};
    ph_put_place(&file, method->owner, 0);
    ph_json_chars(ph_json_key(json, "method"), ph_method_name(scratch, method));
    ph_json_string(ph_json_key(json, "file"), ph_text_string(&file));
}

void ph_json_place(ph_json *json, const ph_method *method, uint32_t line, ph_arena *scratch)
{
    json_method(json, method, scratch);
    if (line)
        ph_json_int(ph_json_key(json, "line"), line);
}

static void json_path(ph_json *json, const ph_finding_path *path, ph_arena *scratch)
{
    ph_json_open(ph_json_key(json, "path"), '[');
    ph_each(step, path) {
        ph_json_open(json, '{');
        ph_json_loader(json, "loader", step->method->owner->type);
        ph_json_place(json, step->method, step->line, scratch);
        ph_json_chars(ph_json_key(json, "message"), step->message);
        ph_json_close(json, '}');
    }
    ph_json_close(json, ']');
}

static ph_value instruction_of(const ph_finding *finding)
{
    return finding->at && finding->ir && ph_definition(finding->ir, finding->at) ? finding->at : 0;
}

uint32_t ph_line_of_finding(const ph_finding *finding)
{
    return finding->ir ? ph_line_at(&finding->ir->source, ph_bci(finding->ir, instruction_of(finding))) : 0;
}

static void put_finding_record(ph_context *cx, const ph_finding *finding, ph_string message)
{
    ph_json json = ph_begin_record(cx);
    if (finding->ir && !cx->ir)
        ph_json_loader(&json, "loader", finding->ir->method->owner->type);
    ph_json_chars(ph_json_key(&json, "pass"), cx->worker->running->name);
    if (finding->ir)
        json_method(&json, finding->ir->method, ph_arena_of(cx));
    if (instruction_of(finding))
        ph_json_int(ph_json_key(&json, "bci"), ph_bci(finding->ir, finding->at));
    if (ph_line_of_finding(finding))
        ph_json_int(ph_json_key(&json, "line"), ph_line_of_finding(finding));
    ph_json_string(ph_json_key(&json, "message"), message);
    if (finding->rule)
        ph_json_chars(ph_json_key(&json, "rule"), finding->rule);
    if (finding->path.count)
        json_path(&json, &finding->path, ph_arena_of(cx));
    ph_json_end_record(&json);
}

static void put_line(ph_text *out, const ph_method *method, uint32_t line, ph_string message)
{
    if (method) {
        ph_put_place(out, method->owner, line);
        ph_put(out, ": ");
    }
    if (method && !line) {
        ph_put_method(out, method);
        ph_put(out, ": ");
    }
    ph_put_visible(out, message);
    ph_put_char(out, '\n');
}

static void put_finding_lines(ph_text *out, const ph_finding *finding, ph_string message)
{
    put_line(out, finding->ir ? finding->ir->method : NULL, ph_line_of_finding(finding), message);
    ph_each(step, &finding->path) {
        ph_put(out, "  ");
        put_line(out, step->method, step->line, ph_string_of(step->message));
    }
}

static void note(ph_context *cx, const ph_finding *finding, ph_string message)
{
    ph_value v = finding->at;
    if (cx->captured && finding->ir == cx->ir) {
        const char *text = ph_copy_string(ph_arena_of(cx), message);
        cx->captured[v] =
            cx->captured[v] ? ph_format(ph_arena_of(cx), "%s, %s", cx->captured[v], text) : text;
    }
    if (cx->captured)
        return;
    cx->worker->tally.findings++;
    if (ph_format_of(cx) == PH_FORMAT_SARIF)
        ph_put_sarif_result(cx, finding, message);
}

void ph_note_finding(ph_context *cx, ph_value v, ph_string message)
{
    note(cx, &(ph_finding){cx->ir, v}, message);
}

/* The message stands apart, since it may hold a zero byte. */
static void report(ph_context *cx, const ph_finding *finding, ph_string message)
{
    note(cx, finding, message);
    if (cx->captured)
        return;
    if (ph_format_of(cx) == PH_FORMAT_JSONL)
        put_finding_record(cx, finding, message);
    else if (ph_format_of(cx) == PH_FORMAT_TEXT)
        put_finding_lines(ph_output(cx), finding, message);
}

void ph_report(ph_context *cx, ph_value v, const char *format, ...)
{
    ph_text text = {ph_arena_of(cx)};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    report(cx, &(ph_finding){cx->ir, v}, ph_text_string(&text));
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_place_and_text(const ph_finding *a, const ph_finding *b)
{
    const ph_method *first = a->ir->method;
    const ph_method *second = b->ir->method;
    int order = ph_order_of_types(first->owner->type, second->owner->type);
    order = order ? order : compare_numbers(ph_line_of_finding(a), ph_line_of_finding(b));
    order = order ? order : (first > second) - (first < second);
    order = order || ph_line_of_finding(a) ? order : compare_numbers(a->at, b->at);
    order = order ? order : strcmp(a->rule ? a->rule : "", b->rule ? b->rule : "");
    return order ? order : strcmp(a->message, b->message);
}

static int by_place_and_path(const void *left, const void *right)
{
    const ph_finding *a = *(const ph_finding *const *)left;
    const ph_finding *b = *(const ph_finding *const *)right;
    int order = by_place_and_text(a, b);
    order = order ? order : compare_numbers(a->path.count, b->path.count);
    return order ? order : (a > b) - (a < b);
}

void ph_report_findings(ph_context *cx, const ph_findings *findings)
{
    PH_VECTOR(const ph_finding *) sorted = {0};
    ph_each(finding, findings)
        ph_push(ph_arena_of(cx), &sorted, finding);
    ph_sort_items(&sorted, by_place_and_path);
    ph_each(finding, &sorted)
        if (finding == sorted.items || by_place_and_text(finding[-1], *finding))
            report(cx, *finding, ph_string_of((*finding)->message));
}
