/* Test it:  phial test demo.c Demo.java
 * Run it:   phial run --pass demo.c app.jar */
#include <phial/pass.h>

/* A fact is the set of things that a value may be; 0 means that it is never computed. */
enum { NIL = 1, OBJ = 2, ANY = NIL | OBJ };

/* The fact of one value, from those of its operands. The solver sees to phis and pis. */
static ph_fact eval(const ph_solver *s, ph_value v)
{
    switch (ph_op(s->ir, v)) {
    case PH_NULL: return NIL;
    case PH_CHECKCAST: return ph_arg_fact(s, v, 0);
    default: return ph_has(s->ir, v, PH_NEVER_NULL) ? OBJ : ANY;
    }
}

/* What remains of x once "x rel y" holds. The solver refines pis and kills edges with it. */
static ph_fact assume(const ph_solver *s, ph_fact x, ph_rel rel, ph_fact y)
{
    if (rel == PH_EQ)
        return x & y;
    return rel == PH_INSTANCEOF || (rel == PH_NE && y == NIL) ? x & OBJ : x;
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_solver *s = ph_solve(cx, &(ph_domain){.eval = eval, .assume = assume, .join = ph_join_bits});
    ph_each_instruction(v, ir) {
        ph_value ref = ph_dereferenced(ir, v);
        if (ref && ph_reached(s, v) && ph_fact_of(s, ref) == NIL)
            ph_report(cx, v, "%s is always null here", ph_name(cx, ref));
    }
}

PH_PASS(demo, .doc = "certain null dereferences", .pi = PH_PI_NULL, .run = run);
