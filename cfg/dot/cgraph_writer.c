/* The only user of cgraph, and only of what is the same from Graphviz 2.42 to 14. It takes `char *` for
 * strings that it only reads. */
#include "drawing.h"

#include <cgraph.h>
#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>

static pthread_mutex_t cgraph_lock = PTHREAD_MUTEX_INITIALIZER;

static void declare(Agraph_t *graph, int kind, const ph_dot_default *defaults)
{
    for (; defaults->name; defaults++)
        agattr(graph, kind, (char *)defaults->name, (char *)defaults->value);
}

static void set(Agraph_t *graph, void *object, const char *name, const char *value)
{
    agsafeset(object, (char *)name,
              ph_is_html_like(value) ? agstrdup_html(graph, (char *)value) : (char *)value, (char *)"");
}

static void set_all(Agraph_t *graph, const ph_drawing *drawing, void *object, const char *const *attributes)
{
    for (int i = 0; i < PH_DOT_ATTRIBUTE_COUNT; i++)
        if (attributes[i])
            set(graph, object, ph_name_of_attribute(drawing, attributes, (ph_dot_attribute)i), attributes[i]);
}

/* Of several figures, each is a cluster, which `dot` lays out on its own and then sets in a grid. */
static void add_figures(Agraph_t *graph, const ph_drawing *drawing, Agnode_t **nodes)
{
    bool is_alone = drawing->figures.count == 1;
    set(graph, graph, "label", ph_label_of_drawing(drawing));
    for (uint32_t i = 0; i < drawing->figures.count; i++) {
        const ph_figure *figure = &drawing->figures.items[i];
        Agraph_t *part =
            is_alone ? graph : agsubg(graph, (char *)ph_format(drawing->arena, "cluster%u", i), 1);
        if (!is_alone)
            set(graph, part, "label", ph_label_of_figure(drawing, figure));
        for (uint32_t n = figure->first_node; n < figure->first_node + figure->node_count; n++) {
            const ph_drawn_node *node = &drawing->nodes.items[n];
            nodes[n] = agnode(
                part, (char *)(is_alone ? node->name : ph_format(drawing->arena, "f%u_%s", i, node->name)),
                1);
            set_all(graph, drawing, nodes[n], node->attributes);
        }
    }
}

static ssize_t append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return (ssize_t)length;
}

void ph_put_drawing(ph_text *text, const ph_drawing *drawing)
{
    /* Keeps agwrite from folding labels, so that they can be searched. */
    static const ph_dot_default unfolded[] = {{"linelength", "0"}, {0}};
    Agnode_t **nodes = ph_new_uninitialized(drawing->arena, Agnode_t *, drawing->nodes.count);
    FILE *stream = fopencookie(text, "w", (cookie_io_functions_t){.write = append});
    if (!stream) /* out of memory, which cgraph does not survive either */
        abort();
    __fsetlocking(stream, FSETLOCKING_BYCALLER);

    pthread_mutex_lock(&cgraph_lock);
    Agraph_t *graph = agopen((char *)(drawing->figures.count == 1 ? drawing->figures.items->name : "figures"),
                             Agdirected, NULL);
    declare(graph, AGRAPH, unfolded);
    declare(graph, AGRAPH, ph_graph_defaults(drawing));
    declare(graph, AGNODE, ph_node_defaults(drawing));
    declare(graph, AGEDGE, ph_edge_defaults(drawing));
    add_figures(graph, drawing, nodes);
    ph_each(edge, &drawing->edges)
        set_all(graph, drawing, agedge(graph, nodes[edge->from], nodes[edge->to], NULL, 1), edge->attributes);
    agwrite(graph, stream);
    agclose(graph);
    pthread_mutex_unlock(&cgraph_lock);
    fclose(stream);
}
