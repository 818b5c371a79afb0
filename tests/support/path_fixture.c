#include "path_fixture.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const saved_variables[] = {"PATH", "JAVA_HOME", "TMPDIR"};

typedef struct whole_fixture {
    path_fixture visible;
    ph_arena arena;
    const char *values[PH_COUNT(saved_variables)];
} whole_fixture;

static const char *copy_of(ph_arena *arena, const char *chars)
{
    return chars ? ph_copy_string(arena, ph_string_of(chars)) : NULL;
}

static void collect(void *messages, ph_severity severity, const char *message)
{
    ph_put_format(messages, "%s: %s\n", severity == PH_ERROR ? "error" : "warning", message);
}

int set_up_path_fixture(void **state)
{
    whole_fixture *whole = calloc(1, sizeof *whole);
    path_fixture *f = *state = whole;
    f->arena = f->messages.arena = &whole->arena;
    f->sources.diagnostics = (ph_diagnostics){collect, &f->messages};
    for (size_t i = 0; i < PH_COUNT(saved_variables); i++)
        whole->values[i] = copy_of(f->arena, getenv(saved_variables[i]));
    f->folder = mkdtemp((char *)copy_of(f->arena, P_tmpdir "/phial-test-XXXXXX"));
    return f->folder ? chdir(f->folder) : -1;
}

static int remove_item(const char *path, const struct stat *status, int type, struct FTW *position)
{
    return remove(path);
}

int tear_down_path_fixture(void **state)
{
    whole_fixture *whole = *state;
    ph_class_path_close(whole->visible.path);
    for (size_t i = 0; i < PH_COUNT(saved_variables); i++) {
        if (whole->values[i])
            setenv(saved_variables[i], whole->values[i], true);
        else
            unsetenv(saved_variables[i]);
    }
    int status = chdir("/") || nftw(whole->visible.folder, remove_item, 8, FTW_DEPTH | FTW_PHYS);
    ph_arena_free(&whole->arena);
    free(whole);
    return status;
}

static void put_u2(ph_text *text, size_t number)
{
    ph_put_char(text, (char)(number >> 8));
    ph_put_char(text, (char)number);
}

static void put_class_constant(ph_text *text, const char *name, size_t index_of_name)
{
    ph_put_char(text, 1);
    put_u2(text, strlen(name));
    ph_put(text, name);
    ph_put_char(text, 7);
    put_u2(text, index_of_name);
}

ph_bytes marked_class(path_fixture *f, const char *name, uint16_t mark)
{
    static const char body[14] = "\0\x21\0\2\0\4"; /* flags, this, super, and no members or attributes */
    ph_text text = {f->arena};
    ph_put(&text, "\xCA\xFE\xBA\xBE");
    put_u2(&text, mark);
    put_u2(&text, 52);
    put_u2(&text, 5);
    put_class_constant(&text, name, 1);
    put_class_constant(&text, "java/lang/Object", 3);
    ph_put_bytes(&text, body, sizeof body);
    return (ph_bytes){(const uint8_t *)text.chars, text.length};
}

ph_bytes text_bytes(const char *text)
{
    return (ph_bytes){(const uint8_t *)text, strlen(text)};
}

void save_file(path_fixture *f, const char *path, ph_bytes content)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        mkdir(ph_copy_string(f->arena, (ph_string){path, (size_t)(slash - path)}), S_IRWXU);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}

void save_class(path_fixture *f, const char *path, const char *name, uint16_t mark)
{
    save_file(f, path, marked_class(f, name, mark));
}

void save_jar_of(path_fixture *f, const char *path, const char *name, uint16_t mark)
{
    save_file(f, path, zip_of(f->arena, ph_format(f->arena, "%s.class", name), marked_class(f, name, mark)));
}

ph_class_path *open_input_list(path_fixture *f, const char *const *inputs)
{
    size_t count = 0;
    while (inputs[count])
        count++;
    f->sources.inputs = ph_copy(f->arena, inputs, count * sizeof *inputs);
    f->sources.input_count = count;
    f->messages.length = 0;
    ph_class_path_close(f->path);
    return f->path = ph_class_path_open(&f->sources);
}

static int mark_of(path_fixture *f, const ph_entry *entry)
{
    ph_bytes bytes;
    ph_error error;
    if (!ph_entry_read(entry, f->arena, &bytes, &error))
        fail_msg("%s: %s", ph_entry_location(entry, f->arena), error.cause);
    return bytes.data[4] << 8 | bytes.data[5];
}

/* Each name gets a class path of its own, since one look-up may start the scan that the next would lean on.
 */
static void check_unlisted_look_up(path_fixture *f, ph_input_class listed)
{
    ph_sources sources = f->sources;
    sources.diagnostics.emit = NULL;
    ph_class_path *path = ph_class_path_open(&sources);
    const ph_entry *entry = ph_class_path_find(path, listed.name);
    assert_non_null(entry);
    assert_string_equal(ph_entry_location(entry, f->arena), ph_entry_location(listed.entry, f->arena));
    assert_int_equal(mark_of(f, entry), mark_of(f, listed.entry));
    ph_class_path_close(path);
}

const char *list_classes(path_fixture *f)
{
    if (!f->path)
        fail_msg("nothing was opened:\n%s", messages_of(f));
    ph_input_classes classes = ph_class_path_inputs(f->path);
    ph_text text = {f->arena};
    ph_each(listed, &classes) {
        assert_ptr_equal(ph_class_path_find(f->path, listed->name), listed->entry);
        assert_int_equal(ph_entry_role(listed->entry), PH_FROM_INPUT);
        check_unlisted_look_up(f, *listed);
        ph_put_format(&text, "%s%.*s=%d", text.length ? " " : "", (int)listed->name.length,
                      listed->name.chars, mark_of(f, listed->entry));
    }
    return ph_text_chars(&text);
}

int find_mark(path_fixture *f, const char *name)
{
    if (!f->path)
        fail_msg("nothing was opened:\n%s", messages_of(f));
    const ph_entry *entry = ph_class_path_find(f->path, ph_string_of(name));
    return entry ? mark_of(f, entry) : -1;
}

const char *find_location(path_fixture *f, const char *name)
{
    assert_int_not_equal(find_mark(f, name), -1);
    return ph_entry_location(ph_class_path_find(f->path, ph_string_of(name)), f->arena);
}

const char *messages_of(path_fixture *f)
{
    return ph_text_chars(&f->messages);
}

const char *default_jdk(path_fixture *f)
{
    ph_class_path *path = ph_class_path_open(&(ph_sources){(const char *[]){"jrt:"}, 1});
    assert_non_null(path);
    const char *home = copy_of(f->arena, ph_class_path_jdk(path));
    ph_class_path_close(path);
    return home;
}

void run_jdk_command(path_fixture *f, const char **command)
{
    command[0] = ph_format(f->arena, "%s/bin/%s", default_jdk(f), command[0]);
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, command[0], NULL, NULL, (char **)command, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
