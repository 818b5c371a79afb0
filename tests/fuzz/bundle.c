#include "bundle.h"

#include "archive/manifest.h"
#include "support/files.h"
#include "support/zip_writer.h"

#define MARK "\n==> "

static const char *const paths[] = {
    "app.jar",
    "a.jar",
    "b.jar",
    "lib/a b.jar",
    "BOOT-INF/lib/a.jar",
    "BOOT-INF/lib/b.jar",
    "WEB-INF/lib/a.jar",
    "BOOT-INF/classpath.idx",
    "WEB-INF/classpath.idx",
    "BOOT-INF/classes/p/A.class",
    "BOOT-INF/classes/app.properties",
    "META-INF/MANIFEST.MF",
    "META-INF/services/p.B",
    "module-info.class",
    "p/A.class",
    "p/names.txt",
    "plugins.xml",
};

typedef struct unpacking {
    ph_arena arena;
    const char *folder;
    zip_writer jars[PH_COUNT(paths)];
} unpacking;

/* Takes all up to the separator, or to the end, and then the separator. */
static ph_string take_until(ph_string *rest, const char *separator)
{
    const char *end = memmem(rest->chars, rest->length, separator, strlen(separator));
    ph_string taken = {rest->chars, end ? (size_t)(end - rest->chars) : rest->length};
    size_t length = taken.length + (end ? strlen(separator) : 0);
    *rest = (ph_string){rest->chars + length, rest->length - length};
    return taken;
}

static bool may_lead_out(unpacking *u, ph_string manifest)
{
    ph_paths named = {0};
    ph_list_manifest_class_path(manifest, "./a.jar", false, &u->arena, &named);
    ph_each(path, &named)
        if (**path == '/' || strstr(*path, ".."))
            return true;
    return false;
}

static void write_path(unpacking *u, size_t index, ph_bytes content)
{
    write_file(&u->arena, ph_format(&u->arena, "%s/%s", u->folder, paths[index]), content);
}

static void add_file(unpacking *u, ph_string name, ph_bytes content)
{
    ph_string path = take_until(&name, "!");
    for (size_t i = 0; i < PH_COUNT(paths); i++) {
        if (!ph_string_is(path, paths[i]))
            continue;
        if (strstr(paths[i], ".jar"))
            zip_add(&u->jars[i], ph_copy_string(&u->arena, name), content);
        else
            write_path(u, i, content);
    }
}

static bool unpack(unpacking *u, ph_string rest)
{
    for (size_t i = 0; i < PH_COUNT(paths); i++) {
        u->jars[i] = zip_begin(&u->arena);
        u->jars[i].is_stored = true;
    }
    take_until(&rest, MARK);
    while (rest.length) {
        ph_string content = take_until(&rest, MARK);
        ph_string name = take_until(&content, "\n");
        if (may_lead_out(u, content))
            return false;
        add_file(u, name, (ph_bytes){(const uint8_t *)content.chars, content.length});
    }
    for (size_t i = 0; i < PH_COUNT(paths); i++)
        if (u->jars[i].count)
            write_path(u, i, zip_end(&u->jars[i]));
    return true;
}

void with_bundle_unpacked(ph_bytes bundle, void (*visit)(const char *folder))
{
    if (!bundle.size)
        return;
    unpacking u = {.folder = NULL};
    u.folder = make_temporary_folder(&u.arena);
    if (unpack(&u, (ph_string){(const char *)bundle.data, bundle.size}))
        visit(u.folder);
    remove_folder(u.folder);
    ph_arena_free(&u.arena);
}
