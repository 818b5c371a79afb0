#include "driver.h"
#include "messages.h"
#include "metadata.h"

#include <phial/call_graph.h>
#include <phial/reflection.h>

static const ph_reflection_level *level;
static bool summarizes;
static const char *metadata;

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
    ph_reflection_levels levels = ph_all_reflection_levels();
    if (!level)
        level = &ph_last(&levels);
    const ph_pass *shown = summarizes ? &ph_reflection_summary_pass : level->pass;
    ph_run_options run_options = {.selects = settings.main_class ? ph_is_reachable_in_run : NULL,
                                  .user = (void *)level};
    return metadata ? run_with_metadata(shown, run_options, level->pass, metadata)
                    : run_pass(shown, run_options);
}

static const option_spec options[] = {
    {"level", "LEVEL", "the rules to fold by; default: the highest\nstrict: those of GraalVM Native Image",
     .parse = choose_level},
    {"summary", NULL, "count by call, and rank why calls are not resolved", .flag = &summarizes},
    {"metadata", "FILE", "write Native Image's reachability-metadata.json, or\nmerge into it",
     .text = &metadata},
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
                   "  phial reflect --level strict --format jsonl Demo.java\n",
    .takes = TAKES_A_RUN | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
