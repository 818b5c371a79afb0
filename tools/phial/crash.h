/* Saying which pass crashed, and on which method. */
#ifndef PHIAL_TOOLS_CRASH_H
#define PHIAL_TOOLS_CRASH_H

#include <phial/runner.h>

void report_crashes(void);

/* For ph_run_options. */
void watch_activity(const ph_activity *activity);

#endif
