/* Reading the document, merging the wanted entries into it, and writing it. */
#include "document.h"
#include <inttypes.h>
#include <stdlib.h>

/* The schema has only the first two. */
const char *const ph_metadata_sections[] = {"reflection", "resources", "bundles", "serialization", NULL};

static bool check_section(const json_t *root, const char *name, ph_error *error)
{
    json_t *section = json_object_get(root, name);
    if (section && !json_is_array(section))
        return ph_set_error(error, "\"%s\" is not a list", name);
    for (size_t i = 0; i < json_array_size(section); i++) {
        json_t *entry = json_array_get(section, i);
        const json_t *methods = json_object_get(entry, "methods");
        const json_t *fields = json_object_get(entry, "fields");
        if (!json_is_object(entry) || (methods && !json_is_array(methods)) ||
            (fields && !json_is_array(fields)))
            return ph_set_error(
                error, "entry %zu of \"%s\" is not an object, or its members are not in lists", i + 1, name);
    }
    return true;
}

bool ph_metadata_rebase(ph_metadata *metadata, ph_string existing, ph_error *error)
{
    size_t blanks = 0;
    while (blanks < existing.length && existing.chars[blanks] && strchr(" \t\r\n", existing.chars[blanks]))
        blanks++;
    json_error_t fault;
    json_t *root = blanks == existing.length ? json_object()
                                             : json_loadb(existing.chars, existing.length,
                                                          JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (!root)
        return ph_set_error(error, "line %d, column %d: %s", fault.line, fault.column, fault.text);
    bool is_sound =
        json_is_object(root) ||
        ph_set_error(error, "it is a list, like the older reflect-config.json, and not an object");
    for (const char *const *name = ph_metadata_sections; *name; name++) {
        bool is_written = name < ph_metadata_sections + 2 || ph_writes_old_lists(metadata);
        is_sound = is_sound && (!is_written || check_section(root, *name, error));
    }
    json_decref(is_sound ? metadata->root : root);
    if (is_sound)
        metadata->root = root;
    return is_sound;
}

ph_metadata *ph_metadata_new(ph_string existing, ph_error *error)
{
    ph_arena arena = {0};
    ph_metadata *metadata = ph_new(&arena, ph_metadata, 1);
    *metadata = (ph_metadata){PTHREAD_MUTEX_INITIALIZER, .arena = arena};
    metadata->shipped.arena = &metadata->arena;
    if (ph_metadata_rebase(metadata, existing, error))
        return metadata;
    ph_arena_free(&arena);
    return NULL;
}

void ph_metadata_free(ph_metadata *metadata)
{
    if (!metadata)
        return;
    ph_each(one, &metadata->wanted) {
        json_decref(one->subject);
        json_decref(one->member);
    }
    json_decref(metadata->root);
    ph_arena arena = metadata->arena;
    ph_arena_free(&arena);
}

size_t ph_metadata_call_count(const ph_metadata *metadata, ph_call_status status)
{
    return metadata->calls[status];
}

void ph_metadata_keep_entries(ph_metadata *metadata)
{
    metadata->keeps_entries = true;
}

void ph_metadata_set_release(ph_metadata *metadata, unsigned release)
{
    metadata->release = release;
}

/* ---- Sorting ---- */

/* What an entry is about, and when it holds. The caller frees it. */
static char *identity_of(const json_t *entry)
{
    json_t *identity = json_pack("[O?, O?, O?, O?, O?, O?]", json_object_get(entry, "type"),
                                 json_object_get(entry, "bundle"), json_object_get(entry, "glob"),
                                 json_object_get(entry, "name"), json_object_get(entry, "module"),
                                 json_object_get(entry, "condition"));
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(identity);
    return key;
}

/* Entries of one identity go by their text, so that a second run finds them in the same order. */
static char *entry_key(const json_t *entry)
{
    char *identity = identity_of(entry);
    json_t *pair = json_pack("[s, O]", identity, entry);
    char *key = json_dumps(pair, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(pair);
    free(identity);
    return key;
}

typedef struct keyed {
    char *key;
    json_t *item;
    size_t position;
} keyed;

static int by_key(const void *left, const void *right)
{
    const keyed *a = left;
    const keyed *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static char *text_of(const json_t *member)
{
    return json_dumps(member, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

static void sort(json_t *list, char *(*key_of)(const json_t *item), ph_arena *arena)
{
    size_t count = json_array_size(list);
    keyed *items = ph_new(arena, keyed, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (keyed){key_of(json_array_get(list, i)), json_incref(json_array_get(list, i)), i};
    qsort(items, count, sizeof *items, by_key);
    for (size_t i = 0; i < count; i++) {
        json_array_set_new(list, i, items[i].item);
        free(items[i].key);
    }
}

/* ---- Whose entry it is. A reason ends with ` [phial PROGRAM CHECKSUM]`. An edit spoils the checksum, and
 * the entry is then the user's. ---- */

static const char mark[] = " [phial ";

static const char *marked_reason(ph_arena *arena, json_t *entry, const char *unsummed)
{
    json_t *copy = json_copy(entry);
    json_object_set_new(copy, "reason", json_string(unsummed));
    char *text = text_of(copy);
    const char *reason =
        ph_format(arena, "%s %08" PRIx32 "]", unsummed, (uint32_t)ph_hash(text, strlen(text)));
    free(text);
    json_decref(copy);
    return reason;
}

/* The program for which phial wrote the entry, or an empty string. */
static ph_string program_of(ph_arena *arena, json_t *entry)
{
    const char *reason = json_string_value(json_object_get(entry, "reason"));
    const char *start = NULL;
    for (const char *at = reason; at && (at = strstr(at, mark));)
        start = at += strlen(mark);
    const char *end = start ? strrchr(start, ' ') : NULL;
    bool is_intact =
        end && strcmp(reason,
                      marked_reason(arena, entry,
                                    ph_copy_string(arena, (ph_string){reason, (size_t)(end - reason)}))) == 0;
    return is_intact ? (ph_string){start, (size_t)(end - start)} : ph_string_of("");
}

bool ph_is_written_by_phial(ph_arena *arena, json_t *entry)
{
    return program_of(arena, entry).length;
}

/* Another program's entry covers nothing here, since that program may drop it. */
static void drop_or_count_entries(ph_metadata *metadata, const char *name, ph_coverage *coverage)
{
    json_t *section = json_object_get(metadata->root, name);
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(section); i++) {
        json_t *entry = json_array_get(section, i);
        ph_string program = program_of(coverage->arena, entry);
        bool is_own = program.length && ph_dictionary_get(&metadata->programs, program);
        if (is_own && !metadata->keeps_entries)
            continue;
        json_array_append(kept, entry);
        if (is_own || !program.length)
            ph_cover_entry(coverage, name, entry, true);
    }
    json_array_clear(section);
    json_array_extend(section, kept);
    json_decref(kept);
}

/* ---- New entries ---- */

typedef struct new_entry {
    const ph_wanted_entry *first;
    json_t *entry;
} new_entry;

typedef PH_VECTOR(new_entry) new_entries;

static json_t *list_in(json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

static new_entries group_uncovered(ph_metadata *metadata, ph_coverage *coverage)
{
    ph_arena *arena = coverage->arena;
    new_entries all = {0};
    ph_dictionary by_identity = {0};
    ph_sort_wanted(metadata);
    ph_each(wanted, &metadata->wanted) {
        if (ph_is_covered(&metadata->shipped, wanted) || ph_is_covered(coverage, wanted))
            continue;
        ph_cover_wanted(coverage, wanted);
        json_t *condition =
            wanted->reached_type ? json_pack("{s:s}", "typeReached", wanted->reached_type) : NULL;
        json_t *fresh = json_pack("{s:o*, s:s*, s:O}", "condition", condition, "module", wanted->module,
                                  wanted->key, wanted->subject);
        char *identity = identity_of(fresh);
        const char *key =
            ph_format(arena, "%s %s %s", wanted->section, identity, wanted->program ? wanted->program : "");
        json_t **entry = (json_t **)ph_dictionary_slot(arena, &by_identity, ph_string_of(key));
        if (!*entry) {
            *entry = json_incref(fresh);
            ph_push(arena, &all, (new_entry){wanted, fresh});
        }
        if (wanted->member)
            json_array_append(list_in(*entry, wanted->list), wanted->member);
        else if (wanted->list)
            json_object_set_new(*entry, wanted->list, json_true());
        json_decref(fresh);
        free(identity);
    }
    return all;
}

/* An object's members are written in the order in which they were added, so this fixes their order. */
static void move_to_end(json_t *object, const char *name)
{
    json_t *member = json_incref(json_object_get(object, name));
    if (member) {
        json_object_del(object, name);
        json_object_set_new(object, name, member);
    }
}

static void finish_entry(ph_metadata *metadata, new_entry made, ph_arena *arena)
{
    static const char *const order[] = {"fields", "methods", "serializable", "unsafeAllocated"};
    sort(json_object_get(made.entry, "fields"), text_of, arena);
    sort(json_object_get(made.entry, "methods"), text_of, arena);
    for (size_t i = 0; i < PH_COUNT(order); i++)
        move_to_end(made.entry, order[i]);
    const char *reason = made.first->reason;
    if (made.first->program)
        reason =
            marked_reason(arena, made.entry, ph_format(arena, "%s%s%s", reason, mark, made.first->program));
    json_object_set_new(made.entry, "reason", json_string(reason));
    json_array_append_new(list_in(metadata->root, made.first->section), made.entry);
}

static int append(const char *chars, size_t length, void *text)
{
    ph_put_bytes(text, chars, length);
    return 0;
}

void ph_put_metadata(ph_text *text, ph_metadata *metadata)
{
    ph_arena arena = {.allocator = text->arena->allocator};
    ph_coverage coverage = {&arena};
    for (const char *const *name = ph_metadata_sections; *name; name++)
        drop_or_count_entries(metadata, *name, &coverage);
    new_entries fresh = group_uncovered(metadata, &coverage);
    ph_each(made, &fresh)
        finish_entry(metadata, *made, &arena);
    for (const char *const *name = ph_metadata_sections; *name; name++) {
        sort(json_object_get(metadata->root, *name), entry_key, &arena);
        move_to_end(metadata->root, *name);
    }
    ph_arena_free(&arena);
    json_dump_callback(metadata->root, append, text, JSON_INDENT(2));
    ph_put_char(text, '\n');
}
