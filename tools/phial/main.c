#include "command.h"
#include "messages.h"

#include <errno.h>
#include <stdio.h>

static const command *const commands[] = {
    // clang-format off
    &ir_command,
    &dot_command,
    &stats_command,
    &eval_command,
    &reflect_command,
    &heap_command,
    &classes_command,
    &callgraph_command,
    &points_to_command,
    &taint_command,
    &slice_command,
    &html_command,
    &rewrite_command,
    &run_command,
    &passes_command,
    &new_pass_command,
    &test_command,
    NULL,
    // clang-format on
};

static const command *find_command(const char *name)
{
    for (const command *const *c = commands; *c; c++)
        if (strcmp((*c)->name, name) == 0)
            return *c;
    complain("there is no command '%s'; see 'phial --help'", name);
    return NULL;
}

static status help(const char *topic)
{
    const command *c = topic ? find_command(topic) : NULL;
    if (c)
        print_command_help(c);
    else if (!topic)
        print_overview(commands);
    return c || !topic ? STATUS_DONE : STATUS_WRONG_CALL;
}

static status dispatch(int count, char **words)
{
    if (count == 0) {
        complain("a command is needed, as in 'phial ir app.jar'; see 'phial --help'");
        return STATUS_WRONG_CALL;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0)
        return help(words[1]);
    if (strcmp(words[0], "--version") == 0) {
        printf("phial %s\n", ph_version());
        return STATUS_DONE;
    }
    const command *c = find_command(words[0]);
    status result = STATUS_WRONG_CALL;
    return c && parse_arguments(c, count, words, &result) ? c->run() : result;
}

int main(int argc, char **argv)
{
    status result = dispatch(argc - 1, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && result != STATUS_WRONG_CALL) {
        complain("cannot write to standard output: %s", strerror(errno));
        result = STATUS_WRONG_CALL;
    }
    return (int)result;
}
