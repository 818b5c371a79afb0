#include "sources.h"
#include "command.h"
#include "messages.h"
#include "protection.h"

#include <phial/files.h>
#include <phial/pass.h>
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

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *after_blanks_and_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (begins_with(at, "//"))
            at += strcspn(at, "\r\n");
        else if (begins_with(at, "/*") && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

/* Whether the Java file declares the package that a/B.java stands for. */
static bool declares_package_of(const char *path, const char *source)
{
    ph_arena scratch = {0};
    ph_string text = ph_string_of("");
    ph_read_text_file(path, &scratch, &text, NULL);
    ph_text folders = {&scratch};
    const char *at = after_blanks_and_comments(ph_copy_string(&scratch, text));
    if (begins_with(at, "package")) {
        for (at += strlen("package"); *(at = after_blanks_and_comments(at)) && *at != ';'; at++)
            ph_put_char(&folders, (char)(*at == '.' ? '/' : *at));
        ph_put_char(&folders, '/');
    }
    ph_put(&folders, base_name(source));
    bool is_declared = strcmp(ph_text_chars(&folders), source) == 0;
    ph_arena_free(&scratch);
    return is_declared;
}

/* An input need not lie in its package's folder, so only its text tells it from another of its name. */
const char *input_for_source(const char *source)
{
    const char *found = NULL;
    ph_each(input, &settings.operands)
        if (strcmp(base_name(*input), base_name(source)) == 0 &&
            (!found || declares_package_of(*input, source)))
            found = *input;
    return found;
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

typedef struct source_archive {
    ph_text_archive *files;
    const char *origin; /* how the location of each class that it serves begins; NULL if the user named it */
} source_archive;

static PH_VECTOR(source_archive) archives;

static void open_archive(const char *path, const char *origin)
{
    struct stat file;
    ph_error error;
    if (stat(path, &file) == 0 ? S_ISDIR(file.st_mode) : origin != NULL)
        return;
    protect_file(path);
    ph_text_archive *archive = ph_text_archive_open(path, &settings.arena, &error);
    if (archive)
        ph_push(&settings.arena, &archives, (source_archive){archive, origin});
    else
        warn("sources %s: %s", path, error.cause);
}

void open_sources(const char *jdk)
{
    char *entries =
        ph_copy_string(&settings.arena, ph_string_of(settings.source_path ? settings.source_path : ""));
    for (const char *entry; (entry = strtok_r(entries, ":", &entries));)
        open_archive(entry, NULL);
    ph_each(input, &settings.operands) {
        const char *dot = strrchr(*input, '.');
        if (dot && strcmp(dot, ".jar") == 0)
            open_archive(ph_format(&settings.arena, "%.*s-sources.jar", (int)(dot - *input), *input),
                         ph_format(&settings.arena, "%s!/", *input));
    }
    if (jdk) {
        open_archive(ph_format(&settings.arena, "%s/lib/src.zip", jdk), "jrt:");
        open_archive(ph_format(&settings.arena, "%s/src.zip", jdk), "jrt:");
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

static bool have_same_bytes(const ph_class *a, const ph_class *b, ph_arena *arena)
{
    ph_bytes first;
    ph_bytes second;
    return ph_entry_read(a->entry, arena, &first, NULL) && ph_entry_read(b->entry, arena, &second, NULL) &&
           first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}

bool has_other_version(ph_program *program, const ph_class *class_, ph_arena *arena)
{
    ph_type_list namesakes = ph_namesakes(program, ph_atom_string(class_->type->name), arena);
    ph_each(type, &namesakes)
        if (*type != class_->type && !have_same_bytes(class_, ph_load(program, *type, PH_HIERARCHY), arena))
            return true;
    return false;
}

static bool was_compiled_from_input(const char *location)
{
    ph_each(input, &settings.operands)
        if (is_source_file(*input) && begins_with(location, *input))
            return true;
    return false;
}

/* Given a source path, nothing is taken from the working folder. */
static const char *file_of_that_name(const char *source, ph_arena *arena)
{
    const char *path =
        found_under(settings.source_path ? settings.source_path : usual_folders, source, arena);
    return path || settings.source_path ? path : source;
}

/* The name comes from a class file, and a link from the project under study. Neither must bring any other
 * file of the user's into a page. */
bool read_source(ph_program *program, const ph_class *class_, ph_arena *arena, ph_string *text)
{
    ph_text name = {arena};
    ph_put_place(&name, class_, 0);
    const char *source = ph_text_chars(&name);
    if (!is_source_file(source) || source[0] == '/' || strstr(source, "../"))
        return false;
    const char *location = ph_entry_location(class_->entry, arena);
    bool is_name_enough = !has_other_version(program, class_, arena);
    const char *path = was_compiled_from_input(location) ? input_for_source(source)
                       : is_name_enough                  ? file_of_that_name(source, arena)
                                                         : NULL;
    char resolved[PATH_MAX];
    if (path && realpath(path, resolved) && is_source_file(resolved) &&
        ph_read_text_file(path, arena, text, NULL)) {
        protect_file(path);
        return true;
    }
    ph_each(archive, &archives)
        if ((archive->origin ? begins_with(location, archive->origin) : is_name_enough) &&
            ph_read_archived_text(archive->files, source, arena, text))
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
