#include "protection.h"
#include "command.h"

#include <limits.h>
#include <phial/files.h>
#include <phial/jar_writer.h>
#include <phial/map.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ph_arena arena;
static string_list paths;
static ph_dictionary known;
static bool replaces_written_jars;

void allow_replacing_written_jars(void)
{
    replaces_written_jars = true;
}

void protect_file(const char *path)
{
    pthread_mutex_lock(&lock);
    if (!ph_dictionary_get(&known, ph_string_of(path))) {
        char *copy = ph_copy_string(&arena, ph_string_of(path));
        *ph_dictionary_slot(&arena, &known, ph_string_of(copy)) = copy;
        ph_push(&arena, &paths, copy);
    }
    pthread_mutex_unlock(&lock);
}

static bool is_read(const struct stat *file)
{
    bool is_found = false;
    pthread_mutex_lock(&lock);
    ph_each(path, &paths) {
        struct stat other;
        int failure = strcmp(*path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(*path, &other);
        is_found |= !failure && is_same_file(&other, file);
    }
    pthread_mutex_unlock(&lock);
    return is_found;
}

const char *reason_to_keep(const char *path, const struct stat *file)
{
    char resolved[PATH_MAX];
    if (is_read(file))
        return "is an input";
    if (replaces_written_jars && ph_is_written_jar(path))
        return NULL;
    return realpath(path, resolved) && ph_is_class_path_file(resolved)
               ? "is a class file, an archive or a part of one"
               : NULL;
}
