/* `dot --graph paths`. */
#ifndef PHIAL_TOOLS_PICTURES_PATHS_H
#define PHIAL_TOOLS_PICTURES_PATHS_H

#include <phial/drawing.h>
#include <phial/pass.h>

/* Finds the passes of --annotate. Complains if it returns false. */
bool prepare_paths(void);

/* Adds the paths of the current method, as the passes of --annotate follow them, or else the value analysis.
 */
void draw_paths(ph_context *cx, ph_drawing *drawing);

#endif
