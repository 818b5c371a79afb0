/* Dominance, frontiers and control dependence, each against its definition. */
#include "shape.h"
#include "support/test.h"

#include <phial/control_dependence.h>

/* The blocks that cannot be reached without a block or an edge. */
static uint32_t cut_off(const ph_view *view, uint32_t allowed, ph_edge avoided)
{
    uint32_t roots = 1U << ph_root(view) | (allowed >> ph_root(view) & 1 ? mask_of(view->dead_ends) : 0);
    return reach(view, 1U << ph_root(view) | mask_of(view->dead_ends), UINT32_MAX, PH_NO_EDGE) &
           ~reach(view, roots, allowed, avoided);
}

static uint32_t dominated_by(const ph_view *view, ph_block b)
{
    return cut_off(view, ~(1U << b), PH_NO_EDGE);
}

static void check_dominators(const ph_dominators *dominators, ph_arena *arena)
{
    const ph_view *view = dominators->view;
    ph_graph frontiers = ph_compute_frontiers(dominators, arena);
    ph_each_block(a, view->ir) {
        uint32_t dominated = dominated_by(view, a);
        uint32_t strictly = dominated & ~(1U << a);
        ph_each_block(b, view->ir)
            assert_int_equal(ph_dominates(dominators, a, b), dominated >> b & 1);

        uint32_t below_children = 0;
        ph_each_child(child, &dominators->tree, a) {
            assert_int_equal(ph_immediate_dominator(dominators, child), a);
            below_children += mask_of(ph_subtree(&dominators->tree, child));
        }
        assert_int_equal(below_children, strictly);

        uint32_t frontier = 0;
        ph_each_bit(e, view->edges)
            if (dominated >> ph_edge_source(view, e) & 1)
                frontier |= 1U << ph_edge_target(view, e) & ~strictly;
        assert_int_equal(mask_of(ph_successors(&frontiers, a)), frontier);
        assert_int_equal(ph_successors(&frontiers, a).count, __builtin_popcount(frontier));
    }
    ph_each_edge(e, view->ir) {
        uint32_t dominated = cut_off(view, UINT32_MAX, e);
        ph_each_block(b, view->ir)
            assert_int_equal(ph_edge_dominates(dominators, e, b), dominated >> b & 1);
    }
}

static void dominators_in_both_directions(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++, ph_arena_reset(&arena)) {
        uint64_t kept;
        const ph_view *view = random_view(&arena, &seed, &kept);
        check_dominators(ph_compute_dominators(view, &arena), &arena);
        check_dominators(ph_compute_post_dominators(view, &arena), &arena);
    }
    ph_arena_free(&arena);
}

static void a_block_depends_on_the_edges_that_make_it_certain(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++, ph_arena_reset(&arena)) {
        uint64_t kept;
        const ph_view *view = random_view(&arena, &seed, &kept);
        const ph_ir *ir = view->ir;
        const ph_dominators *post_dominators = ph_compute_post_dominators(view, &arena);
        const ph_control_dependence *dependence = ph_compute_control_dependence(post_dominators, &arena);
        ph_each_block(b, ir) {
            uint32_t certain_from = dominated_by(post_dominators->view, b);
            uint64_t controllers = 0;
            ph_each_of(e, ph_controlling_edges(dependence, b))
                controllers += (uint64_t)1 << e;
            ph_each_edge(e, ir) {
                ph_block from = ir->edges[e].from;
                bool depends = ph_has_edge(view, e) && certain_from >> ir->edges[e].to & 1 &&
                               (from == b || !(certain_from >> from & 1));
                assert_int_equal(controllers >> e & 1, depends);
                assert_int_equal(mask_of(ph_dependent_blocks(dependence, e)) >> b & 1, depends);
            }
        }
    }
    ph_arena_free(&arena);
}

static void deep_graphs_need_no_stack(void **state)
{
    ph_arena arena = {0};
    const ph_view *view = deep_view(&arena);
    const ph_dominators *dominators = ph_compute_dominators(view, &arena);
    const ph_dominators *post_dominators = ph_compute_post_dominators(view, &arena);
    for (ph_block b = 1; b <= DEEP; b++) {
        assert_int_equal(ph_immediate_dominator(dominators, b), b - 1);
        assert_int_equal(ph_immediate_dominator(post_dominators, b), b + 1);
        assert_true(ph_dominates(dominators, b, DEEP) && ph_dominates(post_dominators, b, 1));
    }
    ph_arena_free(&arena);
}

/* Each block may throw, so the exit is in every frontier, and each block depends on the edge before it. */
static void long_chains_have_short_answers(void **state)
{
    ph_arena arena = {0};
    arc_list arcs = {0};
    for (ph_block b = PH_ENTRY; b <= DEEP; b++) {
        ph_push(&arena, &arcs, (ph_arc){b, b + 1});
        ph_push(&arena, &arcs, (ph_arc){b, DEEP + 1});
    }
    const ph_view *view = ph_view_all(shape_of(&arena, DEEP + 2, arcs), &arena);
    ph_graph frontiers = ph_compute_frontiers(ph_compute_dominators(view, &arena), &arena);
    const ph_control_dependence *dependence =
        ph_compute_control_dependence(ph_compute_post_dominators(view, &arena), &arena);
    for (ph_block b = 1; b <= DEEP; b++) {
        assert_int_equal(ph_successors(&frontiers, b).count, 1);
        assert_int_equal(ph_controlling_edges(dependence, b).count, 1);
        assert_int_equal(ph_controlling_edges(dependence, b).items[0], 2 * (b - 1));
    }
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_in_both_directions),
        cmocka_unit_test(a_block_depends_on_the_edges_that_make_it_certain),
        cmocka_unit_test(deep_graphs_need_no_stack),
        cmocka_unit_test(long_chains_have_short_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
