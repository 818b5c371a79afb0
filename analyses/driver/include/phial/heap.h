/* The shadow heap, for a program whose reflection has been resolved. phial/shadow_heap.h has the queries. */
#ifndef PHIAL_HEAP_H
#define PHIAL_HEAP_H

#include <phial/pass.h>
#include <phial/shadow_heap.h>

PH_BEGIN_API

/* The caller frees the result, before closing the program. `options` may be NULL. It first resolves the
 * program's reflection, to learn which members that reaches. */
ph_heap *ph_heap_new(ph_program *program, const ph_heap_options *options);

/* The heap that all passes of a run share, for the run's assertions. */
ph_heap *ph_need_heap(ph_context *cx);
extern const ph_pass ph_heap_pass;

PH_END_API
#endif
