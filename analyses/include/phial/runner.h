/* Running passes over the inputs of a program. The output is the same bytes for any number of threads. */
#ifndef PHIAL_RUNNER_H
#define PHIAL_RUNNER_H

#include <phial/pass.h>
#include <phial/selection.h>

PH_BEGIN_API

/* Receives the output, in order and never from two threads at once. Returning false ends the run. */
typedef struct ph_sink {
    bool (*write)(void *user, const char *chars, size_t length);
    void *user;
} ph_sink;

/* Every member may be left out. */
typedef struct ph_run_options {
    const ph_pass *const *passes;
    size_t pass_count;
    ph_globs methods; /* default: all */
    unsigned pi;      /* PH_PI_*, besides those that the passes need */
    unsigned threads; /* default: one for each processor */
    bool verify;      /* check each IR before the passes see it */
    bool keep;        /* hold all IR in memory until the run is done */
    ph_format_kind format;
    const char *input_name; /* if set, each JSON record begins with it as "input" */
    ph_sink sink;
    /* Called now and then, never from two threads at once, with the number of classes done and their total.
     */
    void (*progress)(void *user, size_t done, size_t total);
    void *user;
} ph_run_options;

typedef struct ph_run_result {
    size_t classes; /* that could be read; under `methods`, those with a match */
    size_t methods; /* with code, selected, and wanted by a pass; with those that failed */
    size_t failed;  /* methods, and classes that could not be read */
    size_t findings;
    size_t unmatched; /* globs that match no method */
    bool stopped;     /* the sink refused */
} ph_run_result;

/* Runs the passes over each method with code, by class name and then in the order of the class file. Each
 * failure and each unmatched glob is one error in the program's diagnostics. */
ph_run_result ph_run(ph_program *program, const ph_run_options *options);

/* For a pass's `finish`: the counts of the whole run. */
const ph_run_result *ph_totals(const ph_context *cx);

/* The built-in passes by name, ending with NULL. */
const ph_pass *const *ph_built_in_passes(void);

PH_END_API
#endif
