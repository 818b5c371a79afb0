/* Follows text from the environment to a call that runs it as a command.
 *
 * It has a lattice of its own, facts that other passes and --annotate can ask for, and a pi that makes a
 * checked value clean. It follows values only, not what is stored in objects. */
#include <phial/pass.h>

enum { CLEAN = 1, TAINTED = 2 };

extern const ph_pass ph_taint_pass;

static bool calls(const ph_ir *ir, ph_value v, const char *owner, const char *name)
{
    return ph_callee(ir, v) && ph_method_ref_is(ph_callee(ir, v), owner, name, NULL);
}

static ph_fact eval(const ph_solver *s, ph_value v)
{
    if (calls(s->ir, v, "java/lang/System", "getenv") || calls(s->ir, v, "java/lang/System", "getProperty"))
        return TAINTED;
    ph_fact fact = CLEAN;
    for (uint32_t i = 0; i < ph_arg_count(s->ir, v) && ph_kind_of(s->ir, v) == PH_KIND_REFERENCE; i++)
        fact |= ph_arg_fact(s, v, i) & TAINTED;
    return fact;
}

/* What equals a clean value is clean. */
static ph_fact assume(const ph_solver *s, ph_fact x, const ph_predicate *predicate, ph_fact y)
{
    return predicate->relation == PH_EQUALS && y == CLEAN ? CLEAN : x;
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_solve(cx, &(ph_domain){.eval = eval, .assume_predicate = assume, .join = ph_join_bits});
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    ph_put(text, ph_fact_of(facts, v) & TAINTED ? "tainted" : "");
}

/* Nothing is solved for a method without such a call. */
static void run(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        if (calls(ir, v, "java/lang/Runtime", "exec") && ph_arg_count(ir, v) > 1) {
            const ph_solver *s = ph_need(cx, &ph_taint_pass);
            if (ph_reached(s, v) && ph_arg_fact(s, v, 1) & TAINTED)
                ph_report(cx, v, "runs %s, which comes from the environment", ph_name(cx, ph_arg(ir, v, 1)));
        }
}

PH_PASS(taint, .doc = "commands that come from the environment", .pi = PH_PI_EQUALS, .compute = compute,
        .annotate = annotate, .run = run);
