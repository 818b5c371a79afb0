#include "outline.h"

enum { HEADER_SIZE = 10, BODY_HEADER_SIZE = 8, OLDEST_VERSION = 45 };
enum { CACHE_LINE = 64, MOST_PREFETCHED = 8 << 10 };

/* With the tag; for Utf8, without the text. */
static const uint8_t constant_sizes[256] = {
    [CONSTANT_UTF8] = 3,
    [CONSTANT_INTEGER] = 5,
    [CONSTANT_FLOAT] = 5,
    [CONSTANT_LONG] = 9,
    [CONSTANT_DOUBLE] = 9,
    [CONSTANT_CLASS] = 3,
    [CONSTANT_STRING] = 3,
    [CONSTANT_FIELDREF] = 5,
    [CONSTANT_METHODREF] = 5,
    [CONSTANT_NAME_AND_TYPE] = 5,
    [CONSTANT_METHOD_HANDLE] = 4,
    [CONSTANT_METHOD_TYPE] = 3,
    [CONSTANT_DYNAMIC] = 5,
    [CONSTANT_INVOKE_DYNAMIC] = 5,
    [CONSTANT_MODULE] = 3,
    [CONSTANT_PACKAGE] = 3,
    [CONSTANT_INTERFACE_METHODREF] = 5,
};

static bool find_constants(ph_outline *outline, ph_arena *arena, ph_error *error)
{
    const uint8_t *data = outline->bytes.data;
    uint32_t count = outline->constant_count;
    uint32_t *offsets = outline->offsets = ph_new_uninitialized(arena, uint32_t, count + 1);
    size_t last_start = outline->bytes.size - BODY_HEADER_SIZE;
    size_t at = HEADER_SIZE;
    offsets[0] = 0;
    for (uint32_t i = 1; i < count && at <= last_start; i++) {
        uint8_t tag = data[at];
        offsets[i] = (uint32_t)at;
        if (tag == CONSTANT_UTF8) {
            at += 3 + (size_t)ph_u2(data + at + 1);
            continue;
        }
        if (!constant_sizes[tag])
            return ph_set_error(error, "constant %u has the unknown tag %u", i, tag);
        at += constant_sizes[tag];
        if (tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE)
            offsets[++i] = 0;
    }
    outline->body = (uint32_t)at;
    return at <= last_start || ph_set_error(error, "the class file is truncated in its constant pool");
}

bool ph_read_outline(ph_bytes bytes, ph_arena *arena, ph_outline *outline, ph_error *error)
{
    if (bytes.size == 0)
        return ph_set_error(error, "the class file is empty");
    if (bytes.size >= 4 && ph_u4(bytes.data) != 0xCAFEBABE)
        return ph_set_error(error, "not a class file: it does not begin with 0xCAFEBABE");
    if (bytes.size < HEADER_SIZE + BODY_HEADER_SIZE)
        return ph_set_error(error, "the class file is truncated in its header");
    if (bytes.size > INT32_MAX)
        return ph_set_error(error, "the class file is larger than 2 GiB");

    /* The file is in no cache yet, and each step through it needs the one before. */
    for (size_t at = 0; at < PH_MIN(bytes.size, MOST_PREFETCHED); at += CACHE_LINE)
        __builtin_prefetch(bytes.data + at);
    *outline = (ph_outline){.bytes = bytes,
                            .minor_version = ph_u2(bytes.data + 4),
                            .major_version = ph_u2(bytes.data + 6),
                            .constant_count = ph_u2(bytes.data + 8)};
    if (outline->major_version < OLDEST_VERSION)
        return ph_set_error(error, "not a class file: its version would be %u", outline->major_version);
    if (!find_constants(outline, arena, error))
        return false;

    outline->flags = ph_u2(bytes.data + outline->body);
    uint16_t this_class = ph_u2(bytes.data + outline->body + 2);
    if (ph_outline_tag(outline, this_class) == CONSTANT_CLASS)
        outline->name = ph_outline_utf8(outline, ph_u2(ph_outline_constant(outline, this_class)));
    return outline->name.length || ph_set_error(error, "this_class does not name a class");
}
