/* Slices across methods, by source line. They are context-sensitive, and go through fields, arrays and
 * collections. docs/slices.md has the rules. */
#ifndef PHIAL_SLICING_H
#define PHIAL_SLICING_H

#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_source_line {
    const ph_method *method;
    uint32_t line;
} ph_source_line;

typedef PH_VECTOR(ph_source_line) ph_source_lines;

typedef struct ph_slice_options {
    bool is_forward;
    bool is_thin; /* only what computes or copies the data: no control, and not how an object or an index was
                     chosen */
} ph_slice_options;

/* The lines outside the JDK that the criteria depend on, or that depend on them, with the criteria
 * themselves. A criterion in a method that is not reachable is left out. The lines are in the order of class,
 * line and method, and live in ph_arena_of(cx). */
ph_source_lines ph_slice(ph_context *cx, ph_source_lines criteria, ph_slice_options options);

PH_END_API
#endif
