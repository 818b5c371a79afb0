/* Proving array accesses in bounds, on demand (Bodik, Gupta and Sarkar, "ABCD", 2000).
 *
 * Intervals give the lower bound. For the upper, a search goes back through definitions, asking of each
 * whether `v <= length + slack`. It takes only steps that hold even if the arithmetic wraps.
 */
#include <phial/authorship.h>
#include <phial/copies.h>
#include <phial/counts.h>
#include <phial/ranges.h>

/* These bound the work for one access, and so the depth of the search. */
enum { MOST_STEPS = 128, MOST_GUARDS = 16 };

/* Something that proves an array to have a length, in the code that it dominates. */
typedef struct guard {
    const struct guard *earlier; /* of the same array */
    ph_edge edge;                /* a test of the length, or PH_NO_EDGE */
    ph_value access;             /* or an access that has completed */
    ph_value index;              /* of that access, without pis */
    int64_t least_length;
} guard;

typedef struct prover {
    ph_context *cx;
    const ph_ir *ir;
    const ph_solver *intervals;
    ph_map guards; /* by array */
} prover;

/* What is asked about one access. */
typedef struct question {
    const prover *p;
    ph_value array;
    ph_value size; /* of an array that is made here: its length is at least `size + size_offset` */
    int64_t size_offset;
    int64_t least_length;
    unsigned steps;
} question;

/* A phi whose bound is being proved, and so may be assumed further round its loop. */
typedef struct assumption {
    const struct assumption *outer;
    ph_value phi;
    int64_t slack;
} assumption;

static ph_value original(const ph_ir *ir, ph_value v)
{
    while (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CHECKCAST)
        v = ph_arg(ir, v, 0);
    return v;
}

/* ---- The search. MOST_STEPS bounds its recursion. ---- */
// NOLINTBEGIN(misc-no-recursion)

static bool is_at_most(question *q, const assumption *assumed, ph_value v, int64_t slack);

static bool is_the_length(const question *q, ph_value v)
{
    const ph_ir *ir = q->p->ir;
    v = ph_without_pis(ir, v);
    return ph_op(ir, v) == PH_ARRAYLENGTH && original(ir, ph_arg(ir, v, 0)) == q->array;
}

/* A phi speaks of this array only if the array is there before it. Otherwise its operands may speak of the
 * one from an earlier turn of the loop. Both dominate the access, so their numbers tell which comes first. */
static bool phi_is_at_most(question *q, const assumption *assumed, ph_value phi, int64_t slack)
{
    const ph_ir *ir = q->p->ir;
    ph_block b = ph_block_of(ir, phi);
    if ((q->size ? q->size : q->array) >= ir->blocks[b].first_phi)
        return false;
    for (const assumption *a = assumed; a; a = a->outer)
        if (a->phi == phi)
            return a->slack <= slack;
    ph_each_in_edge(e, ir, b)
        if (ph_edge_reached(q->p->intervals, e) &&
            !is_at_most(q, &(assumption){assumed, phi, slack}, ph_phi_arg(ir, phi, e), slack))
            return false;
    return true;
}

static bool pi_is_at_most(question *q, const assumption *assumed, ph_value pi, int64_t slack)
{
    const ph_ir *ir = q->p->ir;
    ph_rel rel = ph_relation(ir, pi);
    if (rel <= PH_LE && is_at_most(q, assumed, ph_bound(ir, pi), slack + (rel == PH_LT)))
        return true;
    bool skips_the_length = rel == PH_NE && slack == -1 && is_the_length(q, ph_bound(ir, pi));
    return is_at_most(q, assumed, ph_arg(ir, pi, 0), slack + skips_the_length);
}

/* Wrapping past the top only makes a sum less, but wrapping past the bottom makes it more. */
static bool sum_is_at_most(question *q, const assumption *assumed, ph_value x, ph_interval added,
                           int64_t slack)
{
    return ph_interval_of(q->p->intervals, x).low + added.low >= INT32_MIN && added.high < INT32_MAX &&
           is_at_most(q, assumed, x, slack - added.high);
}

static bool operation_is_at_most(question *q, const assumption *assumed, ph_value v, int64_t slack)
{
    const ph_ir *ir = q->p->ir;
    ph_value x = ph_arg(ir, v, 0);
    ph_value y = ph_arg(ir, v, 1);
    ph_interval a = ph_interval_of(q->p->intervals, x);
    ph_interval b = ph_interval_of(q->p->intervals, y);
    switch (ph_op(ir, v)) {
    case PH_IADD: return sum_is_at_most(q, assumed, x, b, slack) || sum_is_at_most(q, assumed, y, a, slack);
    case PH_ISUB: return sum_is_at_most(q, assumed, x, (ph_interval){-b.high, -b.low}, slack);
    case PH_IREM: return b.low >= 0 && is_at_most(q, assumed, y, slack + 1);
    case PH_IAND:
        return (a.low >= 0 && is_at_most(q, assumed, x, slack)) ||
               (b.low >= 0 && is_at_most(q, assumed, y, slack));
    case PH_IDIV:
    case PH_ISHR:
    case PH_IUSHR: return a.low >= 0 && is_at_most(q, assumed, x, slack);
    case PH_INVOKESTATIC:
        return ph_method_ref_is(ph_callee(ir, v), "java/lang/Math", "min", "(II)I") &&
               (is_at_most(q, assumed, x, slack) || is_at_most(q, assumed, y, slack));
    default: return false;
    }
}

static bool is_at_most(question *q, const assumption *assumed, ph_value v, int64_t slack)
{
    const ph_ir *ir = q->p->ir;
    if (ph_interval_of(q->p->intervals, v).high <= q->least_length + slack ||
        (slack >= 0 && is_the_length(q, v)) || (v == q->size && slack >= -q->size_offset))
        return true;
    if (++q->steps > MOST_STEPS)
        return false;
    if (ph_op(ir, v) == PH_PHI)
        return phi_is_at_most(q, assumed, v, slack);
    if (ph_op(ir, v) == PH_PI)
        return pi_is_at_most(q, assumed, v, slack);
    return ph_arg_count(ir, v) == 2 && operation_is_at_most(q, assumed, v, slack);
}

// NOLINTEND(misc-no-recursion)

/* ---- Guards. A length is in no variable, so it gets no pi. ---- */

static void add_guard(prover *p, ph_value array, guard added)
{
    void **latest = ph_map_slot(ph_arena_of(p->cx), &p->guards, original(p->ir, array), 0);
    added.earlier = *latest;
    *latest = ph_copy(ph_arena_of(p->cx), &added, sizeof added);
}

static void add_length_test(prover *p, ph_edge e, ph_value length, ph_rel rel, ph_value bound)
{
    length = ph_without_pis(p->ir, length);
    if (ph_op(p->ir, length) != PH_ARRAYLENGTH)
        return;
    ph_interval other = ph_interval_of(p->intervals, bound);
    if (rel == PH_NE && other.low == 0 && other.high == 0)
        rel = PH_GT;
    if (!(rel & PH_LT))
        add_guard(p, ph_arg(p->ir, length, 0),
                  (guard){.edge = e, .least_length = other.low + (rel == PH_GT)});
}

static void add_length_tests(prover *p, ph_value branch)
{
    const ph_ir *ir = p->ir;
    ph_each_out_edge(e, ir, ph_block_of(ir, branch)) {
        ph_predicate tests[PH_MAX_PREDICATES];
        if (ph_edge_predicates(ir, branch, e, tests)) {
            add_length_test(p, e, tests->value, tests->relation, tests->bound);
            add_length_test(p, e, tests->bound, ph_rel_swapped(tests->relation), tests->value);
        }
    }
}

static bool protects(const prover *p, const guard *g, ph_value access)
{
    ph_block b = ph_block_of(p->ir, access);
    if (!g->access)
        return ph_edge_dominates(ph_need_dominators(p->cx), g->edge, b);
    return ph_block_of(p->ir, g->access) == b ||
           ph_is_defined_before(ph_need_dominators(p->cx), g->access, access);
}

/* ---- Accesses ---- */

static question question_for(const prover *p, ph_value access)
{
    const ph_ir *ir = p->ir;
    question q = {p, original(ir, ph_arg(ir, access, 0)),
                  .least_length = ph_interval_of(p->intervals, ph_arg(ir, access, 0)).low};
    if (ph_op(ir, q.array) != PH_NEWARRAY)
        return q;
    /* A sum that wrapped upwards is negative, and made no array; one that wrapped downwards made a longer. */
    q.size = ph_without_pis(ir, ph_arg(ir, q.array, 0));
    if (ph_op(ir, q.size) == PH_IADD && ph_as_integer(ir, ph_arg(ir, q.size, 1), &q.size_offset))
        q.size = ph_without_pis(ir, ph_arg(ir, q.size, 0));
    else
        q.size_offset = 0;
    return q;
}

static bool prove(prover *p, ph_value access)
{
    const ph_ir *ir = p->ir;
    ph_value index = ph_arg(ir, access, 1);
    bool is_natural = ph_interval_of(p->intervals, index).low >= 0;
    question q = question_for(p, access);
    if (is_natural && is_at_most(&q, NULL, index, -1))
        return true;

    ph_value plain_index = original(ir, index);
    const guard *g = ph_map_get(&p->guards, q.array, 0);
    for (unsigned i = 0; g && i < MOST_GUARDS; g = g->earlier, i++) {
        bool repeats = g->index == plain_index;
        question guarded = q;
        guarded.steps = 0;
        guarded.least_length = g->least_length;
        bool suffices =
            is_natural && g->least_length > q.least_length && is_at_most(&guarded, NULL, index, -1);
        if ((repeats || suffices) && protects(p, g, access))
            return true;
    }
    int64_t least_index = PH_MAX(ph_interval_of(p->intervals, index).low, 0);
    add_guard(p, q.array, (guard){.edge = PH_NO_EDGE, access, plain_index, least_index + 1});
    return false;
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    prover p = {cx, ir, ph_need_intervals(cx)};
    ph_ranges ranges = {p.intervals, ph_bitset_new(ph_arena_of(cx), ir->value_count)};
    ph_each_instruction(v, ir) {
        if (ph_op(ir, v) == PH_IF && ph_reached(p.intervals, v))
            add_length_tests(&p, v);
        else if (ph_has(ir, v, PH_INDEXES) && ph_fact_of(p.intervals, v) && prove(&p, v))
            ph_bitset_add(ranges.in_bounds, v);
    }
    return ph_copy(ph_arena_of(cx), &ranges, sizeof ranges);
}

const ph_ranges *ph_need_ranges(ph_context *cx)
{
    return ph_need(cx, &ph_ranges_pass);
}

uint32_t ph_disproved_by_ranges(const ph_ranges *ranges, ph_value v)
{
    const ph_ir *ir = ranges->solver->ir;
    if (ph_has(ir, v, PH_THROWS_ARITHMETIC)) {
        ph_interval divisor = ph_interval_of(ranges->solver, ph_arg(ir, v, 1));
        return divisor.low > 0 || divisor.high < 0 ? PH_THROWS_ARITHMETIC : 0;
    }
    if (!ph_has(ir, v, PH_THROWS_NEGATIVE_SIZE))
        return ph_bitset_has(ranges->in_bounds, v) ? PH_THROWS_OUT_OF_BOUNDS : 0;
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
        if (ph_interval_of(ranges->solver, ph_arg(ir, v, i)).low < 0)
            return 0;
    return PH_THROWS_NEGATIVE_SIZE;
}

/* ---- Results ---- */

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    const ph_ranges *ranges = facts;
    ph_kind kind = ph_kind_of(ranges->solver->ir, v);
    ph_interval x = ph_interval_of(ranges->solver, v);
    int64_t most = kind == PH_KIND_LONG ? INT64_MAX : INT32_MAX;
    int64_t least = kind == PH_KIND_REFERENCE ? 0 : -most - 1;
    bool has_interval = ph_is_integral(kind) || kind == PH_KIND_REFERENCE;
    bool says_something = has_interval && x.low <= x.high && (x.low > least || x.high < most);
    if (says_something)
        ph_put_format(text, "%s[%lld, %lld]", kind == PH_KIND_REFERENCE ? "length " : "", (long long)x.low,
                      (long long)x.high);
    if (ph_bitset_has(ranges->in_bounds, v))
        ph_put(text, says_something ? ", in bounds" : "in bounds");
}

static bool always_fails(const ph_solver *s, ph_value v)
{
    return ph_has(s->ir, v, PH_INDEXES | PH_THROWS_ARITHMETIC | PH_THROWS_NEGATIVE_SIZE) &&
           ph_reached(s, v) && !ph_fact_of(s, v);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_ranges *ranges = ph_need_ranges(cx);
    ph_count counts[] = {{"accesses"}, {"in_bounds"}, {0}};
    ph_each_instruction(v, ir) {
        counts[0].number += ph_has(ir, v, PH_INDEXES);
        counts[1].number += ph_bitset_has(ranges->in_bounds, v);
        if (always_fails(ranges->solver, v) && ph_speaks_for_copies(cx, ranges->solver, v, always_fails) &&
            !ph_is_generated(cx, v))
            ph_report(cx, v, "%s",
                      ph_has(ir, v, PH_INDEXES)             ? "the index is always out of bounds here"
                      : ph_has(ir, v, PH_THROWS_ARITHMETIC) ? "the divisor is always zero here"
                                                            : "the length is always negative here");
    }
    if (counts[0].number)
        ph_report_counts(cx, &ph_ranges_pass, counts);
}

PH_PASS(ranges, .doc = "ranges of integers, and the array accesses that are always in bounds",
        .is_local = true, .pi = PH_PI_RANGES, .compute = compute, .annotate = annotate, .run = run);
