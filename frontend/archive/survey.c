#include "classfile/file.h"
#include "identity.h"
#include "loaders.h"
#include "manifest.h"
#include "resources.h"
#include "slices.h"
#include "sort.h"

#include <phial/survey.h>

#define SERVICES "META-INF/services/"

typedef PH_VECTOR(ph_provider) provider_list;

ph_input_classes ph_all_class_files(ph_class_path *path, ph_arena *arena)
{
    ph_class_list all = {0};
    ph_scan_inputs(path);
    ph_each(member, &path->input_members)
        if ((*member)->identity->placement != PH_NO_CLASS)
            ph_push(arena, &all, ph_as_input_class(path, *member));
    ph_each(member, &path->other_members)
        ph_push(arena, &all, (ph_input_class){(*member)->name, &(*member)->entry});
    for (size_t role = 0; role < PH_COUNT(path->tiers); role++)
        ph_each(container, &path->tiers[role].probed)
            (*container)->kind->list(*container, arena, &all);
    ph_sort_classes(all.items, all.count, arena);
    return (ph_input_classes){all.items, all.count};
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

static ph_string take_class_name(const ph_class_file *file, ph_cursor *cursor)
{
    uint32_t index = ph_take_u2(cursor);
    bool is_class = ph_outline_tag(&file->outline, index) == CONSTANT_CLASS;
    return is_class ? ph_pool_text(file, ph_u2(ph_outline_constant(&file->outline, index))) : (ph_string){0};
}

static void skip_table(ph_cursor *cursor, size_t row_size)
{
    ph_take_bytes(cursor, row_size * ph_take_u2(cursor));
}

/* JVMS 4.1 and 4.7.25. A module has no supertypes and no members. */
static void add_declared_providers(ph_bytes content, ph_arena *arena, provider_list *providers)
{
    const ph_class_file *file = ph_class_file_new(content, NULL, arena, arena, NULL);
    if (!file)
        return;
    ph_cursor cursor = ph_cursor_over(content);
    ph_take_bytes(&cursor, file->outline.body + 12);
    cursor = ph_cursor_over(ph_take_attributes(file, &cursor, "Module"));
    ph_take_bytes(&cursor, 6);
    skip_table(&cursor, 6);                 /* requires */
    for (int table = 0; table < 2; table++) /* exports and opens */
        for (uint32_t left = ph_take_u2(&cursor); left > 0; left--) {
            ph_take_bytes(&cursor, 4);
            skip_table(&cursor, 2);
        }
    skip_table(&cursor, 2); /* uses */
    for (uint32_t left = ph_take_u2(&cursor); left > 0; left--) {
        ph_string service = take_class_name(file, &cursor);
        for (uint32_t count = ph_take_u2(&cursor); count > 0 && !cursor.overran; count--)
            ph_push(arena, providers, (ph_provider){service, take_class_name(file, &cursor)});
    }
}

ph_providers ph_all_providers(ph_class_path *path, ph_arena *arena)
{
    provider_list providers = {0};
    ph_error error;
    ph_resources descriptors = ph_find_resources_with_jdk(path, ph_string_of("module-info.class"), arena);
    ph_each(descriptor, &descriptors) {
        ph_bytes content;
        if (ph_resource_read(descriptor, arena, &content, &error))
            add_declared_providers(content, arena, &providers);
        else
            report(path, descriptor, &error, arena);
    }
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
