/* What is known of the program as a whole: who may call or extend what, and what reflection reaches.
 * reflection/survey.c makes it, once for each run. */
#ifndef PHIAL_ANALYSES_VALUES_PROGRAM_WORLD_H
#define PHIAL_ANALYSES_VALUES_PROGRAM_WORLD_H

#include "heap/code_index.h"
#include <phial/graph.h>
#include <phial/heap.h>
#include <phial/pass.h>

typedef PH_VECTOR(const ph_type *) ph_type_vector;

/* The code that one thread has read for its inquiries. Reading takes no steps, so keeping it changes no
 * answer. */
typedef struct ph_library {
    ph_arena arena;
    code_index code; /* with the workspace */
    ph_map bodies;
    ph_dictionary slices; /* of the bodies, by their questions */
    ph_mark start;        /* of the arena, just after the library itself */
    _Atomic bool is_taken;
    struct ph_library *next;
} ph_library;

typedef struct ph_world {
    /* The inputs by name, and then the classes of libraries that they lead to or that resources name. The
     * JDK's count only as inputs. */
    ph_type_vector classes;
    ph_map own_indices;    /* by type, for those outside the JDK: one more than the index */
    ph_bitset named;       /* those that a resource or a string constant names */
    bool may_write_fields; /* by reflection, or through a class that is missing */
    bool calls_missing_class;
    ph_bitset reflectors; /* those that may have a reflective call */
    ph_graph namers;      /* from a bucket of method names to the classes whose pools have one of them */

    /* The fields and methods that resolved reflection finds, as a set and as a list; and a heap that heeds
     * them. */
    ph_map reflected;
    PH_VECTOR(const void *) reflected_members;
    ph_heap *heap;

    /* These say something only if a main class closes the world. */
    const char *main_class;
    ph_map subclasses;                                 /* a ph_type_vector of the direct ones, by type */
    bool has_unknown_calls, has_unknown_constructions; /* by reflection */
    bool has_calls_by_name;                            /* which the JDK makes for the program */

    _Atomic(ph_library *) libraries;
} ph_world;

const ph_world *ph_need_world(ph_context *cx);

/* Fills in all but what reflection does, in the context's arena. */
void ph_index_world(ph_context *cx, ph_world *world);

/* Frees the heap and the libraries. */
void ph_release_world(ph_world *world);

/* An idle library or a new one, for this thread until it clears `is_taken`. Thread-safe. */
ph_library *ph_take_library(const ph_world *world, ph_program *program);

/* Empties a library that has grown large. Nothing that was read from it may be in use. */
void ph_trim_library(ph_library *library);

/* The indices of the classes that may name the method. Some may stand twice. */
ph_span ph_classes_naming(const ph_world *world, const ph_method *method);

#endif
