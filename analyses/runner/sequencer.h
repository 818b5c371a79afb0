/* Puts the results of jobs that end in any order back into the order of their indices.
 *
 * A worker whose turn has not come parks a copy of its result and goes on. Whoever has the turn writes what
 * is parked behind it.
 */
#ifndef PHIAL_ANALYSES_RUNNER_SEQUENCER_H
#define PHIAL_ANALYSES_RUNNER_SEQUENCER_H

#include <phial/runner.h>
#include <pthread.h>

typedef struct ph_job_result {
    ph_string output;
    ph_string errors; /* each ends with a zero byte */
} ph_job_result;

typedef struct ph_sequencer {
    const ph_program *program;
    const ph_run_options *options;
    size_t count;

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    struct ph_parked_result **parked; /* by index */
    size_t next, parked_bytes;
    bool stopped;
} ph_sequencer;

void ph_sequencer_init(ph_sequencer *sequencer, const ph_program *program, const ph_run_options *options,
                       size_t count, ph_arena *arena);

/* Every job that starts must deliver, and jobs must start in order. Returns false once the sink has refused.
 */
bool ph_deliver(ph_sequencer *sequencer, size_t index, ph_job_result result);

#endif
