/* Taking strings and binary records apart. */
#ifndef PHIAL_FRONTEND_ARCHIVE_SLICES_H
#define PHIAL_FRONTEND_ARCHIVE_SLICES_H

#include <phial/base.h>
#include <strings.h>

/* Whether `size` bytes at `offset` lie within `bytes`, whatever the two numbers are. */
static inline bool ph_is_within(ph_bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* Whether `magic`, which holds no NUL, stands at `offset`. */
static inline bool ph_has_magic(ph_bytes bytes, uint64_t offset, const char *magic)
{
    return ph_is_within(bytes, offset, strlen(magic)) &&
           memcmp(bytes.data + offset, magic, strlen(magic)) == 0;
}

static inline ph_string ph_bytes_as_string(ph_bytes bytes)
{
    return (ph_string){(const char *)bytes.data, bytes.size};
}

static inline bool ph_is_ignoring_case(ph_string string, const char *chars)
{
    return string.length == strlen(chars) && strncasecmp(string.chars, chars, string.length) == 0;
}

/* Whether `path` ends with `extension`, in any letter case. */
static inline bool ph_has_extension(ph_string path, const char *extension)
{
    size_t length = strlen(extension);
    return path.length >= length && strncasecmp(path.chars + path.length - length, extension, length) == 0;
}

/* These remove the prefix or suffix if it is there, and return whether it was. */
static inline bool ph_take_prefix(ph_string *string, const char *prefix)
{
    size_t length = strlen(prefix);
    if (string->length < length || memcmp(string->chars, prefix, length) != 0)
        return false;
    *string = (ph_string){string->chars + length, string->length - length};
    return true;
}

static inline bool ph_take_suffix(ph_string *string, const char *suffix)
{
    size_t length = strlen(suffix);
    if (string->length < length || memcmp(string->chars + string->length - length, suffix, length) != 0)
        return false;
    string->length -= length;
    return true;
}

/* Takes what stands before the first `separator`, or else everything, and drops the separator. */
static inline ph_string ph_take_field(ph_string *string, char separator)
{
    const char *end = memchr(string->chars, separator, string->length);
    ph_string field = {string->chars, end ? (size_t)(end - string->chars) : string->length};
    size_t taken = field.length + (end != NULL);
    *string = (ph_string){string->chars + taken, string->length - taken};
    return field;
}

/* Takes a line that ends with LF, CRLF, CR or the string. */
static inline ph_string ph_take_line(ph_string *string)
{
    ph_string line = {string->chars, 0};
    while (line.length < string->length && line.chars[line.length] != '\r' && line.chars[line.length] != '\n')
        line.length++;
    *string = (ph_string){string->chars + line.length, string->length - line.length};
    ph_take_prefix(string, "\r");
    ph_take_prefix(string, "\n");
    return line;
}

/* Without the spaces and tabs at both ends. */
static inline ph_string ph_trim(ph_string string)
{
    while (ph_take_prefix(&string, " ") || ph_take_prefix(&string, "\t") || ph_take_suffix(&string, " ") ||
           ph_take_suffix(&string, "\t"))
        continue;
    return string;
}

#endif
