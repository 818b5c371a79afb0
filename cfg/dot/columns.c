/* Cutting a tall figure into columns. A method's graph is a narrow strip, so on a slide its text would be
 * tiny.
 *
 * A node's row is the length of the longest way to it, much as Graphviz will rank it. The rows are dealt into
 * columns of about equal height, and each cut is moved to where few edges cross it. Once those edges end in
 * connectors, the columns are separate components, which Graphviz sets side by side. */
#include "drawing.h"

#include <math.h>

enum { MOST_NAMES_IN_CONNECTOR = 3 };

/* In points. */
enum { LINE_HEIGHT = 12, GAP = 36 };

/* A cut moves by this much to cross one edge fewer. */
enum { COST_OF_CROSSING = 45 };

static const ph_look connector_look = {"#8c959f", "#ffffff", "rounded,dashed"};

typedef struct row {
    double height;
    int crossings; /* of the cut just above it */
    uint32_t column;
} row;

typedef struct cutter {
    ph_drawing *drawing;
    uint32_t first_node, node_count, first_edge, edge_count;
    uint32_t *row_of; /* by node, from `first_node` */
    row *rows;
    uint32_t row_count;
    double height;
} cutter;

static ph_drawn_edge *edge_at(const cutter *c, uint32_t index)
{
    return &c->drawing->edges.items[c->first_edge + index];
}

static row *row_of(const cutter *c, uint32_t node)
{
    return &c->rows[c->row_of[node - c->first_node]];
}

static int by_source(const void *left, const void *right)
{
    const ph_drawn_edge *a = left;
    const ph_drawn_edge *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

static void find_rows(cutter *c)
{
    ph_arena *arena = c->drawing->arena;
    ph_drawn_edge *edges = ph_copy(arena, edge_at(c, 0), c->edge_count * sizeof *edges);
    qsort(edges, c->edge_count, sizeof *edges, by_source);
    c->row_of = ph_new(arena, uint32_t, c->node_count);
    c->rows = ph_new(arena, row, c->node_count + 1);
    for (const ph_drawn_edge *edge = edges; edge < edges + c->edge_count; edge++) {
        uint32_t *to = &c->row_of[edge->to - c->first_node];
        if (edge->from < edge->to)
            *to = PH_MAX(*to, c->row_of[edge->from - c->first_node] + 1);
        c->row_count = PH_MAX(c->row_count, *to + 1);
    }
}

static void measure_rows(cutter *c)
{
    for (uint32_t n = c->first_node; n < c->first_node + c->node_count; n++) {
        row *own = row_of(c, n);
        own->height = fmax(own->height, c->drawing->nodes.items[n].line_count * LINE_HEIGHT + GAP);
    }
    for (uint32_t i = 0; i < c->edge_count; i++) {
        row *from = row_of(c, edge_at(c, i)->from);
        row *to = row_of(c, edge_at(c, i)->to);
        PH_MIN(from, to)[1].crossings++;
        PH_MAX(from, to)[1].crossings--;
    }
    for (uint32_t r = 0; r < c->row_count; r++) {
        c->rows[r + 1].crossings += c->rows[r].crossings;
        c->height += c->rows[r].height;
    }
}

/* The row with which the next column should begin, if this one begins with `first`. */
static uint32_t best_cut(const cutter *c, uint32_t first, double wanted_height)
{
    uint32_t best = c->row_count;
    double least_cost = INFINITY;
    double height = 0;
    for (uint32_t r = first + 1; r < c->row_count; r++) {
        height += c->rows[r - 1].height;
        double cost = fabs(height - wanted_height) + c->rows[r].crossings * COST_OF_CROSSING;
        best = cost < least_cost ? r : best;
        least_cost = fmin(cost, least_cost);
    }
    return best;
}

static void deal_rows(cutter *c, uint32_t count)
{
    double rest = c->height;
    for (uint32_t column = 0, r = 0; r < c->row_count; column++) {
        uint32_t end = column + 1 < count ? best_cut(c, r, rest / (count - column)) : c->row_count;
        for (; r < end; r++) {
            c->rows[r].column = column;
            rest -= c->rows[r].height;
        }
    }
}

static uint32_t draw_connector(cutter *c, const char *label)
{
    const char *name = ph_format(c->drawing->arena, "connector%u", c->drawing->nodes.count - c->first_node);
    return ph_draw_node(c->drawing, ph_string_of(name), ph_string_of(label), &connector_look);
}

/* The edges that reach a node from other columns. */
typedef struct arrivals {
    ph_text label;
    uint32_t count;
    uint32_t connector, column; /* in which the latest of them ended */
} arrivals;

static void cut_edge(cutter *c, ph_drawn_edge *edge, arrivals *all)
{
    const ph_drawn_node *nodes = c->drawing->nodes.items;
    all->label.arena = c->drawing->arena;
    if (all->count < MOST_NAMES_IN_CONNECTOR)
        ph_put_format(&all->label, "%s%s", all->count ? ", " : "from ", nodes[edge->from].name);
    uint32_t column = row_of(c, edge->from)->column;
    if (!all->count++ || all->column != column)
        all->connector = draw_connector(c, ph_format(c->drawing->arena, "to %s", nodes[edge->to].name));
    all->column = column;
    edge->to = all->connector;
    edge->attributes[PH_DOT_CONSTRAINT] = NULL;
}

static void cut_edges(cutter *c)
{
    arrivals *by_node = ph_new(c->drawing->arena, arrivals, c->node_count);
    for (uint32_t i = 0; i < c->edge_count; i++) {
        ph_drawn_edge *edge = edge_at(c, i);
        if (row_of(c, edge->from)->column != row_of(c, edge->to)->column)
            cut_edge(c, edge, &by_node[edge->to - c->first_node]);
    }
    for (uint32_t n = 0; n < c->node_count; n++) {
        arrivals *all = &by_node[n];
        if (all->count > MOST_NAMES_IN_CONNECTOR)
            ph_put_format(&all->label, " and %u more", all->count - MOST_NAMES_IN_CONNECTOR);
        if (all->count)
            ph_draw_edge(c->drawing, draw_connector(c, ph_text_chars(&all->label)), c->first_node + n,
                         ph_string_of(""), &(ph_look){connector_look.color});
    }
}

void ph_cut_into_columns(ph_drawing *drawing, uint32_t count)
{
    const ph_figure *figure = &ph_last(&drawing->figures);
    if (count <= 1 || !figure->edge_count)
        return;
    cutter c = {drawing, figure->first_node, figure->node_count, drawing->edges.count - figure->edge_count,
                figure->edge_count};
    find_rows(&c);
    measure_rows(&c);
    deal_rows(&c, count);
    cut_edges(&c);
}
