/* The classes for Native Image's --initialize-at-build-time. */
#ifndef PHIAL_BUILD_TIME_H
#define PHIAL_BUILD_TIME_H

#include <phial/heap.h>

PH_BEGIN_API

/* Those of the candidates that are safe to initialise at build time, and all that must then be initialised
 * with them: their superclasses, the classes that their initializers start, and the classes of the objects
 * that they hold. A class is safe if all of these are simulated. The JDK's classes are Native Image's own
 * affair, and are not listed. The result is sorted by name, and the arena owns it. */
ph_classes ph_build_time_classes(ph_program *program, ph_heap *heap, ph_classes candidates, ph_arena *arena);

PH_END_API
#endif
