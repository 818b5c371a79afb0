/* The loop over classes and methods. A class is one job: its worker opens it, builds each method, and hands
 * over the output. */
#include "context.h"
#include "sequencer.h"
#include <phial/parallel.h>
#include <phial/survey.h>
#include <stdatomic.h>

/* For fewer, it is quicker to load each class once, and that takes little memory. */
enum { FEWEST_CLASSES_TO_FORGET = 4000 };

typedef struct sweep {
    ph_run_state *run;
    const ph_run_options *options;
    ph_input_classes classes;
    atomic_bool *has_matched; /* by glob */
    ph_worker **workers;      /* by thread */
    bool forgets;             /* each worker has a fork of the program, and now and then a new one */
    ph_sequencer sequencer;
} sweep;

/* Blames the worker's error on a class file, or on one method in it. */
static void note_failure(ph_worker *w, const ph_entry *entry, const ph_method *method)
{
    ph_put_format(&w->errors, "%s: ", ph_entry_location(entry, &w->class_arena));
    if (method) {
        ph_put_method(&w->errors, method);
        ph_put(&w->errors, ": ");
    }
    ph_put(&w->errors, w->error.cause);
    ph_put_char(&w->errors, '\0');
    w->tally.failed++;
}

static bool is_selected(const sweep *s, ph_worker *w, const ph_method *method)
{
    bool selected = s->options->methods.count == 0;
    for (size_t i = 0; i < s->options->methods.count; i++)
        if (ph_method_matches(method, s->options->methods.items[i], &w->method_arena)) {
            s->has_matched[i] = true;
            selected = true;
        }
    return selected;
}

static bool looks_at_methods(const ph_pass *pass)
{
    return pass->run || !pass->run_program;
}

/* Narrows `wants`, by pass, to those that want the method, or the class if that is NULL. Returns whether any
 * is left. With no pass at all, everything is built. */
static bool ask_passes(ph_worker *w, ph_class_file *file, const ph_method *method, bool *wants)
{
    const ph_run_options *options = w->run->options;
    bool any = options->pass_count == 0;
    for (size_t i = 0; i < options->pass_count; i++) {
        const ph_pass *pass = w->running = options->passes[i];
        wants[i] = method ? wants[i] : looks_at_methods(pass);
        if (wants[i] && (method ? pass->wants_method != NULL : pass->wants_class != NULL)) {
            ph_turn_to(w, pass);
            wants[i] =
                method ? pass->wants_method(&w->context, file, method) : pass->wants_class(&w->context, file);
            ph_turn_to(w, &ph_frontend_work);
        }
        any |= wants[i];
    }
    return any;
}

static bool analyse(ph_worker *w, const ph_method *method, const bool *wants)
{
    const ph_run_options *options = w->run->options;
    if (!method->code_offset)
        return ph_set_error(&w->error, "it has no code, but is neither abstract nor native");
    if (!ph_prepare_context(&w->context, ph_build_ir(w->workspace, method, &w->run->pis, &w->error)))
        return false;
    for (size_t i = 0; i < options->pass_count; i++)
        if (wants[i] && options->passes[i]->run) {
            ph_turn_to(w, w->running = options->passes[i]);
            w->running->run(&w->context, w->context.ir);
        }
    return true;
}

/* A method that fails leaves nothing behind but its error. */
static void run_method(ph_worker *w, ph_class_file *file, const ph_method *method, const bool *want_class)
{
    const size_t written = w->output.length;
    const ph_run_result before = w->tally;
    w->activity.method = method;
    if (setjmp(w->trap.exit) == 0) {
        bool *wants = ph_copy(&w->method_arena, want_class, w->run->options->pass_count);
        if (!ask_passes(w, file, method, wants) ||
            (w->run->options->selects && !w->run->options->selects(&w->context, method)))
            return;
        w->tally.methods++;
        if (analyse(w, method, wants))
            return;
    }
    w->output.length = written;
    w->tally = before;
    w->tally.methods++;
    note_failure(w, method->owner->entry, method);
}

static void finish_class(ph_worker *w, ph_class_file *file, const bool *wants)
{
    const ph_run_options *options = w->run->options;
    for (size_t i = 0; i < options->pass_count; i++)
        if (wants[i] && options->passes[i]->finish_class) {
            ph_turn_to(w, w->running = options->passes[i]);
            w->running->finish_class(&w->context, file);
        }
}

static void run_class(const sweep *s, ph_worker *w, const ph_input_class *input)
{
    ph_class_file *file = ph_open_input_class(w->workspace, input, &w->error);
    if (!file) {
        /* Whoever needs a library's class learns that it cannot be read. */
        if (ph_entry_role(input->entry) != PH_FROM_LIBRARY)
            note_failure(w, input->entry, NULL);
        return;
    }
    w->constants_seen += ph_pool_size(file);

    bool *wants = ph_new(&w->class_arena, bool, s->options->pass_count);
    bool is_wanted = ask_passes(w, file, NULL, wants);
    bool has_match = s->options->methods.count == 0;
    ph_each_method(method, ph_class_of(file)) {
        bool needs_code = method->code_offset || !(method->flags & (PH_ACC_ABSTRACT | PH_ACC_NATIVE));
        if (!needs_code || !is_selected(s, w, method))
            continue;
        has_match = true;
        if (is_wanted) {
            run_method(w, file, method, wants);
            ph_turn_to(w, &ph_frontend_work);
            ph_worker_leave_method(w);
        }
    }
    w->tally.classes += has_match;
    finish_class(w, file, wants);
}

static void watch(const ph_worker *w, const ph_activity *activity)
{
    if (w->run->options->watch)
        w->run->options->watch(activity);
}

static bool do_job(void *user, unsigned thread, size_t index)
{
    sweep *s = user;
    if (!s->workers[thread])
        s->workers[thread] = ph_worker_new(s->run);
    ph_worker *w = s->workers[thread];
    watch(w, &w->activity);
    ph_turn_to(w, &ph_frontend_work);
    if (s->forgets)
        ph_worker_forget_if_full(w);
    if (setjmp(w->trap.exit) == 0)
        run_class(s, w, &s->classes.items[index]);
    else /* from wants_class or finish_class */
        note_failure(w, s->classes.items[index].entry, NULL);
    ph_turn_to(w, NULL);
    watch(w, NULL);

    ph_job_result result = {{w->output.chars, w->output.length}, {w->errors.chars, w->errors.length}};
    bool goes_on = ph_deliver(&s->sequencer, index, result);
    ph_worker_leave_class(w);
    return goes_on;
}

static ph_input_classes classes_of(const ph_run_state *run, ph_arena *arena)
{
    ph_class_path *path = ph_program_class_path(run->program);
    ph_input_classes inputs = ph_candidate_classes(run->program, run->options->methods, arena);
    if (!run->options->with_libraries || run->options->methods.count || !ph_class_path_has_libraries(path))
        return inputs;
    PH_VECTOR(ph_input_class) classes = {0};
    ph_each(input, &inputs)
        ph_push(arena, &classes, *input);
    ph_input_classes all = ph_application_class_files(path, arena);
    ph_each(file, &all)
        if (ph_entry_role(file->entry) == PH_FROM_LIBRARY &&
            ph_find_through(path, file->loader, file->name) == file->entry)
            ph_push(arena, &classes, *file);
    return (ph_input_classes){classes.items, classes.count};
}

static ph_run_result sweep_methods(ph_run_state *run, ph_arena *arena)
{
    const ph_run_options *options = run->options;
    unsigned threads = ph_thread_count(options->threads);
    sweep s = {run, options, classes_of(run, arena), ph_new(arena, atomic_bool, options->methods.count),
               ph_new(arena, ph_worker *, threads)};
    s.forgets = run->is_local && !options->keep && s.classes.count >= FEWEST_CLASSES_TO_FORGET;
    ph_sequencer_init(&s.sequencer, run->program, options, s.classes.count, arena);
    ph_parallel_for(threads, s.classes.count, do_job, &s);

    ph_run_result total = {.stopped = s.sequencer.stopped};
    ph_each(w, &run->workers) {
        total.classes += (*w)->tally.classes;
        total.methods += (*w)->tally.methods;
        total.failed += (*w)->tally.failed;
        total.findings += (*w)->tally.findings;
    }
    for (size_t i = 0; i < options->methods.count && !total.stopped; i++) {
        total.unmatched += !s.has_matched[i];
        if (options->matched)
            options->matched[i] |= s.has_matched[i];
        else if (!s.has_matched[i])
            ph_report_no_match(run->program, options->methods.items[i]);
    }
    return total;
}

static void conclude_pass(ph_worker *last, const ph_pass *pass)
{
    ph_turn_to(last, last->running = pass);
    if (setjmp(last->trap.exit)) {
        ph_diagnose(ph_program_diagnostics(last->run->program), PH_ERROR, "%s: %s", pass->name,
                    last->error.cause);
        last->tally.failed++;
        last->is_deriving = false;
        return;
    }
    if (pass->run_program)
        pass->run_program(&last->context);
    void *total = ph_state_for(last, pass);
    for (uint32_t i = 0; i < last->run->workers.count && pass->merge; i++)
        if (last->run->workers.items[i] != last)
            pass->merge(&last->context, total, ph_state_for(last->run->workers.items[i], pass));
    if (pass->finish)
        pass->finish(&last->context, total);
}

static ph_run_result conclude(ph_run_state *run, ph_run_result total)
{
    const ph_run_options *options = run->options;
    ph_worker *last = ph_worker_new(run);
    last->tally = total;
    watch(last, &last->activity);
    for (size_t i = 0; i < options->pass_count; i++)
        conclude_pass(last, options->passes[i]);
    ph_turn_to(last, NULL);
    watch(last, NULL);
    ph_flush(&last->context);
    return last->tally;
}

/* Gives the run the pis that its passes and derivations need, and notes whether they are all local. */
static void plan(ph_run_state *run)
{
    const ph_run_options *options = run->options;
    PH_VECTOR(ph_pi_policy) policies = {0};
    unsigned built_in = options->pi;
    run->is_local = !options->selects;
    for (size_t i = 0; i < options->pass_count + options->derivation_count; i++) {
        const ph_pass *pass =
            i < options->pass_count ? options->passes[i] : options->derivations[i - options->pass_count];
        run->is_local &= pass->is_local;
        built_in |= pass->pi;
        if (pass->pi_policy)
            ph_push(&run->arena, &policies, *pass->pi_policy);
    }
    run->pis = (ph_pi_options){built_in, policies.items, policies.count};
}

static bool needs_sweep(const ph_run_options *options)
{
    bool needs = options->pass_count == 0;
    for (size_t i = 0; i < options->pass_count; i++)
        needs |= looks_at_methods(options->passes[i]);
    return needs;
}

ph_run_result ph_run(ph_program *program, const ph_run_options *options)
{
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_run_state run = {program,
                        options,
                        .cache = ph_cache_new(program),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_facts = PTHREAD_COND_INITIALIZER,
                        .arena = arena};
    plan(&run);
    ph_run_result result = needs_sweep(options) ? sweep_methods(&run, &arena) : (ph_run_result){0};
    if (!result.stopped && (result.classes || !result.unmatched))
        result = conclude(&run, result);

    ph_each(computed, &run.program_facts)
        if ((*computed)->facts && (*computed)->pass->release_program)
            (*computed)->pass->release_program((void *)(*computed)->facts);
    ph_each(w, &run.workers) {
        ph_each(timing, &(*w)->timings)
            options->timed(options->user, *timing);
        ph_worker_free(*w);
    }
    ph_cache_free(run.cache);
    pthread_mutex_destroy(&run.lock);
    ph_arena_free(&run.arena);
    ph_arena_free(&arena);
    return result;
}
