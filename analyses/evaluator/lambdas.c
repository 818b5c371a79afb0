/* Lambdas and method references. Each call site gets a class whose slots hold what it captures. */
#include "machine.h"

/* The flags of LambdaMetafactory.altMetafactory. */
enum { IS_SERIALIZABLE = 1, HAS_MARKERS = 2, HAS_BRIDGES = 4 };

static ph_detail argument(vm *m, const ph_bootstrap *bootstrap, uint32_t *next, ph_opcode op)
{
    if (*next >= bootstrap->argument_count || bootstrap->arguments[*next].op != op)
        ph_vm_raise(m, "BootstrapMethodError", "the arguments for a lambda are malformed");
    return bootstrap->arguments[(*next)++].as;
}

static vm_lambda *describe(vm *m, const ph_dynamic *site, const ph_class *host)
{
    const ph_bootstrap *bootstrap = site->bootstrap;
    vm_lambda *lambda = ph_new(&m->arena, vm_lambda, 1);
    *lambda = (vm_lambda){site, host};
    ph_push(&m->arena, &lambda->interfaces, site->signature->result);
    ph_push(&m->arena, &lambda->signatures, bootstrap->arguments[0].as.signature);
    uint32_t next = 3;
    int64_t flags = next < bootstrap->argument_count ? argument(m, bootstrap, &next, PH_INT).integer : 0;
    if (flags & IS_SERIALIZABLE)
        ph_push(&m->arena, &lambda->interfaces, m->common->serializable);
    for (int64_t n = flags & HAS_MARKERS ? argument(m, bootstrap, &next, PH_INT).integer : 0; n > 0; n--)
        ph_push(&m->arena, &lambda->interfaces, argument(m, bootstrap, &next, PH_CLASS).type);
    for (int64_t n = flags & HAS_BRIDGES ? argument(m, bootstrap, &next, PH_INT).integer : 0; n > 0; n--)
        ph_push(&m->arena, &lambda->signatures, argument(m, bootstrap, &next, PH_METHOD_TYPE).signature);

    ph_each(interface, &lambda->interfaces) {
        const ph_class *definition = ph_vm_load(m, *interface)->definition;
        if (!definition || !(definition->flags & PH_ACC_INTERFACE))
            ph_vm_raise(m, "BootstrapMethodError", "the type of a lambda is no interface");
    }
    return lambda;
}

static vm_class *define_class(vm *m, const vm_lambda *lambda)
{
    const ph_signature *captured = lambda->site->signature;
    vm_class *class_ = ph_new(&m->arena, vm_class, 1);
    *class_ = (vm_class){captured->result,
                         .state = VM_INITIALIZED,
                         .is_loaded = true,
                         .lambda = lambda,
                         .superclass = ph_vm_load(m, m->common->object),
                         .slot_count = captured->parameter_count,
                         .fields = ph_new(&m->arena, const ph_field *, captured->parameter_count)};
    for (uint32_t i = 0; i < captured->parameter_count; i++) {
        ph_field *field = ph_new(&m->arena, ph_field, 1);
        *field = (ph_field){lambda->host,
                            ph_intern(m->universe, ph_string_of(ph_format(&m->scratch, "arg$%u", i + 1))),
                            captured->parameters[i], PH_ACC_PRIVATE | PH_ACC_FINAL | PH_ACC_SYNTHETIC};
        class_->fields[i] = field;
    }
    return class_;
}

static void put_access(vm_writer *w, vm_operation operation, const vm_class *class_, uint32_t slot,
                       uint32_t object, uint32_t value)
{
    ph_vm_add(w, (vm_step){(uint8_t)operation, PH_TYPE_CLASS, .v = value, object, slot, .c = value,
                           .field = class_->fields[slot]});
}

vm_routine *ph_vm_lambda_factory(vm *m, const ph_dynamic *site, const ph_class *host)
{
    vm_class *class_ = define_class(m, describe(m, site, host));
    vm_writer w = ph_vm_begin_stub(m, class_->slot_count);
    ph_each(interface, &class_->lambda->interfaces)
        ph_vm_put_interface_initializers(&w, ph_vm_class(m, *interface)->definition, true);
    /* As in the JDK, a site that captures nothing always gives the same object. */
    if (!class_->slot_count)
        return ph_vm_end_stub(
            &w, ph_vm_put_datum(&w, (ph_datum){.object = ph_vm_new_shared(m, class_, VM_NO_SECRET, NULL)}));

    uint32_t lambda = ph_vm_put_datum(&w, (ph_datum){0});
    ph_vm_add(&w, (vm_step){VM_NEW, .v = lambda, .class_ = class_});
    for (uint32_t i = 0; i < class_->slot_count; i++)
        put_access(&w, VM_PUT_FIELD, class_, i, lambda, 1 + i);
    return ph_vm_end_stub(&w, lambda);
}

static vm_routine *write_method(vm *m, const vm_class *class_, const ph_signature *signature)
{
    const ph_dynamic *site = class_->lambda->site;
    const ph_signature *instantiated = site->bootstrap->arguments[2].as.signature;
    if (instantiated->parameter_count != signature->parameter_count)
        ph_vm_raise(m, "BootstrapMethodError", "the types of a lambda do not fit its method");
    uint32_t count = class_->slot_count + signature->parameter_count;
    uint32_t *args = ph_new(&m->scratch, uint32_t, count);
    const ph_type **types = ph_new(&m->scratch, const ph_type *, count);

    vm_writer w = ph_vm_begin_stub(m, 1U + signature->parameter_count);
    for (uint32_t i = 0; i < class_->slot_count; i++) {
        types[i] = class_->fields[i]->type;
        args[i] = ph_vm_put_datum(&w, (ph_datum){0});
        put_access(&w, VM_GET_FIELD, class_, i, 1, args[i]);
    }
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const ph_type *type = types[class_->slot_count + i] = instantiated->parameters[i];
        args[class_->slot_count + i] = ph_vm_put_conversion(&w, 2 + i, signature->parameters[i], type);
    }
    const ph_type *type;
    uint32_t result = ph_vm_put_handle(&w, ph_lambda_target(site), args, types, count, &type);
    vm_routine *routine = ph_vm_end_stub(&w, ph_vm_put_conversion(&w, result, type, signature->result));
    routine->caller = class_->lambda->host;
    return routine;
}

vm_routine *ph_vm_lambda_method(vm *m, vm_class *class_, const ph_method_ref *ref)
{
    bool is_own =
        ref->name == class_->lambda->site->name && ph_contains(&class_->lambda->signatures, ref->signature);
    return is_own ? write_method(m, class_, ref->signature) : NULL;
}
