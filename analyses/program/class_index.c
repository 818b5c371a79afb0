/* Indexing the classes that can be seen, by one look at each constant pool. */
#include "memo.h"

#include <phial/class_index.h>
#include <phial/jdk.h>
#include <phial/named_classes.h>
#include <phial/parallel.h>
#include <phial/reflective_api.h>
#include <phial/runner.h>

enum { BUCKETS_PER_CLASS = 32 };

typedef struct scanned {
    PH_VECTOR(uint32_t) names; /* hashes */
    ph_type_vector libraries, named;
    bool is_own; /* it is not the JDK's */
    bool has_initializer, may_reflect, may_call_by_name, may_write_fields, calls_missing_class,
        may_add_classes;
} scanned;

typedef struct scanner {
    ph_workspace *workspace;
    ph_arena arena;
} scanner;

typedef struct indexer {
    ph_program *program;
    ph_class_index *all;
    bool has_libraries, has_main_class;
    scanner *scanners; /* by worker */
    PH_VECTOR(scanned) results;
    ph_map met;     /* the types that were considered for the index */
    uint32_t first; /* of the classes in this round */
} indexer;

/* A constructor is not inherited, and its name alone would tell nothing. */
static uint32_t hash_of(ph_string owner, ph_string name, ph_string descriptor)
{
    ph_string key = name.length && name.chars[0] == '<' ? owner : name;
    return (uint32_t)(ph_hash(key.chars, key.length) ^ ph_hash(descriptor.chars, descriptor.length));
}

static uint32_t hash_of_field(ph_string name)
{
    return (uint32_t)ph_hash(name.chars, name.length);
}

ph_span ph_classes_naming(const ph_class_index *all, const ph_method *method)
{
    uint32_t hash = hash_of(ph_atom_string(method->owner->type->name), ph_atom_string(method->name),
                            ph_atom_string(method->signature->descriptor));
    return ph_successors(&all->namers, hash % all->namers.node_count);
}

ph_span ph_classes_naming_field(const ph_class_index *all, const ph_field *field)
{
    return ph_successors(&all->namers, hash_of_field(ph_atom_string(field->name)) % all->namers.node_count);
}

static bool is_in_library(ph_program *program, const ph_type *type)
{
    if (!type || type->sort != PH_TYPE_CLASS)
        return false;
    const ph_entry *entry =
        ph_find_through(ph_program_class_path(program), type->loader, ph_atom_string(type->name));
    return entry && ph_entry_role(entry) == PH_FROM_LIBRARY;
}

/* A document that the program holds as a string may name classes, as a resource may. */
static void scan_string(const indexer *x, scanner *own, const ph_loader *loader, ph_string text,
                        scanned *result)
{
    for (ph_string word; (word = ph_take_qualified_name(&text)).length;) {
        ph_mark mark = ph_arena_mark(&own->arena);
        char *name = ph_copy_string(&own->arena, word);
        for (char *dot = name; (dot = strchr(dot, '.'));)
            *dot = '/';
        word.chars = name;
        const ph_entry *entry = ph_find_through(ph_program_class_path(x->program), loader, word);
        const ph_type *type =
            entry && ph_entry_role(entry) != PH_FROM_JDK ? ph_type_asked_for(x->program, loader, word) : NULL;
        ph_arena_rewind(&own->arena, mark);
        if (type)
            ph_push(&own->arena, &result->named, type);
    }
}

static void scan_call(const indexer *x, const ph_loader *loader, ph_string owner, ph_string name,
                      scanned *result)
{
    bool may_reflect = ph_may_be_reflective(owner, name);
    result->may_reflect |= may_reflect;
    result->may_write_fields |=
        result->is_own && (may_reflect ? ph_may_write_field(name) : ph_may_open_field(name));
    result->may_add_classes |= result->is_own && ph_may_add_classes(owner, name);
    char start[32] = {0};
    memcpy(start, owner.chars, x->has_main_class ? PH_MIN(owner.length, sizeof start - 1) : 0);
    result->may_call_by_name |= *start && ph_class_has_trait(start, PH_CLASS_CALLS_BY_NAME);
    if (result->is_own && !result->calls_missing_class && owner.length && owner.chars[0] != '[')
        result->calls_missing_class = !ph_find_through(ph_program_class_path(x->program), loader, owner);
}

static bool scan(void *user, unsigned worker, size_t index)
{
    indexer *x = user;
    scanner *own = &x->scanners[worker];
    scanned *result = &x->results.items[x->first + index];
    ph_class_file *file = ph_open_class(own->workspace, x->all->classes.items[x->first + index], NULL);
    const ph_loader *loader = x->all->classes.items[x->first + index]->loader;
    result->is_own = file && !ph_is_in_jdk(ph_class_of(file));
    result->has_initializer =
        result->is_own && ph_declared_method(x->program, ph_class_of(file), "<clinit>", NULL);
    for (uint32_t i = 1, size = file ? ph_pool_size(file) : 0; i < size; i++) {
        ph_string owner;
        ph_string name;
        if (ph_pool_method_names(file, i, &owner, &name)) {
            ph_push(&own->arena, &result->names, hash_of(owner, name, ph_pool_method_descriptor(file, i)));
            scan_call(x, loader, owner, name, result);
        } else if ((name = ph_pool_field_name(file, i)).chars) {
            ph_push(&own->arena, &result->names, hash_of_field(name));
        } else if (x->has_libraries && is_in_library(x->program, ph_pool_type(file, i))) {
            ph_push(&own->arena, &result->libraries, ph_pool_type(file, i));
        } else if (result->is_own) {
            scan_string(x, own, loader, ph_pool_string(file, i), result);
            /* Generators of classes call the loader's protected method by reflection. */
            result->may_add_classes |= ph_may_add_classes((ph_string){0}, ph_pool_string(file, i));
        }
    }
    ph_workspace_clear(own->workspace);
    return true;
}

static void add_if_in_library(indexer *x, const ph_type *type, ph_arena *arena)
{
    if (ph_map_add(arena, &x->met, (uintptr_t)type, 0) && is_in_library(x->program, type))
        ph_push(arena, &x->all->classes, type);
}

static void scan_all(indexer *x, unsigned threads, ph_arena *arena)
{
    ph_type_vector *classes = &x->all->classes;
    while ((x->first = x->results.count) < classes->count) {
        while (x->results.count < classes->count)
            ph_push(arena, &x->results, (scanned){0});
        ph_parallel_for(threads, classes->count - x->first, scan, x);
        for (uint32_t i = x->first; i < x->results.count; i++) {
            ph_each(type, &x->results.items[i].libraries)
                add_if_in_library(x, *type, arena);
            ph_each(type, &x->results.items[i].named)
                add_if_in_library(x, *type, arena);
        }
    }
}

static void mark_named(ph_class_index *all, const ph_type *type)
{
    uintptr_t number = (uintptr_t)ph_map_get(&all->own_indices, (uintptr_t)type, 0);
    if (number)
        ph_bitset_add(all->named, (uint32_t)number - 1);
}

static void file_own_classes(indexer *x, ph_named_classes in_resources, ph_arena *arena)
{
    ph_class_index *all = x->all;
    all->named = ph_bitset_new(arena, all->classes.count);
    for (uint32_t i = 0; i < x->results.count; i++)
        if (x->results.items[i].is_own)
            *ph_map_slot(arena, &all->own_indices, (uintptr_t)all->classes.items[i], 0) =
                (void *)(uintptr_t)(i + 1);
    ph_each(named, &in_resources)
        mark_named(all, named->class_->type);
    ph_each(result, &x->results) {
        ph_each(type, &result->named)
            mark_named(all, *type);
        all->initializer_count += result->has_initializer;
        all->calls_missing_class |= result->calls_missing_class;
        all->has_unseen_classes |= result->may_add_classes || result->calls_missing_class;
        all->may_write_fields |= result->may_write_fields || result->calls_missing_class;
    }
}

static void file_by_name(indexer *x, ph_arena *arena)
{
    ph_class_index *all = x->all;
    ph_arena *scratch = &x->scanners[0].arena;
    uint32_t buckets = BUCKETS_PER_CLASS * all->classes.count + 1;
    size_t total = 0;
    ph_each(result, &x->results)
        total += result->names.count;
    ph_arc *arcs = ph_new_uninitialized(scratch, ph_arc, total);
    uint32_t count = 0;
    all->reflectors = ph_bitset_new(arena, all->classes.count);
    for (uint32_t i = 0; i < x->results.count; i++) {
        ph_each(hash, &x->results.items[i].names)
            arcs[count++] = (ph_arc){*hash % buckets, i};
        if (x->results.items[i].may_reflect)
            ph_bitset_add(all->reflectors, i);
        all->has_calls_by_name |= x->results.items[i].may_call_by_name;
    }
    all->namers = ph_graph_of_arcs(arena, buckets, arcs, count);
}

static const void *compute(ph_context *cx)
{
    ph_class_index *all = ph_new(ph_arena_of(cx), ph_class_index, 1);
    ph_program *program = ph_program_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(program));
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(program, input);
        if (type)
            ph_push(arena, &all->classes, type);
    }
    unsigned threads = ph_thread_count(ph_run_options_of(cx)->threads);
    indexer x = {program, all, ph_class_path_has_libraries(ph_program_class_path(program)),
                 ph_run_options_of(cx)->main_class, ph_new(arena, scanner, threads)};
    for (unsigned i = 0; i < threads; i++)
        x.scanners[i] = (scanner){ph_workspace_new(program), {.allocator = ph_program_allocator(program)}};

    ph_named_classes named = ph_classes_named_by_resources(program, threads, arena);
    ph_each(one, &named)
        add_if_in_library(&x, one->class_->type, arena);
    scan_all(&x, threads, arena);
    file_own_classes(&x, named, arena);
    file_by_name(&x, arena);
    for (unsigned i = 0; i < threads; i++) {
        ph_workspace_free(x.scanners[i].workspace);
        ph_arena_free(&x.scanners[i].arena);
    }
    return all;
}

const ph_class_index *ph_need_class_index(ph_context *cx)
{
    static const ph_pass pass = {"class_index", .compute_program = compute};
    return ph_need_program(cx, &pass);
}

static const ph_scope *nest_at(ph_context *cx, uint32_t index)
{
    const ph_type *type = ph_need_class_index(cx)->classes.items[index];
    return ph_nest_of(ph_reader_of(cx), ph_load(ph_program_of(cx), type, PH_SIGNATURES));
}

/* The classes that name a member, with one for each nest. */
typedef struct member_namers {
    const void *member;
    PH_VECTOR(uint32_t) classes;
} member_namers;

/* Many members may share a name, so one search serves them all. Mentions go with the cache, so only the
 * classes are stored. */
static void store_namers(ph_context *cx, ph_span classes, ph_atom name)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_map searched = {0};
    ph_map by_member = {0};
    PH_VECTOR(member_namers *) all = {0};
    ph_each_of(index, classes) {
        const ph_scope *nest = nest_at(cx, index);
        if (!ph_map_add(arena, &searched, (uintptr_t)nest, 0))
            continue;
        ph_each_mention(m, nest, name) {
            const void *member = m->in ? ph_mentioned_member(ph_reader_of(cx), m) : NULL;
            if (!member)
                continue;
            member_namers *own = ph_map_ensure(arena, &by_member, (uintptr_t)member, 0, sizeof *own);
            if (!own->member)
                ph_push(arena, &all, own);
            if (!own->member || ph_last(&own->classes) != index)
                ph_push(arena, &own->classes, index);
            own->member = member;
        }
    }
    ph_each(own, &all)
        ph_store_memo(cx, (*own)->member, classes.items,
                      (ph_memo_list){(*own)->classes.items, (*own)->classes.count}, sizeof(uint32_t));
    ph_store_memo(cx, classes.items, name, (ph_memo_list){0}, 0);
}

static ph_mentions mentions_in_classes(ph_context *cx, ph_span classes, const void *member, ph_atom name)
{
    if (classes.count && !ph_find_memo(cx, classes.items, name))
        store_namers(cx, classes, name);
    const ph_memo_list *own = classes.count ? ph_find_memo(cx, member, classes.items) : NULL;
    ph_mentions found = {0};
    for (uint32_t i = 0; own && i < own->count; i++) {
        const ph_scope *nest = nest_at(cx, ((const uint32_t *)own->items)[i]);
        ph_each_mention(m, nest, name)
            if (m->in && ph_mentioned_member(ph_reader_of(cx), m) == member)
                ph_push(ph_arena_of(cx), &found,
                        (ph_mention){m->op, m->is_handle, m->named, m->in, m->lambda, member});
    }
    return found;
}

ph_mentions ph_mentions_of_method(ph_context *cx, const ph_method *method)
{
    return mentions_in_classes(cx, ph_classes_naming(ph_need_class_index(cx), method), method, method->name);
}

ph_mentions ph_mentions_of_field(ph_context *cx, const ph_field *field)
{
    return mentions_in_classes(cx, ph_classes_naming_field(ph_need_class_index(cx), field), field,
                               field->name);
}
