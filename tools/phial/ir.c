#include "display.h"
#include "driver.h"
#include "ir_record.h"
#include "messages.h"

#include <phial/ir_text.h>

static bool is_complete;

static void print(ph_context *cx, const ph_ir *ir)
{
    ph_print_options options = display_options(cx);
    ph_put_ir(ph_output(cx), ph_printer_new(ir, &options, ph_arena_of(cx)));
    ph_put_char(ph_output(cx), '\n');
}

/* The output is that of the current class, so it is empty until that has been declared. */
static void declare(ph_context *cx, ph_class_file *file)
{
    if (ph_output(cx)->length)
        return;
    ph_put_class_declaration(ph_output(cx), file);
    ph_put_char(ph_output(cx), '\n');
}

static void declare_unless_selecting(ph_context *cx, ph_class_file *file)
{
    if (!settings.methods.count)
        declare(cx, file);
}

static void print_complete(ph_context *cx, const ph_ir *ir)
{
    ph_print_options options = display_options(cx);
    declare(cx, ph_open_class(ph_workspace_of(cx), ir->method->owner->type, NULL));
    if (!ph_put_complete_ir(ph_output(cx), ir, &options, ph_arena_of(cx)))
        ph_give_up(cx, "its dynamic constants are too large to print in full");
    ph_put_char(ph_output(cx), '\n');
}

static status run(void)
{
    if (is_complete && (settings.format != PH_FORMAT_TEXT || settings.edges != EDGES_ALL)) {
        complain("--complete writes text with all edges, so it takes neither --format jsonl nor --edges");
        return STATUS_WRONG_CALL;
    }
    if (!prepare_display())
        return STATUS_WRONG_CALL;
    ph_pass pass = {"ir", .is_local = is_display_local(),
                    .run = is_complete                         ? print_complete
                           : settings.format == PH_FORMAT_TEXT ? print
                                                               : put_ir_record,
                    .finish_class = is_complete ? declare_unless_selecting : NULL};
    return run_pass(&pass, (ph_run_options){0});
}

static const option_spec options[] = {
    {"complete", NULL, "write all that is needed to read the text back", .flag = &is_complete},
    {0},
};

const command ir_command = {
    "ir",
    "print methods in SSA form",
    .description = "Prints each method in SSA form, with source lines and the names of variables.\n\n"
                   "  phial ir -m java.lang.String.hashCode jrt:\n"
                   "  phial ir --types --pi all --edges normal Demo.java\n"
                   "  phial ir --complete -o demo.ir Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_DISPLAY | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
