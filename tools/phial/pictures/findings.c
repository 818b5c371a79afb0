/* Pictures of results. A finding is a box for each method that its path goes through. A slice is the graph of
 * each of its methods, with its lines in colour. */
#include "../messages.h"
#include "../results.h"
#include "../sources.h"
#include "sheet.h"

#include <phial/dot.h>

static const ph_look source_look = {"#0969da", "#ddf4ff"};
static const ph_look sink_look = {"#cf222e", "#ffebe9"};

typedef struct illustrator {
    const results *all;
    sheet figures;
    ph_arena *arena;
    ph_program *program;
    ph_map sources;     /* a ph_string by class; an empty one if there is no source */
    result_steps lines; /* of the slice, in the method that is being drawn */
} illustrator;

/* ---- Findings ---- */

static void put_source_line(illustrator *artist, ph_text *label, const result_step *step)
{
    const ph_class *class_ = step->method->owner;
    ph_string *source = ph_map_ensure(artist->arena, &artist->sources, (uintptr_t)class_, 0, sizeof *source);
    if (!source->chars && !read_source(artist->program, class_, artist->arena, source))
        *source = ph_string_of("");
    source_reader reader = {*source, 1};
    ph_string line = read_trimmed_line(&reader, step->line);
    if (!line.length)
        return;
    ph_put(label, "    ");
    ph_put_visible(label, line);
    ph_put_char(label, '\n');
}

static void put_step(illustrator *artist, ph_text *label, const result_step *step, bool is_new_line)
{
    if (step->line)
        ph_put_format(label, "line %u: ", step->line);
    ph_put_short_names(label, ph_string_of(step->message));
    ph_put_char(label, '\n');
    if (step->method && step->line && is_new_line)
        put_source_line(artist, label, step);
}

/* Draws the steps from `first` on that are in its method, and returns the one after them. */
static const result_step *draw_steps(illustrator *artist, const result_steps *path, const result_step *first)
{
    ph_drawing *drawing = artist->figures.drawing;
    const result_step *end = path->items + path->count;
    const result_step *step = first;
    ph_text label = {artist->arena};
    size_t name_length = strcspn(first->method_key, "\n");
    ph_put_short_names(&label, (ph_string){first->method_key, name_length});
    ph_put(&label, first->method_key + name_length);
    ph_put(&label, label.length ? "\n" : "");
    for (; step < end && strcmp(step->method_key, first->method_key) == 0; step++)
        put_step(artist, &label, step, step == first || step[-1].line != step->line);
    uint32_t node =
        ph_draw_node(drawing, ph_string_of(ph_format(artist->arena, "step%td", first - path->items + 1)),
                     ph_text_string(&label),
                     step == end            ? &sink_look
                     : first == path->items ? &source_look
                                            : NULL);
    ph_set_node_tooltip(drawing, ph_string_of(first->method_key));
    if (first != path->items)
        ph_draw_edge(drawing, node - 1, node, ph_string_of(""), NULL);
    return step;
}

static bool draw_finding(illustrator *artist, const shown_finding *finding)
{
    ph_text title = {artist->arena};
    ph_put_format(&title, "%s: ", finding->rule);
    ph_put_short_names(&title, ph_string_of(finding->place.message));
    ph_begin_figure(artist->figures.drawing, ph_text_string(&title));
    for (const result_step *step = finding->path.items; step <= &ph_last(&finding->path);)
        step = draw_steps(artist, &finding->path, step);
    return count_figure(&artist->figures, "a path");
}

/* ---- Slices ---- */

static void draw_sliced_method(ph_context *cx, void *user)
{
    illustrator *artist = user;
    const ph_ir *ir = ph_ir_of(cx);
    ph_bitset lines = ph_bitset_new(ph_arena_of(cx), UINT16_MAX + 1);
    ph_each(step, &artist->lines)
        ph_bitset_add(lines, (uint16_t)step->line);
    ph_colors *colors = ph_colors_new(ir, ph_arena_of(cx));
    const char *meaning = artist->all->slice_title;
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) != PH_PHI && ph_edge_of(ir, v) == PH_NO_EDGE &&
            ph_bitset_has(lines, ph_line_of(ir, v)))
            ph_color_value(colors, v, meaning);
    const ph_view *view = ph_view_all(ir, ph_arena_of(cx));
    ph_draw_styled_method(artist->figures.drawing, view, PH_PICTURE_CFG, NULL,
                          (ph_picture_style){.colors = colors}, ph_arena_of(cx));
    if (!artist->figures.figure_count) {
        artist->figures.compact = ph_drawing_new(artist->arena);
        ph_draw_styled_method(artist->figures.compact, view, PH_PICTURE_CFG, NULL,
                              (ph_picture_style){.is_compact = true, .colors = colors}, ph_arena_of(cx));
    }
    count_figure(&artist->figures, ph_method_name(ph_arena_of(cx), ir->method));
}

static void draw_slice(ph_context *cx)
{
    illustrator *artist = ph_user(cx);
    ph_map lines = {0};
    ph_methods methods = {0};
    ph_each(step, &artist->all->slice) {
        result_steps *own = ph_map_ensure(artist->arena, &lines, (uintptr_t)step->method, 0, sizeof *own);
        if (!own->count && step->method)
            ph_push(artist->arena, &methods, step->method);
        ph_push(artist->arena, own, *step);
    }
    ph_visitor *visitor = ph_new_visitor(cx);
    ph_error error;
    for (uint32_t i = 0; i < methods.count && !artist->figures.excess; i++) {
        artist->lines = *(result_steps *)ph_map_get(&lines, (uintptr_t)methods.items[i], 0);
        if (!ph_visit_method(visitor, methods.items[i], draw_sliced_method, artist, &error))
            complain("cannot draw %s: %s", artist->lines.items->method_key, error.cause);
    }
}

bool draw_results(ph_program *program, const ph_run_options *options, const results *all)
{
    illustrator artist = {all,
                          {ph_drawing_new(&settings.arena),
                           all->slice_title ? "try --thin or --html" : "choose methods with -m"},
                          &settings.arena,
                          program};
    ph_run_options drawing = *options;
    drawing.passes = &(const ph_pass *){&(ph_pass){"dot", .run_program = draw_slice}};
    drawing.pass_count = 1;
    drawing.user = &artist;
    if (all->slice_title)
        ph_run(program, &drawing);
    for (uint32_t i = 0; i < all->findings.count && draw_finding(&artist, &all->findings.items[i]); i++)
        continue;
    if (!artist.figures.figure_count) {
        ph_begin_figure(artist.figures.drawing, ph_string_of("Nothing was found"));
        count_figure(&artist.figures, "");
    }
    fit_to_slide(&artist.figures);
    return write_sheet(&artist.figures, options->sink);
}
