#include "paths.h"
#include "../command.h"
#include "../plugins.h"

#include <phial/paths.h>

static pass_list clients;

bool prepare_paths(void)
{
    ph_each(name, &settings.annotations)
        if (!add_passes(*name, &clients))
            return false;
    return true;
}

void draw_paths(ph_context *cx, ph_drawing *drawing)
{
    uint32_t before = ph_drawn_edge_count(drawing);
    if (!clients.count)
        ph_draw_paths(cx, drawing, &ph_values_pass);
    ph_each(pass, &clients)
        ph_draw_paths(cx, drawing, *pass);
    if (ph_drawn_edge_count(drawing) > before)
        return;
    ph_begin_figure(drawing, ph_string_of(ph_method_name(ph_arena_of(cx), ph_ir_of(cx)->method)));
    ph_draw_node(drawing, ph_string_of("none"), ph_string_of("no path is followed here"), NULL);
}
