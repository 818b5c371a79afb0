/* Finding the source file of a class. */
#ifndef PHIAL_TOOLS_SOURCES_H
#define PHIAL_TOOLS_SOURCES_H

#include <phial/program.h>

/* The file for a/B.java: under a folder of --source-path, among the inputs, or under a usual source folder of
 * the current one. If it is in none of those, `source` itself. For ph_run_options. */
const char *locate_source(const char *source, ph_arena *arena);

/* The .java input that a/B.java is, or NULL. */
const char *input_for_source(const char *source);

/* Opens the archives of --source-path, the sources jars beside the inputs, and the JDK's src.zip. They stay
 * open. `jdk` may be NULL. */
void open_sources(const char *jdk);

/* Whether another loader has a different class of that name. Thread-safe. */
bool has_other_version(ph_program *program, const ph_class *class_, ph_arena *arena);

/* The source of a class: the input that it was compiled from, or else a file of its name in a folder or in
 * one of those archives. A sources jar or src.zip serves only the classes that it lies beside, and nothing
 * else serves a class that has another version. With --source-path, the usual folders and the current one do
 * not count. Thread-safe. */
bool read_source(ph_program *program, const ph_class *class_, ph_arena *arena, ph_string *text);

/* The rest of a source file, from the start of a line on. Lines count from 1. */
typedef struct source_reader {
    ph_string rest;
    uint32_t line;
} source_reader;

/* These move on to a later line, and give it without its end. The second also drops its indentation. */
ph_string read_line(source_reader *source, uint32_t wanted);
ph_string read_trimmed_line(source_reader *source, uint32_t wanted);

#endif
