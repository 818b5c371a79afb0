/* Liveness, as a backward bit-vector problem. */
#include <phial/counts.h>
#include <phial/liveness.h>

static void use(const ph_dataflow *flow, void *state, ph_value v)
{
    if (!ph_has(flow->ir, v, PH_IS_CONSTANT))
        ph_bitset_add(ph_bits(flow, state), v);
}

static void use_operands(const ph_dataflow *flow, void *state, ph_value v)
{
    ph_opcode op = ph_op(flow->ir, v);
    uint32_t count = op == PH_PHI ? 0 : op == PH_PI ? 1 : ph_arg_count(flow->ir, v);
    for (uint32_t i = 0; i < count; i++)
        use(flow, state, ph_arg(flow->ir, v, i));
}

static void transfer(const ph_dataflow *flow, void *state, ph_value v)
{
    ph_bitset_remove(ph_bits(flow, state), v);
    use_operands(flow, state, v);
}

static void use_phi_operands(const ph_dataflow *flow, void *state, ph_edge e)
{
    ph_each_phi(phi, flow->ir, flow->ir->edges[e].to)
        use(flow, state, ph_phi_arg(flow->ir, phi, e));
}

/* Nothing is live once an exception has left the method, so those edges would only cost time. */
static bool stays_inside(const ph_ir *ir, ph_edge e, const void *user)
{
    return e != ph_way_out(ir, ir->edges[e].from);
}

/* Annotations are asked for one by one, but one walk through a block makes all of its own. */
typedef struct annotations {
    const char **texts; /* by value; NULL until the first is asked for */
} annotations;

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_view *view = ph_view_reversed(ph_view_filtered(ir, stays_inside, NULL, arena), arena);
    return ph_solve_dense(cx, view,
                          &(ph_problem){.bit_count = ir->value_count,
                                        .transfer = transfer,
                                        .on_throw = use_operands,
                                        .on_edge = use_phi_operands,
                                        .join = ph_union,
                                        .user = ph_new(arena, annotations, 1)});
}

const ph_dataflow *ph_need_liveness(ph_context *cx)
{
    return ph_need(cx, &ph_liveness_pass);
}

bool ph_is_live_in(const ph_dataflow *liveness, ph_block b, ph_value v)
{
    return ph_bitset_has(ph_bits(liveness, ph_state_at_start(liveness, b)), v);
}

static void describe(const ph_dataflow *flow, const void *state, ph_value v, void *texts)
{
    ph_text text = {ph_arena_of(flow->cx)};
    ph_each_bit(live, ph_bits(flow, state))
        ph_put_format(&text, text.length ? " v%u" : "live v%u", live);
    ((const char **)texts)[v] = ph_text_chars(&text);
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    const ph_dataflow *flow = facts;
    annotations *made = flow->user;
    if (!ph_definition(flow->ir, v)) {
        ph_put(text, ph_is_live_in(flow, PH_ENTRY, v) ? "live" : "");
        return;
    }
    if (!made->texts)
        made->texts = ph_new(ph_arena_of(flow->cx), const char *, flow->ir->value_count);
    if (!made->texts[v])
        ph_visit_states(flow, ph_block_of(flow->ir, v), describe, made->texts);
    ph_put(text, made->texts[v]);
}

static void note_pressure(const ph_dataflow *flow, const void *state, ph_value v, void *most)
{
    ph_bitset live = ph_bits(flow, state);
    size_t count = 0;
    for (uint32_t i = 0; i < live.word_count; i++)
        for (uint64_t word = live.words[i]; word; word &= word - 1)
            count++;
    *(size_t *)most = PH_MAX(*(size_t *)most, count);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_dataflow *flow = ph_need_liveness(cx);
    size_t most = 0;
    ph_each_block(b, ir) {
        note_pressure(flow, ph_state_at_start(flow, b), 0, &most);
        ph_visit_states(flow, b, note_pressure, &most);
    }
    ph_report_counts(cx, &ph_liveness_pass, (ph_count[]){{"most_live", most}, {0}});
}

PH_PASS(liveness, .doc = "which values may still be used, and the most at once", .is_local = true,
        .compute = compute, .annotate = annotate, .run = run);
