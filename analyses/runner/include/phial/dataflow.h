/* The dense solver: one state at each point of the method, flowing forwards or backwards over any view.
 *
 * A client says what one value does to a state. The solver leads states through phis, instructions and the
 * values on edges, and from each instruction that may throw, wherever it stands in its block, along the
 * exceptional edges. A point that nothing flows to has no state, so a problem needs no top or bottom.
 */
#ifndef PHIAL_DATAFLOW_H
#define PHIAL_DATAFLOW_H

#include <phial/pass.h>

PH_BEGIN_API

/* It lives until the current method is done. */
typedef struct ph_dataflow {
    const ph_ir *ir;
    const ph_view *view;
    ph_context *cx;
    void *user;  /* the problem's */
    size_t size; /* of a state */
} ph_dataflow;

/* The most memory that the states of one method may take. Past it, the method fails. */
enum { PH_DATAFLOW_LIMIT = 256 << 20 };

/* A state is plain bytes, which the solver copies. Only a size, `transfer` and `join` are needed. */
typedef struct ph_problem {
    size_t size;
    uint32_t bit_count; /* in place of `size`: a state is a set of the numbers below this; see ph_bits */

    /* Fills in the zeroed state at the view's root and at its dead ends. */
    void (*start)(const ph_dataflow *flow, void *state);
    /* Passes a phi, a pi, a catch, or an instruction that completes. Throwing is how an athrow completes. */
    void (*transfer)(const ph_dataflow *flow, void *state, ph_value v);
    /* Passes an instruction that throws instead. Without this, it has no effect. */
    void (*on_throw)(const ph_dataflow *flow, void *state, ph_value v);
    /* Passes the end of an edge, after the values on it. This is where phis read their operands. */
    void (*on_edge)(const ph_dataflow *flow, void *state, ph_edge e);
    /* Merges `from` into `into`, and returns whether that changed it. */
    bool (*join)(const ph_dataflow *flow, void *into, const void *from);

    void *user;
} ph_problem;

/* Solves forwards, or backwards if the view is reversed. If a state keeps changing, the method fails. */
const ph_dataflow *ph_solve_dense(ph_context *cx, const ph_view *view, const ph_problem *problem);

/* The state above the block's phis, in either direction; NULL if there is none. */
const void *ph_state_at_start(const ph_dataflow *flow, ph_block b);

/* The state that flows into a definition: forwards the one before it, and backwards the one after it. NULL if
 * there is none. Takes time in proportion to the block, and the context's arena owns the result. */
const void *ph_state_at(const ph_dataflow *flow, ph_value v);

/* Calls `visit` with that state for each definition of the block that has one, in the direction of the flow.
 * `visit` must not ask the same flow for states within blocks. */
typedef void ph_state_visitor(const ph_dataflow *flow, const void *state, ph_value v, void *user);
void ph_visit_states(const ph_dataflow *flow, ph_block b, ph_state_visitor *visit, void *user);

/* ---- The bit-vector form ---- */

/* A state as a set, which shares its memory. */
static inline ph_bitset ph_bits(const ph_dataflow *flow, const void *state)
{
    ph_bitset bits = {(uint64_t *)state, (uint32_t)(flow->size / sizeof(uint64_t))};
    return bits;
}

/* The joins for what holds on some path, and on every path. */
bool ph_union(const ph_dataflow *flow, void *into, const void *from);
bool ph_intersection(const ph_dataflow *flow, void *into, const void *from);

PH_END_API
#endif
