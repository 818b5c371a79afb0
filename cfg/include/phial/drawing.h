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
    const char *tail;   /* of an edge: a letter to set at its start, which takes no room as a label does */
} ph_look;

/* The arena owns the result. It copies all that it is given but the strings of a look. A look may be NULL. */
ph_drawing *ph_drawing_new(ph_arena *arena);

/* Starts a figure, to which the nodes and edges that follow belong. A drawing needs one; several stand side
 * by side. */
void ph_begin_figure(ph_drawing *drawing, ph_string title);

/* The same, with a name that is not the title. That of the only figure is the name of the `digraph`. */
void ph_begin_named_figure(ph_drawing *drawing, ph_string name, ph_string title);

/* Returns the node's number; they count from 0. `name` identifies it within its figure, and must be made of
 * ASCII letters, digits and underscores. */
uint32_t ph_draw_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look);

void ph_draw_edge(ph_drawing *drawing, uint32_t from, uint32_t to, ph_string label, const ph_look *look);

/* As ph_draw_node. `fills` has a background for each line of the label, or NULL for the node's own. */
uint32_t ph_draw_shaded_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look,
                             const char *const *fills);

/* These set what an SVG viewer shows while the pointer rests on the node, or the edge, that was drawn last.
 */
void ph_set_node_tooltip(ph_drawing *drawing, ph_string text);
void ph_set_edge_tooltip(ph_drawing *drawing, ph_string text);

/* Adds an entry to the legend below the current figure's title. It borrows `fill`. */
void ph_add_to_legend(ph_drawing *drawing, ph_string meaning, const char *fill);

/* Makes the edges of all figures point to the right, and not down. */
void ph_draw_left_to_right(ph_drawing *drawing);

/* Sets all figures in a proportional font, with less room in and between the nodes. */
void ph_draw_compactly(ph_drawing *drawing);

/* Has Graphviz lay out each part that no edge joins to another on its own. Otherwise the parts share their
 * rows, each as high as its tallest node, but may reach into each other. */
void ph_draw_parts_separately(ph_drawing *drawing);

/* Sets a line of text in red at the top of the drawing. */
void ph_set_drawing_warning(ph_drawing *drawing, ph_string text);

/* A drawing that can be changed apart from this one. The same arena owns it. */
ph_drawing *ph_copy_drawing(const ph_drawing *drawing);

/* Cuts the current figure, which must be complete, into columns that stand side by side. An edge between two
 * columns ends in a connector with the name of its target, as in a flowchart. It works best if most edges
 * lead from earlier nodes to later ones. */
void ph_cut_into_columns(ph_drawing *drawing, uint32_t count);

uint32_t ph_drawn_edge_count(const ph_drawing *drawing);

/* Appends one `digraph`. A large one asks Graphviz for a quicker and rougher layout. Threads take turns here,
 * since cgraph is not thread-safe. */
void ph_put_drawing(ph_text *text, const ph_drawing *drawing);

/* Appends the same graph for a drawing of one figure, without cgraph. It is for bulk output: it is many times
 * as quick, and threads do not wait for each other. */
void ph_put_figure(ph_text *text, const ph_drawing *drawing);

/* Appends text that phial wrote, without the packages and descriptors in it: `java.util.List.size()I` becomes
 * `List.size`. String literals stay as they are. */
void ph_put_short_names(ph_text *text, ph_string full);

PH_END_API
#endif
