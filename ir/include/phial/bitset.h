/* Sets of small numbers, of fixed capacity. */
#ifndef PHIAL_BITSET_H
#define PHIAL_BITSET_H

#include <phial/arena.h>

PH_BEGIN_API

typedef struct ph_bitset {
    uint64_t *words;
    uint32_t word_count;
} ph_bitset;

#define PH_NO_BIT UINT32_MAX

/* An empty set for the numbers below `limit`, owned by the arena. */
static inline ph_bitset ph_bitset_new(ph_arena *arena, uint32_t limit)
{
    ph_bitset set = {ph_new(arena, uint64_t, limit / 64 + 1), limit / 64 + 1};
    return set;
}

static inline bool ph_bitset_has(ph_bitset set, uint32_t bit)
{
    return set.words[bit / 64] >> bit % 64 & 1;
}

/* Returns whether `bit` is new to the set. */
static inline bool ph_bitset_add(ph_bitset set, uint32_t bit)
{
    bool is_new = !ph_bitset_has(set, bit);
    set.words[bit / 64] |= (uint64_t)1 << bit % 64;
    return is_new;
}

static inline void ph_bitset_remove(ph_bitset set, uint32_t bit)
{
    set.words[bit / 64] &= ~((uint64_t)1 << bit % 64);
}

/* The least member that is at least `from`, or PH_NO_BIT. */
static inline uint32_t ph_bitset_next(ph_bitset set, uint32_t from)
{
    uint64_t mask = ~(uint64_t)0 << from % 64;
    for (uint32_t i = from / 64; i < set.word_count; i++, mask = ~(uint64_t)0)
        if (set.words[i] & mask)
            return i * 64 + (uint32_t)__builtin_ctzll(set.words[i] & mask);
    return PH_NO_BIT;
}

/* Loops over the members in ascending order. */
#define ph_each_bit(bit, set)                                                                                \
    for (uint32_t bit = ph_bitset_next(set, 0); (bit) != PH_NO_BIT; (bit) = ph_bitset_next(set, (bit) + 1))

PH_END_API
#endif
