#include "interner.h"

typedef struct entry {
    uint32_t hash, length;
    char chars[];
} entry;

typedef struct ph_interner_table {
    size_t capacity;
    _Atomic(entry *) slots[];
} table;

void ph_interner_init(ph_interner *interner, const ph_allocator *allocator, size_t payload_size,
                      ph_definer *define, void *user)
{
    *interner = (ph_interner){payload_size, define, user};
    for (int i = 0; i < PH_INTERNER_SHARDS; i++) {
        pthread_mutex_init(&interner->shards[i].lock, NULL);
        interner->shards[i].arena.allocator = allocator;
    }
}

void ph_interner_free(ph_interner *interner)
{
    for (int i = 0; i < PH_INTERNER_SHARDS; i++) {
        pthread_mutex_destroy(&interner->shards[i].lock);
        ph_arena_free(&interner->shards[i].arena);
    }
}

size_t ph_interner_size(const ph_interner *interner)
{
    size_t size = 0;
    for (int i = 0; i < PH_INTERNER_SHARDS; i++)
        size += ph_arena_size(&interner->shards[i].arena);
    return size;
}

const char *ph_interner_key(const ph_interner *interner, const void *payload)
{
    return (const char *)payload + interner->payload_size + sizeof(entry);
}

static inline entry *find(table *t, ph_string key, uint32_t hash)
{
    for (size_t i = hash; t; i++) {
        entry *e = atomic_load_explicit(&t->slots[i & (t->capacity - 1)], memory_order_acquire);
        if (!e || (e->hash == hash && ph_string_equals((ph_string){e->chars, e->length}, key)))
            return e;
    }
    return NULL;
}

static void place(table *t, entry *e)
{
    size_t i = e->hash;
    while (atomic_load_explicit(&t->slots[i & (t->capacity - 1)], memory_order_relaxed))
        i++;
    atomic_store_explicit(&t->slots[i & (t->capacity - 1)], e, memory_order_release);
}

static table *grown(ph_arena *arena, table *old)
{
    size_t capacity = old ? old->capacity * 4 : 16;
    table *t = ph_allocate_zeroed(arena, sizeof *t + capacity * sizeof t->slots[0]);
    t->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        entry *e = atomic_load_explicit(&old->slots[i], memory_order_relaxed);
        if (e)
            place(t, e);
    }
    return t;
}

static entry *define(ph_interner *interner, ph_arena *arena, ph_string key, uint32_t hash)
{
    ph_mark mark = ph_arena_mark(arena);
    char *payload = ph_allocate_zeroed(arena, interner->payload_size + sizeof(entry) + key.length + 1);
    entry *e = (entry *)(void *)(payload + interner->payload_size);
    e->hash = hash;
    e->length = (uint32_t)key.length;
    if (key.length)
        memcpy(e->chars, key.chars, key.length);
    if (interner->define(interner->user, arena, (ph_string){e->chars, key.length}, payload))
        return e;
    ph_arena_rewind(arena, mark);
    return NULL;
}

static entry *add(ph_interner *interner, size_t shard_index, ph_string key, uint32_t hash)
{
    struct ph_interner_shard *shard = &interner->shards[shard_index];
    pthread_mutex_lock(&shard->lock);
    table *t = atomic_load_explicit(&interner->tables[shard_index], memory_order_relaxed);
    entry *e = find(t, key, hash);
    if (!e && (e = define(interner, &shard->arena, key, hash))) {
        if (!t || shard->count >= t->capacity / 2) {
            t = grown(&shard->arena, t);
            atomic_store_explicit(&interner->tables[shard_index], t, memory_order_release);
        }
        place(t, e);
        shard->count++;
    }
    pthread_mutex_unlock(&shard->lock);
    return e;
}

static size_t shard_of(const ph_probe *probe)
{
    return (probe->hash >> 32) % PH_INTERNER_SHARDS;
}

static table *table_of(const ph_probe *probe)
{
    return atomic_load_explicit(&probe->interner->tables[shard_of(probe)], memory_order_acquire);
}

ph_probe ph_begin_probe(ph_interner *interner, ph_string key)
{
    ph_probe probe = {interner, key, ph_hash(key.chars, key.length)};
    const table *t = table_of(&probe);
    if (t)
        __builtin_prefetch(&t->slots[probe.hash & (t->capacity - 1)]);
    return probe;
}

void ph_advance_probe(const ph_probe *probe)
{
    table *t = table_of(probe);
    const char *e = t ? (const char *)atomic_load_explicit(&t->slots[probe->hash & (t->capacity - 1)],
                                                           memory_order_relaxed)
                      : NULL;
    if (!e)
        return;
    __builtin_prefetch(e - probe->interner->payload_size);
    __builtin_prefetch(e);
    __builtin_prefetch(e + sizeof(entry) + probe->key.length);
}

void *ph_end_probe(const ph_probe *probe)
{
    entry *e = find(table_of(probe), probe->key, (uint32_t)probe->hash);
    if (!e)
        e = add(probe->interner, shard_of(probe), probe->key, (uint32_t)probe->hash);
    return e ? (char *)e - probe->interner->payload_size : NULL;
}

void *ph_interner_get(ph_interner *interner, ph_string key)
{
    return ph_end_probe(&(ph_probe){interner, key, ph_hash(key.chars, key.length)});
}
