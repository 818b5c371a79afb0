/* Running a pass's own problem on the path engine.
 *
 * Most methods have no finding, so the first run keeps no witnesses. They cost no steps, and so a second run
 * that keeps them takes the same paths.
 */
#include "program/program.h"

typedef struct candidate {
    ph_finding finding;
    const ph_decision *decisions;
    const char *merged_by;
    bool ends_at_finding;
} candidate;

typedef struct client {
    ph_path_problem problem; /* It stands first, so that a walk leads to the rest. */
    ph_path_solver solver;
    ph_questions questions;
    PH_VECTOR(candidate *) candidates;
    ph_dictionary by_text;
} client;

/* ---- What a client's functions call ---- */

const ph_possible *ph_value_on_path(ph_path_solver *s, ph_value operand)
{
    ph_walk *w = ph_walk_of(s);
    const ph_question *question = ph_map_get(&w->questions, w->q->focus.value, 0);
    /* Any other set may be left over from another path. */
    for (uint32_t i = 0; question && i < question->count; i++)
        if (question->values[i] == operand)
            return ph_current(w, operand);
    return ph_anything(w->q, ph_kind_of(w->ir, operand), (ph_loss){.at = {w->ir, operand}});
}

void ph_note_on_path(ph_path_solver *s, ph_value v, const char *format, ...)
{
    ph_walk *w = ph_walk_of(s);
    if (!w->q->explains && !w->figure)
        return;
    ph_text words = {s->arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&words, format, arguments);
    va_end(arguments);
    w->now.decisions = ph_with_decision(w->q, w->now.decisions,
                                        (ph_decision){{s->ir, v}, PH_NO_EDGE, .note = ph_text_chars(&words)});
    if (w->figure)
        ph_draw_event(w, v, ph_text_chars(&words));
}

static uint32_t length_of(const ph_decision *decisions)
{
    return decisions ? decisions->depth + 1 : 0;
}

void ph_find_on_path(ph_path_solver *s, ph_value v, const char *rule, const char *format, ...)
{
    ph_walk *w = ph_walk_of(s);
    client *c = (client *)w->problem;
    ph_text words = {s->arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&words, format, arguments);
    va_end(arguments);
    candidate found = {
        {s->ir, v, ph_text_chars(&words), rule}, w->now.decisions, w->now.merged_by, v == w->q->focus.value};
    if (w->figure)
        ph_draw_event(w, v, ph_format(s->arena, "finding: %s", found.finding.message));

    const char *key = ph_format(s->arena, "%u %s %s", v, rule ? rule : "", found.finding.message);
    void **slot = ph_dictionary_slot(s->arena, &c->by_text, ph_string_of(key));
    candidate *best = *slot;
    if (!best)
        ph_push(s->arena, &c->candidates, *slot = ph_copy(s->arena, &found, sizeof found));
    else if (!found.merged_by == !best->merged_by ? length_of(found.decisions) < length_of(best->decisions)
                                                  : !found.merged_by)
        *best = found;
}

/* ---- Running ---- */

static void find_questions(client *c)
{
    const ph_ir *ir = c->solver.ir;
    const ph_path_problem *problem = &c->problem;
    ph_each_block(b, ir)
        ph_each_in_block(v, ir, b) {
            bool is_watched = !problem->watches || problem->watches(&c->solver, v);
            bool asks = is_watched && problem->asks_for_operands && problem->asks_for_operands(&c->solver, v);
            /* The last one keeps its block in the slice, as the client may watch its edges. */
            if (is_watched || v == ph_last_instruction(ir, b))
                ph_push(c->solver.arena, &c->questions,
                        (ph_question){v, ph_args(ir, v), asks ? ph_arg_count(ir, v) : 0});
        }
}

static ph_walk *plan(ph_query *q, void *user)
{
    client *c = user;
    c->candidates.count = 0;
    c->by_text = (ph_dictionary){0};
    ph_walk *w = ph_new_walk(q, c->solver.ir, &c->problem, c->questions.items, c->questions.count);
    w->solver = c->solver;
    w->keeps_witnesses = true;
    return w;
}

static ph_finding with_witness(const candidate *found, const char *spent, ph_arena *arena)
{
    ph_finding finding = found->finding;
    const ph_method *method = finding.ir->method;
    uint32_t line = ph_line_of(finding.ir, finding.at);
    const char *budget = found->merged_by ? found->merged_by : spent;
    finding.path = ph_witness_of(found->decisions, arena);
    if (found->ends_at_finding)
        ph_push(arena, &finding.path, (ph_finding_step){method, line, finding.message});
    if (budget)
        finding.message = ph_format(arena, "%s [values.%s ran out, so this path may not be feasible]",
                                    finding.message, budget);
    return finding;
}

ph_findings ph_solve_path_problem(const ph_query *settings, ph_context *cx, const ph_path_problem *problem)
{
    client c = {*problem, {ph_ir_of(cx), cx, settings->arena, problem->user}};
    find_questions(&c);
    const char *spent = NULL;
    if (!ph_walk_within_budget(settings, plan, &c, &spent))
        ph_give_up(cx, "its paths need more steps than values.steps allows");
    if (c.candidates.count && !settings->explains) {
        ph_query again = *settings;
        again.explains = true;
        again.counts = NULL;
        again.drawing = NULL;
        ph_walk_within_budget(&again, plan, &c, &spent);
    }
    ph_findings findings = {0};
    ph_each(found, &c.candidates)
        ph_push(settings->arena, &findings, with_witness(*found, spent, settings->arena));
    return findings;
}
