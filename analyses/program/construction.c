/* Whether a field's default value can be seen: it can unless the class's initializer, or each constructor,
 * assigns the field before any code could read it. */
#include <phial/members.h>
#include <phial/models.h>
#include <phial/objects.h>
#include <phial/resolution.h>

/* How many calls deep code is read to see that it is harmless. */
enum { DEEPEST_CALL = 6 };

/* A proof that takes more is given up. */
enum { MOST_STEPS = 100000 };

typedef struct proof {
    ph_reader *reader;
    const ph_field *field;
    ph_hazard ban; /* what the code must not do */
    int64_t steps;
    bool holds;
} proof;

static bool is_safe_until_assigned(proof *p, const ph_method *method, bool must_assign, unsigned depth);

/* ---- Static fields ---- */

// NOLINTBEGIN(misc-no-recursion): at most DEEPEST_CALL deep
/* The JDK does not know the program's classes. */
static bool is_foreign(proof *p, const ph_class *class_)
{
    return ph_is_in_jdk(class_) && !ph_is_in_jdk(p->field->owner);
}

static bool initializes_safely(proof *p, const ph_type *type, unsigned depth)
{
    ph_program *program = p->reader->program;
    if (!ph_present_class(program, type))
        return type->sort != PH_TYPE_CLASS;
    ph_classes classes = ph_supertypes(ph_load(program, type, PH_HIERARCHY), &p->reader->scratch);
    ph_each(class_, &classes) {
        if (*class_ == p->field->owner || is_foreign(p, *class_) || !(*class_)->superclass)
            continue;
        const ph_method *initializer = ph_declared_method(program, *class_, "<clinit>", NULL);
        if (initializer && !is_safe_until_assigned(p, initializer, false, depth + 1))
            return false;
    }
    return classes.items[0]->is_complete;
}

/* The JDK starts an enum when it wants its constants. */
static bool is_inert_constant(proof *p, const ph_ir *ir, ph_value v)
{
    if (!ph_is_constant(ir, v) || ph_op(ir, v) != PH_CLASS)
        return ph_is_constant(ir, v);
    const ph_class *class_ = ph_present_class(p->reader->program, ph_constant_of(ir, v).as.type);
    return !class_ || !(class_->flags & PH_ACC_ENUM);
}

/* Given only strings and numbers, the JDK has no way to call the program back. */
static bool takes_only_data(proof *p, const ph_ir *ir, ph_value call)
{
    const ph_method_ref *callee = ph_callee(ir, call);
    const ph_signature *signature = callee ? callee->signature : ph_call_site(ir, call)->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (signature->parameters[i]->kind == PH_KIND_REFERENCE &&
            signature->parameters[i] != ph_common(ph_program_universe(p->reader->program))->string &&
            !is_inert_constant(p, ir,
                               ph_arg(ir, call, ph_arg_count(ir, call) - signature->parameter_count + i)))
            return false;
    const ph_reflective_api *api;
    if (callee &&
        ph_match_reflective_api(&(ph_finder){p->reader->program, p->reader->workspace, &p->reader->scratch},
                                callee, ph_op(ir, call) == PH_INVOKESTATIC, &api) != PH_NO)
        return false;
    return !ph_dereferenced(ir, call) || ph_is_constructor_call(ir, call) ||
           (ph_find_model(callee, false) && ph_is_leaf(p->reader->program, callee->owner));
}

static bool calls_safely(proof *p, const ph_ir *ir, ph_value call, unsigned depth)
{
    if (!ph_callee(ir, call)) {
        const ph_dynamic *site = ph_call_site(ir, call);
        return ph_lambda_target(site) ||
               (ph_concat_recipe(site, &p->reader->scratch, &(ph_concat){0}) && takes_only_data(p, ir, call));
    }
    const ph_method *callee =
        ph_resolve_method(p->reader->program, ph_callee(ir, call), &p->reader->scratch).method;
    if (!callee || is_foreign(p, callee->owner))
        return callee && takes_only_data(p, ir, call);
    return ph_is_bound(callee) && initializes_safely(p, callee->owner->type, depth) &&
           is_safe_until_assigned(p, callee, false, depth + 1);
}

static bool cannot_read_static(proof *p, const ph_ir *ir, ph_value v, unsigned depth)
{
    if (ph_has(ir, v, PH_IS_CALL))
        return calls_safely(p, ir, v, depth);
    if (ph_op(ir, v) == PH_RESOLVE)
        return ph_op(ir, ph_arg(ir, v, 0)) != PH_DYNAMIC;
    if (!ph_has(ir, v, PH_INITIALIZES))
        return true;
    const ph_type *type = ph_accessed_field(ir, v) ? ph_accessed_field(ir, v)->owner : ph_named_type(ir, v);
    return !(ph_has(ir, v, PH_READS) && ph_accesses(p->reader, ir, v, p->field)) &&
           (type == p->field->owner->type || initializes_safely(p, type, depth));
}

/* ---- Instance fields ---- */

static bool keeps_this_in(proof *p, const ph_ir *ir, ph_value v, unsigned depth)
{
    bool is_on_this = ph_dereferenced(ir, v) && ph_op(ir, ph_dereferenced(ir, v)) == PH_THIS;
    if (p->ban == PH_THROW_BEFORE_STORE && ph_has(ir, v, PH_THROWS) && !is_on_this &&
        ph_op(ir, v) != PH_RETURN)
        return false;
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
        if (ph_op(ir, ph_arg(ir, v, i)) != PH_THIS)
            continue;
        if (i == 0 && ph_callee(ir, v) && is_on_this &&
            (ph_is_constructor_call(ir, v) || p->ban == PH_ESCAPE_BEFORE_FREEZE)) {
            const ph_method *next =
                ph_resolve_method(p->reader->program, ph_callee(ir, v), &p->reader->scratch).method;
            if (!next || !ph_is_bound(next) || !is_safe_until_assigned(p, next, false, depth + 1))
                return false;
        } else if (i > 0 || !ph_accessed_field(ir, v) || ph_op(ir, v) == PH_PUTSTATIC ||
                   (p->ban == PH_READ_BEFORE_STORE && ph_op(ir, v) == PH_GETFIELD &&
                    ph_accesses(p->reader, ir, v, p->field))) {
            return false;
        }
    }
    return true;
}

/* ---- Both ---- */

/* Another constructor of the class counts as a store, since it is proved on its own. */
static bool assigns(proof *p, const ph_ir *ir, ph_value v)
{
    bool is_on_this = ph_dereferenced(ir, v) && ph_op(ir, ph_dereferenced(ir, v)) == PH_THIS;
    if (is_on_this && ph_is_constructor_call(ir, v))
        return !(p->field->flags & PH_ACC_STATIC) && ph_callee(ir, v)->owner == p->field->owner->type;
    return p->ban != PH_ESCAPE_BEFORE_FREEZE && ph_has(ir, v, PH_WRITES) &&
           (is_on_this || ph_op(ir, v) == PH_PUTSTATIC) && ph_accesses(p->reader, ir, v, p->field);
}

static bool is_safe_until_assigned(proof *p, const ph_method *method, bool must_assign, unsigned depth)
{
    const ph_ir *ir = depth < DEEPEST_CALL && p->steps < MOST_STEPS ? ph_cached_ir(p->reader, method) : NULL;
    if (!ir)
        return false;
    p->steps += ir->value_count;
    bool is_static = p->field->flags & PH_ACC_STATIC;
    ph_bitset met = ph_bitset_new(&p->reader->scratch, ir->block_count);
    PH_VECTOR(ph_block) pending = {0};
    ph_push(&p->reader->scratch, &pending, PH_ENTRY);
    while (pending.count) {
        ph_block b = ph_pop(&pending);
        ph_value store = 0;
        PH_EACH_BETWEEN(v, ir->blocks[b].first_phi, ir->blocks[b].first_edge_value) {
            if (store || (store = assigns(p, ir, v) ? v : 0))
                continue;
            if ((must_assign && ph_op(ir, v) == PH_RETURN) ||
                !(is_static ? cannot_read_static : keeps_this_in)(p, ir, v, depth))
                return false;
        }
        ph_each_out_edge(e, ir, b) {
            bool is_unassigned = !store || (store == ph_last_instruction(ir, b) &&
                                            ph_is_constructor_call(ir, store) && ph_is_exceptional(ir, e));
            if (is_unassigned && ph_bitset_add(met, ir->edges[e].to))
                ph_push(&p->reader->scratch, &pending, ir->edges[e].to);
        }
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

/* Deserialization skips constructors and leaves transient fields, and a finalizer sees half-made objects. */
static bool may_skip_construction(const proof *p)
{
    ph_program *program = p->reader->program;
    for (const ph_class *at = p->field->owner; at->superclass; at = at->superclass)
        if (ph_declared_method(program, at, "finalize", "()V") && !ph_type_is(at->type, "java/lang/Enum"))
            return true;
    return p->field->flags & PH_ACC_TRANSIENT;
}

static bool holds_for_constructors(proof *p)
{
    ph_each_method(method, p->field->owner)
        if (strcmp(method->name, "<init>") == 0 &&
            !is_safe_until_assigned(p, method, p->ban != PH_ESCAPE_BEFORE_FREEZE, 0))
            return false;
    return true;
}

static bool prove(proof *p)
{
    const ph_field *field = p->field;
    if (p->ban == PH_ESCAPE_BEFORE_FREEZE)
        return field->flags & PH_ACC_FINAL && holds_for_constructors(p);
    if (p->ban == PH_THROW_BEFORE_STORE)
        return field->owner->flags & (PH_ACC_FINAL | PH_ACC_ENUM) || holds_for_constructors(p);
    if (!(field->flags & PH_ACC_STATIC))
        return holds_for_constructors(p) && !may_skip_construction(p);
    const ph_method *initializer = ph_declared_method(p->reader->program, field->owner, "<clinit>", NULL);
    return initializer && initializes_safely(p, field->owner->type, 0) &&
           is_safe_until_assigned(p, initializer, true, 0);
}

/* The subject is the address of a field, with the hazard in its lowest bits. */
static const void *derive_proof(ph_reader *reader, const void *subject)
{
    ph_hazard hazard = (uintptr_t)subject % _Alignof(ph_field);
    proof p = {reader, (const ph_field *)((const char *)subject - hazard), hazard};
    ph_mark mark = ph_arena_mark(&reader->scratch);
    p.holds = prove(&p);
    ph_arena_rewind(&reader->scratch, mark);
    return ph_copy(&reader->arena, &p, sizeof p);
}

bool ph_may_show_default(ph_reader *reader, const ph_field *field, ph_hazard hazard, int64_t *steps)
{
    const proof *p = ph_cached(reader, derive_proof, (const char *)field + hazard);
    *steps -= PH_MIN(p->steps, PH_MAX(*steps + 1, 0));
    return !p->holds;
}
