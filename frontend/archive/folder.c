/* Folders as containers. An input is walked; a library is probed, since "." may hold a whole disk. Class
 * files are read on demand and never mapped, because a process has only so many mappings. */
#include "layout.h"
#include "manifest.h"
#include "slices.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

typedef struct library_folder {
    ph_container container;
    ph_dictionary found; /* under the class path's lock */
} library_folder;

typedef struct walk {
    ph_opener *opener;
    ph_paths *files;
    bool wants_resources;     /* in place of classes and archives */
    ph_paths pending, linked; /* folders */
    ph_map visited;
} walk;

static bool read_member(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    return ph_read_file(arena, ((const ph_member *)entry)->handle, bytes, error);
}

static const char *locate_member(const ph_entry *entry, ph_arena *arena)
{
    return ph_copy_string(arena, ph_string_of(((const ph_member *)entry)->handle));
}

/* NULL if the name could lead out of the folder, or be cut short. */
static const char *file_for_name(const char *folder, ph_string name, ph_arena *arena)
{
    ph_text file = {arena};
    while (name.length) {
        uint32_t code_point = ph_take_code_point(&name);
        if (code_point == '.' || code_point == 0)
            return NULL;
        ph_put_code_point(&file, code_point);
    }
    ph_put(&file, ".class");
    return ph_join_path(arena, folder, ph_text_chars(&file));
}

static const ph_entry *remember(library_folder *folder, ph_string name, const char *file)
{
    ph_class_path *path = folder->container.path;
    pthread_mutex_lock(&path->lock);
    ph_member *member = ph_dictionary_get(&folder->found, name);
    if (!member) {
        member = ph_new(&path->arena, ph_member, 1);
        atomic_init(&member->entry.container, &folder->container);
        member->name = (ph_string){ph_copy_string(&path->arena, name), name.length};
        member->handle = ph_copy_string(&path->arena, ph_string_of(file));
        *ph_dictionary_slot(&path->arena, &folder->found, member->name) = member;
    }
    pthread_mutex_unlock(&path->lock);
    return &member->entry;
}

static const ph_entry *probe(ph_container *container, ph_string name)
{
    ph_arena scratch = {.allocator = container->path->arena.allocator};
    const char *file = file_for_name(container->location, name, &scratch);
    const ph_entry *entry =
        file && ph_is_file(file) ? remember((library_folder *)container, name, file) : NULL;
    ph_arena_free(&scratch);
    return entry;
}

static void list(ph_container *container, ph_arena *arena, ph_class_list *classes)
{
    ph_opener walker = {
        .path = container->path, .role = container->role, .scratch = {.allocator = arena->allocator}};
    ph_paths files = {0};
    ph_list_folder(&walker, container->location, &files);
    size_t root_length = strlen(ph_join_path(&walker.scratch, container->location, ""));
    ph_each(file, &files) {
        ph_string name = ph_string_of(*file + root_length);
        const ph_entry *entry = ph_take_suffix(&name, ".class") ? probe(container, name) : NULL;
        if (entry)
            ph_push(arena, classes, (ph_input_class){((const ph_member *)entry)->name, entry});
    }
    ph_arena_free(&walker.scratch);
}

static void list_files(const ph_container *container, ph_arena *arena, ph_files *files)
{
    ph_list_files_below(container, "", arena, files);
}

static bool read_file(const ph_container *container, const void *handle, ph_arena *arena, ph_bytes *bytes,
                      ph_error *error)
{
    return ph_read_file(arena, handle, bytes, error);
}

static const ph_container_kind input_kind = {read_member, locate_member, list_files, read_file};
static const ph_container_kind library_kind = {read_member, locate_member, list_files,
                                               read_file,   probe,         list};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort_from(ph_paths *paths, uint32_t start)
{
    if (paths->count > start)
        qsort(paths->items + start, paths->count - start, sizeof *paths->items, compare_paths);
}

static void visit_item(walk *w, const char *folder, const struct dirent *item)
{
    ph_arena *scratch = &w->opener->scratch;
    ph_string name = ph_string_of(item->d_name);
    bool is_wanted = w->wants_resources ? ph_is_resource_file(name, w->opener->role == PH_FROM_INPUT)
                                        : ph_file_type_of(name) != PH_OTHER_FILE;
    if (ph_string_is(name, ".") || ph_string_is(name, "..") ||
        (w->wants_resources && ph_string_is(name, ".git")) || (item->d_type == DT_REG && !is_wanted))
        return;
    const char *path = ph_join_path(scratch, folder, item->d_name);
    if (item->d_type == DT_DIR)
        ph_push(scratch, &w->pending, path);
    else if (item->d_type != DT_REG && ph_is_folder(path))
        ph_push(scratch, &w->linked, path);
    else if (is_wanted)
        ph_push(scratch, w->files, path);
}

static bool visit_folder(walk *w, const char *folder)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return ph_refuse(w->opener, folder, strerror(errno));
    struct stat status;
    uint32_t first_link = w->linked.count;
    uint32_t first_pending = w->pending.count;
    if (fstat(dirfd(stream), &status) == 0 && ph_is_first_visit(&w->opener->scratch, &w->visited, &status))
        for (const struct dirent *item; (item = readdir(stream));)
            visit_item(w, folder, item);
    closedir(stream);
    sort_from(&w->linked, first_link);
    sort_from(&w->pending, first_pending);
    return true;
}

/* Links are followed last, so that a folder with two names is known by its real one. */
static bool walk_folder(walk w, const char *folder)
{
    uint32_t start = w.files->count;
    bool ok = visit_folder(&w, folder);
    while (w.pending.count || w.linked.count)
        visit_folder(&w, w.pending.count ? ph_pop(&w.pending) : ph_pop(&w.linked));
    sort_from(w.files, start);
    return ok;
}

bool ph_list_folder(ph_opener *opener, const char *folder, ph_paths *files)
{
    return walk_folder((walk){opener, files}, folder);
}

/* A folder that cannot be read was reported when the classes were listed. */
void ph_list_files_below(const ph_container *container, const char *folder, ph_arena *arena, ph_files *files)
{
    ph_opener walker = {.path = &(ph_class_path){.threads = 1},
                        .role = container->role,
                        .scratch = {.allocator = arena->allocator}};
    ph_paths paths = {0};
    walk_folder((walk){&walker, &paths, true}, ph_join_path(&walker.scratch, container->location, folder));
    size_t root_length = strlen(ph_join_path(&walker.scratch, container->location, ""));
    ph_each(path, &paths) {
        const char *kept = ph_copy_string(arena, ph_string_of(*path));
        ph_push(arena, files, (ph_file){ph_string_of(kept + root_length), kept});
    }
    ph_arena_free(&walker.scratch);
}

static const ph_container *add_classes(ph_opener *opener, const char *folder, const ph_paths *paths)
{
    ph_arena *scratch = &opener->scratch;
    size_t root_length = strlen(ph_join_path(scratch, folder, ""));
    ph_files classes = {0};
    ph_each(path, paths) {
        if (ph_file_type_of(ph_string_of(*path)) != PH_CLASS_FILE)
            continue;
        const char *kept = ph_copy_string(opener->arena, ph_string_of(*path));
        ph_push(scratch, &classes, (ph_file){ph_string_of(kept + root_length), kept});
    }
    ph_container *container = ph_new(opener->arena, ph_container, 1);
    *container = ph_new_container(opener, &input_kind, folder);
    container->is_folder = true;
    container->manifest = ph_join_path(opener->arena, folder, MANIFEST_PATH);

    /* The JVM takes no versioned classes from a folder, whatever its manifest says. */
    ph_add_class_files(opener, container, &classes, ph_string_of(""));
    return container;
}

static void open_archive_in_folder(ph_opener *opener, const char *path, ph_file_type type)
{
    struct stat status;
    ph_bytes bytes;
    ph_error error;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        ph_refuse(opener, path, "not a regular file");
    else if (!ph_map_file(opener->arena, &opener->path->mappings, path, &bytes, &error))
        ph_refuse(opener, path, error.cause);
    else if (type == PH_ARCHIVE_FILE || ph_has_magic(bytes, 0, "PK"))
        ph_open_archive(opener, path, bytes);
}

static bool open_input_folder(ph_opener *opener, const char *folder)
{
    ph_paths paths = {0};
    if (!ph_list_folder(opener, folder, &paths))
        return false;
    ph_paths archives = {0};
    const char *android = NULL;
    bool has_classes = false;
    ph_each(path, &paths) {
        ph_file_type type = ph_file_type_of(ph_string_of(*path));
        has_classes |= type != PH_ANDROID_FILE;
        if (type == PH_ANDROID_FILE)
            android = android ? android : *path;
        else if (type != PH_CLASS_FILE)
            ph_push(&opener->scratch, &archives, *path);
    }
    if (android && !ph_report_android(opener, android, has_classes))
        return false;
    opener->parent = add_classes(opener, folder, &paths);
    ph_order_by_boot_index(opener, &archives);
    ph_each(path, &archives) {
        opener->position += INPUT_SPACING;
        open_archive_in_folder(opener, *path, ph_file_type_of(ph_string_of(*path)));
    }
    opener->parent = NULL;
    return true;
}

bool ph_open_folder(ph_opener *opener, const char *folder)
{
    ph_push(&opener->scratch, &opener->compile_against, folder);
    if (opener->role == PH_FROM_INPUT)
        return open_input_folder(opener, folder);
    library_folder *library = ph_new(opener->arena, library_folder, 1);
    library->container = ph_new_container(opener, &library_kind, folder);
    library->container.is_folder = true;
    ph_add_probed(opener, &library->container);
    return true;
}

bool ph_list_jars(ph_opener *opener, const char *folder, ph_paths *jars)
{
    DIR *stream = opendir(*folder ? folder : ".");
    if (!stream)
        return false;
    uint32_t start = jars->count;
    for (const struct dirent *item; (item = readdir(stream));) {
        ph_string name = ph_string_of(item->d_name);
        if (ph_has_extension(name, ".jar") && ph_file_type_of(name) == PH_ARCHIVE_FILE)
            ph_push(&opener->scratch, jars, ph_join_path(&opener->scratch, folder, item->d_name));
    }
    closedir(stream);
    sort_from(jars, start);
    return true;
}
