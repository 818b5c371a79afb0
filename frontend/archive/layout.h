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
} ph_file_type;

/* The path is relative to the container, with forward slashes, and lives as long as the class path. */
typedef struct ph_file {
    ph_string path;
    const void *handle;
} ph_file;

typedef PH_VECTOR(ph_file) ph_files;

ph_file_type ph_file_type_of(ph_string path);

/* Adds those class files that count for the release as members, the earlier winning. */
void ph_add_class_files(ph_opener *opener, const ph_container *container, const ph_files *files,
                        ph_string manifest);

#endif
