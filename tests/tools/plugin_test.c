/* The loop of writing a pass: new-pass, test, run, and what goes wrong in it. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#define SAMPLES (FIXTURE_CLASSES("ir"))
#define phial(...) run_phial(&f->arena, __VA_ARGS__)

static fixture *f;

static const char *written(const char *path, const char *text)
{
    write_file(&f->arena, ph_format(&f->arena, "%s/%s", f->folder, path),
               (ph_bytes){(const uint8_t *)text, strlen(text)});
    return path;
}

/* A pass that does `body` for each method. */
static const char *pass_doing(const char *path, const char *body, const char *members)
{
    return written(
        path, ph_format(&f->arena,
                        "#include <phial/pass.h>\nstatic void run(ph_context *cx, const ph_ir *ir) { %s }\n"
                        "PH_PASS(types, .run = run%s);\n",
                        body, members));
}

static command_result run_on_len(const char *pass)
{
    return phial("run", "--pass", pass, "-m", "Samples.len", SAMPLES);
}

static const char *through_jq(const char *json, const char *filter)
{
    return run_program(&f->arena, "jq", "-r", filter, written("out.json", json)).out;
}

static void a_new_pass_passes_its_own_test(void **state)
{
    assert_int_equal(phial("new-pass", "null-check").status, 0);
    assert_in_range(strtol(run_program(&f->arena, "wc", "-l", "null-check.c").out, NULL, 10), 20, 45);
    command_result result = phial("test", "null-check.c", "NullCheck.java");
    assert_string_equal(result.err, "");
    assert_string_equal(result.out, "ok: 1 as wanted, 0 wrong\n");

    written("null-check.c", "mine");
    assert_int_equal(phial("new-pass", "null-check").status, 2);
    assert_string_equal(read_file(&f->arena, "null-check.c").chars, "mine");
    assert_int_equal(phial("new-pass", "9 lives").status, 2);
}

static void facts_go_through_callees_handlers_and_initializers(void **state)
{
    assert_string_equal(phial("test", (SOURCE_DIR "/tests/fixtures/ifds/locks.c"),
                              (SOURCE_DIR "/tests/fixtures/ifds/Locks.java"))
                            .out,
                        "ok: 4 as wanted, 0 wrong\n");
}

static void the_examples_pass_theirs(void **state)
{
    const char *const examples[][3] = {{"exits", "Exits", "2"},
                                       {"linear_constants", "LinearConstants", "7"},
                                       {"loop_concat", "LoopConcat", "2"},
                                       {"taint", "Taint", "2"},
                                       {"thrown", "Thrown", "2"}};
    for (size_t i = 0; i < PH_COUNT(examples); i++) {
        command_result result =
            phial("test", ph_format(&f->arena, BINARY_DIR "/tools/examples/%s.so", examples[i][0]),
                  ph_format(&f->arena, SOURCE_DIR "/tools/examples/%s.java", examples[i][1]));
        assert_string_equal(result.out, ph_format(&f->arena, "ok: %s as wanted, 0 wrong\n", examples[i][2]));
    }
    assert_contains(
        run_program(&f->arena, (BINARY_DIR "/tools/examples/embed"), SAMPLES, "Samples", "len").out,
        "phi [b1: 0]");
}

static void a_constant_is_named_only_by_a_variable_that_holds_it_there(void **state)
{
    written("Statuses.java",
            "class Statuses {\n"
            "  void f() { int other = 3; other += hashCode(); System.exit(3); } // want `status 3`\n"
            "  void g() { int code = 3; System.exit(code); } // want `status code`\n"
            "}\n");
    assert_string_equal(phial("test", (BINARY_DIR "/tools/examples/exits.so"), "Statuses.java").out,
                        "ok: 2 as wanted, 0 wrong\n");
}

static void test_names_each_mismatch(void **state)
{
    written("a/T.java",
            "\xEF\xBB\xBFpackage a;\r\nclass T {\r\n"
            "  String s = \"// want nothing\"; /* // want nothing */\r\n"
            "  void f() { System.exit(1); System.exit(2); } // want `status 2` \"status [01]$\"\r\n"
            "  void g() { System.exit(3); }\r\n"
            "  void h() {} //want: an exit \r\n}\r\n");
    command_result result = phial("test", (BINARY_DIR "/tools/examples/exits.so"), "a/T.java");
    assert_string_equal(result.out, "a/T.java:5: unexpected finding: exits with status 3\n"
                                    "a/T.java:6: no finding matches: an exit\n"
                                    "FAIL: 2 as wanted, 2 wrong\n");
    assert_int_equal(result.status, 1);
}

static void a_pass_is_compiled_again_only_when_its_files_change(void **state)
{
    written("counting-cc", "echo run >> compilations; exec cc \"$@\"");
    setenv("CC", "sh counting-cc", 1);
    written("my pass/word.h", "\"one\"");
    const char *pass = pass_doing("my pass/$p#.c", "ph_report(cx, 0,\n#include \"word.h\"\n);", "");
    assert_string_equal(run_on_len(pass).out, "Samples.java:7: one\n");
    assert_string_equal(run_on_len(pass).out, "Samples.java:7: one\n");
    written("my pass/word.h", "\"two\"");
    assert_string_equal(run_on_len(pass).out, "Samples.java:7: two\n");
    assert_string_equal(read_file(&f->arena, "compilations").chars, "run\nrun\n");
    unsetenv("CC");
}

static void findings_come_in_three_formats(void **state)
{
    const char *pass =
        pass_doing("quote.c", "ph_report(cx, ir->blocks[2].first_instruction, \"\\\"{0}\\n[a](b)\");", "");
    assert_string_equal(run_on_len(pass).out, "Samples.java:10: \"{0}\\u000a[a](b)\n");
    command_result records =
        phial("run", "-p", pass, "-m", "Samples.len", "--format", "jsonl", "--fail-on-findings", SAMPLES);
    assert_string_equal(through_jq(records.out, "[.pass, .file, .line, .bci, .message] | join(\" \")"),
                        "types Samples.java 10 7 \"{0}\n[a](b)\n");
    assert_int_equal(records.status, 3);

    written("my sources/Samples.java", "");
    const char *log = phial("run", "-p", pass, "-m", "Samples.len", "--format", "sarif", "--each",
                            "--source-path", "my sources", SAMPLES, SAMPLES)
                          .out;
    assert_string_equal(
        through_jq(log,
                   "[.version, .runs[0].tool.driver.rules[].id, (.runs[0].results | length)] | join(\" \")"),
        "2.1.0 types 2\n");
    assert_string_equal(through_jq(log,
                                   ".runs[0].results[1] | .message.text, (.locations[0].physicalLocation | "
                                   ".artifactLocation.uri, .region.startLine)"),
                        "\"{{0}}\\u000a[a] (b)\nmy%20sources/Samples.java\n10\n");
    assert_string_equal(through_jq(phial("run", "-p", "types", "--format", "sarif", SAMPLES).out,
                                   ".runs[0].results | length"),
                        "0\n");
    assert_contains(phial("ir", "--annotate", pass, "-m", "Samples.len", SAMPLES).out, "; line 10, n, \"{0}");
}

static void options_are_typed_and_passes_are_timed(void **state)
{
    const char *pass =
        pass_doing("limit.c", "ph_report(cx, 0, \"%d\", (int)ph_int_option(cx, \"most\"));",
                   ", .options = (const ph_option[]){{\"most\", \"a bound\", PH_OPTION_INT, 5}, {0}}");
    assert_contains(run_on_len(pass).out, ": 5\n");
    assert_contains(phial("passes", pass).out, "--set types.most=5  a bound");
    command_result result = phial("run", "-p", pass, "--set", "types.most=-7", "--time", SAMPLES);
    assert_contains(result.out, ": -7\n");
    assert_contains(result.err, "\n(frontend) ");
    assert_contains(result.err, "\ntypes ");
    assert_contains(phial("run", "-p", pass, "--set", "types.most=many", SAMPLES).err,
                    "types.most takes a whole number");
    assert_contains(phial("run", "-p", pass, "--set", "types.least=1", SAMPLES).err, "has no option 'least'");
}

static void what_cannot_be_loaded_is_refused_clearly(void **state)
{
    command_result broken = run_on_len(pass_doing("broken.c", "no_such_function();", ""));
    assert_contains(broken.err, "broken.c:2");
    assert_contains(broken.err, "cannot compile broken.c");
    assert_int_equal(broken.status, 2);
    assert_contains(run_on_len(written("none.c", "#include <phial/pass.h>\n")).err, "none.c defines no pass");
    assert_contains(run_on_len(written("text.so", "not a library")).err, "cannot load text.so");

    assert_int_equal(run_program(&f->arena, "cc", "-shared", "-fPIC", "-DPH_ABI=0",
                                 ("-I" BINARY_DIR "/include"), "-o", "old.so",
                                 pass_doing("old.c", "void gone(void); gone();", ""))
                         .status,
                     0);
    command_result old = run_on_len("old.so");
    assert_contains(old.err, "old.so was built for ABI 0");
    assert_int_equal(old.status, 2);
}

static void a_pass_may_be_in_cpp(void **state)
{
    command_result result = run_on_len(
        pass_doing("plus.cpp", "auto n = new int(7); ph_report(cx, 1, \"n is %d\", *n); delete n;", ""));
    assert_string_equal(result.err, "");
    assert_contains(result.out, "n is 7");
}

static void extensions_may_be_in_capitals(void **state)
{
    const char *pass = pass_doing("LOUD.C", "int class = 7; ph_report(cx, 1, \"%d\", class);", "");
    assert_int_equal(run_on_len(pass).status, 0);
}

static void a_crash_names_the_pass_and_the_method(void **state)
{
    written("crashed/keep", "");
    const char *const crashes[] = {"*(volatile int *)0 = 1;", "__builtin_abort();", "__builtin_exit(0);",
                                   "volatile char room[999]; room[0] = 1; run(cx, ir); room[1] = room[0];"};
    for (size_t i = 0; i < PH_COUNT(crashes); i++) {
        command_result result =
            run_program(&f->arena, "env", "ASAN_OPTIONS=handle_segv=0", "TSAN_OPTIONS=handle_segv=0",
                        (PHIAL_COMMAND), "run", "-p", pass_doing("crash.c", crashes[i], ""), "-m",
                        "Samples.len", "-o", "crashed/out", SAMPLES);
        assert_contains(result.err, "the pass types crashed on Samples.len(Ljava/lang/String;)I");
        assert_true(result.status > 128);
        assert_string_equal(run_program(&f->arena, "ls", "-A", "crashed").out, "keep\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_pass_passes_its_own_test),
        cmocka_unit_test(the_examples_pass_theirs),
        cmocka_unit_test(facts_go_through_callees_handlers_and_initializers),
        cmocka_unit_test(a_constant_is_named_only_by_a_variable_that_holds_it_there),
        cmocka_unit_test(test_names_each_mismatch),
        cmocka_unit_test(a_pass_is_compiled_again_only_when_its_files_change),
        cmocka_unit_test(findings_come_in_three_formats),
        cmocka_unit_test(options_are_typed_and_passes_are_timed),
        cmocka_unit_test(what_cannot_be_loaded_is_refused_clearly),
        cmocka_unit_test(a_pass_may_be_in_cpp),
        cmocka_unit_test(extensions_may_be_in_capitals),
        cmocka_unit_test(a_crash_names_the_pass_and_the_method),
    };
    f = fixture_java("ir");
    setenv("XDG_CACHE_HOME", f->folder, 1);
    int failed = chdir(f->folder) != 0 || cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
