/* The interval domain (Cousot and Cousot, 1977). A result that may wrap round gets the whole of its type. */
#include <phial/arithmetic.h>
#include <phial/ranges.h>

/* What a fact points to. Of a reference, the interval is that of its length, should it be an array. */
typedef struct range {
    ph_interval of;
    ph_kind kind;
} range;

static const range whole[] = {
    [PH_KIND_VOID] = {{0, 0}, PH_KIND_VOID},
    [PH_KIND_INT] = {{INT32_MIN, INT32_MAX}, PH_KIND_INT},
    [PH_KIND_LONG] = {{INT64_MIN, INT64_MAX}, PH_KIND_LONG},
    [PH_KIND_FLOAT] = {{0, 0}, PH_KIND_FLOAT},
    [PH_KIND_DOUBLE] = {{0, 0}, PH_KIND_DOUBLE},
    [PH_KIND_REFERENCE] = {{0, INT32_MAX}, PH_KIND_REFERENCE},
};

static const ph_interval unbounded = {INT64_MIN, INT64_MAX};

static const range *range_in(ph_fact fact)
{
    return ph_fact_pointer(fact);
}

static ph_interval of_arg(const ph_solver *s, ph_value v, uint32_t index)
{
    return range_in(ph_arg_fact(s, v, index))->of;
}

static bool lies_in(ph_interval part, ph_interval all)
{
    return part.low >= all.low && part.high <= all.high;
}

static ph_interval met(ph_interval a, ph_interval b)
{
    return (ph_interval){PH_MAX(a.low, b.low), PH_MIN(a.high, b.high)};
}

static ph_interval hull(ph_interval a, ph_interval b)
{
    return (ph_interval){PH_MIN(a.low, b.low), PH_MAX(a.high, b.high)};
}

/* The fact of a result that is in `exact` before it wraps. */
static ph_fact fact_of(const ph_solver *s, ph_kind kind, ph_interval exact)
{
    if (exact.low > exact.high)
        return 0;
    if (!lies_in(exact, whole[kind].of) || lies_in(whole[kind].of, exact))
        return ph_pointer_fact(&whole[kind]);
    return ph_pointer_fact(ph_copy(s->arena, &(range){exact, kind}, sizeof(range)));
}

/* ---- Arithmetic, as if numbers never wrapped ---- */

static ph_interval sum(ph_interval a, ph_interval b)
{
    ph_interval c;
    return __builtin_add_overflow(a.low, b.low, &c.low) || __builtin_add_overflow(a.high, b.high, &c.high)
               ? unbounded
               : c;
}

static ph_interval difference(ph_interval a, ph_interval b)
{
    ph_interval c;
    return __builtin_sub_overflow(a.low, b.high, &c.low) || __builtin_sub_overflow(a.high, b.low, &c.high)
               ? unbounded
               : c;
}

static ph_interval scaled(ph_interval a, int64_t factor)
{
    int64_t x;
    int64_t y;
    if (__builtin_mul_overflow(a.low, factor, &x) || __builtin_mul_overflow(a.high, factor, &y))
        return unbounded;
    return (ph_interval){PH_MIN(x, y), PH_MAX(x, y)};
}

static ph_interval quotient(ph_interval a, ph_interval b)
{
    if (b.low < 0)
        return hull(a, scaled(a, -1));
    int64_t least = PH_MAX(b.low, 1);
    return (ph_interval){a.low / (a.low < 0 ? least : b.high), a.high / (a.high > 0 ? least : b.high)};
}

static ph_interval remainder_of(ph_interval a, ph_interval b)
{
    int64_t most = PH_MAX(b.low < 0 ? -(b.low + 1) : 0, b.high > 0 ? b.high - 1 : 0);
    return met(hull(a, (ph_interval){0, 0}), (ph_interval){-most, most});
}

static ph_interval conjunction(ph_interval a, ph_interval b)
{
    if (a.low < 0 && b.low < 0)
        return unbounded;
    return (ph_interval){0, PH_MIN(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
}

static ph_interval disjunction(ph_interval a, ph_interval b)
{
    if (a.low < 0 || b.low < 0)
        return unbounded;
    return (ph_interval){0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(a.high | b.high | 1)))};
}

static ph_interval shifted(ph_opcode op, ph_interval a, ph_interval by, int width)
{
    int count = (int)(by.low & (width - 1));
    if (op == PH_ISHL || op == PH_LSHL)
        return by.low == by.high && count < 63 ? scaled(a, (int64_t)1 << count) : unbounded;
    if (op == PH_ISHR || op == PH_LSHR || a.low >= 0)
        return by.low == by.high ? (ph_interval){a.low >> count, a.high >> count}
                                 : hull(a, (ph_interval){0, 0});
    return by.low == by.high && count ? (ph_interval){0, (int64_t)(UINT64_MAX >> (64 - width + count))}
                                      : unbounded;
}

ph_interval ph_interval_of_sort(ph_sort sort)
{
    switch (sort) {
    case PH_TYPE_BOOLEAN: return (ph_interval){0, 1};
    case PH_TYPE_BYTE: return (ph_interval){INT8_MIN, INT8_MAX};
    case PH_TYPE_CHAR: return (ph_interval){0, UINT16_MAX};
    case PH_TYPE_SHORT: return (ph_interval){INT16_MIN, INT16_MAX};
    default: return unbounded;
    }
}

static ph_interval converted(ph_interval a, ph_sort sort)
{
    return lies_in(a, ph_interval_of_sort(sort)) ? a : ph_interval_of_sort(sort);
}

static ph_interval of_arithmetic(ph_opcode op, ph_interval a, ph_interval b)
{
    switch (op) {
    case PH_IADD:
    case PH_LADD: return sum(a, b);
    case PH_ISUB:
    case PH_LSUB: return difference(a, b);
    case PH_IMUL:
    case PH_LMUL: return hull(scaled(a, b.low), scaled(a, b.high));
    case PH_IDIV:
    case PH_LDIV: return quotient(a, b);
    case PH_IREM:
    case PH_LREM: return remainder_of(a, b);
    case PH_INEG:
    case PH_LNEG: return scaled(a, -1);
    case PH_ISHL:
    case PH_ISHR:
    case PH_IUSHR: return shifted(op, a, b, 32);
    case PH_LSHL:
    case PH_LSHR:
    case PH_LUSHR: return shifted(op, a, b, 64);
    case PH_IAND:
    case PH_LAND: return conjunction(a, b);
    case PH_IOR:
    case PH_LOR:
    case PH_IXOR:
    case PH_LXOR: return disjunction(a, b);
    case PH_I2L:
    case PH_L2I: return a;
    case PH_I2B: return converted(a, PH_TYPE_BYTE);
    case PH_I2C: return converted(a, PH_TYPE_CHAR);
    case PH_I2S: return converted(a, PH_TYPE_SHORT);
    default: return op >= PH_LCMP ? (ph_interval){-1, 1} : unbounded;
    }
}

ph_interval ph_interval_of_result(ph_opcode op, ph_interval a, ph_interval b)
{
    if (b.low == b.high && ph_divides_by_zero(op, ph_long_number(b.low)))
        return (ph_interval){1, 0};
    ph_interval all = whole[ph_opcodes[op].result].of;
    ph_interval exact = of_arithmetic(op, a, b);
    return lies_in(exact, all) ? exact : all;
}

ph_interval ph_interval_where(ph_interval x, ph_rel rel, ph_interval y)
{
    rel &= PH_NE | PH_EQ;
    if (rel == PH_NE && y.low == y.high && (x.low == y.low || x.high == y.low))
        rel = x.low == y.low ? PH_GT : PH_LT;
    if (!rel || (rel == PH_LT && y.high == INT64_MIN) || (rel == PH_GT && y.low == INT64_MAX))
        return (ph_interval){1, 0};
    bool is_strict = !(rel & PH_EQ);
    return met(x, (ph_interval){rel & PH_LT ? INT64_MIN : y.low + is_strict,
                                rel & PH_GT ? INT64_MAX : y.high - is_strict});
}

/* ---- Instructions ---- */

static ph_interval of_operation(const ph_solver *s, ph_value v)
{
    ph_opcode op = ph_op(s->ir, v);
    ph_interval a = of_arg(s, v, 0);
    ph_interval b = of_arg(s, v, ph_arg_count(s->ir, v) - 1);
    if (a.low != a.high || b.low != b.high || !ph_is_integral(ph_kind_of(s->ir, ph_arg(s->ir, v, 0))) ||
        ph_divides_by_zero(op, ph_long_number(b.low)))
        return ph_interval_of_result(op, a, b);
    int64_t result = ph_compute(op, ph_long_number(a.low), ph_long_number(b.low)).integer;
    return (ph_interval){result, result};
}

static ph_interval of_call(const ph_solver *s, ph_value v)
{
    const ph_method_ref *callee = ph_callee(s->ir, v);
    if (ph_method_ref_is(callee, "java/lang/String", "length", "()I"))
        return whole[PH_KIND_REFERENCE].of;
    bool is_least = ph_method_ref_is(callee, "java/lang/Math", "min", NULL);
    if (ph_arg_count(s->ir, v) != 2 || !(is_least || ph_method_ref_is(callee, "java/lang/Math", "max", NULL)))
        return ph_interval_of_sort(callee->signature->result->sort);
    ph_interval a = of_arg(s, v, 0);
    ph_interval b = of_arg(s, v, 1);
    return is_least ? (ph_interval){hull(a, b).low, met(a, b).high}
                    : (ph_interval){met(a, b).low, hull(a, b).high};
}

/* The JVM narrows what is stored or returned, but a caller may pass any int for a byte. */
static ph_interval of_integer(const ph_solver *s, ph_value v)
{
    const ph_ir *ir = s->ir;
    switch (ph_op(ir, v)) {
    case PH_INT:
    case PH_LONG: return (ph_interval){ir->records[v].as.integer, ir->records[v].as.integer};
    case PH_INSTANCEOF: return ph_interval_of_sort(PH_TYPE_BOOLEAN);
    case PH_BALOAD: return ph_interval_of_sort(PH_TYPE_BYTE);
    case PH_CALOAD: return ph_interval_of_sort(PH_TYPE_CHAR);
    case PH_SALOAD: return ph_interval_of_sort(PH_TYPE_SHORT);
    case PH_ARRAYLENGTH: return of_arg(s, v, 0);
    default:
        if (ph_is_arithmetic(ph_op(ir, v)))
            return of_operation(s, v);
        if (ph_accessed_field(ir, v))
            return ph_interval_of_sort(ph_accessed_field(ir, v)->type->sort);
        return ph_callee(ir, v) ? of_call(s, v) : unbounded;
    }
}

static ph_fact eval(const ph_solver *s, ph_value v)
{
    ph_kind kind = ph_kind_of(s->ir, v);
    if (ph_has(s->ir, v, PH_INDEXES) &&
        (of_arg(s, v, 1).high < 0 || PH_MAX(of_arg(s, v, 1).low, 0) >= of_arg(s, v, 0).high))
        return 0;
    if (ph_is_integral(kind))
        return fact_of(s, kind, of_integer(s, v));
    if (ph_op(s->ir, v) == PH_NEWARRAY)
        return fact_of(s, kind, met(of_arg(s, v, 0), whole[kind].of));
    return ph_op(s->ir, v) == PH_CHECKCAST ? ph_arg_fact(s, v, 0) : ph_pointer_fact(&whole[kind]);
}

/* ---- The lattice ---- */

static ph_fact of_constant(const ph_solver *s, ph_constant constant)
{
    return constant.op == PH_INT
               ? fact_of(s, PH_KIND_INT, (ph_interval){constant.as.integer, constant.as.integer})
               : 0;
}

static ph_fact assume(const ph_solver *s, ph_fact fact, ph_rel rel, ph_fact bound)
{
    const range *x = range_in(fact);
    if (!ph_is_integral(x->kind))
        return fact;
    ph_interval rest = ph_interval_where(x->of, rel, range_in(bound)->of);
    return lies_in(x->of, rest) ? fact : fact_of(s, x->kind, rest);
}

static ph_fact join(const ph_solver *s, ph_fact a, ph_fact b)
{
    return lies_in(range_in(b)->of, range_in(a)->of)
               ? a
               : fact_of(s, range_in(a)->kind, hull(range_in(a)->of, range_in(b)->of));
}

static bool equals(const ph_solver *s, ph_fact a, ph_fact b)
{
    return range_in(a)->of.low == range_in(b)->of.low && range_in(a)->of.high == range_in(b)->of.high;
}

/* Stopping one short of the end keeps a counter that is tested after its step from wrapping. */
static ph_fact widen(const ph_solver *s, ph_fact before, ph_fact after)
{
    ph_kind kind = range_in(after)->kind;
    ph_interval all = whole[kind].of;
    ph_interval x = range_in(after)->of;
    if (x.low < range_in(before)->of.low)
        x.low = x.low >= 0 ? 0 : PH_MIN(x.low, all.low + 1);
    if (x.high > range_in(before)->of.high)
        x.high = PH_MAX(x.high, all.high - 1);
    return fact_of(s, kind, x);
}

static ph_fact narrow(const ph_solver *s, ph_fact before, ph_fact after)
{
    return fact_of(s, range_in(after)->kind, met(range_in(before)->of, range_in(after)->of));
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_solve(cx, &(ph_domain){.eval = eval,
                                     .join = join,
                                     .assume = assume,
                                     .of_constant = of_constant,
                                     .equals = equals,
                                     .widen = widen,
                                     .narrow = narrow});
}

const ph_solver *ph_need_intervals(ph_context *cx)
{
    static const ph_pass pass = {"intervals", .compute = compute};
    return ph_need(cx, &pass);
}

ph_interval ph_interval_of(const ph_solver *intervals, ph_value v)
{
    return ph_fact_of(intervals, v) ? range_in(ph_fact_of(intervals, v))->of : (ph_interval){1, 0};
}
