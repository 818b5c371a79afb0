/* Deriving a new IR from an old one, which stays untouched.
 *
 * A rewriter records edits, and then builds and verifies the result. What becomes unreachable goes, and phis
 * are added and dropped as the edits require. Values, blocks and edges go by their numbers in the original;
 * new ones get the next numbers.
 *
 *     ph_rewriter *r = ph_rewriter_new(ir, scratch);
 *     ph_replace_value(r, sum, ph_rewriter_constant(r, ph_int_constant(3)));
 *     ph_remove_instruction(r, sum);
 *     const ph_ir *folded = ph_rewriter_finish(r, arena, &error);
 *
 * The rewriter keeps the IR well-formed. That the edits keep its meaning is the client's to prove.
 */
#ifndef PHIAL_REWRITER_H
#define PHIAL_REWRITER_H

#include <phial/diagnostics.h>
#include <phial/ir.h>

PH_BEGIN_API

typedef struct ph_rewriter ph_rewriter;

/* The rewriter lives in `scratch`. */
ph_rewriter *ph_rewriter_new(const ph_ir *ir, ph_arena *scratch);

/* The derived IR, owned by `result`, which may be the scratch arena. It borrows from the original, to which
 * its `origin` maps. Returns NULL, and says why, if the edits leave a use without a definition, let an
 * exception miss its handler, or break another invariant. */
const ph_ir *ph_rewriter_finish(ph_rewriter *r, ph_arena *result, ph_error *error);

/* ---- Values. An edit applies to every clone of a block alike. ---- */

/* An instruction to insert. Its operands are copied. */
typedef struct ph_instruction {
    ph_opcode op; /* no terminator, phi, pi or catch */
    ph_kind kind;
    ph_detail as;
    const ph_value *args;
    uint32_t arg_count;
    const ph_method *method; /* for ph_method_of; by default, that of the place where it goes */
} ph_instruction;

ph_value ph_rewriter_constant(ph_rewriter *r, ph_constant constant);

/* Makes every use of `old` a use of `replacement`, which must dominate them. The definition of `old` stays.
 */
void ph_replace_value(ph_rewriter *r, ph_value old, ph_value replacement);

/* Changes one operand. If `user` has no such operand, ph_rewriter_finish fails. */
void ph_replace_arg(ph_rewriter *r, ph_value user, uint32_t index, ph_value replacement);

/* Removes an instruction that is no terminator, with its edges to handlers and the pis that it caused. */
void ph_remove_instruction(ph_rewriter *r, ph_value v);

/* The new instruction takes its bytecode index and its handlers from `at`, which is an instruction other than
 * a phi. What those do not catch leaves the method.
 *
 * `at` has edges only to the handlers that can catch what it throws itself. If the new instruction may throw
 * something else that a `try` around `at` may catch, ph_rewriter_finish fails and names both. That never
 * happens in the IR of ph_context_for_insertion. */
ph_value ph_insert_before(ph_rewriter *r, ph_value at, ph_instruction instruction);

/* States that an inserted instruction never throws these PH_THROWS flags, as a division by 2 never throws
 * PH_THROWS_ARITHMETIC. It then needs no handler for them. */
void ph_rule_out_exceptions(ph_rewriter *r, ph_value inserted, uint32_t flags);

/* Inserts it before `old`, which it replaces and removes. */
ph_value ph_replace_instruction(ph_rewriter *r, ph_value old, ph_instruction instruction);

/* Inserts it last in the block, but before a terminator. What it throws leaves the method. */
ph_value ph_append_instruction(ph_rewriter *r, ph_block block, ph_instruction instruction);

/* A new phi, whose operands are then given with ph_replace_arg, by the positions of the original block's
 * incoming edges. */
ph_value ph_insert_phi(ph_rewriter *r, ph_block block, ph_kind kind);

/* The int `v` as it is once stored in a field of this type, or returned as one; computed before `at`. That is
 * `v` itself unless the type is narrower than an int and `v` may not fit it. */
ph_value ph_narrow_before(ph_rewriter *r, ph_value at, const ph_type *type, ph_value v);

/* ---- Variables, for values whose phis the rewriter should place ---- */

/* As an operand, a variable stands for what was last assigned to it. It must be assigned on every path. */
ph_value ph_rewriter_variable(ph_rewriter *r, ph_kind kind);
void ph_assign_before(ph_rewriter *r, ph_value at, ph_value variable, ph_value v);

/* ---- Inlining ---- */

/* Replaces a call with the body of `callee`, from which the result borrows too. Its instructions take the
 * call's bytecode index, and the call's handlers after their own. The client sees to what the call did
 * besides: the receiver's null check, class initialisation, and a synchronized method's monitor.
 *
 * Returns an offset: the callee's value v is now `offset + v`, and may be edited or inlined in turn. A block
 * with an inlined call cannot be cloned by the same rewriter. */
ph_value ph_inline_call(ph_rewriter *r, ph_value call, const ph_ir *callee);

/* ---- Control flow ---- */

/* States that control never takes this edge. A branch that is left with one way to go becomes a fall. A
 * block's last normal edge is kept, since it must go somewhere. */
void ph_remove_edge(ph_rewriter *r, ph_edge e);

/* Puts a new block on an edge, and returns a place: what is inserted before that runs when control takes the
 * edge. What it throws leaves the method. For the edge of a return, the place is that return. An exceptional
 * edge to the exit can hold no code, and makes ph_rewriter_finish fail. */
ph_value ph_split_edge(ph_rewriter *r, ph_edge e);

/* Inserts `if (left relation right) { }` before `at`, for two ints or two references, and returns the place
 * at the end of the braces. What is inserted before that has the handlers of `at`, and passes values on by
 * variables. The same rewriter cannot clone the block of `at`. */
ph_value ph_insert_branch(ph_rewriter *r, ph_value at, ph_value left, ph_rel relation, ph_value right);

/* A copy of a block, to which no edge leads yet. It has normal edges of its own, and shares those to
 * handlers. */
ph_block ph_clone_block(ph_rewriter *r, ph_block block);

/* The edge of a clone that corresponds to the original block's edge `e`. */
ph_edge ph_edge_of_clone(const ph_rewriter *r, ph_block clone, ph_edge e);

/* Makes an edge lead to a clone of the block to which it led. */
void ph_redirect_edge(ph_rewriter *r, ph_edge e, ph_block clone);

/* ---- Specialising ---- */

/* What a calling context knows of one argument. Zeroed, nothing. */
typedef struct ph_argument {
    ph_constant constant;
    ph_assumed_type assumed;
} ph_argument;

/* Records the context, with one argument for each parameter, `this` included. Constants replace their
 * parameters, and type inference starts from the assumed types. */
void ph_assume_arguments(ph_rewriter *r, const ph_argument *arguments);

/* The method in that context, in one call. To fold what then follows, derive from the result again. */
const ph_ir *ph_specialize(const ph_ir *ir, const ph_argument *arguments, ph_arena *result, ph_error *error);

PH_END_API
#endif
