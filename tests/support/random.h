/* Random numbers that are the same on every run and every machine. */
#ifndef PHIAL_TESTS_SUPPORT_RANDOM_H
#define PHIAL_TESTS_SUPPORT_RANDOM_H

#include <stdint.h>

/* Advances `seed`, as Knuth's linear congruential generator does. `limit` must not be 0. */
static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

#endif
