/* Finding the source file of a class. */
#ifndef PHIAL_TOOLS_SOURCES_H
#define PHIAL_TOOLS_SOURCES_H

#include <phial/arena.h>

/* The file for a/B.java: under a folder of --source-path, among the inputs, or under a usual source folder of
 * the current one. If it is in none of those, `source` itself. For ph_run_options. */
const char *locate_source(const char *source, ph_arena *arena);

/* The .java input that a/B.java is, or NULL. */
const char *input_for_source(const char *source);

/* Opens the archives of --source-path, the sources jars beside the inputs, and the JDK's src.zip. They stay
 * open. `jdk` may be NULL. */
void open_sources(const char *jdk);

/* The text of a/B.java, from the file that locate_source finds or from those archives. With --source-path,
 * the usual folders and the current one do not count. Thread-safe. */
bool read_source(const char *source, ph_arena *arena, ph_string *text);

/* The rest of a source file, from the start of a line on. Lines count from 1. */
typedef struct source_reader {
    ph_string rest;
    uint32_t line;
} source_reader;

/* These move on to a later line, and give it without its end. The second also drops its indentation. */
ph_string read_line(source_reader *source, uint32_t wanted);
ph_string read_trimmed_line(source_reader *source, uint32_t wanted);

#endif
