/* The files beside the classes: service lists, properties, XML and the like.
 *
 * Nothing is done for them until one of these functions is called. The first call indexes the archives and
 * the input folders, and reads the name of every input class; it inflates no resource. All are thread-safe.
 */
#ifndef PHIAL_RESOURCES_H
#define PHIAL_RESOURCES_H

#include <phial/class_path.h>

PH_BEGIN_API

/* An archive, a folder, an image or a single class file, owned by its class path. A nested archive is a
 * container of its own. Two entries or resources come from the same one if the pointers are equal. */
typedef struct ph_container ph_container;

const ph_container *ph_entry_container(const ph_entry *entry);

/* A file of an input or library, other than a class file and an archive that is itself on the class path.
 * The strings are UTF-8 and not terminated. */
typedef struct ph_resource {
    ph_string name; /* as ClassLoader.getResource takes it: "META-INF/services/a.B" */
    ph_string path; /* within the container: "core/target/classes/META-INF/services/a.B" */
    ph_role role;

    /* False for a file that lies beside the roots of packages and in none, such as a war's WEB-INF/web.xml
     * or a project's pom.xml. Its name is its path. */
    bool is_in_root;
    const ph_container *container;
    const void *handle; /* the container's own */
} ph_resource;

typedef struct ph_resources {
    const ph_resource *items;
    uint32_t count;
} ph_resources;

/* The resources whose names begin with `prefix`, in the order of the class path, and by name within a
 * container. With "" these are all, and every folder among the libraries is walked to its end. The result
 * lives as long as both the arena and the class path. */
ph_resources ph_list_resources(ph_class_path *path, const char *prefix, ph_arena *arena);

/* The resources with that name or path, in the same order and under the same terms. The first is the one that
 * ClassLoader.getResource finds, but applications with loaders of their own are not told apart. */
ph_resources ph_find_resources(ph_class_path *path, ph_string name, ph_arena *arena);

/* Gives the content, which lives as long as both `arena` and the class path. It fails for a resource of more
 * than 64 MiB, and for those that come after a file's resources have passed its limit on inflation. */
bool ph_resource_read(const ph_resource *resource, ph_arena *arena, ph_bytes *bytes, ph_error *error);

/* The same as UTF-8 text, not terminated. A byte order mark says how it is encoded, and is dropped. */
bool ph_resource_read_text(const ph_resource *resource, ph_arena *arena, ph_string *text, ph_error *error);

/* Where the resource lies, for messages: "app.jar!/logback.xml". The arena owns the result. */
const char *ph_resource_location(const ph_resource *resource, ph_arena *arena);

PH_END_API
#endif
