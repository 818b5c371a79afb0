/* Reading the text files that users write. */
#ifndef PHIAL_FILES_H
#define PHIAL_FILES_H

#include <phial/arena.h>
#include <phial/diagnostics.h>

PH_BEGIN_API

/* Gives a file's text as terminated UTF-8, owned by the arena. A byte order mark says how it is encoded, and
 * is dropped. */
bool ph_read_text_file(const char *path, ph_arena *arena, ph_string *text, ph_error *error);

PH_END_API
#endif
