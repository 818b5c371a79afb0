/* Graphviz only places boxes and routes edges; the script draws them. Its input holds nothing but numbers,
 * and its plain output is a tenth the size of its SVG. Graphs go to it in batches, since starting it costs
 * more than most graphs do. */
#include "../messages.h"
#include "../render.h"
#include "page.h"

#include <phial/parallel.h>
#include <stdlib.h>

enum { MANY_EDGES = 150, MOST_EDGES = 1200, LONG_DETOURS = 5000, BATCH_SIZE = 64 };

/* In points; page.js sets its text to match. */
static const double column_width = 7.25;
static const double line_height = 16;
static const double padding = 14;
static const double points_per_inch = 72;

/* Nearly every block has an exceptional edge to the exit, so the script marks the block and draws no such
 * edge. */
static bool is_drawn(const ph_ir *ir, ph_edge e)
{
    return e != ph_way_out(ir, ir->edges[e].from);
}

/* Graphviz puts a node wherever an edge passes a rank, so its time goes to the edges of handlers that cover
 * many blocks. */
static const char *effort_for(const ph_ir *ir, uint32_t drawn)
{
    int64_t blocks_passed = 0;
    ph_each_edge(e, ir)
        if (is_drawn(ir, e) && ph_is_exceptional(ir, e))
            blocks_passed += llabs((int64_t)ir->edges[e].to - ir->edges[e].from);
    if (blocks_passed > LONG_DETOURS)
        return "nslimit=.2;nslimit1=.2;mclimit=.01;splines=line;";
    return drawn > MANY_EDGES ? "nslimit=2;nslimit1=2;mclimit=.2;" : "";
}

void add_sketch(page *p, ph_context *cx, const char *key, const uint32_t *lines, const uint32_t *columns)
{
    const ph_ir *ir = ph_ir_of(cx);
    uint32_t drawn = 0;
    ph_each_edge(e, ir)
        drawn += is_drawn(ir, e);
    if (drawn > MOST_EDGES)
        return;
    ph_text dot = {ph_arena_of(cx)};
    ph_put(&dot, "digraph{ranksep=.62;nodesep=.45;node[shape=box,fixedsize=true,label=\"\"];");
    ph_put(&dot, effort_for(ir, drawn));
    ph_each_block(b, ir)
        ph_put_format(&dot, "%u[width=%.2f,height=%.2f];", b,
                      (PH_MAX(columns[b], 6) * column_width + padding) / points_per_inch,
                      (lines[b] + 1.6) * line_height / points_per_inch);
    /* The plain format keeps no identity of an edge but its colour. */
    ph_each_edge(e, ir)
        if (is_drawn(ir, e))
            ph_put_format(&dot, "%u->%u[color=\"#%06u\",weight=%d];", ir->edges[e].from, ir->edges[e].to, e,
                          ph_is_exceptional(ir, e) ? 1 : 4);
    ph_put(&dot, "}\n");

    pthread_mutex_lock(&p->lock);
    sketch one = {ph_copy_string(&p->arena, ph_string_of(key)),
                  ph_copy_string(&p->arena, ph_text_string(&dot))};
    ph_push(&p->arena, &p->sketches, one);
    pthread_mutex_unlock(&p->lock);
}

typedef struct batch {
    ph_arena arena;
    ph_text elements;
    ph_error error;
} batch;

typedef struct batches {
    page *p;
    batch *items;
    size_t count, done;
} batches;

static bool lay_out(void *user, unsigned worker, size_t index)
{
    batches *all = user;
    batch *b = &all->items[index];
    ph_text graphs = {&b->arena};
    ph_text plain = {&b->arena};
    b->elements = (ph_text){&b->arena};
    for (size_t i = index; i < all->p->sketches.count; i += all->count)
        ph_put(&graphs, all->p->sketches.items[i].dot);
    if (!render(&plain, ph_text_string(&graphs), "plain", &b->error))
        return false;

    const char *start = ph_text_chars(&plain);
    for (size_t i = index; i < all->p->sketches.count && strstr(start, "\nstop\n"); i += all->count) {
        const char *stop = strstr(start, "\nstop\n");
        graphs.length = 0;
        ph_json_string(&(ph_json){&graphs}, (ph_string){start, (size_t)(stop - start)});
        put_data(&b->elements, all->p->sketches.items[i].key, ph_text_string(&graphs));
        start = stop + strlen("\nstop\n");
    }
    pthread_mutex_lock(&all->p->lock);
    show_count(++all->done, all->count, "batches of graphs");
    pthread_mutex_unlock(&all->p->lock);
    return true;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const sketch *)a)->key, ((const sketch *)b)->key);
}

bool write_layouts(page *p, ph_sink sink, unsigned threads)
{
    batches all = {p, .count = (p->sketches.count + BATCH_SIZE - 1) / BATCH_SIZE};
    all.items = ph_new(&p->arena, batch, all.count);
    if (p->sketches.count)
        qsort(p->sketches.items, p->sketches.count, sizeof(sketch), by_key);
    ph_parallel_for(threads, all.count, lay_out, &all);
    hide_progress();

    bool is_written = true;
    bool has_complained = false;
    ph_each(b, &all) {
        if (b->error.cause[0] && !has_complained)
            complain("the page lacks graphs: %s", b->error.cause);
        has_complained |= b->error.cause[0];
        is_written = is_written &&
                     (!b->elements.length || sink.write(sink.user, b->elements.chars, b->elements.length));
        ph_arena_free(&b->arena);
    }
    return is_written;
}
