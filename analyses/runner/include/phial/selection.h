/* Choosing methods of the inputs by glob.
 *
 * A glob is a method as phial spells it, in which * stands for any text and ? for one character. Without a
 * descriptor it matches every overload.
 */
#ifndef PHIAL_SELECTION_H
#define PHIAL_SELECTION_H

#include <phial/program.h>

PH_BEGIN_API

typedef struct ph_globs {
    const char *const *items;
    size_t count;
} ph_globs;

/* The same wildcards, for any text. */
bool ph_glob_matches(const char *glob, const char *text);

/* `scratch` is left as it was found. */
bool ph_method_matches(const ph_method *method, const char *glob, ph_arena *scratch);

/* The input classes in which one of the globs could match, by name; all of them if there is no glob. Globs
 * that spell out their class are answered without listing the inputs. The list lives as long as both the
 * arena and the program. */
ph_input_classes ph_candidate_classes(ph_program *program, ph_globs globs, ph_arena *arena);

/* Emits the error for a glob that matches no method with code, with the nearest names that do. */
void ph_report_no_match(ph_program *program, const char *glob);

PH_END_API
#endif
