/* A worker's life, and its clock. */
#include "context.h"
#include <time.h>

/* A worker with a fork is to keep its memory flat. */
enum { FORK_CACHE_BUDGET = 2 << 20 };

const ph_pass ph_frontend_work = {"(frontend)"};
const ph_pass ph_verifier_work = {"(verifier)"};

ph_worker *ph_worker_new(ph_run_state *run)
{
    ph_arena empty = {.allocator = ph_program_allocator(run->program)};
    ph_arena lasting = empty;
    ph_worker *worker = ph_new(&lasting, ph_worker, 1);
    *worker = (ph_worker){
        run,     run->program,         ph_workspace_new(run->program), run->cache, NULL, empty, empty,
        lasting, .cache_arena = empty, .trap.error = &worker->error};
    ph_worker_leave_class(worker);

    pthread_mutex_lock(&run->lock);
    ph_push(&run->arena, &run->workers, worker);
    pthread_mutex_unlock(&run->lock);
    return worker;
}

static bool has_fork(const ph_worker *worker)
{
    return worker->program != worker->run->program;
}

static void leave_program(ph_worker *worker)
{
    ph_workspace_free(worker->workspace);
    ph_arena_free(&worker->cache_arena);
    worker->recalled = (ph_map){0};
    if (has_fork(worker)) {
        ph_cache_free(worker->cache);
        ph_program_close(worker->program);
    }
}

/* Each constant leaves about 12 bytes. A fork that holds far more has loaded a vast hierarchy, which the next
 * might have to load again, so it stays until that has paid off. */
static bool is_full(const ph_worker *worker)
{
    enum { CONSTANTS_PER_FORK = 300000, MOST_BYTES_PER_CONSTANT = 256 };
    return worker->constants_seen >= CONSTANTS_PER_FORK &&
           worker->constants_seen * MOST_BYTES_PER_CONSTANT >= ph_program_size(worker->program);
}

void ph_worker_forget_if_full(ph_worker *worker)
{
    if (has_fork(worker) && !is_full(worker))
        return;
    leave_program(worker);
    worker->constants_seen = 0;
    worker->program = ph_program_fork(worker->run->program);
    worker->workspace = ph_workspace_new(worker->program);
    worker->cache = ph_cache_new(worker->program);
    ph_set_cache_budget(worker->cache, FORK_CACHE_BUDGET);
}

void ph_worker_free(ph_worker *worker)
{
    ph_arena lasting = worker->lasting_arena;
    ph_worker_leave_method(worker);
    leave_program(worker);
    ph_arena_free(&worker->method_arena);
    ph_arena_free(&worker->class_arena);
    ph_arena_free(&lasting);
}

void ph_worker_leave_method(ph_worker *worker)
{
    ph_arena_reset(&worker->method_arena);
    if (worker->reader)
        ph_close_reader(worker->reader);
    worker->reader = NULL;
    worker->context = (ph_context){worker};
    worker->contexts = (ph_map){0};
    worker->activity.method = NULL;
    worker->is_deriving = false;
}

void ph_worker_leave_class(ph_worker *worker)
{
    ph_worker_leave_method(worker);
    ph_arena_reset(&worker->class_arena);
    worker->output = worker->discarded = worker->errors = (ph_text){&worker->class_arena};
    worker->added_members = (ph_parsed_members){0};
    worker->added_texts = (ph_dictionary){0};

    (worker->run->options->keep ? ph_close_classes : ph_workspace_clear)(worker->workspace);
}

static void charge(ph_worker *worker, const ph_pass *pass)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    uint64_t now = (uint64_t)clock.tv_sec * 1000000000U + (uint64_t)clock.tv_nsec;
    uint64_t elapsed = now - worker->last_tick;
    worker->last_tick = now;
    if (!pass)
        return;
    ph_each(timing, &worker->timings)
        if (timing->pass == pass) {
            timing->nanoseconds += elapsed;
            return;
        }
    ph_push(&worker->lasting_arena, &worker->timings, (ph_timing){pass, elapsed});
}

const ph_pass *ph_turn_to(ph_worker *worker, const ph_pass *pass)
{
    const ph_pass *left = worker->activity.pass;
    if (worker->run->options->timed)
        charge(worker, left);
    worker->activity.pass = pass;
    return left;
}

void *ph_state_for(ph_worker *worker, const ph_pass *pass)
{
    return ph_map_ensure(&worker->lasting_arena, &worker->states, (uintptr_t)pass, 0, pass->state_size);
}
