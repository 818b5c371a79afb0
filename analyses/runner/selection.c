#include <phial/selection.h>
#include <phial/vector.h>
#include <stdlib.h>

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

/* Neither a method's name nor its descriptor holds a dot. */
static const ph_class *class_spelled_by(ph_program *program, const char *glob, ph_arena *arena)
{
    const char *dot = strrchr(glob, '.');
    if (!dot || strpbrk(glob, "*?"))
        return NULL;
    const ph_class *class_ =
        ph_find_class(program, ph_copy_string(arena, (ph_string){glob, (size_t)(dot - glob)}));
    return class_ && ph_is_input(class_) ? class_ : NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ph_input_class *)a)->name.chars, ((const ph_input_class *)b)->name.chars);
}

static bool look_up_directly(ph_program *program, ph_globs globs, ph_arena *arena, ph_input_classes *classes)
{
    ph_input_class *found = ph_new(arena, ph_input_class, globs.count);
    for (size_t i = 0; i < globs.count; i++) {
        const ph_class *class_ = class_spelled_by(program, globs.items[i], arena);
        if (!class_)
            return false;
        found[i] = (ph_input_class){ph_atom_string(class_->type->name), class_->entry};
    }
    qsort(found, globs.count, sizeof *found, by_name);
    *classes = (ph_input_classes){found, 1};
    for (size_t i = 1; i < globs.count; i++)
        if (found[i].entry != found[i - 1].entry)
            found[classes->count++] = found[i];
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

    PH_VECTOR(ph_input_class) candidates = {0};
    ph_each(input, &classes) {
        size_t i = 0;
        while (i < globs.count && !could_match_in(input->name, globs.items[i]))
            i++;
        if (i < globs.count)
            ph_push(arena, &candidates, *input);
    }
    return (ph_input_classes){candidates.items, candidates.count};
}
