/* The entry points, and the work lists that lead from them to the fixed point. */
#include "engine.h"
#include <phial/parallel.h>
#include <phial/runner.h>

const char *const ph_algorithm_names[] = {"cha", "rta", "points-to", NULL};

static const char main_descriptor[] = "([Ljava/lang/String;)V";

static ph_call root_call(const char *reason)
{
    return (ph_call){NULL, PH_NO_BCI, .reason = reason};
}

/* Since Java 25, `main` need be neither static nor public, nor take arguments. */
const ph_method *ph_main_method(ph_program *program, const char *name, ph_error *error)
{
    const ph_class *class_ = ph_find_class(program, name);
    const ph_method *main_method = NULL;
    for (const char *const *descriptor = (const char *const[]){main_descriptor, "()V", NULL}; *descriptor;
         descriptor++)
        for (const ph_class *super = class_; super && !main_method; super = super->superclass)
            main_method = ph_declared_method(program, super, "main", *descriptor);
    if (!main_method)
        ph_set_error(error,
                     class_ ? "the entry point %s has no main method"
                            : "the entry point %s is not on the class path",
                     name);
    return main_method;
}

static void start_at_main(engine *e, const char *name)
{
    ph_error error;
    const ph_method *main_method = ph_main_method(e->program, name, &error);
    if (!main_method)
        ph_give_up(e->cx, "%s", error.cause);

    const ph_class *class_ = ph_find_class(e->program, name);
    ph_call root = root_call("it is the program's entry point");
    const ph_method *constructor = ph_declared_method(e->program, class_, "<init>", "()V");
    ph_cg_initialize(e, &root, class_);
    if (constructor && !(main_method->flags & PH_ACC_STATIC))
        ph_cg_invoke_blindly(e, ph_cg_site_beside(e, &root, PH_CALLS_RUNTIME), constructor);
    ph_cg_invoke_blindly(e, ph_cg_site_beside(e, &root, PH_CALLS_RUNTIME), main_method);
}

static const ph_class *class_listed(const engine *e, const ph_input_class *listed)
{
    const ph_type *type = ph_type_of_input(e->program, listed);
    return type ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
}

/* A client's subclass may inherit the method, so it is reached whether or not its class is instantiated. */
static void start_at(engine *e, const ph_call *root, const ph_method *method)
{
    site *s = ph_cg_site_beside(e, root, PH_CALLS_RUNTIME);
    ph_cg_invoke_blindly(e, s, method);
    if (!(method->flags & PH_ACC_ABSTRACT))
        ph_cg_link_to(e, s, method, NULL);
}

static void start_at_agent(engine *e, const char *name)
{
    ph_call root = root_call("it is the agent that the manifest names");
    ph_methods methods = ph_methods_matching(e->program, ph_format(e->arena, "%s.agentmain", name), e->arena);
    ph_each(method, &methods)
        start_at(e, &root, *method);
    /* The JVM makes the Instrumentation that it is given. */
    const ph_method *constructor =
        ph_cg_method_called(e, "sun/instrument/InstrumentationImpl", "<init>", NULL);
    if (constructor)
        start_at(e, &root, constructor);
}

static void start_at_class(engine *e, const ph_class *class_, const ph_call *root)
{
    ph_cg_initialize(e, root, class_);
    ph_cg_escape(e, ph_cg_instantiate(e, class_->type, NULL));
    ph_classes supertypes = ph_supertypes(class_, e->arena);
    ph_each(super, &supertypes) {
        if (!ph_is_input(*super) || (*super != class_ && (*super)->flags & PH_ACC_PUBLIC))
            continue;
        ph_each_method(method, ph_load(e->program, (*super)->type, PH_SIGNATURES)) {
            if (method->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED))
                start_at(e, root, method);
        }
    }
}

static void start_at_api(engine *e)
{
    ph_call root = root_call("it is part of the public API");
    ph_call launch = root_call("the launcher may start it");
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(e->program));
    ph_each(input, &inputs) {
        const ph_class *class_ = class_listed(e, input);
        const ph_method *main_method =
            class_ ? ph_declared_method(e->program, class_, "main", main_descriptor) : NULL;
        if (class_ && class_->flags & PH_ACC_PUBLIC)
            start_at_class(e, class_, &root);
        else if (main_method && main_method->flags & PH_ACC_STATIC)
            start_at(e, &launch, main_method);
    }
}

static void start_at_methods(engine *e, const char *glob)
{
    ph_call root = root_call("it was named as an entry point");
    ph_methods methods = ph_methods_matching(e->program, glob, e->arena);
    ph_each(method, &methods)
        start_at(e, &root, *method);
    if (!methods.count)
        ph_give_up(e->cx, "the entry point %s is no method of the class path", glob);
}

static void start_at_list(engine *e, const char *list)
{
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        start_at_methods(e, ph_copy_string(e->arena, (ph_string){list, length}));
    }
}

typedef struct world {
    const engine *e;
    ph_input_classes files;
    const ph_class **classes;
} world;

static bool load_one(void *user, unsigned worker, size_t index)
{
    world *w = user;
    w->classes[index] = class_listed(w->e, &w->files.items[index]);
    return true;
}

static void instantiate_everything(engine *e)
{
    world w = {e, ph_all_class_files(ph_program_class_path(e->program), e->arena)};
    w.classes = ph_new(e->arena, const ph_class *, w.files.count);
    ph_parallel_for(e->threads, w.files.count, load_one, &w);
    for (size_t i = 0; i < w.files.count; i++)
        if (w.classes[i] && !w.classes[i]->is_phantom &&
            !(w.classes[i]->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)))
            ph_cg_instantiate(e, w.classes[i]->type, NULL);
}

/* Cheap steps come first, so that sets have saturated before much is built on them. */
static bool take_step(engine *e)
{
    reached *next;
    if (e->escaping.count) {
        ph_cg_publish_escape(e, ph_pop(&e->escaping));
    } else if (e->changed.count) {
        ph_cg_announce(e, ph_pop(&e->changed));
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
        return ph_cg_assume_more(e);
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
    e->top = ph_cg_cone_of(e, e->common->object);
    e->nothing = ph_cg_new_node(e, e->common->object);
    e->anything = ph_cg_new_node(e, e->common->object);
    e->unseen_items = ph_cg_new_node(e, e->common->object);
    e->any_int = ph_cg_new_node(e, e->common->primitive[PH_TYPE_INT]);
    ph_cg_open(e, e->any_int);
    if (e->anything)
        e->anything->is_saturated = e->anything->is_fixed = true;
    return e;
}

const ph_call_graph *ph_build_call_graph(ph_context *cx, ph_algorithm algorithm)
{
    engine *e = new_engine(cx, algorithm);
    const char *main_class = ph_run_options_of(cx)->main_class;
    ph_launch launch = {0};
    if (!main_class && !option(e, "library"))
        main_class = (launch = ph_manifest_launch(ph_program_class_path(e->program), e->arena)).main_class;
    e->is_library = !main_class;

    ph_cg_open_heap(e, (heap_scope)option(e, "heap"));
    if (option(e, "assume"))
        ph_cg_start_assuming(e);
    ph_cg_learn_runtime(e);
    if (main_class)
        start_at_main(e, main_class);
    else
        start_at_api(e);
    if (launch.agent)
        start_at_agent(e, launch.agent);
    start_at_list(e, ph_option_of(cx, &ph_callgraph_pass, "entries")->text);
    e->own_root_count = e->roots.count;
    ph_cg_start_runtime(e);
    if (algorithm == PH_CHA)
        instantiate_everything(e);
    /* Once the context has the survey, asking it again changes nothing, so any thread may. */
    ph_calls_reflective_wrapper(cx, NULL);
    ph_cg_run_agenda(e, (size_t)PH_MIN(PH_MAX(option(e, "ir-megabytes"), 0), INT32_MAX) << 20, solve);
    ph_cg_excuse_jdk(e);
    ph_cg_put_in_order(e);
    return e;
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
    {"entries", "more entry points, between commas: a.B.run,a.C.*", PH_OPTION_TEXT, .text = ""},
    {"library", "start from the public API even if a manifest names a main class", PH_OPTION_BOOL, false},
    {"saturation", "the most objects in a points-to set", PH_OPTION_INT, 48},
    {"predicates", "leave out the branches that no value can take", PH_OPTION_BOOL, true},
    {"assume", "add what calls with unseen targets may do to the application", PH_OPTION_BOOL, true},
    {"heap", "whose initializers points-to simulates: none, application or all", PH_OPTION_TEXT,
     HEAP_OF_APPLICATION, "application", heap_scopes},
    {"ir-megabytes", "past this, IR and class files are dropped, and rebuilt on demand", PH_OPTION_INT, 32},
    {0},
};

PH_PASS(callgraph, .doc = "the call graph; reports the methods that it does not reach", .options = options,
        .run = run, .compute_program = compute);
