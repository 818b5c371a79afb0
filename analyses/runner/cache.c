/* Facts live in generations. A generation has one hash table, which takes no lock, and the readers whose
 * memory holds its facts. A reader that is closed waits there for the next thread that opens one. */
#include <phial/cache.h>

#include <pthread.h>
#include <stdatomic.h>

enum { BYTES_PER_CHAIN = 512, MOST_CHAINS = 1 << 20 };

typedef struct entry {
    const void *subject;
    uintptr_t topic;
    const void *fact;
    struct entry *next;
    atomic_bool is_done, is_awaited;
} entry;

typedef struct generation {
    _Atomic(entry *) *chains;
    uint32_t chain_count;
    atomic_size_t size;
    struct store *idle; /* under the cache's lock, as is the next */
    uint32_t open_count;
    ph_arena arena; /* holds itself and its readers */
} generation;

typedef struct store {
    ph_reader public;
    ph_cache *cache;
    generation *generation;
    size_t counted; /* its part of the generation's size */
    struct store *next_idle;
} store;

struct ph_cache {
    ph_program *program;
    atomic_size_t budget;
    pthread_mutex_t lock;
    pthread_cond_t has_result;
    generation *current; /* NULL until a reader is opened */
    ph_arena arena;      /* holds itself */
};

ph_cache *ph_cache_new(ph_program *program)
{
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_cache *cache = ph_new(&arena, ph_cache, 1);
    *cache = (ph_cache){program, PH_DEFAULT_CACHE_BUDGET, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                        .arena = arena};
    return cache;
}

void ph_set_cache_budget(ph_cache *cache, size_t budget)
{
    cache->budget = budget;
}

static generation *new_generation(const ph_cache *cache)
{
    ph_arena arena = {.allocator = cache->arena.allocator};
    generation *made = ph_new(&arena, generation, 1);
    made->chain_count = (uint32_t)PH_MIN(cache->budget / BYTES_PER_CHAIN + 1, MOST_CHAINS);
    made->chains = ph_new(&arena, _Atomic(entry *), made->chain_count);
    made->arena = arena;
    return made;
}

static void free_generation(generation *old)
{
    for (store *r = old->idle; r; r = r->next_idle) {
        ph_workspace_free(r->public.workspace);
        ph_arena_free(&r->public.arena);
        ph_arena_free(&r->public.scratch);
    }
    ph_arena arena = old->arena;
    ph_arena_free(&arena);
}

void ph_cache_free(ph_cache *cache)
{
    ph_arena arena = cache->arena;
    if (cache->current)
        free_generation(cache->current);
    ph_arena_free(&arena);
}

ph_reader *ph_open_reader(ph_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    generation *young = cache->current = cache->current ? cache->current : new_generation(cache);
    store *r = young->idle;
    if (!r) {
        ph_arena empty = {.allocator = cache->arena.allocator};
        r = ph_new(&young->arena, store, 1);
        *r = (store){{cache->program, ph_workspace_new(cache->program), empty, empty}, cache, young};
    }
    young->idle = r->next_idle;
    young->open_count++;
    pthread_mutex_unlock(&cache->lock);
    return &r->public;
}

static bool is_full(store *r)
{
    size_t size = ph_workspace_size(r->public.workspace) + ph_arena_size(&r->public.arena);
    if (size != r->counted)
        r->generation->size += size - r->counted;
    r->counted = size;
    return r->generation->size > r->cache->budget;
}

void ph_close_reader(ph_reader *reader)
{
    store *r = (store *)reader;
    ph_cache *cache = r->cache;
    generation *left = r->generation;
    pthread_mutex_lock(&cache->lock);
    if (is_full(r) && cache->current == left)
        cache->current = NULL;
    r->next_idle = left->idle;
    left->idle = r;
    bool is_dead = --left->open_count == 0 && cache->current != left;
    pthread_mutex_unlock(&cache->lock);
    if (is_dead)
        free_generation(left);
}

bool ph_renew_reader(ph_reader **reader)
{
    ph_cache *cache = ((store *)*reader)->cache;
    if (!is_full((store *)*reader))
        return false;
    ph_close_reader(*reader);
    *reader = ph_open_reader(cache);
    return true;
}

static void await(ph_cache *cache, entry *e)
{
    pthread_mutex_lock(&cache->lock);
    for (e->is_awaited = true; !e->is_done;)
        pthread_cond_wait(&cache->has_result, &cache->lock);
    pthread_mutex_unlock(&cache->lock);
}

/* Returns true if it falls to the caller to compute the fact, and to publish it. */
static bool claim(ph_reader *reader, uintptr_t topic, const void *subject, entry **found)
{
    const generation *own = ((store *)reader)->generation;
    /* The members of a class are neighbours in memory, and so are their chains. */
    uint32_t hash = (uint32_t)((uintptr_t)subject / 32 +
                               ((uintptr_t)subject / 4096 * UINT64_C(0x9E3779B97F4A7C15) >> 40));
    _Atomic(entry *) *chain = &own->chains[hash % own->chain_count];
    entry *made = NULL;
    for (entry *first = *chain;;) {
        for (entry *e = first; e; e = e->next)
            if (e->subject == subject && e->topic == topic) {
                if (!e->is_done)
                    await(((store *)reader)->cache, e);
                *found = e;
                return false;
            }
        *found = made = made ? made : ph_new_uninitialized(&reader->arena, entry, 1);
        *made = (entry){subject, topic, NULL, first};
        if (atomic_compare_exchange_strong(chain, &first, made))
            return true;
    }
}

static void publish(ph_reader *reader, entry *e, const void *fact)
{
    ph_cache *cache = ((store *)reader)->cache;
    e->fact = fact;
    e->is_done = true;
    if (!e->is_awaited)
        return;
    pthread_mutex_lock(&cache->lock);
    pthread_cond_broadcast(&cache->has_result);
    pthread_mutex_unlock(&cache->lock);
}

const void *ph_cached(ph_reader *reader, ph_derive_fact *derive, const void *subject)
{
    entry *e;
    if (claim(reader, (uintptr_t)derive, subject, &e))
        publish(reader, e, derive(reader, subject));
    return e->fact;
}

typedef struct built {
    const ph_ir *ir;
    const char *fault;
} built;

const ph_ir *ph_cached_ir_with(ph_reader *reader, const ph_method *method, const ph_pi_options *pis,
                               ph_error *error)
{
    entry *e;
    if (claim(reader, pis && (pis->built_in || pis->policy_count) ? (uintptr_t)pis : 0, method, &e)) {
        ph_error why;
        built made = {ph_build_ir(reader->workspace, method, pis, &why)};
        made.fault = made.ir ? NULL : ph_copy_string(&reader->arena, ph_string_of(why.cause));
        publish(reader, e, ph_copy(&reader->arena, &made, sizeof made));
    }
    const built *found = e->fact;
    if (found->fault)
        ph_set_error(error, "%s", found->fault);
    return found->ir;
}

static const void *derive_uses(ph_reader *reader, const void *ir)
{
    ph_uses uses = ph_compute_uses(ir, &reader->arena);
    return ph_copy(&reader->arena, &uses, sizeof uses);
}

const ph_uses *ph_cached_uses(ph_reader *reader, const ph_ir *ir)
{
    return ph_cached(reader, derive_uses, ir);
}
