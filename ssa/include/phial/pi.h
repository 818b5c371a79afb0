/* Policies that decide where pis go. Policies compose: each adds its own, and none changes the CFG.
 *
 * A pi renames its value in every variable that holds it. A pi that nothing then uses is dropped, and a
 * constant gets none.
 */
#ifndef PHIAL_PI_H
#define PHIAL_PI_H

#include <phial/ir.h>

PH_BEGIN_API

/* The built-in policies. */
enum {
    PH_PI_NULL = 1 << 0,       /* tests against null */
    PH_PI_INSTANCEOF = 1 << 1, /* branches on instanceof */
    PH_PI_COMPARE = 1 << 2,    /* other comparisons, through lcmp, fcmp* and dcmp* too; both sides get a pi */
    PH_PI_SWITCH = 1 << 3,
    PH_PI_EQUALS = 1 << 4, /* branches on a.equals(b) and Objects.equals(a, b) */
    PH_PI_DEREF = 1 << 5, /* a reference is not null once an instruction that dereferences it has completed */
    PH_PI_ALL = (1 << 6) - 1,
};

/* The name of built-in policy `1 << index`, as --pi spells it, or NULL past the last. */
const char *ph_pi_policy_name(unsigned index);

/* The place for which a policy is asked. */
typedef struct ph_pi_site ph_pi_site;

/* A policy of the user's. Either function may be NULL.
 *
 * They see the IR while it is being built. Opcodes, operands, details and edges can be read of the value
 * given and of all that it uses, but phis have no operands yet, and the numbers of values will change. */
typedef struct ph_pi_policy {
    /* For each edge that leaves an `if` or a `switch`. */
    void (*on_edge)(ph_pi_site *site, const ph_ir *ir, ph_value branch, ph_edge edge, void *user);
    /* For the normal completion of each instruction that is no terminator. */
    void (*after)(ph_pi_site *site, const ph_ir *ir, ph_value instruction, void *user);
    void *user;
} ph_pi_policy;

/* Which pis to make. Zeroed, none. */
typedef struct ph_pi_options {
    unsigned built_in; /* PH_PI_* */
    const ph_pi_policy *policies;
    size_t policy_count;
} ph_pi_options;

/* States that `value relation bound` holds at the site, because of the instruction `cause`. */
void ph_add_pi(ph_pi_site *site, ph_value value, ph_rel relation, ph_value bound, ph_value cause);

/* A value of the symbol table, to serve as a bound. */
ph_value ph_pi_constant(ph_pi_site *site, ph_constant constant);

/* One thing that is known along an edge: `value relation bound`, because of `cause`. */
typedef struct ph_predicate {
    ph_value value;
    ph_rel relation;
    ph_value bound;       /* 0 if the bound is `constant`, or if there is none */
    ph_constant constant; /* a case's key or an instanceof's class, which need not be in the symbol table */
    ph_value cause;
    unsigned policy; /* the built-in policy that makes a pi of it */
} ph_predicate;

enum { PH_MAX_PREDICATES = 2 };

/* What taking an edge out of `branch` proves, with or without pis: the branch's own test, and the test behind
 * an operand that is an lcmp, fcmp*, dcmp*, instanceof or `equals`. Returns how many it gave. */
unsigned ph_edge_predicates(const ph_ir *ir, ph_value branch, ph_edge edge,
                            ph_predicate predicates[PH_MAX_PREDICATES]);

PH_END_API
#endif
