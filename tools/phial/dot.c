#include "display.h"
#include "driver.h"
#include "messages.h"
#include "output.h"
#include "pictures/paths.h"
#include "pictures/sheet.h"
#include "plugins.h"
#include "render.h"

#include <phial/dot.h>

enum { MOST_COLUMNS = 100 };

/* The library's pictures, and then that of the paths. */
static const char *const picture_names[] = {"cfg", "dom", "postdom", "cdg", "defuse", "paths", NULL};
enum { PICTURE_PATHS = PH_PICTURE_COUNT };

static unsigned picture, columns;
static ph_picture_style style;
static string_list color_names;
static pass_list colorers;

/* `compact` is another drawing for the same figure in that style, or NULL. */
static void draw(ph_drawing *drawing, ph_drawing *compact, ph_context *cx)
{
    if (picture == PICTURE_PATHS) {
        draw_paths(cx, drawing);
        return;
    }
    ph_print_options options = display_options(cx);
    ph_picture_style own = style;
    if (colorers.count) {
        ph_colors *colors = ph_colors_new(ph_ir_of(cx), ph_arena_of(cx));
        ph_each(pass, &colorers)
            ph_color_by(cx, *pass, colors);
        own.colors = colors;
    }
    ph_draw_styled_method(drawing, displayed_view(cx), picture, &options, own, ph_arena_of(cx));
    if (columns)
        ph_cut_into_columns(drawing, columns);
    own.is_compact = true;
    if (compact)
        ph_draw_styled_method(compact, displayed_view(cx), picture, &options, own, ph_arena_of(cx));
}

static void write_graph(ph_context *cx, const ph_ir *ir)
{
    ph_drawing *drawing = ph_drawing_new(ph_arena_of(cx));
    draw(drawing, NULL, cx);
    (picture == PICTURE_PATHS ? ph_put_drawing : ph_put_figure)(ph_output(cx), drawing);
}

/* A picture file holds one graph, so there each method is a figure of one drawing. */
static void add_figure(ph_context *cx, const ph_ir *ir)
{
    sheet *all = ph_user(cx);
    if (!all->figure_count && !style.is_compact)
        all->compact = ph_drawing_new(&settings.arena);
    draw(all->drawing, all->figure_count ? NULL : all->compact, cx);
    if (!count_figure(all, ph_method_name(ph_arena_of(cx), ir->method)))
        ph_put(ph_output(cx), all->excess);
}

/* add_figure has output only to end the run. */
static bool refuse_output(void *user, const char *chars, size_t length)
{
    return length == 0;
}

static status write_picture(void)
{
    output out;
    if (!output_open(&out, settings.output))
        return STATUS_WRONG_CALL;
    /* One thread adds the figures in the order of the methods, and the time goes to Graphviz anyway. */
    settings.threads = 1;
    sheet all = {ph_drawing_new(&settings.arena), "choose methods with -m"};
    status result = run_pass(&(ph_pass){"dot", .run = add_figure},
                             (ph_run_options){.sink = {refuse_output}, .user = &all});
    if (!columns && picture == PH_PICTURE_CFG)
        fit_to_slide(&all);
    bool is_complete = (all.excess || result != STATUS_WRONG_CALL) && write_sheet(&all, output_sink(&out));
    return output_close(&out, is_complete) && is_complete ? result : STATUS_WRONG_CALL;
}

static bool find_colorers(void)
{
    ph_each(name, &color_names)
        if (!add_passes(*name, &colorers))
            return false;
    ph_each(pass, &colorers) {
        if (!(*pass)->color && !(*pass)->annotate && !(*pass)->run) {
            complain("the pass %s has no colours, facts or findings of a method to show", (*pass)->name);
            return false;
        }
        settings.pi |= (*pass)->pi;
    }
    return true;
}

static status run(void)
{
    if (!prepare_display() || !find_colorers() || (picture == PICTURE_PATHS && !prepare_paths()))
        return STATUS_WRONG_CALL;
    if (picture_format_of(settings.output))
        return write_picture();
    bool is_local = picture != PICTURE_PATHS && is_display_local();
    ph_each(pass, &colorers)
        is_local &= (*pass)->is_local;
    return run_pass(&(ph_pass){"dot", .is_local = is_local, .run = write_graph}, (ph_run_options){0});
}

static const option_spec options[] = {
    {"graph", NULL,
     "control flow (default), dominators, post-dominators,\ncontrol dependence, definitions and uses, "
     "or\nwhere paths split and merge",
     .choice = &picture, picture_names},
    {"color", "PASS", "colour what a pass says, with a legend; may be\nrepeated", .list = &color_names},
    {"outline", NULL, "show only the calls and the branch of each block", .flag = &style.is_outline},
    {"compact", NULL,
     "use a narrow font, and leave out the name of the\nmethod's own class; a picture that is too large "
     "for\na slide gets this anyway",
     .flag = &style.is_compact},
    {"full-names", NULL, "show packages and descriptors", .flag = &style.has_full_names},
    {"throw-edges", NULL,
     "draw an edge to the exit, and not a mark, for a block\nthat may throw out of the method",
     .flag = &style.has_throw_edges},
    {"columns", "N",
     "cut each graph into N columns; default: 1, but a\npicture of one method gets as many as suit a slide",
     .number = &columns, MOST_COLUMNS},
    {0},
};

const command dot_command = {
    "dot",
    "draw methods, as DOT or as a picture",
    .description = "Writes one DOT graph for each method. If the output's name ends in .svg, .png\n"
                   "or .pdf, Graphviz's dot renders the methods side by side in one picture.\n\n"
                   "  phial dot -m java.lang.String.hashCode -o hash.svg jrt:\n"
                   "  phial dot --color nullness -m Demo.len -o len.png Demo.java\n"
                   "  phial dot --graph cdg --edges normal --pi all Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_DISPLAY | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
