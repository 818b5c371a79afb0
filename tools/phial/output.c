#include "output.h"
#include "command.h"
#include "messages.h"
#include "protection.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OUTPUTS = 4, BUFFER_SIZE = 1 << 16 };

static const char *_Atomic temporaries[MOST_OUTPUTS];

void remove_temporary_outputs(void)
{
    for (int i = 0; i < MOST_OUTPUTS; i++)
        if (temporaries[i])
            unlink(temporaries[i]);
}

static void die_cleanly(int number)
{
    remove_temporary_outputs();
    raise(number);
}

static void replace_temporary(const char *old, const char *new)
{
    for (int i = 0; i < MOST_OUTPUTS; i++)
        if (temporaries[i] == old) {
            temporaries[i] = new;
            return;
        }
}

void handle_signal(int number, void (*handler)(int), unsigned flags)
{
    struct sigaction old;
    if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, NULL);
}

static void clean_up_on_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < PH_COUNT(fatal); i++)
        handle_signal(fatal[i], die_cleanly, SA_RESETHAND);
}

void make_folders_for(const char *path, unsigned mode)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));)
        mkdir(ph_copy_string(&settings.arena, (ph_string){path, (size_t)(slash - path)}), mode);
}

static mode_t mode_of_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A symbolic link stays, and the file that it names is replaced. */
static FILE *open_beside(output *out, const char *path, const struct stat *old)
{
    char resolved[PATH_MAX];
    if (old && (!realpath(path, resolved) || access(path, W_OK) != 0))
        return NULL;
    out->destination = ph_copy_string(&settings.arena, ph_string_of(old ? resolved : path));
    const char *slash = strrchr(out->destination, '/');
    int folder_length = slash ? (int)(slash + 1 - out->destination) : 0;
    char *temporary =
        (char *)ph_format(&settings.arena, "%.*s.phial-XXXXXX", folder_length, out->destination);

    clean_up_on_signals();
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    replace_temporary(NULL, out->temporary = temporary);
    fchmod(descriptor, old ? old->st_mode & 0777 : mode_of_new_files());
    return fdopen(descriptor, "w");
}

static bool may_replace(const char *path)
{
    struct stat file;
    const char *reason = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? reason_to_keep(path, &file) : NULL;
    if (reason)
        complain("%s %s, and will not be overwritten", path, reason);
    return !reason;
}

bool output_open(output *out, const char *path)
{
    /* A limit on file size should fail a write, like a full disk, and not kill the process. */
    signal(SIGXFSZ, SIG_IGN);
    struct stat old;
    struct stat standard;
    bool exists = path && stat(path, &old) == 0;
    *out = (output){stdout, "standard output"};
    if (path && strcmp(path, "-") != 0 &&
        !(exists && fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&old, &standard))) {
        if (!may_replace(path))
            return false;
        out->name = path;
        out->stream = exists && !S_ISREG(old.st_mode) ? fopen(path, "we")
                                                      : open_beside(out, path, exists ? &old : NULL);
    }
    if (!out->stream) {
        complain("cannot write to %s: %s", path, strerror(errno));
        return false;
    }
    out->is_terminal = isatty(fileno(out->stream));
    if (!out->is_terminal)
        setvbuf(out->stream, ph_allocate(&settings.arena, BUFFER_SIZE), _IOFBF, BUFFER_SIZE);
    return true;
}

static void check(output *out, bool succeeded)
{
    if (!succeeded && !out->error)
        out->error = errno;
}

/* A terminal would obey the control characters in what analysed code returns. */
static ph_string for_terminal(ph_string rest, ph_arena *arena)
{
    ph_text text = {arena};
    size_t start = 0;
    for (size_t i = 0; i < rest.length; i++)
        if (rest.chars[i] == '\n' || rest.chars[i] == '\t') {
            ph_put_visible(&text, (ph_string){rest.chars + start, i - start});
            ph_put_char(&text, rest.chars[i]);
            start = i + 1;
        }
    ph_put_visible(&text, (ph_string){rest.chars + start, rest.length - start});
    return ph_text_string(&text);
}

static bool write_to(void *user, const char *chars, size_t length)
{
    output *out = user;
    if (out->stream == stdout)
        hide_progress();
    ph_arena arena = {0};
    ph_string text = {chars, length};
    text = out->is_terminal ? for_terminal(text, &arena) : text;
    check(out, fwrite(text.chars, 1, text.length, out->stream) == text.length);
    ph_arena_free(&arena);
    out->has_content |= length > 0;
    return !out->error;
}

ph_sink output_sink(output *out)
{
    return (ph_sink){write_to, out};
}

bool output_close(output *out, bool is_complete)
{
    check(out, (out->stream == stdout ? fflush(stdout) : fclose(out->stream)) == 0);
    /* Some files, such as sources, are known to be read only by now. */
    bool is_refused = out->temporary && is_complete && !may_replace(out->name);
    is_complete &= !is_refused;
    if (out->temporary) {
        if (is_complete && !out->error)
            check(out, rename(out->temporary, out->destination) == 0);
        if (!is_complete || out->error)
            unlink(out->temporary);
        replace_temporary(out->temporary, NULL);
    }
    if (out->error)
        complain("cannot write to %s: %s", out->name, strerror(out->error));
    return !out->error && !is_refused;
}

static bool append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

ph_sink text_sink(ph_text *text)
{
    return (ph_sink){append, text};
}
