#include "shape.h"
#include "support/test.h"

static void check_lists(const ph_view *view)
{
    uint64_t leaving = 0;
    uint64_t entering = 0;
    ph_each_of(b, view->order) {
        bool follows_predecessor = b == ph_root(view) || mask_of(view->dead_ends) >> b & 1;
        ph_each_of(e, ph_edges_from(view, b)) {
            assert_int_equal(ph_edge_source(view, e), b);
            leaving |= (uint64_t)1 << e;
        }
        ph_each_of(e, ph_edges_into(view, b)) {
            ph_block source = ph_edge_source(view, e);
            assert_int_equal(ph_edge_target(view, e), b);
            entering |= (uint64_t)1 << e;
            follows_predecessor |= view->rank[source] < view->rank[b];
            if (view->rank[source] >= view->rank[b])
                assert_true(reach(view, 1U << b, UINT32_MAX, PH_NO_EDGE) >> source & 1);
        }
        assert_int_equal(view->order.items[view->rank[b]], b);
        assert_true(follows_predecessor || (b == ph_exit(view->ir) && ph_edges_into(view, b).count == 0));
    }
    assert_int_equal(mask_of(view->order), view->blocks.words[0]);
    assert_int_equal(leaving, view->edges.words[0]);
    assert_int_equal(entering, view->edges.words[0]);
}

static void a_view_keeps_what_the_entry_reaches(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++, ph_arena_reset(&arena)) {
        uint64_t kept;
        const ph_view *view = random_view(&arena, &seed, &kept);
        const ph_ir *ir = view->ir;
        kept &= ((uint64_t)1 << ir->edge_count) - 1;
        uint32_t reached = reach(&(ph_view){ir, .edges = {&kept, 1}}, 1U << PH_ENTRY, UINT32_MAX, PH_NO_EDGE);
        assert_int_equal(view->blocks.words[0], reached | 1U << ph_exit(ir));
        ph_each_edge(e, ir)
            assert_int_equal(ph_has_edge(view, e), kept >> e & reached >> ir->edges[e].from & 1);

        const ph_view *reversed = ph_view_reversed(view, &arena);
        const ph_view *restored = ph_view_reversed(reversed, &arena);
        check_lists(view);
        check_lists(reversed);
        assert_int_equal(ph_root(reversed), ph_exit(ir));
        assert_memory_equal(restored->rank, view->rank, ir->block_count * sizeof *view->rank);
    }
    ph_arena_free(&arena);
}

static void dead_ends_are_the_last_blocks_of_what_cannot_be_left(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++, ph_arena_reset(&arena)) {
        uint64_t kept;
        const ph_view *view = random_view(&arena, &seed, &kept);
        const ph_view *reversed = ph_view_reversed(view, &arena);
        uint32_t expected = 0;
        ph_each_of(b, view->order) {
            uint32_t after = reach(view, 1U << b, UINT32_MAX, PH_NO_EDGE);
            uint32_t before = reach(reversed, 1U << b, UINT32_MAX, PH_NO_EDGE);
            if (b != ph_exit(view->ir) && !(after & ~before))
                expected = (expected & ~after) | 1U << b;
        }
        assert_int_equal(mask_of(reversed->dead_ends), expected);
    }
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_keeps_what_the_entry_reaches),
        cmocka_unit_test(dead_ends_are_the_last_blocks_of_what_cannot_be_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
