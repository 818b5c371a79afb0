/* Fusion. The constructors are inlined where they were called, each store to `this` becomes an assignment to
 * a variable, and a newvalue of those variables takes the place of the call. */
#include "editing.h"
#include <phial/escape.h>
#include <phial/resolution.h>

/* A constructor may make more objects, even of its own class, so growth needs limits. */
enum { MOST_ROUNDS = 3, MOST_ADDED_VALUES = 1 << 16, THIS = 1 };

typedef struct site {
    ph_value allocation, call;
    const ph_method *constructor;
} site;

/* ---- Whether to fuse ---- */

static bool completes_before(ph_context *cx, ph_value call, ph_value user, uint32_t index)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_block b = ph_block_of(ir, call);
    bool is_straight = ph_block_of(ir, ph_arg(ir, call, 0)) == b &&
                       (call != ph_last_instruction(ir, b) || !ph_has_handlers(ir, b));
    if (is_straight)
        return user > call || user < ph_arg(ir, call, 0);
    return ph_dominates_use(ph_need_dominators(cx), call, user, index);
}

/* Whether the object's first use, on every path, is one call to a constructor of its class. */
static bool find_construction(ph_context *cx, site *at)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_each_use(user, ph_need_uses(cx), at->allocation) {
        if (!ph_is_constructor_call(ir, user) || ph_arg(ir, user, 0) != at->allocation)
            continue;
        if (at->call)
            return false;
        at->call = user;
    }
    if (!at->call || ph_callee(ir, at->call)->owner != ph_named_type(ir, at->allocation))
        return false;
    ph_value previous = 0;
    ph_each_use(user, ph_need_uses(cx), at->allocation) {
        for (uint32_t i = 0; user != at->call && user != previous && i < ph_arg_count(ir, user); i++)
            if (ph_arg(ir, user, i) == at->allocation && !completes_before(cx, at->call, user, i))
                return false;
        previous = user;
    }
    return true;
}

static ph_obstacle find_obstacle(ph_context *cx, const ph_ir *ir, site *at)
{
    ph_program *program = ph_program_of(cx);
    const ph_class *class_ = ph_load(program, ph_named_type(ir, at->allocation), PH_HIERARCHY);
    ph_obstacle obstacle = ph_obstacle_to_immutability(cx, class_);
    if (obstacle.kind)
        return obstacle;
    if (class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE))
        return (ph_obstacle){PH_CLASS_IS_ABSTRACT, class_};
    if (!class_->superclass)
        return (ph_obstacle){PH_CLASS_IS_ONLY_IDENTITY, class_};
    if (!find_construction(cx, at))
        return (ph_obstacle){PH_CONSTRUCTION_IS_IRREGULAR};
    at->constructor = ph_called_constructor(cx, ir, at->call);
    if (!at->constructor)
        return (ph_obstacle){PH_CONSTRUCTOR_IS_UNKNOWN};
    const ph_class *from = ph_method_of(ir, at->call)->owner;
    if (ph_is_accessible(program, from, class_->type, class_, class_->flags & PH_ACC_PUBLIC) != PH_YES ||
        ph_is_accessible(program, from, class_->type, class_, at->constructor->flags) != PH_YES)
        return (ph_obstacle){PH_CONSTRUCTOR_IS_INACCESSIBLE, .method = at->constructor};
    return ph_obstacle_to_inlining(cx, at->constructor);
}

ph_obstacle ph_obstacle_to_fusion(ph_context *cx, ph_value allocation)
{
    return find_obstacle(cx, ph_ir_of(cx), &(site){allocation});
}

/* ---- Fusing ---- */

typedef struct fusion {
    ph_context *cx;
    ph_map variables; /* by field. No two constructions overlap, so they share them */
    uint32_t added_values;
    bool has_new_allocations;
} fusion;

static ph_value variable_for(fusion *f, const ph_field *field)
{
    void **variable = ph_map_slot(ph_arena_of(f->cx), &f->variables, (uintptr_t)field, 0);
    if (!*variable)
        *variable = (void *)(uintptr_t)ph_rewriter_variable(ph_editor(f->cx), field->type->kind);
    return (ph_value)(uintptr_t)*variable;
}

/* Inlines one constructor of the chain, and moves `at` on to its call of the next, if it has one. */
static void inline_constructor(fusion *f, site *at)
{
    ph_context *cx = f->cx;
    ph_rewriter *r = ph_editor(f->cx);
    ph_error error;
    ph_context *own = ph_context_for(cx, at->constructor, &error);
    if (!own)
        ph_give_up(cx, "%s cannot be inlined: %s", ph_method_name(ph_arena_of(cx), at->constructor),
                   error.cause);
    /* What was judged is the plain code, whatever the run derives. */
    const ph_ir *code = ph_ir_of(own);
    while (code->origin)
        code = code->origin->ir;
    ph_value offset = ph_inline_call(r, at->call, code);
    f->added_values += code->value_count;
    at->constructor = NULL;
    ph_each_instruction(v, code) {
        f->has_new_allocations |= ph_op(code, v) == PH_NEW;
        if (!ph_dereferenced(code, v) || ph_without_pis(code, ph_arg(code, v, 0)) != THIS)
            continue;
        if (ph_op(code, v) == PH_PUTFIELD) {
            const ph_field *field =
                ph_resolve_field(ph_program_of(cx), ph_accessed_field(code, v), ph_arena_of(cx)).field;
            ph_assign_before(r, offset + v, variable_for(f, field), offset + ph_arg(code, v, 1));
            ph_remove_instruction(r, offset + v);
        } else {
            *at = (site){at->allocation, offset + v, ph_called_constructor(cx, code, v)};
        }
    }
}

static bool has_initializer(ph_context *cx, const ph_class *class_)
{
    ph_classes supertypes = ph_supertypes(class_, ph_arena_of(cx));
    ph_each(supertype, &supertypes)
        if ((*supertype)->superclass && ph_declared_method(ph_program_of(cx), *supertype, "<clinit>", NULL))
            return true;
    return false;
}

static void fuse(fusion *f, site at)
{
    ph_context *cx = f->cx;
    const ph_ir *ir = ph_ir_of(cx);
    ph_rewriter *r = ph_editor(f->cx);
    const ph_class *class_ = at.constructor->owner;
    ph_layout layout = *ph_layout_of_class(ph_program_of(cx), class_->type, ph_arena_of(cx));
    layout.is_identityless |= !ph_identity_shows_at(ph_need_escapes(cx), at.allocation);

    ph_value *fields = ph_new_uninitialized(ph_arena_of(cx), ph_value, layout.field_count);
    for (uint32_t i = 0; i < layout.field_count; i++) {
        fields[i] = variable_for(f, layout.fields[i]);
        ph_assign_before(r, at.call, fields[i], ph_zero_for(f->cx, layout.fields[i]));
    }
    /* A copy of the call is inlined, so that the call itself marks the place after it. */
    site link = at;
    link.call = ph_insert_before(r, at.call,
                                 (ph_instruction){PH_INVOKESPECIAL, PH_KIND_VOID, ir->records[at.call].as,
                                                  ph_args(ir, at.call), ph_arg_count(ir, at.call)});
    while (link.constructor && link.constructor->owner->superclass)
        inline_constructor(f, &link);
    ph_remove_instruction(r, link.call);

    const ph_layout *kept = ph_copy(ph_arena_of(cx), &layout, sizeof layout);
    ph_replace_value(r, at.allocation, ph_insert_before(r, at.call, ph_new_value(kept, fields)));
    ph_remove_instruction(r, at.call);
    if (has_initializer(cx, class_))
        ph_insert_before(r, at.allocation, (ph_instruction){PH_INITIALIZE, .as.type = class_->type});
    ph_remove_instruction(r, at.allocation);
}

/* Field.set writes the final fields of any object that it is given, but for a record or a value object. */
static bool is_safe_from_reflection(ph_context *cx, site at)
{
    const ph_class *class_ = at.constructor->owner;
    return ph_type_is(class_->superclass->type, "java/lang/Record") || ph_is_value_class(class_) ||
           !ph_escapes_at(ph_need_escapes(cx), at.allocation);
}

static const ph_ir *fuse_all(ph_context *cx, const ph_ir *ir, bool trusts_final_fields)
{
    fusion f = {.has_new_allocations = true};
    for (unsigned round = 0; round < MOST_ROUNDS && f.has_new_allocations; round++) {
        cx = ph_context_with(cx, ir);
        f = (fusion){cx, .added_values = f.added_values};
        ph_each_instruction(v, ir) {
            site at = {v};
            if (ph_op(ir, v) == PH_NEW && f.added_values < MOST_ADDED_VALUES &&
                !find_obstacle(cx, ir, &at).kind && (trusts_final_fields || is_safe_from_reflection(cx, at)))
                fuse(&f, at);
        }
        ir = ph_edited(cx);
    }
    return ir;
}

const ph_ir *ph_fuse_newvalues(ph_context *cx, const ph_ir *ir)
{
    return fuse_all(cx, ir, true);
}

static const void *unpack(ph_context *cx, const ph_ir *ir)
{
    const ph_ir *fused = fuse_all(cx, ir, false);
    const ph_ir *simplified = ph_simplify_newvalues(cx, fused);
    return ph_context_with(cx, simplified == fused ? ir : simplified);
}

ph_context *ph_need_objects_unpacked(ph_context *cx)
{
    static const ph_pass pass = {"unpacking", .compute = unpack};
    return (ph_context *)ph_need(cx, &pass);
}
