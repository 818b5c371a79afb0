/* agwrite escapes only quotes, and overflows its buffer if there are many, while `dot` gives a meaning to
 * backslashes and entities, and cannot read a line of 16 KB. So no such thing is left in a string. */
#include "label.h"

enum { WRAP_AT_SPACE = 100, WRAP_ANYWHERE = 200, LONGEST_LINE = 1000 };

/* `dot` counts the lines of a label in a short. */
enum { MOST_LINES = 30000 };

/* Graphviz reads the escapes of a tooltip twice. */
typedef enum syntax { IN_LABEL, IN_NAME, IN_TOOLTIP, IN_HTML } syntax;

static const char *const line_ends[] = {[IN_LABEL] = "\\l", [IN_TOOLTIP] = "\\n", [IN_HTML] = "<br/>"};

static ph_string take_line(ph_string *text)
{
    const char *end = memchr(text->chars, '\n', text->length);
    ph_string line = {text->chars, end ? (size_t)(end - text->chars) : text->length};
    size_t taken = line.length + (end != NULL);
    *text = (ph_string){text->chars + taken, text->length - taken};
    return line;
}

/* It has no branch, so that the compiler can look at many bytes at once. */
static bool needs_no_escape(ph_string line)
{
    uint8_t needs = 0;
    for (size_t i = 0; i < line.length; i++) {
        uint8_t c = (uint8_t)line.chars[i];
        needs |= (c < ' ') | (c > '~') | (c == '"') | (c == '&') | (c == '\\');
    }
    return !needs;
}

static void put_escaped(ph_text *out, char c, syntax in)
{
    switch (c) {
    case '"': ph_put(out, "&quot;"); break;
    case '&': ph_put(out, "&amp;"); break;
    case '\\': ph_put(out, in == IN_TOOLTIP ? "\\\\\\\\" : "\\\\"); break;
    case '<': ph_put(out, in == IN_HTML ? "&lt;" : "<"); break;
    case '>': ph_put(out, in == IN_HTML ? "&gt;" : ">"); break;
    default: ph_put_char(out, c);
    }
}

static void put_line(ph_text *out, ph_string line, syntax in, uint32_t *lines)
{
    bool may_wrap = in == IN_LABEL || in == IN_HTML;
    ++*lines;
    if (in != IN_HTML && line.length <= (may_wrap ? WRAP_AT_SPACE : LONGEST_LINE) && needs_no_escape(line)) {
        ph_put_bytes(out, line.chars, line.length);
        return;
    }
    ph_text visible = {out->arena};
    ph_put_visible(&visible, line);
    ph_text_chars(&visible);
    size_t shown = 0;
    size_t column = 0;
    for (const char *c = visible.chars; *c; c++) {
        if ((*c & 0xC0) != 0x80) { /* a character starts here */
            if (shown == LONGEST_LINE) {
                ph_put(out, "...");
                break;
            }
            if (may_wrap && column >= (*c == ' ' ? WRAP_AT_SPACE : WRAP_ANYWHERE)) {
                ph_put(out, line_ends[in]);
                ph_put(out, "    ");
                column = 0;
                ++*lines;
            }
            shown++;
            column++;
        }
        put_escaped(out, *c, in);
    }
}

static void put_count_of_rest(ph_text *out, ph_string rest, syntax in)
{
    size_t count = 0;
    for (; rest.length > 0; take_line(&rest))
        count++;
    if (count)
        ph_put_format(out, "... and %zu more lines%s", count, line_ends[in]);
}

static const char *escaped_lines(ph_arena *arena, ph_string text, syntax in, uint32_t *lines)
{
    if (!text.length)
        return NULL;
    ph_text out = {arena};
    ph_text_room(&out, text.length + text.length / 8);
    while (text.length > 0 && *lines < MOST_LINES) {
        put_line(&out, take_line(&text), in, lines);
        if (text.length > 0 || (in == IN_LABEL && *lines > 1))
            ph_put(&out, line_ends[in]);
    }
    put_count_of_rest(&out, text, in);
    return ph_text_chars(&out);
}

const char *ph_dot_label(ph_arena *arena, ph_string text, uint32_t *lines)
{
    return escaped_lines(arena, text, IN_LABEL, lines);
}

const char *ph_dot_tooltip(ph_arena *arena, ph_string text)
{
    return escaped_lines(arena, text, IN_TOOLTIP, &(uint32_t){0});
}

/* Lines of one colour share a row, since Graphviz is slow over tables of many rows. */
const char *ph_dot_shaded_label(ph_arena *arena, ph_string text, const char *const *fills, uint32_t *lines)
{
    ph_text out = {arena};
    ph_put(&out, PH_DOT_TABLE);
    const char *const *fill = fills;
    do {
        if (fill == fills || *fill != fill[-1])
            ph_put_format(&out, "%s<tr><td align=\"left\" balign=\"left\" bgcolor=\"%s\">",
                          fill == fills ? "" : "</td></tr>", *fill ? *fill : "transparent");
        put_line(&out, take_line(&text), IN_HTML, lines);
        ph_put(&out, line_ends[IN_HTML]);
        fill++;
    } while (text.length > 0 && *lines < MOST_LINES);
    put_count_of_rest(&out, text, IN_HTML);
    ph_put(&out, "</td></tr></table>");
    return ph_text_chars(&out);
}

void ph_put_dot_html(ph_text *out, ph_string text)
{
    if (text.length > 0)
        put_line(out, take_line(&text), IN_HTML, &(uint32_t){0});
}

const char *ph_dot_name(ph_arena *arena, ph_string text)
{
    ph_text out = {arena};
    /* cgraph keeps the names that start with % for itself. */
    if (text.length == 0 || text.chars[0] == '%')
        ph_put_char(&out, '_');
    if (text.length > 0)
        put_line(&out, take_line(&text), IN_NAME, &(uint32_t){0});
    return ph_text_chars(&out);
}
