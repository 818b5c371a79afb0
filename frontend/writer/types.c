/* The types of references as the JVM's verifier sees them (JVMS 4.10.1.2). Only those of phis are a choice.
 *
 * The verifier loads a class to check that it is below another. If a phi of two classes had their common
 * superclass as its type, it would load both, though the program may run without one of them. So such a phi
 * has the weakest type that its uses allow, and the join only where a use depends on the exact type. */
#include "method.h"
#include <phial/hierarchy.h>

typedef struct typer {
    ph_method_writer *w;
    const ph_common_types *common;
    const ph_type **demands; /* by phi, once one is needed: NULL for none, the null type for the join */
} typer;

const ph_type *ph_demanded_type(const ph_method_writer *w, ph_value v, uint32_t operand)
{
    const ph_ir *ir = w->ir;
    const ph_field_ref *field = ph_accessed_field(ir, v);
    const ph_method_ref *callee = ph_callee(ir, v);
    bool has_receiver = ph_has(ir, v, PH_DEREFERENCES);
    if (field)
        return has_receiver && operand == 0 ? field->owner : field->type;
    if (callee && has_receiver && operand == 0)
        return ph_op(ir, v) != PH_INVOKESPECIAL ? callee->owner
               : ph_is_constructor_call(ir, v)  ? NULL
                                                : ir->method->owner->type;
    if (ph_has(ir, v, PH_IS_CALL))
        return (callee ? callee->signature : ph_call_site(ir, v)->signature)
            ->parameters[operand - has_receiver];
    if (ph_op(ir, v) == PH_ATHROW)
        return ph_common(w->file->universe)->throwable;
    return ph_op(ir, v) == PH_RETURN ? ir->method->signature->result : NULL;
}

static bool is_interface(const typer *t, const ph_type *type)
{
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load_if_present(t->w->program, type) : NULL;
    return class_ && class_->flags & PH_ACC_INTERFACE;
}

/* The object of a protected member must also be of the current class (JVMS 4.10.1.8). */
static bool may_be_protected(const typer *t, ph_value v, const ph_type *owner)
{
    const ph_ir *ir = t->w->ir;
    const ph_type *own = ir->method->owner->type;
    if (owner == t->common->object)
        return ph_callee(ir, v) && ph_is_listed(ph_callee(ir, v)->name, PH_ONE_OF("clone", "finalize"));
    return owner != own && ph_is_subtype(t->w->program, own, owner) != PH_NO;
}

static const ph_type *demand_of_use(const typer *t, ph_value v, uint32_t operand)
{
    const ph_ir *ir = t->w->ir;
    if (operand == 0 && (ph_has(ir, v, PH_INDEXES) || ph_op(ir, v) == PH_ARRAYLENGTH))
        return t->common->null;
    const ph_type *type = ph_demanded_type(t->w, v, operand);
    if (!type || is_interface(t, type))
        return NULL;
    if (operand == 0 && ph_has(ir, v, PH_DEREFERENCES) && ph_op(ir, v) != PH_ATHROW &&
        may_be_protected(t, v, type))
        return t->common->null;
    return type == t->common->object ? NULL : type;
}

/* Returns whether the demand on the phi grew. */
static bool add_demand(typer *t, ph_value phi, const ph_type *demand)
{
    ph_program *program = t->w->program;
    const ph_type *old = t->demands[phi];
    if (!demand || (old && ph_is_subtype(program, old, demand) == PH_YES))
        return false;
    t->demands[phi] = !old || ph_is_subtype(program, demand, old) == PH_YES ? demand : t->common->null;
    return true;
}

static bool is_reference_phi(const ph_method_writer *w, ph_value v)
{
    return ph_op(w->ir, v) == PH_PHI && w->values[v].kind == PH_KIND_REFERENCE && w->values[v].use_count;
}

static void find_demands(typer *t)
{
    ph_method_writer *w = t->w;
    PH_VECTOR(ph_value) grown = {0};
    t->demands = ph_new(w->arena, const ph_type *, w->ir->value_count);
    ph_each_instruction(v, w->ir)
        for (uint32_t i = 0; i < ph_arg_count(w->ir, v); i++) {
            ph_value operand = ph_operands_of(w, v)[i];
            if (is_reference_phi(w, operand) && add_demand(t, operand, demand_of_use(t, v, i)))
                ph_push(w->arena, &grown, operand);
        }
    while (grown.count) {
        ph_value phi = ph_pop(&grown);
        ph_spend(&w->budget, ph_arg_count(w->ir, phi));
        for (uint32_t i = 0; i < ph_arg_count(w->ir, phi); i++) {
            ph_value operand = ph_operands_of(w, phi)[i];
            if (is_reference_phi(w, operand) && add_demand(t, operand, t->demands[phi]))
                ph_push(w->arena, &grown, operand);
        }
    }
}

static void need_superclasses(const typer *t, const ph_type *type)
{
    type = ph_element_type(type);
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(t->w->program, type, PH_HIERARCHY) : NULL;
    for (; class_ && !class_->is_complete; class_ = class_->superclass)
        if (class_->is_phantom)
            ph_fail(t->w->budget.trap, "a stack map frame needs the missing class %s",
                    ph_type_name(t->w->arena, class_->type));
}

/* The verifier takes any object for an interface, so of an intersection only the class matters. */
static const ph_type *join(const typer *t, const ph_type *a, const ph_type *b)
{
    const ph_type *joined = ph_join(t->w->program, a, b);
    if (joined != a && joined != b) {
        need_superclasses(t, a);
        need_superclasses(t, b);
    }
    const ph_type *type = ph_element_type(joined);
    if (type->sort != PH_TYPE_INTERSECTION)
        return joined;
    type = is_interface(t, type->parts[0]) ? t->common->object : type->parts[0];
    for (uint32_t i = 0; i < joined->dimensions; i++)
        type = ph_array_of(t->w->file->universe, type);
    return type;
}

static const ph_type *merge(typer *t, ph_value phi, const ph_type *a, const ph_type *b)
{
    if (a == b || !b || b == t->common->null)
        return a;
    if (a == t->common->null)
        return b;
    if (!t->demands)
        find_demands(t);
    const ph_type *demand = t->demands[phi];
    return !demand ? t->common->object : demand == t->common->null ? join(t, a, b) : demand;
}

static const ph_type *type_of_constant(const typer *t, ph_constant constant)
{
    switch (constant.op) {
    case PH_STRING: return t->common->string;
    case PH_CLASS: return t->common->class_;
    case PH_METHOD_TYPE: return t->common->method_type;
    case PH_METHOD_HANDLE: return t->common->method_handle;
    case PH_DYNAMIC: return constant.as.dynamic->type;
    default: return t->common->null;
    }
}

static const ph_type *type_of(typer *t, ph_value v)
{
    const ph_ir *ir = t->w->ir;
    const ph_value_plan *values = t->w->values;
    const ph_value *operands = ph_operands_of(t->w, v);
    const ph_type *type = values[v].type ? values[v].type : t->common->null;
    switch (ph_op(ir, v)) {
    case PH_THIS:
    case PH_PARAMETER: return ph_type_of_parameter(ir->method, v);
    case PH_PHI:
        for (uint32_t i = 0; values[v].use_count && i < ph_arg_count(ir, v); i++)
            type = merge(t, v, type, values[operands[i]].type);
        return type;
    case PH_CATCH: type = ph_catch_type(ir, ph_edge_of(ir, v)); return type ? type : t->common->throwable;
    case PH_AALOAD:
        type = values[operands[0]].type;
        return type->sort == PH_TYPE_ARRAY && type->component->kind == PH_KIND_REFERENCE ? type->component
                                                                                         : t->common->null;
    case PH_GETFIELD:
    case PH_GETSTATIC: return ph_accessed_field(ir, v)->type;
    case PH_INVOKEDYNAMIC: return ph_call_site(ir, v)->signature->result;
    default: break;
    }
    if (ph_has(ir, v, PH_IS_CONSTANT))
        return type_of_constant(t, ph_constant_of(ir, v));
    if (ph_callee(ir, v))
        return ph_callee(ir, v)->signature->result;
    return ph_named_type(ir, v) ? ph_named_type(ir, v) : t->common->object;
}

void ph_find_verification_types(ph_method_writer *w)
{
    typer t = {w, ph_common(w->file->universe)};
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        ph_spend(&w->budget, w->ir->records[w->ir->value_count].first_operand);
        ph_each_value(v, w->ir) {
            if (w->values[v].kind != PH_KIND_REFERENCE)
                continue;
            const ph_type *type = type_of(&t, v);
            has_changed |= type != w->values[v].type && (w->values[v].type || ph_op(w->ir, v) == PH_PHI);
            w->values[v].type = type;
        }
    }
}
