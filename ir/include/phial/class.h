/* Classes and their members, and the symbolic references by which code names them. */
#ifndef PHIAL_CLASS_H
#define PHIAL_CLASS_H

#include <phial/type.h>

PH_BEGIN_API

/* JVMS 4.1, 4.5 and 4.6. Some bits mean one thing on a class and another on a member. */
enum {
    PH_ACC_PUBLIC = 0x0001,
    PH_ACC_PRIVATE = 0x0002,
    PH_ACC_PROTECTED = 0x0004,
    PH_ACC_STATIC = 0x0008,
    PH_ACC_FINAL = 0x0010,
    PH_ACC_SUPER = 0x0020,
    PH_ACC_SYNCHRONIZED = 0x0020,
    PH_ACC_VOLATILE = 0x0040,
    PH_ACC_BRIDGE = 0x0040,
    PH_ACC_TRANSIENT = 0x0080,
    PH_ACC_VARARGS = 0x0080,
    PH_ACC_NATIVE = 0x0100,
    PH_ACC_INTERFACE = 0x0200,
    PH_ACC_ABSTRACT = 0x0400,
    PH_ACC_SYNTHETIC = 0x1000,
    PH_ACC_ANNOTATION = 0x2000,
    PH_ACC_ENUM = 0x4000,
    PH_ACC_MODULE = 0x8000,
};

typedef struct ph_class ph_class;

typedef struct ph_field {
    const ph_class *owner;
    ph_atom name;
    const ph_type *type;
    uint16_t flags;
    uint16_t constant_value; /* the pool index of its ConstantValue, or 0 */
} ph_field;

typedef struct ph_method {
    const ph_class *owner;
    ph_atom name;
    const ph_signature *signature;
    uint32_t code_offset; /* of its Code attribute in the class file; 0 if it has no code */
    uint16_t flags;
} ph_method;

/* A class is loaded by levels, and each group of fields may be read once its level was asked for. It never
 * changes after that. Its program owns it. */
struct ph_class {
    /* The hierarchy level. */
    const ph_type *type;
    const struct ph_entry *entry; /* NULL if no class file has this name */
    const ph_class *superclass;   /* NULL for Object, for a phantom, and where a cycle was cut */
    const ph_class *const *interfaces;
    uint16_t interface_count;
    uint16_t flags;
    uint16_t major_version, minor_version;
    bool is_phantom;  /* missing or unreadable: only its name is known */
    bool is_complete; /* neither it nor any supertype is a phantom, and no cycle was cut */
    bool is_circular; /* it inherits from a cycle, so no JVM would load it */
    uint32_t depth;   /* the length of its chain of superclasses */

    /* The signatures level. Members are in the order of the class file. */
    const ph_field *fields;
    const ph_method *methods;
    const uint16_t *field_chains, *method_chains; /* for the loops by name below; NULL if there are few */
    uint16_t field_count, method_count;
    ph_atom source_file;      /* or NULL */
    const ph_type *nest_host; /* as the class claims, or NULL */
    bool is_sealed;
    bool has_smap;     /* a SourceDebugExtension, by which its lines are mapped into `source_file` */
    const char *fault; /* why the class file could not be read, or NULL. Such a class shows no members */
};

/* Loops over the methods of a class at the signatures level. */
#define ph_each_method(method, class_)                                                                       \
    for (const ph_method *method = (class_)->methods;                                                        \
         (method) && (method) < (class_)->methods + (class_)->method_count; (method)++)

#define ph_each_field(field, class_)                                                                         \
    for (const ph_field *field = (class_)->fields;                                                           \
         (field) && (field) < (class_)->fields + (class_)->field_count; (field)++)

/* The first `count` numbers of a table of chains begin one for each hash of a name, and the others continue
 * them. */
static inline uint32_t ph_chain_start(const uint16_t *chains, uint32_t count, const char *name)
{
    return chains ? chains[ph_hash(name, strlen(name)) % count] : 0;
}

#define PH_EACH_IN_CHAIN(member, all, count, chains, name)                                                   \
    for (__typeof__(*(all)) *member = (count) ? (all) + ph_chain_start(chains, count, name) : NULL,          \
                            *member##_end = (count) ? (all) + (count) : NULL;                                \
         (member) != member##_end;                                                                           \
         (member) = PH_UNLIKELY(chains) ? (all) + (chains)[(count) + ((member) - (all))] : (member) + 1)

/* Loops, in order, over the members that have a name and some that do not. It takes no longer in a vast
 * class. */
#define ph_each_method_like(method, class_, name)                                                            \
    PH_EACH_IN_CHAIN(method, (class_)->methods, (class_)->method_count, (class_)->method_chains, name)
#define ph_each_field_like(field, class_, name)                                                              \
    PH_EACH_IN_CHAIN(field, (class_)->fields, (class_)->field_count, (class_)->field_chains, name)

/* Before class files of version 53, any method of a class may assign its final fields, and not only
 * initializers. */
static inline bool ph_guards_finals(const ph_class *class_)
{
    return class_->major_version >= 53;
}

/* Whether nothing can override the method. */
static inline bool ph_is_bound(const ph_method *method)
{
    return method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE | PH_ACC_FINAL) ||
           method->owner->flags & PH_ACC_FINAL || method->name[0] == '<';
}

/* The declared type of a parameter. They are numbered from 1, with `this` first, as values are. */
static inline const ph_type *ph_type_of_parameter(const ph_method *method, uint32_t number)
{
    uint32_t receivers = !(method->flags & PH_ACC_STATIC);
    return number <= receivers ? method->owner->type : method->signature->parameters[number - 1 - receivers];
}

/* A reference names a member that `owner` may declare, inherit, or lack. */
typedef struct ph_field_ref {
    const ph_type *owner;
    ph_atom name;
    const ph_type *type;
} ph_field_ref;

typedef struct ph_method_ref {
    const ph_type *owner; /* may be an array, as in int[].clone() */
    ph_atom name;
    const ph_signature *signature;
    bool owner_is_interface;
} ph_method_ref;

/* Whether the reference is to this name in this class. A NULL descriptor matches every overload. */
static inline bool ph_method_ref_is(const ph_method_ref *method, const char *owner, const char *name,
                                    const char *descriptor)
{
    return strcmp(method->name, name) == 0 && ph_type_is(method->owner, owner) &&
           (!descriptor || strcmp(method->signature->descriptor, descriptor) == 0);
}

/* These append java.util.Map$Entry.getKey()Ljava/lang/Object; and java.lang.System.out, for people to read.
 */
void ph_put_method(ph_text *text, const ph_method *method);
void ph_put_method_ref(ph_text *text, const ph_method_ref *method);
void ph_put_field(ph_text *text, const ph_field *field);
void ph_put_field_ref(ph_text *text, const ph_field_ref *field);

/* What ph_put_method appends, as a string owned by the arena. */
const char *ph_method_name(ph_arena *arena, const ph_method *method);

PH_END_API
#endif
