/* Collecting a drawing. */
#include "drawing.h"

enum { LEGEND_ENTRIES_IN_ROW = 3 };

ph_drawing *ph_drawing_new(ph_arena *arena)
{
    return ph_copy(arena, &(ph_drawing){arena}, sizeof(ph_drawing));
}

ph_drawing *ph_copy_drawing(const ph_drawing *drawing)
{
    ph_arena *arena = drawing->arena;
    ph_drawing *copy = ph_drawing_new(arena);
    copy->warning = drawing->warning;
    copy->is_left_to_right = drawing->is_left_to_right;
    copy->is_compact = drawing->is_compact;
    copy->has_separate_parts = drawing->has_separate_parts;
    ph_each(figure, &drawing->figures) {
        ph_push(arena, &copy->figures, *figure);
        ph_last(&copy->figures).legend = (ph_text){arena};
        ph_put_bytes(&ph_last(&copy->figures).legend, figure->legend.chars, figure->legend.length);
    }
    ph_each(node, &drawing->nodes)
        ph_push(arena, &copy->nodes, *node);
    ph_each(edge, &drawing->edges)
        ph_push(arena, &copy->edges, *edge);
    return copy;
}

void ph_begin_named_figure(ph_drawing *drawing, ph_string name, ph_string title)
{
    ph_arena *arena = drawing->arena;
    ph_push(arena, &drawing->figures,
            (ph_figure){ph_dot_name(arena, name),
                        {ph_copy_string(arena, title), title.length},
                        {arena},
                        .first_node = drawing->nodes.count});
}

void ph_begin_figure(ph_drawing *drawing, ph_string title)
{
    ph_begin_named_figure(drawing, title, title);
}

uint32_t ph_draw_shaded_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look,
                             const char *const *fills)
{
    ph_arena *arena = drawing->arena;
    ph_drawn_node node = {ph_copy_string(arena, name)};
    /* Without a label, Graphviz would show the name. */
    node.attributes[PH_DOT_LABEL] = !label.length ? " "
                                    : fills       ? ph_dot_shaded_label(arena, label, fills, &node.line_count)
                                                  : ph_dot_label(arena, label, &node.line_count);
    if (look) {
        node.attributes[PH_DOT_COLOR] = look->color;
        node.attributes[PH_DOT_FILL] = look->fill;
        node.attributes[PH_DOT_STYLE] = look->style;
    }
    ph_push(arena, &drawing->nodes, node);
    ph_last(&drawing->figures).node_count++;
    return drawing->nodes.count - 1;
}

uint32_t ph_draw_node(ph_drawing *drawing, ph_string name, ph_string label, const ph_look *look)
{
    return ph_draw_shaded_node(drawing, name, label, look, NULL);
}

void ph_draw_edge(ph_drawing *drawing, uint32_t from, uint32_t to, ph_string label, const ph_look *look)
{
    ph_drawn_edge edge = {from, to};
    edge.attributes[PH_DOT_LABEL] = ph_dot_label(drawing->arena, label, &(uint32_t){0});
    if (look) {
        edge.attributes[PH_DOT_COLOR] = look->color;
        edge.attributes[PH_DOT_FONT_COLOR] = label.length || look->tail ? look->color : NULL;
        edge.attributes[PH_DOT_TAIL_LABEL] = look->tail;
        edge.attributes[PH_DOT_STYLE] = look->style;
        edge.attributes[PH_DOT_WEIGHT] = look->weight;
        edge.attributes[PH_DOT_CONSTRAINT] = look->is_backward ? "false" : NULL;
    }
    ph_push(drawing->arena, &drawing->edges, edge);
    ph_last(&drawing->figures).edge_count++;
}

void ph_set_node_tooltip(ph_drawing *drawing, ph_string text)
{
    ph_last(&drawing->nodes).attributes[PH_DOT_TOOLTIP] = ph_dot_tooltip(drawing->arena, text);
}

void ph_set_edge_tooltip(ph_drawing *drawing, ph_string text)
{
    const char **attributes = ph_last(&drawing->edges).attributes;
    attributes[attributes[PH_DOT_LABEL] ? PH_DOT_LABEL_TOOLTIP : PH_DOT_TOOLTIP] =
        ph_dot_tooltip(drawing->arena, text);
}

void ph_add_to_legend(ph_drawing *drawing, ph_string meaning, const char *fill)
{
    ph_figure *figure = &ph_last(&drawing->figures);
    if (figure->legend_count && figure->legend_count % LEGEND_ENTRIES_IN_ROW == 0)
        ph_put(&figure->legend, "</tr><tr>");
    figure->legend_count++;
    ph_put_format(&figure->legend, "<td bgcolor=\"%s\"><font point-size=\"11\"> ", fill);
    ph_put_dot_html(&figure->legend, meaning);
    ph_put(&figure->legend, " </font></td>");
}

void ph_draw_left_to_right(ph_drawing *drawing)
{
    drawing->is_left_to_right = true;
}

void ph_draw_compactly(ph_drawing *drawing)
{
    drawing->is_compact = true;
}

void ph_draw_parts_separately(ph_drawing *drawing)
{
    drawing->has_separate_parts = true;
}

void ph_set_drawing_warning(ph_drawing *drawing, ph_string text)
{
    drawing->warning = (ph_string){ph_copy_string(drawing->arena, text), text.length};
}

uint32_t ph_drawn_edge_count(const ph_drawing *drawing)
{
    return drawing->edges.count;
}

static const char *label_of(ph_arena *arena, ph_string warning, const ph_figure *figure)
{
    if (!warning.length && !figure->legend_count)
        return figure->title.length ? ph_dot_label(arena, figure->title, &(uint32_t){0}) : "";
    ph_text label = {arena};
    ph_put(&label, PH_DOT_TABLE);
    if (warning.length) {
        ph_put(&label, "<tr><td bgcolor=\"#ffebe9\"><font color=\"#cf222e\">");
        ph_put_dot_html(&label, warning);
        ph_put(&label, "</font></td></tr>");
    }
    ph_put(&label, "<tr><td>");
    ph_put_dot_html(&label, figure->title);
    ph_put(&label, "</td></tr>");
    if (figure->legend_count) {
        ph_put(&label, "<tr><td><table border=\"0\" cellspacing=\"3\"><tr>");
        ph_put_bytes(&label, figure->legend.chars, figure->legend.length);
        ph_put(&label, "</tr></table></td></tr>");
    }
    ph_put(&label, "</table>");
    return ph_text_chars(&label);
}

const char *ph_label_of_figure(const ph_drawing *drawing, const ph_figure *figure)
{
    return label_of(drawing->arena, (ph_string){0}, figure);
}

const char *ph_label_of_drawing(const ph_drawing *drawing)
{
    return label_of(drawing->arena, drawing->warning,
                    drawing->figures.count == 1 ? drawing->figures.items : &(ph_figure){0});
}
