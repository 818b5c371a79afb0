/* The heap and reflection need each other: a field that reflection writes is not constant, and a constant may
 * say which field reflection writes. Neither knows the other, and this file iterates them to a fixed point:
 *
 *     private static String mode = "safe";                       the heap first takes this for constant
 *     static final String NAME = "mode";                         and folds this, with which the survey finds
 *     Config.class.getDeclaredField(NAME).set(null, "fast");     that `mode` is reached
 *
 * Then the heap is made anew. The set of reached members only grows, so the iteration ends.
 */
#include "driver.h"

#include <phial/heap.h>
#include <phial/runner.h>

static const ph_option own_options[] = {
    {"steps", "instructions for one initializer", PH_OPTION_INT, PH_INITIALIZER_STEPS},
    {"depth", "nested calls in one initializer", PH_OPTION_INT, PH_INITIALIZER_DEPTH},
    {"memory", "bytes that one initializer may allocate", PH_OPTION_INT, PH_INITIALIZER_MEMORY},
    {"total-memory", "bytes for all initializers outside the JDK, in equal shares", PH_OPTION_INT, 1 << 30},
    {0},
};

static uint64_t budget(ph_context *cx, const char *name)
{
    return (uint64_t)PH_MAX(ph_option_of(cx, &ph_heap_pass, name)->number, 1);
}

/* First come, first served would make an answer depend on which thread asks first. */
static size_t share_of_memory(ph_context *cx)
{
    return PH_MAX(budget(cx, "total-memory") / PH_MAX(ph_need_class_index(cx)->initializer_count, 1), 1);
}

/* Gives the simulator the members from `*added` on, and returns whether its answers still stand. */
static bool add_reflected(ph_simulator *simulator, ph_members reflected, uint32_t *added)
{
    bool is_valid = true;
    while (*added < reflected.count)
        is_valid &= ph_add_reflected(simulator, reflected.items[(*added)++]);
    return is_valid;
}

/* Simulating anew is costly, so it waits until the survey has nothing else left. */
static const void *find_fixed_point(ph_context *cx)
{
    ph_heap_options settings = {
        ph_run_options_of(cx)->assertions,
        {budget(cx, "steps"), (uint32_t)PH_MIN(budget(cx, "depth"), UINT32_MAX), budget(cx, "memory")},
        share_of_memory(cx)};
    ph_query query = ph_query_for(cx, PH_BY_PROGRAM);
    ph_survey *survey = ph_begin_survey(cx, &query);
    for (bool is_valid = false; !is_valid;) {
        ph_heap_free(survey->whole.heap);
        ph_simulator *simulator = ph_simulator_new(ph_program_of(cx), ph_cache_of(cx), &settings);
        survey->whole.heap = ph_heap_of(simulator);
        ph_distrust_heap(survey);
        uint32_t added = 0;
        is_valid = add_reflected(simulator, survey->reflected, &added);
        for (bool goes_on = true; goes_on; is_valid &= add_reflected(simulator, survey->reflected, &added))
            goes_on = ph_survey_round(survey);
    }
    ph_end_survey(survey);
    ph_forget_shadows(survey->whole.heap);
    return survey;
}

static void release(void *survey)
{
    ph_heap_free(((ph_survey *)survey)->whole.heap);
}

const ph_survey *ph_need_survey(ph_context *cx)
{
    static const ph_pass pass = {"reflection_survey", .compute_program = find_fixed_point,
                                 .release_program = release};
    return ph_need_program(cx, &pass);
}

static const void *compute_program(ph_context *cx)
{
    return ph_need_survey(cx)->whole.heap;
}

PH_PASS(heap, .doc = "the objects that class initializers leave behind", .options = own_options,
        .compute_program = compute_program);

ph_heap *ph_need_heap(ph_context *cx)
{
    return (ph_heap *)ph_need_program(cx, &ph_heap_pass);
}

/* ---- A heap of the caller's own ---- */

typedef struct request {
    ph_heap_options options;
    ph_heap *heap;
} request;

static void make_heap(ph_context *cx)
{
    request *r = ph_user(cx);
    r->options.memory_outside_jdk =
        r->options.memory_outside_jdk ? r->options.memory_outside_jdk : share_of_memory(cx);
    ph_members reflected = ph_need_survey(cx)->reflected;
    ph_simulator *simulator = ph_simulator_new(ph_program_of(cx), NULL, &r->options);
    add_reflected(simulator, reflected, &(uint32_t){0});
    r->heap = ph_heap_of(simulator);
}

ph_heap *ph_heap_new(ph_program *program, const ph_heap_options *options)
{
    static const ph_pass maker = {"heap_survey", .run_program = make_heap};
    request r = {options ? *options : (ph_heap_options){0}};
    ph_run(program, &(ph_run_options){&(const ph_pass *){&maker}, 1, .threads = 1,
                                      .assertions = r.options.assertions, .user = &r});
    return r.heap;
}
