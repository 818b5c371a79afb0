/* `dot` must read whatever a label holds, and show it as text. */
#include "support/command.h"
#include "support/files.h"
#include "support/test.h"

#include <phial/drawing.h>

static const char *svg_of(ph_arena *arena, const ph_drawing *drawing,
                          void (*put)(ph_text *, const ph_drawing *))
{
    ph_text dot = {arena};
    put(&dot, drawing);
    const char *folder = make_temporary_folder(arena);
    const char *path = ph_format(arena, "%s/graph.dot", folder);
    write_file(arena, path, (ph_bytes){(const uint8_t *)dot.chars, dot.length});
    command_result result = run_program(arena, "dot", "-Tsvg", path);
    remove_folder(folder);
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    return result.out;
}

/* The SVG of a graph that has the text as its title, on a node and on an edge. Both writers must agree on it.
 */
static const char *rendered(ph_arena *arena, ph_string text)
{
    ph_drawing *drawing = ph_drawing_new(arena);
    ph_begin_figure(drawing, text);
    uint32_t from = ph_draw_node(drawing, ph_string_of("node"), text, NULL);
    uint32_t to = ph_draw_node(drawing, ph_string_of("2nd"), ph_string_of(""), &(ph_look){.fill = "#123456"});
    ph_draw_edge(drawing, from, to, text, NULL);
    const char *svg = svg_of(arena, drawing, ph_put_drawing);
    assert_contains(svg, "fill=\"#123456\"");
    assert_true(strcmp(svg, svg_of(arena, drawing, ph_put_figure)) == 0);
    return svg;
}

static void tooltips_shaded_lines_and_legends_stay_text(void **state)
{
    ph_arena arena = {0};
    ph_drawing *drawing = ph_drawing_new(&arena);
    ph_begin_figure(drawing, ph_string_of("title <b>"));
    ph_add_to_legend(drawing, ph_string_of("legend </td>&x;\\G"), "#111111");
    ph_draw_shaded_node(drawing, ph_string_of("a"), ph_string_of("one <br/>\"\\N\ntwo &amp; \xEF\xBF\xBE"),
                        NULL, (const char *const[]){NULL, "#222222"});
    ph_set_node_tooltip(drawing, ph_string_of("tip \"<a>\\N &x;"));
    const char *svg = svg_of(&arena, drawing, ph_put_figure);
    assert_contains(svg, ">title &lt;b&gt;<");
    assert_contains(svg, "legend &lt;/td&gt;&amp;x;\\G");
    assert_contains(svg, ">one &lt;br/&gt;&quot;\\N<");
    assert_contains(svg, ">two &amp;amp; \\ufffe<");
    assert_contains(svg, "fill=\"#222222\"");
    assert_contains(svg, "title=\"tip &quot;&lt;a&gt;\\N &amp;x;\"");
    assert_string_equal(svg, svg_of(&arena, drawing, ph_put_drawing));
    ph_arena_free(&arena);
}

static void short_names_lack_packages_and_descriptors(void **state)
{
    static const char *const cases[][2] = {
        {"v3 = invokeinterface java.util.List.add(Ljava/lang/Object;)Z v1, v2",
         "v3 = invokeinterface List.add v1, v2"},
        {"invokespecial a.b.c.<init>([[I)V v1", "invokespecial c.<init> v1"},
        {"v2 = getstatic a.b.CONSTANT", "v2 = getstatic b.CONSTANT"},
        {"v2: java.util.Map$Entry[] = java.net.URL.class", "v2: Map$Entry[] = URL.class"},
        {"v2 = invokevirtual int[].clone()Ljava/lang/Object; v1", "v2 = invokevirtual int[].clone v1"},
        {"\"a.b.C \\\" java.util.List\", 1.0E10, -0.5F, 0..9, a.b.c", NULL},
        {"a.f(x) is thrown. \"open", NULL},
    };
    ph_arena arena = {0};
    for (size_t i = 0; i < PH_COUNT(cases); i++) {
        ph_text text = {&arena};
        ph_put_short_names(&text, ph_string_of(cases[i][0]));
        assert_string_equal(ph_text_chars(&text), cases[i][cases[i][1] != NULL]);
    }
    ph_arena_free(&arena);
}

static void text_stays_text(void **state)
{
    static const struct {
        const char *text, *in_svg;
    } cases[] = {
        {"a\"]; x [label=\"b", ">a&quot;]; x [label=&quot;b<"},
        {"\\N \\G \\l \\\" ends in \\", ">\\N \\G \\l \\&quot; ends in \\<"},
        {"<<b>bold</b>>", ">&lt;&lt;b&gt;bold&lt;/b&gt;&gt;<"},
        {"&lt; &#65; & {a|b}", ">&amp;lt; &amp;#65; &amp; {a|b}<"},
        {"%1", ">%1<"},
        {"\xC0\x80 \xED\xA0\x80 \x1B \xFF \xC3\xA9", ">\\u0000 \\ud800 \\u001b \xEF\xBF\xBD \xC3\xA9<"},
        {"one\ntwo", ">two<"},
        {"", "<svg"},
    };
    ph_arena arena = {0};
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        assert_contains(rendered(&arena, ph_string_of(cases[i].text)), cases[i].in_svg);
    assert_contains(rendered(&arena, (ph_string){"a\0b", 3}), ">a\\u0000b<");
    ph_arena_free(&arena);
}

static void long_lines_are_cut(void **state)
{
    static const char *const pieces[] = {"x", "\"", "\\", "&", "a ", "\xF0\x9F\x98\x80"};
    ph_arena arena = {0};
    for (size_t i = 0; i < PH_COUNT(pieces); i++) {
        ph_text text = {&arena};
        while (text.length < 70000)
            ph_put(&text, pieces[i]);
        assert_contains(rendered(&arena, ph_text_string(&text)), "...<");
    }
    ph_arena_free(&arena);
}

static void long_labels_are_cut(void **state)
{
    ph_arena arena = {0};
    ph_text text = {&arena};
    for (int i = 0; i < 65535; i++)
        ph_put_format(&text, "v%d\n", i);
    assert_contains(rendered(&arena, ph_text_string(&text)), ">... and 35535 more lines<");
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(tooltips_shaded_lines_and_legends_stay_text),
        cmocka_unit_test(short_names_lack_packages_and_descriptors),
        cmocka_unit_test(long_lines_are_cut),
        cmocka_unit_test(long_labels_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
