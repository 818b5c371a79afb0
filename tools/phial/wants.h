/* The findings that a Java fixture expects, in comments such as
 *
 *     // want "first pattern" `second pattern`
 *     // want one pattern to the end of the line
 */
#ifndef PHIAL_TOOLS_WANTS_H
#define PHIAL_TOOLS_WANTS_H

#include <phial/diagnostics.h>
#include <phial/vector.h>

typedef struct want {
    uint32_t line;
    const char *pattern;
    bool is_met;
} want;

typedef PH_VECTOR(want) want_list;

/* In the order of the file. The arena owns them. */
bool read_wants(const char *path, ph_arena *arena, want_list *wants, ph_error *error);

/* Whether the pattern stands in the message, as it is or as a POSIX extended regular expression. */
bool is_wanted(const want *w, const char *message);

#endif
