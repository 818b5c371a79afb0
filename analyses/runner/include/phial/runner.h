/* Running passes over the inputs of a program. The output is the same bytes for any number of threads. */
#ifndef PHIAL_RUNNER_H
#define PHIAL_RUNNER_H

#include <phial/assertions.h>
#include <phial/pass.h>
#include <phial/selection.h>

PH_BEGIN_API

/* Receives the output, in order and never from two threads at once. Returning false ends the run. */
typedef struct ph_sink {
    bool (*write)(void *user, const char *chars, size_t length);
    void *user;
} ph_sink;

/* A value for an option of a pass. */
typedef struct ph_setting {
    const ph_option *option;
    ph_option value;
} ph_setting;

/* Reads NAME=VALUE, or just NAME for a bool that is true. The setting borrows `assignment`. */
bool ph_parse_setting(const ph_pass *pass, const char *assignment, ph_setting *setting, ph_error *error);

/* Whether a user means this name of a pass or an option. `-` and `_` are alike. */
bool ph_name_matches(const char *name, ph_string typed);

/* What a thread is working on. Either may be NULL. */
typedef struct ph_activity {
    const ph_pass *pass;
    const ph_method *method;
} ph_activity;

/* Time that was spent in a pass itself, not in those that it needs. The frontend and the verifier count as
 * passes. */
typedef struct ph_timing {
    const ph_pass *pass;
    uint64_t nanoseconds;
} ph_timing;

/* Every member may be left out. */
typedef struct ph_run_options {
    const ph_pass *const *passes;
    size_t pass_count;
    const ph_pass *const
        *derivations; /* passes with `derive`, applied in this order before any pass sees a method */
    size_t derivation_count;
    /* Narrows `methods` further. It is asked only of methods that a pass wants. */
    bool (*selects)(ph_context *cx, const ph_method *method);
    const ph_setting *settings;
    size_t setting_count;
    ph_globs methods; /* default: all */
    bool
        with_libraries; /* unless `methods` is set, the classes of the libraries follow those of the inputs */
    /* By glob. If set, the run marks here those that match, and leaves it to the caller to report the others.
     */
    bool *matched;
    unsigned pi;      /* PH_PI_*, besides those that the passes need */
    unsigned threads; /* default: one for each processor */
    bool verify;      /* check each IR before the passes see it */
    bool keep;        /* hold all IR in memory until the run is done */
    ph_assertions assertions;
    const char
        *main_class; /* the entry point, as users write it. It closes the world: no other code calls in */
    ph_format_kind format;
    const char *input_name; /* if set, each JSON record begins with it as "input" */
    ph_sink sink;
    /* Called now and then, never from two threads at once, with the number of classes done and their total.
     */
    void (*progress)(void *user, size_t done, size_t total);
    /* If set, the passes are timed. It is called at the end, for each pass that each thread ran. */
    void (*timed)(void *user, ph_timing timing);
    /* For a crash handler: called on a thread with the place where its activity shows from then on, or with
     * NULL when it no longer does. */
    void (*watch)(const ph_activity *activity);
    /* For SARIF: turns a/B.java into a path from the root of the repository. It must be thread-safe. */
    const char *(*locate)(const char *source, ph_arena *arena);
    void *user;
    /* Receives what is no trouble but worth knowing, such as the entry points of a call graph. */
    ph_diagnostics notes;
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

/* The options of the run that a context belongs to. */
const ph_run_options *ph_run_options_of(const ph_context *cx);

/* GitHub refuses a log with more. The log says how many were left out. */
enum { PH_MOST_SARIF_RESULTS = 25000 };

/* Makes one SARIF log of what any number of runs in PH_FORMAT_SARIF write to its sink. Set what comes before
 * `has_begun`. */
typedef struct ph_sarif_log {
    ph_sink destination;
    const ph_pass *const *passes;
    size_t pass_count;
    bool has_begun;
    size_t result_count; /* with those that are left out */
} ph_sarif_log;

ph_sink ph_sarif_sink(ph_sarif_log *log);

/* Completes the log. Returns false if its destination refuses. */
bool ph_sarif_end(ph_sarif_log *log);

/* For a pass's `finish`: the counts of the whole run. */
const ph_run_result *ph_totals(const ph_context *cx);

PH_END_API
#endif
