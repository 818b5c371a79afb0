#include "driver.h"
#include "messages.h"
#include "protection.h"

#include <phial/rewrite.h>
#include <unistd.h>

static bool stores;

static status rewrite(ph_program *program, const ph_run_options *options)
{
    ph_rewrite_result result = ph_rewrite(program, options, !stores);
    hide_progress();
    if (result.run.stopped || result.run.unmatched)
        return STATUS_WRONG_CALL;
    ph_diagnose(&options->notes, PH_WARNING, "wrote %zu of %zu methods: %zu bytes of code in place of %zu",
                result.written, result.run.methods, result.new_length, result.old_length);
    return STATUS_DONE;
}

static status run(void)
{
    if (!settings.output || (strcmp(settings.output, "-") == 0 && isatty(STDOUT_FILENO))) {
        complain("rewrite needs a file to write, as in 'phial rewrite -o new.jar app.jar'");
        return STATUS_WRONG_CALL;
    }
    allow_replacing_written_jars();
    return for_each_program(rewrite, (ph_run_options){0});
}

static const option_spec options[] = {
    {"store", NULL, "do not compress the jar", .flag = &stores},
    {0},
};

const command rewrite_command = {
    "rewrite",
    "write a jar with code that is made from the IR",
    .description = "Writes the inputs as one jar, in which each method has the code of its IR, or\n"
                   "of the IR that --derive makes of it. All other files are copied.\n\n"
                   "  phial rewrite --derive fold -o folded.jar app.jar\n",
    .takes = TAKES_INPUTS | TAKES_METHODS | TAKES_PIS | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
