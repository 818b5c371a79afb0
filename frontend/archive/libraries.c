/* Java's class path syntax: entries between colons, wildcards, and the Class-Path of manifests. */
#include "opener.h"
#include "slices.h"

#include <errno.h>

/* As in the JVM, what a manifest names comes right after its jar, and is passed over if it is missing. */
static void open_with_references(ph_opener *opener, const char *library, ph_map *visited)
{
    struct stat status;
    if (stat(library, &status) != 0) {
        ph_refuse(opener, library, strerror(errno));
        return;
    }
    ph_paths pending = {0};
    ph_push(&opener->scratch, &pending, library);
    while (pending.count) {
        const char *path = ph_pop(&pending);
        if (stat(path, &status) != 0 || !ph_is_first_visit(&opener->scratch, visited, &status))
            continue;
        if (path != library && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
            continue;
        opener->position++;
        ph_open_path(opener, path);
        while (opener->referenced.count)
            ph_push(&opener->scratch, &pending, ph_pop(&opener->referenced));
    }
}

void ph_open_libraries(ph_opener *opener, const char *class_path)
{
    ph_map visited = {0};
    for (ph_string rest = ph_string_of(class_path); rest.length;) {
        ph_string element = ph_take_field(&rest, ':');
        const char *library = element.length ? ph_copy_string(&opener->scratch, element) : ".";
        ph_paths paths = {0};
        if (!ph_string_is(ph_last_segment(element), "*"))
            ph_push(&opener->scratch, &paths, library);
        else if (!ph_list_jars(opener, ph_folder_of(&opener->scratch, library), &paths))
            ph_refuse(opener, library, strerror(errno));
        ph_each(path, &paths)
            open_with_references(opener, *path, &visited);
    }
}
