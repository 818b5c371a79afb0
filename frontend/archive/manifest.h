/* META-INF/MANIFEST.MF, as the JAR File Specification describes it. */
#ifndef PHIAL_FRONTEND_ARCHIVE_MANIFEST_H
#define PHIAL_FRONTEND_ARCHIVE_MANIFEST_H

#include "file.h"

#define MANIFEST_PATH "META-INF/MANIFEST.MF"

/* The value of an attribute of the main section, which ends at a blank line; "" if it is absent. */
ph_string ph_main_attribute(ph_string manifest, const char *name, ph_arena *arena);

/* Turns a class name as manifests and service lists spell it into an internal name. The arena owns that. */
ph_string ph_internal_name(ph_string name, ph_arena *arena);

/* An empty `manifest` stands for none. */
bool ph_is_multi_release(ph_string manifest, ph_arena *scratch);

/* Appends the local files that the Class-Path attribute of `jar` names; a folder ends with a slash. The arena
 * owns them. They start at the target of a symbolic link if `follows_link`, as they do for a jar on the JVM's
 * command line, and not for one that a Class-Path names. */
void ph_list_manifest_class_path(ph_string manifest, const char *jar, bool follows_link, ph_arena *arena,
                                 ph_paths *paths);

#endif
