/* Random programs that verify and end, as text for assembler.h. jvm_trial.h runs them. */
#ifndef PHIAL_TESTS_SUPPORT_RANDOM_PROGRAMS_H
#define PHIAL_TESTS_SUPPORT_RANDOM_PROGRAMS_H

#include <phial/text.h>

/* Appends the classes that all programs use, and then a class `P<seed>` with `public static int run(int)` for
 * each of `count` seeds. A program depends on its own seed alone. */
void put_random_programs(ph_text *text, uint32_t first_seed, uint32_t count);

#endif
