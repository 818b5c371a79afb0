/* The message for a glob that matches nothing. It looks for near classes first, so that only a few are
 * loaded. */
#include <ctype.h>
#include <phial/selection.h>

enum { SUGGESTIONS = 3, LONGEST_COMPARED = 96 };

/* The nearest few, nearest first. Of equals, the earlier stays. */
typedef struct ranking {
    struct {
        const void *item;
        unsigned distance;
    } items[SUGGESTIONS + 1];
    uint32_t count;
} ranking;

static void rank(ranking *r, const void *item, unsigned distance)
{
    uint32_t at = r->count;
    for (; at > 0 && r->items[at - 1].distance > distance; at--)
        r->items[at] = r->items[at - 1];
    r->items[at].item = item;
    r->items[at].distance = distance;
    r->count = PH_MIN(r->count + 1, SUGGESTIONS);
}

static int folded(char c)
{
    return c == '/' || c == '$' ? '.' : tolower((unsigned char)c);
}

static ph_string last_chars(ph_string string, size_t most)
{
    size_t length = PH_MIN(string.length, most);
    return (ph_string){string.chars + string.length - length, length};
}

/* Levenshtein's, but leading parts of `name` may be left out at no cost: String is as near to
 * java/lang/String as can be. */
static unsigned distance(ph_string typed, ph_string name)
{
    typed = last_chars(typed, LONGEST_COMPARED);
    name = last_chars(name, LONGEST_COMPARED);
    unsigned row[LONGEST_COMPARED + 1] = {0};
    for (size_t j = 1; j <= name.length; j++)
        row[j] = folded(name.chars[j - 1]) == '.' ? 0 : row[j - 1] + 1;
    for (size_t i = 0; i < typed.length; i++) {
        unsigned diagonal = row[0]++;
        int c = folded(typed.chars[i]);
        for (size_t j = 1; j <= name.length; j++) {
            unsigned best =
                PH_MIN(diagonal + (c != folded(name.chars[j - 1])), PH_MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[name.length];
}

static ranking nearest_methods(ph_program *program, ph_string class_part, ph_string method_part)
{
    ph_string whole = {class_part.chars, (size_t)(method_part.chars - class_part.chars) + method_part.length};
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(program));
    ranking classes = {0};
    for (size_t i = 0; i < inputs.count; i++)
        rank(&classes, &inputs.items[i],
             PH_MIN(distance(class_part, inputs.items[i].name), distance(whole, inputs.items[i].name)));

    ranking methods = {0};
    for (uint32_t i = 0; i < classes.count; i++) {
        const ph_type *type = ph_type_of_input(program, classes.items[i].item);
        if (!type)
            continue;
        const ph_class *class_ = ph_load(program, type, PH_SIGNATURES);
        ph_each_method(method, class_)
            if (method->code_offset)
                rank(&methods, method,
                     2 * classes.items[i].distance + distance(method_part, ph_atom_string(method->name)));
    }
    return methods;
}

/* Why a class that the glob names exactly still gives no match, or NULL. */
static const char *explanation(const ph_class *class_, const char *glob, ph_arena *arena)
{
    if (!ph_is_input(class_))
        return ph_format(arena, "%s is not among the inputs; it is in %s", ph_type_name(arena, class_->type),
                         ph_entry_location(class_->entry, arena));
    ph_each_method(method, class_)
        if (ph_method_matches(method, glob, arena))
            return ph_format(arena, "%s is %s", ph_method_name(arena, method),
                             method->flags & PH_ACC_NATIVE ? "native" : "abstract");
    return NULL;
}

void ph_report_no_match(ph_program *program, const char *glob)
{
    ph_string name = {glob, strcspn(glob, "(")};
    const char *dot = memrchr(name.chars, '.', name.length);
    ph_string class_part = {glob, dot ? (size_t)(dot - glob) : 0};
    ph_string method_part = last_chars(name, name.length - class_part.length - (dot != NULL));

    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_text message = {&arena};
    const ph_class *class_ = ph_find_class(program, ph_copy_string(&arena, class_part));
    const char *reason = class_ ? explanation(class_, glob, &arena) : NULL;
    if (reason) {
        ph_put_format(&message, ": %s", reason);
    } else {
        ranking near = nearest_methods(program, class_part, method_part);
        for (uint32_t i = 0; i < near.count; i++) {
            ph_put(&message, i ? ", " : "; the nearest: ");
            ph_put_method(&message, near.items[i].item);
        }
    }
    ph_diagnose(ph_program_diagnostics(program), PH_ERROR, "no method with code matches %s%s", glob,
                ph_text_chars(&message));
    ph_arena_free(&arena);
}
