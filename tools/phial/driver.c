#include "driver.h"
#include "allocator.h"
#include "crash.h"
#include "messages.h"
#include "output.h"
#include "plugins.h"
#include "protection.h"
#include "sources.h"
#include "timing.h"

#include <phial/call_graph.h>

status run_passes(ph_program *program, const ph_run_options *options)
{
    ph_run_result result = ph_run(program, options);
    hide_progress();
    if (result.stopped || (result.unmatched && !options->matched))
        return STATUS_WRONG_CALL;
    return result.findings && settings.fail_on_findings ? STATUS_FINDINGS : STATUS_DONE;
}

static status with_program(program_task *task, const ph_sources *sources, const ph_run_options *options)
{
    ph_program *program = ph_program_open(sources);
    if (!program)
        return STATUS_WRONG_CALL;
    /* In a corpus, an archive without classes is common, and gets its record like any other. */
    status result = STATUS_WRONG_CALL;
    ph_error error;
    if (options->main_class && !ph_main_method(program, options->main_class, &error))
        complain("%s", error.cause);
    else if (settings.each || ph_class_path_has_inputs(ph_program_class_path(program)))
        result = task(program, options);
    else
        complain("there is nothing to read: no input holds a class");
    ph_warn_of_gaps(program);
    ph_program_close(program);
    return result;
}

/* Remembers a refusal, so that no further input is analysed for nothing. */
typedef struct watched_sink {
    ph_sink sink;
    const char *heading; /* to write before the next output */
    bool has_refused;
} watched_sink;

static bool write_watched(void *user, const char *chars, size_t length)
{
    watched_sink *watched = user;
    ph_sink sink = watched->sink;
    const char *heading = watched->heading;
    watched->heading = NULL;
    watched->has_refused = (heading && !sink.write(sink.user, heading, strlen(heading))) ||
                           !sink.write(sink.user, chars, length);
    return !watched->has_refused;
}

/* Near names are sought in all inputs together. */
static bool all_globs_matched(const ph_sources *all, const ph_run_options *options)
{
    ph_program *whole = NULL;
    bool have_matched = true;
    for (size_t i = 0; i < options->methods.count; i++) {
        if (options->matched[i])
            continue;
        have_matched = false;
        mute_repeats();
        whole = whole ? whole : ph_program_open(all);
        if (whole)
            ph_report_no_match(whole, options->methods.items[i]);
    }
    if (whole)
        ph_program_close(whole);
    return have_matched;
}

/* An input that gives nothing only leaves the whole incomplete, unless all do. */
static status with_each_input(program_task *task, const ph_sources *all, ph_run_options options)
{
    ph_sources listed = *all;
    watched_sink watched = {options.sink};
    options.sink = (ph_sink){write_watched, &watched};
    options.matched = ph_new(&settings.arena, bool, options.methods.count);
    status result = STATUS_WRONG_CALL;
    ph_text heading = {&settings.arena};
    for (size_t i = 0; i < listed.input_count && !watched.has_refused; i++) {
        ph_sources one = listed;
        one.inputs += i;
        one.input_count = 1;
        options.input_name = listed.inputs[i];
        heading.length = 0;
        ph_put(&heading, "# ");
        ph_put_visible(&heading, ph_string_of(options.input_name));
        ph_put_char(&heading, '\n');
        watched.heading = options.format == PH_FORMAT_TEXT ? ph_text_chars(&heading) : NULL;

        status own = with_program(task, &one, &options);
        if (own != STATUS_WRONG_CALL && result != STATUS_FINDINGS)
            result = own;
    }
    return watched.has_refused || !all_globs_matched(&listed, &options) ? STATUS_WRONG_CALL : result;
}

static bool find_derivations(ph_run_options *options)
{
    pass_list all = {0};
    ph_each(name, &settings.derivations) {
        pass_list named = {0};
        if (!add_passes(*name, &named))
            return false;
        uint32_t before = all.count;
        ph_each(pass, &named)
            if ((*pass)->derive)
                ph_push(&settings.arena, &all, *pass);
        if (all.count == before) {
            complain("%s derives no IR; 'phial passes' marks those that do", *name);
            return false;
        }
    }
    options->derivations = all.items;
    options->derivation_count = all.count;
    return true;
}

static bool find_settings(ph_run_options *options)
{
    ph_setting *found =
        ph_new(&settings.arena, ph_setting, options->setting_count + settings.assignments.count);
    for (size_t i = 0; i < options->setting_count; i++)
        found[i] = options->settings[i];
    options->settings = found;
    ph_each(assignment, &settings.assignments) {
        ph_string name = {*assignment, strcspn(*assignment, ".=")};
        const ph_pass *pass = name.chars[name.length] == '.' ? known_pass(name) : NULL;
        ph_error error = {"it must begin with the name of a pass and a dot"};
        if (!pass ||
            !ph_parse_setting(pass, name.chars + name.length + 1, &found[options->setting_count++], &error)) {
            complain("--set %s: %s; 'phial passes' lists the options", *assignment, error.cause);
            return false;
        }
    }
    return true;
}

static bool complete(ph_run_options *options)
{
    options->methods = (ph_globs){settings.methods.items, settings.methods.count};
    options->pi |= settings.pi;
    options->main_class = settings.main_class;
    options->threads = settings.threads;
    options->assertions = settings.assertions;
    options->format = settings.format;
    options->progress = show_progress;
    options->timed = settings.time ? add_timing : NULL;
    options->watch = watch_activity;
    options->locate = locate_source;
    options->notes = plain_messages;
    return find_derivations(options) && find_settings(options);
}

/* Lists are read once, here, since one may be a pipe. */
static ph_sources find_sources(bool keeps_class_files)
{
    ph_sources sources = {settings.operands.items,
                          settings.operands.count,
                          settings.class_path,
                          settings.jdk,
                          settings.release,
                          settings.threads,
                          messages,
                          &allocator,
                          keeps_class_files};
    ph_list_files lists;
    sources = ph_expand_and_name_lists(&sources, &settings.arena, &lists);
    ph_each(list, &lists)
        protect_file(*list);
    for (size_t i = 0; i < sources.input_count; i++)
        protect_file(sources.inputs[i]);
    char *entries =
        ph_copy_string(&settings.arena, ph_string_of(sources.class_path ? sources.class_path : ""));
    for (const char *entry; (entry = strtok_r(entries, ":", &entries));)
        protect_file(entry);
    return sources;
}

static status with_inputs(program_task *task, ph_sources sources, ph_run_options options)
{
    ph_sarif_log log = {options.sink, options.passes, options.pass_count};
    if (options.format == PH_FORMAT_SARIF)
        options.sink = ph_sarif_sink(&log);
    status result =
        settings.each ? with_each_input(task, &sources, options) : with_program(task, &sources, &options);
    if (log.result_count > PH_MOST_SARIF_RESULTS)
        ph_diagnose(
            &messages, PH_WARNING,
            "SARIF has the first %d of %zu findings, since GitHub takes no more; --format jsonl lists all",
            PH_MOST_SARIF_RESULTS, log.result_count);
    if (options.format == PH_FORMAT_SARIF && result != STATUS_WRONG_CALL && !ph_sarif_end(&log))
        return STATUS_WRONG_CALL;
    return result;
}

status for_each_program(program_task *task, ph_run_options options)
{
    output out = {0};
    if (!complete(&options))
        return STATUS_WRONG_CALL;
    ph_sources sources = find_sources(options.keep);
    if (!options.sink.write) {
        if (!output_open(&out, settings.output))
            return STATUS_WRONG_CALL;
        options.sink = output_sink(&out);
    }
    report_crashes();
    status result = with_inputs(task, sources, options);
    bool has_failed = result == STATUS_WRONG_CALL || (error_count() && !out.has_content);
    if (out.stream && !output_close(&out, !has_failed))
        return STATUS_WRONG_CALL;
    if (settings.time)
        print_timings();
    return result != STATUS_WRONG_CALL && error_count() ? STATUS_INCOMPLETE : result;
}

status run_pass(const ph_pass *pass, ph_run_options options)
{
    options.passes = &pass;
    options.pass_count = 1;
    return for_each_program(run_passes, options);
}

bool flush_if_large(ph_context *cx)
{
    enum { LARGE = 1 << 16 };
    return ph_output(cx)->length < LARGE || ph_flush(cx);
}
