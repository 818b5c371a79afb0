/* The simplest kind of pass: it looks at one instruction at a time, and asks the symbol table. */
#include <phial/pass.h>

static void run(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir) {
        const ph_method_ref *callee = ph_callee(ir, v);
        if (callee && ph_method_ref_is(callee, "java/lang/System", "exit", "(I)V"))
            ph_report(cx, v, "exits with status %s", ph_name(cx, ph_arg(ir, v, 0)));
    }
}

PH_PASS(exits, .doc = "calls to System.exit", .run = run);
