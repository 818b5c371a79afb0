/* Plain text as the strings that `dot` reads back unchanged. The arena owns the results. */
#ifndef PHIAL_CFG_DOT_LABEL_H
#define PHIAL_CFG_DOT_LABEL_H

#include <phial/text.h>

/* Each HTML-like label begins so. No other string can, since none holds a quote. */
#define PH_DOT_TABLE "<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">"

/* Both give NULL for an empty text. A label of one line is centred, and longer ones are set flush left. Their
 * count is added to `lines`. */
const char *ph_dot_label(ph_arena *arena, ph_string text, uint32_t *lines);
const char *ph_dot_tooltip(ph_arena *arena, ph_string text);

/* An HTML-like label, with a background for each line. */
const char *ph_dot_shaded_label(ph_arena *arena, ph_string text, const char *const *fills, uint32_t *lines);

/* Appends the first line, as the content of a cell in such a label. */
void ph_put_dot_html(ph_text *out, ph_string text);

/* The first line, as the name of a graph. */
const char *ph_dot_name(ph_arena *arena, ph_string text);

#endif
