/* Running another program, without a shell. */
#ifndef PHIAL_TOOLS_PROCESS_H
#define PHIAL_TOOLS_PROCESS_H

#include <phial/diagnostics.h>

/* Looks for `arguments[0]` on PATH, gives it these descriptors as its standard input and output, and waits
 * for it. The list ends with NULL. Returns whether it succeeded; `advice` follows the cause if it cannot be
 * started. */
bool run_process(const char *const *arguments, int input, int output, const char *advice, ph_error *error);

#endif
