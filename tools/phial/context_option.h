/* --context, for the commands that run points-to analysis. */
#ifndef PHIAL_TOOLS_CONTEXT_OPTION_H
#define PHIAL_TOOLS_CONTEXT_OPTION_H

#include <phial/runner.h>

/* It has no option unless --context is given. */
extern ph_setting chosen_context;

bool choose_context(const char *name);

/* For an assignment that is known to be right, such as "explain=false". */
ph_setting graph_setting(const char *assignment);

#define CONTEXT_OPTION                                                                                       \
    {                                                                                                        \
        "context", "NAME",                                                                                   \
            "of points-to: auto (default), none, 1-call, 2-object,\n2-type and so on, or a plug-in, FILE.c " \
            "or FILE.so",                                                                                    \
            .parse = choose_context                                                                          \
    }

#endif
