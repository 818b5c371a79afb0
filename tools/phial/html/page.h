/* The parts of `phial html`. The page is template/page/page.html with its style and its modules, followed by
 * a store of JSON values by key (store.c):
 *
 *     level NAME       the reflective calls, as one level resolves them             (report.c)
 *     code METHOD      its source and bytecode                                      (method.c)
 *     ir FORM METHOD   its IR in one form, such as "+pi" or "fold+pi"               (method.c)
 *     layout HASH      where Graphviz puts the blocks and edges of a sketch         (sketch.c, layout.c)
 *     calls            the calls from one method of the page to another             (contents.c)
 *     findings, slice  what `taint`, `run` or `slice` found                         (html.c)
 *     index            the title, the forms, the methods, and the chunk of each key (html.c)
 *
 * METHOD is what key_of_method gives. template/page/types.js describes the same data from the other side.
 */
#ifndef PHIAL_TOOLS_HTML_PAGE_H
#define PHIAL_TOOLS_HTML_PAGE_H

#include "../command.h"
#include "../plugins.h"
#include "../results.h"

#include <phial/runner.h>
#include <pthread.h>

/* ---- store.c ---- */

/* Set `sink`, and start the texts. */
typedef struct store {
    ph_sink sink;
    ph_text chunk, element, directory;
    uint32_t chunk_count;
    size_t size;
    bool has_stopped; /* the sink has refused */
} store;

/* Appends an entry, which is one line, to a text that is bound for store_sink. */
void put_entry(ph_text *out, const char *key, ph_string json);
ph_sink store_sink(store *s);
void add_entry(store *s, const char *key, ph_string json);

/* The page up to its data, and the last chunk. `index` is an object that is still open. */
void write_head(store *s);
void write_index(store *s, ph_json *index);

/* ---- The page ---- */

typedef struct page_call {
    const ph_method *caller, *callee;
    uint32_t bci, line;
    bool is_virtual;
} page_call;

typedef struct page {
    ph_arena arena; /* under `lock` while a run is going */
    pthread_mutex_t lock;
    string_list sketches;
    ph_dictionary has_sketch;
    pass_list annotators;
    bool shows_only_wanted; /* and not all that the run selects */
    bool adds_callees;

    ph_methods wanted, written;
    ph_methods extras; /* those that are wanted, and that no run selects */
    ph_map is_wanted, is_written;
    PH_VECTOR(page_call) calls;

    /* Of the current run. */
    const char *form; /* such as "fold+pi" */
    bool is_original; /* this is the first run, which has pis and derives nothing */
} page;

/* ---- method.c ---- */

/* Appends the entries of the context's method, in the current form. */
void put_method_entries(ph_text *out, page *p, ph_context *cx);

/* Writes the text with short names, and empties it. */
void flush_short(ph_json *json, ph_text *text);

/* ---- contents.c. The `user` of these passes' run is the page. ---- */

/* The first writes the methods that the run selects and then the extras, and the second only the extras. */
extern const ph_pass page_methods_pass, page_extras_pass;

/* Thread-safe. It ignores NULL and methods without code. */
void want_method(page *p, const ph_method *method);

/* Writes the key of each method that was written and whether it is an extra, and adds the entry of their
 * calls. */
void put_contents(ph_json *methods, store *s, page *p, ph_program *program);

/* ---- report.c ---- */

/* The records of all levels, in the arena; or NULL if a glob matches no method. It wants the methods that
 * they name. */
const char *find_reflection(page *p, ph_program *program, ph_run_options options, ph_arena *arena);

/* Writes the names of the levels, and adds an entry with the records of each. */
void put_levels(ph_json *names, store *s, const char *records, ph_arena *arena);

/* ---- sketch.c and layout.c ---- */

/* The DOT for a method whose blocks show this many lines of this many characters, or NULL if it is too large.
 */
const char *sketch_of(const ph_ir *ir, const uint32_t *lines, const uint32_t *columns, ph_arena *arena);

/* Notes a sketch, and returns the key of the entry that will have its layout. Thread-safe. */
const char *ask_for_layout(page *p, const char *sketch, ph_arena *arena);

/* Lays out all that was noted, and adds the entries. */
void add_layouts(page *p, store *s, unsigned threads);

#endif
