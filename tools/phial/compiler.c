/* Compiling a pass with the system's compiler, into the user's cache.
 *
 * A source has a list of the files that it last included, under a name made from its path and the compiler's
 * arguments. Its shared object is named after those and the files' contents, so no change goes unnoticed,
 * whatever the clocks say. The object ends with a hash of itself, since loading a damaged one would crash.
 */
#include "command.h"
#include "messages.h"
#include "output.h"
#include "plugins.h"
#include "process.h"
#include "protection.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <phial/files.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define in_settings(...) ph_format(&settings.arena, __VA_ARGS__)

/* Code is loaded from here, so nobody else may be able to write to it. */
static const char *cache_folder(void)
{
    const char *base = getenv("XDG_CACHE_HOME");
    if (!base || base[0] != '/') {
        if (!getenv("HOME") || !*getenv("HOME")) {
            complain("compiled passes need a cache folder; set HOME or XDG_CACHE_HOME");
            return NULL;
        }
        base = in_settings("%s/.cache", getenv("HOME"));
    }
    const char *folder = in_settings("%s/phial/", base);
    make_folders_for(folder, S_IRWXU);
    struct stat found;
    if (stat(folder, &found) != 0 || access(folder, W_OK) != 0)
        complain("cannot use the cache folder %s: %s; set XDG_CACHE_HOME to another", folder,
                 strerror(errno));
    else if (found.st_uid != geteuid() || found.st_mode & (S_IWGRP | S_IWOTH))
        complain("the cache folder %s is not yours alone; make it so, or set XDG_CACHE_HOME to another",
                 folder);
    else
        return folder;
    return NULL;
}

/* The headers lie beside the command in a build folder, and beside its bin folder once installed. */
static const char *header_folder(void)
{
    char command_path[PATH_MAX];
    if (realpath("/proc/self/exe", command_path)) {
        *strrchr(command_path, '/') = '\0';
        static const char *const places[] = {"include", PHIAL_HEADERS_FROM_COMMAND};
        for (size_t i = 0; i < PH_COUNT(places); i++)
            if (access(in_settings("%s/%s/phial/pass.h", command_path, places[i]), R_OK) == 0)
                return in_settings("%s/%s", command_path, places[i]);
    }
    complain("phial's headers are not in %s, as seen from the command", PHIAL_HEADERS_FROM_COMMAND);
    return NULL;
}

static void add_words(string_list *arguments, const char *text)
{
    char *words = ph_copy_string(&settings.arena, ph_string_of(text ? text : ""));
    for (char *word; (word = strtok_r(words, " \t", &words));)
        ph_push(&settings.arena, arguments, word);
}

static string_list compiler_arguments(const char *source, const char *headers)
{
    string_list arguments = {0};
    bool is_cpp = is_cpp_source(source);
    add_words(&arguments, getenv(is_cpp ? "CXX" : "CC"));
    if (!arguments.count)
        add_words(&arguments, is_cpp ? "c++" : "cc");
    add_words(&arguments,
              is_cpp ? "-x c++ -std=gnu++20" : "-x c -std=gnu17 -Werror=implicit-function-declaration");
    /* With -Bsymbolic, a pass may have the name of a built-in one. */
    add_words(&arguments, "-O2 -g -Wall -shared -fPIC -Wl,-Bsymbolic -MMD -MT pass");
    ph_push(&settings.arena, &arguments, in_settings("-I%s", headers));
    ph_push(&settings.arena, &arguments, source);
    add_words(&arguments, "-x none");
    add_words(&arguments, getenv(is_cpp ? "CXXFLAGS" : "CFLAGS"));
    return arguments;
}

static uint64_t mixed(uint64_t hash, ph_string more)
{
    uint64_t pair[] = {hash, ph_hash(more.chars, more.length)};
    return ph_hash(pair, sizeof pair);
}

/* Takes the next path off a rule in make's syntax, or returns NULL. */
static const char *take_path(const char **rule)
{
    ph_text path = {&settings.arena};
    for (const char *c = *rule; *c; *rule = ++c) {
        bool continues_line = c[0] == '\\' && c[1] == '\n';
        if ((c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$'))
            ph_put_char(&path, *++c);
        else if (!continues_line && *c != ' ' && *c != '\n')
            ph_put_char(&path, *c);
        else if (path.length)
            break;
    }
    return path.length ? ph_text_chars(&path) : NULL;
}

/* Where the object for the files in this list, as they are now, belongs; NULL if there is no list. */
static const char *object_for(const char *stem, const char *list)
{
    ph_string text;
    if (!ph_read_text_file(list, &settings.arena, &text, NULL))
        return NULL;
    const char *rule = text.chars;
    uint64_t hash = 0;
    take_path(&rule);
    for (const char *path; (path = take_path(&rule));) {
        protect_file(path);
        hash = mixed(hash, ph_read_text_file(path, &settings.arena, &text, NULL) ? text : ph_string_of(path));
    }
    return in_settings("%s-%016" PRIx64 ".so", stem, hash);
}

static bool append_hash(const char *object)
{
    ph_string content;
    FILE *file = ph_read_text_file(object, &settings.arena, &content, NULL) ? fopen(object, "ae") : NULL;
    if (!file)
        return false;
    uint64_t hash = ph_hash(content.chars, content.length);
    bool is_written = fwrite(&hash, sizeof hash, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

static bool is_intact(const char *object)
{
    ph_string content;
    uint64_t hash;
    if (!ph_read_text_file(object, &settings.arena, &content, NULL) || content.length < sizeof hash)
        return false;
    hash = ph_hash(content.chars, content.length - sizeof hash);
    return memcmp(content.chars + content.length - sizeof hash, &hash, sizeof hash) == 0;
}

/* Both files are renamed into place, so that commands which run side by side never see half of one. */
static const char *compile(const char *source, string_list arguments, const char *stem, const char *list)
{
    const char *new_object = in_settings("%s.%d.so", stem, (int)getpid());
    const char *new_list = in_settings("%s.%d.d", stem, (int)getpid());
    const char *const outputs[] = {"-o", new_object, "-MF", new_list, NULL};
    for (size_t i = 0; i < PH_COUNT(outputs); i++)
        ph_push(&settings.arena, &arguments, outputs[i]);

    ph_error error;
    const char *object = NULL;
    if (run_process(arguments.items, STDIN_FILENO, STDERR_FILENO,
                    is_cpp_source(source) ? "install a C++ compiler, or name one in CXX"
                                          : "install a C compiler, or name one in CC",
                    &error)) {
        object = object_for(stem, new_list);
        if (!object || !append_hash(new_object) || rename(new_object, object) != 0 ||
            rename(new_list, list) != 0) {
            ph_set_error(&error, "cannot keep the result in the cache: %s", strerror(errno));
            object = NULL;
        }
    }
    if (!object) {
        complain("cannot compile %s: %s", source, error.cause);
        unlink(new_object);
        unlink(new_list);
    }
    return object;
}

const char *compiled_plugin(const char *source)
{
    char absolute[PATH_MAX];
    const char *folder = cache_folder();
    const char *headers = folder ? header_folder() : NULL;
    if (!headers)
        return NULL;
    string_list arguments = compiler_arguments(realpath(source, absolute) ? absolute : source, headers);
    uint64_t hash = 0;
    ph_each(argument, &arguments)
        hash = mixed(hash, ph_string_of(*argument));

    const char *stem = in_settings("%s%016" PRIx64, folder, hash);
    const char *list = in_settings("%s.d", stem);
    const char *cached = object_for(stem, list);
    return cached && is_intact(cached) ? cached : compile(source, arguments, stem, list);
}
