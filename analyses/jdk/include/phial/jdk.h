/* What phial knows of the JDK without reading its code. phial/models.h has what its pure methods give, and
 * phial/reflective_api.h its reflection. Classes go by their internal names. */
#ifndef PHIAL_JDK_H
#define PHIAL_JDK_H

#include <phial/attributes.h>
#include <phial/program.h>
#include <phial/vector.h>

PH_BEGIN_API

/* ---- Classes ---- */

typedef enum ph_class_trait {
    PH_CLASS_IS_PLATFORM, /* it serves programs, and is no tool such as javac */
    PH_CLASS_IS_CORE,     /* its initializer never fails, and may run before any program */
    PH_CLASS_IS_IN_BASE,  /* the bootstrap loader is sure to have defined it */
    PH_CLASS_IS_GENERAL,  /* every library has subtypes of it, so it says little about which class is meant */
    PH_CLASS_IS_INTRINSIC,  /* the JVM has a hand in what it does, or its code is too long to be worth reading
                             */
    PH_CLASS_IS_SET_BY_JVM, /* the JVM may write its fields */
    PH_CLASS_IS_UNMODIFIABLE, /* no method changes the object, caches aside, or hands out its parts */
    PH_CLASS_IS_CONTAINER,    /* a collection whose reading methods are known, or a node or view of one */
    PH_CLASS_KEEPS_TABLES,    /* the JDK only reads the arrays in its static fields */
    PH_CLASS_CALLS_BY_NAME,   /* it is part of a facility that calls the program's code by name, as java.beans
                                 is */
    PH_CLASS_HOLDS_OBJECTS,   /* it keeps or hands on objects of any class, as a map or a stream does */
    PH_CLASS_PASSES_OBJECTS,  /* some of its methods do, and keep none */
    PH_CLASS_HOLDS_TEXT,      /* it is final, and holds only text or a number */
    PH_CLASS_IS_ALL_JAVA,     /* neither the JVM nor native code writes its fields */
    PH_CLASS_IS_VALUE,        /* its methods give new objects, and put nothing into their receiver */
    PH_CLASS_HOLDS_NO_OBJECTS, /* of what it is given, it keeps only text or bytes */
    PH_CLASS_IS_CALLBACK,      /* an interface through which the JDK calls the code that it is given */
    PH_CLASS_IS_STANDARD_API,  /* it extends only others of its kind, and the JDK */
    PH_CLASS_IS_OUTPUT,        /* what is written to a wrapper of it ends up in it */
    PH_CLASS_IS_FILLED,        /* a method that is given one may add to it */
    PH_CLASS_WRAPS_OBJECT,     /* it keeps one object of any class, as a weak reference does */
    PH_CLASS_DESCRIBES_CLASS,  /* its objects stand for a class or for members of one */
    PH_CLASS_IS_PER_RUN, /* Native Image refuses its objects in the image heap, even if they are simulated */
} ph_class_trait;

/* An array's type has no name, and so no trait. */
bool ph_class_has_trait(const char *name, ph_class_trait trait);

/* Whether it has a missing supertype that is of no standard API. A war leaves the servlet API to its
 * container, so all its servlets have one that is. */
bool ph_extends_missing_library(const ph_class *class_, ph_arena *scratch);

/* The class that boxes a primitive, and any other type itself; and the primitive that a class boxes, or NULL.
 */
const ph_type *ph_boxed_type(ph_universe *universe, const ph_type *type);
const ph_type *ph_unboxed_type(ph_universe *universe, const ph_type *box);

/* Whether an annotation may mark something for a binder, an injector or a container. That is false of those
 * which are not kept at run time, and of those which only speak to compilers and checkers, as @Nullable does.
 */
bool ph_directs_framework(const ph_annotation *annotation);

/* ---- Methods ---- */

typedef enum ph_method_trait {
    PH_METHOD_ONLY_READS,       /* it copies or only looks at an array or a collection that it is given */
    PH_METHOD_READS_CONTAINER,  /* the same of its receiver, if that is a container */
    PH_METHOD_SEES_CALLER,      /* it acts for its caller's class, or shows its frame */
    PH_METHOD_SERVES_STREAM,    /* serialization calls it on any class, even if it is private */
    PH_METHOD_ONLY_ASKS_OBJECT, /* it does not look at the fields of its receiver's class */
    PH_METHOD_ONLY_ASKS_CLASS,  /* of Class: it leads to none of the class's members */
    PH_METHOD_STRINGIFIES,      /* of its argument, it only calls toString */
    PH_METHOD_DESERIALIZES,
    PH_METHOD_LISTS_CONSTANTS,     /* of the enum whose Class it is given */
    PH_METHOD_PASSES_OBJECTS,      /* in a class with that trait: it takes or gives any, and keeps none */
    PH_METHOD_GIVES_RELATED_CLASS, /* the class of its operand, or one that the class file of its operand
                                      names */
    PH_METHOD_LEADS_TO_ANY_CLASS,  /* though its result is no Class */
    PH_METHOD_MEASURES,   /* its result says something about the operands, and has none of their data */
    PH_METHOD_ONLY_TESTS, /* though it returns a boolean or nothing, it puts nothing into its receiver */
    PH_METHOD_STORES,     /* it puts its arguments into its receiver, whatever it returns */
    PH_METHOD_IS_QUERY,   /* later calls on its receiver give what they would have given without it */
    PH_METHOD_MAPS,       /* its result has only what its callback returns */
    PH_METHOD_EXITS,      /* it ends the process */
    PH_METHOD_GIVES_FIELD_TYPE,
    PH_METHOD_GIVES_SIGNATURE_TYPE, /* of a method's parameters or result */
    PH_METHOD_GIVES_CLASS_NAME,
    PH_METHOD_KEEPS_NAME,  /* its result is its first operand, or that with small changes */
    PH_METHOD_OPENS_FIELD, /* it gives access to the Field that is its last operand, and is no lookup */
    PH_METHOD_LISTS_FILES, /* of a folder or an archive */
} ph_method_trait;

bool ph_method_has_trait(const ph_type *owner, const char *name, ph_method_trait trait);

/* These go by the names in a constant pool. The first says whether a method may have PH_METHOD_OPENS_FIELD.
 * The second says whether it may define a class, or make a loader for classes beyond the class path. */
bool ph_may_open_field(ph_string name);
bool ph_may_add_classes(ph_string owner, ph_string name);

/* ---- How collections keep their contents ---- */

typedef enum ph_storage {
    PH_STORES_NOTHING,
    PH_STORES_ONE,        /* the fields are its key and its value */
    PH_STORES_ONE_OR_TWO, /* the two items */
    PH_STORES_LIST,       /* an array, and its used length unless that is all */
    PH_STORES_PROBED,     /* an array of keys, each followed by any value, with nulls between */
    PH_STORES_CHAINED,    /* in the nodes of `table`: the value of one, and its link */
    PH_STORES_TREE,       /* in the nodes below `root`, likewise */
    PH_STORES_BY_ORDINAL, /* an array of keys, and one of values */
    PH_STORES_WRAPPED,    /* in the collection that the field holds */
} ph_storage;

typedef struct ph_collection_layout {
    const char *name; /* after java/util/ */
    enum { PH_LIST, PH_SET, PH_MAP } shape;
    ph_storage storage;
    const char *fields[4];

    /* Of a hash table: the field with its entries, and the methods that do the same wherever those lie. */
    const char *table;
    const char *const *by_key_only;
} ph_collection_layout;

/* NULL for any other class. */
const ph_collection_layout *ph_collection_layout_of(const ph_type *type);

/* ---- What the JVM does that no bytecode shows ---- */

/* What a call does to the objects that it is given, where following the callee would let them escape for
 * nothing. */
typedef enum ph_shortcut {
    PH_NO_SHORTCUT,
    PH_KEEPS_NOTHING,
    PH_RETURNS_FIRST,
    PH_CLONES,
    PH_COPIES_ELEMENTS,
    PH_MAKES_ARRAY, /* of any type */
} ph_shortcut;

typedef struct ph_runtime_fact {
    enum {
        PH_JVM_MADE,     /* it makes instances of the class, and fills their fields */
        PH_JVM_FILLED,   /* it only writes the fields */
        PH_JVM_CALLED,   /* it calls every overload, at start-up, at exit, or to link */
        PH_JVM_CALLS,    /* the native method calls back; within one class, on its own receiver */
        PH_JVM_SHORTCUT, /* for every overload */
        PH_JVM_OFFSETS,  /* callers of any method of this name go on to write fields by offset or by handle */
        PH_JVM_DEFAULTS, /* unless it is configured otherwise, the class makes that one, by name */
        PH_JVM_ESCAPES,  /* the JVM keeps the receiver of every overload */
        PH_JVM_INITIALIZES, /* the method initialises the class that is its last argument */
        PH_JVM_SERIALIZES,  /* the method runs that callback of any serializable object */
    } what;
    const char *owner, *name, *callback_owner, *callback;
    ph_shortcut shortcut;
} ph_runtime_fact;

extern const struct ph_runtime_facts {
    const ph_runtime_fact *items;
    uint32_t count;
} ph_runtime_facts;

PH_END_API
#endif
