/* The code that the interpreter runs: steps over registers.
 *
 * A routine is compiled from a method's IR, and then register v holds value v. Or it is a stub, which stands
 * for code that the JVM would generate: a lambda's method, a concatenation, the throwing of an exception.
 */
#ifndef PHIAL_EVALUATOR_ROUTINE_H
#define PHIAL_EVALUATOR_ROUTINE_H

#include "objects.h"

#include <phial/vector.h>

/* An arithmetic step has its ph_opcode: v = a op b. The comments give the operands of the others. */
typedef enum vm_operation {
    VM_MOVE = PH_OPCODE_COUNT, /* v = a */
    VM_JUMP,                   /* to step c */
    VM_IF,                     /* a `detail` b, to step c */
    VM_IF_SAME,                /* the same, for references that may be value objects */
    VM_SWITCH,                 /* a */
    VM_RETURN,                 /* a, narrowed to the sort `detail` */
    VM_THROW,                  /* a */

    VM_LOAD,                            /* v = a[b]. To both of these, the array's `storage` is added */
    VM_STORE = VM_LOAD + PH_TYPE_ARRAY, /* a[b] = c */
    VM_LAST_STORE = VM_STORE + PH_TYPE_CLASS,
    VM_LENGTH, /* a */
    VM_LOCK,   /* a */
    VM_UNLOCK, /* a */

    VM_LINK,         /* becomes one of the next, by its `opcode` and `symbol`, when it first runs */
    VM_NOTHING,      /* what is left of a `resolve` */
    VM_NEW,          /* class */
    VM_NEW_VALUE,    /* class, which it does not initialise, with its fields or nothing as arguments */
    VM_NEW_ARRAY,    /* class, with the lengths as arguments */
    VM_GET_STATIC,   /* class, field index b */
    VM_PUT_STATIC,   /* class, field index b = a */
    VM_GET_FIELD,    /* a, field, slot b */
    VM_PUT_FIELD,    /* a, field, slot b = c */
    VM_CAST,         /* a, class */
    VM_INSTANCE_OF,  /* a, class */
    VM_CALL_STATIC,  /* routine, arguments */
    VM_CALL_DIRECT,  /* the same, with a receiver */
    VM_CALL_VIRTUAL, /* site, arguments */

    VM_CALL_C,     /* function, arguments */
    VM_INITIALIZE, /* class */
    VM_CONSTANT,   /* register a = the symbolic constant of the IR that has its number */
    VM_CHECK_PI,
    VM_SEE_VALUE,
    VM_SEE_EDGE, /* edge b */
    VM_GUARD,    /* asks the supervisor about the next step */
} vm_operation;

/* A call to C. The function sets at most one of `result` and `instead`. */
typedef struct vm_call {
    vm *m;
    const ph_method *method; /* NULL in a stub */
    const ph_datum *args;
    uint32_t count;
    ph_datum result;
    struct vm_routine *instead;     /* to run with the same arguments */
    const struct vm_native *native; /* its row, for a function that serves several */
} vm_call;

typedef void vm_function(vm_call *call);

/* A virtual call, and what it ran last. */
typedef struct vm_site {
    const vm_class *receiver;
    struct vm_routine *selected;
    const ph_method_ref *ref;
    const ph_method *resolved;
} vm_site;

typedef struct vm_step {
    uint8_t operation; /* a vm_operation */
    uint8_t detail;    /* for VM_LINK, the ph_opcode */
    uint16_t count;    /* of its arguments; or for a step that ends a block, what the block costs */
    uint32_t v;        /* the register for its result, and the instruction that it belongs to */
    uint32_t a, b;
    union {
        uint32_t c;
        const uint32_t *args;
        const vm_class *passed; /* the last class that passed a type test */
    };
    union {
        ph_detail symbol;
        vm_class *class_;
        const ph_field *field;
        struct vm_routine *routine;
        vm_site *site;
        vm_function *function;
    };
} vm_step;

typedef struct vm_routine {
    vm_step *steps; /* NULL until it is compiled */
    const ph_datum *constants;
    uint32_t register_count, first_constant, constant_count;
    const struct vm_native *native; /* what stands in for the method, or NULL */
    vm_class *class_;               /* that a static call initialises first, or NULL */
    const ph_method *method;        /* NULL for a stub */
    const ph_class *caller;         /* whose access rights it has; NULL for all rights */

    const ph_ir *ir;
    const uint32_t *edge_starts, *block_starts; /* steps, by edge and by block */
    bool is_observed;
    void *supervised; /* the supervisor's */

    const bool *holds_reference; /* of a stub: which registers hold an object that its steps got */
    bool runs_first;             /* its caller's step is tried again, and takes no result */
    vm_class *initializes;       /* or NULL */
    const char *wrapper;         /* the class in java.lang that wraps what it throws, or NULL */
    bool wraps_errors;           /* too */
} vm_routine;

/* ---- compiler.c ---- */

/* The routine of a method, which may not be compiled yet. */
vm_routine *ph_vm_routine(vm *m, const ph_method *method);

void ph_vm_compile(vm *m, vm_routine *routine);

/* The value of a number, a string or a class. */
ph_datum ph_vm_plain_constant(vm *m, ph_constant constant);

/* ---- linker.c ---- */

/* The class whose rights the current step has. */
const ph_class *ph_vm_rights(const vm *m);

/* Resolves the symbol of a VM_LINK step of the current frame, and gives the step its operation. */
void ph_vm_link(vm *m, vm_step *step);

/* Fills a site's cache for the class of a receiver. */
void ph_vm_select(vm *m, vm_site *site, vm_class *receiver);

/* ---- stubs.c ---- */

/* Collects steps, in the scratch arena. The functions that add one return the register of its result. */
typedef struct vm_writer {
    vm *m;
    PH_VECTOR(vm_step) steps;
    PH_VECTOR(ph_datum) constants;
    PH_VECTOR(bool) holds_reference;
    uint32_t register_count;
} vm_writer;

/* Adds a step as it is, and returns its index. */
uint32_t ph_vm_add(vm_writer *w, vm_step step);

/* Adds the step for an instruction that is no terminator. `args` must last as long as the machine. */
void ph_vm_add_instruction(vm_writer *w, ph_opcode op, uint32_t v, ph_detail symbol, const uint32_t *args,
                           uint32_t count);

/* A stub's parameters are the registers from 1 on. */
vm_writer ph_vm_begin_stub(vm *m, uint32_t parameter_count);
vm_routine *ph_vm_end_stub(vm_writer *w, uint32_t result);

/* Lists registers for the functions below. */
#define VM_ARGS(...) (const uint32_t[]){__VA_ARGS__}, PH_COUNT(((const uint32_t[]){__VA_ARGS__}))

uint32_t ph_vm_put_datum(vm_writer *w, ph_datum datum);
uint32_t ph_vm_put(vm_writer *w, ph_opcode op, ph_detail symbol, const uint32_t *args, uint32_t count);
uint32_t ph_vm_put_function(vm_writer *w, vm_function *function, const uint32_t *args, uint32_t count);
uint32_t ph_vm_put_routine(vm_writer *w, vm_routine *routine, const uint32_t *args, uint32_t count);

/* A call to a method of a class, by the internal name of the class. */
uint32_t ph_vm_put_call(vm_writer *w, ph_opcode op, const char *owner, const char *name,
                        const char *descriptor, const uint32_t *args, uint32_t count);

/* Returns `result` from the stub if `a relation b`. */
void ph_vm_put_return_if(vm_writer *w, uint32_t a, ph_rel relation, uint32_t b, uint32_t result);

/* ---- conversions.c ---- */

/* Calls the String.valueOf for a type. */
uint32_t ph_vm_put_value_of(vm_writer *w, uint32_t value, const ph_type *type);

/* Converts as MethodHandle.asType does: by widening, boxing, unboxing or a cast. */
uint32_t ph_vm_put_conversion(vm_writer *w, uint32_t value, const ph_type *from, const ph_type *to);

/* Does what a handle does, with arguments of the given types. Gives the type of the result. */
uint32_t ph_vm_put_handle(vm_writer *w, const ph_handle *handle, const uint32_t *args,
                          const ph_type *const *types, uint32_t count, const ph_type **result);

/* ---- lambdas.c, bootstraps.c and dynamic_constants.c ---- */

typedef struct vm_lambda {
    const ph_dynamic *site;
    const ph_class *host;
    PH_VECTOR(const ph_type *) interfaces;
    PH_VECTOR(const ph_signature *) signatures; /* of its method and its bridges */
} vm_lambda;

/* The stub that makes the lambda of a call site in `host`. */
vm_routine *ph_vm_lambda_factory(vm *m, const ph_dynamic *site, const ph_class *host);

/* The lambda's own method for a reference, or NULL if it inherits that. */
vm_routine *ph_vm_lambda_method(vm *m, vm_class *class_, const ph_method_ref *ref);

/* The stub for any call site in `host`. */
vm_routine *ph_vm_bootstrap(vm *m, const ph_dynamic *site, const ph_class *host);

/* The value of any constant in `host`. The first use of a dynamic one first runs its bootstrap method. */
ph_datum ph_vm_constant(vm *m, ph_constant constant, const ph_class *host);

/* The type of a constant as a bootstrap method gets it. */
const ph_type *ph_vm_constant_type(vm *m, ph_constant constant);

#endif
