/* Spring Boot's classpath.idx, which keeps the order that the jars had before the application was unpacked.
 * Its lines read `- "BOOT-INF/lib/a.jar"`. */
#include "opener.h"
#include "slices.h"

#include <phial/files.h>
#include <unistd.h>

static bool is_lib_folder(ph_string folder)
{
    return ph_take_suffix(&folder, "BOOT-INF/lib") || ph_take_suffix(&folder, "WEB-INF/lib");
}

static ph_string folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return (ph_string){path, slash ? (size_t)(slash - path) : 0};
}

/* The launcher takes the jars that the index lacks first. */
static void reorder(ph_string index, const char **jars, uint32_t count, ph_arena *arena)
{
    ph_dictionary by_name = {0};
    for (uint32_t i = 0; i < count; i++)
        *ph_dictionary_slot(arena, &by_name, ph_last_segment(ph_string_of(jars[i]))) = (void *)&jars[i];
    ph_paths listed = {0};
    while (index.length) {
        ph_string line = ph_trim(ph_take_line(&index));
        ph_take_prefix(&line, "-");
        line = ph_trim(line);
        ph_take_prefix(&line, "\"");
        ph_take_suffix(&line, "\"");
        const char **jar = (const char **)ph_dictionary_get(&by_name, ph_last_segment(line));
        if (jar && *jar) {
            ph_push(arena, &listed, *jar);
            *jar = NULL;
        }
    }
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++)
        if (jars[i])
            jars[filled++] = jars[i];
    ph_each(jar, &listed)
        jars[filled++] = *jar;
}

void ph_order_by_boot_index(ph_opener *opener, ph_paths *archives)
{
    for (uint32_t start = 0, end = 0; start < archives->count; start = end) {
        ph_string folder = folder_of(archives->items[start]);
        while (++end < archives->count && ph_string_equals(folder_of(archives->items[end]), folder))
            continue;
        if (!is_lib_folder(folder))
            continue;
        const char *file = ph_format(&opener->scratch, "%.*sclasspath.idx",
                                     (int)(folder.length - strlen("lib")), folder.chars);
        ph_string index;
        ph_error error;
        if (ph_read_text_file(file, &opener->scratch, &index, &error))
            reorder(index, archives->items + start, end - start, &opener->scratch);
        else if (access(file, F_OK) == 0)
            ph_refuse(opener, file, error.cause);
    }
}
