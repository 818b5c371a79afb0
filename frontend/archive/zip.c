/* Offsets within records are those of PKWARE's APPNOTE, section 4.3. */
#include "zip.h"

#include "bounds.h"
#include "inflate.h"
#include "slices.h"

#include <libdeflate.h>

#define LOCAL_MAGIC "PK\3\4"
#define RECORD_MAGIC "PK\1\2"
#define END_MAGIC "PK\5\6"
#define END64_MAGIC "PK\6\6"
#define LOCATOR_MAGIC "PK\6\7"

enum { LOCAL_SIZE = 30, RECORD_SIZE = 46, END_SIZE = 22, END64_SIZE = 56, LOCATOR_SIZE = 20 };
enum { ZIP64_FIELD = 1, FLAG_ENCRYPTED = 1, LONG_LOCAL_HEADER = 1024 };

static uint16_t u16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static uint32_t u32(const uint8_t *at)
{
    return u16(at) | (uint32_t)u16(at + 2) << 16;
}

static uint64_t u64(const uint8_t *at)
{
    return u32(at) | (uint64_t)u32(at + 4) << 32;
}

/* The position of the zip64 end record that belongs to the end record at `end`, or else `end`. */
static size_t find_end64(ph_bytes bytes, size_t end)
{
    if (end < END64_SIZE + LOCATOR_SIZE || !ph_has_magic(bytes, end - LOCATOR_SIZE, LOCATOR_MAGIC))
        return end;
    size_t adjacent = end - LOCATOR_SIZE - END64_SIZE;
    if (ph_has_magic(bytes, adjacent, END64_MAGIC))
        return adjacent;
    uint64_t stated = u64(bytes.data + end - LOCATOR_SIZE + 8);
    return stated < adjacent && ph_has_magic(bytes, stated, END64_MAGIC) ? stated : end;
}

/* Where the data starts after a local header that lies within `bytes`. */
static uint64_t skip_local_header(ph_bytes bytes, uint64_t header)
{
    return header + LOCAL_SIZE + u16(bytes.data + header + 26) + u16(bytes.data + header + 28);
}

/* When an archive is truncated, a jar that is stored in it must not pass for the whole. It gives itself away
 * by the record after it or the local header before it. */
static bool is_stored_in_another(ph_bytes bytes, uint64_t start, uint64_t end)
{
    if (ph_has_magic(bytes, end, "PK"))
        return true;
    for (size_t back = LOCAL_SIZE; start <= bytes.size && back <= PH_MIN(start, LONG_LOCAL_HEADER); back++)
        if (ph_has_magic(bytes, start - back, LOCAL_MAGIC) && skip_local_header(bytes, start - back) == start)
            return true;
    return false;
}

/* Takes the end record at `end` if a directory lies before it. Its count of entries may have wrapped. */
static void try_end_record(ph_zip *zip, size_t end)
{
    ph_bytes bytes = zip->bytes;
    size_t end64 = find_end64(bytes, end);
    uint64_t size = end64 == end ? u32(bytes.data + end + 12) : u64(bytes.data + end64 + 40);
    uint64_t offset = end64 == end ? u32(bytes.data + end + 16) : u64(bytes.data + end64 + 48);
    if (size > end64 || (size ? !ph_has_magic(bytes, end64 - size, RECORD_MAGIC) : offset > end64))
        return;
    uint64_t shift = end64 - size - offset;
    if (is_stored_in_another(bytes, shift, end + END_SIZE + u16(bytes.data + end + 20)))
        return;
    zip->directory = (ph_bytes){bytes.data + end64 - size, size};
    zip->shift = shift;
}

/* A comment may look like the end of an empty archive, so the search goes on past one. */
static bool find_directory(ph_zip *zip)
{
    size_t size = zip->bytes.size;
    for (size_t back = END_SIZE; back <= PH_MIN(size, END_SIZE + UINT16_MAX) && !zip->directory.size; back++)
        if (ph_has_magic(zip->bytes, size - back, END_MAGIC))
            try_end_record(zip, size - back);
    return zip->directory.size || (zip->directory.data && !ph_has_magic(zip->bytes, 0, LOCAL_MAGIC));
}

static size_t record_size(const uint8_t *record)
{
    return (size_t)RECORD_SIZE + u16(record + 28) + u16(record + 30) + u16(record + 32);
}

static bool explain_missing_directory(ph_bytes bytes, ph_error *error)
{
    if (bytes.size == 0)
        return ph_set_error(error, "the file is empty");
    if (ph_has_magic(bytes, 0, "\x1F\x8B"))
        return ph_set_error(error, "the file is compressed with gzip; unpack it first");
    if (ph_has_magic(bytes, 0, "PK") || memmem(bytes.data, PH_MIN(bytes.size, MIB), LOCAL_MAGIC, 4))
        return ph_set_error(error, "the archive is truncated or damaged: it has no central directory");
    return ph_set_error(error, "not a class file, zip archive or modules image");
}

bool ph_zip_open(ph_bytes bytes, ph_zip *zip, ph_error *error)
{
    *zip = (ph_zip){bytes};
    if (!find_directory(zip))
        return explain_missing_directory(bytes, error);
    ph_bytes directory = zip->directory;
    for (size_t at = 0; at < directory.size; at += record_size(directory.data + at), zip->count++)
        if (!ph_is_within(directory, at, RECORD_SIZE) || !ph_has_magic(directory, at, RECORD_MAGIC) ||
            !ph_is_within(directory, at, record_size(directory.data + at)))
            return ph_set_error(error, "the central directory is damaged at entry %zu", zip->count + 1);
    return true;
}

const ph_zip_record *ph_zip_next(const ph_zip *zip, const ph_zip_record *previous)
{
    const uint8_t *at = (const uint8_t *)previous;
    at = at ? at + record_size(at) : zip->directory.data;
    return at < zip->directory.data + zip->directory.size ? (const ph_zip_record *)at : NULL;
}

ph_string ph_zip_name(const ph_zip_record *record)
{
    return (ph_string){(const char *)record + RECORD_SIZE, u16((const uint8_t *)record + 28)};
}

static ph_bytes find_zip64_field(const uint8_t *record)
{
    ph_bytes extra = {record + RECORD_SIZE + u16(record + 28), u16(record + 30)};
    for (size_t at = 0; ph_is_within(extra, at, 4); at += 4 + (size_t)u16(extra.data + at + 2))
        if (u16(extra.data + at) == ZIP64_FIELD)
            return (ph_bytes){extra.data + at + 4, PH_MIN(u16(extra.data + at + 2), extra.size - at - 4)};
    return (ph_bytes){0};
}

/* The zip64 field holds, in order, just those numbers that did not fit. */
static uint64_t widen(uint32_t number, ph_bytes *field)
{
    if (number != UINT32_MAX || field->size < 8)
        return number;
    *field = (ph_bytes){field->data + 8, field->size - 8};
    return u64(field->data - 8);
}

ph_zip_entry ph_zip_describe(const ph_zip_record *record)
{
    const uint8_t *at = (const uint8_t *)record;
    ph_bytes field = find_zip64_field(at);
    ph_zip_entry entry = {.flags = u16(at + 8), .method = u16(at + 10), .crc = u32(at + 16)};
    entry.size = widen(u32(at + 24), &field);
    entry.compressed_size = widen(u32(at + 20), &field);
    entry.offset = widen(u32(at + 42), &field);
    return entry;
}

uint16_t ph_zip_mode(const ph_zip_record *record)
{
    const uint8_t *at = (const uint8_t *)record;
    return at[5] == ZIP_MADE_ON_UNIX ? u16(at + 40) : 0;
}

ph_bytes ph_zip_preamble(const ph_zip *zip)
{
    uint64_t first = (uint64_t)(zip->directory.data - zip->bytes.data);
    for (const ph_zip_record *record = NULL; (record = ph_zip_next(zip, record));) {
        uint64_t header = ph_zip_describe(record).offset + zip->shift;
        first = PH_MIN(first, header);
    }
    /* An entry that the directory no longer lists is no preamble. */
    return (ph_bytes){zip->bytes.data, ph_has_magic(zip->bytes, 0, "PK") ? 0 : first};
}

static bool find_data(const ph_zip *zip, const ph_zip_entry *entry, ph_bytes *data, ph_error *error)
{
    uint64_t header = entry->offset + zip->shift;
    if (!ph_is_within(zip->bytes, header, LOCAL_SIZE) || !ph_has_magic(zip->bytes, header, LOCAL_MAGIC))
        return ph_set_error(error, "the entry is not where the central directory says");
    uint64_t start = skip_local_header(zip->bytes, header);
    if (!ph_is_within(zip->bytes, start, entry->compressed_size))
        return ph_set_error(error, "the entry runs past the end of the archive");
    *data = (ph_bytes){zip->bytes.data + start, entry->compressed_size};
    return true;
}

bool ph_zip_read(const ph_zip *zip, const ph_zip_record *record, size_t max_size, ph_arena *arena,
                 ph_bytes *bytes, ph_error *error)
{
    ph_zip_entry entry = ph_zip_describe(record);
    if (entry.flags & FLAG_ENCRYPTED)
        return ph_set_error(error, "the entry is encrypted");
    if (entry.method != ZIP_STORED && entry.method != ZIP_DEFLATED)
        return ph_set_error(error,
                            "the entry uses compression method %u; like Java, phial reads only stored "
                            "and deflated entries",
                            entry.method);
    if (entry.size > max_size)
        return ph_set_error(error, "larger than the limit of %zu MiB", max_size / MIB);
    if (!find_data(zip, &entry, bytes, error) ||
        (entry.method == ZIP_DEFLATED && !ph_inflate(arena, PH_RAW_DEFLATE, bytes, entry.size, error)))
        return false;
    return libdeflate_crc32(0, bytes->data, bytes->size) == entry.crc ||
           ph_set_error(error, "the entry is corrupt: its CRC does not match");
}
