/* The command's allocator. */
#ifndef PHIAL_TOOLS_ALLOCATOR_H
#define PHIAL_TOOLS_ALLOCATOR_H

#include <phial/arena.h>

/* Takes chunks from malloc, which is jemalloc's in a release build. When there are none, it says so and
 * exits. */
extern const ph_allocator allocator;

#endif
