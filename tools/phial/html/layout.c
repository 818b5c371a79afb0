/* Having Graphviz lay out the sketches. Its plain output is a tenth the size of its SVG. They go to it in
 * batches, since starting it costs more than most sketches do. */
#include "../messages.h"
#include "../render.h"
#include "page.h"

#include <inttypes.h>
#include <math.h>
#include <phial/parallel.h>
#include <stdlib.h>

/* The batches must not depend on the number of threads, or a layout might. */
enum { BATCH_SIZE = 64, FEWEST_BATCHES = 4, POINTS_PER_INCH = 72 };

static const char *key_of(const char *sketch, ph_arena *arena)
{
    return ph_format(arena, "layout %016" PRIx64, ph_hash(sketch, strlen(sketch)));
}

const char *ask_for_layout(page *p, const char *sketch, ph_arena *arena)
{
    pthread_mutex_lock(&p->lock);
    if (!ph_dictionary_get(&p->has_sketch, ph_string_of(sketch))) {
        ph_push(&p->arena, &p->sketches, ph_copy_string(&p->arena, ph_string_of(sketch)));
        *ph_dictionary_slot(&p->arena, &p->has_sketch, ph_string_of(ph_last(&p->sketches))) = p;
    }
    pthread_mutex_unlock(&p->lock);
    return key_of(sketch, arena);
}

/* ---- From the plain format, whose unit is the inch and whose y points up, to JSON in whole points ---- */

typedef struct plain_reader {
    char *at;
    long height;
    ph_json boxes, lines;
} plain_reader;

static long take_length(plain_reader *r)
{
    return lround(strtod(r->at, &r->at) * POINTS_PER_INCH);
}

/* A block is its number. The junctions of trunks, which sketch.c names j0 and so on, count down from -1. */
static long take_node(plain_reader *r)
{
    r->at += strspn(r->at, " ");
    return *r->at == 'j' ? -1 - strtol(r->at + 1, &r->at, 10) : strtol(r->at, &r->at, 10);
}

static void read_node(plain_reader *r)
{
    if (take_node(r) < 0)
        return;
    ph_json_open(&r->boxes, '[');
    ph_json_int(&r->boxes, take_length(r));
    ph_json_int(&r->boxes, r->height - take_length(r));
    ph_json_int(&r->boxes, take_length(r));
    ph_json_int(&r->boxes, take_length(r));
    ph_json_close(&r->boxes, ']');
}

/* Each point is given from the one before, since small numbers compress better. */
static void read_edge(plain_reader *r)
{
    ph_json_open(&r->lines, '[');
    ph_json_int(&r->lines, take_node(r));
    ph_json_int(&r->lines, take_node(r));
    ph_json_open(&r->lines, '[');
    long last[] = {0, 0};
    for (long i = 0, count = strtol(r->at, &r->at, 10); i < 2 * count; i++) {
        long coordinate = i % 2 ? r->height - take_length(r) : take_length(r);
        ph_json_int(&r->lines, coordinate - last[i % 2]);
        last[i % 2] = coordinate;
    }
    ph_json_close(&r->lines, ']');
    r->at += strcspn(r->at, "#\n");
    ph_json_int(&r->lines, *r->at == '#' ? strtol(r->at + 1, &r->at, 10) : -1);
    ph_json_close(&r->lines, ']');
}

/* Reads the graph that begins at `*plain`, and moves past it. */
static ph_string layout_from(char **plain, ph_arena *arena)
{
    plain_reader r = {*plain + strlen("graph 1"), .boxes = {&(ph_text){arena}}, .lines = {&(ph_text){arena}}};
    long width = take_length(&r);
    r.height = take_length(&r);
    for (char *line; (line = strchr(r.at, '\n') + 1) && strncmp(line, "stop\n", strlen("stop\n")) != 0;) {
        r.at = line + strlen("node");
        (*line == 'n' ? read_node : read_edge)(&r);
    }
    *plain = strchr(r.at, '\n') + strlen("\nstop\n");
    return ph_string_of(ph_format(arena, "{\"width\":%ld,\"height\":%ld,\"boxes\":[%s],\"lines\":[%s]}",
                                  width, r.height, ph_text_chars(r.boxes.text), ph_text_chars(r.lines.text)));
}

/* ---- Batches ---- */

typedef struct batch {
    ph_arena arena;
    ph_text entries;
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
    b->entries = (ph_text){&b->arena};
    for (size_t i = index; i < all->p->sketches.count; i += all->count)
        ph_put(&graphs, all->p->sketches.items[i]);
    if (!render(&plain, ph_text_string(&graphs), "plain", &b->error))
        return false;

    ph_text_chars(&plain);
    char *rest = plain.chars;
    for (size_t i = index; i < all->p->sketches.count && strstr(rest, "\nstop\n"); i += all->count)
        put_entry(&b->entries, key_of(all->p->sketches.items[i], &b->arena), layout_from(&rest, &b->arena));
    pthread_mutex_lock(&all->p->lock);
    show_count(++all->done, all->count, "batches of graphs");
    pthread_mutex_unlock(&all->p->lock);
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void add_layouts(page *p, store *s, unsigned threads)
{
    uint32_t count = p->sketches.count;
    batches all = {p, .count = PH_MAX((count + BATCH_SIZE - 1) / BATCH_SIZE, PH_MIN(count, FEWEST_BATCHES))};
    all.items = ph_new(&p->arena, batch, all.count);
    if (count)
        qsort((void *)p->sketches.items, count, sizeof *p->sketches.items, by_text);
    ph_parallel_for(threads, all.count, lay_out, &all);
    hide_progress();

    ph_sink sink = store_sink(s);
    bool has_complained = false;
    ph_each(b, &all) {
        if (b->error.cause[0] && !has_complained)
            complain("the page lacks graphs: %s", b->error.cause);
        has_complained |= b->error.cause[0];
        if (b->entries.length)
            sink.write(sink.user, b->entries.chars, b->entries.length);
        ph_arena_free(&b->arena);
    }
}
