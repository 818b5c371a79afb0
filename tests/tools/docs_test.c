/* The manual's examples, run against an installed phial that was moved, outside the checkout.
 *
 * In a page, a block marked `file=NAME` is written to that file. In a `console` block, each line that begins
 * with $ is run, and must print the lines after it; `...` stands for the rest of the output. */
#include "support/command.h"
#include "support/files.h"
#include "support/test.h"

#include <glob.h>
#include <phial/text.h>
#include <stdlib.h>
#include <unistd.h>

static ph_arena arena;
static char folder[] = "/tmp/phial-test-XXXXXX";

static const char *output_of(const char *script)
{
    command_result result = run_program(&arena, "timeout", "900", "bash", "-eo", "pipefail", "-c", script);
    if (result.status)
        fail_msg("%s\nended with %d:\n%s%s", script, result.status, result.out, result.err);
    return result.out;
}

static const char *between(const char *start, const char *end)
{
    return ph_copy_string(&arena, (ph_string){start, (size_t)(end - start)});
}

static const char *without_last_newlines(const char *text)
{
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        length--;
    return between(text, text + length);
}

static unsigned run_console(const char *block)
{
    unsigned count = 0;
    for (const char *command = block; *command; count++) {
        const char *output = strchr(command, '\n');
        const char *next = strstr(output, "\n$ ");
        next = next ? next + 1 : output + strlen(output);
        const char *wanted = without_last_newlines(between(output + 1, next));
        const char *got = without_last_newlines(output_of(between(command + strlen("$ "), output)));
        const char *gap = strstr(wanted, "...");
        if (gap && !gap[3] && strlen(got) >= (size_t)(gap - wanted))
            got = ph_format(&arena, "%.*s...", (int)(gap - wanted), got);
        assert_string_equal(got, wanted);
        command = next;
    }
    return count;
}

/* Works in a new folder, and returns the number of commands run. */
static unsigned follow(const char *page)
{
    char *work = (char *)ph_format(&arena, "%s/work-XXXXXX", folder);
    assert_int_equal(chdir(mkdtemp(work)), 0);
    unsigned count = 0;
    for (const char *at = read_file(&arena, page).chars; (at = strstr(at, "\n```"));) {
        const char *body = strchr(at + 1, '\n') + 1;
        const char *end = strstr(body - 1, "\n```") + 1;
        const char *label = between(at + strlen("\n```"), body - 1);
        if (strstr(label, "file="))
            write_file(&arena, ph_format(&arena, "%s/%s", work, strstr(label, "file=") + strlen("file=")),
                       (ph_bytes){(const uint8_t *)body, (size_t)(end - body)});
        if (strcmp(label, "console") == 0)
            count += run_console(between(body, end));
        at = end + strlen("```");
    }
    return count;
}

static int install(void **state)
{
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    setenv("source", SOURCE_DIR, 1);
    setenv("build", BINARY_DIR, 1);
    setenv("prefix", ph_format(&arena, "%s/moved", folder), 1);
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("PATH", ph_format(&arena, "%s/moved/bin:%s", folder, getenv("PATH")), 1);
    output_of("cmake --install \"$build\" --prefix first && mv first \"$prefix\"");
    setenv("PKG_CONFIG_PATH", without_last_newlines(output_of("find \"$prefix\" -name pkgconfig")), 1);
    return 0;
}

static void every_console_example_prints_what_it_shows(void **state)
{
    glob_t pages;
    assert_int_equal(glob(SOURCE_DIR "/docs/*.md", 0, NULL, &pages), 0);
    unsigned count = follow(SOURCE_DIR "/README.md");
    for (size_t i = 0; i < pages.gl_pathc; i++)
        count += follow(pages.gl_pathv[i]);
    globfree(&pages);
    assert_true(count >= 9);
}

static void every_link_leads_to_a_file(void **state)
{
    assert_string_equal(
        output_of("for page in {\"$source\",\"$prefix\"/share/doc/phial}/{README.md,docs/*.md}; do { grep "
                  "-oP '\\]\\(\\K[^):#]+(?=[)#])' "
                  "\"$page\" || true; } |"
                  " while read -r to; do [ -e \"${page%/*}/$to\" ] || echo \"$page: $to\"; done; done"),
        "");
}

static void the_library_exports_only_what_its_headers_declare(void **state)
{
    assert_string_equal(output_of("cat \"$prefix\"/include/phial/* > all.h; nm -D --defined-only "
                                  "\"$(pkg-config --variable=libdir phial)/libphial.so\" |"
                                  " while read -r _ _ name; do [[ $name == __st*_ph_passes ]] || grep -qw "
                                  "\"$name\" all.h || echo \"$name\"; done"),
                        "");
}

static void each_header_compiles_alone_and_all_as_cxx(void **state)
{
    assert_string_equal(
        output_of(
            "cc -std=c17 -Wall -Wextra -Wno-missing-field-initializers -fsyntax-only $(pkg-config --cflags "
            "phial) -x c \"$prefix\"/include/phial/*.h 2>&1;"
            " for h in \"$prefix\"/include/phial/*.h; do echo \"#include <phial/${h##*/}>\"; done > all.cc;"
            " c++ -std=c++17 -Wall -fsyntax-only $(pkg-config --cflags phial) all.cc 2>&1"),
        "");
}

static void the_package_works_where_it_is_unpacked(void **state)
{
    assert_string_equal(
        output_of("cpack --config \"$build/CPackConfig.cmake\" -B packages >&2; tar -tf packages/*.tar.gz | "
                  "grep -c /bin/phial;"
                  " dpkg-deb -x packages/*.deb root; cd root; usr/bin/phial new-pass demo >&2; usr/bin/phial "
                  "test demo.c Demo.java;"
                  " grep -c '^.SS callgraph' usr/share/man/man1/phial.1"),
        "1\nok: 1 as wanted, 0 wrong\n1\n");
}

/* The shells' own completion builtins work only on a terminal, so these two tests stand in for them. */
static void bash_completes_words_passes_and_plugins(void **state)
{
    assert_string_equal(
        output_of("cd \"$(mktemp -dp .)\"; touch 'dead end.c' dead.txt; compopt() { :; };"
                  " source \"$prefix/share/bash-completion/completions/phial\";"
                  " try() { COMP_WORDS=(phial \"$@\") COMP_CWORD=$#; _phial phial; printf %s, "
                  "\"${COMPREPLY[@]}\"; };"
                  " try dot --graph p; try reflect --level p; try run -p dea; try ir --derive n"),
        "postdom,paths,path,program,dead_code,dead end.c,newvalue,");
}

static void zsh_completes_words_and_passes(void **state)
{
    if (run_program(&arena, "sh", "-c", "command -v zsh").status)
        skip();
    assert_string_equal(output_of("zsh -fc 'compadd() { shift; print $@ }; _files() { print files };"
                                  " try() { words=(phial $@ \"\"); CURRENT=$#words;"
                                  " source $prefix/share/zsh/vendor-completions/_phial };"
                                  " try reflect --level; try ir --derive; try ir --types'"),
                        "strict flow path program\ndirect fold lower newvalue\nfiles\nfiles\n");
}

/* The first job's input is a pipe, on which it waits until it is killed. */
static void a_corpus_study_survives_a_kill_and_a_bad_jar(void **state)
{
    assert_string_equal(
        output_of(
            "mkdir study; cd study; mkfifo a.jar; echo broken > b.jar; cp /usr/share/java/asm.jar c.jar;"
            " study='parallel --will-cite -j 1 --joblog log --resume -n 2 phial stats --each --format jsonl "
            "-o {#}.jsonl {}  ::: a.jar b.jar c.jar';"
            " $study & exec 3> a.jar; kill -TERM $!; wait || true; exec 3>&-; ls -A | tr '\\n' ' '; echo;"
            " rm a.jar; cp c.jar a.jar; $study || true; cat *.jsonl | jq -r .input"),
        "a.jar b.jar c.jar log \na.jar\nc.jar\n");
}

#define EMBEDDED " jrt: java.lang.Math floorMod"

static void programs_build_against_the_installation(void **state)
{
    assert_contains(
        output_of("cc \"$source/tools/examples/embed.c\" $(pkg-config --cflags --libs phial) -o embed;"
                  " LD_LIBRARY_PATH=$(pkg-config --variable=libdir phial) ./embed" EMBEDDED),
        "irem v1, v2");
    assert_contains(
        output_of(
            "cmake -S \"$prefix/share/doc/phial/tools/examples\" -B examples "
            "-DCMAKE_PREFIX_PATH=\"$prefix\"; "
            "cmake --build examples;"
            " phial test examples/exits.so \"$source/tools/examples/Exits.java\"; examples/embed" EMBEDDED),
        "irem v1, v2");
}

static void a_project_can_fetch_phial_by_its_git_url(void **state)
{
    follow(SOURCE_DIR "/docs/library.md");
    assert_contains(output_of("mkdir copy; tar -C \"$source\" --exclude='./build*' --exclude=.git -c . | tar "
                              "-C copy -x; git -C copy init -q;"
                              " git -C copy add .; git -C copy -c user.name=test -c "
                              "user.email=test@example.com commit -qm copy;"
                              " phial new-pass demo; cp \"$source/tools/examples/embed.c\" .;"
                              " cmake -G Ninja -B build -DPHIAL_URL=\"file://$PWD/copy\"; cmake --build "
                              "build; build/embed" EMBEDDED),
                    "irem v1, v2");
    assert_string_equal(output_of("fetched=build/_deps/phial-build/phial; $fetched test demo.c Demo.java; "
                                  "$fetched test build/demo.so Demo.java"),
                        "ok: 1 as wanted, 0 wrong\nok: 1 as wanted, 0 wrong\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_console_example_prints_what_it_shows),
        cmocka_unit_test(every_link_leads_to_a_file),
        cmocka_unit_test(the_library_exports_only_what_its_headers_declare),
        cmocka_unit_test(each_header_compiles_alone_and_all_as_cxx),
        cmocka_unit_test(the_package_works_where_it_is_unpacked),
        cmocka_unit_test(bash_completes_words_passes_and_plugins),
        cmocka_unit_test(zsh_completes_words_and_passes),
        cmocka_unit_test(a_corpus_study_survives_a_kill_and_a_bad_jar),
        cmocka_unit_test(programs_build_against_the_installation),
        cmocka_unit_test(a_project_can_fetch_phial_by_its_git_url),
    };
    int failed = cmocka_run_group_tests(tests, install, NULL);
    remove_folder(folder);
    ph_arena_free(&arena);
    return failed;
}
