/* Modified UTF-8 (JVMS 4.4.7), which no Unicode library reads: NUL takes two bytes, and a supplementary
 * character is two surrogates of three bytes each. */
#include "unicode.h"

enum { REPLACEMENT = 0xFFFD, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00, SUPPLEMENTARY = 0x10000 };

static bool is_in_surrogate_block(uint32_t code_point, uint32_t block)
{
    return code_point - block < 0x400;
}

static uint32_t take_sequence(ph_string *string)
{
    const uint8_t *bytes = (const uint8_t *)string->chars;
    size_t length = bytes[0] < 0xC0 ? 1 : bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t code_point = length == 1 ? bytes[0] : bytes[0] & 0xFFU >> length;
    size_t taken = 1;
    for (; taken < length && taken < string->length && (bytes[taken] & 0xC0) == 0x80; taken++)
        code_point = code_point << 6 | (bytes[taken] & 0x3F);
    string->chars += taken;
    string->length -= taken;
    return taken < length || (bytes[0] & 0xC0) == 0x80 || code_point > 0x10FFFF ? REPLACEMENT : code_point;
}

uint32_t ph_take_code_point(ph_string *string)
{
    uint32_t first = take_sequence(string);
    if (!is_in_surrogate_block(first, HIGH_SURROGATE) || !string->length)
        return first;
    ph_string rest = *string;
    uint32_t second = take_sequence(&rest);
    if (!is_in_surrogate_block(second, LOW_SURROGATE))
        return first;
    *string = rest;
    return SUPPLEMENTARY + ((first - HIGH_SURROGATE) << 10) + (second - LOW_SURROGATE);
}

void ph_put_code_point(ph_text *text, uint32_t code_point)
{
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= SUPPLEMENTARY);
    ph_put_char(text, (char)(leads[following] | code_point >> 6 * following));
    while (following-- > 0)
        ph_put_char(text, (char)(0x80 | (code_point >> 6 * following & 0x3F)));
}

const char *ph_to_modified_utf8(ph_arena *arena, ph_string string)
{
    ph_text text = {arena};
    while (string.length) {
        uint32_t code_point = ph_take_code_point(&string);
        if (code_point == 0) {
            ph_put(&text, "\xC0\x80");
        } else if (code_point >= SUPPLEMENTARY) {
            ph_put_code_point(&text, HIGH_SURROGATE + ((code_point - SUPPLEMENTARY) >> 10));
            ph_put_code_point(&text, LOW_SURROGATE + (code_point & 0x3FF));
        } else {
            ph_put_code_point(&text, code_point);
        }
    }
    return ph_text_chars(&text);
}

/* Characters that end a line, steer a terminal, reorder the text around them, or are not allowed in XML. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xFFFE || c == 0xFFFF;
}

static const char *short_escape(uint32_t code_point)
{
    switch (code_point) {
    case '"': return "\\\"";
    case '\\': return "\\\\";
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return NULL;
    }
}

static void put_escaped_code_point(ph_text *text, uint32_t c, ph_escaping escaping)
{
    bool is_surrogate = is_in_surrogate_block(c, HIGH_SURROGATE) || is_in_surrogate_block(c, LOW_SURROGATE);
    if (escaping != PH_ESCAPE_NAME && short_escape(c)) {
        ph_put(text, short_escape(c));
    } else if (is_surrogate || is_control(c)) {
        ph_put(text, is_surrogate && escaping == PH_ESCAPE_JSON ? "\\\\u" : "\\u");
        for (int shift = 12; shift >= 0; shift -= 4)
            ph_put_char(text, "0123456789abcdef"[c >> shift & 15]);
    } else {
        ph_put_code_point(text, c);
    }
}

/* Whether all eight bytes are printable ASCII other than a quote or a backslash. */
static bool are_plain(uint64_t bytes)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t suspects = bytes | (bytes + ones) | (bytes - ones * ' ') | ((bytes ^ ones * '"') - ones) |
                        ((bytes ^ ones * '\\') - ones);
    return !(suspects & ones * 0x80);
}

static size_t plain_prefix(ph_string string)
{
    size_t length = 0;
    for (uint64_t word; string.length >= sizeof word; length += sizeof word) {
        /* The last word may overlap the one before it. */
        size_t at = PH_MIN(length, string.length - sizeof word);
        memcpy(&word, string.chars + at, sizeof word);
        if (!are_plain(word))
            break;
        if (at + sizeof word == string.length)
            return string.length;
    }
    for (; length < string.length; length++) {
        uint8_t c = (uint8_t)string.chars[length];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            break;
    }
    return length;
}

void ph_put_escaped(ph_text *text, ph_string string, ph_escaping escaping)
{
    while (string.length) {
        size_t plain = plain_prefix(string);
        ph_put_bytes(text, string.chars, plain);
        string = (ph_string){string.chars + plain, string.length - plain};
        if (string.length)
            put_escaped_code_point(text, ph_take_code_point(&string), escaping);
    }
}

void ph_put_visible(ph_text *text, ph_string string)
{
    ph_put_escaped(text, string, PH_ESCAPE_NAME);
}

void ph_put_quoted(ph_text *text, ph_string string)
{
    ph_put_char(text, '"');
    ph_put_escaped(text, string, PH_ESCAPE_JAVA);
    ph_put_char(text, '"');
}
