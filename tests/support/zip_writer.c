#include "zip_writer.h"

#include <libdeflate.h>

enum { VERSION = 45, DEFLATED = 8, FLAG_DESCRIPTOR = 8, ZIP64_FIELD_SIZE = 28 };

static void put(ph_text *text, uint64_t number, int size)
{
    for (int i = 0; i < size; i++)
        ph_put_char(text, (char)(number >> 8 * i));
}

zip_writer zip_begin(ph_arena *arena)
{
    return (zip_writer){.body = {arena}, .directory = {arena}};
}

void zip_prefix(zip_writer *zip, ph_string prefix, bool adjusts_offsets)
{
    ph_put_bytes(&zip->body, prefix.chars, prefix.length);
    zip->origin = adjusts_offsets ? 0 : prefix.length;
}

static ph_bytes deflate(ph_arena *arena, ph_bytes content)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t room = libdeflate_deflate_compress_bound(compressor, content.size);
    uint8_t *data = ph_allocate(arena, room);
    size_t size = libdeflate_deflate_compress(compressor, content.data, content.size, data, room);
    libdeflate_free_compressor(compressor);
    return (ph_bytes){data, size};
}

static void put_kind(ph_text *text, zip_record record)
{
    put(text, VERSION, 2);
    put(text, record.flags, 2);
    put(text, record.method, 2);
    put(text, 0, 4); /* the time */
}

static void put_sizes(ph_text *text, zip_record record)
{
    put(text, record.crc, 4);
    put(text, record.compressed_size, 4);
    put(text, record.size, 4);
}

zip_record zip_write(zip_writer *zip, const char *name, ph_bytes content)
{
    ph_text *body = &zip->body;
    ph_bytes data = zip->is_stored ? content : deflate(body->arena, content);
    zip_record record = {.size = content.size,
                         .compressed_size = data.size,
                         .offset = body->length - zip->origin,
                         .crc = libdeflate_crc32(0, content.data, content.size),
                         .flags = zip->has_descriptors ? FLAG_DESCRIPTOR : 0,
                         .method = zip->is_stored ? 0 : DEFLATED};
    ph_put(body, "PK\3\4");
    put_kind(body, record);
    put_sizes(body, zip->has_descriptors ? (zip_record){0} : record);
    put(body, strlen(name), 2);
    put(body, 4, 2);
    ph_put(body, name);
    put(body, 0xCAFE, 4); /* an extra field that the directory lacks, as the jar tool writes */
    ph_put_bytes(body, (const char *)data.data, data.size);
    if (zip->has_descriptors) {
        ph_put(body, "PK\7\x08");
        put_sizes(body, record);
    }
    return record;
}

void zip_list(zip_writer *zip, const char *name, zip_record record)
{
    ph_text *directory = &zip->directory;
    zip_record narrow = zip->is_zip64 ? (zip_record){UINT32_MAX, UINT32_MAX, UINT32_MAX, record.crc} : record;
    ph_put(directory, "PK\1\2");
    put(directory, VERSION, 2);
    put_kind(directory, record);
    put_sizes(directory, narrow);
    put(directory, strlen(name), 2);
    put(directory, zip->is_zip64 ? ZIP64_FIELD_SIZE : 0, 2);
    put(directory, 0, 4); /* the comment's length and the disk */
    put(directory, 0, 6); /* attributes */
    put(directory, narrow.offset, 4);
    ph_put(directory, name);
    if (zip->is_zip64) {
        put(directory, 1, 2);
        put(directory, ZIP64_FIELD_SIZE - 4, 2);
        put(directory, record.size, 8);
        put(directory, record.compressed_size, 8);
        put(directory, record.offset, 8);
    }
    zip->count++;
}

void zip_add(zip_writer *zip, const char *name, ph_bytes content)
{
    zip_list(zip, name, zip_write(zip, name, content));
}

static void put_zip64_end(zip_writer *zip, size_t directory_offset)
{
    ph_text *body = &zip->body;
    size_t offset = body->length - zip->origin;
    ph_put(body, "PK\6\6");
    put(body, 44, 8); /* the size of the rest */
    put(body, VERSION, 2);
    put(body, VERSION, 2);
    put(body, 0, 8); /* disks */
    put(body, zip->count, 8);
    put(body, zip->count, 8);
    put(body, zip->directory.length, 8);
    put(body, directory_offset, 8);

    ph_put(body, "PK\6\7");
    put(body, 0, 4);
    put(body, offset, 8);
    put(body, 1, 4);
}

ph_bytes zip_end(zip_writer *zip)
{
    ph_text *body = &zip->body;
    size_t offset = body->length - zip->origin;
    ph_put_bytes(body, zip->directory.chars, zip->directory.length);
    if (zip->is_zip64)
        put_zip64_end(zip, offset);
    uint64_t overflow = zip->is_zip64 ? UINT64_MAX : 0;
    ph_put(body, "PK\5\6");
    put(body, 0, 4); /* disks */
    put(body, zip->count | overflow, 2);
    put(body, zip->count | overflow, 2);
    put(body, zip->directory.length | overflow, 4);
    put(body, offset | overflow, 4);
    put(body, zip->comment.length, 2);
    ph_put_bytes(body, zip->comment.chars, zip->comment.length);
    return (ph_bytes){(const uint8_t *)body->chars, body->length};
}

ph_bytes zip_of(ph_arena *arena, const char *name, ph_bytes content)
{
    zip_writer zip = zip_begin(arena);
    zip_add(&zip, name, content);
    return zip_end(&zip);
}
