/* Unsafe and VarHandle, on fields and array items. Each access is checked, so neither is unsafe here. */
#include "natives.h"

#include <phial/resolution.h>

/* The offset of an object's first slot, and of an array's first item. */
enum { BASE_OFFSET = 16 };

/* A slot of an object, or a place among the items of an array. */
typedef struct place {
    ph_object *object;
    size_t offset;       /* in bytes, from the first slot or item */
    const ph_type *type; /* of the access */
    bool is_swapped;     /* its bytes are in the other order */
} place;

static bool is_slot(place at)
{
    return !at.object->class_->component || at.object->class_->storage == PH_TYPE_CLASS;
}

static const ph_type *declared_type(place at)
{
    const vm_class *class_ = at.object->class_;
    return class_->component ? class_->component->type : class_->fields[at.offset / sizeof(ph_datum)]->type;
}

static bool is_valid(place at)
{
    const vm_class *class_ = at.object->class_;
    ph_sort storage = ph_vm_storage(at.type);
    size_t size = class_->component ? at.object->length * ph_vm_item_size(class_->storage)
                                    : class_->slot_count * sizeof(ph_datum);
    if (at.offset >= size || ph_vm_item_size(storage) > size - at.offset)
        return false;
    return is_slot(at) ? at.offset % sizeof(ph_datum) == 0 && ph_vm_storage(declared_type(at)) == storage
                       : storage != PH_TYPE_CLASS;
}

static ph_datum in_order(place at, ph_datum value)
{
    ph_sort storage = ph_vm_storage(at.type);
    uint8_t bytes[sizeof value];
    uint8_t swapped[sizeof value];
    size_t size = ph_vm_item_size(storage);
    ph_vm_set_item(bytes, storage, 0, value);
    for (size_t i = 0; i < size; i++)
        swapped[i] = bytes[at.is_swapped ? size - 1 - i : i];
    return ph_vm_get_item(swapped, storage, 0);
}

static ph_datum load(vm *m, place at)
{
    if (is_slot(at))
        return ph_vm_read(m, at.object, (uint32_t)(at.offset / sizeof(ph_datum)));
    ph_check_read(m->supervisor, at.object, 0);
    return in_order(at, ph_vm_get_item((char *)at.object->slots + at.offset, ph_vm_storage(at.type), 0));
}

static void store(vm *m, place at, ph_datum value)
{
    ph_check_write(m->supervisor, at.object);
    if (at.type->kind == PH_KIND_REFERENCE && value.object &&
        !ph_is_instance(m, value.object, declared_type(at)))
        ph_vm_raise(m, at.object->class_->component ? "ArrayStoreException" : "ClassCastException", NULL);
    if (is_slot(at))
        at.object->slots[at.offset / sizeof(ph_datum)].number = ph_narrowed(at.type->sort, value.number);
    else
        ph_vm_set_item((char *)at.object->slots + at.offset, ph_vm_storage(at.type), 0, in_order(at, value));
}

/* Both classes name their operations alike. The operands are the arguments from `first` on. */
static void operate(vm_call *call, place at, uint32_t first)
{
    vm *m = call->m;
    const char *name = call->method->name;
    const ph_datum *operands = call->args + first;
    uint32_t count = call->count - first;
    if (!at.object || !is_valid(at))
        ph_vm_refuse(call);
    if (count == 1 && ph_is_listed(name, PH_ONE_OF("put*", "set*"))) {
        store(m, at, operands[0]);
        return;
    }
    ph_datum old = call->result = load(m, at);
    if (count == 2 && strstr(name, "ompareAnd")) {
        if (old.bits == operands[0].bits)
            store(m, at, operands[1]);
        if (strstr(name, "AndSet"))
            call->result.bits = old.bits == operands[0].bits;
    } else if (count == 1 && ph_is_listed(name, PH_ONE_OF("getAndSet*"))) {
        store(m, at, operands[0]);
    } else if (count == 1 && ph_is_listed(name, PH_ONE_OF("getAndAdd*")) && at.type->kind <= PH_KIND_LONG) {
        ph_opcode add = at.type->kind == PH_KIND_INT ? PH_IADD : PH_LADD;
        store(m, at, (ph_datum){.number = ph_compute(add, old.number, operands[0].number)});
    } else if (count != 0 || !ph_is_listed(name, PH_ONE_OF("get*"))) {
        ph_vm_refuse(call);
    }
}

/* ---- Unsafe ---- */

static void access_unsafely(vm_call *call)
{
    const ph_signature *signature = call->method->signature;
    if (!ph_is_listed(signature->descriptor, PH_ONE_OF("(Ljava/lang/Object;J*")))
        ph_vm_refuse(call);
    const ph_type *type = signature->parameter_count > 2 ? signature->parameters[2] : signature->result;
    operate(call, (place){call->args[1].object, call->args[2].bits - BASE_OFFSET, type}, 3);
}

static void get_array_scale(vm_call *call)
{
    call->result.bits = ph_vm_item_size(ph_vm_class_arg(call, 1)->storage);
}

static void get_field_offset(vm_call *call)
{
    vm *m = call->m;
    const ph_field *field = ph_vm_secret(ph_vm_object_arg(call, 1), VM_REFLECTS_FIELD);
    vm_class *class_ = field ? ph_vm_load(m, field->owner->type) : ph_vm_class_arg(call, 1);
    if (!class_->definition)
        ph_vm_refuse(call);
    uint32_t slot =
        ph_vm_slot_named(m, class_, field ? field->name : ph_vm_text(m, call->args[2].object).chars);
    call->result.bits = BASE_OFFSET + slot * sizeof(ph_datum);
}

static void ensure_initialized(vm_call *call)
{
    ph_vm_initialize(call->m, ph_vm_class_arg(call, 1));
    call->result = call->args[1];
}

static void allocate_instance(vm_call *call)
{
    vm_class *class_ = ph_vm_class_arg(call, 1);
    if (!class_->definition || class_->definition->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE))
        ph_vm_refuse(call);
    ph_vm_initialize(call->m, class_);
    call->result.object = ph_vm_new(call->m, class_);
}

/* The JVM overwrites these after the class is initialised. */
static void set_unsafe_constants(vm_call *call)
{
    vm_class *class_ = ph_vm_class(call->m, call->method->owner->type);
    ph_vm_static_named(call->m, class_, "ADDRESS_SIZE0")->bits = sizeof(void *);
    ph_vm_static_named(call->m, class_, "PAGE_SIZE")->bits = 4096;
    ph_vm_static_named(call->m, class_, "BIG_ENDIAN")->bits = VM_IS_BIG_ENDIAN;
    ph_vm_static_named(call->m, class_, "UNALIGNED_ACCESS")->bits = true;
}

/* ---- Field updaters. The JDK's constructors would ask for class loaders. ---- */

/* The row has the sort of the field, and the name of the nested class that implements the updater. */
static void new_updater(vm_call *call)
{
    vm *m = call->m;
    ph_sort sort = call->native->constant;
    const vm_class *holder = ph_vm_class_arg(call, 0);
    const char *name = ph_vm_text(m, call->args[call->count - 1].object).chars;
    const ph_type *type = sort == PH_TYPE_CLASS ? ph_vm_class_arg(call, 1)->type : m->common->primitive[sort];
    const ph_field *field =
        holder->definition ? ph_declared_field(m->program, holder->definition, name, NULL) : NULL;
    if (!field || field->type != type || ph_vm_storage(type) != sort ||
        (field->flags & (PH_ACC_VOLATILE | PH_ACC_STATIC)) != PH_ACC_VOLATILE ||
        !ph_in_same_package(ph_vm_caller(call, 0)->type, holder->type) ||
        ph_is_accessible(m->program, ph_vm_caller(call, 0), holder->type, field->owner, field->flags) !=
            PH_YES)
        ph_vm_refuse(call);
    vm_class *class_ = ph_vm_system_class(
        m, ph_format(&m->scratch, "%s$%s", call->method->owner->type->name, call->native->text));
    ph_vm_initialize(m, class_);
    ph_datum *slots = (call->result.object = ph_vm_new(m, class_))->slots;
    slots[ph_vm_slot_named(m, class_, "tclass")] = slots[ph_vm_slot_named(m, class_, "cclass")] =
        call->args[0];
    slots[ph_vm_slot_named(m, class_, "offset")].bits =
        m->supervisor ? PH_UNKNOWN_BITS
                      : BASE_OFFSET + holder->slots[ph_vm_field_index(field)] * sizeof(ph_datum);
    if (sort == PH_TYPE_CLASS)
        slots[ph_vm_slot_named(m, class_, "vclass")] = call->args[1];
}

/* ---- Lookups and variable handles ---- */

ph_object *ph_vm_lookup(vm *m, const ph_class *class_)
{
    ph_vm_spend(m, 100);
    return ph_vm_new_shared(m, ph_vm_system_class(m, "java/lang/invoke/MethodHandles$Lookup"), VM_LOOKS_UP,
                            class_);
}

static void get_lookup(vm_call *call)
{
    call->result.object = ph_vm_lookup(call->m, ph_vm_caller(call, 0));
}

static void get_private_lookup(vm_call *call)
{
    const ph_class *target = ph_vm_class_arg(call, 0)->definition;
    if (!target || !ph_is_in_jdk(ph_vm_caller(call, 0)))
        ph_vm_refuse(call);
    call->result.object = ph_vm_lookup(call->m, target);
}

static const ph_class *lookup_class(vm_call *call)
{
    const ph_class *class_ = ph_vm_secret(call->args[0].object, VM_LOOKS_UP);
    if (!class_)
        ph_vm_refuse(call);
    return class_;
}

static void get_lookup_class(vm_call *call)
{
    call->result.object = ph_vm_mirror(call->m, ph_vm_class(call->m, lookup_class(call)->type));
}

/* What a VarHandle keeps. */
typedef struct variable {
    const ph_type *holder, *type;
    const ph_field *field; /* NULL for the items of an array, or for a view of bytes as another type */
    bool is_swapped;       /* a view in the other byte order */
} variable;

static void give_handle(vm_call *call, variable v)
{
    vm *m = call->m;
    vm_class *class_ = ph_vm_system_class(m, "java/lang/invoke/VarHandle");
    ph_vm_spend(m, 100);
    call->result.object = ph_vm_new_shared(m, class_, VM_HANDLES_VARIABLE, ph_copy(&m->arena, &v, sizeof v));
}

static void find_field_handle(vm_call *call)
{
    vm *m = call->m;
    ph_field_ref ref = {ph_vm_class_arg(call, 1)->type,
                        ph_intern(m->universe, ph_vm_text(m, call->args[2].object)),
                        ph_vm_class_arg(call, 3)->type};
    const ph_field *field = ph_resolve_field(m->program, &ref, &m->scratch).field;
    if (!field || field->flags & (PH_ACC_STATIC | PH_ACC_FINAL) ||
        ph_is_accessible(m->program, lookup_class(call), ref.owner, field->owner, field->flags) != PH_YES)
        ph_vm_refuse(call);
    give_handle(call, (variable){ref.owner, field->type, field});
}

static void get_item_handle(vm_call *call)
{
    const vm_class *array = ph_vm_class_arg(call, 0);
    if (!array->component)
        ph_vm_refuse(call);
    give_handle(call, (variable){array->type, array->component->type});
}

static void get_view_handle(vm_call *call)
{
    vm *m = call->m;
    const vm_class *view = ph_vm_class_arg(call, 0);
    vm_class *order = ph_vm_system_class(m, "java/nio/ByteOrder");
    if (view->storage < PH_TYPE_CHAR || view->storage > PH_TYPE_DOUBLE)
        ph_vm_refuse(call);
    bool is_big_endian = ph_vm_object_arg(call, 1) == ph_vm_static_named(m, order, "BIG_ENDIAN")->object;
    give_handle(call, (variable){ph_array_of(m->universe, m->common->primitive[PH_TYPE_BYTE]),
                                 view->component->type, .is_swapped = is_big_endian != VM_IS_BIG_ENDIAN});
}

/* Whether the call site needs no conversion but a cast. */
static bool fits(const ph_method *site, const variable *v, uint32_t first)
{
    const ph_signature *signature = site->signature;
    ph_kind result = strstr(site->name, "ompareAndSet") ? PH_KIND_INT : v->type->kind;
    if (signature->parameter_count + 1U < first || signature->parameters[0]->kind != PH_KIND_REFERENCE ||
        (!v->field && signature->parameters[1]->kind != PH_KIND_INT) ||
        (signature->result->kind != result && signature->result->kind != PH_KIND_VOID))
        return false;
    for (uint32_t i = first - 1; i < signature->parameter_count; i++)
        if (signature->parameters[i]->kind != v->type->kind)
            return false;
    return true;
}

static place place_of(vm_call *call, const variable *v)
{
    ph_object *object = ph_vm_object_arg(call, 1);
    if (!ph_is_instance(call->m, object, v->holder))
        ph_vm_raise(call->m, "ClassCastException", NULL);
    if (v->field)
        return (place){object, ph_vm_slot_of(object, v->field) * sizeof(ph_datum), v->type};
    int64_t index = call->args[2].integer;
    place at = {object, (size_t)index * ph_vm_item_size(object->class_->storage), v->type, v->is_swapped};
    if (index < 0 || !is_valid(at))
        ph_vm_raise(call->m, "ArrayIndexOutOfBoundsException", "Index %d is out of bounds", (int)index);
    return at;
}

static void access_by_handle(vm_call *call)
{
    const variable *v = ph_vm_secret(call->args[0].object, VM_HANDLES_VARIABLE);
    uint32_t first = v && v->field ? 2 : 3;
    if (!v || !fits(call->method, v, first))
        ph_vm_refuse(call);
    operate(call, place_of(call, v), first);
    const ph_type *result = call->method->signature->result;
    if (result->kind == PH_KIND_REFERENCE && call->result.object &&
        !ph_is_instance(call->m, call->result.object, result))
        ph_vm_raise(call->m, "ClassCastException", NULL);
}

vm_routine *ph_vm_polymorphic_call(vm *m, const ph_method_ref *ref)
{
    static const vm_native native = {"", access_by_handle};
    ph_method method = {ph_vm_load(m, ref->owner)->definition, ref->name, ref->signature};
    vm_routine routine = {.native = &native, .method = ph_copy(&m->arena, &method, sizeof method)};
    return ph_copy(&m->arena, &routine, sizeof routine);
}

const vm_natives ph_vm_memory_natives[] = {
    {"jdk/internal/misc/Unsafe",
     VM_NATIVES({"arrayBaseOffset0", .constant = BASE_OFFSET}, {"arrayIndexScale0", get_array_scale},
                {"objectFieldOffset", get_field_offset}, {"ensureClassInitialized", ensure_initialized},
                {"allocateInstance", allocate_instance}, {"loadFence"}, {"storeFence"}, {"fullFence"},
                {"get*", access_unsafely, VM_IF_NATIVE}, {"put*", access_unsafely, VM_IF_NATIVE},
                {"compareAndSet*", access_unsafely}, {"compareAndExchange*", access_unsafely})},
    {"jdk/internal/misc/ScopedMemoryAccess", VM_NATIVES({"registerNatives"})},
    {"jdk/internal/misc/UnsafeConstants", VM_NATIVES({"<clinit>", set_unsafe_constants})},
    {"java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
     VM_NATIVES({"newUpdater", new_updater, 0, PH_TYPE_INT, "AtomicIntegerFieldUpdaterImpl"})},
    {"java/util/concurrent/atomic/AtomicLongFieldUpdater",
     VM_NATIVES({"newUpdater", new_updater, 0, PH_TYPE_LONG, "CASUpdater"})},
    {"java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
     VM_NATIVES({"newUpdater", new_updater, 0, PH_TYPE_CLASS, "AtomicReferenceFieldUpdaterImpl"})},
    {"java/util/concurrent/atomic/AtomicLong", VM_NATIVES({"VMSupportsCS8", .constant = true})},
    {"java/lang/invoke/MethodHandles",
     VM_NATIVES({"lookup", get_lookup}, {"privateLookupIn", get_private_lookup},
                {"arrayElementVarHandle", get_item_handle}, {"byteArrayViewVarHandle", get_view_handle},
                {"*", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/lang/invoke/MethodHandles$Lookup",
     VM_NATIVES({"lookupClass", get_lookup_class}, {"findVarHandle", find_field_handle},
                {"ensureInitialized", ensure_initialized}, {"*", ph_vm_refuse}),
     .is_set_up_outside = true},
    {"java/lang/invoke/VarHandle",
     VM_NATIVES({"fullFence"}, {"acquireFence"}, {"releaseFence"}, {"loadLoadFence"}, {"storeStoreFence"}),
     .is_set_up_outside = true},
    {0},
};
