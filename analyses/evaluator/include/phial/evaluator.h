/* Running the IR, as a JVM with one thread would run the bytecode.
 *
 * An evaluator has a heap of its own and touches nothing else. It follows the IR strictly: an exception
 * passes only along an exceptional edge, and the predicate of every pi is checked. It belongs to one thread
 * at a time, and keeps its objects and initialised classes from one evaluation to the next. docs/evaluator.md
 * tells what it models.
 */
#ifndef PHIAL_EVALUATOR_H
#define PHIAL_EVALUATOR_H

#include <phial/assertions.h>
#include <phial/workspace.h>

PH_BEGIN_API

typedef struct ph_evaluator ph_evaluator;

/* An object or an array. Its evaluator owns it. */
typedef struct ph_object ph_object;

/* A run-time value. Its kind is known from where it stands. */
typedef union ph_datum {
    uint64_t bits;
    int64_t integer; /* a long, or an int with its sign extended */
    float single;    /* the other bits are 0 */
    double real;
    ph_object *object;
    ph_detail number; /* for phial/arithmetic.h */
} ph_datum;

/* Sees an evaluation as it goes, and must not start another. Any function may be NULL.
 *
 * `values` belongs to the running call of the method, and is indexed by value. It holds each value that
 * dominates the point reached, but for method types, method handles and dynamic constants not yet used. */
typedef struct ph_observer {
    /* Asked once for each method. By default all are observed. */
    bool (*wants)(void *user, const ph_ir *ir);
    /* After a parameter, phi, pi or catch is defined, and after an instruction that is no terminator has
     * completed, even a void one. */
    void (*on_value)(void *user, const ph_ir *ir, ph_value v, const ph_datum *values);
    /* As control passes along an edge, before the values on it are defined. */
    void (*on_edge)(void *user, const ph_ir *ir, ph_edge e, const ph_datum *values);
    void *user;
} ph_observer;

/* Gives the IR of a method, which must outlive the evaluator; or NULL, and why. Asked once for each method.
 */
typedef struct ph_ir_supplier {
    const ph_ir *(*supply)(void *user, const ph_method *method, ph_error *error);
    void *user;
} ph_ir_supplier;

/* Supplies what ph_context_for gives, so the evaluator must not outlive ph_arena_of(cx). */
struct ph_context;
ph_ir_supplier ph_supplier_of(struct ph_context *cx);

/* What is 0 takes its default. */
typedef struct ph_budgets {
    uint64_t steps; /* instructions in one evaluation */
    uint32_t depth; /* calls in progress */
    size_t memory;  /* bytes of frames and of all objects so far, since none is collected */
} ph_budgets;

enum { PH_DEFAULT_STEPS = 1000000000, PH_DEFAULT_DEPTH = 100000, PH_DEFAULT_MEMORY = 512 << 20 };

/* Every member may be left out. */
typedef struct ph_evaluator_options {
    ph_budgets budgets;
    ph_assertions assertions; /* an evaluation has to choose, and takes unknown for off */
    ph_pi_options pis;        /* for the IR that it builds itself, without a supplier */
    ph_ir_supplier supplier;
    ph_observer observer;
} ph_evaluator_options;

/* The caller frees the result, before closing the program. `options` may be NULL. */
ph_evaluator *ph_evaluator_new(ph_program *program, const ph_evaluator_options *options);
void ph_evaluator_free(ph_evaluator *evaluator);

typedef enum ph_ending {
    PH_RETURNED,
    PH_THREW,
    PH_OVER_BUDGET,
    PH_UNMODELLED, /* it needs the world outside, a native method, or a class or method that cannot be read */
    PH_ILL_TYPED,  /* the JVM's verifier would have refused the code */
    PH_FAULTY_IR,  /* an edge is missing, or a pi does not hold */
} ph_ending;

typedef struct ph_outcome {
    ph_ending ending;
    ph_datum value;     /* the result, or the exception */
    const char *reason; /* for any other ending: what happened and where. The evaluator owns it */
} ph_outcome;

/* Initialises the method's class and runs the method, without dispatch. `arguments` begin with the receiver,
 * if there is one. A class whose initializer was cut short stays unusable. */
ph_outcome ph_evaluate(ph_evaluator *evaluator, const ph_method *method, const ph_datum *arguments);

/* Makes a new object with a constructor. `arguments` are without the receiver. */
ph_outcome ph_construct(ph_evaluator *evaluator, const ph_method *constructor, const ph_datum *arguments);

/* ---- Values as text ---- */

/* Reads a value of a type from UTF-8: a number, `true`, a character, `null`, the text of a string, the name
 * of a class or an enum constant, or an array as [1,2,3]. Returns false, and says why, if it is none. */
bool ph_parse_datum(ph_evaluator *evaluator, const ph_type *type, const char *text, ph_datum *datum,
                    ph_error *error);

/* Appends what a method with this result type returned, as String.valueOf or Arrays.deepToString spells it,
 * or else `throws:java.lang.X`. That may run Java code, so it can fail as an evaluation does. Returns NULL,
 * or the reason why there is nothing to append. */
const char *ph_put_outcome(ph_text *text, ph_evaluator *evaluator, const ph_type *type, ph_outcome outcome);

/* ---- Looking at objects, which must not be null. An observer may call these. ---- */

/* The exact class or array type. For a lambda, its functional interface. */
const ph_type *ph_object_type(const ph_object *object);
bool ph_is_instance(ph_evaluator *evaluator, const ph_object *object, const ph_type *type);

/* These give 0 for what is no array, and past its end. */
uint32_t ph_array_length(const ph_object *array);
ph_datum ph_array_item(const ph_object *array, uint32_t index);

/* Whether the object has this instance field; if so, gives its value. */
bool ph_object_field(const ph_object *object, const ph_field *field, ph_datum *value);

/* Changes such a field, to a value of its kind. */
bool ph_set_object_field(ph_object *object, const ph_field *field, ph_datum value);

/* If the object is a string, appends it in modified UTF-8. */
bool ph_put_object_string(ph_text *text, const ph_evaluator *evaluator, const ph_object *object);

/* The type that a java.lang.Class stands for. NULL for any other object, and for the class of a lambda. */
const ph_type *ph_mirrored_type(const ph_object *object);

PH_END_API
#endif
