#include "driver.h"
#include "messages.h"

static string_list names;

static status run(void)
{
    if (!names.count) {
        complain("run needs --pass; 'phial passes' lists them");
        return STATUS_WRONG_CALL;
    }
    const ph_pass **passes = ph_new(&settings.arena, const ph_pass *, names.count);
    for (uint32_t i = 0; i < names.count; i++)
        if (!(passes[i] = find_pass(names.items[i])))
            return STATUS_WRONG_CALL;
    return for_each_program(run_passes, (ph_run_options){passes, names.count});
}

static const option_spec options[] = {
    {"pass", "NAME", "a pass to run; may be repeated", 'p', .list = &names},
    {0},
};

const command run_command = {
    "run",
    "run passes",
    .description = "Runs passes over every method, on all processors.\n\n"
                   "  phial run --pass types Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_FORMAT | TAKES_FAIL_ON_FINDINGS,
    .options = options,
    .run = run,
};
