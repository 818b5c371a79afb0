/* Colours for the blocks, edges and values of one method. A client says what each thing means, such as "never
 * runs". Each meaning gets a colour of its own, and an entry in the picture's legend. */
#ifndef PHIAL_COLORS_H
#define PHIAL_COLORS_H

#include <phial/ir.h>

PH_BEGIN_API

/* No more can be told apart. If there are more meanings, the last colour stands for all the rest. */
enum { PH_MOST_COLORS = 9 };

typedef struct ph_color {
    const char *meaning;
    const char *fill, *line; /* a light and a dark shade: "#cfe6ff" */
} ph_color;

typedef struct ph_colors {
    ph_arena *arena;
    const ph_color **blocks, **edges, **values;
    ph_color legend[PH_MOST_COLORS]; /* in the order of first use */
    uint32_t color_count;
} ph_colors;

/* Nothing has a colour yet. The arena owns the result. */
ph_colors *ph_colors_new(const ph_ir *ir, ph_arena *arena);

/* These copy the meaning, and replace the colour that the thing had. */
void ph_color_block(ph_colors *colors, ph_block b, const char *meaning);
void ph_color_edge(ph_colors *colors, ph_edge e, const char *meaning);
void ph_color_value(ph_colors *colors, ph_value v, const char *meaning);

/* These give NULL if the thing has no colour, or if `colors` is NULL. */
static inline const ph_color *ph_color_of_block(const ph_colors *colors, ph_block b)
{
    return colors ? colors->blocks[b] : NULL;
}

static inline const ph_color *ph_color_of_edge(const ph_colors *colors, ph_edge e)
{
    return colors ? colors->edges[e] : NULL;
}

static inline const ph_color *ph_color_of_value(const ph_colors *colors, ph_value v)
{
    return colors ? colors->values[v] : NULL;
}

PH_END_API
#endif
