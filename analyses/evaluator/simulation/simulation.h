/* Simulating class initializers, as the evaluator's supervisor.
 *
 * Each initializer is simulated as if any others might have run before it or not. It owns the objects that it
 * makes. Of other classes' state it sees only what cannot change, and what it writes there is dropped. So its
 * result does not depend on the order of the queries.
 *
 * What cannot be simulated is skipped: its results become unknown, and all that it could touch escapes. Hence
 * the invariant that an unknown reference never leads to an object of the running initializer that has not
 * escaped. The values that remain hold if the initializer completes. For example:
 *
 *     static final List<String> NAMES = new ArrayList<>(List.of("a"));   runs
 *     static final Logger LOG = Logger.getLogger(NAMES);                 is skipped, and the list escapes
 *     static final int[] SIZES = {NAMES.size(), 2};                      so its size is unknown
 *     static final String KIND = "b".toUpperCase(Locale.ROOT);           runs
 */
#ifndef PHIAL_EVALUATOR_SIMULATION_H
#define PHIAL_EVALUATOR_SIMULATION_H

#include "machine.h"

/* The marks of an object. The evaluator has bits 0 and 1. */
enum {
    ESCAPED = 1 << 2,  /* to skipped code, so only its stable fields are known */
    EXPOSED = 1 << 3,  /* to code that may change it after initialisation */
    INTERNED = 1 << 4, /* a string that may or may not be the pool's */
    SHUFFLED = 1 << 5, /* a table whose entries lie elsewhere in each run */
    ORDERED = 1 << 6,  /* a table that must not become so */
};

/* What skipped code may do with a static field of the running class, at any time from now on. */
typedef struct static_state {
    bool is_written, is_read;
    ph_protection read_with;
    uint32_t assigned_at, settled_at; /* by the initializer's clock. The second is 0 until it is asked for */
} static_state;

typedef struct initializer {
    vm_class *class_;
    const ph_class *definition;
    bool is_in_jdk;
    bool is_core;
    bool has_code;
    bool is_call;    /* it stands for a call that calls.c simulates, and ends at its first reason */
    uint32_t number; /* from 1, in the order of starting. Its objects have it as their owner */

    /* Initializers that start each other form a group, which Tarjan's algorithm finds. */
    uint32_t lowest_reached;
    bool is_open;
    PH_VECTOR(struct initializer *) dependencies;
    const struct initializer *last_user;

    /* While it runs. */
    struct initializer *outer;
    vm_frame *base;
    int64_t outer_steps, outer_memory, outer_depth;
    bool has_overlay;
    uint32_t clock; /* counts its writes. Each of its objects has the time of its last write as its `hash` */

    const char *reason;  /* why it is not whole */
    bool has_own_reason; /* besides the initializers that it starts */
    bool has_failed;     /* it throws */
    bool may_fail;       /* it has gone on past a step that may throw a LinkageError */
    bool never_fails;    /* in that way, and nor do those that it starts. It is found on demand */
    bool uses_layout;    /* it has seen the evaluator's own offsets, which no JVM shares */
    bool has_shuffled;   /* some table */
    bool is_exposure_known;
    static_state *statics; /* by field index */

    /* Of the code that it skipped. */
    ph_arena arena; /* holds the next three until it ends */
    ph_map scanned; /* methods and classes */
    PH_VECTOR(const ph_class *) may_start;
    PH_VECTOR(ph_constant) names; /* classes and strings that it had, until it is seen to reflect */
    bool reflects, reflects_in_own_class;
    uint32_t scanned_count;
    bool is_scan_cut;
    uint32_t cut_at;
} initializer;

typedef struct ph_simulator {
    vm *m;
    ph_member_view view;
    ph_arena scratch;
    ph_cache *own_cache; /* or NULL */
    ph_map reflected;
    size_t memory, memory_outside_jdk; /* for one initializer */
    const ph_type *unsafe;
    ph_atom hash_code;
    initializer *running;
    PH_VECTOR(initializer *) started; /* by number, from 1 */
    PH_VECTOR(initializer *) open;
    int64_t steps_before_step;
    ph_map met;         /* by initializer, and by another that it depends on or a class that it may start */
    ph_map overlay;     /* by initializer and slot: what it cached in the objects of others */
    ph_map first_reads; /* by static field and method: the clock of the field's initializer */
    ph_map effects;     /* by method: its mentions that matter to a scan */
    ph_map annotation_types; /* by the class that they stand in */
} simulation;

/* The object that a reference leads to; NULL if it is null or unknown. */
static inline ph_object *ph_known_referent(ph_datum reference)
{
    return reference.bits == PH_UNKNOWN_BITS ? NULL : reference.object;
}

/* ---- initializers.c ---- */

/* Whether the class is in the JDK's core, whose initializers never fail and may run before any program. */
bool ph_is_core(const ph_class *class_);

/* The class's initializer, simulated with its whole group. No other may be running. */
initializer *ph_simulated(simulation *s, const ph_class *class_);

/* Gives the running initializer its reason, with the place, unless it has one. */
void ph_note_reason(simulation *s, const char *format, ...) PH_PRINTF(2, 3);

/* Whether the static fields of `other` are complete, whichever of the two classes a run initialises first. */
bool ph_is_independent(const simulation *s, const initializer *other);

/* Notes that a method may read a static field now, while the field's class is being initialised. */
void ph_note_early_read(simulation *s, const ph_field *field, const ph_method *reader, uint32_t time);

/* ---- hash_order.c ---- */

/* Answers a call to hashCode, if it comes from a table and decides only where the key lies in it. */
bool ph_hash_for_table(simulation *s, const ph_object *key, ph_datum *hash);

/* Stops if reading the field could tell where the entries of such a table lie. */
void ph_check_table_read(simulation *s, ph_object *object, const ph_field *field);

/* Whether the value of a field depends on that. */
bool ph_shows_order(const initializer *owner, const ph_object *object, const ph_field *field);

/* ---- recovery.c ---- */

/* Whether a handler could go on after an exception from the current step. It takes no steps. */
bool ph_has_catcher(simulation *s);

/* Stops if a handler could go on after an exception from the current step. Otherwise an exception ends the
 * initializer, and need not be thought of. */
void ph_allow_exception(simulation *s, const char *cause);

/* ---- linkage.c ---- */

/* Before the running initializer first uses another's class. Stops if a handler could go on after a
 * LinkageError that this may throw. */
void ph_check_first_use(simulation *s, initializer *other);

/* Whether the symbol of a step that is not linked yet may cause such an error. */
bool ph_may_fail_to_resolve(simulation *s, const vm_step *step);

/* ---- scan.c ---- */

/* These account for code that runs unseen: an instruction, or what initialises a class. */
void ph_scan_instruction(simulation *s, const ph_ir *ir, ph_value v);
void ph_scan_initializer(simulation *s, const ph_class *class_);
void ph_scan_own_initializer(simulation *s);

/* A call whose frames were dropped. They do not show that it was a reflective one. */
void ph_scan_call_under_way(simulation *s, const ph_ir *ir, ph_value v);

/* If the running class is an enum, any code can get its constants by way of its Class. */
void ph_scan_enum_constants(simulation *s);

/* Marks an object, and all that it leads to, as ESCAPED. */
void ph_escape(simulation *s, ph_datum reference, ph_protection level);

/* Keeps what ph_may_start needs of the running initializer's scans, and frees the rest. */
void ph_end_scan(simulation *s);

/* Whether the code that one initializer skipped may start another's class. */
bool ph_may_start(const simulation *s, const initializer *skipper, const initializer *other);

/* ---- exposure.c ---- */

typedef PH_VECTOR(ph_object *) object_list;

/* Marks the running initializer's objects that code with a reference to `root` may change. Adds them, and the
 * others' objects that they lead to, to `marked`, in the scratch arena. */
void ph_mark_escaped(simulation *s, ph_datum root, ph_protection level, object_list *marked);

/* The last time at which the owner wrote to anything that a value leads to. */
uint32_t ph_last_write_behind(simulation *s, uint32_t owner, ph_datum root);

/* ---- collections.c ---- */

/* The value of the instance field with this name, or unknown if the object has none. */
ph_datum ph_field_named(const ph_object *object, const char *name);

#endif
