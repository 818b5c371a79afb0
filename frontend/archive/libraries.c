/* Java's class path syntax: entries between colons, wildcards, and the Class-Path of manifests.
 *
 * As in the JVM, what a manifest names comes right after its jar, is passed over if it is missing, and counts
 * once. It is a library, unless it is an input too; then it only moves to that place.
 */
#include "opener.h"
#include "slices.h"

#include <errno.h>

/* The JVM takes a URL that ends with a slash for a folder, and any other for a jar. */
static bool find_referenced(const char *path, struct stat *status)
{
    return stat(path, status) == 0 &&
           (ph_has_extension(ph_string_of(path), "/") ? S_ISDIR(status->st_mode) : S_ISREG(status->st_mode));
}

static void push_references(ph_opener *opener, const ph_container *jar, ph_paths *pending)
{
    const ph_paths *references = ph_map_get(&opener->references, (uintptr_t)jar, 0);
    for (uint32_t i = references ? references->count : 0; i-- > 0;)
        ph_push(&opener->scratch, pending, references->items[i]);
}

/* The container of the library itself, or NULL. */
static const ph_container *open_library(ph_opener *opener, const char *path)
{
    uint32_t before = opener->path->containers.count;
    ph_open_path(opener, path);
    return opener->path->containers.count > before ? opener->path->containers.items[before] : NULL;
}

/* `inputs` leads from a file to the input that it is. */
static void follow_references(ph_opener *opener, const ph_container *first, const ph_map *inputs)
{
    ph_paths pending = {0};
    push_references(opener, first, &pending);
    opener->is_following = true;
    while (pending.count) {
        const char *path = ph_pop(&pending);
        struct stat status;
        if (!find_referenced(path, &status))
            continue;
        ph_container *input = ph_map_get(inputs, status.st_dev, status.st_ino);
        if (input && input != first && !input->is_folder)
            input->is_referenced = true;
        if (!ph_is_first_visit(&opener->scratch, &opener->visited, &status))
            continue;
        opener->position++;
        if (input)
            input->position = opener->position;
        push_references(opener, input ? input : open_library(opener, path), &pending);
    }
    opener->is_following = false;
}

typedef struct input_file {
    ph_container *container;
    struct stat status;
} input_file;

static void start_at(ph_opener *opener, const input_file *input, const ph_map *inputs)
{
    if (!ph_is_first_visit(&opener->scratch, &opener->visited, &input->status))
        return;
    opener->position = input->container->position;
    follow_references(opener, input->container, inputs);
}

static void note_named_files(ph_opener *opener, const ph_container *jar, ph_map *named)
{
    ph_paths references = {0};
    push_references(opener, jar, &references);
    struct stat status;
    ph_each(path, &references)
        if (find_referenced(*path, &status))
            *ph_map_slot(&opener->scratch, named, status.st_dev, status.st_ino) = (void *)jar;
}

static bool is_nested(const ph_container *container)
{
    return container->parent && !container->parent->is_folder;
}

void ph_follow_inputs(ph_opener *opener)
{
    if (!opener->references.count)
        return;
    PH_VECTOR(input_file) files = {0};
    ph_map inputs = {0};
    ph_map named = {0};
    ph_each(item, &opener->path->containers) {
        input_file file = {*item};
        if ((*item)->role != PH_FROM_INPUT || is_nested(*item) || stat((*item)->location, &file.status) != 0)
            continue;
        void **slot = ph_map_slot(&opener->scratch, &inputs, file.status.st_dev, file.status.st_ino);
        *slot = *slot ? *slot : *item;
        ph_push(&opener->scratch, &files, file);
        if ((*item)->parent)
            note_named_files(opener, *item, &named);
    }

    /* The jars of a folder have no order of their own, so those that another names wait for it. What is left
     * after that lies on a cycle. */
    uint64_t last = opener->position;
    ph_each(file, &files) {
        const ph_container *by = ph_map_get(&named, file->status.st_dev, file->status.st_ino);
        if (!file->container->parent || !by || by == file->container)
            start_at(opener, file, &inputs);
    }
    opener->position = last;
    ph_each(file, &files)
        if (!ph_map_get(&opener->visited, file->status.st_dev, file->status.st_ino)) {
            file->container->position = last += INPUT_SPACING;
            start_at(opener, file, &inputs);
        }
    opener->position = last;

    ph_each(item, &opener->path->containers)
        if (is_nested(*item))
            (*item)->position = (*item)->parent->position;
    opener->path->has_libraries_among_inputs = ph_class_path_has_libraries(opener->path);
}

static void open_with_references(ph_opener *opener, const char *library)
{
    struct stat status;
    if (stat(library, &status) != 0) {
        ph_refuse(opener, library, strerror(errno));
    } else if (ph_is_first_visit(&opener->scratch, &opener->visited, &status)) {
        opener->position++;
        follow_references(opener, open_library(opener, library), &(ph_map){0});
    }
}

void ph_open_libraries(ph_opener *opener, const char *class_path)
{
    opener->position += INPUT_SPACING;
    for (ph_string rest = ph_string_of(class_path); rest.length;) {
        ph_string element = ph_take_field(&rest, ':');
        const char *library = element.length ? ph_copy_string(&opener->scratch, element) : ".";
        ph_paths paths = {0};
        if (!ph_string_is(ph_last_segment(element), "*"))
            ph_push(&opener->scratch, &paths, library);
        else if (!ph_list_jars(opener, ph_folder_of(&opener->scratch, library), &paths))
            ph_refuse(opener, library, strerror(errno));
        ph_each(path, &paths)
            open_with_references(opener, *path);
    }
}
