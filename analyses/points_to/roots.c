/* The work lists that lead from the entry points to the fixed point. */
#include "application.h"
#include <phial/parallel.h>
#include <phial/runner.h>

const char *const ph_algorithm_names[] = {"cha", "rta", "points-to", NULL};

static void instantiate_everything(engine *e)
{
    ph_classes all = ph_load_classes(
        e->program, ph_all_class_files(ph_program_class_path(e->program), e->arena), e->threads, e->arena);
    ph_each(class_, &all)
        if (!((*class_)->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)))
            ph_cg_instantiate(e, (*class_)->type);
}

/* Cheap steps come first, so that sets have saturated before much is built on them. */
static bool take_step(engine *e)
{
    reached *next;
    if (e->escaping.count) {
        ph_cg_publish_escape(e, ph_pop(&e->escaping));
    } else if (e->changed.count) {
        ph_cg_announce_next(e);
    } else if (ph_cg_take_heap_step(e)) {
        return true;
    } else if (e->new_selectors.count) {
        ph_cg_start_selector(e, ph_pop(&e->new_selectors));
    } else if (e->new_bodies.count) {
        ph_cg_start_lambda(e, ph_pop(&e->new_bodies));
    } else if (e->pending.count) {
        ph_cg_resume(e, ph_pop(&e->pending));
    } else if ((next = ph_cg_next_method(e))) {
        ph_cg_give_turn(e, next);
    } else {
        return ph_cg_assume_more(e) || ph_cg_run_container(e);
    }
    return true;
}

static void solve(engine *e)
{
    ph_cg_listen_to_heap(e);
    while (take_step(e))
        continue;
    ph_cg_close_heap(e);
}

static int64_t option(const engine *e, const char *name)
{
    return ph_option_of(e->cx, &ph_callgraph_pass, name)->number;
}

static engine *new_engine(ph_context *cx, ph_algorithm algorithm)
{
    engine *e = ph_new(ph_arena_of(cx), engine, 1);
    *e = (engine){cx,
                  ph_program_of(cx),
                  ph_common(ph_program_universe(ph_program_of(cx))),
                  ph_arena_of(cx),
                  ph_lasting_arena_of(cx),
                  .algorithm = algorithm};
    e->most_objects = (uint32_t)PH_MIN(PH_MAX(option(e, "saturation"), 1), UINT16_MAX);
    e->threads = ph_thread_count(ph_run_options_of(cx)->threads);
    e->uses_predicates = option(e, "predicates");
    e->sets.arena = e->arena;
    e->explanations = option(e, "explain") ? ph_new(e->arena, explanations, 1) : NULL;
    e->application = ph_new(e->arena, application, 1);
    ph_cg_choose_contexts(e, ph_option_of(cx, &ph_callgraph_pass, "context"),
                          (uint64_t)PH_MAX(option(e, "context-budget"), 0));
    e->top = ph_cg_cone_of(e, e->common->object);
    e->nothing = ph_cg_new_node(e, e->common->object);
    e->unseen = ph_cg_new_node(e, e->common->object);
    e->anything = ph_cg_new_node(e, e->common->object);
    e->unseen_items = ph_cg_new_node(e, e->common->object);
    e->any_int = ph_cg_new_node(e, e->common->primitive[PH_TYPE_INT]);
    ph_cg_open(e, e->any_int);
    if (e->anything) {
        e->anything->is_saturated = e->anything->is_fixed = e->unseen->is_fixed = true;
        e->unseen->state = ANY_NUMBER;
    }
    return e;
}

const ph_call_graph *ph_build_call_graph(ph_context *cx, ph_algorithm algorithm)
{
    engine *e = new_engine(cx, algorithm);
    ph_set_cache_budget(ph_cache_of(cx), (size_t)PH_MIN(PH_MAX(option(e, "ir-megabytes"), 0), INT32_MAX)
                                             << 20);
    bool has_main = ph_run_options_of(cx)->main_class;
    ph_launchables manifests = has_main || option(e, "library") || option(e, "application")
                                   ? (ph_launchables){0}
                                   : ph_cg_own_manifests(e);
    e->is_library = !has_main && !manifests.count && (option(e, "library") || !option(e, "application"));

    ph_cg_open_heap(e, (heap_scope)option(e, "heap"));
    if (option(e, "assume"))
        ph_cg_start_assuming(e);
    ph_cg_learn_runtime(e);
    ph_cg_start_at_entry_points(e, manifests);
    e->own_root_count = e->roots.count;
    ph_cg_start_runtime(e);
    if (algorithm == PH_CHA)
        instantiate_everything(e);
    /* Once the context has the survey, asking it again changes nothing, so any thread may. */
    ph_calls_reflective_wrapper(cx, NULL);
    ph_cg_run_solver(e, solve);
    ph_cg_link_handle_calls(e);
    ph_cg_excuse_jdk(e);
    ph_cg_report_entry_points(e);
    ph_cg_report_contexts(e);
    return ph_cg_finish(e);
}

static const void *compute(ph_context *cx)
{
    return ph_build_call_graph(cx, (ph_algorithm)ph_option_of(cx, &ph_callgraph_pass, "algorithm")->number);
}

const ph_call_graph *ph_need_call_graph(ph_context *cx)
{
    return ph_need_program(cx, &ph_callgraph_pass);
}

bool ph_is_reachable_in_run(ph_context *cx, const ph_method *method)
{
    return ph_is_reachable(ph_need_call_graph(cx), method);
}

/* Finds what is never reached. */
static void run(ph_context *cx, const ph_ir *ir)
{
    if (!(ir->method->flags & PH_ACC_SYNTHETIC) && !ph_is_reachable_in_run(cx, ir->method))
        ph_report(cx, 0, "the call graph does not reach %s", ph_method_name(ph_arena_of(cx), ir->method));
}

static const char *const heap_scopes[] = {"none", "application", "all", NULL};

static const ph_option options[] = {
    {"algorithm", "cha, rta or points-to", PH_OPTION_TEXT, PH_POINTS_TO, "points-to", ph_algorithm_names},
    {"context", "auto, none, or 1-call, 2-object, 2-type and so on", PH_OPTION_TEXT, 0, "auto",
     ph_context_names},
    {"context-budget", "the most values of IR that contexts may add, each for inputs, libraries and JDK",
     PH_OPTION_INT, 1000000},
    {"entries", "more entry points, between commas: a.B.run,a.C.*", PH_OPTION_TEXT, .text = ""},
    {"library", "start from the public API even if a manifest names a main class", PH_OPTION_BOOL, false},
    {"application", "start from each main method, servlet and controller of the inputs", PH_OPTION_BOOL,
     false},
    {"saturation", "the most objects in a points-to set", PH_OPTION_INT, 48},
    {"predicates", "leave out the branches that no value can take", PH_OPTION_BOOL, true},
    {"explain", "keep why each object is in each set", PH_OPTION_BOOL, false},
    {"assume", "add what calls with unseen targets may do to the application", PH_OPTION_BOOL, true},
    {"heap", "whose initializers points-to simulates: none, application or all", PH_OPTION_TEXT,
     HEAP_OF_APPLICATION, "application", heap_scopes},
    {"ir-megabytes", "past this, IR and class files are dropped, and rebuilt on demand", PH_OPTION_INT, 48},
    {0},
};

PH_PASS(callgraph, .doc = "the call graph; reports the methods that it does not reach", .options = options,
        .run = run, .compute_program = compute);
