/* Which member a reference means, and which method a call runs (JVMS 5.4.3 to 5.4.6).
 *
 * Loader constraints are taken to hold. A missing class is taken to
 * be there at run time, with contents that are unknown. Every function is thread-safe, and leaves its
 * `scratch` arena as it found it.
 */
#ifndef PHIAL_RESOLUTION_H
#define PHIAL_RESOLUTION_H

#include <phial/program.h>

PH_BEGIN_API

typedef enum ph_linkage {
    PH_LINKED,
    PH_LINKAGE_UNKNOWN, /* a missing class could decide */

    /* The JVM throws the LinkageError of this name. */
    PH_NO_SUCH_FIELD_ERROR,
    PH_NO_SUCH_METHOD_ERROR,
    PH_INCOMPATIBLE_CLASS_CHANGE_ERROR,
    PH_ABSTRACT_METHOD_ERROR,
    PH_ILLEGAL_ACCESS_ERROR,
    PH_CLASS_CIRCULARITY_ERROR,
} ph_linkage;

/* The internal name of the error, or NULL for PH_LINKED and PH_LINKAGE_UNKNOWN. */
const char *ph_linkage_error(ph_linkage linkage);

/* The member is set under PH_LINKED, and `missing` under PH_LINKAGE_UNKNOWN. The program owns them. */
typedef struct ph_field_link {
    ph_linkage linkage;
    const ph_field *field;
    const ph_class *missing;
} ph_field_link;

typedef struct ph_method_link {
    ph_linkage linkage;
    const ph_method *method;
    const ph_class *missing;
} ph_method_link;

/* ---- Resolution. It checks neither access nor whether the member is static. ---- */

/* JVMS 5.4.3.2. */
ph_field_link ph_resolve_field(ph_program *program, const ph_field_ref *ref, ph_arena *scratch);

/* JVMS 5.4.3.3, or 5.4.3.4 if the reference is to an interface. An array has the methods of Object, and a
 * constructor is not inherited. Where the JVM may choose among abstract methods, this takes the first of the
 * maximally specific ones. */
ph_method_link ph_resolve_method(ph_program *program, const ph_method_ref *ref, ph_arena *scratch);

/* Whether references to the method resolve by name, whatever their descriptor (JVMS 2.9.3). */
bool ph_is_signature_polymorphic(const ph_method *method);

/* ---- Access (JVMS 5.4.4) ---- */

/* Whether two class types are in packages of the same name. */
bool ph_in_same_package(const ph_type *a, const ph_type *b);

/* Whether code in `from` may use a member of `owner` that has these flags, through a reference to `named`.
 * For a class, pass itself and its own flags. PH_NO is certain. PH_YES leaves out loaders, what modules
 * export, and whether a nest's host owns its members. */
ph_answer ph_is_accessible(ph_program *program, const ph_class *from, const ph_type *named,
                           const ph_class *owner, uint16_t flags);

/* ---- Dispatch ---- */

/* Whether `method` can override `overridden` (JVMS 5.4.5), given that it is declared in a subtype. An
 * instance method that is not private can override itself. */
ph_answer ph_can_override(ph_program *program, const ph_method *method, const ph_method *overridden);

/* What an invokevirtual or invokeinterface of `ref`, which resolved to `resolved`, runs on an object whose
 * class or array type is exactly `receiver` (JVMS 5.4.6 and 6.5). The method is never abstract. HotSpot
 * departs from the specification by throwing AbstractMethodError for some conflicts of defaults, and where a
 * class has a private namesake of the default method. */
ph_method_link ph_select_virtual(ph_program *program, const ph_method_ref *ref, const ph_method *resolved,
                                 const ph_type *receiver, ph_arena *scratch);

/* The same for an invokespecial in a method of `caller`. */
ph_method_link ph_select_special(ph_program *program, const ph_method_ref *ref, const ph_method *resolved,
                                 const ph_class *caller, ph_arena *scratch);

PH_END_API
#endif
