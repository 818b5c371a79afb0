/* Java sources as inputs: the JDK's javac compiles them into a temporary folder, which is read and removed.
 */
#include "encoding.h"
#include "opener.h"
#include "slices.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

typedef struct compilation {
    ph_opener *opener;
    ph_arena *arena;
    const ph_paths *sources;
    const char *subject; /* what messages call the sources */
    const char *javac, *folder, *classes, *log;
    ph_dictionary originals; /* from a path that javac was given to the one that the user gave */
    sigset_t caller_mask;
} compilation;

static bool write_file(const char *path, ph_string text, ph_error *error)
{
    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(text.chars, 1, text.length, file) == text.length;
    return (file && fclose(file) == 0 && is_written) ||
           ph_set_error(error, "cannot write %s: %s", path, strerror(errno));
}

static bool make_folder(const char *path, ph_error *error)
{
    return mkdir(path, S_IRWXU) == 0 || ph_set_error(error, "cannot make %s: %s", path, strerror(errno));
}

/* In the quoting of javac's argument files. */
static void put_argument(ph_text *arguments, const char *argument)
{
    ph_put_char(arguments, '"');
    for (const char *c = argument; *c; c++) {
        if (strchr("\"\\\n\r", *c))
            ph_put_char(arguments, '\\');
        ph_put_char(arguments, (char)(*c == '\n' ? 'n' : *c == '\r' ? 'r' : *c));
    }
    ph_put(arguments, "\"\n");
}

/* The path to give javac. It rejects byte order marks, so it gets a clean copy of a source that has one. */
static const char *prepare_source(compilation *c, const char *source, uint32_t index, ph_error *error)
{
    ph_bytes bytes;
    if (!ph_read_file(c->arena, source, &bytes, NULL) || !ph_has_byte_order_mark(bytes))
        return source[0] == '/' ? source : ph_join_path(c->arena, ".", source);
    ph_string text;
    const char *folder = ph_format(c->arena, "%s/%u", c->folder, index);
    const char *copy = ph_join_path(c->arena, folder, ph_last_segment(ph_string_of(source)).chars);
    bool ok = ph_decode_text(bytes, c->arena, &text, error) && make_folder(folder, error) &&
              write_file(copy, text, error);
    return ok ? copy : NULL;
}

/* A file has no limit on its length, unlike a command line. The empty source path keeps javac from compiling
 * what it finds on the class path, and the empty processor path from running the plug-ins there, which
 * -proc:none does not. */
static bool write_arguments(compilation *c, const char *file, ph_error *error)
{
    ph_text class_path = {c->arena};
    ph_put(&class_path, c->classes);
    ph_each(path, &c->opener->compile_against)
        ph_put_format(&class_path, ":%s", *path);

    const char *const options[] = {"-g",
                                   "-proc:none",
                                   "-nowarn",
                                   "-encoding",
                                   "UTF-8",
                                   "-d",
                                   c->classes,
                                   "-processorpath",
                                   c->classes,
                                   "-sourcepath",
                                   c->classes,
                                   "-classpath",
                                   ph_text_chars(&class_path)};
    ph_text arguments = {c->arena};
    for (size_t i = 0; i < PH_COUNT(options); i++)
        put_argument(&arguments, options[i]);
    for (uint32_t i = 0; i < c->sources->count; i++) {
        const char *path = prepare_source(c, c->sources->items[i], i, error);
        if (!path)
            return false;
        *ph_dictionary_slot(c->arena, &c->originals, ph_string_of(path)) = (void *)c->sources->items[i];
        put_argument(&arguments, path);
    }
    return write_file(file, ph_text_string(&arguments), error);
}

/* In any other locale, javac can neither open nor write files whose names are not ASCII. */
static char **utf8_environment(ph_arena *arena)
{
    ph_paths variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LC_ALL=", strlen("LC_ALL=")) != 0)
            ph_push(arena, &variables, *variable);
    ph_push(arena, &variables, "LC_ALL=C.UTF-8");
    ph_push(arena, &variables, NULL);
    return (char **)variables.items;
}

static bool run_javac(compilation *c, const char *argument_file, int *status, ph_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, c->log, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &c->caller_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    /* A short compilation ends before the optimising JIT has paid for itself. */
    const char *command[] = {c->javac, "-J-XX:TieredStopAtLevel=1", ph_format(c->arena, "@%s", argument_file),
                             NULL};
    pid_t child;
    int failure =
        posix_spawn(&child, c->javac, &actions, &attributes, (char **)command, utf8_environment(c->arena));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!failure && TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0)
        failure = errno;
    return !failure || ph_set_error(error, "cannot run %s: %s", c->javac, strerror(failure));
}

static void pass_on_messages(compilation *c)
{
    ph_bytes log;
    if (!ph_read_file(c->arena, c->log, &log, NULL))
        return;
    for (ph_string rest = ph_bytes_as_string(log); rest.length;) {
        ph_string line = ph_take_line(&rest);
        ph_string after_path = line;
        ph_string path = ph_take_field(&after_path, ':');
        const char *original = ph_dictionary_get(&c->originals, path);
        size_t skipped = original ? path.length : 0;
        ph_diagnose(&c->opener->path->diagnostics, PH_ERROR, "%s%.*s", original ? original : "",
                    (int)(line.length - skipped), line.chars + skipped);
    }
}

static bool open_classes(compilation *c, ph_error *error)
{
    ph_paths files = {0};
    ph_list_folder(c->opener, c->classes, &files);
    ph_each(file, &files) {
        ph_bytes bytes;
        if (!ph_read_file(c->opener->arena, *file, &bytes, error))
            return false;
        ph_open_class_file(c->opener, ph_format(c->arena, "%s!%s", c->subject, *file + strlen(c->classes)),
                           bytes);
    }
    return true;
}

static bool compile(compilation *c, ph_error *error)
{
    const char *argument_file = ph_join_path(c->arena, c->folder, "arguments");
    c->classes = ph_join_path(c->arena, c->folder, "classes");
    c->log = ph_join_path(c->arena, c->folder, "log");
    int status = 0;
    if (!make_folder(c->classes, error) || !write_arguments(c, argument_file, error) ||
        !run_javac(c, argument_file, &status, error))
        return false;
    if (status == 0)
        return open_classes(c, error);
    pass_on_messages(c);
    return ph_set_error(error, "javac failed");
}

static int remove_item(const char *path, const struct stat *status, int type, struct FTW *position)
{
    remove(path);
    return 0;
}

static bool compile_in_temporary_folder(compilation *c, ph_error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    c->folder = mkdtemp((char *)ph_join_path(c->arena, parent, "phial-XXXXXX"));
    if (!c->folder)
        return ph_set_error(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    bool ok = compile(c, error);
    nftw(c->folder, remove_item, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return ok;
}

bool ph_open_java_sources(ph_opener *opener, const ph_paths *sources)
{
    ph_arena *arena = &opener->scratch;
    compilation c = {opener, arena, sources, sources->items[0]};
    if (sources->count > 1)
        c.subject = ph_format(arena, "%s and %u more", c.subject, sources->count - 1);
    const char *jdk = ph_trusted_jdk(opener);
    if (!jdk)
        return ph_refuse(opener, c.subject, "no JDK was found to compile with; set JAVA_HOME or give --jdk");
    c.javac = ph_join_path(arena, jdk, "bin/javac");

    /* An interrupt stops javac at once, but this process only after the folder is gone. */
    sigset_t deferred;
    sigemptyset(&deferred);
    sigaddset(&deferred, SIGINT);
    sigaddset(&deferred, SIGTERM);
    sigaddset(&deferred, SIGHUP);
    sigaddset(&deferred, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &deferred, &c.caller_mask);
    ph_error error;
    bool ok = compile_in_temporary_folder(&c, &error);
    pthread_sigmask(SIG_SETMASK, &c.caller_mask, NULL);
    return ok || ph_refuse(opener, c.subject, error.cause);
}
