/* Findings as SARIF 2.1.0, with the members that GitHub code scanning requires. The shape of the log is
 * fixed, so it stands in formats, and each string that goes into one is quoted first. */
#include "context.h"
#include <ctype.h>

static const char *quoted(ph_arena *arena, const char *chars)
{
    ph_text text = {arena};
    ph_json_chars(&(ph_json){&text}, chars);
    return ph_text_chars(&text);
}

/* Even in plain text, SARIF reads {0} as a placeholder and [a](b) as a link. */
static const char *message_object(ph_arena *arena, ph_string message)
{
    ph_text visible = {arena};
    ph_text text = {arena};
    ph_put_visible(&visible, message);
    for (const char *c = ph_text_chars(&visible); *c; c++) {
        ph_put_char(&text, *c);
        if (*c == '{' || *c == '}')
            ph_put_char(&text, *c);
        else if (*c == ']' && c[1] == '(')
            ph_put_char(&text, ' ');
    }
    return ph_format(arena, "{\"text\":%s}",
                     quoted(arena, text.length ? ph_text_chars(&text) : "(no message)"));
}

static const char *uri_of_source(ph_context *cx, const ph_method *method)
{
    const ph_run_options *options = ph_run_options_of(cx);
    ph_text place = {ph_arena_of(cx)};
    ph_text uri = {ph_arena_of(cx)};
    ph_put_place(&place, method->owner, 0);
    const char *path = ph_text_chars(&place);
    for (path = options->locate ? options->locate(path, ph_arena_of(cx)) : path; *path; path++)
        ph_put_format(&uri, (!(*path & 0x80) && isalnum(*path)) || strchr("/-._~$", *path) ? "%c" : "%%%02X",
                      (unsigned char)*path);
    return ph_text_chars(&uri);
}

/* The members of a location object. */
static const char *location_of(ph_context *cx, const ph_method *method, uint32_t line)
{
    ph_arena *arena = ph_arena_of(cx);
    return ph_format(arena,
                     "\"physicalLocation\":{\"artifactLocation\":{\"uri\":%s},\"region\":{\"startLine\":%u}},"
                     "\"logicalLocations\":[{\"fullyQualifiedName\":%s,\"kind\":\"function\"}]",
                     quoted(arena, uri_of_source(cx, method)), PH_MAX(line, 1),
                     quoted(arena, ph_method_name(arena, method)));
}

static void put_code_flow(ph_context *cx, ph_text *out, const ph_finding_path *path)
{
    ph_put(out, ",\"codeFlows\":[{\"threadFlows\":[{\"locations\":[");
    ph_each(step, path)
        ph_put_format(out, "%s{\"location\":{%s,\"message\":%s}}", step == path->items ? "" : ",",
                      location_of(cx, step->method, step->line),
                      message_object(ph_arena_of(cx), ph_string_of(step->message)));
    ph_put(out, "]}]}]");
}

void ph_put_sarif_result(ph_context *cx, const ph_finding *finding, ph_string message)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_text *out = &cx->worker->output;
    const char *pass = cx->worker->running->name;
    ph_put_format(out, ",\n{\"ruleId\":%s,\"level\":\"warning\",\"message\":%s",
                  quoted(arena, finding->rule ? ph_format(arena, "%s/%s", pass, finding->rule) : pass),
                  message_object(arena, message));
    if (finding->ir)
        ph_put_format(out, ",\"locations\":[{%s}]",
                      location_of(cx, finding->ir->method, ph_line_of_finding(finding)));
    if (finding->path.count)
        put_code_flow(cx, out, &finding->path);
    ph_put_char(out, '}');
}

static bool write_head(const ph_sarif_log *log)
{
    ph_arena arena = {0};
    ph_text text = {&arena};
    ph_put_format(&text,
                  "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\","
                  "\"runs\":[{\"tool\":{\"driver\":{\"name\":\"phial\",\"semanticVersion\":%s,\"rules\":[",
                  quoted(&arena, ph_version()));
    for (size_t i = 0; i < log->pass_count; i++) {
        const ph_pass *pass = log->passes[i];
        const char *doc = message_object(&arena, ph_string_of(pass->doc ? pass->doc : pass->name));
        ph_put_format(&text, "%s{\"id\":%s,\"shortDescription\":%s,\"fullDescription\":%s,\"help\":%s}",
                      i ? "," : "", quoted(&arena, pass->name), doc, doc, doc);
    }
    ph_put(&text, "]}},\"results\":[");
    bool is_written = log->destination.write(log->destination.user, text.chars, text.length);
    ph_arena_free(&arena);
    return is_written;
}

/* The length of those results that the log has room for. Each begins with a comma and the only newline in it.
 */
static size_t count_results(ph_sarif_log *log, const char *chars, size_t length)
{
    size_t kept = log->result_count > PH_MOST_SARIF_RESULTS ? 0 : length;
    for (const char *at = chars; (at = memchr(at, '\n', length - (size_t)(at - chars))); at++)
        if (log->result_count++ == PH_MOST_SARIF_RESULTS)
            kept = (size_t)(at - chars) - 1;
    return kept;
}

/* The first result's comma gives way to the head. */
static bool write_results(void *user, const char *chars, size_t length)
{
    ph_sarif_log *log = user;
    length = count_results(log, chars, length);
    if (!length)
        return true;
    bool is_first = !log->has_begun;
    log->has_begun = true;
    return (!is_first || write_head(log)) &&
           log->destination.write(log->destination.user, chars + is_first, length - is_first);
}

ph_sink ph_sarif_sink(ph_sarif_log *log)
{
    return (ph_sink){write_results, log};
}

bool ph_sarif_end(ph_sarif_log *log)
{
    ph_arena arena = {0};
    ph_text tail = {&arena};
    ph_put(&tail, "\n]");
    if (log->result_count > PH_MOST_SARIF_RESULTS)
        ph_put_format(&tail,
                      ",\"invocations\":[{\"executionSuccessful\":true,\"toolExecutionNotifications\":[{"
                      "\"level\":\"warning\","
                      "\"message\":{\"text\":\"The last %zu of %zu findings are left out.\"}}]}]",
                      log->result_count - PH_MOST_SARIF_RESULTS, log->result_count);
    ph_put(&tail, "}]}\n");
    bool is_written = (log->has_begun || write_head(log)) &&
                      log->destination.write(log->destination.user, tail.chars, tail.length);
    ph_arena_free(&arena);
    return is_written;
}
