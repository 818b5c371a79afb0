#include "application.h"
#include <phial/parallel.h>
#include <phial/resources.h>

ph_input_classes ph_cg_application_files(engine *e)
{
    application *app = e->application;
    if (!app->has_files)
        app->files = ph_application_class_files(ph_program_class_path(e->program), e->arena);
    app->has_files = true;
    return app->files;
}

ph_named_classes ph_cg_named_in_resources(engine *e)
{
    application *app = e->application;
    if (!app->has_resources)
        app->in_resources = ph_classes_named_by_resources(e->program, e->threads, e->arena);
    app->has_resources = true;
    return app->in_resources;
}

static class_group *group_for(engine *e, const ph_class *class_)
{
    if (ph_is_input(class_))
        return &e->application->inputs;
    return ph_map_ensure(e->arena, &e->application->libraries, (uintptr_t)ph_entry_container(class_->entry),
                         0, sizeof(class_group));
}

static class_list load_all(engine *e, ph_input_classes files)
{
    ph_classes loaded = ph_load_classes(e->program, files, e->threads, e->arena);
    class_list classes = {0};
    ph_each(class_, &loaded)
        if (ph_cg_is_application(*class_))
            ph_push(e->arena, &classes, *class_);
    return classes;
}

class_group *ph_cg_whole_application(engine *e)
{
    application *app = e->application;
    if (!app->has_classes) {
        app->all.classes = load_all(e, ph_cg_application_files(e));
        ph_each(class_, &app->all.classes)
            if (!ph_is_input(*class_))
                ph_push(e->arena, &group_for(e, *class_)->classes, *class_);
    }
    app->has_classes = true;
    return &app->all;
}

class_group *ph_cg_inputs(engine *e)
{
    application *app = e->application;
    if (!app->has_inputs)
        app->inputs.classes = load_all(e, ph_class_path_inputs(ph_program_class_path(e->program)));
    app->has_inputs = true;
    return &app->inputs;
}

class_group *ph_cg_group_of(engine *e, const ph_class *class_)
{
    if (ph_is_input(class_))
        return ph_cg_inputs(e);
    ph_cg_whole_application(e);
    return group_for(e, class_);
}

/* Libraries are full of adapters to others that are missing, each of which might be below any type. So only
 * an input gets the benefit of that doubt, and a library's class that there is evidence for. */
static void index_by_supertype(engine *e, class_group *group)
{
    class_list sure = {0};
    ph_each(class_, &group->classes)
        ph_push(e->arena, !(*class_)->is_complete && ph_is_input(*class_) ? &group->unsure : &sure, *class_);
    group->subtypes = ph_index_subtypes((ph_classes){sure.items, sure.count}, e->arena);
}

ph_classes ph_cg_classes_below(engine *e, class_group *group, const ph_type *type)
{
    if (!group->subtypes)
        index_by_supertype(e, group);
    ph_mark mark = ph_arena_mark(e->scratch);
    ph_classes below = ph_classes_below(group->subtypes, type, e->scratch);
    below.items = ph_copy(e->arena, below.items, below.count * sizeof(void *));
    ph_arena_rewind(e->scratch, mark);
    return below;
}

typedef struct reader {
    ph_workspace *workspace;
    ph_arena arena;
} reader;

typedef struct reading {
    annotated *classes;
    reader *readers; /* by worker */
} reading;

static void add_annotations(ph_arena *arena, annotated *a, ph_annotations annotations)
{
    ph_each(one, &annotations)
        if (ph_directs_framework(one) &&
            (a->annotations.count == a->own_count || ph_last(&a->annotations) != one->type))
            ph_push(arena, &a->annotations, one->type);
}

static bool read_annotations(void *user, unsigned worker, size_t index)
{
    reader *r = &((reading *)user)->readers[worker];
    annotated *a = &((reading *)user)->classes[index];
    ph_class_file *file = ph_open_class(r->workspace, a->class_->type, NULL);
    if (file) {
        add_annotations(&r->arena, a, ph_class_annotations(file));
        a->own_count = a->annotations.count;
        ph_each_field(field, a->class_)
            add_annotations(&r->arena, a, ph_field_annotations(file, field));
        ph_each_method(method, a->class_) {
            add_annotations(&r->arena, a, ph_method_annotations(file, method));
            for (uint32_t i = 0; i < method->signature->parameter_count; i++)
                add_annotations(&r->arena, a, ph_parameter_annotations(file, method, i));
        }
    }
    ph_workspace_clear(r->workspace);
    return true;
}

annotated_list ph_cg_annotated_in(engine *e, class_group *group)
{
    if (group->has_annotated)
        return group->annotated;
    group->has_annotated = true;
    reading all = {ph_new(e->arena, annotated, group->classes.count), ph_new(e->arena, reader, e->threads)};
    for (uint32_t i = 0; i < group->classes.count; i++)
        all.classes[i].class_ = group->classes.items[i];
    for (unsigned i = 0; i < e->threads; i++)
        all.readers[i] = (reader){ph_workspace_new(e->program), {.allocator = e->arena->allocator}};
    ph_parallel_for(e->threads, group->classes.count, read_annotations, &all);
    for (const annotated *a = all.classes; a < all.classes + group->classes.count; a++) {
        annotated kept = {a->class_, .own_count = a->own_count};
        ph_each(type, &a->annotations)
            ph_push(e->arena, &kept.annotations, *type);
        if (kept.annotations.count)
            ph_push(e->arena, &group->annotated, kept);
    }
    for (unsigned i = 0; i < e->threads; i++) {
        ph_workspace_free(all.readers[i].workspace);
        ph_arena_free(&all.readers[i].arena);
    }
    return group->annotated;
}
