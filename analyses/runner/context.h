/* What the parts of the runner share: a run has workers, and a worker has a context for each method that it
 * looks at. */
#ifndef PHIAL_ANALYSES_RUNNER_CONTEXT_H
#define PHIAL_ANALYSES_RUNNER_CONTEXT_H

#include <phial/instrumentation.h>
#include <phial/runner.h>
#include <pthread.h>

typedef struct ph_facts {
    const ph_pass *pass;
    const void *facts;
    bool is_done;

    /* Of a program pass. */
    const char *failure;
    const struct ph_facts *awaited; /* by the one that computes these */
} ph_facts;

typedef struct ph_worker ph_worker;

typedef struct ph_run_state {
    ph_program *program;
    const ph_run_options *options;
    ph_pi_options pis;
    bool is_local; /* all its passes are */

    ph_cache *cache;

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t has_facts;
    ph_arena arena;
    PH_VECTOR(ph_facts *) program_facts;
    PH_VECTOR(ph_worker *) workers;
} ph_run_state;

struct ph_context {
    ph_worker *worker;
    const ph_ir *ir; /* NULL outside a method */
    PH_VECTOR(ph_facts) facts;
    const ph_uses *uses;
    const ph_names *names;
    const ph_dominators *dominators;
    ph_rewriter *rewriter;
    const char *
        *captured; /* by value: findings that are to be annotations; NULL while they are to be output */
};

/* One thread's memory and results; or those of one program pass. */
struct ph_worker {
    ph_run_state *run;
    ph_program *program; /* the run's, or a fork of it */
    ph_workspace *workspace;
    ph_cache *cache;     /* likewise */
    ph_facts *computing; /* the program facts that it works for, or NULL */
    ph_arena method_arena, class_arena, lasting_arena;
    ph_map states;        /* by pass */
    ph_map program_facts; /* by pass: those that this worker has fetched, so that it need not lock again */
    PH_VECTOR(ph_timing) timings;
    uint64_t last_tick;
    ph_run_result tally;

    /* Of its program. */
    size_t constants_seen; /* in the input classes that it has opened */
    ph_arena cache_arena;
    ph_map recalled; /* by topic and subject */

    /* Of the current class. */
    ph_text output, discarded;
    ph_text errors; /* each ends with a zero byte */
    ph_parsed_members added_members;
    ph_dictionary added_texts;

    /* Of the current method. */
    ph_reader *reader; /* NULL until it is needed */
    ph_context context;
    ph_map contexts;        /* by method, and whether derived */
    const ph_pass *running; /* the pass that was asked to run; that in `activity` may be one that it needs */
    ph_activity activity;
    bool is_deriving;
    ph_error error;
    ph_trap trap;
};

/* The run owns it. */
ph_worker *ph_worker_new(ph_run_state *run);
void ph_worker_free(ph_worker *worker);

/* Between classes: has the worker go on in a new fork of the run's program, unless it has one with room. */
void ph_worker_forget_if_full(ph_worker *worker);

/* These end the life of what belongs to the current method, and to the current class. */
void ph_worker_leave_method(ph_worker *worker);
void ph_worker_leave_class(ph_worker *worker);

/* Stand-ins for passes, to which the runner's own time is charged. */
extern const ph_pass ph_frontend_work, ph_verifier_work;

/* Notes that the worker turns to a pass, or to none, and returns the one that it leaves. */
const ph_pass *ph_turn_to(ph_worker *worker, const ph_pass *pass);

/* Gives a context its IR, verified and derived as the run asks. Returns false, with the worker's error set,
 * if there is none. */
bool ph_prepare_context(ph_context *cx, const ph_ir *ir);

/* In a local run, gives up because a pass needs `what`. */
void ph_refuse_if_local(ph_context *cx, const char *what);

void *ph_state_for(ph_worker *worker, const ph_pass *pass);

/* Appends a SARIF result, after a comma. */
void ph_put_sarif_result(ph_context *cx, const ph_finding *finding, ph_string message);

/* 0 if it has none. */
uint32_t ph_line_of_finding(const ph_finding *finding);

#endif
