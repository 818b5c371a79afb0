/* Pictures of a method, as DOT. */
#ifndef PHIAL_DOT_H
#define PHIAL_DOT_H

#include <phial/colors.h>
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

/* A zeroed style is that of ph_draw_method. */
typedef struct ph_picture_style {
    bool has_full_names;  /* packages and descriptors stand in the labels, and not only in the tooltips */
    bool has_throw_edges; /* an exception that leaves the method is an edge, and not a mark on its block */
    bool is_outline;      /* a block shows only its calls and its branch, and has the rest in its tooltip */
    bool is_compact;      /* as docs/pictures.md describes --compact; it sets the font of the whole drawing */
    const ph_colors *colors; /* of the view's IR; they replace the usual colours, and get a legend */
} ph_picture_style;

void ph_draw_styled_method(ph_drawing *drawing, const ph_view *view, ph_picture picture,
                           const ph_print_options *options, ph_picture_style style, ph_arena *scratch);

/* Appends the figure of ph_draw_method as a `digraph` of its own. */
void ph_put_dot(ph_text *text, const ph_view *view, ph_picture picture, const ph_print_options *options,
                ph_arena *scratch);

PH_END_API
#endif
