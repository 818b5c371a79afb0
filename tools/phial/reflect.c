#include "driver.h"
#include "messages.h"
#include "metadata.h"
#include "policies.h"

#include <phial/call_graph.h>
#include <phial/reflection.h>

static const ph_reflection_level *level;
static bool summarizes, compares, explains;
static metadata_options metadata;

static bool choose_level(const char *name)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    ph_text names = {&settings.arena};
    ph_each(known, &levels) {
        if (strcmp(known->name, name) == 0) {
            level = known;
            return true;
        }
        ph_put_format(&names, "%s%s", names.length ? ", " : "", known->name);
    }
    complain("there is no level '%s'; --level takes %s", name, ph_text_chars(&names));
    return false;
}

static status run(void)
{
    bool compares_policies = compares && policies.count > 1;
    if (compares_policies && (summarizes || metadata.path)) {
        complain("--compare with several policies goes with neither --summary nor --metadata");
        return STATUS_WRONG_CALL;
    }
    if (compares && !compares_policies && (summarizes || level)) {
        complain("--compare shows every level, and goes with neither --level nor --summary");
        return STATUS_WRONG_CALL;
    }
    if ((compares || summarizes) && (settings.format == PH_FORMAT_SARIF || settings.fail_on_findings)) {
        complain("--summary and --compare give counts, and no findings for SARIF or --fail-on-findings");
        return STATUS_WRONG_CALL;
    }
    if (!metadata.path && (metadata.only_checks || metadata.release)) {
        complain("--check and --graalvm go with --metadata");
        return STATUS_WRONG_CALL;
    }
    if (metadata.only_checks && (compares || summarizes || settings.format == PH_FORMAT_SARIF)) {
        complain("--check lists entries, and goes with none of --summary, --compare and SARIF");
        return STATUS_WRONG_CALL;
    }
    ph_reflection_levels levels = ph_all_reflection_levels();
    if (!level)
        level = &ph_last(&levels);
    const ph_pass *shown = compares     ? &ph_reflection_comparison_pass
                           : summarizes ? &ph_reflection_summary_pass
                                        : level->pass;
    ph_run_options run_options = {&level->pass, 1,
                                  .selects = settings.main_class ? ph_is_reachable_in_run : NULL,
                                  .user = (void *)level};
    ph_setting explanation;
    if (explains && ph_parse_setting(&ph_values_pass, "explain", &explanation, NULL))
        add_setting(&run_options, explanation, &settings.arena);
    if (compares_policies)
        return compare_policies(run_options);
    if (!apply_policy(&run_options))
        return STATUS_WRONG_CALL;
    return metadata.path ? run_with_metadata(shown, run_options, level->pass, metadata)
                         : run_pass(shown, run_options);
}

static const option_spec options[] = {
    {"level", "strict|flow|path|program",
     "the rules to fold by; default: the highest\nstrict: those of GraalVM Native Image\nflow: sets of "
     "values, strings, builders and arrays\npath: also what branches imply\nprogram: also callees, callers, "
     "fields and tables",
     .parse = choose_level},

    {"summary", NULL, "count by call, and rank why calls are not resolved", .flag = &summarizes},
    {"explain", NULL, "show when each value arises, and by which lines", .flag = &explains},
    {"compare", NULL,
     "show what each level gains, with counts and times;\nwith several policies, what each of those does",
     .flag = &compares},
    POLICY_OPTION,
    {"metadata", "FILE", "write Native Image's reachability-metadata.json, or\nmerge into it",
     .text = &metadata.path},
    {"check", NULL, "write no metadata, list what the file lacks, and\nexit with 3 if that is anything",
     .flag = &metadata.only_checks},
    {"graalvm", "RELEASE",
     "write bundles and serialization as that release\nof GraalVM reads them, such as 23",
     .number = &metadata.release, .most = 999},
    {0},
};

const command reflect_command = {
    "reflect",
    "resolve reflective calls",
    .description = "Lists each call to Class.forName, getMethod, Lookup.findVirtual, getResource and\n"
                   "the like. A resolved call is proved to have only the operands shown, and is\n"
                   "followed by what it finds or throws. An unresolved one says which operand is not\n"
                   "known, and why. The answers follow written rules, and no optimiser's choices.\n\n"
                   "  phial reflect app.jar -cp 'lib/*'\n"
                   "  phial reflect --summary jrt:java.base\n"
                   "  phial reflect --explain -m 'app.Loader.*' app.jar\n"
                   "  phial reflect --level strict --format jsonl Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_FINDINGS | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
