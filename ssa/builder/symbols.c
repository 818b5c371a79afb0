/* The symbol table: one value for each constant of a method. */
#include "state.h"

static PH_ALWAYS_INLINE ph_constant constant_at(const ph_builder *b, ph_value v)
{
    return (ph_constant){(ph_opcode)b->records.items[v].op, b->records.items[v].as};
}

static PH_ALWAYS_INLINE ph_value *place_for(const ph_construction *c, ph_constant constant, bool is_string)
{
    uint64_t key =
        is_string ? ph_hash(constant.as.string->chars, constant.as.string->length) : constant.as.bits;
    for (uint64_t i = (key + constant.op) * 0x9E3779B97F4A7C15U >> c->symbol_shift;; i++) {
        ph_value *place = &c->symbols[i & (c->symbol_capacity - 1)];
        if (!*place)
            return place;
        const ph_record *known = &c->public.records.items[*place];
        if (known->op == constant.op &&
            (known->as.bits == constant.as.bits ||
             (is_string && ph_string_equals(*known->as.string, *constant.as.string))))
            return place;
    }
}

/* The first size comes from the plan's guess, so that a large table of constants is not hashed over and over.
 */
static PH_NOINLINE void grow(ph_construction *c)
{
    uint32_t least = c->symbol_capacity ? c->symbol_capacity * 4 : PH_MAX(c->plan->expected_values / 3, 16);
    c->symbol_shift = (uint32_t)__builtin_clzll(least - 1);
    c->symbol_capacity = 1U << (64 - c->symbol_shift);
    c->symbols = ph_new(c->public.scratch, ph_value, c->symbol_capacity);
    ph_reserve(c->public.scratch, &c->constants, c->symbol_capacity / 2 - c->constants.count);
    ph_each(v, &c->constants) {
        ph_constant constant = constant_at(&c->public, *v);
        *place_for(c, constant, constant.op == PH_STRING) = *v;
    }
}

static PH_NOINLINE ph_value add(ph_construction *c, ph_constant constant, ph_value *place)
{
    *place = ph_ssa_emit(&c->public, constant.op, ph_constant_kind(constant), constant.as, NULL, 0);
    return c->constants.items[c->constants.count++] = *place;
}

static PH_NOINLINE ph_value find_slowly(ph_construction *c, ph_constant constant)
{
    if (c->constants.count >= c->symbol_capacity / 2)
        grow(c);
    ph_value *place = place_for(c, constant, constant.op == PH_STRING);
    return *place ? *place : add(c, constant, place);
}

/* Most are numbers that the table has already, and those need no call and no stack frame. */
ph_value ph_ssa_constant(ph_builder *b, ph_constant constant)
{
    ph_construction *c = ph_construction_of(b);
    if (constant.op == PH_STRING || c->constants.count >= c->symbol_capacity / 2)
        return find_slowly(c, constant);
    ph_value *place = place_for(c, constant, false);
    return *place ? *place : add(c, constant, place);
}
