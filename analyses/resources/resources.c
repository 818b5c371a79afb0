/* Each place that opens a resource is one problem for the path engine, as in ESP (Das, Lerner and Seigle,
 * 2002). The state says whether the resource is open, and which values hold it on this path. */
#include "ownership.h"

#include <phial/objects.h>
#include <phial/paths.h>
#include <phial/resource_leaks.h>

/* A merged state may have several of these. Each further bit is for one holder. */
enum { NOT_OWNED = 1, OPEN = 2, CLOSED = 4, FIRST_HOLDER = 3, MOST_HOLDERS = 64 - FIRST_HOLDER };

static const char leak[] = "leak", leak_on_exception[] = "leak-on-exception",
                  use_after_close[] = "use-after-close";

typedef struct resource {
    ph_value opener;
    bool is_lock;
    const char *name;
    ph_holders holders; /* of a lock, the results that say whether it was acquired */
    ph_map handlings;   /* by instruction and operand */
} resource;

/* ---- Holders ---- */

static ph_fact bit_of(const ph_path_solver *s, ph_value v)
{
    const resource *r = s->user;
    v = ph_object_behind(s->ir, v);
    for (uint32_t i = 0; i < r->holders.count; i++)
        if (r->holders.items[i].value == v)
            return (ph_fact)1 << (FIRST_HOLDER + i);
    return 0;
}

static bool closes_it(const ph_path_solver *s, ph_fact bit)
{
    const resource *r = s->user;
    return bit && r->holders.items[__builtin_ctzll(bit) - FIRST_HOLDER].closes;
}

static ph_handling handling_of(ph_path_solver *s, ph_value v, uint32_t index)
{
    resource *r = s->user;
    void **known = ph_map_slot(s->arena, &r->handlings, v, index);
    if (!*known)
        *known = (void *)(uintptr_t)(1 + ph_handling_of(s->cx, s->ir, v, index));
    return (ph_handling)((uintptr_t)*known - 1);
}

/* ---- The problem ---- */

static bool releases(ph_context *cx, const resource *r, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    return ph_role_of(cx, ir, v) == PH_RELEASES_LOCK &&
           ph_are_same_expression(ir, ph_arg(ir, v, 0), ph_arg(ir, r->opener, 0));
}

/* Closing and passing on count even if the call throws. */
static ph_fact after_attempt(ph_path_solver *s, ph_fact state, ph_value v)
{
    const resource *r = s->user;
    if (!(state & OPEN))
        return state;
    if (r->is_lock)
        return releases(s->cx, r, v) || (!ph_role_of(s->cx, s->ir, v) && ph_may_release_lock(s->cx, v))
                   ? NOT_OWNED
                   : state;
    for (uint32_t i = 0; i < ph_arg_count(s->ir, v); i++) {
        ph_fact bit = state & bit_of(s, ph_arg(s->ir, v, i));
        ph_handling handling = bit ? handling_of(s, v, i) : PH_LEAVES_IT;
        if (handling == PH_PASSES_IT_ON)
            return NOT_OWNED;
        if (handling == PH_CLOSES_IT && closes_it(s, bit)) {
            ph_note_on_path(s, v, "it is closed");
            return (state & ~(ph_fact)OPEN) | CLOSED;
        }
    }
    return state;
}

static ph_fact after_opening(ph_path_solver *s, ph_fact state, ph_value v)
{
    const resource *r = s->user;
    ph_fact own = bit_of(s, ph_made_by(s->ir, v));
    /* With another holder, the one of an earlier iteration may yet be closed. */
    if (!r->is_lock && state & OPEN && !(state >> FIRST_HOLDER & ~(own >> FIRST_HOLDER)))
        ph_find_on_path(s, v, leak, "%s is not closed before the loop opens the next", r->name);
    ph_note_on_path(s, v, "%s is %s", r->name, r->is_lock ? "acquired" : "opened");
    return OPEN | own;
}

static ph_fact transfer(ph_path_solver *s, ph_fact state, ph_value v)
{
    const resource *r = s->user;
    if (v == r->opener)
        return after_opening(s, state, v);
    if (ph_role_of(s->cx, s->ir, v) == PH_ENDS_PROCESS)
        return 0;
    ph_fact made = v == ph_made_by(s->ir, v) ? bit_of(s, v) : 0;
    /* In a loop, the value no longer holds what it did. */
    ph_fact after = state & ~made;
    for (uint32_t i = 0; !r->is_lock && i < ph_arg_count(s->ir, v); i++) {
        ph_fact bit = state & bit_of(s, ph_arg(s->ir, v, i));
        ph_handling handling = bit ? handling_of(s, v, i) : PH_LEAVES_IT;
        if (handling == PH_USES_IT && state & CLOSED && closes_it(s, bit))
            ph_find_on_path(s, v, use_after_close, "%s is used after it is closed", r->name);
        if (handling >= PH_WRAPS_IT)
            after |= bit_of(s, ph_made_by(s->ir, v));
    }
    return after_attempt(s, after, v);
}

static ph_fact on_throw(ph_path_solver *s, ph_fact state, ph_value v, ph_edge e)
{
    /* Before it is opened, any handler is a way to get there. */
    if (!(state & (OPEN | CLOSED)))
        return e == ph_way_out(s->ir, s->ir->edges[e].from) ? 0 : state;
    return ph_is_expected_exception(s->cx, v, e) ? after_attempt(s, state, v) : 0;
}

/* A holder that is null or another object, such as System.out, or a result of `tryLock` that is false, says
 * that nothing was opened. `isClosed` and `isHeldByCurrentThread` may say that it no longer is. */
static bool shows_nothing_open(const ph_path_solver *s, ph_fact state, ph_edge e)
{
    const resource *r = s->user;
    ph_value branch = ph_last_instruction(s->ir, s->ir->edges[e].from);
    ph_predicate tests[PH_MAX_PREDICATES];
    if (!branch || ph_op(s->ir, branch) != PH_IF || !ph_edge_predicates(s->ir, branch, e, tests))
        return false;
    if (tests->relation == PH_EQ && tests->bound && ph_kind_of(s->ir, tests->value) == PH_KIND_REFERENCE) {
        ph_fact first = state & bit_of(s, tests->value);
        ph_fact second = state & bit_of(s, tests->bound);
        return !(first && second) && closes_it(s, first | second);
    }
    bool is_swapped = ph_is_constant(s->ir, tests->value);
    ph_constant bound = ph_constant_of(s->ir, is_swapped ? tests->value : tests->bound);
    ph_value tested = ph_object_behind(s->ir, is_swapped ? tests->bound : tests->value);
    ph_resource_role role = ph_role_of(s->cx, s->ir, tested);
    if (role == PH_TESTS_CLOSED || role == PH_TESTS_OPEN)
        tested = ph_arg(s->ir, tested, 0);
    return bound.op == PH_INT && !bound.as.integer &&
           tests->relation == (role == PH_TESTS_CLOSED ? PH_NE : PH_EQ) &&
           (r->is_lock && role == PH_TESTS_OPEN
                ? ph_are_same_expression(s->ir, tested, ph_arg(s->ir, r->opener, 0))
                : closes_it(s, state & bit_of(s, tested)));
}

static ph_fact on_edge(ph_path_solver *s, ph_fact state, ph_edge e)
{
    const resource *r = s->user;
    if (shows_nothing_open(s, state, e))
        return NOT_OWNED;
    ph_fact after = state;
    ph_each(holder, &r->holders) {
        ph_value arg = ph_phi_arg(s->ir, holder->value, e);
        ph_fact bit = bit_of(s, holder->value);
        if (arg)
            after = state & bit_of(s, arg) ? after | bit : after & ~bit;
    }
    return after;
}

/* That is how a method tells its caller that it has acquired a lock for it. */
static bool may_return_true(const ph_ir *ir, ph_value v)
{
    int64_t number;
    return ir->method->signature->result->sort == PH_TYPE_BOOLEAN &&
           (!ph_as_integer(ir, ph_arg(ir, v, 0), &number) || number);
}

static void at_exit(ph_path_solver *s, ph_fact state, ph_value v)
{
    const resource *r = s->user;
    bool returns = ph_op(s->ir, v) == PH_RETURN;
    if (!(after_attempt(s, state, v) & OPEN) || (r->is_lock && returns && may_return_true(s->ir, v)))
        return;
    ph_note_on_path(s, v, "the method %s with it %s", returns ? "returns" : "ends",
                    r->is_lock ? "held" : "open");
    ph_find_on_path(s, r->opener, returns ? leak : leak_on_exception, "%s is not %s %s", r->name,
                    r->is_lock ? "released" : "closed",
                    returns ? "before the method returns" : "if an exception is thrown");
}

static bool watches(const ph_path_solver *s, ph_value v)
{
    return ph_has(s->ir, v, PH_IS_CALL | PH_WRITES | PH_ALLOCATES);
}

static void put_state(ph_text *text, const ph_path_solver *s, ph_fact state)
{
    static const char *const words[FIRST_HOLDER] = {"not owned", "open", "closed"};
    for (uint32_t i = 0, count = 0; i < FIRST_HOLDER; i++)
        if (state >> i & 1)
            ph_put_format(text, "%s%s", count++ ? " or " : "", words[i]);
}

/* ---- The pass ---- */

/* A method that never releases the lock acquires it for its caller, and one that releases it first got it
 * from there. */
static bool is_own_lock(ph_context *cx, const resource *r)
{
    const ph_ir *ir = ph_ir_of(cx);
    bool is_acquired = false;
    ph_each_instruction(v, ir) {
        is_acquired |= ph_role_of(cx, ir, v) == PH_ACQUIRES_LOCK &&
                       ph_are_same_expression(ir, ph_arg(ir, v, 0), ph_arg(ir, r->opener, 0));
        if (releases(cx, r, v) && (!is_acquired || v > r->opener))
            return is_acquired;
    }
    return false;
}

static const char *name_of(ph_context *cx, const resource *r)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    const ph_method_ref *callee = ph_callee(ir, r->opener);
    if (r->is_lock) {
        const ph_field_ref *field = ph_accessed_field(ir, ph_object_behind(ir, ph_arg(ir, r->opener, 0)));
        return field ? ph_format(arena, "the lock in %s", field->name) : "the lock";
    }
    bool constructs = ph_is_constructor_call(ir, r->opener);
    const char *type = ph_type_name(arena, constructs ? callee->owner : callee->signature->result);
    type = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
    return constructs ? ph_format(arena, "the %s", type)
                      : ph_format(arena, "the %s from %s()", type, callee->name);
}

/* A leak on a path that returns says all that one on an exception would. */
static void add_findings(ph_context *cx, ph_findings *all, ph_findings found)
{
    const ph_finding *worst = NULL;
    ph_each(finding, &found)
        if (finding->rule == use_after_close)
            ph_push(ph_arena_of(cx), all, *finding);
        else if (!worst || (finding->rule == leak && worst->rule != leak))
            worst = finding;
    if (worst)
        ph_push(ph_arena_of(cx), all, *worst);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_findings all = {0};
    ph_each_instruction(v, ir) {
        resource r = {v, ph_role_of(cx, ir, v) == PH_ACQUIRES_LOCK};
        if (r.is_lock ? !is_own_lock(cx, &r) : !ph_opens(cx, ir, v))
            continue;
        r.name = name_of(cx, &r);
        r.holders = ph_find_holders(cx, ph_made_by(ir, v));
        if (r.holders.count > MOST_HOLDERS) {
            ph_push(ph_arena_of(cx), &all,
                    (ph_finding){ir, v,
                                 ph_format(ph_arena_of(cx),
                                           "%s is not checked, as more than %d values may hold it", r.name,
                                           MOST_HOLDERS),
                                 "not-checked"});
            continue;
        }
        ph_path_problem problem = {NOT_OWNED,
                                   transfer,
                                   on_throw,
                                   on_edge,
                                   .at_exit = at_exit,
                                   .watches = watches,
                                   .put_state = put_state,
                                   .user = &r};
        add_findings(cx, &all, ph_solve_paths(cx, &problem));
    }
    ph_report_findings(cx, &all);
}

PH_PASS(resources, .doc = "streams, connections and locks that are left open, or used after closing",
        .run = run);
