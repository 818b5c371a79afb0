#include <phial/map.h>
#include <phial/selection.h>
#include <phial/vector.h>

/* fnmatch would take the brackets of array descriptors for sets. */
static bool matches(ph_string text, const char *glob)
{
    const char *after_star = NULL;
    ph_string retry = text;
    while (text.length) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (*glob == '?') {
            glob++;
            ph_take_code_point(&text);
        } else if (*glob == *text.chars) {
            glob++;
            text = (ph_string){text.chars + 1, text.length - 1};
        } else if (after_star) {
            glob = after_star;
            ph_take_code_point(&retry);
            text = retry;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

bool ph_glob_matches(const char *glob, const char *text)
{
    return matches(ph_string_of(text), glob);
}

bool ph_method_matches(const ph_method *method, const char *glob, ph_arena *scratch)
{
    ph_mark mark = ph_arena_mark(scratch);
    ph_text text = {scratch};
    ph_put_field_ref(&text, &(ph_field_ref){method->owner->type, method->name});
    bool found = matches(ph_text_string(&text), glob);
    if (!found && strchr(glob, '(')) {
        ph_put_visible(&text, ph_atom_string(method->signature->descriptor));
        found = matches(ph_text_string(&text), glob);
    }
    ph_arena_rewind(scratch, mark);
    return found;
}

/* Compares only as far as the glob is plain ASCII, in which the two spellings cannot differ. */
static bool could_match_in(ph_string class_name, const char *glob)
{
    for (size_t i = 0; i <= class_name.length; i++) {
        if (glob[i] == '*' || glob[i] == '?' || glob[i] == '\\' || glob[i] & 0x80)
            return true;
        if (glob[i] != (i == class_name.length || class_name.chars[i] == '/' ? '.' : class_name.chars[i]))
            return false;
    }
    return true;
}

typedef PH_VECTOR(ph_input_class) class_list;

/* Adds the inputs that the glob names outright, unless they are there already, and returns whether there are
 * any. Neither a method's name nor its descriptor holds a dot. */
static bool add_classes_spelled_by(ph_program *program, const char *glob, class_list *list, ph_map *added,
                                   ph_arena *arena)
{
    const char *dot = strrchr(glob, '.');
    if (!dot || strpbrk(glob, "*?"))
        return false;
    bool has_input = false;
    ph_classes classes =
        ph_find_classes(program, ph_copy_string(arena, (ph_string){glob, (size_t)(dot - glob)}), arena);
    ph_each(class_, &classes) {
        const ph_type *type = (*class_)->type;
        if (ph_map_add(arena, added, (uintptr_t)type, 0) && ph_is_input(*class_))
            ph_push(arena, list,
                    (ph_input_class){ph_atom_string(type->name), (*class_)->entry, type->loader});
        has_input |= ph_is_input(*class_);
    }
    return has_input;
}

static int by_name_and_loader(const void *first, const void *second)
{
    const ph_input_class *a = first;
    const ph_input_class *b = second;
    int order = strcmp(a->name.chars, b->name.chars);
    return order ? order : strcmp(a->loader ? a->loader->name : "", b->loader ? b->loader->name : "");
}

static bool look_up_directly(ph_program *program, ph_globs globs, ph_arena *arena, ph_input_classes *classes)
{
    class_list found = {0};
    ph_map added = {0};
    ph_each(glob, &globs)
        if (!add_classes_spelled_by(program, *glob, &found, &added, arena))
            return false;
    ph_sort_items(&found, by_name_and_loader);
    *classes = (ph_input_classes){found.items, found.count};
    return true;
}

ph_input_classes ph_candidate_classes(ph_program *program, ph_globs globs, ph_arena *arena)
{
    ph_input_classes classes;
    if (globs.count && look_up_directly(program, globs, arena, &classes))
        return classes;
    classes = ph_class_path_inputs(ph_program_class_path(program));
    if (!globs.count)
        return classes;

    class_list candidates = {0};
    ph_each(input, &classes) {
        size_t i = 0;
        while (i < globs.count && !could_match_in(input->name, globs.items[i]))
            i++;
        if (i < globs.count)
            ph_push(arena, &candidates, *input);
    }
    return (ph_input_classes){candidates.items, candidates.count};
}
