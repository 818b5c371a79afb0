#include "feasibility.h"
#include <phial/heap.h>
#include <phial/jdk.h>
#include <phial/resolution.h>
#include <phial/values.h>

static bool has_branch(const ph_ir *ir)
{
    ph_each_edge(e, ir)
        if (ir->edges[e].kind == PH_EDGE_TAKEN || ir->edges[e].kind == PH_EDGE_DEFAULT)
            return true;
    return false;
}

static ph_context *context_for(feasibility *known, const ph_procedure *procedure)
{
    void **cx = ph_map_slot(ph_arena_of(known->cx), &known->contexts, (uintptr_t)procedure, 0);
    return *cx ? *cx
               : (*cx = has_branch(procedure->ir) ? ph_context_with(known->cx, procedure->ir) : known->cx);
}

/* ---- Lists of allowed values ---- */

static bool is_constant_collection(ph_context *cx, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (ph_op(ir, v) == PH_GETSTATIC) {
        const ph_field *field =
            ph_resolve_field(ph_program_of(cx), ph_accessed_field(ir, v), ph_arena_of(cx)).field;
        ph_heap *heap = ph_need_heap(cx);
        return field && ph_fold_contents(heap, ph_fold_static(heap, field, ir->method), &(ph_contents){0});
    }
    const ph_method_ref *maker = ph_callee(ir, v);
    bool is_so = maker && (ph_method_ref_is(maker, "java/util/List", "of", NULL) ||
                           ph_method_ref_is(maker, "java/util/Set", "of", NULL));
    for (uint32_t i = 0; is_so && i < ph_arg_count(ir, v); i++)
        is_so = ph_is_constant(ir, ph_arg(ir, v, i));
    return is_so;
}

/* Whether a branch on the way along the edge has found the value in a collection of constants. */
static bool is_allowed_value(ph_context *cx, ph_value v, ph_block block, ph_edge last)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_each_use(test, ph_need_uses(cx), v) {
        if (!ph_callee(ir, test) ||
            !ph_is_listed(ph_callee(ir, test)->name, PH_ONE_OF("contains", "containsKey")) ||
            ph_arg(ir, test, 1) != v)
            continue;
        ph_each_use(branch, ph_need_uses(cx), test) {
            int64_t zero;
            if (ph_op(ir, branch) != PH_IF || !ph_as_integer(ir, ph_arg(ir, branch, 1), &zero) || zero)
                continue;
            ph_edge passed = ph_out_edge(ir, ph_block_of(ir, branch),
                                         ph_relation(ir, branch) & PH_EQ ? PH_EDGE_NOT_TAKEN : PH_EDGE_TAKEN);
            if ((passed == last || ph_edge_dominates(ph_need_dominators(cx), passed, block)) &&
                is_constant_collection(cx, ph_arg(ir, test, 0)))
                return true;
        }
    }
    return false;
}

/* ---- Questions to the value analysis ---- */

static bool may_come_to_phi(ph_context *cx, ph_value v, ph_value phi)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_each_in_edge(e, ir, ph_block_of(ir, phi))
        if (ph_phi_arg(ir, phi, e) == v && ph_may_take(ph_need_values(cx), e) &&
            !is_allowed_value(cx, v, ir->edges[e].from, e))
            return true;
    return false;
}

static bool is_constant(const ph_possible *possible)
{
    ph_each(item, possible)
        if (item->kind > PH_KNOWN_STRING)
            return false;
    return !possible->is_open;
}

/* Callees are not looked at, since a source may be a stub that returns a constant. */
static bool may_be_other(ph_context *cx, ph_value v, ph_value at)
{
    ph_question question = {at, &v, 1};
    ph_ask(cx, PH_BY_PATH, &question, 1);
    ph_each(scenario, &question.scenarios)
        if (!is_constant(scenario->items[0]))
            return !is_allowed_value(cx, v, ph_block_of(ph_ir_of(cx), at), PH_NO_EDGE);
    return false;
}

static bool uses(const ph_ir *ir, ph_value at, ph_value v)
{
    for (uint32_t i = 0; i < ph_arg_count(ir, at); i++)
        if (ph_arg(ir, at, i) == v)
            return true;
    return false;
}

/* A query is costly, so only the user's own code is asked about, and only where a branch could matter. */
bool ph_taint_may_be_input(feasibility *known, const ph_procedure *procedure, ph_value v, ph_value at)
{
    enum { NO = 1, YES };
    const ph_ir *ir = procedure->ir;
    if (!ph_is_own_code(procedure->method->owner) || !uses(ir, at, v) || ph_op(ir, at) == PH_IF)
        return true;
    ph_context *cx = context_for(known, procedure);
    if (cx == known->cx)
        return true;
    uintptr_t answer = (uintptr_t)ph_map_get(&known->answers, (uintptr_t)&ir->records[at], v);
    if (!answer) {
        answer = (ph_op(ir, at) == PH_PHI ? may_come_to_phi : may_be_other)(cx, v, at) ? YES : NO;
        *ph_map_slot(ph_arena_of(known->cx), &known->answers, (uintptr_t)&ir->records[at], v) =
            (void *)answer;
    }
    return answer == YES;
}

/* ---- Escaping ---- */

static bool replaces(const ph_ir *ir, ph_value v, ph_value at, char character)
{
    uint32_t count = ph_arg_count(ir, at);
    if (!ph_callee(ir, at) || !ph_is_listed(ph_callee(ir, at)->name, PH_ONE_OF("replace", "replaceAll")) ||
        count != 3 || ph_arg(ir, at, 0) != v)
        return false;
    const ph_string *old = ph_as_string(ir, ph_arg(ir, at, 1));
    const ph_string *new = ph_as_string(ir, ph_arg(ir, at, 2));
    return old && new && old->length == 1 && old->chars[0] == character &&
           !memchr(new->chars, character, new->length);
}

/* The edge on which the value is not the character, or PH_NO_EDGE. */
static ph_edge edge_without(const ph_ir *ir, ph_value branch, char character)
{
    ph_block b = ph_block_of(ir, branch);
    int64_t number;
    if (ph_op(ir, branch) == PH_SWITCH)
        return ir->edges[ph_switch_edge(ir, b, character)].kind == PH_EDGE_CASE
                   ? ph_out_edge(ir, b, PH_EDGE_DEFAULT)
                   : PH_NO_EDGE;
    if (ph_op(ir, branch) != PH_IF || !ph_as_integer(ir, ph_arg(ir, branch, 1), &number) ||
        number != character)
        return PH_NO_EDGE;
    return ph_out_edge(ir, b, ph_relation(ir, branch) & PH_EQ ? PH_EDGE_NOT_TAKEN : PH_EDGE_TAKEN);
}

bool ph_taint_lacks_character(feasibility *known, const ph_procedure *procedure, ph_value v, ph_value at,
                              char character)
{
    const ph_ir *ir = procedure->ir;
    if (ph_kind_of(ir, v) != PH_KIND_INT)
        return replaces(ir, v, at, character);
    ph_each_use(branch, procedure->uses, v) {
        ph_edge e = ph_has(ir, branch, PH_IS_TERMINATOR) ? edge_without(ir, branch, character) : PH_NO_EDGE;
        if (e != PH_NO_EDGE && ph_callee(ir, at) &&
            ph_edge_dominates(ph_need_dominators(context_for(known, procedure)), e, ph_block_of(ir, at)))
            return true;
    }
    return false;
}

bool ph_taint_is_spelled_number(const ph_ir *ir, ph_value v, ph_value at)
{
    const ph_method_ref *callee = ph_callee(ir, at);
    const ph_dynamic *site = ph_call_site(ir, at);
    if (ph_kind_of(ir, v) == PH_KIND_REFERENCE || (site ? ph_lambda_target(site) != NULL : !callee))
        return false;
    if (callee && !ph_is_listed(callee->name, PH_ONE_OF("append", "print", "println", "toString", "valueOf")))
        return false;
    const ph_signature *signature = site ? site->signature : callee->signature;
    uint32_t first = ph_arg_count(ir, at) - signature->parameter_count;
    for (uint32_t i = first; i < ph_arg_count(ir, at); i++)
        if (ph_arg(ir, at, i) == v && signature->parameters[i - first]->sort == PH_TYPE_CHAR)
            return false;
    return !callee || ph_class_has_trait(callee->owner->name, PH_CLASS_IS_GENERAL);
}
