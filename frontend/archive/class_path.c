/* Looking classes up in an open class path, and reading them. */
#include "container.h"
#include "identity.h"
#include "loaders.h"

/* The first entry for `name` in the probed containers that stand before `rival`, or else `rival`. */
static const ph_entry *probe_before(const ph_tier *tier, ph_string name, const ph_member *rival)
{
    ph_each(container, &tier->probed) {
        if (rival && (*container)->position > ph_container_of(&rival->entry)->position)
            break;
        const ph_entry *entry = (*container)->kind->probe(*container, name);
        if (entry)
            return entry;
    }
    return rival ? &rival->entry : NULL;
}

const ph_entry *ph_find_in_tier(ph_class_path *path, ph_role role, ph_string name)
{
    const ph_tier *tier = &path->tiers[role];
    return probe_before(tier, name, ph_dictionary_get(&tier->members, name));
}

const ph_entry *ph_find_in_inputs(ph_class_path *path, ph_string name)
{
    ph_match match = ph_match_input(path, name);
    const ph_entry *entry =
        probe_before(&path->tiers[PH_FROM_INPUT], name, match.placement == PH_IN_PLACE ? match.member : NULL);
    return entry || !match.member ? entry : &match.member->entry;
}

static const ph_entry *find_renamed(ph_class_path *path, ph_string name)
{
    ph_scan_inputs(path);
    const ph_member *member = ph_dictionary_get(&path->identified, name);
    return member ? &member->entry : NULL;
}

const ph_entry *ph_class_path_find(ph_class_path *path, ph_string name)
{
    if (name.length == 0 || ph_string_is(name, "module-info"))
        return NULL;
    const ph_entry *entry = ph_find_in_inputs(path, name);
    if (!entry)
        entry = ph_find_in_tier(path, PH_FROM_LIBRARY, name);
    const ph_entry *preferred =
        entry ? ph_preferred_namesake(path, name, entry) : ph_find_in_tier(path, PH_FROM_JDK, name);
    if (preferred)
        return preferred;
    return entry ? entry : find_renamed(path, name);
}

bool ph_class_path_has_libraries(const ph_class_path *path)
{
    return path->tiers[PH_FROM_LIBRARY].members.map.count || path->tiers[PH_FROM_LIBRARY].probed.count;
}

const char *ph_class_path_jdk(const ph_class_path *path)
{
    return path->jdk;
}

bool ph_entry_read(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    const ph_container *container = ph_container_of(entry);
    const ph_member *member = ph_as_input_member(entry);
    if (member && atomic_load(&container->path->is_scanned) && member->identity->bytes.data) {
        *bytes = member->identity->bytes;
        return true;
    }
    return container->kind->read(entry, arena, bytes, error);
}

bool ph_entry_is_bundled(const ph_entry *entry)
{
    return entry->container->parent && strstr(entry->container->location, "-INF/lib");
}

ph_role ph_entry_role(const ph_entry *entry)
{
    return ph_container_of(entry)->role;
}

const char *ph_entry_location(const ph_entry *entry, ph_arena *arena)
{
    return ph_container_of(entry)->kind->locate(entry, arena);
}
