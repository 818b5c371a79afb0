/* What each arithmetic operation means (JVMS 2.8 and 6.5). Everything that folds or evaluates calls this.
 *
 * A number is a ph_detail, as in the symbol table: an int is sign-extended in `integer`, and a float's other
 * bits are 0. The functions are inline so that a caller who knows the opcode pays for that one case.
 */
#ifndef PHIAL_ARITHMETIC_H
#define PHIAL_ARITHMETIC_H

#include <math.h>
#include <phial/constant.h>

PH_BEGIN_API

static inline ph_detail ph_long_number(int64_t number)
{
    ph_detail detail = {(uint64_t)number};
    return detail;
}

/* Keeps the low 32 bits. */
static inline ph_detail ph_int_number(uint64_t bits)
{
    return ph_long_number((int32_t)(uint32_t)bits);
}

static inline ph_detail ph_float_number(float number)
{
    ph_detail detail = {0};
    detail.single = number;
    return detail;
}

static inline ph_detail ph_double_number(double number)
{
    ph_detail detail;
    detail.real = number;
    return detail;
}

/* The opcode of the constants of a primitive kind. */
static inline ph_opcode ph_number_opcode(ph_kind kind)
{
    return (ph_opcode)(PH_INT + (kind - PH_KIND_INT));
}

/* Whether ph_compute knows this opcode: the operations on numbers alone. */
static inline bool ph_is_arithmetic(ph_opcode op)
{
    return op >= PH_IADD && op <= PH_DCMPG;
}

/* The one outcome of comparing two integers, or two reals. */
static inline ph_rel ph_compare_integers(int64_t a, int64_t b)
{
    return a < b ? PH_LT : a > b ? PH_GT : PH_EQ;
}

static inline ph_rel ph_compare_reals(double a, double b)
{
    return a < b ? PH_LT : a > b ? PH_GT : a == b ? PH_EQ : PH_UNORDERED;
}

/* What lcmp, fcmp* and dcmp* give for an outcome. */
static inline ph_detail ph_three_way(ph_rel outcome, int unordered)
{
    return ph_long_number(outcome == PH_LT ? -1 : outcome == PH_GT ? 1 : outcome == PH_EQ ? 0 : unordered);
}

/* Java's conversion of a real to an integer of at most `most`: towards zero, saturating, and 0 for NaN. */
static inline ph_detail ph_truncated(double number, int64_t most)
{
    return ph_long_number(isnan(number)                   ? 0
                          : number >= (double)most        ? most
                          : number <= (double)(-most - 1) ? -most - 1
                                                          : (int64_t)number);
}

/* An int as it is once returned as, or stored in a field or array of, this sort. Other sorts change nothing.
 */
static inline ph_detail ph_narrowed(ph_sort sort, ph_detail number)
{
    switch (sort) {
    case PH_TYPE_BOOLEAN: return ph_long_number(number.integer & 1);
    case PH_TYPE_BYTE: return ph_long_number((int8_t)number.integer);
    case PH_TYPE_CHAR: return ph_long_number((uint16_t)number.integer);
    case PH_TYPE_SHORT: return ph_long_number((int16_t)number.integer);
    default: return number;
    }
}

/* Whether the operation throws ArithmeticException for this second operand. */
static inline bool ph_divides_by_zero(ph_opcode op, ph_detail b)
{
    return (op == PH_IDIV || op == PH_IREM || op == PH_LDIV || op == PH_LREM) && b.integer == 0;
}

/* The result of an arithmetic opcode that does not divide by zero. One with a single operand ignores `b`.
 * Which NaN results is left open by the JVM. */
__attribute__((always_inline)) static inline ph_detail ph_compute(ph_opcode op, ph_detail a, ph_detail b)
{
    switch (op) {
    case PH_IADD: return ph_int_number(a.bits + b.bits);
    case PH_LADD: return ph_long_number((int64_t)(a.bits + b.bits));
    case PH_FADD: return ph_float_number(a.single + b.single);
    case PH_DADD: return ph_double_number(a.real + b.real);
    case PH_ISUB: return ph_int_number(a.bits - b.bits);
    case PH_LSUB: return ph_long_number((int64_t)(a.bits - b.bits));
    case PH_FSUB: return ph_float_number(a.single - b.single);
    case PH_DSUB: return ph_double_number(a.real - b.real);
    case PH_IMUL: return ph_int_number(a.bits * b.bits);
    case PH_LMUL: return ph_long_number((int64_t)(a.bits * b.bits));
    case PH_FMUL: return ph_float_number(a.single * b.single);
    case PH_DMUL: return ph_double_number(a.real * b.real);
    case PH_IDIV: return ph_int_number((uint64_t)(a.integer / b.integer));
    case PH_LDIV: return ph_long_number(b.integer == -1 ? (int64_t)(0 - a.bits) : a.integer / b.integer);
    case PH_FDIV: return ph_float_number(a.single / b.single);
    case PH_DDIV: return ph_double_number(a.real / b.real);
    case PH_IREM:
    case PH_LREM: return ph_long_number(b.integer == -1 ? 0 : a.integer % b.integer);
    case PH_FREM: return ph_float_number(fmodf(a.single, b.single));
    case PH_DREM: return ph_double_number(fmod(a.real, b.real));
    case PH_INEG: return ph_int_number(0 - a.bits);
    case PH_LNEG: return ph_long_number((int64_t)(0 - a.bits));
    case PH_FNEG: return ph_float_number(-a.single);
    case PH_DNEG: return ph_double_number(-a.real);
    case PH_ISHL: return ph_int_number(a.bits << (b.bits & 31));
    case PH_LSHL: return ph_long_number((int64_t)(a.bits << (b.bits & 63)));
    case PH_ISHR: return ph_long_number(a.integer >> (b.bits & 31));
    case PH_LSHR: return ph_long_number(a.integer >> (b.bits & 63));
    case PH_IUSHR: return ph_int_number((uint32_t)a.bits >> (b.bits & 31));
    case PH_LUSHR: return ph_long_number((int64_t)(a.bits >> (b.bits & 63)));
    case PH_IAND:
    case PH_LAND: return ph_long_number(a.integer & b.integer);
    case PH_IOR:
    case PH_LOR: return ph_long_number(a.integer | b.integer);
    case PH_IXOR:
    case PH_LXOR: return ph_long_number(a.integer ^ b.integer);
    case PH_I2F:
    case PH_L2F: return ph_float_number((float)a.integer);
    case PH_I2D:
    case PH_L2D: return ph_double_number((double)a.integer);
    case PH_L2I: return ph_int_number(a.bits);
    case PH_F2I: return ph_truncated(a.single, INT32_MAX);
    case PH_F2L: return ph_truncated(a.single, INT64_MAX);
    case PH_F2D: return ph_double_number(a.single);
    case PH_D2I: return ph_truncated(a.real, INT32_MAX);
    case PH_D2L: return ph_truncated(a.real, INT64_MAX);
    case PH_D2F: return ph_float_number((float)a.real);
    case PH_I2B: return ph_narrowed(PH_TYPE_BYTE, a);
    case PH_I2C: return ph_narrowed(PH_TYPE_CHAR, a);
    case PH_I2S: return ph_narrowed(PH_TYPE_SHORT, a);
    case PH_LCMP: return ph_three_way(ph_compare_integers(a.integer, b.integer), 0);
    case PH_FCMPL:
    case PH_FCMPG: return ph_three_way(ph_compare_reals(a.single, b.single), op == PH_FCMPG ? 1 : -1);
    case PH_DCMPL:
    case PH_DCMPG: return ph_three_way(ph_compare_reals(a.real, b.real), op == PH_DCMPG ? 1 : -1);
    case PH_I2L:
    default: return a;
    }
}

PH_END_API
#endif
