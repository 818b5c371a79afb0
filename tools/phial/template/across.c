/* Test it:  phial test demo.c Demo.java
 * Run it:   phial run --pass demo.c app.jar */
#include <phial/ifds.h>

static bool calls(const ph_ir *ir, ph_value v, const char *name)
{
    return ph_callee(ir, v) && strcmp(ph_callee(ir, v)->name, name) == 0;
}

/* The only fact is that a value is secret, so it needs no detail. */
static void seed(ph_ifds *solver, const ph_ir *ir, ph_value v)
{
    if (calls(ir, v, "getenv"))
        ph_generate(solver, (ph_ifds_fact){v});
}

/* A secret value meets an instruction that uses it. The solver sees to phis, calls and returns. */
static void normal(ph_ifds *solver, const ph_ir *ir, ph_value at, ph_ifds_fact fact)
{
    if (calls(ir, at, "println"))
        ph_report_flow(solver, "a secret is printed");
    else if (ph_has(ir, at, PH_PURE))
        ph_generate(solver, (ph_ifds_fact){at});
}

/* The JDK's code is left out, so its results are taken to be made of its operands. */
static void unseen(ph_ifds *solver, const ph_ir *ir, ph_value at, ph_ifds_fact fact)
{
    if (ph_kind_of(ir, at) == PH_KIND_REFERENCE)
        ph_generate(solver, (ph_ifds_fact){at});
}

static void run_program(ph_context *cx)
{
    ph_solve_ifds(cx, &(ph_ifds_problem){seed, normal, unseen, .includes = ph_is_outside_jdk});
}

PH_PASS(demo, .doc = "secrets of the environment that are printed", .run_program = run_program);
