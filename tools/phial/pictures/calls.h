/* Pictures of a call graph that fit a slide. What does not fit is counted, as in "and 212 more". */
#ifndef PHIAL_TOOLS_PICTURES_CALLS_H
#define PHIAL_TOOLS_PICTURES_CALLS_H

#include <phial/call_edges.h>
#include <phial/drawing.h>

typedef enum direction { BOTH_WAYS, TO_CALLERS, TO_CALLEES } direction;
typedef enum grouping { BY_CLASS, BY_PACKAGE, BY_METHOD } grouping;
extern const char *const direction_names[], *const grouping_names[];

enum { MOST_DEPTH = 20, MOST_BOXES = 1000 };

/* What the options of `callgraph` say. */
extern struct call_picture {
    unsigned direction, grouping, depth, boxes;
    bool has_full_names;
} call_picture;

/* The drawings live in ph_arena_of(cx). */
ph_drawing *draw_neighbours(ph_context *cx, const ph_call_graph *graph, ph_methods chosen);

/* A shortest chain of calls to each method. It complains of those that are not reachable. */
ph_drawing *draw_chains(ph_context *cx, const ph_call_graph *graph, ph_methods methods);

/* Appends a line of a box. Unless full names are wanted, it has short ones, and is cut if it is long. */
void put_box_line(ph_text *label, const char *indent, const char *full);

extern const ph_look chosen_look, rest_look;

#endif
