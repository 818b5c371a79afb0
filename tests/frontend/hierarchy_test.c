#include "support/fixture.h"
#include "support/test.h"

#include <phial/hierarchy.h>

static fixture *f;

static const char source[] =
    "interface I  interface J implements I  interface K  interface L\n"
    "class A implements I  class B extends A implements J implements K  class C extends A implements K "
    "implements J\n"
    "final class D implements K implements L  class E implements L implements K\n"
    "class Orphan extends a/Gone implements I  class Sibling extends a/Gone  class Partly implements a/Lost\n"
    "class X extends Y  class Y extends X  class Below extends X implements I\n"
    "class Future version 99  field n I  static method m ()V return\n";

static const ph_type *type(const char *name)
{
    return ph_type_named(ph_program_universe(f->program), ph_string_of(name));
}

static void subtyping_is_unknown_only_where_a_missing_class_could_decide(void **state)
{
    static const struct {
        const char *sub, *super;
        ph_answer answer;
    } cases[] = {
        {"B", "A", PH_YES},
        {"B", "I", PH_YES},
        {"A", "B", PH_NO},
        {"A", "J", PH_NO},
        {"J", "java/lang/Object", PH_YES},
        {"[[LB;", "[[LI;", PH_YES},
        {"[[I", "[Ljava/lang/Cloneable;", PH_YES},
        {"[I", "[Ljava/lang/Object;", PH_NO},
        {"[I", "[J", PH_NO},
        {"Orphan", "I", PH_YES},
        {"Orphan", "a/Gone", PH_YES},
        {"Orphan", "A", PH_UNKNOWN},
        {"Orphan", "K", PH_UNKNOWN},
        {"Orphan", "D", PH_NO},
        {"A", "a/Gone", PH_NO},
        {"Partly", "A", PH_NO},
        {"Partly", "K", PH_UNKNOWN},
        {"Below", "I", PH_YES},
        {"Below", "X", PH_UNKNOWN},
        {"X", "Y", PH_UNKNOWN},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        if (ph_is_subtype(f->program, type(cases[i].sub), type(cases[i].super)) != cases[i].answer)
            fail_msg("%s below %s", cases[i].sub, cases[i].super);
}

static void joins_keep_every_shared_supertype(void **state)
{
    static const char *const cases[][3] = {
        {"B", "C", "A & J & K"},
        {"B", "A", "A"},
        {"D", "E", "K & L"},
        {"B", "D", "K"},
        {"J", "A", "I"},
        {"A", "D", "java.lang.Object"},
        {"[LD;", "[LE;", "(K & L)[]"},
        {"[[I", "[[J", "java.lang.Object[]"},
        {"[I", "[J", "java.lang.Object"},
        {"[I", "java/io/Serializable", "java.io.Serializable"},
        {"[I", "java/lang/String", "java.io.Serializable"},
        {"[[I", "[Ljava/util/Date;", "(java.io.Serializable & java.lang.Cloneable)[]"},
        {"[I", "A", "java.lang.Object"},
        {"Orphan", "Sibling", "a.Gone"},
        {"Orphan", "A", "I"},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        const ph_type *join = ph_join(f->program, type(cases[i][0]), type(cases[i][1]));
        assert_string_equal(ph_type_name(&f->arena, join), cases[i][2]);
        assert_ptr_equal(ph_join(f->program, type(cases[i][1]), type(cases[i][0])), join);
        assert_int_equal(ph_is_subtype(f->program, type(cases[i][0]), join), PH_YES);
    }
}

static void meets_intersect(void **state)
{
    const ph_type *both = ph_meet(f->program, type("K"), type("A"));
    assert_string_equal(ph_type_name(&f->arena, both), "A & K");
    assert_string_equal(ph_type_name(&f->arena, ph_meet(f->program, both, type("J"))), "A & J & K");
    assert_ptr_equal(ph_meet(f->program, both, type("B")), type("B"));
    assert_ptr_equal(ph_meet(f->program, type("B"), type("I")), type("B"));
    assert_ptr_equal(ph_meet(f->program, type("A"), type("E")), type("E"));
}

static void members_load_only_with_their_level(void **state)
{
    const ph_class *future = ph_load(f->program, type("Future"), PH_HIERARCHY);
    assert_int_equal(future->method_count, 0);
    assert_ptr_equal(ph_load(f->program, type("Future"), PH_SIGNATURES), future);
    assert_int_equal(future->method_count, 1);
    assert_non_null(ph_declared_field(f->program, future, "n", NULL));
    assert_int_equal(future->superclass->method_count, 0);
}

static void each_kind_of_gap_is_one_warning(void **state)
{
    const char *const classes[] = {"Orphan", "Partly", "Below", "Future"};
    for (size_t i = 0; i < PH_COUNT(classes); i++)
        assert_false(ph_load(f->program, type(classes[i]), PH_HIERARCHY)->is_phantom);
    assert_true(ph_load(f->program, type("a/Gone"), PH_SIGNATURES)->is_phantom);
    assert_null(ph_find_class(f->program, "a.OnlyAskedFor"));
    ph_warn_of_gaps(f->program);
    const char *messages = ph_text_chars(&f->messages);
    assert_contains(messages, "warning: a.Gone and 1 other class are missing");
    assert_contains(messages, "warning: Below and 2 other classes are in or below a cycle");
    assert_contains(messages, "warning: Future is of a class file version (99) newer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subtyping_is_unknown_only_where_a_missing_class_could_decide),
        cmocka_unit_test(joins_keep_every_shared_supertype),
        cmocka_unit_test(meets_intersect),
        cmocka_unit_test(members_load_only_with_their_level),
        cmocka_unit_test(each_kind_of_gap_is_one_warning),
    };
    f = fixture_assemble(source);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
