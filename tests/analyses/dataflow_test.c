/* The dense solver, on one problem in all its forms: which of the calls a(), b() and c() have completed, or
 * backwards, which will. */
#include "support/passes.h"
#include "support/test.h"
#include <phial/dataflow.h>

enum { BACKWARDS = 1, ON_EVERY_PATH = 2, NORMAL_EDGES = 4, ENDLESSLY = 8 };

static unsigned form;

static void note_call(const ph_dataflow *flow, void *state, ph_value v)
{
    if (ph_callee(flow->ir, v))
        ph_bitset_add(ph_bits(flow, state), (uint32_t)(ph_callee(flow->ir, v)->name[0] - 'a'));
}

static bool claim_a_change(const ph_dataflow *flow, void *into, const void *from)
{
    return true;
}

static void put_state(const ph_dataflow *flow, const void *state)
{
    ph_text *out = ph_output(flow->cx);
    ph_put(out, state ? "{" : "-");
    if (!state)
        return;
    ph_each_bit(call, ph_bits(flow, state))
        ph_put_char(out, (char)('a' + call));
    ph_put_char(out, '}');
}

/* Shows the state at each ineg, and then where the flow ends. */
static void show(ph_context *cx, const ph_ir *ir)
{
    const ph_view *view = (form & NORMAL_EDGES ? ph_view_normal : ph_view_all)(ir, ph_arena_of(cx));
    ph_problem problem = {.bit_count = 3, .transfer = note_call, .join = ph_union};
    if (form & (ON_EVERY_PATH | ENDLESSLY))
        problem.join = form & ENDLESSLY ? claim_a_change : ph_intersection;
    const ph_dataflow *flow =
        ph_solve_dense(cx, form & BACKWARDS ? ph_view_reversed(view, ph_arena_of(cx)) : view, &problem);
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_INEG)
            put_state(flow, ph_state_at(flow, v));
    put_state(flow, ph_state_at_start(flow, form & BACKWARDS ? PH_ENTRY : ph_exit(ir)));
}

static void check(const char *code, unsigned chosen, const char *expected)
{
    form = chosen;
    fixture *f = fixture_assemble(code);
    const char *output = run_pass(f, &(ph_pass){"calls", .run = show}, NULL, PH_PI_ALL);
    if (form & ENDLESSLY)
        assert_contains(ph_text_chars(&f->messages), expected);
    else
        assert_string_equal(output, expected);
    fixture_close(f);
}

#define CALL(name) " invokestatic " #name " ()V "
#define LOOK " iload 0 ineg pop "
#define METHOD "static method m (I)V "

static void an_exception_leaves_from_the_middle_of_a_block(void **state)
{
    const char *code = METHOD CALL(a) LOOK CALL(b) "return";
    check(code, 0, "{a}{ab}");
    check(code, ON_EVERY_PATH, "{a}{}");
    check(code, ON_EVERY_PATH | NORMAL_EDGES, "{a}{ab}");
    check(code, BACKWARDS, "{b}{ab}");
    check(code, BACKWARDS | ON_EVERY_PATH, "{}{}");
    check(code, BACKWARDS | ON_EVERY_PATH | NORMAL_EDGES, "{b}{ab}");
}

static void a_handler_sees_the_state_before_the_thrower(void **state)
{
    const char *code = METHOD CALL(a) "from:" CALL(b) "to: return h:" LOOK CALL(c) "return try from to h any";
    check(code, 0, "{a}{abc}");
    check(code, NORMAL_EDGES, "-{ab}");
    check(code, BACKWARDS, "{c}{abc}");
    check(code, BACKWARDS | NORMAL_EDGES, "-{ab}");
}

static void loops_settle_even_without_an_exit(void **state)
{
    const char *code = METHOD CALL(a) "loop:" LOOK "iload 0 ifeq skip" CALL(b) "skip:" CALL(c) "goto loop";
    check(code, NORMAL_EDGES, "{abc}-");
    check(code, NORMAL_EDGES | ON_EVERY_PATH, "{a}-");
    check(code, NORMAL_EDGES | BACKWARDS, "{bc}{abc}");
    check(code, NORMAL_EDGES | BACKWARDS | ON_EVERY_PATH, "{c}{ac}");
    check(code, ENDLESSLY, "does not settle");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exception_leaves_from_the_middle_of_a_block),
        cmocka_unit_test(a_handler_sees_the_state_before_the_thrower),
        cmocka_unit_test(loops_settle_even_without_an_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
