#include "driver.h"
#include "heap_listing.h"
#include "messages.h"
#include "render.h"

#include <phial/build_time.h>
#include <phial/call_graph.h>

enum { MOST_EDGES_IN_PICTURE = 2000 };
enum { AS_TEXT, AS_RECORDS, AS_DOT };

static string_list globs;
static unsigned format;
static bool summarizes, lists_build_time;

static bool is_chosen(const ph_method *initializer, bool *has_matched, ph_arena *arena)
{
    bool is_chosen = globs.count == 0;
    for (uint32_t i = 0; i < globs.count; i++)
        if (ph_method_matches(initializer, globs.items[i], arena))
            is_chosen = has_matched[i] = true;
    return is_chosen;
}

/* Returns false if a glob matches nothing. */
static bool choose_classes(ph_program *program, const ph_call_graph *graph, heap_listing *listing)
{
    bool *has_matched = ph_new(listing->arena, bool, globs.count);
    ph_input_classes inputs =
        ph_candidate_classes(program, (ph_globs){globs.items, globs.count}, listing->arena);
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(program, input);
        const ph_class *class_ = type ? ph_load(program, type, PH_SIGNATURES) : NULL;
        const ph_method *initializer = class_ ? ph_declared_method(program, class_, "<clinit>", "()V") : NULL;
        if (!class_ || class_->fault || class_->is_phantom)
            complain("%s: %s", ph_entry_location(input->entry, listing->arena),
                     class_ && class_->fault ? class_->fault : "it is no valid class");
        else if (initializer && (!graph || ph_is_reachable(graph, initializer)) &&
                 is_chosen(initializer, has_matched, listing->arena))
            ph_push(listing->arena, &listing->classes, class_);
    }
    bool have_all_matched = true;
    for (uint32_t i = 0; i < globs.count; i++) {
        if (!has_matched[i])
            complain("no class with an initializer%s matches '%.*s'", graph ? " that the program runs" : "",
                     (int)(strrchr(globs.items[i], '.') - globs.items[i]), globs.items[i]);
        have_all_matched &= has_matched[i];
    }
    return have_all_matched;
}

/* An initializer that is malformed is a fault of the input, and not just one more that is not simulated. */
static void report_malformed(ph_program *program, const heap_listing *listing)
{
    ph_workspace *workspace = ph_workspace_new(program);
    ph_each(class_, &listing->classes) {
        const ph_method *initializer = ph_declared_method(program, *class_, "<clinit>", "()V");
        ph_error error;
        if (!ph_simulate(listing->heap, *class_).is_own_code_whole &&
            !ph_build_ir(workspace, initializer, NULL, &error))
            complain("%s: %s: %s", ph_entry_location((*class_)->entry, listing->arena),
                     ph_method_name(listing->arena, initializer), error.cause);
        ph_workspace_clear(workspace);
    }
    ph_workspace_free(workspace);
}

static void put_summary(ph_context *cx, const heap_listing *listing)
{
    uint32_t whole = 0;
    uint32_t blocked = 0;
    ph_each(class_, &listing->classes) {
        ph_simulation simulation = ph_simulate(listing->heap, *class_);
        whole += simulation.is_whole;
        blocked += simulation.is_own_code_whole && !simulation.is_whole;
    }
    if (format != AS_RECORDS) {
        ph_put_format(
            ph_output(cx),
            "%u of %u initializers are simulated\n%u more run whole, but start one that is not simulated\n",
            whole, listing->classes.count, blocked);
        return;
    }
    ph_json json = ph_begin_record(cx);
    ph_json_int(ph_json_key(&json, "initializers"), listing->classes.count);
    ph_json_int(ph_json_key(&json, "simulated"), whole);
    ph_json_int(ph_json_key(&json, "blocked"), blocked);
    ph_json_end_record(&json);
}

static void put_build_time_options(ph_context *cx, const heap_listing *listing)
{
    ph_classes safe =
        ph_build_time_classes(ph_program_of(cx), listing->heap,
                              (ph_classes){listing->classes.items, listing->classes.count}, listing->arena);
    ph_each(class_, &safe) {
        const char *name = ph_type_name(listing->arena, (*class_)->type);
        if (strpbrk(name, " ,:#'\"\\"))
            complain("%s: its name cannot stand in an option of native-image", name);
        else
            ph_put_format(ph_output(cx), "--initialize-at-build-time=%s\n", name);
    }
}

static bool put_graph(ph_context *cx, const heap_listing *listing)
{
    const char *picture_format = picture_format_of(settings.output);
    ph_drawing *drawing = ph_drawing_new(listing->arena);
    draw_heap(drawing, listing);
    warn_of_errors(drawing);
    ph_text graph = {listing->arena};
    ph_put_drawing(picture_format ? &graph : ph_output(cx), drawing);
    if (!picture_format)
        return true;
    ph_error error;
    bool is_rendered =
        ph_drawn_edge_count(drawing) > MOST_EDGES_IN_PICTURE
            ? ph_set_error(&error, "it would have more than %d edges; choose classes with --class",
                           MOST_EDGES_IN_PICTURE)
            : render(ph_output(cx), ph_text_string(&graph), picture_format, &error);
    if (!is_rendered)
        complain("cannot render %s: %s", settings.output, error.cause);
    return is_rendered;
}

static bool show_heap(ph_context *cx)
{
    const ph_call_graph *graph = settings.main_class ? ph_build_call_graph(cx, PH_POINTS_TO) : NULL;
    heap_listing listing = {ph_need_heap(cx), ph_arena_of(cx)};
    if (!choose_classes(ph_program_of(cx), graph, &listing))
        return false;
    report_malformed(ph_program_of(cx), &listing);
    if (summarizes || lists_build_time) {
        summarizes ? put_summary(cx, &listing) : put_build_time_options(cx, &listing);
        return true;
    }
    if (!graph)
        mark_for_open_world(&listing);
    list_objects(&listing);
    if (format == AS_DOT)
        return put_graph(cx, &listing);
    format == AS_RECORDS ? put_heap_records(cx, &listing) : put_heap_text(ph_output(cx), &listing);
    return true;
}

static void run_program(ph_context *cx)
{
    *(bool *)ph_user(cx) = show_heap(cx);
}

static status show_program(ph_program *program, const ph_run_options *options)
{
    status result = run_passes(program, options);
    return *(bool *)options->user ? result : STATUS_WRONG_CALL;
}

static status run(void)
{
    static const ph_pass pass = {"heap", .run_program = run_program};
    static const ph_pass *const passes[] = {&pass};
    if (picture_format_of(settings.output))
        format = AS_DOT;
    if (format == AS_DOT && (summarizes || settings.each)) {
        complain("a graph can show neither --summary nor --each");
        return STATUS_WRONG_CALL;
    }
    if (lists_build_time && (summarizes || format != AS_TEXT)) {
        complain("--build-time writes options, and goes with neither --summary nor another format");
        return STATUS_WRONG_CALL;
    }
    settings.format = format == AS_RECORDS ? PH_FORMAT_JSONL : PH_FORMAT_TEXT;
    ph_each(glob, &globs)
        *glob = ph_format(&settings.arena, "%s.<clinit>", *glob);
    bool is_shown = false;
    /* The JDK's static fields are roots too, and may lead to objects that are listed. */
    ph_setting whole_heap;
    ph_parse_setting(&ph_callgraph_pass, "heap=all", &whole_heap, NULL);
    return for_each_program(show_program, (ph_run_options){passes, 1, .settings = &whole_heap,
                                                           .setting_count = 1, .user = &is_shown});
}

static const char *const formats[] = {"text", "jsonl", "dot", NULL};

static const option_spec options[] = {
    {"class", "GLOB", "only these classes; * and ? are wild; may be repeated", .list = &globs},
    {"summary", NULL, "only count the initializers", .flag = &summarizes},
    {"build-time", NULL,
     "only write native-image's options for the classes\nthat are safe to initialise at build time",
     .flag = &lists_build_time},
    {"format", NULL, "default: text; -o with .svg, .png or .pdf renders\nthe graph", .choice = &format,
     formats},
    {0},
};

const command heap_command = {
    "heap",
    "simulate class initializers, and show their objects",
    .description = "Runs each class's initializer without running the program. A class that is\n"
                   "simulated is safe to initialise at build time; for any other, the reason is\n"
                   "given. Then come the objects, each with what makes it reachable. A value that\n"
                   "depends on the run is shown as ?. With --main, only what that program\n"
                   "initialises is listed, and only what it reads is reachable.\n\n"
                   "  phial heap --assertions off app.jar -cp 'lib/*'\n"
                   "  phial heap --class java.util.concurrent.TimeUnit -o units.svg jrt:\n"
                   "  phial heap --format jsonl --set heap.steps=20000000 Tables.java\n",
    .takes = TAKES_INPUTS | TAKES_EACH | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
