/* The attributes that hold for a whole drawing.
 *
 * Graphviz 2.43 loses labels when it lays out parts separately: all those at the tails of edges, and those of
 * edges that lead only to the next row. So there, a tail's label becomes an ordinary one, and each edge spans
 * two rows, which are half as far apart. */
#include "drawing.h"

enum { MOST_EDGES_FOR_FINE_LAYOUT = 300 };

static bool has_separate_parts(const ph_drawing *drawing)
{
    return drawing->has_separate_parts || drawing->figures.count > 1;
}

typedef PH_VECTOR(ph_dot_default) default_list;

static void add(const ph_drawing *drawing, default_list *all, const char *name, const char *value)
{
    ph_push(drawing->arena, all, (ph_dot_default){name, value});
}

static const char *font_of(const ph_drawing *drawing)
{
    return drawing->is_compact ? "Helvetica" : "Courier";
}

const ph_dot_default *ph_node_defaults(const ph_drawing *drawing)
{
    const ph_dot_default all[] = {
        {"shape", "box"},
        {"fontname", font_of(drawing)},
        {"fontsize", "11"},
        {"width", "0.4"},
        {"height", drawing->is_compact ? "0.2" : "0.25"},
        {"margin", drawing->is_compact ? "0.07,0.02" : "0.1,0.04"},
        {"style", "rounded,filled"},
        {"color", "#8c959f"},
        {"fillcolor", "#f6f8fa"},
        {0},
    };
    return ph_copy(drawing->arena, all, sizeof all);
}

const ph_dot_default *ph_edge_defaults(const ph_drawing *drawing)
{
    const ph_dot_default all[] = {
        {"fontname", font_of(drawing)},
        {"fontsize", "10"},
        {"arrowsize", "0.6"},
        {"color", "#424a53"},
        {"fontcolor", "#424a53"},
        {"weight", "8"},
        {has_separate_parts(drawing) ? "minlen" : NULL, "2"},
        {0},
    };
    return ph_copy(drawing->arena, all, sizeof all);
}

const ph_dot_default *ph_graph_defaults(const ph_drawing *drawing)
{
    bool is_halved = has_separate_parts(drawing);
    default_list all = {0};
    add(drawing, &all, "labelloc", "t");
    add(drawing, &all, "fontname", "Helvetica");
    if (drawing->is_left_to_right) {
        add(drawing, &all, "rankdir", "LR");
        add(drawing, &all, "ranksep", is_halved ? "0.3" : "0.6");
    } else if (drawing->is_compact) {
        add(drawing, &all, "ranksep", is_halved ? "0.09" : "0.18");
    } else {
        add(drawing, &all, "ranksep", is_halved ? "0.12" : "0.24");
    }
    add(drawing, &all, "nodesep", drawing->is_left_to_right || drawing->is_compact ? "0.1" : "0.15");

    /* Figures stand in a grid, and the parts of one figure in a row. */
    if (drawing->figures.count > 1) {
        add(drawing, &all, "pack", "16");
        add(drawing, &all, "packmode", "array_ti");
        add(drawing, &all, "color", "#d0d7de");
    } else if (drawing->has_separate_parts) {
        add(drawing, &all, "pack", "8");
        add(drawing, &all, "packmode", "array_ti1000");
    }

    uint32_t most_edges = 0;
    ph_each(figure, &drawing->figures)
        most_edges = PH_MAX(most_edges, figure->edge_count);
    if (most_edges > MOST_EDGES_FOR_FINE_LAYOUT) {
        add(drawing, &all, "nslimit", "1");
        add(drawing, &all, "nslimit1", "1");
        add(drawing, &all, "mclimit", "0.1");
        add(drawing, &all, "splines", "line");
    }
    add(drawing, &all, NULL, NULL);
    return all.items;
}

const char *ph_name_of_attribute(const ph_drawing *drawing, const char *const *attributes,
                                 ph_dot_attribute which)
{
    static const char *const names[] = {"label",     "taillabel", "tooltip", "labeltooltip", "color",
                                        "fillcolor", "fontcolor", "style",   "weight",       "constraint"};
    bool is_lost = which == PH_DOT_TAIL_LABEL && has_separate_parts(drawing);
    return names[is_lost && !attributes[PH_DOT_LABEL] ? PH_DOT_LABEL : which];
}
