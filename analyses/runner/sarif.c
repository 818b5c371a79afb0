/* Findings as SARIF 2.1.0, with the members that GitHub code scanning requires. */
#include "context.h"
#include <ctype.h>

static void open_member(ph_json *json, const char *key, char bracket)
{
    ph_json_open(ph_json_key(json, key), bracket);
}

static void put_message(ph_json *json, const char *key, const char *text)
{
    open_member(json, key, '{');
    ph_json_chars(ph_json_key(json, "text"), text);
    ph_json_close(json, '}');
}

/* Even in plain text, SARIF reads {0} as a placeholder and [a](b) as a link. */
static const char *inert(ph_arena *arena, ph_string message)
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
    return text.length ? ph_text_chars(&text) : "(no message)";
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

static void put_location(ph_context *cx, ph_json *json, uint32_t line)
{
    ph_json_open(json, '{');
    open_member(json, "physicalLocation", '{');
    open_member(json, "artifactLocation", '{');
    ph_json_chars(ph_json_key(json, "uri"), uri_of_source(cx));
    ph_json_close(json, '}');
    open_member(json, "region", '{');
    ph_json_int(ph_json_key(json, "startLine"), PH_MAX(line, 1));
    ph_json_close(json, '}');
    ph_json_close(json, '}');
    open_member(json, "logicalLocations", '[');
    ph_json_open(json, '{');
    ph_json_chars(ph_json_key(json, "fullyQualifiedName"), ph_method_name(ph_arena_of(cx), cx->ir->method));
    ph_json_chars(ph_json_key(json, "kind"), "function");
    ph_json_close(json, '}');
    ph_json_close(json, ']');
    ph_json_close(json, '}');
}

void ph_put_sarif_result(ph_context *cx, uint32_t line, ph_string message)
{
    ph_json json = {&cx->worker->output};
    ph_put(json.text, ",\n");
    ph_json_open(&json, '{');
    ph_json_chars(ph_json_key(&json, "ruleId"), cx->worker->running->name);
    ph_json_chars(ph_json_key(&json, "level"), "warning");
    put_message(&json, "message", inert(ph_arena_of(cx), message));
    if (cx->ir) {
        open_member(&json, "locations", '[');
        put_location(cx, &json, line);
        ph_json_close(&json, ']');
    }
    ph_json_close(&json, '}');
}

static void put_rule(ph_json *json, const ph_pass *pass)
{
    const char *doc = inert(json->text->arena, ph_string_of(pass->doc ? pass->doc : pass->name));
    ph_json_open(json, '{');
    ph_json_chars(ph_json_key(json, "id"), pass->name);
    put_message(json, "shortDescription", doc);
    put_message(json, "fullDescription", doc);
    put_message(json, "help", doc);
    ph_json_close(json, '}');
}

static bool write_head(const ph_sarif_log *log)
{
    ph_arena arena = {0};
    ph_text text = {&arena};
    ph_json json = {&text};
    ph_json_open(&json, '{');
    ph_json_chars(ph_json_key(&json, "$schema"), "https://json.schemastore.org/sarif-2.1.0.json");
    ph_json_chars(ph_json_key(&json, "version"), "2.1.0");
    open_member(&json, "runs", '[');
    ph_json_open(&json, '{');
    open_member(&json, "tool", '{');
    open_member(&json, "driver", '{');
    ph_json_chars(ph_json_key(&json, "name"), "phial");
    ph_json_chars(ph_json_key(&json, "semanticVersion"), ph_version());
    open_member(&json, "rules", '[');
    for (size_t i = 0; i < log->pass_count; i++)
        put_rule(&json, log->passes[i]);
    ph_json_close(&json, ']');
    ph_json_close(&json, '}');
    ph_json_close(&json, '}');
    open_member(&json, "results", '[');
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
