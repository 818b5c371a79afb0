/* Pictures of a method, as DOT. */
#ifndef PHIAL_DOT_H
#define PHIAL_DOT_H

#include <phial/drawing.h>
#include <phial/print.h>
#include <phial/view.h>

PH_BEGIN_API

typedef enum ph_picture {
    PH_PICTURE_CFG,
    PH_PICTURE_DOMINATORS,
    PH_PICTURE_POST_DOMINATORS,
    PH_PICTURE_CONTROL_DEPENDENCE,
    PH_PICTURE_DEF_USE,
    PH_PICTURE_COUNT
} ph_picture;

/* Their names as --graph spells them, ending with NULL. */
extern const char *const ph_picture_names[PH_PICTURE_COUNT + 1];

/* Adds a figure of what remains in a view, which must not be reversed. `options` gives the annotations, and
 * may be NULL; its blocks and edges are not read. `scratch` may be the drawing's arena. */
void ph_draw_method(ph_drawing *drawing, const ph_view *view, ph_picture picture,
                    const ph_print_options *options, ph_arena *scratch);

/* Appends that figure as a `digraph` of its own. */
void ph_put_dot(ph_text *text, const ph_view *view, ph_picture picture, const ph_print_options *options,
                ph_arena *scratch);

PH_END_API
#endif
