#include "encoding.h"
#include "file.h"

#include "slices.h"

#include <iconv.h>
#include <phial/files.h>

#define UTF8_MARK "\xEF\xBB\xBF"

static bool is_utf16(ph_bytes bytes)
{
    return ph_has_magic(bytes, 0, "\xFF\xFE") || ph_has_magic(bytes, 0, "\xFE\xFF");
}

bool ph_has_byte_order_mark(ph_bytes bytes)
{
    return is_utf16(bytes) || ph_has_magic(bytes, 0, UTF8_MARK);
}

static bool decode_utf16(ph_bytes bytes, ph_arena *arena, ph_string *text, ph_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return ph_set_error(error, "the text is in UTF-16, which this system cannot convert");
    size_t room = bytes.size * 2;
    char *start = ph_allocate(arena, room);
    char *end = start;
    char *rest = (char *)bytes.data;
    bool ok = iconv(converter, &rest, &bytes.size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (ph_string){start, (size_t)(end - start)};
    return ok || ph_set_error(error, "the text begins as UTF-16 but is not");
}

bool ph_decode_text(ph_bytes bytes, ph_arena *arena, ph_string *text, ph_error *error)
{
    if (is_utf16(bytes))
        return decode_utf16(bytes, arena, text, error);
    *text = ph_bytes_as_string(bytes);
    ph_take_prefix(text, UTF8_MARK);
    return true;
}

bool ph_read_text_file(const char *path, ph_arena *arena, ph_string *text, ph_error *error)
{
    ph_bytes bytes;
    if (!ph_read_file(arena, path, &bytes, error) || !ph_decode_text(bytes, arena, text, error))
        return false;
    text->chars = ph_copy_string(arena, *text);
    return true;
}
