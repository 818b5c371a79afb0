/* The contents of all slots, as a persistent vector: a tree of fan-out 32 whose versions share what they
 * agree on.
 *
 * A snapshot is free, and a write copies at most one path, so memory follows the number of writes and not
 * slots times blocks. Almost every method fits in a single leaf.
 */
#ifndef PHIAL_SSA_BUILDER_FRAME_H
#define PHIAL_SSA_BUILDER_FRAME_H

#include <phial/ir.h>
#include <phial/vector.h>

enum { PH_FRAME_BITS = 5, PH_FRAME_FANOUT = 1 << PH_FRAME_BITS };

/* A node may be changed in place only in the epoch in which it was made. */
typedef struct ph_frame {
    uint64_t epoch;
} ph_frame;

typedef PH_VECTOR(uint32_t) ph_slot_list;

typedef struct ph_frames {
    ph_arena *arena;
    ph_frame *current, *empty;
    uint64_t epoch;
    uint32_t shift; /* of a slot's number, to index the root */
    uint32_t leaf_width;
} ph_frames;

void ph_frames_init(ph_frames *frames, ph_arena *arena, uint32_t slot_count);

/* The current frame, which later writes will leave as it is. */
static inline ph_frame *ph_frames_snapshot(ph_frames *frames)
{
    frames->epoch++;
    return frames->current;
}

static inline ph_value *ph_frame_values(const ph_frame *leaf)
{
    return (ph_value *)(leaf + 1);
}

static inline ph_frame **ph_frame_children(const ph_frame *branch)
{
    return (ph_frame **)(branch + 1);
}

static inline ph_value ph_frame_read(const ph_frames *frames, const ph_frame *frame, uint32_t slot)
{
    for (uint32_t shift = frames->shift; shift > 0; shift -= PH_FRAME_BITS)
        frame = ph_frame_children(frame)[(slot >> shift) % PH_FRAME_FANOUT];
    return ph_frame_values(frame)[slot % PH_FRAME_FANOUT];
}

/* Sets a slot of the current frame. */
void ph_frames_write(ph_frames *frames, uint32_t slot, ph_value v);

/* Replaces the contents of `slots` with the slots below `limit` in which two frames differ, in ascending
 * order. */
void ph_frames_compare(const ph_frames *frames, const ph_frame *a, const ph_frame *b, uint32_t limit,
                       ph_slot_list *slots);

#endif
