/* Simulating one call on known arguments.
 *
 * The call is supervised as an initializer without a class would be: it owns the objects that it makes, and
 * of all else it sees only what cannot change. But nothing is skipped. It ends at the first step that depends
 * on the run or that writes what it does not own, and so a result is that of every run in which the call
 * returns.
 */
#include "simulation.h"

#include <phial/arithmetic.h>

/* No object is ever collected, and many calls may be tried. */
enum { CALL_STEPS = 200000, CALL_MEMORY = 256 << 10 };

typedef struct request {
    const ph_class *caller;
    const ph_method *method;
    const ph_hosted_argument *arguments;
} request;

static ph_datum datum_of(vm *m, ph_hosted_argument argument)
{
    switch (argument.value.kind) {
    case PH_KNOWN_STRING: {
        /* It may or may not be the literal that has its text. */
        ph_object *string = ph_vm_new_string(m, *argument.value.as.string);
        string->marks |= VM_MAY_BE_CACHED;
        return (ph_datum){.object = string};
    }
    case PH_KNOWN_CLASS: return (ph_datum){.object = ph_vm_mirror(m, ph_vm_load(m, argument.value.as.type))};
    case PH_KNOWN_NULL:
    case PH_KNOWN_OBJECT: return (ph_datum){.object = argument.object};
    default: return (ph_datum){argument.value.as.bits};
    }
}

static void begin(vm *m, void *user)
{
    const request *r = user;
    simulation *s = m->supervisor;
    const ph_class *owner = r->method->owner;
    initializer *call = ph_new(&m->arena, initializer, 1);
    *call = (initializer){ph_vm_load(m, owner->type), owner, ph_is_in_jdk(r->caller), .is_call = true};
    ph_push(&m->arena, &s->started, call);
    call->number = call->lowest_reached = m->owner = s->started.count;
    s->running = call;
    m->memory_left = CALL_MEMORY;
    uint32_t count = r->method->signature->parameter_count + !(r->method->flags & PH_ACC_STATIC);
    ph_datum *arguments = ph_new(&m->scratch, ph_datum, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = datum_of(m, r->arguments[i]);
    call->base = ph_vm_push_entry(m, r->method, arguments);
    s->steps_before_step = m->steps_left = CALL_STEPS;
}

ph_known ph_simulate_call(simulation *s, const ph_class *caller, const ph_method *method,
                          const ph_hosted_argument *arguments, ph_arena *arena)
{
    vm *m = s->m;
    int64_t memory_left = m->memory_left;
    ph_renew_reader(&s->view.reader);
    ph_outcome outcome = ph_vm_run(m, begin, &(request){caller, method, arguments});
    bool is_known =
        outcome.ending == PH_RETURNED && outcome.value.bits != PH_UNKNOWN_BITS && !s->running->uses_layout;
    s->running = NULL;
    m->owner = 0;
    m->memory_left = memory_left;
    const ph_type *type = method->signature->result;
    if (!is_known)
        return (ph_known){0};
    if (type->kind != PH_KIND_REFERENCE)
        return ph_known_of_constant((ph_constant){ph_number_opcode(type->kind), outcome.value.number});
    ph_known value =
        outcome.value.object ? ph_shape_of(s, outcome.value.object, arena).value : (ph_known){PH_KNOWN_NULL};
    return value.kind == PH_KNOWN_OBJECT ? (ph_known){0} : value;
}
