#include "policies.h"
#include "messages.h"
#include "plugins.h"

#include <dlfcn.h>
#include <unistd.h>

policy_list policies;

static const ph_path_policy *policy_named(const char *name)
{
    const ph_path_policy *policy = ph_path_policy_named(name);
    if (!names_a_plugin(name)) {
        if (!policy)
            complain("there is no policy '%s'; --policy takes none, values, tests, all, FILE.c or FILE.so",
                     name);
        return policy;
    }
    void *plugin = load_plugin(name);
    if (plugin && !(policy = dlsym(plugin, "ph_plugin_policy")))
        complain("%s defines no policy; PH_PATH_POLICY makes one", name);
    return policy;
}

bool add_policies(const char *list)
{
    /* The name of a file may have a comma. */
    const char *separators = access(list, F_OK) == 0 ? "" : ",";
    for (const char *at = list;; at++) {
        ph_string name = {at, strcspn(at, separators)};
        const ph_path_policy *policy = policy_named(ph_copy_string(&settings.arena, name));
        if (!policy)
            return false;
        ph_push(&settings.arena, &policies, policy);
        if (!*(at += name.length))
            return true;
    }
}

bool apply_policy(ph_run_options *options)
{
    if (policies.count > 1) {
        complain("several policies need --compare");
        return false;
    }
    if (policies.count)
        add_setting(options, ph_path_policy_setting(policies.items[0]), &settings.arena);
    return true;
}

void add_setting(ph_run_options *options, ph_setting setting, ph_arena *arena)
{
    ph_setting *all = ph_new(arena, ph_setting, options->setting_count + 1);
    for (size_t i = 0; i < options->setting_count; i++)
        all[i] = options->settings[i];
    all[options->setting_count++] = setting;
    options->settings = all;
}
