#include "call_listing.h"
#include "context_option.h"
#include "counts.h"
#include "driver.h"
#include "messages.h"
#include "pictures/calls.h"
#include "render.h"

#include <phial/call_graph.h>

enum { AS_SET = PH_POINTS_TO + 1 }; /* by --set callgraph.algorithm, or its default */

static unsigned algorithm = AS_SET;
static bool lists_methods, summarizes, draws;
static const char *why;
static bool is_unmatched;

static bool is_chosen(ph_context *cx, const ph_method *method)
{
    ph_each(glob, &settings.methods)
        if (ph_method_matches(method, *glob, ph_arena_of(cx)))
            return true;
    return !settings.methods.count;
}

static void summarize(ph_context *cx, const ph_call_graph *graph, ph_arena *scratch)
{
    count_row rows[] = {{"methods"}, {"input_methods"}, {"calls"}, {"unresolved"}};
    ph_methods reachable = ph_reachable_methods(graph);
    ph_each(method, &reachable) {
        if (!is_chosen(cx, *method))
            continue;
        ph_calls calls = ph_calls_in(graph, *method);
        rows[0].number++;
        rows[1].number += ph_is_input((*method)->owner);
        rows[2].number += calls.count;
        ph_each(call, &calls)
            rows[3].number += ph_unseen_targets(*call, scratch) != NULL;
        ph_arena_reset(scratch);
    }
    put_counts(cx, rows, PH_COUNT(rows));
}

/* Of the methods that match, those that are reachable; or if none is, all. */
static ph_methods asked_about(ph_context *cx, const ph_call_graph *graph)
{
    ph_methods reachable = ph_reachable_methods(graph);
    ph_methods matches = {0};
    ph_each(method, &reachable)
        if (ph_method_matches(*method, why, ph_arena_of(cx)))
            ph_push(ph_arena_of(cx), &matches, *method);
    return matches.count ? matches : ph_methods_matching(ph_program_of(cx), why, ph_arena_of(cx));
}

static void explain(ph_context *cx, const ph_call_graph *graph, ph_arena *scratch)
{
    ph_methods methods = asked_about(cx, graph);
    if (!methods.count)
        ph_report_no_match(ph_program_of(cx), why);
    is_unmatched |= !methods.count;
    if (draws) {
        put_picture(cx, draw_chains(cx, graph, methods));
        return;
    }
    for (uint32_t i = 0; i < methods.count && flush_if_large(cx); i++) {
        put_chain(cx, ph_why_reachable(graph, methods.items[i], scratch), methods.items[i]);
        ph_arena_reset(scratch);
    }
}

static ph_methods chosen_methods(ph_context *cx, const ph_call_graph *graph)
{
    ph_methods reachable = ph_reachable_methods(graph);
    ph_methods chosen = {0};
    ph_each(method, &reachable)
        if (is_chosen(cx, *method))
            ph_push(ph_arena_of(cx), &chosen, *method);
    return chosen;
}

static void list(ph_context *cx, const ph_call_graph *graph, ph_arena *scratch)
{
    ph_methods chosen = chosen_methods(cx, graph);
    call_listing listing = {cx, graph, scratch};
    for (uint32_t i = 0; i < chosen.count && flush_if_large(cx); i++) {
        if (lists_methods)
            put_method(cx, chosen.items[i], scratch);
        else
            put_calls(&listing, chosen.items[i]);
        ph_arena_reset(scratch);
    }
}

static void check_globs(const ph_call_graph *graph, ph_arena *scratch)
{
    ph_methods reachable = ph_reachable_methods(graph);
    ph_each(glob, &settings.methods) {
        uint32_t i = 0;
        while (i < reachable.count && !ph_method_matches(reachable.items[i], *glob, scratch))
            i++;
        if (i == reachable.count)
            complain("no reachable method matches %s; --why says more", *glob);
        is_unmatched |= i == reachable.count;
    }
}

static void report(ph_context *cx)
{
    const ph_call_graph *graph = ph_build_call_graph(
        cx, (ph_algorithm)(algorithm == AS_SET ? ph_option_of(cx, &ph_callgraph_pass, "algorithm")->number
                                               : algorithm));
    ph_arena scratch = {.allocator = ph_arena_of(cx)->allocator};
    check_globs(graph, &scratch);
    if (why)
        explain(cx, graph, &scratch);
    else if (summarizes)
        summarize(cx, graph, &scratch);
    else if (draws)
        put_picture(cx, draw_neighbours(cx, graph, chosen_methods(cx, graph)));
    else
        list(cx, graph, &scratch);
    ph_arena_free(&scratch);
}

static status build_and_report(ph_program *program, const ph_run_options *options)
{
    ph_run_result result = ph_run(program, options);
    return result.stopped || result.failed || is_unmatched ? STATUS_WRONG_CALL : STATUS_DONE;
}

static status run(void)
{
    draws |= picture_format_of(settings.output) != NULL;
    if (draws && (summarizes || !(why || settings.methods.count))) {
        complain("a picture shows the callers and callees of the methods of -m, or the chain of --why");
        return STATUS_WRONG_CALL;
    }
    const ph_pass *pass = &(ph_pass){"callgraph", .run_program = report};
    return for_each_program(build_and_report,
                            (ph_run_options){&pass, 1, .settings = &chosen_context,
                                             .setting_count = chosen_context.option != NULL});
}

static const option_spec options[] = {
    {"algorithm", NULL, "default: points-to", .choice = &algorithm, ph_algorithm_names},
    CONTEXT_OPTION,
    {"methods", NULL, "list only the reachable methods", .flag = &lists_methods},
    {"summary", NULL, "only count", .flag = &summarizes},
    {"why", "METHOD", "show a shortest chain of calls to it", .text = &why},
    {"dot", NULL,
     "draw the callers and callees of the methods of -m,\nor the chain of --why; -o x.svg, .png or "
     ".pdf\nrenders that",
     .flag = &draws},
    {"direction", NULL, "of a picture; default: both", .choice = &call_picture.direction, direction_names},
    {"depth", "N", "how many calls away a picture goes; default: 1", .number = &call_picture.depth,
     MOST_DEPTH},
    {"group", NULL, "what a box stands for; default: class", .choice = &call_picture.grouping,
     grouping_names},
    {"boxes", "N", "the most boxes at one depth; the rest are counted;\ndefault: 8",
     .number = &call_picture.boxes, MOST_BOXES},
    {"full-names", NULL, "show packages and descriptors in a picture", .flag = &call_picture.has_full_names},
    {0},
};

const command callgraph_command = {
    "callgraph",
    "find what calls what, from the entry points",
    .description = "Builds the call graph from --main, from a manifest's main class, or else from\n"
                   "the public API of the inputs, and lists the calls of each reachable method, the\n"
                   "JDK's too. A call that may have targets which cannot be seen is marked with ?\n"
                   "and a reason.\n\n"
                   "  phial callgraph -m 'com.example.*' app.jar\n"
                   "  phial callgraph --main a.Main --why java.lang.Runtime.exec app.jar\n",
    .takes = TAKES_A_RUN | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
