/* Evaluating the IR of a run, with its pis and derivations. */
#include <phial/evaluator.h>
#include <phial/pass.h>

static const ph_ir *supply(void *cx, const ph_method *method, ph_error *error)
{
    ph_context *own = ph_context_for(cx, method, error);
    return own ? ph_ir_of(own) : NULL;
}

ph_ir_supplier ph_supplier_of(ph_context *cx)
{
    return (ph_ir_supplier){supply, cx};
}
