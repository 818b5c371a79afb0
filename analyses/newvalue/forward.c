/* Answering questions about a newvalue from its operands. No store can come between, so there is no need to
 * ask what may alias it. */
#include "editing.h"
#include <phial/nullness.h>
#include <phial/resolution.h>

/* What a reference may be. Zeroed, nothing has flowed to it yet. */
typedef struct source {
    const ph_layout *layout; /* of all the newvalues */
    bool may_be_null, may_be_other;
} source;

/* A phi of one field of the objects that another phi merges. */
typedef struct field_phi {
    ph_value phi, of_objects;
    const ph_layout *layout;
    uint32_t index;
} field_phi;

typedef struct forwarder {
    ph_context *cx;
    const ph_ir *ir;
    source *sources;
    ph_map fields; /* from an object and a field to its value */
    PH_VECTOR(field_phi) unfinished;
} forwarder;

/* ---- Where references come from ---- */

static source joined(source a, source b)
{
    bool differ = a.layout && b.layout && a.layout->type != b.layout->type;
    return (source){a.layout ? a.layout : b.layout, a.may_be_null || b.may_be_null,
                    a.may_be_other || b.may_be_other || differ};
}

static bool rules_out_null(const ph_ir *ir, ph_value pi)
{
    return ph_relation(ir, pi) == PH_INSTANCEOF ||
           (ph_relation(ir, pi) == PH_NE && ph_constant_of(ir, ph_bound(ir, pi)).op == PH_NULL);
}

static source source_of(const forwarder *f, ph_value v)
{
    const ph_ir *ir = f->ir;
    source all = f->sources[v];
    switch (ph_op(ir, v)) {
    case PH_NEWVALUE: return (source){ph_layout_of(ir, v)};
    case PH_NULL: return (source){.may_be_null = true};
    case PH_PHI:
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            all = joined(all, f->sources[ph_arg(ir, v, i)]);
        return all;
    case PH_PI:
    case PH_CHECKCAST:
        all = f->sources[ph_arg(ir, v, 0)];
        all.may_be_null &= ph_op(ir, v) != PH_PI || !rules_out_null(ir, v);
        return all;
    default: return (source){.may_be_other = true};
    }
}

static void find_sources(forwarder *f)
{
    for (bool changed = true; changed;) {
        changed = false;
        ph_each_value(v, f->ir) {
            source before = f->sources[v];
            source after = f->sources[v] = source_of(f, v);
            changed |= after.layout != before.layout || after.may_be_null != before.may_be_null ||
                       after.may_be_other != before.may_be_other;
        }
    }
}

/* ---- Fields ---- */

static ph_value field_of(forwarder *f, ph_value object, const ph_layout *layout, uint32_t index)
{
    const ph_ir *ir = f->ir;
    const ph_field *field = layout->fields[index];
    ph_arena *arena = ph_arena_of(f->cx);
    ph_rewriter *r = ph_editor(f->cx);
    while (ph_op(ir, object) == PH_PI || ph_op(ir, object) == PH_CHECKCAST)
        object = ph_arg(ir, object, 0);
    void **known = ph_map_slot(arena, &f->fields, object, (uintptr_t)field);
    if (*known)
        return *(ph_value *)*known;

    ph_value value;
    if (ph_op(ir, object) == PH_PHI) {
        value = ph_insert_phi(r, ph_block_of(ir, object), field->type->kind);
        ph_push(arena, &f->unfinished, (field_phi){value, object, layout, index});
    } else if (ph_op(ir, object) == PH_NEWVALUE) {
        value = ph_narrow_before(r, object, field->type, ph_arg(ir, object, index));
    } else { /* A null, which gets to no load. */
        value = ph_zero_for(f->cx, field);
    }
    *known = ph_copy(arena, &value, sizeof value);
    return value;
}

static void finish_phis(forwarder *f)
{
    while (f->unfinished.count) {
        field_phi next = ph_pop(&f->unfinished);
        for (uint32_t i = 0; i < ph_arg_count(f->ir, next.of_objects); i++)
            ph_replace_arg(ph_editor(f->cx), next.phi, i,
                           field_of(f, ph_arg(f->ir, next.of_objects, i), next.layout, next.index));
    }
}

/* ---- Instructions ---- */

/* PH_UNKNOWN also if naming the type may fail. */
static ph_answer passes_type_test(const forwarder *f, ph_value test, const ph_type *type)
{
    ph_program *program = ph_program_of(f->cx);
    const ph_type *named = ph_named_type(f->ir, test);
    if (named->sort != PH_TYPE_CLASS)
        return PH_UNKNOWN;
    const ph_class *class_ = ph_load(program, named, PH_HIERARCHY);
    bool links = class_->is_complete && ph_is_accessible(program, ph_method_of(f->ir, test)->owner, named,
                                                         class_, class_->flags & PH_ACC_PUBLIC) == PH_YES;
    return links ? ph_is_subtype(program, type, named) : PH_UNKNOWN;
}

/* What an instruction gives, without any effect, if its first operand is a newvalue; or 0. */
static ph_value result_of(forwarder *f, ph_value v, const ph_layout *layout)
{
    const ph_ir *ir = f->ir;
    if (ph_op(ir, v) == PH_CHECKCAST)
        return passes_type_test(f, v, layout->type) == PH_YES ? ph_arg(ir, v, 0) : 0;
    if (ph_op(ir, v) == PH_INSTANCEOF) {
        ph_answer answer = passes_type_test(f, v, layout->type);
        return answer == PH_UNKNOWN
                   ? 0
                   : ph_rewriter_constant(ph_editor(f->cx), ph_int_constant(answer == PH_YES));
    }
    if (ph_is_null_check(ir, v))
        return ph_arg(ir, v, 0);
    const ph_field *field = ph_loaded_field(f->cx, ir, v, layout->type);
    for (uint32_t i = 0; field && i < layout->field_count; i++)
        if (layout->fields[i] == field)
            return field_of(f, ph_arg(ir, v, 0), layout, i);
    return 0;
}

void ph_forward_loads(ph_context *cx, const ph_ir *ir)
{
    forwarder f = {cx, ir, ph_new(ph_arena_of(cx), source, ir->value_count)};
    find_sources(&f);
    ph_each_instruction(v, ir) {
        source from = ph_arg_count(ir, v) ? f.sources[ph_arg(ir, v, 0)] : (source){0};
        ph_value result =
            from.layout && !from.may_be_null && !from.may_be_other ? result_of(&f, v, from.layout) : 0;
        if (result) {
            ph_replace_value(ph_editor(cx), v, result);
            ph_remove_instruction(ph_editor(cx), v);
        }
    }
    finish_phis(&f);
}
