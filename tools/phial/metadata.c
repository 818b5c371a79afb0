#include "metadata.h"
#include "driver.h"
#include "messages.h"
#include "output.h"
#include "protection.h"

#include <errno.h>
#include <fcntl.h>
#include <phial/files.h>
#include <phial/metadata.h>
#include <sys/file.h>
#include <unistd.h>

static ph_metadata *metadata;
static const ph_pass *resolver;

static void add_calls(ph_context *cx, const ph_ir *ir)
{
    ph_metadata_add(metadata, cx, ph_need(cx, resolver));
}

static bool take_in_existing(const char *path)
{
    struct stat file;
    ph_string text = {""};
    ph_error error;
    bool exists = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    bool is_read = (!exists || ph_read_text_file(path, &settings.arena, &text, &error)) &&
                   ph_metadata_rebase(metadata, text, &error);
    if (!is_read)
        complain("%s: %s; it is left as it is", path, error.cause);
    return is_read;
}

static const char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? ph_copy_string(&settings.arena, (ph_string){path, (size_t)(slash + 1 - path)}) : ".";
}

static bool put_and_close(output *out, bool is_complete)
{
    ph_text text = {&settings.arena};
    if (is_complete) {
        ph_put_metadata(&text, metadata);
        output_sink(out).write(out, text.chars, text.length);
    }
    return output_close(out, is_complete) && is_complete;
}

/* Other runs may have written the file since this one began. The lock is on the folder, because the file is
 * replaced and may not exist yet, and it is held only for the merge. */
static bool merge_and_close(output *out)
{
    int folder = open(folder_of(out->destination), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_locked = folder >= 0 && TEMP_FAILURE_RETRY(flock(folder, LOCK_EX)) == 0;
    if (!is_locked)
        complain("cannot lock the folder of %s: %s", out->name, strerror(errno));
    bool is_written = put_and_close(out, is_locked && take_in_existing(out->name));
    if (folder >= 0)
        close(folder);
    return is_written;
}

static bool have_one_file(const char *first, const char *second)
{
    struct stat a;
    struct stat b;
    if (stat(first, &a) == 0 && stat(second, &b) == 0)
        return S_ISREG(a.st_mode) && is_same_file(&a, &b);
    return strcmp(basename(first), basename(second)) == 0 && stat(folder_of(first), &a) == 0 &&
           stat(folder_of(second), &b) == 0 && is_same_file(&a, &b);
}

static bool write_metadata(output *out)
{
    if (!(out->destination ? merge_and_close(out) : put_and_close(out, true)))
        return false;
    size_t open = ph_metadata_call_count(metadata, PH_CALL_UNRESOLVED) +
                  ph_metadata_call_count(metadata, PH_CALL_PARTIAL);
    size_t resolved = ph_metadata_call_count(metadata, PH_CALL_RESOLVED);
    if (open)
        warn("%s covers %zu reflective calls; %zu stay unresolved, and may need entries by hand", out->name,
             resolved, open);
    else
        fprintf(stderr, "phial: %s covers %zu reflective calls; 0 stay unresolved\n", out->name, resolved);
    return true;
}

status run_with_metadata(const ph_pass *shown, ph_run_options options, const ph_pass *level, const char *path)
{
    struct stat file;
    if (*path && (path[strlen(path) - 1] == '/' || (stat(path, &file) == 0 && S_ISDIR(file.st_mode))))
        path = ph_format(&settings.arena, "%s%sreachability-metadata.json", path,
                         path[strlen(path) - 1] == '/' ? "" : "/");
    output out;
    resolver = level;
    metadata = ph_metadata_new(ph_string_of(""), NULL);
    make_folders_for(path, 0777);
    status result = STATUS_WRONG_CALL;
    if (settings.output && strcmp(path, "-") != 0 && have_one_file(path, settings.output)) {
        complain("-o and --metadata name the same file, %s", path);
    } else if (take_in_existing(path) && output_open(&out, path)) {
        ph_pass adder = {"metadata", .pi = level->pi, .wants_class = level->wants_class,
                         .wants_method = level->wants_method, .run = add_calls};
        const ph_pass *passes[] = {shown, &adder};
        options.passes = passes;
        /* An image needs entries for what its libraries do as well. */
        options.with_libraries = true;
        options.selects = options.selects ? options.selects : ph_may_be_used_by_inputs;
        options.pass_count = PH_COUNT(passes);
        result = for_each_program(run_passes, options);
        if (result == STATUS_WRONG_CALL)
            output_close(&out, false);
        else if (!write_metadata(&out))
            result = STATUS_WRONG_CALL;
    }
    ph_metadata_free(metadata);
    return result;
}
