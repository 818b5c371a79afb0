/* What the paths in an archive or a folder mean. Both are read by the same rules, so that unpacking an
 * archive changes nothing. */
#ifndef PHIAL_FRONTEND_ARCHIVE_LAYOUT_H
#define PHIAL_FRONTEND_ARCHIVE_LAYOUT_H

#include "opener.h"

typedef enum ph_file_type {
    PH_OTHER_FILE,
    PH_CLASS_FILE,
    PH_ARCHIVE_FILE,
    PH_POSSIBLE_ARCHIVE, /* not always Java's, so no error if it is not in zip format */
    PH_ANDROID_FILE,
} ph_file_type;

ph_file_type ph_file_type_of(ph_string path);

/* Takes META-INF/versions/N/ off a path and gives N. That is 0 for any other path, and UINT_MAX if the JVM
 * would not take the folder for a release. */
unsigned ph_take_release(ph_string *path);

/* Adds those class files that count for the release as members, the earlier winning. */
void ph_add_class_files(ph_opener *opener, ph_container *container, const ph_files *files,
                        ph_string manifest);

#endif
