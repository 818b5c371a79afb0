/* The result of a call, from the code of the methods that it can run, for the arguments that it has. */
#include "program.h"

/* An object that holds others more deeply than this is known only by its class. */
enum { DEEPEST_CAPTURE = 4 };

typedef struct call_site {
    ph_walk *w;
    ph_value call;
    const ph_method_ref *callee;
    const ph_possible *unknown;
    ph_union results;
} call_site;

/* ---- Running a callee ---- */

typedef struct remembered {
    ph_sets arguments;
    const ph_possible *result;
    const char *merged_by;
    const struct remembered *next;
} remembered;

static bool are_alike(ph_sets a, ph_sets b)
{
    bool are_same = ph_same_sets(a, b);
    for (uint32_t i = 0; are_same && i < a.count; i++)
        are_same = a.items[i]->loss.parameter == b.items[i]->loss.parameter;
    return are_same;
}

/* Knowledge that was lost deep inside the JDK is better blamed on the call. */
static const ph_possible *with_useful_loss(call_site *site, const ph_possible *result)
{
    const ph_ir *where = result->loss.at.ir;
    if (!result->is_open || !where || !ph_is_in_jdk(where->method->owner) ||
        ph_is_input(where->method->owner))
        return result;
    ph_possible blamed = *result;
    blamed.loss = site->unknown->loss;
    return ph_keep(site->w->q, blamed);
}

// NOLINTBEGIN(misc-no-recursion): the depth counts down
static const ph_possible *compute_result(call_site *site, const ph_method *method, ph_sets arguments,
                                         const char **merged_by)
{
    ph_query *q = site->w->q;
    ph_budget budget = ph_budget_for(site->w, site->call);
    const ph_ir *ir = budget.depth ? ph_cached_ir(q->members.reader, method) : NULL;
    if (!ir || ph_parameter_count(ir) != arguments.count)
        return site->unknown;
    ph_subquery returns = {ir, .destination = PH_TO_CALLER};
    ph_push(q->arena, &returns.entries, (ph_scenario){arguments.items, arguments.count});
    ph_each_in_edge(e, ir, ph_exit(ir)) {
        ph_value last = ph_last_instruction(ir, ir->edges[e].from);
        if (!ph_is_exceptional(ir, e) && ph_op(ir, last) == PH_RETURN)
            ph_push(q->arena, &returns.questions, (ph_question){last, ph_args(ir, last), 1});
    }
    const ph_possible *result = ph_ask_for_values(q, &returns, &budget, method->signature->result, merged_by);
    return result ? with_useful_loss(site, result) : ph_past_budget(q, site->unknown, budget);
}

/* Running a method means simulating the initializers that it needs, which is too much for most tests. */
static bool is_worth_running(const call_site *site, const ph_method *method, const ph_possible *result)
{
    return site->w->depth && (result->is_open || result->count > 1) &&
           (ph_interest_in(&site->w->slice, site->call) == PH_DEMANDED ||
            (!ph_is_in_jdk(method->owner) && method->signature->parameter_count && !site->w->is_remote));
}

static void run_method(call_site *site, const ph_method *method, ph_sets arguments)
{
    ph_query *q = site->w->q;
    if (!method || method->signature->result->kind != site->unknown->kind) {
        ph_unite(&site->results, site->unknown);
        return;
    }
    /* One for each call and depth. */
    uintptr_t key =
        (uintptr_t)&site->w->ir->records[site->call] + PH_MIN(site->w->depth, sizeof(ph_record) - 1);
    const remembered *known = ph_map_get(&q->results, (uintptr_t)method, key);
    for (; known && !are_alike(known->arguments, arguments); known = known->next)
        ph_charge(q, 1);
    if (!known) {
        remembered made = {arguments};
        made.result = compute_result(site, method, arguments, &made.merged_by);
        const ph_possible *computed = is_worth_running(site, method, made.result)
                                          ? ph_result_by_evaluation(site->w, method, arguments)
                                          : NULL;
        if (computed)
            made = (remembered){arguments, computed};
        void **slot = ph_map_slot(q->arena, &q->results, (uintptr_t)method, key);
        made.next = *slot;
        known = *slot = ph_copy(q->arena, &made, sizeof made);
    }
    ph_note_merge(site->w, known->merged_by);
    ph_unite(&site->results, known->result);
}

/* ---- Dispatch ---- */

static ph_sets with_first(ph_query *q, ph_sets first, ph_sets arguments)
{
    const ph_possible **all = ph_new(q->arena, const ph_possible *, first.count + arguments.count - 1);
    for (uint32_t i = 0; i < first.count + arguments.count - 1; i++)
        all[i] = i < first.count ? first.items[i] : arguments.items[i + 1 - first.count];
    return (ph_sets){all, first.count + arguments.count - 1};
}

/* Boxing and widening stand between a lambda's interface and a target whose types differ in more than class.
 */
static bool passes_unchanged(const ph_type *from, const ph_type *to)
{
    return from == to || (from->kind == PH_KIND_REFERENCE && to->kind == PH_KIND_REFERENCE);
}

/* The method that a lambda runs with the call's arguments as they are, or NULL. */
static const ph_method *target_of_lambda(call_site *site, const ph_instance *lambda)
{
    ph_query *q = site->w->q;
    const ph_signature *called = site->callee->signature;
    const ph_handle *handle = ph_lambda_target(lambda->lambda);
    const ph_method *target = ph_resolve_method(q->finder.program, handle->method, q->arena).method;
    if (lambda->lambda->name != site->callee->name ||
        lambda->lambda->bootstrap->arguments[0].as.signature != called || !target || !ph_is_bound(target) ||
        handle->kind == PH_REF_NEW_INVOKE_SPECIAL ||
        !passes_unchanged(target->signature->result, called->result))
        return NULL;
    if (lambda->captured.count + called->parameter_count !=
        target->signature->parameter_count + (target->flags & PH_ACC_STATIC ? 0U : 1U))
        return NULL;
    for (uint32_t i = 0; i < called->parameter_count; i++)
        if (!passes_unchanged(called->parameters[i],
                              ph_type_of_parameter(target, 1 + lambda->captured.count + i)))
            return NULL;
    return target;
}

static const ph_method *selected(call_site *site, const ph_method *resolved, const ph_type *receiver)
{
    ph_query *q = site->w->q;
    return ph_is_bound(resolved) ? resolved
           : receiver
               ? ph_select_virtual(q->finder.program, site->callee, resolved, receiver, q->arena).method
               : NULL;
}

static void dispatch_on_item(call_site *site, const ph_method *resolved, ph_sets arguments)
{
    ph_query *q = site->w->q;
    ph_known receiver = arguments.items[0]->items[0];
    const ph_instance *object = ph_instance_of(receiver);
    const ph_possible *element = object ? ph_result_of_collection(q, site->callee, false, arguments) : NULL;
    if (element)
        ph_unite(&site->results, ph_as_stored(q, element, site->callee->signature->result));
    else if (object && object->lambda)
        run_method(site, target_of_lambda(site, object), with_first(q, object->captured, arguments));
    else
        run_method(site, selected(site, resolved, ph_exact_type(q, receiver)), arguments);
}

static void dispatch_on_others(call_site *site, const ph_method *resolved, ph_sets arguments)
{
    ph_query *q = site->w->q;
    const ph_type *declared = arguments.items[0]->type;
    ph_type_vector classes = {0};
    /* The call itself enforces the type that it names. */
    if (ph_is_bound(resolved) ||
        !((declared && ph_is_enforced(q, declared) && ph_list_subtypes(q, declared, &classes)) ||
          ph_list_subtypes(q, site->callee->owner, &classes)))
        run_method(site, selected(site, resolved, NULL), arguments);
    ph_each(class_, &classes) {
        const ph_possible *receiver = ph_just(q, ph_plain_instance(q, *class_, -1));
        run_method(site, selected(site, resolved, *class_),
                   classes.count == 1 ? arguments : with_first(q, (ph_sets){&receiver, 1}, arguments));
    }
}

static void dispatch(call_site *site, const ph_method *resolved, ph_sets arguments)
{
    ph_query *q = site->w->q;
    const ph_possible *receivers = arguments.items[0];
    for (uint32_t i = 0; i < receivers->count + receivers->is_open; i++) {
        const ph_possible *receiver = ph_alternative(q, receivers, i);
        if (receiver->is_open || receiver->items->kind != PH_KNOWN_NULL)
            (receiver->is_open ? dispatch_on_others : dispatch_on_item)(
                site, resolved, with_first(q, (ph_sets){&receiver, 1}, arguments));
    }
}

/* ---- Objects that remember what they were made of ---- */

static ph_sets arguments_of(ph_walk *w, ph_value call, uint32_t first, ph_destination destination)
{
    uint32_t count = ph_arg_count(w->ir, call) - first;
    const ph_possible **sets = ph_current_all(w, ph_args(w->ir, call) + first, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = ph_listed(w->q, sets[i]);
    ph_export(w, sets, count, destination);
    return (ph_sets){sets, count};
}

/* Returns false if it nests too deeply. */
static bool capture(ph_instance *object, ph_sets captured)
{
    object->captured = captured;
    ph_each(set, &captured)
        ph_each(item, *set)
            object->depth =
                PH_MAX(object->depth, ph_instance_of(*item) ? ph_instance_of(*item)->depth + 1 : 0);
    return object->depth <= DEEPEST_CAPTURE;
}

static void construct(ph_walk *w, ph_value call)
{
    ph_value object = ph_root_of(&w->slice, ph_arg(w->ir, call, 0));
    const ph_method_ref *callee = ph_callee(w->ir, call);
    if (ph_op(w->ir, object) != PH_NEW || ph_is_builder_type(callee->owner))
        return;
    ph_instance made = {{callee->owner, true},
                        -1,
                        .constructor = ph_present_method(w->q->finder.program, callee, w->q->arena),
                        .loss = {.at = {w->ir, object}}};
    if (!made.constructor || !capture(&made, arguments_of(w, call, 1, PH_TO_HEAP)))
        return;
    const ph_possible *local = ph_new_local_object(w, call, made);
    ph_set_current(w, object, local ? local : ph_just(w->q, ph_new_instance(w->q, made)));
}

static const ph_possible *result_of_call_site(ph_walk *w, ph_value call)
{
    const ph_dynamic *site = ph_call_site(w->ir, call);
    ph_instance lambda = {{site->signature->result}, -1, .lambda = site};
    return ph_lambda_target(site) && capture(&lambda, arguments_of(w, call, 0, PH_TO_HEAP))
               ? ph_just(w->q, ph_new_instance(w->q, lambda))
               : ph_unknown_of(w->q, site->signature->result);
}

/* Code seldom tests what it could know without its arguments, and reading the callee of every test is costly.
 */
static bool is_any_known(ph_sets arguments)
{
    ph_each(argument, &arguments) {
        if (!(*argument)->is_open)
            return true;
    }
    return !arguments.count;
}

static const ph_method *target_to_read(ph_query *q, const ph_method_ref *callee, bool is_static)
{
    const ph_method *resolved = ph_present_method(q->finder.program, callee, q->arena);
    return resolved && is_static == !!(resolved->flags & PH_ACC_STATIC) &&
                   !ph_class_has_trait(resolved->owner->type->name, PH_CLASS_IS_INTRINSIC)
               ? resolved
               : NULL;
}

const ph_possible *ph_result_of_string_method(ph_walk *w, ph_value call, const ph_possible *otherwise)
{
    ph_query *q = w->q;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    bool is_wanted = q->precision == PH_BY_PROGRAM && callee->owner == q->common->string && w->depth &&
                     !ph_is_constructor_call(w->ir, call) && ph_interest_in(&w->slice, call) == PH_DEMANDED;
    const ph_method *method = is_wanted ? ph_present_method(q->finder.program, callee, q->arena) : NULL;
    const ph_possible *result =
        method && (ph_op(w->ir, call) == PH_INVOKESTATIC) == !!(method->flags & PH_ACC_STATIC)
            ? ph_result_by_evaluation(w, method, arguments_of(w, call, 0, PH_TO_HEAP))
            : NULL;
    return result ? result : otherwise;
}

const ph_possible *ph_result_of_call(ph_walk *w, ph_value call, ph_call_info *info)
{
    ph_query *q = w->q;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    if (!callee)
        return result_of_call_site(w, call);
    if (ph_is_constructor_call(w->ir, call)) {
        construct(w, call);
        return ph_nothing(PH_KIND_VOID);
    }
    const ph_possible *unknown = ph_unknown_of(q, callee->signature->result);
    bool is_static = ph_op(w->ir, call) == PH_INVOKESTATIC;
    if (!info->is_target_known)
        info->target = target_to_read(q, callee, is_static);
    info->is_target_known = true;
    const ph_method *resolved = info->target;
    if (!resolved)
        return ph_result_of_string_method(w, call, unknown);
    ph_sets arguments = arguments_of(w, call, 0, PH_TO_CALLEE);
    if (ph_interest_in(&w->slice, call) != PH_DEMANDED && !is_any_known(arguments))
        return unknown;
    const ph_possible *collection = is_static ? ph_result_of_collection(q, callee, true, arguments) : NULL;
    if (collection)
        return collection;
    call_site site = {w, call, callee, unknown, ph_begin_union(q, ph_kind_of(w->ir, call))};
    const ph_class *caller = ph_method_of(w->ir, call)->owner;
    if (is_static)
        run_method(&site, resolved, arguments);
    else if (ph_op(w->ir, call) == PH_INVOKESPECIAL)
        run_method(&site, ph_select_special(q->finder.program, callee, resolved, caller, q->arena).method,
                   arguments);
    else
        dispatch(&site, resolved, arguments);
    return ph_adopt(w, ph_end_union(&site.results), call);
}
// NOLINTEND(misc-no-recursion)
