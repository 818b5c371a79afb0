/* A concurrent table that keeps one copy of each key, with a payload of fixed size just before it.
 *
 * Finding a key takes no lock. Adding one locks one shard; a shard that grows leaves its old table in place
 * for readers that are still in it, and a reader that misses there looks again under the lock.
 */
#ifndef PHIAL_IR_BASE_INTERNER_H
#define PHIAL_IR_BASE_INTERNER_H

#include <phial/arena.h>
#include <pthread.h>
#include <stdatomic.h>

enum { PH_INTERNER_SHARDS = 32, PH_CACHE_LINE = 64 };

/* Fills the zeroed payload of a new key, whose lasting copy is `key`, or returns false to refuse the key. It
 * runs under the shard's lock, may allocate from the shard's arena, and may use other interners. */
typedef bool ph_definer(void *user, ph_arena *arena, ph_string key, void *payload);

typedef struct ph_interner {
    size_t payload_size; /* a multiple of 8 */
    ph_definer *define;
    void *user;
    _Atomic(struct ph_interner_table *) tables[PH_INTERNER_SHARDS];
    struct ph_interner_shard {
        char padding[PH_CACHE_LINE]; /* keeps writers off the lines that others read */
        pthread_mutex_t lock;
        ph_arena arena;
        uint32_t count;
    } shards[PH_INTERNER_SHARDS];
} ph_interner;

void ph_interner_init(ph_interner *interner, const ph_allocator *allocator, size_t payload_size,
                      ph_definer *define, void *user);
void ph_interner_free(ph_interner *interner);
size_t ph_interner_size(const ph_interner *interner);

/* The key's payload, or NULL if the key was refused. */
void *ph_interner_get(ph_interner *interner, ph_string key);

/* The same in three steps, of which the first two only start to load what the next will read. A large table
 * is in no cache, so the waits for many keys overlap if each step is taken for all of them in turn. */
typedef struct ph_probe {
    ph_interner *interner;
    ph_string key;
    uint64_t hash;
} ph_probe;

ph_probe ph_begin_probe(ph_interner *interner, ph_string key);
void ph_advance_probe(const ph_probe *probe);
void *ph_end_probe(const ph_probe *probe);

/* The copy of the key: terminated, aligned to 8 bytes, and preceded by its length as a uint32_t. */
const char *ph_interner_key(const ph_interner *interner, const void *payload);

#endif
