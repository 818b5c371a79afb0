/* A picture of one walk: where its paths split and meet, and why they stay apart or merge.
 *
 * Each path has a trail, which is the nodes that it last came through. The next node on the path gets an edge
 * from each. A loop passes the same path through its body again, so a node that has the same words and the
 * same trail as an earlier one is that one.
 */
#include "walk.h"

/* Graphviz could not lay out more. */
enum { MOST_NODES = 400, MOST_VALUES_SHOWN = 6 };

typedef struct ph_trail {
    uint32_t from;
    const char *label;   /* of the edge */
    const char *verdict; /* of a meeting that has no node yet, or NULL */
    ph_block meeting;    /* the block at which `from` is the path's own node; PH_ENTRY if there is none */
    const struct ph_trail *next;
} trail;

typedef struct ph_figure {
    ph_dictionary nodes, edges;
    uint32_t count, last;
} figure;

static const ph_look branch_look = {.fill = "#ffffff", .style = "filled"};
static const ph_look apart_look = {.fill = "#dcedc8", .style = "rounded,filled"};
static const ph_look merged_look = {.fill = "#ffe0b2", .style = "rounded,filled"};
static const ph_look event_look = {.fill = "#e3f2fd", .style = "filled"};
static const ph_look covered_look = {.style = "dashed", .is_backward = true};

void ph_begin_path_figure(ph_walk *w)
{
    ph_query *q = w->q;
    static const char *const levels[] = {"flow", "path", "program"};
    w->figure = ph_new(q->arena, figure, 1);
    ph_begin_figure(q->drawing, ph_string_of(ph_format(q->arena, "%s\nlevel %s, policy %s",
                                                       ph_method_name(q->arena, w->ir->method),
                                                       levels[q->precision], q->policy->name)));
}

/* ---- Nodes and edges ---- */

static void draw_edges(ph_walk *w, const trail *from, uint32_t to, const ph_look *look)
{
    for (; from; from = from->next) {
        const char *key = ph_format(w->q->arena, "%u %u %s", from->from, to, from->label);
        if (w->figure->count <= MOST_NODES &&
            ph_dictionary_add(w->q->arena, &w->figure->edges, ph_string_of(key)))
            ph_draw_edge(w->q->drawing, from->from, to, ph_string_of(from->label), look);
    }
}

/* Returns the trail that leaves the node. */
static trail *draw_node(ph_walk *w, const trail *from, ph_value v, const char *words, const ph_look *look)
{
    ph_arena *arena = w->q->arena;
    figure *f = w->figure;
    ph_text key = {arena};
    ph_put_format(&key, "%u %s", v, words);
    for (const trail *at = from; at; at = at->next)
        ph_put_format(&key, "\n%u %s", at->from, at->label);
    void **slot = ph_dictionary_slot(arena, &f->nodes, ph_text_string(&key));
    if (!*slot && f->count <= MOST_NODES) {
        words = f->count < MOST_NODES ? words : "the rest is left out; try a lower values.paths";
        f->last = ph_draw_node(w->q->drawing, ph_string_of(ph_format(arena, "p%u", f->count)),
                               ph_string_of(words), look);
        draw_edges(w, from, f->last, NULL);
        f->count++;
    }
    if (!*slot)
        *slot = (void *)(uintptr_t)(f->last + 1);
    return ph_copy(arena, &(trail){(uint32_t)(uintptr_t)*slot - 1, ""}, sizeof(trail));
}

static ph_text place_of(const ph_walk *w, ph_value v)
{
    ph_text text = {w->q->arena};
    if (v && ph_line_of(w->ir, v))
        ph_put_format(&text, "line %u: ", ph_line_of(w->ir, v));
    return text;
}

/* ---- Along a path ---- */

void ph_draw_split(ph_walk *w, ph_decision decision)
{
    ph_value at = decision.at.value;
    ph_text words = place_of(w, at);
    ph_text label = {w->q->arena};
    ph_put(&words, decision.edge == PH_NO_EDGE               ? "split by value"
                   : ph_is_exceptional(w->ir, decision.edge) ? "may throw"
                                                             : "branch");
    if (decision.edge == PH_NO_EDGE && !decision.chosen.kind)
        ph_put(&label, "any other");
    else
        ph_put_choice(&label, &decision);
    trail *way = draw_node(w, w->now.trail, at, ph_text_chars(&words), &branch_look);
    way->label = ph_text_chars(&label);
    w->now.trail = way;
}

void ph_draw_event(ph_walk *w, ph_value v, const char *words)
{
    ph_text text = place_of(w, v);
    ph_put(&text, words);
    w->now.trail = draw_node(w, w->now.trail, v, ph_text_chars(&text), &event_look);
}

void ph_draw_answer(ph_walk *w, const ph_question *question, const ph_possible *const *sets)
{
    ph_text words = {w->q->arena};
    ph_put_instruction_in_words(&words, w->ir, question->at);
    for (uint32_t i = 0; i < question->count; i++) {
        ph_put(&words, "\n  ");
        size_t start = words.length;
        ph_put_possible(&words, sets[i]);
        ph_put(&words, words.length == start ? "?" : "");
    }
    ph_draw_event(w, question->at, ph_text_chars(&words));
}

/* ---- Where paths meet ---- */

static const trail *with_verdict(ph_walk *w, const trail *first, const trail *rest, const char *verdict)
{
    for (; first; first = first->next)
        rest =
            ph_copy(w->q->arena, &(trail){first->from, first->label, verdict, PH_ENTRY, rest}, sizeof *rest);
    return rest;
}

const trail *ph_merged_trail(ph_walk *w, const ph_path *kept, const ph_path *other, const char *why)
{
    return with_verdict(w, other->trail, kept->trail, ph_format(w->q->arena, "merged %s", why));
}

void ph_draw_covered(ph_walk *w, ph_block b, const ph_path *covering, const ph_path *covered)
{
    if (covering->trail->meeting != b)
        return;
    /* A path that has made a node here arrives again with each iteration. */
    for (const trail *at = covered->trail; at; at = at->next) {
        const char *key = ph_format(w->q->arena, "%u %s", at->from, at->label);
        if (!ph_dictionary_get(&w->figure->edges, ph_string_of(key)))
            draw_edges(w, &(trail){at->from, at->label}, covering->trail->from, &covered_look);
    }
}

void ph_note_apart(ph_walk *w, ph_path *path, bool states_differ)
{
    if (path->trail->verdict)
        return;
    ph_text words = {w->q->arena};
    ph_put(&words, states_differ ? "kept apart by its state" : "kept apart by ");
    for (uint32_t i = 0; !states_differ && i < PH_MIN(w->differences.count, MOST_VALUES_SHOWN); i++) {
        ph_put(&words, i ? ", " : "");
        ph_put_expression(&words, w->ir, w->differences.items[i].value);
    }
    path->trail = with_verdict(w, path->trail, NULL, ph_text_chars(&words));
}

static void put_knowledge(ph_text *text, ph_walk *w, ph_block b, const ph_path *path)
{
    ph_span live = ph_successors(&w->slice.live, b);
    if (w->keeps_witnesses) {
        ph_put(text, "\nstate: ");
        if (w->problem->put_state)
            w->problem->put_state(text, &w->solver, path->state);
        else
            ph_put_int(text, (int64_t)path->state);
    }
    for (uint32_t i = 0, shown = 0; i < live.count && shown < MOST_VALUES_SHOWN; i++) {
        ph_text set = {text->arena};
        ph_put_possible(&set, path->sets[i]);
        if (!set.length || ph_op(w->ir, live.items[i]) == PH_THIS)
            continue;
        ph_put_char(text, '\n');
        ph_put_expression(text, w->ir, live.items[i]);
        ph_put_format(text, ": %s", ph_text_chars(&set));
        shown++;
    }
    for (const ph_assumption *at = path->assumptions; at; at = at->next) {
        ph_put_char(text, '\n');
        ph_put_test(text, w->ir, &at->test);
    }
}

void ph_draw_meeting(ph_walk *w, ph_block b, ph_paths paths)
{
    ph_arena *arena = w->q->arena;
    if (ph_in_count(w->ir, b) == 1)
        return;
    ph_each(path, &paths) {
        if (path->trail->meeting == b)
            continue;
        const char *verdict = path->trail->verdict;
        bool is_merged = path->trail->next;
        ph_text words = {arena};
        uint32_t line = ph_line_at(&w->ir->source, w->ir->blocks[b].bci);
        ph_put_format(&words, line ? "b%u, line %u" : "b%u", b, line);
        if (verdict || paths.count > 1)
            ph_put_format(&words, ": %s", verdict ? verdict : "kept apart");
        put_knowledge(&words, w, b, path);
        for (const trail *at = path->trail; at; at = at->next)
            ph_dictionary_add(arena, &w->figure->edges,
                              ph_string_of(ph_format(arena, "%u %s", at->from, at->label)));
        trail *own =
            draw_node(w, path->trail, 0, ph_text_chars(&words), is_merged ? &merged_look : &apart_look);
        own->meeting = b;
        path->trail = own;
    }
}
