#include "inflate.h"

#include <libdeflate.h>

bool ph_inflate(ph_arena *arena, ph_wrapping wrapping, ph_bytes *bytes, size_t size, ph_error *error)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return ph_set_error(error, "out of memory");
    uint8_t *data = ph_allocate(arena, size);
    enum libdeflate_result result =
        wrapping == PH_ZLIB
            ? libdeflate_zlib_decompress(decompressor, bytes->data, bytes->size, data, size, NULL)
            : libdeflate_deflate_decompress(decompressor, bytes->data, bytes->size, data, size, NULL);
    libdeflate_free_decompressor(decompressor);
    if (result == LIBDEFLATE_BAD_DATA)
        return ph_set_error(error, "the compressed data is corrupt");
    if (result != LIBDEFLATE_SUCCESS)
        return ph_set_error(error, "the data does not inflate to its stated size of %zu bytes", size);
    *bytes = (ph_bytes){data, size};
    return true;
}
