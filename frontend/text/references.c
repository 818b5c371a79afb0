/* Types, members and constants. */
#include "archive/slices.h"
#include "syntax.h"

#include <errno.h>
#include <locale.h>
#include <math.h>

enum { MAX_NESTING = 64 };

const char *const ph_handle_words[] = {
    "getfield",     "getstatic",     "putfield", "putstatic",       "invokevirtual",
    "invokestatic", "invokespecial", "new",      "invokeinterface", NULL};

/* Takes names with the dots between them, and the brackets of array types. */
static ph_string scan_path(ph_scanner *s)
{
    const char *start = ph_next_place(s).at;
    for (;;) {
        ph_parse_until(s, PH_PATH_DELIMITERS);
        if (s->end - s->here.at < 2 || memcmp(s->here.at, "[]", 2) != 0)
            break;
        s->here.at += 2;
        if (!ph_has_more(s) || (*s->here.at != '.' && *s->here.at != '['))
            break;
    }
    return (ph_string){start, (size_t)(s->here.at - start)};
}

static const ph_type *type_of_path(ph_scanner *s, ph_string path, ph_text_place place)
{
    uint32_t dimensions = 0;
    while (ph_take_suffix(&path, "[]"))
        dimensions++;
    if (ph_string_is(path, "void"))
        ph_mistake(s, place, "no field or value has the type void");
    const ph_type *type = NULL;
    for (ph_sort sort = PH_TYPE_BOOLEAN; sort < PH_TYPE_NULL && !type; sort++)
        if (ph_string_is(path, ph_common(s->universe)->primitive[sort]->name))
            type = ph_common(s->universe)->primitive[sort];
    if (!type && path.length)
        type = ph_type_named(s->universe, ph_unescape(s, path, '/'));
    for (; type && dimensions > 0; dimensions--)
        type = ph_array_of(s->universe, type);
    if (!type) {
        s->here = place;
        ph_expected(s, "a type, such as int or java.lang.String[]");
    }
    return type;
}

const ph_type *ph_parse_type(ph_scanner *s)
{
    ph_text_place place = ph_next_place(s);
    return type_of_path(s, scan_path(s), place);
}

const ph_type *ph_parse_class(ph_scanner *s)
{
    ph_text_place place = ph_next_place(s);
    const ph_type *type = ph_parse_type(s);
    if (type->sort != PH_TYPE_CLASS)
        ph_mistake(s, place, "%s is no class", ph_type_name(s->arena, type));
    return type;
}

static ph_atom atom_of(ph_scanner *s, ph_string written, const char *what)
{
    if (!written.length)
        ph_expected(s, what);
    return ph_intern(s->universe, ph_unescape(s, written, '.'));
}

ph_atom ph_parse_name(ph_scanner *s, const char *what)
{
    return atom_of(s, ph_parse_until(s, PH_NAME_DELIMITERS), what);
}

static ph_atom scan_member(ph_scanner *s, const ph_type **owner)
{
    ph_text_place place = ph_next_place(s);
    ph_string path = scan_path(s);
    const char *dot = path.length ? memrchr(path.chars, '.', path.length) : NULL;
    size_t start = dot ? (size_t)(dot + 1 - path.chars) : 0;
    ph_atom name = atom_of(s, (ph_string){path.chars + start, path.length - start}, "the name of a member");
    *owner = dot ? type_of_path(s, (ph_string){path.chars, start - 1}, place) : s->own;
    if (!*owner || (*owner)->kind != PH_KIND_REFERENCE)
        ph_mistake(s, place, "%s needs a class before it, as in Demo.%s", name, name);
    return name;
}

static const ph_signature *scan_descriptor(ph_scanner *s)
{
    ph_text_place place = ph_next_place(s);
    ph_string written = ph_parse_until(s, PH_DESCRIPTOR_DELIMITERS);
    const ph_signature *signature =
        written.length ? ph_signature_of(s->universe, ph_unescape(s, written, '.')) : NULL;
    if (!signature) {
        s->here = place;
        ph_expected(s, "a descriptor, such as (ILjava/lang/String;)V");
    }
    return signature;
}

const ph_field_ref *ph_parse_field(ph_scanner *s)
{
    ph_field_ref *field = ph_new(s->arena, ph_field_ref, 1);
    field->name = scan_member(s, &field->owner);
    if (!ph_accept(s, ":"))
        ph_expected(s, "':' and the field's type");
    field->type = ph_parse_type(s);
    return field;
}

const ph_method_ref *ph_parse_method(ph_scanner *s, bool is_interface)
{
    ph_method_ref *method = ph_new(s->arena, ph_method_ref, 1);
    method->owner_is_interface = ph_accept_word(s, "interface") || is_interface;
    method->name = scan_member(s, &method->owner);
    method->signature = scan_descriptor(s);
    return method;
}

/* After the opening brace. */
static const ph_handle *scan_handle(ph_scanner *s)
{
    ph_handle *handle = ph_new(s->arena, ph_handle, 1);
    const char *const *word = ph_handle_words;
    while (*word && !ph_accept_word(s, *word))
        word++;
    if (!*word)
        ph_expected(s, "the kind of a method handle, such as invokestatic");
    handle->kind = PH_REF_GET_FIELD + (ph_handle_kind)(word - ph_handle_words);
    if (handle->kind <= PH_REF_PUT_STATIC)
        handle->field = ph_parse_field(s);
    else
        handle->method = ph_parse_method(s, handle->kind == PH_REF_INVOKE_INTERFACE);
    ph_expect(s, "}");
    return handle;
}

static ph_constant scan_constant(ph_scanner *s, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static const ph_bootstrap *scan_bootstrap(ph_scanner *s, unsigned depth)
{
    if (depth == MAX_NESTING)
        ph_mistake(s, s->here, "dynamic constants nest deeper than the limit of %d", MAX_NESTING);
    if (!ph_accept_word(s, "by") || !ph_accept(s, "{"))
        ph_expected(s, "'by' and a bootstrap method in braces");
    const ph_handle *handle = scan_handle(s);
    PH_VECTOR(ph_constant) arguments = {0};
    ph_expect(s, "[");
    while (!ph_accept(s, "]")) {
        ph_constant argument =
            !arguments.count || ph_accept(s, ",") ? scan_constant(s, depth + 1) : (ph_constant){0};
        if (argument.op == PH_NONE || argument.op == PH_NULL || arguments.count == UINT16_MAX)
            ph_expected(s, "an argument of the bootstrap method, or ']'");
        ph_push(s->arena, &arguments, argument);
    }
    return ph_copy(s->arena, &(ph_bootstrap){handle, arguments.items, arguments.count}, sizeof(ph_bootstrap));
}

const ph_dynamic *ph_parse_call_site(ph_scanner *s)
{
    ph_dynamic *site = ph_new(s->arena, ph_dynamic, 1);
    site->name = ph_parse_name(s, "the name of a call site");
    site->signature = scan_descriptor(s);
    site->bootstrap = scan_bootstrap(s, 0);
    return site;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static const ph_dynamic *scan_dynamic_constant(ph_scanner *s, unsigned depth)
{
    ph_dynamic *dynamic = ph_new(s->arena, ph_dynamic, 1);
    dynamic->name = ph_parse_name(s, "the name of a dynamic constant");
    ph_expect(s, ":");
    dynamic->type = ph_parse_type(s);
    dynamic->bootstrap = scan_bootstrap(s, depth);
    ph_expect(s, "}");
    return dynamic;
}

/* The program that embeds the library may have chosen a locale with a decimal comma. */
static ph_constant real_of(const char *digits, bool is_single, char **end)
{
    ph_constant constant = {is_single ? PH_FLOAT : PH_DOUBLE};
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    bool is_bits = strncmp(digits, "NaN#", 4) == 0;
    errno = 0;
    if (is_bits)
        constant.as.integer = strtoll(digits + 4, end, 10);
    else if (is_single)
        constant.as.single = strtof_l(digits, end, plain);
    else
        constant.as.real = strtod_l(digits, end, plain);
    /* A subnormal number is in range, though the C library reports it. */
    double value = is_single ? constant.as.single : constant.as.real;
    bool is_out_of_range = errno == ERANGE && !is_bits && (isinf(value) || value == 0);
    freelocale(plain);
    errno = is_out_of_range ? ERANGE : 0;
    return constant;
}

static ph_constant scan_number(ph_scanner *s)
{
    ph_text_place place = s->here;
    ph_string written = ph_parse_until(s, ",;]}");
    bool is_long = ph_take_suffix(&written, "L");
    bool is_single = !is_long && ph_take_suffix(&written, "F");
    const char *digits = ph_copy_string(s->arena, written);
    char *end;
    errno = 0;
    ph_constant constant = {is_long ? PH_LONG : PH_INT, {.integer = strtoll(digits, &end, 10)}};
    if (is_single || (!is_long && *end))
        constant = real_of(digits, is_single, &end);
    if (*end || end == digits || strpbrk(digits, "xX")) {
        s->here = place;
        ph_expected(s, "a number, such as 7, 7L, 7.0F or 7.0");
    }
    if (errno && (constant.op == PH_FLOAT || constant.op == PH_DOUBLE))
        ph_mistake(s, place, "%s does not fit a %s", digits, is_single ? "float" : "double");
    if (errno || (constant.op == PH_INT && constant.as.integer != (int32_t)constant.as.integer))
        ph_mistake(s, place,
                   is_long ? "%s does not fit a long" : "%s does not fit an int; a long ends with L", digits);
    return constant;
}

static ph_constant scan_word_constant(ph_scanner *s)
{
    ph_text_place place = s->here;
    ph_string word = scan_path(s);
    if (ph_take_suffix(&word, ".class")) {
        const ph_type *type = type_of_path(s, word, place);
        if (type->kind != PH_KIND_REFERENCE)
            ph_mistake(s, place, "no constant stands for a primitive type");
        return (ph_constant){PH_CLASS, {.type = type}};
    }
    if (ph_string_is(word, "null"))
        return (ph_constant){PH_NULL};
    s->here = place;
    bool is_number = word.length && ((*word.chars >= '0' && *word.chars <= '9') || *word.chars == '-');
    ph_take_suffix(&word, "F");
    return is_number || ph_string_is(word, "NaN") || ph_string_is(word, "Infinity") ? scan_number(s)
                                                                                    : (ph_constant){PH_NONE};
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static ph_constant scan_constant(ph_scanner *s, unsigned depth)
{
    if (ph_peek(s) == '"') {
        ph_string string = ph_parse_string(s);
        return (ph_constant){PH_STRING, {.string = ph_copy(s->arena, &string, sizeof string)}};
    }
    if (ph_peek(s) == '(')
        return (ph_constant){PH_METHOD_TYPE, {.signature = scan_descriptor(s)}};
    if (!ph_accept(s, "{"))
        return scan_word_constant(s);
    if (ph_accept_word(s, "dynamic"))
        return (ph_constant){PH_DYNAMIC, {.dynamic = scan_dynamic_constant(s, depth)}};
    return (ph_constant){PH_METHOD_HANDLE, {.handle = scan_handle(s)}};
}

ph_constant ph_parse_constant(ph_scanner *s)
{
    return scan_constant(s, 0);
}
