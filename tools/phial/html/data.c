#include "page.h"

void put_data(ph_text *out, const char *key, ph_string json)
{
    ph_put(out, "<script type=\"application/json\" id=\"");
    for (; *key; key++)
        if (strchr("&\"<>", *key))
            ph_put_format(out, "&#%d;", *key);
        else
            ph_put_char(out, *key);
    ph_put(out, "\">");
    for (const char *end = json.chars + json.length, *next; json.chars < end; json.chars = next + 1) {
        next = memchr(json.chars, '<', (size_t)(end - json.chars));
        next = next ? next : end;
        ph_put_bytes(out, json.chars, (size_t)(next - json.chars));
        ph_put(out, next < end ? "\\u003c" : "");
    }
    ph_put(out, "</script>\n");
}
