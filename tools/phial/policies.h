/* --policy, and the comparison of several policies on any pass. */
#ifndef PHIAL_TOOLS_POLICIES_H
#define PHIAL_TOOLS_POLICIES_H

#include "command.h"

#include <phial/paths.h>

typedef PH_VECTOR(const ph_path_policy *) policy_list;

/* Those that --policy has named, in its order. */
extern policy_list policies;

/* Reads the argument of --policy: names and plug-ins, with commas between. */
bool add_policies(const char *list);

#define POLICY_OPTION                                                                                        \
    {                                                                                                        \
        "policy", "LIST",                                                                                    \
            "which paths stay apart: none, values, tests (default),\nall, or a plug-in, FILE.c or FILE.so; " \
            "several\nare for --compare",                                                                    \
            .parse = add_policies                                                                            \
    }

/* Adds the one policy that was named, if any, to the settings of a run. Complains if there are several. */
bool apply_policy(ph_run_options *options);

/* It overrides any earlier one. */
void add_setting(ph_run_options *options, ph_setting setting, ph_arena *arena);

/* Does the run once for each policy, or if none was named, for each built-in one. Writes the results that
 * differ, and then a row of counts for each. */
status compare_policies(ph_run_options options);

#endif
