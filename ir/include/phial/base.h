/* What every public header needs: linkage, attributes and slices of bytes. */
#ifndef PHIAL_BASE_H
#define PHIAL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The library exports what stands between these two, and nothing else. */
#ifdef __cplusplus
#define PH_BEGIN_API                                                                                         \
    _Pragma("GCC visibility push(default)") extern "C"                                                       \
    {
#define PH_END_API                                                                                           \
    }                                                                                                        \
    _Pragma("GCC visibility pop")
#else
#define PH_BEGIN_API _Pragma("GCC visibility push(default)")
#define PH_END_API _Pragma("GCC visibility pop")
#endif

#define PH_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define PH_NORETURN __attribute__((noreturn, cold))
#ifdef NDEBUG
#define PH_ALWAYS_INLINE inline __attribute__((always_inline))
#define PH_NOINLINE __attribute__((noinline))
#else
#define PH_ALWAYS_INLINE inline
#define PH_NOINLINE __attribute__((noinline))
#endif
#define PH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PH_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PH_MAX(a, b) ((a) > (b) ? (a) : (b))

PH_BEGIN_API

/* An answer that missing classes can leave open. */
typedef enum ph_answer { PH_NO, PH_YES, PH_UNKNOWN } ph_answer;

/* Borrowed binary data. */
typedef struct ph_bytes {
    const uint8_t *data;
    size_t size;
} ph_bytes;

/* Borrowed text, not terminated. Text from a class file is in modified UTF-8. */
typedef struct ph_string {
    const char *chars;
    size_t length;
} ph_string;

/* Views a C string. */
static inline ph_string ph_string_of(const char *chars)
{
    ph_string string = {chars, strlen(chars)};
    return string;
}

/* Whether both hold the same bytes. */
static inline bool ph_string_equals(ph_string a, ph_string b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.chars, b.chars, a.length) == 0);
}

/* Whether `string` holds the same bytes as the C string. */
static inline bool ph_string_is(ph_string string, const char *chars)
{
    return ph_string_equals(string, ph_string_of(chars));
}

/* A fast hash, not for cryptography, and never to be used for ordering output. */
uint64_t ph_hash(const void *data, size_t size);

/* The library's version, such as "0.1.0". */
const char *ph_version(void);

PH_END_API
#endif
