#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include "support/assembler.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAMPLES (FIXTURE_CLASSES("ir"))
#define phial(...) run_phial(&f->arena, __VA_ARGS__)
#define shell(script, ...) run_program(&f->arena, "bash", "-c", script, (PHIAL_COMMAND), __VA_ARGS__)

static fixture *f;

static const char *path_of(const char *name)
{
    return ph_format(&f->arena, "%s/%s", f->folder, name);
}

static const char *written(const char *name, ph_bytes bytes)
{
    write_file(&f->arena, path_of(name), bytes);
    return path_of(name);
}

static void check_wrong_call(command_result result, const char *complaint)
{
    assert_contains(result.err, complaint);
    assert_string_equal(result.out, "");
    assert_int_equal(result.status, 2);
}

static void a_wrong_call_says_what_is_wrong(void **state)
{
    check_wrong_call(phial("irr"), "there is no command 'irr'");
    check_wrong_call(phial("ir"), "ir needs an input");
    check_wrong_call(phial("ir", SAMPLES, "--bogus"), "ir has no option --bogus");
    check_wrong_call(phial("ir", SAMPLES, "-m"), "-m needs an argument");
    check_wrong_call(phial("ir", "-j", "0", SAMPLES), "--jobs takes a number from 1");
    check_wrong_call(phial("ir", "--pi", "null,nil", SAMPLES), "not 'nil'");
    check_wrong_call(phial("ir", "--derive", "types", SAMPLES), "types derives no IR");
    check_wrong_call(phial("reflect", "--set", "values.policy=any", SAMPLES),
                     "values.policy cannot be 'any'");
    check_wrong_call(phial("stats", "--format", "sarif", SAMPLES), "--format takes text or jsonl");
    check_wrong_call(phial("run", "--pass", "nope", SAMPLES), "there is no pass 'nope'");
    check_wrong_call(phial("stats", path_of("absent.jar")), "absent.jar");
    check_wrong_call(phial("stats", written("empty.jar", (ph_bytes){(const uint8_t *)""})), "empty.jar");
}

static void every_command_has_help_that_fits_a_terminal(void **state)
{
    const char *overview = phial("--help").out;
    int commands = 0;
    for (const char *line = strstr(overview, "Commands:\n") + strlen("Commands:\n"); *line == ' ';
         line = strchr(line, '\n') + 1) {
        const char *name = ph_copy_string(&f->arena, (ph_string){line + 2, strcspn(line + 2, " ")});
        command_result help = phial(name, "--help");
        assert_int_equal(help.status, 0);
        assert_contains(help.out, ph_format(&f->arena, "Usage: phial %s ", name));
        for (const char *c = help.out; *c; c += strcspn(c, "\n") + 1)
            assert_in_range(strcspn(c, "\n"), 0, 80);
        commands++;
    }
    assert_true(commands >= 8);
    assert_contains(phial("--version").out, ph_version());
}

static void methods_are_chosen_by_glob(void **state)
{
    assert_contains(phial("stats", "--format=jsonl", "-m", "java.lang.Math.abs", "jrt:").out,
                    "{\"classes\":1,\"methods\":4,");
    assert_contains(phial("stats", "--format=jsonl", "-m", "java.lang.Math.abs(I)I", "-m",
                          "java.lang.Math.ab?(?)J", "jrt:")
                        .out,
                    "\"methods\":2,");
    assert_contains(phial("stats", "--format=jsonl", "-m", "*.sum([II)I", SAMPLES).out, "\"methods\":1,");
    check_wrong_call(phial("ir", "-m", "String.hashcode", "jrt:java.base"),
                     "the nearest: java.lang.String.hashCode()I");
    check_wrong_call(phial("ir", "-m", "java.lang.Object.hashCode", "jrt:"), "is native");
    check_wrong_call(phial("ir", "-m", "java.lang.String.length", SAMPLES), "not among the inputs");
}

static void bad_input_is_named_and_the_rest_is_analysed(void **state)
{
    assembled_classes classes = assemble(
        &f->arena, "class A static method bad ()V iadd  static method good ()V return  class B field x I");
    written("mixed/A.class", classes.items[0].bytes);
    written("mixed/B.class", (ph_bytes){classes.items[1].bytes.data, classes.items[1].bytes.size - 5});
    command_result result = phial("ir", path_of("mixed"));
    assert_string_equal(result.err,
                        ph_format(&f->arena,
                                  "phial: error: %s: A.bad()V: at bytecode 0: the stack underflows\n"
                                  "phial: error: %s: the class file is truncated in its fields\n",
                                  path_of("mixed/A.class"), path_of("mixed/B.class")));
    assert_contains(result.out, "method static A.good()V");
    assert_int_equal(result.status, 1);
    assert_contains(phial("stats", "--format", "jsonl", path_of("mixed")).out,
                    "{\"classes\":1,\"methods\":2,\"failed\":2,");
}

static void output_is_the_same_on_any_number_of_threads(void **state)
{
    const char *one = phial("ir", "--types", "--pi", "all", "-j", "1", "jrt:java.sql", "jrt:java.logging",
                            "jrt:java.naming")
                          .out;
    const char *eight = phial("ir", "--types", "--pi", "all", "-j", "8", "jrt:java.naming",
                              "jrt:java.logging", "jrt:java.sql")
                            .out;
    assert_true(strlen(one) > 1000000);
    assert_true(strcmp(one, eight) == 0);
}

static void normal_edges_leave_out_handlers_and_their_phi_operands(void **state)
{
    const char *text = phial("ir", "--edges", "normal", "-m", "Samples.len", SAMPLES).out;
    assert_contains(text, "phi [b1: 0] [b3: v6] ");
    assert_lacks(text, "b4");
}

static void each_input_can_be_a_program_of_its_own(void **state)
{
    command_result result =
        phial("stats", "--each", "--format", "jsonl", "jrt:java.sql", path_of("absent.jar"), SAMPLES);
    assert_contains(result.out, "{\"input\":\"jrt:java.sql\",\"classes\":");
    assert_contains(result.out, "/ir\",\"classes\":1,");
    assert_int_equal(result.status, 1);
}

static void a_glob_need_match_in_only_one_of_the_programs(void **state)
{
    command_result result =
        phial("stats", "--each", "--format=jsonl", "-m", "Samples.len", "jrt:java.sql", SAMPLES);
    assert_contains(result.out, "/ir\",\"classes\":1,\"methods\":1,");
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    check_wrong_call(phial("stats", "--each", "-m", "Samples.lem", "jrt:java.sql", SAMPLES),
                     "the nearest: Samples.len");
}

static void inputs_without_any_class_are_nothing_to_read(void **state)
{
    written("hollow/notes.txt", (ph_bytes){(const uint8_t *)"x", 1});
    check_wrong_call(phial("run", "-p", "nullness", "--fail-on-findings", path_of("hollow")),
                     "nothing to read");
    assert_int_equal(phial("stats", path_of("hollow"), SAMPLES).status, 0);
    assert_contains(phial("stats", "--each", "--format=jsonl", path_of("hollow")).out, "\"classes\":0,");
}

static void whatever_runs_passes_takes_assertions(void **state)
{
    assert_contains(phial("ir", "--assertions", "on", SAMPLES).out, "Samples.len");
    assert_contains(phial("dot", "--assertions", "off", SAMPLES).out, "Samples.len");
    assert_int_equal(phial("stats", "--assertions", "on", SAMPLES).status, 0);
}

static void a_file_is_replaced_only_when_complete(void **state)
{
    const char *path = written("out/ir.txt", (ph_bytes){(const uint8_t *)"old", 3});
    assert_int_equal(chmod(path, 0640), 0);
    assert_int_equal(phial("ir", "-m", "nothing", "-o", path, SAMPLES).status, 2);
    check_wrong_call(shell("ulimit -f 8; exec \"$0\" ir -o \"$1\" jrt:java.sql", path), "File too large");
    check_wrong_call(phial("ir", "-o", path, path), "will not be overwritten");
    assert_string_equal(read_file(&f->arena, path).chars, "old");
    assert_string_equal(run_program(&f->arena, "ls", "-A", path_of("out")).out, "ir.txt\n");

    assert_int_equal(symlink(path, path_of("link")), 0);
    assert_int_equal(phial("ir", "-o", path_of("link"), SAMPLES).status, 0);
    assert_string_equal(read_file(&f->arena, path).chars, phial("ir", SAMPLES).out);
    assert_string_equal(run_program(&f->arena, "stat", "-c%a", path).out, "640\n");
}

static void a_full_disk_or_a_closed_pipe_is_no_success(void **state)
{
    check_wrong_call(phial("stats", "-o", "/dev/full", SAMPLES), "No space left");
    check_wrong_call(shell("exec \"$0\" stats \"$1\" >/dev/full", SAMPLES),
                     "cannot write to standard output");
    check_wrong_call(shell("exec \"$0\" \"$1\" >/dev/full", "--help"), "cannot write to standard output");
    assert_int_equal(shell("set -o pipefail; \"$0\" ir \"$1\" | true", "jrt:java.base").status,
                     128 + SIGPIPE);
    check_wrong_call(shell("set -o pipefail; trap '' PIPE; \"$0\" ir \"$1\" | true", "jrt:java.base"),
                     "Broken pipe");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_call_says_what_is_wrong),
        cmocka_unit_test(every_command_has_help_that_fits_a_terminal),
        cmocka_unit_test(methods_are_chosen_by_glob),
        cmocka_unit_test(bad_input_is_named_and_the_rest_is_analysed),
        cmocka_unit_test(output_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(normal_edges_leave_out_handlers_and_their_phi_operands),
        cmocka_unit_test(each_input_can_be_a_program_of_its_own),
        cmocka_unit_test(a_glob_need_match_in_only_one_of_the_programs),
        cmocka_unit_test(inputs_without_any_class_are_nothing_to_read),
        cmocka_unit_test(whatever_runs_passes_takes_assertions),
        cmocka_unit_test(a_file_is_replaced_only_when_complete),
        cmocka_unit_test(a_full_disk_or_a_closed_pipe_is_no_success),
    };
    f = fixture_java("ir");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
