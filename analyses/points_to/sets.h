/* Sets of pointers that keep the order in which they were filled. A graph has millions, and most have one
 * member or none, so a set is a single word until it gets a second. A zeroed set is empty.
 */
#ifndef PHIAL_ANALYSES_POINTS_TO_SETS_H
#define PHIAL_ANALYSES_POINTS_TO_SETS_H

#include <phial/arena.h>

typedef struct pointer_set {
    void *word; /* NULL, the only member, or one byte past the start of a table */
} pointer_set;

/* A large one is followed by a hash index of its members. */
typedef struct set_table {
    uint32_t count, capacity;
    void *members[];
} set_table;

/* Keeps the tables that sets have outgrown or given up, for other sets. */
typedef struct set_pool {
    ph_arena *arena;
    set_table *spare[32]; /* by the logarithm of their capacity, and linked through their first members */
} set_pool;

static inline set_table *ph_cg_table_of(pointer_set s)
{
    return (uintptr_t)s.word & 1 ? (void *)((char *)s.word - 1) : NULL;
}

static inline uint32_t ph_cg_size(pointer_set s)
{
    return ph_cg_table_of(s) ? ph_cg_table_of(s)->count : s.word != NULL;
}

static inline void *ph_cg_member(pointer_set s, uint32_t position)
{
    return ph_cg_table_of(s) ? ph_cg_table_of(s)->members[position] : s.word;
}

/* Loops over the positions. The set may grow meanwhile. */
#define ph_cg_each(position, s) for (uint32_t position = 0; (position) < ph_cg_size(s); (position)++)

/* The size of the set if this is no member. */
uint32_t ph_cg_position(pointer_set s, const void *member);
/* For what is not yet a member. */
void ph_cg_append(set_pool *pool, pointer_set *s, void *member);
/* Returns whether the member is new. */
bool ph_cg_insert(set_pool *pool, pointer_set *s, void *member);
void ph_cg_clear(set_pool *pool, pointer_set *s);

#endif
