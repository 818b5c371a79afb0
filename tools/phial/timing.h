/* The table that --time prints. */
#ifndef PHIAL_TOOLS_TIMING_H
#define PHIAL_TOOLS_TIMING_H

#include <phial/runner.h>

/* For ph_run_options. */
void add_timing(void *user, ph_timing timing);

/* On standard error, the slowest first. */
void print_timings(void);

#endif
