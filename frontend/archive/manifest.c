#include "manifest.h"

#include "slices.h"

#include <ctype.h>
#include <phial/text.h>
#include <stdlib.h>

ph_string ph_main_attribute(ph_string manifest, const char *name, ph_arena *arena)
{
    ph_text value = {arena};
    bool is_wanted = false;
    while (manifest.length) {
        ph_string line = ph_take_line(&manifest);
        if (!line.length)
            break;
        if (!ph_take_prefix(&line, " ")) {
            is_wanted = ph_is_ignoring_case(ph_take_field(&line, ':'), name);
            value.length = is_wanted ? 0 : value.length;
        }
        if (is_wanted)
            ph_put_bytes(&value, line.chars, line.length);
    }
    return ph_trim(ph_text_string(&value));
}

ph_string ph_internal_name(ph_string name, ph_arena *arena)
{
    char *copy = ph_copy_string(arena, name);
    for (char *dot = copy; (dot = strchr(dot, '.'));)
        *dot = '/';
    return ph_string_of(ph_to_modified_utf8(arena, ph_string_of(copy)));
}

bool ph_is_multi_release(ph_string manifest, ph_arena *scratch)
{
    return ph_is_ignoring_case(ph_main_attribute(manifest, "Multi-Release", scratch), "true");
}

static const char *decode_url(ph_string url, ph_arena *arena)
{
    ph_text path = {arena};
    ph_take_prefix(&url, "file:");
    for (size_t i = 0; i < url.length; i++) {
        const char *at = url.chars + i;
        if (*at == '%' && i + 2 < url.length && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            ph_put_char(&path, (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16));
            i += 2;
        } else {
            ph_put_char(&path, *at);
        }
    }
    return ph_text_chars(&path);
}

void ph_list_manifest_class_path(ph_string manifest, const char *jar, ph_arena *arena, ph_paths *paths)
{
    const char *folder = ph_folder_of(arena, jar);
    for (ph_string urls = ph_main_attribute(manifest, "Class-Path", arena); urls.length;) {
        ph_string url = ph_take_field(&urls, ' ');
        if (!url.length)
            continue;
        const char *path = decode_url(url, arena);
        ph_push(arena, paths, path[0] == '/' ? path : ph_join_path(arena, folder, path));
    }
}
