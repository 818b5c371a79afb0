#include <phial/ascent.h>

ph_ascent ph_ascent_from(ph_program *program, const ph_class *class_, ph_arena *arena)
{
    ph_ascent ascent = {program, arena};
    if (class_)
        ph_push(arena, &ascent.pending, class_);
    return ascent;
}

const ph_class *ph_ascent_next(ph_ascent *ascent)
{
    while (ascent->pending.count) {
        const ph_class *class_ = ph_pop(&ascent->pending);
        void **met = ph_map_slot(ascent->arena, &ascent->met, (uintptr_t)class_, 0);
        if (!*met) {
            *met = (void *)class_;
            return ph_load(ascent->program, class_->type, PH_SIGNATURES);
        }
    }
    return NULL;
}

void ph_ascend(ph_ascent *ascent, const ph_class *class_, ph_ascent_order order)
{
    const ph_class *superclass = class_->flags & PH_ACC_INTERFACE ? NULL : class_->superclass;
    /* What is pushed last is met first. */
    if (superclass && order == PH_INTERFACES_FIRST)
        ph_push(ascent->arena, &ascent->pending, superclass);
    for (uint32_t i = class_->interface_count; i-- > 0;)
        ph_push(ascent->arena, &ascent->pending, class_->interfaces[i]);
    if (superclass && order == PH_SUPERCLASS_FIRST)
        ph_push(ascent->arena, &ascent->pending, superclass);
}
