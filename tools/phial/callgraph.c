#include "call_listing.h"
#include "context_option.h"
#include "counts.h"
#include "driver.h"
#include "messages.h"

#include "render.h"

#include <phial/call_graph.h>

enum { AS_SET = PH_POINTS_TO + 1 }; /* by --set callgraph.algorithm, or its default */

static unsigned algorithm = AS_SET;
static bool lists_methods, summarizes, draws;
static const char *why;
static bool is_unmatched;

enum { MOST_NEIGHBOURS = 40 };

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

typedef struct sketch {
    ph_context *cx;
    ph_drawing *drawing;
    ph_map nodes, edges;
    uint32_t node_count;
} sketch;

static uint32_t node_for(sketch *s, const void *key, const char *label, const ph_look *look)
{
    ph_arena *arena = ph_arena_of(s->cx);
    void **known = ph_map_slot(arena, &s->nodes, (uintptr_t)key, 0);
    if (!*known)
        *known = (void *)(uintptr_t)(1 + ph_draw_node(s->drawing,
                                                      ph_string_of(ph_format(arena, "m%u", s->node_count++)),
                                                      ph_string_of(label), look));
    return (uint32_t)(uintptr_t)*known - 1;
}

static uint32_t method_node(sketch *s, const ph_method *method)
{
    static const ph_look chosen = {.fill = "#fff3c4"};
    return node_for(s, method, name_with_loader(ph_arena_of(s->cx), method),
                    (why ? ph_method_matches(method, why, ph_arena_of(s->cx)) : is_chosen(s->cx, method))
                        ? &chosen
                        : NULL);
}

static void draw_call(sketch *s, const ph_call *call, uint32_t to)
{
    uint32_t from = method_node(s, call->caller);
    void **is_drawn = ph_map_slot(ph_arena_of(s->cx), &s->edges, from, to);
    if (!*is_drawn)
        ph_draw_edge(s->drawing, from, to, ph_string_of(ph_call_kind_name(call->kind)), NULL);
    *is_drawn = s;
}

static void draw_neighbours(sketch *s, const ph_call_graph *graph, const ph_method *method)
{
    static const ph_look aside = {.style = "dashed"};
    ph_arena *arena = ph_arena_of(s->cx);
    uint32_t centre = method_node(s, method);
    ph_calls callers = ph_callers(graph, method, arena);
    for (uint32_t i = 0; i < callers.count && i < MOST_NEIGHBOURS; i++)
        draw_call(s, callers.items[i], centre);
    if (callers.count > MOST_NEIGHBOURS)
        ph_draw_edge(s->drawing,
                     node_for(s, callers.items,
                              ph_format(arena, "%u more calls", callers.count - MOST_NEIGHBOURS), &aside),
                     centre, ph_string_of(""), NULL);
    ph_calls calls = ph_calls_in(graph, method);
    ph_each(call, &calls) {
        ph_methods callees = ph_callees(graph, *call, arena);
        for (uint32_t i = 0; i < callees.count && callees.count <= MOST_NEIGHBOURS; i++)
            draw_call(s, *call, method_node(s, callees.items[i]));
        if (callees.count > MOST_NEIGHBOURS)
            draw_call(s, *call,
                      node_for(s, callees.items,
                               ph_format(arena, "%u methods named %s", callees.count, callees.items[0]->name),
                               &aside));
        const char *reason = ph_unseen_targets(*call, arena);
        if (reason)
            draw_call(s, *call, node_for(s, reason, ph_format(arena, "? %s", reason), &aside));
    }
}

static void draw_chain(sketch *s, ph_calls chain, const ph_method *method)
{
    if (!chain.count)
        complain("%s is not reachable", ph_method_name(ph_arena_of(s->cx), method));
    for (uint32_t i = 0; i < chain.count; i++) {
        uint32_t callee = method_node(s, callee_in(chain, i, method));
        if (chain.items[i]->caller)
            draw_call(s, chain.items[i], callee);
    }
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

static void explain(sketch *s, const ph_call_graph *graph, ph_arena *scratch)
{
    ph_methods methods = asked_about(s->cx, graph);
    for (uint32_t i = 0; i < methods.count && flush_if_large(s->cx); i++) {
        ph_calls chain = ph_why_reachable(graph, methods.items[i], scratch);
        draws ? draw_chain(s, chain, methods.items[i]) : put_chain(s->cx, chain, methods.items[i]);
        ph_arena_reset(scratch);
    }
    if (!methods.count)
        ph_report_no_match(ph_program_of(s->cx), why);
    is_unmatched |= !methods.count;
}

static void list(sketch *s, const ph_call_graph *graph, ph_arena *scratch)
{
    ph_methods reachable = ph_reachable_methods(graph);
    call_listing listing = {s->cx, graph, scratch};
    for (uint32_t i = 0; i < reachable.count && flush_if_large(s->cx); i++) {
        if (!is_chosen(s->cx, reachable.items[i]))
            continue;
        if (draws)
            draw_neighbours(s, graph, reachable.items[i]);
        else if (lists_methods)
            put_method(s->cx, reachable.items[i], scratch);
        else
            put_calls(&listing, reachable.items[i]);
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
    sketch s = {cx, ph_drawing_new(ph_arena_of(cx))};
    ph_begin_figure(s.drawing, ph_string_of(why ? "a shortest chain" : "callers and callees"));
    check_globs(graph, &scratch);
    if (why)
        explain(&s, graph, &scratch);
    else if (summarizes)
        summarize(cx, graph, &scratch);
    else
        list(&s, graph, &scratch);
    ph_arena_free(&scratch);
    if (draws)
        put_picture(cx, s.drawing);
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
