/* The methods that a real JVM runs, as the oracle for call graphs. */
#ifndef PHIAL_TESTS_SUPPORT_TOUCHED_H
#define PHIAL_TESTS_SUPPORT_TOUCHED_H

#include <phial/vector.h>

typedef PH_VECTOR(const char *) touched_methods;

/* Runs `java` with these arguments, and gives the methods of the classes whose names begin with `prefix`,
 * each as a line of `phial callgraph --methods`. The arena owns them. Skips the test on a JDK without that
 * log. */
#define methods_run_by(arena, prefix, ...)                                                                   \
    methods_run_with(arena, prefix, (const char *const[]){__VA_ARGS__, NULL})
touched_methods methods_run_with(ph_arena *arena, const char *prefix, const char *const *arguments);

#endif
