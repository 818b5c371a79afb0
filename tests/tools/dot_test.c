#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/dot.h>
#include <stdlib.h>

#define OTHERS (FIXTURE_CLASSES("html"))
#define DEMO (FIXTURE_CLASSES("dot"))

static const char *output_of(command_result result)
{
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    return result.out;
}

static const char *path_in(fixture *f, const char *name)
{
    return ph_format(&f->arena, "%s/%s", f->folder, name);
}

/* `tail>head` for each edge, as Graphviz reads the graph, sorted. */
static const char *edges_of(fixture *f, const char *method, const char *graph, const char *edges)
{
    const char *dot = path_in(f, "graph.dot");
    const char *list = path_in(f, "edges");
    output_of(
        run_phial(&f->arena, "dot", "-m", method, "--graph", graph, "--edges", edges, "-o", dot, f->input));
    const char *unsorted =
        output_of(run_program(&f->arena, "gvpr", "E { printf(\"%s>%s\\n\", tail.name, head.name) }", dot));
    write_file(&f->arena, list, (ph_bytes){(const uint8_t *)unsorted, strlen(unsorted)});
    return output_of(run_program(&f->arena, "env", "LC_ALL=C", "sort", list));
}

static void each_graph_has_its_edges(void **state)
{
    fixture *f = *state;
    assert_string_equal(edges_of(f, "Demo.len", "cfg", "all"),
                        "b1>b2\nb1>b5\nb2>b3\nb2>b4\nb3>b5\nb4>b5\nb5>exit\nentry>b1\n");
    assert_string_equal(edges_of(f, "Demo.len", "cfg", "normal"),
                        "b1>b2\nb1>b5\nb2>b3\nb3>b5\nb5>exit\nentry>b1\n");
    assert_string_equal(edges_of(f, "Demo.len", "dom", "all"),
                        "b1>b2\nb1>b5\nb1>exit\nb2>b3\nb2>b4\nentry>b1\n");
    assert_string_equal(edges_of(f, "Demo.len", "postdom", "normal"),
                        "b1>entry\nb3>b2\nb5>b1\nb5>b3\nexit>b5\n");
    assert_string_equal(edges_of(f, "Demo.len", "cdg", "normal"), "b1>b2\nb1>b3\nentry>b1\nentry>b5\n");
    assert_string_equal(edges_of(f, "Demo.len", "defuse", "all"), "v1>v5\nv1>v6\nv6>v7\nv6>v8\nv8>v9\n");
    assert_string_equal(edges_of(f, "Demo.spin", "postdom", "all"), "b1>entry\nb3>b1\nb3>b2\nexit>b3\n");
}

static void labels_show_pis_catches_types_names_and_lines(void **state)
{
    fixture *f = *state;
    const char *dot = output_of(
        run_phial(&f->arena, "dot", "-m", "Demo.len", "--pi", "null", "--types", "--full-names", DEMO));
    assert_contains(dot, "digraph \"Demo.len(Ljava/lang/String;)I\"");
    assert_contains(dot, "label=\" false\\l v6: java.lang.String");
    assert_contains(dot, "= pi v1 != null  ; s\\l\"");
    assert_contains(dot, "label=\" catch java.lang.RuntimeException\\l v8");
    assert_contains(dot, "line 18\\lv7: int = invokevirtual java.lang.String.length()I v6  ; n\\l");
    assert_contains(dot, "phi [b1: 0] [b3: v7] [b4: -1]");
    assert_contains(
        output_of(run_phial(&f->arena, "dot", "-m", "Demo.len", "--pi", "null", "--edges", "normal", DEMO)),
        "phi [b1: 0] [b3: v7]  ;");
}

static void names_are_short_and_throwing_is_a_mark(void **state)
{
    fixture *f = *state;
    const char *dot = output_of(run_phial(&f->arena, "dot", "-m", "Demo.len", DEMO));
    assert_contains(dot, "label=\"b2 \xE2\x86\xAF  line 18\\lv6 = invokevirtual String.length v1  ; n\\l\", "
                         "tooltip=\"v6 = invokevirtual java.lang.String.length()I v1\"");
    assert_lacks(dot, "b2 -> exit");
    dot = output_of(run_phial(&f->arena, "dot", "--throw-edges", "-m", "Demo.len", DEMO));
    assert_contains(dot, "b2 -> exit");
    assert_lacks(dot, "\xE2\x86\xAF");
    assert_contains(output_of(run_phial(&f->arena, "dot", "--outline", "-m", "Demo.len", DEMO)),
                    "label=\"b1  line 16\\lif s == null\\l\"");
}

static void any_pass_gives_colours_and_a_legend(void **state)
{
    fixture *f = *state;
    const char *dot = output_of(run_phial(&f->arena, "dot", "--color", "nullness", "-m", "Demo.len", DEMO));
    assert_contains(dot, "bgcolor=\"#ffe08a\"><font point-size=\"11\"> may be null <");
    assert_contains(dot, "bgcolor=\"#ffe08a\">v1 = parameter");
    dot = output_of(run_phial(&f->arena, "dot", "--color", "dead-code", "-m", "Shown.load", OTHERS));
    assert_contains(dot, "> never runs <");
    assert_contains(dot, "return null\\l\", color=\"#9a6700\", fillcolor=\"#ffe08a\"");
    assert_contains(dot, "color=\"#0969da\", fontcolor=\"#0969da\", style=\"bold\"");
    assert_int_equal(run_phial(&f->arena, "dot", "--color", "fold", DEMO).status, 2);
}

typedef struct size {
    long width, height;
} size;

static size size_of_svg(fixture *f, const char *path)
{
    const char *svg = strstr(read_file(&f->arena, path).chars, "<svg ");
    return (size){strtol(strstr(svg, "width=") + 7, NULL, 10), strtol(strstr(svg, "height=") + 8, NULL, 10)};
}

static void a_tall_method_is_cut_into_columns(void **state)
{
    fixture *f = *state;
    const char *path = path_in(f, "tall.svg");
    output_of(run_phial(&f->arena, "dot", "--outline", "-m", "java.util.HashMap.putVal", "-o", path,
                        "jrt:java.base"));
    size cut = size_of_svg(f, path);
    output_of(run_phial(&f->arena, "dot", "--outline", "--columns", "1", "-m", "java.util.HashMap.putVal",
                        "-o", path, "jrt:java.base"));
    assert_true(cut.width > cut.height && cut.height < size_of_svg(f, path).height * 2 / 3);

    const char *dot = output_of(run_phial(&f->arena, "dot", "--columns", "2", "-m", "Demo.len", DEMO));
    assert_contains(dot, "label=\"to b5\"");
    assert_contains(dot, "label=\"from b1");
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* A slide has 960 by 540 points, and the text 11. */
static void thirty_blocks_are_drawn_compactly(void **state)
{
    fixture *f = *state;
    const char *path = path_in(f, "compact.svg");
#define PUT_VAL "-m", "java.util.HashMap.putVal", "jrt:java.base"
    output_of(run_phial(&f->arena, "dot", "-o", path, PUT_VAL));
    size drawn = size_of_svg(f, path);
    assert_true(drawn.width < 960 * 11 / 6 && drawn.height < 540 * 11 / 6);
    const char *svg = read_file(&f->arena, path).chars;
    assert_contains(svg, "getfield .table v1");
    assert_int_equal(count_of(svg, "true<"), count_of(run_phial(&f->arena, "dot", PUT_VAL).out, " true"));

    output_of(run_phial(&f->arena, "dot", "-m", "Demo.len", "-o", path, DEMO));
    assert_contains(read_file(&f->arena, path).chars, ">exit<");
    const char *dot = output_of(run_phial(&f->arena, "dot", "--compact", "-m", "Demo.sum", DEMO));
    assert_contains(dot, "label=\"b7  line 8\\lcatch RuntimeException\\lreturn -1\\l\"");
    assert_contains(dot, "label=\" v10 = catch\"");
    assert_lacks(dot, "exit");

    fixture *named =
        fixture_assemble("static method f ()V \"see Test.f\" invokestatic g (Ljava/lang/String;)V"
                         " \"see Test.f\" invokestatic Other.g (Ljava/lang/String;)V return");
    dot = output_of(run_phial(&f->arena, "dot", "--compact", named->input));
    assert_contains(dot, "invokestatic .g &quot;see Test.f&quot;");
    assert_contains(dot, "invokestatic Other.g &quot;see Test.f&quot;");
    fixture_close(named);
}

static void a_picture_says_that_there_were_errors(void **state)
{
    static const char warning[] = "Incomplete: phial reported 1 error<";
    fixture *f = *state;
    const char *path = path_in(f, "errors.svg");
    const char *broken = path_in(f, "Broken.class");
    write_file(&f->arena, broken, (ph_bytes){(const uint8_t *)"\xCA\xFE\xBA\xBE", 4});
    static const char *const methods[] = {"Demo.len", "Demo.*"};
    for (size_t i = 0; i < PH_COUNT(methods); i++) {
        assert_int_equal(run_phial(&f->arena, "dot", "-m", methods[i], "-o", path, DEMO, broken).status, 1);
        assert_int_equal(count_of(read_file(&f->arena, path).chars, warning), 1);
        assert_contains(read_file(&f->arena, path).chars, ">Demo.len<");
        output_of(run_phial(&f->arena, "dot", "-m", methods[i], "-o", path, DEMO));
        assert_lacks(read_file(&f->arena, path).chars, "Incomplete");
    }
    assert_contains(run_phial(&f->arena, "run", "--dot", "--pass", "dead-code", OTHERS, broken).out, warning);
    assert_contains(
        run_phial(&f->arena, "callgraph", "--algorithm", "rta", "--dot", "-m", "Flow.quoted", OTHERS, broken)
            .out,
        warning);
}

static void paths_and_slices_are_drawn(void **state)
{
    fixture *f = *state;
    const char *dot =
        run_phial(&f->arena, "taint", "--dot", "--source-path", (SOURCE_DIR "/tests/fixtures/html"), OTHERS)
            .out;
    assert_contains(dot, "command: untrusted input reaches Runtime.exec");
    assert_contains(dot, "Flow.quoted\\lline 3: returned\\l    return &quot;'&quot; + text");
    assert_contains(dot, "step1 -> step4");
    const char *path = path_in(f, "slice.svg");
    assert_int_equal(
        run_phial(&f->arena, "slice", "--at", "Flow.java:20", "--main", "Flow", "-o", path, OTHERS).status,
        0);
    assert_contains(read_file(&f->arena, path).chars, "What Flow.java:20 depends on");
    assert_contains(read_file(&f->arena, path).chars, ">Flow.quoted<");
    assert_contains(run_phial(&f->arena, "taint", "--dot", DEMO).out, "Nothing was found");
}

#define call_picture(f, ...)                                                                                 \
    run_phial(&(f)->arena, "callgraph", "--algorithm", "rta", "--dot", __VA_ARGS__, (f)->input).out

/* Each of 60 methods calls `busy` and the one before it. */
static void a_call_graph_folds_what_does_not_fit(void **state)
{
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source, "static method leaf ()V return\nstatic method busy ()V invokestatic leaf ()V "
                    "return\nstatic method m0 ()V return\n");
    for (int i = 1; i <= 60; i++)
        ph_put_format(&source, "static method m%d ()V invokestatic busy ()V invokestatic m%d ()V return\n", i,
                      i - 1);
    fixture *f = fixture_assemble(ph_text_chars(&source));
#define FROM_THE_LAST "--set", "callgraph.entries=Test.m60"
    const char *dot = call_picture(f, FROM_THE_LAST, "-m", "Test.busy", "--group", "method", "--direction",
                                   "callers", "--depth", "2");
    assert_contains(dot, "and 53 more methods");
    assert_lacks(dot, "leaf");
    assert_contains(call_picture(f, FROM_THE_LAST, "--why", "Test.m0"), "43 more methods");
#ifndef PHIAL_SANITIZED /* Each graph has the JVM's own entry points, which take seconds under a sanitizer.  \
                         */
    assert_contains(call_picture(f, FROM_THE_LAST, "-m", "Test.busy"),
                    "Test\\l  m1\\l  m2\\l  and 58 more\\l");
    assert_lacks(call_picture(f, FROM_THE_LAST, "-m", "Test.m9", "--group", "method"), "Test.m7");
    assert_contains(call_picture(f, FROM_THE_LAST, "-m", "Test.m9", "--group", "method", "--depth", "2"),
                    "Test.m7");
    assert_contains(call_picture(f, FROM_THE_LAST, "-m", "Test.busy", "--group", "package"),
                    "the unnamed package");
    static const char *const choices[] = {"--method=*", "--why=Test.*"};
    for (size_t i = 0; i < PH_COUNT(choices); i++) {
        assert_string_equal(call_picture(f, FROM_THE_LAST, choices[i], "-o", path_in(f, "calls.svg")), "");
        size drawn = size_of_svg(f, path_in(f, "calls.svg"));
        assert_in_range(PH_MAX(drawn.width, drawn.height), 100, 2000);
    }
#endif
    fixture_close(f);
    ph_arena_free(&arena);
}

/* gvpr reads with cgraph, and complains of any flaw. */
static void cgraph_reads_back_all_bulk_output(void **state)
{
    fixture *f = *state;
    const char *path = path_in(f, "all.dot");
    for (const char *const *graph = ph_picture_names; *graph; graph++) {
        output_of(run_phial(&f->arena, "dot", "--graph", *graph, "--pi", "all", "--color", "nullness", "-m",
                            "java.util.regex.*", "-o", path, "jrt:java.base"));
        const char *dot = read_file(&f->arena, path).chars;
        size_t graphs = 0;
        size_t edges = 0;
        for (const char *line = dot; *line; line = strchr(line, '\n') + 1) {
            graphs += *line == 'd';
            edges += *line == '\t' && line[strcspn(line, " \n") + 1] == '-';
        }
        assert_string_equal(
            output_of(run_program(
                &f->arena, "gvpr",
                "BEGIN { int g, e; } BEG_G { g++; } E { e++; } END { printf(\"%d %d\", g, e); }", path)),
            ph_format(&f->arena, "%zu %zu", graphs, edges));
    }
}

static void any_number_of_threads_writes_the_same(void **state)
{
    fixture *f = *state;
    const char *methods = "java.util.Tree*";
    const char *alone = output_of(run_phial(&f->arena, "dot", "-j1", "-m", methods, "jrt:java.base"));
    assert_contains(alone, "digraph \"java.util.TreeMap.size()I\"");
    assert_true(
        strcmp(alone, output_of(run_phial(&f->arena, "dot", "-j8", "-m", methods, "jrt:java.base"))) == 0);
}

static void several_methods_make_one_picture(void **state)
{
    fixture *f = *state;
    output_of(run_phial(&f->arena, "dot", "-o", path_in(f, "all.svg"), DEMO));
    const char *svg = read_file(&f->arena, path_in(f, "all.svg")).chars;
    assert_contains(svg, ">Demo.len<");
    assert_contains(svg, ">Demo.spin<");
    assert_lacks(strstr(svg, "<svg") + 1, "<svg");
    assert_contains(svg, "case 1<");
    assert_int_equal(count_of(svg, "false<"), count_of(run_phial(&f->arena, "dot", DEMO).out, " false"));
    output_of(run_phial(&f->arena, "dot", "--outline", "-o", path_in(f, "all.svg"), DEMO));
    assert_contains(read_file(&f->arena, path_in(f, "all.svg")).chars, " F <");

    output_of(run_phial(&f->arena, "dot", "-m", "Demo.len", "-o", path_in(f, "a b;$x.PNG"), DEMO));
    assert_memory_equal(read_file(&f->arena, path_in(f, "a b;$x.PNG")).chars, "\x89PNG", 4);
    output_of(run_phial(&f->arena, "dot", "-m", "Demo.len", "-o", path_in(f, "len.pdf"), DEMO));
    assert_memory_equal(read_file(&f->arena, path_in(f, "len.pdf")).chars, "%PDF", 4);
}

static void assert_refused(fixture *f, command_result result, const char *path, const char *cause)
{
    assert_int_equal(result.status, 2);
    assert_contains(result.err, cause);
    assert_string_equal(read_file(&f->arena, path).chars, "old");
}

static void a_failure_leaves_the_old_picture(void **state)
{
    fixture *f = *state;
    ph_arena *arena = &f->arena;
    const char *path = path_in(f, "old.svg");
    const char *only_here = ph_format(arena, "PATH=%s", f->folder);
    write_file(arena, path, (ph_bytes){(const uint8_t *)"old", 3});
    assert_refused(f, run_program(arena, "env", only_here, (PHIAL_COMMAND), "dot", "-o", path, DEMO), path,
                   "install Graphviz");
    output_of(run_program(arena, "ln", "-s", "/bin/false", path_in(f, "dot")));
    assert_refused(f, run_program(arena, "env", only_here, (PHIAL_COMMAND), "dot", "-o", path, DEMO), path,
                   "dot failed with status 1");
    assert_refused(f, run_phial(arena, "dot", "-o", path, "jrt:java.base"), path, "choose methods with -m");
    assert_refused(f, run_phial(arena, "dot", "-m", "Demo.absent", "-o", path, DEMO), path, "Demo.absent");
}

static void a_huge_method_is_written_but_not_rendered(void **state)
{
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source, "static method huge (I)V");
    for (int i = 0; i < 1100; i++)
        ph_put_format(&source, " iload 0 ifeq next%d next%d:", i, i);
    ph_put(&source, " return");
    fixture *f = fixture_assemble(ph_text_chars(&source));
    assert_contains(output_of(run_phial(&arena, "dot", f->input)), "b1100 -> b1101");
    command_result result = run_phial(&arena, "dot", "-o", path_in(f, "huge.svg"), f->input);
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "Test.huge(I)V has more than 2000 edges");
    fixture_close(f);
    ph_arena_free(&arena);
}

static void names_and_strings_stay_text(void **state)
{
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source,
           "class \"a/%\\\"<b>&amp\\\\\" static method \"\\\\N\\\"\\u0000\\ud800\\n\" (I)Ljava/lang/Object;\n"
           "var \"\\\\l\\\"&lt;\" I a b 0  try a b b \"c/\\\"}\\\\\"\n"
           "a: iload 0 invokestatic \"\\\"\" (I)V \"");
    for (int i = 0; i < 10000; i++)
        ph_put(&source, "\\\"\\\\<&");
    ph_put(&source, "\" b: areturn");
    fixture *f = fixture_assemble(ph_text_chars(&source));
    for (const char *const *graph = ph_picture_names; *graph; graph++) {
        output_of(run_phial(&arena, "dot", "--full-names", "--graph", *graph, "-o", path_in(f, "odd.svg"),
                            f->input));
        const char *svg = read_file(&arena, path_in(f, "odd.svg")).chars;
        assert_contains(svg, ">a.%&quot;&lt;b&gt;&amp;amp\\.\\N&quot;\\u0000\\ud800\\");
        assert_contains(svg, "; \\l&quot;&amp;lt;<");
        assert_lacks(run_phial(&arena, "dot", "--color", "types", "--graph", *graph, "-o",
                               path_in(f, "odd.svg"), f->input)
                         .err,
                     "rror");
        output_of(
            run_phial(&arena, "dot", "--outline", "--graph", *graph, "-o", path_in(f, "odd.svg"), f->input));
    }
    fixture_close(f);
    ph_arena_free(&arena);
}

static int open_fixture(void **state)
{
    *state = fixture_java("dot");
    return 0;
}

static int close_fixture(void **state)
{
    fixture_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_graph_has_its_edges),
        cmocka_unit_test(labels_show_pis_catches_types_names_and_lines),
        cmocka_unit_test(names_are_short_and_throwing_is_a_mark),
        cmocka_unit_test(any_pass_gives_colours_and_a_legend),
        cmocka_unit_test(a_tall_method_is_cut_into_columns),
        cmocka_unit_test(thirty_blocks_are_drawn_compactly),
        cmocka_unit_test(a_picture_says_that_there_were_errors),
        cmocka_unit_test(paths_and_slices_are_drawn),
        cmocka_unit_test(a_call_graph_folds_what_does_not_fit),
        cmocka_unit_test(cgraph_reads_back_all_bulk_output),
        cmocka_unit_test(any_number_of_threads_writes_the_same),
        cmocka_unit_test(several_methods_make_one_picture),
        cmocka_unit_test(a_failure_leaves_the_old_picture),
        cmocka_unit_test(a_huge_method_is_written_but_not_rendered),
        cmocka_unit_test(names_and_strings_stay_text),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
