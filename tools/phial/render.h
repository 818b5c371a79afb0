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

/* If there were errors so far, has the drawing say so, since a picture is passed on without the messages. */
void warn_of_errors(ph_drawing *drawing);

/* Outputs a drawing as DOT, or rendered if -o names a picture. Gives up if that fails. */
void put_picture(ph_context *cx, ph_drawing *drawing);

#endif
