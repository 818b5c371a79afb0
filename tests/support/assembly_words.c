/* The assembler's lexer. */
#include "assembly.h"
#include "test.h"

#include <ctype.h>
#include <stdlib.h>

void reject_assembly(const assembly *as, const char *problem, const char *culprit)
{
    fail_msg("assembler, line %u: %s: %s", as->words.items[as->next ? as->next - 1 : 0].line, problem,
             culprit);
    abort();
}

/* Appends what the escape after a backslash stands for, and returns its end. */
static const char *put_escape(ph_text *text, const char *at)
{
    if (*at != 'u' && *at != 'x') {
        ph_put_bytes(text, *at == 'n' ? "\n" : at, 1);
        return at + 1;
    }
    size_t digit_count = strnlen(at + 1, *at == 'u' ? 4 : 2);
    char digits[5] = {0};
    memcpy(digits, at + 1, digit_count);
    uint32_t number = (uint32_t)strtoul(digits, NULL, 16);
    if (*at == 'x')
        ph_put_char(text, (char)number);
    else if (number == 0)
        ph_put(text, "\xC0\x80");
    else
        ph_put_code_point(text, number);
    return at + 1 + digit_count;
}

/* Appends the word that starts at `at`, and returns its end. */
static const char *put_word(ph_text *text, const char *at)
{
    for (bool in_quotes = false; *at && (in_quotes || !isspace((unsigned char)*at));) {
        char c = *at++;
        if (c == '"')
            in_quotes = !in_quotes;
        else if (c == '\\' && in_quotes && *at)
            at = put_escape(text, at);
        else
            ph_put_char(text, c);
    }
    return at;
}

void split_into_words(assembly *as, const char *source)
{
    ph_text text = {as->arena};
    unsigned line = 1;
    for (const char *at = ph_to_modified_utf8(as->arena, ph_string_of(source)); *at;) {
        if (isspace((unsigned char)*at)) {
            line += *at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else {
            bool is_quoted = *at == '"';
            text.length = 0;
            at = put_word(&text, at);
            ph_push(as->arena, &as->words,
                    (token){ph_copy_string(as->arena, ph_text_string(&text)), is_quoted, line});
        }
    }
    ph_push(as->arena, &as->words, (token){"", false, line});
}

bool has_words(const assembly *as)
{
    return as->next + 1 < as->words.count;
}

token peek_word(const assembly *as)
{
    return as->words.items[as->next];
}

const char *take_word(assembly *as)
{
    if (!has_words(as))
        reject_assembly(as, "a word is missing", "the text ends");
    return as->words.items[as->next++].text;
}

bool take_keyword(assembly *as, const char *keyword)
{
    bool matches = !peek_word(as).is_quoted && strcmp(peek_word(as).text, keyword) == 0;
    as->next += matches;
    return matches;
}

int64_t take_integer(assembly *as)
{
    numeral number = read_numeral(peek_word(as));
    const char *text = take_word(as);
    if (number.type != 'I')
        reject_assembly(as, "not an integer", text);
    return number.integer;
}
