/* Dropping packages and descriptors. This works on text, so that it also serves what passes say of values.
 *
 * A dotted name is a member's if a descriptor follows it, or if it comes after a word such as `getfield` or
 * `getstatic`, and then keeps its last two parts. Any other keeps its parts from the first that begins with a
 * capital, or all if none does. */
#include <phial/drawing.h>

static bool is_in_name(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '.' || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '<' || c == '>' || c == '-' || c == '\\' || (c & 0x80);
}

static const char *end_of_literal(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

/* NULL if no field descriptor or V begins here. */
static const char *end_of_type(const char *at, const char *end)
{
    while (at < end && *at == '[')
        at++;
    if (at < end && *at == 'L')
        at = memchr(at, ';', (size_t)(end - at));
    else if (at == end || !*at || !strchr("VZBCSIJFD", *at))
        return NULL;
    return at ? at + 1 : NULL;
}

/* `start` if no method descriptor begins there. */
static const char *end_of_descriptor(const char *start, const char *end)
{
    if (start == end || *start != '(')
        return start;
    const char *at = start + 1;
    while (at && at < end && *at != ')')
        at = end_of_type(at, end);
    at = at && at < end ? end_of_type(at + 1, end) : NULL;
    return at ? at : start;
}

static bool follows(const char *first, const char *at, const char *word)
{
    return (size_t)(at - first) >= strlen(word) && memcmp(at - strlen(word), word, strlen(word)) == 0;
}

static const char *start_of_member(const char *name, const char *end)
{
    const char *last_dot = memrchr(name, '.', (size_t)(end - name));
    const char *dot = memrchr(name, '.', (size_t)(last_dot - name));
    return dot ? dot + 1 : name;
}

static const char *start_of_class(const char *name, const char *end)
{
    for (const char *at = name; at<end && * name> '9'; at++)
        if (*at >= 'A' && *at <= 'Z' && (at == name || at[-1] == '.'))
            return at;
    return name;
}

void ph_put_short_names(ph_text *text, ph_string full)
{
    const char *end = full.chars + full.length;
    const char *copied = full.chars;
    for (const char *at = full.chars; at < end;) {
        if (*at != '.') {
            at = *at == '"' ? end_of_literal(at, end) : at + 1;
            continue;
        }
        const char *name = at;
        while (name > copied && is_in_name(name[-1]))
            name--;
        while (at < end && is_in_name(*at))
            at++;
        const char *after = end_of_descriptor(at, end);
        bool is_member =
            after > at || follows(full.chars, name, "field ") || follows(full.chars, name, "static ");
        const char *kept = (is_member ? start_of_member : start_of_class)(name, at);
        ph_put_bytes(text, copied, (size_t)(name - copied));
        ph_put_bytes(text, kept, (size_t)(at - kept));
        copied = at = after;
    }
    ph_put_bytes(text, copied, (size_t)(end - copied));
}
