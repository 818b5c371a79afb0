/* A graph in which a class or an object leads to all that must be in the image heap with it. A candidate is
 * safe unless it leads to a class that is not, and the list is what the safe candidates lead to. */
#include <phial/build_time.h>
#include <phial/graph.h>
#include <phial/jdk.h>
#include <stdlib.h>

/* Two nodes that stand for no class: one leads to the safe candidates, and the unsafe classes lead to the
 * other. */
enum { ROOT, UNSAFE, FIRST_NODE };

typedef struct node {
    const ph_class *class_;
    ph_known object;
} node;

typedef struct closure {
    ph_program *program;
    ph_heap *heap;
    ph_arena *arena;
    PH_VECTOR(node) nodes;
    PH_VECTOR(ph_arc) arcs;
    ph_map numbers;
} closure;

static uint32_t number_of(closure *c, node n)
{
    void **known = ph_map_slot(c->arena, &c->numbers, (uintptr_t)n.class_, n.object.as.bits);
    if (!*known) {
        *known = (void *)(uintptr_t)c->nodes.count;
        ph_push(c->arena, &c->nodes, n);
    }
    return (uint32_t)(uintptr_t)*known;
}

static void require(closure *c, uint32_t from, node needed)
{
    uint32_t to = needed.class_ || needed.object.kind == PH_KNOWN_OBJECT ? number_of(c, needed) : from;
    ph_push(c->arena, &c->arcs, (ph_arc){from, to});
}

static bool is_jdk(const ph_class *class_)
{
    return !class_->is_phantom && ph_is_in_jdk(class_) && !ph_is_input(class_);
}

static void expand_class(closure *c, uint32_t number, const ph_class *class_)
{
    bool is_core = is_jdk(class_) && ph_class_has_trait(class_->type->name, PH_CLASS_IS_CORE);
    if (!is_core && (!class_->is_complete || class_->fault || !ph_simulate(c->heap, class_).is_whole))
        ph_push(c->arena, &c->arcs, (ph_arc){number, UNSAFE});
    if (is_jdk(class_) || class_->is_phantom)
        return;
    require(c, number, (node){class_->superclass});
    ph_classes started = ph_initializer_dependencies(c->heap, class_, c->arena);
    ph_each(other, &started)
        require(c, number, (node){*other});
    ph_each_field(field, class_)
        if (field->flags & PH_ACC_STATIC)
            require(c, number, (node){.object = ph_initial_static(c->heap, field)});
}

static void expand_object(closure *c, uint32_t number, ph_known object)
{
    const ph_type *type = object.as.object->type;
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(c->program, type, PH_SIGNATURES) : NULL;
    require(c, number, (node){class_});
    for (; class_; class_ = class_->superclass)
        if (ph_class_has_trait(class_->type->name, PH_CLASS_IS_PER_RUN))
            ph_push(c->arena, &c->arcs, (ph_arc){number, UNSAFE});
    ph_snapshot snapshot = ph_snapshot_of(c->heap, object);
    for (uint32_t i = 0; i < snapshot.count; i++)
        if (snapshot.values[i].kind == PH_KNOWN_OBJECT)
            require(c, number, (node){.object = snapshot.values[i]});
}

static ph_span reached_from(closure *c, const ph_graph *graph, uint32_t root)
{
    uint32_t *order = ph_new_uninitialized(c->arena, uint32_t, graph->node_count);
    return (ph_span){order, ph_reverse_postorder(c->arena, graph, root, order)};
}

static int by_name(const void *left, const void *right)
{
    return ph_order_of_types((*(const ph_class *const *)left)->type, (*(const ph_class *const *)right)->type);
}

ph_classes ph_build_time_classes(ph_program *program, ph_heap *heap, ph_classes candidates, ph_arena *arena)
{
    closure c = {program, heap, arena};
    while (c.nodes.count < FIRST_NODE)
        ph_push(arena, &c.nodes, (node){0});
    ph_each(class_, &candidates)
        number_of(&c, (node){*class_});
    uint32_t candidates_end = c.nodes.count;
    for (uint32_t i = FIRST_NODE; i < c.nodes.count; i++) {
        node n = c.nodes.items[i];
        n.class_ ? expand_class(&c, i, ph_load(program, n.class_->type, PH_SIGNATURES))
                 : expand_object(&c, i, n.object);
    }

    ph_graph graph = ph_graph_of_arcs(arena, c.nodes.count, c.arcs.items, c.arcs.count);
    ph_graph reversed = ph_reverse_graph(arena, &graph, c.nodes.count);
    ph_bitset unsafe = ph_bitset_new(arena, c.nodes.count);
    ph_each_of(number, reached_from(&c, &reversed, UNSAFE))
        ph_bitset_add(unsafe, number);
    for (uint32_t i = FIRST_NODE; i < candidates_end; i++)
        if (!ph_bitset_has(unsafe, i))
            ph_push(arena, &c.arcs, (ph_arc){ROOT, i});

    graph = ph_graph_of_arcs(arena, c.nodes.count, c.arcs.items, c.arcs.count);
    PH_VECTOR(const ph_class *) safe = {0};
    ph_each_of(number, reached_from(&c, &graph, ROOT))
        if (c.nodes.items[number].class_ && !is_jdk(c.nodes.items[number].class_))
            ph_push(arena, &safe, c.nodes.items[number].class_);
    ph_sort_items(&safe, by_name);
    return (ph_classes){safe.items, safe.count};
}
