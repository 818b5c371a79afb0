/* What most commands do: open the inputs, work on them, and end with the right status. */
#ifndef PHIAL_TOOLS_DRIVER_H
#define PHIAL_TOOLS_DRIVER_H

#include "command.h"

/* Works on one program. `options` holds what the shared options say. */
typedef status program_task(ph_program *program, const ph_run_options *options);

/* Completes `options` from the settings, and does the task for the inputs, or with --each for each of them.
 * If `options` has no sink, it is the one that -o names. Any error that was emitted makes the status at least
 * STATUS_INCOMPLETE. */
status for_each_program(program_task *task, ph_run_options options);

/* The task that runs the passes of `options`. */
status run_passes(ph_program *program, const ph_run_options *options);

/* Both together, for one pass. */
status run_pass(const ph_pass *pass, ph_run_options options);

/* For long output from a program pass. Returns false if no more is wanted. */
bool flush_if_large(ph_context *cx);

#endif
