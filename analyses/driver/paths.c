/* Choosing the path engine's policy, and watching it work. */
#include "driver.h"

#include <phial/paths.h>

ph_setting ph_path_policy_setting(const ph_path_policy *policy)
{
    ph_setting setting;
    ph_parse_setting(&ph_values_pass, "policy=tests", &setting, NULL);
    setting.value.object = policy;
    return setting;
}

/* Its one fact of a method is the place that holds the drawing. Its option is not for users. */
static const void *make_place(ph_context *cx, const ph_ir *ir)
{
    return ph_new(ph_arena_of(cx), ph_drawing *, 1);
}

static const ph_option options[] = {{"counts"}, {0}};
static const ph_pass watching = {"watching_paths", .options = options, .compute = make_place};

ph_setting ph_path_counts_setting(ph_path_counts *counts)
{
    return (ph_setting){options, {.object = counts}};
}

ph_path_counts *ph_path_counts_of(ph_context *cx)
{
    return (ph_path_counts *)ph_option_of(cx, &watching, "counts")->object;
}

ph_drawing *ph_path_drawing_of(ph_context *cx)
{
    return ph_ir_of(cx) ? *(ph_drawing *const *)ph_need(cx, &watching) : NULL;
}

void ph_draw_paths(ph_context *cx, ph_drawing *drawing, const ph_pass *pass)
{
    ph_drawing **place = (ph_drawing **)ph_need(cx, &watching);
    *place = drawing;
    ph_annotation_by(cx, pass);
    *place = NULL;
}
