/* The strict level: the analysis by which GraalVM decides which reflective calls to fold. It is defined on
 * loads, stores and the indices of instructions, which SSA does not have, so it interprets the bytecode.
 *
 * flow.c drives it to a fixed point, effects.c models each instruction, and verdict.c judges the calls.
 */
#ifndef PHIAL_ANALYSES_REFLECTION_STRICT_STRICT_H
#define PHIAL_ANALYSES_REFLECTION_STRICT_STRICT_H

#include "frame.h"
#include "sites.h"

/* A reflective call, and the words that it last took. */
typedef struct ph_strict_site {
    ph_reflective_call *call;
    const ph_word *const *operands; /* one for each, receiver first; NULL if the call was never reached */
} ph_strict_site;

typedef struct ph_strict {
    const ph_method_body *body;
    ph_frames frames;
    ph_map sites;           /* by bci */
    ph_map parameter_names; /* by number; finding one takes a search of all the variables */
} ph_strict;

/* Applies an instruction to the frame, but for where it passes control. */
void ph_apply_strictly(ph_strict *strict, ph_frame *frame, uint32_t bci, ph_bytecode bytecode);

/* Resolves the call if the rules allow it for these operands. Otherwise gives the position of the first
 * operand that prevents it in `culprit`. */
bool ph_read_strict_operands(ph_strict *strict, const ph_word *const *operands, ph_reflective_call *call,
                             uint32_t *culprit);

/* Fills in the call of a site, once the frames are final. */
void ph_judge_strictly(ph_strict *strict, const ph_strict_site *site);

#endif
