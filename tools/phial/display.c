#include "display.h"
#include "command.h"
#include "messages.h"

#include <phial/inference.h>

static PH_VECTOR(const ph_pass *) annotators;

bool prepare_display(void)
{
    ph_each(name, &settings.annotations) {
        const ph_pass *pass = find_pass(*name);
        if (pass && !pass->annotate)
            complain("the pass %s has no facts to show", pass->name);
        if (!pass || !pass->annotate)
            return false;
        settings.pi |= pass->pi;
        ph_push(&settings.arena, &annotators, pass);
    }
    return true;
}

const ph_view *displayed_view(ph_context *cx)
{
    return (settings.edges ? ph_view_normal : ph_view_all)(ph_ir_of(cx), ph_arena_of(cx));
}

static ph_annotation annotation_by(ph_context *cx, const ph_pass *pass)
{
    return (ph_annotation){pass->annotate, ph_need(cx, pass)};
}

ph_print_options display_options(ph_context *cx)
{
    ph_annotation *notes = ph_new(ph_arena_of(cx), ph_annotation, annotators.count);
    for (uint32_t i = 0; i < annotators.count; i++)
        notes[i] = annotation_by(cx, annotators.items[i]);
    ph_print_options options = {.notes = notes, .note_count = annotators.count};
    if (settings.types)
        options.type = annotation_by(cx, &ph_types_pass);
    if (settings.edges) {
        const ph_view *view = displayed_view(cx);
        options.blocks = view->blocks;
        options.edges = view->edges;
    }
    return options;
}
