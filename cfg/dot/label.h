/* Plain text as the strings that cgraph writes and `dot` reads back unchanged. The arena owns the results. */
#ifndef PHIAL_CFG_DOT_LABEL_H
#define PHIAL_CFG_DOT_LABEL_H

#include <phial/text.h>

/* A label of one line is centred, and longer ones are set flush left. */
char *ph_dot_label(ph_arena *arena, ph_string text);

/* The first line, as the name of a graph. */
char *ph_dot_name(ph_arena *arena, ph_string text);

#endif
