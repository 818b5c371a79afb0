/* What a run of a walk won and what it cost, for comparing policies. */
#include "walk.h"

#include <time.h>

static int64_t thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

ph_meter ph_begin_counting(ph_walk *w)
{
    bool is_outermost = w->q->walks++ == 0;
    if (is_outermost && w->q->drawing && !w->is_remote)
        ph_begin_path_figure(w);
    return (ph_meter){w->q->steps_left, is_outermost && w->q->counts ? thread_time() : 0};
}

static bool is_decided(const ph_walk *w, ph_block b)
{
    bool is_taken = false;
    bool is_left_out = false;
    ph_each_out_edge(e, w->ir, b)
        if (!ph_is_exceptional(w->ir, e) && ph_bitset_has(w->slice.blocks, w->ir->edges[e].to))
            *(w->on_edge[e].count ? &is_taken : &is_left_out) = true;
    return is_taken && is_left_out;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it
static void add(uint64_t *sum, uint64_t count)
{
    __atomic_fetch_add(sum, count, __ATOMIC_RELAXED);
}

static void count_gains(const ph_walk *w, ph_path_counts *counts)
{
    uint64_t decided = 0;
    uint64_t constants = 0;
    ph_each_bit(b, w->slice.blocks)
        decided += is_decided(w, b);
    if (w->observed)
        ph_each_instruction(v, w->ir) {
            ph_known_kind kind = w->observed[v] ? ph_sole_value(w->observed[v]).kind : PH_NOT_KNOWN;
            constants += kind != PH_NOT_KNOWN && kind != PH_KNOWN_OBJECT;
        }
    add(&counts->decided, decided);
    add(&counts->constants, constants);
}

/* The steps and the time of a walk include those of the walks within it. */
void ph_end_counting(ph_walk *w, ph_meter start)
{
    ph_path_counts *counts = w->q->counts;
    bool is_outermost = --w->q->walks == 0;
    if (!counts)
        return;
    add(&counts->paths, w->passages);
    if (!is_outermost)
        return;
    add(&counts->steps, (uint64_t)(start.steps_left - w->q->steps_left));
    add(&counts->nanoseconds, (uint64_t)(thread_time() - start.nanoseconds));
    if (!w->is_remote && !ph_is_exhausted(w->q))
        count_gains(w, counts);
}
