#include "frame.h"

static size_t node_size(const ph_frames *frames, uint32_t shift)
{
    return sizeof(ph_frame) +
           (shift ? PH_FRAME_FANOUT * sizeof(void *) : frames->leaf_width * sizeof(ph_value));
}

void ph_frames_init(ph_frames *frames, ph_arena *arena, uint32_t slot_count)
{
    *frames = (ph_frames){arena, .epoch = 1, .leaf_width = PH_MIN(slot_count, PH_FRAME_FANOUT)};
    ph_frame *node = ph_allocate_zeroed(arena, node_size(frames, 0));
    while ((uint64_t)PH_FRAME_FANOUT << frames->shift < slot_count) {
        frames->shift += PH_FRAME_BITS;
        ph_frame *parent = ph_allocate_zeroed(arena, node_size(frames, frames->shift));
        for (int i = 0; i < PH_FRAME_FANOUT; i++)
            ph_frame_children(parent)[i] = node;
        node = parent;
    }
    frames->current = frames->empty = node;
}

void ph_frames_write(ph_frames *frames, uint32_t slot, ph_value v)
{
    ph_frame **link = &frames->current;
    for (uint32_t shift = frames->shift;; shift -= PH_FRAME_BITS) {
        if ((*link)->epoch != frames->epoch) {
            *link = ph_copy(frames->arena, *link, node_size(frames, shift));
            (*link)->epoch = frames->epoch;
        }
        if (shift == 0)
            break;
        link = &ph_frame_children(*link)[(slot >> shift) % PH_FRAME_FANOUT];
    }
    ph_frame_values(*link)[slot % PH_FRAME_FANOUT] = v;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which has at most seven levels
static void compare(const ph_frames *frames, const ph_frame *a, const ph_frame *b, uint32_t shift,
                    uint32_t first, uint32_t limit, ph_slot_list *slots)
{
    if (shift == 0) {
        uint32_t width = PH_MIN(frames->leaf_width, limit - first);
        ph_reserve(frames->arena, slots, width);
        uint32_t count = slots->count;
        for (uint32_t i = 0; i < width; i++) {
            slots->items[count] = first + i;
            count += ph_frame_values(a)[i] != ph_frame_values(b)[i];
        }
        slots->count = count;
        return;
    }
    for (uint32_t i = 0; i < PH_FRAME_FANOUT && first + (i << shift) < limit; i++)
        if (ph_frame_children(a)[i] != ph_frame_children(b)[i])
            compare(frames, ph_frame_children(a)[i], ph_frame_children(b)[i], shift - PH_FRAME_BITS,
                    first + (i << shift), limit, slots);
}

void ph_frames_compare(const ph_frames *frames, const ph_frame *a, const ph_frame *b, uint32_t limit,
                       ph_slot_list *slots)
{
    slots->count = 0;
    if (a != b)
        compare(frames, a, b, frames->shift, 0, limit, slots);
}
