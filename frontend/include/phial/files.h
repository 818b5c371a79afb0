/* Reading the text files that users write. */
#ifndef PHIAL_FILES_H
#define PHIAL_FILES_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

PH_BEGIN_API

/* Gives a file's text as terminated UTF-8, owned by the arena. A byte order mark says how it is encoded, and
 * is dropped. */
bool ph_read_text_file(const char *path, ph_arena *arena, ph_string *text, ph_error *error);

/* Whether a file is, by its name or content, of a kind that class paths are made of: a class file, an
 * archive, an image, a manifest, a list of service providers or Spring Boot's index. */
bool ph_is_class_path_file(const char *path);

/* A zip archive of text files, like a sources jar. The arena owns it, but the caller must close it. */
typedef struct ph_text_archive ph_text_archive;

ph_text_archive *ph_text_archive_open(const char *path, ph_arena *arena, ph_error *error);
void ph_text_archive_close(ph_text_archive *archive);

/* Gives the text at a path, below any folder of the archive, not terminated. Thread-safe. */
bool ph_read_archived_text(const ph_text_archive *archive, const char *path, ph_arena *arena,
                           ph_string *text);

PH_END_API
#endif
