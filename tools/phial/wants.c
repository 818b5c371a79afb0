#include "wants.h"

#include <phial/files.h>
#include <phial/text.h>
#include <regex.h>

typedef struct scanner {
    const char *at;
    uint32_t line;
    ph_arena *arena;
    want_list *wants;
} scanner;

static bool take(scanner *s, const char *prefix)
{
    bool found = strncmp(s->at, prefix, strlen(prefix)) == 0;
    s->at += found ? strlen(prefix) : 0;
    return found;
}

static void skip_blanks(scanner *s)
{
    while (take(s, " ") || take(s, "\t") || take(s, "\u00A0"))
        continue;
}

static bool is_at_line_end(const scanner *s)
{
    return !*s->at || *s->at == '\r' || *s->at == '\n';
}

/* Lines end as in Java: with LF, CR or both. */
static void advance(scanner *s)
{
    s->line += *s->at == '\n' || (*s->at == '\r' && s->at[1] != '\n');
    s->at += *s->at != '\0';
}

static void skip_to(scanner *s, const char *end, bool has_escapes)
{
    while (*s->at && !take(s, end)) {
        if (has_escapes && *s->at == '\\')
            advance(s);
        advance(s);
    }
}

/* Within double quotes, a backslash makes a quote or a backslash plain, and otherwise stays. */
static bool take_quoted(scanner *s, const char *end, ph_error *error)
{
    ph_text pattern = {s->arena};
    while (!take(s, end)) {
        if (is_at_line_end(s))
            return ph_set_error(error, "line %u: the pattern lacks its closing %s", s->line, end);
        if (*end == '"' && s->at[0] == '\\' && (s->at[1] == '"' || s->at[1] == '\\'))
            s->at++;
        ph_put_char(&pattern, *s->at++);
    }
    ph_push(s->arena, s->wants, (want){s->line, ph_text_chars(&pattern)});
    return true;
}

static void take_bare(scanner *s)
{
    ph_string pattern = {s->at, strcspn(s->at, "\r\n")};
    s->at += pattern.length;
    while (pattern.length && strchr(" \t", pattern.chars[pattern.length - 1]))
        pattern.length--;
    ph_push(s->arena, s->wants, (want){s->line, ph_copy_string(s->arena, pattern)});
}

static const char *take_opening_quote(scanner *s)
{
    return take(s, "\"") ? "\"" : take(s, "`") ? "`" : take(s, "\u201C") ? "\u201D" : NULL;
}

static bool take_patterns(scanner *s, ph_error *error)
{
    take(s, ":");
    skip_blanks(s);
    const char *end = take_opening_quote(s);
    if (!end)
        take_bare(s);
    for (; end; end = take_opening_quote(s)) {
        if (!take_quoted(s, end, error))
            return false;
        skip_blanks(s);
        take(s, ",");
        skip_blanks(s);
    }
    return is_at_line_end(s) || take(s, "//") ||
           ph_set_error(error, "line %u: text follows the last pattern, outside quotes", s->line);
}

static bool take_comment(scanner *s, ph_error *error)
{
    skip_blanks(s);
    if (take(s, "want") && (is_at_line_end(s) || strchr(" \t:\"`\xC2", *s->at)) && !take_patterns(s, error))
        return false;
    s->at += strcspn(s->at, "\r\n");
    return true;
}

bool read_wants(const char *path, ph_arena *arena, want_list *wants, ph_error *error)
{
    ph_string text;
    if (!ph_read_text_file(path, arena, &text, error))
        return false;
    for (scanner s = {text.chars, 1, arena, wants}; *s.at;) {
        if (take(&s, "\"\"\""))
            skip_to(&s, "\"\"\"", true);
        else if (take(&s, "\"") || take(&s, "'"))
            skip_to(&s, s.at[-1] == '"' ? "\"" : "'", true);
        else if (take(&s, "/*"))
            skip_to(&s, "*/", false);
        else if (!take(&s, "//"))
            advance(&s);
        else if (!take_comment(&s, error))
            return false;
    }
    return true;
}

bool is_wanted(const want *w, const char *message)
{
    regex_t expression;
    if (strstr(message, w->pattern))
        return true;
    if (regcomp(&expression, w->pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&expression, message, 0, NULL, 0) == 0;
    regfree(&expression);
    return matches;
}
