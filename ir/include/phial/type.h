/* Names, types and method signatures.
 *
 * All three are interned in a universe, which owns them: within one universe, equal means the same pointer. A
 * class type is only a loader and a name (JVMS 5.3). Whether that class exists, and what it extends, is the
 * program's to say.
 * Every function here is thread-safe.
 */
#ifndef PHIAL_TYPE_H
#define PHIAL_TYPE_H

#include <phial/text.h>

PH_BEGIN_API

/* An interned name: a C string in modified UTF-8. */
typedef const char *ph_atom;

/* Views an atom without measuring it: its length is stored just before it. */
static inline ph_string ph_atom_string(ph_atom atom)
{
    uint32_t length;
    memcpy(&length, atom - sizeof length, sizeof length);
    ph_string string = {atom, length};
    return string;
}

/* What the JVM computes with (JVMS 2.11.1): boolean, byte, char and short are all of kind int. */
typedef enum ph_kind {
    PH_KIND_VOID,
    PH_KIND_INT,
    PH_KIND_LONG,
    PH_KIND_FLOAT,
    PH_KIND_DOUBLE,
    PH_KIND_REFERENCE,
} ph_kind;

/* The stack words or local slots that a value of this kind takes. */
static inline unsigned ph_kind_words(ph_kind kind)
{
    static const uint8_t words[] = {0, 1, 2, 1, 2, 1};
    return words[kind];
}

/* "int", "reference" and so on. */
const char *ph_kind_name(ph_kind kind);

typedef enum ph_sort {
    PH_TYPE_VOID,
    PH_TYPE_BOOLEAN,
    PH_TYPE_BYTE,
    PH_TYPE_CHAR,
    PH_TYPE_SHORT,
    PH_TYPE_INT,
    PH_TYPE_LONG,
    PH_TYPE_FLOAT,
    PH_TYPE_DOUBLE,
    PH_TYPE_NULL,  /* the type of null alone */
    PH_TYPE_CLASS, /* a class or an interface */
    PH_TYPE_ARRAY,
    PH_TYPE_INTERSECTION, /* a subtype of each of its parts; only type inference makes these */
} ph_sort;

/* The descriptors of void and the primitives, by sort. */
#define PH_PRIMITIVE_LETTERS "VZBCSIJFD"

enum { PH_MAX_DIMENSIONS = 255 };

/* A class loader that defines some names itself, and leaves the rest to the class path. */
typedef struct ph_loader {
    const char *name; /* for people to read */
    bool (*defines)(const struct ph_loader *loader, ph_string internal_name);
} ph_loader;

typedef struct ph_type {
    uint8_t sort; /* a ph_sort */
    uint8_t kind; /* a ph_kind */
    uint16_t dimensions;
    uint32_t part_count;
    ph_atom name; /* of a class, its internal name (java/util/Map$Entry); of a primitive, its keyword */
    union {
        const ph_loader *loader;            /* of a class; NULL for the class path and the JDK */
        const struct ph_type *component;    /* of an array: the type with one dimension less */
        const struct ph_type *const *parts; /* of an intersection */
    };
    /* Caches, private to the library. */
    const struct ph_type *array;
    const struct ph_class *loaded;
} ph_type;

typedef struct ph_type_list {
    const ph_type *const *items;
    uint32_t count;
} ph_type_list;

/* A parsed method descriptor. The receiver is no parameter. One descriptor, which is still one pointer, has
 * several signatures if loaders mean different classes by it. */
typedef struct ph_signature {
    ph_atom descriptor;
    const ph_type *result;
    const ph_type *const *parameters;
    uint16_t parameter_count, parameter_words;
} ph_signature;

/* The types that the instruction set itself speaks of. */
typedef struct ph_common_types {
    const ph_type *primitive[PH_TYPE_NULL]; /* by sort */
    const ph_type *null, *object, *string, *class_, *throwable, *error, *cloneable, *serializable;
    const ph_type *method_type, *method_handle;
} ph_common_types;

typedef struct ph_universe ph_universe;

/* The caller frees the result. `allocator` may be NULL. */
ph_universe *ph_universe_new(const ph_allocator *allocator);
void ph_universe_free(ph_universe *universe);

/* The same universe as the code of a loader's classes sees it: the functions below that take a name or a
 * descriptor give that loader's types. NULL stands for the class path. The result is part of the universe
 * that ph_universe_new made, and the loader must outlive both. */
ph_universe *ph_universe_of(ph_universe *universe, const ph_loader *loader);

/* The bytes that it takes. Call it when no other thread is interning. */
size_t ph_universe_size(const ph_universe *universe);

const ph_common_types *ph_common(const ph_universe *universe);

/* The atom for a name in modified UTF-8. NULL if it holds a zero byte, which that encoding forbids. */
ph_atom ph_intern(ph_universe *universe, ph_string name);

/* The type for a name as a constant pool has it: java/lang/String or [I. NULL if it is malformed. */
const ph_type *ph_type_named(ph_universe *universe, ph_string name);

/* The type for a field descriptor: I or Ljava/lang/String;. NULL if it is malformed. */
const ph_type *ph_type_of_descriptor(ph_universe *universe, ph_string descriptor);

/* The signature for a method descriptor. NULL if it is malformed. */
const ph_signature *ph_signature_of(ph_universe *universe, ph_string descriptor);

/* One of the four functions above. */
typedef enum ph_reading { PH_AS_ATOM = 1, PH_AS_TYPE_NAME, PH_AS_FIELD_TYPE, PH_AS_SIGNATURE } ph_reading;

/* What that function gives. */
const void *ph_read_as(ph_universe *universe, ph_string text, ph_reading reading);

typedef struct ph_text_to_read {
    ph_string text;
    ph_reading reading;
    const void **result;
} ph_text_to_read;

/* The same for many texts, which is several times faster than one by one. */
void ph_read_all(ph_universe *universe, const ph_text_to_read *texts, size_t count);

/* The array of `component`. NULL for void and null, and past PH_MAX_DIMENSIONS. */
const ph_type *ph_array_of(ph_universe *universe, const ph_type *component);

/* The intersection of two or more class types, in the order given. */
const ph_type *ph_intersection_of(ph_universe *universe, const ph_type *const *parts, size_t count);

/* The type without any of its dimensions. */
static inline const ph_type *ph_element_type(const ph_type *type)
{
    while (type->sort == PH_TYPE_ARRAY)
        type = type->component;
    return type;
}

/* Whether this is the class type with the given internal name. */
static inline bool ph_type_is(const ph_type *type, const char *name)
{
    return type->sort == PH_TYPE_CLASS && strcmp(type->name, name) == 0;
}

/* Appends a type for people to read, as Class.getTypeName spells it: java.util.Map$Entry[]. */
void ph_put_type(ph_text *text, const ph_type *type);

/* The loader of a class, or of an array's element; NULL if that is the class path, or no class. */
static inline const ph_loader *ph_loader_of(const ph_type *type)
{
    type = ph_element_type(type);
    return type->sort == PH_TYPE_CLASS ? type->loader : NULL;
}

/* Appends " in shop.war" if the type has such a loader. Its name alone does not tell it from a namesake. */
void ph_put_loader(ph_text *text, const ph_type *type);

/* What ph_put_type appends, as a string owned by the arena. */
const char *ph_type_name(ph_arena *arena, const ph_type *type);

/* Appends the descriptor of a type that has one, in modified UTF-8. */
void ph_put_descriptor(ph_text *text, const ph_type *type);

/* Compares as strcmp does: by the internal name of the elements, by dimensions, and then by the name of the
 * loader. */
int ph_order_of_types(const ph_type *a, const ph_type *b);

PH_END_API
#endif
