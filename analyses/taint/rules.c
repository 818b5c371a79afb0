/* Reading rules from JSON. */
#include "rules.h"
#include <jansson.h>

static const char *const sections[] = {"sources", "sinks", "sanitizers", "transfers", NULL};

/* By role. */
static const char *const *const keys[] = {
    PH_ONE_OF("class", "method", "parameters_of", "annotation", "field", "at", "rules", "marks", "comment"),
    PH_ONE_OF("class", "method", "annotation", "prefix", "at", "rule", "on", "comment"),
    PH_ONE_OF("class", "method", "without", "rules", "comment"),
    PH_ONE_OF("class", "method", "from", "to", "restores", "comment"),
};

typedef struct reader {
    ph_taint_rules *rules;
    const char *name; /* NULL for the built-in rules */
    const char *text;
    const char *at; /* where the section or the rule begins that is being read */
    ph_error *error;
} reader;

/* ---- Lines. jansson knows them only for errors of syntax, so the text is searched. ---- */

static const char *end_of_string(const char *quote)
{
    const char *c = quote + 1;
    while (*c != '"')
        c += *c == '\\' ? 2 : 1;
    return c + 1;
}

/* The comma or the bracket that ends the item or member which begins here. */
static const char *end_of_item(const char *c)
{
    for (int depth = 0; *c && (depth || !strchr(",]}", *c)); c = *c == '"' ? end_of_string(c) : c + 1)
        depth += (*c == '[' || *c == '{') - (*c == ']' || *c == '}');
    return c;
}

static const char *after_blanks(const char *c)
{
    return c + strspn(c, " \t\r\n");
}

/* Of the object that begins here; the object itself if it has no such key. */
static const char *member_named(const char *object, const char *key)
{
    for (const char *c = object; key && (c == object ? *c == '{' : *c == ','); c = end_of_item(c)) {
        c = after_blanks(c + 1);
        if (*c == '"' && strncmp(c + 1, key, strlen(key)) == 0 && c[1 + strlen(key)] == '"')
            return c;
    }
    return object;
}

static unsigned line_of(const reader *r, const char *at)
{
    unsigned line = 1;
    for (const char *c = r->text; c < at; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

static PH_PRINTF(3, 4) bool fail(const reader *r, const char *key, const char *format, ...)
{
    ph_text text = {r->rules->arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    return ph_set_error(r->error, "line %u: %s", line_of(r, member_named(r->at, key)), ph_text_chars(&text));
}

/* ---- Values ---- */

static bool has_only(const reader *r, json_t *object, const char *const *allowed, const char *what)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (ph_is_listed(key, allowed))
            continue;
        ph_text all = {r->rules->arena};
        for (const char *const *one = allowed; *one; one++)
            ph_put_format(&all, "%s%s", one == allowed ? "" : ", ", *one);
        return fail(r, key, "\"%s\" is no key of %s; those are %s", key, what, ph_text_chars(&all));
    }
    return true;
}

/* One name, or a list of them. */
static bool read_names(const reader *r, const json_t *object, const char *key, name_list *names)
{
    const json_t *value = json_object_get(object, key);
    for (size_t i = 0; value && i < PH_MAX(json_array_size(value), 1); i++) {
        const char *name = json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        if (!name || !*name)
            return fail(r, key, "\"%s\" must be a name, or a list of names", key);
        ph_push(r->rules->arena, names, ph_copy_string(r->rules->arena, ph_string_of(name)));
    }
    return true;
}

static bool read_position(const reader *r, const json_t *object, const char *key, int *position)
{
    static const char *const words[] = {"this", "result", "exception", "arguments"};
    const json_t *value = json_object_get(object, key);
    for (int i = 0; json_is_string(value) && i < (int)PH_COUNT(words); i++)
        if (strcmp(json_string_value(value), words[i]) == 0) {
            *position = RECEIVER - i;
            return true;
        }
    bool is_number =
        json_is_integer(value) && 0 <= json_integer_value(value) && json_integer_value(value) < UINT8_MAX;
    *position = is_number ? (int)json_integer_value(value) : *position;
    return !value || is_number ||
           fail(r, key,
                "\"%s\" must be the number of an argument, from 0, or \"this\", \"arguments\", \"result\" or "
                "\"exception\"",
                key);
}

static uint32_t index_of(const name_list *names, const char *name)
{
    uint32_t i = 0;
    while (i < names->count && strcmp(names->items[i], name) != 0)
        i++;
    return i;
}

/* Gives the name of a kind or a mark its number, from 1. */
static bool read_new_name(const reader *r, const json_t *object, const char *key, name_list *known,
                          uint32_t most, uint32_t *number)
{
    name_list names = {0};
    if (!read_names(r, object, key, &names) || names.count > 1)
        return fail(r, key, "\"%s\" must be one name", key);
    if (names.count && (*number = index_of(known, names.items[0]) + 1) > known->count)
        ph_push(r->rules->arena, known, names.items[0]);
    return known->count <= most ||
           fail(r, key, "there may be at most %u different names for \"%s\"", most, key);
}

static bool read_kinds(const reader *r, const json_t *object, uint32_t *kinds)
{
    name_list names = {0};
    if (!read_names(r, object, "rules", &names))
        return false;
    *kinds = names.count ? 0 : *kinds;
    ph_each(name, &names) {
        uint32_t index = index_of(&r->rules->kinds, *name);
        if (index == r->rules->kinds.count)
            return fail(r, "rules", "no sink has the rule \"%s\"", *name);
        *kinds |= 1U << index;
    }
    return true;
}

/* ---- Rules ---- */

static bool read_patterns(const reader *r, const json_t *object, rule *one)
{
    static const char *const subjects[] = {"method", "parameters_of", "annotation", "field", "without"};
    name_list classes = {0};
    name_list names = {0};
    for (subject what = CALLS; what <= CHARACTERS; what++) {
        if (names.count && json_object_get(object, subjects[what]))
            return fail(r, subjects[what], "a rule cannot have both \"%s\" and \"%s\"",
                        subjects[one->subject], subjects[what]);
        one->subject = json_object_get(object, subjects[what]) ? what : one->subject;
        if (!read_names(r, object, subjects[what], &names))
            return false;
    }
    if (!names.count)
        return fail(r, NULL, "the rule needs a \"method\", such as \"com.example.Store.query\"");
    if (!read_names(r, object, "class", &classes))
        return false;
    ph_each(name, &names) {
        if (one->subject == CHARACTERS && (classes.count || names.count > 1 || (*name)[1]))
            return fail(r, "without", "\"without\" takes one ASCII character, and no \"class\"");
        if (!classes.count && one->subject != ANNOTATIONS && one->subject != CHARACTERS &&
            !memchr(*name, '.', strcspn(*name, "(")))
            return fail(r, subjects[one->subject],
                        "\"%s\" needs its class, as in \"com.example.Store.query\"", *name);
        for (uint32_t i = 0; i < PH_MAX(classes.count, 1); i++)
            ph_push(r->rules->arena, &one->patterns,
                    classes.count ? ph_format(r->rules->arena, "%s.%s", classes.items[i], *name) : *name);
    }
    return true;
}

static bool read_source(const reader *r, const json_t *object, rule *one)
{
    one->to = one->subject == PARAMETERS ? ALL_ARGUMENTS : RESULT;
    return read_position(r, object, "at", &one->to) && read_kinds(r, object, &one->kinds) &&
           read_new_name(r, object, "marks", &r->rules->marks, MOST_MARKS, &one->mark);
}

static bool read_sink(const reader *r, const json_t *object, rule *one)
{
    uint32_t kind = 0;
    name_list prefixes = {0};
    one->from = ALL_ARGUMENTS;
    if (!read_position(r, object, "at", &one->from) || !read_names(r, object, "prefix", &prefixes) ||
        !read_new_name(r, object, "rule", &r->rules->kinds, MOST_KINDS, &kind) ||
        !read_new_name(r, object, "on", &r->rules->marks, MOST_MARKS, &one->mark))
        return false;
    if (one->subject == CALLS && (one->from == RESULT || one->from == EXCEPTION))
        return fail(r, "at", "a sink is at \"this\" or at arguments");
    one->prefix = prefixes.count ? prefixes.items[0] : NULL;
    one->kinds = kind ? 1U << (kind - 1) : 0;
    return kind || fail(r, NULL, "a sink needs a \"rule\", the name of its findings");
}

static bool read_transfer(const reader *r, const json_t *object, rule *one)
{
    const json_t *restores = json_object_get(object, "restores");
    one->restores = json_is_true(restores);
    if (restores && !json_is_boolean(restores))
        return fail(r, "restores", "\"restores\" must be true or false");
    if (!read_position(r, object, "from", &one->from) || !read_position(r, object, "to", &one->to))
        return false;
    if (one->from == RESULT || one->from == EXCEPTION)
        return fail(r, "from", "a transfer is from \"this\" or from arguments");
    return (one->from == NOWHERE) == (one->to == NOWHERE) ||
           fail(r, NULL, "a transfer needs both \"from\" and \"to\", or neither");
}

/* The built-in sanitizers know nothing of the kinds that a user adds. */
static bool read_rule(const reader *r, json_t *object, role what)
{
    ph_taint_rules *rules = r->rules;
    rule one = {what,
                .from = NOWHERE,
                NOWHERE,
                !r->name && what == SANITIZER ? (1U << rules->kinds.count) - 1 : ALL_KINDS,
                .place = r->name ? ph_format(rules->arena, "%s:%u", r->name, line_of(r, r->at)) : NULL,
                rules->all.count};
    if (!json_is_object(object))
        return fail(r, NULL, "a rule must be an object");
    bool is_read = has_only(r, object, keys[what], sections[what]) && read_patterns(r, object, &one) &&
                   (what == SOURCE      ? read_source(r, object, &one)
                    : what == SINK      ? read_sink(r, object, &one)
                    : what == SANITIZER ? read_kinds(r, object, &one.kinds)
                                        : read_transfer(r, object, &one));
    if (is_read)
        ph_push(rules->arena, &rules->all, ph_copy(rules->arena, &one, sizeof one));
    if (is_read && one.subject == CHARACTERS)
        ph_push(rules->arena, &rules->escapes, ph_last(&rules->all));
    return is_read;
}

static bool read_section(reader r, const json_t *root, role what)
{
    const json_t *list = json_object_get(root, sections[what]);
    if (list && !json_is_array(list))
        return fail(&r, sections[what], "\"%s\" must be a list of rules", sections[what]);
    const char *separator = strchr(member_named(r.at, sections[what]), '[');
    for (size_t i = 0; i < json_array_size(list); i++) {
        r.at = *separator ? after_blanks(separator + 1) : separator;
        separator = end_of_item(r.at);
        if (!read_rule(&r, json_array_get(list, i), what))
            return false;
    }
    return true;
}

/* The sinks come first, since they define the kinds that the other rules name. */
bool ph_add_taint_rules(ph_taint_rules *rules, const char *name, ph_string json, ph_error *error)
{
    json_error_t fault;
    json_t *root = json_loadb(json.chars, json.length, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return ph_set_error(error, "line %d, column %d: %s", fault.line, fault.column, fault.text);
    const char *text = ph_copy_string(rules->arena, json);
    reader r = {rules, name, text, after_blanks(text), error};
    bool is_read = (json_is_object(root) ||
                    fail(&r, NULL, "the rules must be an object with \"sources\", \"sinks\" and so on")) &&
                   has_only(&r, root, PH_ONE_OF("sources", "sinks", "sanitizers", "transfers", "comment"),
                            "a file of rules") &&
                   read_section(r, root, SINK) && read_section(r, root, SOURCE) &&
                   read_section(r, root, SANITIZER) && read_section(r, root, TRANSFER);
    json_decref(root);
    return is_read;
}

ph_taint_rules *ph_new_taint_rules(ph_arena *arena, bool has_built_in_rules)
{
    ph_taint_rules *rules = ph_copy(arena, &(ph_taint_rules){arena}, sizeof *rules);
    if (has_built_in_rules)
        ph_add_taint_rules(rules, NULL, ph_string_of(ph_built_in_taint_rules), NULL);
    rules->built_in_kinds = (1U << rules->kinds.count) - 1;
    return rules;
}
