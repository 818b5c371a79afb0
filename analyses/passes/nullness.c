/* Nullness, and the dereferences that are certain to fail. */
#include <phial/authorship.h>
#include <phial/copies.h>
#include <phial/nullness.h>

enum { NIL = PH_MAY_BE_NULL, OBJECT = PH_MAY_BE_OBJECT, ANY = NIL | OBJECT };

bool ph_is_null_check(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_INVOKESTATIC && ph_arg_count(ir, v) && ph_kind_of(ir, v) == PH_KIND_REFERENCE &&
           ph_method_ref_is(ph_callee(ir, v), "java/util/Objects", "requireNonNull", NULL);
}

static ph_fact eval(const ph_solver *s, ph_value v)
{
    ph_value reference = ph_dereferenced(s->ir, v);
    if (reference && ph_fact_of(s, reference) == NIL)
        return 0;
    switch (ph_op(s->ir, v)) {
    case PH_NULL: return NIL;
    case PH_CHECKCAST: return ph_arg_fact(s, v, 0);
    case PH_INVOKESTATIC: return ph_is_null_check(s->ir, v) ? ph_arg_fact(s, v, 0) & OBJECT : ANY;
    case PH_INVOKEDYNAMIC: return ph_lambda_target(ph_call_site(s->ir, v)) ? OBJECT : ANY;
    default: return ph_has(s->ir, v, PH_NEVER_NULL) ? OBJECT : ANY;
    }
}

static ph_fact assume(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    if (rel == PH_EQ)
        return x & y;
    return rel == PH_INSTANCEOF || (rel == PH_NE && y == NIL) ? x & OBJECT : x;
}

uint32_t ph_disproved_by_nullness(const ph_solver *nullness, ph_value v)
{
    ph_value reference = ph_dereferenced(nullness->ir, v);
    if (reference && ph_is_never_null(nullness, reference))
        return PH_THROWS_NULL_POINTER;
    if (ph_op(nullness->ir, v) == PH_CHECKCAST && ph_arg_fact(nullness, v, 0) == NIL)
        return PH_THROWS_CLASS_CAST;
    return ph_op(nullness->ir, v) == PH_AASTORE && ph_arg_fact(nullness, v, 2) == NIL ? PH_THROWS_ARRAY_STORE
                                                                                      : 0;
}

static uint32_t throws(const ph_solver *s, ph_value v, uint32_t flags)
{
    return flags & ~ph_disproved_by_nullness(s, v);
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_solve(cx, &(ph_domain){.eval = eval, .join = ph_join_bits, .assume = assume, .throws = throws});
}

const ph_solver *ph_need_nullness(ph_context *cx)
{
    return ph_need(cx, &ph_nullness_pass);
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    static const char *const names[] = {[NIL] = "null", [OBJECT] = "not null", [ANY] = "may be null"};
    const ph_solver *s = facts;
    if (ph_kind_of(s->ir, v) == PH_KIND_REFERENCE && ph_fact_of(s, v))
        ph_put(text, names[ph_fact_of(s, v)]);
}

static bool always_fails(const ph_solver *s, ph_value v)
{
    ph_value reference = ph_dereferenced(s->ir, v);
    return reference && ph_is_always_null(s, reference) && ph_reached(s, v);
}

/* Every null constant is one value, so only the place tells which variables hold it. */
static const char *name_at(ph_context *cx, ph_value reference, ph_value at)
{
    ph_text name = {ph_arena_of(cx)};
    ph_variables holders = ph_variables_at(ph_need_names(cx), reference, at, name.arena);
    ph_each(holder, &holders) {
        ph_put(&name, name.length ? " or " : "");
        ph_put_visible(&name, ph_variable_name(*holder));
    }
    return holders.count ? ph_text_chars(&name) : "the reference";
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_solver *s = ph_need_nullness(cx);
    ph_each_instruction(v, ir)
        if (always_fails(s, v) && ph_speaks_for_copies(cx, s, v, always_fails) && !ph_is_generated(cx, v))
            ph_report(cx, v, "%s is always null here", name_at(cx, ph_dereferenced(ir, v), v));
}

PH_PASS(nullness, .doc = "certain null dereferences", .is_local = true, .pi = PH_PI_NULLNESS,
        .compute = compute, .annotate = annotate, .run = run);
