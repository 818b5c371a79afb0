/* A method's graph for Graphviz, which only places boxes and routes edges; the script draws them. So a sketch
 * holds nothing but numbers, and many methods have the same one.
 *
 * Graphviz puts a node wherever an edge passes a row, so a handler that covers n blocks would cost it n * n /
 * 2 nodes, and the reader as many lines side by side. Such edges join a trunk instead, which has a junction
 * for each row that they come from. */
#include "page.h"

#include <stdlib.h>

enum { MANY_EDGES = 150, MOST_EDGES = 1200, LONG_DETOURS = 5000, LEAST_ROWS_FOR_TRUNK = 5 };

/* In points; graph.js sets its text to match. */
static const double column_width = 7.25;
static const double line_height = 16;
static const double padding = 14;
static const double points_per_inch = 72;

typedef struct sketcher {
    const ph_ir *ir;
    ph_text dot;
    uint32_t *rows;          /* by block: the length of the longest way to it */
    uint32_t detours;        /* how often a line passes a row */
    ph_bitset done;          /* edges */
    uint32_t first_junction; /* of the current trunk */
} sketcher;

/* Nearly every block has an exceptional edge to the exit, so the script marks the block and draws no such
 * edge. */
static bool is_drawn(const ph_ir *ir, ph_edge e)
{
    return e != ph_way_out(ir, ir->edges[e].from);
}

static bool leads_down(const ph_ir *ir, ph_edge e)
{
    return is_drawn(ir, e) && ir->edges[e].from < ir->edges[e].to;
}

static void find_rows(sketcher *s)
{
    const ph_ir *ir = s->ir;
    s->rows = ph_new(s->dot.arena, uint32_t, ir->block_count);
    ph_each_block(b, ir)
        ph_each_in_edge(e, ir, b)
            if (leads_down(ir, e))
                s->rows[b] = PH_MAX(s->rows[b], s->rows[ir->edges[e].from] + 1);
}

/* The plain format keeps no identity of an edge but its colour. */
static void put_edge(sketcher *s, ph_edge e, const char *junction)
{
    const ph_ir *ir = s->ir;
    ph_block from = ir->edges[e].from;
    ph_block to = ir->edges[e].to;
    ph_bitset_add(s->done, e);
    if (junction) {
        ph_put_format(&s->dot, "%u->%s[dir=none,color=\"#%06u\"];", from, junction, e);
        return;
    }
    ph_put_format(&s->dot, "%u->%u[color=\"#%06u\",weight=%d];", from, to, e,
                  ph_is_exceptional(ir, e) ? 1 : 4);
    s->detours += (uint32_t)abs((int)s->rows[to] - (int)s->rows[from]);
}

static bool may_share_trunk(const ph_ir *ir, ph_edge e, ph_edge first)
{
    return leads_down(ir, e) && ir->edges[e].kind == ir->edges[first].kind;
}

static const char *junction_of(sketcher *s, uint32_t row)
{
    return ph_format(s->dot.arena, "j%u", s->first_junction + row);
}

/* Puts the edges of this one's kind into its block, if they come from enough rows. */
static void put_trunk(sketcher *s, ph_edge first)
{
    const ph_ir *ir = s->ir;
    ph_block target = ir->edges[first].to;
    ph_bitset rows = ph_bitset_new(s->dot.arena, s->rows[target]);
    uint32_t count = 0;
    ph_each_in_edge(e, ir, target)
        if (may_share_trunk(ir, e, first))
            count += ph_bitset_add(rows, s->rows[ir->edges[e].from]);
    if (count < LEAST_ROWS_FOR_TRUNK)
        return;

    /* An edge from the row just above its block has no room for a junction. */
    ph_bitset_remove(rows, s->rows[target] - 1);
    ph_each_in_edge(e, ir, target) {
        uint32_t row = s->rows[ir->edges[e].from];
        if (may_share_trunk(ir, e, first))
            put_edge(s, e, ph_bitset_has(rows, row) ? junction_of(s, row) : NULL);
    }
    ph_each_bit(row, rows) {
        uint32_t next = ph_bitset_next(rows, row + 1);
        if (next == PH_NO_BIT)
            ph_put_format(&s->dot, "%s->%u[weight=2];", junction_of(s, row), target);
        else
            ph_put_format(&s->dot, "%s->%s[dir=none,weight=2];", junction_of(s, row), junction_of(s, next));
    }
    s->detours += s->rows[target] - ph_bitset_next(rows, 0);
    s->first_junction += s->rows[target];
}

const char *sketch_of(const ph_ir *ir, const uint32_t *lines, const uint32_t *columns, ph_arena *arena)
{
    uint32_t drawn = 0;
    ph_each_edge(e, ir)
        drawn += is_drawn(ir, e);
    if (drawn > MOST_EDGES)
        return NULL;
    sketcher s = {ir, {arena}, .done = ph_bitset_new(arena, ir->edge_count)};
    find_rows(&s);
    ph_put(&s.dot, "digraph{ranksep=.55;nodesep=.4;node[shape=box,fixedsize=true,label=\"\"];");
    ph_each_block(b, ir)
        ph_put_format(&s.dot, "%u[width=%.2f,height=%.2f];", b,
                      (PH_MAX(columns[b], 6) * column_width + padding) / points_per_inch,
                      (lines[b] + 1.6) * line_height / points_per_inch);
    ph_put(&s.dot, "node[width=.01,height=.01];");
    ph_each_edge(e, ir) {
        if (leads_down(ir, e) && !ph_bitset_has(s.done, e))
            put_trunk(&s, e);
        if (is_drawn(ir, e) && !ph_bitset_has(s.done, e))
            put_edge(&s, e, NULL);
    }
    ph_put(&s.dot, s.detours > LONG_DETOURS ? "nslimit=.2;nslimit1=.2;mclimit=.01;splines=line;}\n"
                   : drawn > MANY_EDGES     ? "nslimit=2;nslimit1=2;mclimit=.2;}\n"
                                            : "}\n");
    return ph_text_chars(&s.dot);
}
