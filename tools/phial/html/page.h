/* The parts of `phial html`. The page is page.html with its style and script, followed by JSON in script
 * elements:
 *
 *     index           the methods, the forms of IR, and the reflection records of each level
 *     METHOD          its source and bytecode                             (method.c)
 *     METHOD FORM     its IR in one form, such as "pi" or "fold+pi"       (method.c)
 *     METHOD LAYOUT   where Graphviz puts the blocks and edges of a form  (layout.c)
 *
 * Each is parsed only when it is shown, which is what lets a large page open quickly.
 */
#ifndef PHIAL_TOOLS_HTML_PAGE_H
#define PHIAL_TOOLS_HTML_PAGE_H

#include "../plugins.h"

#include <phial/runner.h>
#include <pthread.h>

typedef struct sketch {
    const char *key; /* of its element */
    const char *dot;
} sketch;

typedef struct page {
    ph_arena arena; /* under `lock` while a run is going */
    pthread_mutex_t lock;
    PH_VECTOR(sketch) sketches;
    ph_dictionary wanted; /* the methods to show, by name; if it is empty, all are */
    pass_list annotators;

    /* Of the current run. */
    const char *form;
    bool has_code, has_layout;
} page;

/* Writes one method in the current form. Its run's `user` is the page. */
extern const ph_pass page_method_pass;

/* Appends a script element that holds JSON, in which no text can end the element. */
void put_data(ph_text *out, const char *key, ph_string json);

/* Notes the graph of the current method, whose blocks show this many lines of this many characters. */
void add_sketch(page *p, ph_context *cx, const char *key, const uint32_t *lines, const uint32_t *columns);

/* Lays out all that was noted, and writes the elements. Returns false if the sink refuses. */
bool write_layouts(page *p, ph_sink sink, unsigned threads);

#endif
