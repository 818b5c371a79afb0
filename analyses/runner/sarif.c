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

static const char *uri_of_source(ph_context *cx)
{
    const ph_run_options *options = ph_run_options_of(cx);
    ph_text place = {ph_arena_of(cx)};
    ph_text uri = {ph_arena_of(cx)};
    ph_put_place(&place, cx->ir->method->owner, 0);
    const char *path = ph_text_chars(&place);
    for (path = options->locate ? options->locate(path, ph_arena_of(cx)) : path; *path; path++)
        ph_put_format(&uri, (!(*path & 0x80) && isalnum(*path)) || strchr("/-._~$", *path) ? "%c" : "%%%02X",
                      (unsigned char)*path);
    return ph_text_chars(&uri);
}

void ph_put_sarif_result(ph_context *cx, uint32_t line, ph_string message)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_text *out = &cx->worker->output;
    ph_put_format(out, ",\n{\"ruleId\":%s,\"level\":\"warning\",\"message\":%s",
                  quoted(arena, cx->worker->running->name), message_object(arena, message));
    if (cx->ir)
        ph_put_format(
            out,
            ",\"locations\":[{"
            "\"physicalLocation\":{\"artifactLocation\":{\"uri\":%s},\"region\":{\"startLine\":%u}},"
            "\"logicalLocations\":[{\"fullyQualifiedName\":%s,\"kind\":\"function\"}]}]",
            quoted(arena, uri_of_source(cx)), PH_MAX(line, 1),
            quoted(arena, ph_method_name(arena, cx->ir->method)));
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

/* The first result's comma gives way to the head. */
static bool write_results(void *user, const char *chars, size_t length)
{
    ph_sarif_log *log = user;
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
    static const char tail[] = "\n]}]}\n";
    return (log->has_begun || write_head(log)) &&
           log->destination.write(log->destination.user, tail, sizeof tail - 1);
}
