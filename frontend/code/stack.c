#include "stack.h"

void ph_stack_fetch(ph_stack *stack, uint32_t count)
{
    if (stack->height < count)
        ph_fail(stack->trap, "the stack underflows");
    while (stack->fetched > stack->height - count) {
        stack->fetched--;
        stack->words[stack->fetched] = ph_ssa_read(stack->builder, stack->first_slot + stack->fetched);
    }
}

void ph_stack_overflow(const ph_stack *stack)
{
    ph_fail(stack->trap, "the stack grows past max_stack, which is %u", stack->max_height);
}

void ph_stack_mismatch(const ph_stack *stack, ph_value found, ph_kind wanted)
{
    ph_fail(stack->trap, "the stack holds %s where %s is needed",
            found ? ph_kind_name(ph_ssa_kind(stack->builder, found)) : "no whole value of one kind",
            ph_kind_name(wanted));
}
