/* What a path learns by passing a test. */
#include "walk.h"
#include <phial/arithmetic.h>

/* Two references are compared by identity, or strings by their text. */
typedef enum { BY_IDENTITY, BY_TEXT } likeness;

enum { EITHER = PH_EQ | PH_NE };

/* Starts a subset. */
static ph_union nothing_of(ph_query *q, const ph_possible *x)
{
    ph_union u = ph_begin_union(q, x->kind);
    u.room = UINT32_MAX;
    u.all.lineage = x->lineage;
    return u;
}

/* The item is one of a set's, so it is not there yet. */
static void keep_item(ph_union *u, const ph_possible *x, ph_known item)
{
    ph_push(u->q->arena, &u->items, item);
    u->all.are_literals &= x->are_literals;
}

static const ph_possible *subset_of(const ph_possible *x, ph_union *u)
{
    ph_charge(u->q, 1 + x->count / 4);
    return !x->is_open && u->items.count == x->count ? x : ph_end_union(u);
}

/* ---- Types ---- */

const ph_type *ph_exact_type(ph_query *q, ph_known value)
{
    bool is_exact = ph_instance_of(value) ? value.as.object->is_exact
                                          : value.kind != PH_KNOWN_LOADER && value.kind != PH_KNOWN_NULL;
    return is_exact ? ph_known_type(ph_program_universe(q->finder.program), value) : NULL;
}

bool ph_is_final_type(ph_query *q, const ph_type *type)
{
    return type && (type == q->common->string ||
                    (ph_is_on_class_path(q->finder.program, type) && ph_is_leaf(q->finder.program, type)));
}

bool ph_is_enforced(ph_query *q, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    const ph_class *class_ = ph_present_class(q->finder.program, element);
    return element->sort != PH_TYPE_CLASS || (class_ && !(class_->flags & PH_ACC_INTERFACE));
}

/* Whether the values that an open set does not list are instances, null aside. */
static ph_answer others_are_instances(ph_query *q, const ph_possible *x, const ph_type *type)
{
    if (!x->type || !ph_is_enforced(q, x->type))
        return type == q->common->object ? PH_YES : PH_UNKNOWN;
    ph_answer answer = ph_is_present_subtype(q->finder.program, x->type, type);
    bool is_disjoint =
        answer == PH_NO &&
        (ph_is_final_type(q, x->type) ||
         (ph_is_enforced(q, type) && ph_is_present_subtype(q->finder.program, type, x->type) == PH_NO));
    return answer == PH_YES || is_disjoint ? answer : PH_UNKNOWN;
}

const ph_possible *ph_where_instance(ph_query *q, const ph_possible *x, const ph_type *type, bool is_instance)
{
    ph_union u = nothing_of(q, x);
    ph_each(item, x) {
        const ph_type *exact = ph_exact_type(q, *item);
        ph_answer answer = item->kind == PH_KNOWN_NULL ? PH_NO
                           : exact                     ? ph_is_present_subtype(q->finder.program, exact, type)
                                                       : PH_UNKNOWN;
        if (answer != (is_instance ? PH_NO : PH_YES) || (!is_instance && ph_item_may_be_null(*item)))
            keep_item(&u, x, *item);
    }
    ph_answer answer = x->is_open ? others_are_instances(q, x, type) : PH_UNKNOWN;
    ph_possible others = *x;
    if (is_instance) {
        others.may_be_null = false;
        others.type = answer == PH_YES ? x->type : type;
    }
    if (answer != (is_instance ? PH_NO : PH_YES))
        ph_unite_others(&u, &others);
    else if (others.may_be_null)
        ph_unite_item(&u, (ph_known){PH_KNOWN_NULL}, true);
    return subset_of(x, &u);
}

/* ---- Orderings ---- */

static ph_rel compare_references(ph_query *q, ph_known a, ph_known b, bool strings_by_text)
{
    if (a.kind == PH_KNOWN_NULL || b.kind == PH_KNOWN_NULL)
        return a.kind == b.kind ? PH_EQ : ph_item_may_be_null(a) && ph_item_may_be_null(b) ? EITHER : PH_NE;
    if (a.kind == b.kind && (a.kind == PH_KNOWN_STRING || a.kind == PH_KNOWN_CLASS)) {
        /* Two loaders can each have a class of a name that the class path lacks. */
        bool is_unique =
            a.kind == PH_KNOWN_STRING ? strings_by_text : ph_is_on_class_path(q->finder.program, a.as.type);
        return !ph_known_equals(a, b) ? PH_NE : is_unique ? PH_EQ : EITHER;
    }
    if (ph_instance_of(a) && ph_instance_of(b) && ph_instance_of(a)->shadow && ph_instance_of(b)->shadow) {
        ph_answer are_one = ph_fold_identity(q->whole->heap, ph_shadow_behind(a), ph_shadow_behind(b));
        return are_one == PH_UNKNOWN ? EITHER : are_one == PH_YES ? PH_EQ : PH_NE;
    }
    const ph_type *first = ph_exact_type(q, a);
    const ph_type *second = ph_exact_type(q, b);
    return first && second && first != second ? PH_NE : EITHER;
}

/* The outcomes that comparing the two may have. */
static ph_rel compare_items(ph_query *q, ph_known a, ph_known b, bool strings_by_text)
{
    switch (a.kind) {
    case PH_KNOWN_INT:
    case PH_KNOWN_LONG: return ph_compare_integers(a.as.integer, b.as.integer);
    case PH_KNOWN_FLOAT: return ph_compare_reals(a.as.single, b.as.single);
    case PH_KNOWN_DOUBLE: return ph_compare_reals(a.as.real, b.as.real);
    default: return compare_references(q, a, b, strings_by_text);
    }
}

static ph_rel compare_with_others(ph_known a, const ph_possible *y)
{
    if (ph_is_integral(y->kind))
        return (a.as.integer < y->high ? PH_LT : 0) | (a.as.integer > y->low ? PH_GT : 0) |
               (a.as.integer >= y->low && a.as.integer <= y->high ? PH_EQ : 0);
    return a.kind == PH_KNOWN_NULL && !y->may_be_null ? PH_NE : EITHER | PH_UNORDERED;
}

static bool may_relate(ph_query *q, ph_known item, ph_rel rel, const ph_possible *y, bool strings_by_text)
{
    ph_each(other, y) {
        ph_charge(q, other != y->items);
        if (compare_items(q, item, *other, strings_by_text) & rel)
            return true;
    }
    return y->is_open && compare_with_others(item, y) & rel;
}

static const ph_possible *range_where(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y)
{
    if (rel == PH_EQ && !y->is_open) {
        ph_union u = nothing_of(q, x);
        ph_each(item, y) {
            if (compare_with_others(*item, x) & PH_EQ)
                keep_item(&u, y, *item);
        }
        return ph_end_union(&u);
    }
    ph_interval range = ph_interval_where((ph_interval){x->low, x->high}, rel, ph_bounds_of(y));
    if (range.low > range.high)
        return ph_nothing(x->kind);
    return range.low == x->low && range.high == x->high
               ? x
               : ph_derived_from(q, ph_between(q, x->kind, range, x->loss), (ph_sets){&x, 1});
}

/* Most tests are of a set that lists nothing. They can only rule out null, and need no union. */
static const ph_possible *unlisted_where(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y)
{
    if (!x->may_be_null || may_relate(q, (ph_known){PH_KNOWN_NULL}, rel, y, false))
        return x;
    ph_charge(q, 1);
    ph_possible *rest = ph_copy(q->arena, x, sizeof *x);
    rest->may_be_null = rest->null_is_half_made = false;
    rest->are_literals = true;
    return rest;
}

static const ph_possible *where_related(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y,
                                        likeness by)
{
    if (ph_is_impossible(y))
        return ph_nothing(x->kind);
    if (x->is_open && ph_is_integral(x->kind))
        return range_where(q, x, rel, y);
    /* A value that was not known cannot be taken for a local object: nothing follows it to its uses. */
    bool names_others =
        x->is_open && x->kind == PH_KIND_REFERENCE && rel == PH_EQ && !y->is_open && !ph_has_locals(y);
    if (x->is_open && !x->count && !names_others)
        return unlisted_where(q, x, rel, y);
    ph_union u = nothing_of(q, x);
    ph_each(item, x) {
        if (may_relate(q, *item, rel, y, by == BY_TEXT || (x->are_literals && y->are_literals)))
            keep_item(&u, x, *item);
    }
    if (names_others) {
        ph_each(item, y) {
            if (item->kind != PH_KNOWN_NULL || x->may_be_null)
                ph_unite_item(&u, *item, by == BY_IDENTITY && y->are_literals);
        }
        return ph_derived_from(q, ph_end_union(&u), (ph_sets){&y, 1});
    }
    ph_possible others = *x;
    others.may_be_null = x->may_be_null && may_relate(q, (ph_known){PH_KNOWN_NULL}, rel, y, false);
    if (u.items.count == x->count && others.may_be_null == x->may_be_null)
        return x;
    ph_unite_others(&u, &others);
    return subset_of(x, &u);
}

const ph_possible *ph_where_ordered(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y)
{
    return where_related(q, x, rel, y, BY_IDENTITY);
}

const ph_possible *ph_where_not_null(ph_query *q, const ph_possible *x)
{
    static const ph_known null = {PH_KNOWN_NULL};
    static const ph_possible just_null = {&null, 1, PH_KIND_REFERENCE};
    return ph_may_be_null(x) ? ph_where_ordered(q, x, PH_NE, &just_null) : x;
}

static const ph_possible *where_no_case(ph_walk *w, const ph_possible *x, ph_value branch)
{
    ph_block b = ph_block_of(w->ir, branch);
    x = ph_listed(w->q, x);
    if (x->is_open)
        return x;
    ph_union u = nothing_of(w->q, x);
    ph_each(item, x) {
        if (w->ir->edges[ph_switch_edge(w->ir, b, (int32_t)item->as.integer)].kind == PH_EDGE_DEFAULT)
            keep_item(&u, x, *item);
    }
    return subset_of(x, &u);
}

/* ---- Tests ---- */

static bool is_about_equals(ph_rel rel)
{
    return rel == PH_EQUALS || rel == PH_NOT_EQUALS;
}

/* `equals` means something only if its receiver is known to be a string or a class. For a class it is
 * identity.
 */
static bool pin_down_equals(ph_walk *w, ph_predicate *test)
{
    const ph_common_types *common = w->q->common;
    const ph_possible *receiver = ph_current(w, test->value);
    const ph_type *owner = ph_callee(w->ir, test->cause)->owner;
    if (ph_op(w->ir, test->cause) == PH_INVOKESPECIAL)
        return false;
    if (owner == common->string || ph_are_all(receiver, PH_KNOWN_STRING, common->string))
        return true;
    test->relation = test->relation == PH_EQUALS ? PH_EQ : PH_NE;
    return ph_are_all(receiver, PH_KNOWN_CLASS, common->class_);
}

static const ph_possible *bound_of(ph_walk *w, const ph_predicate *test)
{
    return test->bound ? ph_current(w, test->bound) : ph_just_constant(w->q, test->constant);
}

/* What remains of the test's value. */
static const ph_possible *passing(ph_walk *w, const ph_predicate *test)
{
    const ph_possible *x = ph_current(w, test->value);
    if (test->relation == PH_NO_CASE)
        return where_no_case(w, x, test->cause);
    if (test->relation == PH_INSTANCEOF || test->relation == PH_NOT_INSTANCEOF)
        return ph_where_instance(w->q, x, test->constant.as.type, test->relation == PH_INSTANCEOF);
    if (is_about_equals(test->relation))
        return where_related(w->q, x, test->relation == PH_EQUALS ? PH_EQ : PH_NE, bound_of(w, test),
                             BY_TEXT);
    return ph_where_ordered(w->q, x, test->relation, bound_of(w, test));
}

static ph_predicate swapped(ph_predicate test)
{
    return (ph_predicate){test.bound, ph_rel_swapped(test.relation), test.value, .cause = test.cause};
}

static bool have_same_operands(const ph_predicate *a, const ph_predicate *b)
{
    return a->value == b->value && a->bound == b->bound &&
           (a->bound || a->constant.as.bits == b->constant.as.bits);
}

bool ph_same_test(const ph_predicate *a, const ph_predicate *b)
{
    bool are_orderings = ph_is_ordering(a->relation) && ph_is_ordering(b->relation);
    return have_same_operands(a, b) &&
           (are_orderings ||
            (a->relation == b->relation && (a->relation != PH_NO_CASE || a->cause == b->cause)));
}

static bool contradicts(ph_query *q, const ph_predicate *a, const ph_predicate *b)
{
    if (a->relation == PH_INSTANCEOF && b->relation == PH_NOT_INSTANCEOF)
        return a->value == b->value &&
               (a->constant.as.type == b->constant.as.type ||
                ph_is_present_subtype(q->finder.program, a->constant.as.type, b->constant.as.type) == PH_YES);
    if (ph_is_ordering(a->relation) && ph_is_ordering(b->relation))
        return have_same_operands(a, b) && !(a->relation & b->relation);
    return a->relation == PH_EQUALS && b->relation == PH_NOT_EQUALS && have_same_operands(a, b);
}

bool ph_narrow_to(ph_walk *w, ph_value v, const ph_possible *rest)
{
    if (w->q->precision != PH_BY_FLOW)
        ph_set_current(w, v, rest);
    return !ph_is_impossible(rest);
}

static bool narrow(ph_walk *w, const ph_predicate *test)
{
    return ph_narrow_to(w, test->value, passing(w, test));
}

/* Whether the sets now say all that the test does. */
static bool is_absorbed(ph_walk *w, const ph_predicate *test)
{
    const ph_possible *x = ph_current(w, test->value);
    if (test->bound && !ph_has(w->ir, test->bound, PH_IS_CONSTANT))
        return (ph_is_integral(x->kind) && !x->is_open && x->count == 1) || test->value == test->bound;
    if (!x->is_open || !ph_is_ordering(test->relation))
        return !x->is_open;
    ph_known bound = ph_sole_value(bound_of(w, test));
    return ph_is_integral(x->kind)
               ? test->relation != PH_NE || bound.as.integer < x->low || bound.as.integer > x->high
               : bound.kind == PH_KNOWN_NULL;
}

/* Checks the test against those that the path has passed, and adds it to them. */
static bool remember(ph_walk *w, ph_predicate test)
{
    const ph_assumption *others = NULL;
    for (const ph_assumption *at = w->now.assumptions; at; at = at->next) {
        ph_charge(w->q, 1);
        bool is_concerned = at->test.value == test.value || at->test.value == test.bound;
        if (contradicts(w->q, &at->test, &test) || contradicts(w->q, &test, &at->test) ||
            (is_concerned && !narrow(w, &at->test)))
            return false;
        if (ph_same_test(&at->test, &test))
            test.relation &= at->test.relation;
        else if (!is_concerned || !is_absorbed(w, &at->test))
            others = ph_copy(w->q->arena, &(ph_assumption){at->test, others}, sizeof *at);
    }
    w->now.assumptions =
        is_absorbed(w, &test) ? others : ph_copy(w->q->arena, &(ph_assumption){test, others}, sizeof *others);
    return true;
}

/* Keeps the strings for which a call gives what the path now knows of its result. So a case of a switch on
 * strings, which goes by their hash codes, knows which strings it is for. */
static bool narrow_tested_string(ph_walk *w, ph_value call)
{
    ph_query *q = w->q;
    ph_value string = ph_tested_string(q, w->ir, call);
    const ph_possible *x = string ? ph_current(w, string) : NULL;
    if (!x || x->count + x->is_open < 2)
        return true;
    uint32_t count = ph_arg_count(w->ir, call);
    ph_known operands[] = {{0}, ph_known_of_constant(ph_constant_of(w->ir, ph_arg(w->ir, call, count - 1)))};
    ph_model_call asked = {
        &q->finder, ph_method_of(w->ir, call)->owner, ph_callee(w->ir, call), {operands, count}};
    ph_union u = nothing_of(q, x);
    ph_unite_others(&u, x);
    ph_charge(q, x->count);
    ph_each(item, x) {
        operands[0] = *item;
        ph_known result = item->kind == PH_KNOWN_STRING
                              ? ph_predict(ph_classify_call(q, w->ir, call)->model, &asked).result
                              : (ph_known){0};
        if (!result.kind || may_relate(q, result, PH_EQ, ph_current(w, call), false))
            keep_item(&u, x, *item);
    }
    return u.items.count == x->count || ph_narrow_to(w, string, ph_end_union(&u));
}

bool ph_assume(ph_walk *w, ph_predicate test)
{
    const ph_ir *ir = w->ir;
    if (is_about_equals(test.relation) && !pin_down_equals(w, &test))
        return true;
    test.value = ph_root_of(&w->slice, test.value);
    test.bound = ph_root_of(&w->slice, test.bound);
    ph_value tested = test.value;
    /* Only NaN differs from itself. */
    bool is_real =
        ph_kind_of(ir, test.value) == PH_KIND_FLOAT || ph_kind_of(ir, test.value) == PH_KIND_DOUBLE;
    if (test.value == test.bound && ph_is_ordering(test.relation) &&
        !(test.relation & (is_real ? PH_EQ | PH_UNORDERED : PH_EQ)))
        return false;
    /* Constants have the lowest numbers but for parameters. One order of operands serves all tests. */
    bool is_constant = ph_has(ir, test.value, PH_IS_CONSTANT);
    if (test.bound && (is_constant || (test.bound > test.value && !ph_has(ir, test.bound, PH_IS_CONSTANT))))
        test = swapped(test);
    ph_predicate reverse = swapped(test);
    if (!narrow(w, &test) || (test.bound && !ph_has(ir, test.bound, PH_IS_CONSTANT) && !narrow(w, &reverse)))
        return false;
    if (!narrow_tested_string(w, tested))
        return false;
    return w->q->precision == PH_BY_FLOW || ph_has(ir, test.value, PH_IS_CONSTANT) || remember(w, test);
}
