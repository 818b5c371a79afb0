#include "driver.h"
#include "messages.h"
#include "output.h"
#include "plugins.h"
#include "sources.h"
#include "wants.h"

#include <jansson.h>

typedef struct comparison {
    ph_dictionary wants; /* by the fixture's path */
    ph_text records, report;
    size_t met, mismatches;
} comparison;

static bool collect(void *user, const char *chars, size_t length)
{
    ph_put_bytes(user, chars, length);
    return true;
}

static bool read_fixtures(comparison *c)
{
    ph_each(path, &settings.operands) {
        want_list *wants = ph_new(&settings.arena, want_list, 1);
        ph_error error = {"a fixture must be a .java file; give libraries with -cp"};
        const char *dot = strrchr(*path, '.');
        if (!dot || strcmp(dot, ".java") != 0 || !read_wants(*path, &settings.arena, wants, &error)) {
            complain("%s: %s", *path, error.cause);
            return false;
        }
        *ph_dictionary_slot(&settings.arena, &c->wants, ph_string_of(*path)) = wants;
    }
    return true;
}

static void note_mismatch(comparison *c, const char *path, uint32_t line, const char *what, const char *text)
{
    ph_put_visible(&c->report,
                   ph_string_of(ph_format(&settings.arena, "%s:%u: %s: %s", path, line, what, text)));
    ph_put_char(&c->report, '\n');
    c->mismatches++;
}

/* A compiler may copy a line, as it does for `finally`, so one pattern may be met more than once. */
static void judge(comparison *c, const char *file, uint32_t line, const char *message)
{
    const char *path = input_for_source(file);
    want_list *wants = path ? ph_dictionary_get(&c->wants, ph_string_of(path)) : &(want_list){0};
    want *best = NULL;
    ph_each(w, wants)
        if (w->line == line && (!best || best->is_met) && is_wanted(w, message))
            best = w;
    if (best)
        best->is_met = true;
    else
        note_mismatch(c, path ? path : file, line, "unexpected finding", message);
}

static void compare(comparison *c)
{
    for (const char *line = ph_text_chars(&c->records), *end; (end = strchr(line, '\n')); line = end + 1) {
        json_t *record = json_loadb(line, (size_t)(end - line), JSON_ALLOW_NUL, NULL);
        const char *file = "";
        const char *message;
        int number = 0;
        if (json_unpack(record, "{s:s, s?s, s?i}", "message", &message, "file", &file, "line", &number) == 0)
            judge(c, file, (uint32_t)number, message);
        json_decref(record);
    }
    ph_each(path, &settings.operands)
        ph_each(w, (want_list *)ph_dictionary_get(&c->wants, ph_string_of(*path))) {
            c->met += w->is_met;
            if (!w->is_met)
                note_mismatch(c, *path, w->line, "no finding matches", w->pattern);
        }
    ph_put_format(&c->report, "%s: %zu as wanted, %zu wrong\n",
                  c->mismatches || error_count() ? "FAIL" : "ok", c->met, c->mismatches);
}

static status run(void)
{
    pass_list passes = {0};
    comparison c = {.records = {&settings.arena}, .report = {&settings.arena}};
    if (settings.operands.count < 2) {
        complain("test needs a pass and a fixture, as in 'phial test demo.c Demo.java'");
        return STATUS_WRONG_CALL;
    }
    settings.operands.count--;
    if (!add_passes(*settings.operands.items++, &passes) || !read_fixtures(&c))
        return STATUS_WRONG_CALL;

    settings.format = PH_FORMAT_JSONL;
    status result = for_each_program(run_passes, (ph_run_options){passes.items, passes.count, .verify = true,
                                                                  .sink = {collect, &c.records}});
    output out;
    if (result == STATUS_WRONG_CALL || !output_open(&out, settings.output))
        return STATUS_WRONG_CALL;
    compare(&c);
    output_sink(&out).write(&out, c.report.chars, c.report.length);
    return !output_close(&out, true) ? STATUS_WRONG_CALL : c.mismatches ? STATUS_INCOMPLETE : result;
}

const command test_command = {
    "test",
    "check a pass against the // want comments of Java fixtures",
    "PASS FIXTURE.java...",
    .description = "Compiles the fixtures together, runs the pass on them, and compares its findings\n"
                   "with comments such as\n\n"
                   "  return s.length(); // want \"s is always null\"\n\n"
                   "A pattern is part of a message, or a regular expression, and a comment may have\n"
                   "several. Each must match a finding on its line, and each finding a pattern;\n"
                   "otherwise the status is 1.\n",
    .takes = TAKES_INPUTS | TAKES_PIS | TAKES_ASSERTIONS,
    .run = run,
};
