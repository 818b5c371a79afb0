#include "loaders.h"

#include "identity.h"
#include "slices.h"

/* The length of what stands before the last folder named WEB-INF or BOOT-INF, or -1. `rest` is given what
 * follows it. */
static ptrdiff_t find_root(ph_string path, ph_string *rest)
{
    static const char ending[] = "-INF/";
    const char *end = path.chars + path.length;
    ptrdiff_t found = -1;
    for (const char *at = path.chars; (at = memmem(at, (size_t)(end - at), ending, strlen(ending))); at++) {
        ph_string before = {path.chars, (size_t)(at - path.chars)};
        if ((ph_take_suffix(&before, "WEB") || ph_take_suffix(&before, "BOOT")) &&
            (!before.length || ph_take_suffix(&before, "/"))) {
            found = (ptrdiff_t)before.length;
            *rest = (ph_string){at + strlen(ending), (size_t)(end - at) - strlen(ending)};
        }
    }
    return found;
}

ph_string ph_below_application_root(ph_string path)
{
    ph_string rest;
    return find_root(path, &rest) >= 0 && ph_take_prefix(&rest, "classes/") ? rest : path;
}

bool ph_is_within_application(ph_string location)
{
    ph_string rest;
    return find_root(location, &rest) >= 0;
}

static bool application_defines(const ph_loader *loader, ph_string name);

ph_application *ph_application_around(ph_class_path *path, ph_string location)
{
    ph_string rest;
    ptrdiff_t length = find_root(location, &rest);
    if (length < 0)
        return NULL;
    ph_string name = length ? (ph_string){location.chars, (size_t)length} : ph_string_of(".");
    if (!ph_take_suffix(&name, "!") && name.length > 1)
        ph_take_suffix(&name, "/");
    ph_application *application = ph_dictionary_get(&path->applications_by_name, name);
    if (application)
        return application;
    application = ph_new(&path->arena, ph_application, 1);
    *application = (ph_application){{ph_copy_string(&path->arena, name), application_defines}, path};
    ph_push(&path->arena, &path->applications, application);
    return *ph_dictionary_slot(&path->arena, &path->applications_by_name,
                               ph_string_of(application->loader.name)) = application;
}

/* A file that cannot be read is an error by itself, and no reason for a loader. */
static bool differ(const ph_class_path *path, const ph_entry *a, const ph_entry *b)
{
    ph_arena scratch = {.allocator = path->arena.allocator};
    ph_bytes first;
    ph_bytes second;
    bool differs = ph_entry_read(a, &scratch, &first, NULL) && ph_entry_read(b, &scratch, &second, NULL) &&
                   !ph_string_equals(ph_bytes_as_string(first), ph_bytes_as_string(second));
    ph_arena_free(&scratch);
    return differs;
}

/* ---- Applications ---- */

static bool share(ph_arena *arena, ph_dictionary *shared, ph_member *member)
{
    void **first = ph_dictionary_slot(arena, shared, member->name);
    if (!*first)
        *first = member;
    return *first == member;
}

static bool disagrees(ph_class_path *path, const ph_application *application, const ph_dictionary *shared,
                      ph_arena *scratch)
{
    ph_dictionary own = {0};
    ph_each(member, &application->members) {
        const ph_member *namesake = ph_dictionary_get(shared, (*member)->name);
        const ph_entry *rival =
            namesake ? &namesake->entry : ph_find_in_tier(path, PH_FROM_LIBRARY, (*member)->name);
        if (rival && share(scratch, &own, *member) && differ(path, rival, &(*member)->entry))
            return true;
    }
    return false;
}

static void set_applications_apart(ph_class_path *path)
{
    ph_arena scratch = {.allocator = path->arena.allocator};
    ph_dictionary shared = {0};
    ph_each(member, &path->input_members)
        if (!(*member)->application)
            share(&scratch, &shared, *member);
    ph_each(item, &path->applications) {
        ph_application *application = *item;
        application->is_apart = disagrees(path, application, &shared, &scratch);
        if (application->is_apart)
            ph_push(&path->arena, &path->loaders, &application->loader);
        else if (application != ph_last(&path->applications))
            ph_each(member, &application->members)
                share(&scratch, &shared, *member);
    }
    ph_arena_free(&scratch);
}

/* An application comes before the shared class path, but not before the JDK. */
static const ph_entry *find_in_application(const ph_application *application, ph_string name)
{
    ph_scan_inputs(application->path);
    const ph_member *member = ph_dictionary_get(&application->identified, name);
    return member && !ph_preferred_namesake(application->path, name, &member->entry) ? &member->entry : NULL;
}

static bool application_defines(const ph_loader *loader, ph_string name)
{
    return find_in_application((const ph_application *)loader, name) != NULL;
}

/* ---- Inputs that other classes hide ---- */

/* No loader but the JDK's may define a class in java.*, so such an input is meant as a patch. */
static bool is_part_of_runtime(const ph_class_path *path, ph_string name, const ph_entry *entry)
{
    const ph_container *container = ph_container_of(entry);
    return path->brings_own_runtime || container->role == PH_FROM_JDK || container->is_module ||
           (container->role == PH_FROM_INPUT && ph_take_prefix(&name, "java/"));
}

/* An input that has classes in their places is an entry of a JVM's class path. That JVM sees neither the
 * classes in its other folders, nor those in a jar within a jar. */
static bool is_hidden_from_jvm(ph_class_path *path, ph_string name, const ph_member *member)
{
    const ph_container *container = ph_container_of(&member->entry);
    bool is_nested = container->parent && !container->parent->is_folder;
    if (member->application || (!is_nested && ph_string_equals(member->name, name)))
        return false;
    ph_scan_inputs(path);
    return (is_nested ? container->parent : container)->has_class_in_place;
}

static const ph_entry *find_in_earlier_library(ph_class_path *path, ph_string name, const ph_entry *entry)
{
    const ph_member *member = ph_class_path_has_libraries(path) ? ph_as_input_member(entry) : NULL;
    const ph_entry *namesake =
        member && !ph_is_set_apart(member) ? ph_find_in_tier(path, PH_FROM_LIBRARY, name) : NULL;
    bool comes_first = namesake && path->has_libraries_among_inputs &&
                       ph_container_of(namesake)->position < ph_container_of(entry)->position;
    return comes_first || (namesake && is_hidden_from_jvm(path, name, member)) ? namesake : NULL;
}

const ph_entry *ph_preferred_namesake(ph_class_path *path, ph_string name, const ph_entry *entry)
{
    if (is_part_of_runtime(path, name, entry))
        return NULL;
    const ph_entry *namesake = ph_find_in_tier(path, PH_FROM_JDK, name);
    namesake = namesake ? namesake : find_in_earlier_library(path, name, entry);
    return namesake && (ph_entry_role(entry) == PH_FROM_LIBRARY || differ(path, namesake, entry)) ? namesake
                                                                                                  : NULL;
}

static const ph_entry *find_shadowed(ph_class_path *path, ph_string name)
{
    const ph_entry *entry = ph_find_in_inputs(path, name);
    return entry && ph_preferred_namesake(path, name, entry) ? entry : NULL;
}

static bool is_shadowed(const ph_loader *loader, ph_string name)
{
    return find_shadowed(((const ph_application *)loader)->path, name) != NULL;
}

/* ---- Both ---- */

void ph_assign_loaders(ph_class_path *path)
{
    if (path->applications.count)
        set_applications_apart(path);
    path->shadowed = (ph_application){{"the inputs", is_shadowed}, path};
    ph_push(&path->arena, &path->loaders, &path->shadowed.loader);
    ph_index_inputs(path);
    ph_string object = ph_string_of("java/lang/Object");
    const ph_entry *own = ph_find_in_inputs(path, object);
    own = own ? own : ph_find_in_tier(path, PH_FROM_LIBRARY, object);
    path->brings_own_runtime = own && !ph_container_of(own)->is_module;
}

ph_input_class ph_as_input_class(ph_class_path *path, const ph_member *member)
{
    ph_input_class input = {member->identity->name, &member->entry};
    if (ph_is_set_apart(member))
        input.loader = &member->application->loader;
    else if (ph_preferred_namesake(path, input.name, input.entry) && find_shadowed(path, input.name))
        input.loader = &path->shadowed.loader;
    return input;
}

ph_loaders ph_class_path_loaders(const ph_class_path *path)
{
    return (ph_loaders){path->loaders.items, path->loaders.count};
}

const ph_entry *ph_find_through(ph_class_path *path, const ph_loader *loader, ph_string name)
{
    const ph_entry *own = NULL;
    if (loader)
        own = loader == &path->shadowed.loader ? find_shadowed(path, name)
                                               : find_in_application((const ph_application *)loader, name);
    return own ? own : ph_class_path_find(path, name);
}
