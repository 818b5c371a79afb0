#include "support/fixture.h"
#include "support/test.h"

#include <phial/dominators.h>
#include <phial/source.h>
#include <phial/uses.h>

static fixture *f;

static void a_method_prints_as_documented(void **state)
{
    assert_string_equal(fixture_text(f, "Samples.len", PH_PI_NULL),
                        "method static Samples.len(Ljava/lang/String;)I\n"
                        "  v1 = parameter                                         ; s\n"
                        "b1:\n"
                        "  if v1 == null -> b5, b2                                ; line 8\n"
                        "    to b2: v6 = pi v1 != null                            ; s\n"
                        "b2:\n"
                        "  v7 = invokevirtual java.lang.String.length()I v6       ; line 10, n\n"
                        "    -> b3, catch java.lang.RuntimeException b4, exit\n"
                        "    to b4: v8 = catch                                    ; e\n"
                        "b3:\n"
                        "    -> b5\n"
                        "b4:\n"
                        "    -> b5\n"
                        "b5:\n"
                        "  v9 = phi [b1: 0] [b3: v7] [b4: -1]                     ; n\n"
                        "  return v9                                              ; line 15\n");
}

static void parameters_come_first_and_a_long_takes_one_number(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.wide", 0);
    assert_int_equal(ph_parameter_count(ir), 4);
    assert_int_equal(ph_op(ir, 1), PH_THIS);
    assert_int_equal(ph_kind_of(ir, 3), PH_KIND_DOUBLE);
    assert_contains(fixture_text(f, "Samples.wide", 0), "v5 = i2l v4");
}

static void constants_and_parameters_have_no_definition(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    ph_value phi = find_value(ir, PH_PHI, 0);
    int64_t number;
    assert_true(ph_as_integer(ir, ph_arg(ir, phi, 2), &number));
    assert_int_equal(number, -1);
    assert_false(ph_is_constant(ir, phi));
    assert_non_null(ph_definition(ir, phi));
    assert_null(ph_definition(ir, 1));
    ph_each_constant(v, ir) {
        assert_null(ph_definition(ir, v));
        assert_int_equal(ph_block_of(ir, v), PH_NO_BLOCK);
    }
}

static void there_is_no_operand_past_the_last(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", PH_PI_NULL);
    PH_EACH_BETWEEN(v, 0, ir->value_count) {
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            assert_int_not_equal(ph_arg(ir, v, i), 0);
        assert_int_equal(ph_arg(ir, v, ph_arg_count(ir, v)), 0);
        assert_int_equal(ph_arg(ir, v, UINT32_MAX), 0);
    }
    ph_each_block(b, ir)
        assert_int_equal(ph_in_edge(ir, b, ph_in_count(ir, b)), PH_NO_EDGE);

    ph_value phi = find_value(ir, PH_PHI, 0);
    const ph_view *view = ph_view_all(ir, &f->arena);
    assert_true(ph_has_arg(view, phi, 2));
    assert_false(ph_has_arg(view, phi, 3));
    assert_false(ph_dominates_use(ph_compute_dominators(view, &f->arena), 1, phi, 3));
}

static void a_phi_has_operands_only_for_the_edges_into_its_block(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    ph_value phi = find_value(ir, PH_PHI, 0);
    ph_each_edge(e, ir) {
        assert_int_equal(ph_phi_arg(ir, phi, e) != 0, ir->edges[e].to == ph_block_of(ir, phi));
        assert_int_equal(ph_phi_arg(ir, find_value(ir, PH_RETURN, 0), e), 0);
    }
    assert_int_equal(ph_phi_arg(ir, phi, PH_NO_EDGE), 0);
}

static void a_detail_is_not_read_as_one_of_another_sort(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    ph_value call = find_value(ir, PH_INVOKEVIRTUAL, 0);
    assert_int_equal(ph_cause(ir, call), 0);
    assert_int_equal(ph_relation(ir, call), 0);
    ph_each_edge(e, ir)
        assert_int_equal(ph_case_key(ir, e), 0);
    ph_each_block(b, ir)
        assert_int_equal(ph_switch_edge(ir, b, 0), PH_NO_EDGE);

    ir = fixture_ir(f, "Samples.choose", 0);
    ph_each_edge(e, ir)
        assert_null(ph_catch_type(ir, e));
    assert_null(ph_catch_type(ir, PH_NO_EDGE));
}

static void uses_are_listed_in_order(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    ph_uses uses = ph_compute_uses(ir, &f->arena);
    ph_text users = {&f->arena};
    ph_each_use(user, &uses, 1)
        ph_put_format(&users, "%s ", ph_opcodes[ph_op(ir, user)].name);
    assert_string_equal(ph_text_chars(&users), "if invokevirtual ");
    assert_int_equal(ph_use_count(&uses, find_value(ir, PH_CATCH, 0)), 0);
}

static void branches_can_be_navigated(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    assert_int_equal(ir->edges[ph_out_edge(ir, 1, PH_EDGE_TAKEN)].to, 5);
    assert_int_equal(ir->edges[ph_out_edge(ir, 1, PH_EDGE_NOT_TAKEN)].to, 2);
    assert_int_equal(ph_out_edge(ir, 1, PH_EDGE_CASE), PH_NO_EDGE);
    assert_int_equal(ir->edges[ph_edge_between(ir, 4, 5)].position, 2);

    ir = fixture_ir(f, "Samples.choose", 0);
    for (int key = -1; key < 9; key++) {
        const ph_edge_record *edge = &ir->edges[ph_switch_edge(ir, 1, key)];
        assert_int_equal(edge->to, key == 1 || key == 2 ? 2 : key == 7 ? 3 : 4);
        assert_true(edge->kind == PH_EDGE_DEFAULT || ph_case_key(ir, ph_switch_edge(ir, 1, key)) == key);
    }
}

static void a_call_knows_its_exception_values(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.caught", 0);
    ph_value call = find_value(ir, PH_INVOKEVIRTUAL, 0);
    ph_value first = ph_next_exception(ir, call, 0);
    ph_value second = ph_next_exception(ir, call, first);
    assert_true(ph_type_is(ph_catch_type(ir, ph_edge_of(ir, first)), "java/io/IOException"));
    assert_int_equal(ph_exception_on(ir, ph_edge_of(ir, second)), second);
    assert_int_equal(ph_cause(ir, second), call);
    assert_int_equal(ph_next_exception(ir, call, second), 0);
}

static const char *names_of(ph_variables variables)
{
    ph_text text = {&f->arena};
    ph_each(variable, &variables)
        ph_put_format(&text, "%.*s ", (*variable)->name_length, (*variable)->name);
    return ph_text_chars(&text);
}

static void names_depend_on_the_place(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.rename", 0);
    const ph_names *names = ph_compute_names(ir, &f->arena);
    ph_value early = find_value(ir, PH_INVOKESTATIC, 0);
    ph_value late = find_value(ir, PH_INVOKESTATIC, 1);
    assert_string_equal(names_of(ph_variables_of(names, 1)), "x copy ");
    assert_string_equal(names_of(ph_variables_at(names, 1, early, &f->arena)), "x copy ");
    assert_string_equal(names_of(ph_variables_at(names, 1, late, &f->arena)), "x ");

    ph_string copy = ph_string_of("copy");
    ph_value five = find_value(ir, PH_INT, 0);
    assert_int_equal(ph_variable_before(ir, copy, early), 1);
    assert_int_equal(ph_variable_before(ir, copy, late), five);
    assert_int_equal(ph_next_named(names, copy, 0), 1);
    assert_int_equal(ph_next_named(names, copy, 1), five);
    assert_int_equal(ph_next_named(names, copy, five), 0);
}

static void lines_and_indices_map_both_ways(void **state)
{
    const ph_ir *ir = fixture_ir(f, "Samples.len", 0);
    ph_value call = find_value(ir, PH_INVOKEVIRTUAL, 0);
    assert_int_equal(ph_line_of(ir, call), 10);
    assert_int_equal(ph_next_at_line(ir, 10, 0), call);
    assert_int_equal(ph_bci(ir, call), 7);
    assert_int_equal(ph_next_at_bci(ir, 7, 0), call);
    assert_int_equal(ph_next_at_line(ir, 7, 0), 0);
    assert_int_equal(ph_line_of(ir, 1), 0);
}

static void a_call_site_shows_what_it_does(void **state)
{
    assert_contains(fixture_text(f, "Samples.lambda", 0),
                    "invokedynamic lambda java.util.function.Supplier.get = "
                    "Samples.lambda$lambda$0(Ljava/lang/String;)Ljava/lang/String; v1");
    assert_contains(fixture_text(f, "Samples.lambda$lambda$0", 0),
                    "invokedynamic concat \"Hello, \" + v1 + \"\\u0001");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_method_prints_as_documented),
        cmocka_unit_test(parameters_come_first_and_a_long_takes_one_number),
        cmocka_unit_test(constants_and_parameters_have_no_definition),
        cmocka_unit_test(there_is_no_operand_past_the_last),
        cmocka_unit_test(a_phi_has_operands_only_for_the_edges_into_its_block),
        cmocka_unit_test(a_detail_is_not_read_as_one_of_another_sort),
        cmocka_unit_test(uses_are_listed_in_order),
        cmocka_unit_test(branches_can_be_navigated),
        cmocka_unit_test(a_call_knows_its_exception_values),
        cmocka_unit_test(names_depend_on_the_place),
        cmocka_unit_test(lines_and_indices_map_both_ways),
        cmocka_unit_test(a_call_site_shows_what_it_does),
    };
    f = fixture_java("ir");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
