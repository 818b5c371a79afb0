/* The loop that runs steps. Each step first notes itself in its frame, since it may never come back. */
#include "machine.h"
#include "natives/natives.h"

#define INLINE __attribute__((always_inline)) static inline

INLINE ph_object *dereference(vm *m, ph_datum reference)
{
    if (PH_UNLIKELY(!reference.object))
        ph_vm_raise(m, "NullPointerException", NULL);
    return reference.object;
}

static PH_NORETURN void stop_on_type(vm *m, const ph_object *object, const char *wanted)
{
    ph_vm_stop(m, PH_ILL_TYPED, "%s is needed, and this is of type %s", wanted,
               ph_type_name(&m->scratch, object->class_->type));
}

INLINE ph_detail compute(vm *m, ph_opcode op, ph_detail a, ph_detail b)
{
    if (PH_UNLIKELY(ph_divides_by_zero(op, b)))
        ph_vm_raise(m, "ArithmeticException", "/ by zero");
    return ph_compute(op, a, b);
}

/* ---- Objects ---- */

INLINE ph_object *indexed(vm *m, ph_sort storage, ph_datum reference, ph_datum index)
{
    ph_object *array = dereference(m, reference);
    if (PH_UNLIKELY(array->class_->storage != storage))
        stop_on_type(m, array, "another type of array");
    if (PH_UNLIKELY(index.bits >= array->length))
        ph_vm_raise(m, "ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %u",
                    (int)index.integer, array->length);
    return array;
}

INLINE void load(vm *m, ph_sort storage, const vm_step *step, ph_datum *r)
{
    r[step->v] = ph_vm_get_item(indexed(m, storage, r[step->a], r[step->b])->slots, storage, r[step->b].bits);
}

INLINE void store(vm *m, ph_sort storage, const vm_step *step, const ph_datum *r)
{
    ph_object *array = indexed(m, storage, r[step->a], r[step->b]);
    vm_class *component = array->class_->component;
    ph_datum item = r[step->c];
    if (storage == PH_TYPE_BYTE)
        item.number = ph_narrowed(component->type->sort, item.number);
    if (storage == PH_TYPE_CLASS && item.object && component->type != m->common->object &&
        !ph_vm_is_subclass(m, item.object->class_, component))
        ph_vm_raise(m, "ArrayStoreException", "%s", ph_type_name(&m->scratch, item.object->class_->type));
    ph_vm_set_item(array->slots, storage, r[step->b].bits, item);
}

INLINE uint32_t length_of(vm *m, ph_datum reference)
{
    const ph_object *array = dereference(m, reference);
    if (PH_UNLIKELY(!array->class_->component))
        stop_on_type(m, array, "an array");
    return array->length;
}

INLINE ph_datum *slot_of(vm *m, const vm_step *step, ph_datum reference)
{
    ph_object *object = dereference(m, reference);
    if (PH_UNLIKELY(step->b >= object->class_->slot_count || object->class_->fields[step->b] != step->field))
        stop_on_type(m, object, "an object with this field");
    return &object->slots[step->b];
}

INLINE ph_datum *static_of(vm *m, const vm_step *step)
{
    ph_vm_initialize(m, step->class_);
    return &step->class_->statics[step->b];
}

INLINE ph_datum narrowed(const vm_step *step, ph_datum value)
{
    if (step->detail <= PH_TYPE_SHORT && value.bits != PH_UNKNOWN_BITS)
        value.number = ph_narrowed(step->detail, value.number);
    return value;
}

INLINE bool passes(vm *m, vm_step *step, const ph_object *object)
{
    if (object->class_ == step->passed)
        return true;
    if (!ph_vm_is_subclass(m, object->class_, step->class_))
        return false;
    step->passed = object->class_;
    return true;
}

INLINE ph_datum cast(vm *m, vm_step *step, ph_datum reference)
{
    if (reference.object && !passes(m, step, reference.object))
        ph_vm_raise(m, "ClassCastException", "class %s cannot be cast to class %s",
                    ph_type_name(&m->scratch, reference.object->class_->type),
                    ph_type_name(&m->scratch, step->class_->type));
    return reference;
}

/* Monitors are structured, as in HotSpot: a frame releases only what it took. */
static void unlock(vm *m, const ph_object *object)
{
    for (uint32_t i = m->locks.count; i-- > m->frame->first_lock;)
        if (m->locks.items[i] == object) {
            ph_vm_spend(m, m->locks.count - i);
            m->locks.items[i] = ph_last(&m->locks);
            m->locks.count--;
            return;
        }
    ph_vm_raise(m, "IllegalMonitorStateException", "current thread is not owner");
}

static void lock(vm *m, ph_object *object)
{
    if ((int64_t)(m->locks.count * sizeof object) > m->memory_left)
        ph_vm_stop_over_budget(m);
    ph_push(&m->arena, &m->locks, object);
}

bool ph_vm_needs_no_link(const vm_step *step, ph_datum *r)
{
    if ((step->detail != PH_CHECKCAST && step->detail != PH_INSTANCEOF) || r[step->a].object)
        return false;
    r[step->v].bits = 0;
    return true;
}

/* ---- Calls. These give the next step, which is in the machine's top frame. ---- */

static const ph_datum *gather(vm *m, const vm_step *step, const ph_datum *r)
{
    ph_datum *args = ph_new_uninitialized(&m->scratch, ph_datum, step->count);
    for (uint32_t i = 0; i < step->count; i++)
        args[i] = r[step->args[i]];
    return args;
}

static ph_object *new_array(vm *m, const vm_step *step, const ph_datum *r)
{
    if (step->count == 1)
        return ph_vm_new_array(m, step->class_, r[step->a].integer);
    ph_mark mark = ph_arena_mark(&m->scratch);
    ph_object *array = ph_vm_new_arrays(m, step->class_, gather(m, step, r), step->count);
    ph_arena_rewind(&m->scratch, mark);
    return array;
}

/* A class's slots are in the order of its layout. */
static ph_object *new_value(vm *m, const vm_step *step, const ph_datum *r)
{
    ph_object *object = ph_vm_new(m, step->class_);
    for (uint32_t i = 0; i < step->count; i++)
        object->slots[i].number = ph_narrowed(step->class_->fields[i]->type->sort, r[step->args[i]].number);
    return object;
}

INLINE vm_step *enter(vm *m, vm_routine *routine, const vm_step *step, const ph_datum *r)
{
    if (PH_UNLIKELY(!routine->steps))
        ph_vm_compile(m, routine);
    ph_datum *parameters = ph_vm_push(m, routine)->values + 1;
    for (uint32_t i = 0; i < step->count; i++)
        parameters[i] = r[step->args[i]];
    return routine->steps;
}

static vm_step *call_c(vm *m, const vm_routine *routine, vm_step *step, ph_datum *r)
{
    ph_mark mark = ph_arena_mark(&m->scratch);
    vm_call call = {m, routine ? routine->method : NULL, gather(m, step, r), step->count};
    if (routine)
        ph_vm_call_native(routine->native, &call);
    else
        step->function(&call);
    ph_arena_rewind(&m->scratch, mark);
    if (call.instead)
        return enter(m, call.instead, step, r);
    r[step->v] = call.result;
    return step + 1;
}

INLINE vm_step *call(vm *m, vm_step *step, ph_datum *r)
{
    vm_routine *routine = step->routine;
    if (step->operation == VM_CALL_STATIC) {
        if (routine->class_)
            ph_vm_initialize(m, routine->class_);
    } else {
        vm_class *receiver = dereference(m, r[step->a])->class_;
        if (step->operation == VM_CALL_VIRTUAL) {
            if (PH_UNLIKELY(step->site->receiver != receiver))
                ph_vm_select(m, step->site, receiver);
            routine = step->site->selected;
        }
    }
    return PH_UNLIKELY(routine->native) ? call_c(m, routine, step, r) : enter(m, routine, step, r);
}

/* Gives NULL if no frame is left. */
INLINE vm_step *leave(vm *m, const vm_step *step, const ph_datum *r)
{
    ph_datum result = step->a ? narrowed(step, r[step->a]) : (ph_datum){0};
    bool ran_first = m->frame->routine->runs_first;
    if (PH_UNLIKELY(m->locks.count > m->frame->first_lock))
        ph_vm_raise(m, "IllegalMonitorStateException", NULL);
    m->steps_left -= step->count;
    ph_vm_pop(m);
    vm_frame *caller = m->frame;
    if (PH_UNLIKELY(!caller)) {
        m->outcome = (ph_outcome){PH_RETURNED, result};
        return NULL;
    }
    if (PH_UNLIKELY(ran_first))
        return caller->step;
    caller->values[caller->step->v] = result;
    return caller->step + 1;
}

/* ---- Branches ---- */

INLINE vm_step *branch(vm *m, const vm_frame *frame, vm_step *step, bool is_taken)
{
    ph_vm_spend(m, step->count);
    return is_taken ? frame->routine->steps + step->c : step + 1;
}

static vm_step *choose_case(vm *m, const vm_routine *routine, const vm_step *step, ph_datum key)
{
    ph_edge e = ph_switch_edge(routine->ir, ph_block_of(routine->ir, step->v), (int32_t)key.integer);
    ph_vm_spend(m, step->count);
    return routine->steps + routine->edge_starts[e];
}

/* The steps that are rare, or slow in any case. Returns the next one. */
static vm_step *run_rare_step(vm *m, vm_step *step, ph_datum *r)
{
    const vm_routine *routine = m->frame->routine;
    const ph_observer *observer = &m->options.observer;
    switch ((vm_operation)step->operation) {
    case VM_THROW: ph_vm_unwind(m, dereference(m, r[step->a])); return m->frame ? m->frame->step : NULL;
    case VM_LOCK: lock(m, dereference(m, r[step->a])); break;
    case VM_UNLOCK: unlock(m, dereference(m, r[step->a])); break;
    case VM_LINK:
        if (ph_vm_needs_no_link(step, r))
            break;
        ph_vm_link(m, step);
        return step;
    case VM_CALL_C: return call_c(m, NULL, step, r);
    case VM_INITIALIZE: ph_vm_initialize(m, step->class_); break;
    case VM_CONSTANT:
        r[step->a] = ph_vm_constant(m, ph_constant_of(routine->ir, step->a), ph_vm_rights(m));
        break;
    case VM_CHECK_PI: ph_vm_check_pi(m, step->v); break;
    case VM_SEE_VALUE: observer->on_value(observer->user, routine->ir, step->v, r); break;
    case VM_SEE_EDGE: observer->on_edge(observer->user, routine->ir, step->b, r); break;
    default: break;
    }
    return step + 1;
}

void ph_vm_interpret(vm *m)
{
    vm_frame *frame = m->frame;
    ph_datum *r = frame->values;
    for (vm_step *step = frame->step;;) {
        frame->step = step;
        switch (step->operation) {
            /* A case for each opcode lets the compiler reduce ph_compute to that one operation. */
#define PH_OPCODE(opcode, ...)                                                                               \
    case opcode:                                                                                             \
        if (ph_is_arithmetic(opcode))                                                                        \
            r[step->v].number = compute(m, opcode, r[step->a].number, r[step->b].number);                    \
        break;
#include <phial/ops.def>
#undef PH_OPCODE
        case VM_MOVE: r[step->v] = r[step->a]; break;
        case VM_JUMP: step = branch(m, frame, step, true); continue;
        case VM_IF:
            step = branch(m, frame, step,
                          step->detail & ph_compare_integers(r[step->a].integer, r[step->b].integer));
            continue;
        case VM_IF_SAME:
            step = branch(m, frame, step,
                          ph_vm_are_same(m, r[step->a].object, r[step->b].object) == (step->detail == PH_EQ));
            continue;
        case VM_SWITCH: step = choose_case(m, frame->routine, step, r[step->a]); continue;
#define ITEMS(storage)                                                                                       \
    case VM_LOAD + (storage): load(m, storage, step, r); break;                                              \
    case VM_STORE + (storage): store(m, storage, step, r); break
            ITEMS(PH_TYPE_BYTE);
            ITEMS(PH_TYPE_CHAR);
            ITEMS(PH_TYPE_SHORT);
            ITEMS(PH_TYPE_INT);
            ITEMS(PH_TYPE_LONG);
            ITEMS(PH_TYPE_FLOAT);
            ITEMS(PH_TYPE_DOUBLE);
            ITEMS(PH_TYPE_CLASS);
        case VM_LENGTH: r[step->v].integer = length_of(m, r[step->a]); break;
        case VM_NEW:
            ph_vm_initialize(m, step->class_);
            r[step->v].object = ph_vm_new(m, step->class_);
            break;
        case VM_NEW_VALUE: r[step->v].object = new_value(m, step, r); break;
        case VM_NEW_ARRAY: r[step->v].object = new_array(m, step, r); break;
        case VM_GET_STATIC: r[step->v] = *static_of(m, step); break;
        case VM_PUT_STATIC: *static_of(m, step) = narrowed(step, r[step->a]); break;
        case VM_GET_FIELD: r[step->v] = *slot_of(m, step, r[step->a]); break;
        case VM_PUT_FIELD: *slot_of(m, step, r[step->a]) = narrowed(step, r[step->c]); break;
        case VM_CAST: r[step->v] = cast(m, step, r[step->a]); break;
        case VM_INSTANCE_OF: r[step->v].bits = r[step->a].object && passes(m, step, r[step->a].object); break;
        case VM_GUARD: step += !ph_admit(m->supervisor, step + 1); break;

        case VM_CALL_STATIC:
        case VM_CALL_DIRECT:
        case VM_CALL_VIRTUAL: step = call(m, step, r); goto change_frame;
        case VM_RETURN: step = leave(m, step, r); goto change_frame;
        default:
            step = run_rare_step(m, step, r);
        change_frame:
            if (PH_UNLIKELY(!step))
                return;
            frame = m->frame;
            r = frame->values;
            continue;
        }
        step++;
    }
}
