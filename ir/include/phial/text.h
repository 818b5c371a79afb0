/* Building text in an arena, and showing text that came from the input. */
#ifndef PHIAL_TEXT_H
#define PHIAL_TEXT_H

#include <phial/arena.h>
#include <stdarg.h>

PH_BEGIN_API

/* A growing string. Start with `ph_text text = {arena}`. */
typedef struct ph_text {
    ph_arena *arena;
    char *chars;
    size_t length, capacity;
} ph_text;

/* The slow half of ph_text_room. */
void ph_text_grow(ph_text *text, size_t extra);

/* The end of the text, with room for `extra` bytes and a terminator. The caller adds to `length`. */
static inline char *ph_text_room(ph_text *text, size_t extra)
{
    if (PH_UNLIKELY(text->capacity - text->length <= extra))
        ph_text_grow(text, extra);
    return text->chars + text->length;
}

/* These append bytes as they are. */
static inline void ph_put_bytes(ph_text *text, const char *chars, size_t length)
{
    char *end = ph_text_room(text, length);
    if (length)
        memcpy(end, chars, length);
    text->length += length;
}

static inline void ph_put(ph_text *text, const char *chars)
{
    ph_put_bytes(text, chars, strlen(chars));
}

static inline void ph_put_char(ph_text *text, char c)
{
    *ph_text_room(text, 1) = c;
    text->length++;
}

void ph_put_int(ph_text *text, int64_t number);
void ph_put_format(ph_text *text, const char *format, ...) PH_PRINTF(2, 3);
void ph_put_vformat(ph_text *text, const char *format, va_list arguments) PH_PRINTF(2, 0);

/* These append the shortest decimal that reads back exactly, as Java 19 and later do: 1.0, 1.0E10, NaN. */
void ph_put_float(ph_text *text, float number);
void ph_put_double(ph_text *text, double number);

/* Appends a code point in UTF-8. */
void ph_put_code_point(ph_text *text, uint32_t code_point);

/* Appends untrusted UTF-8 or modified UTF-8 as valid UTF-8 on one line. Control characters and lone
 * surrogates become \uXXXX. */
void ph_put_visible(ph_text *text, ph_string string);

/* As ph_put_visible, but as a Java string literal with its quotes. */
void ph_put_quoted(ph_text *text, ph_string string);

/* The text so far, terminated. The arena owns it; appending more may change or move it. */
static inline const char *ph_text_chars(ph_text *text)
{
    *ph_text_room(text, 0) = '\0';
    return text->chars;
}

/* The text so far, under the same terms. */
static inline ph_string ph_text_string(ph_text *text)
{
    ph_string string = {ph_text_chars(text), text->length};
    return string;
}

/* A formatted string, owned by the arena. */
const char *ph_format(ph_arena *arena, const char *format, ...) PH_PRINTF(2, 3);

/* Takes one code point off the front of a string that is not empty, in UTF-8 or modified UTF-8. A surrogate
 * pair is one code point, a lone surrogate is itself, and a malformed byte is U+FFFD. */
uint32_t ph_take_code_point(ph_string *string);

/* Converts UTF-8, as users type it, to the modified UTF-8 of class files. The arena owns the result. */
const char *ph_to_modified_utf8(ph_arena *arena, ph_string string);

/* Whether a name is in a list that ends with NULL, in which a final * stands for any ending. */
bool ph_is_listed(const char *name, const char *const *list);
#define PH_ONE_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

PH_END_API
#endif
