/* What instructions and callees do with a resource. What cannot be seen to borrow it is taken to own it. */
#include "ownership.h"

#include <phial/models.h>
#include <phial/objects.h>
#include <phial/reflective_api.h>
#include <phial/resolution.h>

/* How many methods deep, and at how many uses, one question about a callee may look. */
enum { DEEPEST_CALLEE = 3, MOST_USES = 400 };

typedef struct search {
    ph_context *cx;
    uint32_t depth, uses_left;
} search;

ph_resource_role ph_role_of(ph_context *cx, const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    if (!callee)
        return PH_NO_RESOURCE_ROLE;
    bool is_new;
    bool *may_have_one = ph_recall(cx, __func__, callee->name, sizeof(bool), &is_new);
    if (is_new)
        *may_have_one = ph_may_have_resource_role(callee->name);
    return *may_have_one ? ph_resource_role_of(ph_program_of(cx), callee) : PH_NO_RESOURCE_ROLE;
}

ph_value ph_object_behind(const ph_ir *ir, ph_value v)
{
    while (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CHECKCAST)
        v = ph_arg(ir, v, 0);
    return v;
}

ph_value ph_made_by(const ph_ir *ir, ph_value call)
{
    return ph_is_constructor_call(ir, call) ? ph_object_behind(ir, ph_arg(ir, call, 0)) : call;
}

static const ph_ir *code_of_callee(ph_context *cx, const ph_method_ref *callee)
{
    const ph_method *target = ph_resolve_method(ph_program_of(cx), callee, ph_arena_of(cx)).method;
    return target && target->code_offset ? ph_cached_ir(ph_reader_of(cx), target) : NULL;
}

/* ---- One use ---- */

// NOLINTBEGIN(misc-no-recursion): the depth counts down
static ph_handling handling_of(search *s, const ph_ir *ir, ph_value v, uint32_t index);

/* Also says whether anything passes the resource on, or closes it; to return it counts as neither. */
typedef struct holding {
    ph_holders holders;
    bool passes_on, closes, returns;
} holding;

static holding holding_of(search *s, const ph_ir *ir, const ph_uses *uses, ph_value first)
{
    ph_arena *arena = ph_arena_of(s->cx);
    holding all = {0};
    ph_map met = {0};
    ph_push(arena, &all.holders, (ph_holder){first, true});
    ph_map_add(arena, &met, first, 0);
    for (uint32_t next = 0; next < all.holders.count; next++) {
        ph_holder holder = all.holders.items[next];
        ph_each_use(user, uses, holder.value)
            for (uint32_t i = 0; i < ph_arg_count(ir, user); i++) {
                ph_handling handling =
                    ph_arg(ir, user, i) == holder.value ? handling_of(s, ir, user, i) : PH_LEAVES_IT;
                all.closes |= handling == PH_CLOSES_IT && holder.closes;
                *(ph_op(ir, user) == PH_RETURN && holder.closes ? &all.returns : &all.passes_on) |=
                    handling == PH_PASSES_IT_ON;
                if (handling >= PH_WRAPS_IT && ph_map_add(arena, &met, ph_made_by(ir, user), 0))
                    ph_push(arena, &all.holders,
                            (ph_holder){ph_made_by(ir, user), holder.closes && handling == PH_WRAPS_IT});
            }
    }
    return all;
}

static ph_handling handling_by_callee(search *s, const ph_method_ref *callee, uint32_t index)
{
    const ph_ir *ir = s->depth && s->uses_left ? code_of_callee(s->cx, callee) : NULL;
    if (!ir || index >= ph_parameter_count(ir))
        return PH_PASSES_IT_ON;
    s->depth--;
    holding inside = holding_of(s, ir, ph_cached_uses(ph_reader_of(s->cx), ir), 1 + index);
    s->depth++;
    return inside.passes_on || inside.closes ? PH_PASSES_IT_ON : inside.returns ? PH_WRAPS_IT : PH_LEAVES_IT;
}

static ph_handling handling_of_receiver(search *s, const ph_ir *ir, ph_value call)
{
    const ph_method_ref *callee = ph_callee(ir, call);
    const ph_type *result = callee->signature->result;
    ph_resource_role role = ph_role_of(s->cx, ir, call);
    if (role == PH_CLOSES_RESOURCE)
        return PH_CLOSES_IT;
    /* A fluent method gives its receiver, and a stage of a stream closes the stages before it. */
    if (ph_is_closeable(ph_program_of(s->cx), result))
        return role == PH_SHARES_RESOURCE ||
                       ph_is_subtype(ph_program_of(s->cx), callee->owner, result) == PH_YES
                   ? PH_WRAPS_IT
                   : PH_DEPENDS_ON_IT;
    return role == PH_NEEDS_OPEN ? PH_USES_IT : PH_LEAVES_IT;
}

static ph_handling handling_of_argument(search *s, const ph_ir *ir, ph_value call, uint32_t index)
{
    const ph_method_ref *callee = ph_callee(ir, call);
    ph_resource_role role = ph_role_of(s->cx, ir, call);
    if (role == PH_BORROWS_RESOURCE || role == PH_NEEDS_OPEN)
        return PH_USES_IT;
    if (ph_is_constructor_call(ir, call) && ph_is_closeable(ph_program_of(s->cx), callee->owner))
        return ph_op(ir, ph_made_by(ir, call)) == PH_NEW ? PH_WRAPS_IT : PH_PASSES_IT_ON;
    return handling_by_callee(s, callee, index);
}

static ph_handling handling_of(search *s, const ph_ir *ir, ph_value v, uint32_t index)
{
    ph_concat recipe;
    s->uses_left -= s->uses_left > 0;
    switch (ph_op(ir, v)) {
    case PH_PHI:
    case PH_CHECKCAST: return PH_WRAPS_IT;
    case PH_PI: return index ? PH_LEAVES_IT : PH_WRAPS_IT;
    case PH_INVOKEDYNAMIC:
        return ph_concat_recipe(ph_call_site(ir, v), ph_arena_of(s->cx), &recipe) ? PH_LEAVES_IT
                                                                                  : PH_PASSES_IT_ON;
    case PH_RETURN:
    case PH_NEWVALUE: return PH_PASSES_IT_ON;
    default:
        if (!ph_callee(ir, v))
            return ph_has(ir, v, PH_WRITES) && index == ph_arg_count(ir, v) - 1 ? PH_PASSES_IT_ON
                                                                                : PH_LEAVES_IT;
        return index == 0 && ph_op(ir, v) != PH_INVOKESTATIC ? handling_of_receiver(s, ir, v)
                                                             : handling_of_argument(s, ir, v, index);
    }
}

/* ---- Opening ---- */

static bool opens(search *s, const ph_ir *ir, ph_value v);

/* Whether a method returns what it opens, and keeps it nowhere. */
static bool is_factory(search *s, const ph_ir *ir)
{
    ph_each_instruction(v, ir) {
        if (!opens(s, ir, v))
            continue;
        holding all = holding_of(s, ir, ph_cached_uses(ph_reader_of(s->cx), ir), ph_made_by(ir, v));
        if (all.returns && !all.passes_on)
            return true;
    }
    return false;
}

/* A connection that is closed takes its statements with it. One that the method got from a call may be closed
 * by some other. */
static bool outlives_method(search *s, const ph_ir *ir, ph_value connection)
{
    if (!ph_has(ir, connection, PH_IS_PARAMETER) && !ph_accessed_field(ir, connection))
        return false;
    ph_each_instruction(v, ir)
        if (ph_role_of(s->cx, ir, v) == PH_CLOSES_RESOURCE &&
            ph_are_same_expression(ir, ph_arg(ir, v, 0), connection))
            return false;
    return true;
}

static bool opens(search *s, const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    ph_resource_role role = ph_role_of(s->cx, ir, v);
    if (role == PH_OPENS_STATEMENT)
        return outlives_method(s, ir, ph_object_behind(ir, ph_arg(ir, v, 0)));
    if (role == PH_OPENS_RESOURCE)
        return ph_is_constructor_call(ir, v)
                   ? ph_op(ir, ph_made_by(ir, v)) == PH_NEW
                   : ph_is_closeable(ph_program_of(s->cx), callee->signature->result);
    if (!callee || role || !s->depth || !s->uses_left ||
        !ph_is_closeable(ph_program_of(s->cx), callee->signature->result))
        return false;
    s->uses_left--;
    const ph_ir *code = code_of_callee(s->cx, callee);
    s->depth--;
    bool is_one = code && is_factory(s, code);
    s->depth++;
    return is_one;
}
// NOLINTEND(misc-no-recursion)

bool ph_opens(ph_context *cx, const ph_ir *ir, ph_value v)
{
    return opens(&(search){cx, DEEPEST_CALLEE, MOST_USES}, ir, v);
}

ph_handling ph_handling_of(ph_context *cx, const ph_ir *ir, ph_value v, uint32_t index)
{
    return handling_of(&(search){cx, DEEPEST_CALLEE, MOST_USES}, ir, v, index);
}

ph_holders ph_find_holders(ph_context *cx, ph_value first)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_holders all =
        holding_of(&(search){cx, DEEPEST_CALLEE, MOST_USES}, ir, ph_need_uses(cx), first).holders;
    ph_holders objects = {0};
    ph_each(holder, &all)
        if (ph_object_behind(ir, holder->value) == holder->value)
            ph_push(ph_arena_of(cx), &objects, *holder);
    return objects;
}

/* ---- Locks, which go by how they are spelled ---- */

/* Pis give one object several names, which then need a phi where they meet. This looks through such phis. */
static ph_value single_source_of(const ph_ir *ir, ph_value v)
{
    enum { MOST_SEEN = 16 };
    ph_value seen[MOST_SEEN] = {ph_object_behind(ir, v)};
    ph_value source = 0;
    for (uint32_t next = 0, count = 1; next < count; next++) {
        if (ph_op(ir, seen[next]) != PH_PHI) {
            if (source)
                return seen[0];
            source = seen[next];
            continue;
        }
        for (uint32_t i = 0; i < ph_arg_count(ir, seen[next]); i++) {
            ph_value operand = ph_object_behind(ir, ph_arg(ir, seen[next], i));
            uint32_t at = 0;
            while (at < count && seen[at] != operand)
                at++;
            if (at == MOST_SEEN)
                return seen[0];
            if (at == count)
                seen[count++] = operand;
        }
    }
    return source;
}

bool ph_are_same_expression(const ph_ir *ir, ph_value a, ph_value b)
{
    for (;; a = ph_arg(ir, a, 0), b = ph_arg(ir, b, 0)) {
        a = single_source_of(ir, a);
        b = single_source_of(ir, b);
        if (a == b)
            return true;
        if (!a || !b || (!ph_accessed_field(ir, a) && !ph_callee(ir, a)) || ph_op(ir, a) != ph_op(ir, b) ||
            ir->records[a].as.bits != ir->records[b].as.bits || ph_arg_count(ir, a) > 1)
            return false;
    }
}

bool ph_may_release_lock(ph_context *cx, ph_value call)
{
    const ph_method_ref *callee = ph_callee(ph_ir_of(cx), call);
    const ph_ir *ir = callee ? code_of_callee(cx, callee) : NULL;
    if (ir)
        ph_each_instruction(v, ir) {
            ph_resource_role role = ph_role_of(cx, ir, v);
            if (role == PH_ACQUIRES_LOCK || role == PH_RELEASES_LOCK)
                return role == PH_RELEASES_LOCK;
        }
    return false;
}
