/* Deriving the method that the value analysis leaves: constants for values, no dead edges, and a copy of each
 * branch for the ways in that decide it (jump threading). */
#include "walk.h"
#include <phial/arithmetic.h>
#include <phial/rewriter.h>

/* The values and blocks that may be copied for one edge. In all, the method may about double. */
enum { MOST_COPIED = 64 };

typedef struct folder {
    ph_context *cx;
    const ph_ir *ir;
    const ph_values *values;
    ph_walk trial; /* a second walk, to pass the paths of one edge through blocks alone */
    int64_t room;
} folder;

/* ---- Constants ---- */

/* A string must be the very object, a class would have to be resolved, and the JVM does not say which NaN. */
static ph_constant constant_for(const ph_possible *possible)
{
    ph_constant constant = ph_constant_of_known(ph_sole_value(possible));
    bool is_nan = (constant.op == PH_FLOAT && isnan(constant.as.single)) ||
                  (constant.op == PH_DOUBLE && isnan(constant.as.real));
    bool is_usable =
        !is_nan && !ph_needs_resolving(constant.op) && (constant.op != PH_STRING || possible->are_literals);
    return is_usable ? constant : (ph_constant){PH_NONE};
}

static bool cannot_throw(const folder *f, ph_value v)
{
    if (!ph_has(f->ir, v, PH_THROWS))
        return true;
    const ph_possible *divisor = ph_possible_of(f->values, ph_arg(f->ir, v, 1));
    return !divisor->is_open && !ph_lists(divisor, ph_known_number(divisor->kind, 0));
}

static void replace_constants(folder *f, ph_arena *arena)
{
    ph_bitset causes = ph_bitset_new(arena, f->ir->value_count);
    ph_each_instruction(v, f->ir)
        if (ph_op(f->ir, v) == PH_PI)
            ph_bitset_add(causes, ph_cause(f->ir, v));
    ph_each_instruction(v, f->ir) {
        ph_constant constant = constant_for(ph_possible_of(f->values, v));
        if (constant.op == PH_NONE)
            continue;
        ph_replace_value(ph_editor(f->cx), v, ph_rewriter_constant(ph_editor(f->cx), constant));
        if (ph_is_arithmetic(ph_op(f->ir, v)) && cannot_throw(f, v) && !ph_bitset_has(causes, v))
            ph_remove_instruction(ph_editor(f->cx), v);
    }
}

/* ---- Threading ---- */

static uint32_t count_ways_on(const ph_walk *w, ph_block b, ph_edge *last)
{
    uint32_t count = 0;
    ph_each_out_edge(e, w->ir, b)
        if (!ph_is_exceptional(w->ir, e) && w->on_edge[e].count) {
            *last = e;
            count++;
        }
    return count;
}

/* Copying the header of a loop would give the loop a second entry. */
static bool can_copy(const folder *f, ph_block b)
{
    return b != ph_exit(f->ir) && !f->values->walk->headers[b].paths.count;
}

/* No bytecode can merge two objects that await their constructors, and HotSpot compiles no method that merges
 * two monitors. */
static bool has_unconstructed_object_or_monitor(const ph_ir *ir, ph_block b)
{
    uint32_t open = 0;
    ph_each_in_block(v, ir, b) {
        if (ph_op(ir, v) == PH_MONITORENTER)
            return true;
        open += ph_op(ir, v) == PH_NEW;
        if (ph_op(ir, v) == PH_INVOKESPECIAL && ph_callee(ir, v)->name[0] == '<') {
            ph_value object = ph_without_pis(ir, ph_arg(ir, v, 0));
            open -= ph_op(ir, object) == PH_NEW && object >= ir->blocks[b].first_instruction;
        }
    }
    return open;
}

static uint32_t size_of(const ph_ir *ir, ph_block b)
{
    return 1 + ir->blocks[b + 1].first_phi - ir->blocks[b].first_phi;
}

/* Gives the edges that control must take after `entry`, as far as the last branch which that decides. */
static uint32_t find_thread(folder *f, ph_edge entry, ph_edge thread[MOST_COPIED])
{
    const ph_walk *whole = f->values->walk;
    ph_paths paths = whole->on_edge[entry];
    uint32_t decided = 0;
    uint32_t size = 0;
    for (uint32_t length = 0, b = f->ir->edges[entry].to; can_copy(f, b);
         b = f->ir->edges[thread[length++]].to) {
        ph_edge any;
        if ((size += size_of(f->ir, b)) > PH_MIN(MOST_COPIED, f->room) ||
            has_unconstructed_object_or_monitor(f->ir, b))
            break;
        ph_pass_through(&f->trial, b, paths);
        if (ph_is_exhausted(f->trial.q) || count_ways_on(&f->trial, b, &thread[length]) != 1 ||
            !whole->on_edge[thread[length]].count)
            break;
        paths = f->trial.on_edge[thread[length]];
        if (count_ways_on(whole, b, &any) > 1)
            decided = length + 1;
    }
    return decided;
}

static void thread_edge(folder *f, ph_edge entry)
{
    ph_edge thread[MOST_COPIED];
    for (uint32_t i = 0, length = find_thread(f, entry, thread); i < length; i++) {
        ph_block original = f->ir->edges[thread[i]].from;
        ph_block clone = ph_clone_block(ph_editor(f->cx), original);
        ph_redirect_edge(ph_editor(f->cx), entry, clone);
        ph_each_out_edge(e, f->ir, original)
            if (e != thread[i] && !ph_is_exceptional(f->ir, e))
                ph_remove_edge(ph_editor(f->cx), ph_edge_of_clone(ph_editor(f->cx), clone, e));
        entry = ph_edge_of_clone(ph_editor(f->cx), clone, thread[i]);
        f->room -= size_of(f->ir, original);
    }
}

static uint32_t count_ways_in(const folder *f, ph_block b)
{
    uint32_t count = 0;
    ph_each_in_edge(e, f->ir, b)
        count += f->values->walk->on_edge[e].count > 0;
    return count;
}

static void edit_edges(folder *f)
{
    ph_each_block(b, f->ir) {
        uint32_t ways_in = count_ways_in(f, b);
        ph_each_in_edge(e, f->ir, b)
            if (ways_in > 1 && !ph_is_exceptional(f->ir, e) && ph_may_take(f->values, e))
                thread_edge(f, e);
    }
    ph_each_edge(e, f->ir)
        if (e != ph_way_out(f->ir, f->ir->edges[e].from) && !ph_may_take(f->values, e))
            ph_remove_edge(ph_editor(f->cx), e);
}

const ph_ir *ph_fold_values(ph_context *cx, const ph_values *values)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_arena *arena = ph_arena_of(cx);

    if (!values->walk)
        return ir;
    folder f = {cx, ir, values, *values->walk, (int64_t)ir->value_count + MOST_COPIED};
    f.trial.problem = &(ph_path_problem){0};
    f.trial.figure = NULL;
    f.trial.on_edge = ph_new(arena, ph_paths, ir->edge_count);
    replace_constants(&f, arena);
    edit_edges(&f);
    return ph_edited(cx);
}
