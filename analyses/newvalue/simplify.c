/* What newvalue buys. Each step works on the IR that the one before it left, and any change starts them over.
 */
#include "editing.h"
#include <phial/escape.h>
#include <phial/loops.h>

/* Objects within objects, and loops within loops, take a change for each level. */
enum { MOST_CHANGES = 16 };

static bool is_identityless(const ph_ir *ir, ph_value v)
{
    return ph_layout_of(ir, v) && ph_layout_of(ir, v)->is_identityless;
}

static bool only_passes_values_on(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_NEWVALUE || ph_op(ir, v) == PH_PHI || ph_op(ir, v) == PH_PI;
}

static void remove_unused(ph_context *cx, const ph_ir *ir)
{
    ph_bitset used = ph_bitset_new(ph_arena_of(cx), ir->value_count);
    ph_value *pending = ph_new_uninitialized(ph_arena_of(cx), ph_value, ir->value_count);
    uint32_t count = 0;
    ph_each_instruction(v, ir)
        if (!only_passes_values_on(ir, v) && ph_bitset_add(used, v))
            pending[count++] = v;
    while (count) {
        ph_value v = pending[--count];
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            if (ph_bitset_add(used, ph_arg(ir, v, i)))
                pending[count++] = ph_arg(ir, v, i);
    }
    ph_each_instruction(v, ir)
        if (ph_layout_of(ir, v) && !ph_bitset_has(used, v))
            ph_remove_instruction(ph_editor(cx), v);
}

/* With constructors and loads gone, more objects are known never to meet unknown code. */
static void drop_identities(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir) {
        if (!ph_layout_of(ir, v) || is_identityless(ir, v) || ph_identity_shows_at(ph_need_escapes(cx), v))
            continue;
        ph_layout *layout = ph_copy(ph_arena_of(cx), ph_layout_of(ir, v), sizeof *layout);
        layout->is_identityless = true;
        ph_replace_instruction(ph_editor(cx), v, ph_new_value(layout, ph_args(ir, v)));
    }
}

static ph_value *args_without_pis(const ph_ir *ir, ph_value v, ph_arena *arena)
{
    ph_value *args = ph_new_uninitialized(arena, ph_value, ph_arg_count(ir, v));
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
        args[i] = ph_without_pis(ir, ph_arg(ir, v, i));
    return args;
}

/* In a preorder of the dominator tree, an earlier twin that does not dominate this one dominates no later. */
static void common(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_dominators *dominators = ph_need_dominators(cx);
    ph_dictionary twins = {0};
    ph_each_of(b, dominators->tree.preorder)
        ph_each_in_block(v, ir, b) {
            if (!is_identityless(ir, v))
                continue;
            ph_text key = {arena};
            ph_put_bytes(&key, (const char *)&ph_layout_of(ir, v)->type, sizeof(const ph_type *));
            ph_put_bytes(&key, (const char *)args_without_pis(ir, v, arena),
                         ph_arg_count(ir, v) * sizeof(ph_value));
            void **slot = ph_dictionary_slot(arena, &twins, ph_text_string(&key));
            const ph_value *twin = *slot;
            if (twin && ph_is_defined_before(dominators, *twin, v)) {
                ph_replace_value(ph_editor(cx), v, *twin);
                ph_remove_instruction(ph_editor(cx), v);
            } else {
                *slot = ph_copy(arena, &v, sizeof v);
            }
        }
}

static bool are_invariant(const ph_loops *loops, const ph_loop *loop, const ph_value *args, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ph_block b = ph_block_of(loops->view->ir, args[i]);
        if (b != PH_NO_BLOCK && ph_in_loop(loops, loop, b))
            return false;
    }
    return true;
}

/* The block at whose end all that is defined before the loop is there, or PH_NO_BLOCK. */
static ph_block block_before(const ph_loops *loops, const ph_dominators *dominators, const ph_loop *loop)
{
    const ph_ir *ir = loops->view->ir;
    ph_block b = ph_immediate_dominator(dominators, loop->header);
    ph_edge fall = ph_out_edge(ir, b, PH_EDGE_FALL);
    bool completes_first =
        !ph_has_handlers(ir, b) || (fall != PH_NO_EDGE && ph_edge_dominates(dominators, fall, loop->header));
    return !loop->is_irreducible && completes_first && ph_loop_of(loops, b) == loop->parent ? b : PH_NO_BLOCK;
}

/* One whose failure to allocate a handler would catch stays where it is. */
static void hoist(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_dominators *dominators = ph_need_dominators(cx);
    const ph_loops *loops = ph_compute_loops(dominators->view, arena);
    ph_each_instruction(v, ir) {
        const ph_loop *loop = ph_loop_of(loops, ph_block_of(ir, v));
        if (!loop || !is_identityless(ir, v) || ph_next_exception(ir, v, 0))
            continue;
        const ph_value *args = args_without_pis(ir, v, arena);
        ph_block before = block_before(loops, dominators, loop);
        if (before == PH_NO_BLOCK || !are_invariant(loops, loop, args, ph_arg_count(ir, v)))
            continue;
        ph_rewriter *r = ph_editor(cx);
        ph_replace_value(r, v, ph_append_instruction(r, before, ph_new_value(ph_layout_of(ir, v), args)));
        ph_remove_instruction(r, v);
    }
}

static bool has_newvalue(const ph_ir *ir)
{
    if (ir->origin)
        ph_each_instruction(v, ir)
            if (ph_layout_of(ir, v))
                return true;
    return false;
}

const ph_ir *ph_simplify_newvalues(ph_context *cx, const ph_ir *ir)
{
    static void (*const steps[])(ph_context *, const ph_ir *) = {ph_forward_loads, remove_unused,
                                                                 drop_identities, common, hoist};
    for (unsigned changes = 0; changes < MOST_CHANGES && has_newvalue(ir); changes++) {
        cx = ph_context_with(cx, ir);
        for (size_t i = 0; i < PH_COUNT(steps) && ir == ph_ir_of(cx); i++) {
            steps[i](cx, ir);
            ir = ph_edited(cx);
        }
        if (ir == ph_ir_of(cx))
            break;
    }
    return ir;
}
