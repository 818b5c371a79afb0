/* The zip format, read in place. Like java.util.zip.ZipFile, it believes the central directory alone, so data
 * descriptors need no attention. */
#ifndef PHIAL_FRONTEND_ARCHIVE_ZIP_H
#define PHIAL_FRONTEND_ARCHIVE_ZIP_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

/* Every record of `directory` lies wholly within it. */
typedef struct ph_zip {
    ph_bytes bytes, directory;
    uint64_t shift; /* what to add to a stated offset, modulo 2^64 */
    size_t count;
} ph_zip;

/* A record of the central directory, within the archive's bytes. */
typedef struct ph_zip_record ph_zip_record;

/* What a record claims. None of it has been checked. */
typedef struct ph_zip_entry {
    uint64_t size, compressed_size, offset;
    uint32_t crc;
    uint16_t flags, method;
} ph_zip_entry;

enum { ZIP_STORED = 0, ZIP_DEFLATED = 8, ZIP_MADE_ON_UNIX = 3 };

/* Finds and checks the directory. `zip` borrows `bytes`. */
bool ph_zip_open(ph_bytes bytes, ph_zip *zip, ph_error *error);

/* The record after `previous`, the first if that is NULL, or NULL after the last. */
const ph_zip_record *ph_zip_next(const ph_zip *zip, const ph_zip_record *previous);

ph_string ph_zip_name(const ph_zip_record *record);
ph_zip_entry ph_zip_describe(const ph_zip_record *record);

/* The Unix mode of an entry, or 0 if it has none. */
uint16_t ph_zip_mode(const ph_zip_record *record);

/* What stands before the first entry, such as a launch script. */
ph_bytes ph_zip_preamble(const ph_zip *zip);

/* Gives an entry's content, checked against its CRC: in place if it is stored, else in the arena. */
bool ph_zip_read(const ph_zip *zip, const ph_zip_record *record, size_t max_size, ph_arena *arena,
                 ph_bytes *bytes, ph_error *error);

#endif
