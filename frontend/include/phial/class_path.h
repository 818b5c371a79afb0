/* Where class files come from: the inputs, the libraries and the JDK; and the loaders that keep namesakes
 * apart.
 *
 * Opening maps files and reads directories, and inflates a class only to compare it with a namesake. After
 * that, every function here may be called from any thread, and no answer depends on what was asked before.
 */
#ifndef PHIAL_CLASS_PATH_H
#define PHIAL_CLASS_PATH_H

#include <phial/arena.h>
#include <phial/diagnostics.h>
#include <phial/type.h>

PH_BEGIN_API

/* What to analyse. Only `inputs` is needed; the strings need not outlive the call that takes them. */
typedef struct ph_sources {
    const char *const *inputs; /* class files, folders, archives, JDKs, "jrt:", .java files, "@FILE" */
    size_t input_count;
    const char *class_path; /* libraries, in Java's syntax: resolved against, not reported on */
    const char *jdk;        /* default: JAVA_HOME, then the java on PATH */
    unsigned release;       /* which entries of a multi-release jar count; default: the JDK's version */
    unsigned threads;       /* default: one for each processor */
    ph_diagnostics diagnostics;
    const ph_allocator *allocator; /* must outlive all that is opened with it */
    bool keeps_class_files;        /* all that is inflated stays, so that nothing is inflated twice */
} ph_sources;

/* The same sources with each "@FILE" replaced by the inputs that it lists, for a client that treats them one
 * by one; opening does this itself. A list that cannot be read gets an error. The arena owns what is new. */
ph_sources ph_expand_lists(const ph_sources *sources, ph_arena *arena);

typedef struct ph_list_files {
    const char *const *items;
    size_t count;
} ph_list_files;

/* The same, and gives the paths of the lists themselves, also of those that other lists name. */
ph_sources ph_expand_and_name_lists(const ph_sources *sources, ph_arena *arena, ph_list_files *lists);

typedef struct ph_class_path ph_class_path;

typedef enum ph_role { PH_FROM_INPUT, PH_FROM_LIBRARY, PH_FROM_JDK } ph_role;

/* One class file, owned by its class path. */
typedef struct ph_entry ph_entry;

/* A class among the inputs, under its internal name, such as java/util/Map$Entry. */
typedef struct ph_input_class {
    ph_string name;
    const ph_entry *entry;
    const ph_loader *loader; /* NULL for the class path itself */
} ph_input_class;

typedef struct ph_input_classes {
    const ph_input_class *items;
    size_t count;
} ph_input_classes;

/* The part of a list, which must be sorted by name, whose names have this prefix. */
ph_input_classes ph_classes_beginning(ph_input_classes sorted, ph_string prefix);

/* Opens every source that can be read. Of the rest, an input gets an error and a library a warning. Returns
 * NULL if no input could be opened, if `jdk` is given and is none, or if the JDK cannot be read. The caller
 * closes the result. */
ph_class_path *ph_class_path_open(const ph_sources *sources);
void ph_class_path_close(ph_class_path *path);

/* The class file for an internal name, or NULL. As in the JVM, the JDK comes first, unless an input is meant
 * to replace a part of it; then the inputs, and then the libraries, but for those that the Class-Path of an
 * earlier input names. Among the inputs, one that lies where its name says wins over one in another folder.
 * One whose file has another name is found last of all, by reading every input. */
const ph_entry *ph_class_path_find(ph_class_path *path, ph_string name);

typedef struct ph_loaders {
    const ph_loader *const *items;
    uint32_t count;
} ph_loaders;

/* One loader for each war or Spring Boot application that has a class which differs from the class path's of
 * that name, and one for the inputs that differ from a class that comes before them. The class path owns
 * them. */
ph_loaders ph_class_path_loaders(const ph_class_path *path);

/* The class file that a name means to the classes of a loader, which may be NULL. */
const ph_entry *ph_find_through(ph_class_path *path, const ph_loader *loader, ph_string name);

/* Each class of the inputs once, sorted by name, as the entry that ph_find_through gives. The first call
 * reports duplicates and class files whose name cannot be read. The class path owns the list. */
ph_input_classes ph_class_path_inputs(ph_class_path *path);

/* Whether the inputs hold any class file. It reads none. */
bool ph_class_path_has_inputs(const ph_class_path *path);
bool ph_class_path_has_libraries(const ph_class_path *path);

/* The home of the JDK in use, or NULL if there is none. */
const char *ph_class_path_jdk(const ph_class_path *path);

/* Gives the bytes of a class file, which live at least as long as both `arena` and the class path. */
bool ph_entry_read(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error);

ph_role ph_entry_role(const ph_entry *entry);

/* Whether the entry is in an archive of WEB-INF/lib or BOOT-INF/lib within an input. */
bool ph_entry_is_bundled(const ph_entry *entry);

/* Whether the entry is in a run-time image, such as the JDK's, whatever its role. */
bool ph_entry_is_in_image(const ph_entry *entry);

/* Whether it is in a multi-release jar in which the release of the JVM decides on its class file. */
bool ph_entry_is_versioned(const ph_entry *entry);

/* Where the entry lies, for messages: "app.jar!/a/B.class". The arena owns the result. */
const char *ph_entry_location(const ph_entry *entry, ph_arena *arena);

PH_END_API
#endif
