/* A radix sort from the first byte on. No worker can start until the list is sorted, and qsort spends its
 * time comparing the same long package names again and again. */
#include "sort.h"

#include <phial/vector.h>

enum { SMALLEST_SPLIT = 16, BUCKETS = 257 };

/* Classes whose names agree in their first `depth` bytes. */
typedef struct run {
    ph_input_class *items;
    uint32_t count;
    size_t depth;
} run;

typedef struct sorter {
    ph_arena *arena;
    PH_VECTOR(run) pending;
    ph_input_class *copy;
    uint16_t *buckets; /* of each class in the copy */
} sorter;

/* Bucket 0 is for a name that has ended. */
static uint16_t bucket_of(ph_string name, size_t depth)
{
    return depth < name.length ? (uint16_t)((uint8_t)name.chars[depth] + 1) : 0;
}

/* Where two names that agree before `from` first differ, or `limit`, which `a` reaches. */
static size_t mismatch(ph_string a, ph_string b, size_t from, size_t limit)
{
    limit = PH_MIN(limit, b.length);
    while (from < limit && a.chars[from] == b.chars[from])
        from++;
    return from;
}

static bool precedes(ph_string a, ph_string b, size_t depth)
{
    int order = memcmp(a.chars + depth, b.chars + depth, PH_MIN(a.length, b.length) - depth);
    return order ? order < 0 : a.length < b.length;
}

static void sort_by_insertion(run r)
{
    for (uint32_t i = 1; i < r.count; i++) {
        ph_input_class item = r.items[i];
        uint32_t at = i;
        for (; at > 0 && precedes(item.name, r.items[at - 1].name, r.depth); at--)
            r.items[at] = r.items[at - 1];
        r.items[at] = item;
    }
}

static void split(sorter *s, run r)
{
    size_t depth = r.items[0].name.length;
    for (uint32_t i = 1; i < r.count && depth > r.depth; i++)
        depth = mismatch(r.items[0].name, r.items[i].name, r.depth, depth);

    uint32_t places[BUCKETS] = {0};
    for (uint32_t i = 0; i < r.count; i++) {
        s->copy[i] = r.items[i];
        s->buckets[i] = bucket_of(r.items[i].name, depth);
        places[s->buckets[i]]++;
    }
    for (uint32_t bucket = 0, start = 0; start < r.count; bucket++) {
        uint32_t count = places[bucket];
        if (bucket > 0 && count > 1)
            ph_push(s->arena, &s->pending, (run){r.items + start, count, depth + 1});
        places[bucket] = start;
        start += count;
    }
    for (uint32_t i = 0; i < r.count; i++)
        r.items[places[s->buckets[i]]++] = s->copy[i];
}

void ph_sort_classes(ph_input_class *classes, uint32_t count, ph_arena *scratch)
{
    sorter s = {.arena = scratch,
                .copy = ph_new_uninitialized(scratch, ph_input_class, count),
                .buckets = ph_new_uninitialized(scratch, uint16_t, count)};
    ph_push(scratch, &s.pending, (run){classes, count, 0});
    while (s.pending.count) {
        run r = ph_pop(&s.pending);
        if (r.count < SMALLEST_SPLIT)
            sort_by_insertion(r);
        else
            split(&s, r);
    }
}
