/* What goes into the jar, and under which name. An archive keeps its layout. From a folder, a module or a
 * class file, each class and resource goes where a class loader looks for it. */
#include "layout.h"
#include "loaders.h"
#include "manifest.h"
#include "resources.h"
#include "slices.h"
#include "zip.h"
#include "zip_writer.h"

#include <phial/ir_text.h>
#include <phial/jar_writer.h>

#define COMMENT "Written by phial rewrite"

/* A file of an input, with those of later inputs that have its name. */
typedef struct input_file {
    ph_resource resource;
    struct input_file *namesake;
} input_file;

struct ph_jar_writer {
    ph_class_path *path;
    ph_jar_options options;
    ph_arena *arena;
    PH_VECTOR(input_file *) files;
    ph_dictionary by_name, written;
    ph_text directory;
    uint64_t offset, count;
    bool has_failed, is_multi_release;
};

static bool is_nested(const ph_container *container)
{
    return container->parent && !container->parent->is_folder;
}

/* Within an archive, the last of two entries with one name wins. */
static void add_file(ph_jar_writer *jar, ph_resource resource)
{
    input_file **place = (input_file **)ph_dictionary_slot(jar->arena, &jar->by_name, resource.name);
    bool is_first = !*place;
    while (*place && (*place)->resource.container != resource.container)
        place = &(*place)->namesake;
    if (!*place)
        *place = ph_new(jar->arena, input_file, 1);
    else if (resource.container->is_folder)
        return;
    (*place)->resource = resource;
    if (is_first)
        ph_push(jar->arena, &jar->files, *place);
}

static bool is_below_application_root(ph_string path)
{
    return ph_below_application_root(path).length < path.length;
}

/* What lies in no root of packages belongs to the program only in an unpacked war. Elsewhere it is the rest
 * of a project, which may hold secrets. A temporary output may lie in the folder too. */
static void add_folder(ph_jar_writer *jar, const ph_container *folder)
{
    bool is_application = ph_is_folder(ph_join_path(jar->arena, folder->location, "WEB-INF")) ||
                          ph_is_folder(ph_join_path(jar->arena, folder->location, "BOOT-INF"));
    ph_resources all = ph_resources_of_input(jar->path, folder);
    ph_each(found, &all) {
        ph_resource resource = *found;
        ph_string name = ph_last_segment(resource.path);
        if (is_below_application_root(resource.path))
            resource.name = resource.path;
        if ((resource.is_in_root || is_application) && !ph_take_prefix(&name, ".phial-"))
            add_file(jar, resource);
    }
}

static void list_files(ph_jar_writer *jar)
{
    ph_each(container, &jar->path->containers) {
        ph_files files = {0};
        if ((*container)->role != PH_FROM_INPUT || is_nested(*container))
            continue;
        jar->is_multi_release |= (*container)->is_multi_release && !(*container)->is_folder;
        if ((*container)->is_folder)
            add_folder(jar, *container);
        else
            (*container)->kind->list_all(*container, jar->arena, &files);
        ph_each(file, &files)
            add_file(jar,
                     (ph_resource){file->path, file->path, PH_FROM_INPUT, true, *container, file->handle});
    }
}

static void write_bytes(ph_jar_writer *jar, ph_string bytes)
{
    jar->has_failed = jar->has_failed || !jar->options.write(jar->options.user, bytes.chars, bytes.length);
    jar->offset += bytes.length;
}

static uint16_t mode_of(const ph_jar_writer *jar, ph_string name)
{
    const input_file *file = ph_dictionary_get(&jar->by_name, name);
    return file && file->resource.container->kind->preamble && file->resource.handle
               ? ph_zip_mode(file->resource.handle)
               : 0;
}

/* A launch script starts the first input, whose manifest the jar has too. */
static void copy_launch_script(ph_jar_writer *jar)
{
    bool is_first = true;
    ph_each(item, &jar->path->containers) {
        const ph_container *container = *item;
        if (container->role != PH_FROM_INPUT || is_nested(container))
            continue;
        ph_bytes script = container->kind->preamble ? container->kind->preamble(container) : (ph_bytes){0};
        if (script.size && is_first)
            write_bytes(jar, ph_bytes_as_string(script));
        else if (script.size)
            ph_diagnose(&jar->path->diagnostics, PH_WARNING,
                        "left out the launch script of %s: it is not the first input", container->location);
        is_first = false;
    }
}

bool ph_jar_add(ph_jar_writer *jar, ph_string entries)
{
    while (entries.length) {
        ph_string name;
        ph_string entry = ph_take_packed_entry(&entries, &name);
        name.chars = ph_copy_string(jar->arena, name);
        if (!ph_dictionary_add(jar->arena, &jar->written, name)) {
            ph_diagnose(&jar->path->diagnostics, PH_WARNING, "several inputs have %s; the jar has the first",
                        name.chars);
            continue;
        }
        ph_put_directory_record(&jar->directory, entry, jar->offset, mode_of(jar, name));
        jar->count++;
        write_bytes(jar, entry);
    }
    return !jar->has_failed;
}

/* Spring Boot can open a nested jar only if it is stored. */
static void add_entry(ph_jar_writer *jar, ph_string name, ph_bytes data, ph_arena *scratch)
{
    ph_text entry = {scratch};
    ph_pack_entry(&entry, name, data, jar->options.is_stored || ph_file_type_of(name) == PH_ARCHIVE_FILE);
    ph_jar_add(jar, ph_text_string(&entry));
}

static bool read_file(const ph_jar_writer *jar, const input_file *file, ph_arena *scratch, ph_bytes *bytes)
{
    ph_error error;
    if (ph_resource_read(&file->resource, scratch, bytes, &error))
        return true;
    ph_diagnose(&jar->path->diagnostics, PH_ERROR, "%s: %s; the jar lacks it",
                ph_resource_location(&file->resource, scratch), error.cause);
    return false;
}

/* The attribute comes first, since the JVM ignores a last line that has no end. */
static ph_bytes as_multi_release(ph_string manifest, ph_arena *scratch)
{
    ph_text text = {scratch};
    ph_put(&text, "Multi-Release: true\r\n");
    while (manifest.length) {
        const char *start = manifest.chars;
        size_t before = manifest.length;
        ph_string line = ph_take_line(&manifest);
        if (!ph_is_ignoring_case(ph_take_field(&line, ':'), "Multi-Release"))
            ph_put_bytes(&text, start, before - manifest.length);
    }
    return (ph_bytes){(const uint8_t *)text.chars, text.length};
}

/* ServiceLoader reads the lists of all jars, so those are joined. */
static void copy_file(ph_jar_writer *jar, const input_file *file, ph_arena *scratch)
{
    ph_string name = file->resource.name;
    ph_string rest = name;
    bool is_service_list = ph_take_prefix(&rest, "META-INF/services/") && rest.length;
    ph_bytes data;
    if (!read_file(jar, file, scratch, &data))
        return;
    ph_text joined = {scratch};
    ph_bytes other;
    for (const input_file *next = file->namesake; next; next = next->namesake) {
        if (!read_file(jar, next, scratch, &other) ||
            ph_string_equals(ph_bytes_as_string(data), ph_bytes_as_string(other)))
            continue;
        if (is_service_list) {
            ph_put_char(&joined, '\n');
            ph_put_bytes(&joined, (const char *)other.data, other.size);
            continue;
        }
        ph_diagnose(&jar->path->diagnostics, PH_WARNING, "the jar has %s, and not the one of %s",
                    ph_resource_location(&file->resource, scratch), next->resource.container->location);
    }
    ph_text whole = {scratch};
    if (joined.length) {
        ph_put_bytes(&whole, (const char *)data.data, data.size);
        ph_put_bytes(&whole, joined.chars, joined.length);
        data = (ph_bytes){(const uint8_t *)whole.chars, whole.length};
    }
    if (jar->is_multi_release && ph_string_is(name, MANIFEST_PATH) &&
        !ph_is_multi_release(ph_bytes_as_string(data), scratch))
        data = as_multi_release(ph_bytes_as_string(data), scratch);
    add_entry(jar, name, data, scratch);
}

ph_jar_writer *ph_jar_begin(ph_class_path *path, ph_jar_options options, ph_arena *arena)
{
    ph_jar_writer *jar = ph_new(arena, ph_jar_writer, 1);
    *jar = (ph_jar_writer){path, options, arena, .directory = {arena}};
    list_files(jar);
    copy_launch_script(jar);

    /* JarInputStream finds the manifest only at the start. */
    const input_file *manifest = ph_dictionary_get(&jar->by_name, ph_string_of(MANIFEST_PATH));
    if (manifest) {
        ph_arena scratch = {.allocator = arena->allocator};
        copy_file(jar, manifest, &scratch);
        ph_arena_free(&scratch);
    }
    return jar;
}

static bool is_hidden(const ph_jar_writer *jar, const ph_input_class *input)
{
    const ph_entry *used =
        input->loader == &jar->path->shadowed.loader ? ph_class_path_find(jar->path, input->name) : NULL;
    return used && used != input->entry && ph_entry_role(used) == PH_FROM_INPUT &&
           !is_nested(ph_container_of(used));
}

static ph_input_class as_input(const ph_class *class_)
{
    return (ph_input_class){ph_atom_string(class_->type->name), class_->entry, class_->type->loader};
}

bool ph_jar_takes_class(const ph_jar_writer *jar, const ph_class *class_)
{
    ph_input_class input = as_input(class_);
    return !is_nested(ph_container_of(input.entry)) && !is_hidden(jar, &input);
}

static ph_string name_in_jar(const ph_input_class *input, ph_arena *arena)
{
    const ph_container *container = ph_container_of(input->entry);
    const ph_member *member = ph_as_input_member(input->entry);
    if (member && container->is_folder && member->is_below_application_root)
        return ph_string_of((const char *)member->handle +
                            strlen(ph_join_path(arena, container->location, "")));
    if (container->kind->path_of && !container->is_module)
        return container->kind->path_of(input->entry, arena);
    ph_text name = {arena};
    for (ph_string rest = input->name; rest.length;)
        ph_put_code_point(&name, ph_take_code_point(&rest));
    ph_put(&name, ".class");
    return (ph_string){name.chars, PH_MIN(name.length, UINT16_MAX)};
}

void ph_pack_class(ph_text *entries, const ph_jar_writer *jar, const ph_class *class_, ph_bytes bytes)
{
    ph_input_class input = as_input(class_);
    ph_pack_entry(entries, name_in_jar(&input, entries->arena), bytes, jar->options.is_stored);
}

static void copy_class(ph_jar_writer *jar, const ph_entry *entry, ph_string name, ph_arena *scratch)
{
    ph_bytes bytes;
    ph_error error = {"text has no old code for a method to keep"};
    if (!ph_entry_is_ir_text(entry) && ph_entry_read(entry, scratch, &bytes, &error))
        add_entry(jar, name, bytes, scratch);
    else
        ph_diagnose(&jar->path->diagnostics, PH_ERROR, "%s: the jar lacks %.*s: %s",
                    ph_entry_location(entry, scratch), (int)name.length, name.chars, error.cause);
}

static void copy_other_classes(ph_jar_writer *jar, ph_arena *scratch)
{
    ph_input_classes inputs = ph_class_path_inputs(jar->path);
    const ph_container *nested = NULL;
    ph_each(input, &inputs) {
        ph_string name = name_in_jar(input, scratch);
        if (is_nested(ph_container_of(input->entry)))
            nested = nested ? nested : ph_container_of(input->entry);
        else if (!ph_dictionary_get(&jar->written, name) && !is_hidden(jar, input))
            copy_class(jar, input->entry, name, scratch);
        ph_arena_reset(scratch);
    }
    if (nested)
        ph_diagnose(&jar->path->diagnostics, PH_WARNING,
                    "nested archives are copied, and not rewritten: %s is one", nested->location);
}

/* The JAR File Specification names these. */
static bool is_signature(ph_string name)
{
    if (!ph_take_prefix(&name, "META-INF/") || memchr(name.chars, '/', name.length))
        return false;
    return ph_has_extension(name, ".SF") || ph_has_extension(name, ".RSA") ||
           ph_has_extension(name, ".DSA") || ph_has_extension(name, ".EC") || ph_take_prefix(&name, "SIG-");
}

/* A versioned entry that no JVM takes from the inputs must not come to life in the merged jar. */
static bool is_dormant_version(const ph_jar_writer *jar, const ph_resource *resource)
{
    const ph_container *container = resource->container;
    ph_string name = resource->name;
    if (!jar->is_multi_release || !ph_take_release(&name) || !name.length || ph_has_extension(name, "/"))
        return false;
    const input_file *base = ph_dictionary_get(&jar->by_name, name);
    const ph_entry *used = ph_take_suffix(&name, ".class") ? ph_find_in_inputs(jar->path, name) : NULL;
    return !container->is_multi_release || container->is_folder ||
           (base && base->resource.container->position < container->position) ||
           (used && ph_container_of(used)->position < container->position);
}

static void copy_other_files(ph_jar_writer *jar, ph_arena *scratch)
{
    ph_each(item, &jar->files) {
        const input_file *file = *item;
        ph_string name = file->resource.name;
        if (is_signature(name))
            ph_diagnose(&jar->path->diagnostics, PH_WARNING,
                        "left out %s: a signature does not hold for new classes",
                        ph_resource_location(&file->resource, scratch));
        else if (file->namesake && ph_string_is(ph_last_segment(name), "module-info.class"))
            ph_diagnose(&jar->path->diagnostics, PH_WARNING, "left out %.*s: the inputs are several modules",
                        (int)name.length, name.chars);
        else if (is_dormant_version(jar, &file->resource))
            ph_diagnose(&jar->path->diagnostics, PH_WARNING,
                        "left out %s: no JVM takes this version from the inputs",
                        ph_resource_location(&file->resource, scratch));
        else if (!ph_dictionary_get(&jar->written, name))
            copy_file(jar, file, scratch);
        ph_arena_reset(scratch);
    }
}

bool ph_jar_end(ph_jar_writer *jar)
{
    ph_arena scratch = {.allocator = jar->arena->allocator};
    copy_other_classes(jar, &scratch);
    copy_other_files(jar, &scratch);
    ph_arena_free(&scratch);
    ph_end_directory(&jar->directory, jar->count, jar->offset, COMMENT);
    write_bytes(jar, ph_text_string(&jar->directory));
    return !jar->has_failed;
}

bool ph_is_written_jar(const char *path)
{
    ph_arena arena = {0};
    ph_mappings mappings = {0};
    ph_bytes bytes;
    bool is_one = ph_is_file(path) && ph_map_file(&arena, &mappings, path, &bytes, NULL) &&
                  bytes.size > strlen(COMMENT) && ph_has_magic(bytes, bytes.size - strlen(COMMENT), COMMENT);
    ph_unmap_files(&mappings);
    ph_arena_free(&arena);
    return is_one;
}
