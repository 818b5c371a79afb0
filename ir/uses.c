#include <phial/uses.h>

ph_uses ph_compute_uses(const ph_ir *ir, ph_arena *arena)
{
    uint32_t operand_count = ir->records[ir->value_count].first_operand;
    uint32_t *first = ph_new(arena, uint32_t, ir->value_count + 1);
    ph_value *users = ph_new_uninitialized(arena, ph_value, operand_count);

    /* A counting sort: each entry starts at the end of its range and walks down as the range is filled. */
    for (uint32_t i = 0; i < operand_count; i++)
        first[ir->operands[i]]++;
    for (ph_value v = 1; v <= ir->value_count; v++)
        first[v] += first[v - 1];
    for (ph_value user = ir->value_count - 1; user > 0; user--)
        for (uint32_t i = 0; i < ph_arg_count(ir, user); i++)
            users[--first[ph_arg(ir, user, i)]] = user;
    return (ph_uses){first, users};
}
