/* Instructions that never run, and those whose results make no difference. */
#ifndef PHIAL_DEAD_CODE_H
#define PHIAL_DEAD_CODE_H

#include <phial/feasible.h>

PH_BEGIN_API

typedef struct ph_dead_code {
    const ph_solver *feasible; /* ph_reached tells what may run */
    ph_bitset needed;          /* what may run and has an effect, and all that such instructions depend on */
} ph_dead_code;

const ph_dead_code *ph_need_dead_code(ph_context *cx);
extern const ph_pass ph_dead_code_pass;

PH_END_API
#endif
