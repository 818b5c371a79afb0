/* What the fuzzers share. */
#ifndef PHIAL_TESTS_FUZZ_DRIVE_H
#define PHIAL_TESTS_FUZZ_DRIVE_H

#include <phial/program.h>

/* Each fuzzer's entry point, as libFuzzer names it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Opens the bytes as an input, and builds, verifies and prints each method that is accepted, with and without
 * pis. Any input may be refused, but this aborts if a refusal gives no cause or accepted code makes broken
 * IR. */
void drive(ph_bytes input);

/* The two halves of that, for an input that is a path. With a NULL `jdk`, the installed one is used. */
ph_program *open_input(const char *path, const char *jdk);
void drive_program(ph_program *program);

/* A JDK of a few core classes, since a call graph through a whole one takes too long for fuzzing. It is
 * removed at exit. */
const char *small_jdk(void);

/* Aborts with this message unless the condition holds. */
void require(bool condition, const char *fault);

/* How many IRs all calls have verified. A fuzzer that has others verified counts them itself. */
size_t verified_count(void);
void count_verified(size_t count);

static inline bool begins_with(ph_bytes input, const char *magic)
{
    return input.size >= strlen(magic) && memcmp(input.data, magic, strlen(magic)) == 0;
}

#define CLASS_MAGIC "\xCA\xFE\xBA\xBE"

static inline bool is_image(ph_bytes input)
{
    return begins_with(input, "\xCA\xFE\xDA\xDA") || begins_with(input, "\xDA\xDA\xFE\xCA");
}

#endif
