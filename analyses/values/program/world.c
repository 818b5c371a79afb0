/* Indexing the classes that can be seen, by one look at each constant pool. */
#include "world.h"
#include <phial/parallel.h>
#include <phial/reflective_api.h>
#include <phial/runner.h>

enum { BUCKETS_PER_CLASS = 32 };

typedef struct scanned {
    PH_VECTOR(uint32_t) names; /* hashes */
    ph_type_vector libraries;
    bool may_reflect, may_call_by_name;
} scanned;

typedef struct scanner {
    ph_workspace *workspace;
    ph_arena arena;
} scanner;

typedef struct indexer {
    ph_program *program;
    ph_world *world;
    bool has_libraries;
    scanner *scanners; /* by worker */
    PH_VECTOR(scanned) results;
    uint32_t first; /* of the classes in this round */
} indexer;

/* A constructor is not inherited, and its name alone would tell nothing. */
static uint32_t hash_of(ph_string owner, ph_string name, ph_string descriptor)
{
    ph_string key = name.length && name.chars[0] == '<' ? owner : name;
    return (uint32_t)(ph_hash(key.chars, key.length) ^ ph_hash(descriptor.chars, descriptor.length));
}

ph_span ph_classes_naming(const ph_world *world, const ph_method *method)
{
    uint32_t hash = hash_of(ph_atom_string(method->owner->type->name), ph_atom_string(method->name),
                            ph_atom_string(method->signature->descriptor));
    return ph_successors(&world->namers, hash % world->namers.node_count);
}

static bool is_in_library(ph_program *program, const ph_type *type)
{
    const ph_entry *entry =
        type && type->sort == PH_TYPE_CLASS
            ? ph_find_through(ph_program_class_path(program), type->loader, ph_atom_string(type->name))
            : NULL;
    return entry && ph_entry_role(entry) == PH_FROM_LIBRARY;
}

static bool scan(void *user, unsigned worker, size_t index)
{
    indexer *x = user;
    scanner *own = &x->scanners[worker];
    scanned *result = &x->results.items[x->first + index];
    ph_class_file *file = ph_open_class(own->workspace, x->world->classes.items[x->first + index], NULL);
    for (uint32_t i = 1, size = file ? ph_pool_size(file) : 0; i < size; i++) {
        ph_string owner;
        ph_string name;
        if (ph_pool_method_names(file, i, &owner, &name)) {
            ph_push(&own->arena, &result->names, hash_of(owner, name, ph_pool_method_descriptor(file, i)));
            result->may_reflect = result->may_reflect || ph_may_be_reflective(owner, name);
            result->may_call_by_name |= x->world->main_class && ph_may_call_by_name(owner);
        } else if (x->has_libraries && is_in_library(x->program, ph_pool_type(file, i))) {
            ph_push(&own->arena, &result->libraries, ph_pool_type(file, i));
        }
    }
    ph_workspace_clear(own->workspace);
    return true;
}

static void scan_all(indexer *x, unsigned threads, ph_arena *arena)
{
    ph_map met = {0};
    ph_type_vector *classes = &x->world->classes;
    while ((x->first = x->results.count) < classes->count) {
        while (x->results.count < classes->count)
            ph_push(arena, &x->results, (scanned){0});
        ph_parallel_for(threads, classes->count - x->first, scan, x);
        for (uint32_t i = x->first; i < x->results.count; i++)
            ph_each(type, &x->results.items[i].libraries) {
                void **slot = ph_map_slot(arena, &met, (uintptr_t)*type, 0);
                if (!*slot)
                    ph_push(arena, classes, *type);
                *slot = x;
            }
    }
}

static void file_by_name(indexer *x, ph_arena *arena)
{
    ph_world *world = x->world;
    ph_arena *scratch = &x->scanners[0].arena;
    uint32_t buckets = BUCKETS_PER_CLASS * world->classes.count + 1;
    size_t total = 0;
    ph_each(result, &x->results)
        total += result->names.count;
    ph_arc *arcs = ph_new_uninitialized(scratch, ph_arc, total);
    uint32_t count = 0;
    world->reflectors = ph_bitset_new(arena, world->classes.count);
    for (uint32_t i = 0; i < x->results.count; i++) {
        ph_each(hash, &x->results.items[i].names)
            arcs[count++] = (ph_arc){*hash % buckets, i};
        if (x->results.items[i].may_reflect)
            ph_bitset_add(world->reflectors, i);
        world->has_calls_by_name |= x->results.items[i].may_call_by_name;
    }
    world->namers = ph_graph_of_arcs(arena, buckets, arcs, count);
}

static void file_by_superclass(ph_program *program, ph_world *world, ph_arena *arena)
{
    ph_each(type, &world->classes) {
        const ph_class *superclass = ph_load(program, *type, PH_HIERARCHY)->superclass;
        void **list = ph_map_slot(arena, &world->subclasses, superclass ? (uintptr_t)superclass->type : 0, 0);
        if (!*list)
            *list = ph_new(arena, ph_type_vector, 1);
        ph_push(arena, (ph_type_vector *)*list, *type);
    }
}

void ph_index_world(ph_context *cx, ph_world *world)
{
    ph_program *program = ph_program_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(program));
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(program, input);
        if (type)
            ph_push(arena, &world->classes, type);
    }
    unsigned threads = ph_thread_count(ph_run_options_of(cx)->threads);
    indexer x = {program, world, ph_class_path_has_libraries(ph_program_class_path(program)),
                 ph_new(arena, scanner, threads)};
    for (unsigned i = 0; i < threads; i++)
        x.scanners[i] = (scanner){ph_workspace_new(program), {.allocator = ph_program_allocator(program)}};
    world->main_class = ph_run_options_of(cx)->main_class;
    scan_all(&x, threads, arena);
    file_by_name(&x, arena);
    for (unsigned i = 0; i < threads; i++) {
        ph_workspace_free(x.scanners[i].workspace);
        ph_arena_free(&x.scanners[i].arena);
    }
    if (world->main_class)
        file_by_superclass(program, world, arena);
}
