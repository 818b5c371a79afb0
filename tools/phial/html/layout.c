/* Having Graphviz lay out the sketches. Its plain output is a tenth the size of its SVG. They go to it in
 * batches, since starting it costs more than most sketches do. */
#include "../messages.h"
#include "../render.h"
#include "page.h"

#include <inttypes.h>
#include <phial/parallel.h>
#include <stdlib.h>

/* The batches must not depend on the number of threads, or a layout might. */
enum { BATCH_SIZE = 64, FEWEST_BATCHES = 4 };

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
        ph_put(&graphs, all->p->sketches.items[i]);
    if (!render(&plain, ph_text_string(&graphs), "plain", &b->error))
        return false;

    const char *start = ph_text_chars(&plain);
    for (size_t i = index; i < all->p->sketches.count && strstr(start, "\nstop\n"); i += all->count) {
        const char *stop = strstr(start, "\nstop\n");
        graphs.length = 0;
        ph_json_string(&(ph_json){&graphs}, (ph_string){start, (size_t)(stop - start)});
        put_data(&b->elements, key_of(all->p->sketches.items[i], &b->arena), ph_text_string(&graphs));
        start = stop + strlen("\nstop\n");
    }
    pthread_mutex_lock(&all->p->lock);
    show_count(++all->done, all->count, "batches of graphs");
    pthread_mutex_unlock(&all->p->lock);
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool write_layouts(page *p, ph_sink sink, unsigned threads)
{
    uint32_t count = p->sketches.count;
    batches all = {p, .count = PH_MAX((count + BATCH_SIZE - 1) / BATCH_SIZE, PH_MIN(count, FEWEST_BATCHES))};
    all.items = ph_new(&p->arena, batch, all.count);
    if (count)
        qsort((void *)p->sketches.items, count, sizeof *p->sketches.items, by_text);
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
