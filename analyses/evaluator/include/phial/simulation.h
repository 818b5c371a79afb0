/* Simulating class initializers, as far as every run agrees on what they do. The objects that they leave are
 * the hosted heap, which phial/shadow_heap.h shows to analyses. A simulator belongs to one thread at a time,
 * and owns all that it gives. No value depends on what was asked before. */
#ifndef PHIAL_SIMULATION_H
#define PHIAL_SIMULATION_H

#include <phial/evaluator.h>
#include <phial/known.h>
#include <phial/members.h>

PH_BEGIN_API

typedef struct ph_simulator ph_simulator;

/* The budgets are for each initializer, without those that it starts. What is 0 takes its default. */
typedef struct ph_heap_options {
    ph_assertions assertions;
    ph_budgets budgets;
    size_t memory_outside_jdk; /* if it is less, it replaces the budget of memory for such a class */
} ph_heap_options;

enum { PH_INITIALIZER_STEPS = 4000000, PH_INITIALIZER_DEPTH = 500, PH_INITIALIZER_MEMORY = 16 << 20 };

/* Without a cache, it has one of its own. It takes reflection to reach no member, until it is told of them.
 */
ph_simulator *ph_simulator_new(ph_program *program, ph_cache *cache, const ph_heap_options *options);
void ph_simulator_free(ph_simulator *simulator);

/* Notes that reflection reaches a field or a method. Returns false if some answer has rested on the opposite;
 * the simulator is then stale, and a new one is needed. */
bool ph_add_reflected(ph_simulator *simulator, const void *member);

/* What it takes to be true of members. What the view's reader gives lives until the simulator's next call. */
ph_member_view *ph_view_of_simulator(ph_simulator *simulator);
ph_evaluator *ph_host_of(const ph_simulator *simulator);

typedef struct ph_simulation {
    bool has_initializer;
    /* It ran whole, on known values and without effect on other classes, and so did the initializers that it
     * starts, those of the JDK's core aside. Then it is safe to initialise the class at build time. */
    bool is_whole;
    bool is_own_code_whole; /* only the initializers that it starts may stand in the way */
    const char *reason;     /* the first cause why it is not whole, or NULL */
} ph_simulation;

/* ---- Each of these simulates what it needs ---- */

/* The bits of a value that is not known. No int, float or reference has them. A long or a double that happens
 * to is merely forgotten. */
#define PH_UNKNOWN_BITS UINT64_C(0x7FF5A5C39E3779B1)

ph_simulation ph_simulate_class(ph_simulator *simulator, const ph_class *class_);

/* The classes that its initializer uses, and so starts unless they have run. The arena owns the list. */
ph_classes ph_simulated_dependencies(ph_simulator *simulator, const ph_class *class_, ph_arena *arena);

/* The value of a static field at the end of its class's initializer. */
ph_datum ph_simulated_static(ph_simulator *simulator, const ph_field *field);

/* Whether the method reads the static field only once it and all that it leads to are complete. */
bool ph_reads_when_settled(ph_simulator *simulator, const ph_field *field, const ph_method *reader);

/* A number, null, a string or a class; or under PH_KNOWN_OBJECT, a hosted object. */
typedef struct ph_hosted_argument {
    ph_known value;
    ph_object *object;
} ph_hosted_argument;

/* What a method gives for these arguments, without dispatch, in every run in which it returns. That is not
 * known if it has an effect, depends on the run, takes too long, throws, or is an object other than a string,
 * a class or a member. The arena owns a string. */
ph_known ph_simulate_call(ph_simulator *simulator, const ph_class *caller, const ph_method *method,
                          const ph_hosted_argument *arguments, ph_arena *arena);

/* ---- Hosted objects, which must not be null ---- */

typedef struct ph_hosted_shape {
    ph_known value; /* a string, a class or a member; an object without `as`; or not known, for a stand-in */
    const ph_dynamic *lambda;
    const ph_field *const *fields; /* inherited ones first; NULL for an array */
    uint32_t count;                /* of those, or of its items */
    bool may_be_cached; /* by the JDK, so that in a run another of its class may be the same object */
} ph_hosted_shape;

/* The arena owns a string. */
ph_hosted_shape ph_shape_of(const ph_simulator *simulator, const ph_object *object, ph_arena *arena);

/* One of its fields or items. */
ph_datum ph_simulated_part(ph_simulator *simulator, ph_object *object, uint32_t index);

/* The field that declares it as a constant of an enum, or NULL. */
const ph_field *ph_declaring_constant(const ph_simulator *simulator, const ph_object *object);

/* Whether nothing changes the object once its initializer is over. Caches do not count. */
bool ph_is_frozen(ph_simulator *simulator, ph_object *object);

typedef struct ph_hosted_contents {
    PH_VECTOR(ph_datum) items;
    PH_VECTOR(ph_datum) values;
    bool is_map, is_ordered, goes_by_equals;
} ph_hosted_contents;

/* Reads a frozen collection of the JDK into the arena. Returns false for any other object. */
bool ph_read_collection(ph_simulator *simulator, ph_object *object, ph_arena *arena,
                        ph_hosted_contents *contents);

PH_END_API
#endif
