/* The value analysis as passes, with the run's settings. */
#include "driver.h"

#include <phial/newvalue.h>
#include <phial/paths.h>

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

ph_query ph_query_for(ph_context *cx, ph_precision precision)
{
    /* The depth bounds recursion, and the others keep products from overflowing. */
    enum { WIDEST = 1 << 14, DEEPEST = 64 };
    ph_program *program = ph_program_of(cx);
    return (ph_query){
        {program, ph_workspace_of(cx), ph_arena_of(cx)},
        ph_arena_of(cx),
        ph_common(ph_program_universe(program)),
        precision,
        policy_of(cx),
        .most_values = budget(cx, "size", 1, WIDEST),
        .most_paths = budget(cx, "paths", 1, WIDEST),
        .most_iterations = budget(cx, "laps", 0, WIDEST),
        .most_depth = budget(cx, "depth", 0, DEEPEST),
        .explains = ph_option_of(cx, &ph_values_pass, "explain")->number,
        .most_steps = budget(cx, "steps", 0, UINT32_MAX),
        .counts = ph_path_counts_of(cx),
        .drawing = ph_path_drawing_of(cx),
    };
}

ph_query ph_begin_query(ph_context *cx, ph_precision precision)
{
    ph_query q = ph_query_for(cx, precision);
    if (precision == PH_BY_PROGRAM) {
        q.whole = &ph_need_survey(cx)->whole;
        q.members = (ph_member_view){ph_reader_of(cx), q.arena, &q.whole->reflected};
    }
    return q;
}

const char *ph_ask(ph_context *cx, ph_precision precision, ph_question *questions, uint32_t count)
{
    ph_query q = ph_begin_query(cx, count ? precision : PH_BY_FLOW);
    return ph_answer_questions(&q, ph_ir_of(cx), questions, count);
}

static ph_query query_at_level(ph_context *cx)
{
    return ph_begin_query(cx, (ph_precision)ph_option_of(cx, &ph_values_pass, "level")->number);
}

ph_findings ph_solve_paths(ph_context *cx, const ph_path_problem *problem)
{
    ph_query q = query_at_level(cx);
    return ph_solve_path_problem(&q, cx, problem);
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    ph_query q = query_at_level(cx);
    return ph_find_values(&q, ir);
}

const ph_values *ph_need_values(ph_context *cx)
{
    return ph_need(cx, &ph_values_pass);
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    ph_put_possible(text, ph_possible_of(facts, v));
}

static const ph_option options[] = {
    {"level", "flow, path or program; reflect has --level instead", PH_OPTION_TEXT, PH_BY_PATH, "path",
     (const char *const[]){"flow", "path", "program", NULL}},
    {"policy", "which paths stay apart: none, values, tests or all", PH_OPTION_TEXT, 2, "tests",
     ph_path_policy_names},
    {"size", "the most values in a set", PH_OPTION_INT, 128},
    {"paths", "the most paths through a block", PH_OPTION_INT, 64},
    {"laps", "the most laps of a loop that stay apart", PH_OPTION_INT, 16},
    {"depth", "how many methods away the program level looks", PH_OPTION_INT, 12},
    {"steps", "the work for one method at one level", PH_OPTION_INT, 1000000},
    {"explain", "keep the conditions and the lines behind each value", PH_OPTION_BOOL},
    {0},
};

PH_PASS(values, .doc = "the set of values that each variable can have", .options = options,
        .compute = compute, .annotate = annotate, .run = ph_report_own_facts);

/* Loads from newvalues give more to fold, and folding leaves more newvalues unused. */
static const ph_ir *derive(ph_context *cx, const ph_ir *ir)
{
    ph_context *simplified = ph_context_with(cx, ph_simplify_newvalues(cx, ir));
    return ph_simplify_newvalues(cx, ph_fold_values(simplified, ph_need_values(simplified)));
}

PH_PASS(fold, .doc = "the method with constants folded, dead edges gone and correlated branches threaded",
        .derive = derive);
