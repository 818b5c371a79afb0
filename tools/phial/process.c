#include "process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool run_process(const char *const *arguments, int input, int output, const char *advice, ph_error *error)
{
    const char *name = arguments[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int failure = posix_spawnp(&child, name, &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return ph_set_error(error, "cannot run %s: %s; %s", name, strerror(failure), advice);

    int status;
    if (waitpid(child, &status, 0) != child)
        return ph_set_error(error, "cannot wait for %s: %s", name, strerror(errno));
    if (WIFSIGNALED(status))
        return ph_set_error(error, "%s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
    return status == 0 || ph_set_error(error, "%s failed with status %d", name, WEXITSTATUS(status));
}
