/* Interning names, and parsing descriptors (JVMS 4.3) into interned types and signatures. */
#include "base/interner.h"
#include <phial/type.h>

enum { MAX_PARAMETER_WORDS = 255 };

struct ph_universe {
    ph_arena arena; /* holds the universe itself */
    ph_common_types common;
    ph_type simple[PH_TYPE_CLASS];
    ph_interner atoms, classes, signatures;
    ph_interner compounds; /* keyed by the addresses of an array's component or of an intersection's parts */
};

static const struct {
    const char *name;
    ph_kind kind;
} simple_types[PH_TYPE_CLASS] = {
    {"void", PH_KIND_VOID},     {"boolean", PH_KIND_INT},    {"byte", PH_KIND_INT},  {"char", PH_KIND_INT},
    {"short", PH_KIND_INT},     {"int", PH_KIND_INT},        {"long", PH_KIND_LONG}, {"float", PH_KIND_FLOAT},
    {"double", PH_KIND_DOUBLE}, {"null", PH_KIND_REFERENCE},
};

static const ph_type *primitive_for(const ph_universe *universe, char letter)
{
    const char *found = letter ? strchr(PH_PRIMITIVE_LETTERS, letter) : NULL;
    return found ? &universe->simple[found - PH_PRIMITIVE_LETTERS] : NULL;
}

/* Takes one type, which may be void, off the front of a descriptor. */
static const ph_type *take_type(ph_universe *universe, ph_string *rest)
{
    const char *at = rest->chars;
    const char *end = at + rest->length;
    while (at < end && *at == '[')
        at++;
    if (at == end)
        return NULL;
    size_t dimensions = (size_t)(at - rest->chars);

    const char *last = *at == 'L' ? memchr(at, ';', (size_t)(end - at)) : at;
    if (!last)
        return NULL;
    const ph_type *type =
        *at == 'L' ? ph_interner_get(&universe->classes, (ph_string){at + 1, (size_t)(last - at - 1)})
                   : primitive_for(universe, *at);
    while (type && dimensions-- > 0)
        type = ph_array_of(universe, type);
    *rest = (ph_string){last + 1, (size_t)(end - last - 1)};
    return type;
}

static bool define_atom(void *user, ph_arena *arena, ph_string name, void *payload)
{
    return strlen(name.chars) == name.length;
}

static bool define_class(void *user, ph_arena *arena, ph_string name, void *payload)
{
    *(ph_type *)payload = (ph_type){PH_TYPE_CLASS, PH_KIND_REFERENCE, .name = name.chars};
    return name.length > 0 && strcspn(name.chars, ".;[") == name.length;
}

static bool define_compound(void *user, ph_arena *arena, ph_string key, void *payload)
{
    const ph_type *const *parts = (const void *)key.chars;
    uint32_t count = (uint32_t)(key.length / sizeof(void *));
    *(ph_type *)payload =
        count == 1 ? (ph_type){PH_TYPE_ARRAY, PH_KIND_REFERENCE, (uint16_t)(parts[0]->dimensions + 1),
                               .component = parts[0]}
                   : (ph_type){PH_TYPE_INTERSECTION, PH_KIND_REFERENCE, .part_count = count, .parts = parts};
    return true;
}

static bool define_signature(void *user, ph_arena *arena, ph_string descriptor, void *payload)
{
    if (descriptor.chars[0] != '(')
        return false;
    ph_signature *signature = payload;
    const ph_type *parameters[MAX_PARAMETER_WORDS];
    ph_string rest = {descriptor.chars + 1, descriptor.length - 1};
    while (rest.chars[0] != ')') {
        const ph_type *type = take_type(user, &rest);
        if (!type || type->sort == PH_TYPE_VOID)
            return false;
        signature->parameter_words += (uint16_t)ph_kind_words(type->kind);
        if (signature->parameter_words > MAX_PARAMETER_WORDS)
            return false;
        parameters[signature->parameter_count++] = type;
    }
    rest = (ph_string){rest.chars + 1, rest.length - 1};
    signature->descriptor = descriptor.chars;
    signature->parameters = ph_copy(arena, parameters, signature->parameter_count * sizeof(void *));
    signature->result = take_type(user, &rest);
    return signature->result && rest.length == 0;
}

static void define_common_types(ph_universe *universe)
{
    ph_common_types *common = &universe->common;
    for (int sort = 0; sort < PH_TYPE_CLASS; sort++) {
        ph_atom name = ph_intern(universe, ph_string_of(simple_types[sort].name));
        universe->simple[sort] = (ph_type){(uint8_t)sort, (uint8_t)simple_types[sort].kind, .name = name};
        *(sort == PH_TYPE_NULL ? &common->null : &common->primitive[sort]) = &universe->simple[sort];
    }
    common->object = ph_type_named(universe, ph_string_of("java/lang/Object"));
    common->string = ph_type_named(universe, ph_string_of("java/lang/String"));
    common->class_ = ph_type_named(universe, ph_string_of("java/lang/Class"));
    common->throwable = ph_type_named(universe, ph_string_of("java/lang/Throwable"));
    common->error = ph_type_named(universe, ph_string_of("java/lang/Error"));
    common->cloneable = ph_type_named(universe, ph_string_of("java/lang/Cloneable"));
    common->serializable = ph_type_named(universe, ph_string_of("java/io/Serializable"));
    common->method_type = ph_type_named(universe, ph_string_of("java/lang/invoke/MethodType"));
    common->method_handle = ph_type_named(universe, ph_string_of("java/lang/invoke/MethodHandle"));
}

ph_universe *ph_universe_new(const ph_allocator *allocator)
{
    ph_arena arena = {.allocator = allocator};
    ph_universe *universe = ph_new(&arena, ph_universe, 1);
    universe->arena = arena;
    ph_interner_init(&universe->atoms, allocator, 0, define_atom, universe);
    ph_interner_init(&universe->classes, allocator, sizeof(ph_type), define_class, universe);
    ph_interner_init(&universe->signatures, allocator, sizeof(ph_signature), define_signature, universe);
    ph_interner_init(&universe->compounds, allocator, sizeof(ph_type), define_compound, universe);
    define_common_types(universe);
    return universe;
}

void ph_universe_free(ph_universe *universe)
{
    ph_interner_free(&universe->atoms);
    ph_interner_free(&universe->classes);
    ph_interner_free(&universe->signatures);
    ph_interner_free(&universe->compounds);
    ph_arena arena = universe->arena;
    ph_arena_free(&arena);
}

size_t ph_universe_size(const ph_universe *universe)
{
    return ph_arena_size(&universe->arena) + ph_interner_size(&universe->atoms) +
           ph_interner_size(&universe->classes) + ph_interner_size(&universe->signatures) +
           ph_interner_size(&universe->compounds);
}

const ph_common_types *ph_common(const ph_universe *universe)
{
    return &universe->common;
}

ph_atom ph_intern(ph_universe *universe, ph_string name)
{
    void *payload = ph_interner_get(&universe->atoms, name);
    return payload ? ph_interner_key(&universe->atoms, payload) : NULL;
}

const ph_type *ph_type_named(ph_universe *universe, ph_string name)
{
    if (name.length > 0 && name.chars[0] == '[')
        return ph_type_of_descriptor(universe, name);
    return ph_interner_get(&universe->classes, name);
}

const ph_type *ph_type_of_descriptor(ph_universe *universe, ph_string descriptor)
{
    const ph_type *type = descriptor.length ? take_type(universe, &descriptor) : NULL;
    return type && type->sort != PH_TYPE_VOID && descriptor.length == 0 ? type : NULL;
}

const ph_signature *ph_signature_of(ph_universe *universe, ph_string descriptor)
{
    return ph_interner_get(&universe->signatures, descriptor);
}

static const ph_type *compound_of(ph_universe *universe, const ph_type *const *parts, size_t count)
{
    return ph_interner_get(&universe->compounds, (ph_string){(const char *)parts, count * sizeof(void *)});
}

const ph_type *ph_array_of(ph_universe *universe, const ph_type *component)
{
    const ph_type *array = __atomic_load_n(&component->array, __ATOMIC_ACQUIRE);
    if (array || component->sort == PH_TYPE_VOID || component->sort == PH_TYPE_NULL ||
        component->dimensions == PH_MAX_DIMENSIONS)
        return array;
    array = compound_of(universe, &component, 1);
    __atomic_store_n(&((ph_type *)component)->array, array, __ATOMIC_RELEASE);
    return array;
}

const ph_type *ph_intersection_of(ph_universe *universe, const ph_type *const *parts, size_t count)
{
    return compound_of(universe, parts, count);
}
