/* What the models share. A model is called only with operands that fit its parameters. */
#ifndef PHIAL_ANALYSES_MODELS_MODEL_H
#define PHIAL_ANALYSES_MODELS_MODEL_H

#include <phial/models.h>

/* Each table ends with a zeroed row. */
extern const ph_model ph_string_models[], ph_static_string_models[], ph_builder_models[];
extern const ph_model ph_static_integer_models[], ph_static_character_models[];
extern const ph_model ph_class_models[], ph_member_models[], ph_package_models[];

/* Appends what Class.toString gives, in modified UTF-8. Returns false if the class is missing. */
bool ph_put_class_string(ph_text *text, const ph_finder *finder, const ph_type *type);

#define SILENT ((ph_prediction){{PH_NOT_KNOWN}})

static inline ph_known operand(const ph_model_call *call, uint32_t index)
{
    return call->operands.items[index];
}

static inline ph_text new_text(const ph_model_call *call)
{
    return (ph_text){call->finder->arena};
}

static inline ph_prediction gives(ph_known result)
{
    return (ph_prediction){result};
}

static inline ph_prediction gives_int(int64_t number)
{
    return gives(ph_known_int((int32_t)number));
}

static inline ph_prediction gives_string(const ph_model_call *call, ph_string string)
{
    return string.length > PH_MAX_MODELLED_STRING ? SILENT
                                                  : gives(ph_known_string(call->finder->arena, string));
}

static inline ph_prediction gives_text(const ph_model_call *call, ph_text *text)
{
    return gives_string(call, ph_text_string(text));
}

static inline ph_prediction gives_array(const ph_model_call *call, const ph_known *items, uint32_t count)
{
    ph_known_array array = {call->callee->signature->result, items, count};
    return gives((ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(call->finder->arena, &array, sizeof array)}});
}

static inline ph_prediction throws(const char *exception)
{
    return (ph_prediction){.exception = exception};
}

#endif
