#include <phial/colors.h>

static const ph_color palette[PH_MOST_COLORS] = {
    {NULL, "#ffe08a", "#9a6700"}, {NULL, "#b6dcff", "#0969da"}, {NULL, "#ffc1c0", "#cf222e"},
    {NULL, "#b4f1c4", "#1a7f37"}, {NULL, "#dfc9ff", "#8250df"}, {NULL, "#ffcfa3", "#bc4c00"},
    {NULL, "#a9ece8", "#0b7a75"}, {NULL, "#ffcdea", "#bf3989"}, {NULL, "#d0d7de", "#57606a"},
};

ph_colors *ph_colors_new(const ph_ir *ir, ph_arena *arena)
{
    ph_colors colors = {arena, ph_new(arena, const ph_color *, ir->block_count),
                        ph_new(arena, const ph_color *, ir->edge_count),
                        ph_new(arena, const ph_color *, ir->value_count)};
    return ph_copy(arena, &colors, sizeof colors);
}

static const ph_color *color_for(ph_colors *colors, const char *meaning)
{
    for (uint32_t i = 0; i < colors->color_count; i++)
        if (strcmp(colors->legend[i].meaning, meaning) == 0)
            return &colors->legend[i];
    if (colors->color_count == PH_MOST_COLORS) {
        colors->legend[PH_MOST_COLORS - 1].meaning = "all others";
        return &colors->legend[PH_MOST_COLORS - 1];
    }
    ph_color *color = &colors->legend[colors->color_count];
    *color = palette[colors->color_count++];
    color->meaning = ph_copy_string(colors->arena, ph_string_of(meaning));
    return color;
}

void ph_color_block(ph_colors *colors, ph_block b, const char *meaning)
{
    colors->blocks[b] = color_for(colors, meaning);
}

void ph_color_edge(ph_colors *colors, ph_edge e, const char *meaning)
{
    colors->edges[e] = color_for(colors, meaning);
}

void ph_color_value(ph_colors *colors, ph_value v, const char *meaning)
{
    colors->values[v] = color_for(colors, meaning);
}
