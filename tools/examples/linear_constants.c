/* Linear constants across methods, the classic IDE problem (Sagiv, Reps and Horwitz, 1996). In
 *
 *     static int next(int n) { return 2 * n + 1; }
 *
 * the summary is the function 2n + 1, so next(3) is 7 and next(4) is 9. It reports each call of int type
 * whose result is constant. */
#include <phial/ifds.h>

/* n goes to factor * n + offset, as Java's ints wrap around. A value has the factor 0. */
typedef struct linear {
    uint32_t factor, offset;
} linear;

static const linear identity = {1, 0}, varies;

static const void *make(ph_arena *arena, uint32_t factor, uint32_t offset)
{
    return ph_copy(arena, &(linear){factor, offset}, sizeof(linear));
}

static const void *compose(ph_arena *arena, const void *first, const void *then)
{
    const linear *f = first;
    const linear *g = then;
    if (g == &varies || !g->factor)
        return g;
    return f == &varies ? f : make(arena, g->factor * f->factor, g->factor * f->offset + g->offset);
}

static const void *join(ph_arena *arena, const void *known, const void *other)
{
    const linear *f = known ? known : &identity;
    const linear *g = other ? other : &identity;
    return f != &varies && g != &varies && f->factor == g->factor && f->offset == g->offset ? known : &varies;
}

/* The function from one operand of an instruction to its result, if the other is constant. */
static bool is_linear(const ph_ir *ir, ph_value v, linear *f)
{
    ph_opcode op = ph_op(ir, v);
    int64_t number;
    bool is_second = ph_as_integer(ir, ph_arg(ir, v, 1), &number);
    if ((op != PH_IADD && op != PH_ISUB && op != PH_IMUL) ||
        is_second == ph_is_constant(ir, ph_arg(ir, v, 0)))
        return false;
    uint32_t c = (uint32_t)ph_constant_of(ir, ph_arg(ir, v, is_second)).as.integer;
    *f = op == PH_IMUL   ? (linear){c, 0}
         : op == PH_IADD ? (linear){1, c}
         : is_second     ? (linear){1, -c}
                         : (linear){-1U, c};
    return true;
}

/* Each int gets a value from somewhere: from its operands, its callers or its callees, or else from here. */
static void seed(ph_ifds *solver, const ph_ir *ir, ph_value v)
{
    int64_t number;
    if (ph_kind_of(ir, v) != PH_KIND_INT || ph_op(ir, v) == PH_PHI || is_linear(ir, v, &(linear){0}))
        return;
    if (ph_as_integer(ir, v, &number))
        ph_generate(solver, (ph_ifds_fact){v, .function = make(ph_arena_of(ph_context_of_ifds(solver)), 0,
                                                               (uint32_t)number)});
    else if (ph_has(ir, v, PH_IS_PARAMETER)
                 ? ph_has_unseen_callers(solver, ir->method)
                 : !ph_callee(ir, v) || ph_has_unseen_targets(solver, ir->method, v))
        ph_generate(solver, (ph_ifds_fact){v, .function = &varies});
}

static void normal(ph_ifds *solver, const ph_ir *ir, ph_value at, ph_ifds_fact fact)
{
    linear f;
    if (is_linear(ir, at, &f) && !ph_is_constant(ir, fact.value))
        ph_generate(solver, (ph_ifds_fact){at, .function = make(ph_arena_of(ph_context_of_ifds(solver)),
                                                                f.factor, f.offset)});
}

/* The result of unseen code has its seed already. */
static void unseen(ph_ifds *solver, const ph_ir *ir, ph_value at, ph_ifds_fact fact)
{
}

static void run_program(ph_context *cx)
{
    ph_ifds *solved =
        ph_solve_ifds(cx, &(ph_ifds_problem){seed, normal, unseen, .includes = ph_is_outside_jdk,
                                             .functions = &(ph_edge_functions){compose, join}, &varies});
    ph_procedures all = ph_is_complete(solved) ? ph_solved_procedures(solved) : (ph_procedures){0};
    ph_findings findings = {0};
    ph_each(procedure, &all)
        ph_each_instruction(v, (*procedure)->ir) {
            const ph_method_ref *callee = ph_callee((*procedure)->ir, v);
            ph_ifds_facts facts =
                callee ? ph_facts_about(solved, (*procedure)->method, v) : (ph_ifds_facts){0};
            const linear *value = facts.count ? facts.items[0].function : &varies;
            if (value != &varies && ph_is_input((*procedure)->method->owner))
                ph_push(ph_arena_of(cx), &findings,
                        (ph_finding){
                            (*procedure)->ir, v,
                            ph_format(ph_arena_of(cx), "%s gives %d", callee->name, (int32_t)value->offset)});
        }
    ph_report_findings(cx, &findings);
}

PH_PASS(linear_constants, .doc = "calls whose result is a constant", .run_program = run_program);
