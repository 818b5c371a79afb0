/* Interning names, and parsing descriptors (JVMS 4.3) into interned types and signatures. */
#include "base/interner.h"
#include <phial/type.h>

enum { MAX_PARAMETER_WORDS = 255 };

/* What names mean to one loader. Where that is what they mean to the class path, its entry is left blank. */
struct ph_universe {
    struct root *root;
    const ph_loader *loader;
    ph_interner classes, signatures;
    ph_universe *_Atomic next; /* from the class path's through those of all loaders */
};

/* What all loaders share. */
typedef struct root {
    ph_universe of_class_path;
    ph_arena arena; /* holds the root itself */
    ph_common_types common;
    ph_type simple[PH_TYPE_CLASS];
    ph_interner atoms;
    ph_interner compounds; /* keyed by the addresses of an array's component or of an intersection's parts */
    ph_interner universes; /* keyed by the address of a loader */
} root;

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
    return found ? &universe->root->simple[found - PH_PRIMITIVE_LETTERS] : NULL;
}

static const ph_type *class_named(ph_universe *universe, ph_string name)
{
    const ph_type *type = ph_interner_get(&universe->classes, name);
    return !type || type->loader == universe->loader
               ? type
               : ph_interner_get(&universe->root->of_class_path.classes, name);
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
    const ph_type *type = *at == 'L' ? class_named(universe, (ph_string){at + 1, (size_t)(last - at - 1)})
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
    const ph_loader *loader = ((const ph_universe *)user)->loader;
    *(ph_type *)payload = (ph_type){PH_TYPE_CLASS, PH_KIND_REFERENCE, .name = name.chars,
                                    .loader = loader && loader->defines(loader, name) ? loader : NULL};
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

static bool define_signature_for_loader(void *user, ph_arena *arena, ph_string descriptor, void *payload)
{
    ph_universe *universe = user;
    ph_signature *own = payload;
    if (!define_signature(universe, arena, descriptor, own))
        return false;
    const ph_signature *shared = ph_interner_get(&universe->root->of_class_path.signatures, descriptor);
    bool is_same = own->result == shared->result;
    for (uint32_t i = 0; i < own->parameter_count; i++)
        is_same &= own->parameters[i] == shared->parameters[i];
    own->descriptor = is_same ? NULL : shared->descriptor;
    return true;
}

static void start_universe(ph_universe *universe, root *shared, const ph_loader *loader)
{
    universe->root = shared;
    universe->loader = loader;
    ph_interner_init(&universe->classes, shared->arena.allocator, sizeof(ph_type), define_class, universe);
    ph_interner_init(&universe->signatures, shared->arena.allocator, sizeof(ph_signature),
                     loader ? define_signature_for_loader : define_signature, universe);
}

static bool define_universe(void *user, ph_arena *arena, ph_string key, void *payload)
{
    root *shared = user;
    ph_universe *universe = payload;
    start_universe(universe, shared, *(const ph_loader *const *)(const void *)key.chars);
    universe->next = atomic_exchange(&shared->of_class_path.next, universe);
    return true;
}

static void define_common_types(ph_universe *universe)
{
    ph_common_types *common = &universe->root->common;
    ph_type *simple = universe->root->simple;
    for (int sort = 0; sort < PH_TYPE_CLASS; sort++) {
        ph_atom name = ph_intern(universe, ph_string_of(simple_types[sort].name));
        simple[sort] = (ph_type){(uint8_t)sort, (uint8_t)simple_types[sort].kind, .name = name};
        *(sort == PH_TYPE_NULL ? &common->null : &common->primitive[sort]) = &simple[sort];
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
    root *shared = ph_new(&arena, root, 1);
    shared->arena = arena;
    ph_interner_init(&shared->atoms, allocator, 0, define_atom, NULL);
    ph_interner_init(&shared->compounds, allocator, sizeof(ph_type), define_compound, NULL);
    ph_interner_init(&shared->universes, allocator, sizeof(ph_universe), define_universe, shared);
    start_universe(&shared->of_class_path, shared, NULL);
    define_common_types(&shared->of_class_path);
    return &shared->of_class_path;
}

ph_universe *ph_universe_of(ph_universe *universe, const ph_loader *loader)
{
    root *shared = universe->root;
    return loader ? ph_interner_get(&shared->universes, (ph_string){(const char *)&loader, sizeof(void *)})
                  : &shared->of_class_path;
}

void ph_universe_free(ph_universe *universe)
{
    root *shared = universe->root;
    for (ph_universe *at = &shared->of_class_path; at; at = at->next) {
        ph_interner_free(&at->classes);
        ph_interner_free(&at->signatures);
    }
    ph_interner_free(&shared->atoms);
    ph_interner_free(&shared->compounds);
    ph_interner_free(&shared->universes);
    ph_arena arena = shared->arena;
    ph_arena_free(&arena);
}

size_t ph_universe_size(const ph_universe *universe)
{
    const root *shared = universe->root;
    size_t size = ph_arena_size(&shared->arena) + ph_interner_size(&shared->atoms) +
                  ph_interner_size(&shared->compounds) + ph_interner_size(&shared->universes);
    for (const ph_universe *at = &shared->of_class_path; at; at = at->next)
        size += ph_interner_size(&at->classes) + ph_interner_size(&at->signatures);
    return size;
}

const ph_common_types *ph_common(const ph_universe *universe)
{
    return &universe->root->common;
}

ph_atom ph_intern(ph_universe *universe, ph_string name)
{
    void *payload = ph_interner_get(&universe->root->atoms, name);
    return payload ? ph_interner_key(&universe->root->atoms, payload) : NULL;
}

const ph_type *ph_type_named(ph_universe *universe, ph_string name)
{
    if (name.length > 0 && name.chars[0] == '[')
        return ph_type_of_descriptor(universe, name);
    return class_named(universe, name);
}

const ph_type *ph_type_of_descriptor(ph_universe *universe, ph_string descriptor)
{
    const ph_type *type = descriptor.length ? take_type(universe, &descriptor) : NULL;
    return type && type->sort != PH_TYPE_VOID && descriptor.length == 0 ? type : NULL;
}

const ph_signature *ph_signature_of(ph_universe *universe, ph_string descriptor)
{
    const ph_signature *signature = ph_interner_get(&universe->signatures, descriptor);
    return !signature || signature->descriptor
               ? signature
               : ph_interner_get(&universe->root->of_class_path.signatures, descriptor);
}

const void *ph_read_as(ph_universe *universe, ph_string text, ph_reading reading)
{
    switch (reading) {
    case PH_AS_ATOM: return ph_intern(universe, text);
    case PH_AS_TYPE_NAME: return ph_type_named(universe, text);
    case PH_AS_FIELD_TYPE: return ph_type_of_descriptor(universe, text);
    default: return ph_signature_of(universe, text);
    }
}

/* A probe without an interner, unless one look-up gives the result. */
static ph_probe probe_for(ph_universe *universe, const ph_text_to_read *item)
{
    ph_string text = item->text;
    if (item->reading == PH_AS_ATOM)
        return ph_begin_probe(&universe->root->atoms, text);
    if (universe->loader || text.length < 2 || text.chars[0] == '[')
        return (ph_probe){0};
    if (item->reading == PH_AS_SIGNATURE)
        return ph_begin_probe(&universe->signatures, text);
    if (item->reading == PH_AS_TYPE_NAME)
        return ph_begin_probe(&universe->classes, text);
    bool is_class = text.chars[0] == 'L' && text.chars[text.length - 1] == ';';
    return is_class ? ph_begin_probe(&universe->classes, (ph_string){text.chars + 1, text.length - 2})
                    : (ph_probe){0};
}

static const void *result_of(ph_universe *universe, const ph_text_to_read *item, const ph_probe *probe)
{
    if (!probe->interner)
        return ph_read_as(universe, item->text, item->reading);
    const void *payload = ph_end_probe(probe);
    return payload && item->reading == PH_AS_ATOM ? ph_interner_key(probe->interner, payload) : payload;
}

void ph_read_all(ph_universe *universe, const ph_text_to_read *texts, size_t count)
{
    enum { BATCH = 64 };
    ph_probe probes[BATCH];
    for (size_t size; (size = PH_MIN(count, BATCH)); texts += size, count -= size) {
        for (size_t i = 0; i < size; i++)
            probes[i] = probe_for(universe, &texts[i]);
        for (size_t i = 0; i < size; i++)
            if (probes[i].interner)
                ph_advance_probe(&probes[i]);
        for (size_t i = 0; i < size; i++)
            *texts[i].result = result_of(universe, &texts[i], &probes[i]);
    }
}

static const ph_type *compound_of(ph_universe *universe, const ph_type *const *parts, size_t count)
{
    return ph_interner_get(&universe->root->compounds,
                           (ph_string){(const char *)parts, count * sizeof(void *)});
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

int ph_order_of_types(const ph_type *a, const ph_type *b)
{
    const ph_type *first = ph_element_type(a);
    const ph_type *second = ph_element_type(b);
    int order = strcmp(first->name ? first->name : "", second->name ? second->name : "");
    order = order ? order : a->dimensions - b->dimensions;
    return order ? order
                 : strcmp(ph_loader_of(a) ? ph_loader_of(a)->name : "",
                          ph_loader_of(b) ? ph_loader_of(b)->name : "");
}
