#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <stdio.h>

#define in_folder(name) ph_format(&f->arena, "%s/" name, f->folder)

#define SOURCES (SOURCE_DIR "/tests/fixtures/html")

static fixture *f;

static fixture *awkward_classes(void)
{
    ph_text source = {&f->arena};
    ph_put(&source, "static method \"a\\\"'&amp;<img src=x>\" (I)I \"</script><img src=x "
                    "onerror=alert(1)><!--\" invokestatic f (Ljava/lang/String;)V\n"
                    "  iload 0 ifeq a iload 0 ireturn a: 0 ireturn\n"
                    "static method huge (I)V ");
    for (int i = 0; i < 700; i++)
        ph_put_format(&source, "iload 0 ifeq a%d nop a%d: ", i, i);
    ph_put(&source, "return");
    return fixture_assemble(ph_text_chars(&source));
}

/* Each method has 120 branches. It has a phi at its top that is used at its bottom, and calls the next. */
static fixture *large_class(void)
{
    ph_text source = {&f->arena};
    ph_put(&source, "class Large\n");
    for (int m = 0; m < 8; m++) {
        ph_put_format(&source, "static method m%d (I)I 1 istore 1 iload 0 ifeq top 2 istore 1 top: ", m);
        for (int i = 0; i < 120; i++)
            ph_put_format(&source, "iload 0 %d if_icmpeq a%d iload 0 invokestatic m%d (I)I pop a%d: ", i, i,
                          (m + 1) % 8, i);
        ph_put(&source, "iload 1 ireturn\n");
    }
    return fixture_assemble(ph_text_chars(&source));
}

/* Runs phial with one thread and with several, which must write the same page. */
#define write_page(name, ...)                                                                                \
    save_page(name, run_phial(&f->arena, __VA_ARGS__, "-j", "1"),                                            \
              run_phial(&f->arena, __VA_ARGS__, "-j", "4"))

static const char *save_page(const char *name, command_result alone, command_result together)
{
    assert_int_equal(alone.status, 0);
    assert_true(strcmp(alone.out, together.out) == 0);
    write_file(&f->arena, ph_format(&f->arena, "%s/%s.html", f->folder, name),
               (ph_bytes){(const uint8_t *)alone.out, strlen(alone.out)});
    return alone.out;
}

static void write_pages(void)
{
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown.jar"), "-C", f->input, ".").status,
                     0);
    write_page("bare", "html", in_folder("shown.jar"));
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown-sources.jar"), "-C",
                                 (SOURCE_DIR "/tests/fixtures"), "html")
                         .status,
                     0);
    fixture *awkward = awkward_classes();
    write_page("shown", "html", in_folder("shown.jar"), awkward->input);
    fixture_close(awkward);
    fixture *large = large_class();
    assert_contains(write_page("large", "html", "-m", "Large.*", large->input), "application/zlib");
    fixture_close(large);
#ifndef PHIAL_SANITIZED /* These take long there, and other tests run the same code. */
    write_page("taint", "taint", "--html", "--source-path", SOURCES, f->input);
    write_page("slice", "slice", "--html", "--at", "Flow.java:20", "--main", "Flow", f->input);
#endif
    write_page("dead", "run", "--html", "--pass", "dead-code", f->input);
}

static void the_pages_work_in_a_browser(void **state)
{
    write_pages();
#ifdef PHIAL_SANITIZED
    /* The pages are the same in every build. */
    return;
#endif
    if (run_program(&f->arena, "sh", "-c", "command -v chromium").status)
        skip();
    command_result result = run_program(&f->arena, "timeout", "300", "node",
                                        (SOURCE_DIR "/tests/tools/page/scenarios.mjs"), f->folder);
    fputs(result.err, stderr);
    assert_int_equal(result.status, 0);
}

static void the_name_of_the_output_asks_for_a_page(void **state)
{
    assert_int_equal(
        run_phial(&f->arena, "taint", "--fail-on-findings", "-o", in_folder("named.html"), f->input).status,
        3);
    assert_contains(read_file(&f->arena, in_folder("named.html")).chars, "\"firstView\":\"findings\"");
    assert_int_equal(run_phial(&f->arena, "taint", "--html", "--format", "sarif", f->input).status, 2);
    assert_int_equal(run_phial(&f->arena, "taint", "--html", "--each", f->input).status, 2);
    assert_contains(run_phial(&f->arena, "run", "--html", "--pass", "types", f->input).err,
                    "are no findings");
}

static void a_page_says_that_there_were_errors(void **state)
{
    write_file(&f->arena, in_folder("Broken.class"), (ph_bytes){(const uint8_t *)"\xCA\xFE\xBA\xBE", 4});
    assert_contains(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input).out, "\"hasErrors\":false");
    command_result result =
        run_phial(&f->arena, "run", "--html", "--pass", "dead-code", f->input, in_folder("Broken.class"));
    assert_int_equal(result.status, 1);
    assert_contains(result.out, "\"hasErrors\":true");
    assert_string_equal(
        run_phial(&f->arena, "run", "--html", "--pass", "nullness", f->input, in_folder("Broken.class")).out,
        "");
}

static void sources_come_from_the_source_path(void **state)
{
    assert_lacks(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input).out, "new Box(n)");
    assert_contains(
        run_phial(&f->arena, "html", "-m", "Shown.unpack", "--source-path", SOURCES, f->input).out,
        "new Box(n)");
    assert_int_equal(run_phial(&f->arena, "html", "-m", "Shown.absent", f->input).status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pages_work_in_a_browser),
        cmocka_unit_test(the_name_of_the_output_asks_for_a_page),
        cmocka_unit_test(a_page_says_that_there_were_errors),
        cmocka_unit_test(sources_come_from_the_source_path),
    };
    f = fixture_java("html");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
