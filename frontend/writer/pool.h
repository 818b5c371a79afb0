/* A constant pool that is being written, and the big-endian numbers of which a class file is made. */
#ifndef PHIAL_FRONTEND_WRITER_POOL_H
#define PHIAL_FRONTEND_WRITER_POOL_H

#include "classfile/file.h"
#include <phial/map.h>

static inline void ph_put_u1(ph_text *out, uint32_t number)
{
    ph_put_char(out, (char)number);
}

static inline void ph_patch_u2(ph_text *out, size_t at, size_t number)
{
    out->chars[at] = (char)(number >> 8);
    out->chars[at + 1] = (char)number;
}

static inline void ph_patch_u4(ph_text *out, size_t at, size_t number)
{
    ph_patch_u2(out, at, number >> 16);
    ph_patch_u2(out, at + 2, number);
}

static inline void ph_put_u2(ph_text *out, size_t number)
{
    ph_text_room(out, 2);
    ph_patch_u2(out, out->length, number);
    out->length += 2;
}

static inline void ph_put_u4(ph_text *out, size_t number)
{
    ph_put_u2(out, number >> 16);
    ph_put_u2(out, number);
}

static inline void ph_put_range(ph_text *out, const uint8_t *start, const uint8_t *end)
{
    ph_put_bytes(out, (const char *)start, (size_t)(end - start));
}

/* The entries of an old class file, if there is one, and after them those that were asked for and are new. */
typedef struct ph_pool_writer {
    ph_arena *arena;
    const ph_class_file *file;
    uint32_t count, bootstrap_count;
    ph_text entries, bootstraps; /* the new ones */
    ph_dictionary indices, rows; /* by the bytes of an entry, and of a row of BootstrapMethods */
    ph_map known;                /* indices by type, and by dynamic constant of the old file */
    ph_text key, name;           /* buffers */
    bool has_overflowed;         /* something did not fit, and got the index 0 */
} ph_pool_writer;

void ph_pool_writer_init(ph_pool_writer *pool, const ph_class_file *file, ph_arena *arena);

/* These give the index of an entry, which they add if it is missing. */
uint32_t ph_utf8_entry(ph_pool_writer *pool, ph_string text);
uint32_t ph_descriptor_entry(ph_pool_writer *pool, const ph_type *type);
uint32_t ph_class_entry(ph_pool_writer *pool, const ph_type *type);
uint32_t ph_field_entry(ph_pool_writer *pool, const ph_field_ref *field);
uint32_t ph_method_entry(ph_pool_writer *pool, const ph_method_ref *method);
uint32_t ph_dynamic_entry(ph_pool_writer *pool, const ph_dynamic *dynamic);
uint32_t ph_constant_entry(ph_pool_writer *pool, ph_constant constant);

/* Appends the pool with its count. */
void ph_put_pool(ph_text *out, const ph_pool_writer *pool);

/* Appends the contents of BootstrapMethods. */
void ph_put_bootstraps(ph_text *out, const ph_pool_writer *pool);

/* Appends an attribute's name and room for its length. ph_end_attribute takes the result. */
size_t ph_begin_attribute(ph_text *out, ph_pool_writer *pool, const char *name);

static inline void ph_end_attribute(ph_text *out, size_t start)
{
    ph_patch_u4(out, start - 4, out->length - start);
}

#endif
