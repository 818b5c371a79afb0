/* Turning DOT into a picture, with Graphviz's `dot`. */
#ifndef PHIAL_TOOLS_RENDER_H
#define PHIAL_TOOLS_RENDER_H

#include <phial/diagnostics.h>
#include <phial/drawing.h>
#include <phial/pass.h>
#include <phial/text.h>

/* "svg", "png" or "pdf", if the path ends so in any letter case; otherwise NULL. */
const char *picture_format_of(const char *path);

/* Appends the picture of one graph. What `dot` has to say goes to standard error. */
bool render(ph_text *picture, ph_string graph, const char *format, ph_error *error);

/* Outputs a drawing as DOT, or rendered if -o names a picture. Gives up if that fails. */
void put_picture(ph_context *cx, const ph_drawing *drawing);

#endif
