/* Arenas: memory that is taken by moving a pointer and given back all at once.
 *
 * A zeroed ph_arena is ready to use. An arena belongs to one thread at a time. Allocation never returns NULL.
 */
#ifndef PHIAL_ARENA_H
#define PHIAL_ARENA_H

#include <phial/base.h>

PH_BEGIN_API

/* Where arenas get their chunks. Both functions must be thread-safe. `allocate` must not return NULL: it
 * decides what running out of memory means. Without an allocator, arenas use malloc and abort if it fails. */
typedef struct ph_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *chunk, size_t size);
    void *user;
} ph_allocator;

typedef struct ph_arena {
    char *next, *end;
    struct ph_chunk *used, *spare;
    const ph_allocator *allocator;
} ph_arena;

/* A point in an arena's life to which it can be rewound. */
typedef struct ph_mark {
    struct ph_chunk *chunk;
    char *next;
} ph_mark;

/* The slow half of ph_allocate. */
void *ph_allocate_in_new_chunk(ph_arena *arena, size_t size) __attribute__((returns_nonnull));

/* Uninitialised memory, aligned to 8 bytes and owned by the arena. */
static inline void *ph_allocate(ph_arena *arena, size_t size)
{
    if (PH_UNLIKELY(size >= (size_t)((uintptr_t)arena->end - (uintptr_t)arena->next)))
        return ph_allocate_in_new_chunk(arena, size);
    char *memory = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return memory;
}

/* An array of `count` objects, zeroed or not. */
#define ph_new(arena, type, count) ((type *)ph_allocate_zeroed(arena, sizeof(type) * (size_t)(count)))
#define ph_new_uninitialized(arena, type, count) ((type *)ph_allocate(arena, sizeof(type) * (size_t)(count)))

/* The untyped form of ph_new. */
static inline void *ph_allocate_zeroed(ph_arena *arena, size_t size)
{
    return memset(ph_allocate(arena, size), 0, size);
}

/* A copy of `size` bytes, owned by the arena. */
static inline void *ph_copy(ph_arena *arena, const void *data, size_t size)
{
    void *copy = ph_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

/* A terminated copy of `string`, owned by the arena. */
char *ph_copy_string(ph_arena *arena, ph_string string);

/* Remembers the present state for ph_arena_rewind. */
static inline ph_mark ph_arena_mark(const ph_arena *arena)
{
    ph_mark mark = {arena->used, arena->next};
    return mark;
}

/* Ends the life of all that was allocated since `mark`. The arena keeps the memory for reuse. */
void ph_arena_rewind(ph_arena *arena, ph_mark mark);

/* Ends the life of everything in the arena, which keeps the memory for reuse. */
void ph_arena_reset(ph_arena *arena);

/* Gives all memory back to the allocator. The arena is then empty and may be used again. */
void ph_arena_free(ph_arena *arena);

/* The bytes in the chunks that hold live objects. Takes constant time. */
size_t ph_arena_size(const ph_arena *arena);

PH_END_API
#endif
