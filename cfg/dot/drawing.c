/* The only user of cgraph, and only of what is the same from Graphviz 2.42 to 14. A drawing is collected and
 * escaped first, so that little is left to do under the lock. */
#include "label.h"

#include <cgraph.h>
#include <phial/drawing.h>
#include <phial/vector.h>
#include <pthread.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>

enum { MOST_EDGES_FOR_FINE_LAYOUT = 300 };

/* cgraph takes `char *` for strings that it only reads. */
typedef struct drawn_node {
    char *name, *label;
    ph_look look;
} drawn_node;

typedef struct drawn_edge {
    uint32_t from, to;
    char *label;
    ph_look look;
} drawn_edge;

typedef struct figure {
    char *name, *title;
    uint32_t first_node, node_count, edge_count;
} figure;

struct ph_drawing {
    ph_arena *arena;
    PH_VECTOR(figure) figures;
    PH_VECTOR(drawn_node) nodes;
    PH_VECTOR(drawn_edge) edges;
};

static pthread_mutex_t cgraph_lock = PTHREAD_MUTEX_INITIALIZER;

ph_drawing *ph_drawing_new(ph_arena *arena)
{
    return ph_copy(arena, &(ph_drawing){arena}, sizeof(ph_drawing));
}

void ph_begin_figure(ph_drawing *drawing, ph_string title)
{
    ph_arena *arena = drawing->arena;
    ph_push(arena, &drawing->figures,
            (figure){ph_dot_name(arena, title), ph_dot_label(arena, title), drawing->nodes.count});
}

uint32_t ph_draw_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look)
{
    ph_arena *arena = drawing->arena;
    ph_push(
        arena, &drawing->nodes,
        (drawn_node){ph_copy_string(arena, name), ph_dot_label(arena, label), look ? *look : (ph_look){0}});
    ph_last(&drawing->figures).node_count++;
    return drawing->nodes.count - 1;
}

void ph_draw_edge(ph_drawing *drawing, uint32_t from, uint32_t to, ph_string label, const ph_look *look)
{
    ph_last(&drawing->figures).edge_count++;
    ph_push(drawing->arena, &drawing->edges,
            (drawn_edge){from, to, ph_dot_label(drawing->arena, label), look ? *look : (ph_look){0}});
}

uint32_t ph_drawn_edge_count(const ph_drawing *drawing)
{
    return drawing->edges.count;
}

static Agsym_t *declare(Agraph_t *graph, int kind, const char *name, const char *default_value)
{
    return agattr(graph, kind, (char *)name, (char *)default_value);
}

static void set(void *object, Agsym_t *attribute, const char *value)
{
    if (value && *value)
        agxset(object, attribute, (char *)value);
}

static void describe_graph(Agraph_t *graph, const ph_drawing *drawing)
{
    declare(graph, AGRAPH, "labelloc", "t");
    declare(graph, AGRAPH, "fontname", "Helvetica");
    /* Keeps agwrite from folding labels, so that they can be searched. */
    declare(graph, AGRAPH, "linelength", "0");
    uint32_t most_edges = 0;
    ph_each(part, &drawing->figures)
        most_edges = PH_MAX(most_edges, part->edge_count);
    if (most_edges > MOST_EDGES_FOR_FINE_LAYOUT) {
        declare(graph, AGRAPH, "nslimit", "1");
        declare(graph, AGRAPH, "nslimit1", "1");
        declare(graph, AGRAPH, "mclimit", "0.1");
        declare(graph, AGRAPH, "splines", "line");
    }
}

static void add_only_figure(Agraph_t *graph, const ph_drawing *drawing, Agnode_t **nodes)
{
    declare(graph, AGRAPH, "label", drawing->figures.items->title);
    ph_each(drawn, &drawing->nodes)
        *nodes++ = agnode(graph, drawn->name, 1);
}

/* Each is a cluster, which `dot` lays out on its own and then sets in a grid. */
static void add_figures(Agraph_t *graph, const ph_drawing *drawing, Agnode_t **nodes)
{
    declare(graph, AGRAPH, "pack", "16");
    declare(graph, AGRAPH, "packmode", "array_ti");
    declare(graph, AGRAPH, "color", "#d0d7de");
    Agsym_t *label = declare(graph, AGRAPH, "label", "");
    for (uint32_t i = 0; i < drawing->figures.count; i++) {
        const figure *part = &drawing->figures.items[i];
        Agraph_t *cluster = agsubg(graph, (char *)ph_format(drawing->arena, "cluster%u", i), 1);
        set(cluster, label, part->title);
        for (uint32_t n = part->first_node; n < part->first_node + part->node_count; n++)
            nodes[n] = agnode(
                cluster, (char *)ph_format(drawing->arena, "f%u_%s", i, drawing->nodes.items[n].name), 1);
    }
}

static void add_nodes(Agraph_t *graph, const ph_drawing *drawing, Agnode_t **nodes)
{
    declare(graph, AGNODE, "shape", "box");
    declare(graph, AGNODE, "fontname", "Courier");
    declare(graph, AGNODE, "fontsize", "11");
    declare(graph, AGNODE, "height", "0.3");
    declare(graph, AGNODE, "margin", "0.14,0.08");
    Agsym_t *label = declare(graph, AGNODE, "label", "");
    Agsym_t *color = declare(graph, AGNODE, "color", "#8c959f");
    Agsym_t *fill = declare(graph, AGNODE, "fillcolor", "#f6f8fa");
    Agsym_t *style = declare(graph, AGNODE, "style", "rounded,filled");
    (drawing->figures.count == 1 ? add_only_figure : add_figures)(graph, drawing, nodes);
    ph_each(drawn, &drawing->nodes) {
        Agnode_t *node = *nodes++;
        set(node, label, drawn->label);
        set(node, color, drawn->look.color);
        set(node, fill, drawn->look.fill);
        set(node, style, drawn->look.style);
    }
}

static void add_edges(Agraph_t *graph, const ph_drawing *drawing, Agnode_t **nodes)
{
    declare(graph, AGEDGE, "fontname", "Courier");
    declare(graph, AGEDGE, "fontsize", "10");
    declare(graph, AGEDGE, "arrowsize", "0.7");
    Agsym_t *label = declare(graph, AGEDGE, "label", "");
    Agsym_t *color = declare(graph, AGEDGE, "color", "#424a53");
    Agsym_t *font_color = declare(graph, AGEDGE, "fontcolor", "#424a53");
    Agsym_t *style = declare(graph, AGEDGE, "style", "");
    Agsym_t *weight = declare(graph, AGEDGE, "weight", "4");
    Agsym_t *constraint = NULL; /* each edge pays for each attribute, and few graphs need this one */
    ph_each(drawn, &drawing->edges) {
        Agedge_t *edge = agedge(graph, nodes[drawn->from], nodes[drawn->to], NULL, 1);
        set(edge, label, drawn->label);
        set(edge, color, drawn->look.color);
        set(edge, font_color, drawn->look.color);
        set(edge, style, drawn->look.style);
        set(edge, weight, drawn->look.weight);
        if (drawn->look.is_backward && !constraint)
            constraint = declare(graph, AGEDGE, "constraint", "");
        set(edge, constraint, drawn->look.is_backward ? "false" : NULL);
    }
}

static ssize_t append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return (ssize_t)length;
}

void ph_put_drawing(ph_text *text, const ph_drawing *drawing)
{
    Agnode_t **nodes = ph_new_uninitialized(drawing->arena, Agnode_t *, drawing->nodes.count);
    FILE *stream = fopencookie(text, "w", (cookie_io_functions_t){.write = append});
    if (!stream) /* out of memory, which cgraph does not survive either */
        abort();
    __fsetlocking(stream, FSETLOCKING_BYCALLER);

    pthread_mutex_lock(&cgraph_lock);
    Agraph_t *graph = agopen(drawing->figures.count == 1 ? drawing->figures.items->name : (char *)"figures",
                             Agdirected, NULL);
    describe_graph(graph, drawing);
    add_nodes(graph, drawing, nodes);
    add_edges(graph, drawing, nodes);
    agwrite(graph, stream);
    agclose(graph);
    pthread_mutex_unlock(&cgraph_lock);
    fclose(stream);
}
