/* The analyses of whole programs: reflection at its highest level, the heap, and call graphs. An input is a
 * bundle. */
#include "bundle.h"
#include "drive.h"

#include <phial/call_graph.h>
#include <phial/heap.h>
#include <phial/reflection.h>
#include <phial/runner.h>

static const struct {
    const ph_pass *pass;
    const char *assignment;
} assignments[] = {
    {&ph_values_pass, "steps=20000"}, {&ph_values_pass, "size=8"},     {&ph_values_pass, "paths=8"},
    {&ph_values_pass, "depth=4"},     {&ph_values_pass, "explain"},    {&ph_heap_pass, "steps=5000"},
    {&ph_heap_pass, "depth=20"},      {&ph_heap_pass, "memory=65536"}, {&ph_callgraph_pass, "saturation=4"},
};

static void drive_static(ph_heap *heap, const ph_field *field)
{
    ph_known value = ph_fold_static(heap, field, NULL);
    ph_contents contents;
    ph_fold_contents(heap, value, &contents);
    ph_fold_length(heap, value);
    ph_fold_unboxing(heap, value);
    ph_enum_constant_of(heap, value);
    ph_snapshot snapshot = ph_snapshot_of(heap, ph_initial_static(heap, field));
    for (uint32_t i = 0; snapshot.fields && i < snapshot.count; i++)
        ph_fold_field(heap, value, snapshot.fields[i]);
    ph_mark_read(heap, field);
}

static void drive_heap(ph_context *cx)
{
    ph_program *program = ph_program_of(cx);
    ph_heap *heap = ph_need_heap(cx);
    ph_assume_open_world(heap);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(program));
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(program, input);
        const ph_class *class_ = type ? ph_load(program, type, PH_SIGNATURES) : NULL;
        if (!class_ || class_->fault || class_->is_phantom)
            continue;
        ph_simulation simulation = ph_simulate(heap, class_);
        require(simulation.is_whole || simulation.reason,
                "an initializer is not simulated, without a reason");
        for (uint32_t i = 0; i < class_->field_count; i++)
            if (class_->fields[i].flags & PH_ACC_STATIC)
                drive_static(heap, &class_->fields[i]);
    }
    ph_seal_heap(heap);
    require(ph_verify_heap(heap, NULL, NULL) == 0, "a value of the heap changed after it was read");
}

static void drive_calls(const ph_call_graph *graph, const ph_method *caller, ph_arena *arena)
{
    ph_calls calls = ph_calls_in(graph, caller);
    ph_each(call, &calls) {
        ph_unseen_targets(*call, arena);
        ph_methods callees = ph_callees(graph, *call, arena);
        ph_each(callee, &callees)
            require(ph_is_reachable(graph, *callee), "a callee is not reachable");
    }
}

static void drive_call_graphs(ph_context *cx)
{
    for (ph_algorithm algorithm = PH_CHA; algorithm <= PH_POINTS_TO; algorithm++) {
        const ph_call_graph *graph = ph_build_call_graph(cx, algorithm);
        drive_calls(graph, NULL, ph_arena_of(cx));
        ph_methods methods = ph_reachable_methods(graph);
        ph_each(method, &methods) {
            if (!ph_is_input((*method)->owner))
                continue;
            drive_calls(graph, *method, ph_arena_of(cx));
            require(ph_why_reachable(graph, *method, ph_arena_of(cx)).count,
                    "no chain of calls leads to a reachable method");
        }
    }
}

static bool check_output(void *user, const char *chars, size_t length)
{
    for (size_t i = 0; i < length; i++)
        require((uint8_t)chars[i] >= ' ' || chars[i] == '\n', "a record has a control character");
    return true;
}

static void run(const char *folder, const char *jdk, const ph_pass *const *passes, size_t pass_count)
{
    ph_setting settings[PH_COUNT(assignments)];
    ph_error error;
    for (size_t i = 0; i < PH_COUNT(assignments); i++)
        require(ph_parse_setting(assignments[i].pass, assignments[i].assignment, &settings[i], &error),
                error.cause);
    ph_program *program = open_input(folder, jdk);
    if (!program)
        return;
    ph_run_options options = {
        passes,       pass_count,     .settings = settings,      .setting_count = PH_COUNT(settings),
        .threads = 1, .verify = true, .format = PH_FORMAT_JSONL, .sink = {check_output}};
    ph_run_result result = ph_run(program, &options);
    count_verified(result.methods > result.failed ? result.methods - result.failed : 0);
    ph_program_close(program);
}

static const ph_pass heap_pass = {"fuzzed_heap", .run_program = drive_heap};
static const ph_pass graphs_pass = {"fuzzed_graphs", .run_program = drive_call_graphs};
static const ph_pass *const all_passes[] = {&ph_reflection_pass, &ph_values_pass, &heap_pass, &graphs_pass};

static void drive_with_small_jdk(const char *folder)
{
    run(folder, small_jdk(), all_passes, PH_COUNT(all_passes));
}

static void drive_without_graphs(const char *folder)
{
    run(folder, NULL, all_passes, PH_COUNT(all_passes) - 1);
}

/* Merely listing the installed JDK takes far longer than the rest, so only some inputs meet it. Their bytes
 * decide which, so that a failure repeats. */
static bool meets_installed_jdk(ph_bytes input)
{
    unsigned sum = 0;
    for (size_t i = 0; i < input.size; i++)
        sum += input.data[i];
    return sum % 16 == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_bytes input = {data, size};
    with_bundle_unpacked(input, drive_with_small_jdk);
    if (meets_installed_jdk(input))
        with_bundle_unpacked(input, drive_without_graphs);
    return 0;
}
