/* Looking up members by name. The results are stand-ins that tell which member they are, and little else. */
#include "natives.h"

#include <phial/loading.h>
#include <phial/reflective_api.h>
#include <phial/resolution.h>

static ph_target look_up(vm_call *call)
{
    vm *m = call->m;
    ph_finder finder = {m->program, m->workspace, &m->scratch};
    ph_method_ref callee = {call->method->owner->type, call->method->name, call->method->signature};
    const ph_reflective_api *api;
    if (ph_match_reflective_api(&finder, &callee, false, &api) != PH_YES)
        ph_vm_refuse(call);
    ph_known *operands = ph_new(&m->scratch, ph_known, call->count);
    for (uint32_t i = 0; i < call->count; i++)
        operands[i] = ph_vm_known_arg(call, i);
    ph_targets targets = {0};
    ph_vm_spend(m, 100);
    ph_look_up(&finder, api, (ph_tuple){operands, call->count}, &targets);
    bool may_fail = targets.count == 2 && targets.items[0].kind == PH_TARGET_EXCEPTION &&
                    targets.items[1].kind != PH_TARGET_EXCEPTION && m->supervisor;
    if (targets.count != 1U + may_fail || ph_last(&targets).kind == PH_TARGET_UNKNOWN)
        ph_vm_refuse(call);
    if (may_fail)
        ph_allow_linkage_error(m->supervisor);
    if (m->supervisor && ph_vm_class_arg(call, 0)->definition)
        ph_check_linking(m->supervisor, ph_vm_class_arg(call, 0)->definition);
    return ph_last(&targets);
}

void ph_vm_find_member(vm_call *call)
{
    vm *m = call->m;
    ph_target target = look_up(call);
    if (target.kind == PH_TARGET_EXCEPTION)
        ph_vm_raise(m, target.exception + strlen("java/lang/"), NULL);
    vm_class *class_ = ph_vm_load(m, call->method->signature->result);
    call->result.object = target.kind == PH_TARGET_FIELD
                              ? ph_vm_new_shared(m, class_, VM_REFLECTS_FIELD, target.field)
                              : ph_vm_new_shared(m, class_, VM_REFLECTS_METHOD, target.method);
}

/* ---- Members ---- */

static const ph_method *method_of(vm_call *call)
{
    const ph_method *method = ph_vm_secret(call->args[0].object, VM_REFLECTS_METHOD);
    if (!method)
        ph_vm_refuse(call);
    return method;
}

static void get_modifiers(vm_call *call)
{
    const ph_field *field = ph_vm_secret(call->args[0].object, VM_REFLECTS_FIELD);
    call->result.bits = field ? field->flags : method_of(call)->flags;
}

/* What the JDK's modules open depends on the command line. Nothing that is modelled heeds the flag. */
static void set_accessible(vm_call *call)
{
    if (call->method->flags & PH_ACC_STATIC)
        ph_vm_refuse(call);
    const ph_field *field = ph_vm_secret(call->args[0].object, VM_REFLECTS_FIELD);
    if (ph_is_in_jdk(field ? field->owner : method_of(call)->owner))
        ph_vm_refuse(call);
}

static void count_parameters(vm_call *call)
{
    call->result.bits = method_of(call)->signature->parameter_count;
}

/* ---- Constructors without parameters ---- */

static uint32_t write_construction(vm_writer *w, const void *variant)
{
    const ph_method *constructor = variant;
    uint32_t object = ph_vm_put(w, PH_NEW, (ph_detail){.type = constructor->owner->type}, NULL, 0);
    ph_vm_put_routine(w, ph_vm_routine(w->m, constructor), VM_ARGS(object));
    return object;
}

/* Only where the JVM is sure to allow it, with or without setAccessible. */
static void construct(vm_call *call, const ph_method *constructor)
{
    vm *m = call->m;
    const ph_class *owner = constructor ? constructor->owner : NULL;
    const ph_class *caller = ph_vm_caller(call, 0);
    if (!owner || constructor->signature->parameter_count || owner->flags & (PH_ACC_ABSTRACT | PH_ACC_ENUM) ||
        (ph_is_in_jdk(owner) && !ph_vm_is_in_base_module(owner->type)) ||
        ph_is_concealed_from(m->program, caller, owner->type))
        ph_vm_refuse(call);
    bool is_public = owner->flags & constructor->flags & PH_ACC_PUBLIC;
    if (!is_public &&
        (!ph_in_same_package(caller->type, owner->type) ||
         ph_is_accessible(m->program, caller, owner->type, owner, constructor->flags) != PH_YES))
        ph_vm_refuse(call);
    ph_vm_initialize(m, ph_vm_load(m, owner->type));
    ph_vm_delegate(call, write_construction, constructor);
}

void ph_vm_instantiate(vm_call *call)
{
    const ph_class *class_ = ph_vm_class_arg(call, 0)->definition;
    construct(call, class_ ? ph_declared_method(call->m->program, class_, "<init>", "()V") : NULL);
}

static void new_instance(vm_call *call)
{
    if (call->args[1].object && ph_array_length(call->args[1].object))
        ph_vm_refuse(call);
    construct(call, method_of(call));
    call->instead->wrapper = "reflect/InvocationTargetException";
    call->instead->wraps_errors = true;
}

#define ANY_EXECUTABLE                                                                                       \
    {"getParameterCount", count_parameters}, {"getParameterTypes", ph_vm_run_model}, ANY_MEMBER

#define ANY_MEMBER                                                                                           \
    {"getDeclaringClass", ph_vm_run_model}, {"getModifiers", get_modifiers},                                 \
        {"setAccessible", set_accessible},                                                                   \
    {                                                                                                        \
        "*", ph_vm_refuse                                                                                    \
    }

const vm_natives ph_vm_reflection_natives[] = {
    {"java/lang/reflect/AccessibleObject", VM_NATIVES({"*", ph_vm_refuse}), true},
    {"java/lang/reflect/Constructor", VM_NATIVES({"newInstance", new_instance}, ANY_EXECUTABLE), true},
    {"java/lang/reflect/Executable", VM_NATIVES({"*", ph_vm_refuse}), true},
    {"java/lang/reflect/Field",
     VM_NATIVES({"getName", ph_vm_run_model}, {"getType", ph_vm_run_model}, ANY_MEMBER), true},
    {"java/lang/reflect/Method",
     VM_NATIVES({"getName", ph_vm_run_model}, {"getReturnType", ph_vm_run_model}, ANY_EXECUTABLE), true},
    {0},
};
