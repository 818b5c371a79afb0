/* What a branch proves along each of its edges. Pis and solvers both learn it here. */
#include <phial/arithmetic.h>
#include <phial/pi.h>

static bool is_three_way_comparison(ph_opcode op)
{
    return op == PH_LCMP || op == PH_FCMPL || op == PH_FCMPG || op == PH_DCMPL || op == PH_DCMPG;
}

static bool is_equals_call(const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    if (!callee || strcmp(callee->name, "equals") != 0)
        return false;
    if (ph_op(ir, v) == PH_INVOKESTATIC)
        return ph_method_ref_is(callee, "java/util/Objects", "equals",
                                "(Ljava/lang/Object;Ljava/lang/Object;)Z");
    return strcmp(callee->signature->descriptor, "(Ljava/lang/Object;)Z") == 0;
}

/* Whether `result rel number` holds. */
static bool admits(ph_rel rel, int64_t number, int result)
{
    return rel & ph_compare_integers(result, number);
}

/* What `test rel number` says of the operands of `test`. */
static bool look_through(const ph_ir *ir, ph_value test, ph_rel rel, int64_t number, ph_predicate *behind)
{
    ph_opcode op = ph_op(ir, test);
    if (is_three_way_comparison(op)) {
        bool less = admits(rel, number, -1);
        bool greater = admits(rel, number, 1);
        bool unordered = op == PH_FCMPL || op == PH_DCMPL ? less : op != PH_LCMP && greater;
        ph_rel outcomes = (less ? PH_LT : 0) | (admits(rel, number, 0) ? PH_EQ : 0) | (greater ? PH_GT : 0) |
                          (unordered ? PH_UNORDERED : 0);
        *behind = (ph_predicate){ph_arg(ir, test, 0), outcomes, ph_arg(ir, test, 1), .cause = test,
                                 .policy = PH_PI_COMPARE};
        return true;
    }

    bool truth = admits(rel, number, 1);
    if (truth == admits(rel, number, 0))
        return false;
    if (op == PH_INSTANCEOF) {
        *behind = (ph_predicate){ph_arg(ir, test, 0), truth ? PH_INSTANCEOF : PH_NOT_INSTANCEOF,
                                 .constant = {PH_CLASS, {.type = ph_named_type(ir, test)}}, .cause = test,
                                 .policy = PH_PI_INSTANCEOF};
        return true;
    }
    if (!is_equals_call(ir, test))
        return false;
    *behind = (ph_predicate){ph_arg(ir, test, 0), truth ? PH_EQUALS : PH_NOT_EQUALS, ph_arg(ir, test, 1),
                             .cause = test, .policy = PH_PI_EQUALS};
    return true;
}

static ph_predicate test_of_if(const ph_ir *ir, ph_value branch, ph_edge edge)
{
    ph_rel rel = ph_relation(ir, branch);
    ph_predicate test = {ph_arg(ir, branch, 0),
                         ir->edges[edge].kind == PH_EDGE_TAKEN ? rel : ph_rel_negated(rel),
                         ph_arg(ir, branch, 1), .cause = branch};
    if (ph_is_constant(ir, test.value))
        test = (ph_predicate){test.bound, ph_rel_swapped(test.relation), test.value, .cause = branch};
    test.constant = ph_constant_of(ir, test.bound);
    test.policy = test.constant.op == PH_NULL ? PH_PI_NULL : PH_PI_COMPARE;
    return test;
}

static ph_predicate test_of_switch(const ph_ir *ir, ph_value branch, ph_edge edge)
{
    ph_predicate test = {ph_arg(ir, branch, 0), PH_NO_CASE, .cause = branch, .policy = PH_PI_SWITCH};
    if (ir->edges[edge].kind == PH_EDGE_CASE) {
        test.relation = PH_EQ;
        test.constant = ph_int_constant(ph_case_key(ir, edge));
    }
    return test;
}

unsigned ph_edge_predicates(const ph_ir *ir, ph_value branch, ph_edge edge,
                            ph_predicate predicates[PH_MAX_PREDICATES])
{
    ph_opcode op = ph_op(ir, branch);
    if ((op != PH_IF && op != PH_SWITCH) || ph_is_exceptional(ir, edge))
        return 0;
    ph_predicate test = predicates[0] =
        op == PH_IF ? test_of_if(ir, branch, edge) : test_of_switch(ir, branch, edge);
    if (test.constant.op != PH_INT)
        return 1;
    return 1 + look_through(ir, ph_without_pis(ir, test.value), test.relation, test.constant.as.integer,
                            &predicates[1]);
}
