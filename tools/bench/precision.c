/* Prints the usual measures of a call graph's precision: reachable methods, edges of invoke instructions, the
 * share of virtual calls that have several targets, and the casts outside the JDK that may fail. */
#include <phial/call_graph.h>

typedef struct measures {
    uint64_t edges, virtual_calls, polymorphic_calls, failing_casts;
} measures;

static void count_casts(ph_context *cx, void *user)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_CHECKCAST) {
            ph_points_to_set failures = ph_failures_of_cast(ph_need_call_graph(cx), cx, v);
            ((measures *)user)->failing_casts += failures.objects.count || failures.is_open;
        }
}

static void count_calls(const ph_call_graph *graph, const ph_method *method, measures *m, ph_arena *scratch)
{
    ph_calls calls = ph_calls_in(graph, method);
    ph_each(call, &calls) {
        if ((*call)->kind > PH_CALLS_INTERFACE)
            continue;
        uint32_t count = ph_callees(graph, *call, scratch).count;
        m->edges += count;
        m->virtual_calls += (*call)->kind >= PH_CALLS_VIRTUAL;
        m->polymorphic_calls += count > 1;
    }
    ph_arena_reset(scratch);
}

static void run_program(ph_context *cx)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    ph_methods reachable = ph_reachable_methods(graph);
    ph_visitor *visitor = ph_new_visitor(cx);
    ph_arena scratch = {.allocator = ph_arena_of(cx)->allocator};
    measures m = {0};
    ph_each(method, &reachable) {
        count_calls(graph, *method, &m, &scratch);
        if ((*method)->code_offset && !ph_is_in_jdk((*method)->owner))
            ph_visit_method(visitor, *method, count_casts, &m, NULL);
    }
    ph_arena_free(&scratch);
    ph_put_format(ph_output(cx), "%u %llu %.1f%% %llu\n", reachable.count, (unsigned long long)m.edges,
                  100.0 * (double)m.polymorphic_calls / (double)PH_MAX(m.virtual_calls, 1),
                  (unsigned long long)m.failing_casts);
}

PH_PASS(precision, .run_program = run_program);
