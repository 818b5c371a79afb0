#include "sheet.h"
#include "../command.h"
#include "../messages.h"
#include "../render.h"

/* Graphviz's time grows much faster than a figure does, but only in step with the number of figures. */
enum { MANY_EDGES_IN_FIGURE = 1000, MOST_EDGES_IN_FIGURE = 2000, MOST_EDGES_IN_PICTURE = 10000 };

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
        all->excess = ph_format(&settings.arena, "it would have more than %d edges; choose methods with -m",
                                MOST_EDGES_IN_PICTURE);
    else if (own > MANY_EDGES_IN_FIGURE)
        warn("%s has %u edges, so Graphviz may take minutes", name, own);
    return !all->excess;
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
    ph_put_drawing(format ? &graph : &image, all->drawing);
    if (format && !render(&image, ph_text_string(&graph), format, &error)) {
        complain("cannot render %s: %s", settings.output, error.cause);
        return false;
    }
    return sink.write(sink.user, image.chars, image.length);
}
