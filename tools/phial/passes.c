#include "command.h"
#include "plugins.h"

#include <phial/built_in.h>
#include <stdio.h>

static const char *default_of(const ph_option *option)
{
    if (option->type == PH_OPTION_INT)
        return ph_format(&settings.arena, "%lld", (long long)option->number);
    return option->type == PH_OPTION_BOOL ? option->number ? "true" : "false"
           : option->text                 ? option->text
                                          : "";
}

static const char *or_empty(const char *doc)
{
    return doc ? doc : "";
}

static void put_lines(ph_text *text, const ph_pass *pass)
{
    ph_put_format(text, "%-12s %s%s\n", pass->name, or_empty(pass->doc), pass->derive ? " (--derive)" : "");
    for (const ph_option *option = pass->options; option && option->name; option++)
        ph_put_format(text, "  --set %s.%s=%s  %s\n", pass->name, option->name, default_of(option),
                      or_empty(option->doc));
}

static void put_record(ph_text *text, const ph_pass *pass)
{
    ph_json json = {text};
    ph_json_open(&json, '{');
    ph_json_chars(ph_json_key(&json, "pass"), pass->name);
    ph_json_chars(ph_json_key(&json, "doc"), or_empty(pass->doc));
    ph_json_open(ph_json_key(&json, "options"), '[');
    for (const ph_option *option = pass->options; option && option->name; option++) {
        ph_json_open(&json, '{');
        ph_json_chars(ph_json_key(&json, "name"), option->name);
        ph_json_chars(ph_json_key(&json, "doc"), or_empty(option->doc));
        ph_json_chars(ph_json_key(&json, "default"), default_of(option));
        ph_json_close(&json, '}');
    }
    ph_json_close(&json, ']');
    ph_json_end_record(&json);
}

static status run(void)
{
    pass_list passes = {0};
    ph_each(name, &settings.operands)
        if (!add_passes(*name, &passes))
            return STATUS_WRONG_CALL;
    for (const ph_pass *const *pass = ph_built_in_passes(); *pass && !settings.operands.count; pass++)
        ph_push(&settings.arena, &passes, *pass);

    ph_text text = {&settings.arena};
    ph_each(pass, &passes)
        (settings.format == PH_FORMAT_TEXT ? put_lines : put_record)(&text, *pass);
    fputs(ph_text_chars(&text), stdout);
    return STATUS_DONE;
}

const command passes_command = {
    "passes",
    "list passes and their options",
    "[PASS...]",
    .description = "Lists the built-in passes, or those that are named, with their options and the\n"
                   "defaults. A PASS may be FILE.c or FILE.so.\n",
    .takes = TAKES_FORMAT,
    .run = run,
};
