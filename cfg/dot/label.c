/* agwrite escapes only quotes, and overflows its buffer if there are many, while `dot` gives a meaning to
 * backslashes and entities, and cannot read a line of 16 KB. So no such thing is left in a string. */
#include "label.h"

enum { WRAP_AT_SPACE = 100, WRAP_ANYWHERE = 200, LONGEST_LINE = 1000 };

/* `dot` counts the lines of a label in a short. */
enum { MOST_LINES = 30000 };

static ph_string take_line(ph_string *text)
{
    const char *end = memchr(text->chars, '\n', text->length);
    ph_string line = {text->chars, end ? (size_t)(end - text->chars) : text->length};
    size_t taken = line.length + (end != NULL);
    *text = (ph_string){text->chars + taken, text->length - taken};
    return line;
}

static bool is_plain(ph_string line)
{
    bool plain = line.length <= WRAP_AT_SPACE;
    for (size_t i = 0; plain && i < line.length; i++) {
        char c = line.chars[i];
        plain = c >= ' ' && c <= '~' && c != '"' && c != '&' && c != '\\';
    }
    return plain;
}

static void put_escaped(ph_text *out, char c)
{
    switch (c) {
    case '"': ph_put(out, "&quot;"); break;
    case '&': ph_put(out, "&amp;"); break;
    case '\\': ph_put(out, "\\\\"); break;
    default: ph_put_char(out, c);
    }
}

/* Returns how many lines it took. */
static size_t put_line(ph_text *out, ph_string line, bool may_wrap)
{
    if (is_plain(line)) {
        ph_put_bytes(out, line.chars, line.length);
        return 1;
    }
    ph_text visible = {out->arena};
    ph_put_visible(&visible, line);
    size_t shown = 0;
    size_t column = 0;
    size_t lines = 1;
    for (size_t i = 0; i < visible.length; i++) {
        char c = visible.chars[i];
        if ((c & 0xC0) != 0x80) { /* a character starts here */
            if (shown == LONGEST_LINE) {
                ph_put(out, "...");
                break;
            }
            if (may_wrap && column >= (c == ' ' ? WRAP_AT_SPACE : WRAP_ANYWHERE)) {
                ph_put(out, "\\l    ");
                column = 0;
                lines++;
            }
            shown++;
            column++;
        }
        put_escaped(out, c);
    }
    return lines;
}

static char *finish(ph_text *out)
{
    ph_text_chars(out);
    return out->chars;
}

char *ph_dot_label(ph_arena *arena, ph_string text)
{
    ph_text out = {arena};
    ph_text_room(&out, text.length + text.length / 8);
    for (size_t lines = 0; text.length > 0 && lines < MOST_LINES;) {
        lines += put_line(&out, take_line(&text), true);
        if (lines > 1 || text.length > 0)
            ph_put(&out, "\\l");
    }
    size_t left_out = 0;
    for (; text.length > 0; take_line(&text))
        left_out++;
    if (left_out)
        ph_put_format(&out, "... and %zu more lines\\l", left_out);
    return finish(&out);
}

char *ph_dot_name(ph_arena *arena, ph_string text)
{
    ph_text out = {arena};
    /* cgraph keeps the names that start with % for itself. */
    if (text.length == 0 || text.chars[0] == '%')
        ph_put_char(&out, '_');
    if (text.length > 0)
        put_line(&out, take_line(&text), false);
    return finish(&out);
}
