/* What can be known of an object from its class alone: whether it ever changes, what its constructors do with
 * it, and which methods only read a field. Each thread remembers its answers for the rest of the run. */
#ifndef PHIAL_OBJECTS_H
#define PHIAL_OBJECTS_H

#include <phial/pass.h>

PH_BEGIN_API

/* Why `new` and a constructor are not the same as one newvalue. */
typedef enum ph_obstacle_kind {
    PH_NO_OBSTACLE,
    PH_CLASS_IS_UNKNOWN,
    PH_CLASS_HAS_FINALIZER,
    PH_CLASS_IS_ABSTRACT,
    PH_CLASS_IS_ONLY_IDENTITY,
    PH_FIELD_IS_NOT_FINAL,
    PH_FIELD_IS_WRITTEN_AGAIN,
    PH_CONSTRUCTOR_IS_UNKNOWN,
    PH_CONSTRUCTOR_LEAKS_THIS,
    PH_CONSTRUCTOR_READS_FIELD,
    PH_CONSTRUCTOR_NEEDS_ITS_FRAME,
    PH_CONSTRUCTOR_IS_TOO_LARGE,
    PH_CONSTRUCTOR_IS_INACCESSIBLE,
    PH_CONSTRUCTION_IS_IRREGULAR,
} ph_obstacle_kind;

/* It names a class, a field or a method where that helps. The program owns them. */
typedef struct ph_obstacle {
    ph_obstacle_kind kind;
    const ph_class *class_;
    const ph_field *field;
    const ph_method *method;
} ph_obstacle;

/* Appends a clause, such as `the field a.B.x is not final`. */
void ph_put_obstacle(ph_text *text, ph_obstacle obstacle);

/* ---- Classes ---- */

/* Whether the class is a value class of JEP 401, whose objects never have identity. */
bool ph_is_value_class(const ph_class *class_);

/* Whether initialising a class that implements the interface initialises that too (JVMS 5.5). */
bool ph_has_default_method(ph_program *program, const ph_class *interface);

/* The instance fields of a class, in the order of a newvalue's operands. The arena owns the result. */
const ph_layout *ph_layout_of_class(ph_program *program, const ph_type *type, ph_arena *arena);

/* Whether the class, or an unknown superclass, may override Object.finalize. */
bool ph_may_have_finalizer(ph_context *cx, const ph_class *class_);

/* What keeps the objects of a class from being immutable: every field is final and written only by the
 * object's own constructors, and there is no finalizer. As for the JVM, writes by reflection, Unsafe or JNI
 * do not count (JLS 17.5.3). */
ph_obstacle ph_obstacle_to_immutability(ph_context *cx, const ph_class *class_);

/* ---- Constructors. These follow the chain of this(...) and super(...). ---- */

/* The most values that the IR of a chain may have in all, and the most constructors. */
enum { PH_MOST_INLINED_VALUES = 512, PH_MOST_CHAINED_CONSTRUCTORS = 32 };

static inline bool ph_is_constructor_call(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_INVOKESPECIAL && strcmp(ph_callee(ir, v)->name, "<init>") == 0;
}

/* The constructor that an instruction calls, or NULL if it calls none, or none that is known. */
const ph_method *ph_called_constructor(ph_context *cx, const ph_ir *ir, ph_value call);

/* What else than loading and storing its fields the constructor may do with `this`. */
ph_obstacle ph_leak_in_constructor(ph_context *cx, const ph_method *constructor);

/* What keeps the constructor's code from running in its caller, before the object exists. */
ph_obstacle ph_obstacle_to_inlining(ph_context *cx, const ph_method *constructor);

/* ---- Loads ---- */

/* The field that an instruction is sure to read of its first operand, and nothing else, if that is an object
 * of just the type `receiver`: it is a getfield, or calls a method that only returns the field. Otherwise
 * NULL.
 */
const ph_field *ph_loaded_field(ph_context *cx, const ph_ir *ir, ph_value load, const ph_type *receiver);

PH_END_API
#endif
