/* The control flow of one method's bytecode, as a plan for the SSA builder. In the order in which they run:
 *
 *     flow.c         scans the instructions and cuts them into blocks
 *     handlers.c     finds which handlers each instruction can reach
 *     subroutines.c  clones the code of jsr and ret, so that the builder never sees them
 *     translate.c    interprets the blocks, and drives the builder
 */
#ifndef PHIAL_FRONTEND_CODE_FLOW_H
#define PHIAL_FRONTEND_CODE_FLOW_H

#include <phial/builder.h>
#include <phial/class_file.h>
#include <phial/graph.h>
#include <phial/program.h>

/* The indices of some instructions, in ascending order. */
typedef struct ph_places {
    uint16_t *items;
    uint32_t count;
} ph_places;

/* Where a planned block lies in the code, besides its first index. */
typedef struct ph_extent {
    uint32_t end;
    ph_bytecode ender; /* its jump, switch, return or throw; PH_FORM_INVALID if it just runs on */
} ph_extent;

typedef struct ph_flow {
    ph_program *program;
    ph_class_file *file;
    ph_code code;
    ph_arena *scratch;
    ph_budget budget;

    ph_plan plan;
    const ph_extent *extents; /* by planned block */
    bool has_subroutines;
    bool wants_all_handlers; /* each instruction with a record is taken to throw anything to its handlers */
    ph_builder *builder;     /* once there is one */
} ph_flow;

/* Fills in the plan and the extents. Like all that follow, it leaves through the budget's trap if the code is
 * malformed. */
void ph_plan_flow(ph_flow *flow);

/* The PH_THROWS flags of the instruction at `bci`; none for a return. */
uint32_t ph_thrown_at(const ph_flow *flow, uint32_t bci);

typedef struct ph_catches {
    ph_graph
        rows; /* from each thrower's position among `throwers` to the rows that may catch from it, in order */
    bool *escapes; /* by that position: whether it may also throw past them */
} ph_catches;

/* `throwers` has each instruction that may throw, and each return. */
ph_catches ph_find_catches(ph_flow *flow, ph_places throwers);

/* In words. */
typedef struct ph_stack_effect {
    int32_t taken, pushed;
} ph_stack_effect;

/* None for an instruction with a malformed constant, which the translation refuses. */
ph_stack_effect ph_stack_effect_of(const ph_flow *flow, ph_bytecode bytecode, uint32_t bci);

/* Replaces the plan with one in which each jsr and ret is a jump. */
void ph_clone_subroutines(ph_flow *flow);

const ph_ir *ph_translate(ph_flow *flow, const ph_pi_options *pis, ph_arena *result);

#endif
