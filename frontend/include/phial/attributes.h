/* What the attributes of a class and its members say (JVMS 4.7): annotations, `throws`, generic signatures,
 * nesting, nests, records and permitted subclasses.
 *
 * Each function parses its attribute when it is called. `file` is the class file of the class, or of the
 * member's owner, and the result lives as long as it does. An attribute that is absent reads as empty, and so
 * does one that the JVM ignores because the class file is older than the attribute. Of a malformed one, a
 * list holds the rows that can be read.
 */
#ifndef PHIAL_ATTRIBUTES_H
#define PHIAL_ATTRIBUTES_H

#include <phial/class_file.h>

PH_BEGIN_API

/* ---- Annotations ---- */

typedef struct ph_annotation ph_annotation;

/* The value of an annotation's element. Only the members that its sort names are set. */
typedef struct ph_element {
    enum {
        PH_ELEMENT_CONSTANT,   /* `constant`, of `type`: a primitive or String */
        PH_ELEMENT_ENUM,       /* the constant `enum_name` of `type` */
        PH_ELEMENT_CLASS,      /* the literal of `type`, which may be void */
        PH_ELEMENT_ANNOTATION, /* `annotation` */
        PH_ELEMENT_ARRAY,      /* `items` and `count` */
    } sort;
    uint32_t count;
    ph_atom name; /* of the element; NULL for an item of an array */
    const ph_type *type;
    union {
        ph_constant constant;
        ph_atom enum_name;
        const ph_annotation *annotation;
        const struct ph_element *items;
    };
} ph_element;

/* It has the elements that were written. The others have the defaults that ph_annotation_default gives. */
struct ph_annotation {
    const ph_type *type;
    const ph_element *items;
    uint32_t count;
    bool is_visible; /* to reflection, since its retention is RUNTIME */
};

/* The visible ones come first. */
typedef struct ph_annotations {
    const ph_annotation *items;
    uint32_t count;
    bool is_malformed; /* there are more, which cannot be read or are nested over 64 deep */
} ph_annotations;

ph_annotations ph_class_annotations(ph_class_file *file);
ph_annotations ph_field_annotations(ph_class_file *file, const ph_field *field);
ph_annotations ph_method_annotations(ph_class_file *file, const ph_method *method);

/* Parameters count from 0, as in the method's signature. Compilers leave out the rows of those that they add
 * to a constructor, which are taken to be the first. */
ph_annotations ph_parameter_annotations(ph_class_file *file, const ph_method *method, uint32_t parameter);

/* The default of an annotation interface's method, or NULL. */
const ph_element *ph_annotation_default(ph_class_file *file, const ph_method *method);

/* The annotation of the class with this internal name, and the element with this name; or NULL. */
const ph_annotation *ph_find_annotation(ph_annotations annotations, const char *name);
const ph_element *ph_find_element(const ph_annotation *annotation, const char *name);

/* Appends an annotation as Java would write it: @a.Route(path={"/a", "/b"}, method=a.Verb.GET). */
void ph_put_annotation(ph_text *text, const ph_annotation *annotation);

/* ---- Generic signatures ---- */

/* A type as the source wrote it. */
typedef struct ph_generic_type {
    enum {
        PH_GENERIC_NAMED,    /* `type` is a primitive, void or a class, and `items` are its type arguments */
        PH_GENERIC_VARIABLE, /* `name` */
        PH_GENERIC_ARRAY,    /* of `inner` */
        PH_GENERIC_EXTENDS,  /* the wildcard `? extends inner`, or `?` if `inner` is NULL */
        PH_GENERIC_SUPER,    /* the wildcard `? super inner` */
    } sort;
    uint32_t count;
    const ph_type *type;
    ph_atom name;
    const struct ph_generic_type *items;
    const struct ph_generic_type *inner;
    const struct ph_generic_type *outer; /* of a named type: Map<K, V> in Map<K, V>.Node<T>, or NULL */
} ph_generic_type;

typedef struct ph_generic_types {
    const ph_generic_type *items;
    uint32_t count;
} ph_generic_types;

typedef struct ph_generic_signature {
    ph_generic_types variables;    /* that it declares; the `items` of each are its bounds */
    ph_generic_types types;        /* a field's type, a method's parameters, or a class's direct supertypes */
    const ph_generic_type *result; /* of a method */
    ph_generic_types thrown;
    ph_type_list classes; /* every class that any of these mention, in the order written and with repeats */
} ph_generic_signature;

/* These give NULL if there is no Signature attribute, or if it is malformed or nested over 64 deep. */
const ph_generic_signature *ph_class_generics(ph_class_file *file);
const ph_generic_signature *ph_field_generics(ph_class_file *file, const ph_field *field);
const ph_generic_signature *ph_method_generics(ph_class_file *file, const ph_method *method);

/* Appends a type as Type.getTypeName spells it: java.util.List<? extends T>[]. */
void ph_put_generic_type(ph_text *text, const ph_generic_type *type);

/* ---- Lists of classes ---- */

/* The classes of a method's `throws` clause. The JVM does not hold the method to them. */
ph_type_list ph_declared_exceptions(ph_class_file *file, const ph_method *method);

/* Those that a sealed class permits, and those that the host of a nest owns. */
ph_type_list ph_permitted_subclasses(ph_class_file *file);
ph_type_list ph_nest_members(ph_class_file *file);

/* ---- Nested classes ---- */

/* A row of InnerClasses. */
typedef struct ph_inner_class {
    const ph_type *type;
    const ph_type *outer; /* NULL unless it is a member class */
    ph_atom simple_name;  /* NULL if it is anonymous */
    uint16_t flags;       /* as the source declared them */
} ph_inner_class;

typedef struct ph_inner_classes {
    const ph_inner_class *items;
    uint32_t count;
} ph_inner_classes;

/* Every nested class that the class file mentions: its own members, itself, and others that it uses. */
ph_inner_classes ph_inner_classes_of(ph_class_file *file);

/* The row of the class itself, or NULL if it is a top-level class. */
const ph_inner_class *ph_nesting_of(ph_class_file *file);

/* Where a local or anonymous class is declared; NULL for any other. In an initializer or a field's
 * declaration, the result has an `owner` but no `name` or `signature`. */
const ph_method_ref *ph_enclosing_method(ph_class_file *file);

/* ---- Records ---- */

typedef struct ph_record_component {
    ph_atom name;
    const ph_type *type;
    const ph_generic_signature *generics; /* or NULL */
    ph_annotations annotations;
} ph_record_component;

typedef struct ph_record_components {
    const ph_record_component *items;
    uint32_t count;
    bool is_record; /* the attribute is there, though it may have no rows */
} ph_record_components;

ph_record_components ph_record_components_of(ph_class_file *file);

PH_END_API
#endif
