/* What the fuzzers share. */
#ifndef PHIAL_TESTS_FUZZ_DRIVE_H
#define PHIAL_TESTS_FUZZ_DRIVE_H

#include <phial/base.h>

/* Each fuzzer's entry point, as libFuzzer names it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Opens the bytes as an input, and builds, verifies and prints each method that is accepted, with and without
 * pis. Any input may be refused, but this aborts if a refusal gives no cause or accepted code makes broken
 * IR. */
void drive(ph_bytes input);

/* How many IRs all calls have verified. */
size_t verified_count(void);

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
