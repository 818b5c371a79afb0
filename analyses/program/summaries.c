/* Each thread iterates with a work list of its own, so a long chain of calls takes no stack. The least fixed
 * point is the same whoever finds it, and only that is shared. */
#include <phial/summaries.h>
#include <pthread.h>

typedef struct store {
    pthread_mutex_t lock;
    ph_arena *arena;
    ph_map summaries; /* by method and kind */
} store;

typedef struct node {
    const ph_method *method;
    PH_VECTOR(const void *) items;
    PH_VECTOR(struct node *) readers;
    bool is_pending;
} node;

struct ph_summarizer {
    const ph_summary_kind *kind;
    store *store;
    ph_arena *arena;
    ph_map nodes, pairs; /* a pair is a node, and one of its items or readers */
    PH_VECTOR(node *) all;
    PH_VECTOR(node *) pending;
    node *current;
};

int ph_compare_types(const void *a, const void *b)
{
    return ph_order_of_types(*(const ph_type *const *)a, *(const ph_type *const *)b);
}

static const void *new_store(ph_context *cx)
{
    return ph_copy(ph_arena_of(cx), &(store){PTHREAD_MUTEX_INITIALIZER, ph_arena_of(cx)}, sizeof(store));
}

static const ph_summary *find_final(const ph_summarizer *s, const ph_method *method)
{
    pthread_mutex_lock(&s->store->lock);
    const ph_summary *final = ph_map_get(&s->store->summaries, (uintptr_t)method, (uintptr_t)s->kind);
    pthread_mutex_unlock(&s->store->lock);
    return final;
}

static void schedule(ph_summarizer *s, node *n)
{
    if (!n->is_pending)
        ph_push(s->arena, &s->pending, n);
    n->is_pending = true;
}

ph_summary ph_summary_so_far(ph_summarizer *s, const ph_method *method)
{
    const ph_summary *final = find_final(s, method);
    if (final)
        return *final;
    node *n = ph_map_ensure(s->arena, &s->nodes, (uintptr_t)method, 0, sizeof *n);
    if (!n->method) {
        n->method = method;
        ph_push(s->arena, &s->all, n);
        schedule(s, n);
    }
    if (s->current && ph_map_add(s->arena, &s->pairs, (uintptr_t)n, (uintptr_t)s->current))
        ph_push(s->arena, &n->readers, s->current);
    return (ph_summary){n->items.items, n->items.count};
}

void ph_add_to_summary(ph_summarizer *s, const void *item)
{
    if (ph_map_add(s->arena, &s->pairs, (uintptr_t)s->current, (uintptr_t)item))
        ph_push(s->arena, &s->current->items, item);
}

static void summarize(ph_context *cx, void *s)
{
    ((ph_summarizer *)s)->kind->summarize(cx, ph_ir_of(cx), s);
}

static void publish(const ph_summarizer *s, node *n)
{
    ph_sort_items(&n->items, s->kind->compare);
    pthread_mutex_lock(&s->store->lock);
    void **slot =
        ph_map_slot(s->store->arena, &s->store->summaries, (uintptr_t)n->method, (uintptr_t)s->kind);
    if (!*slot) {
        ph_summary final = {ph_copy(s->store->arena, n->items.items, n->items.count * sizeof(void *)),
                            n->items.count};
        *slot = ph_copy(s->store->arena, &final, sizeof final);
    }
    pthread_mutex_unlock(&s->store->lock);
}

ph_summary ph_need_summary(ph_context *cx, const ph_summary_kind *kind, const ph_method *method)
{
    static const ph_pass pass = {"summaries", .compute_program = new_store};
    ph_summarizer s = {kind, (store *)ph_need_program(cx, &pass), ph_arena_of(cx)};
    bool is_new;
    ph_visitor **visitor = ph_recall(cx, __func__, kind, sizeof(void *), &is_new);
    if (is_new)
        *visitor = ph_new_visitor(cx);
    for (ph_summary_so_far(&s, method); s.pending.count;) {
        node *n = s.current = ph_pop(&s.pending);
        uint32_t before = n->items.count;
        n->is_pending = false;
        if (!ph_visit_method(*visitor, n->method, summarize, &s, NULL))
            kind->assume(cx, n->method, &s);
        for (uint32_t i = 0; n->items.count > before && i < n->readers.count; i++)
            schedule(&s, n->readers.items[i]);
    }
    ph_each(n, &s.all)
        publish(&s, *n);
    return *find_final(&s, method);
}
