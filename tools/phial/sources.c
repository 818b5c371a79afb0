#include "sources.h"
#include "command.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char usual_folders[] =
    "src/main/java:src/main/kotlin:src/main/scala:src/main/groovy:src/test/java:src";

static const char *found_under(const char *folders, const char *source, ph_arena *arena)
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        const char *path = ph_format(arena, "%.*s/%s", (int)length, folders, source);
        if (length && access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* An input need not lie in its package's folder, but one that does is the better match. */
const char *input_for_source(const char *source)
{
    const char *namesake = NULL;
    ph_each(input, &settings.operands) {
        if (strcmp(base_name(*input), base_name(source)) != 0)
            continue;
        if (strlen(*input) >= strlen(source) && strcmp(*input + strlen(*input) - strlen(source), source) == 0)
            return *input;
        namesake = namesake ? namesake : *input;
    }
    return namesake;
}

static const char *relative_to_here(const char *path, ph_arena *arena)
{
    char here[PATH_MAX];
    char absolute[PATH_MAX];
    if (!realpath(".", here) || !realpath(path, absolute) || strncmp(absolute, here, strlen(here)) != 0 ||
        absolute[strlen(here)] != '/')
        return path;
    return ph_copy_string(arena, ph_string_of(absolute + strlen(here) + 1));
}

const char *locate_source(const char *source, ph_arena *arena)
{
    const char *path = found_under(settings.source_path, source, arena);
    path = path ? path : input_for_source(source);
    path = path ? path : found_under(usual_folders, source, arena);
    return path ? relative_to_here(path, arena) : source;
}
