/* The pass that gives all values of a method. */
#include "walk.h"

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    const char *spent;
    ph_walk *w = ph_walk_within_budget(cx, (ph_precision)ph_option_of(cx, &ph_values_pass, "level")->number,
                                       NULL, 0, &spent);
    ph_inquiry q = w ? *w->q : ph_begin_inquiry(cx, PH_BY_FLOW);
    const ph_possible **sets = w ? w->observed : ph_new(q.arena, const ph_possible *, ir->value_count);
    ph_each_value(v, ir) {
        q.focus = (ph_point){ir, v};
        if (ph_has(ir, v, PH_IS_CONSTANT))
            sets[v] = ph_just_constant(&q, ph_constant_of(ir, v));
        else if (!sets[v])
            sets[v] = w ? ph_nothing(ph_kind_of(ir, v))
                        : ph_anything(&q, ph_kind_of(ir, v), ph_loss_here(&q, PH_LOST_TO_BUDGET));
    }
    return ph_copy(q.arena, &(ph_values){w, sets}, sizeof(ph_values));
}

const ph_values *ph_need_values(ph_context *cx)
{
    return ph_need(cx, &ph_values_pass);
}

const ph_possible *ph_possible_of(const ph_values *values, ph_value v)
{
    return values->of[v];
}

bool ph_may_take(const ph_values *values, ph_edge e)
{
    const ph_walk *w = values->walk;
    if (!w || e != ph_way_out(w->ir, w->ir->edges[e].from))
        return !w || w->on_edge[e].count;
    ph_each_in_edge(in, w->ir, w->ir->edges[e].from)
        if (w->on_edge[in].count)
            return true;
    return w->ir->edges[e].from == PH_ENTRY;
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    ph_put_possible(text, ph_possible_of(facts, v));
}

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_report_facts(cx, &ph_values_pass);
}

static const ph_option options[] = {
    {"level", "flow, path or program; reflect has --level instead", PH_OPTION_TEXT, PH_BY_PATH, "path",
     (const char *const[]){"flow", "path", "program", NULL}},
    {"policy", "which paths stay apart: tests or values", PH_OPTION_TEXT, 0, "tests",
     (const char *const[]){"tests", "values", NULL}},
    {"size", "the most values in a set", PH_OPTION_INT, 128},
    {"paths", "the most paths through a block", PH_OPTION_INT, 64},
    {"laps", "the most laps of a loop that stay apart", PH_OPTION_INT, 16},
    {"depth", "how many methods away the program level looks", PH_OPTION_INT, 12},
    {"steps", "the work for one method at one level", PH_OPTION_INT, 1000000},
    {"explain", "keep the conditions and the lines behind each value", PH_OPTION_BOOL},
    {0},
};

PH_PASS(values, .doc = "the set of values that each variable can have", .options = options,
        .compute = compute, .annotate = annotate, .run = run);
