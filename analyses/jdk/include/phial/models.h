/* What the JDK's pure methods give for known operands: those of String, StringBuilder, StringBuffer, Class,
 * the reflected members and a few helpers.
 *
 * A model is exact or silent. It says nothing where the result depends on the default locale, on the JDK's
 * version or Unicode tables, or on a class that is missing. Indices count UTF-16 units, as in Java.
 */
#ifndef PHIAL_MODELS_H
#define PHIAL_MODELS_H

#include <phial/reflective_api.h>

PH_BEGIN_API

/* A longer string, in bytes, is not known. */
enum { PH_MAX_MODELLED_STRING = 1 << 16 };

/* A builder stands among the operands as the string that it holds, and a Locale as its language, such as
 * "en".
 */
enum {
    PH_MODEL_OF_BUILDER = 1 << 0,
    PH_MODEL_CHANGES = 1 << 1,    /* the result is what the receiver holds afterwards */
    PH_MODEL_CONSTRUCTS = 1 << 2, /* the same for a constructor, whose receiver is ignored */
    PH_MODEL_APPENDS =
        1 << 3, /* the result is the receiver's text, if it has any yet, and then that of the operand */
    PH_MODEL_STRINGIFIES = 1 << 4, /* of an Object, only toString is asked */
    PH_MODEL_DISPATCHES = 1 << 5,  /* for operands that it does not know, the method may run any code */
};

/* If neither member is set, the model does not say. */
typedef struct ph_prediction {
    ph_known result;       /* a string or an array is the arena's, and says nothing of identity */
    const char *exception; /* its internal name */
} ph_prediction;

typedef struct ph_model_call {
    const ph_finder *finder;
    const ph_class *caller;
    const ph_method_ref *callee;
    ph_tuple operands; /* receiver first; any may be PH_NOT_KNOWN */
} ph_model_call;

typedef struct ph_model {
    const char *name;
    const char *parameters; /* a letter for each; see models/table.c */
    ph_prediction (*predict)(const ph_model_call *call);
    unsigned flags; /* PH_MODEL_* */
} ph_model;

/* The model of a method, or NULL. No modelled method keeps or changes an array that it is given, unless it
 * dispatches. */
const ph_model *ph_find_model(const ph_method_ref *callee, bool is_static);

ph_prediction ph_predict(const ph_model *model, const ph_model_call *call);

/* Appends what concatenation makes of an operand that is declared with this type, in modified UTF-8. Returns
 * false if that is not known. */
bool ph_put_string_value(ph_text *text, const ph_finder *finder, const ph_type *declared, ph_known value);

/* Whether the type is a primitive, a class that the class path has, or an array of either. */
bool ph_is_on_class_path(ph_program *program, const ph_type *type);

/* As ph_load_if_present, and NULL too for an array, a primitive or no type. */
const ph_class *ph_present_class(ph_program *program, const ph_type *type);

/* As ph_is_subtype, but PH_UNKNOWN unless both types are on the class path. */
ph_answer ph_is_present_subtype(ph_program *program, const ph_type *sub, const ph_type *super);

/* What a reference resolves to, or NULL. If its class is missing, there will be no warning. */
const ph_method *ph_present_method(ph_program *program, const ph_method_ref *ref, ph_arena *scratch);

/* Whether the type is StringBuilder or StringBuffer. */
bool ph_is_builder_type(const ph_type *type);

PH_END_API
#endif
