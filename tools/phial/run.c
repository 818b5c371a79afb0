#include "driver.h"
#include "messages.h"
#include "plugins.h"
#include "policies.h"
#include "results.h"

static string_list names;
static bool compares;

static status run(void)
{
    if (!names.count) {
        complain("run needs --pass; 'phial passes' lists them");
        return STATUS_WRONG_CALL;
    }
    pass_list passes = {0};
    ph_each(name, &names)
        if (!add_passes(*name, &passes))
            return STATUS_WRONG_CALL;
    ph_each(pass, &passes)
        if ((*pass)->derive && !(*pass)->run && !(*pass)->run_program) {
            complain("the pass %s reports nothing; use it with --derive", (*pass)->name);
            return STATUS_WRONG_CALL;
        }
    if (compares && (results_as_html || results_as_dot)) {
        complain("--compare gives counts, and no findings for --html or --dot");
        return STATUS_WRONG_CALL;
    }
    ph_run_options run_options = {passes.items, passes.count};
    if (compares)
        return compare_policies(run_options);
    return apply_policy(&run_options) ? show_results(run_passes, run_options, NULL) : STATUS_WRONG_CALL;
}

static const option_spec options[] = {
    {"pass", "PASS", "a built-in pass, FILE.c or FILE.so; may be repeated", 'p', .list = &names},
    RESULT_OPTIONS,
    POLICY_OPTION,
    {"compare", NULL,
     "run once for each policy, by default each built-in\none, and show their differences and costs",
     .flag = &compares},
    {0},
};

const command run_command = {
    "run",
    "run passes, built-in or your own",
    .description = "Runs passes over every method, on all processors. A C file is compiled with $CC\n"
                   "and $CFLAGS, and kept in $XDG_CACHE_HOME/phial until it changes. A C++ file\n"
                   "is compiled with $CXX and $CXXFLAGS.\n\n"
                   "  phial run --pass nullness app.jar\n"
                   "  phial run --pass resources --compare app.jar\n"
                   "  phial run --pass demo.c --format sarif -o demo.sarif app.jar\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_FINDINGS | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
