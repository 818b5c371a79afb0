/* Which inputs need a class loader of their own.
 *
 * A loader is made only where one name would otherwise stand for two different classes, so most class paths
 * have none, and pay nothing.
 */
#ifndef PHIAL_FRONTEND_ARCHIVE_LOADERS_H
#define PHIAL_FRONTEND_ARCHIVE_LOADERS_H

#include "container.h"

/* The application in whose WEB-INF or BOOT-INF folder a location lies, or NULL. */
ph_application *ph_application_around(ph_class_path *path, ph_string location);
bool ph_is_within_application(ph_string location);

/* What follows WEB-INF/classes/ or BOOT-INF/classes/ in a path, or else all of it. */
ph_string ph_below_application_root(ph_string path);

/* Finds the applications that disagree with the rest of the class path, once all sources are open. */
void ph_assign_loaders(ph_class_path *path);

/* The class that the JVM would load in place of an input or library class, or NULL. It is the JDK's, or one
 * that the Class-Path of an earlier input brings. */
const ph_entry *ph_preferred_namesake(ph_class_path *path, ph_string name, const ph_entry *entry);

/* An input that has been scanned, with the loader through which it is seen, if it is seen at all. */
ph_input_class ph_as_input_class(ph_class_path *path, const ph_member *member);

static inline bool ph_is_set_apart(const ph_member *member)
{
    return member->application && member->application->is_apart;
}

#endif
