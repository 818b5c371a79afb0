#include <phial/arena.h>
#include <phial/vector.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Under AddressSanitizer each object is a chunk of its own, freed as soon as its life ends, so that overflows
 * and stale pointers are caught. */
#if defined(__has_feature)
#define ONE_OBJECT_PER_CHUNK __has_feature(address_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define ONE_OBJECT_PER_CHUNK 1
#else
#define ONE_OBJECT_PER_CHUNK 0
#endif

enum { PAGE = 4 << 10, SMALLEST_CHUNK = PAGE, LARGEST_CHUNK = 2 << 20, LARGE_ARENA = 16 << 20 };

typedef struct ph_chunk {
    struct ph_chunk *previous;
    size_t size;  /* with this header */
    size_t total; /* of this chunk and all before it */
} chunk;

static chunk *acquire(const ph_arena *arena, size_t size)
{
    const ph_allocator *allocator = arena->allocator;
    chunk *fresh = allocator ? allocator->allocate(allocator->user, size) : malloc(size);
    if (!fresh)
        abort();
    /* An arena that has grown this far will fill the chunk, and one call is cheaper than a fault for each
     * page. */
    if (size == LARGEST_CHUNK && ph_arena_size(arena) >= LARGE_ARENA)
        madvise((char *)fresh - (uintptr_t)fresh % PAGE, size, MADV_POPULATE_WRITE);
    fresh->size = size;
    return fresh;
}

static void release_first_spare(ph_arena *arena)
{
    chunk *old = arena->spare;
    arena->spare = old->previous;
    if (arena->allocator)
        arena->allocator->release(arena->allocator->user, old, old->size);
    else
        free(old);
}

/* Chunks double, so that a small arena stays small and a large one seldom calls the allocator. */
static size_t next_chunk_size(const ph_arena *arena, size_t needed)
{
    size_t size = SMALLEST_CHUNK;
    while (size < LARGEST_CHUNK && (size < needed || size < ph_arena_size(arena)))
        size *= 2;
    return ONE_OBJECT_PER_CHUNK ? needed : PH_MAX(size, (needed + 7) & ~(size_t)7);
}

static char *end_of(chunk *c)
{
    return (char *)c + c->size;
}

void *ph_allocate_in_new_chunk(ph_arena *arena, size_t size)
{
    size_t needed = sizeof(chunk) + size;
    while (arena->spare && arena->spare->size < needed)
        release_first_spare(arena);

    chunk *next = arena->spare;
    if (next)
        arena->spare = next->previous;
    else
        next = acquire(arena, next_chunk_size(arena, needed));
    next->total = ph_arena_size(arena) + next->size;
    next->previous = arena->used;
    arena->used = next;
    arena->end = end_of(next);
    arena->next = (char *)next + PH_MIN((needed + 7) & ~(size_t)7, next->size);
    return next + 1;
}

void ph_arena_rewind(ph_arena *arena, ph_mark mark)
{
    while (arena->used != mark.chunk) {
        chunk *last = arena->used;
        arena->used = last->previous;
        last->previous = arena->spare;
        arena->spare = last;
        if (ONE_OBJECT_PER_CHUNK)
            release_first_spare(arena);
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? end_of(mark.chunk) : NULL;
}

void ph_arena_reset(ph_arena *arena)
{
    ph_arena_rewind(arena, (ph_mark){0});
}

void ph_arena_free(ph_arena *arena)
{
    ph_arena_reset(arena);
    while (arena->spare)
        release_first_spare(arena);
}

size_t ph_arena_size(const ph_arena *arena)
{
    return arena->used ? arena->used->total : 0;
}

char *ph_copy_string(ph_arena *arena, ph_string string)
{
    char *copy = ph_allocate(arena, string.length + 1);
    if (string.length)
        memcpy(copy, string.chars, string.length);
    copy[string.length] = '\0';
    return copy;
}

void *ph_vector_grow(ph_arena *arena, const void *items, size_t item_size, uint32_t count, size_t extra,
                     uint32_t *capacity)
{
    size_t wanted = PH_MAX(PH_MAX(count + extra, (size_t)*capacity * 2), 8);
    if (wanted > UINT32_MAX)
        abort();
    void *grown = ph_allocate(arena, wanted * item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    *capacity = (uint32_t)wanted;
    return grown;
}
