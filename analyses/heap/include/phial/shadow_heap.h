/* The shadow heap: what class initializers leave behind, as far as every run agrees on it.
 *
 * Initializers are simulated on the evaluator when a query first needs them. The evaluator's objects are the
 * hosted heap. Each has at most one shadow, a PH_KNOWN_OBJECT whose fields are read once, in one batch;
 * strings, classes and reflected members have their own kinds of ph_known instead. Two shadows are the same
 * shadow just if their `as.object` is. The heap owns all that it gives.
 *
 * Every function is thread-safe, and no value depends on what was asked before. Callbacks run under the
 * heap's lock, and may ask the heap again. docs/heap.md has the rules and the assumptions.
 */
#ifndef PHIAL_SHADOW_HEAP_H
#define PHIAL_SHADOW_HEAP_H

#include <phial/simulation.h>

PH_BEGIN_API

typedef struct ph_heap ph_heap;

/* The heap of what a simulator leaves behind. It takes over the simulator. The caller frees the result,
 * before closing the program. */
ph_heap *ph_heap_of(ph_simulator *simulator);
void ph_heap_free(ph_heap *heap);

/* Keeps what has been simulated, but starts the life cycle anew. No query may be under way. */
void ph_forget_shadows(ph_heap *heap);

/* ---- Folding. These give what holds whenever the access completes, in every run; or else PH_NOT_KNOWN, as
 * they do for a value that is no shadow of this heap. Folding a field makes the field and its class
 * reachable, but not the object. ---- */

/* A static field that is final, or is proved to be assigned only by its initializer. `reader` is the method
 * that has the getstatic: if it may run before the value is complete, the value is not known. NULL stands for
 * code that runs after initialisation. */
ph_known ph_fold_static(ph_heap *heap, const ph_field *field, const ph_method *reader);

/* An instance field that only the object's constructors assign. */
ph_known ph_fold_field(ph_heap *heap, ph_known object, const ph_field *field);

/* As ph_simulate_call, for arguments that are numbers, null, strings, classes or shadows. A heap that has
 * hooks knows no result. */
ph_known ph_fold_call(ph_heap *heap, const ph_class *caller, const ph_method *method, ph_tuple arguments);

/* Whether two shadows are one object in a run. PH_UNKNOWN if one may come from a cache that the JDK keeps. */
ph_answer ph_fold_identity(ph_heap *heap, ph_known a, ph_known b);

/* The length of an array, as an int. */
ph_known ph_fold_length(ph_heap *heap, ph_known array);

/* The number, character or boolean in a box. */
ph_known ph_fold_unboxing(ph_heap *heap, ph_known box);

/* What an array, a list, a set or a map holds. Any item may be PH_NOT_KNOWN. */
typedef struct ph_contents {
    const ph_known *items;  /* of a map, its keys */
    const ph_known *values; /* of a map; otherwise NULL */
    uint32_t count;
    bool is_ordered;     /* for an array or a list */
    bool goes_by_equals; /* no comparator can take different keys of a map for the same */
} ph_contents;

/* Gives the contents only if it is proved that nothing changes them after initialisation. */
bool ph_fold_contents(ph_heap *heap, ph_known object, ph_contents *contents);

/* The field that declares this constant of an enum, or NULL if it is none. */
const ph_field *ph_enum_constant_of(ph_heap *heap, ph_known object);

/* The call site that made a lambda, or NULL if it is none. What it captured are the values of its snapshot.
 */
const ph_dynamic *ph_lambda_site_of(ph_heap *heap, ph_known object);

/* ---- The state at the end of initialisation, which later code may change ---- */

ph_simulation ph_simulate(ph_heap *heap, const ph_class *class_);

/* As ph_simulated_dependencies. */
ph_classes ph_initializer_dependencies(ph_heap *heap, const ph_class *class_, ph_arena *arena);

ph_known ph_initial_static(ph_heap *heap, const ph_field *field);

/* The fields of an object, inherited ones first, or the items of an array. */
typedef struct ph_snapshot {
    const ph_field *const *fields; /* NULL for an array */
    const ph_known *values;
    uint32_t count;
} ph_snapshot;

/* Empty for a value that is no shadow. */
ph_snapshot ph_snapshot_of(ph_heap *heap, ph_known object);

/* ---- Hooks. Transformers and replacers are refused, with false, once the heap has given out a value. ----
 */

typedef struct ph_transformer {
    /* Gives the value that a field has in place of `original`. `holder` is not known for a static field. */
    ph_known (*transform)(void *user, const ph_field *field, ph_known holder, ph_known original);
    void *user;
    bool is_after_analysis; /* the field is not known until ph_finish_analysis */
} ph_transformer;

/* A field has at most one. */
bool ph_add_transformer(ph_heap *heap, const ph_field *field, ph_transformer transformer);

/* Whether the field has one that is still waiting for ph_finish_analysis. */
bool ph_awaits_transformer(ph_heap *heap, const ph_field *field);

/* Sees each hosted object before it gets a shadow, which may be one that never becomes reachable. Returns
 * that object or another. Objects with the same replacement have the same shadow. */
typedef struct ph_replacer {
    ph_object *(*replace)(void *user, ph_evaluator *host, ph_object *hosted);
    void *user;
} ph_replacer;

bool ph_add_replacer(ph_heap *heap, ph_replacer replacer);

/* Whether it has any transformer or replacer. */
bool ph_has_hooks(ph_heap *heap);

/* Each function is called once for each thing that becomes reachable after it was added. Any may be NULL. */
typedef struct ph_reachability_handler {
    void (*on_object)(void *user, ph_known object);
    void (*on_type)(void *user, const ph_type *type);
    void (*on_field)(void *user, const ph_field *field);
    void *user;
    bool catches_up; /* `on_object` is first called for the objects that are reachable already */
} ph_reachability_handler;

void ph_add_reachability_handler(ph_heap *heap, ph_reachability_handler handler);

/* ---- Reachability. An object that is reachable reaches its type, its items, and the values of its fields
 * that are read. Marking is refused, with false, once the heap is sealed. ---- */

/* A static field that is read is a root. */
bool ph_mark_read(ph_heap *heap, const ph_field *field);

/* So is a constant in the code of a method, or a value that was folded into it. */
bool ph_mark_embedded(ph_heap *heap, ph_known value, const ph_method *method);

/* For clients without a call graph: from now on an instance field is read unless no code at all can read it.
 */
void ph_assume_open_world(ph_heap *heap);

/* The last link of a chain from a root to an object. */
typedef struct ph_reach {
    bool is_reachable;
    ph_known holder;         /* not known for a root */
    const ph_field *field;   /* NULL for an item, and for an embedded constant */
    uint32_t index;          /* of an item */
    const ph_method *method; /* of an embedded constant */
} ph_reach;

ph_reach ph_reach_of(ph_heap *heap, ph_known object);
bool ph_is_type_reachable(ph_heap *heap, const ph_type *type);
bool ph_is_field_reachable(ph_heap *heap, const ph_field *field);

/* ---- The end of the heap's life ---- */

/* Runs the transformers that had to wait. */
void ph_finish_analysis(ph_heap *heap);

/* Finishes the analysis. From then on, no value that was read changes and nothing becomes reachable. */
void ph_seal_heap(ph_heap *heap);

/* A value that is no longer what was read. */
typedef struct ph_heap_change {
    ph_known holder;       /* not known for a static field */
    const ph_field *field; /* NULL for an item */
    uint32_t index;
    ph_known before, after;
} ph_heap_change;

/* Reads again all that was read, through the transformers, and returns the number of changes. Until the heap
 * is sealed it also takes them over, which may make more reachable. `report` may be NULL. */
size_t ph_verify_heap(ph_heap *heap, void (*report)(void *user, const ph_heap_change *change), void *user);

PH_END_API
#endif
