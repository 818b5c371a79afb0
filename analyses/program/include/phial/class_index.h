/* The classes of the whole program, indexed by what their constant pools name and by their supertypes. */
#ifndef PHIAL_CLASS_INDEX_H
#define PHIAL_CLASS_INDEX_H

#include <phial/graph.h>
#include <phial/mentions.h>

PH_BEGIN_API

typedef PH_VECTOR(const ph_type *) ph_type_vector;

/* ---- Subtypes ---- */

typedef struct ph_subtypes ph_subtypes;

/* An index of these classes, which it borrows. It takes linear time, and the arena owns it. */
const ph_subtypes *ph_index_subtypes(ph_classes classes, ph_arena *arena);

/* Those of them that are known to be the type or to lie below it, in their order. The arena owns the list. */
ph_classes ph_classes_below(const ph_subtypes *subtypes, const ph_type *type, ph_arena *arena);

/* The class that a file defines, at the hierarchy level; NULL if it cannot be read or a namesake hides it. */
const ph_class *ph_class_defined_by(ph_program *program, const ph_input_class *file);

/* Those of several files, which the arena lists. */
ph_classes ph_load_classes(ph_program *program, ph_input_classes files, unsigned threads, ph_arena *arena);

/* ---- The classes of a run ---- */

typedef struct ph_class_index {
    /* The inputs by name, and then the classes of libraries that they lead to or that resources name. The
     * JDK's count only as inputs. */
    ph_type_vector classes;
    ph_map own_indices;   /* by type, for those outside the JDK: one more than the index */
    ph_bitset named;      /* those that a resource or a string constant names */
    ph_bitset reflectors; /* those that may have a reflective call */
    ph_graph namers;      /* from a bucket of members' names to the classes whose pools have one of them */
    uint32_t initializer_count; /* outside the JDK */
    bool calls_missing_class;
    bool
        has_unseen_classes; /* one is missing, or the program may define or load some beyond its class path */
    bool may_write_fields;  /* by reflection, or through a class that is missing */
    bool has_calls_by_name; /* which the JDK makes for the program. It is known only if there is a main class
                             */
} ph_class_index;

/* Each is made once in a run, when it is first asked for. */
const ph_class_index *ph_need_class_index(ph_context *cx);
const ph_subtypes *ph_need_subtypes(ph_context *cx);

/* The indices of the classes that may name the member. Some may stand twice. */
ph_span ph_classes_naming(const ph_class_index *all, const ph_method *method);
ph_span ph_classes_naming_field(const ph_class_index *all, const ph_field *field);

/* The instructions and handles of those classes that resolve to a member: its calls, or its loads and stores.
 * The lists live until the current method is done. */
ph_mentions ph_mentions_of_method(ph_context *cx, const ph_method *method);
ph_mentions ph_mentions_of_field(ph_context *cx, const ph_field *field);

/* The methods of those classes that a call may run, by the hierarchy alone, after the one that it resolves
 * to. That may be abstract. Unless it is bound, a lambda or an unseen class may add more. A list of several
 * is made once and lives as long as the run; others live likewise. */
ph_methods ph_targets_by_hierarchy(ph_context *cx, const ph_ir *ir, ph_value call);

/* The indices of the classes whose objects or Class may reach code that does not know their type, such as a
 * binder. None is the JDK's. The set lives as long as ph_arena_of(cx). */
ph_bitset ph_find_escaping_classes(ph_context *cx, const ph_class_index *all);

PH_END_API
#endif
