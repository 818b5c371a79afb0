/* The text of the page. Its data is a row of chunks, each a script element that holds a JSON object. The
 * script parses a chunk only when it needs one of its keys, which is what lets a large page open quickly.
 *
 * The first chunks are plain, so that a small page can be read and searched as text. The rest are deflated,
 * in base64. */
#include "page.h"

#include <libdeflate.h>

enum { CHUNK_SIZE = 1 << 19, MOST_PLAIN_BYTES = 1 << 20, COMPRESSION_LEVEL = 7 };

/* The build makes these of the files in template/page/. The modules' names and texts take turns, up to NULL.
 */
extern const char page_html[], page_css[];
extern const char *const page_modules[];

static void emit(store *s)
{
    s->has_stopped = s->has_stopped || !s->sink.write(s->sink.user, s->element.chars, s->element.length);
    s->size += s->element.length;
    s->element.length = 0;
}

static void put_base64(ph_text *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t i = 0; i < length; i += 3) {
        size_t left = length - i;
        uint32_t group = (uint32_t)bytes[i] << 16 | (left > 1 ? (uint32_t)bytes[i + 1] << 8 : 0) |
                         (left > 2 ? bytes[i + 2] : 0U);
        char four[] = {digits[group >> 18], digits[group >> 12 & 63], digits[left > 1 ? group >> 6 & 63 : 64],
                       digits[left > 2 ? group & 63 : 64]};
        ph_put_bytes(out, four, sizeof four);
    }
}

/* An import map gives each module a data URL, so that they import each other within the one file. */
void write_head(store *s)
{
    const char *style = strstr(page_html, "</style>");
    const char *map = strstr(page_html, "</script>");
    ph_put_bytes(&s->element, page_html, (size_t)(style - page_html));
    ph_put(&s->element, page_css);
    ph_put_bytes(&s->element, style, (size_t)(map - style));
    ph_put(&s->element, "{\"imports\": {");
    for (const char *const *module = page_modules; *module; module += 2) {
        ph_put_format(&s->element, "%s\n\"%s\": \"data:text/javascript;charset=utf-8;base64,",
                      module == page_modules ? "" : ",", module[0]);
        put_base64(&s->element, (const uint8_t *)module[1], strlen(module[1]));
        ph_put_char(&s->element, '"');
    }
    ph_put_format(&s->element, "}}%s", map);
    emit(s);
}

/* No text can end the element, since each < is escaped. */
static void put_plain(ph_text *out, ph_string json)
{
    ph_put(out, "<script class=\"chunk\" type=\"application/json\">");
    for (size_t i = 0; i < json.length; i++)
        if (json.chars[i] == '<')
            ph_put(out, "\\u003c");
        else
            ph_put_char(out, json.chars[i]);
}

static void put_deflated(ph_text *out, ph_string json)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        abort();
    ph_arena scratch = {0};
    size_t room = libdeflate_zlib_compress_bound(compressor, json.length);
    uint8_t *bytes = ph_allocate(&scratch, room);
    ph_put(out, "<script class=\"chunk\" type=\"application/zlib\">");
    put_base64(out, bytes, libdeflate_zlib_compress(compressor, json.chars, json.length, bytes, room));
    ph_arena_free(&scratch);
    libdeflate_free_compressor(compressor);
}

static void end_chunk(store *s)
{
    if (!s->chunk.length)
        return;
    ph_put_char(&s->chunk, '}');
    (s->size + s->chunk.length <= MOST_PLAIN_BYTES ? put_plain : put_deflated)(&s->element,
                                                                               ph_text_string(&s->chunk));
    ph_put(&s->element, "</script>\n");
    emit(s);
    s->chunk.length = 0;
    s->chunk_count++;
}

/* A tab stands nowhere else in JSON that phial writes, so it shows where the key ends. */
void put_entry(ph_text *out, const char *key, ph_string json)
{
    ph_json_chars(&(ph_json){out}, key);
    ph_put(out, ":\t");
    ph_put_bytes(out, json.chars, json.length);
    ph_put_char(out, '\n');
}

static bool take_entries(void *user, const char *chars, size_t length)
{
    store *s = user;
    for (const char *end = chars + length, *next; chars < end; chars = next) {
        next = (const char *)memchr(chars, '\n', (size_t)(end - chars)) + 1;
        const char *tab = memchr(chars, '\t', (size_t)(next - chars));
        ph_put(&s->directory, s->directory.length ? "," : "");
        ph_put_bytes(&s->directory, chars, (size_t)(tab - chars));
        ph_put_int(&s->directory, s->chunk_count);
        ph_put_char(&s->chunk, s->chunk.length ? ',' : '{');
        ph_put_bytes(&s->chunk, chars, (size_t)(next - chars));
        if (s->chunk.length >= CHUNK_SIZE)
            end_chunk(s);
    }
    return !s->has_stopped;
}

ph_sink store_sink(store *s)
{
    return (ph_sink){take_entries, s};
}

void add_entry(store *s, const char *key, ph_string json)
{
    ph_arena scratch = {0};
    ph_text entry = {&scratch};
    put_entry(&entry, key, json);
    take_entries(s, entry.chars, entry.length);
    ph_arena_free(&scratch);
}

void write_index(store *s, ph_json *index)
{
    end_chunk(s);
    ph_json_raw(ph_json_key(index, "chunks"),
                ph_format(s->directory.arena, "{%s}", ph_text_chars(&s->directory)));
    ph_json_close(index, '}');
    add_entry(s, "index", ph_text_string(index->text));
    end_chunk(s);
}
