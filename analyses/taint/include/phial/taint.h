/* Taint analysis: flows from sources of untrusted input to sinks that it must not reach. docs/taint.md has
 * the format of the rules. */
#ifndef PHIAL_TAINT_H
#define PHIAL_TAINT_H

#include <phial/pass.h>

PH_BEGIN_API

/* It never changes once it is given to an analysis. */
typedef struct ph_taint_rules ph_taint_rules;

/* The JSON of the built-in rules. */
extern const char ph_built_in_taint_rules[];

/* The built-in rules, or none. The arena owns the result. */
ph_taint_rules *ph_new_taint_rules(ph_arena *arena, bool has_built_in_rules);

/* Adds the rules of a JSON text. An error gives the line, and `name` is for messages about these rules. */
bool ph_add_taint_rules(ph_taint_rules *rules, const char *name, ph_string json, ph_error *error);

/* Call it from a program pass. It warns of each rule that matches nothing, but for the built-in ones. The
 * findings live in ph_arena_of(cx). The option callgraph.application gives the graph the entry points that
 * `phial taint` uses.
 *
 * Once input is in a field of a library, it may seem to reach most sinks there. Unless `lists_all` is set,
 * each library gives only three such findings for a rule, and a warning counts the rest. */
ph_findings ph_find_taint(ph_context *cx, const ph_taint_rules *rules, bool lists_all);

PH_END_API
#endif
