/* The state of an evaluator, and the three ways in which deep code leaves the interpreter.
 *
 * Calls live in frames on the machine's own stack, never on C's. Whatever needs Java code to run first, such
 * as an exception's constructor or a class's initializer, pushes a frame and jumps back to the interpreter.
 * So does a stop. Any function that takes the machine may leave in these ways, and must hold nothing but
 * arenas.
 */
#ifndef PHIAL_EVALUATOR_MACHINE_H
#define PHIAL_EVALUATOR_MACHINE_H

#include "objects.h"
#include "routine.h"

#include <phial/jdk.h>
#include <phial/simulation.h>

typedef struct vm_frame {
    struct vm_frame *caller;
    vm_routine *routine;
    vm_step *step; /* the one in progress */
    ph_mark mark;
    uint32_t first_lock; /* its own are those of the machine's `locks` from here on */
    ph_datum values[];
} vm_frame;

struct ph_evaluator {
    vm_frame *frame;
    int64_t steps_left, memory_left;
    int64_t depth_left;
    ph_arena stack, heap;
    uint32_t owner; /* for new objects; 0 is nobody */
    PH_VECTOR(ph_object *) locks;

    ph_program *program;
    ph_universe *universe;
    const ph_common_types *common;
    ph_workspace *workspace;
    ph_evaluator_options options;
    ph_simulator *supervisor; /* or NULL. To a simulator, some values are unknown */
    ph_arena arena;           /* classes, routines and tables */
    ph_arena scratch;         /* emptied whenever the interpreter is entered */

    ph_map classes;    /* by type */
    ph_map routines;   /* by method */
    ph_map selections; /* by receiver class and reference */
    ph_map subtypes;   /* by both classes */
    ph_map memos;      /* stubs and singletons, by what they are for and by who made them */
    ph_dictionary interned;
    vm_string_layout strings;
    uint32_t hash_count;

    jmp_buf exit;
    ph_outcome outcome;
};

/* The place of something that is made once. `maker` is any address that is the maker's own. */
static inline void **ph_vm_memo(vm *m, const void *key, uintptr_t maker)
{
    return ph_map_slot(&m->arena, &m->memos, (uintptr_t)key, maker);
}

static inline bool ph_vm_is_unknown(const vm *m, ph_datum datum)
{
    return datum.bits == PH_UNKNOWN_BITS && m->supervisor;
}

/* The innermost frame that is no stub's, or NULL. */
static inline const vm_frame *ph_vm_frame_with_ir(const vm_frame *frame)
{
    while (frame && !frame->routine->ir)
        frame = frame->caller;
    return frame;
}

/* ---- evaluator.c ---- */

/* Pushes a frame that does what ph_evaluate does. */
vm_frame *ph_vm_push_entry(vm *m, const ph_method *method, const ph_datum *arguments);

/* ---- control.c ---- */

/* Calls `begin`, which pushes a frame, and interprets until no frame is left. */
ph_outcome ph_vm_run(vm *m, void (*begin)(vm *m, void *user), void *user);

/* Ends the evaluation. The reason gets the place at which it happened. */
PH_NORETURN void ph_vm_stop(vm *m, ph_ending ending, const char *format, ...) PH_PRINTF(3, 4);

/* Stops because the steps, the depth or the memory ran out. */
PH_NORETURN void ph_vm_stop_over_budget(vm *m);

/* Makes the current step throw a new exception of a class in java.lang. Without a format it has no message.
 */
PH_NORETURN void ph_vm_raise(vm *m, const char *name, const char *format, ...) PH_PRINTF(3, 4);

/* Goes on with the step of the top frame. */
PH_NORETURN void ph_vm_resume(vm *m);

/* Runs a routine before the current step, which is then tried again. */
PH_NORETURN void ph_vm_run_first(vm *m, vm_routine *routine);

/* Moves control to the handler for an exception, or ends the evaluation if there is none. */
void ph_vm_unwind(vm *m, ph_object *exception);

/* Appends ` (in a.B.c()V, line 3; from a.D.e()V, line 7)`: the innermost frame with IR, if there is any, and
 * then `origin`, unless that is the same or NULL. */
void ph_vm_put_places(ph_text *text, const vm *m, const vm_frame *origin);

static inline void ph_vm_spend(vm *m, uint64_t steps)
{
    if (PH_UNLIKELY((m->steps_left -= (int64_t)steps) < 0))
        ph_vm_stop_over_budget(m);
}

static inline size_t ph_vm_frame_size(const vm_routine *routine)
{
    return sizeof(vm_frame) + routine->register_count * sizeof(ph_datum);
}

/* A frame for a routine that has its steps. The caller stores the arguments, from register 1 on. */
static inline vm_frame *ph_vm_push(vm *m, vm_routine *routine)
{
    size_t size = ph_vm_frame_size(routine);
    if (PH_UNLIKELY(m->depth_left <= 0 || m->memory_left < (int64_t)size))
        ph_vm_stop_over_budget(m);
    m->depth_left--;
    m->memory_left -= (int64_t)size;
    ph_mark mark = ph_arena_mark(&m->stack);
    vm_frame *frame = ph_allocate(&m->stack, size);
    *frame = (vm_frame){m->frame, routine, routine->steps, mark, m->locks.count};
    /* A supervisor looks at registers that may not have been assigned. */
    if (PH_UNLIKELY(m->supervisor)) {
        memset(frame->values, 0, size - sizeof *frame);
        m->steps_left -= routine->register_count / 64;
    }
    for (uint32_t i = 0; i < routine->constant_count; i++)
        frame->values[routine->first_constant + i] = routine->constants[i];
    return m->frame = frame;
}

static inline void ph_vm_pop(vm *m)
{
    vm_frame *frame = m->frame;
    m->depth_left++;
    m->memory_left += (int64_t)ph_vm_frame_size(frame->routine);
    m->locks.count = frame->first_lock;
    m->frame = frame->caller;
    ph_arena_rewind(&m->stack, frame->mark);
}

/* ---- interpreter.c ---- */

/* Returns when no frame is left. */
void ph_vm_interpret(vm *m);

/* Does a VM_LINK step that is a type test of null, which passes without its class being resolved. */
bool ph_vm_needs_no_link(const vm_step *step, ph_datum *r);

/* ---- initialization.c ---- */

/* The slow half of ph_vm_initialize. */
void ph_vm_use_class(vm *m, vm_class *class_);

/* Returns only if the class is initialised or being so (JVMS 5.5). */
static inline void ph_vm_initialize(vm *m, vm_class *class_)
{
    if (PH_UNLIKELY(class_->state != VM_INITIALIZED))
        ph_vm_use_class(m, class_);
}

/* Sets the class's constant fields, and gives the routine that does the rest. */
vm_routine *ph_vm_prepare_initializer(vm *m, vm_class *class_);

/* Makes a stub initialise each superinterface that has default methods, after that one's own. */
void ph_vm_put_interface_initializers(vm_writer *w, const ph_class *definition, bool with_itself);

/* The class's <clinit>, unless it has none or start-up does its work. */
const ph_method *ph_vm_class_initializer(vm *m, const ph_class *class_);

/* ---- predicates.c ---- */

/* Stops unless the predicate of a pi of the current frame holds. */
void ph_vm_check_pi(vm *m, ph_value pi);

/* ---- What the machine asks of its supervisor. See simulation/simulation.h. ---- */

/* Before each step that could meet something unknown. Returns false if it has done the step itself. */
bool ph_admit(ph_simulator *s, vm_step *step);

/* In place of ph_vm_initialize: starts the class's initializer if that has not run, and makes the running one
 * depend on it. */
struct initializer *ph_use_class(ph_simulator *s, vm_class *class_);

/* Pops the running initializer's frames, and resumes what started it. `exception` is NULL unless it threw. */
PH_NORETURN void ph_end_initializer(ph_simulator *s, const ph_object *exception);

/* After a stop. Leaves the machine at the step from which to go on. */
void ph_recover(ph_simulator *s);

/* These stop unless a native may read or write a slot of an object, or the items of an array. Without a
 * supervisor, it may. */
void ph_check_read(ph_simulator *s, ph_object *object, uint32_t slot);
void ph_check_write(ph_simulator *s, ph_object *object);

/* Notes that the result of a native depends on the run. */
void ph_note_varying(ph_simulator *s, const ph_method *native);

/* These stop unless it is safe to take for granted that a lookup succeeds, or that a class links. */
void ph_allow_linkage_error(ph_simulator *s);
void ph_check_linking(ph_simulator *s, const ph_class *class_);

#endif
