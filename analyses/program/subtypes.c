#include "memo.h"

#include <phial/class_index.h>
#include <phial/parallel.h>
#include <phial/resolution.h>

/* One of the classes, or a supertype of one. */
typedef struct node {
    uint32_t number; /* one more than its index among the classes, or 0 */
    PH_VECTOR(const struct node *) children;
} node;

struct ph_subtypes {
    ph_classes classes;
    ph_map nodes; /* by type */
};

const ph_subtypes *ph_index_subtypes(ph_classes classes, ph_arena *arena)
{
    ph_subtypes *index = ph_copy(arena, &(ph_subtypes){classes}, sizeof *index);
    PH_VECTOR(const ph_class *) met = {0};
    ph_each(class_, &classes) {
        ph_push(arena, &met, *class_);
        ((node *)ph_map_ensure(arena, &index->nodes, (uintptr_t)(*class_)->type, 0, sizeof(node)))->number =
            met.count;
    }
    for (uint32_t next = 0; next < met.count; next++) {
        const ph_class *class_ = met.items[next];
        for (uint32_t i = !class_->superclass; i <= class_->interface_count; i++) {
            const ph_class *parent = i ? class_->interfaces[i - 1] : class_->superclass;
            node *above = ph_map_ensure(arena, &index->nodes, (uintptr_t)parent->type, 0, sizeof(node));
            if (!above->number && !above->children.count)
                ph_push(arena, &met, parent);
            ph_push(arena, &above->children, ph_map_get(&index->nodes, (uintptr_t)class_->type, 0));
        }
    }
    return index;
}

static int by_number(const void *a, const void *b)
{
    return (int)(*(const node *const *)a)->number - (int)(*(const node *const *)b)->number;
}

ph_classes ph_classes_below(const ph_subtypes *subtypes, const ph_type *type, ph_arena *arena)
{
    PH_VECTOR(const node *) met = {0};
    ph_map is_met = {0};
    const node *top = ph_map_get(&subtypes->nodes, (uintptr_t)type, 0);
    if (!top)
        return (ph_classes){0};
    ph_push(arena, &met, top);
    for (uint32_t next = 0; next < met.count; next++)
        ph_each(child, &met.items[next]->children)
            if (*child != top && ph_map_add(arena, &is_met, (uintptr_t)*child, 0))
                ph_push(arena, &met, *child);
    ph_sort_items(&met, by_number);
    PH_VECTOR(const ph_class *) below = {0};
    ph_each(one, &met)
        if ((*one)->number)
            ph_push(arena, &below, subtypes->classes.items[(*one)->number - 1]);
    return (ph_classes){below.items, below.count};
}

const ph_class *ph_class_defined_by(ph_program *program, const ph_input_class *file)
{
    const ph_type *type = ph_type_of_input(program, file);
    const ph_class *class_ = type ? ph_load_if_present(program, type) : NULL;
    return class_ && class_->entry == file->entry ? class_ : NULL;
}

typedef struct loading {
    ph_program *program;
    ph_input_classes files;
    const ph_class **classes; /* by file */
} loading;

static bool load_one(void *user, unsigned worker, size_t index)
{
    loading *l = user;
    l->classes[index] = ph_class_defined_by(l->program, &l->files.items[index]);
    return true;
}

ph_classes ph_load_classes(ph_program *program, ph_input_classes files, unsigned threads, ph_arena *arena)
{
    loading l = {program, files, ph_new(arena, const ph_class *, files.count)};
    ph_parallel_for(threads, files.count, load_one, &l);
    uint32_t count = 0;
    for (size_t i = 0; i < files.count; i++)
        if (l.classes[i])
            l.classes[count++] = l.classes[i];
    return (ph_classes){l.classes, count};
}

static const void *compute(ph_context *cx)
{
    const ph_type_vector *types = &ph_need_class_index(cx)->classes;
    const ph_class **classes = ph_new(ph_arena_of(cx), const ph_class *, types->count);
    for (uint32_t i = 0; i < types->count; i++)
        classes[i] = ph_load(ph_program_of(cx), types->items[i], PH_HIERARCHY);
    return ph_index_subtypes((ph_classes){classes, types->count}, ph_arena_of(cx));
}

const ph_subtypes *ph_need_subtypes(ph_context *cx)
{
    static const ph_pass pass = {"subtypes", .compute_program = compute};
    return ph_need_program(cx, &pass);
}

/* Whether its superclass is a receiver too, and has the same target. Skipping it saves a walk up the
 * hierarchy. */
static bool selects_as_superclass(ph_context *cx, const ph_class *receiver, const ph_method_ref *ref,
                                  const ph_method *resolved)
{
    if (ref->owner_is_interface || resolved->owner->flags & PH_ACC_INTERFACE || receiver->type == ref->owner)
        return false;
    const node *above = ph_map_get(&ph_need_subtypes(cx)->nodes, (uintptr_t)receiver->superclass->type, 0);
    return above->number && !ph_declared_method(ph_program_of(cx), receiver, ref->name, NULL);
}

static ph_methods select_targets(ph_context *cx, const ph_method_ref *ref, const ph_method *resolved)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_methods targets = {0};
    ph_push(arena, &targets, resolved);
    ph_map listed = {0};
    ph_classes receivers = ph_classes_below(ph_need_subtypes(cx), ref->owner, arena);
    ph_each(receiver, &receivers) {
        if ((*receiver)->flags & PH_ACC_INTERFACE || selects_as_superclass(cx, *receiver, ref, resolved))
            continue;
        const ph_method *target =
            ph_select_virtual(ph_program_of(cx), ref, resolved, (*receiver)->type, arena).method;
        if (target && target != resolved && ph_map_add(arena, &listed, (uintptr_t)target, 0))
            ph_push(arena, &targets, target);
    }
    return targets;
}

static ph_methods cached_targets(ph_context *cx, const ph_method_ref *ref, const ph_method *resolved)
{
    const ph_memo_list *known = ph_find_memo(cx, ref->owner, resolved);
    if (!known) {
        ph_methods targets = select_targets(cx, ref, resolved);
        known = ph_store_memo(cx, ref->owner, resolved, (ph_memo_list){targets.items, targets.count},
                              sizeof(void *));
    }
    return (ph_methods){known->items, known->count};
}

ph_methods ph_targets_by_hierarchy(ph_context *cx, const ph_ir *ir, ph_value call)
{
    ph_program *program = ph_program_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    const ph_method_ref *ref = ph_callee(ir, call);
    const ph_method *resolved = ref ? ph_resolve_method(program, ref, arena).method : NULL;
    if (resolved && ph_op(ir, call) == PH_INVOKESPECIAL && resolved->name[0] != '<')
        resolved = ph_select_special(program, ref, resolved, ph_method_of(ir, call)->owner, arena).method;
    if (resolved && !ph_is_bound(resolved) && ph_op(ir, call) != PH_INVOKESPECIAL)
        return cached_targets(cx, ref, resolved);
    ph_methods targets = {0};
    if (resolved)
        ph_push(arena, &targets, resolved);
    return targets;
}
