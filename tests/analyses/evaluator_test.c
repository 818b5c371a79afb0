/* What the evaluator does besides agreeing with the JVM on ordinary code: stopping, checking the IR, and
 * being observed. differential_test.c has the rest. */
#include "support/fixture.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <phial/evaluator.h>

typedef struct result {
    ph_ending ending;
    char text[600]; /* the outcome, or the reason */
} result;

static result run_in(fixture *f, const ph_evaluator_options *options, int32_t argument)
{
    ph_evaluator *evaluator = ph_evaluator_new(f->program, options);
    const ph_method *method = fixture_method(f, "Test.run");
    ph_outcome outcome = ph_evaluate(evaluator, method, &(ph_datum){.integer = argument});
    ph_text text = {&f->arena};
    const char *reason = ph_put_outcome(&text, evaluator, method->signature->result, outcome);
    result r = {outcome.ending};
    strncpy(r.text, reason ? reason : ph_text_chars(&text), sizeof r.text - 1);
    ph_evaluator_free(evaluator);
    return r;
}

/* `code` is the body of `static int run(int)`, and whatever follows it. */
static void expect(const char *code, ph_budgets budgets, ph_ending ending, const char *part)
{
    ph_arena arena = {0};
    fixture *f = fixture_assemble(ph_format(&arena, "static method run (I)I %s", code));
    result r = run_in(f, &(ph_evaluator_options){budgets}, 1);
    assert_contains(r.text, part);
    assert_int_equal(r.ending, ending);
    fixture_close(f);
    ph_arena_free(&arena);
}

static const ph_budgets any = {0};

static void budgets_end_what_would_not_end(void **state)
{
    const ph_budgets small = {10000, 1000, 1 << 20};
    expect("top: goto top", small, PH_OVER_BUDGET, "the budget of 10000 steps is spent");
    expect("aconst_null a: athrow b: try a b a any", (ph_budgets){10000}, PH_OVER_BUDGET, "steps");
    expect("iload 0 invokestatic run (I)I ireturn", small, PH_OVER_BUDGET,
           "1000 nested calls is spent (in Test.run(I)I");
    expect("2147483647 newarray long arraylength ireturn", any, PH_OVER_BUDGET, "bytes of memory");
    expect("65536 65536 multianewarray [[I 2 arraylength ireturn", small, PH_OVER_BUDGET, "memory");
    expect("\"a\" top: dup monitorenter goto top", (ph_budgets){.memory = 1 << 20}, PH_OVER_BUDGET, "memory");
}

static void deep_calls_need_no_stack_of_ours(void **state)
{
    expect("iload 0 300000 if_icmpge end  iload 0 1 iadd invokestatic run (I)I ireturn  end: iload 0 ireturn",
           (ph_budgets){.depth = 400000}, PH_RETURNED, "300000");
}

static void a_deep_hierarchy_is_loaded_and_initialised(void **state)
{
    enum { DEPTH = 5000 };
    ph_arena arena = {0};
    ph_text code = {&arena};
    ph_put_format(&code, "new C%d dup 7 putfield C0.n I getfield C0.n I ireturn  class C0 field n I", DEPTH);
    for (int i = 1; i <= DEPTH; i++)
        ph_put_format(&code, " class C%d extends C%d field n I", i, i - 1);
    expect(ph_text_chars(&code), any, PH_RETURNED, "7");
    ph_arena_free(&arena);
}

static void the_world_outside_is_out_of_reach(void **state)
{
    expect("getstatic System.out Ljava/io/PrintStream; pop 0 ireturn", any, PH_UNMODELLED,
           "java.lang.System.out");
    expect("invokestatic System.nanoTime ()J l2i ireturn", any, PH_UNMODELLED,
           "depends on the world outside");
    expect(
        "\"user.home\" invokestatic System.getProperty (Ljava/lang/String;)Ljava/lang/String; pop 0 ireturn",
        any, PH_UNMODELLED, "the system property user.home");
    expect("0 invokestatic System.exit (I)V 0 ireturn", any, PH_UNMODELLED,
           "System.exit(I)V is not modelled");
    expect("invokestatic outside ()I ireturn  static native method outside ()I", any, PH_UNMODELLED,
           "the native method Test.outside()I");
    expect("invokestatic broken ()I ireturn  static method broken ()I iadd ireturn", any, PH_UNMODELLED,
           "the IR of Test.broken()I cannot be built");
}

static void ill_typed_code_is_refused(void **state)
{
    static const char *const bodies[] = {
        "\"a\" arraylength ireturn",
        "1 newarray byte 0 iaload ireturn",
        "1 newarray long 0 aaload pop 0 ireturn",
        "1 newarray int 0 \"a\" aastore 0 ireturn",
        "\"a\" getfield n I ireturn  field n I",
        "1 newarray int 5 putfield n I 0 ireturn  field n I",
        "\"a\" athrow",
        "1 newarray int invokevirtual String.length ()I ireturn",
        "new String invokevirtual String.hashCode ()I ireturn",
        "new Class invokevirtual Class.isArray ()Z ireturn",
        ("\"a\" 1 invokestatic java/lang/reflect/Array.newInstance (Ljava/lang/Class;I)Ljava/lang/Object; "
         "pop "
         "0 ireturn"),
    };
    for (size_t i = 0; i < PH_COUNT(bodies); i++)
        expect(bodies[i], any, PH_ILL_TYPED, "(in ");
}

static void linkage_errors_are_the_jvms(void **state)
{
    jvm_trial *trial = trial_of(fixture_assemble(
        "public static method run (I)I  iload 0 tableswitch -3 z a,b,c,d,e,f,g,h,i,j,k,l,m,n,o "
        "a: getstatic absent I ireturn "
        "b: invokestatic absent ()I ireturn "
        "c: getstatic Other.own I ireturn "
        "d: getstatic Other.hidden I ireturn "
        "e: 1 putstatic Other.FIXED I 0 ireturn "
        "f: new Abstract pop 0 ireturn "
        "g: new Other dup init Other invokeinterface Face.get ()I ireturn "
        "h: new Other dup init Other invokevirtual Abstract.get ()I ireturn "
        "i: no/Such.class pop 0 ireturn "
        "j: aconst_null checkcast no/Such instanceof no/Such ireturn "
        "k: \"a\" instanceof no/Such ireturn "
        "l: \"a\" monitorenter 0 ireturn "
        "m: \"a\" monitorenter 1 0 idiv ireturn "
        "n: new Other dup init Other invokevirtual Other.shared ()I ireturn "
        "o: getstatic Other.FIXED I ireturn "
        "z: aconst_null getfield Other.absent I ireturn "
        "public abstract interface Face  public abstract method get ()I "
        "public abstract class Abstract  method <init> ()V aload 0 init Object return  abstract method get "
        "()I "
        "public class Other extends Abstract  field own I  private static field hidden I "
        "  static final field FIXED I = 7  static method shared ()I 0 ireturn "
        "  method <init> ()V aload 0 init Abstract return"));
    check_trial(trial, NULL);
    close_trial(trial);
}

#define LOOKUP_AND_NAME "Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"

static void dynamic_constants_are_computed_once(void **state)
{
    expect("dynamic n I make (" LOOKUP_AND_NAME "Ljava/lang/Class;I)I { dynamic m I make (" LOOKUP_AND_NAME
           "Ljava/lang/Class;I)I { 5 } } "
           "istore 1 iload 0 ifeq end  0 invokestatic run (I)I ireturn  end: iload 1 getstatic calls I iadd "
           "ireturn "
           "static field calls I "
           "static method make (" LOOKUP_AND_NAME "Ljava/lang/Class;I)I "
           "  getstatic calls I 1 iadd putstatic calls I iload 3 10 imul ireturn",
           any, PH_RETURNED, "502");
    expect("dynamic _ I java/lang/invoke/ConstantBootstraps.invoke (" LOOKUP_AND_NAME
           "Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object; "
           "{ handle invokestatic Integer.parseInt (Ljava/lang/String;)I \"x\" } ireturn",
           any, PH_THREW, "throws:java.lang.BootstrapMethodError");
}

static void switches_on_patterns_find_their_label(void **state)
{
    fixture *f = fixture_assemble(
        "static method run (I)I  iload 0 tableswitch 0 d a,b,c "
        "a: aconst_null goto go  b: \"b\" goto go  c: 1 newarray int goto go "
        "d: iload 0 invokestatic Integer.valueOf (I)Ljava/lang/Integer; "
        "go: 1 invokedynamic typeSwitch (Ljava/lang/Object;I)I java/lang/runtime/SwitchBootstraps.typeSwitch "
        "(" LOOKUP_AND_NAME "Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite; "
        "{ String.class \"a\" \"b\" 3 Number.class } ireturn");
    static const char *const labels[] = {"-1", "2", "5", "3", "4"};
    for (int32_t i = 0; i < (int32_t)PH_COUNT(labels); i++)
        assert_string_equal(run_in(f, NULL, i).text, labels[i]);
    fixture_close(f);
}

/* ---- Supplied IR ---- */

typedef struct one_ir {
    const ph_ir *ir;
    ph_workspace *workspace; /* for all other methods */
} one_ir;

static const ph_ir *supply_one(void *user, const ph_method *method, ph_error *error)
{
    const one_ir *supply = user;
    return method == supply->ir->method ? supply->ir : ph_build_ir(supply->workspace, method, NULL, error);
}

static result run_ir(fixture *f, const ph_ir *ir, int32_t argument)
{
    one_ir supply = {ir, f->workspace};
    return run_in(f, &(ph_evaluator_options){.supplier = {supply_one, &supply}}, argument);
}

static void a_false_pi_is_a_fault(void **state)
{
    fixture *f =
        fixture_assemble("static method run (I)I  iload 0 ifle low  iload 0 ireturn  low: 0 ireturn");
    ph_ir ir = *fixture_ir(f, "Test.run", PH_PI_ALL);
    assert_string_equal(run_ir(f, &ir, 1).text, "1");
    ph_record *records = ph_copy(&f->arena, ir.records, (ir.value_count + 1) * sizeof *records);
    records[find_value(&ir, PH_PI, 0)].as.on_edge.relation = PH_LT;
    ir.records = records;
    result r = run_ir(f, &ir, 1);
    assert_int_equal(r.ending, PH_FAULTY_IR);
    assert_contains(r.text, "does not hold");
    fixture_close(f);
}

static void an_exception_without_an_edge_is_a_fault(void **state)
{
    fixture *f = fixture_assemble("static method run (I)I  1 iload 0 iadd ireturn");
    ph_ir ir = *fixture_ir(f, "Test.run", 0);
    ph_record *records = ph_copy(&f->arena, ir.records, (ir.value_count + 1) * sizeof *records);
    records[find_value(&ir, PH_IADD, 0)].op = PH_IDIV;
    ir.records = records;
    assert_string_equal(run_ir(f, &ir, 1).text, "1");
    result r = run_ir(f, &ir, 0);
    assert_int_equal(r.ending, PH_FAULTY_IR);
    assert_contains(r.text, "throws java.lang.ArithmeticException, for which b1 has no edge");
    fixture_close(f);
}

/* ---- Observing ---- */

static bool wants_test(void *user, const ph_ir *ir)
{
    return ph_type_is(ir->method->owner->type, "Test");
}

static void trace_value(void *text, const ph_ir *ir, ph_value v, const ph_datum *values)
{
    ph_put(text, ph_opcodes[ph_op(ir, v)].name);
    if (ph_kind_of(ir, v) == PH_KIND_INT)
        ph_put_format(text, "=%d ", (int)values[v].integer);
    else
        ph_put_format(text, ":%s ", ph_object_type(values[v].object)->name);
}

static void trace_edge(void *text, const ph_ir *ir, ph_edge e, const ph_datum *values)
{
    ph_put(text, ph_is_exceptional(ir, e) ? "! " : ir->edges[e].kind == PH_EDGE_TAKEN ? "? " : "> ");
}

static void an_observer_sees_each_value_and_edge(void **state)
{
    fixture *f = fixture_assemble("static method run (I)I  a: 6 iload 0 idiv  b: goto c  h: pop -1 "
                                  "c: dup iflt d  ireturn  d: iload 0 irem ireturn  try a b h any");
    ph_text trace = {&f->arena};
    ph_evaluator_options options = {.observer = {wants_test, trace_value, trace_edge, &trace}};
    run_in(f, &options, 2);
    assert_string_equal(ph_text_chars(&trace), "parameter=2 > idiv=3 > > phi=3 > > ");
    trace.length = 0;
    run_in(f, &options, 0);
    assert_string_equal(ph_text_chars(&trace),
                        "parameter=0 > ! catch:java/lang/ArithmeticException > phi=-1 ? ! ");
    fixture_close(f);
}

static void an_initializer_that_was_cut_short_stays_unusable(void **state)
{
    fixture *f =
        fixture_assemble("static method run (I)I 0 ireturn  static method <clinit> ()V top: goto top");
    ph_evaluator *evaluator = ph_evaluator_new(f->program, &(ph_evaluator_options){{1000}});
    const ph_method *method = fixture_method(f, "Test.run");
    assert_int_equal(ph_evaluate(evaluator, method, &(ph_datum){0}).ending, PH_OVER_BUDGET);
    assert_contains(ph_evaluate(evaluator, method, &(ph_datum){0}).reason, "an earlier evaluation stopped");
    ph_evaluator_free(evaluator);
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budgets_end_what_would_not_end),
        cmocka_unit_test(deep_calls_need_no_stack_of_ours),
        cmocka_unit_test(a_deep_hierarchy_is_loaded_and_initialised),
        cmocka_unit_test(the_world_outside_is_out_of_reach),
        cmocka_unit_test(ill_typed_code_is_refused),
        cmocka_unit_test(linkage_errors_are_the_jvms),
        cmocka_unit_test(dynamic_constants_are_computed_once),
        cmocka_unit_test(switches_on_patterns_find_their_label),
        cmocka_unit_test(a_false_pi_is_a_fault),
        cmocka_unit_test(an_exception_without_an_edge_is_a_fault),
        cmocka_unit_test(an_observer_sees_each_value_and_edge),
        cmocka_unit_test(an_initializer_that_was_cut_short_stays_unusable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
