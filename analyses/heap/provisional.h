/* The heap while reflection is being surveyed. It assumes that reflection reaches only what has been found so
 * far, and is thrown away when that proves wrong. */
#ifndef PHIAL_HEAP_PROVISIONAL_H
#define PHIAL_HEAP_PROVISIONAL_H

#include <phial/heap.h>
#include <phial/map.h>

ph_heap_options ph_heap_options_of(ph_context *cx);

/* `reflected` is a set of members. It must outlive the heap, and may grow while no query is under way. */
ph_heap *ph_heap_given(ph_program *program, const ph_heap_options *options, const ph_map *reflected);

/* Frees a heap, and gives one that has simulated nothing, but need not read the same code again. */
ph_heap *ph_heap_renewed(ph_heap *stale, const ph_heap_options *options);

/* Whether any answer rests on the member's not being in that set. */
bool ph_heap_trusts(const ph_heap *heap, const void *member);

/* Keeps what has been simulated, but starts the life cycle anew, so that passes can set the heap up. */
void ph_forget_shadows(ph_heap *heap);

#endif
