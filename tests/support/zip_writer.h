/* Writes zip archives in memory, also in forms that no tool would write. */
#ifndef PHIAL_TESTS_SUPPORT_ZIP_WRITER_H
#define PHIAL_TESTS_SUPPORT_ZIP_WRITER_H

#include <phial/text.h>

/* Start with `zip_writer zip = zip_begin(arena)`. The options apply to what is written after they are set. */
typedef struct zip_writer {
    ph_text body, directory;
    size_t count;
    size_t origin; /* offsets count from here; see zip_prefix */
    bool is_stored, is_zip64, has_descriptors;
    ph_string comment;
} zip_writer;

/* What the central directory says of an entry. A test may change it before zip_list. */
typedef struct zip_record {
    uint64_t size, compressed_size, offset;
    uint32_t crc;
    uint16_t flags, method;
} zip_record;

zip_writer zip_begin(ph_arena *arena);

/* Puts text before the first entry, as a launch script is. Adjusted offsets count it. */
void zip_prefix(zip_writer *zip, ph_string prefix, bool adjusts_offsets);

/* zip_add is zip_write, which writes the data, and then zip_list, which enters it in the directory. */
void zip_add(zip_writer *zip, const char *name, ph_bytes content);
zip_record zip_write(zip_writer *zip, const char *name, ph_bytes content);
void zip_list(zip_writer *zip, const char *name, zip_record record);

/* The whole archive, owned by the arena. Without zip64, the count of entries wraps at 65,536. */
ph_bytes zip_end(zip_writer *zip);

/* An archive of one deflated entry. */
ph_bytes zip_of(ph_arena *arena, const char *name, ph_bytes content);

#endif
