/* Making a heap. What it may take for constant depends on what reflection reaches, and resolving reflection
 * needs the heap. So the survey of reflection makes both together. */
#include "provisional.h"
#include "shadow.h"
#include "values/program/world.h"

#include <phial/runner.h>

ph_heap *ph_heap_given(ph_program *program, const ph_heap_options *options, const ph_map *reflected)
{
    simulation s;
    ph_simulation_init(&s, program, options);
    s.index.reflected = reflected;
    ph_heap *heap = ph_new(&s.m->arena, ph_heap, 1);
    heap->simulation = s;
    s.m->supervised = &heap->simulation;
    ph_forget_shadows(heap);
    return heap;
}

ph_heap *ph_heap_renewed(ph_heap *stale, const ph_heap_options *options)
{
    simulation *old = &stale->simulation;
    ph_heap *heap = ph_heap_given(old->m->program, options, old->index.reflected);
    ph_take_over_code(&heap->simulation, old);
    ph_heap_free(stale);
    return heap;
}

void ph_forget_shadows(ph_heap *heap)
{
    *heap = (ph_heap){heap->simulation, &heap->simulation.m->arena, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
}

bool ph_heap_trusts(const ph_heap *heap, const void *member)
{
    return ph_map_get(&heap->simulation.index.trusted, (uintptr_t)member, 0);
}

void ph_heap_free(ph_heap *heap)
{
    if (!heap)
        return;
    pthread_mutex_destroy(&heap->lock);
    ph_simulation_free(&heap->simulation);
}

/* ---- A heap of the caller's own ---- */

static void take_reflected(ph_context *cx)
{
    ph_heap *heap = ph_user(cx);
    ph_each(member, &ph_need_world(cx)->reflected_members)
        *ph_map_slot(heap->arena, (ph_map *)heap->simulation.index.reflected, (uintptr_t)*member, 0) = heap;
}

ph_heap *ph_heap_new(ph_program *program, const ph_heap_options *options)
{
    static const ph_pass surveyor = {"heap_survey", .run_program = take_reflected};
    options = options ? options : &(ph_heap_options){0};
    ph_heap *heap = ph_heap_given(program, options, NULL);
    heap->simulation.index.reflected = ph_new(heap->arena, ph_map, 1);
    ph_run(program, &(ph_run_options){&(const ph_pass *){&surveyor}, 1, .threads = 1,
                                      .assertions = options->assertions, .user = heap});
    return heap;
}

/* ---- The heap of a run ---- */

static const ph_option options[] = {
    {"steps", "instructions for one initializer", PH_OPTION_INT, PH_INITIALIZER_STEPS},
    {"depth", "nested calls in one initializer", PH_OPTION_INT, PH_INITIALIZER_DEPTH},
    {"memory", "bytes that one initializer may allocate", PH_OPTION_INT, PH_INITIALIZER_MEMORY},
    {0},
};

static uint64_t budget(ph_context *cx, const char *name)
{
    return (uint64_t)PH_MAX(ph_option_of(cx, &ph_heap_pass, name)->number, 1);
}

ph_heap_options ph_heap_options_of(ph_context *cx)
{
    return (ph_heap_options){
        ph_run_options_of(cx)->assertions,
        {budget(cx, "steps"), (uint32_t)PH_MIN(budget(cx, "depth"), UINT32_MAX), budget(cx, "memory")}};
}

static const void *compute_program(ph_context *cx)
{
    return ph_need_world(cx)->heap;
}

PH_PASS(heap, .doc = "the objects that class initializers leave behind", .options = options,
        .compute_program = compute_program);

ph_heap *ph_need_heap(ph_context *cx)
{
    return (ph_heap *)ph_need_program(cx, &ph_heap_pass);
}
