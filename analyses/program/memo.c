#include "memo.h"

#include <pthread.h>

typedef struct table {
    pthread_mutex_t lock;
    ph_arena *arena;
    ph_map lists;
} table;

static const void *new_table(ph_context *cx)
{
    return ph_copy(ph_arena_of(cx), &(table){PTHREAD_MUTEX_INITIALIZER, ph_arena_of(cx)}, sizeof(table));
}

static table *locked_table(ph_context *cx)
{
    static const ph_pass pass = {"memo", .compute_program = new_table};
    table *t = (table *)ph_need_program(cx, &pass);
    pthread_mutex_lock(&t->lock);
    return t;
}

const ph_memo_list *ph_find_memo(ph_context *cx, const void *a, const void *b)
{
    table *t = locked_table(cx);
    const ph_memo_list *known = ph_map_get(&t->lists, (uintptr_t)a, (uintptr_t)b);
    pthread_mutex_unlock(&t->lock);
    return known;
}

const ph_memo_list *ph_store_memo(ph_context *cx, const void *a, const void *b, ph_memo_list list,
                                  size_t item_size)
{
    table *t = locked_table(cx);
    void **slot = ph_map_slot(t->arena, &t->lists, (uintptr_t)a, (uintptr_t)b);
    if (!*slot) {
        list.items = ph_copy(t->arena, list.items, list.count * item_size);
        *slot = ph_copy(t->arena, &list, sizeof list);
    }
    const ph_memo_list *known = *slot;
    pthread_mutex_unlock(&t->lock);
    return known;
}
