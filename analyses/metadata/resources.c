/* Which resources a string or a pattern names, and what a resource names in turn. */
#include "inference.h"
#include <ctype.h>
#include <phial/module.h>

typedef PH_VECTOR(const ph_resource *) resource_list;

static void index_under(inference *in, ph_dictionary *index, ph_string key, const ph_resource *resource)
{
    resource_list **list = (resource_list **)ph_dictionary_slot(in->arena, index, key);
    *list = *list ? *list : ph_new(in->arena, resource_list, 1);
    ph_push(in->arena, *list, resource);
}

static bool is_own(const ph_resource *resource)
{
    return resource->role == PH_FROM_INPUT;
}

static bool begins_with(ph_string text, ph_string prefix)
{
    return text.length >= prefix.length && ph_string_equals((ph_string){text.chars, prefix.length}, prefix);
}

/* An earlier run's metadata is often packed with the inputs, and names all that it registers. */
static bool can_be_looked_up(const ph_resource *resource)
{
    return resource->is_in_root && resource->role != PH_FROM_JDK &&
           !begins_with(resource->name, ph_string_of("META-INF/native-image/")) &&
           !ph_ends_with(resource->name, ph_string_of("reachability-metadata.json")) &&
           !ph_ends_with(resource->name, ph_string_of(".java"));
}

void ph_index_resources(inference *in)
{
    in->resources = ph_list_resources(ph_program_class_path(in->program), "", in->arena);
    ph_each(resource, &in->resources) {
        ph_string name = resource->name;
        if (!can_be_looked_up(resource))
            continue;
        index_under(in, &in->by_name, name, resource);
        for (size_t i = 0; is_own(resource) && i < name.length; i++)
            if (name.chars[i] == '/') {
                index_under(in, &in->folders, (ph_string){name.chars, i}, resource);
                index_under(in, &in->by_ending, (ph_string){name.chars + i + 1, name.length - i - 1},
                            resource);
            }
    }
}

/* ---- Strings and patterns ---- */

static ph_string beside(inference *in, ph_string neighbour, ph_string name)
{
    const char *slash = memrchr(neighbour.chars, '/', neighbour.length);
    int length = slash ? (int)(slash - neighbour.chars) : 0;
    return ph_normal_path(in->arena, ph_string_of(ph_format(in->arena, "%.*s/%.*s", length, neighbour.chars,
                                                            (int)name.length, name.chars)));
}

/* The resources with that name, from the root or beside a neighbour; for the application, in any folder. */
static const resource_list *resources_named(inference *in, ph_string neighbour, ph_string text,
                                            bool by_application)
{
    enum { LONGEST_NAME = 512 };
    if (text.length > LONGEST_NAME ||
        !(memchr(text.chars, '.', text.length) || memchr(text.chars, '/', text.length)))
        return NULL;
    const char *colon = memrchr(text.chars, ':', text.length);
    if (colon)
        text = (ph_string){colon + 1, (size_t)(text.chars + text.length - colon - 1)};
    ph_mark mark = ph_arena_mark(in->arena);
    ph_string name = ph_normal_path(in->arena, text);
    const resource_list *found = ph_dictionary_get(&in->by_name, name);
    found = found ? found : ph_dictionary_get(&in->by_name, beside(in, neighbour, text));
    found = found || !by_application ? found : ph_dictionary_get(&in->by_ending, name);
    ph_arena_rewind(in->arena, mark);
    return found;
}

static void want_each(inference *in, const resource_list *list, const char *reason)
{
    ph_each(resource, list)
        if (ph_map_add(in->arena, &in->visited, (uintptr_t)*resource, 0))
            ph_want_resource(ph_because(in, reason), (*resource)->name);
}

static const char *string_reason(inference *in, const ph_class *near, bool is_in_annotation)
{
    return REASON(in, "%s in %s names it", is_in_annotation ? "an annotation" : "a string",
                  ph_type_name(in->arena, near->type));
}

/* A glob for a whole folder also permits the lookups that fail there, but must not take in class files. */
static bool match_folder(inference *in, const ph_class *near, ph_string text, bool is_in_annotation)
{
    ph_string name = ph_normal_path(in->arena, text);
    const char *colon = strrchr(name.chars, ':');
    name = colon ? ph_normal_path(in->arena, ph_string_of(colon + 1)) : name;
    const resource_list *inside = ph_dictionary_get(&in->folders, name);
    if (!inside || ph_string_is(name, "META-INF") ||
        ph_classes_beginning(in->files, ph_string_of(ph_format(in->arena, "%s/", name.chars))).count)
        return false;
    const char *reason = string_reason(in, near, is_in_annotation);
    ph_want_glob(ph_because(in, reason), name, "/**", ph_string_of(""));
    want_each(in, inside, reason);
    return true;
}

bool ph_match_resources(inference *in, const ph_class *near, ph_string text, bool is_in_annotation)
{
    const resource_list *found =
        resources_named(in, ph_atom_string(near->type->name), text, ph_is_own(&in->flow, near));
    if (found)
        want_each(in, found, string_reason(in, near, is_in_annotation));
    if (is_in_annotation && ph_has_bundle(in, text))
        ph_want_bundle(ph_because(in, string_reason(in, near, true)), text);
    return found || (ph_is_own(&in->flow, near) && match_folder(in, near, text, is_in_annotation));
}

static bool has_level_beginning(ph_string name, ph_string prefix)
{
    for (size_t i = 0; i < name.length; i++)
        if ((!i || name.chars[i - 1] == '/') &&
            begins_with((ph_string){name.chars + i, name.length - i}, prefix))
            return true;
    return false;
}

/* A pattern matches in the inputs, and in the archive that has it. Without a prefix it is too vague, unless
 * it is the application's or goes straight to the lookup. */
bool ph_match_resource_pattern(inference *in, const flow_source *pattern, bool is_whole, const char *reason)
{
    enum { SHORTEST = 3 };
    const ph_class *owner = pattern->method->owner;
    ph_string prefix = pattern->text;
    if (begins_with(prefix, ph_string_of("/")))
        prefix = (ph_string){prefix.chars + 1, prefix.length - 1};
    bool has_prefix = prefix.length >= SHORTEST && !strpbrk(prefix.chars, " :");
    if (!has_prefix &&
        (prefix.length || pattern->suffix.length < SHORTEST || !(is_whole || ph_is_own(&in->flow, owner))))
        return false;
    if (has_prefix && is_whole && !ph_is_own(&in->flow, owner) && prefix.chars[prefix.length - 1] != '/')
        ph_want_glob(ph_because(in, reason), prefix, "*", pattern->suffix);
    bool has_match = false;
    ph_each(resource, &in->resources) {
        bool is_near = is_own(resource) || resource->container == ph_entry_container(owner->entry);
        if (!is_near || !ph_ends_with(resource->name, pattern->suffix) ||
            !has_level_beginning(resource->name, prefix) || !can_be_looked_up(resource))
            continue;
        has_match = true;
        want_each(in, &(resource_list){&(const ph_resource *){resource}, 1}, reason);
    }
    return has_match;
}

/* ---- What a resource names ---- */

static ph_string take_word(ph_string *text, const char *others)
{
    size_t start = 0;
    size_t end = 0;
    for (; end < text->length; end++) {
        unsigned char c = (unsigned char)text->chars[end];
        bool is_in_word = isalnum(c) || c >= 0x80 || (c && strchr(others, c));
        if (!is_in_word && end > start)
            break;
        start += !is_in_word;
    }
    ph_string word = {text->chars + start, end - start};
    *text = (ph_string){text->chars + end, text->length - end};
    return word;
}

/* `max-size`, `max_size` and `maxSize` are one word. */
static void note_words(inference *in, ph_string text)
{
    for (ph_string word; (word = take_word(&text, "-_")).length;) {
        ph_text plain = {in->arena};
        for (size_t i = 0; i < word.length; i++)
            if (!strchr("-_", word.chars[i]))
                ph_put_char(&plain, (char)tolower((unsigned char)word.chars[i]));
        ph_dictionary_add(in->arena, &in->configured_words, ph_text_string(&plain));
    }
}

/* The index of names has no class of the JDK. A member may follow the name. */
static void claim_jdk_classes(inference *in, claim c, ph_string text)
{
    for (ph_string word; (word = ph_take_qualified_name(&text)).length;) {
        const char *dot =
            begins_with(word, ph_string_of("java")) ? memrchr(word.chars, '.', word.length) : NULL;
        c.type = dot ? ph_type_for_name(&in->registrar.finder, word) : NULL;
        if (dot && !ph_inferred_class(in, c.type))
            c.type =
                ph_type_for_name(&in->registrar.finder, (ph_string){word.chars, (size_t)(dot - word.chars)});
        if (ph_inferred_class(in, c.type))
            ph_claim(in, c);
    }
}

static void claim_named_classes(inference *in, const ph_resource *resource, ph_string text,
                                const char *reason)
{
    bool lists_providers = begins_with(resource->name, ph_string_of("META-INF/services/"));
    claim c = {NULL, in->uses_by_name & ~(uint32_t)(SERIALIZED | IN_ARRAY | SERVICE | IN_CLASS_NAME),
               is_own(resource) && !lists_providers ? CONFIGURED : IN_LIBRARY, reason};
    c.uses = lists_providers ? QUERIED | CONSTRUCTED : c.uses;
    if (!c.uses || ph_string_is(resource->name, "META-INF/MANIFEST.MF"))
        return;
    if (!in->class_names)
        in->class_names = ph_index_class_names(in->program, in->arena);
    ph_classes named = ph_classes_named_in(in->class_names, resource->name, text, in->arena);
    ph_each(class_, &named) {
        c.type = (*class_)->type;
        ph_claim(in, c);
    }
    if (!lists_providers)
        claim_jdk_classes(in, c, text);
}

/* The resources that a library's resource names are not read, since they are schemas and the like, whose
 * documentation names many classes. Nor are archives. */
static void read_resource(inference *in, const ph_resource *resource)
{
    ph_string text;
    ph_error error;
    if (!ph_resource_read_text(resource, in->arena, &text, &error)) {
        ph_diagnose(ph_program_diagnostics(in->program), PH_WARNING, "%s: %s, so what it names gets no entry",
                    ph_resource_location(resource, in->arena), error.cause);
        return;
    }
    if (begins_with(text, ph_string_of("PK\3\4")))
        return;
    ph_text reason = {&in->registrar.metadata->arena};
    ph_put_visible(&reason, resource->name);
    ph_put(&reason, " names it");
    const char *why = ph_text_chars(&reason);
    claim_named_classes(in, resource, text, why);
    if (!text.length || memchr(text.chars, '\0', text.length))
        return;
    if (is_own(resource))
        note_words(in, text);
    for (ph_string word; in->flow.has_open_resource && (word = take_word(&text, "-_./")).length;) {
        const resource_list *found = resources_named(in, resource->name, word, is_own(resource));
        if (found && is_own(resource))
            want_each(in, found, why);
        else if (found)
            ph_want_glob(ph_because(in, why), found->items[0]->name, "", ph_string_of(""));
    }
}

bool ph_has_bundle(inference *in, ph_string name)
{
    const ph_type *type = ph_type_for_name(&in->registrar.finder, name);
    const ph_type *bundle =
        ph_type_named(ph_program_universe(in->program), ph_string_of("java/util/ResourceBundle"));
    return ph_dictionary_get(&in->by_name, ph_string_of(ph_format(in->arena, "%s.properties",
                                                                  ph_with_slashes(in->arena, name).chars))) ||
           (ph_inferred_class(in, type) && ph_is_subtype(in->program, type, bundle) == PH_YES);
}

/* A bundle may also be a class, with one more for each locale. */
static void claim_bundle_classes(inference *in, ph_looked_up bundle)
{
    ph_input_classes files = ph_classes_beginning(in->files, bundle.name);
    ph_each(file, &files)
        if (file->name.length == bundle.name.length || file->name.chars[bundle.name.length] == '_')
            ph_claim(in, (claim){ph_type_of_input(in->program, file), QUERIED | CONSTRUCTED, IN_LIBRARY,
                                 bundle.reason});
}

void ph_follow_resources(inference *in)
{
    const ph_metadata *metadata = in->registrar.metadata;
    while (in->next_name < metadata->looked_up.count) {
        ph_looked_up one = metadata->looked_up.items[in->next_name++];
        const resource_list *found = one.is_bundle ? NULL : ph_dictionary_get(&in->by_name, one.name);
        if (one.is_bundle)
            claim_bundle_classes(in, one);
        for (uint32_t i = 0; found && i < found->count; i++)
            if (ph_map_add(in->arena, &in->read, (uintptr_t)found->items[i], 0))
                read_resource(in, found->items[i]);
    }
}

/* ---- Modules ---- */

static void index_module(inference *in, ph_dictionary *by_package, const ph_module *module)
{
    ph_each(package, &module->packages)
        *ph_dictionary_slot(in->arena, by_package, *package) = (void *)module;
    ph_each(row, &module->exported)
        *ph_dictionary_slot(in->arena, by_package, row->subject) = (void *)module;
    ph_each(row, &module->opened)
        *ph_dictionary_slot(in->arena, by_package, row->subject) = (void *)module;
}

static void add_in_module(inference *in, ph_wanted_entry wanted, const ph_module *module)
{
    ph_metadata *metadata = in->registrar.metadata;
    ph_text name = {&metadata->arena};
    ph_put_visible(&name, module->name);
    wanted.module = ph_text_chars(&name);
    json_incref(wanted.subject);
    ph_push(&metadata->arena, &metadata->wanted, wanted);
}

/* A modular jar may be put on the class path or on the module path, so its resources get both entries. */
void ph_assign_modules(inference *in, uint32_t first_wanted)
{
    ph_modules modules = ph_all_modules(ph_program_class_path(in->program), in->arena);
    PH_VECTOR(const ph_module *) own = {0};
    ph_each(module, &modules)
        if (module->role == PH_FROM_INPUT)
            ph_push(in->arena, &own, module);
    ph_dictionary by_package = {0};
    ph_each(module, &modules)
        if (module->role == PH_FROM_JDK || own.count)
            index_module(in, &by_package, module);
    const ph_metadata *metadata = in->registrar.metadata;
    for (uint32_t i = first_wanted, end = metadata->wanted.count; i < end; i++) {
        ph_wanted_entry wanted = metadata->wanted.items[i];
        if (strcmp(wanted.key, "glob") != 0)
            continue;
        const char *glob = json_string_value(wanted.subject);
        const char *slash = strrchr(glob, '/');
        const ph_module *holder =
            slash ? ph_dictionary_get(&by_package, (ph_string){glob, (size_t)(slash - glob)}) : NULL;
        if (holder)
            add_in_module(in, wanted, holder);
        for (uint32_t k = 0; !holder && k < own.count; k++)
            add_in_module(in, wanted, own.items[k]);
    }
}
