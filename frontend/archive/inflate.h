/* Decompression into an arena. */
#ifndef PHIAL_FRONTEND_ARCHIVE_INFLATE_H
#define PHIAL_FRONTEND_ARCHIVE_INFLATE_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

typedef enum ph_wrapping { PH_RAW_DEFLATE, PH_ZLIB } ph_wrapping;

/* Replaces `bytes` with what they inflate to, which must be exactly `size` bytes. The caller bounds `size`.
 */
bool ph_inflate(ph_arena *arena, ph_wrapping wrapping, ph_bytes *bytes, size_t size, ph_error *error);

#endif
