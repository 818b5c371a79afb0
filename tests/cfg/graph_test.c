#include "support/random.h"
#include "support/test.h"

#include <phial/graph.h>

enum { MOST_NODES = 24, DEEP = 100000 };

/* The nodes that node 0 reaches without passing `avoided`, as a mask. */
static uint32_t reached_without(const ph_arc *arcs, uint32_t arc_count, uint32_t avoided)
{
    uint32_t reached = avoided != 0;
    for (uint32_t before = 0; before != reached;) {
        before = reached;
        for (uint32_t i = 0; i < arc_count; i++)
            if (reached >> arcs[i].from & 1 && arcs[i].to != avoided)
                reached |= 1U << arcs[i].to;
    }
    return reached;
}

static void dominators_are_the_nodes_that_no_path_avoids(void **state)
{
    ph_arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++, ph_arena_reset(&arena)) {
        uint32_t node_count = 1 + random_below(&seed, MOST_NODES);
        uint32_t arc_count = random_below(&seed, 3 * node_count);
        ph_arc arcs[3 * MOST_NODES];
        for (uint32_t i = 0; i < arc_count; i++) {
            arcs[i].from = random_below(&seed, node_count);
            arcs[i].to =
                random_below(&seed, 2) ? random_below(&seed, node_count) : (arcs[i].from + 1) % node_count;
        }
        ph_graph graph = ph_graph_of_arcs(&arena, node_count, arcs, arc_count);
        const uint32_t *dominators = ph_immediate_dominators(&arena, &graph, 0);

        uint32_t reached = reached_without(arcs, arc_count, PH_NO_NODE);
        for (uint32_t above = 0; above < node_count; above++) {
            uint32_t dominated = 0;
            for (uint32_t node = 0; node < node_count; node++)
                for (uint32_t at = dominators[node]; at != PH_NO_NODE; at = dominators[at])
                    dominated |= (uint32_t)(at == above) << node;
            assert_int_equal(dominated, reached & ~reached_without(arcs, arc_count, above) & ~(1U << above));
        }
    }
    ph_arena_free(&arena);
}

/* A chain whose end leads to many leaves, which the root also reaches directly. */
static void deep_graphs_need_no_stack(void **state)
{
    ph_arena arena = {0};
    ph_arc *arcs = ph_new(&arena, ph_arc, 3 * DEEP);
    for (uint32_t i = 0; i < DEEP; i++) {
        arcs[i] = (ph_arc){i, i + 1};
        arcs[DEEP + i] = (ph_arc){DEEP, DEEP + 1 + i};
        arcs[2 * DEEP + i] = (ph_arc){0, DEEP + 1 + i};
    }
    ph_graph graph = ph_graph_of_arcs(&arena, 2 * DEEP + 1, arcs, 3 * DEEP);
    const uint32_t *dominators = ph_immediate_dominators(&arena, &graph, 0);
    for (uint32_t node = 1; node <= 2 * DEEP; node++)
        assert_int_equal(dominators[node], node <= DEEP ? node - 1 : 0);
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_are_the_nodes_that_no_path_avoids),
        cmocka_unit_test(deep_graphs_need_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
