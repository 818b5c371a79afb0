/* The JDK's reflective methods: which they are, and what each finds for given operands.
 *
 * Nothing here depends on how the operands came to be known, so every folding level calls the same code.
 */
#ifndef PHIAL_REFLECTIVE_API_H
#define PHIAL_REFLECTIVE_API_H

#include <phial/known.h>
#include <phial/vector.h>
#include <phial/workspace.h>

PH_BEGIN_API

/* ---- The table ---- */

/* What an operand is to a lookup. */
typedef enum ph_operand_role {
    /* The target does not depend on these, and they stand in no tuple. */
    PH_OPERAND_IGNORED = '-',
    PH_OPERAND_CONTEXT = '+', /* a loader, module or flag that the strict rules want constant all the same */

    PH_OPERAND_CLASS = 'C',
    PH_OPERAND_RECEIVER = 'R',   /* an object, for which its class stands in a tuple */
    PH_OPERAND_FIELD_TYPE = 'V', /* a class that comes before the one that is searched */
    PH_OPERAND_NAME = 'N',
    PH_OPERAND_FLAG = 'Z',
    PH_OPERAND_PARAMETERS = 'P', /* an array of classes; null is an empty one */
    PH_OPERAND_INTERFACES = 'I', /* an array of classes */
    PH_OPERAND_DIMENSIONS = 'D', /* an array of which only the length counts */
    PH_OPERAND_METHOD_TYPE = 'T',
    PH_OPERAND_LOOKUP = 'L',
    PH_OPERAND_FIELD = 'F',
    PH_OPERAND_METHOD = 'M', /* or constructor */
} ph_operand_role;

static inline bool ph_operand_matters(char role)
{
    return role != PH_OPERAND_IGNORED && role != PH_OPERAND_CONTEXT;
}

/* What a method looks up. */
typedef enum ph_search {
    PH_SEARCH_CLASS,
    PH_SEARCH_FIELD,
    PH_SEARCH_METHOD,
    PH_SEARCH_CONSTRUCTOR,
    PH_SEARCH_FIELDS,
    PH_SEARCH_METHODS,
    PH_SEARCH_CONSTRUCTORS,
    PH_SEARCH_MEMBER_CLASSES,
    PH_SEARCH_NEST_MEMBERS,
    PH_SEARCH_PERMITTED_SUBCLASSES,
    PH_SEARCH_RECORD_COMPONENTS,
    PH_SEARCH_SIGNERS,
    PH_SEARCH_CLASS_HANDLE,
    PH_SEARCH_FIELD_HANDLE,
    PH_SEARCH_METHOD_HANDLE,
    PH_SEARCH_CONSTRUCTOR_HANDLE,
    PH_SEARCH_UPDATER,
    PH_SEARCH_DEFAULT_CONSTRUCTOR,
    PH_SEARCH_ALLOCATION,
    PH_SEARCH_ARRAY,
    PH_SEARCH_PROXY,
    PH_SEARCH_SERVICE,
    PH_SEARCH_RESOURCE,
    PH_SEARCH_BUNDLE,
    PH_SEARCH_OPERAND,       /* it uses a member that was looked up before */
    PH_SEARCH_DESCRIPTOR,    /* the classes in a method's descriptor */
    PH_SEARCH_WRAPPER,       /* the proxy that wraps a method handle */
    PH_SEARCH_SERIALIZATION, /* the classes that a stream describes */
    PH_SEARCH_DATA, /* what a stream, a document or a bean leads to. No operand tells, so it is never resolved
                     */
} ph_search;

/* What Native Image must be told for a call to work. */
typedef enum ph_registration {
    PH_REGISTER_TYPE, /* the class that is found, missed or queried */
    PH_REGISTER_MEMBER,
    PH_REGISTER_ALLOCATION,
    PH_REGISTER_PROXY,
    PH_REGISTER_SERVICE,
    PH_REGISTER_RESOURCE,
    PH_REGISTER_BUNDLE,
    PH_REGISTER_SERIALIZATION,
} ph_registration;

enum {
    PH_API_CORE = 1 << 0,     /* one of the 19 methods by which GraalVM measures its analysis */
    PH_API_STATIC = 1 << 1,   /* the reflective method itself */
    PH_API_DECLARED = 1 << 2, /* it finds what the class declares, not what is public */
    PH_API_FINDS_STATIC = 1 << 3,
    PH_API_FINDS_SETTER = 1 << 4,
    PH_API_FINDS_ARRAYS = 1 << 5, /* by names such as [I */
    PH_API_GIVES_NULL = 1 << 6,   /* where the others throw ClassNotFoundException */
    PH_API_UPDATES_INT = 1 << 7,
    PH_API_UPDATES_LONG = 1 << 8,
    PH_API_FINDS_FINAL = 1 << 9,
    PH_API_THROWS_ERRORS = 1 << 10, /* those of linkage, in place of the reflective exceptions */
    PH_API_WRITES_FIELD =
        1 << 11,               /* or gives a handle that can, or makes an object without its constructor */
    PH_API_FACILITY = 1 << 12, /* it looks up nothing for its caller, but the JDK makes lookups to serve it */
    PH_API_CALLS_BY_NAME =
        1 << 13, /* such a facility, which may make any object and call its public methods */
};

typedef struct ph_reflective_api {
    const char *owner, *name, *descriptor; /* as in a class file */
    const char *operands;                  /* a ph_operand_role for each, receiver first */
    ph_search search;
    ph_registration registration;
    unsigned flags; /* PH_API_* */
} ph_reflective_api;

typedef struct ph_reflective_apis {
    const ph_reflective_api *items;
    uint32_t count;
} ph_reflective_apis;

/* The whole table, with the core calls first. */
ph_reflective_apis ph_all_reflective_apis(void);

/* Whether a reference with these names could be to a method of the table. It is fast enough for whole pools.
 */
bool ph_may_be_reflective(ph_string owner, ph_string name);

/* Whether a method of the table with this name writes a field, or gives a means to. */
bool ph_may_write_field(ph_string name);

/* Appends java.lang.Class.forName(Ljava/lang/String;)Ljava/lang/Class;. */
void ph_put_api(ph_text *text, const ph_reflective_api *api);

/* Appends Class.forName(String). */
void ph_put_short_api(ph_text *text, const ph_reflective_api *api);

/* What to call the operand at a position, with the receiver at 0: "class", "parameter types". */
const char *ph_operand_name(const ph_reflective_api *api, uint32_t position);

/* What lookups work with. Their results are the arena's. */
typedef struct ph_finder {
    ph_program *program;
    ph_workspace *workspace;
    ph_arena *arena;
    const ph_loader *loader; /* of the code that asks for a class by name */
} ph_finder;

/* Whether a call is to a method of the table, or to one that inherits or overrides it. Unless the answer is
 * PH_NO, gives the row. PH_UNKNOWN if the call names a class whose superclasses are missing. */
ph_answer ph_match_reflective_api(const ph_finder *finder, const ph_method_ref *callee, bool is_static,
                                  const ph_reflective_api **api);

/* ---- Lookups ---- */

/* The comments name the member that each kind uses. */
typedef enum ph_target_kind {
    PH_TARGET_CLASS,     /* type */
    PH_TARGET_FIELD,     /* field */
    PH_TARGET_METHOD,    /* method; also a constructor, and the accessor of a record component */
    PH_TARGET_PROXY,     /* interfaces */
    PH_TARGET_RESOURCE,  /* name: its whole path, whether or not the class path has it */
    PH_TARGET_BUNDLE,    /* name */
    PH_TARGET_EXCEPTION, /* exception: the internal name of what is thrown on this class path */
    PH_TARGET_UNKNOWN, /* type: a missing class, which could add targets or hide those that are listed; or one
                          whose objects may be serialized with any others */
} ph_target_kind;

typedef struct ph_target {
    ph_target_kind kind;
    union {
        const ph_type *type;
        const ph_field *field;
        const ph_method *method;
        const ph_known_array *interfaces;
        const ph_string *name;
        const char *exception;
    };
} ph_target;

typedef PH_VECTOR(ph_target) ph_targets;

/* Whether a value is known well enough for its role, and is of a type that can have it. */
bool ph_fits_operand(char role, ph_known value);

/* What stands in a tuple for a value that fits its role. */
ph_known ph_as_operand(const ph_finder *finder, char role, ph_known value);

/* Appends what the method finds. The tuple has the operands that matter, each of which must fit. */
void ph_look_up(const ph_finder *finder, const ph_reflective_api *api, ph_tuple operands,
                ph_targets *targets);

/* Appends a type, a member or a name; or proxy:a.I,a.J, throws:java.lang.X or unknown:a.Missing. */
void ph_put_target(ph_text *text, ph_target target);

/* As ph_put_loader, for the class of a target that has one. */
void ph_put_target_loader(ph_text *text, ph_target target);

/* The class that Class.forName would look for, whether or not it is there. NULL if the name can be no
 * class's. */
const ph_type *ph_type_for_name(const ph_finder *finder, ph_string name);

/* All that the method may find by this name: that class, and its namesakes if the call chooses a loader. */
ph_type_list ph_types_for_name(const ph_finder *finder, const ph_reflective_api *api, ph_string name);

/* The result of a call in `caller` to a method that makes operands for lookups: Class.getClassLoader,
 * MethodHandles.lookup and privateLookupIn, or MethodType.methodType without a List. Not known for any other
 * method, and where the call would throw. The tuple has every operand, known or not. */
ph_known ph_make_reflective_operand(const ph_finder *finder, const ph_class *caller,
                                    const ph_method_ref *callee, ph_tuple operands);

/* The primitive class in a field such as Integer.TYPE. Not known for any other field. */
ph_known ph_primitive_class_in(ph_universe *universe, const ph_field_ref *field);

PH_END_API
#endif
