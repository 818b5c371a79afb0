/* Settings, and answering a client's questions within the budget. */
#include "program/program.h"
#include <phial/runner.h>

static uint32_t budget(ph_context *cx, const char *name, int64_t least, int64_t most)
{
    int64_t number = ph_option_of(cx, &ph_values_pass, name)->number;
    return (uint32_t)PH_MIN(PH_MAX(number, least), most);
}

static const ph_path_policy *policy_of(ph_context *cx)
{
    const ph_option *option = ph_option_of(cx, &ph_values_pass, "policy");
    return option->object ? option->object : ph_path_policy_named(option->text);
}

ph_inquiry ph_begin_inquiry(ph_context *cx, ph_precision precision)
{
    /* The depth bounds recursion, and the others keep products from overflowing. */
    enum { WIDEST = 1 << 14, DEEPEST = 64 };
    ph_program *program = ph_program_of(cx);
    return (ph_inquiry){
        {program, ph_workspace_of(cx), ph_arena_of(cx)},
        ph_arena_of(cx),
        ph_common(ph_program_universe(program)),
        precision,
        policy_of(cx),
        .most_values = budget(cx, "size", 1, WIDEST),
        .most_paths = budget(cx, "paths", 1, WIDEST),
        .most_laps = budget(cx, "laps", 0, WIDEST),
        .most_depth = budget(cx, "depth", 0, DEEPEST),
        .explains = ph_option_of(cx, &ph_values_pass, "explain")->number,
        .most_steps = budget(cx, "steps", 0, UINT32_MAX),
        .steps_left = budget(cx, "steps", 0, UINT32_MAX),
    };
}

typedef struct loan {
    ph_library *library;
    uint64_t generation; /* of the memory that may point into it */
} loan;

static const void *open_library(ph_context *cx, const ph_ir *ir)
{
    loan *own = ph_state(cx);
    if (!own->library)
        own->library = ph_take_library(ph_need_world(cx), ph_program_of(cx));
    if (own->generation != ph_arena_generation(cx))
        ph_trim_library(own->library);
    own->generation = ph_arena_generation(cx);
    return own->library;
}

static const ph_pass library_pass = {"values_library", .compute = open_library, .state_size = sizeof(loan)};

ph_inquiry ph_begin_program_inquiry(ph_context *cx)
{
    ph_inquiry q = ph_begin_inquiry(cx, PH_BY_PROGRAM);
    q.heap = ph_need_heap(cx);
    q.world = ph_need_world(cx);
    q.library = (ph_library *)ph_need(cx, &library_pass);
    return q;
}

ph_walk *ph_walk_within_budget(ph_context *cx, ph_precision precision, ph_question *questions, uint32_t count,
                               const char **spent)
{
    *spent = NULL;
    for (;; precision--) {
        ph_inquiry begun =
            precision == PH_BY_PROGRAM ? ph_begin_program_inquiry(cx) : ph_begin_inquiry(cx, precision);
        ph_inquiry *q = ph_copy(begun.arena, &begun, sizeof begun);
        ph_walk *w = ph_plan_walk(q, ph_ir_of(cx), questions, count);
        if (precision == PH_BY_PROGRAM ? ph_run_from_callers(w) : ph_run_walk(w, NULL, 0))
            return w;
        *spent = "steps";
        if (precision == PH_BY_FLOW)
            return NULL;
    }
}

void ph_spell_out_answer(ph_inquiry *q, const ph_ir *ir, ph_question *question)
{
    q->focus = (ph_point){ir, question->at};
    ph_each(scenario, &question->scenarios) {
        const ph_possible **sets = ph_new(q->arena, const ph_possible *, scenario->count);
        for (uint32_t i = 0; i < scenario->count; i++)
            sets[i] = ph_spelled_out(q, scenario->items[i]);
        scenario->items = sets;
    }
}

static void answer_with_anything(ph_context *cx, ph_question *question)
{
    ph_inquiry q = ph_begin_inquiry(cx, PH_BY_FLOW);
    const ph_ir *ir = ph_ir_of(cx);
    const ph_possible **sets = ph_new(q.arena, const ph_possible *, question->count);
    for (uint32_t i = 0; i < question->count; i++)
        sets[i] = ph_anything(&q, ph_kind_of(ir, question->values[i]),
                              (ph_loss){PH_LOST_TO_BUDGET, .at = {ir, question->at}});
    question->scenarios.count = 0;
    ph_push(q.arena, &question->scenarios, (ph_scenario){sets, question->count});
}

const char *ph_ask(ph_context *cx, ph_precision precision, ph_question *questions, uint32_t count)
{
    const char *spent = NULL;
    const ph_walk *w = count ? ph_walk_within_budget(cx, precision, questions, count, &spent) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (w)
            ph_spell_out_answer(w->q, w->ir, &questions[i]);
        else
            answer_with_anything(cx, &questions[i]);
    }
    return spent;
}
