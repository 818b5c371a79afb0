/* Open addressing with linear probing. A dictionary is a map whose key words are a string's address and
 * length, compared by content. */
#include <phial/map.h>

typedef struct ph_map_entry {
    uint64_t hash; /* never 0 in an entry that is in use */
    union {
        uintptr_t first;
        const char *chars;
    };
    uintptr_t second;
    void *value;
} entry;

static entry pair_key(uintptr_t first, uintptr_t second)
{
    uint64_t hash = ((uint64_t)first * 0x9E3779B97F4A7C15U + second) * 0xD6E8FEB86659FD93U;
    return (entry){.hash = hash | 1, .first = first, .second = second};
}

static entry string_key(ph_string key)
{
    return (entry){.hash = ph_hash(key.chars, key.length) | 1, .chars = key.chars, .second = key.length};
}

static inline entry *probe(const ph_map *map, entry key, bool by_content)
{
    for (uint32_t i = (uint32_t)(key.hash >> 32);; i++) {
        entry *e = &map->entries[i & (map->capacity - 1)];
        if (!e->hash)
            return e;
        if (e->hash == key.hash && e->second == key.second &&
            (by_content ? !key.second || memcmp(e->chars, key.chars, key.second) == 0
                        : e->first == key.first))
            return e;
    }
}

static void make_room(ph_arena *arena, ph_map *map, uint32_t count)
{
    ph_map old = *map;
    map->capacity = PH_MAX(old.capacity, 8);
    while (count > map->capacity / 4 * 3)
        map->capacity *= 2;
    map->entries = ph_new(arena, entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].hash)
            *probe(map, old.entries[i], false) = old.entries[i];
}

static inline void **slot(ph_arena *arena, ph_map *map, entry key, bool by_content)
{
    if (map->count >= map->capacity / 4 * 3)
        make_room(arena, map, map->count + 1);
    entry *e = probe(map, key, by_content);
    if (!e->hash) {
        *e = key;
        map->count++;
    }
    return &e->value;
}

void *ph_map_get(const ph_map *map, uintptr_t first, uintptr_t second)
{
    return map->count ? probe(map, pair_key(first, second), false)->value : NULL;
}

void **ph_map_slot(ph_arena *arena, ph_map *map, uintptr_t first, uintptr_t second)
{
    return slot(arena, map, pair_key(first, second), false);
}

ph_dictionary ph_dictionary_with_room(ph_arena *arena, uint32_t count)
{
    ph_dictionary dictionary = {0};
    make_room(arena, &dictionary.map, count);
    return dictionary;
}

void *ph_dictionary_get(const ph_dictionary *dictionary, ph_string key)
{
    return dictionary->map.count ? probe(&dictionary->map, string_key(key), true)->value : NULL;
}

void **ph_dictionary_slot(ph_arena *arena, ph_dictionary *dictionary, ph_string key)
{
    return slot(arena, &dictionary->map, string_key(key), true);
}
