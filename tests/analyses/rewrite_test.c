/* Code that is written from IR verifies on the JVM, and gives there what the old code gives. */
#include "support/command.h"
#include "support/files.h"
#include "support/jvm_trial.h"
#include "support/test.h"

#include <phial/instrumentation.h>
#include <phial/rewrite.h>
#include <phial/values.h>

#ifdef PHIAL_SANITIZED
enum { PROGRAM_COUNT = 20 };
#else
enum { PROGRAM_COUNT = 150 };
#endif

enum { VERSION_AT = 7, WITH_FRAMES = 52 };

static bool append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

/* Puts the classes of a fixture into a new folder below that of `home`, with at least this version. */
static const char *unpacked(fixture *home, const fixture *f, uint8_t version)
{
    static unsigned folders;
    const char *folder = ph_format(&home->arena, "%s/%u", home->folder, folders++);
    ph_input_classes classes = ph_class_path_inputs(ph_program_class_path(f->program));
    ph_each(input, &classes) {
        ph_bytes bytes;
        assert_true(ph_entry_read(input->entry, &home->arena, &bytes, NULL));
        uint8_t *copy = ph_copy(&home->arena, bytes.data, bytes.size);
        copy[VERSION_AT] = PH_MAX(copy[VERSION_AT], version);
        write_file(&home->arena, ph_format(&home->arena, "%s/%td.class", folder, input - classes.items),
                   (ph_bytes){copy, bytes.size});
    }
    return folder;
}

/* Rewrites an input, and runs the result on the JVM. */
static jvm_trial *trial_after(fixture *home, const char *input, ph_run_options options,
                              ph_rewrite_result *result)
{
    fixture *old = fixture_open(input);
    ph_text jar = {&home->arena};
    options.sink = (ph_sink){append, &jar};
    *result = ph_rewrite(old->program, &options, false);
    ph_put(&home->messages, ph_text_chars(&old->messages));
    const char *path = ph_format(&home->arena, "%s/new.jar", old->folder);
    write_file(&home->arena, path, (ph_bytes){(const uint8_t *)jar.chars, jar.length});
    fixture *packed = fixture_open(path);
    const char *folder = unpacked(home, packed, 0);
    fixture_close(packed);
    fixture_close(old);
    return trial_of(fixture_open(folder));
}

static void check_rewriting(const jvm_trial *truth, const char *input, ph_run_options options,
                            size_t most_kept)
{
    ph_rewrite_result result;
    jvm_trial *trial = trial_after(truth->fixture, input, options, &result);
    if (result.run.failed || result.kept > most_kept || !result.written)
        fail_msg("%s", ph_text_chars(&truth->fixture->messages));
    assert_int_equal(trial->rows.count, truth->rows.count);
    for (uint32_t i = 0; i < truth->rows.count; i++) {
        const trial_row *row = &truth->rows.items[i];
        if (strcmp(row->outcome, trial->rows.items[i].outcome) != 0)
            fail_msg("%s.run(%d) gave %s, and now gives %s", row->method->owner->type->name, row->argument,
                     row->outcome, trial->rows.items[i].outcome);
    }
    close_trial(trial);
}

static ph_run_options deriving(const ph_pass *const *pass, unsigned pis)
{
    return (ph_run_options){.derivations = pass, .derivation_count = 1, .pi = pis};
}

static void insert_probe(ph_context *cx, ph_value at)
{
    ph_rewriter *r = ph_editor(cx);
    ph_value count = ph_insert_before(r, at, ph_static_call(cx, NULL, "probe", "()I", NULL));
    ph_value place = ph_insert_branch(r, at, count, PH_GT, ph_rewriter_constant(r, ph_int_constant(5)));
    ph_insert_before(r, place, ph_static_call(cx, NULL, "probe", "()I", NULL));
}

/* Calls and branches before each instruction and on each edge, which change no result. */
static const ph_ir *probe_everywhere(ph_context *cx, const ph_ir *ir)
{
    enum { MOST_VALUES = 1000 };
    if (ir->value_count > MOST_VALUES || ir->edge_count > MOST_VALUES ||
        ir->method->owner->flags & PH_ACC_INTERFACE)
        return ir;
    ph_add_members(cx, "field private static probes: int\n"
                       "method private static probe()I\n"
                       "  old = getstatic probes: int\n"
                       "  new = iadd old, 1\n"
                       "  putstatic probes: int new\n"
                       "  return new\n");
    cx = ph_context_for_insertion(cx);
    ir = ph_ir_of(cx);
    ph_each_block(b, ir)
        ph_each_in_block(v, ir, b)
            if (ph_op(ir, v) != PH_PI)
                insert_probe(cx, v);
    ph_each_edge(e, ir)
        if (e != ph_way_out(ir, ir->edges[e].from))
            insert_probe(cx, ph_split_edge(ph_editor(cx), e));
    return ph_edited(cx);
}

/* The classes are mostly old ones, so they are also made new enough to need frames. */
static void check_all_forms(jvm_trial *truth, size_t most_kept)
{
    static const ph_pass probing = {"probe", .derive = probe_everywhere};
    fixture *f = truth->fixture;
    const char *modern = unpacked(f, f, WITH_FRAMES);
    check_rewriting(truth, f->input, (ph_run_options){0}, most_kept);
    check_rewriting(truth, modern, (ph_run_options){.pi = PH_PI_ALL}, most_kept);
    check_rewriting(truth, modern, deriving(&(const ph_pass *){&ph_fold_pass}, 0), most_kept);
    check_rewriting(truth, modern, deriving(&(const ph_pass *){&probing}, 0), most_kept);

    const char *text = ph_format(&f->arena, "%s/all.ir", f->folder);
    assert_int_equal(run_phial(&f->arena, "ir", "--complete", "--pi", "all", "-o", text, modern).status, 0);
    check_rewriting(truth, text, (ph_run_options){0}, most_kept);
    close_trial(truth);
}

static void shapes_agree(void **state)
{
    check_all_forms(trial_of_shapes(), 0);
}

static void random_programs_agree(void **state)
{
    check_all_forms(trial_of_random_programs(5000, PROGRAM_COUNT), 0);
}

static const ph_ir *throw_before_additions(ph_context *cx, const ph_ir *ir)
{
    cx = ph_context_for_insertion(cx);
    ir = ph_ir_of(cx);
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_IADD)
            ph_insert_before(ph_editor(cx), v, ph_static_call(cx, NULL, "fail", "(I)V", ph_args(ir, v)));
    return ph_edited(cx);
}

/* Nothing in the `try` can throw, so the method's own IR lacks the handler. */
static void an_inserted_call_reaches_the_handler_with_the_locals_of_its_place(void **state)
{
    static const ph_pass pass = {"throw", .derive = throw_before_additions};
    fixture *f =
        fixture_assemble("static method fail (I)V  iload 0 3 if_icmplt ok  1 0 idiv pop  ok: return\n"
                         "public static method run (I)I  try a b caught ArithmeticException\n"
                         "  a: iinc 0 1  iinc 0 1  b: iload 0 ireturn\n"
                         "  caught: pop iload 0 ineg ireturn");
    ph_rewrite_result result;
    jvm_trial *trial =
        trial_after(f, unpacked(f, f, WITH_FRAMES), deriving(&(const ph_pass *){&pass}, 0), &result);
    ph_each(row, &trial->rows)
        assert_int_equal(strtol(row->outcome, NULL, 10),
                         row->argument < 2 ? row->argument + 2 : -PH_MAX(row->argument, 3));
    close_trial(trial);
    fixture_close(f);
}

/* Only the handler needs the string, so its local would be free for the monitor's object. */
static void a_monitor_that_cannot_be_entered_leaves_the_locals_alone(void **state)
{
    jvm_trial *truth =
        trial_of(fixture_assemble("static field lock Ljava/lang/Object;\n"
                                  "public static method run (I)I  try a b caught NullPointerException\n"
                                  "  iload 0 invokestatic String.valueOf (I)Ljava/lang/String; astore 1  "
                                  "getstatic lock Ljava/lang/Object; dup\n"
                                  "  a: monitorenter  b: monitorexit  0 ireturn\n"
                                  "  caught: pop aload 1 invokevirtual String.length ()I ireturn"));
    check_rewriting(truth, unpacked(truth->fixture, truth->fixture, WITH_FRAMES), (ph_run_options){0}, 0);
    close_trial(truth);
}

/* Each way into `make` decides its branch, but two copies of it would merge two new objects in `join`. */
static void fold_leaves_one_new_for_each_constructor(void **state)
{
    fixture *f = fixture_ir_text("method public static Test.run(I)I\n"
                                 "  n = parameter\n"
                                 "test:\n  if n < 0 -> negative, make\n"
                                 "negative:\n"
                                 "make:\n  flag = phi [test: 0] [negative: 1]\n"
                                 "  object = new java.lang.StringBuilder\n"
                                 "  if flag == 0 -> join, other\n"
                                 "other:\n"
                                 "join:\n  size = phi [make: 3] [other: 5]\n"
                                 "  invokespecial java.lang.StringBuilder.<init>(I)V object, size\n"
                                 "  result = invokevirtual java.lang.StringBuilder.capacity()I object\n"
                                 "  return result\n");
    ph_rewrite_result result;
    jvm_trial *trial = trial_after(f, f->input, deriving(&(const ph_pass *){&ph_fold_pass}, 0), &result);
    ph_each(row, &trial->rows)
        assert_string_equal(row->outcome, row->argument < 0 ? "5" : "3");
    close_trial(trial);
    fixture_close(f);
}

/* A loop around `count` steps of four bytes each. */
static fixture *long_loop(unsigned count)
{
    ph_arena arena = {0};
    ph_text text = {&arena};
    ph_put(&text, "public static method run (I)I  0 istore 1  top: iload 0 ifgt body  goto_w end  body:");
    for (unsigned i = 0; i < count; i++)
        ph_put(&text, " iload 1 iload 0 iadd istore 1");
    ph_put(&text, " iinc 0 -1  iload 0 ifeq end  goto_w top  end: iload 1 ireturn");
    fixture *f = fixture_assemble(ph_text_chars(&text));
    ph_arena_free(&arena);
    return f;
}

static const ph_ir *negate_before_additions(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        for (int i = 0; i < 2 && ph_op(ir, v) == PH_IADD; i++)
            ph_insert_before(ph_editor(cx), v,
                             (ph_instruction){PH_INEG, PH_KIND_INT, .args = ph_args(ir, v) + 1, 1});
    return ph_edited(cx);
}

static void far_jumps_become_wide_and_too_much_code_stays_old(void **state)
{
    static const ph_pass pass = {"grow", .derive = negate_before_additions};
    const ph_pass *growing = &pass;
    jvm_trial *truth = trial_of(long_loop(6000));
    check_rewriting(truth, unpacked(truth->fixture, truth->fixture, WITH_FRAMES), deriving(&growing, 0), 0);
    close_trial(truth);

    fixture *f = long_loop(12000);
    ph_rewrite_result result;
    jvm_trial *trial = trial_after(f, f->input, deriving(&growing, 0), &result);
    assert_int_equal(result.kept, 1);
    assert_contains(ph_text_chars(&f->messages),
                    "Test.run(I)I keeps its old code: its code would pass the JVM's limit");
    assert_string_equal(ph_last(&trial->rows).outcome, "936000");
    close_trial(trial);
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_agree),
        cmocka_unit_test(random_programs_agree),
        cmocka_unit_test(an_inserted_call_reaches_the_handler_with_the_locals_of_its_place),
        cmocka_unit_test(a_monitor_that_cannot_be_entered_leaves_the_locals_alone),
        cmocka_unit_test(fold_leaves_one_new_for_each_constructor),
        cmocka_unit_test(far_jumps_become_wide_and_too_much_code_stays_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
