/* What a class path is made of.
 *
 * A container is an archive, a folder, an image or a single class file. Most are listed when they are opened,
 * and their members go into one table, so that a look-up does not slow down with the number of jars. A
 * container that has an index of its own (an image, or the file system under a library folder) is probed.
 */
#ifndef PHIAL_FRONTEND_ARCHIVE_CONTAINER_H
#define PHIAL_FRONTEND_ARCHIVE_CONTAINER_H

#include "file.h"

#include <phial/resources.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct ph_resource_index ph_resource_index;
typedef PH_VECTOR(ph_resource) ph_resource_list;
typedef PH_VECTOR(ph_input_class) ph_class_list;

/* Atomic because an image fills in an entry whenever any thread finds it. */
struct ph_entry {
    _Atomic(const ph_container *) container;
};

/* The path is relative to the container, with forward slashes, and lives as long as the class path. */
typedef struct ph_file {
    ph_string path;
    const void *handle;
} ph_file;

typedef PH_VECTOR(ph_file) ph_files;

typedef struct ph_container_kind {
    bool (*read)(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error);
    const char *(*locate)(const ph_entry *entry, ph_arena *arena);

    /* For the containers in the class path's `containers`. Listing gives the resources, and is done once,
     * under `listing_lock`. One that is past the limit on inflation has no handle. */
    void (*list_files)(const ph_container *container, ph_arena *arena, ph_files *files);
    bool (*read_file)(const ph_container *container, const void *handle, ph_arena *arena, ph_bytes *bytes,
                      ph_error *error);

    /* Only for probed containers. */
    const ph_entry *(*probe)(ph_container *container, ph_string name);
    void (*list)(ph_container *container, ph_arena *arena, ph_class_list *classes);

    /* For writing a jar. An archive or an image lists all that is to be copied, under the names that a jar
     * would give it. An archive also tells the path of a class. */
    void (*list_all)(const ph_container *container, ph_arena *arena, ph_files *files);
    ph_string (*path_of)(const ph_entry *entry, ph_arena *arena);

    /* Only for archives, whose handles are records of a zip. */
    ph_bytes (*preamble)(const ph_container *container);
} ph_container_kind;

/* The first field of each kind's own structure. */
struct ph_container {
    const ph_container_kind *kind;
    ph_class_path *path;
    const char *location;
    ph_role role;
    uint64_t position; /* on the class path; a nested archive has that of the outermost */
    bool is_trusted;   /* to have its classes where their names say */
    bool is_module;    /* a jmod or an image */
    bool is_folder;
    bool has_class_in_place; /* once the inputs are scanned */
    bool is_referenced;      /* by the Class-Path of an input */
    unsigned release;        /* the newest whose versioned entries count, or 0 if none do */
    bool is_multi_release;
    ph_dictionary versioned;    /* the names of the classes that have an entry for some release */
    const void *manifest;       /* a handle for `read_file`, or NULL */
    const ph_container *parent; /* the archive or input folder in which it lies */
};

/* How well the place of an input class file agrees with the name inside it. Earlier wins. */
typedef enum ph_placement {
    PH_IN_PLACE,
    PH_IN_OTHER_FOLDER,
    PH_UNREADABLE,
    PH_RENAMED, /* loses even to libraries, since only reading every input can find it */
    PH_NO_CLASS,
} ph_placement;

/* What reading an input class file showed. */
typedef struct ph_identity {
    ph_placement placement;
    ph_string name;    /* if it is unreadable, the one that its path implies */
    ph_bytes bytes;    /* NULL unless they were kept */
    const char *cause; /* why it is unreadable */
} ph_identity;

/* An entry of a container that is not an image. */
typedef struct ph_member {
    ph_entry entry;
    ph_string name;     /* what its path implies */
    const void *handle; /* the container's own */

    /* For inputs only. */
    bool is_below_application_root;  /* in WEB-INF/classes or BOOT-INF/classes */
    struct ph_member *next_namesake; /* with the same last segment */
    const ph_identity *identity;     /* once the inputs are scanned */
    struct ph_application *application;
} ph_member;

/* The input classes below one WEB-INF or BOOT-INF folder, packed or not. */
typedef struct ph_application {
    ph_loader loader;
    ph_class_path *path;
    PH_VECTOR(ph_member *) members;
    bool is_apart;            /* its members are found through its loader, and not on the class path */
    ph_dictionary identified; /* as the class path's */
} ph_application;

/* The sources of one role. */
typedef struct ph_tier {
    ph_dictionary members; /* the first of each name; for inputs, of each last segment */
    PH_VECTOR(ph_container *) probed;
} ph_tier;

struct ph_class_path {
    ph_arena arena; /* after opening, only under `lock` */
    ph_mappings mappings;
    ph_diagnostics diagnostics;
    unsigned threads;
    bool keeps_class_files;
    const char *jdk;
    ph_tier tiers[PH_FROM_JDK + 1];
    PH_VECTOR(ph_member *) input_members, other_members;
    PH_VECTOR(ph_container *) containers; /* all but single class files */

    PH_VECTOR(ph_application *) applications;
    ph_dictionary applications_by_name;
    ph_application shadowed; /* has no members of its own: its loader picks the inputs that others hide */
    PH_VECTOR(const ph_loader *) loaders;
    bool has_libraries_among_inputs; /* which the Class-Path of an input names */
    bool brings_own_runtime;         /* such as rt.jar or android.jar, which then comes before the JDK */

    pthread_mutex_t lock;
    atomic_bool is_scanned;
    ph_dictionary identified; /* the best input member for each name inside */
    PH_VECTOR(ph_arena) scan_arenas;

    pthread_mutex_t listing_lock; /* never taken under `lock` */
    bool is_listed;
    ph_arena listing_arena;
    ph_input_classes inputs;
    const ph_resource_index *resources;
};

static inline const ph_container *ph_container_of(const ph_entry *entry)
{
    return atomic_load_explicit(&entry->container, memory_order_relaxed);
}

/* The entry as a member of a listed input, or NULL. */
static inline const ph_member *ph_as_input_member(const ph_entry *entry)
{
    const ph_container *container = ph_container_of(entry);
    return container->role == PH_FROM_INPUT && !container->kind->probe ? (const ph_member *)entry : NULL;
}

/* Whether a file is neither a class nor, if those are opened, an archive. */
bool ph_is_resource_file(ph_string path, bool opens_archives);

/* Appends the resources below one folder of a container that is a folder, sorted. The arena owns them. */
void ph_list_files_below(const ph_container *container, const char *folder, ph_arena *arena, ph_files *files);

/* Looks among the inputs that are on the class path, but for the renamed ones. */
const ph_entry *ph_find_in_inputs(ph_class_path *path, ph_string name);

/* Looks among the libraries or in the JDK. */
const ph_entry *ph_find_in_tier(ph_class_path *path, ph_role role, ph_string name);

#endif
