#include "ancestry.h"
#include <phial/hierarchy.h>

const ph_class *ph_ancestor_at(const ph_class *class_, uint32_t depth)
{
    while (class_->depth > depth) {
        const ph_class *far = &ph_node_of(class_)->jump->public;
        class_ = far->depth >= depth ? far : class_->superclass;
    }
    return class_;
}

const ph_class *ph_common_superclass(const ph_class *a, const ph_class *b)
{
    a = ph_ancestor_at(a, b->depth);
    b = ph_ancestor_at(b, a->depth);
    while (a != b && a->depth > 0) {
        bool can_jump = ph_node_of(a)->jump != ph_node_of(b)->jump;
        a = can_jump ? &ph_node_of(a)->jump->public : a->superclass;
        b = can_jump ? &ph_node_of(b)->jump->public : b->superclass;
    }
    return a == b ? a : NULL;
}

bool ph_class_set_add(ph_class_set *set, const ph_class *class_)
{
    void **member = ph_map_slot(set->arena, &set->members, (uintptr_t)class_, 0);
    if (*member)
        return false;
    *member = set;
    ph_push(set->arena, &set->list, class_);
    return true;
}

static const ph_class *next_implementer(const ph_class *class_)
{
    return class_ && ph_node_of(class_)->implementer ? &ph_node_of(class_)->implementer->public : NULL;
}

bool ph_add_interfaces(ph_class_set *set, const ph_class *class_, uint32_t least_depth,
                       const ph_class *wanted)
{
    PH_VECTOR(const ph_class *) stack = {0};
    for (class_ = next_implementer(class_); class_ && class_->depth >= least_depth;
         class_ = next_implementer(class_->superclass)) {
        ph_push(set->arena, &stack, class_);
        while (stack.count) {
            const ph_class *next = ph_pop(&stack);
            if (next != class_ && !ph_class_set_add(set, next))
                continue;
            for (uint32_t i = next->interface_count; i-- > 0;) {
                if (next->interfaces[i] == wanted)
                    return true;
                ph_push(set->arena, &stack, next->interfaces[i]);
            }
        }
    }
    return false;
}

ph_classes ph_supertypes(const ph_class *class_, ph_arena *arena)
{
    ph_class_set set = {arena};
    for (const ph_class *super = class_; super; super = super->superclass)
        ph_class_set_add(&set, super);
    ph_add_interfaces(&set, class_, 0, NULL);
    return (ph_classes){set.list.items, set.list.count};
}
