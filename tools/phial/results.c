#include "results.h"
#include "messages.h"
#include "output.h"
#include "render.h"
#include "sources.h"

#include <jansson.h>
#include <phial/call_graph.h>
#include <strings.h>

bool results_as_html, results_as_dot;
static program_task *analysis;
static results gathered;

typedef struct record_reader {
    ph_program *program;
    ph_arena *arena;
    ph_dictionary methods; /* by key; it has all those of each class that was asked for */
} record_reader;

static const char *text_of(const record_reader *reader, const json_t *record, const char *key)
{
    const json_t *text = json_object_get(record, key);
    if (!json_is_string(text))
        return "";
    return ph_to_modified_utf8(reader->arena, (ph_string){json_string_value(text), json_string_length(text)});
}

static const char *key_of(ph_arena *arena, const char *name, const char *loader)
{
    return loader ? ph_format(arena, "%s\nin %s", name, loader) : name;
}

const char *key_of_method(ph_arena *arena, const ph_method *method)
{
    const ph_loader *loader = ph_loader_of(method->owner->type);
    return key_of(arena, ph_method_name(arena, method), loader ? loader->name : NULL);
}

static void learn_methods(record_reader *reader, const ph_class *class_)
{
    ph_each_method(method, class_) {
        void **slot = ph_dictionary_slot(reader->arena, &reader->methods,
                                         ph_string_of(key_of_method(reader->arena, method)));
        *slot = *slot ? *slot : (void *)method;
    }
}

/* Neither a method's name nor its descriptor has a dot, so the last one ends the name of its class. */
static const ph_method *method_of(record_reader *reader, const json_t *record)
{
    const char *name = json_string_value(json_object_get(record, "method"));
    const char *dot = name ? strrchr(name, '.') : NULL;
    if (!dot)
        return NULL;
    ph_string key =
        ph_string_of(key_of(reader->arena, name, json_string_value(json_object_get(record, "loader"))));
    if (!ph_dictionary_get(&reader->methods, key)) {
        ph_classes classes = ph_find_classes(
            reader->program, ph_copy_string(reader->arena, (ph_string){name, (size_t)(dot - name)}),
            reader->arena);
        ph_each(class_, &classes)
            learn_methods(reader, *class_);
    }
    return ph_dictionary_get(&reader->methods, key);
}

static result_step step_of(record_reader *reader, const json_t *record)
{
    const json_t *bci = json_object_get(record, "bci");
    const ph_method *method = method_of(reader, record);
    return (result_step){method ? key_of_method(reader->arena, method) : text_of(reader, record, "method"),
                         text_of(reader, record, "message"), method,
                         (uint32_t)json_integer_value(json_object_get(record, "line")),
                         bci ? (uint32_t)json_integer_value(bci) : PH_NO_BCI};
}

static void add_finding(record_reader *reader, const json_t *record)
{
    shown_finding finding = {text_of(reader, record, json_object_get(record, "rule") ? "rule" : "pass"),
                             step_of(reader, record)};
    size_t length = strlen(finding.rule);
    if (strncmp(finding.place.message, finding.rule, length) == 0 &&
        strncmp(finding.place.message + length, ": ", 2) == 0)
        finding.place.message += length + 2;
    const json_t *path = json_object_get(record, "path");
    for (size_t i = 0; i < json_array_size(path); i++)
        ph_push(reader->arena, &finding.path, step_of(reader, json_array_get(path, i)));
    if (!finding.path.count)
        ph_push(reader->arena, &finding.path, finding.place);
    result_step *last = &ph_last(&finding.path);
    if (last->method == finding.place.method && last->line == finding.place.line)
        last->bci = finding.place.bci;
    ph_push(reader->arena, &gathered.findings, finding);
}

static void read_records(record_reader *reader, const char *records)
{
    size_t others = 0;
    for (size_t length; *records; records += length + (records[length] == '\n')) {
        length = strcspn(records, "\n");
        json_t *record = json_loadb(records, length, JSON_ALLOW_NUL, NULL);
        if (gathered.slice_title)
            ph_push(reader->arena, &gathered.slice, step_of(reader, record));
        else if (json_object_get(record, "message"))
            add_finding(reader, record);
        else
            others++;
        json_decref(record);
    }
    if (others)
        warn("%zu lines of output are no findings, and are left out; html --annotate and dot --color show "
             "facts",
             others);
}

static status analyse_and_show(ph_program *program, const ph_run_options *options)
{
    ph_text records = {&settings.arena};
    ph_run_options recording = *options;
    recording.format = PH_FORMAT_JSONL;
    recording.sink = text_sink(&records);
    status result = analysis(program, &recording);
    if (result == STATUS_WRONG_CALL)
        return result;
    read_records(&(record_reader){program, &settings.arena}, ph_text_chars(&records));

    /* A page that is empty because the analysis failed must not pass for a clean one. */
    if (error_count() && !gathered.findings.count && !gathered.slice.count)
        return result;

    /* The results say which methods to show, whatever -m chose to analyse. */
    ph_run_options showing = *options;
    showing.methods = (ph_globs){0};
    if (!gathered.slice_title)
        open_sources(ph_class_path_jdk(ph_program_class_path(program)));
    return (results_as_html ? write_page_of_results : draw_results)(program, &showing, &gathered)
               ? result
               : STATUS_WRONG_CALL;
}

void choose_results_by_output(void)
{
    const char *ending = settings.output ? strrchr(settings.output, '.') : NULL;
    if (!ending || results_as_html || results_as_dot || settings.format != PH_FORMAT_TEXT)
        return;
    results_as_html = strcasecmp(ending, ".html") == 0;
    results_as_dot = strcasecmp(ending, ".dot") == 0 || picture_format_of(settings.output);
}

status show_results(program_task *task, ph_run_options options, const char *slice_title)
{
    if (!results_as_html && !results_as_dot)
        return for_each_program(task, options);
    if ((results_as_html && results_as_dot) || settings.each || settings.format != PH_FORMAT_TEXT) {
        complain("a page or a picture is of one program, in one form; choose one of --html, --dot, --format "
                 "and --each");
        return STATUS_WRONG_CALL;
    }
    mute_repeats();
    analysis = task;
    gathered.slice_title = slice_title;
    return for_each_program(analyse_and_show, options);
}
