#include "metadata.h"
#include "driver.h"
#include "messages.h"
#include "output.h"

#include <phial/files.h>
#include <phial/metadata.h>
#include <sys/stat.h>

static ph_metadata *metadata;
static const ph_pass *resolver;

static void add_calls(ph_context *cx, const ph_ir *ir)
{
    ph_metadata_add(metadata, cx, ph_need(cx, resolver));
}

static ph_metadata *read_existing(const char *path)
{
    struct stat file;
    ph_string text = {""};
    ph_error error;
    bool exists = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    ph_metadata *existing = !exists || ph_read_text_file(path, &settings.arena, &text, &error)
                                ? ph_metadata_new(text, &error)
                                : NULL;
    if (!existing)
        complain("%s: %s; it is left as it is", path, error.cause);
    return existing;
}

static bool write_metadata(output *out)
{
    ph_text text = {&settings.arena};
    ph_put_metadata(&text, metadata);
    output_sink(out).write(out, text.chars, text.length);
    if (!output_close(out, true))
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
    if (!(metadata = read_existing(path)))
        return STATUS_WRONG_CALL;
    make_folders_for(path, 0777);
    status result = STATUS_WRONG_CALL;
    if (output_open(&out, path)) {
        ph_pass adder = {"metadata", .pi = level->pi, .wants_class = level->wants_class,
                         .wants_method = level->wants_method, .run = add_calls};
        const ph_pass *passes[] = {shown, &adder};
        options.passes = passes;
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
