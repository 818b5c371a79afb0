/* Which main classes the manifests of the inputs name, leaving out those of dependencies. */
#include "loaders.h"
#include "manifest.h"
#include "slices.h"

#include <phial/survey.h>

/* What is known of the containers that hold archives. */
typedef struct packaging {
    ph_map has_classes;
    ph_map has_archive_outside_lib;
    uint32_t outermost_count;
} packaging;

/* Whether a nested archive lies in a folder with a name that builds give to that of the dependencies. */
static bool is_in_lib_folder(const ph_container *container)
{
    ph_string path = ph_string_of(container->location + strlen(container->parent->location));
    while (path.length) {
        ph_string folder = ph_take_field(&path, '/');
        if (ph_string_is(folder, "lib") || ph_string_is(folder, "libs") || ph_string_is(folder, "dependency"))
            return true;
    }
    return false;
}

static packaging survey_packaging(const ph_class_path *path, ph_arena *arena)
{
    packaging p = {0};
    ph_each(member, &path->input_members)
        *ph_map_slot(arena, &p.has_classes, (uintptr_t)ph_container_of(&(*member)->entry), 0) = *member;
    ph_each(item, &path->containers) {
        const ph_container *container = *item;
        if (container->role == PH_FROM_INPUT && !container->parent)
            p.outermost_count++;
        if (container->parent && !is_in_lib_folder(container))
            *ph_map_slot(arena, &p.has_archive_outside_lib, (uintptr_t)container->parent, 0) = arena;
    }
    return p;
}

static bool has_namesake(const ph_class_path *path, const ph_container *container, ph_string name)
{
    const ph_member *member = ph_dictionary_get(&path->tiers[PH_FROM_INPUT].members, ph_last_segment(name));
    for (; member; member = member->next_namesake)
        if (ph_container_of(&member->entry) == container && member->name.length >= name.length &&
            memcmp(member->name.chars + member->name.length - name.length, name.chars, name.length) == 0)
            return true;
    return false;
}

/* An archive that lies among classes is their dependency, unless it is their own packed form, as a project's
 * target/app.jar is. Then they have its main class too. */
static bool is_dependency(const ph_class_path *path, const packaging *p, const ph_container *container,
                          ph_string main_class)
{
    if (container->is_referenced)
        return true;
    if (!container->is_folder && ph_is_within_application(ph_string_of(container->location)) &&
        (container->parent || p->outermost_count > 1))
        return true;
    for (; container->parent; container = container->parent) {
        if (ph_map_get(&p->has_classes, (uintptr_t)container->parent, 0))
            return !has_namesake(path, container->parent, main_class);
        if (is_in_lib_folder(container) &&
            ph_map_get(&p->has_archive_outside_lib, (uintptr_t)container->parent, 0))
            return true;
    }
    return false;
}

static const char *attribute_of(ph_string manifest, const char *name, ph_arena *arena)
{
    ph_string value = ph_main_attribute(manifest, name, arena);
    return value.length ? ph_copy_string(arena, value) : NULL;
}

static ph_launch read_launch(const ph_container *container, ph_arena *arena)
{
    ph_bytes bytes;
    if (container->role != PH_FROM_INPUT || !container->manifest ||
        !container->kind->read_file(container, container->manifest, arena, &bytes, NULL))
        return (ph_launch){0};
    ph_string manifest = ph_bytes_as_string(bytes);
    const char *start = attribute_of(manifest, "Start-Class", arena);
    return (ph_launch){start ? start : attribute_of(manifest, "Main-Class", arena),
                       attribute_of(manifest, "Launcher-Agent-Class", arena)};
}

ph_launchables ph_manifest_launches(ph_class_path *path, ph_arena *arena)
{
    PH_VECTOR(ph_launchable) found = {0};
    ph_dictionary seen = {0};
    packaging p = survey_packaging(path, arena);
    const char *first_input = NULL;
    ph_each(container, &path->containers) {
        if (!first_input && (*container)->role == PH_FROM_INPUT && !(*container)->parent)
            first_input = (*container)->location;
        ph_launch launch = read_launch(*container, arena);
        if (!launch.main_class)
            continue;
        ph_string name = ph_internal_name(ph_string_of(launch.main_class), arena);
        if (ph_dictionary_get(&seen, name) || is_dependency(path, &p, *container, name))
            continue;
        *ph_dictionary_slot(arena, &seen, name) = arena;
        ph_push(arena, &found, (ph_launchable){launch, (*container)->location});
    }
    return (ph_launchables){found.items, found.count, first_input};
}

ph_launch ph_manifest_launch(ph_class_path *path, ph_arena *arena)
{
    ph_launchables all = ph_manifest_launches(path, arena);
    return all.count ? all.items[0].launch : (ph_launch){0};
}
