#include "sets.h"

enum { LEAST_CAPACITY = 4, MOST_UNINDEXED = 32 };

static size_t index_size(uint32_t capacity)
{
    return capacity > MOST_UNINDEXED ? 2 * sizeof(uint32_t) * capacity : 0;
}

/* The slot of the index that holds the member's position plus one, or else a 0. */
static uint32_t *slot_for(set_table *table, const void *member)
{
    uint32_t *index = (void *)(table->members + table->capacity);
    for (uint32_t i = (uint32_t)((uint64_t)(uintptr_t)member * 0x9E3779B97F4A7C15U >> 32);; i++) {
        uint32_t *slot = &index[i & (2 * table->capacity - 1)];
        if (!*slot || table->members[*slot - 1] == member)
            return slot;
    }
}

uint32_t ph_cg_position(pointer_set s, const void *member)
{
    set_table *table = ph_cg_table_of(s);
    if (!table)
        return s.word && s.word != member;
    if (index_size(table->capacity)) {
        uint32_t slot = *slot_for(table, member);
        return slot ? slot - 1 : table->count;
    }
    uint32_t position = 0;
    while (position < table->count && table->members[position] != member)
        position++;
    return position;
}

static set_table *new_table(set_pool *pool, uint32_t capacity)
{
    set_table **spare = &pool->spare[__builtin_ctz(capacity)];
    set_table *table = *spare;
    if (table)
        *spare = table->members[0];
    else
        table = ph_allocate(pool->arena, sizeof *table + capacity * sizeof(void *) + index_size(capacity));
    *table = (set_table){0, capacity};
    if (index_size(capacity))
        memset((void *)(table->members + capacity), 0, index_size(capacity));
    return table;
}

static void put(set_table *table, void *member)
{
    if (index_size(table->capacity))
        *slot_for(table, member) = table->count + 1;
    table->members[table->count++] = member;
}

void ph_cg_append(set_pool *pool, pointer_set *s, void *member)
{
    if (!s->word) {
        s->word = member;
        return;
    }
    set_table *table = ph_cg_table_of(*s);
    if (!table || table->count == table->capacity) {
        table = new_table(pool, table ? 2 * table->capacity : LEAST_CAPACITY);
        for (uint32_t i = 0, count = ph_cg_size(*s); i < count; i++)
            put(table, ph_cg_member(*s, i));
        ph_cg_clear(pool, s);
        s->word = (char *)table + 1;
    }
    put(table, member);
}

bool ph_cg_insert(set_pool *pool, pointer_set *s, void *member)
{
    bool is_new = ph_cg_position(*s, member) == ph_cg_size(*s);
    if (is_new)
        ph_cg_append(pool, s, member);
    return is_new;
}

void ph_cg_clear(set_pool *pool, pointer_set *s)
{
    set_table *table = ph_cg_table_of(*s);
    if (table) {
        set_table **spare = &pool->spare[__builtin_ctz(table->capacity)];
        table->members[0] = *spare;
        *spare = table;
    }
    s->word = NULL;
}
