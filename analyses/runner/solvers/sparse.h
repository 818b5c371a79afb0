/* The sparse solver's state. sparse.c iterates, and refinement.c tells what predicates and exceptions allow.
 */
#ifndef PHIAL_SOLVERS_SPARSE_H
#define PHIAL_SOLVERS_SPARSE_H

#include <phial/pass.h>

typedef struct ph_sparse {
    ph_solver public;
    ph_domain domain;
    ph_fact *facts;
    ph_value *reached_end;

    ph_bitset pending; /* blocks to visit */
    ph_bitset stale;   /* values, one of whose operands has changed */
    /* Values that wake their users even if they stay the same, as a branch looked through them. */
    ph_bitset relays;
    uint32_t *rises; /* by value; NULL until one rises */
    bool has_widened;

    ph_map constants; /* the symbol table's ints and classes, once a predicate needs them */
    bool has_constants;
} ph_sparse;

/* The fact of a pi. */
ph_fact ph_refined(ph_sparse *sparse, ph_value pi);

/* Whether the facts contradict what the edge would prove of the branch that it leaves. */
bool ph_is_refuted(ph_sparse *sparse, ph_value branch, ph_edge e);

/* Whether something that is reached in the edge's block may throw along it. */
bool ph_may_throw_along(const ph_sparse *sparse, ph_edge e);

#endif
