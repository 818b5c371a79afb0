#include "command.h"

#include "files.h"
#include "test.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

command_result run_arguments(ph_arena *arena, const char *const *arguments)
{
    /* Files never fill up as pipes do, so nothing need be read while the program runs. */
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    assert_true(out && err);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err), STDERR_FILENO);
    pid_t child;
    int failure = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        fail_msg("%s: %s", arguments[0], strerror(failure));

    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (command_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_and_close(arena, out).chars, read_and_close(arena, err).chars};
}
