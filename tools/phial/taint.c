#include "context_option.h"
#include "driver.h"
#include "messages.h"
#include "protection.h"
#include "results.h"

#include <phial/call_graph.h>
#include <phial/files.h>
#include <phial/taint.h>

static string_list rule_files;
static bool has_only_own_rules;
static bool lists_all;
static ph_taint_rules *rules;

static bool passes_chosen_method(ph_context *cx, const ph_finding *finding)
{
    ph_each(glob, &settings.methods)
        ph_each(step, &finding->path)
            if (ph_method_matches(step->method, *glob, ph_arena_of(cx)))
                return true;
    return !settings.methods.count;
}

static void report(ph_context *cx)
{
    ph_findings all = ph_find_taint(cx, rules, lists_all || settings.methods.count);
    ph_findings chosen = {0};
    ph_each(finding, &all)
        if (passes_chosen_method(cx, finding))
            ph_push(ph_arena_of(cx), &chosen, *finding);
    ph_report_findings(cx, &chosen);
    if (!ph_parts_of(ph_need_call_graph(cx))->own_root_count)
        ph_diagnose(ph_program_diagnostics(ph_program_of(cx)), PH_WARNING,
                    "the inputs have no main method, servlet or controller; --set callgraph.library starts "
                    "from their public API");
}

static bool read_rules(void)
{
    rules = ph_new_taint_rules(&settings.arena, !has_only_own_rules);
    ph_each(path, &rule_files) {
        ph_string text;
        ph_error error;
        protect_file(*path);
        if (!ph_read_text_file(*path, &settings.arena, &text, &error) ||
            !ph_add_taint_rules(rules, *path, text, &error)) {
            complain("%s: %s", *path, error.cause);
            return false;
        }
    }
    if (has_only_own_rules && !rule_files.count)
        complain("--no-built-in-rules needs --rules FILE");
    return !has_only_own_rules || rule_files.count;
}

static status run(void)
{
    if (!read_rules())
        return STATUS_WRONG_CALL;
    ph_setting own[] = {graph_setting("application"), chosen_context};
    const ph_pass *pass = &(ph_pass){"taint", "untrusted input that reaches a sink", .run_program = report};
    choose_results_by_output();
    return show_results(
        run_passes,
        (ph_run_options){&pass, 1, .settings = own, .setting_count = chosen_context.option ? 2 : 1}, NULL);
}

static const option_spec options[] = {
    {"rules", "FILE", "more sources, sinks, sanitizers and transfers, in\nJSON; may be repeated",
     .list = &rule_files},
    {"no-built-in-rules", NULL, "use only those of --rules", .flag = &has_only_own_rules},
    {"all", NULL, "list every finding in libraries, however alike", .flag = &lists_all},
    CONTEXT_OPTION,
    RESULT_OPTIONS,
    {0},
};

const command taint_command = {
    "taint",
    "find untrusted input that reaches SQL, commands and more",
    .description = "Follows input from main methods, servlets and controllers to SQL, commands,\n"
                   "paths, pages, redirects, JNDI, scripts, reflection and deserialization, also\n"
                   "through libraries. Each finding has a path. With -m, it must pass those methods.\n\n"
                   "  phial taint app.war\n"
                   "  phial taint --rules own.json -cp 'lib/*' --format sarif -o taint.sarif classes\n",
    .takes = TAKES_A_RUN | TAKES_FINDINGS | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
