/* The records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "zip_writer.h"
#include "zip.h"

#include <libdeflate.h>

enum { LOCAL_SIZE = 30, PACKED_SIZE_AT = 18, NAME_LENGTH_AT = 26, PLAIN_VERSION = 20, ZIP64_VERSION = 45 };
enum { NAME_IS_UTF8 = 1 << 11, FEBRUARY_1980 = 2 << 5 | 1, LEVEL = 6 };

static void put_number(ph_text *out, uint64_t number, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        ph_put_char(out, (char)(number >> 8 * i));
}

static size_t number_at(const char *at, unsigned size)
{
    size_t number = 0;
    while (size-- > 0)
        number = number << 8 | (uint8_t)at[size];
    return number;
}

/* Empty if that saves nothing. */
static ph_bytes deflated(ph_bytes data, ph_arena *arena)
{
    struct libdeflate_compressor *compressor = data.size ? libdeflate_alloc_compressor(LEVEL) : NULL;
    if (!compressor)
        return (ph_bytes){0};
    uint8_t *room = ph_allocate(arena, data.size);
    size_t size = libdeflate_deflate_compress(compressor, data.data, data.size, room, data.size - 1);
    libdeflate_free_compressor(compressor);
    return (ph_bytes){room, size};
}

void ph_pack_entry(ph_text *out, ph_string name, ph_bytes data, bool is_stored)
{
    ph_bytes packed = is_stored ? (ph_bytes){0} : deflated(data, out->arena);
    ph_text_room(out, LOCAL_SIZE + name.length + data.size);
    ph_put(out, "PK\3\4");
    put_number(out, PLAIN_VERSION, 2);
    put_number(out, NAME_IS_UTF8, 2);
    put_number(out, packed.size ? ZIP_DEFLATED : ZIP_STORED, 2);
    put_number(out, FEBRUARY_1980 << 16, 4);
    put_number(out, libdeflate_crc32(0, data.data, data.size), 4);
    packed = packed.size ? packed : data;
    put_number(out, packed.size, 4);
    put_number(out, data.size, 4);
    put_number(out, name.length, 4);
    ph_put_bytes(out, name.chars, name.length);
    ph_put_bytes(out, (const char *)packed.data, packed.size);
}

ph_string ph_take_packed_entry(ph_string *entries, ph_string *name)
{
    *name = (ph_string){entries->chars + LOCAL_SIZE, number_at(entries->chars + NAME_LENGTH_AT, 2)};
    ph_string entry = {entries->chars,
                       LOCAL_SIZE + name->length + number_at(entries->chars + PACKED_SIZE_AT, 4)};
    *entries = (ph_string){entry.chars + entry.length, entries->length - entry.length};
    return entry;
}

void ph_put_directory_record(ph_text *directory, ph_string entry, uint64_t offset, uint16_t mode)
{
    enum { ZIP64_FIELD = 1, FIELD_SIZE = 12 };
    bool is_far = offset >= UINT32_MAX;
    ph_put(directory, "PK\1\2");
    put_number(directory, (mode ? ZIP_MADE_ON_UNIX << 8 : 0) | PLAIN_VERSION, 2);
    ph_put_bytes(directory, entry.chars + 4, NAME_LENGTH_AT + 2 - 4);
    put_number(directory, is_far ? FIELD_SIZE : 0, 4); /* and no comment */
    put_number(directory, (uint64_t)mode << 48, 8);    /* the disk and the file's attributes */
    put_number(directory, PH_MIN(offset, UINT32_MAX), 4);
    ph_put_bytes(directory, entry.chars + LOCAL_SIZE, number_at(entry.chars + NAME_LENGTH_AT, 2));
    if (is_far) {
        put_number(directory, 8 << 16 | ZIP64_FIELD, 4);
        put_number(directory, offset, 8);
    }
}

static void put_zip64_end(ph_text *directory, uint64_t count, uint64_t offset)
{
    enum { REST_OF_RECORD = 44 };
    uint64_t size = directory->length;
    ph_put(directory, "PK\6\6");
    put_number(directory, REST_OF_RECORD, 8);
    put_number(directory, ZIP64_VERSION << 16 | ZIP64_VERSION, 4);
    put_number(directory, 0, 8);
    put_number(directory, count, 8);
    put_number(directory, count, 8);
    put_number(directory, size, 8);
    put_number(directory, offset, 8);
    ph_put(directory, "PK\6\7");
    put_number(directory, 0, 4);
    put_number(directory, offset + size, 8);
    put_number(directory, 1, 4);
}

void ph_end_directory(ph_text *directory, uint64_t count, uint64_t offset, const char *comment)
{
    uint64_t size = directory->length;
    if (count >= UINT16_MAX || offset + size >= UINT32_MAX)
        put_zip64_end(directory, count, offset);
    ph_put(directory, "PK\5\6");
    put_number(directory, 0, 4);
    put_number(directory, PH_MIN(count, UINT16_MAX), 2);
    put_number(directory, PH_MIN(count, UINT16_MAX), 2);
    put_number(directory, PH_MIN(size, UINT32_MAX), 4);
    put_number(directory, PH_MIN(offset, UINT32_MAX), 4);
    put_number(directory, strlen(comment), 2);
    ph_put(directory, comment);
}
