/* The natives of Float, Double and Math. */
#include "natives.h"

/* The bits are the same; only an int extends its sign. */
static void reinterpret(vm_call *call)
{
    ph_kind kind = call->method->signature->result->kind;
    uint32_t word = (uint32_t)call->args[0].bits;
    call->result = call->args[0];
    if (kind == PH_KIND_INT)
        call->result = ph_vm_get_item(&call->args[0].single, PH_TYPE_INT, 0);
    else if (kind == PH_KIND_FLOAT)
        call->result = ph_vm_get_item(&word, PH_TYPE_FLOAT, 0);
}

static void square_root(vm_call *call)
{
    call->result.real = sqrt(call->args[0].real);
}

static void ieee_remainder(vm_call *call)
{
    call->result.real = remainder(call->args[0].real, call->args[1].real);
}

/* Math may be an ulp or so from StrictMath, by processor and by compiler. So where StrictMath is native, the
 * C library's result is as good as a JVM's. */
static void approximate(vm_call *call)
{
    vm *m = call->m;
    const ph_method *strict = ph_declared_method(
        m->program, ph_vm_system_class(m, "java/lang/StrictMath")->definition, call->method->name, NULL);
    if (!strict || !(strict->flags & PH_ACC_NATIVE))
        ph_vm_decline(call);
    else if (call->count == 2)
        call->result.real = atan2(call->args[0].real, call->args[1].real);
    else if (call->native->real)
        call->result.real = call->native->real(call->args[0].real);
    else
        ph_vm_refuse(call);
}

/* A power of integers is exact if it can be. */
static void power(vm_call *call)
{
    double base = call->args[0].real;
    double exponent = call->args[1].real;
    bool is_exact = base == trunc(base) && exponent == trunc(exponent) && exponent >= 0 &&
                    fabs(pow(base, exponent)) < 0x1p53;
    if (is_exact || !ph_vm_varies(call))
        ph_vm_decline(call);
}

static uint32_t write_new_buffer(vm_writer *w, const void *variant)
{
    const char *name = "jdk/internal/math/FloatingDecimal$BinaryToASCIIBuffer";
    uint32_t buffer =
        ph_vm_put(w, PH_NEW, (ph_detail){.type = ph_vm_system_class(w->m, name)->type}, NULL, 0);
    ph_vm_put_call(w, PH_INVOKESPECIAL, name, "<init>", "()V", VM_ARGS(buffer));
    return buffer;
}

/* The JDK keeps this buffer for each thread, which would make printing a number depend on the run. */
static void get_buffer(vm_call *call)
{
    if (call->m->supervisor)
        ph_vm_delegate(call, write_new_buffer, NULL);
    else
        ph_vm_decline(call);
}

static void get_digit_buffer(vm_call *call)
{
    enum { DIGITS = 20 };
    vm *m = call->m;
    call->result.object = ph_vm_new_array(m, ph_vm_load(m, call->method->signature->result), DIGITS);
}

#define APPROXIMATE(function)                                                                                \
    {                                                                                                        \
        .name = #function, approximate, VM_VARIES, .real = (function)                                        \
    }

const vm_natives ph_vm_number_natives[] = {
    {"java/lang/Float", VM_NATIVES({"floatToRawIntBits", reinterpret}, {"intBitsToFloat", reinterpret})},
    {"java/lang/Double", VM_NATIVES({"doubleToRawLongBits", reinterpret}, {"longBitsToDouble", reinterpret})},
    {"java/lang/StrictMath", VM_NATIVES({"sqrt", square_root}, {"IEEEremainder", ieee_remainder})},
    {"java/lang/Math",
     VM_NATIVES(APPROXIMATE(sin), APPROXIMATE(cos), APPROXIMATE(tan), APPROXIMATE(asin), APPROXIMATE(acos),
                APPROXIMATE(atan), {"atan2", approximate, VM_VARIES}, APPROXIMATE(log), APPROXIMATE(log10),
                APPROXIMATE(log1p), APPROXIMATE(sinh), APPROXIMATE(cosh), APPROXIMATE(tanh),
                {"exp", approximate, VM_VARIES}, APPROXIMATE(expm1), {"cbrt", approximate, VM_VARIES},
                {"pow", power}, {"random", NULL, VM_VARIES})},
    {"jdk/internal/math/FloatingDecimal", VM_NATIVES({"getBinaryToASCIIBuffer", get_buffer})},
    {"jdk/internal/math/FormattedFloatingDecimal", VM_NATIVES({"getBuffer", get_digit_buffer})},
    {0},
};
