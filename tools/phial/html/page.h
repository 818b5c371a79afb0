/* The parts of `phial html`. The page is page.html with its style and script, followed by JSON in script
 * elements:
 *
 *     index            the forms of IR, and the reflection records of each level   (report.c)
 *     code METHOD      its source and bytecode                                     (method.c)
 *     ir FORM METHOD   its IR in one form, such as "+pi" or "fold+pi"              (method.c)
 *     layout HASH      where Graphviz puts the blocks and edges of a sketch        (layout.c)
 *
 * Each is parsed only when it is shown, which is what lets a large page open quickly.
 */
#ifndef PHIAL_TOOLS_HTML_PAGE_H
#define PHIAL_TOOLS_HTML_PAGE_H

#include "../command.h"
#include "../plugins.h"

#include <phial/runner.h>
#include <pthread.h>

typedef struct page {
    ph_arena arena; /* under `lock` while a run is going */
    pthread_mutex_t lock;
    string_list sketches;
    ph_dictionary has_sketch;
    ph_map reflective; /* the methods that have a reflection record */
    bool is_report;    /* and so shows only those */
    pass_list annotators;

    /* Of the current run. */
    const char *form;
    bool has_code, has_layout;
} page;

/* Writes one method in the current form. Its run's `user` is the page. */
extern const ph_pass page_method_pass;

/* Appends a script element that holds JSON, in which no text can end the element. */
void put_data(ph_text *out, const char *key, ph_string json);

/* Writes the records by level, and fills in `reflective`. Returns false if a glob matches no method. */
bool put_levels(ph_json *json, page *p, ph_program *program, ph_run_options options);

/* The DOT for a method whose blocks show this many lines of this many characters, or NULL if it is too large.
 */
const char *sketch_of(const ph_ir *ir, const uint32_t *lines, const uint32_t *columns, ph_arena *arena);

/* Notes a sketch, and returns the key of the element that will have its layout. Thread-safe. */
const char *ask_for_layout(page *p, const char *sketch, ph_arena *arena);

/* Lays out all that was noted, and writes the elements. Returns false if the sink refuses. */
bool write_layouts(page *p, ph_sink sink, unsigned threads);

#endif
