#include "timing.h"
#include "command.h"

#include <stdio.h>
#include <stdlib.h>

static PH_VECTOR(ph_timing) timings;

void add_timing(void *user, ph_timing timing)
{
    ph_each(known, &timings)
        if (known->pass == timing.pass) {
            known->nanoseconds += timing.nanoseconds;
            return;
        }
    ph_push(&settings.arena, &timings, timing);
}

static int slowest_first(const void *left, const void *right)
{
    const ph_timing *a = left;
    const ph_timing *b = right;
    return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

void print_timings(void)
{
    double total = 0;
    ph_each(timing, &timings)
        total += (double)timing->nanoseconds;
    if (timings.count)
        qsort(timings.items, timings.count, sizeof *timings.items, slowest_first);
    fprintf(stderr, "%-20s %10s %6s\n", "time on all threads", "ms", "%");
    ph_each(timing, &timings)
        fprintf(stderr, "%-20s %10.1f %6.1f\n", timing->pass->name, (double)timing->nanoseconds / 1e6,
                100 * (double)timing->nanoseconds / total);
}
