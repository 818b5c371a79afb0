/* The loop over classes and methods. A class is one job: its worker opens it, builds each method, and hands
 * over the output. */
#include "context.h"
#include "sequencer.h"
#include <phial/parallel.h>
#include <phial/verify.h>
#include <stdatomic.h>

typedef struct run {
    ph_program *program;
    const ph_run_options *options;
    ph_arena arena;
    ph_pi_options pis;
    ph_input_classes classes;
    atomic_bool *has_matched; /* by glob */
    ph_context **workers;
    ph_sequencer sequencer;
} run;

static ph_context *new_context(const run *r)
{
    ph_arena empty = {.allocator = ph_program_allocator(r->program)};
    ph_arena lasting = empty;
    ph_context *cx = ph_new(&lasting, ph_context, 1);
    *cx = (ph_context){r->program, r->options, ph_workspace_new(r->program), empty, empty, lasting};
    cx->output = cx->errors = (ph_text){&cx->class_arena};
    cx->trap.error = &cx->error;
    return cx;
}

static void free_context(ph_context *cx)
{
    ph_arena lasting = cx->lasting_arena;
    ph_workspace_free(cx->workspace);
    ph_arena_free(&cx->method_arena);
    ph_arena_free(&cx->class_arena);
    ph_arena_free(&lasting);
}

/* Blames the context's error on a class file, or on one method in it. */
static void note_failure(ph_context *cx, const ph_entry *entry, const ph_method *method)
{
    ph_put_format(&cx->errors, "%s: ", ph_entry_location(entry, &cx->class_arena));
    if (method) {
        ph_put_method(&cx->errors, method);
        ph_put(&cx->errors, ": ");
    }
    ph_put(&cx->errors, cx->error.cause);
    ph_put_char(&cx->errors, '\0');
    cx->tally.failed++;
}

static bool is_selected(const run *r, ph_context *cx, const ph_method *method)
{
    bool selected = r->options->methods.count == 0;
    for (size_t i = 0; i < r->options->methods.count; i++)
        if (ph_method_matches(method, r->options->methods.items[i], &cx->method_arena)) {
            r->has_matched[i] = true;
            selected = true;
        }
    return selected;
}

/* Narrows `wants`, by pass, to those that want the method, or the class if that is NULL. Returns whether any
 * is left. With no pass at all, everything is built. */
static bool ask_passes(ph_context *cx, ph_class_file *file, const ph_method *method, bool *wants)
{
    bool any = cx->options->pass_count == 0;
    for (size_t i = 0; i < cx->options->pass_count; i++) {
        const ph_pass *pass = cx->running = cx->computing = cx->options->passes[i];
        if (method)
            wants[i] = wants[i] && (!pass->wants_method || pass->wants_method(cx, file, method));
        else
            wants[i] = !pass->wants_class || pass->wants_class(cx, file);
        any |= wants[i];
    }
    return any;
}

static bool analyse(const run *r, ph_context *cx, const ph_method *method, const bool *wants)
{
    if (!method->code_offset)
        return ph_set_error(&cx->error, "it has no code, but is neither abstract nor native");
    if (!(cx->ir = ph_build_ir(cx->workspace, method, &r->pis, &cx->error)))
        return false;
    if (r->options->verify && !ph_verify(cx->ir, &cx->method_arena, &cx->error))
        return ph_set_error(&cx->error, "its IR does not verify: %s", cx->error.cause);
    for (size_t i = 0; i < r->options->pass_count; i++) {
        cx->running = cx->computing = r->options->passes[i];
        if (wants[i] && cx->running->run)
            cx->running->run(cx, cx->ir);
    }
    return true;
}

static void run_method(const run *r, ph_context *cx, ph_class_file *file, const ph_method *method,
                       const bool *want_class)
{
    ph_arena_reset(&cx->method_arena);
    cx->facts.count = cx->facts.capacity = 0;
    cx->uses = NULL;
    cx->names = NULL;
    const size_t written = cx->output.length;
    const ph_run_result before = cx->tally;
    if (setjmp(cx->trap.exit) == 0) {
        bool *wants = ph_copy(&cx->method_arena, want_class, r->options->pass_count);
        if (!ask_passes(cx, file, method, wants))
            return;
        cx->tally.methods++;
        if (analyse(r, cx, method, wants))
            return;
    }
    cx->output.length = written;
    cx->tally = before;
    cx->tally.methods++;
    note_failure(cx, method->owner->entry, method);
}

static void run_class(const run *r, ph_context *cx, const ph_input_class *input)
{
    const ph_type *type = ph_type_named(ph_program_universe(r->program), input->name);
    bool has_class_name = type && type->sort == PH_TYPE_CLASS;
    ph_class_file *file = has_class_name ? ph_open_class(cx->workspace, type, &cx->error) : NULL;
    if (!has_class_name)
        ph_set_error(&cx->error, "%.*s is no valid name for a class", (int)input->name.length,
                     input->name.chars);
    if (!file) {
        note_failure(cx, input->entry, NULL);
        return;
    }

    bool *wants = ph_new(&cx->class_arena, bool, r->options->pass_count);
    bool is_wanted = ask_passes(cx, file, NULL, wants);
    bool has_match = r->options->methods.count == 0;
    ph_each_method(method, ph_class_of(file)) {
        bool needs_code = method->code_offset || !(method->flags & (PH_ACC_ABSTRACT | PH_ACC_NATIVE));
        if (needs_code && is_selected(r, cx, method)) {
            has_match = true;
            if (is_wanted)
                run_method(r, cx, file, method, wants);
        }
    }
    cx->tally.classes += has_match;
}

static bool do_job(void *user, unsigned worker, size_t index)
{
    run *r = user;
    if (!r->workers[worker])
        r->workers[worker] = new_context(r);
    ph_context *cx = r->workers[worker];
    if (setjmp(cx->trap.exit) == 0)
        run_class(r, cx, &r->classes.items[index]);
    else /* from wants_class */
        note_failure(cx, r->classes.items[index].entry, NULL);

    bool goes_on = ph_deliver(
        &r->sequencer, index,
        (ph_job_result){{cx->output.chars, cx->output.length}, {cx->errors.chars, cx->errors.length}});
    ph_arena_reset(&cx->class_arena);
    cx->output = cx->errors = (ph_text){&cx->class_arena};
    if (!r->options->keep)
        ph_workspace_clear(cx->workspace);
    return goes_on;
}

static ph_pi_options pis_for(const ph_run_options *options, ph_arena *arena)
{
    PH_VECTOR(ph_pi_policy) policies = {0};
    unsigned built_in = options->pi;
    for (size_t i = 0; i < options->pass_count; i++) {
        built_in |= options->passes[i]->pi;
        if (options->passes[i]->pi_policy)
            ph_push(arena, &policies, *options->passes[i]->pi_policy);
    }
    return (ph_pi_options){built_in, policies.items, policies.count};
}

static void finish_pass(const run *r, ph_context *total, const ph_pass *pass, unsigned threads)
{
    total->running = total->computing = pass;
    if (setjmp(total->trap.exit)) {
        ph_diagnose(ph_program_diagnostics(r->program), PH_ERROR, "the pass %s: %s", pass->name,
                    total->error.cause);
        return;
    }
    for (unsigned i = 0; i < threads && pass->merge; i++)
        if (r->workers[i])
            pass->merge(total, ph_state(total), ph_state_for(r->workers[i], pass));
    if (pass->finish)
        pass->finish(total, ph_state(total));
}

static ph_run_result conclude(const run *r, unsigned threads)
{
    const ph_run_options *options = r->options;
    ph_context *total = new_context(r);
    for (unsigned i = 0; i < threads; i++) {
        ph_run_result part = r->workers[i] ? r->workers[i]->tally : (ph_run_result){0};
        total->tally.classes += part.classes;
        total->tally.methods += part.methods;
        total->tally.failed += part.failed;
        total->tally.findings += part.findings;
    }
    total->tally.stopped = r->sequencer.stopped;
    for (size_t i = 0; i < options->methods.count && !total->tally.stopped; i++)
        if (!r->has_matched[i]) {
            ph_report_no_match(r->program, options->methods.items[i]);
            total->tally.unmatched++;
        }

    bool has_results = !total->tally.stopped && (total->tally.classes || !total->tally.unmatched);
    for (size_t i = 0; i < options->pass_count && has_results; i++)
        finish_pass(r, total, options->passes[i], threads);
    if (total->output.length && options->sink.write)
        total->tally.stopped =
            !options->sink.write(options->sink.user, total->output.chars, total->output.length);
    ph_run_result result = total->tally;
    free_context(total);
    return result;
}

ph_run_result ph_run(ph_program *program, const ph_run_options *options)
{
    run r = {program, options, {.allocator = ph_program_allocator(program)}};
    unsigned threads = ph_thread_count(options->threads);
    r.pis = pis_for(options, &r.arena);
    r.classes = ph_candidate_classes(program, options->methods, &r.arena);
    r.has_matched = ph_new(&r.arena, atomic_bool, options->methods.count);
    r.workers = ph_new(&r.arena, ph_context *, threads);
    ph_sequencer_init(&r.sequencer, program, options, r.classes.count, &r.arena);

    ph_parallel_for(threads, r.classes.count, do_job, &r);
    ph_run_result result = conclude(&r, threads);

    for (unsigned i = 0; i < threads; i++)
        if (r.workers[i])
            free_context(r.workers[i]);
    ph_sequencer_free(&r.sequencer);
    ph_arena_free(&r.arena);
    return result;
}
