/* --derive direct, on the cases of fixtures/direct. The JVM runs them with and without their reflection. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

static fixture *original;
static const char *truth;

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

/* After 15 calls, JDK 17 would change to a second implementation, which wraps more errors. */
static const char *run_cases(const char *class_path)
{
    return output_of(run_program(&original->arena, "java", "-Xint", "-XX:+UseSerialGC",
                                 "-Dsun.reflect.inflationThreshold=1000", "-cp", class_path, "Direct"));
}

static const char *rewritten(const char *input, const char *derivations, const char *pis, const char *name)
{
    const char *jar = ph_format(&original->arena, "%s/%s.jar", original->folder, name);
    command_result result = run_phial(&original->arena, "rewrite", "--derive", derivations, "--pi", pis,
                                      "--set", "values.level=program", "-o", jar, input);
    output_of(result);
    assert_lacks(result.err, "old code");
    return jar;
}

static int run_original(void **state)
{
    original = fixture_java("direct");
    truth = run_cases(original->input);
    return 0;
}

static int close_original(void **state)
{
    fixture_close(original);
    return 0;
}

static bool reflects(const ph_ir *ir)
{
    ph_each_instruction(v, ir) {
        const ph_method_ref *callee = ph_callee(ir, v);
        if (callee && ph_is_listed(callee->owner->name,
                                   PH_ONE_OF("java/lang/Class", "java/lang/reflect/Method",
                                             "java/lang/reflect/Constructor", "java/lang/reflect/Field")))
            return true;
    }
    return false;
}

static void each_rule_keeps_results_exceptions_and_initialization(void **state)
{
    assert_contains(truth, "directStatic 0: throws java.lang.IllegalArgumentException; Late\n");
    assert_contains(truth,
                    "directStaticThatFailsToInitialize 0: throws java.lang.ExceptionInInitializerError");
    assert_contains(truth, "directConstructor 3: throws java.lang.reflect.InvocationTargetException of");
    assert_contains(truth, "keptClosedField 0: throws java.lang.IllegalAccessException");
    const char *jar = rewritten(original->input, "direct", "none", "direct");
    assert_string_equal(run_cases(jar), truth);

    fixture *f = fixture_open(jar);
    ph_each_method(method, ph_find_class(f->program, "Direct"))
        if (ph_is_listed(method->name, PH_ONE_OF("direct*", "kept*")) &&
            reflects(ph_build_ir(f->workspace, method, NULL, NULL)) != (method->name[0] == 'k'))
            fail_msg("%s is not what its name says", method->name);
    fixture_close(f);
}

static void it_combines_with_other_derivations_and_with_itself(void **state)
{
    const char *once = rewritten(original->input, "fold,direct,fold", "all", "once");
    assert_string_equal(run_cases(rewritten(once, "direct", "none", "twice")), truth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_keeps_results_exceptions_and_initialization),
        cmocka_unit_test(it_combines_with_other_derivations_and_with_itself),
    };
    return cmocka_run_group_tests(tests, run_original, close_original);
}
