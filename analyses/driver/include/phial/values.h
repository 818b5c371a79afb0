/* The values that a variable can have: bounded sets of numbers, strings, classes, members and arrays.
 *
 * Ask about some values at some instructions, and only the code that bears on them is analysed:
 *
 *     ph_question question = {.at = call, .values = ph_args(ir, call), .count = ph_arg_count(ir, call)};
 *     ph_ask(cx, PH_BY_PATH, &question, 1);
 *     ph_each(scenario, &question.scenarios)
 *         use(scenario->items[0], scenario->items[1]);
 *
 * Or take ph_need_values for all values at once. Every answer is a proof, lives until the method is done, and
 * needs no pis. docs/values.md has the rules, the budgets and the assumptions.
 */
#ifndef PHIAL_VALUES_H
#define PHIAL_VALUES_H

#include <phial/value_query.h>

PH_BEGIN_API

/* Answers questions about the current method, at most one for each instruction. Returns NULL; or, if a budget
 * made it answer as a lower precision would, the name of that budget. */
const char *ph_ask(ph_context *cx, ph_precision precision, ph_question *questions, uint32_t count);

/* At the precision that values.level sets. */
const ph_values *ph_need_values(ph_context *cx);
extern const ph_pass ph_values_pass;

/* Derives the method without its dead edges, with constants for the values that have just one, and with a
 * copy of a branch for each way in that decides it. */
extern const ph_pass ph_fold_pass;

PH_END_API
#endif
