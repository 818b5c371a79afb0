/* Each thread iterates with a work list of its own, so a long chain of calls takes no stack. The least fixed
 * point is the same whoever finds it, and only that is shared. */
#include "memo.h"

#include <phial/class_index.h>
#include <phial/summaries.h>
#include <string.h>

/* A method, or the targets that many calls share, whose summary is the union of theirs. */
typedef struct node {
    const void *subject; /* the method, or the targets' items */
    ph_methods targets;
    uint32_t number; /* in the order in which nodes were met */
    PH_VECTOR(const void *) items;
    PH_VECTOR(struct node *) readers;
    bool is_pending;
} node;

struct ph_summarizer {
    const ph_summary_kind *kind;
    ph_context *cx;
    ph_arena *arena;
    ph_map nodes, pairs; /* a pair is a node, and one of its items or readers */
    PH_VECTOR(node *) all;
    PH_VECTOR(node *) pending; /* those to evaluate again */
    node *current;
};

int ph_compare_types(const void *a, const void *b)
{
    return ph_order_of_types(*(const ph_type *const *)a, *(const ph_type *const *)b);
}

static ph_summary read_node(ph_summarizer *s, const void *subject, ph_methods targets)
{
    node *n = ph_map_get(&s->nodes, (uintptr_t)subject, 0);
    const ph_memo_list *final = n ? NULL : ph_find_memo(s->cx, subject, s->kind);
    if (final)
        return (ph_summary){final->items, final->count};
    if (!n) {
        n = ph_map_ensure(s->arena, &s->nodes, (uintptr_t)subject, 0, sizeof *n);
        *n = (node){subject, targets, s->all.count, .is_pending = true};
        ph_push(s->arena, &s->all, n);
    }
    if (s->current && ph_map_add(s->arena, &s->pairs, (uintptr_t)n, (uintptr_t)s->current))
        ph_push(s->arena, &n->readers, s->current);
    return (ph_summary){n->items.items, n->items.count};
}

ph_summary ph_summary_so_far(ph_summarizer *s, const ph_method *method)
{
    return read_node(s, method, (ph_methods){0});
}

ph_summary ph_summary_of_call(ph_context *cx, ph_summarizer *s, ph_value call)
{
    const ph_method_ref *ref = ph_callee(ph_ir_of(cx), call);
    /* An array's clone resolves to that of Object, but it is the JVM's own and throws nothing checked. */
    if (!ref || (ref->owner->dimensions && !strcmp(ref->name, "clone")))
        return (ph_summary){0};
    ph_methods targets = ph_targets_by_hierarchy(cx, ph_ir_of(cx), call);
    if (!targets.count)
        ph_give_up(cx, "a call does not resolve");
    return targets.count == 1 ? ph_summary_so_far(s, targets.items[0]) : read_node(s, targets.items, targets);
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

static void evaluate(ph_context *cx, ph_summarizer *s, ph_visitor *visitor, node *n)
{
    uint32_t before = n->items.count;
    s->current = n;
    n->is_pending = false;
    if (!n->targets.count && !ph_visit_method(visitor, n->subject, summarize, s, NULL))
        s->kind->assume(cx, n->subject, s);
    ph_each(target, &n->targets) {
        ph_summary part = ph_summary_so_far(s, *target);
        ph_each(item, &part)
            ph_add_to_summary(s, *item);
    }
    for (uint32_t i = 0; n->items.count > before && i < n->readers.count; i++) {
        if (!n->readers.items[i]->is_pending)
            ph_push(s->arena, &s->pending, n->readers.items[i]);
        n->readers.items[i]->is_pending = true;
    }
}

static int by_number_downward(const void *a, const void *b)
{
    return (int)(*(node *const *)b)->number - (int)(*(node *const *)a)->number;
}

ph_summary ph_need_summary(ph_context *cx, const ph_summary_kind *kind, const ph_method *method)
{
    ph_summarizer s = {kind, cx, ph_arena_of(cx)};
    bool is_new;
    ph_visitor **visitor = ph_recall(cx, __func__, kind, sizeof(void *), &is_new);
    if (is_new)
        *visitor = ph_new_visitor(cx);
    ph_summary_so_far(&s, method);
    /* Each round takes callees, which were met later, before their callers, so that few rounds are needed. */
    for (uint32_t met = 0; met < s.all.count || s.pending.count;) {
        while (met < s.all.count)
            evaluate(cx, &s, *visitor, s.all.items[met++]);
        ph_sort_items(&s.pending, by_number_downward);
        node **round = s.pending.items;
        uint32_t count = s.pending.count;
        memset(&s.pending, 0, sizeof s.pending);
        for (uint32_t i = 0; i < count; i++)
            evaluate(cx, &s, *visitor, round[i]);
    }
    ph_each(n, &s.all) {
        ph_sort_items(&(*n)->items, kind->compare);
        ph_store_memo(cx, (*n)->subject, kind, (ph_memo_list){(*n)->items.items, (*n)->items.count},
                      sizeof(void *));
    }
    const ph_memo_list *final = ph_find_memo(cx, method, kind);
    return (ph_summary){final->items, final->count};
}
