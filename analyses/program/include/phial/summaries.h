/* Summaries of methods, each of which may be made from those of others, also in a circle.
 *
 * A summary is a set of pointers that only grows. Say that it holds the exceptions which a method throws:
 *
 *     void a() { b(); }        void b() { if (x) a(); throw new E(); }
 *
 * Asking for that of `a` runs `summarize` on `a`, which asks for that of `b` and gets the empty set so far.
 * Then it runs on `b`, which gets the empty set for `a` and adds E. That of `b` has grown, so it runs on `a`
 * again, and so on until none grows. All the summaries are then final, and are kept for the rest of the run.
 */
#ifndef PHIAL_SUMMARIES_H
#define PHIAL_SUMMARIES_H

#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_summary {
    const void *const *items;
    uint32_t count;
} ph_summary;

typedef struct ph_summarizer ph_summarizer;

typedef struct ph_summary_kind {
    /* Adds the items of the current method. Given larger summaries of others, it must not add fewer. The
     * items must outlive the run, as types and members do. */
    void (*summarize)(ph_context *cx, const ph_ir *ir, ph_summarizer *summarizer);
    /* Adds those of a method that has no IR, or on which `summarize` gave up.  */
    void (*assume)(ph_context *cx, const ph_method *method, ph_summarizer *summarizer);
    /* Orders the items of a final summary, as qsort would have it, so that no thread's timing shows in it. */
    int (*compare)(const void *a, const void *b);
} ph_summary_kind;

/* A `compare` for items that are types. */
int ph_compare_types(const void *a, const void *b);

/* The final summary of a method. Threads may ask at once, and none waits for another. */
ph_summary ph_need_summary(ph_context *cx, const ph_summary_kind *kind, const ph_method *method);

/* For `summarize`: the summary of another method so far, and adding to that of the current one. */
ph_summary ph_summary_so_far(ph_summarizer *summarizer, const ph_method *method);
void ph_add_to_summary(ph_summarizer *summarizer, const void *item);

/* For `summarize`: the union so far over ph_targets_by_hierarchy, which calls with the same targets share. It
 * is empty for any other instruction. If the call does not resolve, this gives up on the current method. */
ph_summary ph_summary_of_call(ph_context *cx, ph_summarizer *summarizer, ph_value call);

PH_END_API
#endif
