/* `dot` must read whatever a label holds, and show it as text. */
#include "support/command.h"
#include "support/files.h"
#include "support/test.h"

#include <phial/drawing.h>

/* The SVG of a graph that has the text as its title, on a node and on an edge. */
static const char *rendered(ph_arena *arena, ph_string text)
{
    ph_drawing *drawing = ph_drawing_new(arena);
    ph_begin_figure(drawing, text);
    uint32_t from = ph_draw_node(drawing, ph_string_of("node"), text, NULL);
    uint32_t to =
        ph_draw_node(drawing, ph_string_of("other"), ph_string_of(""), &(ph_look){.fill = "#123456"});
    ph_draw_edge(drawing, from, to, text, NULL);
    ph_text dot = {arena};
    ph_put_drawing(&dot, drawing);

    const char *folder = make_temporary_folder(arena);
    const char *path = ph_format(arena, "%s/graph.dot", folder);
    write_file(arena, path, (ph_bytes){(const uint8_t *)dot.chars, dot.length});
    command_result result = run_program(arena, "dot", "-Tsvg", path);
    remove_folder(folder);
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "fill=\"#123456\"");
    return result.out;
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
        cmocka_unit_test(long_lines_are_cut),
        cmocka_unit_test(long_labels_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
