/* What the call sites of javac's two most common bootstrap methods mean. */
#include <phial/constant.h>
#include <phial/vector.h>

enum { RECIPE_OPERAND = 1, RECIPE_CONSTANT = 2 };

static bool is_bootstrapped_by(const ph_dynamic *site, const char *owner, const char *name)
{
    const ph_handle *handle = site->bootstrap->handle;
    return site->signature && handle->kind == PH_REF_INVOKE_STATIC &&
           ph_method_ref_is(handle->method, owner, name, NULL);
}

const ph_handle *ph_lambda_target(const ph_dynamic *site)
{
    const char *factory = "java/lang/invoke/LambdaMetafactory";
    if (!is_bootstrapped_by(site, factory, "metafactory") &&
        !is_bootstrapped_by(site, factory, "altMetafactory"))
        return NULL;
    const ph_constant *arguments = site->bootstrap->arguments;
    bool is_well_formed = site->bootstrap->argument_count >= 3 && arguments[0].op == PH_METHOD_TYPE &&
                          arguments[1].op == PH_METHOD_HANDLE && arguments[1].as.handle->method &&
                          arguments[2].op == PH_METHOD_TYPE;
    return is_well_formed ? arguments[1].as.handle : NULL;
}

static ph_concat_part constant_part(ph_constant constant)
{
    if (constant.op == PH_STRING)
        return (ph_concat_part){PH_CONCAT_TEXT, .text = *constant.as.string};
    return (ph_concat_part){PH_CONCAT_CONSTANT, .constant = constant};
}

static bool parse_recipe(const ph_dynamic *site, ph_string text, ph_arena *arena, ph_concat *recipe)
{
    const ph_bootstrap *bootstrap = site->bootstrap;
    PH_VECTOR(ph_concat_part) parts = {0};
    uint32_t operands = 0;
    uint32_t arguments = 1;
    for (size_t i = 0; i < text.length; i++) {
        if (text.chars[i] == RECIPE_OPERAND) {
            ph_push(arena, &parts, (ph_concat_part){PH_CONCAT_OPERAND, .operand = operands++});
        } else if (text.chars[i] == RECIPE_CONSTANT) {
            if (arguments == bootstrap->argument_count)
                return false;
            ph_push(arena, &parts, constant_part(bootstrap->arguments[arguments++]));
        } else if (i > 0 && text.chars[i - 1] != RECIPE_OPERAND && text.chars[i - 1] != RECIPE_CONSTANT) {
            ph_last(&parts).text.length++;
        } else {
            ph_push(arena, &parts, (ph_concat_part){PH_CONCAT_TEXT, .text = {text.chars + i, 1}});
        }
    }
    *recipe = (ph_concat){parts.items, parts.count};
    return operands == site->signature->parameter_count && arguments == bootstrap->argument_count;
}

bool ph_concat_recipe(const ph_dynamic *site, ph_arena *arena, ph_concat *recipe)
{
    const char *factory = "java/lang/invoke/StringConcatFactory";
    const ph_bootstrap *bootstrap = site->bootstrap;
    if (is_bootstrapped_by(site, factory, "makeConcatWithConstants"))
        return bootstrap->argument_count > 0 && bootstrap->arguments[0].op == PH_STRING &&
               parse_recipe(site, *bootstrap->arguments[0].as.string, arena, recipe);
    if (!is_bootstrapped_by(site, factory, "makeConcat") || bootstrap->argument_count > 0)
        return false;

    uint32_t count = site->signature->parameter_count;
    ph_concat_part *parts = ph_new(arena, ph_concat_part, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (ph_concat_part){PH_CONCAT_OPERAND, .operand = i};
    *recipe = (ph_concat){parts, count};
    return true;
}

ph_opcode ph_opcode_of_handle(ph_handle_kind kind)
{
    static const uint8_t opcodes[] = {
        [PH_REF_GET_FIELD] = PH_GETFIELD,
        [PH_REF_GET_STATIC] = PH_GETSTATIC,
        [PH_REF_PUT_FIELD] = PH_PUTFIELD,
        [PH_REF_PUT_STATIC] = PH_PUTSTATIC,
        [PH_REF_INVOKE_VIRTUAL] = PH_INVOKEVIRTUAL,
        [PH_REF_INVOKE_STATIC] = PH_INVOKESTATIC,
        [PH_REF_INVOKE_SPECIAL] = PH_INVOKESPECIAL,
        [PH_REF_NEW_INVOKE_SPECIAL] = PH_INVOKESPECIAL,
        [PH_REF_INVOKE_INTERFACE] = PH_INVOKEINTERFACE,
    };
    return opcodes[kind];
}
