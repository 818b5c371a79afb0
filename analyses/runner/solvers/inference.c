/* Type inference. Most values state their type. Only four opcodes take theirs from operands, and only a loop
 * can make one sweep in reverse postorder too few. */
#include <phial/inference.h>

typedef struct inferred {
    const ph_type *type; /* NULL until something flows here */
    bool is_exact;
} inferred;

struct ph_types {
    ph_program *program;
    const ph_common_types *common;
    const ph_ir *ir;
    inferred *of;
};

static inferred joined(const ph_types *types, inferred a, inferred b)
{
    if (!b.type || (a.type && b.type == types->common->null))
        return a;
    if (!a.type || a.type == types->common->null)
        return b;
    if (a.type == b.type)
        return (inferred){a.type, a.is_exact && b.is_exact};
    return (inferred){ph_join(types->program, a.type, b.type)};
}

static inferred narrowed(const ph_types *types, inferred value, const ph_type *bound)
{
    const ph_type *meet = ph_meet(types->program, value.type, bound);
    return (inferred){meet, value.is_exact && meet == value.type};
}

/* It starts from what it had, so types only rise and the iteration ends. */
static inferred of_phi(const ph_types *types, ph_value phi)
{
    inferred all = types->of[phi];
    for (uint32_t i = 0; i < ph_arg_count(types->ir, phi); i++)
        all = joined(types, all, types->of[ph_arg(types->ir, phi, i)]);
    return all;
}

static inferred of_pi(const ph_types *types, ph_value pi)
{
    const ph_ir *ir = types->ir;
    inferred value = types->of[ph_arg(ir, pi, 0)];
    ph_value bound = ph_bound(ir, pi);
    if (ph_relation(ir, pi) == PH_INSTANCEOF && ph_op(ir, bound) == PH_CLASS) {
        /* A class whose superclass is missing would hide what is known already. */
        inferred tested = narrowed(types, value, ph_named_type(ir, bound));
        return ph_is_subtype(types->program, tested.type, value.type) == PH_UNKNOWN ? value : tested;
    }
    if (ph_relation(ir, pi) != PH_EQ)
        return value;
    /* The two are one object, or both are null. */
    inferred other = types->of[bound];
    bool other_is_lower = ph_is_subtype(types->program, other.type, value.type) == PH_YES;
    return other_is_lower && !(other.type == value.type && value.is_exact) ? other : value;
}

static inferred of_element(const ph_types *types, const ph_type *array)
{
    if (array->sort == PH_TYPE_ARRAY && array->component->kind == PH_KIND_REFERENCE)
        return (inferred){array->component};
    return (inferred){array == types->common->null ? array : types->common->object};
}

static inferred of_parameter(const ph_types *types, ph_value v)
{
    const ph_ir *ir = types->ir;
    const ph_type *declared = ph_type_of_parameter(ir->method, v);
    ph_assumed_type assumed =
        ir->origin && ir->origin->parameters ? ir->origin->parameters[v - 1] : (ph_assumed_type){0};
    return assumed.type ? narrowed(types, (inferred){assumed.type, assumed.is_exact}, declared)
                        : (inferred){declared};
}

static inferred of_catch(const ph_types *types, ph_value v)
{
    const ph_type *caught = ph_catch_type(types->ir, ph_edge_of(types->ir, v));
    return (inferred){caught ? caught : types->common->throwable};
}

/* For a value that names a member, or a constant. */
static const ph_type *declared_by(const ph_record *record)
{
    switch (ph_opcodes[record->op].detail) {
    case PH_DETAIL_FIELD: return record->as.field->type;
    case PH_DETAIL_METHOD: return record->as.method->signature->result;
    default:
        return record->op == PH_DYNAMIC ? record->as.dynamic->type : record->as.dynamic->signature->result;
    }
}

/* Every operand but a phi's has a type already, since it dominates its use. */
static inline inferred of_reference(const ph_types *types, ph_value v)
{
    const ph_ir *ir = types->ir;
    switch (ph_op(ir, v)) {
    case PH_THIS:
    case PH_PARAMETER: return of_parameter(types, v);
    case PH_NULL: return (inferred){types->common->null};
    case PH_STRING: return (inferred){types->common->string, true};
    case PH_CLASS: return (inferred){types->common->class_, true};
    case PH_METHOD_TYPE: return (inferred){types->common->method_type, true};
    case PH_METHOD_HANDLE: return (inferred){types->common->method_handle};
    case PH_NEW:
    case PH_NEWVALUE:
    case PH_ALLOCATE:
    case PH_NEWARRAY: return (inferred){ph_named_type(ir, v), true};
    case PH_CATCH: return of_catch(types, v);
    case PH_PHI: return of_phi(types, v);
    case PH_PI: return of_pi(types, v);
    case PH_AALOAD: return of_element(types, types->of[ph_arg(ir, v, 0)].type);
    case PH_CHECKCAST: return narrowed(types, types->of[ph_arg(ir, v, 0)], ph_named_type(ir, v));
    default: return (inferred){declared_by(&ir->records[v])};
    }
}

static bool depends_on_operands(const ph_ir *ir, ph_value v)
{
    ph_opcode op = ph_op(ir, v);
    return ph_kind_of(ir, v) == PH_KIND_REFERENCE &&
           (op == PH_PHI || op == PH_PI || op == PH_AALOAD || op == PH_CHECKCAST);
}

static bool is_stale(const ph_types *types, ph_value v, inferred fresh)
{
    return fresh.type != types->of[v].type || fresh.is_exact != types->of[v].is_exact;
}

/* Sweeps in ascending order, so that a phi with many operands is visited once for each sweep and not for each
 * operand. */
static void propagate(const ph_types *types, ph_bitset pending, ph_arena *arena)
{
    ph_uses uses = ph_compute_uses(types->ir, arena);
    while (ph_bitset_next(pending, 0) != PH_NO_BIT)
        ph_each_bit(v, pending) {
            inferred fresh = of_reference(types, v);
            ph_bitset_remove(pending, v);
            if (!is_stale(types, v, fresh))
                continue;
            types->of[v] = fresh;
            ph_each_use(user, &uses, v)
                if (depends_on_operands(types->ir, user))
                    ph_bitset_add(pending, user);
        }
}

const ph_types *ph_infer_types(ph_program *program, const ph_ir *ir, ph_arena *arena)
{
    ph_types *types = ph_new_uninitialized(arena, ph_types, 1);
    *types = (ph_types){program, ph_common(ph_program_universe(program)), ir,
                        ph_new(arena, inferred, ir->value_count)};
    ph_bitset pending = ph_bitset_new(arena, ir->value_count);
    ph_each_value(v, ir) {
        if (ph_kind_of(ir, v) != PH_KIND_REFERENCE)
            continue;
        types->of[v] = of_reference(types, v);
        if (ph_op(ir, v) == PH_PHI)
            ph_bitset_add(pending, v);
    }
    ph_each_bit(phi, pending)
        if (!is_stale(types, phi, of_phi(types, phi)))
            ph_bitset_remove(pending, phi);
    if (ph_bitset_next(pending, 0) != PH_NO_BIT)
        propagate(types, pending, arena);
    return types;
}

const ph_type *ph_type_of(const ph_types *types, ph_value v)
{
    static const ph_sort sorts[] = {PH_TYPE_VOID, PH_TYPE_INT, PH_TYPE_LONG, PH_TYPE_FLOAT, PH_TYPE_DOUBLE};
    ph_kind kind = ph_kind_of(types->ir, v);
    return kind == PH_KIND_REFERENCE ? types->of[v].type : types->common->primitive[sorts[kind]];
}

bool ph_is_exact(const ph_types *types, ph_value v)
{
    return types->of[v].is_exact || ph_is_leaf(types->program, ph_type_of(types, v));
}

const ph_types *ph_need_types(ph_context *cx)
{
    return ph_need(cx, &ph_types_pass);
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_infer_types(ph_program_of(cx), ir, ph_arena_of(cx));
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    const ph_type *type = ph_type_of(facts, v);
    if (type->sort != PH_TYPE_VOID)
        ph_put_type(text, type);
    if (type->sort > PH_TYPE_NULL && ph_is_exact(facts, v))
        ph_put(text, " exact");
}

PH_PASS(types, .doc = "the type of each value: exact, or a cone of subtypes", .is_local = true,
        .compute = compute, .annotate = annotate, .run = ph_report_own_facts);
