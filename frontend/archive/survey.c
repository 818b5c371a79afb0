#include "classfile/file.h"
#include "identity.h"
#include "loaders.h"
#include "manifest.h"
#include "resources.h"
#include "slices.h"
#include "sort.h"

#include <phial/survey.h>

#define MODULE_INFO "module-info.class"
#define SERVICES "META-INF/services/"

typedef PH_VECTOR(ph_provider) provider_list;

static ph_input_classes list_class_files(ph_class_path *path, bool with_jdk, ph_arena *arena)
{
    ph_class_list all = {0};
    ph_scan_inputs(path);
    ph_each(member, &path->input_members)
        if ((*member)->identity->placement != PH_NO_CLASS)
            ph_push(arena, &all, ph_as_input_class(path, *member));
    ph_each(member, &path->other_members)
        if (with_jdk || ph_entry_role(&(*member)->entry) != PH_FROM_JDK)
            ph_push(arena, &all, (ph_input_class){(*member)->name, &(*member)->entry});
    for (size_t role = 0; role < PH_COUNT(path->tiers); role++)
        ph_each(container, &path->tiers[role].probed)
            if (with_jdk || role != PH_FROM_JDK)
                (*container)->kind->list(*container, arena, &all);
    ph_sort_classes(all.items, all.count, arena);
    return (ph_input_classes){all.items, all.count};
}

ph_input_classes ph_all_class_files(ph_class_path *path, ph_arena *arena)
{
    return list_class_files(path, true, arena);
}

ph_input_classes ph_application_class_files(ph_class_path *path, ph_arena *arena)
{
    return list_class_files(path, false, arena);
}

static void report(ph_class_path *path, const ph_resource *resource, const ph_error *error, ph_arena *arena)
{
    pthread_mutex_lock(&path->listing_lock);
    ph_diagnose(&path->diagnostics, resource->role == PH_FROM_INPUT ? PH_ERROR : PH_WARNING, "%s: %s",
                ph_resource_location(resource, arena), error->cause);
    pthread_mutex_unlock(&path->listing_lock);
}

static void add_listed_providers(ph_string service, ph_string text, ph_arena *arena, provider_list *providers)
{
    while (text.length) {
        ph_string line = ph_take_line(&text);
        ph_string name = ph_trim(ph_take_field(&line, '#'));
        if (name.length)
            ph_push(arena, providers, (ph_provider){service, ph_internal_name(name, arena)});
    }
}

static ph_modules read_modules(ph_class_path *path, ph_resources descriptors, ph_arena *arena)
{
    PH_VECTOR(ph_module) modules = {0};
    ph_each(descriptor, &descriptors) {
        ph_module module = {.role = descriptor->role};
        ph_bytes content;
        ph_error error;
        if (ph_resource_read(descriptor, arena, &content, &error) &&
            ph_read_module(content, arena, &module, &error))
            ph_push(arena, &modules, module);
        else
            report(path, descriptor, &error, arena);
    }
    return (ph_modules){modules.items, modules.count};
}

ph_modules ph_all_modules(ph_class_path *path, ph_arena *arena)
{
    return read_modules(path, ph_find_resources_with_jdk(path, ph_string_of(MODULE_INFO), arena), arena);
}

ph_modules ph_jdk_modules(ph_class_path *path, ph_arena *arena)
{
    ph_resource_list descriptors = {0};
    ph_each(container, &path->containers) {
        ph_files files = {0};
        if ((*container)->role == PH_FROM_JDK && (*container)->is_module && (*container)->kind->probe)
            (*container)->kind->list_files(*container, arena, &files);
        ph_each(file, &files)
            if (ph_string_is(ph_last_segment(file->path), MODULE_INFO))
                ph_push(arena, &descriptors,
                        (ph_resource){file->path, file->path, PH_FROM_JDK, true, *container, file->handle});
    }
    return read_modules(path, (ph_resources){descriptors.items, descriptors.count}, arena);
}

ph_providers ph_all_providers(ph_class_path *path, ph_arena *arena)
{
    provider_list providers = {0};
    ph_error error;
    ph_modules modules = ph_all_modules(path, arena);
    ph_each(module, &modules)
        ph_each(service, &module->provided)
            ph_each(provider, &service->objects)
                ph_push(arena, &providers, (ph_provider){service->subject, *provider});
    ph_resources lists = ph_list_resources_with_jdk(path, SERVICES, arena);
    ph_each(list, &lists) {
        ph_string text;
        if (ph_resource_read_text(list, arena, &text, &error))
            add_listed_providers(ph_internal_name(ph_last_segment(list->name), arena), text, arena,
                                 &providers);
        else
            report(path, list, &error, arena);
    }
    return (ph_providers){providers.items, providers.count};
}
