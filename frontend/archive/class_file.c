/* A class file on its own, as a container of one member. */
#include "classfile/outline.h"
#include "opener.h"
#include "slices.h"

static bool read_class(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    *bytes = *(const ph_bytes *)((const ph_member *)entry)->handle;
    return true;
}

static const char *locate_class(const ph_entry *entry, ph_arena *arena)
{
    return ph_copy_string(arena, ph_string_of(ph_container_of(entry)->location));
}

static const ph_container_kind class_file_kind = {read_class, locate_class};

/* javac finds the class only from the root of its packages. */
static void show_to_javac(ph_opener *opener, const char *location, ph_string name)
{
    ph_string root = ph_string_of(location);
    if (!ph_take_suffix(&root, ph_format(&opener->scratch, "%.*s.class", (int)name.length, name.chars)))
        return;
    const char *folder = root.length ? ph_copy_string(&opener->scratch, root) : ".";
    if (!opener->compile_against.count || strcmp(ph_last(&opener->compile_against), folder) != 0)
        ph_push(&opener->scratch, &opener->compile_against, folder);
}

bool ph_open_class_file(ph_opener *opener, const char *location, ph_bytes bytes)
{
    ph_mark mark = ph_arena_mark(&opener->scratch);
    ph_outline outline;
    ph_error error;
    bool is_readable = ph_read_outline(bytes, &opener->scratch, &outline, &error);
    ph_arena_rewind(&opener->scratch, mark);
    if (!is_readable)
        return ph_refuse(opener, location, error.cause);
    if (ph_string_is(outline.name, "module-info"))
        return true;

    ph_container *container = ph_new(opener->arena, ph_container, 1);
    *container = ph_new_container(opener, &class_file_kind, location);
    container->is_trusted = true;
    ph_add_member(opener, container, outline.name, ph_copy(opener->arena, &bytes, sizeof bytes), NULL);
    show_to_javac(opener, location, outline.name);
    return true;
}
