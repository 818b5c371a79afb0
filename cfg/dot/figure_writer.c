/* One figure as DOT, without cgraph. For a whole jar, building and writing cgraph's graphs takes many times
 * as long as all else, and under one lock. The tests have cgraph read this output back, and compare it with
 * cgraph's own. */
#include "drawing.h"

/* `separator` opens the list for the first attribute. */
static void put_attribute(ph_text *text, const char **separator, const char *name, const char *value)
{
    bool is_html_like = ph_is_html_like(value);
    ph_put_bytes(text, *separator, 2);
    *separator = ", ";
    ph_put(text, name);
    ph_put_bytes(text, is_html_like ? "=<" : "=\"", 2);
    ph_put(text, value);
    ph_put_char(text, is_html_like ? '>' : '"');
}

static void put_defaults(ph_text *text, const char *kind, const ph_dot_default *defaults)
{
    const char *separator = " [";
    ph_put_char(text, '\t');
    ph_put(text, kind);
    for (; defaults->name; defaults++)
        put_attribute(text, &separator, defaults->name, defaults->value);
    ph_put(text, "];\n");
}

static void put_attributes(ph_text *text, const ph_drawing *drawing, const char *const *attributes)
{
    const char *separator = " [";
    for (int i = 0; i < PH_DOT_ATTRIBUTE_COUNT; i++)
        if (attributes[i])
            put_attribute(text, &separator, ph_name_of_attribute(drawing, attributes, (ph_dot_attribute)i),
                          attributes[i]);
    if (separator[0] == ',')
        ph_put_char(text, ']');
    ph_put(text, ";\n");
}

/* A name needs quotes only if it begins with a digit or is a keyword, and each keyword has four letters or
 * more, with a letter in the second place. */
static void put_name(ph_text *text, const char *name)
{
    bool is_bare =
        name[0] >= 'A' && (name[1] < 'A' || strcmp(name, "entry") == 0 || strcmp(name, "exit") == 0);
    if (!is_bare)
        ph_put_char(text, '"');
    ph_put(text, name);
    if (!is_bare)
        ph_put_char(text, '"');
}

void ph_put_figure(ph_text *text, const ph_drawing *drawing)
{
    const ph_figure *figure = drawing->figures.items;
    ph_put(text, "digraph \"");
    ph_put(text, figure->name);
    ph_put(text, "\" {\n");
    put_defaults(text, "graph", (const ph_dot_default[]){{"label", ph_label_of_drawing(drawing)}, {0}});
    put_defaults(text, "graph", ph_graph_defaults(drawing));
    put_defaults(text, "node", ph_node_defaults(drawing));
    put_defaults(text, "edge", ph_edge_defaults(drawing));
    ph_each(node, &drawing->nodes) {
        ph_put_char(text, '\t');
        put_name(text, node->name);
        put_attributes(text, drawing, node->attributes);
    }
    ph_each(edge, &drawing->edges) {
        ph_put_char(text, '\t');
        put_name(text, drawing->nodes.items[edge->from].name);
        ph_put(text, " -> ");
        put_name(text, drawing->nodes.items[edge->to].name);
        put_attributes(text, drawing, edge->attributes);
    }
    ph_put(text, "}\n");
}
