/* What the pictures of a call graph share, and the picture of chains. */
#include "calls.h"
#include "../call_listing.h"
#include "../messages.h"

enum { LONGEST_LINE = 44, FIRST_CALLS_SHOWN = 6, LAST_CALLS_SHOWN = 12 };

const char *const direction_names[] = {"both", "callers", "callees", NULL};
const char *const grouping_names[] = {"class", "package", "method", NULL};
struct call_picture call_picture = {.depth = 1, .boxes = 8};

const ph_look chosen_look = {"#9a6700", "#fff3c4"};
const ph_look rest_look = {.style = "rounded,dashed"};

static const char *after_characters(const char *at, size_t count)
{
    for (; *at && ((*at & 0xC0) == 0x80 || count--); at++)
        continue;
    return at;
}

/* Names that are alike mostly differ at their ends, so the middle is what goes. */
void put_box_line(ph_text *label, const char *indent, const char *full)
{
    ph_text line = {label->arena};
    if (call_picture.has_full_names)
        ph_put(&line, full);
    else
        ph_put_short_names(&line, ph_string_of(full));
    const char *chars = ph_text_chars(&line);
    size_t length = 0;
    for (const char *at = chars; *at; at = after_characters(at, 1))
        length++;
    if (call_picture.has_full_names || length <= LONGEST_LINE)
        ph_put_format(label, "%s%s\n", indent, chars);
    else
        ph_put_format(label, "%s%.*s\xE2\x80\xA6%s\n", indent,
                      (int)(after_characters(chars, LONGEST_LINE / 2) - chars), chars,
                      after_characters(chars, length - LONGEST_LINE / 2 + 1));
}

typedef struct chains {
    ph_arena *arena;
    ph_drawing *drawing;
    ph_map nodes, edges;
    uint32_t node_count;
} chains;

static uint32_t draw_box(chains *all, const char *text, const ph_look *look)
{
    ph_text label = {all->arena};
    put_box_line(&label, "", text);
    uint32_t node = ph_draw_node(all->drawing, ph_string_of(ph_format(all->arena, "m%u", all->node_count++)),
                                 ph_text_string(&label), look);
    ph_set_node_tooltip(all->drawing, ph_string_of(text));
    return node;
}

static uint32_t node_of(chains *all, const ph_method *method, const ph_look *look)
{
    uint32_t *known = ph_map_ensure(all->arena, &all->nodes, (uintptr_t)method, 0, sizeof *known);
    if (!*known)
        *known = 1 + draw_box(all, name_with_loader(all->arena, method), look);
    return *known - 1;
}

static void draw_call(chains *all, uint32_t from, uint32_t to, const ph_call *call)
{
    ph_text label = {all->arena};
    if (call)
        ph_put_format(&label, call->line ? " %s, line %u" : " %s", ph_call_kind_name(call->kind), call->line);
    if (ph_map_add(all->arena, &all->edges, from, to))
        ph_draw_edge(all->drawing, from, to, ph_text_string(&label), NULL);
}

/* The first call of a chain is the entry point's, which has no caller. */
static void draw_chain(chains *all, ph_calls chain, const ph_method *last)
{
    uint32_t from = node_of(all, callee_in(chain, 0, last), NULL);
    for (uint32_t i = 1; i < chain.count; i++) {
        uint32_t left = chain.count - i;
        bool skips = i == FIRST_CALLS_SHOWN && left > LAST_CALLS_SHOWN + 1;
        uint32_t to = skips ? draw_box(all, ph_format(all->arena, "%u more methods", left - LAST_CALLS_SHOWN),
                                       &rest_look)
                            : node_of(all, callee_in(chain, i, last), NULL);
        draw_call(all, from, to, chain.items[i]);
        from = to;
        i += skips ? left - LAST_CALLS_SHOWN - 1 : 0;
    }
}

ph_drawing *draw_chains(ph_context *cx, const ph_call_graph *graph, ph_methods methods)
{
    chains all = {ph_arena_of(cx), ph_drawing_new(ph_arena_of(cx))};
    /* Chains stand side by side, and a box is much wider than it is high. */
    uint32_t shown = PH_MIN(methods.count, (call_picture.boxes + 1) / 2);
    ph_begin_figure(all.drawing,
                    ph_string_of(shown == methods.count
                                     ? "A shortest chain of calls"
                                     : ph_format(all.arena, "Shortest chains of calls to %u of %u methods",
                                                 shown, methods.count)));
    for (uint32_t i = 0; i < shown; i++)
        node_of(&all, methods.items[i], &chosen_look);
    for (uint32_t i = 0; i < shown; i++) {
        ph_calls chain = ph_why_reachable(graph, methods.items[i], all.arena);
        if (chain.count)
            draw_chain(&all, chain, methods.items[i]);
        else
            complain("%s is not reachable", ph_method_name(all.arena, methods.items[i]));
    }
    return all.drawing;
}
