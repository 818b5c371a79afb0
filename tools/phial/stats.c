#include "counts.h"
#include "driver.h"

#include <phial/inference.h>

static bool verifies, infers_types, keeps;

typedef struct counts {
    size_t blocks, values;
    size_t of[PH_OPCODE_COUNT];
} counts;

static void add(ph_context *cx, void *total, const void *part)
{
    counts *sum = total;
    const counts *more = part;
    sum->blocks += more->blocks;
    sum->values += more->values;
    for (ph_opcode op = 0; op < PH_OPCODE_COUNT; op++)
        sum->of[op] += more->of[op];
}

static void count(ph_context *cx, const ph_ir *ir)
{
    if (infers_types)
        ph_need_types(cx);
    counts *own = ph_state(cx);
    own->blocks += ir->block_count;
    own->values += ir->value_count - ir->blocks[PH_ENTRY].first_phi;
    ph_each_instruction(v, ir)
        own->of[ph_op(ir, v)]++;
}

static void finish(ph_context *cx, void *state)
{
    const counts *all = state;
    const ph_run_result *totals = ph_totals(cx);
    const count_row rows[] = {
        {"classes", totals->classes},
        {"methods", totals->methods},
        {"failed", totals->failed},
        {"blocks", all->blocks},
        {"instructions", all->values - all->of[PH_PHI] - all->of[PH_PI] - all->of[PH_CATCH]},
        {"phis", all->of[PH_PHI]},
        {"pis", all->of[PH_PI]},
        {"newvalues", all->of[PH_NEWVALUE]},
    };
    put_counts(cx, rows, PH_COUNT(rows));
}

static status run(void)
{
    ph_pass pass = {"stats",      .is_local = true, .run = count, .state_size = sizeof(counts),
                    .merge = add, .finish = finish};
    return run_pass(&pass, (ph_run_options){.verify = verifies, .keep = keeps});
}

static const option_spec options[] = {
    {"verify", NULL, "check the invariants of each method's IR", .flag = &verifies},
    {"types", NULL, "infer the type of each value", .flag = &infers_types},
    {"keep", NULL, "hold all IR in memory to the end", .flag = &keeps},
    {0},
};

const command stats_command = {
    "stats",
    "build every method, and count",
    .description = "Builds the IR of every method with code, and counts what it built. \"failed\"\n"
                   "counts methods without IR and classes that cannot be read. \"instructions\"\n"
                   "leaves out phis, pis and catches.\n\n"
                   "  phial stats --verify --types --pi all jrt:\n",
    .takes = TAKES_A_RUN | TAKES_PIS | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
