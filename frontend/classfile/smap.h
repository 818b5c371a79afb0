/* The source map in SourceDebugExtension (JSR 45), as Kotlin writes it.
 *
 * Code that is inlined gets line numbers past the end of the file. The default stratum says from which file
 * and line each one came, and a second, whose name ends in "Debug", gives the line of the call:
 *
 *     *S Kotlin          *S KotlinDebug
 *     1#1,7:1                               lines 1 to 7 are those of file 1
 *     2#1:8              5#1:8              line 8 is a copy of line 2, for the call at line 5
 */
#ifndef PHIAL_FRONTEND_CLASSFILE_SMAP_H
#define PHIAL_FRONTEND_CLASSFILE_SMAP_H

#include "file.h"

/* Kotlin copies an inline function's anonymous class to the caller, and leaves the function's file in its
 * SourceFile. Gives the caller's file for such a copy if the map names it, and else `source_file`. */
ph_atom ph_home_file(ph_class_file *file, ph_bytes smap, ph_atom source_file);

/* Turns the rows of a method, sorted by bci, into lines of the class's own file. */
void ph_map_lines(ph_class_file *file, ph_line *lines, uint32_t count);

/* Whether the line, as LineNumberTable has it, is that of inlined code. */
bool ph_is_inlined_line(ph_class_file *file, uint32_t line);

#endif
