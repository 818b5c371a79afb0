#include "resolving.h"
#include "records.h"
#include "sites.h"
#include <phial/newvalue.h>
#include <stdlib.h>

/* A call with more tuples of operands is partial. */
enum { MOST_TUPLES = 1024 };

/* ---- Operands ---- */

/* The position among all operands of the one that stands at `index` in a tuple. */
static uint32_t position_of(const ph_reflective_api *api, uint32_t index)
{
    uint32_t position = 0;
    while (!ph_operand_matters(api->operands[position]) || index-- > 0)
        position++;
    return position;
}

static char role_at(const ph_reflective_api *api, uint32_t index)
{
    return api->operands[position_of(api, index)];
}

static bool always_fits(char role, const ph_possible *set)
{
    ph_each(item, set) {
        if (!ph_fits_operand(role, *item))
            return false;
    }
    return !set->is_open || role == PH_OPERAND_FLAG;
}

/* Such a null finds nothing, and would add a tuple to nearly every call on a field, so it is told apart. */
static bool throws_if_half_made(char role, const ph_possible *set)
{
    return set->null_is_half_made && set->count > 1 && role != PH_OPERAND_PARAMETERS;
}

/* Only what fits the role. A flag that is not known is still false or true. */
static const ph_possible *fitting(char role, const ph_possible *set, const ph_finder *finder)
{
    ph_arena *arena = finder->arena;
    static const ph_known truths[] = {{PH_KNOWN_INT, {0}}, {PH_KNOWN_INT, {1}}};
    if (role == PH_OPERAND_FLAG && set->is_open)
        return ph_copy(arena, &(ph_possible){truths, PH_COUNT(truths)}, sizeof *set);
    ph_known *items = ph_new(arena, ph_known, set->count);
    ph_possible kept = {items};
    ph_each(item, set) {
        if (ph_fits_operand(role, *item) && !(item->kind == PH_KNOWN_NULL && throws_if_half_made(role, set)))
            items[kept.count++] = ph_as_operand(finder, role, *item);
    }
    return ph_copy(arena, &kept, sizeof kept);
}

ph_awaited ph_find_awaited(const ph_reflective_api *api, const ph_scenario *scenarios, uint32_t count,
                           bool if_only_classes)
{
    for (const ph_scenario *scenario = scenarios; count && scenario < scenarios + count; scenario++) {
        uint32_t lacking = 0;
        uint32_t awaiting = 0;
        ph_awaited awaited = {0};
        for (uint32_t i = 0; i < scenario->count; i++) {
            bool lacks = !always_fits(role_at(api, i), scenario->items[i]);
            lacking += lacks;
            ph_loss loss = scenario->items[i]->loss;
            awaiting += lacks && loss.parameter;
            if (lacks && loss.parameter && (if_only_classes || !ph_definition(loss.at.ir, loss.at.value)))
                awaited = (ph_awaited){loss.parameter, i};
        }
        if (awaited.parameter && awaiting == lacking)
            return awaited;
    }
    return (ph_awaited){0};
}

/* ---- Resolving ---- */

typedef struct spelled_tuple {
    const char *text;
    ph_tuple tuple;
} spelled_tuple;

typedef struct resolver {
    const ph_finder *finder;
    const ph_method *method;
    ph_reflective_call *call;
    const ph_scenario *scenarios;
    uint32_t scenario_count;
    PH_VECTOR(spelled_tuple) tuples;
    ph_dictionary listed; /* by text */
    bool explains;
    bool blames_source; /* which no more paths would have made known */
} resolver;

static void blame(resolver *r, const ph_possible *set, uint32_t index)
{
    ph_arena *arena = r->finder->arena;
    ph_reason reason = {"value of the wrong type",
                        .operand = ph_operand_name(r->call->api, position_of(r->call->api, index))};
    ph_point at = set->loss.at;
    if (at.ir) {
        ph_loss_words words = ph_describe_loss(set->loss, arena);
        reason = (ph_reason){words.cause, words.detail, reason.operand, ph_line_of(at.ir, at.value),
                             at.ir->method == r->method ? NULL : at.ir->method};
    }
    const ph_possible **all = ph_new(arena, const ph_possible *, r->scenario_count);
    for (uint32_t i = 0; i < r->scenario_count; i++)
        all[i] = r->scenarios[i].items[index];
    ph_possible others = ph_others_of_all(all, r->scenario_count);
    ph_text pattern = {arena};
    ph_put_pattern(&pattern, &others);
    reason.pattern = pattern.length ? ph_text_chars(&pattern) : NULL;
    reason.is_past_budget = set->loss.is_past_budget;
    r->call->reason = reason;
    r->blames_source = set->loss.kind == PH_LOST_AT_SOURCE;
}

static void add_tuple(resolver *r, ph_tuple tuple, const ph_scenario *scenario)
{
    ph_arena *arena = r->finder->arena;
    ph_text text = {arena};
    ph_put_operands(&text, r->call->api, &tuple);
    ph_each(item, &tuple)
        if (item->kind == PH_KNOWN_CLASS)
            ph_put_loader(&text, item->as.type);
        else if (item->kind == PH_KNOWN_FIELD)
            ph_put_loader(&text, item->as.field->owner->type);
        else if (item->kind == PH_KNOWN_METHOD)
            ph_put_loader(&text, item->as.method->owner->type);
    tuple.items = ph_copy(arena, tuple.items, tuple.count * sizeof *tuple.items);
    if (r->explains && r->call->derivations.count < MOST_TUPLES)
        ph_push(arena, &r->call->derivations, (ph_derivation){tuple, *scenario});
    if (ph_dictionary_add(arena, &r->listed, ph_text_string(&text)))
        ph_push(arena, &r->tuples, (spelled_tuple){text.chars, tuple});
}

static void add_scenario(resolver *r, const ph_scenario *scenario)
{
    ph_arena *arena = r->finder->arena;
    const ph_possible **sets = ph_new(arena, const ph_possible *, scenario->count);
    for (uint32_t i = 0; i < scenario->count; i++) {
        char role = role_at(r->call->api, i);
        if (!r->call->reason.cause && !always_fits(role, scenario->items[i]))
            blame(r, scenario->items[i], i);
        r->call->may_be_half_made |= throws_if_half_made(role, scenario->items[i]);
        sets[i] = fitting(role, scenario->items[i], r->finder);
    }
    for (ph_product product = ph_product_of(sets, scenario->count, arena); ph_next_tuple(&product);) {
        if (r->tuples.count == MOST_TUPLES) {
            r->call->reason = (ph_reason){"too many values"};
            return;
        }
        add_tuple(r, product.tuple, scenario);
    }
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const spelled_tuple *)left)->text, ((const spelled_tuple *)right)->text);
}

static void find_targets(ph_finder finder, const ph_method *method, ph_reflective_call *call)
{
    finder.loader = (call->via.count ? call->via.items[call->via.count - 1] : method)->owner->type->loader;
    ph_targets all = {0};
    ph_each(tuple, &call->values)
        ph_look_up(&finder, call->api, *tuple, &all);
    call->targets = (ph_targets){0};
    ph_dictionary listed = {0};
    ph_each(target, &all) {
        ph_text text = {finder.arena};
        ph_put_target(&text, *target);
        ph_put_target_loader(&text, *target);
        if (ph_dictionary_add(finder.arena, &listed, ph_text_string(&text)))
            ph_push(finder.arena, &call->targets, *target);
    }
}

static bool could_be_better(const ph_reflective_call *call)
{
    return call->reason.cause || call->values.count > 1;
}

void ph_resolve_call(const ph_query *q, const ph_method *method, ph_reflective_call *call,
                     const ph_scenario *scenarios, uint32_t count)
{
    if (!count) {
        call->status = PH_CALL_UNREACHABLE;
        call->reason = (ph_reason){0};
    }
    if (!count || call->reason.cause)
        return;
    resolver r = {&q->finder, method, call, scenarios, count, .explains = q->explains};
    for (uint32_t i = 0; i < count; i++)
        add_scenario(&r, &scenarios[i]);
    ph_sort_items(&r.tuples, by_text);
    ph_each(spelled, &r.tuples)
        ph_push(q->arena, &call->values, spelled->tuple);
    call->status = !call->reason.cause  ? PH_CALL_RESOLVED
                   : call->values.count ? PH_CALL_PARTIAL
                                        : PH_CALL_UNRESOLVED;
    find_targets(q->finder, method, call);
    ph_heed_open_targets(call, q->arena);
    bool may_be_weakened = could_be_better(call) && (call->values.count || !r.blames_source);
    for (uint32_t i = 0; may_be_weakened && i < count && !call->spent_budget; i++)
        call->spent_budget = scenarios[i].merged_by;
}

/* ---- A whole method ---- */

static bool lists_tuple(const ph_reflective_call *call, const ph_tuple *tuple)
{
    ph_each(listed, &call->values) {
        uint32_t same = 0;
        while (same < tuple->count && ph_known_equals(listed->items[same], tuple->items[same]))
            same++;
        if (same == tuple->count)
            return true;
    }
    return false;
}

static bool is_no_worse(const ph_reflective_call *call, const ph_reflective_call *lower)
{
    if (call->status == PH_CALL_UNREACHABLE || lower->reason.cause)
        return true;
    ph_each(tuple, &call->values) {
        if (!lists_tuple(lower, tuple))
            return false;
    }
    return call->status == PH_CALL_RESOLVED;
}

void ph_keep_better(ph_reflective_call *best, const ph_reflective_call *cheaper)
{
    bool says_more = !cheaper->reason.cause || cheaper->values.count > best->values.count;
    bool blames_better = best->reason.is_past_budget && cheaper->values.count == best->values.count;
    if (!best->reason.cause || !(says_more || blames_better))
        return;
    *best = *cheaper;
    best->spent_budget = could_be_better(best) ? "steps" : NULL;
}

static int by_bci(const void *bci, const void *call)
{
    return (int)*(const uint32_t *)bci - (int)((const ph_reflective_call *)call)->bci;
}

/* The call that an instruction is. The code of a subroutine has several instructions for one. */
static ph_reflective_call *call_at(const ph_ir *ir, ph_value v, const ph_reflective_calls *calls)
{
    uint32_t bci = ph_bci(ir, v);
    if (!ph_callee(ir, v) || ph_method_of(ir, v) != ir->method || !calls->count)
        return NULL;
    ph_reflective_call *call = bsearch(&bci, calls->items, calls->count, sizeof *call, by_bci);
    return call && strcmp(ph_callee(ir, v)->signature->descriptor, call->api->descriptor) == 0 ? call : NULL;
}

static ph_reflective_calls *resolve_all(ph_context *cx, const ph_query *settings,
                                        const ph_reflective_calls *lower)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_method_body body = ph_open_body(cx, ir->method);
    ph_reflective_calls *calls = ph_find_reflective_calls(&body);
    PH_VECTOR(ph_question) questions = {0};
    ph_each_instruction(v, ir)
        if (call_at(ir, v, calls))
            ph_push(arena, &questions, ph_question_about(ir, v, call_at(ir, v, calls)->api, arena));
    const char *spent = ph_answer_questions(settings, ir, questions.items, questions.count);

    ph_question *by_call = ph_new(arena, ph_question, calls->count);
    ph_each(question, &questions)
        ph_each(scenario, &question->scenarios)
            ph_push(arena, &by_call[call_at(ir, question->at, calls) - calls->items].scenarios, *scenario);
    for (uint32_t i = 0; i < calls->count; i++) {
        ph_reflective_call *call = &calls->items[i];
        if (call->is_reference)
            continue;
        ph_resolve_call(settings, ir->method, call, by_call[i].scenarios.items, by_call[i].scenarios.count);
        const char *budget = spent ? spent : call->spent_budget;
        if (!is_no_worse(call, &lower->items[i]))
            *call = lower->items[i];
        call->spent_budget = could_be_better(call) ? budget : NULL;
    }
    return calls;
}

static bool may_gain_by_less(const ph_reflective_calls *calls, bool has_run_out)
{
    ph_each(call, calls)
        if (call->reason.is_past_budget || (has_run_out && call->reason.cause))
            return true;
    return false;
}

ph_reflective_calls *ph_resolve_by_values(ph_context *cx, const ph_query *settings,
                                          const ph_reflective_calls *lower)
{
    cx = ph_need_objects_unpacked(cx);
    ph_query first = *settings;
    bool *has_run_out = first.has_run_out = ph_new(first.arena, bool, 1);
    ph_reflective_calls *best = resolve_all(cx, &first, lower);
    for (ph_query *q = &first; may_gain_by_less(best, *has_run_out) && (q = ph_cheaper_query(q));) {
        *has_run_out = false;
        const ph_reflective_calls *calls = resolve_all(cx, q, lower);
        for (uint32_t i = 0; i < best->count; i++)
            ph_keep_better(&best->items[i], &calls->items[i]);
    }
    return best;
}
