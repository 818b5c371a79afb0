/* Dead code. The facts are about the IR, but the findings are about the source, so they leave out what a
 * compiler has added or copied. */
#include <phial/arithmetic.h>
#include <phial/authorship.h>
#include <phial/copies.h>
#include <phial/dead_code.h>

static bool has_effect(const ph_ir *ir, ph_value v)
{
    return !ph_has(ir, v, PH_PURE) ? ph_op(ir, v) != PH_CATCH : ph_has(ir, v, PH_THROWS);
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_dead_code dead = {ph_need_feasible(cx), ph_bitset_new(arena, ir->value_count)};
    ph_value *pending = ph_new_uninitialized(arena, ph_value, ir->value_count);
    uint32_t count = 0;
    ph_each_instruction(v, ir)
        if (has_effect(ir, v) && ph_reached(dead.feasible, v) && ph_bitset_add(dead.needed, v))
            pending[count++] = v;
    while (count) {
        ph_value v = pending[--count];
        ph_opcode op = ph_op(ir, v);
        for (uint32_t i = 0; i < (op == PH_PI ? 1 : ph_arg_count(ir, v)); i++)
            if ((op != PH_PHI || ph_edge_reached(dead.feasible, ph_in_edge(ir, ph_block_of(ir, v), i))) &&
                ph_bitset_add(dead.needed, ph_arg(ir, v, i)))
                pending[count++] = ph_arg(ir, v, i);
    }
    return ph_copy(arena, &dead, sizeof dead);
}

const ph_dead_code *ph_need_dead_code(ph_context *cx)
{
    return ph_need(cx, &ph_dead_code_pass);
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    const ph_dead_code *dead = facts;
    if (!ph_reached(dead->feasible, v))
        ph_put(text, "never runs");
    else if (!ph_bitset_has(dead->needed, v) && ph_definition(dead->feasible->ir, v))
        ph_put(text, "unused");
}

/* ---- Findings ---- */

typedef struct search {
    ph_context *cx;
    const ph_ir *ir;
    const ph_solver *feasible;
    ph_bitset seen; /* dead blocks */
    PH_VECTOR(ph_block) pending;
} search;

static bool is_dead_in_every_copy(const search *s, ph_value v)
{
    const ph_value *copies = ph_need_copies(s->cx);
    ph_each_copy(copy, copies, v) if (ph_reached(s->feasible, copy)) return false;
    return true;
}

/* Reporting one copy is enough. */
static bool is_first_copy(const search *s, ph_value v)
{
    const ph_value *copies = ph_need_copies(s->cx);
    ph_each_copy(copy, copies, v) if (copy < v) return false;
    return true;
}

static bool fails_an_assertion(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_NEW && ph_type_is(ph_named_type(ir, v), "java/lang/AssertionError");
}

static bool calls(const ph_ir *ir, ph_value v, const char *name)
{
    return ph_callee(ir, v) && strcmp(ph_callee(ir, v)->name, name) == 0;
}

/* Only a try with resources is likely to call both. Its copies of `close` stand on different lines. */
static bool closes_a_resource(const ph_ir *ir, ph_value v)
{
    if (calls(ir, v, "close") || calls(ir, v, "addSuppressed"))
        ph_each_instruction(other, ir)
            if (calls(ir, other, "addSuppressed"))
                return true;
    return false;
}

/* What a `finally` ends with. A handler's first edge is a forward one, so the walk ends. */
static bool throws_again(const ph_ir *ir, ph_value v)
{
    if (ph_op(ir, v) != PH_ATHROW)
        return false;
    do
        v = ph_arg(ir, v, 0);
    while (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_PHI);
    return ph_op(ir, v) == PH_CATCH && !ph_catch_type(ir, ph_edge_of(ir, v));
}

/* The compiler ends a method with a return if, by the rules of the language, control may get there. */
static bool is_implied_return(const ph_ir *ir, ph_value v)
{
    if (ph_op(ir, v) != PH_RETURN || ph_arg_count(ir, v))
        return false;
    ph_each_block(b, ir)
        if (ir->blocks[b].bci > ph_bci(ir, v) && b != ph_exit(ir))
            return false;
    return true;
}

static bool is_compiler_made(const ph_ir *ir, ph_value v)
{
    return fails_an_assertion(ir, v) || closes_a_resource(ir, v) || throws_again(ir, v) ||
           is_implied_return(ir, v);
}

/* A handler for everything is the compiler's way to run a `finally` or to release a monitor. */
static bool is_written_in_source(const ph_ir *ir, ph_edge e)
{
    return !ph_is_exceptional(ir, e) || ph_catch_type(ir, e);
}

static void follow(search *s, ph_edge e)
{
    ph_block b = s->ir->edges[e].to;
    if (is_written_in_source(s->ir, e) && !ph_block_reached(s->feasible, b) && ph_bitset_add(s->seen, b))
        ph_push(ph_arena_of(s->cx), &s->pending, b);
}

/* The first instruction that the source has in the dead code behind an edge, or 0. */
static ph_value first_behind(search *s, ph_edge entrance)
{
    const ph_ir *ir = s->ir;
    ph_value first = 0;
    bool is_resource_handler = false;
    follow(s, entrance);
    while (s->pending.count) {
        ph_block b = ph_pop(&s->pending);
        ph_each_in_block(v, ir, b) {
            if ((!first || v < first) && ph_op(ir, v) != PH_PI && is_dead_in_every_copy(s, v))
                first = v;
            is_resource_handler |= ph_is_exceptional(ir, entrance) && calls(ir, v, "addSuppressed");
        }
        ph_each_out_edge(e, ir, b)
            follow(s, e);
    }
    return first && !is_resource_handler && !is_compiler_made(ir, first) && is_first_copy(s, first) ? first
                                                                                                    : 0;
}

static void report_behind(search *s, ph_edge e)
{
    const ph_ir *ir = s->ir;
    ph_value first = first_behind(s, e);
    ph_value test = ph_last_instruction(ir, ir->edges[e].from);
    if (!first || ph_is_generated(s->cx, first) || ph_is_generated_test(s->cx, test, first))
        return;
    uint32_t line = ph_line_of(ir, test);
    const char *place = line ? ph_format(ph_arena_of(s->cx), " at line %u", line) : " before it";
    if (ph_is_exceptional(ir, e))
        ph_report(s->cx, first, "this handler never runs, as nothing throws what it catches");
    else if (ir->edges[e].kind == PH_EDGE_TAKEN || ir->edges[e].kind == PH_EDGE_NOT_TAKEN)
        ph_report(s->cx, first, "this code never runs, as the test%s always goes the other way", place);
    else
        ph_report(s->cx, first, "this code never runs, as the switch%s never takes this case", place);
}

static void report_unreachable(ph_context *cx, const ph_ir *ir)
{
    search s = {cx, ir, ph_need_feasible(cx), ph_bitset_new(ph_arena_of(cx), ir->block_count)};
    ph_each_edge(e, ir) {
        ph_value last = ph_last_instruction(ir, ir->edges[e].from);
        if (ir->edges[e].kind != PH_EDGE_FALL && !ph_edge_reached(s.feasible, e) &&
            ph_reached(s.feasible, last))
            report_behind(&s, e);
    }
}

/* The last step of a counter, as in `a[i++] = x`, is not worth a word. */
static bool is_step(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) >= PH_IADD && ph_op(ir, v) <= PH_DSUB && ph_is_constant(ir, ph_arg(ir, v, 1));
}

static bool is_wasted(const ph_solver *s, ph_value v)
{
    return !ph_use_count(ph_need_uses(s->cx), v);
}

static void report_unused(ph_context *cx, const ph_ir *ir)
{
    ph_bitset used = ph_bitset_new(ph_arena_of(cx), ir->value_count);
    for (uint32_t i = 0; i < ir->records[ir->value_count].first_operand; i++)
        ph_bitset_add(used, ir->operands[i]);
    ph_each_instruction(v, ir) {
        if (ph_bitset_has(used, v) || !ph_is_arithmetic(ph_op(ir, v)) || has_effect(ir, v) || is_step(ir, v))
            continue;
        const ph_solver *feasible = ph_need_feasible(cx);
        ph_variables variables = ph_variables_of(ph_need_names(cx), v);
        if (ph_reached(feasible, v) && ph_speaks_for_copies(cx, feasible, v, is_wasted) &&
            !ph_is_generated(cx, v))
            ph_report(cx, v, "the value computed here%s%s is never used", variables.count ? " for " : "",
                      variables.count ? ph_name(cx, v) : "");
    }
}

static void run(ph_context *cx, const ph_ir *ir)
{
    /* In a single block only what follows a certain failure is dead, and other passes report the failure. */
    if (ph_exit(ir) > PH_ENTRY + 2)
        report_unreachable(cx, ir);
    report_unused(cx, ir);
}

static void color(ph_context *cx, const ph_ir *ir, ph_colors *colors)
{
    const ph_view *feasible = ph_view_feasible(cx);
    ph_each_block(b, ir)
        if (!ph_has_block(feasible, b))
            ph_color_block(colors, b, "never runs");
    ph_each_edge(e, ir)
        if (!ph_has_edge(feasible, e))
            ph_color_edge(colors, e, "is never taken");
}

PH_PASS(dead_code, .doc = "code that never runs, and results that are never used", .is_local = true,
        .pi = PH_PI_FEASIBLE, .compute = compute, .annotate = annotate, .run = run, .color = color);
