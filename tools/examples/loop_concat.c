/* Finds strings that grow by concatenation round a loop, which takes quadratic time.
 *
 * It asks for types and loops, and has an option. In SSA such a string is easy to see: a phi is an operand of
 * the concatenation, and the concatenation flows back into that phi. */
#include <phial/inference.h>
#include <phial/loops.h>

/* Whether `from` is an operand of `phi`, directly or through other phis. */
static bool flows_into(ph_context *cx, ph_value from, ph_value phi)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_bitset seen = ph_bitset_new(ph_arena_of(cx), ir->value_count);
    PH_VECTOR(ph_value) pending = {0};
    ph_push(ph_arena_of(cx), &pending, from);
    while (pending.count) {
        ph_value v = ph_pop(&pending);
        ph_each_use(user, ph_need_uses(cx), v)
            if (ph_op(ir, user) == PH_PHI && ph_bitset_add(seen, user))
                ph_push(ph_arena_of(cx), &pending, user);
    }
    return ph_bitset_has(seen, phi);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_loops *loops = NULL;
    ph_each_instruction(v, ir) {
        ph_concat recipe;
        if (!ph_call_site(ir, v) || !ph_concat_recipe(ph_call_site(ir, v), ph_arena_of(cx), &recipe))
            continue;
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
            ph_value part = ph_arg(ir, v, i);
            if (ph_op(ir, part) != PH_PHI || !flows_into(cx, v, part))
                continue;
            loops = loops ? loops : ph_compute_loops(ph_view_all(ir, ph_arena_of(cx)), ph_arena_of(cx));
            uint32_t depth = ph_loop_depth(loops, ph_block_of(ir, v));
            const char *type = ph_type_name(ph_arena_of(cx), ph_type_of(ph_need_types(cx), part));
            if (depth >= ph_int_option(cx, "depth"))
                ph_report(cx, v, "the %s %s grows in a loop of depth %u", type, ph_name(cx, part), depth);
        }
    }
}

static const ph_option options[] = {
    {"depth", "the least nesting that is reported", PH_OPTION_INT, .number = 1}, {0}};

PH_PASS(loop_concat, .doc = "strings that grow by concatenation in a loop", .options = options, .run = run);
