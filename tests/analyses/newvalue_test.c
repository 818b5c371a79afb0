/* newvalue: what is fused and what is not, what it buys, and that every form runs as the JVM runs the class.
 */
#include "support/command.h"
#include "support/jvm_trial.h"
#include "support/passes.h"
#include "support/test.h"
#include <phial/newvalue.h>
#include <phial/values.h>

static fixture *f;

static int open_fixture(void **state)
{
    f = fixture_java("newvalue");
    return 0;
}

static int close_fixture(void **state)
{
    fixture_close(f);
    return 0;
}

static const char *derived_from(const char *input, const char *method, const char *derivations)
{
    command_result result =
        run_phial(&f->arena, "ir", "--types", "--pi", "null", "--derive", derivations, "-m", method, input);
    assert_int_equal(result.status, 0);
    return result.out;
}

static const char *derived(const char *method, const char *derivations)
{
    return derived_from(f->input, ph_format(&f->arena, "Values%s", method), derivations);
}

static unsigned count_of(const char *text, const char *part)
{
    unsigned count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

/* ---- Fusing and lowering ---- */

static void a_record_is_fused_and_lowered(void **state)
{
    const char *fused = derived("$Vec3.scale", "newvalue");
    assert_contains(fused, ": Values$Vec3 exact = newvalue Values$Vec3 x: v");
    assert_lacks(fused, "<init>");
    assert_lacks(fused, "b2");
    const char *lowered = derived("$Vec3.scale", "newvalue,lower");
    assert_contains(lowered, ": Values$Vec3 exact = allocate Values$Vec3");
    assert_int_equal(count_of(lowered, "putfield"), 3);
    assert_contains(strstr(lowered, "putfield Values$Vec3.z"), "fence");
    assert_contains(run_phial(&f->arena, "dot", "--derive", "newvalue", "-m", "*.scale", f->input).out,
                    "newvalue");
    assert_contains(
        run_phial(&f->arena, "stats", "--derive", "newvalue", "--format", "jsonl", "-m", "*.scale", f->input)
            .out,
        "\"newvalues\":1}");
}

static void effects_stay_in_their_order(void **state)
{
    const char *const parts[] = {"initialize Values$Derived",
                                 "note(I)I 3",
                                 "note(I)I 4",
                                 "note(I)I 5",
                                 "Values$Point x: ",
                                 "note(I)I 7",
                                 "Values$Derived first: "};
    const char *text = derived(".inOrder", "newvalue");
    for (size_t i = 0; i < PH_COUNT(parts); i++) {
        assert_contains(text, parts[i]);
        text = strstr(text, parts[i]);
    }
    assert_contains(derived(".nested", "newvalue"), "requireNonNull");
    assert_contains(derived(".checked", "newvalue"), "athrow");
}

static void identity_is_kept_where_it_could_show(void **state)
{
    assert_contains(derived(".direct", "newvalue"), "newvalue identityless");
    const char *const methods[] = {".compared", ".locked", ".published", "$Vec3.scale"};
    for (size_t i = 0; i < PH_COUNT(methods); i++) {
        assert_contains(derived(methods[i], "newvalue,fold"), "newvalue Values$");
        assert_lacks(derived(methods[i], "newvalue,fold"), "identityless");
    }
    assert_lacks(derived(".boxed", "newvalue"), "newvalue");
}

/* ---- Refusals ---- */

static void check_refusal(fixture *in, const char *method, const char *reason)
{
    assert_contains(run_pass(in, &ph_newvalue_pass, method, 0),
                    ph_format(&f->arena, "no newvalue, as %s", reason));
    assert_lacks(derived_from(in->input, method, "newvalue"), "= newvalue");
}

static void javac_code_is_refused_for_a_reason(void **state)
{
    check_refusal(f, "Refusals.changing", "the field Refusals$Changing.x is not final");
    check_refusal(f, "Refusals.heir", "the field Refusals$Changing.x is not final");
    check_refusal(f, "Refusals.mortal", "Refusals$Mortal has a finalizer");
    check_refusal(f, "Refusals.leaky", "Refusals$Leaky.<init>()V lets `this` out");
    check_refusal(f, "Refusals.calling", "Refusals$Calling.<init>()V lets `this` out");
    check_refusal(f, "Refusals.early", "Refusals$Early.<init>()V reads a field of the unfinished object");
    check_refusal(f, "Refusals.looking", "Refusals$Looking.<init>()V holds a monitor, or makes a call");
    check_refusal(f, "Refusals.locking", "Refusals$Locking.<init>()V holds a monitor");
    check_refusal(f, "Refusals.plain", "a plain java.lang.Object is made only for its identity");
}

#define MAKES "static method m ()Ljava/lang/Object; new V dup init V areturn "
#define PLAIN_CONSTRUCTOR " method <init> ()V aload 0 init Object return "

static void check_assembly(const char *source, const char *reason)
{
    fixture *own = fixture_assemble(source);
    check_refusal(own, "Test.m", reason);
    fixture_close(own);
}

static void other_bytecode_is_refused_for_a_reason(void **state)
{
    check_assembly(MAKES "class V final field x I" PLAIN_CONSTRUCTOR
                         "method set ()V aload 0 1 putfield x I return",
                   "V.set()V writes the field V.x again");
    check_assembly(MAKES "class V version 61 final field x I" PLAIN_CONSTRUCTOR
                         "method <init> (LV;)V aload 0 init Object aload 1 1 putfield x I return",
                   "V.<init>(LV;)V writes the field V.x again");
    check_assembly(MAKES "class V extends no/Such", "V or a supertype is missing");
    check_assembly(MAKES "abstract class V" PLAIN_CONSTRUCTOR, "V is abstract");
    check_assembly(MAKES "class V", "one of its constructors is missing");
    check_assembly(MAKES "class V private" PLAIN_CONSTRUCTOR,
                   "V.<init>()V, or what it writes, is not accessible");
    check_assembly(MAKES "class V method <init> ()V aload 0 init V return",
                   "the code of V.<init>()V is too large");
    check_assembly(
        "static method m (I)Ljava/lang/Object; new V dup iload 0 ifeq b init V areturn b: init V areturn "
        "class V" PLAIN_CONSTRUCTOR,
        "the object is not constructed by just one call");
    check_assembly(
        "static method m ()V new V dup ifnull end init V return end: return class V" PLAIN_CONSTRUCTOR,
        "the object is not constructed by just one call");

    ph_text large = {&f->arena};
    ph_put(&large, MAKES "class V method <init> ()V aload 0 init Object ");
    for (unsigned i = 0; i < PH_MOST_INLINED_VALUES; i++)
        ph_put(&large, "invokestatic Test.note ()V ");
    ph_put(&large, "return");
    check_assembly(ph_text_chars(&large), "the code of V.<init>()V is too large");
}

static void classes_and_allocations_are_reported(void **state)
{
    const char *report = run_pass(f, &ph_newvalue_pass, NULL, 0);
    assert_contains(report, "Values.java:8: Values$Point could be a value class\n");
    assert_contains(report, "Refusals$Open could be a value class, if it were final\n");
    assert_contains(report,
                    "Refusals$Child cannot be a value class: its superclass Refusals$Open is not abstract");
    assert_contains(report, "cannot be a value class: Refusals$Guarded.touch()V is synchronized");
    assert_contains(report, "Refusals$Changing cannot be a value class: the field");
    assert_contains(run_pass(f, &ph_newvalue_pass, "Values.direct", 0),
                    "this Values$Point never escapes, and could live on the stack\n");
    assert_contains(run_pass(f, &ph_newvalue_pass, "Values.published", 0),
                    "escapes: stored in Values.kept at line");
}

/* ---- What it buys ---- */

static void loads_become_operands_and_the_object_goes(void **state)
{
    const char *const methods[] = {".direct",  ".nested",  ".merged", ".tested",
                                   ".checked", ".carried", ".inOrder"};
    for (size_t i = 0; i < PH_COUNT(methods); i++) {
        const char *folded = derived(methods[i], "newvalue,fold");
        assert_lacks(folded, "newvalue");
        assert_lacks(folded, "getfield");
        assert_lacks(folded, "invokevirtual");
    }
    assert_lacks(derived(".optional", "newvalue,fold"), "getfield");
    assert_contains(derived(".mayFail", "newvalue,fold"), "getfield");
}

static void equal_identityless_values_are_commoned_and_hoisted(void **state)
{
    const char *folded = derived(".twins", "newvalue,fold");
    assert_int_equal(count_of(folded, "newvalue identityless"), 1);
    assert_contains(strstr(folded, "newvalue"), "phi");
}

static void a_value_class_has_no_identity(void **state)
{
    fixture *own = fixture_assemble(
        "final class V identityless" PLAIN_CONSTRUCTOR "class Test static field kept LV; "
        "static method m (I)I loop: new V dup init V dup putstatic kept LV; iinc 0 -1 iload 0 ifle end "
        "pop goto loop end: new V dup init V if_acmpne other 1 ireturn other: 0 ireturn");
    assert_int_equal(count_of(derived_from(own->input, "Test.m", "newvalue"), "newvalue identityless"), 2);
    const char *folded = derived_from(own->input, "Test.m", "newvalue,fold");
    assert_int_equal(count_of(folded, "newvalue identityless"), 1);
    assert_contains(strstr(folded, "newvalue"), "phi");
    assert_string_equal(run_phial(&f->arena, "eval", "-m", "Test.m", "--arg=3", own->input).out, "1\n");
    fixture_close(own);
}

static void a_name_carried_in_a_record_folds(void **state)
{
    assert_contains(derived(".load", "newvalue,fold"), "Class; \"java.util.List\"");
    const char *calls =
        run_phial(&f->arena, "reflect", "--level", "flow", "-m", "Values.load*", f->input).out;
    assert_contains(calls, "resolved: \"java.util.List\"");
    assert_contains(calls, "-> java.util.Map\n");
    assert_contains(calls, "-> java.util.Set\n");
    assert_contains(calls, "-> java.util.Queue\n");
    assert_lacks(calls, "unresolved");
    assert_contains(
        run_phial(&f->arena, "reflect", "--level", "path", "-m", "Values.overwritten", f->input).out,
        "forName(String) unresolved");
}

/* ---- The JVM as the oracle ---- */

static void check_every_form(jvm_trial *trial)
{
    const ph_pass *const forms[][3] = {
        {&ph_newvalue_pass},
        {&ph_newvalue_pass, &ph_lower_pass},
        {&ph_newvalue_pass, &ph_fold_pass},
        {&ph_newvalue_pass, &ph_fold_pass, &ph_lower_pass},
    };
    for (size_t i = 0; i < PH_COUNT(forms); i++)
        check_trial_in_run(
            trial,
            (ph_run_options){.derivations = forms[i],
                             .derivation_count = 1 + (forms[i][1] != NULL) + (forms[i][2] != NULL),
                             .pi = i % 2 ? PH_PI_ALL : 0},
            NULL);
    close_trial(trial);
}

static void every_form_agrees_with_the_jvm(void **state)
{
    check_every_form(trial_of(fixture_java("newvalue")));
    check_every_form(trial_of_shapes());
    check_every_form(trial_of_random_programs(3000, 120));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_is_fused_and_lowered),
        cmocka_unit_test(effects_stay_in_their_order),
        cmocka_unit_test(identity_is_kept_where_it_could_show),
        cmocka_unit_test(javac_code_is_refused_for_a_reason),
        cmocka_unit_test(other_bytecode_is_refused_for_a_reason),
        cmocka_unit_test(classes_and_allocations_are_reported),
        cmocka_unit_test(loads_become_operands_and_the_object_goes),
        cmocka_unit_test(equal_identityless_values_are_commoned_and_hoisted),
        cmocka_unit_test(a_value_class_has_no_identity),
        cmocka_unit_test(a_name_carried_in_a_record_folds),
        cmocka_unit_test(every_form_agrees_with_the_jvm),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
