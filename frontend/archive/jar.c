/* Zip archives as containers: jar, war, ear, aar and jmod, with the archives nested in them.
 *
 * The sizes that a directory states are charged to a budget before anything is inflated, and inflating never
 * exceeds a stated size. So a zip bomb is refused for the price of reading its directory.
 */
#include "bounds.h"
#include "layout.h"
#include "loaders.h"
#include "manifest.h"
#include "slices.h"
#include "zip.h"

/* What one file may still use, with all the archives in it. */
typedef struct budget {
    uint64_t bytes, byte_limit;
    size_t entries;
    bool is_spent;
    uint64_t resource_bytes; /* has the same limit; charged when the resources are listed */
} budget;

typedef struct archive {
    ph_container container;
    ph_zip zip;
    budget *budget;
    bool has_classes;
} archive;

typedef struct contents {
    ph_files classes, archives;
    const ph_zip_record *manifest, *android;
    uint64_t packed_size, inflated_size; /* of all these */
} contents;

static bool read_member(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    const archive *a = (const archive *)ph_container_of(entry);
    return ph_zip_read(&a->zip, ((const ph_member *)entry)->handle, MAX_CLASS_SIZE, arena, bytes, error);
}

static const char *locate_record(const ph_container *container, const ph_zip_record *record, ph_arena *arena)
{
    ph_string name = ph_zip_name(record);
    return ph_format(arena, "%s!/%.*s", container->location, (int)name.length, name.chars);
}

static const char *locate_member(const ph_entry *entry, ph_arena *arena)
{
    return locate_record(ph_container_of(entry), ((const ph_member *)entry)->handle, arena);
}

static ph_string path_of(ph_arena *arena, const ph_zip_record *record)
{
    ph_string path = ph_zip_name(record);
    if (memchr(path.chars, '\\', path.length)) {
        char *copy = ph_copy_string(arena, path);
        for (char *at = copy; (at = strchr(at, '\\'));)
            *at = '/';
        path.chars = copy;
    }
    /* ZipFile finds "A.class/" when it is asked for "A.class", and obfuscators rely on that. */
    if (ph_has_extension(path, ".class/") && ph_zip_describe(record).size)
        path.length--;
    return path;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* A library's nested jars are mere resources, unless it is packed as an application or has no classes. */
static bool is_nested_code(const archive *a, ph_string path)
{
    return a->container.role == PH_FROM_INPUT || !a->has_classes || ph_take_prefix(&path, "BOOT-INF/") ||
           ph_take_prefix(&path, "WEB-INF/");
}

static void list_files(const ph_container *container, ph_arena *arena, ph_files *files)
{
    const archive *a = (const archive *)container;
    for (const ph_zip_record *record = NULL; (record = ph_zip_next(&a->zip, record));) {
        ph_string path = path_of(arena, record);
        if (!ph_is_resource_file(path, is_nested_code(a, path)))
            continue;
        /* One that is over its own limit is never inflated. Stored entries count, as they may overlap. */
        ph_zip_entry entry = ph_zip_describe(record);
        uint64_t size = entry.size > MAX_CLASS_SIZE ? 0 : PH_MAX(entry.size, entry.compressed_size);
        bool fits = size <= a->budget->byte_limit - a->budget->resource_bytes;
        a->budget->resource_bytes += fits ? size : 0;
        ph_push(arena, files, (ph_file){path, fits ? record : NULL});
    }
}

static bool read_file(const ph_container *container, const void *handle, ph_arena *arena, ph_bytes *bytes,
                      ph_error *error)
{
    return ph_zip_read(&((const archive *)container)->zip, handle, MAX_CLASS_SIZE, arena, bytes, error);
}

/* The classes and the nested archives were charged when the archive was opened. */
static void list_all(const ph_container *container, ph_arena *arena, ph_files *files)
{
    const archive *a = (const archive *)container;
    uint64_t room = a->budget->byte_limit;
    for (const ph_zip_record *record = NULL; (record = ph_zip_next(&a->zip, record));) {
        ph_string path = path_of(arena, record);
        ph_zip_entry entry = ph_zip_describe(record);
        uint64_t size = ph_is_resource_file(path, true) ? PH_MAX(entry.size, entry.compressed_size) : 0;
        bool fits = size <= room;
        room -= fits ? size : 0;
        if (!container->is_module || (ph_take_prefix(&path, "classes/") && path.length))
            ph_push(arena, files, (ph_file){path, fits ? record : NULL});
    }
}

static ph_string path_of_member(const ph_entry *entry, ph_arena *arena)
{
    return path_of(arena, ((const ph_member *)entry)->handle);
}

static ph_bytes preamble(const ph_container *container)
{
    return container->is_module ? (ph_bytes){0} : ph_zip_preamble(&((const archive *)container)->zip);
}

static const ph_container_kind archive_kind = {read_member,          locate_member,  list_files, read_file,
                                               .list_all = list_all, path_of_member, preamble};

static void count_sizes(contents *c, const ph_zip_record *record, ph_file_type type)
{
    ph_zip_entry entry = ph_zip_describe(record);
    c->packed_size = add_saturating(c->packed_size, entry.compressed_size);
    /* A class over its own limit is never inflated, and should not take the others with it. */
    if (entry.method != ZIP_STORED && (type != PH_CLASS_FILE || entry.size <= MAX_CLASS_SIZE))
        c->inflated_size = add_saturating(c->inflated_size, entry.size);
}

static contents list_contents(ph_opener *opener, const ph_zip *zip, ph_arena *scratch)
{
    contents c = {0};
    ph_reserve(scratch, &c.classes, zip->count);
    for (const ph_zip_record *record = NULL; (record = ph_zip_next(zip, record));) {
        ph_file file = {path_of(opener->arena, record), record};
        ph_file_type type = ph_file_type_of(file.path);
        if (type == PH_ANDROID_FILE) {
            c.android = c.android ? c.android : record;
            continue;
        }
        if (type == PH_CLASS_FILE)
            ph_push(scratch, &c.classes, file);
        else if (type != PH_OTHER_FILE)
            ph_push(scratch, &c.archives, file);
        else if (ph_is_ignoring_case(file.path, MANIFEST_PATH))
            c.manifest = record;
        else
            continue;
        count_sizes(&c, record, type);
    }
    return c;
}

static bool charge_entries(budget *b, size_t count, ph_error *error)
{
    b->entries += count;
    b->is_spent = b->entries > MAX_ENTRIES;
    return !b->is_spent || ph_set_error(error, "more than the limit of %d entries in one file", MAX_ENTRIES);
}

static bool charge_bytes(budget *b, uint64_t size, ph_error *error)
{
    b->bytes = add_saturating(b->bytes, size);
    b->is_spent = b->bytes > b->byte_limit;
    return !b->is_spent ||
           ph_set_error(error, "would inflate past the limit of %zu MiB for a file of this size",
                        (size_t)(b->byte_limit / MIB));
}

static bool check_depth(budget *b, int depth, ph_error *error)
{
    b->is_spent = depth > MAX_NESTING;
    return !b->is_spent || ph_set_error(error, "archives nest deeper than the limit of %d", MAX_NESTING);
}

static bool check_overlap(const ph_zip *zip, const contents *c, ph_error *error)
{
    return c->packed_size <= zip->bytes.size ||
           ph_set_error(error, "its entries overlap or claim more bytes than the archive has");
}

static ph_string read_manifest(ph_opener *opener, const archive *a, const contents *c, ph_arena *scratch)
{
    ph_bytes bytes;
    ph_error error;
    if (!c->manifest)
        return ph_string_of("");
    if (ph_zip_read(&a->zip, c->manifest, MAX_CLASS_SIZE, scratch, &bytes, &error))
        return ph_bytes_as_string(bytes);
    ph_refuse(opener, locate_record(&a->container, c->manifest, scratch), error.cause);
    return ph_string_of("");
}

/* Within an archive, the last of two entries with one name wins. */
static void reverse(ph_files *files)
{
    for (uint32_t i = 0; i < files->count / 2; i++) {
        ph_file file = files->items[i];
        files->items[i] = files->items[files->count - 1 - i];
        files->items[files->count - 1 - i] = file;
    }
}

static bool open_zip(ph_opener *opener, const char *location, const ph_zip *zip, budget *b, int depth);

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static void open_nested(ph_opener *opener, const archive *outer, const ph_file *file, budget *b, int depth,
                        ph_arena *scratch)
{
    const char *location = locate_record(&outer->container, file->handle, scratch);
    ph_bytes bytes;
    ph_error error;
    if (!check_depth(b, depth, &error) || !charge_bytes(b, strlen(location), &error) ||
        !ph_zip_read(&outer->zip, file->handle, SIZE_MAX, opener->arena, &bytes, &error)) {
        ph_refuse(opener, location, error.cause);
        return;
    }
    ph_zip zip;
    if (ph_zip_open(bytes, &zip, &error))
        open_zip(opener, location, &zip, b, depth);
    else if (ph_file_type_of(file->path) == PH_ARCHIVE_FILE || ph_has_magic(bytes, 0, "PK"))
        ph_refuse(opener, location, error.cause);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static void open_all_nested(ph_opener *opener, const archive *a, const contents *c, budget *b, int depth,
                            ph_arena *scratch)
{
    /* The jars in a jmod are files to install, such as a copy of some of java.base for Java 8. */
    if (a->container.is_module)
        return;
    ph_dictionary last = {0};
    ph_each(file, &c->archives)
        *ph_dictionary_slot(scratch, &last, file->path) = file;
    opener->parent = &a->container;
    ph_each(file, &c->archives)
        if (!b->is_spent && ph_dictionary_get(&last, file->path) == file && is_nested_code(a, file->path))
            open_nested(opener, a, file, b, depth + 1, scratch);
    opener->parent = a->container.parent;
}

/* The loader of an unpacked application takes the jars in its lib folder, and follows no Class-Path. */
static void note_references(ph_opener *opener, const ph_container *jar, ph_string manifest)
{
    ph_paths paths = {0};
    if (!jar->parent || !ph_is_within_application(ph_string_of(jar->location)))
        ph_list_manifest_class_path(manifest, jar->location, !opener->is_following, &opener->scratch, &paths);
    if (paths.count)
        *ph_map_slot(&opener->scratch, &opener->references, (uintptr_t)jar, 0) =
            ph_copy(&opener->scratch, &paths, sizeof paths);
}

static const archive *add_classes(ph_opener *opener, const char *location, const ph_zip *zip, contents *c,
                                  budget *b, bool is_outermost, ph_arena *scratch)
{
    archive *a = ph_new(opener->arena, archive, 1);
    *a = (archive){ph_new_container(opener, &archive_kind, location), *zip, b, c->classes.count > 0};
    a->container.manifest = c->manifest;
    a->container.is_trusted = a->container.is_module = ph_has_magic(zip->bytes, 0, "JM\1");
    ph_string manifest = read_manifest(opener, a, c, scratch);
    if (is_outermost && opener->role != PH_FROM_JDK)
        note_references(opener, &a->container, manifest);
    if (is_outermost && opener->role != PH_FROM_JDK && !a->container.is_module && ph_is_file(location))
        ph_push(&opener->scratch, &opener->compile_against, a->container.location);
    reverse(&c->classes);
    ph_add_class_files(opener, &a->container, &c->classes, manifest);
    return a;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static bool open_zip(ph_opener *opener, const char *location, const ph_zip *zip, budget *b, int depth)
{
    ph_error error;
    if (!charge_entries(b, zip->count, &error))
        return ph_refuse(opener, location, error.cause);
    ph_arena scratch = {.allocator = opener->arena->allocator};
    contents c = list_contents(opener, zip, &scratch);
    bool ok = (check_overlap(zip, &c, &error) && charge_bytes(b, c.inflated_size, &error)) ||
              ph_refuse(opener, location, error.cause);
    if (ok && c.android)
        ok = ph_report_android(opener,
                               locate_record(&(ph_container){.location = location}, c.android, &scratch),
                               c.classes.count || c.archives.count);
    if (ok)
        open_all_nested(opener, add_classes(opener, location, zip, &c, b, depth == 0, &scratch), &c, b, depth,
                        &scratch);
    ph_arena_free(&scratch);
    return ok;
}

bool ph_open_archive(ph_opener *opener, const char *location, ph_bytes bytes)
{
    ph_zip zip;
    ph_error error;
    if (!ph_zip_open(bytes, &zip, &error))
        return ph_refuse(opener, location, error.cause);
    budget *b = ph_new(opener->arena, budget, 1);
    b->byte_limit = INFLATION_ALLOWANCE + (uint64_t)INFLATION_RATIO * bytes.size;
    return open_zip(opener, location, &zip, b, 0);
}
