/* The Signature attribute: a recursive descent over the grammar of JVMS 4.7.9.1. */
#include "attributes.h"

typedef PH_VECTOR(ph_generic_type) type_list;

/* After an error the text is empty, so every loop ends. */
typedef struct parser {
    ph_class_file *file;
    ph_string rest;
    bool has_failed;
    PH_VECTOR(const ph_type *) classes;
} parser;

static ph_generic_type take_type(parser *p, unsigned depth);

static void require(parser *p, bool condition)
{
    if (!condition) {
        p->has_failed = true;
        p->rest.length = 0;
    }
}

static ph_string take_chars(parser *p, size_t length)
{
    ph_string taken = {p->rest.chars, length};
    p->rest = (ph_string){p->rest.chars + length, p->rest.length - length};
    return taken;
}

static bool is_next(const parser *p, char c)
{
    return p->rest.length && *p->rest.chars == c;
}

static bool take(parser *p, char c)
{
    return is_next(p, c) && take_chars(p, 1).length;
}

/* Whether a list that ends with `end` goes on. */
static bool goes_on(parser *p, char end)
{
    require(p, p->rest.length);
    return !p->has_failed && !take(p, end);
}

/* An identifier, or several with slashes between them. */
static ph_string take_name(parser *p)
{
    size_t length = 0;
    while (length < p->rest.length && !strchr(".;[<>:", p->rest.chars[length]))
        length++;
    require(p, length);
    return take_chars(p, length);
}

static const ph_generic_type *kept(const parser *p, ph_generic_type type)
{
    return ph_copy(p->file->tables, &type, sizeof type);
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static ph_generic_type take_argument(parser *p, unsigned depth)
{
    if (take(p, '*'))
        return (ph_generic_type){PH_GENERIC_EXTENDS};
    if (take(p, '+'))
        return (ph_generic_type){PH_GENERIC_EXTENDS, .inner = kept(p, take_type(p, depth))};
    if (take(p, '-'))
        return (ph_generic_type){PH_GENERIC_SUPER, .inner = kept(p, take_type(p, depth))};
    return take_type(p, depth);
}

/* In La/B<TT;>.C; the class is a/B$C, and a/B<T> is its outer type. */
// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static ph_generic_type take_class(parser *p, unsigned depth)
{
    ph_arena *arena = p->file->tables;
    ph_generic_type type = {PH_GENERIC_NAMED};
    do {
        ph_string name = take_name(p);
        if (type.type) {
            type = (ph_generic_type){PH_GENERIC_NAMED, .outer = kept(p, type)};
            name = ph_string_of(
                ph_format(arena, "%s$%.*s", type.outer->type->name, (int)name.length, name.chars));
        }
        type.type = name.length ? ph_type_named(p->file->universe, name) : NULL;
        require(p, type.type && depth++ <= PH_MAX_ATTRIBUTE_DEPTH);
        ph_push(arena, &p->classes, type.type);
        type_list arguments = {0};
        for (bool has_arguments = take(p, '<'); has_arguments && goes_on(p, '>');) {
            ph_generic_type argument = take_argument(p, depth);
            ph_push(arena, &arguments, argument);
        }
        type.items = arguments.items;
        type.count = arguments.count;
    } while (take(p, '.'));
    require(p, take(p, ';'));
    return type;
}

static ph_generic_type take_variable(parser *p)
{
    ph_generic_type variable = {PH_GENERIC_VARIABLE, .name = ph_intern(p->file->universe, take_name(p))};
    require(p, variable.name);
    return variable;
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static ph_generic_type take_type(parser *p, unsigned depth)
{
    require(p, depth <= PH_MAX_ATTRIBUTE_DEPTH);
    if (take(p, '['))
        return (ph_generic_type){PH_GENERIC_ARRAY, .inner = kept(p, take_type(p, depth + 1))};
    if (take(p, 'L'))
        return take_class(p, depth);
    if (take(p, 'T')) {
        ph_generic_type variable = take_variable(p);
        require(p, take(p, ';'));
        return variable;
    }
    for (size_t sort = 0; PH_PRIMITIVE_LETTERS[sort]; sort++)
        if (take(p, PH_PRIMITIVE_LETTERS[sort]))
            return (ph_generic_type){PH_GENERIC_NAMED, .type = ph_common(p->file->universe)->primitive[sort]};
    require(p, false);
    return (ph_generic_type){0};
}

static void add_type(parser *p, type_list *list)
{
    ph_generic_type type = take_type(p, 0);
    ph_push(p->file->tables, list, type);
}

static ph_generic_types take_variables(parser *p)
{
    type_list variables = {0};
    for (bool has_any = take(p, '<'); has_any && goes_on(p, '>');) {
        ph_generic_type variable = take_variable(p);
        type_list bounds = {0};
        require(p, is_next(p, ':'));
        /* The bound that is a class may be left out before those that are interfaces. */
        while (take(p, ':'))
            if (!is_next(p, ':') && !is_next(p, '>'))
                add_type(p, &bounds);
        variable.items = bounds.items;
        variable.count = bounds.count;
        ph_push(p->file->tables, &variables, variable);
    }
    return (ph_generic_types){variables.items, variables.count};
}

typedef enum declaration { OF_FIELD, OF_CLASS, OF_METHOD } declaration;

static const ph_generic_signature *generics_in(ph_class_file *file, ph_bytes table, declaration of)
{
    ph_cursor cursor = ph_open_attribute(file, table, "Signature");
    parser p = {file, ph_pool_text(file, ph_take_u2(&cursor))};
    if (!p.rest.length)
        return NULL;
    ph_generic_signature signature = {of == OF_FIELD ? (ph_generic_types){0} : take_variables(&p)};
    type_list types = {0};
    type_list thrown = {0};
    if (of == OF_METHOD) {
        for (require(&p, take(&p, '(')); goes_on(&p, ')');)
            add_type(&p, &types);
        signature.result = kept(&p, take_type(&p, 0));
        while (take(&p, '^'))
            add_type(&p, &thrown);
    } else {
        do
            add_type(&p, &types);
        while (of == OF_CLASS && p.rest.length);
    }
    signature.types = (ph_generic_types){types.items, types.count};
    signature.thrown = (ph_generic_types){thrown.items, thrown.count};
    signature.classes = (ph_type_list){p.classes.items, p.classes.count};
    return p.has_failed || p.rest.length ? NULL : ph_copy(file->tables, &signature, sizeof signature);
}

const ph_generic_signature *ph_class_generics(ph_class_file *file)
{
    return generics_in(file, file->attributes, OF_CLASS);
}

const ph_generic_signature *ph_field_generics_in(ph_class_file *file, ph_bytes table)
{
    return generics_in(file, table, OF_FIELD);
}

const ph_generic_signature *ph_field_generics(ph_class_file *file, const ph_field *field)
{
    return generics_in(file, ph_field_attributes(file, field), OF_FIELD);
}

const ph_generic_signature *ph_method_generics(ph_class_file *file, const ph_method *method)
{
    return generics_in(file, ph_method_attributes(file, method), OF_METHOD);
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static void put_named(ph_text *text, const ph_generic_type *type)
{
    if (type->outer) {
        put_named(text, type->outer);
        ph_put_visible(text, ph_string_of(type->type->name + strlen(type->outer->type->name)));
    } else {
        ph_put_type(text, type->type);
    }
    ph_each(argument, type) {
        ph_put(text, argument == type->items ? "<" : ", ");
        ph_put_generic_type(text, argument);
    }
    ph_put(text, type->count ? ">" : "");
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
void ph_put_generic_type(ph_text *text, const ph_generic_type *type)
{
    switch (type->sort) {
    case PH_GENERIC_NAMED: put_named(text, type); break;
    case PH_GENERIC_VARIABLE: ph_put_visible(text, ph_atom_string(type->name)); break;
    case PH_GENERIC_ARRAY:
        ph_put_generic_type(text, type->inner);
        ph_put(text, "[]");
        break;
    default:
        ph_put(text, !type->inner ? "?" : type->sort == PH_GENERIC_SUPER ? "? super " : "? extends ");
        if (type->inner)
            ph_put_generic_type(text, type->inner);
    }
}
