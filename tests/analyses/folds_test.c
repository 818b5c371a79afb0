/* The cases and traps of tests/fixtures/folds, at every level, against what the JVM loads. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"
#include <phial/reflection.h>
#include <phial/runner.h>
#include <strings.h>

typedef struct trial {
    const char *truth; /* a line `Case TAB name` for each load, after a line end */
    uint32_t cases, faults;
} trial;

/* The level that a case's name says must resolve it; past all for a trap. */
static uint32_t lowest_level(const char *name)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    uint32_t i = 0;
    while (i < levels.count && strncasecmp(name, levels.items[i].name, strlen(levels.items[i].name)) != 0)
        i++;
    return i;
}

static bool lists(const ph_reflective_call *call, ph_string name)
{
    ph_each(tuple, &call->values) {
        if (tuple->items[0].kind == PH_KNOWN_STRING && ph_string_equals(*tuple->items[0].as.string, name))
            return true;
    }
    return false;
}

static const char *fault_of(ph_context *cx, const char *name, uint32_t level, const ph_reflective_call *call)
{
    const char *row = ph_format(ph_arena_of(cx), "\n%s\t", name);
    const char *truth = ((trial *)ph_user(cx))->truth;
    ph_dictionary loaded = {0};
    for (const char *at = strstr(truth, row); at; at = strstr(at, row)) {
        at += strlen(row);
        ph_string class_name = {at, strcspn(at, "\n")};
        *ph_dictionary_slot(ph_arena_of(cx), &loaded, class_name) = (void *)at;
        if (!call->reason.cause && !lists(call, class_name))
            return "is wrong";
    }
    if (!loaded.map.count)
        return "loads nothing";
    if (level == 0 && lowest_level(name) > 0 && call->status == PH_CALL_RESOLVED)
        return "is folded, though the strict rules forbid it";
    bool is_exact = call->status == PH_CALL_RESOLVED && call->values.count == loaded.map.count;
    return lowest_level(name) <= level && !is_exact ? "is missed" : NULL;
}

static void judge(ph_context *cx, const ph_ir *ir)
{
    trial *t = ph_user(cx);
    const char *nested = strchr(ir->method->owner->type->name, '$') + 1;
    const char *name = ph_copy_string(ph_arena_of(cx), (ph_string){nested, strcspn(nested, "$")});
    ph_reflection_levels levels = ph_all_reflection_levels();
    for (uint32_t level = 0; level < levels.count; level++) {
        const ph_reflective_calls *calls = ph_need(cx, levels.items[level].pass);
        ph_each(call, calls) {
            if (call->via.count || strcmp(call->api->name, "forName") != 0)
                continue;
            const char *fault = fault_of(cx, name, level, call);
            if (fault)
                print_error("%s %s at level %s\n", name, fault, levels.items[level].name);
            t->faults += fault != NULL;
            t->cases += level == 0;
        }
    }
}

static void check_cases(const char *outer, uint32_t least)
{
    fixture *f = fixture_java("folds");
    command_result jvm =
        run_program(&f->arena, "java", "-XX:AutoBoxCacheMax=2000", "-cp",
                    (FIXTURE_CLASSES("folds") ":" FIXTURE_CLASSES("folds_truth")), "FoldsTruth", outer);
    assert_string_equal(jvm.err, "");
    const ph_pass *pass = &(ph_pass){"judge", .run = judge};
    const char *glob = ph_format(&f->arena, "%s$*", outer);
    /* No answer may depend on the pis. */
    for (unsigned pi = 0; pi <= PH_PI_ALL; pi += PH_PI_ALL) {
        trial t = {ph_format(&f->arena, "\n%s", jvm.out)};
        ph_run_options options = {&pass, 1, .methods = {&glob, 1}, .pi = pi, .threads = 1, .user = &t};
        assert_int_equal(ph_run(f->program, &options).failed, 0);
        assert_int_equal(t.faults, 0);
        assert_true(t.cases >= least);
    }
    fixture_close(f);
}

static void the_basic_cases_fold(void **state)
{
    check_cases("Folds", 28);
}

static void cases_within_a_method_fold(void **state)
{
    check_cases("LocalFolds", 60);
}

static void cases_across_methods_fold(void **state)
{
    check_cases("ProgramFolds", 50);
}

static void pure_calls_and_local_objects_fold(void **state)
{
    check_cases("ObjectFolds", 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_basic_cases_fold),
        cmocka_unit_test(cases_within_a_method_fold),
        cmocka_unit_test(cases_across_methods_fold),
        cmocka_unit_test(pure_calls_and_local_objects_fold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
