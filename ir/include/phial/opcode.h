/* Opcodes and what is known of each, from ops.def; and relations between values. */
#ifndef PHIAL_OPCODE_H
#define PHIAL_OPCODE_H

#include <phial/type.h>

PH_BEGIN_API

typedef enum ph_opcode {
#define PH_OPCODE(opcode, name, result, first, second, third, detail, flags) opcode,
#include <phial/ops.def>
#undef PH_OPCODE
    PH_OPCODE_COUNT
} ph_opcode;

/* ops.def begins with the parameters and constants. */
#define PH_LAST_WITHOUT_BLOCK PH_DYNAMIC

typedef enum ph_flags {
    PH_IS_PARAMETER = 1 << 0, /* `this` too */
    PH_IS_CONSTANT = 1 << 1,
    PH_IS_TERMINATOR = 1 << 2,
    PH_IS_CALL = 1 << 3,
    PH_PURE = 1 << 4, /* the operands alone decide the result, and the only effect is what it may throw */
    PH_NEVER_NULL = 1 << 5,
    PH_ALLOCATES = 1 << 6,
    PH_READS = 1 << 7,         /* the heap */
    PH_WRITES = 1 << 8,        /* the heap, or a monitor */
    PH_INITIALIZES = 1 << 9,   /* a class, which can run any code */
    PH_DEREFERENCES = 1 << 10, /* its first operand */
    PH_INDEXES = 1 << 11,      /* the array in its first operand by its second */

    PH_THROWS_NULL_POINTER = 1 << 16,
    PH_THROWS_OUT_OF_BOUNDS = 1 << 17,
    PH_THROWS_ARITHMETIC = 1 << 18,
    PH_THROWS_CLASS_CAST = 1 << 19,
    PH_THROWS_ARRAY_STORE = 1 << 20,
    PH_THROWS_NEGATIVE_SIZE = 1 << 21,
    PH_THROWS_ILLEGAL_MONITOR = 1 << 22,
    PH_THROWS_ERROR = 1 << 23, /* any Error: from linking, class initialisation or allocation */
    PH_THROWS_OTHER = 1 << 24, /* any Throwable at all */
    PH_THROWS = 0x1FF << 16,
} ph_flags;

/* Which member of ph_detail an opcode uses. */
typedef enum ph_detail_kind {
    PH_DETAIL_NOTHING,
    PH_DETAIL_NUMBER,
    PH_DETAIL_STRING,
    PH_DETAIL_TYPE,
    PH_DETAIL_SIGNATURE,
    PH_DETAIL_HANDLE,
    PH_DETAIL_DYNAMIC,
    PH_DETAIL_LAYOUT,
    PH_DETAIL_FIELD,
    PH_DETAIL_METHOD,
    PH_DETAIL_RELATION,
    PH_DETAIL_SLOT,
    PH_DETAIL_EDGE,
} ph_detail_kind;

/* Stands for a kind that the instruction decides, and for an operand count that it decides. */
enum { PH_VARIES = 0xFF };

typedef struct ph_opcode_info {
    const char *name;
    uint32_t flags;        /* ph_flags */
    uint8_t detail;        /* a ph_detail_kind */
    uint8_t result;        /* a ph_kind, or PH_VARIES */
    uint8_t operand_count; /* or PH_VARIES */
    uint8_t operands[3];   /* each a ph_kind, or PH_VARIES */
} ph_opcode_info;

extern const ph_opcode_info ph_opcodes[PH_OPCODE_COUNT];

/* Those of the PH_THROWS flags that a handler for this type may catch, as far as the type's name tells: all
 * but PH_THROWS_ERROR, for which the hierarchy is needed. NULL is the type of a handler that catches
 * everything. */
uint32_t ph_caught_by_name(const ph_type *catch_type);

/* Those of them that cannot get past the handler. */
uint32_t ph_surely_caught(const ph_type *catch_type);

/* The internal name of the class that the lowest of these PH_THROWS flags stands for; NULL if there is none.
 */
const char *ph_thrown_class_name(uint32_t flags);

/* How a value stands to a bound. An ordering is the set of outcomes that comparing them may have. References
 * have only PH_EQ and PH_NE, which are identity. Floats that are PH_EQ may still differ in the sign of zero.
 */
typedef unsigned ph_rel;
enum {
    PH_LT = 1,
    PH_EQ = 2,
    PH_GT = 4,
    PH_UNORDERED = 8, /* one of them is NaN */
    PH_LE = PH_LT | PH_EQ,
    PH_NE = PH_LT | PH_GT,
    PH_GE = PH_GT | PH_EQ,

    /* The opcode PH_INSTANCEOF is the next relation. Its bound is a class constant. */
    PH_NOT_INSTANCEOF = 2 << 4, /* null is an instance of nothing */
    PH_EQUALS =
        3 << 4, /* a call to `equals` on the two, in either order, gave true; the pi's cause is the call */
    PH_NOT_EQUALS = 4 << 4,
    PH_NO_CASE = 5 << 4, /* none of the keys of the switch that is the pi's cause; there is no bound */
};

static inline bool ph_is_ordering(ph_rel rel)
{
    return rel < PH_INSTANCEOF;
}

/* What holds of `b` and `a` when `a rel b` holds, for an ordering or an `equals` relation. */
static inline ph_rel ph_rel_swapped(ph_rel rel)
{
    return (rel & ~(ph_rel)PH_NE) | (rel & PH_LT ? PH_GT : 0) | (rel & PH_GT ? PH_LT : 0);
}

/* The ordering that holds of two integers or references when `rel` does not. */
static inline ph_rel ph_rel_negated(ph_rel rel)
{
    return rel ^ (PH_NE | PH_EQ);
}

/* "<=", "instanceof" and so on. An ordering that admits NaN ends in "?". */
const char *ph_rel_name(ph_rel rel);

PH_END_API
#endif
