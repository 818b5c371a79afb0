#include "classfile/file.h"
#include "container.h"
#include "identity.h"
#include "loaders.h"
#include "manifest.h"
#include "slices.h"
#include "sort.h"

#include <dirent.h>
#include <phial/survey.h>
#include <stdlib.h>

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

static int is_visible(const struct dirent *item)
{
    return item->d_name[0] != '.';
}

static void add_file(ph_notes *notes, const ph_container *folder, const char *name, ph_arena *arena)
{
    ph_note note = {ph_string_of(name), folder->role};
    if (ph_read_file(arena, ph_join_path(arena, folder->location, name), &note.content, NULL))
        ph_push(arena, notes, note);
}

void ph_read_folder_notes(const ph_container *folder, ph_arena *arena, ph_notes *notes)
{
    add_file(notes, folder, MANIFEST_PATH, arena);
    add_file(notes, folder, "module-info.class", arena);
    struct dirent **items;
    int count = scandir(ph_join_path(arena, folder->location, SERVICES), &items, is_visible, alphasort);
    for (int i = 0; i < count; i++) {
        add_file(notes, folder, ph_format(arena, SERVICES "%s", items[i]->d_name), arena);
        free(items[i]);
    }
    if (count >= 0)
        free(items);
}

bool ph_is_note(ph_string path)
{
    return ph_string_is(ph_last_segment(path), "module-info.class") ||
           ph_is_ignoring_case(path, MANIFEST_PATH) ||
           memmem(path.chars, path.length, SERVICES, strlen(SERVICES));
}

static ph_notes all_notes(const ph_class_path *path, ph_arena *arena)
{
    ph_notes notes = {0};
    ph_each(container, &path->containers)
        (*container)->kind->read_notes(*container, arena, &notes);
    return notes;
}

static const char *attribute_of(const ph_note *manifest, const char *name, ph_arena *arena)
{
    ph_string value = ph_main_attribute(ph_bytes_as_string(manifest->content), name, arena);
    return value.length ? ph_copy_string(arena, value) : NULL;
}

ph_launch ph_manifest_launch(ph_class_path *path, ph_arena *arena)
{
    ph_notes notes = all_notes(path, arena);
    ph_each(note, &notes) {
        if (note->role != PH_FROM_INPUT || !ph_is_ignoring_case(note->path, MANIFEST_PATH))
            continue;
        const char *start = attribute_of(note, "Start-Class", arena);
        ph_launch launch = {start ? start : attribute_of(note, "Main-Class", arena),
                            attribute_of(note, "Launcher-Agent-Class", arena)};
        if (launch.main_class)
            return launch;
    }
    return (ph_launch){0};
}

static ph_string internal_name(ph_string name, ph_arena *arena)
{
    char *copy = ph_copy_string(arena, name);
    for (char *dot = copy; (dot = strchr(dot, '.'));)
        *dot = '/';
    return ph_string_of(ph_to_modified_utf8(arena, ph_string_of(copy)));
}

static void add_listed_providers(const ph_note *note, ph_arena *arena, provider_list *providers)
{
    ph_string text = ph_bytes_as_string(note->content);
    ph_take_prefix(&text, "\xEF\xBB\xBF");
    while (text.length) {
        ph_string line = ph_take_line(&text);
        ph_string name = ph_trim(ph_take_field(&line, '#'));
        if (name.length)
            ph_push(
                arena, providers,
                (ph_provider){internal_name(ph_last_segment(note->path), arena), internal_name(name, arena)});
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
static void add_declared_providers(const ph_note *note, ph_arena *arena, provider_list *providers)
{
    const ph_class_file *file = ph_class_file_new(note->content, NULL, arena, arena, NULL);
    if (!file)
        return;
    ph_cursor cursor = ph_cursor_over(note->content);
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
    ph_notes notes = all_notes(path, arena);
    ph_each(note, &notes) {
        if (ph_has_extension(note->path, ".class"))
            add_declared_providers(note, arena, &providers);
        else if (!ph_is_ignoring_case(note->path, MANIFEST_PATH))
            add_listed_providers(note, arena, &providers);
    }
    return (ph_providers){providers.items, providers.count};
}
