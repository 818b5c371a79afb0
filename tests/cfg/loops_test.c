#include "shape.h"
#include "support/test.h"

#include <phial/loops.h>

static void check_edges(const ph_loops *loops, const ph_loop *loop, uint32_t members, ph_arena *arena)
{
    const ph_view *view = loops->view;
    bool has_side_entry = false;
    uint64_t back_edges = 0;
    uint64_t exits = 0;
    ph_each_bit(e, view->edges) {
        bool from_inside = members >> ph_edge_source(view, e) & 1;
        bool to_inside = members >> ph_edge_target(view, e) & 1;
        bool to_header = ph_edge_target(view, e) == loop->header;
        has_side_entry |= !from_inside && to_inside && !to_header;
        back_edges |= (uint64_t)(from_inside && to_header) << e;
        exits |= (uint64_t)(from_inside && !to_inside) << e;
    }
    ph_each_of(e, loop->back_edges)
        back_edges ^= (uint64_t)1 << e;
    ph_each_of(e, ph_loop_exits(loops, loop, arena))
        exits ^= (uint64_t)1 << e;
    assert_int_equal(loop->is_irreducible, has_side_entry);
    assert_int_equal(back_edges, 0);
    assert_int_equal(exits, 0);
}

/* The blocks of `allowed` that lie on a cycle with `b`. */
static uint32_t on_cycle_with(const ph_view *view, const ph_view *reversed, ph_block b, uint32_t allowed)
{
    uint32_t after = reach(view, mask_of(ph_successors(&view->graph, b)), allowed, PH_NO_EDGE);
    return after & reach(reversed, 1U << b, allowed, PH_NO_EDGE);
}

/* Takes the blocks in order, and removes each header once its loop is known. */
static void check_loops(const ph_view *view, ph_arena *arena)
{
    const ph_view *reversed = ph_view_reversed(view, arena);
    const ph_loops *loops = ph_compute_loops(view, arena);
    const ph_loop *innermost[MOST_BLOCKS] = {0};
    uint32_t depths[MOST_BLOCKS] = {0};
    uint32_t headers = 0;
    ph_each_of(header, view->order) {
        uint32_t members = on_cycle_with(view, reversed, header, ~headers);
        assert_int_equal(ph_is_loop_header(loops, header), members != 0);
        if (!members)
            continue;
        headers |= 1U << header;
        const ph_loop *loop = ph_loop_of(loops, header);
        assert_ptr_equal(loop->parent, innermost[header]);
        assert_int_equal(mask_of(loop->blocks), members);
        assert_int_equal(loop->blocks.items[0], header);
        check_edges(loops, loop, members, arena);
        ph_each_block(b, view->ir) {
            assert_int_equal(ph_in_loop(loops, loop, b), members >> b & 1);
            depths[b] += members >> b & 1;
            innermost[b] = members >> b & 1 ? loop : innermost[b];
        }
    }
    assert_int_equal(loops->count, __builtin_popcount(headers));
    ph_each_block(b, view->ir) {
        assert_ptr_equal(ph_loop_of(loops, b), innermost[b]);
        assert_int_equal(ph_loop_depth(loops, b), depths[b]);
    }
}

static void loops_are_nested_components(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 5;
    uint64_t kept;
    for (int round = 0; round < ROUNDS; round++, ph_arena_reset(&arena))
        check_loops(random_view(&arena, &seed, &kept), &arena);
    ph_arena_free(&arena);
}

static void deep_nests_need_no_stack(void **state)
{
    ph_arena arena = {0};
    const ph_loops *loops = ph_compute_loops(deep_view(&arena), &arena);
    assert_int_equal(loops->count, DEEP / 2);
    ph_each(loop, loops) {
        assert_int_equal(loop->depth, loop->header);
        assert_int_equal(loop->blocks.count, DEEP + 2 - 2 * loop->depth);
        assert_false(loop->is_irreducible);
    }
    ph_arena_free(&arena);
}

/* Havlak's own algorithm carries each of these edges through every level of the nest. */
static void many_edges_may_enter_a_deep_nest_from_the_side(void **state)
{
    ph_arena arena = {0};
    const ph_ir *nest = deep_view(&arena)->ir;
    arc_list arcs = {0};
    for (int i = 0; i < DEEP; i++)
        ph_push(&arena, &arcs, (ph_arc){PH_ENTRY, DEEP / 2 + 1});
    ph_each_edge(e, nest)
        ph_push(&arena, &arcs, (ph_arc){nest->edges[e].from, nest->edges[e].to});
    const ph_loops *loops = ph_compute_loops(ph_view_all(shape_of(&arena, DEEP + 2, arcs), &arena), &arena);
    assert_int_equal(loops->count, DEEP / 2);
    ph_each(loop, loops)
        assert_true(loop->is_irreducible);
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_are_nested_components),
        cmocka_unit_test(deep_nests_need_no_stack),
        cmocka_unit_test(many_edges_may_enter_a_deep_nest_from_the_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
