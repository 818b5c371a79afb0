/* A drawing as its two writers see it. drawing.c collects it, with every string escaped, and attributes.c
 * decides what holds for all of it. cgraph_writer.c and figure_writer.c only spell them. */
#ifndef PHIAL_CFG_DOT_DRAWING_H
#define PHIAL_CFG_DOT_DRAWING_H

#include "label.h"

#include <phial/drawing.h>
#include <phial/vector.h>

typedef enum ph_dot_attribute {
    PH_DOT_LABEL,
    PH_DOT_TAIL_LABEL,
    PH_DOT_TOOLTIP,
    PH_DOT_LABEL_TOOLTIP,
    PH_DOT_COLOR,
    PH_DOT_FILL,
    PH_DOT_FONT_COLOR,
    PH_DOT_STYLE,
    PH_DOT_WEIGHT,
    PH_DOT_CONSTRAINT,
    PH_DOT_ATTRIBUTE_COUNT
} ph_dot_attribute;

/* `attributes` are those of the node or the edge. */
const char *ph_name_of_attribute(const ph_drawing *drawing, const char *const *attributes,
                                 ph_dot_attribute which);

/* In both, an attribute that is NULL has its default. */
typedef struct ph_drawn_node {
    const char *name;
    const char *attributes[PH_DOT_ATTRIBUTE_COUNT];
    uint32_t line_count;
} ph_drawn_node;

typedef struct ph_drawn_edge {
    uint32_t from, to;
    const char *attributes[PH_DOT_ATTRIBUTE_COUNT];
} ph_drawn_edge;

typedef struct ph_figure {
    const char *name;
    ph_string title;
    ph_text legend; /* cells of an HTML-like table */
    uint32_t legend_count, first_node, node_count, edge_count;
} ph_figure;

struct ph_drawing {
    ph_arena *arena;
    PH_VECTOR(ph_figure) figures;
    PH_VECTOR(ph_drawn_node) nodes;
    PH_VECTOR(ph_drawn_edge) edges;
    ph_string warning;
    bool is_left_to_right, is_compact, has_separate_parts;
};

/* A list of defaults ends with a zeroed one. */
typedef struct ph_dot_default {
    const char *name, *value;
} ph_dot_default;

const ph_dot_default *ph_node_defaults(const ph_drawing *drawing);
const ph_dot_default *ph_edge_defaults(const ph_drawing *drawing);
const ph_dot_default *ph_graph_defaults(const ph_drawing *drawing);

/* Its title and its legend. */
const char *ph_label_of_figure(const ph_drawing *drawing, const ph_figure *figure);

/* Its warning, and the label of its figure if it has only one. */
const char *ph_label_of_drawing(const ph_drawing *drawing);

static inline bool ph_is_html_like(const char *value)
{
    return value[0] == '<' && strncmp(value, PH_DOT_TABLE, strlen(PH_DOT_TABLE)) == 0;
}

#endif
