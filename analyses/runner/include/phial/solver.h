/* The sparse conditional solver (Wegman and Zadeck, 1991), over any lattice.
 *
 * A domain says what each value is, given its operands. The solver does the rest: it joins at phis, refines
 * at pis, follows only the edges that the facts allow, and widens in loops. A value is evaluated again only
 * when the fact of one of its operands has changed.
 */
#ifndef PHIAL_SOLVER_H
#define PHIAL_SOLVER_H

#include <phial/pi.h>
#include <phial/view.h>

PH_BEGIN_API

typedef struct ph_context ph_context;

/* Bits, a number, or a pointer to something that never changes. 0 is the bottom of every lattice: control
 * never gives the value a result. So "nothing is known" must not be 0. */
typedef uint64_t ph_fact;

/* It lives until the current method is done. */
typedef struct ph_solver {
    const ph_ir *ir;
    ph_context *cx;
    ph_arena *arena; /* for facts that are pointers */
    void *user;      /* the domain's */

    const ph_fact *facts;        /* by value */
    const ph_value *reached_end; /* by block: control gets to its values below this; 0 if not to the block */
    ph_bitset edges;             /* those that control may take */
} ph_solver;

/* Only `eval` and `join` are needed. No function is given the fact 0, except as said under `assume`. */
typedef struct ph_domain {
    /* The fact of a parameter, a constant, a catch, or an instruction other than a phi, a pi or a terminator.
     * It may read the facts of the operands. It is asked of instructions without a result too, since 0 says
     * that an instruction does not complete. */
    ph_fact (*eval)(const ph_solver *s, ph_value v);
    /* A fact that holds whenever one of the two does. */
    ph_fact (*join)(const ph_solver *s, ph_fact a, ph_fact b);

    /* What remains of x once `x rel y` holds; 0 if it cannot hold, and x if the domain has no use for it.
     * `rel` is PH_LT, PH_LE, PH_EQ, PH_NE, PH_GE or PH_GT between ints or longs, PH_EQ or PH_NE between
     * references, or PH_INSTANCEOF, for which y is the class constant's fact, or 0 if it has none. The
     * default of a switch comes as PH_NE for each key. */
    ph_fact (*assume)(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y);
    /* The same for the predicates that `assume` never sees, as they are easy to misread: orderings of floats,
     * where NaN is unordered and 0.0 equals -0.0, PH_NOT_INSTANCEOF, PH_EQUALS and PH_NOT_EQUALS. A domain
     * without `assume` gets every predicate here, PH_NO_CASE too. y is 0 where the bound has no fact. */
    ph_fact (*assume_predicate)(const ph_solver *s, ph_fact x, const ph_predicate *predicate, ph_fact y);
    /* The fact of a switch's key or an instanceof's class, which need not be values. Without this, such a
     * constant has a fact only if it is in the symbol table. */
    ph_fact (*of_constant)(const ph_solver *s, ph_constant constant);

    /* Which of the PH_THROWS flags that its opcode has may still apply to an instruction. By default, all. */
    uint32_t (*throws)(const ph_solver *s, ph_value v, uint32_t flags);

    /* Whether control may take an edge, as far as anything but the facts tells. It must not change. */
    bool (*may_take)(const ph_solver *s, ph_edge e);

    /* For facts that can be the same in different words. */
    bool (*equals)(const ph_solver *s, ph_fact a, ph_fact b);
    /* For lattices with long chains. A loop has made a phi grow from `before` to `after`: gives a fact at or
     * above `after`, such that repeating this soon ends. */
    ph_fact (*widen)(const ph_solver *s, ph_fact before, ph_fact after);
    /* With this, a solution that was widened is evaluated twice more, to win back precision. Gives what holds
     * of a phi when both facts do; `after` alone will serve. */
    ph_fact (*narrow)(const ph_solver *s, ph_fact before, ph_fact after);

    void *user;
} ph_domain;

/* Solves the current method. Facts only rise, even if `eval` is not monotone. If one keeps rising, the method
 * fails with a message that names the value. */
const ph_solver *ph_solve(ph_context *cx, const ph_domain *domain);

/* The join of facts that are sets of bits. */
ph_fact ph_join_bits(const ph_solver *s, ph_fact a, ph_fact b);

static inline ph_fact ph_fact_of(const ph_solver *s, ph_value v)
{
    return s->facts[v];
}

static inline ph_fact ph_arg_fact(const ph_solver *s, ph_value v, uint32_t index)
{
    return s->facts[ph_arg(s->ir, v, index)];
}

static inline bool ph_block_reached(const ph_solver *s, ph_block b)
{
    return s->reached_end[b] != 0;
}

static inline bool ph_edge_reached(const ph_solver *s, ph_edge e)
{
    return ph_bitset_has(s->edges, e);
}

/* Whether control may get to the value's definition. An instruction may be reached and never complete. */
static inline bool ph_reached(const ph_solver *s, ph_value v)
{
    ph_edge e = ph_edge_of(s->ir, v);
    ph_block b = ph_block_of(s->ir, v);
    return e != PH_NO_EDGE ? ph_edge_reached(s, e) : b == PH_NO_BLOCK || v < s->reached_end[b];
}

/* The CFG without the edges that control never takes. It lives as long as the solver. */
const ph_view *ph_view_solved(const ph_solver *s);

/* For facts that are pointers. */
static inline ph_fact ph_pointer_fact(const void *pointer)
{
    return (uintptr_t)pointer;
}

static inline const void *ph_fact_pointer(ph_fact fact)
{
    return (const void *)(uintptr_t)fact; /* NOLINT(performance-no-int-to-ptr) */
}

PH_END_API
#endif
