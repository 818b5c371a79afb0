#include "layout.h"

#include "loaders.h"
#include "manifest.h"
#include "slices.h"

#include <limits.h>

#define VERSIONS_FOLDER "META-INF/versions/"

/* Java 8 knows no versioned entries, though later releases accept a folder for it. */
enum { BASE_RELEASE = 8 };

typedef struct versioned_name {
    ph_string name;
    unsigned release; /* 0 for an entry outside the versions folder */
    ph_string root;   /* what stands before it in the path, if that ends with WEB-INF/classes/ or the like */
} versioned_name;

ph_file_type ph_file_type_of(ph_string path)
{
    static const char *const archives[] = {".jar", ".war", ".ear", ".aar", ".jmod"};
    ph_string name = ph_last_segment(path);
    /* macOS keeps a file's attributes under such a name, beside it or below __MACOSX. */
    if (ph_take_prefix(&name, "._") || ph_string_is(name, "module-info.class"))
        return PH_OTHER_FILE;
    if (ph_has_extension(name, ".class"))
        return PH_CLASS_FILE;
    for (size_t i = 0; i < PH_COUNT(archives); i++)
        if (ph_has_extension(name, archives[i]))
            return PH_ARCHIVE_FILE;
    if (ph_has_extension(name, ".dex") || ph_has_extension(name, ".apk") || ph_has_extension(name, ".aab"))
        return PH_ANDROID_FILE;
    return ph_has_extension(name, ".zip") || ph_has_extension(name, ".rar") ? PH_POSSIBLE_ARCHIVE
                                                                            : PH_OTHER_FILE;
}

bool ph_is_resource_file(ph_string path, bool opens_archives)
{
    ph_string name = ph_last_segment(path);
    ph_file_type type = ph_file_type_of(path);
    return name.length && !ph_take_prefix(&name, "._") && type != PH_CLASS_FILE &&
           (type != PH_ARCHIVE_FILE || !opens_archives);
}

/* A folder name that is no release gives UINT_MAX. */
static unsigned parse_release(ph_string digits)
{
    unsigned release = 0;
    if (ph_take_prefix(&digits, "0"))
        return UINT_MAX;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.chars[i] < '0' || digits.chars[i] > '9' || release > UINT16_MAX)
            return UINT_MAX;
        release = release * 10 + (unsigned)(digits.chars[i] - '0');
    }
    return release >= BASE_RELEASE ? release : UINT_MAX;
}

unsigned ph_take_release(ph_string *path)
{
    return ph_take_prefix(path, VERSIONS_FOLDER) ? parse_release(ph_take_field(path, '/')) : 0;
}

static versioned_name implied_name(ph_opener *opener, const ph_container *container, ph_string path)
{
    ph_string name = {path.chars, path.length - strlen(".class")};
    name = ph_below_application_root(name);
    ph_string root = {path.chars, (size_t)(name.chars - path.chars)};
    if (container->is_module)
        ph_take_prefix(&name, "classes/");
    unsigned release = ph_take_release(&name);

    /* Paths are in UTF-8, which differs from the class file's form only in sequences of four bytes. */
    if (memchr(name.chars, 0xF0, name.length))
        name = ph_string_of(ph_to_modified_utf8(opener->arena, name));
    return (versioned_name){name, release, root};
}

/* Versioned classes below another root, as in a project's target/classes, lie in a folder, and never count.
 */
static bool is_stray_version(ph_string name)
{
    return memmem(name.chars, name.length, "/" VERSIONS_FOLDER, strlen("/" VERSIONS_FOLDER)) != NULL;
}

/* Neighbours in a container mostly have one root, so the last answer is kept. */
typedef struct adder {
    ph_opener *opener;
    const ph_container *container;
    ph_string root;
    ph_application *application;
} adder;

static ph_application *application_for(const adder *a, ph_string root)
{
    if (a->container->role != PH_FROM_INPUT)
        return NULL;
    const char *location =
        ph_format(&a->opener->scratch, "%s/%.*s", a->container->location, (int)root.length, root.chars);
    return ph_application_around(a->opener->path, ph_string_of(location));
}

static void add(adder *a, const versioned_name *name, const ph_file *file)
{
    if (!a->root.chars || !ph_string_equals(a->root, name->root))
        a->application = application_for(a, a->root = name->root);
    ph_member *member = ph_add_member(a->opener, a->container, name->name, file->handle, a->application);
    member->is_below_application_root = name->root.length > 0;
}

void ph_add_class_files(ph_opener *opener, ph_container *container, const ph_files *files, ph_string manifest)
{
    ph_arena scratch = {.allocator = opener->arena->allocator};
    ph_push(opener->arena, &opener->path->containers, container);
    container->is_multi_release = ph_is_multi_release(manifest, &scratch);
    unsigned release = container->is_multi_release ? ph_release(opener) : 0;
    container->release = release = release > BASE_RELEASE ? release : 0;

    versioned_name *names = ph_new_uninitialized(&scratch, versioned_name, files->count);
    ph_dictionary newest = {0};
    for (uint32_t i = 0; i < files->count; i++) {
        names[i] = implied_name(opener, container, files->items[i].path);
        if (names[i].release && container->is_multi_release)
            ph_dictionary_add(opener->arena, &container->versioned, names[i].name);
        if (names[i].release == 0 || names[i].release > release)
            continue;
        void **slot = ph_dictionary_slot(&scratch, &newest, names[i].name);
        if (!*slot || ((versioned_name *)*slot)->release < names[i].release)
            *slot = &names[i];
    }

    adder a = {opener, container};
    for (uint32_t i = 0; i < files->count; i++) {
        const versioned_name *chosen = ph_dictionary_get(&newest, names[i].name);
        if (names[i].release == (chosen ? chosen->release : 0) &&
            !(container->role == PH_FROM_INPUT && is_stray_version(names[i].name)))
            add(&a, &names[i], &files->items[i]);
    }
    ph_arena_free(&scratch);
}
