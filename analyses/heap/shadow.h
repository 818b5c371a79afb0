/* The shadows of hosted objects. The functions here expect the heap's lock to be held. */
#ifndef PHIAL_HEAP_SHADOW_H
#define PHIAL_HEAP_SHADOW_H

#include <phial/shadow_heap.h>

#include <pthread.h>

typedef struct shadow {
    ph_known_object known;
    ph_object *hosted;      /* NULL for the shadow that holds the static fields of a class */
    const ph_class *class_; /* for that one */
    ph_hosted_shape shape;
    ph_known *values; /* NULL until they are read; by slot, item or field index */

    const ph_contents *contents; /* of a collection, once they are folded */
    ph_reach reach;
} shadow;

typedef PH_VECTOR(shadow *) shadow_list;

struct ph_heap {
    ph_simulator *simulator;
    ph_universe *universe;
    ph_arena *arena;      /* holds the heap and itself */
    pthread_mutex_t lock; /* recursive, for callbacks */
    bool is_in_use, is_analysis_over, is_sealed, is_open_world;

    ph_map transformers; /* by field */
    bool transforms_collections;
    PH_VECTOR(ph_replacer) replacers;
    PH_VECTOR(ph_reachability_handler) handlers;

    ph_map values;       /* a ph_known by hosted object */
    ph_map shadows;      /* by `known`, and for static fields by class */
    shadow_list read;    /* those that have values */
    ph_dictionary calls; /* a ph_known by method and arguments */

    ph_map reached; /* types and fields; a field also as read */
    ph_map links;   /* a ph_reach for each class or member that is a reachable value */
    ph_map waiting; /* by field that is not read: the reachable shadows that have it */
    shadow_list reachable;
    uint32_t visited_count; /* the rest of those are yet to be followed */
    bool is_marking;
};

/* Takes the lock until the end of the enclosing block. */
#define LOCKED(heap)                                                                                         \
    __attribute__((cleanup(ph_unlock_heap), unused)) ph_heap *const locked = ph_lock_heap(heap)

static inline ph_heap *ph_lock_heap(ph_heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    return heap;
}

static inline void ph_unlock_heap(ph_heap *const *heap)
{
    pthread_mutex_unlock(&(*heap)->lock);
}

static inline ph_known ph_known_of_shadow(const shadow *object)
{
    return object->hosted ? (ph_known){PH_KNOWN_OBJECT, {.object = &object->known}} : (ph_known){0};
}

/* ---- shadow.c ---- */

/* NULL for any other value. */
shadow *ph_shadow_of(const ph_heap *heap, ph_known value);

/* The holder of a class's static fields. This simulates its initializer. */
shadow *ph_statics_of(ph_heap *heap, const ph_class *class_);

/* What stands for a hosted value in the shadow heap. */
ph_known ph_shadow_value(ph_heap *heap, ph_kind kind, ph_datum value);

/* The field for one of a shadow's values, or NULL for an item. */
const ph_field *ph_field_at(const shadow *holder, uint32_t index);

/* The place of an instance field among an object's values; past them if it has no such field. */
uint32_t ph_index_of(const shadow *holder, const ph_field *field);

/* Reads all the values, unless that is done. */
const ph_known *ph_values_of(ph_heap *heap, shadow *holder);

/* Reads one value afresh, through its transformer. */
ph_known ph_read_hosted(ph_heap *heap, const shadow *holder, uint32_t index);

/* ---- reachability.c ---- */

/* Makes a field and its class reachable, unless the heap is sealed. */
void ph_reach_field(ph_heap *heap, const ph_field *field);

#endif
