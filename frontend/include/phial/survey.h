/* What a whole class path holds, for analyses of whole programs. These read much, and are thread-safe. The
 * arena owns each result. */
#ifndef PHIAL_SURVEY_H
#define PHIAL_SURVEY_H

#include <phial/class_path.h>

PH_BEGIN_API

/* Every class file of the inputs, the libraries and the JDK, sorted by name. A file is hidden by a namesake
 * if it is not the one that ph_find_through gives. */
ph_input_classes ph_all_class_files(ph_class_path *path, ph_arena *arena);

/* The same for the inputs and the libraries alone. */
ph_input_classes ph_application_class_files(ph_class_path *path, ph_arena *arena);

/* Either may be NULL. */
typedef struct ph_launch {
    const char *main_class; /* Start-Class or Main-Class */
    const char *agent;      /* Launcher-Agent-Class */
} ph_launch;

typedef struct ph_launchable {
    ph_launch launch;
    const char *location; /* the archive or folder whose manifest says so; the class path owns it */
} ph_launchable;

typedef struct ph_launchables {
    const ph_launchable *items;
    uint32_t count;
    const char *first_input; /* its location, with which that of all within it begins */
} ph_launchables;

/* Each different main class that the manifest of an input names, in the order of the inputs. A dependency's
 * does not count: that of a jar in WEB-INF or BOOT-INF, one that the Class-Path of another input names, one
 * that lies among other classes, or one in a `lib` folder beside other jars. */
ph_launchables ph_manifest_launches(ph_class_path *path, ph_arena *arena);

/* The first of those, if there is any. */
ph_launch ph_manifest_launch(ph_class_path *path, ph_arena *arena);

/* Both are internal names. */
typedef struct ph_provider {
    ph_string service, provider;
} ph_provider;

typedef struct ph_providers {
    const ph_provider *items;
    uint32_t count;
} ph_providers;

/* What ServiceLoader can find: all that META-INF/services and module-info declare. */
ph_providers ph_all_providers(ph_class_path *path, ph_arena *arena);

PH_END_API
#endif
