/* Contexts, and the policies that choose them. */
#ifndef PHIAL_ANALYSES_POINTS_TO_CONTEXTS_H
#define PHIAL_ANALYSES_POINTS_TO_CONTEXTS_H

#include "engine.h"

/* Whose code a context began in. Each has a budget of its own, so that the others leave the user's code some.
 */
typedef enum payer { PAID_BY_INPUTS, PAID_BY_LIBRARIES, PAID_BY_JDK, PAYER_COUNT } payer;

/* What ph_extend_context gave. The same is asked for each receiver of a call, and each call of a receiver. */
typedef struct extension {
    const ph_calling_context *rest, *result;
    uint32_t length;
} extension;

enum { EXTENSION_BITS = 12 };

struct ph_contexts {
    engine *engine;
    ph_context_policy policy;
    uint32_t depth;    /* the k of k-call, k-object and k-type */
    ph_map elements;   /* the contexts of one element, by its method and bci, and then by its type */
    ph_map lists;      /* the longer ones, by their first element and the rest */
    ph_map clones;     /* by method and context */
    ph_map roles;      /* what the automatic policy has found out about a class */
    extension *recent; /* by a hash of the question */
    uint64_t budget;   /* in values of IR, for each payer */
    uint64_t costs[PAYER_COUNT]; /* of their clones so far */
};

extern const ph_context_policy ph_cg_automatic_policy;

static inline bool ph_cg_is_same_element(ph_context_element a, ph_context_element b)
{
    return a.method == b.method && a.bci == b.bci && a.type == b.type;
}

/* Its number of values, or a guess until its code has been read. */
static inline uint32_t ph_cg_cost_of_clone(const reached *plain)
{
    enum { USUAL_VALUE_COUNT = 24 };
    return plain->value_count ? plain->value_count : USUAL_VALUE_COUNT;
}

#endif
