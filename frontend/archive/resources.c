/* The index of resources, which is made when it is first needed. A library folder is not in it, since "." may
 * hold a whole disk; each question looks into such folders anew. */
#include "resources.h"

#include "encoding.h"
#include "identity.h"
#include "slices.h"

#include <stdlib.h>

typedef struct namesake {
    const ph_resource *resource;
    const struct namesake *next;
} namesake;

typedef struct indexed_container {
    const ph_container *container;
    uint32_t opened; /* its place in the order of opening */
    uint32_t first, end;
    ph_dictionary class_roots;
} indexed_container;

struct ph_resource_index {
    PH_VECTOR(indexed_container) containers; /* in the order of the class path */
    PH_VECTOR(const indexed_container *) library_folders;
    ph_resource_list resources;
    ph_dictionary by_name;
};

static bool is_library_folder(const ph_container *container)
{
    return container->is_folder && container->role != PH_FROM_INPUT;
}

/* A nested archive has the position of the outermost, and was opened after it. */
static int compare_containers(const void *first, const void *second)
{
    const indexed_container *a = first;
    const indexed_container *b = second;
    if (a->container->position != b->container->position)
        return a->container->position < b->container->position ? -1 : 1;
    return (a->opened > b->opened) - (a->opened < b->opened);
}

static void find_class_roots(ph_class_path *path, ph_resource_index *index, ph_arena *scratch)
{
    ph_map indexed = {0};
    ph_each(item, &index->containers)
        *ph_map_slot(scratch, &indexed, (uintptr_t)item->container, 0) = item;
    ph_scan_inputs(path);
    ph_each(member, &path->input_members) {
        const ph_container *container = ph_container_of(&(*member)->entry);
        indexed_container *item = ph_map_get(&indexed, (uintptr_t)container, 0);
        const ph_identity *identity = (*member)->identity;
        if (!item || identity->placement > PH_IN_OTHER_FOLDER)
            continue;
        ph_string root = (*member)->name;
        size_t length = root.length - PH_MIN(identity->name.length, root.length);
        if (!ph_string_equals((ph_string){root.chars + length, root.length - length}, identity->name))
            continue;
        /* The name of a class in WEB-INF/classes leaves that root out. */
        root = (*member)->is_below_application_root ? ph_string_of("WEB-INF/classes/")
                                                    : (ph_string){root.chars, length};
        *ph_dictionary_slot(scratch, &item->class_roots, root) = item;
    }
}

static void index_name(ph_resource_index *index, ph_string name, const ph_resource *resource, ph_arena *arena)
{
    void **first = ph_dictionary_slot(arena, &index->by_name, name);
    *first = ph_copy(arena, &(namesake){resource, *first}, sizeof(namesake));
}

static ph_resource_index *make_index(ph_class_path *path, ph_arena *arena)
{
    ph_arena scratch = {.allocator = arena->allocator};
    ph_resource_index *index = ph_new(arena, ph_resource_index, 1);
    for (uint32_t i = 0; i < path->containers.count; i++)
        ph_push(arena, &index->containers, (indexed_container){path->containers.items[i], i});
    if (index->containers.count)
        qsort(index->containers.items, index->containers.count, sizeof(indexed_container),
              compare_containers);
    find_class_roots(path, index, &scratch);
    ph_each(item, &index->containers) {
        ph_files files = {0};
        if (is_library_folder(item->container))
            ph_push(arena, &index->library_folders, item);
        else
            item->container->kind->list_files(item->container, arena, &files);
        item->first = index->resources.count;
        ph_name_resources(item->container, &files, &item->class_roots, arena, &index->resources);
        item->end = index->resources.count;
        item->class_roots = (ph_dictionary){0};
    }
    for (uint32_t i = index->resources.count; i-- > 0;) {
        const ph_resource *resource = &index->resources.items[i];
        index_name(index, resource->name, resource, arena);
        if (resource->path.length != resource->name.length)
            index_name(index, resource->path, resource, arena);
    }
    ph_arena_free(&scratch);
    return index;
}

static const ph_resource_index *index_of(ph_class_path *path)
{
    pthread_mutex_lock(&path->listing_lock);
    if (!path->resources)
        path->resources = make_index(path, &path->listing_arena);
    pthread_mutex_unlock(&path->listing_lock);
    return path->resources;
}

ph_resources ph_resources_of_input(ph_class_path *path, const ph_container *container)
{
    const ph_resource_index *index = index_of(path);
    ph_each(item, &index->containers)
        if (item->container == container && item->first < item->end)
            return (ph_resources){index->resources.items + item->first, item->end - item->first};
    return (ph_resources){0};
}

/* Whether a name stays within the folder to which it is joined. */
static bool is_plain(ph_string name)
{
    if (memchr(name.chars, '\0', name.length) || ph_take_prefix(&name, "/"))
        return false;
    while (name.length)
        if (ph_string_is(ph_take_field(&name, '/'), ".."))
            return false;
    return true;
}

static ph_resource in_library_folder(const ph_container *folder, ph_file file)
{
    return (ph_resource){file.path, file.path, folder->role, true, folder, file.handle};
}

static void add_if_prefixed(ph_resource_list *list, ph_resource resource, const char *prefix, ph_arena *arena)
{
    ph_string name = resource.name;
    if (ph_take_prefix(&name, prefix))
        ph_push(arena, list, resource);
}

ph_resources ph_list_resources_with_jdk(ph_class_path *path, const char *prefix, ph_arena *arena)
{
    const ph_resource_index *index = index_of(path);
    ph_resource_list list = {0};
    ph_each(item, &index->containers) {
        for (uint32_t i = item->first; i < item->end; i++)
            add_if_prefixed(&list, index->resources.items[i], prefix, arena);
        ph_files files = {0};
        if (is_library_folder(item->container) && is_plain(ph_string_of(prefix)))
            ph_list_files_below(item->container, ph_folder_of(arena, prefix), arena, &files);
        ph_each(file, &files)
            add_if_prefixed(&list, in_library_folder(item->container, *file), prefix, arena);
    }
    return (ph_resources){list.items, list.count};
}

ph_resources ph_find_resources_with_jdk(ph_class_path *path, ph_string name, ph_arena *arena)
{
    const ph_resource_index *index = index_of(path);
    ph_resource_list list = {0};
    const namesake *listed = ph_dictionary_get(&index->by_name, name);
    ph_each(item, &index->library_folders) {
        for (; listed && listed->resource - index->resources.items < (*item)->first; listed = listed->next)
            ph_push(arena, &list, *listed->resource);
        const char *copy = ph_copy_string(arena, name);
        const char *file = ph_join_path(arena, (*item)->container->location, copy);
        if (is_plain(name) && ph_is_resource_file(name, false) && ph_is_file(file))
            ph_push(arena, &list, in_library_folder((*item)->container, (ph_file){ph_string_of(copy), file}));
    }
    for (; listed; listed = listed->next)
        ph_push(arena, &list, *listed->resource);
    return (ph_resources){list.items, list.count};
}

static ph_resources without_jdk(ph_resources resources)
{
    while (resources.count && resources.items->role == PH_FROM_JDK)
        resources = (ph_resources){resources.items + 1, resources.count - 1};
    return resources;
}

ph_resources ph_list_resources(ph_class_path *path, const char *prefix, ph_arena *arena)
{
    return without_jdk(ph_list_resources_with_jdk(path, prefix, arena));
}

ph_resources ph_find_resources(ph_class_path *path, ph_string name, ph_arena *arena)
{
    return without_jdk(ph_find_resources_with_jdk(path, name, arena));
}

bool ph_resource_read(const ph_resource *resource, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    if (!resource->handle)
        return ph_set_error(error, "the resources would inflate past the limit for a file of this size");
    return resource->container->kind->read_file(resource->container, resource->handle, arena, bytes, error);
}

bool ph_resource_read_text(const ph_resource *resource, ph_arena *arena, ph_string *text, ph_error *error)
{
    ph_bytes bytes;
    return ph_resource_read(resource, arena, &bytes, error) && ph_decode_text(bytes, arena, text, error);
}

const char *ph_resource_location(const ph_resource *resource, ph_arena *arena)
{
    const ph_container *container = resource->container;
    const char *path = ph_copy_string(arena, resource->path);
    if (container->is_folder)
        return ph_join_path(arena, container->location, path);
    return ph_format(arena, container->kind->probe ? "%s/%s" : "%s!/%s", container->location, path);
}

const ph_container *ph_entry_container(const ph_entry *entry)
{
    return ph_container_of(entry);
}

bool ph_entry_is_versioned(const ph_entry *entry)
{
    const ph_container *container = ph_container_of(entry);
    return container->is_multi_release &&
           ph_dictionary_get(&container->versioned, ((const ph_member *)entry)->name);
}
