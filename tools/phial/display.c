#include "display.h"
#include "command.h"
#include "messages.h"
#include "plugins.h"

#include <phial/feasible.h>
#include <phial/inference.h>

static pass_list annotators;

bool prepare_display(void)
{
    ph_each(name, &settings.annotations)
        if (!add_passes(*name, &annotators))
            return false;
    ph_each(pass, &annotators) {
        if (!(*pass)->annotate && !(*pass)->run) {
            complain("the pass %s has no facts or findings of a method to show", (*pass)->name);
            return false;
        }
        settings.pi |= (*pass)->pi;
    }
    if (settings.edges == EDGES_FEASIBLE)
        settings.pi |= PH_PI_FEASIBLE;
    return true;
}

const char *annotator_name(size_t index)
{
    return annotators.items[index]->name;
}

bool is_display_local(void)
{
    bool is_local = true;
    ph_each(pass, &annotators)
        is_local &= (*pass)->is_local;
    return is_local;
}

const ph_view *displayed_view(ph_context *cx)
{
    if (settings.edges == EDGES_FEASIBLE)
        return ph_view_feasible(cx);
    return (settings.edges == EDGES_NORMAL ? ph_view_normal : ph_view_all)(ph_ir_of(cx), ph_arena_of(cx));
}

ph_print_options display_options(ph_context *cx)
{
    ph_annotator *notes = ph_new(ph_arena_of(cx), ph_annotator, annotators.count);
    for (uint32_t i = 0; i < annotators.count; i++)
        notes[i] = ph_annotation_by(cx, annotators.items[i]);
    ph_print_options options = {.notes = notes, .note_count = annotators.count};
    if (settings.types)
        options.type = ph_annotation_by(cx, &ph_types_pass);
    if (settings.edges != EDGES_ALL) {
        const ph_view *view = displayed_view(cx);
        options.blocks = view->blocks;
        options.edges = view->edges;
    }
    return options;
}
