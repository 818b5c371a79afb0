/* The image is a header of seven words, a redirect and an offset for each slot, locations, strings and data.
 * Words are in the byte order of the JDK's platform. */
#include "image.h"

#include "bounds.h"
#include "file.h"
#include "inflate.h"
#include "slices.h"

#include <endian.h>

enum { HEADER_SIZE = 28, COMPRESSION_HEADER_SIZE = 29, HASH_PRIME = 0x01000193 };
enum { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, KIND_COUNT = 32 };

static uint32_t word(const ph_image *image, const uint8_t *words, size_t index)
{
    uint32_t value;
    memcpy(&value, words + 4 * index, sizeof value);
    return image->is_big_endian ? be32toh(value) : le32toh(value);
}

static const char *string_at(const ph_image *image, uint64_t offset)
{
    return offset < image->strings.size ? (const char *)image->strings.data + offset : NULL;
}

bool ph_is_image(ph_bytes bytes)
{
    return ph_has_magic(bytes, 0, "\xCA\xFE\xDA\xDA") || ph_has_magic(bytes, 0, "\xDA\xDA\xFE\xCA");
}

bool ph_image_open(ph_bytes bytes, ph_image *image, ph_error *error)
{
    if (!ph_is_image(bytes))
        return ph_set_error(error, "not a modules image");
    if (bytes.size < HEADER_SIZE)
        return ph_set_error(error, "the modules image is truncated in its header");
    *image = (ph_image){.is_big_endian = bytes.data[0] == 0xCA};
    uint32_t version = word(image, bytes.data, 1);
    if (version >> 16 != 1 || (version & 0xFFFF) > 1)
        return ph_set_error(error, "the modules image has version %u.%u; only 1.0 and 1.1 are known",
                            version >> 16, version & 0xFFFF);

    image->slot_count = word(image, bytes.data, 4);
    uint64_t locations = HEADER_SIZE + (uint64_t)image->slot_count * 8;
    uint64_t strings = locations + word(image, bytes.data, 5);
    uint64_t data = strings + word(image, bytes.data, 6);
    if (data > bytes.size)
        return ph_set_error(error, "the modules image is truncated in its index");
    if (image->slot_count == 0 || data == strings || bytes.data[data - 1] != '\0')
        return ph_set_error(error, "the index of the modules image is damaged");
    image->redirects = bytes.data + HEADER_SIZE;
    image->offsets = image->redirects + (size_t)image->slot_count * 4;
    image->locations = (ph_bytes){bytes.data + locations, strings - locations};
    image->strings = (ph_bytes){bytes.data + strings, data - strings};
    image->data = (ph_bytes){bytes.data + data, bytes.size - data};
    return true;
}

/* A location is a run of attributes: a byte with the kind and length, then a big-endian value. */
bool ph_image_resource(const ph_image *image, uint32_t slot, ph_image_file *resource)
{
    ph_bytes table = image->locations;
    uint64_t values[SIZE + 1] = {0};
    size_t at = word(image, image->offsets, slot);
    for (int count = 0; at >= table.size || table.data[at] >> 3 != END; count++) {
        if (at >= table.size || count == KIND_COUNT)
            return false;
        unsigned kind = table.data[at] >> 3;
        size_t end = at + 2 + (table.data[at] & 7);
        uint64_t value = 0;
        while (++at < PH_MIN(end, table.size))
            value = value << 8 | table.data[at];
        if (kind <= SIZE)
            values[kind] = value;
    }
    *resource = (ph_image_file){string_at(image, values[MODULE]),
                                string_at(image, values[PARENT]),
                                string_at(image, values[BASE]),
                                string_at(image, values[EXTENSION]),
                                values[OFFSET],
                                values[COMPRESSED_SIZE],
                                values[SIZE]};
    return resource->module && resource->parent && resource->base && resource->extension;
}

static void put_part(ph_text *text, char separator, const char *part)
{
    if (!*part)
        return;
    ph_put_char(text, separator);
    ph_put(text, part);
}

void ph_put_resource_name(ph_text *text, const ph_image_file *resource)
{
    put_part(text, '/', resource->module);
    put_part(text, '/', resource->parent);
    put_part(text, '/', resource->base);
    put_part(text, '.', resource->extension);
}

static uint32_t hash_slot(const ph_image *image, ph_string name, uint32_t seed)
{
    for (size_t i = 0; i < name.length; i++)
        seed = seed * HASH_PRIME ^ (uint8_t)name.chars[i];
    return (seed & INT32_MAX) % image->slot_count;
}

/* A redirect is 0 for no resource, the complement of a slot, or the seed for a second hash. */
static uint32_t find_resource(const ph_image *image, ph_text *wanted)
{
    ph_string name = ph_text_string(wanted);
    uint32_t redirect = word(image, image->redirects, hash_slot(image, name, HASH_PRIME));
    uint32_t slot = redirect > INT32_MAX ? ~redirect : hash_slot(image, name, redirect);
    ph_image_file resource;
    if (redirect == 0 || slot >= image->slot_count || !ph_image_resource(image, slot, &resource))
        return PH_NO_SLOT;
    ph_text found = {wanted->arena};
    ph_put_resource_name(&found, &resource);
    return ph_string_equals(ph_text_string(&found), name) ? slot : PH_NO_SLOT;
}

static uint32_t find_in_module(const ph_image *image, const char *module, ph_string name, ph_arena *scratch)
{
    ph_mark mark = ph_arena_mark(scratch);
    ph_text path = {scratch};
    put_part(&path, '/', module);
    ph_put_char(&path, '/');
    ph_put_bytes(&path, name.chars, name.length);
    ph_put(&path, ".class");
    uint32_t slot = find_resource(image, &path);
    ph_arena_rewind(scratch, mark);
    return slot;
}

/* Pairs of words, flags and a name, for the modules that hold the package of a class. */
static ph_bytes modules_of_package(const ph_image *image, ph_string name, ph_arena *scratch)
{
    size_t package_length = name.length - ph_last_segment(name).length;
    ph_text path = {scratch};
    ph_put(&path, "/packages/");
    for (size_t i = 0; i + 1 < package_length; i++)
        ph_put_char(&path, (char)(name.chars[i] == '/' ? '.' : name.chars[i]));
    uint32_t slot = find_resource(image, &path);
    ph_bytes pairs;
    return slot != PH_NO_SLOT && ph_image_read(image, slot, scratch, &pairs, NULL) ? pairs : (ph_bytes){0};
}

uint32_t ph_image_find_class(const ph_image *image, const char *module, ph_string name, ph_arena *scratch)
{
    if (module)
        return find_in_module(image, module, name, scratch);
    ph_bytes pairs = modules_of_package(image, name, scratch);
    uint32_t slot = PH_NO_SLOT;
    for (size_t i = 0; i < pairs.size / 8 && slot == PH_NO_SLOT; i++) {
        const char *candidate = string_at(image, word(image, pairs.data, 2 * i + 1));
        slot = candidate ? find_in_module(image, candidate, name, scratch) : PH_NO_SLOT;
    }
    return slot;
}

bool ph_image_has_module(const ph_image *image, const char *module, ph_arena *scratch)
{
    return find_in_module(image, module, ph_string_of("module-info"), scratch) != PH_NO_SLOT;
}

/* The header holds a magic word, two sizes of 8 bytes, and the name of the jlink plug-in that wrote it. */
static bool decompress(const ph_image *image, uint64_t size, ph_arena *arena, ph_bytes *bytes,
                       ph_error *error)
{
    if (bytes->size < COMPRESSION_HEADER_SIZE || word(image, bytes->data, 0) != 0xCAFEFAFA)
        return ph_set_error(error, "the compressed data is corrupt");
    const char *plugin = string_at(image, word(image, bytes->data, 5));
    if (!plugin || strcmp(plugin, "zip") != 0)
        return ph_set_error(error,
                            "the image is compressed with \"%.40s\", which phial does not read; link "
                            "it with zip compression or none",
                            plugin ? plugin : "");
    if (size > MAX_CLASS_SIZE)
        return ph_set_error(error, "larger than the limit of %d MiB", MAX_CLASS_SIZE / MIB);
    *bytes = (ph_bytes){bytes->data + COMPRESSION_HEADER_SIZE, bytes->size - COMPRESSION_HEADER_SIZE};
    return ph_inflate(arena, PH_ZLIB, bytes, size, error);
}

bool ph_image_read(const ph_image *image, uint32_t slot, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    ph_image_file resource;
    if (!ph_image_resource(image, slot, &resource))
        return ph_set_error(error, "the index of the modules image is damaged");
    uint64_t size = resource.compressed_size ? resource.compressed_size : resource.size;
    if (!ph_is_within(image->data, resource.offset, size))
        return ph_set_error(error, "the modules image is truncated");
    *bytes = (ph_bytes){image->data.data + resource.offset, size};
    return !resource.compressed_size || decompress(image, resource.size, arena, bytes, error);
}
