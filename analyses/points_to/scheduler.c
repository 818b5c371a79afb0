/* The order in which methods get their turns, and the threads that prepare them for the solver.
 *
 * A method gets a turn when it becomes reachable, and again when one of its branches may have a new way to
 * go. Methods wait by class, so that a class file is opened once for many. Those with reflection wait until
 * no others are left, while it is resolved. The order is the solver's alone, whoever does the work.
 *
 * The thread that asks for a graph resolves reflection, since that runs passes, and the solver gets a new
 * one.
 */
#include "engine.h"
#include <phial/parallel.h>
#include <pthread.h>

enum {
    MOST_HELPERS = 3,     /* the solver cannot keep up with more */
    MOST_AHEAD = 256,     /* batches */
    LEAST_TO_WAKE_FOR = 8 /* likewise */
};

/* Methods of one class. */
typedef struct batch {
    pointer_set methods;
    bool is_built;
} batch;

struct scheduler {
    engine *engine;
    void (*solve)(engine *e);

    unsigned helper_count;
    ph_visitor *reflector;
    ph_arena reflections;
    ph_map by_method; /* those, which are the same in every context */

    /* The solver's. */
    pointer_set current;
    uint32_t turns, rescheduled; /* of `current` and `reflective` */

    /* Under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_result;
    batch ring[MOST_AHEAD];
    uint32_t taken, claimed, scheduled; /* batches so far */
    PH_VECTOR(reached *) reflective;
    uint32_t resolved; /* of those */
    bool is_over;
};

/* ---- The work. The lock is held around each function, but not while it works. ---- */

static void build_next(scheduler *a)
{
    batch *next = &a->ring[a->claimed++ % MOST_AHEAD];
    pthread_mutex_unlock(&a->lock);
    ph_reader *reader = ph_open_reader(ph_cache_of(a->engine->cx));
    ph_cg_each(i, next->methods)
        ph_cg_body_of(a->engine, reader, ((const reached *)ph_cg_member(next->methods, i))->method);
    ph_close_reader(reader);
    pthread_mutex_lock(&a->lock);
    next->is_built = true;
    pthread_cond_signal(&a->has_result);
}

static void resolve_next(scheduler *a)
{
    reached *m = a->reflective.items[a->resolved];
    pthread_mutex_unlock(&a->lock);
    void **known = ph_map_slot(&a->reflections, &a->by_method, (uintptr_t)m->method, 0);
    if (!*known)
        *known = (void *)ph_cg_resolve_reflection(a->reflector, m->method, &a->reflections);
    const reflection *found = *known;
    pthread_mutex_lock(&a->lock);
    m->reflection = found;
    a->resolved++;
    pthread_cond_signal(&a->has_result);
}

/* Reflection comes first, since the solver cannot help with it. */
static bool help(void *user, unsigned worker, size_t index)
{
    scheduler *a = user;

    pthread_mutex_lock(&a->lock);
    while (!a->is_over) {

        if (worker == 0 && a->resolved < a->reflective.count)
            resolve_next(a);
        else if (a->claimed < a->scheduled)
            build_next(a);
        else
            pthread_cond_wait(&a->has_work, &a->lock);
    }
    pthread_mutex_unlock(&a->lock);
    return true;
}

/* ---- The solver's side ---- */

void ph_cg_schedule(engine *e, reached *m)
{
    cone *owner = ph_cg_cone_of(e, m->method->owner->type);
    if (!ph_cg_size(owner->waiting))
        ph_push(e->arena, &e->waiting_owners, owner);
    ph_cg_append(&e->sets, &owner->waiting, m);
}

static void look_ahead(scheduler *a)
{
    engine *e = a->engine;
    bool has_news = false;
    if (a->scheduled - a->taken <= MOST_AHEAD / 2) {
        for (; a->scheduled - a->taken < MOST_AHEAD && a->scheduled < e->waiting_owners.count;
             a->scheduled++) {
            cone *owner = e->waiting_owners.items[a->scheduled];
            a->ring[a->scheduled % MOST_AHEAD] = (batch){owner->waiting};

            owner->waiting = (pointer_set){0};
            has_news = a->scheduled - a->claimed >= LEAST_TO_WAKE_FOR;
        }
    }
    if (has_news)
        pthread_cond_broadcast(&a->has_work);
}

/* Rather than wait for a helper, the solver builds what comes later. */
static void take_batch(scheduler *a)
{
    pthread_mutex_lock(&a->lock);
    look_ahead(a);
    const batch *next = &a->ring[a->taken % MOST_AHEAD];
    while (!next->is_built) {

        if (a->claimed < a->scheduled)
            build_next(a);
        else
            pthread_cond_wait(&a->has_result, &a->lock);
    }
    a->taken++;
    pthread_mutex_unlock(&a->lock);
    ph_cg_clear(&a->engine->sets, &a->current);
    a->current = next->methods;
    a->turns = 0;
}

/* Only some, so that the solver has work while the rest are resolved. */
static void schedule_reflective(scheduler *a)
{
    engine *e = a->engine;
    uint32_t end = PH_MIN(a->rescheduled + MOST_AHEAD, a->reflective.count);
    pthread_mutex_lock(&a->lock);
    while (a->resolved < end) {
        if (a->helper_count)
            pthread_cond_wait(&a->has_result, &a->lock);
        else
            resolve_next(a);
    }
    pthread_mutex_unlock(&a->lock);
    while (a->rescheduled < end)
        ph_cg_schedule(e, a->reflective.items[a->rescheduled++]);
}

reached *ph_cg_next_method(engine *e)
{
    scheduler *a = e->scheduler;
    if (a->turns == ph_cg_size(a->current)) {
        if (a->taken == e->waiting_owners.count)
            schedule_reflective(a);
        if (a->taken == e->waiting_owners.count)
            return NULL;
        take_batch(a);
    }
    return ph_cg_member(a->current, a->turns++);
}

void ph_cg_await_reflection(engine *e, reached *m)
{
    scheduler *a = e->scheduler;
    pthread_mutex_lock(&a->lock);
    ph_push(e->arena, &a->reflective, m);
    pthread_cond_broadcast(&a->has_work);
    pthread_mutex_unlock(&a->lock);
}

/* ---- Running ---- */

static void *run_solver(void *user)
{
    scheduler *a = user;
    a->solve(a->engine);
    pthread_mutex_lock(&a->lock);
    a->is_over = true;
    pthread_cond_broadcast(&a->has_work);
    pthread_mutex_unlock(&a->lock);
    return NULL;
}

static void run_threads(scheduler *a)
{
    pthread_t solver;
    if (a->helper_count && pthread_create(&solver, NULL, run_solver, a) == 0) {
        ph_parallel_for(a->helper_count, a->helper_count, help, a);
        pthread_join(solver, NULL);
    } else {
        a->helper_count = 0;
        a->solve(a->engine);
    }
}

void ph_cg_run_solver(engine *e, void (*solve)(engine *e))
{
    unsigned helper_count = PH_MIN(e->threads - 1, MOST_HELPERS);
    scheduler a = {e,
                   solve,
                   .helper_count = helper_count,
                   .reflector = ph_new_visitor(e->cx),
                   .reflections.allocator = ph_program_allocator(e->program),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .has_work = PTHREAD_COND_INITIALIZER,
                   .has_result = PTHREAD_COND_INITIALIZER};
    e->scheduler = &a;
    e->reader = ph_open_reader(ph_cache_of(e->cx));
    run_threads(&a);
    ph_close_reader(e->reader);
    ph_arena_free(&a.reflections);
    e->scheduler = NULL;
    e->reader = NULL;
}
