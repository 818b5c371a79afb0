/* What the built-in passes claim holds of every value that the evaluator computes, in the random programs and
 * in the JDK code that they call. */
#include "support/jvm_trial.h"
#include "support/test.h"
#include <phial/arithmetic.h>
#include <phial/constants.h>
#include <phial/feasible.h>

/* How often a claim that says something was put to the test. */
static struct {
    size_t constants, nullness, intervals, bounds, exceptions;
} tested;

#define REQUIRE(ir, v, claim) ((claim) ? (void)0 : fail_at(ir, v, #claim))

static void fail_at(const ph_ir *ir, ph_value v, const char *claim)
{
    fail_msg("%s.%s, v%u: %s", ir->method->owner->type->name, ir->method->name, v, claim);
}

static bool is_nan(ph_kind kind, ph_detail number)
{
    return (kind == PH_KIND_FLOAT && isnan(number.single)) || (kind == PH_KIND_DOUBLE && isnan(number.real));
}

static bool matches(ph_constant constant, ph_datum value)
{
    ph_kind kind = ph_constant_kind(constant);
    switch (constant.op) {
    case PH_STRING: return value.object && ph_type_is(ph_object_type(value.object), "java/lang/String");
    case PH_CLASS: return value.object && ph_mirrored_type(value.object) == constant.as.type;
    default:
        return constant.as.bits == value.bits || (is_nan(kind, constant.as) && is_nan(kind, value.number));
    }
}

static void check_value(ph_context *cx, const ph_ir *ir, ph_value v, ph_datum value)
{
    ph_kind kind = ph_kind_of(ir, v);
    ph_constant constant = ph_constant_value(ph_need_constants(cx), v);
    REQUIRE(ir, v, ph_fact_of(ph_need_constants(cx), v) && ph_fact_of(ph_need_feasible(cx), v));
    REQUIRE(ir, v, constant.op == PH_NONE || matches(constant, value));
    tested.constants += constant.op != PH_NONE;

    ph_interval interval = ph_interval_of(ph_need_intervals(cx), v);
    if (kind == PH_KIND_REFERENCE) {
        ph_fact nullness = ph_fact_of(ph_need_nullness(cx), v);
        REQUIRE(ir, v, nullness & (value.object ? PH_MAY_BE_OBJECT : PH_MAY_BE_NULL));
        tested.nullness += nullness != (PH_MAY_BE_OBJECT | PH_MAY_BE_NULL);
    }
    if (kind == PH_KIND_INT || kind == PH_KIND_LONG || (kind == PH_KIND_REFERENCE && value.object)) {
        int64_t number = kind == PH_KIND_REFERENCE ? ph_array_length(value.object) : value.integer;
        REQUIRE(ir, v, interval.low <= number && number <= interval.high);
        tested.intervals += interval.low > INT32_MIN && interval.high < INT32_MAX;
    }
}

/* An instruction that fails may show no value and no edge, so this looks at it beforehand. */
static void check_next(ph_context *cx, const ph_ir *ir, ph_value v, const ph_datum *values)
{
    uint32_t disproved =
        ph_disproved_by_nullness(ph_need_nullness(cx), v) | ph_disproved_by_ranges(ph_need_ranges(cx), v);
    REQUIRE(ir, v, ph_reached(ph_need_feasible(cx), v));
    if (!disproved || ph_needs_resolving(ph_op(ir, ph_arg(ir, v, 0))))
        return;
    ph_datum first = values[ph_arg(ir, v, 0)];
    ph_datum second = values[ph_arg(ir, v, ph_arg_count(ir, v) > 1)];
    REQUIRE(ir, v, !(disproved & PH_THROWS_NULL_POINTER) || first.object);
    REQUIRE(ir, v, !(disproved & PH_THROWS_ARITHMETIC) || second.integer);
    REQUIRE(ir, v, !(disproved & PH_THROWS_NEGATIVE_SIZE) || (first.integer >= 0 && second.integer >= 0));
    if (disproved & PH_THROWS_OUT_OF_BOUNDS && first.object) {
        REQUIRE(ir, v, second.bits < ph_array_length(first.object));
        tested.bounds++;
    }
}

static void check_entering(ph_context *cx, const ph_ir *ir, ph_block b, const ph_datum *values)
{
    if (ir->blocks[b].first_phi == ir->blocks[b].first_instruction && ph_last_instruction(ir, b))
        check_next(cx, ir, ir->blocks[b].first_instruction, values);
}

static void on_value(void *user, const ph_ir *ir, ph_value v, const ph_datum *values)
{
    ph_context *cx = ph_context_for(user, ir->method, NULL);
    check_value(cx, ir, v, values[v]);
    ph_edge e = ph_edge_of(ir, v);
    if (e != PH_NO_EDGE && v + 1 == ph_edge_values_end(ir, e))
        check_entering(cx, ir, ir->edges[e].to, values);
    else if (ph_definition(ir, v) && v + 1 >= ir->blocks[ph_block_of(ir, v)].first_instruction &&
             v < ph_last_instruction(ir, ph_block_of(ir, v)))
        check_next(cx, ir, v + 1, values);
}

static void on_edge(void *user, const ph_ir *ir, ph_edge e, const ph_datum *values)
{
    ph_context *cx = ph_context_for(user, ir->method, NULL);
    ph_value last = ph_last_instruction(ir, ir->edges[e].from);
    REQUIRE(ir, last, ph_edge_reached(ph_need_feasible(cx), e) && ph_edge_reached(ph_need_constants(cx), e));
    tested.exceptions += ph_is_exceptional(ir, e);
    if (ph_first_on_edge(ir, e) == ph_edge_values_end(ir, e))
        check_entering(cx, ir, ir->edges[e].to, values);
}

static void check_claims(jvm_trial *trial)
{
    const unsigned pis[] = {0, PH_PI_FEASIBLE, PH_PI_ALL};
    for (size_t i = 0; i < PH_COUNT(pis); i++)
        check_trial_in_run(trial, (ph_run_options){.pi = pis[i]}, &(ph_observer){NULL, on_value, on_edge});
    close_trial(trial);
}

static void facts_hold_in_random_programs(void **state)
{
    check_claims(trial_of_random_programs(1000, 150));
    print_message(
        "tested %zu constants, %zu nullness facts, %zu intervals, %zu bounds, %zu exceptional edges\n",
        tested.constants, tested.nullness, tested.intervals, tested.bounds, tested.exceptions);
    assert_true(tested.constants && tested.nullness && tested.intervals && tested.bounds &&
                tested.exceptions);
}

static void facts_hold_in_awkward_shapes(void **state)
{
    check_claims(trial_of_shapes());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_hold_in_random_programs),
        cmocka_unit_test(facts_hold_in_awkward_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
