/* In rounds: the classes that have been raised are read in parallel, and what they refer to is then raised in
 * order. A level only rises, so cycles end. */
#include "classfile/file.h"
#include "state.h"
#include <phial/closure.h>
#include <phial/parallel.h>
#include <stdlib.h>

typedef PH_VECTOR(const ph_type *) type_list;

typedef struct visit {
    ph_resolved_class *of;
    const ph_type *type;
    unsigned level;
    type_list references;
} visit;

typedef struct reader {
    ph_arena kept, scratch;
} reader;

typedef struct resolution {
    ph_program *program;
    const ph_closure_options *options;
    ph_arena *arena;
    ph_map known, noted; /* by type; and by phantom and referrer */
    ph_closure all;
    PH_VECTOR(visit) next, current;
    reader *readers;
} resolution;

static void add_type(reader *r, type_list *list, ph_map *seen, const ph_type *type)
{
    type = type ? ph_element_type(type) : NULL;
    if (!type || type->sort != PH_TYPE_CLASS)
        return;
    void **is_seen = ph_map_slot(&r->scratch, seen, (uintptr_t)type, 0);
    if (!*is_seen)
        ph_push(&r->kept, list, type);
    *is_seen = list;
}

static void add_signature(reader *r, type_list *list, ph_map *seen, const ph_signature *signature)
{
    for (uint32_t i = 0; signature && i <= signature->parameter_count; i++)
        add_type(r, list, seen,
                 i < signature->parameter_count ? signature->parameters[i] : signature->result);
}

static void add_pool(reader *r, type_list *list, ph_map *seen, ph_class_file *file)
{
    for (uint32_t i = 1; file && i < ph_pool_size(file); i++) {
        const ph_field_ref *field = ph_pool_field(file, i);
        const ph_method_ref *method = ph_pool_method(file, i);
        add_type(r, list, seen, field ? field->type : ph_pool_type(file, i));
        add_signature(r, list, seen, method ? method->signature : NULL);
    }
}

static bool read_references(void *user, unsigned worker, size_t index)
{
    resolution *all = user;
    reader *r = &all->readers[worker];
    visit *v = &all->current.items[index];
    ph_map seen = {0};
    const ph_class *class_ =
        ph_load(all->program, v->type, v->level == PH_HIERARCHY ? PH_HIERARCHY : PH_SIGNATURES);
    if (v->level >= PH_SIGNATURES) {
        for (uint32_t i = 0; i < class_->field_count; i++)
            add_type(r, &v->references, &seen, class_->fields[i].type);
        ph_each_method(method, class_)
            add_signature(r, &v->references, &seen, method->signature);
    }
    if (v->level == PH_BODIES || all->options->resolves_everything)
        add_pool(r, &v->references, &seen,
                 ph_read_class_file(all->program, v->type, NULL, &r->scratch, &r->scratch, NULL));
    ph_arena_reset(&r->scratch);
    return true;
}

static void raise_to(resolution *all, const ph_type *type, unsigned level)
{
    void **known = ph_map_slot(all->arena, &all->known, (uintptr_t)type, 0);
    if (!*known)
        ph_push(all->arena, &all->all, *known = ph_new(all->arena, ph_resolved_class, 1));
    ph_resolved_class *resolved = *known;
    if (resolved->level < level) {
        resolved->level = level;
        ph_push(all->arena, &all->next, (visit){resolved, type, level});
    }
}

static void refer(resolution *all, const ph_class *from, const ph_type *to, unsigned level)
{
    raise_to(all, to, all->options->resolves_everything ? PH_SIGNATURES : level);
    if (ph_load_if_present(all->program, to) || ph_map_get(&all->noted, (uintptr_t)to, (uintptr_t)from))
        return;
    ph_resolved_class *phantom = *ph_map_slot(all->arena, &all->noted, (uintptr_t)to, (uintptr_t)from) =
        ph_map_get(&all->known, (uintptr_t)to, 0);
    ph_push(all->arena, &phantom->needed_by, from);
}

static void follow(resolution *all, const visit *v)
{
    const ph_class *class_ = v->of->class_ = v->type->loaded;
    unsigned own = PH_MIN(v->level, PH_SIGNATURES);
    if (class_->superclass)
        refer(all, class_, class_->superclass->type, own);
    for (uint32_t i = 0; i < class_->interface_count; i++)
        refer(all, class_, class_->interfaces[i]->type, own);
    ph_each(type, &v->references)
        refer(all, class_, *type, v->level - 1);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(const ph_class *const *)a)->type->name, (*(const ph_class *const *)b)->type->name);
}

static int by_name_of_class(const void *a, const void *b)
{
    return by_name(&(*(ph_resolved_class *const *)a)->class_, &(*(ph_resolved_class *const *)b)->class_);
}

static void run_round(resolution *all, unsigned threads)
{
    all->current = all->next;
    all->next.count = all->next.capacity = 0;
    ph_parallel_for(threads, all->current.count, read_references, all);
    ph_each(v, &all->current)
        follow(all, v);
    for (unsigned i = 0; i < threads; i++) {
        ph_arena_free(&all->readers[i].kept);
        ph_arena_free(&all->readers[i].scratch);
    }
}

ph_closure ph_resolve_closure(ph_program *program, const ph_closure_options *options, ph_arena *arena)
{
    unsigned threads = ph_thread_count(options->threads);
    resolution all = {program, options, arena, .readers = ph_new(arena, reader, threads)};
    for (unsigned i = 0; i < threads; i++)
        all.readers[i].kept.allocator = all.readers[i].scratch.allocator = program->allocator;
    ph_input_classes inputs = ph_class_path_inputs(program->class_path);
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(program, input);
        if (type)
            raise_to(&all, type, options->level);
    }
    while (all.next.count)
        run_round(&all, threads);

    if (all.all.count)
        qsort(all.all.items, all.all.count, sizeof(void *), by_name_of_class);
    ph_each(resolved, &all.all)
        if ((*resolved)->needed_by.count)
            qsort((*resolved)->needed_by.items, (*resolved)->needed_by.count, sizeof(void *), by_name);
    return all.all;
}
