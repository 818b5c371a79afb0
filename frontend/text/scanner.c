/* Characters, words and numbers. What a word is depends on what is expected, so there are no tokens. */
#include "syntax.h"

#include <errno.h>

enum { MOST_SHOWN = 40 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static bool ends_word(char c, const char *delimiters)
{
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    return !is_letter && (is_blank(c) || c == '\n' || (c && strchr(delimiters, c)));
}

/* A column counts characters, as editors do. */
void ph_mistake(const ph_scanner *s, ph_text_place place, const char *format, ...)
{
    uint32_t column = 1;
    for (const char *c = place.line_start; c < place.at; c++)
        column += (*c & 0xC0) != 0x80;
    ph_text cause = {s->arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&cause, format, arguments);
    va_end(arguments);
    ph_fail(s->trap, "line %u, column %u: %s", place.line, column, ph_text_chars(&cause));
}

void ph_expected(ph_scanner *s, const char *what)
{
    ph_text_place place = ph_next_place(s);
    if (ph_peek(s) == '\n')
        ph_mistake(s, place, "expected %s, but the line ends", what);
    ph_string found = ph_parse_until(s, "");
    ph_mistake(s, place, "expected %s, but found '%.*s'", what, (int)PH_MIN(found.length, MOST_SHOWN),
               found.chars);
}

static const char *skip_blanks(ph_scanner *s)
{
    const char *at = s->here.at;
    while (at < s->end && is_blank(*at))
        at++;
    return s->here.at = at;
}

ph_text_place ph_next_place(ph_scanner *s)
{
    const char *at = skip_blanks(s);
    return (ph_text_place){at, s->here.line_start, s->here.line};
}

char ph_peek(ph_scanner *s)
{
    skip_blanks(s);
    return (char)(!ph_has_more(s) || *s->here.at == ';' || *s->here.at == '#' ? '\n' : *s->here.at);
}

static bool is_at(ph_scanner *s, const char *chars, size_t length)
{
    const char *at = skip_blanks(s);
    return (size_t)(s->end - at) >= length && *at == *chars && memcmp(at, chars, length) == 0;
}

bool ph_accept(ph_scanner *s, const char *punctuation)
{
    bool is_there = is_at(s, punctuation, strlen(punctuation));
    s->here.at += is_there ? strlen(punctuation) : 0;
    return is_there;
}

bool ph_is_at_word(ph_scanner *s, const char *word)
{
    size_t length = strlen(word);
    return is_at(s, word, length) && (s->here.at + length == s->end || ends_word(s->here.at[length], ",;"));
}

bool ph_accept_word(ph_scanner *s, const char *word)
{
    return ph_is_at_word(s, word) && ph_accept(s, word);
}

void ph_expect(ph_scanner *s, const char *punctuation)
{
    if (!ph_accept(s, punctuation))
        ph_expected(s, ph_format(s->arena, "'%s'", punctuation));
}

/* A backslash begins an escape, so it ends no word. */
ph_string ph_parse_until(ph_scanner *s, const char *delimiters)
{
    const char *start = skip_blanks(s);
    while (ph_has_more(s) && (*s->here.at == '\\' || !ends_word(*s->here.at, delimiters)))
        s->here.at++;
    return (ph_string){start, (size_t)(s->here.at - start)};
}

int64_t ph_parse_integer(ph_scanner *s, int64_t least, int64_t most, const char *what)
{
    ph_text_place place = ph_next_place(s);
    const char *digits = ph_copy_string(s->arena, ph_parse_until(s, PH_NAME_DELIMITERS));
    char *end;
    errno = 0;
    int64_t number = strtoll(digits, &end, 10);
    if (!*digits || *end) {
        s->here = place;
        ph_expected(s, what);
    }
    if (errno || number < least || number > most)
        ph_mistake(s, place, "%s must be from %lld to %lld", what, (long long)least, (long long)most);
    return number;
}

static void put_utf16_unit(ph_text *text, uint32_t unit)
{
    if (unit)
        ph_put_code_point(text, unit);
    else
        ph_put(text, "\xC0\x80");
}

/* `rest` begins at the backslash. */
static uint32_t take_escape(const ph_scanner *s, ph_string *rest)
{
    static const char letters[] = "nrt\"\\";
    enum { UNICODE_LENGTH = 6 };
    const char *letter = rest->length > 1 && rest->chars[1] ? strchr(letters, rest->chars[1]) : NULL;
    char digits[5] = "";
    if (!letter && rest->length >= UNICODE_LENGTH && rest->chars[1] == 'u')
        memcpy(digits, rest->chars + 2, 4);
    if (!letter && strspn(digits, "0123456789abcdefABCDEF") != 4)
        ph_mistake(s, (ph_text_place){rest->chars, s->here.line_start, s->here.line},
                   "an escape is one of \\n, \\r, \\t, \\\", \\\\ and \\uXXXX");
    size_t length = letter ? 2 : UNICODE_LENGTH;
    *rest = (ph_string){rest->chars + length, rest->length - length};
    return letter ? (uint32_t) "\n\r\t\"\\"[letter - letters] : (uint32_t)strtoul(digits, NULL, 16);
}

ph_string ph_unescape(ph_scanner *s, ph_string written, char dot)
{
    ph_text text = {s->arena};
    ph_text_room(&text, written.length);
    while (written.length) {
        char first = *written.chars;
        if ((signed char)first > 0 && first != '\\') {
            ph_put_char(&text, (char)(first == '.' ? dot : first));
            written = (ph_string){written.chars + 1, written.length - 1};
            continue;
        }
        const char *start = written.chars;
        uint32_t c = first == '\\' ? take_escape(s, &written) : ph_take_code_point(&written);
        if (first != '\\' && c == 0xFFFD &&
            !ph_string_is((ph_string){start, (size_t)(written.chars - start)}, "\xEF\xBF\xBD"))
            ph_mistake(s, (ph_text_place){start, s->here.line_start, s->here.line},
                       "this character is not in UTF-8");
        if (c > UINT16_MAX)
            put_utf16_unit(&text, 0xD800 + ((c - 0x10000) >> 10));
        put_utf16_unit(&text, c > UINT16_MAX ? 0xDC00 + (c & 0x3FF) : c);
    }
    if (text.length > UINT16_MAX)
        ph_mistake(s, s->here, "a name or a string cannot have more than %d bytes", UINT16_MAX);
    return ph_text_string(&text);
}

ph_string ph_parse_string(ph_scanner *s)
{
    ph_text_place place = ph_next_place(s);
    ph_expect(s, "\"");
    const char *at = s->here.at;
    while (at < s->end && *at != '"' && *at != '\n')
        at += *at == '\\' && at + 1 < s->end && at[1] != '\n' ? 2 : 1;
    if (at == s->end || *at != '"')
        ph_mistake(s, place, "the string has no closing quote");
    s->here.at = at + 1;
    return ph_unescape(s, (ph_string){place.at + 1, (size_t)(at - place.at - 1)}, '.');
}

void ph_skip_line(ph_scanner *s)
{
    do {
        const char *end = memchr(s->here.at, '\n', (size_t)(s->end - s->here.at));
        s->here = end ? (ph_text_place){end + 1, end + 1, s->here.line + 1}
                      : (ph_text_place){s->end, s->here.line_start, s->here.line};
    } while (ph_peek(s) == '\n' && ph_has_more(s));
}

void ph_end_line(ph_scanner *s)
{
    if (ph_peek(s) != '\n')
        ph_expected(s, "the end of the line");
    ph_skip_line(s);
}
