/* Getting at the bytes of files. No descriptor stays open, and no error names the file. */
#ifndef PHIAL_FRONTEND_ARCHIVE_FILE_H
#define PHIAL_FRONTEND_ARCHIVE_FILE_H

#include <phial/diagnostics.h>
#include <phial/map.h>
#include <phial/vector.h>
#include <sys/stat.h>

typedef PH_VECTOR(ph_bytes) ph_mappings;
typedef PH_VECTOR(const char *) ph_paths;

/* Gives the content of a file, a pipe or, for "-", standard input. It lives until `arena` is freed or
 * `mappings` are unmapped. */
bool ph_map_file(ph_arena *arena, ph_mappings *mappings, const char *path, ph_bytes *bytes, ph_error *error);
void ph_unmap_files(ph_mappings *mappings);

/* Copies a regular file of at most MAX_CLASS_SIZE bytes into the arena. */
bool ph_read_file(ph_arena *arena, const char *path, ph_bytes *bytes, ph_error *error);

/* These follow symbolic links. */
bool ph_is_file(const char *path);
bool ph_is_folder(const char *path);

/* Adds a file to a set that knows it under any of its names. Returns whether it is new to the set. */
bool ph_is_first_visit(ph_arena *arena, ph_map *visited, const struct stat *status);

/* The arena owns the results. A folder of "" is the working directory. */
const char *ph_join_path(ph_arena *arena, const char *folder, const char *name);
const char *ph_folder_of(ph_arena *arena, const char *path);

/* What follows the last slash. */
ph_string ph_last_segment(ph_string path);

#endif
