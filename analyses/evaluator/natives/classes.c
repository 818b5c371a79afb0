/* The methods of java.lang.Class. Its fields are the JVM's, so whatever would read them is answered here. */
#include "natives.h"

#include <phial/attributes.h>
#include <phial/loading.h>
#include <phial/reflective_api.h>

vm_class *ph_vm_class_arg(const vm_call *call, uint32_t index)
{
    vm_class *class_ = ph_vm_secret(ph_vm_object_arg(call, index), VM_MIRRORS_CLASS);
    if (!class_)
        ph_vm_stop(call->m, PH_ILL_TYPED, "this Class was not made by the JVM");
    return class_->is_loaded ? class_ : ph_vm_load(call->m, class_->type);
}

/* The JVM makes up the name of a lambda's class. */
static const ph_type *named_type(vm_call *call)
{
    const vm_class *class_ = ph_vm_class_arg(call, 0);
    if (class_->lambda)
        ph_vm_refuse(call);
    return class_->type;
}

static void give_class(vm_call *call, vm_class *class_)
{
    call->result.object = class_ ? ph_vm_mirror(call->m, class_) : NULL;
}

/* The class's own row of InnerClasses, or NULL. */
static const ph_inner_class *nesting_of(vm *m, const ph_type *type)
{
    ph_class_file *file = type->sort == PH_TYPE_CLASS ? ph_open_class(m->workspace, type, NULL) : NULL;
    return file ? ph_nesting_of(file) : NULL;
}

/* ---- Names ---- */

/* The JDK gives the JVM's own strings, which are interned, where they will do, and keeps the others softly.
 */
static void get_source_name(vm_call *call)
{
    vm *m = call->m;
    const ph_type *type = named_type(call);
    ph_known name = ph_vm_predict(call);
    bool is_nested = nesting_of(m, type);
    bool is_simple = strcmp(call->method->name, "getSimpleName") == 0;
    if (name.kind != PH_KNOWN_STRING)
        return;
    if (type->sort != PH_TYPE_ARRAY && (is_simple ? is_nested || !strchr(type->name, '/') : !is_nested)) {
        call->result.object = ph_vm_literal(m, *name.as.string);
    } else if (m->supervisor) {
        call->result.object = ph_vm_new_string(m, *name.as.string);
        call->result.object->marks |= VM_MAY_BE_CACHED;
    } else {
        ph_object *cached = *ph_vm_memo(m, type, (uintptr_t)call->method);
        call->result.object = cached ? cached : ph_vm_new_string(m, *name.as.string);
        *ph_vm_memo(m, type, (uintptr_t)call->method) = call->result.object;
    }
}

/* A stand-in that knows only its name. The rest is the class loader's. */
static void get_package(vm_call *call)
{
    vm *m = call->m;
    const ph_type *type = named_type(call);
    if (type->sort != PH_TYPE_CLASS)
        return;
    vm_class *class_ = ph_vm_system_class(m, "java/lang/Package");
    const char *slash = strrchr(type->name, '/');
    ph_atom name =
        ph_intern(m->universe, (ph_string){type->name, slash ? (size_t)(slash + 1 - type->name) : 0});
    void **package = ph_vm_memo(m, name, (uintptr_t)class_ + (uintptr_t)type->loader);
    if (!*package)
        *package = ph_vm_new_shared(m, class_, VM_STANDS_IN, type);
    call->result.object = *package;
}

const ph_type *ph_vm_type_for_name(vm *m, ph_string name)
{
    const vm_frame *asker = ph_vm_frame_with_ir(m->frame);
    const ph_loader *loader = asker ? asker->routine->method->owner->type->loader : NULL;
    return ph_type_for_name(&(ph_finder){m->program, m->workspace, &m->scratch, loader}, name);
}

bool ph_vm_is_in_base_module(const ph_type *type)
{
    type = ph_element_type(type);
    return type->sort != PH_TYPE_CLASS || ph_class_has_trait(type->name, PH_CLASS_IS_IN_BASE);
}

static void get_class_loader(vm_call *call)
{
    if (!ph_vm_is_in_base_module(named_type(call)) && !ph_vm_varies(call))
        ph_vm_refuse(call);
}

/* A class that is absent here may be present in a run. */
static void for_name(vm_call *call)
{
    vm *m = call->m;
    if (call->count == 2)
        ph_vm_refuse(call);
    ph_string name = ph_vm_text(m, call->args[0].object);
    const ph_type *type = ph_vm_type_for_name(m, name);
    const ph_type *element = type ? ph_element_type(type) : NULL;
    if (call->count == 3 && (call->args[2].object || !type || !ph_vm_is_in_base_module(type)))
        ph_vm_refuse(call);
    if (!type || (element->sort == PH_TYPE_CLASS && !ph_load_if_present(m->program, element))) {
        if (m->supervisor && !(type && ph_vm_is_in_base_module(type)))
            ph_vm_stop(m, PH_UNMODELLED, "a class that is looked up by name is not on the class path");
        ph_vm_raise(m, "ClassNotFoundException", "%s", name.chars);
    }
    vm_class *class_ = ph_vm_load(m, type);
    if (m->supervisor && !ph_always_loads(m->program, ph_vm_caller(call, 0), type, &m->scratch))
        ph_allow_linkage_error(m->supervisor);
    else if (element->sort == PH_TYPE_CLASS &&
             ph_loading_error(m->program, ph_load(m->program, element, PH_HIERARCHY), &m->scratch))
        ph_vm_stop(m, PH_UNMODELLED, "whether %s loads depends on how the JVM is started",
                   ph_type_name(&m->scratch, element));
    if (call->count == 1 || call->args[1].integer)
        ph_vm_initialize(m, class_);
    give_class(call, class_);
}

static void get_primitive_class(vm_call *call)
{
    vm *m = call->m;
    ph_string name = ph_vm_text(m, call->args[0].object);
    for (ph_sort sort = PH_TYPE_VOID; sort < PH_TYPE_NULL; sort++)
        if (ph_string_is(name, m->common->primitive[sort]->name))
            give_class(call, ph_vm_load(m, m->common->primitive[sort]));
}

/* ---- Kinds and relatives ---- */

/* In these ways, the class of a lambda is like Object. */
static void ask_kind(vm_call *call)
{
    if (!ph_vm_class_arg(call, 0)->lambda)
        ph_vm_run_model(call);
}

static void test_hidden(vm_call *call)
{
    call->result.bits = ph_vm_class_arg(call, 0)->lambda != NULL;
}

static void test_record(vm_call *call)
{
    const vm_class *superclass = ph_vm_class_arg(call, 0)->superclass;
    call->result.bits = superclass && ph_type_is(superclass->type, "java/lang/Record");
}

static void test_instance(vm_call *call)
{
    const ph_object *object = call->args[1].object;
    call->result.bits = object && ph_vm_is_subclass(call->m, object->class_, ph_vm_class_arg(call, 0));
}

static void get_modifiers(vm_call *call)
{
    const ph_type *type = named_type(call);
    const ph_class *element = ph_vm_class(call->m, ph_element_type(type))->definition;
    const ph_inner_class *row = nesting_of(call->m, ph_element_type(type));
    uint16_t flags = row ? row->flags : element ? element->flags : PH_ACC_PUBLIC;
    call->result.bits =
        type->sort == PH_TYPE_CLASS
            ? flags & ~(PH_ACC_SUPER | PH_ACC_MODULE)
            : (flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED | PH_ACC_PRIVATE)) | PH_ACC_FINAL | PH_ACC_ABSTRACT;
}

static void desired_assertion_status(vm_call *call)
{
    const ph_class *definition = ph_vm_class_arg(call, 0)->definition;
    ph_assertions assertions = call->m->options.assertions;
    if (!definition || ph_is_in_jdk(definition) ||
        (assertions == PH_ASSERTIONS_UNKNOWN && ph_vm_varies(call)))
        return;
    call->result.bits = assertions == PH_ASSERTIONS_ON;
}

/* ---- Enums. The JDK would call values() by reflection. ---- */

static const ph_method *values_of(vm *m, const vm_class *class_)
{
    if (!class_->definition || !(class_->definition->flags & PH_ACC_ENUM) || !class_->superclass ||
        !ph_type_is(class_->superclass->type, "java/lang/Enum"))
        return NULL;
    const ph_method *values = ph_declared_method(m->program, class_->definition, "values",
                                                 ph_format(&m->scratch, "()[L%s;", class_->type->name));
    return values && values->flags & PH_ACC_STATIC ? values : NULL;
}

static uint32_t write_values(vm_writer *w, const void *values)
{
    return ph_vm_put_routine(w, ph_vm_routine(w->m, values), NULL, 0);
}

/* The JDK keeps one such array for each enum, whoever asks first. So this copy belongs to nobody. */
static void share_constants(vm_call *call)
{
    ph_object *constants = ph_vm_object_arg(call, 0);
    ph_check_read(call->m->supervisor, constants, 0);
    if (constants->class_->storage != PH_TYPE_CLASS)
        return;
    call->result.object = ph_vm_new_array(call->m, constants->class_, constants->length);
    memcpy(call->result.object->slots, constants->slots, constants->length * sizeof(ph_datum));
    call->result.object->owner = 0;
}

static uint32_t write_shared_values(vm_writer *w, const void *values)
{
    uint32_t constants = write_values(w, values);
    return ph_vm_put_function(w, share_constants, VM_ARGS(constants));
}

static void get_enum_constants(vm_call *call)
{
    const ph_method *values = values_of(call->m, ph_vm_class_arg(call, 0));
    if (values)
        ph_vm_delegate(call, write_shared_values, values);
}

/* Takes the constants, the class and a name. */
static void find_enum_constant(vm_call *call)
{
    vm *m = call->m;
    ph_object *constants = ph_vm_object_arg(call, 0);
    vm_class *enum_ = ph_vm_system_class(m, "java/lang/Enum");
    uint32_t slot = ph_vm_slot_named(m, enum_, "name");
    ph_string name = ph_vm_text(m, call->args[2].object);
    for (uint32_t i = constants->class_->storage == PH_TYPE_CLASS ? constants->length : 0; i-- > 0;) {
        call->result = ph_vm_read(m, constants, i);
        if (call->result.object && ph_vm_is_subclass(m, call->result.object->class_, enum_) &&
            ph_string_equals(ph_vm_text(m, ph_vm_read(m, call->result.object, slot).object), name))
            return;
    }
    ph_string owner = ph_vm_name_of(m, ph_mirrored_type(call->args[1].object), "getCanonicalName");
    ph_vm_raise(m, "IllegalArgumentException", "No enum constant %.*s.%s", (int)owner.length, owner.chars,
                name.chars);
}

static uint32_t write_value_of(vm_writer *w, const void *values)
{
    uint32_t constants = write_values(w, values);
    return ph_vm_put_function(w, find_enum_constant, VM_ARGS(constants, 1, 2));
}

static void get_enum_constant(vm_call *call)
{
    const ph_method *values = values_of(call->m, ph_vm_class_arg(call, 0));
    if (!values)
        ph_vm_raise(call->m, "IllegalArgumentException", "the class is no enum");
    ph_vm_delegate(call, write_value_of, values);
}

const vm_natives ph_vm_class_natives[] = {
    {"java/lang/Class",
     VM_NATIVES(
         {"getName", ph_vm_run_model}, {"getPackageName", ph_vm_run_model},
         {"getSimpleName", get_source_name}, {"getCanonicalName", get_source_name}, {"forName", for_name},
         {"getPrimitiveClass", get_primitive_class}, {"isInterface", ask_kind}, {"isArray", ask_kind},
         {"isPrimitive", ask_kind}, {"isHidden", test_hidden}, {"isRecord", test_record},
         {"isInstance", test_instance}, {"isAssignableFrom", ph_vm_run_model},
         {"getModifiers", get_modifiers}, {"getComponentType", ask_kind}, {"componentType", ask_kind},
         {"getSuperclass", ph_vm_run_model}, {"getInterfaces", ph_vm_run_model},
         {"getDeclaringClass", ph_vm_run_model}, {"desiredAssertionStatus", desired_assertion_status},
         {"getEnumConstantsShared", get_enum_constants}, {"getClassLoader*", get_class_loader},
         {"getModule", NULL, VM_VARIES}, {"getPackage", get_package}, {"getDeclaredField", ph_vm_find_member},
         {"getDeclaredMethod", ph_vm_find_member}, {"getDeclaredConstructor", ph_vm_find_member},
         {"getField", ph_vm_find_member}, {"getMethod", ph_vm_find_member},
         {"getConstructor", ph_vm_find_member}, {"getDeclared*", ph_vm_refuse}, {"getMethod*", ph_vm_refuse},
         {"getField*", ph_vm_refuse}, {"getConstructor*", ph_vm_refuse}, {"getResource*", ph_vm_refuse},
         {"newInstance", ph_vm_instantiate}),
     .is_set_up_outside = true},
    {"java/lang/Package", VM_NATIVES({"getName", ph_vm_run_model}, {"*", ph_vm_refuse}), true},
    {"java/lang/Enum", VM_NATIVES({"valueOf", get_enum_constant})},
    {0},
};
