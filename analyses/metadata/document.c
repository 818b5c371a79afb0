#include "document.h"
#include <stdlib.h>

static const char *const sections[] = {"reflection", "resources"};

/* What an entry is about, and when it holds, as a key by which to find and to sort it. The caller frees it.
 */
static char *identity_of(const json_t *entry)
{
    json_t *identity = json_pack("[O?, O?, O?, O?, O?]", json_object_get(entry, "type"),
                                 json_object_get(entry, "bundle"), json_object_get(entry, "glob"),
                                 json_object_get(entry, "module"), json_object_get(entry, "condition"));
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(identity);
    return key;
}

/* The entry in the document with the same identity. If there is none and `adds`, it is `entry` from now on.
 */
static json_t *look_up(json_t *index, json_t *entry, bool adds)
{
    char *key = identity_of(entry);
    json_t *found = json_object_get(index, key);
    if (!found && adds)
        json_object_set(index, key, found = entry);
    free(key);
    return found;
}

static bool index_section(json_t *index, const json_t *root, const char *name, ph_error *error)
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
        look_up(index, entry, true);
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
    json_t *index = json_object();
    bool is_sound =
        json_is_object(root) ||
        ph_set_error(error, "it is a list, like the older reflect-config.json, and not an object");
    for (size_t i = 0; i < PH_COUNT(sections) && is_sound; i++)
        is_sound = index_section(index, root, sections[i], error);
    json_decref(is_sound ? metadata->root : root);
    json_decref(is_sound ? metadata->index : index);
    if (is_sound) {
        metadata->root = root;
        metadata->index = index;
    }
    return is_sound;
}

ph_metadata *ph_metadata_new(ph_string existing, ph_error *error)
{
    ph_arena arena = {0};
    ph_metadata *metadata = ph_new(&arena, ph_metadata, 1);
    *metadata = (ph_metadata){PTHREAD_MUTEX_INITIALIZER, .arena = arena};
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
    json_decref(metadata->index);
    ph_arena arena = metadata->arena;
    ph_arena_free(&arena);
}

size_t ph_metadata_call_count(const ph_metadata *metadata, ph_call_status status)
{
    return metadata->calls[status];
}

static bool has_flag(const json_t *entry, const char *scope, const char *members)
{
    char name[sizeof "allDeclaredConstructors"];
    snprintf(name, sizeof name, "all%s%s", scope, members);
    return json_is_true(json_object_get(entry, name));
}

static bool covers(const json_t *entry, ph_wanted_entry wanted)
{
    if (!entry || !wanted.list)
        return entry;
    const json_t *list = json_object_get(entry, wanted.list);
    if (!wanted.member)
        return json_is_true(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), wanted.member))
            return true;
    bool is_constructor = strcmp(json_string_value(json_object_get(wanted.member, "name")), "<init>") == 0;
    const char *members = strcmp(wanted.list, "fields") == 0 ? "Fields"
                          : is_constructor                   ? "Constructors"
                                                             : "Methods";
    return has_flag(entry, "Declared", members) || (wanted.is_public && has_flag(entry, "Public", members));
}

static json_t *list_in(json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

/* Adds what the entries with this condition, or with none, do not cover yet. */
static void add_entry(ph_metadata *metadata, ph_wanted_entry wanted)
{
    json_t *always = json_pack("{s:O}", wanted.key, wanted.subject);
    json_t *fresh = json_pack("{s:{s:s}, s:O}", "condition", "typeReached", wanted.reached_type, wanted.key,
                              wanted.subject);
    if (!covers(look_up(metadata->index, always, false), wanted)) {
        json_t *entry = look_up(metadata->index, fresh, true);
        if (entry == fresh)
            json_array_append(list_in(metadata->root, wanted.section), entry);
        if (!covers(entry, wanted) && wanted.member)
            json_array_append(list_in(entry, wanted.list), wanted.member);
        else if (!covers(entry, wanted))
            json_object_set_new(entry, wanted.list, json_true());
    }
    json_decref(fresh);
    json_decref(always);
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

/* An object's members are written in the order in which they were added, so this fixes the order of those
 * that phial adds. */
static void move_to_end(json_t *object, const char *name)
{
    json_t *member = json_incref(json_object_get(object, name));
    if (member) {
        json_object_del(object, name);
        json_object_set_new(object, name, member);
    }
}

static int append(const char *chars, size_t length, void *text)
{
    ph_put_bytes(text, chars, length);
    return 0;
}

void ph_put_metadata(ph_text *text, ph_metadata *metadata)
{
    ph_arena arena = {.allocator = text->arena->allocator};
    ph_each(wanted, &metadata->wanted)
        add_entry(metadata, *wanted);
    for (size_t s = 0; s < PH_COUNT(sections); s++) {
        json_t *section = json_object_get(metadata->root, sections[s]);
        sort(section, identity_of, &arena);
        move_to_end(metadata->root, sections[s]);
        for (size_t i = 0; i < json_array_size(section); i++) {
            json_t *entry = json_array_get(section, i);
            sort(json_object_get(entry, "fields"), text_of, &arena);
            sort(json_object_get(entry, "methods"), text_of, &arena);
            move_to_end(entry, "fields");
            move_to_end(entry, "methods");
            move_to_end(entry, "unsafeAllocated");
        }
    }
    ph_arena_free(&arena);
    json_dump_callback(metadata->root, append, text, JSON_INDENT(2));
    ph_put_char(text, '\n');
}
