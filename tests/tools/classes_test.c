#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#define classes(...) run_phial(&f->arena, "classes", f->input, __VA_ARGS__).out

static fixture *f;

static const char source[] = "class A extends B  field zone Ljava/time/ZoneId;  static method m ()V new "
                             "java/util/Timer new a/Gone return\n"
                             "class B implements Runnable  field back LA;  field lost La/Gone;";

static void what_a_level_refers_to_is_raised_to_the_one_below(void **state)
{
    const char *all = classes("--level", "bodies");
    assert_contains(all, "bodies     A  /");
    assert_contains(all, "signatures java.util.Timer  ");
    assert_contains(all, "hierarchy  java.util.TimerTask  ");
    const char *signatures = classes("--level", "signatures");
    assert_contains(signatures, "hierarchy  java.time.ZoneId");
    assert_lacks(signatures, "Timer");
    assert_lacks(classes("--level", "hierarchy"), "ZoneId");
    assert_contains(classes("--resolve-all"), "signatures java.util.TimerThread");
    assert_contains(classes("--build-all", "--summary", "--format=jsonl"),
                    "\"bodies\":2,\"methods_built\":1,\"bytes\":");
}

static void a_phantom_comes_with_who_needs_it(void **state)
{
    assert_string_equal(classes("--phantoms"), "phantom    a.Gone  needed by A, B\n");
    assert_string_equal(classes("--phantoms", "--format=jsonl"),
                        "{\"class\":\"a.Gone\",\"level\":\"phantom\",\"needed_by\":[\"A\",\"B\"]}\n");
}

static void subtypes_and_duplicates_cover_the_whole_class_path(void **state)
{
    const char *subtypes = classes("--subtypes", "java.lang.Runnable");
    assert_contains(subtypes, " A  ");
    assert_contains(subtypes, " java.lang.Thread  ");
    assert_lacks(subtypes, " java.lang.String  ");
    fixture *other = fixture_assemble("class B");
    assert_contains(classes("--duplicates", other->input),
                    ph_format(&f->arena, "B  %s/0.class is hidden by %s/", other->input, f->input));
    fixture_close(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_level_refers_to_is_raised_to_the_one_below),
        cmocka_unit_test(a_phantom_comes_with_who_needs_it),
        cmocka_unit_test(subtypes_and_duplicates_cover_the_whole_class_path),
    };
    f = fixture_assemble(source);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
