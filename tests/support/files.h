/* Temporary folders and whole files. Any trouble fails the test. The arena owns every result. */
#ifndef PHIAL_TESTS_SUPPORT_FILES_H
#define PHIAL_TESTS_SUPPORT_FILES_H

#include <phial/text.h>
#include <stdio.h>

/* A new, empty folder below the build folder. */
const char *make_temporary_folder(ph_arena *arena);

/* Removes a folder and all that it holds. */
void remove_folder(const char *path);

/* Also makes the folders that lead to the file. */
void write_file(ph_arena *arena, const char *path, ph_bytes content);

/* The content is terminated. */
ph_string read_file(ph_arena *arena, const char *path);

/* The same for a file that is open, from its start. Closes it. */
ph_string read_and_close(ph_arena *arena, FILE *file);

#endif
