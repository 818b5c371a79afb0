#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <unistd.h>

#define in_folder(name) ph_format(&f->arena, "%s/" name, f->folder)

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

static void the_page_works_in_a_browser(void **state)
{
    if (run_program(&f->arena, "sh", "-c", "command -v chromium").status)
        skip();
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown.jar"), "-C", f->input, ".").status,
                     0);
    assert_int_equal(run_program(&f->arena, "jar", "cf", in_folder("shown-sources.jar"), "-C",
                                 (SOURCE_DIR "/tests/fixtures"), "html")
                         .status,
                     0);
    fixture *awkward = awkward_classes();
    command_result written = run_phial(&f->arena, "html", in_folder("shown.jar"), awkward->input);
    assert_int_equal(written.status, 0);
    assert_true(strcmp(written.out,
                       run_phial(&f->arena, "html", "-j", "1", in_folder("shown.jar"), awkward->input).out) ==
                0);
    fixture_close(awkward);

    const char *page = ph_format(&f->arena, "%s<script>{%s}</script>", written.out,
                                 read_file(&f->arena, SOURCE_DIR "/tests/tools/page_driver.js").chars);
    write_file(&f->arena, in_folder("page.html"), (ph_bytes){(const uint8_t *)page, strlen(page)});
    /* Chromium will not start as root with its sandbox. */
    const char *log =
        run_program(&f->arena, "timeout", "120", "chromium", "--headless",
                    geteuid() == 0 ? "--no-sandbox" : "--headless", "--disable-gpu", "--disable-quic",
                    "--no-first-run", "--disable-background-networking", "--disable-component-update",
                    "--disable-sync", ph_format(&f->arena, "--user-data-dir=%s", in_folder("browser")),
                    "--enable-logging=stderr", "--window-size=1366,768", "--virtual-time-budget=20000",
                    "--dump-dom", ph_format(&f->arena, "file://%s", in_folder("page.html")))
            .err;
    assert_contains(log, "all is as expected");
    assert_lacks(strstr(log, ":CONSOLE") + 1, ":CONSOLE");
}

static void sources_come_from_the_source_path(void **state)
{
    assert_lacks(run_phial(&f->arena, "html", "-m", "Shown.unpack", f->input).out, "new Box(n)");
    assert_contains(run_phial(&f->arena, "html", "-m", "Shown.unpack", "--source-path",
                              (SOURCE_DIR "/tests/fixtures/html"), f->input)
                        .out,
                    "new Box(n)");
    assert_int_equal(run_phial(&f->arena, "html", "-m", "Shown.absent", f->input).status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_works_in_a_browser),
        cmocka_unit_test(sources_come_from_the_source_path),
    };
    f = fixture_java("html");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
