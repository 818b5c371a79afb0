/* The SSA form of one method. It is immutable: facts about it live in arrays indexed by value, block or edge.
 *
 * Record i defines value i, and an instruction goes by the number of its value even if that is void.
 * Parameters come first, then constants, then the blocks in reverse postorder. A block is its phis, its
 * instructions, and then the pis and catches that belong to its outgoing edges. Block 0 is the entry and the
 * last block is the exit; both are empty.
 *
 * An instruction that a handler of this method may catch from is the last of its block, and the block's edges
 * to handlers are its own. Every other exception leaves by the block's one exceptional edge to the exit.
 * docs/ir.md tells the rest.
 */
#ifndef PHIAL_IR_H
#define PHIAL_IR_H

#include <phial/constant.h>

PH_BEGIN_API

typedef uint32_t ph_value; /* from 1; 0 is none */
typedef uint32_t ph_block;
typedef uint32_t ph_edge;

#define PH_ENTRY 0U
#define PH_NO_BLOCK UINT32_MAX
#define PH_NO_EDGE 0xFFFFFFU

typedef struct ph_record {
    uint8_t op;   /* a ph_opcode */
    uint8_t kind; /* a ph_kind */
    uint16_t bci;
    uint32_t first_operand; /* they end where the next record's begin */
    ph_detail as;
} ph_record;

/* A block's outgoing edges stand in this order, with handlers in the order in which the JVM tries them and
 * the edge to the exit last. */
typedef enum ph_edge_kind {
    PH_EDGE_FALL, /* also a goto, and a return's edge to the exit */
    PH_EDGE_TAKEN,
    PH_EDGE_NOT_TAKEN,
    PH_EDGE_CASE, /* by ascending key */
    PH_EDGE_DEFAULT,
    PH_EDGE_EXCEPTION,
} ph_edge_kind;

typedef union ph_edge_label {
    const ph_type *catch_type; /* of an exceptional edge; NULL catches everything */
    int32_t key;               /* of a case */
} ph_edge_label;

typedef struct ph_edge_record {
    ph_block from, to;
    uint32_t kind : 3;      /* a ph_edge_kind */
    uint32_t position : 29; /* among the edges into `to`, and so among the operands of its phis */
} ph_edge_record;

/* Each range ends where the next one, or the next block's, begins. */
typedef struct ph_block_record {
    ph_value first_phi, first_instruction, first_edge_value;
    ph_edge first_out;
    uint32_t first_in; /* an index into in_edges */
    uint32_t bci;
} ph_block_record;

/* A row of LineNumberTable. Inlined code has the line of its call, if the class has a source map. */
typedef struct ph_line {
    uint16_t bci, line;
} ph_line;

/* A row of LocalVariableTable: a hint, which may be wrong. */
typedef struct ph_variable {
    const char *name; /* not terminated */
    uint16_t name_length, slot;
    uint16_t start, end;
} ph_variable;

/* From just before the value `before` in `block`, or from the block's start if that is 0, local `slot` holds
 * `value`, or nothing if that is 0. A variable that the value is assigned to is in scope at `bci`, or ends
 * there. */
typedef struct ph_binding {
    ph_value value, before;
    ph_block block;
    uint16_t slot, bci;
} ph_binding;

/* What leads back to the source; phial/source.h reads it. */
typedef struct ph_source_map {
    const ph_line *lines; /* by ascending bci */
    const ph_variable *variables;
    const ph_binding *bindings; /* in the order of the records; the parameters need none */
    uint32_t line_count, variable_count, binding_count;
} ph_source_map;

/* What a calling context says of a parameter: that it is null or of this type, if `type` is set. */
typedef struct ph_assumed_type {
    const ph_type *type;
    bool is_exact;
} ph_assumed_type;

/* A row of the exception table, without its handler. It covers the indices from `start` to before `end`. */
typedef struct ph_try_range {
    uint32_t start, end;
    const ph_type *catch_type; /* NULL catches everything */
} ph_try_range;

/* How a derived IR maps to the one from which it was made. See phial/rewriter.h. */
typedef struct ph_origin {
    const struct ph_ir *ir;
    const ph_value *values; /* by derived value: the one that it copies, or 0 if it is new */
    const ph_block *blocks; /* by derived block */
    const ph_edge *edges;   /* by derived edge; PH_NO_EDGE if it is new */
    const ph_value
        *derived; /* by original value: what stands for it, in one of its clones; 0 if it is gone */
    const ph_assumed_type *parameters; /* from 0, for v1; NULL if nothing is assumed */
    const ph_method *const *methods;   /* by derived value, for ph_method_of; NULL if all are the IR's own */
    /* By derived value, for the rewriter: the PH_THROWS flags that a `try` around it may catch by a handler
     * to which it has no edge. NULL if all would be 0. */
    const uint32_t *unrouted;
} ph_origin;

/* `records` and `blocks` each have one more element, which only ends the ranges of the last. */
typedef struct ph_ir {
    const ph_method *method;
    const ph_record *records;
    const ph_value *operands;
    const ph_block_record *blocks;
    const ph_edge_record *edges;
    const ph_edge_label *labels; /* by edge; NULL if all would be blank, as in most methods */
    const ph_edge *in_edges;
    uint32_t value_count; /* with the unused value 0, so it is the size for an array indexed by value */
    uint32_t block_count, edge_count;
    ph_value first_constant;
    ph_source_map source;
    const ph_origin *origin;   /* NULL unless it is derived */
    const ph_try_range *tries; /* also those that no edge shows; a derived IR has none */
    uint32_t try_count;
    bool has_all_handlers; /* see ph_build_ir_with_all_handlers */
} ph_ir;

/* ---- Loops ---- */

#define PH_EACH_BETWEEN(i, first, end) for (uint32_t i = (first), i##_end = (end); (i) < i##_end; (i)++)

/* Every value: parameters, constants and instructions. */
#define ph_each_value(v, ir) PH_EACH_BETWEEN(v, 1, (ir)->value_count)
/* The symbol table. */
#define ph_each_constant(v, ir) PH_EACH_BETWEEN(v, (ir)->first_constant, (ir)->blocks[0].first_phi)
/* Every value that has a definition, with phis, pis and catches, in reverse postorder. */
#define ph_each_instruction(v, ir) PH_EACH_BETWEEN(v, (ir)->blocks[0].first_phi, (ir)->value_count)

#define ph_each_block(b, ir) PH_EACH_BETWEEN(b, 0, (ir)->block_count)
#define ph_each_phi(v, ir, b) PH_EACH_BETWEEN(v, (ir)->blocks[b].first_phi, (ir)->blocks[b].first_instruction)
/* What runs in a block after its phis. */
#define ph_each_in_block(v, ir, b)                                                                           \
    PH_EACH_BETWEEN(v, (ir)->blocks[b].first_instruction, (ir)->blocks[b].first_edge_value)

#define ph_each_edge(e, ir) PH_EACH_BETWEEN(e, 0, (ir)->edge_count)
#define ph_each_out_edge(e, ir, b)                                                                           \
    PH_EACH_BETWEEN(e, (ir)->blocks[b].first_out, (ir)->blocks[(b) + 1].first_out)
/* In the order of the phis' operands. */
#define ph_each_in_edge(e, ir, b)                                                                            \
    for (ph_edge e##_at = (ir)->blocks[b].first_in, e##_end = (ir)->blocks[(b) + 1].first_in, e = 0;         \
         e##_at < e##_end && ((e) = (ir)->in_edges[e##_at], 1); e##_at++)
/* The catch and the pis that are defined as control passes along an edge. */
#define ph_each_on_edge(v, ir, e) PH_EACH_BETWEEN(v, ph_first_on_edge(ir, e), ph_edge_values_end(ir, e))

/* ---- Values ---- */

static inline ph_opcode ph_op(const ph_ir *ir, ph_value v)
{
    return (ph_opcode)ir->records[v].op;
}

static inline ph_kind ph_kind_of(const ph_ir *ir, ph_value v)
{
    return (ph_kind)ir->records[v].kind;
}

/* Whether the value's opcode has any of these ph_flags. */
static inline bool ph_has(const ph_ir *ir, ph_value v, uint32_t flags)
{
    return ph_opcodes[ir->records[v].op].flags & flags;
}

/* The record that defines a value; NULL for a parameter or a constant. */
static inline const ph_record *ph_definition(const ph_ir *ir, ph_value v)
{
    return ph_has(ir, v, PH_IS_PARAMETER | PH_IS_CONSTANT) ? NULL : &ir->records[v];
}

/* The block of a definition, which for a value on an edge is the edge's source; or PH_NO_BLOCK. */
static inline ph_block ph_block_of(const ph_ir *ir, ph_value v)
{
    /* A search is quick, and a table would make the IR a tenth larger. */
    ph_block b = PH_ENTRY;
    for (uint32_t left = ir->block_count; left > 1; left -= left / 2)
        b += ir->blocks[b + left / 2].first_phi <= v ? left / 2 : 0;
    return v < ir->blocks[PH_ENTRY].first_phi ? PH_NO_BLOCK : b;
}

/* The index of the bytecode that an instruction came from. A phi has its block's, and a catch its thrower's.
 */
static inline uint32_t ph_bci(const ph_ir *ir, ph_value v)
{
    return ir->records[v].bci;
}

/* The method whose code an instruction is, and so whose access rights it has. Only inlining makes that
 * another than the IR's own. */
static inline const ph_method *ph_method_of(const ph_ir *ir, ph_value v)
{
    return ir->origin && ir->origin->methods && ir->origin->methods[v] ? ir->origin->methods[v] : ir->method;
}

/* Whether some derivation added the instruction, so that no bytecode of this method is its origin. */
static inline bool ph_is_inserted(const ph_ir *ir, ph_value v)
{
    for (; v && ir->origin; ir = ir->origin->ir)
        v = ir->origin->values[v];
    return !v;
}

/* With `this`. They are the values from 1 on. */
static inline uint32_t ph_parameter_count(const ph_ir *ir)
{
    return ir->first_constant - 1;
}

static inline uint32_t ph_arg_count(const ph_ir *ir, ph_value v)
{
    return ir->records[v + 1].first_operand - ir->records[v].first_operand;
}

static inline const ph_value *ph_args(const ph_ir *ir, ph_value v)
{
    return ir->operands + ir->records[v].first_operand;
}

/* Operands stand in the order in which the bytecode pushed them. Past the last, this gives 0. */
static inline ph_value ph_arg(const ph_ir *ir, ph_value v, uint32_t index)
{
    return index < ph_arg_count(ir, v) ? ph_args(ir, v)[index] : 0;
}

/* The reference that must not be null for the instruction to complete, or 0. */
static inline ph_value ph_dereferenced(const ph_ir *ir, ph_value v)
{
    return ph_has(ir, v, PH_DEREFERENCES) ? ph_arg(ir, v, 0) : 0;
}

/* These give what the value names, or NULL if it names no such thing. A newarray's type is that of the array.
 */
static inline const ph_method_ref *ph_callee(const ph_ir *ir, ph_value v)
{
    return ph_opcodes[ph_op(ir, v)].detail == PH_DETAIL_METHOD ? ir->records[v].as.method : NULL;
}

static inline const ph_field_ref *ph_accessed_field(const ph_ir *ir, ph_value v)
{
    return ph_opcodes[ph_op(ir, v)].detail == PH_DETAIL_FIELD ? ir->records[v].as.field : NULL;
}

static inline const ph_layout *ph_layout_of(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_NEWVALUE ? ir->records[v].as.layout : NULL;
}

static inline const ph_type *ph_named_type(const ph_ir *ir, ph_value v)
{
    if (ph_op(ir, v) == PH_NEWVALUE)
        return ir->records[v].as.layout->type;
    return ph_opcodes[ph_op(ir, v)].detail == PH_DETAIL_TYPE ? ir->records[v].as.type : NULL;
}

static inline const ph_dynamic *ph_call_site(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_INVOKEDYNAMIC ? ir->records[v].as.dynamic : NULL;
}

/* ---- Pis and catches ---- */

/* Of a pi, or of an `if`, which is taken when the relation holds between its two operands. 0 for other
 * values. */
static inline ph_rel ph_relation(const ph_ir *ir, ph_value v)
{
    const ph_record *record = &ir->records[v];
    if (record->op == PH_IF)
        return record->as.relation;
    return record->op == PH_PI ? (ph_rel)record->as.on_edge.relation : 0;
}

/* A pi says `ph_arg(ir, pi, 0) relation bound`. Under PH_NO_CASE the bound is 0. */
static inline ph_value ph_bound(const ph_ir *ir, ph_value pi)
{
    return ph_arg(ir, pi, 1);
}

/* The instruction that proved a pi's predicate, or that threw a catch's exception. 0 for other values. */
static inline ph_value ph_cause(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CATCH ? ir->records[v].as.on_edge.cause : 0;
}

/* The edge of a catch or a pi. PH_NO_EDGE for other values, and for a pi that follows its cause within a
 * block. */
static inline ph_edge ph_edge_of(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CATCH ? ir->records[v].as.on_edge.edge : PH_NO_EDGE;
}

/* The value that `v` renames through any number of pis; otherwise `v`. */
static inline ph_value ph_without_pis(const ph_ir *ir, ph_value v)
{
    while (ph_op(ir, v) == PH_PI)
        v = ph_arg(ir, v, 0);
    return v;
}

/* ---- The symbol table. These look through pis. ---- */

/* The constant that `v` is; its `op` is PH_NONE if it is none. */
static inline ph_constant ph_constant_of(const ph_ir *ir, ph_value v)
{
    v = ph_without_pis(ir, v);
    ph_constant constant = {ph_has(ir, v, PH_IS_CONSTANT) ? ph_op(ir, v) : PH_NONE, ir->records[v].as};
    return constant;
}

static inline bool ph_is_constant(const ph_ir *ir, ph_value v)
{
    return ph_constant_of(ir, v).op != PH_NONE;
}

/* Whether `v` is an int or long constant; if so, gives it. */
static inline bool ph_as_integer(const ph_ir *ir, ph_value v, int64_t *number)
{
    ph_constant constant = ph_constant_of(ir, v);
    *number = constant.as.integer;
    return constant.op == PH_INT || constant.op == PH_LONG;
}

/* The text of a string constant, or NULL. */
static inline const ph_string *ph_as_string(const ph_ir *ir, ph_value v)
{
    ph_constant constant = ph_constant_of(ir, v);
    return constant.op == PH_STRING ? constant.as.string : NULL;
}

/* ---- Blocks and edges ---- */

static inline ph_block ph_exit(const ph_ir *ir)
{
    return ir->block_count - 1;
}

/* The last instruction of a block, or 0 if it has none. */
static inline ph_value ph_last_instruction(const ph_ir *ir, ph_block b)
{
    const ph_block_record *block = &ir->blocks[b];
    return block->first_instruction < block->first_edge_value ? block->first_edge_value - 1 : 0;
}

static inline uint32_t ph_out_count(const ph_ir *ir, ph_block b)
{
    return ir->blocks[b + 1].first_out - ir->blocks[b].first_out;
}

static inline uint32_t ph_in_count(const ph_ir *ir, ph_block b)
{
    return ir->blocks[b + 1].first_in - ir->blocks[b].first_in;
}

/* The edge to which operand `position` of the block's phis belongs. Past the last, PH_NO_EDGE. */
static inline ph_edge ph_in_edge(const ph_ir *ir, ph_block b, uint32_t position)
{
    return position < ph_in_count(ir, b) ? ir->in_edges[ir->blocks[b].first_in + position] : PH_NO_EDGE;
}

/* What a phi is when control comes by this edge. 0 unless it is a phi of the block that the edge enters. */
static inline ph_value ph_phi_arg(const ph_ir *ir, ph_value phi, ph_edge e)
{
    if (e >= ir->edge_count)
        return 0;
    const ph_block_record *to = &ir->blocks[ir->edges[e].to];
    return to->first_phi <= phi && phi < to->first_instruction ? ph_arg(ir, phi, ir->edges[e].position) : 0;
}

static inline ph_edge_label ph_label_of(const ph_ir *ir, ph_edge e)
{
    ph_edge_label blank = {0};
    return ir->labels ? ir->labels[e] : blank;
}

/* Of an exceptional edge; NULL if it catches everything, and for other edges. */
static inline const ph_type *ph_catch_type(const ph_ir *ir, ph_edge e)
{
    return e < ir->edge_count && ir->edges[e].kind == PH_EDGE_EXCEPTION ? ph_label_of(ir, e).catch_type
                                                                        : NULL;
}

/* Of the edge of a case; 0 for other edges. */
static inline int32_t ph_case_key(const ph_ir *ir, ph_edge e)
{
    return e < ir->edge_count && ir->edges[e].kind == PH_EDGE_CASE ? ph_label_of(ir, e).key : 0;
}

static inline bool ph_is_exceptional(const ph_ir *ir, ph_edge e)
{
    return ir->edges[e].kind == PH_EDGE_EXCEPTION;
}

/* The block's exceptional edge to the exit, or PH_NO_EDGE. */
static inline ph_edge ph_way_out(const ph_ir *ir, ph_block b)
{
    ph_edge last = ir->blocks[b + 1].first_out - 1;
    return ph_out_count(ir, b) && ph_is_exceptional(ir, last) && ir->edges[last].to == ph_exit(ir)
               ? last
               : PH_NO_EDGE;
}

/* Whether the block has an edge to a handler. */
static inline bool ph_has_handlers(const ph_ir *ir, ph_block b)
{
    for (ph_edge e = ir->blocks[b + 1].first_out; e > ir->blocks[b].first_out && ph_is_exceptional(ir, e - 1);
         e--)
        if (ir->edges[e - 1].to != ph_exit(ir))
            return true;
    return false;
}

/* Where the values of the block's outgoing edges from `e` on begin. Most blocks have none, so a search takes
 * no time, and saves a word for each edge. */
static inline ph_value ph_seek_edge_values(const ph_ir *ir, ph_block b, ph_edge e)
{
    ph_value low = ir->blocks[b].first_edge_value;
    for (ph_value high = ir->blocks[b + 1].first_phi; low < high;) {
        ph_value middle = low + (high - low) / 2;
        if (ir->records[middle].as.on_edge.edge < e)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The start and the end of the range that ph_each_on_edge visits. */
static inline ph_value ph_first_on_edge(const ph_ir *ir, ph_edge e)
{
    return ph_seek_edge_values(ir, ir->edges[e].from, e);
}

static inline ph_value ph_edge_values_end(const ph_ir *ir, ph_edge e)
{
    return ph_seek_edge_values(ir, ir->edges[e].from, e + 1);
}

/* The exception that passes along an edge into a handler; 0 for any other edge. An instruction's exception
 * values are those of its block's outgoing edges, if it is the block's last. */
static inline ph_value ph_exception_on(const ph_ir *ir, ph_edge e)
{
    return ph_is_exceptional(ir, e) && ir->edges[e].to != ph_exit(ir) ? ph_first_on_edge(ir, e) : 0;
}

/* The block's first outgoing edge of this kind, such as its taken or not-taken edge; or PH_NO_EDGE. */
ph_edge ph_out_edge(const ph_ir *ir, ph_block b, ph_edge_kind kind);

/* The edge that the switch which ends the block takes for this key: a case, or the default. PH_NO_EDGE if no
 * switch ends it. */
ph_edge ph_switch_edge(const ph_ir *ir, ph_block b, int32_t key);

/* The first edge from one block to another, or PH_NO_EDGE. Its `position` tells which predecessor `from` is.
 */
ph_edge ph_edge_between(const ph_ir *ir, ph_block from, ph_block to);

/* The catch values that hold what this instruction throws, in the order in which its handlers are tried. The
 * first is the result for `after` = 0, and 0 follows the last. */
ph_value ph_next_exception(const ph_ir *ir, ph_value thrower, ph_value after);

PH_END_API
#endif
