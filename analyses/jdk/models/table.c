/* Finding the model of a method, and checking its operands.
 *
 * A model's parameters are spelled with the JVM's letters for primitives, but for T, a short; S String, Q
 * CharSequence, U StringBuffer, O Object, K Class, L Locale, and [ before any of these. A lone ? takes any
 * one parameter, and * any number of them.
 */
#include "model.h"
#include <phial/arithmetic.h>

bool ph_is_builder_type(const ph_type *type)
{
    return ph_type_is(type, "java/lang/StringBuilder") || ph_type_is(type, "java/lang/StringBuffer");
}

/* ---- Methods that several classes have ---- */

static ph_prediction make_operand(const ph_model_call *call)
{
    return gives(ph_make_reflective_operand(call->finder, call->caller, call->callee, call->operands));
}

static ph_prediction equals(const ph_model_call *call)
{
    ph_known a = operand(call, 0);
    ph_known b = operand(call, 1);
    if (b.kind == PH_KNOWN_LOADER || b.kind == PH_KNOWN_PACKAGE) /* it may be null */
        return SILENT;
    if (b.kind == PH_KNOWN_OBJECT &&
        b.as.object->type == ph_known_type(ph_program_universe(call->finder->program), a))
        return SILENT;
    /* Two loaders can each have a class of a name that the class path lacks. */
    bool is_class = a.kind == PH_KNOWN_CLASS &&
                    (!ph_known_equals(a, b) || ph_is_on_class_path(call->finder->program, a.as.type));
    return is_class || a.kind == PH_KNOWN_STRING || a.kind == PH_KNOWN_NULL ? gives_int(ph_known_equals(a, b))
                                                                            : SILENT;
}

static ph_prediction to_string(const ph_model_call *call)
{
    ph_text text = new_text(call);
    return ph_put_string_value(&text, call->finder, call->callee->owner, operand(call, 0))
               ? gives_text(call, &text)
               : SILENT;
}

static const ph_model final_models[] = {{"equals", "O", equals}, {"toString", "", to_string}, {0}};
static const ph_model object_models[] = {
    {"equals", "O", equals, PH_MODEL_DISPATCHES},
    {"toString", "", to_string, PH_MODEL_STRINGIFIES},
    {0},
};
static const ph_model objects_models[] = {{"equals", "OO", equals, PH_MODEL_DISPATCHES}, {0}};
static const ph_model loader_models[] = {{"getClassLoader", "", make_operand}, {0}};
static const ph_model handle_models[] = {
    {"lookup", "", make_operand},
    {"privateLookupIn", "*", make_operand},
    {"methodType", "*", make_operand},
    {0},
};

/* ---- Finding ---- */

static const struct {
    const char *owner; /* below java/ */
    bool is_static;
    const ph_model *tables[3];
} owners[] = {
    {"lang/String", false, {ph_string_models, final_models}},
    {"lang/String", true, {ph_static_string_models}},
    {"lang/StringBuilder", false, {ph_builder_models}},
    {"lang/StringBuffer", false, {ph_builder_models}},
    {"lang/CharSequence", false, {object_models}},
    {"lang/Object", false, {object_models}},
    {"lang/Class", false, {ph_class_models, loader_models, final_models}},
    {"lang/Package", false, {ph_package_models}},
    {"lang/Integer", true, {ph_static_integer_models}},
    {"lang/Character", true, {ph_static_character_models}},
    {"lang/reflect/Method", false, {ph_member_models}},
    {"lang/reflect/Constructor", false, {ph_member_models}},
    {"lang/reflect/Field", false, {ph_member_models}},
    {"lang/invoke/MethodHandles", true, {handle_models}},
    {"lang/invoke/MethodType", true, {handle_models}},
    {"util/Objects", true, {objects_models}},
};

static char letter_of(const ph_type *type)
{
    static const char *const classes[] = {"Sjava/lang/String",       "Qjava/lang/CharSequence",
                                          "Ujava/lang/StringBuffer", "Ojava/lang/Object",
                                          "Kjava/lang/Class",        "Ljava/util/Locale"};
    if (type->sort < PH_TYPE_NULL)
        return "VZBCTIJFD"[type->sort];
    for (size_t i = 0; i < PH_COUNT(classes); i++)
        if (ph_type_is(type, classes[i] + 1))
            return classes[i][0];
    return '-';
}

static bool has_parameters(const ph_signature *signature, const char *letters)
{
    if (*letters == '*')
        return true;
    for (uint32_t i = 0; i < signature->parameter_count; i++, letters++) {
        const ph_type *type = signature->parameters[i];
        if (*letters == '[' && type->sort == PH_TYPE_ARRAY) {
            type = type->component;
            letters++;
        }
        if (*letters != '?' && *letters != letter_of(type))
            return false;
    }
    return !*letters;
}

static const ph_model *find_in(const ph_model *table, const ph_method_ref *callee)
{
    for (const ph_model *model = table; model && model->name; model++)
        if (model->name[0] == callee->name[0] && strcmp(model->name, callee->name) == 0 &&
            has_parameters(callee->signature, model->parameters))
            return model;
    return NULL;
}

const ph_model *ph_find_model(const ph_method_ref *callee, bool is_static)
{
    static const char root[] = "java/";
    if (callee->owner->sort != PH_TYPE_CLASS || strncmp(callee->owner->name, root, sizeof root - 1) != 0)
        return NULL;
    const ph_model *model = NULL;
    for (size_t i = 0; i < PH_COUNT(owners) && !model; i++)
        if (owners[i].is_static == is_static &&
            strcmp(owners[i].owner, callee->owner->name + sizeof root - 1) == 0)
            for (size_t j = 0; j < PH_COUNT(owners[i].tables) && !model; j++)
                model = find_in(owners[i].tables[j], callee);
    return model;
}

/* ---- Applying ---- */

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_DIMENSIONS deep
static bool fits(const ph_type *type, ph_known value, bool admits_null)
{
    if (value.kind == PH_KNOWN_NULL)
        return type->kind == PH_KIND_REFERENCE && (admits_null || letter_of(type) == 'O');
    if (type->sort == PH_TYPE_ARRAY && value.kind == PH_KNOWN_ARRAY) {
        ph_each(item, value.as.array) {
            if (!fits(type->component, *item, true))
                return false;
        }
        return true;
    }
    switch (letter_of(type)) {
    case 'O': return value.kind != PH_NOT_KNOWN;
    case '-': return value.kind != PH_NOT_KNOWN && type->sort == PH_TYPE_CLASS;
    case 'S':
    case 'Q':
    case 'U':
    case 'L': return value.kind == PH_KNOWN_STRING;
    case 'K': return value.kind == PH_KNOWN_CLASS;
    case 'J': return value.kind == PH_KNOWN_LONG;
    case 'F':
    case 'D': return false;
    /* Only javac keeps these in range, and the JDK's code counts on it. */
    default:
        return value.kind == PH_KNOWN_INT &&
               ph_narrowed(type->sort, ph_long_number(value.as.integer)).integer == value.as.integer;
    }
}

ph_prediction ph_predict(const ph_model *model, const ph_model_call *call)
{
    const ph_signature *signature = call->callee->signature;
    uint32_t receivers = call->operands.count - signature->parameter_count;
    if (receivers && !(model->flags & PH_MODEL_CONSTRUCTS)) {
        ph_known receiver = operand(call, 0);
        if (receiver.kind == PH_KNOWN_NULL)
            return throws("java/lang/NullPointerException");
        if (model->flags & PH_MODEL_OF_BUILDER ? receiver.kind != PH_KNOWN_STRING
                                               : !fits(call->callee->owner, receiver, false))
            return SILENT;
    }
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (!fits(signature->parameters[i], operand(call, receivers + i),
                  model->flags & PH_MODEL_STRINGIFIES))
            return SILENT;
    ph_prediction prediction = model->predict(call);
    /* With another result type, the reference is to no method at all. */
    ph_kind kind = prediction.result.kind == PH_KNOWN_INT ? PH_KIND_INT : PH_KIND_REFERENCE;
    return model->flags & (PH_MODEL_CHANGES | PH_MODEL_CONSTRUCTS) || prediction.exception ||
                   kind == signature->result->kind
               ? prediction
               : SILENT;
}
