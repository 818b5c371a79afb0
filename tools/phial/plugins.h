/* Passes that users write: FILE.c, which is compiled on first use, or FILE.so. */
#ifndef PHIAL_TOOLS_PLUGINS_H
#define PHIAL_TOOLS_PLUGINS_H

#include <phial/pass.h>

typedef PH_VECTOR(const ph_pass *) pass_list;

/* Whether a name given for a pass is that of a file. */
bool names_a_plugin(const char *name);

bool is_cpp_source(const char *path);

/* A handle for dlsym, which stays open; or NULL, after a complaint. */
void *load_plugin(const char *path);

/* Appends the built-in pass with this name, or all the passes of a plug-in, but none twice. Complains if it
 * returns false. */
bool add_passes(const char *name, pass_list *passes);

/* The pass with this name among the plug-ins that were loaded, or else the built-in one; or NULL. */
const ph_pass *known_pass(ph_string name);

/* The shared object for a C or C++ source, from the user's cache or made now; or NULL, after a complaint. */
const char *compiled_plugin(const char *source);

#endif
