/* Running the phial command, and other programs, without a shell. */
#ifndef PHIAL_TESTS_SUPPORT_COMMAND_H
#define PHIAL_TESTS_SUPPORT_COMMAND_H

#include <phial/arena.h>

#define PHIAL_COMMAND BINARY_DIR "/phial"

typedef struct command_result {
    int status; /* as a shell gives it: 128 and the number of a signal that ended the program */
    const char *out, *err;
} command_result;

/* run_program(&arena, "dot", "-Tsvg", path) looks on PATH and gives the program no input. For another
 * environment, run "env". The arena owns the result. */
#define run_program(arena, ...) run_arguments(arena, (const char *const[]){__VA_ARGS__, NULL})
#define run_phial(arena, ...) run_program(arena, (PHIAL_COMMAND), __VA_ARGS__)

/* The same for a list that ends with NULL. */
command_result run_arguments(ph_arena *arena, const char *const *arguments);

#endif
