/* Facts on demand: of this method, of another, and of the whole program. */
#include "context.h"
#include <phial/verify.h>

const void *ph_need(ph_context *cx, const ph_pass *pass)
{
    ph_worker *worker = cx->worker;
    ph_each(known, &cx->facts) {
        if (known->pass == pass && !known->is_done)
            ph_give_up(cx, "the passes %s and %s need each other", pass->name, worker->activity.pass->name);
        if (known->pass == pass)
            return known->facts;
    }
    if (!pass->compute || !cx->ir)
        ph_give_up(cx,
                   cx->ir ? "the pass %s computes no facts of a method"
                          : "the facts of %s were asked for outside a method",
                   pass->name);

    uint32_t index = cx->facts.count;
    ph_push(&worker->method_arena, &cx->facts, (ph_facts){pass});
    const ph_pass *asker = ph_turn_to(worker, pass);
    const void *facts = pass->compute(cx, cx->ir);
    ph_turn_to(worker, asker);
    cx->facts.items[index] = (ph_facts){pass, facts, true};
    return facts;
}

const ph_uses *ph_need_uses(ph_context *cx)
{
    if (!cx->uses) {
        ph_uses uses = ph_compute_uses(cx->ir, ph_arena_of(cx));
        cx->uses = ph_copy(ph_arena_of(cx), &uses, sizeof uses);
    }
    return cx->uses;
}

const ph_names *ph_need_names(ph_context *cx)
{
    if (!cx->names)
        cx->names = ph_compute_names(cx->ir, ph_arena_of(cx));
    return cx->names;
}

const ph_dominators *ph_need_dominators(ph_context *cx)
{
    if (!cx->dominators)
        cx->dominators = ph_compute_dominators(ph_view_all(cx->ir, ph_arena_of(cx)), ph_arena_of(cx));
    return cx->dominators;
}

ph_rewriter *ph_editor(ph_context *cx)
{
    if (!cx->rewriter)
        cx->rewriter = ph_rewriter_new(cx->ir, ph_arena_of(cx));
    return cx->rewriter;
}

const ph_ir *ph_edited(ph_context *cx)
{
    ph_error error;
    const ph_ir *ir = cx->rewriter ? ph_rewriter_finish(cx->rewriter, ph_arena_of(cx), &error) : cx->ir;
    cx->rewriter = NULL;
    if (!ir)
        ph_give_up(cx, "its IR cannot be derived: %s", error.cause);
    return ir;
}

static void derive(ph_context *cx)
{
    ph_worker *worker = cx->worker;
    const ph_run_options *options = worker->run->options;
    worker->is_deriving = true;
    for (size_t i = 0; i < options->derivation_count; i++) {
        const ph_pass *asker = ph_turn_to(worker, options->derivations[i]);
        const ph_ir *derived = options->derivations[i]->derive(cx, cx->ir);
        ph_turn_to(worker, asker);
        if (derived != cx->ir)
            *cx = (ph_context){worker, derived};
    }
    worker->is_deriving = false;
}

bool ph_prepare_context(ph_context *cx, const ph_ir *ir)
{
    ph_worker *worker = cx->worker;
    if (ir && worker->run->options->verify) {
        const ph_pass *asker = ph_turn_to(worker, &ph_verifier_work);
        if (!ph_verify(ir, &worker->method_arena, &worker->error)) {
            ph_set_error(&worker->error, "its IR does not verify: %s", worker->error.cause);
            ir = NULL;
        }
        ph_turn_to(worker, asker);
    }
    cx->ir = ir;
    if (ir && !worker->is_deriving)
        derive(cx);
    return ir;
}

static const ph_ir *built(ph_worker *worker, const ph_method *method)
{
    const ph_pass *asker = ph_turn_to(worker, &ph_frontend_work);
    const ph_ir *ir =
        ph_cached_ir_with(ph_reader_of(&worker->context), method, &worker->run->pis, &worker->error);
    ph_turn_to(worker, asker);
    return ir;
}

ph_context *ph_context_for(ph_context *cx, const ph_method *method, ph_error *error)
{
    ph_worker *worker = cx->worker;
    ph_context *other = ph_map_get(&worker->contexts, (uintptr_t)method, worker->is_deriving);
    if (other)
        return other;
    other = ph_copy(&worker->method_arena, &(ph_context){worker}, sizeof *other);
    if (!ph_prepare_context(other, built(worker, method))) {
        ph_set_error(error, "%s", worker->error.cause);
        return NULL;
    }
    return *ph_map_slot(&worker->method_arena, &worker->contexts, (uintptr_t)method, worker->is_deriving) =
               other;
}

ph_visitor *ph_new_visitor(ph_context *cx)
{
    ph_refuse_if_local(cx, "a visitor");
    ph_worker *visitor = ph_worker_new(cx->worker->run);
    visitor->running = cx->worker->running;
    visitor->computing = cx->worker->computing;
    return visitor;
}

static bool try_to_visit(ph_worker *visitor, const ph_method *method,
                         void (*visit)(ph_context *cx, void *user), void *user)
{
    if (setjmp(visitor->trap.exit))
        return false;
    ph_turn_to(visitor, visitor->running);
    if (!ph_prepare_context(&visitor->context, built(visitor, method)))
        return false;
    visit(&visitor->context, user);
    return true;
}

bool ph_visit_method(ph_visitor *visitor, const ph_method *method, void (*visit)(ph_context *cx, void *user),
                     void *user, ph_error *error)
{
    bool has_visited =
        try_to_visit(visitor, method, visit, user) || ph_set_error(error, "%s", visitor->error.cause);
    ph_turn_to(visitor, NULL);
    ph_worker_leave_class(visitor);
    return has_visited;
}

ph_context *ph_context_with(ph_context *cx, const ph_ir *derived)
{
    return derived == cx->ir ? cx : ph_copy(ph_arena_of(cx), &(ph_context){cx->worker, derived}, sizeof *cx);
}

/* The pass gets a worker of its own, whose memory lasts until the run ends. */
static ph_facts compute_for_program(ph_run_state *run, ph_facts *place)
{
    const ph_pass *pass = place->pass;
    ph_worker *own = ph_worker_new(run);
    own->computing = place;
    own->running = pass;
    ph_turn_to(own, pass);
    if (setjmp(own->trap.exit))
        return (ph_facts){pass, .is_done = true, .failure = own->error.cause};
    const void *facts = pass->compute_program(&own->context);
    ph_turn_to(own, NULL);
    return (ph_facts){pass, facts, true};
}

static bool awaits(const ph_facts *facts, const ph_facts *other)
{
    while (facts && facts != other)
        facts = facts->awaited;
    return facts;
}

/* A cycle may run through several threads, and then shows in what each of them awaits. */
static ph_facts fetch_program_facts(ph_run_state *run, ph_facts *asker, const ph_pass *pass)
{
    pthread_mutex_lock(&run->lock);
    ph_facts *place = NULL;
    ph_each(known, &run->program_facts)
        place = (*known)->pass == pass ? *known : place;
    bool is_first = !place;
    if (is_first)
        ph_push(&run->arena, &run->program_facts,
                place = ph_copy(&run->arena, &(ph_facts){pass}, sizeof *place));
    bool is_cycle = !place->is_done && awaits(place, asker);
    if (asker && !is_cycle)
        asker->awaited = place;
    if (is_first) {
        pthread_mutex_unlock(&run->lock);
        ph_facts computed = compute_for_program(run, place);
        pthread_mutex_lock(&run->lock);
        *place = computed;
        pthread_cond_broadcast(&run->has_facts);
    }
    while (!is_cycle && !place->is_done)
        pthread_cond_wait(&run->has_facts, &run->lock);
    ph_facts facts = is_cycle ? (ph_facts){pass, .failure = "it needs itself"} : *place;
    pthread_mutex_unlock(&run->lock);
    return facts;
}

const void *ph_need_program(ph_context *cx, const ph_pass *pass)
{
    ph_worker *worker = cx->worker;
    const void *known = ph_map_get(&worker->program_facts, (uintptr_t)pass, 0);
    if (known)
        return known;
    if (!pass->compute_program)
        ph_give_up(cx, "the pass %s computes no facts of the program", pass->name);
    ph_refuse_if_local(cx, "facts of the whole program");

    ph_activity asker = worker->activity;
    ph_turn_to(worker, NULL);
    worker->activity = (ph_activity){pass}; /* for a crash handler; the pass's own worker keeps its time */
    ph_facts facts = fetch_program_facts(worker->run, worker->computing, pass);
    worker->activity = (ph_activity){.method = asker.method};
    ph_turn_to(worker, asker.pass);
    if (facts.failure)
        ph_give_up(cx, "the pass %s failed: %s", pass->name, facts.failure);
    *ph_map_slot(&worker->lasting_arena, &worker->program_facts, (uintptr_t)pass, 0) = (void *)facts.facts;
    return facts.facts;
}
