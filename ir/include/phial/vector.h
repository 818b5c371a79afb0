/* Growing arrays in an arena. A zeroed vector is empty. Growing moves the items. */
#ifndef PHIAL_VECTOR_H
#define PHIAL_VECTOR_H

#include <phial/arena.h>
#include <stdlib.h>

PH_BEGIN_API

#define PH_VECTOR(type)                                                                                      \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

/* Makes room for `extra` more items. */
#define ph_reserve(arena, vector, extra)                                                                     \
    (PH_UNLIKELY((vector)->capacity - (vector)->count < (extra))                                             \
         ? (void)((vector)->items = (__typeof__((vector)->items))ph_vector_grow(                             \
                      arena, (vector)->items, sizeof *(vector)->items, (vector)->count, extra,               \
                      &(vector)->capacity))                                                                  \
         : (void)0)

/* Appends an item, whose expression must not read or change the vector. */
#define ph_push(arena, vector, ...)                                                                          \
    (ph_reserve(arena, vector, 1), (void)((vector)->items[(vector)->count++] = (__VA_ARGS__)))

/* The last item of a vector that is not empty; ph_pop also removes it. */
#define ph_last(vector) ((vector)->items[(vector)->count - 1])
#define ph_pop(vector) ((vector)->items[--(vector)->count])

/* Loops with `item` pointing to each item of anything that has `items` and `count`. */
#define ph_each(item, vector)                                                                                \
    for (__typeof__(*(vector)->items) *item = (vector)->items;                                               \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

/* Sorts the items as qsort does, which may not be given the NULL of an empty vector. */
#define ph_sort_items(vector, compare)                                                                       \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

/* Whether a list of pointers has this one. It takes linear time. */
#define ph_contains(vector, pointer) ph_has_pointer((vector)->items, (vector)->count, pointer)

/* The untyped form of ph_contains. */
static inline bool ph_has_pointer(const void *items, uint32_t count, const void *pointer)
{
    for (uint32_t i = 0; i < count; i++)
        if (memcmp((const char *)items + i * sizeof pointer, &pointer, sizeof pointer) == 0)
            return true;
    return false;
}

/* The slow half of ph_reserve. */
void *ph_vector_grow(ph_arena *arena, const void *items, size_t item_size, uint32_t count, size_t extra,
                     uint32_t *capacity) __attribute__((returns_nonnull));

PH_END_API
#endif
