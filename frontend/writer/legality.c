/* Checks of IR that a pass or a person made. The IR's own verifier knows nothing of reference types, access
 * rights or class file versions, and the JVM would reject code that breaks their rules. */
#include "method.h"
#include <phial/hierarchy.h>
#include <phial/loading.h>
#include <phial/resolution.h>

enum { FIRST_WITH_CLASS_CONSTANTS = 49, FIRST_WITH_HANDLES = 51, FIRST_WITH_INTERFACE_CODE = 52 };
enum { FIRST_WITH_DYNAMIC_CONSTANTS = 55 };

/* JVMS 4.10.1.2. What a missing class leaves open is left to the JVM, as it was for the old code. */
static bool is_assignable(const ph_method_writer *w, const ph_type *from, const ph_type *to)
{
    while (from->sort == PH_TYPE_ARRAY && to->sort == PH_TYPE_ARRAY) {
        from = from->component;
        to = to->component;
    }
    if (from == to || ph_is_subtype(w->program, from, to) != PH_NO)
        return true;
    return from->sort == PH_TYPE_CLASS && to->sort == PH_TYPE_CLASS &&
           ph_load(w->program, to, PH_HIERARCHY)->flags & PH_ACC_INTERFACE;
}

static bool suits_array_instruction(ph_opcode op, const ph_type *type)
{
    static const ph_sort elements[] = {PH_TYPE_INT,   PH_TYPE_LONG, PH_TYPE_FLOAT, PH_TYPE_DOUBLE,
                                       PH_TYPE_CLASS, PH_TYPE_BYTE, PH_TYPE_CHAR,  PH_TYPE_SHORT};
    if (type->sort != PH_TYPE_ARRAY || op == PH_ARRAYLENGTH)
        return type->sort != PH_TYPE_CLASS;
    ph_sort sort = type->component->sort;
    sort = sort == PH_TYPE_BOOLEAN ? PH_TYPE_BYTE : sort == PH_TYPE_ARRAY ? PH_TYPE_CLASS : sort;
    return sort == elements[(op - PH_IALOAD) % PH_COUNT(elements)];
}

/* JVMS 4.10.1.8: a protected member of a superclass in another package serves only objects of this class. */
static bool needs_own_object(const ph_method_writer *w, ph_value v, const ph_type *type)
{
    const ph_type *own = w->ir->method->owner->type;
    const ph_field_ref *field_ref = ph_accessed_field(w->ir, v);
    const ph_method_ref *callee = ph_op(w->ir, v) == PH_INVOKEVIRTUAL ? ph_callee(w->ir, v) : NULL;
    const ph_type *named = field_ref ? field_ref->owner : callee ? callee->owner : own;
    if (named == own || type == own || type->sort != PH_TYPE_CLASS ||
        ph_is_subtype(w->program, own, named) != PH_YES)
        return false;
    const ph_field *field = field_ref ? ph_resolve_field(w->program, field_ref, w->arena).field : NULL;
    const ph_method *method = callee ? ph_resolve_method(w->program, callee, w->arena).method : NULL;
    return (field || method) && (field ? field->flags : method->flags) & PH_ACC_PROTECTED &&
           !ph_in_same_package(own, (field ? field->owner : method->owner)->type);
}

static void check_operand(const ph_method_writer *w, ph_value v, uint32_t index)
{
    const ph_ir *ir = w->ir;
    ph_value operand = ph_operands_of(w, v)[index];
    const ph_type *type = w->values[operand].type;
    if (!type)
        return;
    const ph_type *demanded = ph_op(ir, v) == PH_PHI ? w->values[v].type : ph_demanded_type(w, v, index);
    if (index == 0 && ph_has(ir, v, PH_DEREFERENCES) && needs_own_object(w, v, type))
        demanded = ir->method->owner->type;
    bool is_array = index == 0 && (ph_has(ir, v, PH_INDEXES) || ph_op(ir, v) == PH_ARRAYLENGTH);
    if (is_array ? !suits_array_instruction(ph_op(ir, v), type)
                 : demanded && !is_assignable(w, type, demanded))
        ph_fail(w->budget.trap, "v%u (%s) cannot take v%u, which the JVM knows only as %s", v,
                ph_opcodes[ph_op(ir, v)].name, operand, ph_type_name(w->arena, type));
}

static uint32_t first_version_with(const ph_ir *ir, ph_value v)
{
    switch (ph_op(ir, v)) {
    case PH_CLASS: return FIRST_WITH_CLASS_CONSTANTS;
    case PH_METHOD_TYPE:
    case PH_METHOD_HANDLE:
    case PH_INVOKEDYNAMIC: return FIRST_WITH_HANDLES;
    case PH_DYNAMIC: return FIRST_WITH_DYNAMIC_CONSTANTS;
    case PH_INVOKESTATIC:
    case PH_INVOKESPECIAL: return ph_callee(ir, v)->owner_is_interface ? FIRST_WITH_INTERFACE_CODE : 0;
    default: return 0;
    }
}

static bool may_name(const ph_method_writer *w, const ph_type *type)
{
    type = ph_element_type(type);
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(w->program, type, PH_HIERARCHY) : NULL;
    return !class_ ||
           (!class_->is_phantom &&
            ph_is_accessible(w->program, w->ir->method->owner, type, class_, class_->flags) == PH_YES &&
            !ph_is_concealed_from(w->program, w->ir->method->owner, type));
}

static bool may_use(const ph_method_writer *w, const ph_type *named, const ph_class *owner, uint16_t flags)
{
    const ph_class *user = w->ir->method->owner;
    return may_name(w, named) && ph_is_accessible(w->program, user, named, owner, flags) == PH_YES &&
           (!(flags & PH_ACC_PROTECTED) || ph_in_same_package(user->type, owner->type));
}

/* Whether an instruction of another class's code means the same in this one. */
static bool can_move(const ph_method_writer *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    const ph_field_ref *field_ref = ph_accessed_field(ir, v);
    const ph_method_ref *callee = ph_callee(ir, v);
    if (field_ref) {
        const ph_field *field = ph_resolve_field(w->program, field_ref, w->arena).field;
        return field && may_use(w, field_ref->owner, field->owner, field->flags) &&
               !(field->flags & PH_ACC_FINAL && ph_has(ir, v, PH_WRITES));
    }
    if (callee) {
        const ph_method *method = ph_resolve_method(w->program, callee, w->arena).method;
        return method && may_use(w, callee->owner, method->owner, method->flags) &&
               (ph_op(ir, v) != PH_INVOKESPECIAL || ph_is_constructor_call(ir, v));
    }
    ph_value named = ph_op(ir, v) == PH_RESOLVE ? *ph_operands_of(w, v) : v;
    if (ph_named_type(ir, named))
        return may_name(w, ph_named_type(ir, named));
    return ph_op(ir, v) != PH_RESOLVE && ph_op(ir, v) != PH_INVOKEDYNAMIC;
}

static void check_instruction(const ph_method_writer *w, ph_value v)
{
    const ph_ir *ir = w->ir;
    const char *name = ph_opcodes[ph_op(ir, v)].name;
    const ph_method_ref *callee = ph_callee(ir, v);
    if (callee && callee->owner_is_interface != (ph_op(ir, v) == PH_INVOKEINTERFACE) &&
        (ph_op(ir, v) == PH_INVOKEINTERFACE || ph_op(ir, v) == PH_INVOKEVIRTUAL))
        ph_fail(w->budget.trap, "v%u (%s) names the wrong sort of class", v, name);
    if (callee && callee->name[0] == '<' &&
        !(ph_op(ir, v) == PH_INVOKESPECIAL && strcmp(callee->name, "<init>") == 0))
        ph_fail(w->budget.trap, "v%u (%s) cannot call %s", v, name, callee->name);
    if (callee && ph_op(ir, v) == PH_INVOKESPECIAL && !ph_is_constructor_call(ir, v) &&
        ph_is_subtype(w->program, ir->method->owner->type, callee->owner) == PH_NO)
        ph_fail(w->budget.trap, "v%u (%s) names no supertype of the class", v, name);
    if (ph_method_of(ir, v)->owner != ir->method->owner && !can_move(w, v))
        ph_fail(w->budget.trap, "v%u (%s) needs the access rights of %s", v, name,
                ph_type_name(w->arena, ph_method_of(ir, v)->owner->type));
}

void ph_check_legality(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    ph_each_value(v, ir) {
        bool is_written = w->values[v].use_count || (ph_definition(ir, v) && ph_op(ir, v) != PH_PHI);
        if (!is_written || ph_op(ir, v) == PH_PI)
            continue;
        if (w->file->outline.major_version < first_version_with(ir, v))
            ph_fail(w->budget.trap, "v%u (%s) needs a class file of version %u", v,
                    ph_opcodes[ph_op(ir, v)].name, first_version_with(ir, v));
        check_instruction(w, v);
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            check_operand(w, v, i);
    }
}
