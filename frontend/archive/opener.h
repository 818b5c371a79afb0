/* Opening sources, which happens on one thread.
 *
 * A ph_open_ function adds a source's classes in the opener's present role. It reports its own trouble, and
 * returns false if the source could not be opened at all. It copies the paths that it keeps.
 */
#ifndef PHIAL_FRONTEND_ARCHIVE_OPENER_H
#define PHIAL_FRONTEND_ARCHIVE_OPENER_H

#include "container.h"
#include "image.h"

/* The positions of two inputs lie this far apart, which leaves room for what a Class-Path names. */
#define INPUT_SPACING ((uint64_t)1 << 32)

typedef struct ph_opener {
    ph_class_path *path;
    ph_arena *arena;  /* the class path's */
    ph_arena scratch; /* lives until all is open */
    ph_role role;
    uint64_t position;
    const ph_container *parent; /* of what is opened now */
    unsigned release;           /* 0 until it is needed, if none was given */
    const ph_image *jdk_image;  /* NULL for Java 8 */
    ph_paths compile_against;   /* the folders and jars that javac should see */
    ph_map references;          /* from a jar's container to the ph_paths of its Class-Path */
    ph_map visited;             /* the files whose Class-Path has been followed */
    bool is_following;          /* a Class-Path */
    bool is_jdk_an_input;
} ph_opener;

/* opener.c: what every kind of container needs. */

/* Reports a source that cannot be read: a warning for a library, else an error. Returns false. */
bool ph_refuse(const ph_opener *opener, const char *location, const char *cause);

/* Reports the Android code in `file`. Beside class files, which it was probably made from, it is only worth a
 * warning. Returns `has_classes`. */
bool ph_report_android(const ph_opener *opener, const char *file, bool has_classes);

ph_container ph_new_container(ph_opener *opener, const ph_container_kind *kind, const char *location);
void ph_add_probed(ph_opener *opener, ph_container *container);

/* Of two members with one name, the one added first wins. `name` must live as long as the class path.
 * Only an input may have an application. */
ph_member *ph_add_member(ph_opener *opener, const ph_container *container, ph_string name, const void *handle,
                         ph_application *application);

/* source.c: recognising a source by its content. */
bool ph_open_path(ph_opener *opener, const char *path);
bool ph_open_file(ph_opener *opener, const char *path);

/* class_file.c, jar.c and modules.c. The bytes must live as long as the class path. */
bool ph_open_class_file(ph_opener *opener, const char *location, ph_bytes bytes);
bool ph_open_archive(ph_opener *opener, const char *location, ph_bytes bytes);
bool ph_open_image(ph_opener *opener, const char *location, ph_bytes bytes);

/* Opens one module of the JDK's image, or all if `module` is NULL. */
bool ph_open_jdk_modules(ph_opener *opener, const char *module);

/* text/container.c. The first gives the decoded text, in place or in the arena. It too must live as long as
 * the class path. */
bool ph_is_ir_text(ph_bytes bytes, ph_arena *arena, ph_string *text);
bool ph_open_ir_text(ph_opener *opener, const char *location, ph_string text);

/* folder.c */
bool ph_open_folder(ph_opener *opener, const char *folder);

/* Appends the class files and archives anywhere below a folder, sorted. The scratch arena owns them. */
bool ph_list_folder(ph_opener *opener, const char *folder, ph_paths *files);

/* Appends the jars that a wildcard in `folder` stands for, sorted. The scratch arena owns the paths. */
bool ph_list_jars(ph_opener *opener, const char *folder, ph_paths *jars);

/* boot_index.c: puts the jars of each unpacked Spring Boot application among these sorted paths in the order
 * in which its launcher takes them. */
void ph_order_by_boot_index(ph_opener *opener, ph_paths *archives);

/* libraries.c: first what the inputs' manifests name, and then the libraries that were given. */
void ph_follow_inputs(ph_opener *opener);
void ph_open_libraries(ph_opener *opener, const char *class_path);

/* jdk.c */
bool ph_is_jdk_home(ph_opener *opener, const char *folder);
bool ph_open_jdk_home(ph_opener *opener, const char *home);

/* Chooses and opens the JDK, if there is one. Returns false if one is given and is none, or if the
 * chosen one cannot be read. */
bool ph_open_jdk(ph_opener *opener, const ph_sources *sources);

/* The home whose javac may be run, or NULL. That of an input is analysed code. */
const char *ph_trusted_jdk(ph_opener *opener);

/* Opens "jrt:" or "jrt:MODULE". */
bool ph_open_jrt(ph_opener *opener, const char *input);

/* The release whose entries count in a multi-release jar. */
unsigned ph_release(ph_opener *opener);

/* javac.c: compiles the sources together. */
bool ph_open_java_sources(ph_opener *opener, const ph_paths *sources);

#endif
