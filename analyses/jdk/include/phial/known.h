/* Run-time values that an analysis has proved: plain, immutable data, passed by value.
 *
 * A class is known by its name, whether or not the class path has it. Strings and arrays are borrowed from
 * whoever made the value; the program owns all else that one points to.
 */
#ifndef PHIAL_KNOWN_H
#define PHIAL_KNOWN_H

#include <phial/constant.h>
#include <phial/json.h>

PH_BEGIN_API

/* The comments name the member of `as` that each kind uses. */
typedef enum ph_known_kind {
    PH_NOT_KNOWN,
    PH_KNOWN_NULL,
    PH_KNOWN_INT,         /* integer; also a boolean, byte, char or short */
    PH_KNOWN_LONG,        /* integer */
    PH_KNOWN_FLOAT,       /* single */
    PH_KNOWN_DOUBLE,      /* real */
    PH_KNOWN_STRING,      /* string, in modified UTF-8 */
    PH_KNOWN_CLASS,       /* type: a class, an array or a primitive */
    PH_KNOWN_ARRAY,       /* array */
    PH_KNOWN_FIELD,       /* field: a java.lang.reflect.Field */
    PH_KNOWN_METHOD,      /* method: a java.lang.reflect.Method or Constructor */
    PH_KNOWN_METHOD_TYPE, /* signature */
    PH_KNOWN_LOOKUP,      /* type: the class in which it has private access */
    PH_KNOWN_LOADER,      /* type: a class that it defined. It is null if that is the bootstrap loader */
    PH_KNOWN_PACKAGE,     /* type: a class in it. Before Java 9, a loader could leave it null */
    PH_KNOWN_OBJECT,      /* object: any other, of which little but the class is known */
} ph_known_kind;

typedef struct ph_known {
    ph_known_kind kind;
    union {
        uint64_t bits;
        int64_t integer;
        float single; /* the other bits are 0 */
        double real;
        const ph_string *string;
        const ph_type *type;
        const struct ph_known_array *array;
        const struct ph_known_object *object;
        const ph_field *field;
        const ph_method *method;
        const ph_signature *signature;
    } as;
} ph_known;

/* The contents of an array at one moment. Items may be PH_NOT_KNOWN. No array holds itself, and they nest no
 * deeper than PH_MAX_DIMENSIONS. */
typedef struct ph_known_array {
    const ph_type *type; /* of the array */
    const ph_known *items;
    uint32_t count;
} ph_known_array;

/* Whoever makes one may keep more behind it. */
typedef struct ph_known_object {
    const ph_type *type;
    bool is_exact; /* a lambda's class has no name, so `type` is then its interface */
} ph_known_object;

/* Values that occur together, such as the operands of one call. */
typedef struct ph_tuple {
    const ph_known *items;
    uint32_t count;
} ph_tuple;

/* A class, a lookup or a loader. */
static inline ph_known ph_known_of_type(ph_known_kind kind, const ph_type *type)
{
    ph_known value = {kind, {0}};
    value.as.type = type;
    return value;
}

static inline ph_known ph_known_int(int32_t number)
{
    ph_known value = {PH_KNOWN_INT, {(uint64_t)(int64_t)number}};
    return value;
}

/* It borrows the characters, and takes the rest from the arena. */
static inline ph_known ph_known_string(ph_arena *arena, ph_string string)
{
    ph_known value = {PH_KNOWN_STRING, {0}};
    value.as.string = (const ph_string *)ph_copy(arena, &string, sizeof string);
    return value;
}

/* Appends a UTF-16 unit in modified UTF-8. */
static inline void ph_put_unit(ph_text *text, uint32_t unit)
{
    if (unit >= 0x80)
        ph_put_code_point(text, unit);
    else if (unit)
        ph_put_char(text, (char)unit);
    else
        ph_put(text, "\xC0\x80");
}

/* A method handle or a dynamic constant is not known. */
ph_known ph_known_of_constant(ph_constant constant);

/* The other way. Its `op` is PH_NONE if no constant has the value. */
ph_constant ph_constant_of_known(ph_known value);

/* Whether both say the same. Strings and arrays go by their contents, and numbers by their bits. */
bool ph_known_equals(ph_known a, ph_known b);

/* The type that a value is known to have, or NULL. A loader's class lies below it. */
const ph_type *ph_known_type(ph_universe *universe, ph_known value);

/* Appends a value on one line, much as Java would write it: "a", int.class, {1, null}. */
void ph_put_known(ph_text *text, ph_known value);

/* Writes null, a number or a string as itself, a class as its type name, an array as a list, and any other
 * value as the string of ph_put_known. */
void ph_json_known(ph_json *json, ph_known value, ph_arena *arena);

PH_END_API
#endif
