/* From the IR of one method to its Code attribute. In the order in which they run:
 *
 *     operands.c        looks through pis, counts uses, and finds the values that arrive on the stack
 *     monitors.c        pairs each monitorexit with its monitorenter
 *     stack.c           keeps values on the operand stack, and places the loads of all others
 *     liveness.c        finds where those others are live
 *     locals.c          gives them slots, and one slot to a phi and its operands where it can
 *     initialization.c  follows objects from `new` to their constructor
 *     types.c           gives each reference the type that the JVM's verifier is to see
 *     legality.c        refuses what a pass made and the JVM would reject
 *     blocks.c          writes the blocks and edges, with instructions.c for what is in them
 *     handlers.c, frames.c, debug.c, annotations.c  write the tables
 *
 * Instructions stay in their order, and blocks in reverse postorder. An extended block is a block together
 * with those after it that control enters only by falling in. No stack map frame stands within one.
 *
 * Every step may leave through the budget's trap.
 */
#ifndef PHIAL_FRONTEND_WRITER_METHOD_H
#define PHIAL_FRONTEND_WRITER_METHOD_H

#include "pool.h"
#include <phial/builder.h>
#include <phial/class_writer.h>
#include <phial/graph.h>

enum { PH_FIRST_WITH_FRAMES = 50, PH_MAX_CODE_LENGTH = UINT16_MAX };

/* Where a value is between its definition and its uses. One that is nowhere is a constant, or is unused. */
typedef enum ph_storage { PH_NOWHERE, PH_ON_STACK, PH_IN_LOCAL } ph_storage;

/* An operand that is pushed before an instruction, which may come long before its user. */
typedef struct ph_operand_load {
    ph_value value, user;
    const struct ph_operand_load *next;
} ph_operand_load;

typedef struct ph_value_plan {
    uint8_t kind;        /* a ph_kind. A paired monitorenter has a result: the object that it locked */
    uint8_t storage;     /* a ph_storage */
    bool is_used_afar;   /* outside the extended block of its definition */
    bool swaps_operands; /* its two operands are pushed in the wrong order */
    bool is_always_live; /* a parameter that has its slot to itself */
    uint32_t use_count;
    ph_block block;       /* of its definition */
    ph_value constructor; /* of a `new`: the call until which it stays on the stack, if there is one */
    uint32_t slot, pc;
    const ph_operand_load *loads; /* to write before it */
    const ph_variable *variable;
    const ph_type *type;
} ph_value_plan;

/* An immutable list of values. */
typedef struct ph_value_list {
    ph_value value;
    const struct ph_value_list *next;
} ph_value_list;

typedef struct ph_block_plan {
    ph_block head;        /* the first block of its extended block */
    ph_value stack_value; /* the phi or catch that is on the stack when control enters, or 0 */
    bool is_handler;      /* the exception is on the stack, even if `stack_value` is 0 */
    bool has_stubs;
    uint32_t empty_stub; /* the label of one that has no copies, and so the frame of the block; or 0 */
    const ph_value_list *monitors;      /* the monitorenters that hold on entry, the latest first */
    const ph_value_list *uninitialized; /* the objects that await their constructor on entry */
} ph_block_plan;

/* A place in the code to which control jumps. Block b has the label b. The stub of edge e, which is the code
 * that gives the phis their operands, has block_count + e. The handler that releases the monitor of the
 * monitorenter v, and those around it, has block_count + edge_count + v. */
typedef uint32_t ph_label;

typedef struct ph_jump {
    uint32_t pc; /* of the instruction */
    uint32_t at; /* of its offset */
    ph_label label;
    bool is_wide;
} ph_jump;

typedef struct ph_handler_row {
    uint32_t start, end;
    ph_label handler;
    const ph_type *catch_type;
} ph_handler_row;

/* An instruction that HotSpot takes to be able to throw while a monitor is held. */
typedef struct ph_locked_range {
    uint32_t start, end;
    const ph_value_list *monitors;
} ph_locked_range;

typedef struct ph_variable_row {
    const ph_variable *variable;
    ph_value value;
    uint32_t start, end;
} ph_variable_row;

/* What one attempt to write the instructions makes. */
typedef struct ph_assembly {
    ph_text code;
    uint32_t height, max_height;
    uint32_t *label_pcs;
    bool *is_target;            /* by label */
    PH_VECTOR(ph_label) placed; /* in the order of the code */
    PH_VECTOR(ph_jump) jumps;
    const ph_value_list *monitors; /* that are held here */
    PH_VECTOR(ph_handler_row) handlers;
    uint32_t first_open_handler; /* the rows from this one on may still grow */
    PH_VECTOR(ph_locked_range) locked;
    PH_VECTOR(ph_line) lines;
    PH_VECTOR(ph_variable_row) variables, open_variables;
} ph_assembly;

typedef struct ph_method_writer {
    const ph_ir *ir;
    ph_program *program; /* NULL for unchecked code */
    ph_class_file *file;
    ph_pool_writer *pool;
    const uint8_t *opcodes; /* by ph_opcode: the JVM's, for those that have just one */
    ph_arena *arena;
    ph_budget budget;
    ph_code old;          /* zeroed if the method has no bytecode */
    ph_source_map source; /* with the lines as the class file has them */

    ph_value *operands; /* as the IR's, without pis */
    ph_value_plan *values;
    ph_block_plan *blocks;
    bool has_paired_monitors;
    ph_graph live_in;   /* from a block to the values in locals that are live there, with its phis */
    ph_graph intervals; /* from a value to the starts and ends of its live intervals, in turn */
    uint32_t max_locals;
    ph_label *edge_labels; /* by edge: where to jump to take it */
    ph_map wide_jumps;     /* by the number of a jump */
    ph_assembly out;
} ph_method_writer;

static inline ph_value *ph_operands_of(const ph_method_writer *w, ph_value v)
{
    return w->operands + w->ir->records[v].first_operand;
}

static inline ph_value ph_operand_on_edge(const ph_method_writer *w, ph_value phi, ph_edge e)
{
    return ph_operands_of(w, phi)[w->ir->edges[e].position];
}

static inline uint32_t ph_words_of(const ph_method_writer *w, ph_value v)
{
    return ph_kind_words(w->values[v].kind);
}

static inline bool ph_is_constructor_call(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_INVOKESPECIAL && ph_callee(ir, v)->name[0] == '<';
}

static inline const ph_value_list *ph_prepend(ph_arena *arena, ph_value v, const ph_value_list *list)
{
    return ph_copy(arena, &(ph_value_list){v, list}, sizeof *list);
}

static inline ph_label ph_stub_label(const ph_ir *ir, ph_edge e)
{
    return ir->block_count + e;
}

/* The block whose frame holds at a label, or PH_NO_BLOCK. */
static inline ph_block ph_block_at(const ph_method_writer *w, ph_label label)
{
    if (label < w->ir->block_count)
        return label;
    ph_edge e = label - w->ir->block_count;
    return e < w->ir->edge_count && w->blocks[w->ir->edges[e].to].empty_stub == label ? w->ir->edges[e].to
                                                                                      : PH_NO_BLOCK;
}

static inline ph_label ph_unlock_label(const ph_ir *ir, ph_value monitorenter)
{
    return ir->block_count + ir->edge_count + monitorenter;
}

/* The instructions of a block that become bytecode. */
#define ph_each_written(v, ir, b)                                                                            \
    ph_each_in_block(v, ir, b)                                                                               \
        if (ph_op(ir, v) != PH_PI)

/* The phis of a block that something uses. */
#define ph_each_used_phi(v, w, b)                                                                            \
    ph_each_phi(v, (w)->ir, b)                                                                               \
        if ((w)->values[v].use_count)

#define ph_each_live_in(v, w, b) ph_each_of(v, ph_successors(&(w)->live_in, b))

/* Appends the contents of a Code attribute where no class can be loaded, so without frames and without the
 * checks that need types. It gives each value's index in the code. Returns false if the IR has no bytecode.
 */
bool ph_put_unchecked_code(ph_text *out, const ph_ir *ir, ph_pool_writer *pool, uint16_t *pcs);

void ph_find_operands(ph_method_writer *w);

/* Makes a monitorexit's operand the result of its monitorenter, if all of them nest properly. */
void ph_pair_monitors(ph_method_writer *w);
const ph_value_list *ph_monitors_after(const ph_method_writer *w, ph_value v, const ph_value_list *before);

void ph_schedule_stack(ph_method_writer *w);

/* The value to which an iadd or isub adds a constant that fits an iinc, with that constant; or 0. */
ph_value ph_incremented(const ph_method_writer *w, ph_value v, int32_t *step);

/* Intervals are half-open, and lie within the positions from 0 to ph_position_count. */
void ph_find_liveness(ph_method_writer *w);
uint32_t ph_position_count(const ph_ir *ir);

void ph_allocate_locals(ph_method_writer *w);

void ph_follow_initialization(ph_method_writer *w);
bool ph_is_uninitialized(const ph_method_writer *w, ph_block b, ph_value v);

void ph_find_verification_types(ph_method_writer *w);

/* The type that the verifier demands of a reference operand, or NULL if it names none. */
const ph_type *ph_demanded_type(const ph_method_writer *w, ph_value v, uint32_t operand);

void ph_check_legality(ph_method_writer *w);

void ph_write_blocks(ph_method_writer *w);

/* instructions.c. These keep the height of the stack. */
void ph_write_load(ph_method_writer *w, ph_value v);
void ph_write_store(ph_method_writer *w, ph_value v); /* or a pop, if it has no local */
void ph_write_instruction(ph_method_writer *w, ph_value v);
void ph_write_operands(ph_method_writer *w, ph_value v); /* all of an `if` or a switch but the jump */
bool ph_compares_with_zero(const ph_method_writer *w, ph_value v);

static inline uint32_t ph_pc(const ph_method_writer *w)
{
    return (uint32_t)w->out.code.length;
}

static inline void ph_set_height(ph_method_writer *w, uint32_t height)
{
    w->out.height = height;
    w->out.max_height = PH_MAX(w->out.max_height, height);
}

static inline void ph_place_label(ph_method_writer *w, ph_label label)
{
    w->out.label_pcs[label] = ph_pc(w);
    ph_push(w->arena, &w->out.placed, label);
}

/* handlers.c is told of the code as it is written: of each instruction or `ldc` that began at `start`, of
 * each store, and of each place where a frame may stand, which is a block or else PH_NO_BLOCK. */
void ph_cover_instruction(ph_method_writer *w, ph_value v, uint32_t start);
void ph_cover_constant(ph_method_writer *w, uint32_t start);
void ph_cover_store(ph_method_writer *w, ph_value v);
void ph_cover_frame(ph_method_writer *w, ph_block b);
void ph_write_unlocking_handlers(ph_method_writer *w);
void ph_put_exception_table(ph_text *out, ph_method_writer *w);

/* debug.c is told likewise. */
void ph_note_line(ph_method_writer *w, ph_value v);
void ph_note_store(ph_method_writer *w, ph_value v);
void ph_note_frame(ph_method_writer *w, ph_block b);

/* These append attributes of the code, and return how many. */
uint32_t ph_put_stack_map(ph_text *out, ph_method_writer *w);
uint32_t ph_put_debug_tables(ph_text *out, ph_method_writer *w);
uint32_t ph_put_type_annotations(ph_text *out, ph_method_writer *w, ph_string *dropped);

#endif
