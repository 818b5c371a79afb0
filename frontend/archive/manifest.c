#include "manifest.h"

#include "slices.h"

#include <ctype.h>
#include <limits.h>
#include <phial/text.h>
#include <stdlib.h>

/* With the space after the colon, and any at the end. */
static ph_string raw_attribute(ph_string manifest, const char *name, ph_arena *arena)
{
    ph_text value = {arena};
    bool is_wanted = false;
    ph_take_prefix(&manifest, "\xEF\xBB\xBF");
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
    return ph_text_string(&value);
}

ph_string ph_main_attribute(ph_string manifest, const char *name, ph_arena *arena)
{
    return ph_trim(raw_attribute(manifest, name, arena));
}

/* The JVM ignores a last line that has no end. What decides which classes are loaded must do the same. */
static ph_string whole_lines(ph_string manifest)
{
    while (manifest.length && manifest.chars[manifest.length - 1] != '\n' &&
           manifest.chars[manifest.length - 1] != '\r')
        manifest.length--;
    return manifest;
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
    /* The JVM first searches for the line in one piece. */
    return ph_is_ignoring_case(raw_attribute(whole_lines(manifest), "Multi-Release", scratch), " true") &&
           strcasestr(ph_copy_string(scratch, manifest), "Multi-Release: true");
}

/* The path of a URL, or NULL in `chars` if it names nothing on this machine. */
static ph_string local_path(ph_string url)
{
    url = ph_take_field(&url, '#');
    ph_string rest = url;
    ph_string scheme = ph_take_field(&rest, ':');
    if (scheme.length < url.length && !memchr(scheme.chars, '/', scheme.length)) {
        if (!ph_is_ignoring_case(scheme, "file"))
            return (ph_string){0};
        url = rest;
    }
    if (!ph_take_prefix(&url, "//"))
        return url;
    rest = url;
    ph_string host = ph_take_field(&rest, '/');
    bool is_local = !host.length || ph_is_ignoring_case(host, "localhost");
    return is_local ? (ph_string){url.chars + host.length, url.length - host.length} : (ph_string){0};
}

/* A URL loses "a/.." whether or not that folder exists. One that ends with a dot segment names a folder. */
static ph_string without_dot_segments(ph_string url, ph_arena *arena)
{
    ph_text path = {arena};
    bool names_folder = false;
    uint32_t depth = 0;
    if (ph_take_prefix(&url, "/"))
        ph_put_char(&path, '/');
    for (bool ends_with_slash = ph_has_extension(url, "/"); url.length;) {
        ph_string segment = ph_take_field(&url, '/');
        bool is_up = ph_string_is(segment, "..");
        names_folder = ends_with_slash || is_up || ph_string_is(segment, ".");
        if (is_up && depth) {
            depth--;
            path.length -= ph_last_segment((ph_string){path.chars, path.length - 1}).length + 1;
        } else if (segment.length && !ph_string_is(segment, ".")) {
            depth += !is_up;
            ph_put_bytes(&path, segment.chars, segment.length);
            ph_put_char(&path, '/');
        }
    }
    path.length -= !names_folder && path.length > 1;
    return path.length ? ph_text_string(&path) : ph_string_of("./");
}

static const char *decode_url(ph_string url, ph_arena *arena)
{
    ph_text path = {arena};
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

void ph_list_manifest_class_path(ph_string manifest, const char *jar, bool follows_link, ph_arena *arena,
                                 ph_paths *paths)
{
    ph_string value = ph_main_attribute(whole_lines(manifest), "Class-Path", arena);
    if (!value.length)
        return;
    struct stat status;
    char resolved[PATH_MAX];
    if (follows_link && lstat(jar, &status) == 0 && S_ISLNK(status.st_mode) && realpath(jar, resolved))
        jar = resolved;
    const char *folder = ph_folder_of(arena, jar);
    char *urls = ph_copy_string(arena, value);
    for (const char *word; (word = strtok_r(urls, " \t\f", &urls));) {
        ph_string url = local_path(ph_string_of(word));
        if (!url.length)
            continue;
        const char *path = decode_url(without_dot_segments(url, arena), arena);
        ph_push(arena, paths, path[0] == '/' ? path : ph_join_path(arena, folder, path));
    }
}
