#include "render.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

const char *picture_format_of(const char *path)
{
    static const char *const formats[] = {"svg", "png", "pdf"};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < PH_COUNT(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return NULL;
}

static bool run_dot(FILE *input, FILE *output, const char *format, ph_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    const char *arguments[] = {"dot", "-T", format, NULL};
    pid_t child;
    int failure = posix_spawnp(&child, "dot", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return ph_set_error(error, "cannot run dot: %s; install Graphviz, or write a .dot file",
                            strerror(failure));

    int status;
    if (waitpid(child, &status, 0) != child)
        return ph_set_error(error, "cannot wait for dot: %s", strerror(errno));
    if (WIFSIGNALED(status))
        return ph_set_error(error, "dot was ended by a signal: %s", strsignal(WTERMSIG(status)));
    return status == 0 || ph_set_error(error, "dot failed with status %d", WEXITSTATUS(status));
}

static bool file_error(ph_error *error)
{
    return ph_set_error(error, "cannot use a temporary file: %s", strerror(errno));
}

static bool render_through(FILE *input, FILE *output, ph_text *picture, ph_string graph, const char *format,
                           ph_error *error)
{
    if (fwrite(graph.chars, graph.length, 1, input) != 1 || fflush(input) || fseek(input, 0, SEEK_SET))
        return file_error(error);
    if (!run_dot(input, output, format, error))
        return false;
    long size = fseek(output, 0, SEEK_END) ? -1 : ftell(output);
    if (size < 0 || fseek(output, 0, SEEK_SET) ||
        fread(ph_text_room(picture, size), 1, size, output) != (size_t)size)
        return file_error(error);
    picture->length += size;
    return size > 0 || ph_set_error(error, "dot drew nothing");
}

bool render(ph_text *picture, ph_string graph, const char *format, ph_error *error)
{
    /* With files in place of pipes, neither side waits for the other, or is killed when the other ends. */
    FILE *input = tmpfile();
    FILE *output = input ? tmpfile() : NULL;
    bool is_done = output ? render_through(input, output, picture, graph, format, error) : file_error(error);
    if (input)
        fclose(input);
    if (output)
        fclose(output);
    return is_done;
}
