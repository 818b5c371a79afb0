/* The part of a method that bears on some questions.
 *
 * Values that are the same at run time share a root: a pi or a cast and its operand, or two equal
 * computations of which one dominates the other. Paths know things of roots only, and only of those that are
 * live.
 *
 * Every root that may hold a local object is tracked, and every instruction that uses one is visited. That is
 * why a change to such an object, or its escape, cannot go unseen.
 */
#ifndef PHIAL_ANALYSES_VALUES_SLICE_H
#define PHIAL_ANALYSES_VALUES_SLICE_H

#include "callee.h"
#include <phial/graph.h>

typedef enum ph_interest { PH_UNTRACKED, PH_TESTED, PH_DEMANDED } ph_interest;
typedef enum ph_holding { PH_HOLDS_NOTHING, PH_HOLDS_OBJECT, PH_HOLDS_NESTED_OBJECTS } ph_holding;

typedef struct ph_slice_mark {
    ph_value root;
    uint8_t interest, holding; /* of a root */
    uint8_t uses;              /* of a root, by tracked instructions, up to 2 */
    bool is_visited : 1;
    bool is_applied : 1; /* it is visited, and all the operands that decide its effect are tracked */
} ph_slice_mark;

typedef struct ph_slice {
    const ph_ir *ir;
    ph_slice_mark *marks; /* by value */
    ph_bitset blocks;     /* those that lead to a question */
    ph_graph live;    /* from a block to its tracked phis and the roots that are live into it, ascending */
    ph_graph visited; /* from a block to its instructions that matter */
    uint32_t liveness_steps;
} ph_slice;

/* Without questions, every value is tracked, but none is demanded. Charges the query, and may leave the
 * slice incomplete if that is exhausted. */
ph_slice ph_slice_for(ph_query *q, const ph_ir *ir, const ph_question *questions, uint32_t count);

/* A copy of a complete slice, and the charge that making it again would bring. */
ph_slice ph_copy_of_slice(const ph_slice *slice, ph_arena *arena);
void ph_charge_for_slice(ph_query *q, const ph_slice *slice);

/* The roots of all values, as marks that say nothing else. */
ph_slice_mark *ph_find_roots(ph_query *q, const ph_ir *ir);

static inline ph_value ph_root_of(const ph_slice *slice, ph_value v)
{
    return slice->marks[v].root;
}

static inline ph_interest ph_interest_in(const ph_slice *slice, ph_value v)
{
    return (ph_interest)slice->marks[ph_root_of(slice, v)].interest;
}

#endif
