#include "sheet.h"
#include "../command.h"
#include "../messages.h"
#include "../render.h"

#include <stdlib.h>

/* Graphviz's time grows much faster than a figure does, but only in step with the number of figures. */
enum { MANY_EDGES_IN_FIGURE = 1000, MOST_EDGES_IN_FIGURE = 2000, MOST_EDGES_IN_PICTURE = 10000 };

/* A larger figure is illegible on any slide, and takes long to lay out several times. */
enum { MOST_EDGES_TO_FIT = 200 };

/* Text of 11 points then has 10 on the slide. */
static const double legible_scale = 0.9;

bool count_figure(sheet *all, const char *name)
{
    uint32_t own = ph_drawn_edge_count(all->drawing) - all->edge_count;
    all->edge_count += own;
    all->figure_count++;
    if (!picture_format_of(settings.output))
        return true;
    if (own > MOST_EDGES_IN_FIGURE)
        all->excess = ph_format(&settings.arena, "%s has more than %d edges; try --edges normal", name,
                                MOST_EDGES_IN_FIGURE);
    else if (PH_MAX(all->edge_count, all->figure_count) > MOST_EDGES_IN_PICTURE)
        all->excess = ph_format(&settings.arena, "it would have more than %d edges; %s",
                                MOST_EDGES_IN_PICTURE, all->advice);
    else if (own > MANY_EDGES_IN_FIGURE)
        warn("%s has %u edges, so Graphviz may take minutes", name, own);
    return !all->excess;
}

/* The factor by which the drawing must shrink to fit a slide of 13.33 by 7.5 inches; 0 if Graphviz fails. */
static double scale_on_slide(const ph_drawing *drawing)
{
    ph_text graph = {&settings.arena};
    ph_text plain = {&settings.arena};
    ph_put_drawing(&graph, drawing);
    if (!render(&plain, ph_text_string(&graph), "plain", &(ph_error){0}) || plain.length < strlen("graph 1 "))
        return 0;
    char *rest;
    double width = strtod(ph_text_chars(&plain) + strlen("graph 1 "), &rest);
    double height = strtod(rest, NULL);
    return PH_MIN(13.33 / width, 7.5 / height);
}

typedef struct candidate {
    ph_drawing *drawing;
    double scale;
} candidate;

static candidate in_columns(const ph_drawing *whole, uint32_t count)
{
    ph_drawing *joint = ph_copy_drawing(whole);
    ph_cut_into_columns(joint, count);
    ph_drawing *separate = ph_copy_drawing(joint);
    ph_draw_parts_separately(separate);
    candidate first = {joint, scale_on_slide(joint)};
    candidate second = {separate, scale_on_slide(separate)};
    return second.scale > first.scale ? second : first;
}

/* Only Graphviz knows how wide a column will be, so it tries each count. Connectors make a figure harder to
 * follow, so another column must enlarge the text by a tenth. */
static candidate best_columns(ph_drawing *whole)
{
    static const double least_gain = 1.1;
    candidate best = {whole, scale_on_slide(whole)};
    for (uint32_t count = 2, misses = 0; best.scale > 0 && best.scale < legible_scale && misses < 2;
         count++) {
        candidate cut = in_columns(whole, count);
        misses++;
        if (cut.scale > best.scale * least_gain) {
            best = cut;
            misses = 0;
        }
    }
    return best;
}

void fit_to_slide(sheet *all)
{
    if (all->figure_count != 1 || all->edge_count > MOST_EDGES_TO_FIT || !picture_format_of(settings.output))
        return;
    candidate best = best_columns(all->drawing);
    if (all->compact && best.scale > 0 && best.scale < legible_scale) {
        candidate compact = best_columns(all->compact);
        best = compact.scale > best.scale ? compact : best;
    }
    all->drawing = best.drawing;
}

bool write_sheet(const sheet *all, ph_sink sink)
{
    if (all->excess) {
        complain("cannot render %s: %s, or write a .dot file", settings.output, all->excess);
        return false;
    }
    const char *format = picture_format_of(settings.output);
    ph_text graph = {&settings.arena};
    ph_text image = {&settings.arena};
    ph_error error;
    if (!all->figure_count) {
        complain("cannot render %s: there is no method with code", settings.output);
        return false;
    }
    warn_of_errors(all->drawing);
    ph_put_drawing(format ? &graph : &image, all->drawing);
    if (format && !render(&image, ph_text_string(&graph), format, &error)) {
        complain("cannot render %s: %s", settings.output, error.cause);
        return false;
    }
    return sink.write(sink.user, image.chars, image.length);
}
