/* What every test includes: cmocka, and the headers that it expects before it. */
#ifndef PHIAL_TESTS_SUPPORT_TEST_H
#define PHIAL_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* These fail the test, and show the whole text, unless it holds or lacks `part`. */
#define assert_contains(text, part) check_contains(text, part, 1, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, 0, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, int wanted, const char *file, int line);

#endif
