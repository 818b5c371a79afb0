/* Which wanted entries a document covers. Each thing that an entry registers is kept as a line of text, such
 * as `method a.B.run(int)`, after the entry's condition. */
#include "document.h"
#include <fnmatch.h>
#include <stdlib.h>

static const char *chars_of(const json_t *string)
{
    return json_is_string(string) ? json_string_value(string) : "";
}

static void put_names(ph_text *text, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        ph_put_format(text, "%s%s", i ? ", " : "", chars_of(json_array_get(names, i)));
}

static void put_fact(ph_text *text, const ph_wanted_entry *w)
{
    const json_t *proxy = json_object_get(w->subject, "proxy");
    bool is_method = w->member && strcmp(w->list, "methods") == 0;
    const char *kind = is_method                                  ? "method"
                       : w->member                                ? "field"
                       : w->list                                  ? w->list
                       : proxy                                    ? "proxy"
                       : strcmp(w->section, "serialization") == 0 ? "serialization"
                       : strcmp(w->section, "bundles") == 0       ? "bundles"
                                                                  : w->key;
    ph_put_format(text, "%s %s", kind, chars_of(w->subject));
    put_names(text, proxy);
    if (w->member)
        ph_put_format(text, ".%s", chars_of(json_object_get(w->member, "name")));
    if (is_method) {
        ph_put_char(text, '(');
        put_names(text, json_object_get(w->member, "parameterTypes"));
        ph_put_char(text, ')');
    }
    if (w->module)
        ph_put_format(text, " in the module %s", w->module);
}

static ph_string key_of(ph_arena *arena, const ph_wanted_entry *w)
{
    ph_text text = {arena};
    ph_put_format(&text, "%s\n", w->reached_type ? w->reached_type : "");
    put_fact(&text, w);
    return ph_text_string(&text);
}

static bool has_wildcard(const char *glob)
{
    for (; *glob; glob += 1 + (glob[0] == '\\' && glob[1]))
        if (*glob == '*')
            return true;
    return false;
}

static const char *copy_of(ph_arena *arena, const char *chars)
{
    return chars ? ph_copy_string(arena, ph_string_of(chars)) : NULL;
}

void ph_cover_wanted(ph_coverage *coverage, const ph_wanted_entry *wanted)
{
    ph_arena *arena = coverage->arena;
    ph_wanted_entry bare = *wanted;
    bare.list = NULL;
    bare.member = NULL;
    ph_dictionary_add(arena, &coverage->facts, key_of(arena, wanted));
    ph_dictionary_add(arena, &coverage->facts, key_of(arena, &bare));
}

static void cover_members(ph_coverage *coverage, ph_wanted_entry w, const json_t *entry)
{
    json_t *value;
    json_object_foreach((json_t *)entry, w.list, value)
    {
        w.member = NULL;
        if (json_is_true(value))
            ph_cover_wanted(coverage, &w);
        for (size_t i = 0; (w.member = json_array_get(value, i)); i++)
            ph_cover_wanted(coverage, &w);
    }
}

void ph_cover_entry(ph_coverage *coverage, const char *section, const json_t *entry, bool heeds_condition)
{
    static const char *const keys[] = {"type", "glob", "bundle", "name"};
    const json_t *condition = heeds_condition ? json_object_get(entry, "condition") : NULL;
    ph_wanted_entry w = {section, .module = json_string_value(json_object_get(entry, "module")),
                         json_string_value(json_object_get(condition, "typeReached"))};
    for (size_t i = 0; i < PH_COUNT(keys) && !w.subject; i++)
        w.subject = json_object_get(entry, w.key = keys[i]);
    if (!w.subject || (condition && !w.reached_type))
        return;
    if (strcmp(section, "reflection") == 0)
        w.key = "type";
    ph_cover_wanted(coverage, &w);
    cover_members(coverage, w, entry);
    ph_arena *arena = coverage->arena;
    if (strcmp(w.key, "glob") == 0 && has_wildcard(chars_of(w.subject)))
        ph_push(arena, &coverage->globs,
                (ph_wanted_entry){.list = copy_of(arena, chars_of(w.subject)),
                                  .module = copy_of(arena, w.module),
                                  copy_of(arena, w.reached_type)});
}

static bool has_fact(const ph_coverage *coverage, ph_wanted_entry w)
{
    ph_mark mark = ph_arena_mark(coverage->arena);
    bool has = ph_dictionary_get(&coverage->facts, key_of(coverage->arena, &w));
    w.reached_type = NULL;
    has = has || ph_dictionary_get(&coverage->facts, key_of(coverage->arena, &w));
    ph_arena_rewind(coverage->arena, mark);
    return has;
}

static bool has_flag(const ph_coverage *coverage, ph_wanted_entry w, const char *scope)
{
    bool is_constructor = strcmp(chars_of(json_object_get(w.member, "name")), "<init>") == 0;
    char flag[sizeof "allDeclaredConstructors"];
    snprintf(flag, sizeof flag, "all%s%s", scope,
             strcmp(w.list, "fields") == 0 ? "Fields"
             : is_constructor              ? "Constructors"
                                           : "Methods");
    w.list = flag;
    w.member = NULL;
    return has_fact(coverage, w);
}

static bool are_same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static char **levels_of(ph_arena *arena, const char *path)
{
    PH_VECTOR(char *) levels = {0};
    char *rest = ph_copy_string(arena, ph_string_of(path));
    do
        ph_push(arena, &levels, strsep(&rest, "/"));
    while (levels.items[levels.count - 1]);
    return levels.items;
}

/* A star matches within one level, and a level of two stars matches any number of levels. */
static bool matches_levels(char **glob, char **name)
{
    char **after_stars = NULL;
    char **skipped = NULL;
    while (*name) {
        if (*glob && strcmp(*glob, "**") == 0) {
            after_stars = ++glob;
            skipped = name;
        } else if (*glob && fnmatch(*glob, *name, 0) == 0) {
            glob++;
            name++;
        } else if (after_stars) {
            glob = after_stars;
            name = ++skipped;
        } else {
            return false;
        }
    }
    return !*glob;
}

/* A glob with a wildcard of its own is covered only by itself. */
static bool matches_glob(const ph_coverage *coverage, const ph_wanted_entry *w)
{
    const char *name = chars_of(w->subject);
    ph_arena *arena = coverage->arena;
    bool has_match = false;
    ph_each(glob, &coverage->globs) {
        ph_mark mark = ph_arena_mark(arena);
        has_match = has_match || (are_same(glob->module, w->module) &&
                                  (!glob->reached_type || are_same(glob->reached_type, w->reached_type)) &&
                                  !has_wildcard(name) &&
                                  matches_levels(levels_of(arena, glob->list), levels_of(arena, name)));
        ph_arena_rewind(arena, mark);
    }
    return has_match;
}

bool ph_is_covered(const ph_coverage *coverage, const ph_wanted_entry *wanted)
{
    if (has_fact(coverage, *wanted))
        return true;
    if (wanted->member)
        return has_flag(coverage, *wanted, "Declared") ||
               (wanted->is_public && has_flag(coverage, *wanted, "Public"));
    return strcmp(wanted->key, "glob") == 0 && matches_glob(coverage, wanted);
}

static int by_rank(const void *left, const void *right)
{
    const ph_wanted_entry *a = left;
    const ph_wanted_entry *b = right;
    int order = (a->reached_type != NULL) - (b->reached_type != NULL);
    order = order ? order : (a->rank > b->rank) - (a->rank < b->rank);
    return order ? order : strcmp(a->reason, b->reason);
}

void ph_sort_wanted(ph_metadata *metadata)
{
    ph_sort_items(&metadata->wanted, by_rank);
}

static int by_subject(const void *left, const void *right)
{
    const ph_metadata_item *a = left;
    const ph_metadata_item *b = right;
    return strcmp(a->subject, b->subject);
}

ph_metadata_items ph_metadata_lacking(ph_metadata *metadata)
{
    ph_coverage coverage = {&metadata->arena};
    for (const char *const *name = ph_metadata_sections; *name; name++) {
        const json_t *section = json_object_get(metadata->root, *name);
        for (size_t i = 0; i < json_array_size(section); i++)
            ph_cover_entry(&coverage, *name, json_array_get(section, i), true);
    }
    ph_sort_wanted(metadata);
    ph_metadata_items lacking = {0};
    ph_dictionary listed = {0};
    ph_each(wanted, &metadata->wanted) {
        if (ph_is_covered(&metadata->shipped, wanted) || ph_is_covered(&coverage, wanted))
            continue;
        ph_text fact = {&metadata->arena};
        put_fact(&fact, wanted);
        if (ph_dictionary_add(&metadata->arena, &listed, ph_text_string(&fact)))
            ph_push(&metadata->arena, &lacking, (ph_metadata_item){fact.chars, wanted->reason});
    }
    ph_sort_items(&lacking, by_subject);
    return lacking;
}
