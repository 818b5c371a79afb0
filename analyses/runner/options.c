/* The typed options of passes. */
#include "context.h"
#include <errno.h>
#include <stdlib.h>

static const char *const type_names[] = {"a whole number", "true or false", "text"};

bool ph_name_matches(const char *name, ph_string typed)
{
    size_t i = 0;
    while (i < typed.length &&
           (name[i] == typed.chars[i] || (strchr("-_", name[i]) && name[i] && strchr("-_", typed.chars[i]))))
        i++;
    return i == typed.length && !name[i];
}

static const ph_option *option_named(const ph_pass *pass, ph_string name)
{
    for (const ph_option *option = pass->options; option && option->name; option++)
        if (ph_name_matches(option->name, name))
            return option;
    return NULL;
}

static bool parse_value(ph_option *option, const char *text)
{
    char *end;
    option->text = text;
    if (option->type == PH_OPTION_BOOL) {
        option->number = strcmp(text, "true") == 0;
        return option->number || strcmp(text, "false") == 0;
    }
    errno = 0;
    option->number = strtoll(text, &end, 10);
    return option->type == PH_OPTION_TEXT || (!errno && end != text && !*end);
}

static bool find_choice(const ph_pass *pass, ph_option *option, ph_error *error)
{
    for (option->number = 0; option->choices[option->number]; option->number++)
        if (strcmp(option->choices[option->number], option->text) == 0)
            return true;
    return ph_set_error(error, "%s.%s cannot be '%s'", pass->name, option->name, option->text);
}

bool ph_parse_setting(const ph_pass *pass, const char *assignment, ph_setting *setting, ph_error *error)
{
    ph_string name = {assignment, strcspn(assignment, "=")};
    const ph_option *option = option_named(pass, name);
    if (!option)
        return ph_set_error(error, "the pass %s has no option '%.*s'", pass->name, (int)name.length,
                            name.chars);
    *setting = (ph_setting){option, *option};
    bool has_value = name.chars[name.length];
    if (!(has_value || option->type == PH_OPTION_BOOL) ||
        !parse_value(&setting->value, has_value ? name.chars + name.length + 1 : "true"))
        return ph_set_error(error, "%s.%s takes %s", pass->name, option->name, type_names[option->type]);
    return !option->choices || find_choice(pass, &setting->value, error);
}

const ph_option *ph_option_of(ph_context *cx, const ph_pass *pass, const char *name)
{
    const ph_run_options *run = ph_run_options_of(cx);
    const ph_option *option = option_named(pass, ph_string_of(name));
    if (!option)
        ph_give_up(cx, "the pass %s has no option '%s'", pass->name, name);
    for (size_t i = run->setting_count; i-- > 0;)
        if (run->settings[i].option == option)
            return &run->settings[i].value;
    return option;
}

static const ph_option *own_option(ph_context *cx, const char *name, ph_option_type type)
{
    const ph_option *option = ph_option_of(cx, cx->worker->activity.pass, name);
    if (option->type != type)
        ph_give_up(cx, "the option %s is %s, not %s", name, type_names[option->type], type_names[type]);
    return option;
}

int64_t ph_int_option(ph_context *cx, const char *name)
{
    return own_option(cx, name, PH_OPTION_INT)->number;
}

bool ph_bool_option(ph_context *cx, const char *name)
{
    return own_option(cx, name, PH_OPTION_BOOL)->number;
}

const char *ph_text_option(ph_context *cx, const char *name)
{
    return own_option(cx, name, PH_OPTION_TEXT)->text;
}
