/* The symbol table: one value for each constant of a method. */
#include "state.h"

static ph_constant constant_at(const ph_builder *b, ph_value v)
{
    return (ph_constant){(ph_opcode)b->records.items[v].op, b->records.items[v].as};
}

static PH_ALWAYS_INLINE ph_value *place_for(const ph_construction *c, ph_constant constant)
{
    uint64_t key = constant.op == PH_STRING ? ph_hash(constant.as.string->chars, constant.as.string->length)
                                            : constant.as.bits;
    key = (key ^ key >> 32) + constant.op;
    for (uint64_t i = key * 0x9E3779B97F4A7C15U >> 40;; i++) {
        ph_value *place = &c->symbols[i & (c->symbol_capacity - 1)];
        if (!*place || ph_constant_equals(constant_at(&c->public, *place), constant))
            return place;
    }
}

static void grow(ph_construction *c)
{
    c->symbol_capacity = c->symbol_capacity ? c->symbol_capacity * 8 : 32;
    c->symbols = ph_new(c->public.scratch, ph_value, c->symbol_capacity);
    ph_each(v, &c->constants)
        *place_for(c, constant_at(&c->public, *v)) = *v;
}

ph_value ph_ssa_constant(ph_builder *b, ph_constant constant)
{
    ph_construction *c = ph_construction_of(b);
    if (c->constants.count >= c->symbol_capacity / 2)
        grow(c);
    ph_value *place = place_for(c, constant);
    if (!*place) {
        *place = ph_ssa_emit(b, constant.op, ph_constant_kind(constant), constant.as, NULL, 0);
        ph_push(b->scratch, &c->constants, *place);
    }
    return *place;
}
