#include <phial/control_dependence.h>
#include <phial/vector.h>

const ph_control_dependence *ph_compute_control_dependence(const ph_dominators *post_dominators,
                                                           ph_arena *arena)
{
    const ph_view *view = post_dominators->view;
    const ph_ir *ir = view->ir;
    PH_VECTOR(ph_arc) arcs = {0};
    ph_each_bit(e, view->edges) {
        ph_block certain_anyway = ph_immediate_dominator(post_dominators, ph_edge_target(view, e));
        for (ph_block b = ph_edge_source(view, e); b != certain_anyway;
             b = ph_immediate_dominator(post_dominators, b))
            ph_push(arena, &arcs, (ph_arc){e, b});
    }

    ph_control_dependence *dependence = ph_new(arena, ph_control_dependence, 1);
    dependence->dependents = ph_graph_of_arcs(arena, ir->edge_count, arcs.items, arcs.count);
    ph_each(arc, &arcs)
        *arc = (ph_arc){arc->to, arc->from};
    dependence->controllers = ph_graph_of_arcs(arena, ir->block_count, arcs.items, arcs.count);
    return dependence;
}
