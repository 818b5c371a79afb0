/* How many words an instruction pops and pushes, for following a return address before there is any IR. */
#include "flow.h"

static int32_t words(ph_kind kind)
{
    return (int32_t)ph_kind_words(kind);
}

static ph_stack_effect of_fixed(const ph_opcode_info *info)
{
    ph_stack_effect effect = {0, words(info->result)};
    for (uint32_t i = 0; i < info->operand_count; i++)
        effect.taken += words(info->operands[i]);
    return effect;
}

static ph_stack_effect of_access(const ph_field_ref *field, uint32_t flags)
{
    if (!field)
        return (ph_stack_effect){0};
    int32_t receiver = (flags & PH_DEREFERENCES) != 0;
    return flags & PH_WRITES ? (ph_stack_effect){receiver + words(field->type->kind), 0}
                             : (ph_stack_effect){receiver, words(field->type->kind)};
}

static ph_stack_effect of_call(ph_class_file *file, ph_bytecode bytecode)
{
    const ph_dynamic *site = ph_pool_call_site(file, (uint32_t)bytecode.operand);
    const ph_method_ref *callee = ph_pool_method(file, (uint32_t)bytecode.operand);
    if (!site && !callee)
        return (ph_stack_effect){0};
    const ph_signature *signature = site ? site->signature : callee->signature;
    int32_t receiver = (ph_opcodes[bytecode.meaning].flags & PH_DEREFERENCES) != 0;
    return (ph_stack_effect){receiver + (int32_t)signature->parameter_words, words(signature->result->kind)};
}

ph_stack_effect ph_stack_effect_of(const ph_flow *flow, ph_bytecode bytecode, uint32_t bci)
{
    switch ((ph_form)bytecode.form) {
    case PH_FORM_INVALID:
    case PH_FORM_NOP:
    case PH_FORM_IINC:
    case PH_FORM_GOTO:
    case PH_FORM_RET: break;
    case PH_FORM_CONSTANT:
        return (ph_stack_effect){0, words(ph_constant_kind(ph_implied_constant(bytecode)))};
    case PH_FORM_LDC: return (ph_stack_effect){0, bytecode.opcode == PH_JVM_LDC2_W ? 2 : 1};
    case PH_FORM_LOAD: return (ph_stack_effect){0, words(bytecode.meaning)};
    case PH_FORM_STORE:
    case PH_FORM_RETURN: return (ph_stack_effect){words(bytecode.meaning), 0};
    case PH_FORM_SHUFFLE:
        return (ph_stack_effect){ph_shuffle_of(bytecode.opcode)->taken,
                                 ph_shuffle_of(bytecode.opcode)->pushed};
    case PH_FORM_PLAIN:
    case PH_FORM_TYPED:
    case PH_FORM_THROW: return of_fixed(&ph_opcodes[bytecode.meaning]);
    case PH_FORM_NEWARRAY: return (ph_stack_effect){(int32_t)ph_new_array_lengths(&flow->code, bci), 1};
    case PH_FORM_FIELD:
        return of_access(ph_pool_field(flow->file, (uint32_t)bytecode.operand),
                         ph_opcodes[bytecode.meaning].flags);
    case PH_FORM_INVOKE: return of_call(flow->file, bytecode);
    case PH_FORM_IF_ZERO:
    case PH_FORM_IF_NULL:
    case PH_FORM_SWITCH: return (ph_stack_effect){1, 0};
    case PH_FORM_IF_INTS:
    case PH_FORM_IF_REFERENCES: return (ph_stack_effect){2, 0};
    case PH_FORM_JSR: return (ph_stack_effect){0, 1};
    }
    return (ph_stack_effect){0};
}
