/* The operand stack of the abstract interpretation, in words: a long or a double is its value and then a 0.
 *
 * Within a block the words live here. Between blocks they live in the builder's slots after the locals, from
 * which a word is fetched only when an instruction digs down to it, so a deep stack costs nothing in the
 * blocks that leave it alone.
 */
#ifndef PHIAL_FRONTEND_CODE_STACK_H
#define PHIAL_FRONTEND_CODE_STACK_H

#include <phial/builder.h>

typedef struct ph_stack {
    ph_builder *builder;
    ph_trap *trap;
    ph_value *words; /* with room for two more than max_height */
    uint32_t height, max_height;
    uint32_t fetched; /* the words below this are only in the slots */
    uint32_t first_slot;
} ph_stack;

/* The slow halves of what follows. */
void ph_stack_fetch(ph_stack *stack, uint32_t count);
PH_NORETURN void ph_stack_overflow(const ph_stack *stack);
PH_NORETURN void ph_stack_mismatch(const ph_stack *stack, ph_value found, ph_kind wanted);

/* Pops `count` words and returns the deepest. They stay readable until the next push. */
static PH_ALWAYS_INLINE const ph_value *ph_stack_take(ph_stack *stack, uint32_t count)
{
    if (PH_UNLIKELY(stack->height - stack->fetched < count))
        ph_stack_fetch(stack, count);
    stack->height -= count;
    return stack->words + stack->height;
}

static PH_ALWAYS_INLINE ph_value ph_stack_check(const ph_stack *stack, ph_value v, ph_kind kind)
{
    if (PH_UNLIKELY(ph_ssa_kind(stack->builder, v) != kind))
        ph_stack_mismatch(stack, v, kind);
    return v;
}

static PH_ALWAYS_INLINE ph_value ph_stack_pop(ph_stack *stack, ph_kind kind)
{
    return ph_stack_check(stack, *ph_stack_take(stack, ph_kind_words(kind)), kind);
}

/* A void value takes no words. */
static PH_ALWAYS_INLINE void ph_stack_push(ph_stack *stack, ph_value v, ph_kind kind)
{
    ph_value *top = stack->words + stack->height;
    stack->height += ph_kind_words(kind);
    if (PH_UNLIKELY(stack->height > stack->max_height))
        ph_stack_overflow(stack);
    top[0] = v;
    top[1] = 0;
}

/* Takes over the height at the start of a block. */
static inline void ph_stack_enter(ph_stack *stack)
{
    stack->height = stack->fetched = stack->builder->height;
}

/* Moves all words into the slots. */
static inline void ph_stack_spill(ph_stack *stack)
{
    for (; stack->fetched < stack->height; stack->fetched++)
        ph_ssa_write(stack->builder, stack->first_slot + stack->fetched, stack->words[stack->fetched]);
    stack->builder->height = stack->height;
}

#endif
