/* The path engine, which moves a client's state along the feasible paths of a method. Most clients want
 * phial/paths.h, which runs it with the settings of the run. docs/paths.md explains it. */
#ifndef PHIAL_PATH_ENGINE_H
#define PHIAL_PATH_ENGINE_H

#include <phial/drawing.h>
#include <phial/value_sets.h>

PH_BEGIN_API

/* The engine, as it stands on one path. */
typedef struct ph_path_solver {
    const ph_ir *ir;
    ph_context *cx;
    ph_arena *arena; /* for states that are pointers */
    void *user;      /* the problem's */
} ph_path_solver;

/* A state is bits, a number, or a pointer to something that never changes. A function that returns the state
 * 0 ends the path. The engine may follow a path more than once, so the functions must have no effect but
 * through the calls below. Every member may be left out. */
typedef struct ph_path_problem {
    ph_fact initial; /* by default 1 */

    /* The state once an instruction has completed, or a parameter, phi, pi or catch is defined. */
    ph_fact (*transfer)(ph_path_solver *s, ph_fact state, ph_value v);
    /* The state if it throws instead, along an edge to a handler or to the exit. */
    ph_fact (*on_throw)(ph_path_solver *s, ph_fact state, ph_value v, ph_edge e);
    /* The state across an edge, whose test has passed. The phis that it leads to read their operands here. */
    ph_fact (*on_edge)(ph_path_solver *s, ph_fact state, ph_edge e);

    /* These only look: just before an instruction, and where one returns or throws out of the method. */
    void (*before)(ph_path_solver *s, ph_fact state, ph_value v);
    void (*at_exit)(ph_path_solver *s, ph_fact state, ph_value v);
    /* All paths are about to pass through a block, and supersede any that did so earlier. */
    void (*on_pass)(ph_path_solver *s, ph_block b);

    /* The merge rule: whether paths with these different states should stay apart. By default they all
     * should. The policy has the last word, and a budget may merge any paths. */
    bool (*keeps_apart)(const ph_path_solver *s, ph_fact a, ph_fact b);
    /* A state that stands for both. By default, the union of their bits. */
    ph_fact (*join)(const ph_path_solver *s, ph_fact a, ph_fact b);
    /* For states that are pointers. */
    bool (*equals)(const ph_path_solver *s, ph_fact a, ph_fact b);

    /* Whether `transfer` and `before` need to see a value, and `at_exit` its exceptions. By default, all. */
    bool (*watches)(const ph_path_solver *s, ph_value v);
    /* Whether they ask ph_value_on_path for the operands of a watched instruction. By default, of none. */
    bool (*asks_for_operands)(const ph_path_solver *s, ph_value v);

    /* A state in words, for pictures. By default, its number. */
    void (*put_state)(ph_text *text, const ph_path_solver *s, ph_fact state);
    void *user;
} ph_path_problem;

/* ---- For the functions of a problem ---- */

/* What an operand of the current instruction can be on this path. See `asks_for_operands`. */
const ph_possible *ph_value_on_path(ph_path_solver *s, ph_value operand);

/* Adds a step to the witness of whatever is later found on this path. */
void ph_note_on_path(ph_path_solver *s, ph_value v, const char *format, ...) PH_PRINTF(3, 4);

/* Makes a finding, with this path as its witness. `rule` may be NULL. */
void ph_find_on_path(ph_path_solver *s, ph_value v, const char *rule, const char *format, ...)
    PH_PRINTF(4, 5);

/* ---- Measuring ---- */

/* Sums over the runs of the engine. Any thread may add to them, and they are complete when all are done. */
typedef struct ph_path_counts {
    uint64_t decided;   /* branches that are reached, and that no path leaves by some edge */
    uint64_t constants; /* computed values that can be only one thing, in runs that follow all values */
    uint64_t paths;     /* times that a path passed through a block */
    uint64_t steps;     /* as the budget counts them */
    uint64_t nanoseconds;
} ph_path_counts;

PH_END_API
#endif
