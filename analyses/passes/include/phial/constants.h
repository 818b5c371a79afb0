/* Sparse conditional constant propagation, over numbers, strings, classes and null. */
#ifndef PHIAL_CONSTANTS_H
#define PHIAL_CONSTANTS_H

#include <phial/pass.h>

PH_BEGIN_API

/* The pis that it gains from. */
enum { PH_PI_CONSTANTS = PH_PI_NULL | PH_PI_COMPARE | PH_PI_SWITCH };

const ph_solver *ph_need_constants(ph_context *cx);
extern const ph_pass ph_constants_pass;

/* The constant that a value always is; its `op` is PH_NONE if there is none. Which NaN is left open. */
ph_constant ph_constant_value(const ph_solver *constants, ph_value v);

PH_END_API
#endif
