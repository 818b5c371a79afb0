/* The options that say what to show of a method: --types, --edges and --annotate. */
#ifndef PHIAL_TOOLS_DISPLAY_H
#define PHIAL_TOOLS_DISPLAY_H

#include <phial/pass.h>
#include <phial/view.h>

/* Finds the passes of --annotate and adds the pis that they need to the settings. Complains if it returns
 * false. */
bool prepare_display(void);

/* Whether all the passes that annotate it are local. */
bool is_display_local(void);

/* The view that --edges asks for, of the current method. */
const ph_view *displayed_view(ph_context *cx);

/* How to print the current method. */
ph_print_options display_options(ph_context *cx);

/* The name of the pass that gives one of those options' notes. */
const char *annotator_name(size_t index);

#endif
