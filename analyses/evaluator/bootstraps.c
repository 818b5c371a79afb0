/* What javac's other invokedynamic instructions do: concatenation, the methods of records, and switches on
 * patterns. The JDK's bootstrap methods would generate classes, so each is a stub here. */
#include "machine.h"
#include "natives/natives.h"

typedef PH_VECTOR(uint32_t) register_list;

static PH_NORETURN void refuse(vm *m)
{
    ph_vm_raise(m, "BootstrapMethodError", "the arguments of a call site are malformed");
}

static uint32_t put_int(vm_writer *w, int32_t number)
{
    return ph_vm_put_datum(w, (ph_datum){.integer = number});
}

/* ---- Concatenation ---- */

static void join(vm_call *call)
{
    call->result.object = ph_vm_join(call->m, call->args, call->count);
}

static void add_text(vm_writer *w, register_list *parts, ph_string text)
{
    uint32_t part = ph_vm_put_datum(w, (ph_datum){.object = ph_vm_literal(w->m, text)});
    ph_push(&w->m->scratch, parts, part);
}

static void add_value(vm_writer *w, register_list *parts, uint32_t value, const ph_type *type)
{
    if (type != w->m->common->string)
        value = ph_vm_put_value_of(w, value, type);
    ph_push(&w->m->scratch, parts, value);
}

static vm_routine *concatenation(vm *m, const ph_dynamic *site, ph_concat recipe, const ph_class *host)
{
    vm_writer w = ph_vm_begin_stub(m, site->signature->parameter_count);
    register_list parts = {0};
    ph_each(part, &recipe) {
        if (part->what == PH_CONCAT_TEXT)
            add_text(&w, &parts, part->text);
        else if (part->what == PH_CONCAT_OPERAND)
            add_value(&w, &parts, 1 + part->operand, site->signature->parameters[part->operand]);
        else
            add_value(&w, &parts, ph_vm_put_datum(&w, ph_vm_constant(m, part->constant, host)),
                      ph_vm_constant_type(m, part->constant));
    }
    if (site->signature->result->kind != PH_KIND_REFERENCE)
        refuse(m);
    return ph_vm_end_stub(&w, ph_vm_put_function(&w, join, parts.items, parts.count));
}

/* ---- Records. The arguments are the class, the components' names, and a getter for each. ---- */

enum { FIRST_GETTER = 2 };

static uint32_t put_component(vm_writer *w, const ph_constant *getter, uint32_t record, const ph_type **type)
{
    if (getter->op != PH_METHOD_HANDLE)
        refuse(w->m);
    const ph_handle *handle = getter->as.handle;
    const ph_type *owner = handle->field ? handle->field->owner : handle->method->owner;
    uint32_t value = ph_vm_put_handle(w, handle, &record, &owner, 1, type);
    if ((*type)->kind == PH_KIND_VOID)
        refuse(w->m);
    return value;
}

/* A static method of the box of a primitive, or of Objects, that takes `count` values of the type. */
static uint32_t put_helper(vm_writer *w, const ph_type *type, const char *name, char result,
                           const uint32_t *args, uint32_t count)
{
    ph_text descriptor = {&w->m->scratch};
    bool is_reference = type->kind == PH_KIND_REFERENCE;
    ph_put_char(&descriptor, '(');
    for (uint32_t i = 0; i < count; i++)
        ph_put_descriptor(&descriptor, is_reference ? w->m->common->object : type);
    ph_put_format(&descriptor, ")%c", result);
    return ph_vm_put_call(w, PH_INVOKESTATIC,
                          is_reference ? "java/util/Objects" : ph_boxed_type(w->m->universe, type)->name,
                          name, ph_text_chars(&descriptor), args, count);
}

static uint32_t record_to_string(vm_writer *w, const ph_bootstrap *bootstrap)
{
    vm *m = w->m;
    register_list parts = {0};
    ph_string names = *bootstrap->arguments[1].as.string;
    add_text(w, &parts, ph_vm_name_of(m, bootstrap->arguments[0].as.type, "getSimpleName"));
    add_text(w, &parts, ph_string_of("["));
    for (uint32_t i = FIRST_GETTER; i < bootstrap->argument_count; i++) {
        const char *end = memchr(names.chars, ';', names.length);
        size_t length = end ? (size_t)(end - names.chars) : names.length;
        add_text(w, &parts,
                 ph_string_of(ph_format(&m->scratch, "%s%.*s=", i > FIRST_GETTER ? ", " : "", (int)length,
                                        names.chars)));
        length += end != NULL;
        names = (ph_string){names.chars + length, names.length - length};
        const ph_type *type;
        uint32_t value = put_component(w, &bootstrap->arguments[i], 1, &type);
        add_value(w, &parts, value, type);
    }
    add_text(w, &parts, ph_string_of("]"));
    return ph_vm_put_function(w, join, parts.items, parts.count);
}

static uint32_t record_hash_code(vm_writer *w, const ph_bootstrap *bootstrap)
{
    uint32_t hash = put_int(w, 0);
    uint32_t factor = put_int(w, 31);
    for (uint32_t i = FIRST_GETTER; i < bootstrap->argument_count; i++) {
        const ph_type *type;
        uint32_t value = put_component(w, &bootstrap->arguments[i], 1, &type);
        uint32_t own = put_helper(w, type, "hashCode", 'I', VM_ARGS(value));
        hash = ph_vm_put(w, PH_IMUL, (ph_detail){0}, VM_ARGS(hash, factor));
        hash = ph_vm_put(w, PH_IADD, (ph_detail){0}, VM_ARGS(hash, own));
    }
    return hash;
}

static uint32_t record_equals(vm_writer *w, const ph_bootstrap *bootstrap)
{
    uint32_t no = put_int(w, 0);
    uint32_t yes = put_int(w, 1);
    ph_vm_put_return_if(w, 1, PH_EQ, 2, yes);
    ph_vm_put_return_if(w, ph_vm_put(w, PH_INSTANCEOF, bootstrap->arguments[0].as, VM_ARGS(2)), PH_EQ, no,
                        no);
    for (uint32_t i = bootstrap->argument_count; i-- > FIRST_GETTER;) {
        const ph_type *type;
        uint32_t own = put_component(w, &bootstrap->arguments[i], 1, &type);
        uint32_t other = put_component(w, &bootstrap->arguments[i], 2, &type);
        if (type->kind == PH_KIND_REFERENCE)
            ph_vm_put_return_if(w, put_helper(w, type, "equals", 'Z', VM_ARGS(own, other)), PH_EQ, no, no);
        else
            ph_vm_put_return_if(w, put_helper(w, type, "compare", 'I', VM_ARGS(own, other)), PH_NE, no, no);
    }
    return yes;
}

static bool has_kinds(const ph_signature *signature, const char *parameters, ph_kind result)
{
    if (signature->parameter_count != strlen(parameters) || signature->result->kind != result)
        return false;
    for (uint32_t i = 0; parameters[i]; i++)
        if (signature->parameters[i]->kind != (parameters[i] == 'I' ? PH_KIND_INT : PH_KIND_REFERENCE))
            return false;
    return true;
}

static vm_routine *record_method(vm *m, const ph_dynamic *site)
{
    const ph_bootstrap *bootstrap = site->bootstrap;
    if (bootstrap->argument_count < FIRST_GETTER || bootstrap->arguments[0].op != PH_CLASS ||
        bootstrap->arguments[1].op != PH_STRING)
        refuse(m);
    vm_writer w = ph_vm_begin_stub(m, site->signature->parameter_count);
    if (strcmp(site->name, "toString") == 0 && has_kinds(site->signature, "A", PH_KIND_REFERENCE))
        return ph_vm_end_stub(&w, record_to_string(&w, bootstrap));
    if (strcmp(site->name, "hashCode") == 0 && has_kinds(site->signature, "A", PH_KIND_INT))
        return ph_vm_end_stub(&w, record_hash_code(&w, bootstrap));
    if (strcmp(site->name, "equals") == 0 && has_kinds(site->signature, "AA", PH_KIND_INT))
        return ph_vm_end_stub(&w, record_equals(&w, bootstrap));
    refuse(m);
}

/* ---- Switches ---- */

static bool is_invocation_of(ph_constant constant, const char *owner, uint32_t count)
{
    const ph_bootstrap *bootstrap = constant.op == PH_DYNAMIC ? constant.as.dynamic->bootstrap : NULL;
    return bootstrap && bootstrap->argument_count == 1 + count &&
           bootstrap->arguments[0].op == PH_METHOD_HANDLE && bootstrap->arguments[0].as.handle->method &&
           ph_method_ref_is(bootstrap->arguments[0].as.handle->method, owner, "of", NULL) &&
           bootstrap->arguments[count].op == PH_STRING;
}

static bool has_name(vm *m, ph_object *object, const ph_string *name)
{
    vm_class *enum_ = ph_vm_system_class(m, "java/lang/Enum");
    return ph_vm_is_subclass(m, object->class_, enum_) &&
           ph_string_equals(ph_vm_text(m, ph_vm_read(m, object, ph_vm_slot_named(m, enum_, "name")).object),
                            *name);
}

/* javac writes a constant of an enum as EnumDesc.of(ClassDesc.of("a.B"), "NAME"). */
static bool is_described(vm *m, ph_object *object, ph_constant label)
{
    if (!is_invocation_of(label, "java/lang/Enum$EnumDesc", 2) ||
        !is_invocation_of(label.as.dynamic->bootstrap->arguments[1], "java/lang/constant/ClassDesc", 1))
        ph_vm_stop(m, PH_UNMODELLED, "a label of this switch is not modelled");
    const ph_constant *parts = label.as.dynamic->bootstrap->arguments;
    const ph_type *type = ph_vm_type_for_name(m, *parts[1].as.dynamic->bootstrap->arguments[1].as.string);
    return type && ph_is_instance(m, object, type) && has_name(m, object, parts[2].as.string);
}

static bool matches(vm *m, ph_object *object, ph_constant label, bool is_on_enum)
{
    const ph_type *primitive = ph_unboxed_type(m->universe, object->class_->type);
    switch (label.op) {
    case PH_CLASS: return ph_vm_is_subclass(m, object->class_, ph_vm_load(m, label.as.type));
    case PH_STRING:
        return is_on_enum ? has_name(m, object, label.as.string)
                          : object->class_->type == m->common->string &&
                                ph_string_equals(ph_vm_text(m, object), *label.as.string);
    case PH_INT:
        return primitive && primitive->kind == PH_KIND_INT &&
               ph_vm_read(m, object, ph_vm_slot_named(m, object->class_, "value")).integer ==
                   label.as.integer;
    default: return is_described(m, object, label);
    }
}

/* Takes the selector, the first label to try, and the call site. */
static void find_label(vm_call *call)
{
    const ph_bootstrap *bootstrap = ((const ph_dynamic *)(uintptr_t)call->args[2].bits)->bootstrap;
    bool is_on_enum = strcmp(bootstrap->handle->method->name, "enumSwitch") == 0;
    ph_object *object = call->args[0].object;
    uint64_t at = call->args[1].bits;
    if (at > bootstrap->argument_count)
        ph_vm_raise(call->m, "IndexOutOfBoundsException", NULL);
    ph_vm_spend(call->m, bootstrap->argument_count - at);
    while (object && at < bootstrap->argument_count &&
           !matches(call->m, object, bootstrap->arguments[at], is_on_enum))
        at++;
    call->result.integer = object ? (int64_t)at : -1;
}

static vm_routine *pattern_switch(vm *m, const ph_dynamic *site)
{
    if (!has_kinds(site->signature, "AI", PH_KIND_INT))
        ph_vm_stop(m, PH_UNMODELLED, "a switch on primitive patterns is not modelled");
    vm_writer w = ph_vm_begin_stub(m, 2);
    uint32_t labels = ph_vm_put_datum(&w, (ph_datum){(uintptr_t)site});
    return ph_vm_end_stub(&w, ph_vm_put_function(&w, find_label, VM_ARGS(1, 2, labels)));
}

vm_routine *ph_vm_bootstrap(vm *m, const ph_dynamic *site, const ph_class *host)
{
    const ph_method_ref *method = site->bootstrap->handle->method;
    ph_concat recipe;
    if (ph_lambda_target(site))
        return ph_vm_lambda_factory(m, site, host);
    if (ph_concat_recipe(site, &m->scratch, &recipe))
        return concatenation(m, site, recipe, host);
    if (method && ph_method_ref_is(method, "java/lang/runtime/ObjectMethods", "bootstrap", NULL))
        return record_method(m, site);
    if (method && ph_type_is(method->owner, "java/lang/runtime/SwitchBootstraps"))
        return pattern_switch(m, site);
    ph_text text = {&m->scratch};
    ph_put_handle(&text, site->bootstrap->handle);
    ph_vm_stop(m, PH_UNMODELLED, "the bootstrap method %s is not modelled", ph_text_chars(&text));
}
