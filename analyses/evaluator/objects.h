/* The evaluator's classes and objects.
 *
 * Reference types are not verified, so each access checks the object's class: a slot through `fields`, and an
 * item through `storage`.
 */
#ifndef PHIAL_EVALUATOR_OBJECTS_H
#define PHIAL_EVALUATOR_OBJECTS_H

#include <phial/arithmetic.h>
#include <phial/evaluator.h>
#include <phial/known.h>
#include <phial/vector.h>

typedef struct ph_evaluator vm;

typedef enum vm_class_state {
    VM_UNINITIALIZED,
    VM_INITIALIZING,
    VM_INITIALIZED,
    VM_ERRONEOUS, /* its initializer threw */
    VM_ABANDONED, /* the evaluation stopped in its initializer */
} vm_class_state;

typedef PH_VECTOR(const ph_field *) vm_layout;

/* A class, an array type, a primitive type, or the class of a lambda. */
typedef struct vm_class {
    const ph_type *type;
    uint8_t storage; /* of an array: see ph_vm_storage. Otherwise PH_TYPE_VOID */
    uint8_t state;   /* a vm_class_state. Under a supervisor it stays VM_UNINITIALIZED */
    bool is_loaded;
    struct vm_class *component;
    const struct vm_lambda *lambda;
    ph_object *mirror;
    void *supervised; /* the supervisor's */

    /* Once it is loaded. */
    const ph_class *definition; /* NULL unless it has a class file */
    struct vm_class *superclass;
    uint32_t slot_count;
    const ph_field **fields; /* by slot, with those that it inherits */
    vm_layout *layout;       /* begins with those */
    uint32_t *slots;         /* by index among the definition's fields */
    ph_datum *statics;       /* likewise */
} vm_class;

struct ph_object {
    vm_class *class_;
    uint32_t length; /* of an array; of an instance, its vm_secret */
    uint32_t owner;  /* the supervisor's */
    uint32_t hash;   /* 0 until it is asked for */
    uint32_t marks;  /* those below, and the supervisor's */
    ph_datum slots[];
};

enum {
    VM_HOLDS_STRING = 1 << 0,  /* the array of a string's characters, which never changes again */
    VM_MAY_BE_CACHED = 1 << 1, /* in a run, another object that stands here may be this one */
};

/* What an instance keeps in one more slot than its class declares. */
typedef enum vm_secret {
    VM_NO_SECRET,
    VM_MIRRORS_CLASS,    /* a Class: its vm_class */
    VM_HANDLES_VARIABLE, /* a VarHandle */
    VM_REFLECTS_FIELD,   /* a Field: its ph_field */
    VM_REFLECTS_METHOD,  /* a Method or a Constructor: its ph_method */
    VM_LOOKS_UP,         /* a Lookup: its ph_class */
    VM_STANDS_IN,        /* an object whose methods are natives: what they need */
} vm_secret;

typedef struct vm_string_layout {
    vm_class *class_, *bytes;
    uint32_t value, coder;
} vm_string_layout;

/* ---- classes.c ---- */

/* The class for a type, which may be missing. */
vm_class *ph_vm_class(vm *m, const ph_type *type);

/* The same, loaded. Throws as the JVM does if that fails. */
vm_class *ph_vm_load(vm *m, const ph_type *type);

/* A class that the machine itself needs, by its internal name. Stops if it is missing. */
vm_class *ph_vm_system_class(vm *m, const char *name);

/* Throws NoClassDefFoundError for a class that is not on the class path, and stops for any other. */
PH_NORETURN void ph_vm_lack(vm *m, const ph_class *missing);

bool ph_vm_is_subclass(vm *m, vm_class *sub, vm_class *super);

/* The slot of an instance field of a system class, or the place of a static one. They stop if it has none. */
uint32_t ph_vm_slot_named(vm *m, vm_class *class_, const char *name);
ph_datum *ph_vm_static_named(vm *m, vm_class *class_, const char *name);

static inline uint32_t ph_vm_field_index(const ph_field *field)
{
    return (uint32_t)(field - field->owner->fields);
}

/* How an array holds items of this type: booleans are bytes, and all references are alike. */
static inline ph_sort ph_vm_storage(const ph_type *item)
{
    return item->kind == PH_KIND_REFERENCE ? PH_TYPE_CLASS
           : item->sort == PH_TYPE_BOOLEAN ? PH_TYPE_BYTE
                                           : (ph_sort)item->sort;
}

static inline ph_opcode ph_vm_load_opcode(ph_sort storage)
{
    static const uint8_t loads[] = {
        [PH_TYPE_BYTE] = PH_BALOAD,   [PH_TYPE_CHAR] = PH_CALOAD,  [PH_TYPE_SHORT] = PH_SALOAD,
        [PH_TYPE_INT] = PH_IALOAD,    [PH_TYPE_LONG] = PH_LALOAD,  [PH_TYPE_FLOAT] = PH_FALOAD,
        [PH_TYPE_DOUBLE] = PH_DALOAD, [PH_TYPE_CLASS] = PH_AALOAD,
    };
    return loads[storage];
}

/* ---- objects.c ---- */

/* These take a loaded class. */
ph_object *ph_vm_new(vm *m, vm_class *class_);
ph_object *ph_vm_new_array(vm *m, vm_class *class_, int64_t length);
ph_object *ph_vm_new_arrays(vm *m, vm_class *class_, const ph_datum *lengths, uint32_t count);

/* An instance that belongs to nobody, and is charged to no budget: what is made once must cost the same
 * whoever comes first. */
ph_object *ph_vm_new_shared(vm *m, vm_class *class_, vm_secret kind, const void *secret);

/* What == gives. Objects of a value class (JEP 401) are the same if their fields are. */
bool ph_vm_are_same(vm *m, const ph_object *a, const ph_object *b);

#define VM_NO_SLOT UINT32_MAX

/* VM_NO_SLOT unless the object has this instance field. */
uint32_t ph_vm_slot_of(const ph_object *object, const ph_field *field);

/* NULL unless the object keeps this kind of secret. */
void *ph_vm_secret(const ph_object *object, vm_secret kind);

/* The class or member that a Class, a Field, a Method or a Constructor is. Not known for any other object. */
ph_known ph_vm_reflected_by(const ph_object *object);

/* Two stand-ins, too, may stand for one object. */
static inline bool ph_vm_may_be_cached(const ph_object *object)
{
    return object->marks & VM_MAY_BE_CACHED || ph_vm_secret(object, VM_STANDS_IN);
}

ph_object *ph_vm_mirror(vm *m, vm_class *class_);

static inline size_t ph_vm_item_size(ph_sort storage)
{
    return storage == PH_TYPE_BYTE                               ? 1
           : storage == PH_TYPE_CHAR || storage == PH_TYPE_SHORT ? 2
           : storage == PH_TYPE_INT || storage == PH_TYPE_FLOAT  ? 4
                                                                 : 8;
}

/* Reads an item at any alignment. */
static inline ph_datum ph_vm_get_item(const void *items, ph_sort storage, size_t index)
{
    union {
        int8_t byte;
        uint16_t char_;
        int16_t short_;
        int32_t int_;
        float single;
        ph_datum whole;
    } item;
    memcpy(&item, (const char *)items + index * ph_vm_item_size(storage), ph_vm_item_size(storage));
    switch (storage) {
    case PH_TYPE_BYTE: return (ph_datum){.number = ph_long_number(item.byte)};
    case PH_TYPE_CHAR: return (ph_datum){.integer = item.char_};
    case PH_TYPE_SHORT: return (ph_datum){.integer = item.short_};
    case PH_TYPE_INT: return (ph_datum){.integer = item.int_};
    case PH_TYPE_FLOAT: return (ph_datum){.number = ph_float_number(item.single)};
    default: return item.whole;
    }
}

static inline void ph_vm_set_item(void *items, ph_sort storage, size_t index, ph_datum value)
{
    void *at = (char *)items + index * ph_vm_item_size(storage);
    switch (storage) {
    case PH_TYPE_BYTE: memcpy(at, &(uint8_t){(uint8_t)value.bits}, 1); break;
    case PH_TYPE_CHAR:
    case PH_TYPE_SHORT: memcpy(at, &(uint16_t){(uint16_t)value.bits}, 2); break;
    case PH_TYPE_INT: memcpy(at, &(uint32_t){(uint32_t)value.bits}, 4); break;
    case PH_TYPE_FLOAT: memcpy(at, &value.single, 4); break;
    default: memcpy(at, &value, 8);
    }
}

/* ---- strings.c ---- */

/* The characters of a string, borrowed from it. */
typedef struct vm_chars {
    const void *items;
    uint32_t count;
    bool is_wide;
} vm_chars;

static inline uint16_t ph_vm_char_at(vm_chars chars, uint32_t index)
{
    return chars.is_wide ? ((const uint16_t *)chars.items)[index] : ((const uint8_t *)chars.items)[index];
}

/* Throws for null, and stops for what is no string. */
vm_chars ph_vm_chars(vm *m, const ph_object *string);

/* The same in modified UTF-8, terminated, in the scratch arena. */
ph_string ph_vm_text(vm *m, const ph_object *string);

/* These take UTF-8 or modified UTF-8; but the one object for a literal is found by its modified UTF-8. */
ph_object *ph_vm_new_string(vm *m, ph_string text);
ph_object *ph_vm_literal(vm *m, ph_string text);

/* A new string of all the parts, in which null stands for "null". */
ph_object *ph_vm_join(vm *m, const ph_datum *parts, uint32_t count);

#endif
