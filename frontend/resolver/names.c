/* Finding classes and their members by name. */
#include "state.h"

static const ph_type *type_through(const ph_program *program, const ph_loader *loader, ph_string name)
{
    return ph_type_named(ph_universe_of(program->universe, loader), name);
}

static bool exists(ph_program *program, const ph_type *type)
{
    type = ph_element_type(type);
    return type->sort != PH_TYPE_CLASS || ph_load_if_present(program, type);
}

const ph_type *ph_type_of_input(const ph_program *program, const ph_input_class *input)
{
    const ph_type *type = type_through(program, input->loader, input->name);
    return type && type->sort == PH_TYPE_CLASS ? type : NULL;
}

ph_type_list ph_namesakes(ph_program *program, ph_string name, ph_arena *arena)
{
    PH_VECTOR(const ph_type *) found = {0};
    const ph_type *shared = type_through(program, NULL, name);
    if (!shared)
        return (ph_type_list){0};
    if (exists(program, shared))
        ph_push(arena, &found, shared);
    const ph_type *element = ph_element_type(shared);
    ph_loaders loaders = ph_class_path_loaders(program->class_path);
    ph_each(loader, &loaders) {
        bool has_own =
            element->sort == PH_TYPE_CLASS && (*loader)->defines(*loader, ph_atom_string(element->name));
        if (has_own && exists(program, type_through(program, *loader, name)))
            ph_push(arena, &found, type_through(program, *loader, name));
    }
    return (ph_type_list){found.items, found.count};
}

const ph_type *ph_type_asked_for(ph_program *program, const ph_loader *loader, ph_string name)
{
    const ph_type *type = type_through(program, loader, name);
    if (!type || exists(program, type))
        return type;
    ph_arena arena = {.allocator = program->allocator};
    ph_type_list others = ph_namesakes(program, name, &arena);
    type = others.count ? others.items[0] : type;
    ph_arena_free(&arena);
    return type;
}

ph_classes ph_find_classes(ph_program *program, const char *name, ph_arena *arena)
{
    char *internal = ph_copy_string(arena, ph_string_of(ph_to_modified_utf8(arena, ph_string_of(name))));
    for (char *dot = internal; (dot = strchr(dot, '.'));)
        *dot = '/';
    ph_type_list types =
        *internal == '[' ? (ph_type_list){0} : ph_namesakes(program, ph_string_of(internal), arena);
    const ph_class **classes = ph_new(arena, const ph_class *, types.count);
    for (uint32_t i = 0; i < types.count; i++)
        classes[i] = ph_load(program, types.items[i], PH_SIGNATURES);
    return (ph_classes){classes, types.count};
}

const ph_class *ph_find_class(ph_program *program, const char *name)
{
    ph_arena arena = {.allocator = program->allocator};
    ph_classes found = ph_find_classes(program, name, &arena);
    const ph_class *first = found.count ? found.items[0] : NULL;
    ph_arena_free(&arena);
    return first;
}

/* The text is often the atom itself, and most others differ at once. */
static bool spells(ph_atom atom, const char *text)
{
    return atom == text || (*atom == *text && strcmp(atom, text) == 0);
}

const ph_method *ph_declared_method(ph_program *program, const ph_class *class_, const char *name,
                                    const char *descriptor)
{
    ph_load(program, class_->type, PH_SIGNATURES);
    ph_each_method_like(method, class_, name) if (spells(method->name, name) &&
                                                  (!descriptor || spells(method->signature->descriptor,
                                                                         descriptor))) return method;
    return NULL;
}

/* Members are matched by their descriptors, whichever loaders those are read through. */
static bool are_spelled_alike(const ph_type *a, const ph_type *b)
{
    if (a == b || a->dimensions != b->dimensions)
        return a == b;
    a = ph_element_type(a);
    b = ph_element_type(b);
    return a->sort == b->sort && strcmp(a->name, b->name) == 0;
}

const ph_field *ph_declared_field(ph_program *program, const ph_class *class_, const char *name,
                                  const ph_type *type)
{
    ph_load(program, class_->type, PH_SIGNATURES);
    ph_each_field_like(field, class_, name) if (spells(field->name, name) &&
                                                (!type || are_spelled_alike(field->type, type))) return field;
    return NULL;
}
