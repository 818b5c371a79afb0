/* Checks the invariants of the IR, in near-linear time. In this order:
 *
 * 1. Layout. Every range and every number lies within its table, so no later check can stray. Parameters,
 *    constants, phis, instructions and the values on edges each stand in their own part. Each edge is listed
 *    once at both ends, and knows its position.
 * 2. Control. The entry and the exit are empty, and the entry only falls to block 1. A terminator ends its
 *    block, and the normal edges are those that it calls for, in order. Only returns and exceptions reach the
 *    exit.
 * 3. Exceptions. Edges to handlers leave a block only if its last instruction may throw, or is a return. Each
 *    carries one catch, first. At most one exceptional edge goes to the exit, last and without a catch.
 * Unless the IR is derived, it is there whenever an instruction may throw past the handlers.
 * 4. Order. Every block but the exit is first entered from an earlier one, and so is reachable. An edge goes
 *    backwards only to close a loop.
 * 5. Operands. Counts and kinds are those of ops.def, the field, the layout, the callee or the method. A phi
 * has an operand for each incoming edge. The relation of an `if` or a pi suits its operands. No constant
 * stands twice in the symbol table.
 * 6. SSA. Each definition dominates its uses, in the sense of phial/dominators.h, and each cause its pi. Each
 *    phi and pi reaches a real use. No phi merges just one value.
 * 7. Source map. Lines and bindings are in order, and name values and blocks that exist.
 */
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
