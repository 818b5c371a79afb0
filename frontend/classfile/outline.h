/* The first look at a class file: where its constants lie and what it is called. */
#ifndef PHIAL_FRONTEND_CLASSFILE_OUTLINE_H
#define PHIAL_FRONTEND_CLASSFILE_OUTLINE_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

/* JVMS 4.4 */
enum {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELDREF,
    CONSTANT_METHODREF,
    CONSTANT_INTERFACE_METHODREF,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

/* Every constant lies wholly within `bytes`, and so do the 8 bytes at `body`. */
typedef struct ph_outline {
    ph_bytes bytes;
    uint32_t *offsets; /* of each constant's tag; an unusable index has 0, where no valid tag stands */
    uint32_t constant_count;
    uint32_t body; /* the offset of access_flags */
    uint16_t major_version, minor_version, flags;
    ph_string name; /* internal form, within `bytes` */
} ph_outline;

/* Fills `outline`, with its offsets in `arena`, or says why these bytes are no class file. */
bool ph_read_outline(ph_bytes bytes, ph_arena *arena, ph_outline *outline, ph_error *error);

/* The tag of a constant. An invalid index gives a number that is no tag. */
static inline uint8_t ph_outline_tag(const ph_outline *outline, uint32_t index)
{
    return index < outline->constant_count ? outline->bytes.data[outline->offsets[index]] : 0;
}

/* The bytes after the tag of a valid constant. */
static inline const uint8_t *ph_outline_constant(const ph_outline *outline, uint32_t index)
{
    return outline->bytes.data + outline->offsets[index] + 1;
}

static inline uint16_t ph_u2(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t ph_u4(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* The text of a Utf8 constant; `chars` is NULL if the index names anything else. */
static inline ph_string ph_outline_utf8(const ph_outline *outline, uint32_t index)
{
    if (ph_outline_tag(outline, index) != CONSTANT_UTF8)
        return (ph_string){0};
    const uint8_t *constant = ph_outline_constant(outline, index);
    return (ph_string){(const char *)constant + 2, ph_u2(constant)};
}

#endif
