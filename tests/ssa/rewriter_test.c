/* Each edit of the rewriter, by the text of what it derives. That the text means the same is for
 * tests/analyses/random_edits_test.c to show. */
#include "support/fixture.h"
#include "support/test.h"
#include <phial/inference.h>
#include <phial/rewriter.h>

static fixture *f;
static const ph_ir *ir, *derived;
static ph_rewriter *r;

static int close_fixture(void **state)
{
    fixture_close(f);
    return 0;
}

/* Starts to rewrite Test.m. */
static void open_method(const char *source, unsigned pis)
{
    f = fixture_assemble(source);
    ir = fixture_ir(f, "Test.m", pis);
    r = ph_rewriter_new(ir, &f->arena);
}

static const char *text_of(const ph_ir *any)
{
    ph_text text = {&f->arena};
    ph_put_ir(&text, ph_printer_new(any, NULL, &f->arena));
    return strstr(ph_text_chars(&text), "b1:");
}

static const char *finish(void)
{
    ph_error error;
    derived = ph_rewriter_finish(r, &f->arena, &error);
    return derived ? text_of(derived) : ph_format(&f->arena, "failed: %s", error.cause);
}

static ph_value number(int32_t n)
{
    return ph_rewriter_constant(r, ph_int_constant(n));
}

static ph_value first(ph_opcode op)
{
    return find_value(ir, op, 0);
}

static ph_edge edge_of(ph_value branch, ph_edge_kind kind)
{
    return ph_out_edge(ir, ph_block_of(ir, branch), kind);
}

#define ON_INTS(op, ...)                                                                                     \
    ((ph_instruction){op, PH_KIND_INT, {0}, (ph_value[]){__VA_ARGS__}, ph_opcodes[op].operand_count})

#define DIAMOND                                                                                              \
    "static method m (II)I iload 0 ifeq zero 1 goto join zero: 0 join: istore 2 iload 1 iload 2 iadd "       \
    "istore 1 iload 2 ifeq end iinc 1 5 end: iload 1 ireturn"

#define GUARDED                                                                                              \
    "static method m (II)I from: iload 0 iload 1 idiv to: ireturn h: -1 ireturn "                            \
    "try from to h ArithmeticException"

static void no_edit_changes_nothing(void **state)
{
    f = fixture_open("jrt:java.base");
    const char *const names[] = {"java.util.regex.Pattern", "java.util.concurrent.ConcurrentHashMap",
                                 "java.io.ObjectInputStream", "java.lang.ClassLoader"};
    for (size_t i = 0; i < PH_COUNT(names); i++)
        ph_each_method(method, ph_find_class(f->program, names[i])) {
            ir = ph_build_ir(f->workspace, method, &(ph_pi_options){i % 2 ? PH_PI_ALL : 0}, NULL);
            if (!ir)
                continue;
            r = ph_rewriter_new(ir, &f->arena);
            assert_lacks(finish(), "failed: v");
            assert_int_equal(derived->edge_count, ir->edge_count);
            assert_int_equal(derived->value_count - derived->blocks[0].first_phi,
                             ir->value_count - ir->blocks[0].first_phi);
            ph_each_instruction(v, derived) {
                assert_int_equal(derived->origin->derived[derived->origin->values[v]], v);
                assert_int_equal(ph_line_of(derived, v), ph_line_of(ir, derived->origin->values[v]));
            }
        }
}

static void a_value_is_replaced_and_the_original_stays(void **state)
{
    open_method("static method m (I)I 1 2 iadd iload 0 imul ireturn", 0);
    const char *before = text_of(ir);
    ph_replace_value(r, first(PH_IADD), number(3));
    ph_remove_instruction(r, first(PH_IADD));
    assert_string_equal(finish(), "b1:\n  v3 = imul 3, v1\n  return v3\n");
    assert_string_equal(text_of(ir), before);
    assert_ptr_equal(derived->origin->ir, ir);
    assert_int_equal(derived->origin->values[3], first(PH_IMUL));
    assert_int_equal(ph_op(derived, derived->origin->derived[first(PH_IADD)]), PH_INT);
}

static void a_use_without_a_definition_is_refused(void **state)
{
    open_method("static method m (I)I 1 2 iadd iload 0 imul ireturn", 0);
    ph_remove_instruction(r, first(PH_IADD));
    assert_contains(finish(), "which was removed or does not reach it");
    r = ph_rewriter_new(ir, &f->arena);
    ph_replace_value(r, 1, ph_rewriter_constant(r, (ph_constant){PH_NULL}));
    assert_contains(finish(), "failed: ");
}

static void a_removed_edge_takes_its_branch_and_its_phi_operands(void **state)
{
    open_method(DIAMOND, PH_PI_ALL);
    ph_remove_edge(r, edge_of(first(PH_IF), PH_EDGE_TAKEN));
    assert_contains(finish(), "iadd v2, 1\n  if 1 == 0");
    assert_lacks(text_of(derived), "if v1");
}

static void a_switch_without_its_default_takes_a_case_for_one(void **state)
{
    open_method("static method m (I)I iload 0 lookupswitch d 1=a,2=b a: 7 ireturn b: iload 0 ireturn "
                "d: 9 ireturn",
                PH_PI_ALL);
    ph_remove_edge(r, edge_of(first(PH_SWITCH), PH_EDGE_DEFAULT));
    assert_lacks(finish(), "return 9");
    assert_int_not_equal(ph_out_edge(derived, 1, PH_EDGE_DEFAULT), PH_NO_EDGE);
    assert_contains(text_of(derived), "return v1");
}

static void threading_a_clone_places_phis(void **state)
{
    open_method(DIAMOND, 0);
    ph_value second = find_value(ir, PH_IF, 1);
    ph_block join = ph_block_of(ir, second);
    ph_block clone = ph_clone_block(r, join);
    ph_redirect_edge(r, ph_in_edge(ir, join, 0), clone);
    ph_remove_edge(r, ph_edge_of_clone(r, clone, edge_of(second, PH_EDGE_TAKEN)));
    ph_remove_edge(r, edge_of(second, PH_EDGE_NOT_TAKEN));
    assert_contains(finish(), "iadd v2, 1");
    assert_contains(text_of(derived), "iadd v2, 0");
    assert_int_equal(ph_block_of(derived, find_value(derived, PH_PHI, 0)), ph_exit(derived) - 1);
    assert_int_equal(derived->origin->blocks[ph_block_of(derived, find_value(derived, PH_IADD, 0))], join);
}

static void an_inserted_instruction_has_the_handlers_that_it_can_reach(void **state)
{
    open_method(GUARDED, 0);
    ph_value rest = ph_insert_before(r, first(PH_IDIV), ON_INTS(PH_IREM, 1, 2));
    ph_replace_arg(r, first(PH_IDIV), 0, ph_insert_before(r, first(PH_IDIV), ON_INTS(PH_ISUB, 1, rest)));
    assert_lacks(finish(), "failed");
    assert_int_not_equal(ph_next_exception(derived, find_value(derived, PH_IREM, 0), 0), 0);
    assert_int_not_equal(ph_next_exception(derived, find_value(derived, PH_IDIV, 0), 0), 0);

    r = ph_rewriter_new(ir, &f->arena);
    ph_replace_instruction(r, first(PH_IDIV), ON_INTS(PH_ISHR, 1, number(1)));
    assert_lacks(finish(), "return -1");
    assert_contains(text_of(derived), "ishr v1, 1");
}

#define NEGATES_IN_TRY(type)                                                                                 \
    "static method m (I[I)I iload 0 1 iadd from: ineg aload 1 arraylength to: imul ireturn h: -1 ireturn "   \
    "try from to h " type

/* Goes on from the result of the edits so far. */
static void derive_again(void)
{
    assert_lacks(finish(), "failed");
    ir = derived;
    r = ph_rewriter_new(ir, &f->arena);
}

static void an_exception_that_would_miss_its_handler_is_refused(void **state)
{
    open_method(NEGATES_IN_TRY("ArithmeticException"), 0);
    for (int derivations = 0; derivations < 3; derivations++) {
        const ph_opcode places[] = {PH_INEG, PH_ARRAYLENGTH};
        for (size_t i = 0; i < PH_COUNT(places); i++) {
            ph_insert_before(r, first(places[i]), ON_INTS(PH_IDIV, 1, 1));
            const char *message = finish();
            assert_contains(message, "failed: Test.m(I[I)I: the idiv inserted before v");
            assert_contains(message, ph_opcodes[places[i]].name);
            assert_contains(message, "may throw java/lang/ArithmeticException");
            r = ph_rewriter_new(ir, &f->arena);
        }
        derive_again();
    }
    ph_rule_out_exceptions(r, ph_insert_before(r, first(PH_INEG), ON_INTS(PH_IDIV, 1, number(2))),
                           PH_THROWS_ARITHMETIC);
    assert_contains(finish(), "idiv v1, 2");
}

static void an_instruction_with_every_handler_lends_them_for_any_exception(void **state)
{
    open_method(NEGATES_IN_TRY("any"), 0);
    ph_insert_before(r, first(PH_ARRAYLENGTH), ON_INTS(PH_IDIV, 1, 1));
    assert_lacks(finish(), "failed");
    ph_value division = find_value(derived, PH_IDIV, 0);
    assert_int_not_equal(ph_next_exception(derived, division, 0), 0);
}

static void an_exception_that_no_try_catches_leaves_the_method(void **state)
{
    open_method("static method m (I)I iload 0 1 iadd from: ineg to: ireturn h: -1 ireturn try from to h "
                "NullPointerException",
                0);
    assert_int_equal(ph_way_out(ir, 1), PH_NO_EDGE);
    const ph_opcode places[] = {PH_IADD, PH_INEG};
    for (size_t i = 0; i < PH_COUNT(places); i++) {
        r = ph_rewriter_new(ir, &f->arena);
        ph_insert_before(r, first(places[i]), ON_INTS(PH_IDIV, 1, 1));
        assert_lacks(finish(), "failed");
        assert_int_not_equal(ph_way_out(derived, ph_block_of(derived, find_value(derived, PH_IDIV, 0))),
                             PH_NO_EDGE);
    }
}

static void a_removed_edge_to_a_handler_is_missed_by_all_but_a_copy(void **state)
{
    open_method(GUARDED, 0);
    ph_remove_edge(r, edge_of(first(PH_IDIV), PH_EDGE_EXCEPTION));
    derive_again();
    ph_replace_instruction(r, first(PH_IDIV), ON_INTS(PH_IDIV, 1, 2));
    derive_again();
    ph_insert_before(r, first(PH_IDIV), ON_INTS(PH_IDIV, 2, 1));
    assert_contains(finish(), "may throw java/lang/ArithmeticException");
}

static void an_edit_at_no_place_is_refused(void **state)
{
    open_method(DIAMOND, 0);
    ph_replace_arg(r, first(PH_IADD), 2, 1);
    assert_contains(finish(), "(iadd) has no operand 2");
    const ph_value places[] = {0, 1, first(PH_PHI)};
    for (size_t i = 0; i < PH_COUNT(places); i++) {
        r = ph_rewriter_new(ir, &f->arena);
        ph_insert_before(r, places[i], ON_INTS(PH_INEG, 1));
        assert_contains(finish(), "nothing can be inserted before v");
    }
}

static void a_new_phi_and_a_variable_merge_alike(void **state)
{
    open_method("static method m (I)I iload 0 ifeq a iload 0 ineg pop a: 0 ireturn", 0);
    ph_block join = ph_block_of(ir, first(PH_RETURN));
    ph_value phi = ph_insert_phi(r, join, PH_KIND_INT);
    ph_replace_arg(r, phi, 0, 1);
    ph_replace_arg(r, phi, 1, first(PH_INEG));
    ph_replace_arg(r, first(PH_RETURN), 0, phi);
    const char *with_phi = finish();
    assert_contains(with_phi, "phi [b1: v1] [b2: v4]");

    r = ph_rewriter_new(ir, &f->arena);
    ph_value variable = ph_rewriter_variable(r, PH_KIND_INT);
    ph_assign_before(r, first(PH_IF), variable, 1);
    ph_assign_before(r, first(PH_INEG), variable, ph_insert_before(r, first(PH_INEG), ON_INTS(PH_INEG, 1)));
    ph_remove_instruction(r, first(PH_INEG));
    ph_replace_arg(r, first(PH_RETURN), 0, variable);
    assert_string_equal(finish(), with_phi);
}

static void specialising_fixes_constants_and_types(void **state)
{
    open_method("static method m (ILjava/lang/Object;)I aload 1 invokevirtual Object.hashCode ()I iload 0 "
                "iadd ireturn",
                0);
    const ph_type *number_type = ph_find_class(f->program, "java.lang.Number")->type;
    ph_argument arguments[] = {{ph_int_constant(42)}, {.assumed = {number_type}}};
    derived = ph_specialize(ir, arguments, &f->arena, NULL);
    assert_contains(text_of(derived), ", 42\n");
    assert_ptr_equal(ph_type_of(ph_infer_types(f->program, derived, &f->arena), 2), number_type);
}

static ph_value inline_call(ph_value call, const char *callee)
{
    return ph_inline_call(r, call, fixture_ir(f, callee, 0));
}

static void straight_code_is_inlined_into_one_block(void **state)
{
    open_method("static method m (I)I iload 0 invokestatic outer (I)I ineg ireturn "
                "static method outer (I)I iload 0 invokestatic inner (I)B 2 imul ireturn "
                "static method inner (I)B iload 0 1 iadd ireturn",
                0);
    ph_value offset = inline_call(first(PH_INVOKESTATIC), "Test.outer");
    inline_call(offset + find_value(fixture_ir(f, "Test.outer", 0), PH_INVOKESTATIC, 0), "Test.inner");
    assert_string_equal(finish(), "b1:\n  v4 = iadd v1, 1\n  v5 = i2b v4\n  v6 = imul v5, 2\n  v7 = ineg v6\n"
                                  "  return v7\n");
    assert_int_equal(ph_bci(derived, 4), ph_bci(ir, first(PH_INVOKESTATIC)));

    ph_clone_block(r, 1);
    assert_contains(finish(), "its block cannot be cloned");
}

static void an_inlined_callee_tries_its_own_handlers_first(void **state)
{
    open_method("static method m (I)I from: iload 0 invokestatic callee (I)I to: ireturn h: -1 ireturn "
                "try from to h any "
                "static method callee (I)I from: iload 0 invokestatic other (I)I to: ireturn h: -2 ireturn "
                "try from to h java/io/IOException",
                0);
    inline_call(first(PH_INVOKESTATIC), "Test.callee");
    assert_contains(finish(), "phi [");
    ph_value call = find_value(derived, PH_INVOKESTATIC, 0);
    ph_value own = ph_next_exception(derived, call, 0);
    assert_non_null(ph_catch_type(derived, ph_edge_of(derived, own)));
    assert_null(ph_catch_type(derived, ph_edge_of(derived, ph_next_exception(derived, call, own))));
    assert_int_equal(ph_way_out(derived, ph_block_of(derived, call)), PH_NO_EDGE);
}

static void inlined_code_is_within_the_tries_of_both_methods(void **state)
{
    open_method("static method m (I)I from: iload 0 invokestatic callee (I)I to: ireturn h: -1 ireturn "
                "try from to h NullPointerException "
                "static method callee (I)I iload 0 1 iadd from: ineg to: ireturn h: -2 ireturn "
                "try from to h ArithmeticException",
                0);
    inline_call(first(PH_INVOKESTATIC), "Test.callee");
    derive_again();
    ph_insert_before(r, first(PH_IADD), ON_INTS(PH_IDIV, 1, 1));
    assert_lacks(finish(), "failed");
    ph_insert_before(r, first(PH_INEG), ON_INTS(PH_IDIV, 1, 1));
    assert_contains(finish(), "may throw java/lang/ArithmeticException");

    r = ph_rewriter_new(ir, &f->arena);
    ph_insert_before(r, first(PH_IADD),
                     ON_INTS(PH_ARRAYLENGTH, ph_rewriter_constant(r, (ph_constant){PH_NULL})));
    assert_contains(finish(), "may throw java/lang/NullPointerException");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, close_fixture)
    const struct CMUnitTest tests[] = {
        TEST(no_edit_changes_nothing),
        TEST(a_value_is_replaced_and_the_original_stays),
        TEST(a_use_without_a_definition_is_refused),
        TEST(a_removed_edge_takes_its_branch_and_its_phi_operands),
        TEST(a_switch_without_its_default_takes_a_case_for_one),
        TEST(threading_a_clone_places_phis),
        TEST(an_inserted_instruction_has_the_handlers_that_it_can_reach),
        TEST(an_exception_that_would_miss_its_handler_is_refused),
        TEST(an_instruction_with_every_handler_lends_them_for_any_exception),
        TEST(an_exception_that_no_try_catches_leaves_the_method),
        TEST(a_removed_edge_to_a_handler_is_missed_by_all_but_a_copy),
        TEST(an_edit_at_no_place_is_refused),
        TEST(a_new_phi_and_a_variable_merge_alike),
        TEST(specialising_fixes_constants_and_types),
        TEST(straight_code_is_inlined_into_one_block),
        TEST(an_inlined_callee_tries_its_own_handlers_first),
        TEST(inlined_code_is_within_the_tries_of_both_methods),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
