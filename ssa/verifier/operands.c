/* Each record on its own: the kind of its result, and the number and kinds of its operands. */
#include "checks.h"

#include <phial/map.h>

static const char *name_of(const verifier *check, ph_value v)
{
    return ph_opcodes[ph_op(check->ir, v)].name;
}

static void expect_result(verifier *check, ph_value v, ph_kind kind)
{
    ph_kind actual = ph_kind_of(check->ir, v);
    REQUIRE(check, actual == kind, "v%u: this %s is %s, but should be %s", v, name_of(check, v),
            ph_kind_name(actual), ph_kind_name(kind));
}

static void expect_count(verifier *check, ph_value v, uint32_t count)
{
    uint32_t actual = ph_arg_count(check->ir, v);
    REQUIRE(check, actual == count, "v%u: this %s has %u operands, but should have %u", v, name_of(check, v),
            actual, count);
}

static void expect_operand(verifier *check, ph_value v, uint32_t index, ph_kind kind)
{
    ph_kind actual = ph_kind_of(check->ir, ph_arg(check->ir, v, index));
    REQUIRE(check, actual == kind, "v%u: operand %u of this %s is %s, but should be %s", v, index,
            name_of(check, v), ph_kind_name(actual), ph_kind_name(kind));
}

static void expect_operands(verifier *check, ph_value v, uint32_t count, ph_kind kind)
{
    expect_count(check, v, count);
    for (uint32_t i = 0; i < count; i++)
        expect_operand(check, v, i, kind);
}

static void check_parameters(verifier *check)
{
    const ph_ir *ir = check->ir;
    const ph_signature *signature = ir->method->signature;
    uint32_t receivers = !(ir->method->flags & PH_ACC_STATIC);
    REQUIRE(check, ph_parameter_count(ir) == receivers + signature->parameter_count,
            "the number of parameters is not that of the method");
    for (ph_value v = 1; v <= ph_parameter_count(ir); v++) {
        REQUIRE(check, (ph_op(ir, v) == PH_THIS) == (v <= receivers),
                "v%u: `this` must be the receiver, and nothing else", v);
        if (v > receivers)
            expect_result(check, v, signature->parameters[v - 1 - receivers]->kind);
    }
}

static void check_constants(verifier *check)
{
    const ph_ir *ir = check->ir;
    ph_map by_bits = {0};
    ph_dictionary by_text = {0};
    ph_each_constant(v, ir) {
        ph_constant constant = ph_constant_of(ir, v);
        uint64_t proper_bits = constant.op == PH_INT ? ph_int_constant((int32_t)constant.as.integer).as.bits
                               : constant.op == PH_FLOAT ? (uint32_t)constant.as.bits
                               : constant.op == PH_NULL  ? 0
                                                         : constant.as.bits;
        REQUIRE(check, constant.as.bits == proper_bits, "v%u: this %s has stray bits", v, name_of(check, v));
        REQUIRE(check, constant.op != PH_DYNAMIC || constant.as.dynamic->type,
                "v%u: a dynamic constant needs a type", v);
        expect_result(check, v, ph_constant_kind(constant));

        void **earlier = constant.op == PH_STRING
                             ? ph_dictionary_slot(check->scratch, &by_text, *constant.as.string)
                             : ph_map_slot(check->scratch, &by_bits, constant.op, constant.as.bits);
        REQUIRE(check, !*earlier, "v%u: the symbol table has this constant already, as v%u", v,
                (ph_value)(uintptr_t)*earlier);
        *earlier = (void *)(uintptr_t)v;
    }
}

static void check_call(verifier *check, ph_value v, const ph_signature *signature)
{
    REQUIRE(check, signature, "v%u: a call needs a signature", v);
    uint32_t receivers = ph_has(check->ir, v, PH_DEREFERENCES);
    expect_result(check, v, signature->result->kind);
    expect_count(check, v, receivers + signature->parameter_count);
    if (receivers)
        expect_operand(check, v, 0, PH_KIND_REFERENCE);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        expect_operand(check, v, receivers + i, signature->parameters[i]->kind);
}

static bool can_order(ph_kind kind, ph_rel relation)
{
    if (kind == PH_KIND_REFERENCE)
        return relation == PH_EQ || relation == PH_NE;
    return ph_is_ordering(relation) &&
           (!(relation & PH_UNORDERED) || kind == PH_KIND_FLOAT || kind == PH_KIND_DOUBLE);
}

static void check_if(verifier *check, ph_value v)
{
    const ph_ir *ir = check->ir;
    ph_kind kind = ph_kind_of(ir, ph_arg(ir, v, 0)) == PH_KIND_REFERENCE ? PH_KIND_REFERENCE : PH_KIND_INT;
    ph_rel relation = ph_relation(ir, v);
    expect_operands(check, v, 2, kind);
    REQUIRE(check, can_order(kind, relation) && relation && ph_rel_negated(relation),
            "v%u: its relation does not suit its operands", v);
}

static bool suits_pi(const ph_ir *ir, ph_value pi)
{
    ph_kind kind = ph_kind_of(ir, pi);
    ph_value cause = ph_cause(ir, pi);
    ph_edge e = ph_edge_of(ir, pi);
    switch (ph_relation(ir, pi)) {
    case PH_INSTANCEOF:
    case PH_NOT_INSTANCEOF: return ph_constant_of(ir, ph_bound(ir, pi)).op == PH_CLASS;
    case PH_EQUALS:
    case PH_NOT_EQUALS: return kind == PH_KIND_REFERENCE && ph_has(ir, cause, PH_IS_CALL);
    case PH_NO_CASE:
        return kind == PH_KIND_INT && e != PH_NO_EDGE && ir->edges[e].kind == PH_EDGE_DEFAULT &&
               cause == ph_last_instruction(ir, ir->edges[e].from);
    default: return can_order(kind, ph_relation(ir, pi));
    }
}

static void check_pi(verifier *check, ph_value v)
{
    const ph_ir *ir = check->ir;
    ph_value cause = ph_cause(ir, v);
    expect_operands(check, v, ph_relation(ir, v) == PH_NO_CASE ? 1 : 2, ph_kind_of(ir, v));
    REQUIRE(check, cause >= ir->blocks[PH_ENTRY].first_phi && cause < ir->value_count,
            "v%u: its cause is no instruction", v);
    REQUIRE(check, suits_pi(ir, v), "v%u: its relation does not suit its operands and its cause", v);
}

static void check_new_array(verifier *check, ph_value v)
{
    uint32_t lengths = ph_arg_count(check->ir, v);
    REQUIRE(check, lengths >= 1 && lengths <= ph_named_type(check->ir, v)->dimensions,
            "v%u: its type cannot take %u lengths", v, lengths);
    expect_operands(check, v, lengths, PH_KIND_INT);
}

static void check_new_value(verifier *check, ph_value v)
{
    const ph_layout *layout = ph_layout_of(check->ir, v);
    REQUIRE(check, layout->type && layout->type->sort == PH_TYPE_CLASS, "v%u: a newvalue needs a class", v);
    expect_count(check, v, layout->field_count);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const ph_field *field = layout->fields[i];
        REQUIRE(check, (field->flags & (PH_ACC_FINAL | PH_ACC_STATIC)) == PH_ACC_FINAL,
                "v%u: its field %u is no final instance field", v, i);
        expect_operand(check, v, i, field->type->kind);
    }
}

/* What ops.def leaves to the instruction. */
static void check_varying(verifier *check, ph_value v)
{
    const ph_ir *ir = check->ir;
    switch (ph_op(ir, v)) {
    case PH_PHI: expect_operands(check, v, ph_in_count(ir, ph_block_of(ir, v)), ph_kind_of(ir, v)); break;
    case PH_PI: check_pi(check, v); break;
    case PH_IF: check_if(check, v); break;
    case PH_NEWARRAY: check_new_array(check, v); break;
    case PH_NEWVALUE: check_new_value(check, v); break;
    case PH_GETSTATIC:
    case PH_GETFIELD: expect_result(check, v, ph_accessed_field(ir, v)->type->kind); break;
    case PH_PUTSTATIC:
    case PH_PUTFIELD:
        expect_operand(check, v, ph_arg_count(ir, v) - 1, ph_accessed_field(ir, v)->type->kind);
        break;
    case PH_INVOKEDYNAMIC: check_call(check, v, ph_call_site(ir, v)->signature); break;
    case PH_RESOLVE: {
        ph_opcode op = ph_op(ir, ph_arg(ir, v, 0));
        REQUIRE(check, op >= PH_CLASS && op <= PH_DYNAMIC,
                "v%u: its operand is no constant that needs resolving", v);
        break;
    }
    case PH_RETURN: {
        ph_kind kind = ir->method->signature->result->kind;
        expect_operands(check, v, kind != PH_KIND_VOID, kind);
        break;
    }
    default:
        if (ph_callee(ir, v))
            check_call(check, v, ph_callee(ir, v)->signature);
    }
}

void ph_check_operands(verifier *check)
{
    const ph_ir *ir = check->ir;
    check_parameters(check);
    check_constants(check);
    ph_each_value(v, ir) {
        const ph_opcode_info *info = &ph_opcodes[ph_op(ir, v)];
        if (info->result != PH_VARIES)
            expect_result(check, v, info->result);
        if (info->operand_count != PH_VARIES) {
            expect_count(check, v, info->operand_count);
            for (uint32_t i = 0; i < info->operand_count; i++)
                if (info->operands[i] != PH_VARIES)
                    expect_operand(check, v, i, info->operands[i]);
        }
        check_varying(check, v);
    }
}
