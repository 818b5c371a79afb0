#include <phial/constant.h>

void ph_put_handle(ph_text *text, const ph_handle *handle)
{
    static const char *const kinds[] = {"getfield ",      "getstatic ",     "putfield ",
                                        "putstatic ",     "invokevirtual ", "invokestatic ",
                                        "invokespecial ", "new ",           "invokeinterface "};
    ph_put(text, kinds[handle->kind - PH_REF_GET_FIELD]);
    if (handle->field)
        ph_put_field_ref(text, handle->field);
    else
        ph_put_method_ref(text, handle->method);
}

static void put_dynamic_without_arguments(ph_text *text, const ph_dynamic *dynamic)
{
    ph_put_visible(text, ph_atom_string(dynamic->name));
    if (dynamic->signature) {
        ph_put_visible(text, ph_atom_string(dynamic->signature->descriptor));
    } else {
        ph_put(text, ": ");
        ph_put_type(text, dynamic->type);
    }
    ph_put(text, " by ");
    const ph_handle *handle = dynamic->bootstrap->handle;
    /* A bootstrap method's descriptor is long and tells nothing, so it is shown as if it were a field. */
    ph_put_field_ref(text, handle->field ? handle->field
                                         : &(ph_field_ref){handle->method->owner, handle->method->name});
}

/* Dynamic constants can share arguments, so printing them in full could take exponential room. */
static void put_shallow(ph_text *text, ph_constant constant)
{
    switch (constant.op) {
    case PH_INT: ph_put_int(text, constant.as.integer); break;
    case PH_LONG:
        ph_put_int(text, constant.as.integer);
        ph_put_char(text, 'L');
        break;
    case PH_FLOAT:
        ph_put_float(text, constant.as.single);
        ph_put_char(text, 'F');
        break;
    case PH_DOUBLE: ph_put_double(text, constant.as.real); break;
    case PH_STRING: ph_put_quoted(text, *constant.as.string); break;
    case PH_CLASS:
        ph_put_type(text, constant.as.type);
        ph_put(text, ".class");
        break;
    case PH_METHOD_TYPE: ph_put_visible(text, ph_atom_string(constant.as.signature->descriptor)); break;
    case PH_METHOD_HANDLE:
        ph_put_char(text, '{');
        ph_put_handle(text, constant.as.handle);
        ph_put_char(text, '}');
        break;
    case PH_DYNAMIC:
        ph_put_char(text, '{');
        put_dynamic_without_arguments(text, constant.as.dynamic);
        ph_put_char(text, '}');
        break;
    default: ph_put(text, ph_opcodes[constant.op].name); break;
    }
}

void ph_put_dynamic(ph_text *text, const ph_dynamic *dynamic)
{
    const ph_bootstrap *bootstrap = dynamic->bootstrap;
    put_dynamic_without_arguments(text, dynamic);
    ph_put(text, " [");
    for (uint32_t i = 0; i < bootstrap->argument_count; i++) {
        ph_put(text, i ? ", " : "");
        put_shallow(text, bootstrap->arguments[i]);
    }
    ph_put_char(text, ']');
}

void ph_put_constant(ph_text *text, ph_constant constant)
{
    if (constant.op != PH_DYNAMIC) {
        put_shallow(text, constant);
        return;
    }
    ph_put_char(text, '{');
    ph_put_dynamic(text, constant.as.dynamic);
    ph_put_char(text, '}');
}
