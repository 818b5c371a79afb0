/* The sorted list of input classes, and the report on what it leaves out. */
#include "container.h"
#include "identity.h"
#include "loaders.h"
#include "sort.h"

typedef struct duplicates {
    size_t count;
    const ph_entry *first_hidden, *first_used;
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
            ph_push(&path->listing_arena, classes, ph_as_input_class(path, *member));
        ph_arena_reset(scratch);
    }
}

static bool is_renamed(const ph_entry *entry)
{
    const ph_member *member = ph_as_input_member(entry);
    return member && member->identity->placement == PH_RENAMED;
}

/* Only a class that has namesakes, or is not found in the usual way, needs a look-up. */
static const ph_entry *used_for(ph_class_path *path, ph_input_class input, bool has_namesakes)
{
    const ph_entry *found = has_namesakes || input.loader || is_renamed(input.entry)
                                ? ph_find_through(path, input.loader, input.name)
                                : NULL;
    return found ? found : input.entry;
}

/* Keeps, of each run of equal names, those that a look-up gives. */
static duplicates drop_duplicates(ph_class_path *path, ph_class_list *classes)
{
    duplicates dropped = {0};
    ph_input_class *items = classes->items;
    uint32_t kept = 0;
    for (uint32_t start = 0, end = 0; start < classes->count; start = end) {
        while (++end < classes->count && ph_string_equals(items[end].name, items[start].name))
            continue;
        for (uint32_t i = start; i < end; i++) {
            const ph_entry *used = used_for(path, items[i], end - start > 1);
            if (used == items[i].entry)
                items[kept++] = items[i];
            else if (dropped.count++ == 0)
                dropped = (duplicates){1, items[i].entry, used};
        }
    }
    classes->count = kept;
    return dropped;
}

static void warn_of_shadowed(ph_class_path *path, const ph_class_list *classes, ph_role by, ph_arena *scratch)
{
    size_t count = 0;
    const ph_input_class *first = NULL;
    ph_each(input, classes)
        if (input->loader == &path->shadowed.loader &&
            ph_entry_role(ph_class_path_find(path, input->name)) == by && count++ == 0)
            first = input;
    if (first)
        ph_diagnose(&path->diagnostics, PH_WARNING,
                    "%zu input class%s %s, which other classes use instead: %s%s", count,
                    count > 1 ? "es duplicate" : " duplicates one of",
                    by == PH_FROM_JDK ? "the JDK's" : "those of a library that the JVM would find first",
                    ph_entry_location(first->entry, scratch), count > 1 ? ", and so on" : "");
}

static void warn_of_duplicates(const ph_class_path *path, duplicates dropped, ph_arena *scratch)
{
    if (dropped.count)
        ph_diagnose(&path->diagnostics, PH_WARNING, "ignored %zu duplicate class%s: %s is hidden by %s%s",
                    dropped.count, dropped.count > 1 ? "es" : "",
                    ph_entry_location(dropped.first_hidden, scratch),
                    ph_entry_location(dropped.first_used, scratch), dropped.count > 1 ? ", and so on" : "");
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
    warn_of_shadowed(path, &classes, PH_FROM_JDK, &scratch);
    if (path->has_libraries_among_inputs)
        warn_of_shadowed(path, &classes, PH_FROM_LIBRARY, &scratch);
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

/* The first place at which a name, cut to the length of the prefix, compares to it as `least` or more. */
static size_t first_with_order(ph_input_classes sorted, ph_string prefix, int least)
{
    size_t low = 0;
    for (size_t high = sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        ph_string name = sorted.items[middle].name;
        int order = memcmp(name.chars, prefix.chars, PH_MIN(name.length, prefix.length));
        if ((order ? order : -(name.length < prefix.length)) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ph_input_classes ph_classes_beginning(ph_input_classes sorted, ph_string prefix)
{
    size_t first = first_with_order(sorted, prefix, 0);
    size_t count = first_with_order(sorted, prefix, 1) - first;
    return (ph_input_classes){count ? sorted.items + first : NULL, count};
}
