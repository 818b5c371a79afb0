/* Dynamically computed constants (JVMS 5.4.3.6). */
#include "machine.h"
#include "natives/natives.h"

#include <phial/resolution.h>

static ph_datum **place_of(vm *m, const ph_dynamic *constant)
{
    return (ph_datum **)ph_vm_memo(m, constant, (uintptr_t)&m->memos);
}

const ph_type *ph_vm_constant_type(vm *m, ph_constant constant)
{
    if (constant.op == PH_DYNAMIC)
        return constant.as.dynamic->type;
    ph_kind kind = ph_constant_kind(constant);
    return kind == PH_KIND_REFERENCE ? m->common->object
                                     : m->common->primitive[PH_TYPE_INT + kind - PH_KIND_INT];
}

static ph_datum ready_constant(vm *m, ph_constant constant)
{
    if (constant.op == PH_METHOD_TYPE || constant.op == PH_METHOD_HANDLE)
        ph_vm_stop(m, PH_UNMODELLED, "method handles and method types are not modelled as objects");
    return constant.op == PH_DYNAMIC ? **place_of(m, constant.as.dynamic) : ph_vm_plain_constant(m, constant);
}

/* Takes the value and its constant. */
static void keep(vm_call *call)
{
    *place_of(call->m, (const ph_dynamic *)(uintptr_t)call->args[1].bits) =
        ph_copy(&call->m->arena, call->args, sizeof *call->args);
}

static bool is_built_in(const ph_bootstrap *bootstrap, const char *name)
{
    return bootstrap->handle->method &&
           ph_method_ref_is(bootstrap->handle->method, "java/lang/invoke/ConstantBootstraps", name, NULL);
}

static uint32_t put_static_final(vm_writer *w, const ph_dynamic *constant)
{
    const ph_bootstrap *bootstrap = constant->bootstrap;
    ph_field_ref *field = ph_new(&w->m->arena, ph_field_ref, 1);
    *field = (ph_field_ref){constant->type, constant->name, constant->type};
    if (bootstrap->argument_count && bootstrap->arguments[0].op == PH_CLASS)
        field->owner = bootstrap->arguments[0].as.type;
    else if (constant->type->kind != PH_KIND_REFERENCE)
        field->owner = ph_boxed_type(w->m->universe, constant->type);
    return ph_vm_put(w, PH_GETSTATIC, (ph_detail){.field = field}, NULL, 0);
}

static uint32_t put_invocation(vm_writer *w, const ph_dynamic *constant, const ph_class *host)
{
    vm *m = w->m;
    const ph_bootstrap *bootstrap = constant->bootstrap;
    const ph_handle *handle = bootstrap->handle;
    uint32_t *args = ph_new(&m->scratch, uint32_t, 3 + bootstrap->argument_count);
    const ph_type **types = ph_new(&m->scratch, const ph_type *, 3 + bootstrap->argument_count);
    uint32_t count = 0;
    bool invokes = is_built_in(bootstrap, "invoke") && bootstrap->argument_count &&
                   bootstrap->arguments[0].op == PH_METHOD_HANDLE;
    if (invokes) {
        handle = bootstrap->arguments[0].as.handle;
    } else {
        ph_object *const leading[] = {ph_vm_lookup(m, host), ph_vm_literal(m, ph_atom_string(constant->name)),
                                      ph_vm_mirror(m, ph_vm_class(m, constant->type))};
        for (; count < PH_COUNT(leading); count++) {
            types[count] = m->common->object;
            args[count] = ph_vm_put_datum(w, (ph_datum){.object = leading[count]});
        }
    }
    for (uint32_t i = invokes; i < bootstrap->argument_count; i++) {
        types[count] = ph_vm_constant_type(m, bootstrap->arguments[i]);
        args[count++] = ph_vm_put_datum(w, ready_constant(m, bootstrap->arguments[i]));
    }

    const ph_method *target =
        handle->method ? ph_resolve_method(m->program, handle->method, &m->scratch).method : NULL;
    if (target && target->flags & PH_ACC_VARARGS)
        ph_vm_stop(m, PH_UNMODELLED, "a constant from %s, which collects its arguments, is not modelled",
                   ph_method_name(&m->scratch, target));
    const ph_type *type;
    uint32_t result = ph_vm_put_handle(w, handle, args, types, count, &type);
    return ph_vm_put_conversion(w, result, type, constant->type);
}

/* The constant itself, or the first among its arguments, at any depth, that needs no other. */
static const ph_dynamic *first_to_compute(vm *m, const ph_dynamic *constant)
{
    for (uint32_t i = 0; i < constant->bootstrap->argument_count;) {
        ph_constant argument = constant->bootstrap->arguments[i++];
        ph_vm_spend(m, 1);
        if (argument.op == PH_DYNAMIC && !*place_of(m, argument.as.dynamic)) {
            constant = argument.as.dynamic;
            i = 0;
        }
    }
    return constant;
}

ph_datum ph_vm_constant(vm *m, ph_constant constant, const ph_class *host)
{
    if (constant.op != PH_DYNAMIC || *place_of(m, constant.as.dynamic))
        return ready_constant(m, constant);
    /* Which initializer would compute it depends on the run. */
    if (m->supervisor)
        ph_vm_stop(m, PH_UNMODELLED, "dynamic constants are not simulated");

    const ph_dynamic *next = first_to_compute(m, constant.as.dynamic);
    vm_writer w = ph_vm_begin_stub(m, 0);
    bool reads_field =
        is_built_in(next->bootstrap, "getStaticFinal") || is_built_in(next->bootstrap, "enumConstant");
    uint32_t value = reads_field ? put_static_final(&w, next) : put_invocation(&w, next, host);
    uint32_t key = ph_vm_put_datum(&w, (ph_datum){(uintptr_t)next});
    vm_routine *routine = ph_vm_end_stub(&w, ph_vm_put_function(&w, keep, VM_ARGS(value, key)));
    routine->wrapper = "BootstrapMethodError";
    ph_vm_run_first(m, routine);
}
