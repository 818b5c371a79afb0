/* The text of a method's nodes and edges, as it is being written. */
#ifndef PHIAL_CFG_DOT_CAPTION_H
#define PHIAL_CFG_DOT_CAPTION_H

#include <phial/dot.h>
#include <phial/source.h>
#include <phial/vector.h>

typedef struct ph_caption {
    ph_text label, tooltip;
    PH_VECTOR(const char *) fills; /* by line of the label */
    bool is_shaded;                /* some line has a fill */

    /* Write text with full names here, and then call ph_take_names. */
    ph_text full;

    const ph_ir *ir;
    const ph_printer *printer;
    const ph_names *names; /* only for an outline */
    ph_picture_style style;
    ph_text definitions; /* of the values that are about to be put into the label */
    PH_VECTOR(size_t) ends;
    ph_string own_class; /* " a.B.", if members are to lack it */
} ph_caption;

ph_caption ph_new_caption(const ph_ir *ir, const ph_print_options *options, ph_picture_style style,
                          ph_arena *arena);

/* From now on, a member of the method's own class is only `.name`. */
void ph_omit_own_class(ph_caption *c);

/* Empties it for the next node or edge. */
void ph_clear_caption(ph_caption *c);

/* Moves what is in `full` to the label. If short names drop anything, the tooltip gets all of it. */
void ph_take_names(ph_caption *c);

/* Each of these appends whole lines. `mark` is the edge that the block's heading stands for, or PH_NO_EDGE.
 */
void ph_caption_block(ph_caption *c, ph_block b, ph_edge mark);
void ph_caption_edge(ph_caption *c, ph_edge e);
void ph_caption_value(ph_caption *c, ph_value v);

#endif
