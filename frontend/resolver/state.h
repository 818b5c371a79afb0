/* The inside of a program.
 *
 * No thread waits for another's work. Each reads what it needs by itself, and takes the lock only to publish
 * the result; of two equal results, the second is dropped.
 */
#ifndef PHIAL_FRONTEND_RESOLVER_STATE_H
#define PHIAL_FRONTEND_RESOLVER_STATE_H

#include <phial/class_file.h>
#include <phial/map.h>
#include <phial/program.h>
#include <phial/vector.h>
#include <pthread.h>
#include <stdatomic.h>

typedef enum ph_loading { PH_LOADS_BY_DEFAULT = 1, PH_NEEDS_ONLY_BASE = 2 } ph_loading;

/* A class with the resolver's own notes on it. */
typedef struct ph_class_node {
    ph_class public;
    atomic_int level;
    atomic_bool is_needed;
    atomic_uchar loading;       /* the ph_loading that are known to hold of it and its supertypes */
    atomic_ushort described;    /* by sort of members: whether ph_can_describe has answered, and what */
    uint32_t attributes_offset; /* in its class file, at the signatures level */
    bool has_known_chain;       /* its superclasses are known all the way up to Object */
    /* A farther superclass, so placed that any is reached in a logarithmic number of steps (Myers, "An
     * applicative random-access stack", 1983). */
    const struct ph_class_node *jump;
    const struct ph_class_node
        *implementer; /* the nearest of itself and its superclasses that has interfaces */
} ph_class_node;

struct ph_program {
    ph_universe *universe;
    ph_class_path *class_path;
    const ph_allocator *allocator;
    ph_diagnostics diagnostics;
    ph_program *parent; /* of a fork */

    pthread_mutex_t lock;                  /* over all that follows */
    ph_arena arena;                        /* holds the program itself */
    PH_VECTOR(ph_class_node *) remarkable; /* those that ph_warn_of_gaps may mention */
    ph_map joins;
    _Atomic(const ph_dictionary *) jdk_packages; /* once they are needed */
};

/* The newest class file version that phial was tested on: Java 25. */
enum { PH_NEWEST_VERSION = 69 };

static inline ph_class_node *ph_node_of(const ph_class *class_)
{
    return (ph_class_node *)class_;
}

/* Only a phantom is written to, so that threads do not fight over the cache lines of popular classes. */
static inline void ph_mark_needed(ph_class_node *node)
{
    if (node->public.is_phantom)
        atomic_store_explicit(&node->is_needed, true, memory_order_relaxed);
}

/* Reads the class file of a class type into the arenas, or says why not. Its `entry`, if that is not NULL,
 * spares a look-up. */
ph_class_file *ph_read_class_file(ph_program *program, const ph_type *type, const ph_entry *entry,
                                  ph_arena *arena, ph_arena *tables, ph_error *error);

/* Raises a class to the hierarchy level, from `file` if that is not NULL. */
ph_class_node *ph_link(ph_program *program, const ph_type *type, ph_class_file *file);

/* Raises a class to the signatures level from its class file, and ties the two together. Returns whether it
 * is sound. */
bool ph_define_members(ph_program *program, ph_class_node *node, ph_class_file *file, ph_error *error);

/* Has the parent of a fork load what ph_warn_of_gaps would mention. */
void ph_pass_on_gaps(const ph_program *fork);

#endif
