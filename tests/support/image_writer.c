#include "image_writer.h"

#include <libdeflate.h>
#include <phial/text.h>
#include <phial/vector.h>

enum { MODULE = 1, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, UNKNOWN, HASH_PRIME = 0x01000193 };

typedef struct resource {
    uint32_t hash, location;
} resource;

typedef struct writer {
    ph_arena *arena;
    image_form form;
    ph_text locations, strings, data;
    PH_VECTOR(resource) resources;
} writer;

static void put_number(ph_text *text, uint64_t number, int size, bool is_big_endian)
{
    for (int i = 0; i < size; i++)
        ph_put_char(text, (char)(number >> 8 * (is_big_endian ? size - 1 - i : i)));
}

static void put_word(const writer *w, ph_text *text, uint64_t number)
{
    put_number(text, number, 4, w->form.is_big_endian);
}

static size_t add_string(writer *w, const char *chars)
{
    size_t offset = w->strings.length;
    ph_put_bytes(&w->strings, chars, strlen(chars) + 1);
    return offset;
}

static void put_attribute(writer *w, int kind, size_t value)
{
    ph_put_char(&w->locations, (char)(kind << 3 | 3));
    put_number(&w->locations, value, 4, true);
}

static void put_compressed(writer *w, ph_bytes content)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_zlib_compress_bound(compressor, content.size);
    char *stream = ph_allocate(w->arena, room);
    size_t size = libdeflate_zlib_compress(compressor, content.data, content.size, stream, room);
    libdeflate_free_compressor(compressor);
    put_word(w, &w->data, 0xCAFEFAFA);
    put_number(&w->data, size, 8, w->form.is_big_endian);
    put_number(&w->data, content.size, 8, w->form.is_big_endian);
    put_word(w, &w->data, add_string(w, w->form.compression));
    put_word(w, &w->data, 0);
    ph_put_char(&w->data, 1);
    ph_put_bytes(&w->data, stream, size);
}

static void add_resource(writer *w, const char *full_name, image_class parts, const char *extension)
{
    uint32_t hash = HASH_PRIME;
    for (const char *c = full_name; *c; c++)
        hash = hash * HASH_PRIME ^ (uint8_t)*c;
    ph_push(w->arena, &w->resources, (resource){hash & INT32_MAX, (uint32_t)w->locations.length});

    size_t offset = w->data.length;
    if (w->form.compression && *extension) {
        put_compressed(w, parts.content);
        put_attribute(w, COMPRESSED_SIZE, w->data.length - offset);
    } else {
        ph_put_bytes(&w->data, (const char *)parts.content.data, parts.content.size);
    }
    if (w->form.minor_version)
        put_attribute(w, UNKNOWN, 1);
    put_attribute(w, MODULE, add_string(w, parts.module));
    put_attribute(w, PARENT, add_string(w, parts.package));
    put_attribute(w, BASE, add_string(w, parts.name));
    put_attribute(w, EXTENSION, add_string(w, extension));
    put_attribute(w, OFFSET, offset);
    put_attribute(w, SIZE, parts.content.size);
    ph_put_char(&w->locations, 0);
}

/* The package first names a module that lacks the class, as "java.awt" does in a real image. */
static void add_package(writer *w, image_class c)
{
    char *dotted = ph_copy_string(w->arena, ph_string_of(c.package));
    for (char *slash = dotted; (slash = strchr(slash, '/'));)
        *slash = '.';
    ph_text pairs = {w->arena};
    put_word(w, &pairs, 1);
    put_word(w, &pairs, add_string(w, "other"));
    put_word(w, &pairs, 0);
    put_word(w, &pairs, add_string(w, c.module));
    image_class package = {"packages", "", dotted, {(const uint8_t *)pairs.chars, pairs.length}};
    add_resource(w, ph_format(w->arena, "/packages/%s", dotted), package, "");
}

/* In place of a second hash, the table grows until the first has no collisions. */
static bool collides(const writer *w, uint32_t slots)
{
    ph_each(a, &w->resources)
        for (const resource *b = w->resources.items; b < a; b++)
            if (a->hash % slots == b->hash % slots)
                return true;
    return false;
}

static void put_tables(const writer *w, ph_text *image, uint32_t slots)
{
    uint32_t *words = ph_new(w->arena, uint32_t, 2 * slots);
    ph_each(r, &w->resources) {
        words[r->hash % slots] = ~(r->hash % slots);
        words[slots + r->hash % slots] = r->location;
    }
    for (uint32_t i = 0; i < 2 * slots; i++)
        put_word(w, image, words[i]);
}

ph_bytes write_image(ph_arena *arena, image_form form, const image_class *classes, size_t count)
{
    writer w = {arena, form, {arena}, {arena}, {arena}};
    add_string(&w, "");
    ph_put_char(&w.locations, 0);
    for (const image_class *c = classes; c < classes + count; c++) {
        add_resource(&w, ph_format(arena, "/%s/%s/%s.class", c->module, c->package, c->name), *c, "class");
        add_package(&w, *c);
    }
    uint32_t slots = 1;
    while (collides(&w, slots))
        slots++;

    ph_text image = {arena};
    const size_t header[] = {
        0xCAFEDADA,      1 << 16 | form.minor_version, 0, w.resources.count, slots, w.locations.length,
        w.strings.length};
    for (size_t i = 0; i < PH_COUNT(header); i++)
        put_word(&w, &image, header[i]);
    put_tables(&w, &image, slots);
    ph_put_bytes(&image, w.locations.chars, w.locations.length);
    ph_put_bytes(&image, w.strings.chars, w.strings.length);
    ph_put_bytes(&image, w.data.chars, w.data.length);
    return (ph_bytes){(const uint8_t *)image.chars, image.length};
}
