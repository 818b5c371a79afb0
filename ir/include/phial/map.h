/* Hash tables in an arena. A zeroed table is empty.
 *
 * They cannot be iterated, since their order would depend on addresses. A key whose value is NULL is absent.
 */
#ifndef PHIAL_MAP_H
#define PHIAL_MAP_H

#include <phial/arena.h>

PH_BEGIN_API

/* From a pair of words, such as two pointers or a pointer and an index, to a pointer. */
typedef struct ph_map {
    struct ph_map_entry *entries;
    uint32_t count, capacity;
} ph_map;

/* The value under the key, or NULL. */
void *ph_map_get(const ph_map *map, uintptr_t first, uintptr_t second);

/* The place of the value under the key, holding NULL if the key is new. Valid until the next call. */
void **ph_map_slot(ph_arena *arena, ph_map *map, uintptr_t first, uintptr_t second);

/* For a map that is a set of keys: adds one, and returns whether it is new. */
static inline bool ph_map_add(ph_arena *arena, ph_map *map, uintptr_t first, uintptr_t second)
{
    void **slot = ph_map_slot(arena, map, first, second);
    bool is_new = !*slot;
    *slot = slot;
    return is_new;
}

/* The value under the key. For a new key, that is `size` zeroed bytes of the arena. */
static inline void *ph_map_ensure(ph_arena *arena, ph_map *map, uintptr_t first, uintptr_t second,
                                  size_t size)
{
    void **slot = ph_map_slot(arena, map, first, second);
    return *slot ? *slot : (*slot = ph_allocate_zeroed(arena, size));
}

/* From a string to a pointer. It borrows the keys' bytes. */
typedef struct ph_dictionary {
    ph_map map;
} ph_dictionary;

/* An empty one that takes `count` keys without growing, which would leave its old entries in the arena. */
ph_dictionary ph_dictionary_with_room(ph_arena *arena, uint32_t count);

/* As ph_map_get and ph_map_slot. */
void *ph_dictionary_get(const ph_dictionary *dictionary, ph_string key);
void **ph_dictionary_slot(ph_arena *arena, ph_dictionary *dictionary, ph_string key);

/* As ph_map_add. */
static inline bool ph_dictionary_add(ph_arena *arena, ph_dictionary *dictionary, ph_string key)
{
    void **slot = ph_dictionary_slot(arena, dictionary, key);
    bool is_new = !*slot;
    *slot = slot;
    return is_new;
}

PH_END_API
#endif
