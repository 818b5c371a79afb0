/* Packing the inputs of a class path into one jar, with new class files in the place of old ones.
 *
 * The jar has the manifest, then the entries that were added, and then every other file of the inputs. It
 * bears no time, so the same calls give the same bytes. Trouble goes to the class path's diagnostics.
 */
#ifndef PHIAL_JAR_WRITER_H
#define PHIAL_JAR_WRITER_H

#include <phial/class.h>
#include <phial/class_path.h>

PH_BEGIN_API

typedef struct ph_jar_writer ph_jar_writer;

typedef struct ph_jar_options {
    /* Receives the jar, piece by piece. Returning false ends the writing. */
    bool (*write)(void *user, const char *chars, size_t length);
    void *user;
    bool is_stored; /* not compressed */
} ph_jar_options;

/* The writer lives in the arena, which it goes on using. */
ph_jar_writer *ph_jar_begin(ph_class_path *path, ph_jar_options options, ph_arena *arena);

/* Whether an input class has an entry of its own. One in a nested archive has not, since that archive is
 * copied whole, and neither has one that another input hides. Thread-safe. */
bool ph_jar_takes_class(const ph_jar_writer *jar, const ph_class *class_);

/* Appends the entry of such a class to `entries`, for ph_jar_add. Thread-safe. */
void ph_pack_class(ph_text *entries, const ph_jar_writer *jar, const ph_class *class_, ph_bytes bytes);

/* Writes whole entries. This and the next return false if the jar could not be written. */
bool ph_jar_add(ph_jar_writer *jar, ph_string entries);
bool ph_jar_end(ph_jar_writer *jar);

/* Whether a file is a jar that was written so. */
bool ph_is_written_jar(const char *path);

PH_END_API
#endif
