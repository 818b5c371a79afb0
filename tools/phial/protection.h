/* The files that no output may replace. */
#ifndef PHIAL_TOOLS_PROTECTION_H
#define PHIAL_TOOLS_PROTECTION_H

#include <phial/base.h>
#include <sys/stat.h>

/* Notes that the run reads a file. It makes no system call, and is thread-safe. */
void protect_file(const char *path);

/* From now on, a jar that `phial rewrite` wrote may be replaced, unless the run reads it. */
void allow_replacing_written_jars(void);

/* Why an existing file must stay, in words that follow its name; or NULL. It stays if it is a noted one under
 * any name, or of a kind that class paths are made of, since most of those are found and not named. */
const char *reason_to_keep(const char *path, const struct stat *file);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
