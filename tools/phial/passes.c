#include "command.h"
#include "messages.h"

#include <stdio.h>

const ph_pass *find_pass(const char *name)
{
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass; pass++)
        if (strcmp((*pass)->name, name) == 0)
            return *pass;
    complain("there is no pass '%s'; 'phial passes' lists them", name);
    return NULL;
}

static status run(void)
{
    ph_text text = {&settings.arena};
    ph_json json = {&text};
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass; pass++) {
        if (settings.format == PH_FORMAT_TEXT) {
            ph_put_format(&text, "%-12s %s\n", (*pass)->name, (*pass)->doc);
            continue;
        }
        ph_json_open(&json, '{');
        ph_json_chars(ph_json_key(&json, "pass"), (*pass)->name);
        ph_json_chars(ph_json_key(&json, "doc"), (*pass)->doc);
        ph_json_end_record(&json);
    }
    fputs(ph_text_chars(&text), stdout);
    return STATUS_DONE;
}

const command passes_command = {
    "passes",
    "list the built-in passes",
    .description = "Lists the passes that 'phial run --pass' and --annotate know by name.\n",
    .takes = TAKES_FORMAT,
    .run = run,
};
