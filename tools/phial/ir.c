#include "display.h"
#include "driver.h"

static void print(ph_context *cx, const ph_ir *ir)
{
    ph_print_options options = display_options(cx);
    ph_put_ir(ph_output(cx), ph_printer_new(ir, &options, ph_arena_of(cx)));
    ph_put_char(ph_output(cx), '\n');
}

static status run(void)
{
    if (!prepare_display())
        return STATUS_WRONG_CALL;
    return run_pass(&(ph_pass){"ir", .is_local = is_display_local(), .run = print}, (ph_run_options){0});
}

const command ir_command = {
    "ir",
    "print methods in SSA form",
    .description = "Prints each method in SSA form, with source lines and the names of variables.\n\n"
                   "  phial ir -m java.lang.String.hashCode jrt:\n"
                   "  phial ir --types --pi all --edges normal Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_DISPLAY | TAKES_ASSERTIONS,
    .run = run,
};
