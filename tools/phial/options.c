/* The shared options, and the parser for all. */
#include "command.h"
#include "messages.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024, MOST_RELEASES = 9999, FIRST_LONG_CODE = 256 };

shared_settings settings;
static bool wants_help;

static bool add_pi_policy(ph_string word)
{
    if (ph_string_is(word, "all") || ph_string_is(word, "none")) {
        settings.pi |= word.chars[0] == 'a' ? PH_PI_ALL : 0;
        return true;
    }
    for (unsigned i = 0; ph_pi_policy_name(i); i++)
        if (ph_string_is(word, ph_pi_policy_name(i))) {
            settings.pi |= 1U << i;
            return true;
        }
    complain("--pi takes none, all, or some of null,instanceof,compare,switch,equals,deref; not '%.*s'",
             (int)word.length, word.chars);
    return false;
}

static bool for_each_word(const char *list, bool (*add)(ph_string word))
{
    for (ph_string word;; list += word.length + 1) {
        word = (ph_string){list, strcspn(list, ",")};
        if (!add(word))
            return false;
        if (!list[word.length])
            return true;
    }
}

static bool parse_pis(const char *list)
{
    return for_each_word(list, add_pi_policy);
}

static bool add_derivation(ph_string word)
{
    ph_push(&settings.arena, &settings.derivations, ph_copy_string(&settings.arena, word));
    return true;
}

static bool parse_derivations(const char *list)
{
    return for_each_word(list, add_derivation);
}

static bool add_to_class_path(const char *path)
{
    settings.class_path =
        settings.class_path ? ph_format(&settings.arena, "%s:%s", settings.class_path, path) : path;
    return true;
}

static const char *const formats[] = {"text", "jsonl", NULL};
static const char *const formats_of_findings[] = {"text", "jsonl", "sarif", NULL};
static const char *const assertion_states[] = {"unknown", "on", "off", NULL};
static const char *const edge_sets[] = {"all", "normal", "feasible", NULL};

static const struct {
    unsigned group; /* 0 for every command */
    option_spec option;
} shared_options[] = {
    {TAKES_DISPLAY, {"types", NULL, "show the type of each value", .flag = &settings.types}},
    {TAKES_DISPLAY,
     {"edges", NULL, "normal leaves out exceptional edges, and\nfeasible what nullness and ranges disprove",
      .choice = &settings.edges, edge_sets}},
    {TAKES_DISPLAY,
     {"annotate", "PASS", "show a pass's facts beside the values; may be repeated",
      .list = &settings.annotations}},
    {TAKES_PIS,
     {"pi", "LIST", "none (default), all, or some of\nnull,instanceof,compare,switch,equals,deref",
      .parse = parse_pis}},
    {TAKES_PIS,
     {"derive", "LIST", "work on the IR that these passes derive, in this\norder; 'phial passes' marks them",
      .parse = parse_derivations}},
    {TAKES_METHODS,
     {"method", "GLOB",
      "only these methods; * and ? are wild, and without a\ndescriptor every overload matches; may be "
      "repeated",
      'm', .list = &settings.methods}},
    {TAKES_INPUTS,
     {"class-path", "PATH", "libraries, in Java's syntax: resolved against, not\nreported on; also -cp",
      .parse = add_to_class_path}},
    {TAKES_INPUTS,
     {"jdk", "DIR", "the JDK; default: JAVA_HOME, then the java on PATH", .text = &settings.jdk}},
    {TAKES_INPUTS,
     {"release", "N", "which entries of a multi-release jar count;\ndefault: the JDK's version",
      .number = &settings.release, MOST_RELEASES}},
    {TAKES_ASSERTIONS,
     {"assertions", NULL, "whether assert statements run; default: unknown,\nwhich eval takes for off",
      .choice = &settings.assertions, assertion_states}},
    {TAKES_INPUTS,
     {"main", "CLASS", "the entry point; no other code calls in", .text = &settings.main_class}},
    {TAKES_EACH, {"each", NULL, "treat each input as a program of its own", .flag = &settings.each}},
    {TAKES_FORMAT, {"format", NULL, "default: text", .choice = &settings.format, formats}},
    {TAKES_FINDINGS, {"format", NULL, "default: text", .choice = &settings.format, formats_of_findings}},
    {TAKES_FINDINGS,
     {"source-path", "PATH",
      "folders of sources, so that SARIF can name files\nfrom the current folder; default: "
      "src/main/java\nand the like",
      .text = &settings.source_path}},
    {TAKES_INPUTS,
     {"set", "PASS.NAME=VALUE", "set an option of a pass; may be repeated", .list = &settings.assignments}},
    {TAKES_INPUTS, {"time", NULL, "show the time in each pass, on standard error", .flag = &settings.time}},
    {TAKES_FINDINGS,
     {"fail-on-findings", NULL, "exit with status 3 if there are findings",
      .flag = &settings.fail_on_findings}},
    {TAKES_INPUTS,
     {"output", "FILE", "write to FILE, which is replaced only when complete", 'o',
      .text = &settings.output}},
    {TAKES_INPUTS,
     {"jobs", "N", "threads; default: one for each processor", 'j', .number = &settings.threads,
      MOST_THREADS}},
    {0, {"help", NULL, "show this help", 'h', .flag = &wants_help}},
};

option_list options_of(const command *c)
{
    option_list list = {0};
    for (const option_spec *own = c->options; own && own->name; own++)
        ph_push(&settings.arena, &list, own);
    for (size_t i = 0; i < PH_COUNT(shared_options); i++)
        if (!shared_options[i].group || c->takes & shared_options[i].group)
            ph_push(&settings.arena, &list, &shared_options[i].option);
    return list;
}

static bool set_number(const option_spec *option, const char *argument)
{
    char *end;
    errno = 0;
    long number = strtol(argument, &end, 10);
    if (errno || *end || number < 1 || number > (long)option->most) {
        complain("--%s takes a number from 1 to %u, not '%s'", option->name, option->most, argument);
        return false;
    }
    *option->number = (unsigned)number;
    return true;
}

static bool set_choice(const option_spec *option, const char *argument)
{
    ph_text all = {&settings.arena};
    for (unsigned i = 0; option->words[i]; i++) {
        if (strcmp(option->words[i], argument) == 0) {
            *option->choice = i;
            return true;
        }
        ph_put_format(&all, "%s%s", i == 0 ? "" : option->words[i + 1] ? ", " : " or ", option->words[i]);
    }
    complain("--%s takes %s, not '%s'", option->name, ph_text_chars(&all), argument);
    return false;
}

static bool set(const option_spec *option, const char *argument)
{
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = argument;
    else if (option->list)
        ph_push(&settings.arena, option->list, argument);
    else
        return option->number   ? set_number(option, argument)
               : option->choice ? set_choice(option, argument)
                                : option->parse(argument);
    return true;
}

static const option_spec *option_for(option_list options, int code)
{
    for (uint32_t i = 0; i < options.count; i++)
        if (code == FIRST_LONG_CODE + (int)i || code == options.items[i]->letter)
            return options.items[i];
    return NULL;
}

/* getopt would read Java's -cp as -c p. */
static void respell_java_options(int count, char **words)
{
    static char class_path[] = "--class-path";
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "-cp") == 0 || strcmp(words[i], "-classpath") == 0)
            words[i] = class_path;
}

static bool read_options(const command *c, int count, char **words)
{
    option_list options = options_of(c);
    struct option *longs = ph_new(&settings.arena, struct option, options.count + 1);
    ph_text letters = {&settings.arena};
    ph_put(&letters,
           "-:"); /* operands come in order, and a missing argument is told from an unknown option */
    for (uint32_t i = 0; i < options.count; i++) {
        const option_spec *option = options.items[i];
        longs[i] = (struct option){option->name, option->flag ? no_argument : required_argument, NULL,
                                   FIRST_LONG_CODE + (int)i};
        if (option->letter)
            ph_put_format(&letters, "%c%s", option->letter, option->flag ? "" : ":");
    }

    for (int code, at = optind;
         (code = getopt_long(count, words, ph_text_chars(&letters), longs, NULL)) != -1; at = optind) {
        const option_spec *option = option_for(options, code);
        if (code == 1)
            ph_push(&settings.arena, &settings.operands, optarg);
        else if (code == ':')
            complain("%s needs an argument", words[at]);
        else if (!option)
            complain("%s has no option %s; see 'phial %s --help'", c->name, words[at], c->name);
        if (code != 1 && (!option || !set(option, optarg)))
            return false;
    }
    while (optind < count)
        ph_push(&settings.arena, &settings.operands, words[optind++]);
    return true;
}

bool parse_arguments(const command *c, int count, char **words, status *result)
{
    *result = STATUS_WRONG_CALL;
    respell_java_options(count, words);
    if (!read_options(c, count, words))
        return false;
    if (wants_help) {
        print_command_help(c);
        *result = STATUS_DONE;
        return false;
    }
    if (c->takes & TAKES_INPUTS && !settings.operands.count) {
        complain("%s needs an input, such as app.jar, Demo.java or jrt:java.base", c->name);
        return false;
    }
    if (!(c->takes & TAKES_INPUTS) && !c->operands && settings.operands.count) {
        complain("%s takes no operand, but got '%s'", c->name, settings.operands.items[0]);
        return false;
    }
    return true;
}
