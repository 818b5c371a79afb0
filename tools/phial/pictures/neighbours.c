/* The callers and callees of some methods, in layers from left to right. The chosen methods are the middle
 * layer, and each other layer has the methods that are one call farther from them.
 *
 * A layer's methods are grouped into boxes. Those of the inputs come first, and then those with the most
 * calls by invoke instructions. The boxes past the limit become one that only counts, and the next layer does
 * not start from it. */
#include "../call_listing.h"
#include "calls.h"

#include <phial/program.h>

enum { MOST_NAMES_IN_BOX = 3, MOST_LINES_IN_TOOLTIP = 30 };

typedef struct box {
    const char *title;
    ph_methods methods;
    uint32_t calls, position, node;
    bool is_own;
} box;

typedef struct layer {
    PH_VECTOR(box *) boxes;
    ph_dictionary by_title;
    uint32_t shown; /* how many of the boxes are drawn as themselves */
} layer;

/* All the calls from one box to another. */
typedef struct arrow {
    const box *from, *to;
    unsigned kinds;  /* a bit for each ph_call_kind */
    bool is_forward; /* it leads to the next layer on the right */
} arrow;

typedef struct neighbourhood {
    ph_arena *arena;
    ph_arena scratch;
    const ph_call_graph *graph;
    ph_drawing *drawing;
    uint32_t node_count;
    ph_map boxes; /* by method and direction; a chosen method's is under BOTH_WAYS */
    PH_VECTOR(arrow *) arrows;
    ph_map arrow_by_ends;
    box unseen; /* stands for the targets that the graph cannot see */
    PH_VECTOR(const char *) reasons;
    ph_dictionary has_reason;
} neighbourhood;

/* ---- Finding the layers ---- */

static const char *title_for(ph_arena *arena, const ph_method *method, grouping by)
{
    if (by == BY_METHOD)
        return name_with_loader(arena, method);
    ph_text title = {arena};
    ph_put_type(&title, method->owner->type);
    if (by == BY_CLASS) {
        ph_put_loader(&title, method->owner->type);
        return ph_text_chars(&title);
    }
    const char *dot = strrchr(ph_text_chars(&title), '.');
    return dot ? ph_format(arena, "%.*s.*", (int)(dot - title.chars), title.chars) : "the unnamed package";
}

static box *add_to_layer(neighbourhood *n, layer *into, const ph_method *method, grouping by, direction way)
{
    const char *title = title_for(n->arena, method, by);
    void **slot = ph_dictionary_slot(n->arena, &into->by_title, ph_string_of(title));
    if (!*slot) {
        *slot = ph_copy(n->arena,
                        &(box){title, .position = into->boxes.count, .is_own = ph_is_input(method->owner)},
                        sizeof(box));
        ph_push(n->arena, &into->boxes, *slot);
    }
    box *own = *slot;
    ph_push(n->arena, &own->methods, method);
    return *ph_map_slot(n->arena, &n->boxes, (uintptr_t)method, way) = own;
}

static void add_arrow(neighbourhood *n, arrow added)
{
    arrow *known =
        ph_map_ensure(n->arena, &n->arrow_by_ends, (uintptr_t)added.from, (uintptr_t)added.to, sizeof *known);
    if (!known->from)
        ph_push(n->arena, &n->arrows, known);
    added.kinds |= known->kinds;
    *known = added;
}

static void meet(neighbourhood *n, const box *near, const ph_method *method, const ph_call *call, layer *next,
                 direction way)
{
    box *far = ph_map_get(&n->boxes, (uintptr_t)method, BOTH_WAYS);
    far = far ? far : ph_map_get(&n->boxes, (uintptr_t)method, way);
    far = far ? far : add_to_layer(n, next, method, call_picture.grouping, way);
    far->calls += call->kind <= PH_CALLS_DYNAMIC;
    bool is_forward = ph_dictionary_get(&next->by_title, ph_string_of(far->title)) == far;
    add_arrow(n, (arrow){way == TO_CALLERS ? far : near, way == TO_CALLERS ? near : far, 1U << call->kind,
                         is_forward});
}

static void meet_unseen(neighbourhood *n, const box *near, const ph_call *call)
{
    const char *reason = ph_unseen_targets(call, &n->scratch);
    if (!reason)
        return;
    if (!ph_dictionary_get(&n->has_reason, ph_string_of(reason))) {
        ph_push(n->arena, &n->reasons, ph_copy_string(n->arena, ph_string_of(reason)));
        ph_dictionary_add(n->arena, &n->has_reason, ph_string_of(ph_last(&n->reasons)));
    }
    add_arrow(n, (arrow){near, &n->unseen, 1U << call->kind, true});
}

static void meet_neighbours(neighbourhood *n, const box *near, const ph_method *method, layer *next,
                            direction way)
{
    ph_calls calls =
        way == TO_CALLERS ? ph_callers(n->graph, method, &n->scratch) : ph_calls_in(n->graph, method);
    ph_each(call, &calls) {
        if (way == TO_CALLERS) {
            if ((*call)->caller)
                meet(n, near, (*call)->caller, *call, next, way);
            continue;
        }
        ph_methods callees = ph_callees(n->graph, *call, &n->scratch);
        ph_each(callee, &callees)
            meet(n, near, *callee, *call, next, way);
        meet_unseen(n, near, *call);
    }
    ph_arena_reset(&n->scratch);
}

/* ---- Drawing them ---- */

static uint32_t draw_box(neighbourhood *n, ph_text *label, ph_text *tooltip, const ph_look *look)
{
    uint32_t node = ph_draw_node(n->drawing, ph_string_of(ph_format(n->arena, "m%u", n->node_count++)),
                                 ph_text_string(label), look);
    ph_set_node_tooltip(n->drawing, ph_text_string(tooltip));
    return node;
}

static void add_to_tooltip(ph_text *tooltip, uint32_t index, const char *line)
{
    if (index <= MOST_LINES_IN_TOOLTIP)
        ph_put_format(tooltip, "%s\n", index < MOST_LINES_IN_TOOLTIP ? line : "...");
}

/* Lists a box's contents below its title. A count takes no less room than one more name. */
static void put_names(ph_text *label, const char *const *names, uint32_t count)
{
    uint32_t shown = count > MOST_NAMES_IN_BOX ? MOST_NAMES_IN_BOX - 1 : count;
    for (uint32_t i = 0; i < shown; i++)
        put_box_line(label, "  ", names[i]);
    if (shown < count)
        ph_put_format(label, "  and %u more\n", count - shown);
}

static const char *name_within(ph_arena *arena, const ph_method *method, grouping by)
{
    if (by == BY_PACKAGE)
        return ph_type_name(arena, method->owner->type);
    ph_text name = {arena};
    ph_put_visible(&name, ph_atom_string(method->name));
    if (call_picture.has_full_names)
        ph_put_visible(&name, ph_atom_string(method->signature->descriptor));
    return ph_text_chars(&name);
}

static void draw_group(neighbourhood *n, box *group, grouping by, const ph_look *look)
{
    ph_text label = {n->arena};
    ph_text tooltip = {n->arena};
    PH_VECTOR(const char *) names = {0};
    ph_dictionary has_name = {0};
    for (uint32_t i = 0; i < group->methods.count; i++) {
        const char *name = name_within(n->arena, group->methods.items[i], by);
        if (by != BY_METHOD && ph_dictionary_add(n->arena, &has_name, ph_string_of(name)))
            ph_push(n->arena, &names, name);
        add_to_tooltip(&tooltip, i, name_with_loader(n->arena, group->methods.items[i]));
    }
    put_box_line(&label, "", group->title);
    put_names(&label, names.items, names.count);
    group->node = draw_box(n, &label, &tooltip, look);
}

static void draw_rest(neighbourhood *n, const layer *all, grouping by)
{
    static const char *const plurals[] = {[BY_CLASS] = "classes", [BY_PACKAGE] = "packages"};
    ph_text label = {n->arena};
    ph_text tooltip = {n->arena};
    uint32_t methods = 0;
    for (uint32_t i = all->shown; i < all->boxes.count; i++) {
        methods += all->boxes.items[i]->methods.count;
        add_to_tooltip(&tooltip, i - all->shown, all->boxes.items[i]->title);
    }
    ph_put_format(&label, "and %u more methods\n", methods);
    if (by != BY_METHOD)
        ph_put_format(&label, "in %u %s\n", all->boxes.count - all->shown, plurals[by]);
    uint32_t node = draw_box(n, &label, &tooltip, &rest_look);
    for (uint32_t i = all->shown; i < all->boxes.count; i++)
        all->boxes.items[i]->node = node;
}

static int by_importance(const void *left, const void *right)
{
    const box *a = *(box *const *)left;
    const box *b = *(box *const *)right;
    if (a->is_own != b->is_own)
        return b->is_own - a->is_own;
    return a->calls != b->calls ? (a->calls < b->calls) - (a->calls > b->calls)
                                : (a->position > b->position) - (a->position < b->position);
}

static void draw_layer(neighbourhood *n, layer *all, grouping by, const ph_look *look)
{
    ph_sort_items(&all->boxes, by_importance);
    all->shown = all->boxes.count > call_picture.boxes ? call_picture.boxes - 1 : all->boxes.count;
    for (uint32_t i = 0; i < all->shown; i++)
        draw_group(n, all->boxes.items[i], by, look);
    if (all->shown < all->boxes.count)
        draw_rest(n, all, by);
}

static void draw_side(neighbourhood *n, layer near, direction way)
{
    for (unsigned depth = 0; depth < call_picture.depth; depth++) {
        layer next = {0};
        /* The chosen methods all count, even those whose boxes are not shown. */
        for (uint32_t i = 0; i < (depth ? near.shown : near.boxes.count); i++)
            ph_each(method, &near.boxes.items[i]->methods)
                meet_neighbours(n, near.boxes.items[i], *method, &next, way);
        draw_layer(n, &next, call_picture.grouping, NULL);
        near = next;
    }
}

static void draw_unseen(neighbourhood *n)
{
    ph_text label = {n->arena};
    ph_text tooltip = {n->arena};
    ph_put(&label, "? targets that cannot be seen\n");
    put_names(&label, n->reasons.items, n->reasons.count);
    for (uint32_t i = 0; i < n->reasons.count; i++)
        add_to_tooltip(&tooltip, i, n->reasons.items[i]);
    n->unseen.node = draw_box(n, &label, &tooltip, &rest_look);
}

/* An edge is dashed if no invoke instruction makes any of its calls. Such edges would join nearly all boxes
 * of a layer, so they are drawn only from one layer to the next. Nor are the calls within a group drawn. */
static void draw_arrow(neighbourhood *n, const arrow *one)
{
    bool is_invoked = one->kinds % (1U << PH_CALLS_HANDLE);
    bool is_within_group =
        one->from->node == one->to->node && (one->from != one->to || one->from->methods.count > 1);
    if (!one->is_forward && (!is_invoked || is_within_group))
        return;
    ph_text kinds = {n->arena};
    for (unsigned kind = 0; kind <= PH_CALLS_ASSUMED; kind++)
        if (one->kinds >> kind & 1)
            ph_put_format(&kinds, "%s%s", kinds.length ? ", " : "", ph_call_kind_name(kind));
    ph_look look = {.color = one->is_forward ? NULL : "#8c959f",
                    .style = is_invoked ? NULL : "dashed",
                    .is_backward = !one->is_forward};
    ph_draw_edge(n->drawing, one->from->node, one->to->node, ph_string_of(""), &look);
    ph_set_edge_tooltip(n->drawing, ph_text_string(&kinds));
}

/* Boxes that were folded share a node, and so their arrows merge. */
static void draw_arrows(neighbourhood *n)
{
    ph_map by_nodes = {0};
    PH_VECTOR(arrow *) merged = {0};
    ph_each(one, &n->arrows) {
        void **first = ph_map_slot(n->arena, &by_nodes, (*one)->from->node, (*one)->to->node);
        if (!*first)
            ph_push(n->arena, &merged, *first = *one);
        ((arrow *)*first)->kinds |= (*one)->kinds;
    }
    ph_each(one, &merged)
        draw_arrow(n, *one);
}

ph_drawing *draw_neighbours(ph_context *cx, const ph_call_graph *graph, ph_methods chosen)
{
    static const char *const titles[] = {"Callers and callees", "Callers", "Callees"};
    ph_arena *arena = ph_arena_of(cx);
    neighbourhood n = {arena, {.allocator = arena->allocator}, graph, ph_drawing_new(arena)};
    ph_draw_left_to_right(n.drawing);
    ph_begin_figure(n.drawing, ph_string_of(titles[call_picture.direction]));

    /* A few chosen methods keep their names, even among packages. */
    grouping by = call_picture.grouping == BY_PACKAGE && chosen.count <= call_picture.boxes
                      ? BY_CLASS
                      : call_picture.grouping;
    layer middle = {0};
    ph_each(method, &chosen)
        add_to_layer(&n, &middle, *method, by, BOTH_WAYS)->calls++;
    draw_layer(&n, &middle, by, &chosen_look);
    if (call_picture.direction != TO_CALLEES)
        draw_side(&n, middle, TO_CALLERS);
    if (call_picture.direction != TO_CALLERS)
        draw_side(&n, middle, TO_CALLEES);
    if (n.reasons.count)
        draw_unseen(&n);
    draw_arrows(&n);
    ph_arena_free(&n.scratch);
    return n.drawing;
}
