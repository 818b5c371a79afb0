/* Module descriptors (JVMS 4.7.25 and 4.7.26). Packages and classes have their internal names. */
#ifndef PHIAL_MODULE_H
#define PHIAL_MODULE_H

#include <phial/class_path.h>

PH_BEGIN_API

typedef struct ph_strings {
    const ph_string *items;
    uint32_t count;
} ph_strings;

/* A package with the only modules that it is exported or opened to, or a service with its providers. */
typedef struct ph_directive {
    ph_string subject;
    ph_strings objects;
} ph_directive;

typedef struct ph_directives {
    const ph_directive *items;
    uint32_t count;
} ph_directives;

typedef struct ph_module {
    ph_string name;
    ph_role role;
    bool is_open;
    bool is_resolved_only_on_request; /* as those that are incubating are */
    ph_strings required, used;
    ph_directives exported, opened, provided;
    ph_strings packages; /* tools may leave out those that it exports or opens */
} ph_module;

typedef struct ph_modules {
    const ph_module *items;
    uint32_t count;
} ph_modules;

/* Those of the JDK, the inputs and the libraries, in that order. A descriptor that cannot be read gets a
 * diagnostic. It is thread-safe, and the result lives as long as both the arena and the class path. */
ph_modules ph_all_modules(ph_class_path *path, ph_arena *arena);

/* The same for the JDK's run-time image alone, which spares indexing the rest. */
ph_modules ph_jdk_modules(ph_class_path *path, ph_arena *arena);

PH_END_API
#endif
