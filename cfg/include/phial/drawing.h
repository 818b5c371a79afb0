/* Any directed graph as DOT. phial/dot.h draws methods with it.
 *
 * Titles and labels are plain text, and may come from the input: whatever they hold is shown, never
 * interpreted. '\n' ends a line. A long line is wrapped, and past 1,000 characters it ends in an ellipsis. So
 * does a label of more than 30,000 lines. Graphviz can read no more.
 */
#ifndef PHIAL_DRAWING_H
#define PHIAL_DRAWING_H

#include <phial/text.h>

PH_BEGIN_API

typedef struct ph_drawing ph_drawing;

/* How a node or an edge looks, in Graphviz's words. What is NULL keeps its default. */
typedef struct ph_look {
    const char *color;  /* of the line, and of an edge's label: "#c62828" */
    const char *fill;   /* of a node */
    const char *style;  /* "dashed", "rounded,filled,bold" */
    const char *weight; /* of an edge: the higher, the shorter and straighter it is kept */
    bool is_backward;   /* of an edge: it has no say in which of its ends is drawn above the other */
} ph_look;

/* The arena owns the result. It copies all that it is given but the strings of a look. A look may be NULL. */
ph_drawing *ph_drawing_new(ph_arena *arena);

/* Starts a figure, to which the nodes and edges that follow belong. A drawing needs one; several stand side
 * by side. */
void ph_begin_figure(ph_drawing *drawing, ph_string title);

/* Returns the node's number; they count from 0. `name` identifies it within its figure, and must be made of
 * ASCII letters, digits and underscores. */
uint32_t ph_draw_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look);

void ph_draw_edge(ph_drawing *drawing, uint32_t from, uint32_t to, ph_string label, const ph_look *look);

uint32_t ph_drawn_edge_count(const ph_drawing *drawing);

/* Appends one `digraph`. A large one asks Graphviz for a quicker and rougher layout. Threads take turns here,
 * since cgraph is not thread-safe. */
void ph_put_drawing(ph_text *text, const ph_drawing *drawing);

PH_END_API
#endif
