#include "memory.h"

static const void *fetch(ph_context *cx, const ph_ir *ir)
{
    return ph_state(cx);
}

void *ph_recall(ph_context *cx, ph_topic topic, const void *subject, size_t size, bool *is_new)
{
    static const ph_pass keeper = {"objects", .compute = fetch, .state_size = sizeof(ph_map)};
    ph_arena *arena = ph_lasting_arena_of(cx);
    void **slot = ph_map_slot(arena, (ph_map *)ph_need(cx, &keeper), (uintptr_t)subject, topic);
    *is_new = !*slot;
    if (*is_new)
        *slot = ph_allocate_zeroed(arena, size);
    return *slot;
}
