/* What stands in for the JDK's native methods, and for the state that a JVM's start-up would leave. */
#ifndef PHIAL_EVALUATOR_NATIVES_H
#define PHIAL_EVALUATOR_NATIVES_H

#include "machine.h"

enum {
    VM_IF_NATIVE = 1 << 0, /* where this JDK has the method in Java, that runs */
    VM_REPLACES = 1 << 1,  /* its class is not initialised for it */
    /* The result depends on the run, and there is no other effect. Under a supervisor it is unknown. An
     * evaluation gets what one run might, or stops if the row has neither a function nor a result. */
    VM_VARIES = 1 << 2,
};

/* Without a function, the result is `constant`, or the literal `text` if that is set. A function gets
 * arguments that are known and of the declared types, but that may be null. */
typedef struct vm_native {
    const char *name; /* a final * stands for any ending */
    vm_function *function;
    unsigned flags;
    int constant;
    const char *text;
    double (*real)(double);
} vm_native;

/* The natives of a class. Both lists end with a zeroed element. */
typedef struct vm_natives {
    const char *owner;
    const vm_native *items;
    bool is_set_up_outside; /* the JVM fills its fields, so code cannot use them, and it has no initializer */
} vm_natives;

enum { VM_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

#define VM_NATIVES(...) ((const vm_native[]){__VA_ARGS__, {0}})

extern const vm_natives ph_vm_class_natives[], ph_vm_environment_natives[], ph_vm_memory_natives[],
    ph_vm_number_natives[], ph_vm_object_natives[], ph_vm_reflection_natives[];

/* ---- table.c ---- */

const vm_native *ph_vm_find_native(const ph_method *method);
bool ph_vm_is_set_up_outside(const ph_class *class_);
void ph_vm_call_native(const vm_native *native, vm_call *call);

/* Lets the method's own code run after all. */
void ph_vm_decline(vm_call *call);

/* Lets a stub run in its place. It is written at the first call with this `variant`, which may be NULL. */
void ph_vm_delegate(vm_call *call, uint32_t (*write)(vm_writer *w, const void *variant), const void *variant);

/* Under a supervisor, makes the result unknown and returns true. */
bool ph_vm_varies(vm_call *call);

/* Stops because the method is not modelled. */
PH_NORETURN void ph_vm_refuse(vm_call *call);

/* An argument that must not be null. */
ph_object *ph_vm_object_arg(const vm_call *call, uint32_t index);

/* A slot's value, which must be known. */
ph_datum ph_vm_read(vm *m, ph_object *object, uint32_t slot);

/* ---- objects.c ---- */

vm_function ph_vm_identity_hash, ph_vm_holds_lock, ph_vm_copy_array;

/* ---- classes.c ---- */

/* The class that an argument of type Class stands for, loaded. */
vm_class *ph_vm_class_arg(const vm_call *call, uint32_t index);

/* The type for a name as Class.forName takes it, or NULL. */
const ph_type *ph_vm_type_for_name(vm *m, ph_string name);

/* Whether the bootstrap loader is sure to have defined it. */
bool ph_vm_is_in_base_module(const ph_type *type);

/* ---- models.c ---- */

/* What stands for an argument, in the scratch arena. Stops unless it is null, a string, a class, a package, a
 * member or an array of classes. */
ph_known ph_vm_known_arg(vm_call *call, uint32_t index);

/* What phial/models.h says of the call, in the scratch arena. Stops if it says nothing. */
ph_known ph_vm_predict(vm_call *call);

/* Gives that as the result. */
vm_function ph_vm_run_model;

/* What a method of Class such as getSimpleName gives, as text in the scratch arena. */
ph_string ph_vm_name_of(vm *m, const ph_type *type, const char *method);

/* ---- reflection.c ---- */

/* Class.getMethod and the like. */
vm_function ph_vm_find_member;

/* Class.newInstance. */
vm_function ph_vm_instantiate;

/* ---- environment.c ---- */

/* The class of the method with IR that has `skipped` others above it on the stack. */
const ph_class *ph_vm_caller(vm_call *call, unsigned skipped);

/* Whether the field's value here tells of this machine, though nothing that is computed from it does. */
bool ph_vm_is_of_this_machine(const ph_field *field);

/* ---- memory.c ---- */

/* A MethodHandles.Lookup for a class. */
ph_object *ph_vm_lookup(vm *m, const ph_class *class_);

/* The routine for a call to a signature-polymorphic method. */
vm_routine *ph_vm_polymorphic_call(vm *m, const ph_method_ref *ref);

#endif
