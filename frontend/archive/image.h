/* The format of a JDK's lib/modules, read in place: a perfect hash table of resources, each in a slot. */
#ifndef PHIAL_FRONTEND_ARCHIVE_IMAGE_H
#define PHIAL_FRONTEND_ARCHIVE_IMAGE_H

#include <phial/diagnostics.h>
#include <phial/text.h>

/* The tables lie within the image, and `strings` ends with a NUL. Nothing in them has been checked. */
typedef struct ph_image {
    bool is_big_endian;
    uint32_t slot_count;
    const uint8_t *redirects, *offsets;
    ph_bytes locations, strings, data;
} ph_image;

/* Its name is /module/parent/base.extension. The strings lie within the image; a missing one is "". */
typedef struct ph_image_file {
    const char *module, *parent, *base, *extension;
    uint64_t offset, compressed_size, size;
} ph_image_file;

#define PH_NO_SLOT UINT32_MAX

bool ph_is_image(ph_bytes bytes);

/* Checks the header. `image` borrows `bytes`. */
bool ph_image_open(ph_bytes bytes, ph_image *image, ph_error *error);

/* Decodes a slot below `slot_count`. Returns false if it is damaged. */
bool ph_image_resource(const ph_image *image, uint32_t slot, ph_image_file *resource);

void ph_put_resource_name(ph_text *text, const ph_image_file *resource);

/* The slot of a class, or PH_NO_SLOT. If `module` is NULL, any module may hold it. */
uint32_t ph_image_find_class(const ph_image *image, const char *module, ph_string name, ph_arena *scratch);

bool ph_image_has_module(const ph_image *image, const char *module, ph_arena *scratch);

/* Gives the content of a slot: in place unless it is compressed, else in the arena. */
bool ph_image_read(const ph_image *image, uint32_t slot, ph_arena *arena, ph_bytes *bytes, ph_error *error);

#endif
