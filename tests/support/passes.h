/* Running a pass on a fixture, within the test's process. */
#ifndef PHIAL_TESTS_SUPPORT_PASSES_H
#define PHIAL_TESTS_SUPPORT_PASSES_H

#include "fixture.h"
#include <phial/runner.h>

/* What the pass prints for the methods that match the glob, or for all if that is NULL. The IR is verified,
 * and has the pass's pis and `pis`. The fixture owns the text, and its messages tell of any failure. */
const char *run_pass(fixture *f, const ph_pass *pass, const char *methods, unsigned pis);

#endif
