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
static size_t inferred_count;

static void add_calls(ph_context *cx, const ph_ir *ir)
{
    ph_metadata_add(metadata, cx, ph_need(cx, resolver));
}

static void infer(ph_context *cx)
{
    ph_metadata_infer(metadata, cx, resolver);
    inferred_count++;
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

static void report_left(const char *name)
{
    ph_metadata_items left = ph_metadata_left(metadata);
    ph_each(item, &left)
        ph_diagnose(&plain_messages, PH_WARNING, "left: %s: %s", item->subject, item->text);
    size_t open = ph_metadata_call_count(metadata, PH_CALL_UNRESOLVED) +
                  ph_metadata_call_count(metadata, PH_CALL_PARTIAL);
    ph_diagnose(left.count ? &messages : &plain_messages, PH_WARNING,
                "%s: entries are proved for %zu reflective calls and inferred for %zu; %u stay unresolved%s",
                name, ph_metadata_call_count(metadata, PH_CALL_RESOLVED), open, left.count,
                left.count ? ", and may need entries by hand" : "");
}

static status run_and_infer(const ph_pass *shown, ph_run_options options)
{
    ph_pass adder = {"metadata",
                     .pi = resolver->pi,
                     .wants_class = resolver->wants_class,
                     .wants_method = resolver->wants_method,
                     .run = add_calls,
                     .run_program = infer};
    const ph_pass *passes[] = {&adder, shown};
    options.passes = passes;
    options.pass_count = shown ? 2 : 1;
    status result = for_each_program(run_passes, options);
    if (error_count() || resolver != &ph_reflection_pass)
        ph_metadata_keep_entries(metadata);
    return inferred_count ? result : STATUS_WRONG_CALL;
}

static status write_file(const ph_pass *shown, ph_run_options options, const char *path)
{
    output out;
    if (!output_open(&out, path))
        return STATUS_WRONG_CALL;
    status result = run_and_infer(shown, options);
    if (result == STATUS_WRONG_CALL) {
        output_close(&out, false);
        return result;
    }
    if (!(out.destination ? merge_and_close(&out) : put_and_close(&out, true)))
        return STATUS_WRONG_CALL;
    report_left(out.name);
    return result;
}

static void put_lacking(ph_text *text, const ph_metadata_item *item)
{
    if (settings.format != PH_FORMAT_JSONL) {
        ph_put_format(text, "%s: %s\n", item->subject, item->text);
        return;
    }
    ph_json json = {text};
    ph_json_open(&json, '{');
    ph_json_chars(ph_json_key(&json, "lacks"), item->subject);
    ph_json_chars(ph_json_key(&json, "reason"), item->text);
    ph_json_end_record(&json);
}

static bool discard(void *user, const char *chars, size_t length)
{
    return true;
}

static status check_file(ph_run_options options, const char *path)
{
    output out;
    options.sink = (ph_sink){discard};
    status result = run_and_infer(NULL, options);
    if (result == STATUS_WRONG_CALL || !output_open(&out, settings.output))
        return STATUS_WRONG_CALL;
    ph_metadata_items lacking = ph_metadata_lacking(metadata);
    ph_text text = {&settings.arena};
    ph_each(item, &lacking)
        put_lacking(&text, item);
    output_sink(&out).write(&out, ph_text_chars(&text), text.length);
    if (!output_close(&out, true))
        return STATUS_WRONG_CALL;
    report_left(path);
    if (lacking.count)
        warn("%s lacks %u of the things that the program needs; run without --check to add them", path,
             lacking.count);
    return lacking.count ? STATUS_FINDINGS : result;
}

status run_with_metadata(const ph_pass *shown, ph_run_options options, const ph_pass *level,
                         metadata_options wanted)
{
    struct stat file;
    const char *path = wanted.path;
    if (*path && (path[strlen(path) - 1] == '/' || (stat(path, &file) == 0 && S_ISDIR(file.st_mode))))
        path = ph_format(&settings.arena, "%s%sreachability-metadata.json", path,
                         path[strlen(path) - 1] == '/' ? "" : "/");
    resolver = level;
    metadata = ph_metadata_new(ph_string_of(""), NULL);
    ph_metadata_set_release(metadata, wanted.release);
    status result = STATUS_WRONG_CALL;
    if (!wanted.only_checks)
        make_folders_for(path, 0777);
    if (settings.output && strcmp(path, "-") != 0 && have_one_file(path, settings.output))
        complain("-o and --metadata name the same file, %s", path);
    else if (take_in_existing(path))
        result = wanted.only_checks ? check_file(options, path) : write_file(shown, options, path);
    ph_metadata_free(metadata);
    return result;
}
