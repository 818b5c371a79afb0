/* The ranges of ints, longs and the lengths of arrays, and the array accesses that are always in bounds. All
 * of it holds where arithmetic overflows. */
#ifndef PHIAL_RANGES_H
#define PHIAL_RANGES_H

#include <phial/pass.h>

PH_BEGIN_API

/* The pis that it gains from. */
enum { PH_PI_RANGES = PH_PI_COMPARE | PH_PI_SWITCH };

/* Both ends belong to it. */
typedef struct ph_interval {
    int64_t low, high;
} ph_interval;

/* The range of an arithmetic opcode that gives an int or a long, for operands in these ranges. It is empty if
 * the operation always throws. */
ph_interval ph_interval_of_result(ph_opcode op, ph_interval a, ph_interval b);

/* What remains of x, which may be nothing, once it has an ordering to some number in y. */
ph_interval ph_interval_where(ph_interval x, ph_rel rel, ph_interval y);

typedef struct ph_ranges {
    const ph_solver *solver;
    ph_bitset in_bounds; /* the loads and stores that never throw ArrayIndexOutOfBoundsException */
} ph_ranges;

const ph_ranges *ph_need_ranges(ph_context *cx);
extern const ph_pass ph_ranges_pass;

/* The intervals alone, without the proofs. */
const ph_solver *ph_need_intervals(ph_context *cx);

/* The range of an int or a long, or of the length of an array that is not null. `low` is above `high` if the
 * value never has a result. */
ph_interval ph_interval_of(const ph_solver *intervals, ph_value v);

/* The PH_THROWS flags that cannot apply to a reached instruction. */
uint32_t ph_disproved_by_ranges(const ph_ranges *ranges, ph_value v);

/* The kinds of number that have intervals. */
static inline bool ph_is_integral(ph_kind kind)
{
    return kind == PH_KIND_INT || kind == PH_KIND_LONG;
}

/* All that a boolean, a byte, a char or a short can hold. Any other sort is unbounded. */
ph_interval ph_interval_of_sort(ph_sort sort);

PH_END_API
#endif
