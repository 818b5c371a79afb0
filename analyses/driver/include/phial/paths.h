/* Path-sensitive passes. A pass says what each instruction does to a state of its own, and the engine moves
 * that state along the paths of the method that it cannot prove infeasible:
 *
 *     static ph_fact transfer(ph_path_solver *s, ph_fact state, ph_value v)
 *     {
 *         return opens(s->ir, v) ? OPEN : closes(s->ir, v) ? CLOSED : state;
 *     }
 *
 *     static void at_exit(ph_path_solver *s, ph_fact state, ph_value v)
 *     {
 *         if (state & OPEN)
 *             ph_find_on_path(s, v, NULL, "it is still open");
 *     }
 *
 * phial/path_engine.h describes a problem, and docs/paths.md the policies and the budgets.
 */
#ifndef PHIAL_PATHS_H
#define PHIAL_PATHS_H

#include <phial/runner.h>
#include <phial/values.h>

PH_BEGIN_API

/* Solves a problem for the current method, with the level, the policy and the budgets of the pass `values`.
 * Gives what ph_find_on_path made, each with its shortest witness, for ph_report_findings. They live until
 * the method is done. If even the cheapest try runs out of steps, the method fails. */
ph_findings ph_solve_paths(ph_context *cx, const ph_path_problem *problem);

/* Settings for a run. With the first, the engine follows this policy. With the second, it adds up its work
 * for all passes. Both borrow their argument. */
ph_setting ph_path_policy_setting(const ph_path_policy *policy);
ph_setting ph_path_counts_setting(ph_path_counts *counts);

/* Runs a pass that has not yet seen the current method, and adds a figure for each run of the engine that
 * this causes. Its findings are not reported. */
void ph_draw_paths(ph_context *cx, ph_drawing *drawing, const ph_pass *pass);

PH_END_API
#endif
