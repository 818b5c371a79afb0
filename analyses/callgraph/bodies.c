/* The IR of reachable methods: built ahead on other threads, evicted past a budget, and rebuilt on demand.
 *
 * While the solver enters one batch of methods, the builders prepare the next. A body is a function of its
 * method alone, so neither who built it nor how often shows in the graph.
 */
#include "engine.h"
#include <phial/parallel.h>
#include <phial/resolution.h>
#include <phial/runner.h>
#include <pthread.h>
#include <stdatomic.h>

/* The solver cannot keep up with more builders. A shorter batch does not pay for starting a thread. */
enum { MOST_BUILDERS = 3, LEAST_BATCH = 8, MOST_BATCH = 512 };

struct store {
    ph_workspace *workspace;
    ph_arena arena;
    uint32_t generation; /* counts its evictions */
};

/* Each has two stores, so that what was built last outlives an eviction. */
typedef struct builder {
    store stores[2];
    unsigned young;
    ph_arena scratch;
} builder;

struct workshop {
    workshop *earlier;
    ph_context *cx;
    ph_program *program;
    bool needs_types;
    size_t store_limit;
    builder own, others[MOST_BUILDERS];
    unsigned other_count;

    pthread_t thread;
    bool is_working;
    reached *batch[MOST_BATCH];
    uint32_t batch_size;
    uint32_t first_unbuilt; /* in the list of reachable methods */
};

static bool is_full(const workshop *w, const builder *b)
{
    const store *young = &b->stores[b->young];
    return ph_workspace_size(young->workspace) + ph_arena_size(&young->arena) > w->store_limit;
}

static void make_room(const workshop *w, builder *b)
{
    if (!is_full(w, b))
        return;
    store *old = &b->stores[b->young ^= 1];
    ph_workspace_clear(old->workspace);
    ph_arena_reset(&old->arena);
    old->generation++;
}

static const void *const *resolve_members(ph_program *program, const ph_ir *ir, ph_arena *arena,
                                          ph_arena *scratch)
{
    const void **members = ph_new(arena, const void *, ir->value_count);
    ph_each_instruction(v, ir) {
        if (ph_callee(ir, v))
            members[v] = ph_resolve_method(program, ph_callee(ir, v), scratch).method;
        else if (ph_accessed_field(ir, v))
            members[v] = ph_resolve_field(program, ph_accessed_field(ir, v), scratch).field;
    }
    return members;
}

static void build(const workshop *w, builder *b, reached *m)
{
    store *in = &b->stores[b->young];
    method_body *made = ph_new(&in->arena, method_body, 1);
    ph_error error;
    m->body = made;
    m->store = in;
    m->generation = in->generation;
    if (!m->method->code_offset)
        return;
    if (!(made->ir = ph_build_ir(in->workspace, m->method, NULL, &error))) {
        made->fault = ph_copy_string(&in->arena, ph_string_of(error.cause));
        return;
    }
    made->members = resolve_members(w->program, made->ir, &in->arena, &b->scratch);
    made->types = w->needs_types ? ph_infer_types(w->program, made->ir, &in->arena) : NULL;
    ph_class_file *file = ph_open_class(in->workspace, m->method->owner->type, NULL);
    made->may_reflect = ph_method_may_reflect(w->cx, file, m->method);
}

/* A class stays with one builder, which has read its constant pool. What finds no room is left to the solver.
 */
static bool build_share(void *user, unsigned worker, size_t index)
{
    workshop *w = user;
    for (uint32_t i = 0; i < w->batch_size && !is_full(w, &w->others[index]); i++) {
        ph_string owner = ph_atom_string(w->batch[i]->method->owner->type->name);
        if (w->other_count == 1 || ph_hash(owner.chars, owner.length) % w->other_count == index)
            build(w, &w->others[index], w->batch[i]);
    }
    return true;
}

static void *build_batch(void *user)
{
    workshop *w = user;
    ph_parallel_for(w->other_count, w->other_count, build_share, w);
    return NULL;
}

static void await_batch(workshop *w)
{
    if (w->is_working)
        pthread_join(w->thread, NULL);
    w->is_working = false;
}

void ph_cg_build_ahead(engine *e)
{
    workshop *w = e->workshop;
    uint32_t next = e->next_method;
    if (!w->other_count || next + (w->is_working ? w->batch_size : 0) < w->first_unbuilt)
        return;
    await_batch(w);
    uint32_t first = PH_MAX(w->first_unbuilt, next + LEAST_BATCH);
    if (e->reachable.count < first + LEAST_BATCH)
        return;
    /* The solver must not run out of methods long before the batch is done. */
    w->batch_size = PH_MIN(PH_MIN(2 * (first - next), MOST_BATCH), e->reachable.count - first);
    memcpy(w->batch, e->reachable.items + first, w->batch_size * sizeof *w->batch);
    w->first_unbuilt = first + w->batch_size;
    for (unsigned i = 0; i < w->other_count; i++)
        make_room(w, &w->others[i]);
    w->is_working = pthread_create(&w->thread, NULL, build_batch, w) == 0;
}

void ph_cg_load_body(engine *e, reached *m)
{
    e->current = m;
    make_room(e->workshop, &e->workshop->own);
    if (!m->store || m->generation != m->store->generation)
        build(e->workshop, &e->workshop->own, m);
}

ph_workspace *ph_cg_workspace(engine *e)
{
    return e->workshop->own.stores[e->workshop->own.young].workspace;
}

static void open_builder(builder *b, ph_program *program)
{
    b->scratch.allocator = ph_program_allocator(program);
    for (size_t i = 0; i < PH_COUNT(b->stores); i++)
        b->stores[i] = (store){ph_workspace_new(program), b->scratch};
}

static void close_builder(builder *b)
{
    for (size_t i = 0; i < PH_COUNT(b->stores); i++) {
        ph_workspace_free(b->stores[i].workspace);
        ph_arena_free(&b->stores[i].arena);
    }
    ph_arena_free(&b->scratch);
    *b = (builder){0};
}

void ph_cg_close_workshop(workshop *w)
{
    await_batch(w);
    close_builder(&w->own);
    for (unsigned i = 0; i < w->other_count; i++)
        close_builder(&w->others[i]);
}

/* A pass may give up at any time, so the run must be able to close what a graph has left open. */
typedef _Atomic(workshop *) workshop_list;

static const void *new_list(ph_context *cx)
{
    return ph_new(ph_arena_of(cx), workshop_list, 1);
}

static void close_all(void *list)
{
    for (workshop *w = *(workshop_list *)list; w; w = w->earlier)
        ph_cg_close_workshop(w);
}

static const ph_pass workshops_pass = {"callgraph_bodies", .compute_program = new_list,
                                       .release_program = close_all};

void ph_cg_open_workshop(engine *e, size_t budget)
{
    workshop *w = e->workshop = ph_new(ph_lasting_arena_of(e->cx), workshop, 1);
    w->cx = e->cx;
    w->program = e->program;
    w->needs_types = e->algorithm == PH_POINTS_TO;
    w->other_count = PH_MIN(ph_thread_count(ph_run_options_of(e->cx)->threads) - 1, MOST_BUILDERS);
    w->store_limit = budget / PH_COUNT(w->own.stores) / (w->other_count + 1);
    w->earlier = atomic_exchange((workshop_list *)ph_need_program(e->cx, &workshops_pass), w);
    open_builder(&w->own, e->program);
    for (unsigned i = 0; i < w->other_count; i++)
        open_builder(&w->others[i], e->program);
}
