/* Several figures as one picture, within what Graphviz can lay out. */
#ifndef PHIAL_TOOLS_PICTURES_SHEET_H
#define PHIAL_TOOLS_PICTURES_SHEET_H

#include <phial/drawing.h>
#include <phial/runner.h>

/* Set the first two, and perhaps the third. */
typedef struct sheet {
    ph_drawing *drawing;
    const char *advice;  /* how to get fewer figures */
    ph_drawing *compact; /* the first figure alone, in the compact style; or NULL */
    uint32_t figure_count, edge_count;
    const char *excess; /* why it is too large to render, or NULL */
} sheet;

/* Call it after drawing each figure, which `name` names in messages. Returns whether there is room for more.
 */
bool count_figure(sheet *all, const char *name);

/* If the sheet is one figure that is to be rendered, cuts that into as many columns as make its text largest
 * on a slide. If the text is still small, it tries the same with the compact figure. */
void fit_to_slide(sheet *all);

/* Writes DOT, or the picture that -o names. Complains if it returns false. */
bool write_sheet(const sheet *all, ph_sink sink);

#endif
