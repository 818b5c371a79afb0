/* Text files as editors save them. */
#ifndef PHIAL_FRONTEND_ARCHIVE_ENCODING_H
#define PHIAL_FRONTEND_ARCHIVE_ENCODING_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

bool ph_has_byte_order_mark(ph_bytes bytes);

/* Gives the text in UTF-8 without its byte order mark, in place or in the arena. */
bool ph_decode_text(ph_bytes bytes, ph_arena *arena, ph_string *text, ph_error *error);

#endif
