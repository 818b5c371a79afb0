#include "context_option.h"
#include "driver.h"
#include "messages.h"
#include "place_option.h"
#include "results.h"
#include "sources.h"

#include <phial/call_graph.h>
#include <phial/slicing.h>

static ph_slice_options slice_options;
static bool shows_libraries;

/* What is found of the line in one program. */
typedef struct criteria {
    ph_arena arena;
    ph_source_lines lines;
    bool is_reachable;
} criteria;

static void add_criteria(criteria *found, ph_class_file *file)
{
    ph_each_method(method, ph_class_of(file)) {
        ph_code code;
        bool has_line = false;
        if (method->code_offset && ph_read_code(file, method, &code, NULL))
            for (uint32_t i = 0; i < code.source.line_count; i++)
                has_line |= code.source.lines[i].line == chosen_place.line;
        if (has_line)
            ph_push(&found->arena, &found->lines, (ph_source_line){method, chosen_place.line});
    }
}

static void find_criteria(ph_program *program, criteria *found)
{
    ph_input_classes inputs = ph_candidate_classes(
        program, (ph_globs){settings.methods.items, settings.methods.count}, &found->arena);
    ph_workspace *workspace = ph_workspace_new(program);
    ph_each(input, &inputs) {
        ph_class_file *file = ph_open_input_class(workspace, input, NULL);
        if (file && is_in_chosen_file(ph_class_of(file), &found->arena))
            add_criteria(found, file);
        ph_workspace_clear(workspace);
    }
    ph_workspace_free(workspace);
}

/* ---- Output ---- */

typedef struct placed_line {
    const char *file;
    ph_source_line at;
    uint32_t position;
} placed_line;

static const char *loader_name(const placed_line *line)
{
    const ph_loader *loader = ph_loader_of(line->at.method->owner->type);
    return loader ? loader->name : "";
}

/* Files of one name in two loaders are two files. */
static int order_of_files(const placed_line *a, const placed_line *b)
{
    int order = strcmp(a->file, b->file);
    return order ? order : strcmp(loader_name(a), loader_name(b));
}

static int by_file_and_line(const void *left, const void *right)
{
    const placed_line *a = left;
    const placed_line *b = right;
    int order = order_of_files(a, b);
    order = order ? order : (a->at.line > b->at.line) - (a->at.line < b->at.line);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void put_line(ph_context *cx, const placed_line *one, source_reader *source)
{
    if (ph_format_of(cx) == PH_FORMAT_JSONL) {
        ph_json json = ph_begin_record(cx);
        ph_json_loader(&json, "loader", one->at.method->owner->type);
        ph_json_place(&json, one->at.method, one->at.line, ph_arena_of(cx));
        ph_json_end_record(&json);
        return;
    }
    ph_put_format(ph_output(cx), "%s:%u", one->file, one->at.line);
    ph_put_loader(ph_output(cx), one->at.method->owner->type);
    ph_put(ph_output(cx), ": ");
    if (source->line)
        ph_put_visible(ph_output(cx), read_trimmed_line(source, one->at.line));
    else
        ph_put_method(ph_output(cx), one->at.method);
    ph_put_char(ph_output(cx), '\n');
}

static void put_lines(ph_context *cx, ph_source_lines lines)
{
    PH_VECTOR(placed_line) shown = {0};
    ph_text file = {0};
    ph_each(line, &lines) {
        if (line == lines.items || line[-1].method->owner != line->method->owner) {
            file = (ph_text){ph_arena_of(cx)};
            ph_put_place(&file, line->method->owner, 0);
        }
        if (shows_libraries || ph_is_own_code(line->method->owner))
            ph_push(file.arena, &shown,
                    (placed_line){ph_text_chars(&file), *line, (uint32_t)(line - lines.items)});
    }
    ph_sort_items(&shown, by_file_and_line);
    source_reader source = {0};
    for (const placed_line *one = shown.items; one && one < shown.items + shown.count && flush_if_large(cx);
         one++) {
        bool is_new_file = one == shown.items || order_of_files(one - 1, one) != 0;
        if (is_new_file && ph_format_of(cx) == PH_FORMAT_TEXT)
            source.line =
                read_source(ph_program_of(cx), one->at.method->owner, ph_arena_of(cx), &source.rest);
        if (is_new_file || one[-1].at.line != one->at.line)
            put_line(cx, one, &source);
    }
}

static void report(ph_context *cx)
{
    criteria *found = ph_user(cx);
    ph_each(line, &found->lines)
        found->is_reachable |= ph_is_reachable_in_run(cx, line->method);
    if (found->is_reachable)
        put_lines(cx, ph_slice(cx, found->lines, slice_options));
}

/* ---- The command ---- */

/* Code that no entry point reaches becomes one. */
static ph_run_options from_criteria(criteria *found, ph_run_options options)
{
    ph_text entries = {&found->arena};
    ph_put(&entries, "entries=");
    ph_each(line, &found->lines)
        ph_put_format(&entries, "%s,", ph_method_name(&found->arena, line->method));
    ph_diagnose(&options.notes, PH_WARNING, "those do not reach %s:%u, so its method is an entry point too",
                chosen_place.file, chosen_place.line);
    ph_setting *all = ph_new(&found->arena, ph_setting, options.setting_count + 1);
    for (size_t i = 0; i < options.setting_count; i++)
        all[i] = options.settings[i];
    all[options.setting_count++] = graph_setting(ph_text_chars(&entries));
    options.settings = all;
    return options;
}

static status slice(ph_program *program, const ph_run_options *shared)
{
    criteria found = {0};
    ph_run_options options = *shared;
    options.user = &found;
    find_criteria(program, &found);
    if (!found.lines.count)
        complain("no input has code at %s:%u, or it was compiled without line numbers", chosen_place.file,
                 chosen_place.line);
    status result = found.lines.count ? run_passes(program, &options) : STATUS_WRONG_CALL;
    if (result == STATUS_DONE && !found.is_reachable) {
        options = from_criteria(&found, options);
        result = run_passes(program, &options);
    }
    ph_arena_free(&found.arena);
    return result;
}

static status run(void)
{
    if (!chosen_place.file) {
        complain("slice needs --at FILE:LINE");
        return STATUS_WRONG_CALL;
    }
    open_sources(settings.jdk);
    const ph_pass *pass = &(ph_pass){"slice", .run_program = report};
    choose_results_by_output();
    return show_results(
        slice,
        (ph_run_options){&pass, 1, .settings = &chosen_context,
                         .setting_count = chosen_context.option != NULL},
        ph_format(&settings.arena,
                  slice_options.is_forward ? "What depends on %s:%u" : "What %s:%u depends on",
                  chosen_place.file, chosen_place.line));
}

static const option_spec options[] = {
    {"at", "FILE:LINE", "the line to slice from", .parse = choose_place},
    {"forward", NULL, "show what depends on the line instead", .flag = &slice_options.is_forward},
    {"thin", NULL, "only what computes or copies the data", .flag = &slice_options.is_thin},
    {"libraries", NULL, "also show the lines in libraries", .flag = &shows_libraries},
    {"source-path", "PATH", "folders and archives of source files", .text = &settings.source_path},
    CONTEXT_OPTION,
    RESULT_OPTIONS,
    {0},
};

const command slice_command = {
    "slice",
    "show the lines that a line depends on, or that depend on it",
    .description = "Follows data and control across methods, and through fields, arrays and\n"
                   "collections. It prints the lines of the inputs, with their text if the source\n"
                   "can be found. The entry points are those that callgraph uses.\n\n"
                   "  phial slice --at Main.java:12 app.jar\n"
                   "  phial slice --at Main.java:12 --forward --thin app.jar\n",
    .takes = TAKES_A_RUN | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
