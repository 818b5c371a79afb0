/* The natives of objects, arrays, strings and exceptions. */
#include "natives.h"

static void get_class(vm_call *call)
{
    call->result.object = ph_vm_mirror(call->m, call->args[0].object->class_);
}

void ph_vm_identity_hash(vm_call *call)
{
    ph_object *object = call->args[0].object;
    if (object && !object->hash)
        object->hash = (++call->m->hash_count * 0x9E3779B1U) >> 1 | 1;
    call->result.bits = object ? object->hash : 0;
}

static void clone_object(vm_call *call)
{
    vm *m = call->m;
    ph_object *object = call->args[0].object;
    vm_class *class_ = object->class_;
    if (!ph_is_instance(m, object, m->common->cloneable))
        ph_vm_raise(m, "CloneNotSupportedException", "%s", ph_type_name(&m->scratch, class_->type));
    if (class_->component) {
        ph_check_read(m->supervisor, object, 0);
        call->result.object = ph_vm_new_array(m, class_, object->length);
        memcpy(call->result.object->slots, object->slots, object->length * ph_vm_item_size(class_->storage));
        return;
    }
    call->result.object = ph_vm_new(m, class_);
    for (uint32_t i = 0; i < class_->slot_count; i++)
        call->result.object->slots[i] = ph_vm_read(m, object, i);
}

static bool is_synchronized_on(const vm_frame *frame, const ph_object *object)
{
    const ph_method *method = frame->routine->method;
    return method && method->flags & PH_ACC_SYNCHRONIZED &&
           (method->flags & PH_ACC_STATIC ? ph_mirrored_type(object) == method->owner->type
                                          : frame->values[1].object == object);
}

static bool holds_lock(vm *m, const ph_object *object)
{
    ph_vm_spend(m, m->locks.count + m->options.budgets.depth - (uint64_t)m->depth_left);
    if (ph_contains(&m->locks, object))
        return true;
    for (const vm_frame *frame = m->frame; frame; frame = frame->caller)
        if (is_synchronized_on(frame, object))
            return true;
    return false;
}

void ph_vm_holds_lock(vm_call *call)
{
    call->result.bits = holds_lock(call->m, ph_vm_object_arg(call, 0));
}

/* With one thread, nobody waits. */
static void notify(vm_call *call)
{
    if (call->m->supervisor)
        ph_vm_refuse(call);
    if (!holds_lock(call->m, call->args[0].object))
        ph_vm_raise(call->m, "IllegalMonitorStateException", "current thread is not owner");
}

static void wait_on(vm_call *call)
{
    notify(call);
    ph_vm_refuse(call);
}

/* ---- Arrays ---- */

static void copy_checking_each(vm *m, ph_datum *to, const ph_datum *from, int64_t count, vm_class *component)
{
    for (int64_t i = 0; i < count; i++) {
        if (ph_vm_is_unknown(m, from[i]))
            ph_vm_stop(m, PH_UNMODELLED, "an unknown value is copied to an array of another type");
        if (from[i].object && !ph_vm_is_subclass(m, from[i].object->class_, component))
            ph_vm_raise(m, "ArrayStoreException", "arraycopy: element type mismatch");
        to[i] = from[i];
    }
}

void ph_vm_copy_array(vm_call *call)
{
    vm *m = call->m;
    ph_object *from = ph_vm_object_arg(call, 0);
    ph_object *to = ph_vm_object_arg(call, 2);
    int64_t from_index = call->args[1].integer;
    int64_t to_index = call->args[3].integer;
    int64_t count = call->args[4].integer;
    ph_sort storage = from->class_->storage;
    if (storage == PH_TYPE_VOID ||
        (storage == PH_TYPE_CLASS ? to->class_->storage != storage : to->class_ != from->class_))
        ph_vm_raise(m, "ArrayStoreException", "arraycopy: type mismatch");
    if (from_index < 0 || to_index < 0 || count < 0 || from_index + count > from->length ||
        to_index + count > to->length)
        ph_vm_raise(m, "ArrayIndexOutOfBoundsException", "arraycopy: out of bounds");
    if (count == 0)
        return;

    ph_check_read(m->supervisor, from, 0);
    ph_check_write(m->supervisor, to);
    size_t size = ph_vm_item_size(storage);
    ph_vm_spend(m, (uint64_t)count * size / 32);
    if (ph_vm_is_subclass(m, from->class_, to->class_))
        memmove((char *)to->slots + to_index * size, (char *)from->slots + from_index * size, count * size);
    else
        copy_checking_each(m, to->slots + to_index, from->slots + from_index, count, to->class_->component);
}

static vm_class *array_class(const vm_call *call, uint32_t dimensions)
{
    const vm_class *component = ph_vm_class_arg(call, 0);
    const ph_type *type = component->type;
    for (uint32_t i = 0; type && i < dimensions; i++)
        type = ph_array_of(call->m->universe, type);
    if (!type || !dimensions)
        ph_vm_raise(call->m, "IllegalArgumentException", NULL);
    if (component->lambda)
        ph_vm_stop(call->m, PH_UNMODELLED, "an array of the class of a lambda is not modelled");
    return ph_vm_load(call->m, type);
}

static void new_array(vm_call *call)
{
    call->result.object = ph_vm_new_array(call->m, array_class(call, 1), call->args[1].integer);
}

static void new_arrays(vm_call *call)
{
    ph_object *dimensions = ph_vm_object_arg(call, 1);
    vm_class *class_ = array_class(call, dimensions->length);
    ph_datum lengths[PH_MAX_DIMENSIONS];
    ph_check_read(call->m->supervisor, dimensions, 0);
    for (uint32_t i = 0; i < dimensions->length; i++)
        lengths[i] = ph_array_item(dimensions, i);
    call->result.object = ph_vm_new_arrays(call->m, class_, lengths, dimensions->length);
}

static void get_length(vm_call *call)
{
    const ph_object *array = ph_vm_object_arg(call, 0);
    if (!array->class_->component)
        ph_vm_raise(call->m, "IllegalArgumentException", "Argument is not an array");
    call->result.bits = array->length;
}

static uint32_t write_boxed_load(vm_writer *w, const void *variant)
{
    const vm_class *array = variant;
    uint32_t item = ph_vm_put(w, ph_vm_load_opcode(array->storage), (ph_detail){0}, VM_ARGS(1, 2));
    return ph_vm_put_conversion(w, item, array->component->type, w->m->common->object);
}

static void get_item(vm_call *call)
{
    get_length(call);
    ph_vm_delegate(call, write_boxed_load, call->args[0].object->class_);
}

/* ---- Strings ---- */

/* It keeps no cache, so that a string never changes. */
static void hash_string(vm_call *call)
{
    vm_chars chars = ph_vm_chars(call->m, call->args[0].object);
    uint32_t hash = 0;
    for (uint32_t i = 0; i < chars.count; i++)
        hash = 31 * hash + ph_vm_char_at(chars, i);
    call->result.number = ph_int_number(hash);
}

/* Under a supervisor, whether this one becomes the pool's depends on the run. */
static void intern(vm_call *call)
{
    vm *m = call->m;
    ph_string text = ph_vm_text(m, call->args[0].object);
    if (!m->supervisor && !ph_dictionary_get(&m->interned, text)) {
        text.chars = ph_copy_string(&m->arena, text);
        *ph_dictionary_slot(&m->arena, &m->interned, text) = call->args[0].object;
    }
    call->result.object = ph_vm_literal(m, text);
}

/* ---- Exceptions and references ---- */

static void fill_in_stack_trace(vm_call *call)
{
    vm *m = call->m;
    ph_object *exception = call->result.object = call->args[0].object;
    if (!m->supervisor)
        return;
    vm_class *throwable = ph_vm_class(m, m->common->throwable);
    ph_check_write(m->supervisor, exception);
    exception->slots[ph_vm_slot_named(m, throwable, "backtrace")].bits = PH_UNKNOWN_BITS;
    exception->slots[ph_vm_slot_named(m, throwable, "depth")].bits = PH_UNKNOWN_BITS;
}

/* Nothing is ever collected here, but in a run it may be. */
static ph_datum *referent(const vm_call *call)
{
    vm_class *reference = ph_vm_system_class(call->m, "java/lang/ref/Reference");
    return &call->args[0].object->slots[ph_vm_slot_named(call->m, reference, "referent")];
}

static void get_referent(vm_call *call)
{
    call->result = *referent(call);
}

static void refers_to(vm_call *call)
{
    call->result.bits = referent(call)->object == call->args[1].object;
}

static void clear_referent(vm_call *call)
{
    ph_check_write(call->m->supervisor, call->args[0].object);
    referent(call)->object = NULL;
}

const vm_natives ph_vm_object_natives[] = {
    {"java/lang/Object", VM_NATIVES({"getClass", get_class}, {"hashCode", ph_vm_identity_hash, VM_VARIES},
                                    {"clone", clone_object}, {"notify*", notify}, {"wait", wait_on})},
    {"java/lang/reflect/Array", VM_NATIVES({"newArray", new_array}, {"multiNewArray", new_arrays},
                                           {"getLength", get_length}, {"get", get_item})},
    {"java/lang/String", VM_NATIVES({"hashCode", hash_string}, {"intern", intern})},
    {"java/lang/StringUTF16", VM_NATIVES({"isBigEndian", NULL, VM_IF_NATIVE, VM_IS_BIG_ENDIAN})},
    {"java/lang/Throwable",
     VM_NATIVES({"fillInStackTrace", fill_in_stack_trace, VM_IF_NATIVE}, {"getOurStackTrace", ph_vm_refuse})},
    {"java/lang/NullPointerException", VM_NATIVES({"getExtendedNPEMessage"})},
    {"java/lang/ref/Reference", VM_NATIVES({"<clinit>"}, {"get", get_referent, VM_VARIES},
                                           {"refersTo0", refers_to, VM_VARIES}, {"clear0", clear_referent})},
    {"java/lang/ref/SoftReference", VM_NATIVES({"get", get_referent, VM_VARIES})},
    {0},
};
