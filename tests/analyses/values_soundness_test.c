/* Every value that the evaluator computes is in its set, and a folded method computes what the JVM does. */
#include "support/jvm_trial.h"
#include "support/test.h"
#include <math.h>
#include <phial/values.h>

static size_t closed_sets, ranges;

/* As far as the text is ASCII, for which a string keeps one byte each. */
static bool has_text(ph_context *cx, const ph_object *string, ph_string text)
{
    ph_program *program = ph_program_of(cx);
    ph_datum bytes;
    if (!ph_object_field(
            string, ph_declared_field(program, ph_find_class(program, "java.lang.String"), "value", NULL),
            &bytes))
        return false;
    bool is_equal = ph_array_length(bytes.object) == text.length;
    for (uint32_t i = 0; i < text.length; i++) {
        if (text.chars[i] & 0x80)
            return true;
        is_equal = is_equal && ph_array_item(bytes.object, i).integer == text.chars[i];
    }
    return is_equal;
}

static bool is_item(ph_context *cx, ph_known item, ph_datum value)
{

    switch (item.kind) {
    case PH_KNOWN_NULL:
    case PH_KNOWN_INT:
    case PH_KNOWN_LONG: return item.as.bits == value.bits;
    case PH_KNOWN_FLOAT: return item.as.bits == value.bits || (isnan(item.as.single) && isnan(value.single));
    case PH_KNOWN_DOUBLE: return item.as.bits == value.bits || (isnan(item.as.real) && isnan(value.real));
    case PH_KNOWN_CLASS: return value.object && ph_mirrored_type(value.object) == item.as.type;
    case PH_KNOWN_OBJECT: return value.object && ph_object_type(value.object) == item.as.object->type;
    case PH_KNOWN_STRING: return value.object && has_text(cx, value.object, *item.as.string);
    default: return true;
    }
}

static bool is_among_others(const ph_possible *set, ph_datum value)
{
    if (set->kind == PH_KIND_INT || set->kind == PH_KIND_LONG)
        return set->low <= value.integer && value.integer <= set->high;
    return set->kind != PH_KIND_REFERENCE || value.object || set->may_be_null;
}

static void on_value(void *user, const ph_ir *ir, ph_value v, const ph_datum *values)
{

    if (ph_kind_of(ir, v) == PH_KIND_VOID)
        return;
    ph_context *cx = ph_context_for(user, ir->method, NULL);
    const ph_possible *set = ph_possible_of(ph_need_values(cx), v);
    bool is_in = set->is_open && is_among_others(set, values[v]);
    ph_each(item, set)
        is_in = is_in || is_item(cx, *item, values[v]);
    if (!is_in)
        fail_msg("%s, v%u: %lld is not in its set", ph_method_name(ph_arena_of(cx), ir->method), v,
                 (long long)values[v].integer);
    closed_sets += !set->is_open;
    ranges += set->is_open && set->kind == PH_KIND_INT && set->low > INT32_MIN;
}

static void on_edge(void *user, const ph_ir *ir, ph_edge e, const ph_datum *values)
{
    ph_context *cx = ph_context_for(user, ir->method, NULL);
    if (!ph_may_take(ph_need_values(cx), e))
        fail_msg("%s: the edge from b%u to b%u was taken", ph_method_name(ph_arena_of(cx), ir->method),
                 ir->edges[e].from, ir->edges[e].to);
}

static void check_with(const jvm_trial *trial, const char *assignment, unsigned pi)
{
    const ph_pass *fold = &ph_fold_pass;
    ph_setting setting;
    assert_true(ph_parse_setting(&ph_values_pass, assignment, &setting, NULL));
    ph_run_options options = {.settings = &setting, .setting_count = 1, .pi = pi};
    check_trial_in_run(trial, options, &(ph_observer){NULL, on_value, on_edge});
    options.derivations = &fold;
    options.derivation_count = 1;
    check_trial_in_run(trial, options, NULL);
}

static void check_all(jvm_trial *trial)
{
    check_with(trial, "level=flow", 0);
    check_with(trial, "level=path", 0);
    check_with(trial, "level=program", 0);
    check_with(trial, "policy=values", PH_PI_ALL);
    check_with(trial, "paths=2", 0);
    check_with(trial, "size=2", 0);
    close_trial(trial);
}

static void values_hold_in_random_programs(void **state)
{
    check_all(trial_of_random_programs(5000, 100));
    print_message("tested %zu values of closed sets and %zu of ranges\n", closed_sets, ranges);
    assert_true(closed_sets && ranges);
}

static void values_hold_in_awkward_shapes(void **state)
{
    check_all(trial_of_shapes());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_hold_in_random_programs),
        cmocka_unit_test(values_hold_in_awkward_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
