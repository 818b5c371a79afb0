/* --html and --dot, for the commands that give findings or a slice. They work from the records that the
 * command would write as JSON Lines, so they serve any pass. */
#ifndef PHIAL_TOOLS_RESULTS_H
#define PHIAL_TOOLS_RESULTS_H

#include "driver.h"

#include <phial/call_edges.h>

/* The method's name, and if its class has a loader of its own, a second line such as "in shop.war". No name
 * has a line break, so no two methods have one key. */
const char *key_of_method(ph_arena *arena, const ph_method *method);

typedef struct result_step {
    const char *method_key, *message; /* each may be empty */
    const ph_method *method;          /* NULL if the name is of none that can be loaded */
    uint32_t line, bci;               /* 0 and PH_NO_BCI if they are not known */
} result_step;

typedef PH_VECTOR(result_step) result_steps;

typedef struct shown_finding {
    const char *rule;  /* or else the name of the pass */
    result_step place; /* its message does not repeat the rule */
    result_steps path; /* if the finding has none, just its place */
} shown_finding;

typedef struct results {
    PH_VECTOR(shown_finding) findings;
    const char *slice_title; /* NULL unless they are a slice */
    result_steps slice;
} results;

extern bool results_as_html, results_as_dot;

#define RESULT_OPTIONS                                                                                       \
    {"html", NULL, "write a page on which to explore the results", .flag = &results_as_html},                \
    {                                                                                                        \
        "dot", NULL, "draw the results; -o x.svg, .png or .pdf renders that", .flag = &results_as_dot        \
    }

/* Lets an output that is named as a page or a picture stand for the option, unless a format was asked for. */
void choose_results_by_output(void);

/* As for_each_program, but it obeys those options. `slice_title` is NULL if the task reports findings. */
status show_results(program_task *task, ph_run_options options, const char *slice_title);

/* These are in html/html.c and pictures/findings.c. They complain if they return false. */
bool write_page_of_results(ph_program *program, const ph_run_options *options, const results *all);
bool draw_results(ph_program *program, const ph_run_options *options, const results *all);

#endif
