/* One inquiry: its settings and its budget, shared by all the methods that it visits. No result outlives it,
 * so no answer depends on what a thread has done before. */
#ifndef PHIAL_ANALYSES_VALUES_INQUIRY_H
#define PHIAL_ANALYSES_VALUES_INQUIRY_H

#include <phial/models.h>
#include <phial/values.h>

typedef struct ph_inquiry {
    ph_finder finder;
    ph_arena *arena;
    const ph_common_types *common;

    ph_precision precision;
    const ph_path_policy *policy;
    uint32_t most_values, most_paths, most_laps, most_depth;
    bool explains;

    int64_t most_steps, steps_left;
    ph_point focus; /* what is being computed, and so where a loss is */
    ph_map calls;   /* their sorts, by callee and opcode */

    /* Of the program precision. */
    struct ph_heap *heap;
    const struct ph_world *world;
    struct ph_library *library;
    ph_map results, fields, askers, first_steps;
    PH_VECTOR(const void *)
    trusted; /* the members that it took to be safe from reflection; the world stands for all that the heap
                does */
} ph_inquiry;

/* With the settings of the run. The program precision also needs `heap`, `world` and `library`. */
ph_inquiry ph_begin_inquiry(ph_context *cx, ph_precision precision);

ph_inquiry ph_begin_program_inquiry(ph_context *cx);

static inline void ph_charge(ph_inquiry *q, uint64_t steps)
{
    q->steps_left -= (int64_t)steps;
}

static inline bool ph_is_exhausted(const ph_inquiry *q)
{
    return q->steps_left < 0;
}

#endif
