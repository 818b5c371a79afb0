/* Def-use chains. The other direction needs no table: a value is its definition. */
#ifndef PHIAL_USES_H
#define PHIAL_USES_H

#include <phial/ir.h>

PH_BEGIN_API

typedef struct ph_uses {
    const uint32_t
        *first; /* by value: where its users begin, and so where those of the value before it end */
    const ph_value *users;
} ph_uses;

/* The users of every value, owned by the arena. */
ph_uses ph_compute_uses(const ph_ir *ir, ph_arena *arena);

/* Counts an instruction once for each operand in which it has `v`. */
static inline uint32_t ph_use_count(const ph_uses *uses, ph_value v)
{
    return uses->first[v + 1] - uses->first[v];
}

/* Loops over the instructions that use `v`, in ascending order and as often as ph_use_count counts them. */
#define ph_each_use(user, uses, v)                                                                           \
    for (uint32_t user##_at = (uses)->first[v], user##_end = (uses)->first[(v) + 1], user = 0;               \
         user##_at < user##_end && ((user) = (uses)->users[user##_at], 1); user##_at++)

PH_END_API
#endif
