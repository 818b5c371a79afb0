/* Checks the invariants of the IR. */
#ifndef PHIAL_VERIFY_H
#define PHIAL_VERIFY_H

#include <phial/diagnostics.h>
#include <phial/ir.h>

PH_BEGIN_API

/* Whether `ir` keeps every invariant; if not, `error` names the first that it breaks, and where. `scratch` is
 * left as it was found. */
bool ph_verify(const ph_ir *ir, ph_arena *scratch, ph_error *error);

PH_END_API
#endif
