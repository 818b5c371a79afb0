/* What the parts of the runner share. */
#ifndef PHIAL_ANALYSES_RUNNER_CONTEXT_H
#define PHIAL_ANALYSES_RUNNER_CONTEXT_H

#include <phial/runner.h>

typedef struct ph_facts {
    const ph_pass *pass;
    const void *facts;
    bool is_done;
} ph_facts;

/* One for each worker. */
struct ph_context {
    ph_program *program;
    const ph_run_options *options;
    ph_workspace *workspace;
    ph_arena method_arena, class_arena, lasting_arena;
    ph_map states; /* by pass */
    ph_run_result tally;

    /* Of the current class. */
    ph_text output;
    ph_text errors; /* each ends with a zero byte */

    /* Of the current method. */
    const ph_ir *ir;
    const ph_pass *running;   /* the pass that was asked to run */
    const ph_pass *computing; /* that one, or one whose facts are being computed for it */
    PH_VECTOR(ph_facts) facts;
    const ph_uses *uses;
    const ph_names *names;
    ph_error error;
    ph_trap trap;
};

/* The state of this worker for a pass. */
void *ph_state_for(ph_context *cx, const ph_pass *pass);

#endif
