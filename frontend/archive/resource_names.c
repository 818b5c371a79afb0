/* The name of a resource is its path below a root of packages. An input may hold many roots, as a project's
 * folder does. The classes show where most of them are; those without classes are known by their paths. */
#include "layout.h"
#include "loaders.h"
#include "resources.h"
#include "slices.h"

#include <stdlib.h>

/* Where Maven, Gradle and IntelliJ put resources. A star stands for one folder. */
static const char *const BUILT_ROOTS[] = {"target/classes", "target/test-classes", "build/resources/*",
                                          "out/production/*", "out/test/*"};
static const char SOURCE_ROOT[] = "src/*/resources";

typedef struct namer {
    const ph_container *container;
    const ph_dictionary *class_roots;
    bool may_be_project;
    ph_arena *scratch;
} namer;

typedef struct named {
    ph_resource resource;
    size_t root_length;
    unsigned release;
    uint32_t index;
    bool is_source; /* the build makes a copy of it, which comes first */
} named;

static ph_string take_last_segment(ph_string *path)
{
    ph_take_suffix(path, "/");
    ph_string segment = ph_last_segment(*path);
    path->length -= segment.length;
    return segment;
}

static bool ends_like(ph_string folder, const char *pattern)
{
    for (ph_string rest = ph_string_of(pattern); rest.length;) {
        ph_string wanted = take_last_segment(&rest);
        ph_string segment = take_last_segment(&folder);
        if (!ph_string_is(wanted, "*") && !ph_string_equals(wanted, segment))
            return false;
    }
    return true;
}

static bool is_built_root(ph_string folder)
{
    for (size_t i = 0; i < PH_COUNT(BUILT_ROOTS); i++)
        if (ends_like(folder, BUILT_ROOTS[i]))
            return true;
    return false;
}

/* The length of the innermost root around a file. A pattern may begin above the container, as when the input
 * is a project's `build` folder. */
static size_t find_root(const namer *n, ph_string path, bool *is_source)
{
    size_t length = path.length - ph_below_application_root(path).length;
    if (length || n->container->role != PH_FROM_INPUT)
        return length;
    ph_string whole =
        ph_string_of(ph_join_path(n->scratch, n->container->location, ph_copy_string(n->scratch, path)));
    size_t above = strlen(ph_join_path(n->scratch, n->container->location, ""));
    size_t around_meta_inf = 0;
    for (ph_string folder = {path.chars, whole.length - above}; folder.length;) {
        ph_string child = take_last_segment(&folder);
        ph_string located = {whole.chars, above + folder.length};
        if (!folder.length)
            return ph_string_is(child, "META-INF") || !n->may_be_project ? 0 : around_meta_inf;
        *is_source = n->may_be_project && ends_like(located, SOURCE_ROOT);
        if (*is_source || ph_dictionary_get(n->class_roots, folder) ||
            (n->may_be_project && is_built_root(located)))
            return folder.length;
        if (ph_string_is(child, "META-INF"))
            around_meta_inf = folder.length;
    }
    return 0;
}

static named name_file(const namer *n, const ph_file *file, uint32_t index)
{
    const ph_container *container = n->container;
    named result = {{file->path, file->path, container->role, true, container, file->handle}, .index = index};
    ph_string *name = &result.resource.name;
    if (!container->is_module || !ph_take_prefix(name, "classes/")) {
        size_t length = find_root(n, *name, &result.is_source);
        *name = (ph_string){name->chars + length, name->length - length};
    }
    result.root_length = file->path.length - name->length;

    /* What lies in META-INF has no versions. */
    ph_string unversioned = *name;
    unsigned release = ph_take_release(&unversioned);
    ph_string probe = unversioned;
    if (release && release <= container->release && !ph_take_prefix(&probe, "META-INF/")) {
        result.release = release;
        *name = unversioned;
    }
    return result;
}

static int compare_strings(ph_string a, ph_string b)
{
    int order = memcmp(a.chars, b.chars, PH_MIN(a.length, b.length));
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Zero if a loader could not tell the two apart. */
static int compare_places(const named *a, const named *b)
{
    int order = compare_strings(a->resource.name, b->resource.name);
    order = order ? order : b->resource.is_in_root - a->resource.is_in_root;
    order = order ? order : a->is_source - b->is_source;
    return order ? order
                 : compare_strings((ph_string){a->resource.path.chars, a->root_length},
                                   (ph_string){b->resource.path.chars, b->root_length});
}

/* Of those in one place, the newest version wins, and then the last entry. */
static int compare_named(const void *first, const void *second)
{
    const named *a = first;
    const named *b = second;
    int order = compare_places(a, b);
    order = order ? order : (a->release < b->release) - (a->release > b->release);
    return order ? order : (a->index < b->index) - (a->index > b->index);
}

void ph_name_resources(const ph_container *container, const ph_files *files, const ph_dictionary *class_roots,
                       ph_arena *arena, ph_resource_list *resources)
{
    ph_arena scratch = {.allocator = arena->allocator};
    bool has_classes_at_top = ph_dictionary_get(class_roots, ph_string_of(""));
    namer n = {container, class_roots, container->is_folder || !has_classes_at_top, &scratch};
    named *all = ph_new_uninitialized(&scratch, named, files->count);
    for (uint32_t i = 0; i < files->count; i++) {
        ph_mark mark = ph_arena_mark(&scratch);
        all[i] = name_file(&n, &files->items[i], i);
        ph_arena_rewind(&scratch, mark);
        all[i].resource.is_in_root = all[i].root_length || has_classes_at_top || !class_roots->map.count;
    }
    qsort(all, files->count, sizeof *all, compare_named);
    for (uint32_t i = 0; i < files->count; i++)
        if (i == 0 || container->kind->probe || compare_places(&all[i - 1], &all[i]) != 0)
            ph_push(arena, resources, all[i].resource);
    ph_arena_free(&scratch);
}
