#include "sources.h"
#include "command.h"
#include "messages.h"
#include "protection.h"

#include <phial/files.h>
#include <sys/stat.h>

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
    if (path)
        protect_file(path);
    return path ? relative_to_here(path, arena) : source;
}

static PH_VECTOR(ph_text_archive *) archives;

static void open_archive(const char *path, bool was_named)
{
    struct stat file;
    ph_error error;
    if (stat(path, &file) == 0 ? S_ISDIR(file.st_mode) : !was_named)
        return;
    protect_file(path);
    ph_text_archive *archive = ph_text_archive_open(path, &settings.arena, &error);
    if (archive)
        ph_push(&settings.arena, &archives, archive);
    else
        warn("sources %s: %s", path, error.cause);
}

void open_sources(const char *jdk)
{
    char *entries =
        ph_copy_string(&settings.arena, ph_string_of(settings.source_path ? settings.source_path : ""));
    for (const char *entry; (entry = strtok_r(entries, ":", &entries));)
        open_archive(entry, true);
    ph_each(input, &settings.operands) {
        const char *dot = strrchr(*input, '.');
        if (dot && strcmp(dot, ".jar") == 0)
            open_archive(ph_format(&settings.arena, "%.*s-sources.jar", (int)(dot - *input), *input), false);
    }
    if (jdk) {
        open_archive(ph_format(&settings.arena, "%s/lib/src.zip", jdk), false);
        open_archive(ph_format(&settings.arena, "%s/src.zip", jdk), false);
    }
}

static bool is_source_file(const char *path)
{
    static const char *const endings[] = {".java", ".kt", ".scala", ".groovy", ".clj"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < PH_COUNT(endings); i++)
        if (strcmp(dot, endings[i]) == 0)
            return true;
    return false;
}

/* Given a source path, nothing is taken from the working folder. */
static const char *file_to_show(const char *source, ph_arena *arena)
{
    if (!settings.source_path)
        return locate_source(source, arena);
    const char *path = found_under(settings.source_path, source, arena);
    return path ? path : input_for_source(source);
}

/* The name comes from a class file, and a link from the project under study. Neither must bring any other
 * file of the user's into a page. */
bool read_source(const char *source, ph_arena *arena, ph_string *text)
{
    if (!is_source_file(source) || source[0] == '/' || strstr(source, "../"))
        return false;
    const char *path = file_to_show(source, arena);
    char resolved[PATH_MAX];
    if (path && realpath(path, resolved) && is_source_file(resolved) &&
        ph_read_text_file(path, arena, text, NULL)) {
        protect_file(path);
        return true;
    }
    ph_each(archive, &archives)
        if (ph_read_archived_text(*archive, source, arena, text))
            return true;
    return false;
}

ph_string read_line(source_reader *source, uint32_t wanted)
{
    ph_string line = {0};
    for (; source->line <= wanted; source->line++) {
        if (!source->rest.length)
            return source->rest;
        line = (ph_string){source->rest.chars};
        while (line.length < source->rest.length && line.chars[line.length] != '\n' &&
               line.chars[line.length] != '\r')
            line.length++;
        size_t taken = PH_MIN(line.length + 1, source->rest.length);
        taken += taken < source->rest.length && line.chars[taken - 1] == '\r' && line.chars[taken] == '\n';
        source->rest = (ph_string){line.chars + taken, source->rest.length - taken};
    }
    return line;
}

ph_string read_trimmed_line(source_reader *source, uint32_t wanted)
{
    ph_string line = read_line(source, wanted);
    while (line.length && (*line.chars == ' ' || *line.chars == '\t'))
        line = (ph_string){line.chars + 1, line.length - 1};
    return line;
}
