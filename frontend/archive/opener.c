#include "opener.h"

bool ph_refuse(const ph_opener *opener, const char *location, const char *cause)
{
    static const char *const prefixes[] = {
        [PH_FROM_INPUT] = "", [PH_FROM_LIBRARY] = "class path entry ", [PH_FROM_JDK] = "JDK "};
    ph_diagnose(&opener->path->diagnostics, opener->role == PH_FROM_LIBRARY ? PH_WARNING : PH_ERROR,
                "%s%s: %s", prefixes[opener->role], location, cause);
    return false;
}

bool ph_report_android(const ph_opener *opener, const char *file, bool has_classes)
{
    static const char cause[] =
        "Android code (dex) is not read; give the class files or jars that it was made from";
    if (!has_classes)
        return ph_refuse(opener, file, cause);
    if (opener->role == PH_FROM_INPUT)
        ph_diagnose(&opener->path->diagnostics, PH_WARNING, "%s: %s", file, cause);
    return true;
}

ph_container ph_new_container(ph_opener *opener, const ph_container_kind *kind, const char *location)
{
    return (ph_container){.kind = kind,
                          .path = opener->path,
                          .location = ph_copy_string(opener->arena, ph_string_of(location)),
                          .role = opener->role,
                          .position = opener->position,
                          .parent = opener->parent};
}

void ph_add_probed(ph_opener *opener, ph_container *container)
{
    ph_push(opener->arena, &opener->path->tiers[container->role].probed, container);
    ph_push(opener->arena, &opener->path->containers, container);
}

ph_member *ph_add_member(ph_opener *opener, const ph_container *container, ph_string name, const void *handle,
                         ph_application *application)
{
    ph_member *member = ph_new(opener->arena, ph_member, 1);
    atomic_init(&member->entry.container, container);
    member->name = name;
    member->handle = handle;
    member->application = application;
    if (application)
        ph_push(opener->arena, &application->members, member);
    if (container->role == PH_FROM_INPUT) {
        ph_push(opener->arena, &opener->path->input_members, member);
        return member;
    }
    ph_push(opener->arena, &opener->path->other_members, member);
    void **first = ph_dictionary_slot(opener->arena, &opener->path->tiers[container->role].members, name);
    if (!*first)
        *first = member;
    return member;
}
