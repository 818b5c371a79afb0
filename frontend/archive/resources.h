/* What the frontend itself asks of the resources, beyond the public header. */
#ifndef PHIAL_FRONTEND_ARCHIVE_RESOURCES_H
#define PHIAL_FRONTEND_ARCHIVE_RESOURCES_H

#include "container.h"

/* As ph_list_resources and ph_find_resources, but with the JDK's first. Of an image, these are only the
 * module descriptors. */
ph_resources ph_list_resources_with_jdk(ph_class_path *path, const char *prefix, ph_arena *arena);
ph_resources ph_find_resources_with_jdk(ph_class_path *path, ph_string name, ph_arena *arena);

/* resource_names.c: appends the files of a listed container under the names by which a class loader finds
 * them, sorted. `class_roots` holds the paths within it below which input classes lie. */
void ph_name_resources(const ph_container *container, const ph_files *files, const ph_dictionary *class_roots,
                       ph_arena *arena, ph_resource_list *resources);

/* The resources of one container among the inputs. The class path owns them. */
ph_resources ph_resources_of_input(ph_class_path *path, const ph_container *container);

#endif
