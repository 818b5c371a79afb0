/* The sorted list of input classes, and the report on what it leaves out. */
#include "container.h"
#include "identity.h"
#include "sort.h"

typedef struct duplicates {
    size_t count;
    ph_input_class first; /* with the entry that is used */
    const ph_entry *first_hidden;
} duplicates;

static void list_members(ph_class_path *path, ph_class_list *classes, ph_arena *scratch)
{
    ph_scan_inputs(path);
    ph_reserve(&path->listing_arena, classes, path->input_members.count);
    ph_each(member, &path->input_members) {
        const ph_identity *identity = (*member)->identity;
        const ph_entry *entry = &(*member)->entry;
        if (identity->placement == PH_UNREADABLE)
            ph_diagnose(&path->diagnostics, PH_ERROR, "%s: %s", ph_entry_location(entry, scratch),
                        identity->cause);
        else if (identity->placement != PH_NO_CLASS)
            ph_push(&path->listing_arena, classes, (ph_input_class){identity->name, entry});
        ph_arena_reset(scratch);
    }
}

static bool is_renamed(const ph_entry *entry)
{
    const ph_member *member = ph_as_input_member(entry);
    return member && member->identity->placement == PH_RENAMED;
}

/* Keeps, of each run of equal names, the one that a look-up gives. */
static duplicates drop_duplicates(ph_class_path *path, ph_class_list *classes)
{
    duplicates dropped = {0};
    ph_input_class *items = classes->items;
    uint32_t kept = 0;
    for (uint32_t start = 0, end = 0; start < classes->count; start = end) {
        ph_input_class used = items[start];
        while (++end < classes->count && ph_string_equals(items[end].name, used.name))
            continue;
        const ph_entry *found =
            end - start > 1 || is_renamed(used.entry) ? ph_class_path_find(path, used.name) : NULL;
        used.entry = found ? found : used.entry;
        for (uint32_t i = start; i < end; i++) {
            if (items[i].entry == used.entry) {
                items[kept++] = used;
            } else if (dropped.count++ == 0) {
                dropped.first = used;
                dropped.first_hidden = items[i].entry;
            }
        }
    }
    classes->count = kept;
    return dropped;
}

static void warn_of_duplicates(const ph_class_path *path, duplicates dropped, ph_arena *scratch)
{
    if (dropped.count)
        ph_diagnose(&path->diagnostics, PH_WARNING, "ignored %zu duplicate class%s: %s is hidden by %s%s",
                    dropped.count, dropped.count > 1 ? "es" : "",
                    ph_entry_location(dropped.first_hidden, scratch),
                    ph_entry_location(dropped.first.entry, scratch), dropped.count > 1 ? ", and so on" : "");
}

static ph_input_classes list_inputs(ph_class_path *path)
{
    ph_arena scratch = {.allocator = path->listing_arena.allocator};
    ph_class_list classes = {0};
    list_members(path, &classes, &scratch);
    ph_each(container, &path->tiers[PH_FROM_INPUT].probed)
        (*container)->kind->list(*container, &path->listing_arena, &classes);
    ph_sort_classes(classes.items, classes.count, &scratch);
    warn_of_duplicates(path, drop_duplicates(path, &classes), &scratch);
    ph_arena_free(&scratch);
    return (ph_input_classes){classes.items, classes.count};
}

ph_input_classes ph_class_path_inputs(ph_class_path *path)
{
    pthread_mutex_lock(&path->listing_lock);
    if (!path->is_listed)
        path->inputs = list_inputs(path);
    path->is_listed = true;
    pthread_mutex_unlock(&path->listing_lock);
    return path->inputs;
}
