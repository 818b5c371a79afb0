/* Loading classes ahead of need, by levels and work lists, as Soot's resolver does.
 *
 * No analysis needs this, since each loads what it asks for. It shows what a program refers to, and what of
 * that is missing.
 */
#ifndef PHIAL_CLOSURE_H
#define PHIAL_CLOSURE_H

#include <phial/program.h>
#include <phial/vector.h>

PH_BEGIN_API

/* The level after PH_SIGNATURES: the class file is open, with its constant pool and code. */
enum { PH_BODIES = PH_SIGNATURES + 1 };

typedef struct ph_closure_options {
    unsigned level; /* of the inputs: a ph_level, or PH_BODIES */
    /* Otherwise what a class refers to at one level is raised to the level below, and its supertypes to its
     * own but no higher than signatures. With this, all that is referred to, however indirectly, is raised to
     * signatures. */
    bool resolves_everything;
    unsigned threads;
} ph_closure_options;

typedef struct ph_resolved_class {
    const ph_class *class_;
    unsigned level;
    PH_VECTOR(const ph_class *) needed_by; /* of a phantom: the classes that refer to it, by name */
} ph_resolved_class;

typedef PH_VECTOR(ph_resolved_class *) ph_closure;

/* The inputs and all that they lead to, by name. The arena owns the result. */
ph_closure ph_resolve_closure(ph_program *program, const ph_closure_options *options, ph_arena *arena);

PH_END_API
#endif
