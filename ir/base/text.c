#include <phial/text.h>
#include <stdio.h>

void ph_text_grow(ph_text *text, size_t extra)
{
    text->capacity = PH_MAX(PH_MAX(text->length + extra + 1, text->capacity * 2), 64);
    char *grown = ph_allocate(text->arena, text->capacity);
    if (text->length)
        memcpy(grown, text->chars, text->length);
    text->chars = grown;
}

void ph_put_vformat(ph_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = ph_text_room(text, 0);
    size_t room = text->capacity - text->length;
    size_t length = (size_t)vsnprintf(end, room, format, arguments);
    if (length >= room)
        vsnprintf(ph_text_room(text, length), length + 1, format, again);
    va_end(again);
    text->length += length;
}

void ph_put_format(ph_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(text, format, arguments);
    va_end(arguments);
}

const char *ph_format(ph_arena *arena, const char *format, ...)
{
    ph_text text = {arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    return ph_text_chars(&text);
}

bool ph_is_listed(const char *name, const char *const *list)
{
    for (; *list; list++) {
        size_t i = 0;
        while (name[i] && (*list)[i] == name[i] && name[i] != '*')
            i++;
        if ((*list)[i] == '*' || (*list)[i] == name[i])
            return true;
    }
    return false;
}
