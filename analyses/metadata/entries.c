#include "entries.h"
#include <stdlib.h>

static json_t *spelled_name(const registrar *r, ph_string name)
{
    ph_text text = {r->finder.arena};
    ph_put_visible(&text, name);
    return json_string(ph_text_chars(&text));
}

static json_t *spelled_type(const registrar *r, const ph_type *type)
{
    return json_string(ph_type_name(r->finder.arena, type));
}

static json_t *spelled_types(const registrar *r, ph_type_list types)
{
    json_t *list = json_array();
    ph_each(type, &types)
        json_array_append_new(list, spelled_type(r, *type));
    return list;
}

static void want(const registrar *r, ph_wanted_entry wanted)
{
    wanted.reached_type = r->condition;
    wanted.reason = r->reason;
    wanted.rank = r->rank;
    ph_push(&r->metadata->arena, &r->metadata->wanted, wanted);
}

static bool is_new(const registrar *r, const void *subject)
{
    return !r->wanted || ph_map_add(r->finder.arena, r->wanted, (uintptr_t)subject, 0);
}

void ph_want_type(const registrar *r, const ph_type *type)
{
    if (type && is_new(r, type))
        want(r, (ph_wanted_entry){"reflection", "type", spelled_type(r, type)});
}

void ph_want_flag(const registrar *r, const ph_type *type, const char *flag)
{
    if (ph_writes_old_lists(r->metadata) && strcmp(flag, "serializable") == 0) {
        want(r, (ph_wanted_entry){"serialization", "type", spelled_type(r, type)});
        flag = NULL;
    }
    want(r, (ph_wanted_entry){"reflection", "type", spelled_type(r, type), flag});
}

void ph_want_proxy(const registrar *r, ph_type_list interfaces)
{
    want(r,
         (ph_wanted_entry){"reflection", "type", json_pack("{s:o}", "proxy", spelled_types(r, interfaces))});
}

void ph_want_method_named(const registrar *r, const ph_type *owner, ph_string name, ph_type_list parameters,
                          bool is_public)
{
    json_t *method = json_pack("{s:o, s:o}", "name", spelled_name(r, name), "parameterTypes",
                               spelled_types(r, parameters));
    want(r, (ph_wanted_entry){"reflection", "type", spelled_type(r, owner), "methods", method, is_public});
}

void ph_want_field_named(const registrar *r, const ph_type *owner, ph_string name, bool is_public)
{
    json_t *field = json_pack("{s:o}", "name", spelled_name(r, name));
    want(r, (ph_wanted_entry){"reflection", "type", spelled_type(r, owner), "fields", field, is_public});
}

void ph_want_method(const registrar *r, const ph_method *method)
{
    if (is_new(r, method))
        ph_want_method_named(
            r, method->owner->type, ph_atom_string(method->name),
            (ph_type_list){method->signature->parameters, method->signature->parameter_count},
            method->flags & PH_ACC_PUBLIC);
}

void ph_want_field(const registrar *r, const ph_field *field)
{
    if (is_new(r, field))
        ph_want_field_named(r, field->owner->type, ph_atom_string(field->name), field->flags & PH_ACC_PUBLIC);
}

/* ---- Resources ---- */

ph_string ph_normal_path(ph_arena *arena, ph_string path)
{
    ph_text normal = {arena};
    for (size_t start = 0, end = 0; start < path.length; start = ++end) {
        while (end < path.length && path.chars[end] != '/')
            end++;
        ph_string level = {path.chars + start, end - start};
        if (ph_string_is(level, "..")) {
            if (!normal.length)
                break;
            const char *slash = memrchr(normal.chars, '/', normal.length);
            normal.length = slash ? (size_t)(slash - normal.chars) : 0;
        } else if (level.length && !ph_string_is(level, ".")) {
            ph_put(&normal, normal.length ? "/" : "");
            ph_put_bytes(&normal, level.chars, level.length);
        }
    }
    return ph_text_string(&normal);
}

ph_string ph_with_slashes(ph_arena *arena, ph_string name)
{
    char *copy = ph_copy_string(arena, name);
    for (char *dot = copy; (dot = strchr(dot, '.'));)
        *dot = '/';
    return ph_string_of(copy);
}

static void put_escaped(ph_text *glob, ph_string text)
{
    for (size_t i = 0; i < text.length; i++) {
        ph_put(glob, text.chars[i] && strchr("*?[]{}", text.chars[i]) ? "\\" : "");
        ph_put_char(glob, text.chars[i]);
    }
}

void ph_want_glob(const registrar *r, ph_string prefix, const char *wildcard, ph_string suffix)
{
    ph_text glob = {r->finder.arena};
    put_escaped(&glob, prefix);
    ph_put(&glob, wildcard);
    put_escaped(&glob, suffix);
    ph_string normal = ph_normal_path(r->finder.arena, ph_text_string(&glob));
    if (normal.length)
        want(r, (ph_wanted_entry){"resources", "glob", spelled_name(r, normal)});
}

static void note_name(const registrar *r, ph_string name, bool is_bundle)
{
    ph_arena *arena = &r->metadata->arena;
    name.chars = ph_copy_string(arena, name);
    ph_push(arena, &r->metadata->looked_up, (ph_looked_up){name, is_bundle, r->condition, r->reason});
}

void ph_want_resource(const registrar *r, ph_string path)
{
    ph_want_glob(r, path, "", ph_string_of(""));
    note_name(r, ph_normal_path(r->finder.arena, path), false);
}

/* No entry for a bundle both fits the schema and is read before release 25. Its files do as well. */
void ph_want_bundle(const registrar *r, ph_string name)
{
    if (ph_writes_old_lists(r->metadata))
        want(r, (ph_wanted_entry){"bundles", "name", spelled_name(r, name)});
    else if (r->metadata->release)
        want(r, (ph_wanted_entry){"resources", "bundle", spelled_name(r, name)});
    ph_string path = ph_with_slashes(r->finder.arena, name);
    ph_want_glob(r, path, "", ph_string_of(".properties"));
    ph_want_glob(r, path, "_*", ph_string_of(".properties"));
    note_name(r, path, true);
}

/* ---- What is left ---- */

const char *ph_short_method_name(ph_arena *arena, const ph_method *method)
{
    ph_text text = {arena};
    ph_put_type(&text, method->owner->type);
    ph_put_char(&text, '.');
    ph_put_visible(&text, ph_atom_string(method->name));
    return ph_text_chars(&text);
}

void ph_leave_to_user(ph_metadata *metadata, const ph_method *method, uint32_t line, const char *advice)
{
    ph_text file = {&metadata->arena};
    ph_put_place(&file, method->owner, 0);
    ph_left_call left = {ph_text_chars(&file), line, advice};
    ph_push(&metadata->arena, &metadata->left, left);
}

static int by_place(const void *left, const void *right)
{
    const ph_left_call *a = left;
    const ph_left_call *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    return order ? order : strcmp(a->advice, b->advice);
}

ph_metadata_items ph_metadata_left(ph_metadata *metadata)
{
    ph_sort_items(&metadata->left, by_place);
    ph_metadata_items items = {0};
    ph_each(one, &metadata->left)
        if (one == metadata->left.items || by_place(one - 1, one) != 0) {
            const char *place =
                one->line ? ph_format(&metadata->arena, "%s:%u", one->file, one->line) : one->file;
            ph_push(&metadata->arena, &items, (ph_metadata_item){place, one->advice});
        }
    return items;
}
