#include "display.h"
#include "driver.h"
#include "messages.h"
#include "output.h"
#include "path_picture.h"
#include "render.h"

#include <phial/dot.h>

/* Graphviz's time grows much faster than a figure does, but only in step with the number of figures. */
enum { MANY_EDGES_IN_METHOD = 1000, MOST_EDGES_IN_METHOD = 2000, MOST_EDGES_IN_PICTURE = 10000 };

/* The library's pictures, and then that of the paths. */
static const char *const picture_names[] = {"cfg", "dom", "postdom", "cdg", "defuse", "paths", NULL};
enum { PICTURE_PATHS = PH_PICTURE_COUNT };

static unsigned picture;

static void write_graph(ph_context *cx, const ph_ir *ir)
{
    ph_print_options options = display_options(cx);
    ph_put_dot(ph_output(cx), displayed_view(cx), picture, &options, ph_arena_of(cx));
}

/* A picture file holds one graph, so there each method is a figure of one drawing. */
typedef struct sheet {
    ph_drawing *drawing;
    bool has_figure;
    const char *excess; /* why it is too large to render, or NULL */
} sheet;

static void add_figure(ph_context *cx, const ph_ir *ir)
{
    sheet *all = ph_user(cx);
    uint32_t before = ph_drawn_edge_count(all->drawing);
    if (picture == PICTURE_PATHS) {
        draw_paths(cx, all->drawing);
    } else {
        ph_print_options options = display_options(cx);
        ph_draw_method(all->drawing, displayed_view(cx), picture, &options, ph_arena_of(cx));
    }
    all->has_figure = true;

    uint32_t total = ph_drawn_edge_count(all->drawing);
    const char *name = ph_method_name(ph_arena_of(cx), ir->method);
    if (total - before > MOST_EDGES_IN_METHOD)
        all->excess = ph_format(&settings.arena, "%s has more than %d edges; try --edges normal", name,
                                MOST_EDGES_IN_METHOD);
    else if (total > MOST_EDGES_IN_PICTURE)
        all->excess = ph_format(&settings.arena, "it would have more than %d edges; choose methods with -m",
                                MOST_EDGES_IN_PICTURE);
    else if (total - before > MANY_EDGES_IN_METHOD)
        warn("%s has %u edges, so Graphviz may take minutes", name, total - before);
    if (all->excess)
        ph_put(ph_output(cx), all->excess);
}

/* add_figure has output only to end the run. */
static bool refuse_output(void *user, const char *chars, size_t length)
{
    return length == 0;
}

static bool render_sheet(const sheet *all, const char *format, output *out)
{
    ph_text graph = {&settings.arena};
    ph_text image = {&settings.arena};
    ph_error error = {"there is no method with code"};
    if (all->has_figure)
        ph_put_drawing(&graph, all->drawing);
    if (!all->has_figure || !render(&image, ph_text_string(&graph), format, &error)) {
        complain("cannot render %s: %s", settings.output, error.cause);
        return false;
    }
    ph_sink sink = output_sink(out);
    return sink.write(sink.user, image.chars, image.length);
}

static status write_picture(const char *format)
{
    output out;
    if (!output_open(&out, settings.output))
        return STATUS_WRONG_CALL;
    /* One thread adds the figures in the order of the methods, and the time goes to Graphviz anyway. */
    settings.threads = 1;
    sheet all = {ph_drawing_new(&settings.arena)};
    status result = run_pass(&(ph_pass){"dot", .run = add_figure},
                             (ph_run_options){.sink = {refuse_output}, .user = &all});

    if (all.excess)
        complain("cannot render %s: %s, or write a .dot file", settings.output, all.excess);
    bool is_complete = !all.excess && result != STATUS_WRONG_CALL && render_sheet(&all, format, &out);
    return output_close(&out, is_complete) && is_complete ? result : STATUS_WRONG_CALL;
}

static status run(void)
{
    if (!prepare_display() || (picture == PICTURE_PATHS && !prepare_paths()))
        return STATUS_WRONG_CALL;
    const char *format = picture_format_of(settings.output);
    /* Threads take turns in cgraph, which costs more than they gain unless passes keep them busy. */
    if (!settings.threads && !settings.annotations.count && !settings.derivations.count)
        settings.threads = 1;
    if (!format && picture == PICTURE_PATHS)
        return run_pass(&(ph_pass){"dot", .run = write_paths}, (ph_run_options){0});
    return format ? write_picture(format)
                  : run_pass(&(ph_pass){"dot", .is_local = is_display_local(), .run = write_graph},
                             (ph_run_options){0});
}

static const option_spec options[] = {
    {"graph", NULL,
     "control flow (default), dominators, post-dominators,\ncontrol dependence, definitions and uses, "
     "or\nwhere paths split and merge",
     .choice = &picture, picture_names},
    {0},
};

const command dot_command = {
    "dot",
    "draw methods, as DOT or as a picture",
    .description = "Writes one DOT graph for each method. If the output's name ends in .svg, .png\n"
                   "or .pdf, Graphviz's dot renders the methods side by side in one picture.\n"
                   "Without -j, --annotate or --derive, it works on one thread.\n\n"
                   "  phial dot -m java.lang.String.hashCode -o hash.svg jrt:\n"
                   "  phial dot --graph cdg --edges normal --pi all Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_DISPLAY | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
