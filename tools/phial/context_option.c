#include "context_option.h"
#include "command.h"
#include "messages.h"
#include "plugins.h"

#include <dlfcn.h>
#include <phial/call_graph.h>

ph_setting chosen_context;

bool choose_context(const char *name)
{
    bool is_plugin = names_a_plugin(name);
    if (!ph_parse_setting(&ph_callgraph_pass,
                          ph_format(&settings.arena, "context=%s", is_plugin ? "auto" : name),
                          &chosen_context, NULL)) {
        complain("there is no context '%s'; --context takes auto, none, K-call, K-object or K-type with K "
                 "from 1 to 4, FILE.c or FILE.so",
                 name);
        return false;
    }
    void *plugin = is_plugin ? load_plugin(name) : NULL;
    if (plugin && !(chosen_context.value.object = dlsym(plugin, "ph_plugin_context_policy")))
        complain("%s defines no contexts; PH_CONTEXT_POLICY does that", name);
    return !is_plugin || chosen_context.value.object;
}

ph_setting graph_setting(const char *assignment)
{
    ph_setting setting;
    ph_parse_setting(&ph_callgraph_pass, assignment, &setting, NULL);
    return setting;
}
