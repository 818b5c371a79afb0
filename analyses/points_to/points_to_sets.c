/* The points-to sets of a finished solution, and what follows from them. */
#include "questions.h"
#include <phial/source.h>

const engine *ph_cg_solution_of(const ph_call_graph *graph, ph_context *cx)
{
    const engine *e = ph_parts_of(graph)->solution;
    if (e->algorithm != PH_POINTS_TO)
        ph_give_up(cx, "ph_points_to was given a graph of the algorithm %s",
                   ph_algorithm_names[e->algorithm]);
    return e;
}

/* ---- From the values of a pass to those of the solver ---- */

/* The value of the plain IR that holds the objects of `v`, if `own` is where `v` came from; otherwise 0. */
static ph_value counterpart(const ph_ir *plain, ph_value own, const ph_ir *ir, ph_value v)
{
    if (ph_is_constant(ir, v))
        return ph_op(plain, own) == ph_op(ir, v) &&
                       ph_known_equals(ph_known_of_constant(ph_constant_of(plain, own)),
                                       ph_known_of_constant(ph_constant_of(ir, v)))
                   ? own
                   : 0;
    if (!ph_definition(ir, v))
        return own == v ? own : 0;
    if (!ph_definition(plain, own) || ph_bci(plain, own) != ph_bci(ir, v))
        return 0;
    /* A newvalue stands where its constructor was called. */
    if (ph_op(ir, v) == PH_NEWVALUE || ph_op(ir, v) == PH_ALLOCATE)
        return ph_op(plain, own) == PH_INVOKESPECIAL ? ph_arg(plain, own, 0)
               : ph_op(plain, own) == PH_NEW         ? own
                                                     : 0;
    /* All catches of one instruction have its bci. */
    bool is_other_catch =
        ph_op(plain, own) == PH_CATCH && ph_op(ir, v) == PH_CATCH &&
        ph_catch_type(plain, ph_edge_of(plain, own)) != ph_catch_type(ir, ph_edge_of(ir, v));
    return ph_op(plain, own) == ph_op(ir, v) && !is_other_catch ? own : 0;
}

/* The solver numbers values as IR without pis does, so it goes by what a value is and where it stands. */
static void add_counterparts(ph_context *cx, solved_values *all, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    const ph_method *method = ph_definition(ir, v) ? ph_method_of(ir, v) : ir->method;
    const ph_ir *plain = ph_cached_ir(ph_reader_of(cx), method);
    uint32_t earlier = all->count;
    for (ph_value own = 1; plain && own < plain->value_count; own++)
        if (counterpart(plain, own, ir, v))
            ph_push(ph_arena_of(cx), all, (solved_value){method, counterpart(plain, own, ir, v)});
    if (all->count == earlier && ph_op(ir, v) != PH_NULL)
        ph_give_up(cx, "ph_points_to was asked about v%u, which stands for no value of the bytecode", v);
}

solved_values ph_cg_solved_values(ph_context *cx, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    if (!ir || !v || v >= ir->value_count || ph_kind_of(ir, v) != PH_KIND_REFERENCE)
        ph_give_up(cx, "ph_points_to was asked about v%u, which is no reference of the current method", v);
    solved_values all = {0};
    if (ir == ph_cached_ir(ph_reader_of(cx), ir->method)) {
        ph_push(arena, &all, (solved_value){ir->method, v});
        return all;
    }
    PH_VECTOR(ph_value) pending = {0};
    ph_map seen = {0};
    for (ph_push(arena, &pending, v); pending.count;) {
        v = ph_without_pis(ir, ph_pop(&pending));
        if (!ph_map_add(arena, &seen, v, 1))
            continue;
        if (ph_op(ir, v) != PH_PHI)
            add_counterparts(cx, &all, v);
        for (uint32_t i = 0; ph_op(ir, v) == PH_PHI && i < ph_arg_count(ir, v); i++)
            ph_push(arena, &pending, ph_arg(ir, v, i));
    }
    return all;
}

/* ---- Sets ---- */

typedef struct collector {
    ph_context *cx;
    const engine *e;
    ph_points_to_set set;
    const cone *borrowed; /* whose escaped objects the set begins with */
    ph_map seen;          /* the others */
} collector;

static bool has_object(collector *c, const object *o)
{
    if (c->borrowed && o->has_escaped && !o->allocation.denotes &&
        ph_cg_is_instance(c->e, o, c->borrowed->type))
        return true;
    return !ph_map_add(ph_arena_of(c->cx), &c->seen, (uintptr_t)o, 0);
}

/* A saturated set may have tens of thousands of objects, so it is not copied unless more are added. An object
 * begins with its allocation. */
static void add_node(collector *c, const node *n)
{
    object_list escaped = n->is_saturated && n->filter != c->borrowed ? n->filter->escaped : (object_list){0};
    c->set.is_saturated |= n->is_saturated;
    c->set.is_open |= n->state == ANY_NUMBER;
    c->set.may_be_null |= n->state != NO_NUMBER || n == c->e->nothing;
    if (escaped.count && !c->borrowed && !c->set.objects.count) {
        c->borrowed = n->filter;
        c->set.objects.items = (const ph_allocation **)escaped.items;
        c->set.objects.count = c->set.objects.capacity = escaped.count;
        return;
    }
    for (uint32_t i = 0; i < escaped.count + n->count; i++) {
        const object *o = i < escaped.count ? escaped.items[i] : ph_cg_object_in(n, i - escaped.count);
        if (!has_object(c, o))
            ph_push(ph_arena_of(c->cx), &c->set.objects, &o->allocation);
    }
}

/* A value has no node if no reachable instruction needs one. */
static void add_value(collector *c, const reached *m, ph_value v)
{
    const ph_ir *ir = ph_cached_ir(ph_reader_of(c->cx), m->method);
    if (!m->nodes || !ir)
        return;
    if (m->nodes[v]) {
        add_node(c, m->nodes[v]);
    } else if (!ph_definition(ir, v) || ph_bitset_has(m->blocks, ph_block_of(ir, v))) {
        c->set.is_open |= ph_op(ir, v) != PH_NULL;
        c->set.may_be_null = true;
    }
}

ph_points_to_set ph_points_to(const ph_call_graph *graph, ph_context *cx, ph_value v)
{
    collector c = {cx, ph_cg_solution_of(graph, cx)};
    solved_values values = ph_cg_solved_values(cx, v);
    ph_each(one, &values)
        ph_cg_each_context(m, c.e, one->method)
            add_value(&c, m, one->value);
    c.set.may_be_null |= !values.count;
    return c.set;
}

/* Code that was inlined has contexts of its own, so it is asked about in all of them. */
ph_points_to_set ph_points_to_in(const ph_call_graph *graph, ph_context *cx, ph_value v,
                                 const ph_calling_context *context)
{
    collector c = {cx, ph_cg_solution_of(graph, cx)};
    solved_values values = ph_cg_solved_values(cx, v);
    ph_each(one, &values) {
        if (one->method != ph_ir_of(cx)->method)
            return ph_points_to(graph, cx, v);
        const reached *m = ph_cg_reached_in(c.e, one->method, context);
        if (m)
            add_value(&c, m, one->value);
    }
    c.set.may_be_null |= !values.count;
    return c.set;
}

/* ---- Aliases ---- */

/* An object of the heap is also known by its allocation, and the JVM makes a lambda without captures only
 * once. */
static bool may_be_same(const object *a, const object *b)
{
    if (a->is_any_array || b->is_any_array)
        return a == b || (a->is_any_array ? b : a)->allocation.shadow;
    if (a->allocation.type != b->allocation.type)
        return false;
    if (a->allocation.denotes || b->allocation.denotes)
        return a == b || !a->allocation.denotes || !b->allocation.denotes;
    if (a->allocation.shadow || b->allocation.shadow)
        return a == b || !a->allocation.shadow || !b->allocation.shadow;
    return a == b || (a->lambda && b->lambda && !a->lambda->capture_count &&
                      a->allocation.method == b->allocation.method && a->allocation.bci == b->allocation.bci);
}

static bool may_hold_any_object(const ph_points_to_set *set)
{
    return set->is_open || set->objects.count;
}

/* An open set without objects is that of a value which was not followed at all. */
static bool may_meet_unseen(const ph_points_to_set *open, const ph_points_to_set *other)
{
    if (!open->is_open)
        return false;
    ph_each(one, &other->objects)
        if (((const object *)*one)->has_escaped)
            return true;
    return other->is_open || (!open->objects.count && may_hold_any_object(other));
}

bool ph_may_alias(const ph_points_to_set *a, const ph_points_to_set *b)
{
    if (may_meet_unseen(a, b) || may_meet_unseen(b, a))
        return true;
    ph_each(one, &a->objects)
        ph_each(other, &b->objects)
            if (may_be_same((const object *)*one, (const object *)*other))
                return true;
    return false;
}

/* ---- Casts ---- */

static void add_failures(const collector *c, const ph_type *wanted, ph_points_to_set *failures)
{
    failures->is_saturated |= c->set.is_saturated;
    failures->is_open |= c->set.is_open;
    ph_each(one, &c->set.objects)
        if (!ph_cg_is_instance(c->e, (const object *)*one, wanted))
            ph_push(ph_arena_of(c->cx), &failures->objects, *one);
}

/* The class that the JDK generates casts each argument from its erased type to the one that the lambda takes.
 */
static ph_points_to_set failures_of_lambda(const engine *e, ph_context *cx, ph_value made)
{
    enum { ERASED = 0, INSTANTIATED = 2 }; /* among the arguments of LambdaMetafactory */
    const ph_ir *ir = ph_ir_of(cx);
    const ph_constant *arguments = ph_call_site(ir, made)->bootstrap->arguments;
    const ph_signature *erased = arguments[ERASED].as.signature;
    const ph_signature *taken =
        arguments[INSTANTIATED].op == PH_METHOD_TYPE ? arguments[INSTANTIATED].as.signature : erased;
    const pointer_set *calls =
        ph_map_get(&e->lambda_calls, (uintptr_t)ph_method_of(ir, made), ph_bci(ir, made));
    ph_points_to_set failures = {0};
    for (uint32_t i = 0; calls && i < PH_MIN(erased->parameter_count, taken->parameter_count); i++) {
        if (erased->parameters[i] == taken->parameters[i])
            continue;
        collector c = {cx, e};
        ph_cg_each(k, *calls) {
            const site *s = ph_cg_member(*calls, k);
            if (i + 1 < s->arg_count && s->args[i + 1] && s->args[i + 1]->filter)
                add_node(&c, s->args[i + 1]);
            else
                c.set.is_open = true;
        }
        add_failures(&c, taken->parameters[i], &failures);
    }
    return failures;
}

bool ph_casts(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_CHECKCAST ||
           (ph_op(ir, v) == PH_INVOKEDYNAMIC && ph_lambda_target(ph_call_site(ir, v)));
}

ph_points_to_set ph_failures_of_cast(const ph_call_graph *graph, ph_context *cx, ph_value cast)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (!ir || cast >= ir->value_count || !ph_casts(ir, cast))
        ph_give_up(cx, "ph_failures_of_cast was asked about v%u, which is no cast of the current method",
                   cast);
    const engine *e = ph_cg_solution_of(graph, cx);
    if (ph_op(ir, cast) != PH_CHECKCAST)
        return failures_of_lambda(e, cx, cast);
    ph_points_to_set failures = {0};
    const ph_type *wanted = ph_named_type(ir, cast);
    if (ph_is_subtype(e->program, ph_type_of(ph_need_types(cx), ph_arg(ir, cast, 0)), wanted) == PH_YES)
        return failures;
    solved_values casts = ph_cg_solved_values(cx, cast);
    collector c = {cx, e};
    ph_each(one, &casts) {
        const ph_ir *plain = ph_cached_ir(ph_reader_of(cx), one->method);
        ph_cg_each_context(m, e, one->method)
            if (m->nodes && ph_bitset_has(m->blocks, ph_block_of(plain, one->value)))
                add_value(&c, m, ph_arg(plain, one->value, 0));
    }
    add_failures(&c, wanted, &failures);
    return failures;
}
