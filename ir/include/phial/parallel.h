/* Running independent jobs on several threads. */
#ifndef PHIAL_PARALLEL_H
#define PHIAL_PARALLEL_H

#include <phial/base.h>

PH_BEGIN_API

/* `wanted`, or if that is 0, the number of processors that this process may use. */
unsigned ph_thread_count(unsigned wanted);

/* Does one job, on the worker with the given number. Returning false stops new jobs from starting. */
typedef bool ph_job(void *user, unsigned worker, size_t index);

/* Starts `job` for each index below `count`, in ascending order, and waits for all. Workers are numbered
 * below ph_thread_count(threads); worker 0 is the calling thread. */
void ph_parallel_for(unsigned threads, size_t count, ph_job *job, void *user);

PH_END_API
#endif
