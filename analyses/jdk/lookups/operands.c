/* The methods and fields that give operands for lookups. */
#include "lookup.h"

static const ph_known not_known = {PH_NOT_KNOWN};

ph_known ph_primitive_class_in(ph_universe *universe, const ph_field_ref *field)
{
    const ph_common_types *common = ph_common(universe);
    if (field->type != common->class_ || strcmp(field->name, "TYPE") != 0)
        return not_known;
    const ph_type *primitive = ph_type_is(field->owner, "java/lang/Void")
                                   ? common->primitive[PH_TYPE_VOID]
                                   : ph_unboxed_type(universe, field->owner);
    return primitive ? ph_known_of_type(PH_KNOWN_CLASS, primitive) : not_known;
}

static ph_known loader_of(ph_known class_)
{
    if (class_.kind != PH_KNOWN_CLASS)
        return not_known;
    const ph_type *element = ph_element_type(class_.as.type);
    return element->sort == PH_TYPE_CLASS ? ph_known_of_type(PH_KNOWN_LOADER, element)
                                          : (ph_known){PH_KNOWN_NULL};
}

static ph_known private_lookup(ph_known class_, ph_known caller)
{
    if (class_.kind != PH_KNOWN_CLASS || class_.as.type->sort != PH_TYPE_CLASS ||
        caller.kind != PH_KNOWN_LOOKUP)
        return not_known;
    return ph_known_of_type(PH_KNOWN_LOOKUP, class_.as.type);
}

typedef PH_VECTOR(const ph_type *) type_list;

/* After the result, every form of methodType takes its parameters as classes, an array or a method type. */
static bool add_parameters(ph_arena *arena, type_list *parameters, ph_known operand)
{
    if (operand.kind == PH_KNOWN_METHOD_TYPE) {
        for (uint32_t i = 0; i < operand.as.signature->parameter_count; i++)
            ph_push(arena, parameters, operand.as.signature->parameters[i]);
        return true;
    }
    ph_known_array classes =
        operand.kind == PH_KNOWN_ARRAY ? *operand.as.array : (ph_known_array){NULL, &operand, 1};
    ph_each(class_, &classes) {
        if (class_->kind != PH_KNOWN_CLASS || class_->as.type->sort == PH_TYPE_VOID)
            return false;
        ph_push(arena, parameters, class_->as.type);
    }
    return true;
}

/* NULL if there are too many, or if no one loader means these types by their names. */
static const ph_signature *signature_for(const ph_finder *finder, const ph_type *result, type_list parameters)
{
    const ph_loader *loader = ph_loader_of(result);
    ph_text descriptor = {finder->arena};
    ph_put_char(&descriptor, '(');
    ph_each(type, &parameters) {
        ph_put_descriptor(&descriptor, *type);
        loader = loader ? loader : ph_loader_of(*type);
    }
    ph_put_char(&descriptor, ')');
    ph_put_descriptor(&descriptor, result);
    const ph_signature *signature = ph_signature_of(
        ph_universe_of(ph_program_universe(finder->program), loader), ph_text_string(&descriptor));
    for (uint32_t i = 0; signature && i < parameters.count; i++)
        if (signature->parameters[i] != parameters.items[i])
            return NULL;
    return signature && signature->result == result ? signature : NULL;
}

static ph_known method_type(const ph_finder *finder, ph_tuple operands)
{
    if (!operands.count || operands.items[0].kind != PH_KNOWN_CLASS)
        return not_known;
    type_list parameters = {0};
    for (uint32_t i = 1; i < operands.count; i++)
        if (!add_parameters(finder->arena, &parameters, operands.items[i]))
            return not_known;
    const ph_signature *signature = signature_for(finder, operands.items[0].as.type, parameters);
    return signature ? (ph_known){PH_KNOWN_METHOD_TYPE, {.signature = signature}} : not_known;
}

ph_known ph_make_reflective_operand(const ph_finder *finder, const ph_class *caller,
                                    const ph_method_ref *callee, ph_tuple operands)
{
    const char *handles = "java/lang/invoke/MethodHandles";
    if (operands.count == 0 && ph_method_ref_is(callee, handles, "lookup", NULL))
        return ph_known_of_type(PH_KNOWN_LOOKUP, caller->type);
    if (operands.count == 1 && ph_method_ref_is(callee, "java/lang/Class", "getClassLoader", NULL))
        return loader_of(operands.items[0]);
    if (operands.count == 2 && ph_method_ref_is(callee, handles, "privateLookupIn", NULL))
        return private_lookup(operands.items[0], operands.items[1]);
    if (ph_method_ref_is(callee, "java/lang/invoke/MethodType", "methodType", NULL))
        return method_type(finder, operands);
    return not_known;
}
