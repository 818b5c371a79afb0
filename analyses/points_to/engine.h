/* One engine for all three algorithms.
 *
 * Points-to analysis follows objects and integers through a graph of nodes. A node that gathers too many
 * objects saturates (Wimmer et al., "Scaling Type-Based Points-to Analysis with Saturation", 2024): its
 * objects *escape*, and it then stands for every escaped object of its type. So does all that passes through
 * code that cannot be seen. A call on a saturated receiver goes through a *selector*, which dispatches on
 * each escaped object below one type. Blocks are entered only once a value can take an edge to them (Kozak et
 * al., "SkipFlow", 2025).
 * For example, in
 *
 *     Pet pet = noisy ? new Dog() : new Cat();   `pet` gets a Dog, and a Cat only if `noisy` can be false
 *     pet.speak();                               watches `pet`, and links Dog.speak once the Dog arrives
 *
 * each new link makes the callee reachable, and connects the nodes of the arguments to those of its
 * parameters.
 *
 * RTA is the case in which every receiver is saturated and every object escapes. It needs no nodes, so there
 * every node is NULL, and the functions here do nothing for a NULL node. CHA is RTA with every class of the
 * class path taken as instantiated.
 *
 *     flow.c              nodes, and propagation       objects.c           objects, and their escape
 *     fields.c            fields and elements          shadows.c           the objects of the shadow heap
 *     calls.c             linking and initialisation   methods.c           the code of reachable blocks
 *     dispatch.c          virtual calls                unsure_receivers.c  the same below a missing class
 *     dynamic.c           lambdas and bootstraps       arrays.c            the cones of arrays
 *     reflective_sites.c  resolving reflection         reflection.c        its targets, services and proxies
 *     assumptions.h       what unseen targets may do   missing.c           who needs a missing class
 *     runtime.c           what the JVM itself does     roots.c             the main loop
 *     entry_points.c      main, an API, named methods  containers.c        what annotations make entry points
 *     application.h       the classes outside the JDK  evidence.c          which of those are named
 *     scheduler.c         turns, and threads           bodies.c            IR, with its members and types
 *     results.c           the finished graph           sets.h              small sets of pointers
 *     contexts.h          contexts, and their policies branches.c          which edges a value can take
 *     strong_updates.c    stores that replace a value  mirrors.c           classes and names as objects
 *     handles.c           method handles, VarHandles   questions.h         what users ask of the solution
 */
#ifndef PHIAL_ANALYSES_POINTS_TO_ENGINE_H
#define PHIAL_ANALYSES_POINTS_TO_ENGINE_H

#include "sets.h"
#include <phial/call_graph.h>
#include <phial/heap.h>
#include <phial/inference.h>
#include <phial/jdk.h>
#include <phial/ranges.h>
#include <phial/reflection.h>
#include <phial/survey.h>

typedef struct engine engine;
typedef struct node node;
typedef struct object object;
typedef struct watcher watcher;
typedef struct site site;
typedef struct selector selector;
typedef struct selection selection;
typedef struct reached reached;
typedef struct shadowed shadowed;
typedef struct place place;
typedef struct heap_view heap_view;
typedef struct assumptions assumptions;
typedef struct application application;

typedef struct scheduler scheduler;
typedef PH_VECTOR(object *) object_list;
typedef PH_VECTOR(struct cone *) cone_list;
typedef PH_VECTOR(const ph_class *) class_list;

/* A type, with what has escaped below it. */
typedef struct cone {
    const ph_type *type;
    object_list escaped;
    PH_VECTOR(selector *) selectors; /* those that are called on `escaped` */
    node *all;                       /* holds `escaped`; made on demand */
    node *escaped_instances;         /* of just this type */
    object *summary;                 /* all instances of just this type that have no object of their own */
    object *empty;                   /* of an array type: all that the JDK makes with no elements */
    cone_list supertypes; /* once it has an instance: the classes and interfaces, with itself if it is one */
    pointer_set escaped_arrays;                /* of just this type, if it is in `unsure_arrays` */
    cone_list array_supertypes;                /* once an array of just this type has escaped */
    PH_VECTOR(const ph_method *) initializers; /* that initialising it runs */
    site *initialization;                      /* calls those, once anything does */
    reached **methods;                         /* by their place in the class, once one is reachable */
    pointer_set waiting;                       /* those of them that the scheduler has yet to schedule */
    const ph_method *finalizer;
    object *proxy; /* of just this interface */
    object *last_shadow;
    uint32_t shadow_count;
    bool has_escaped_instance, has_initializers, knows_finalizer, is_exposed, is_made_unseen, is_in_heap,
        is_missed_by_application;
    bool is_called;                     /* a virtual call names it */
    bool holds_objects, passes_objects; /* it is a class of the JDK with that trait, and there are contexts */
} cone;

/* What a lambda runs, and with what. */
typedef struct lambda {
    ph_atom name;
    PH_VECTOR(const ph_signature *) signatures;
    ph_handle_kind kind;
    ph_method_ref target;
    node **captures;
    uint32_t capture_count;
    ph_call made_at;
    const ph_calling_context *context; /* of the method that made it */
    site *body;                        /* in that context; made when it is first called */
} lambda;

/* What a lambda runs in one context. */
typedef struct lambda_body {
    const lambda *lambda;
    site *site;
} lambda_body;

typedef struct own_field {
    const ph_field *field;
    node *contents;
} own_field;

/* The nodes are NULL for a type that is not followed. */
typedef struct field_facts {
    const ph_field *field;
    node *shared; /* the field in all objects that have escaped or stand for a whole type; or a static one */
    node *stored; /* what a store through a saturated base may put into any object that has escaped */
    node *unseen; /* what code that cannot be seen writes there */
    node *first;  /* of a static field: what its initializer leaves there, if the heap knows */
    node *loaded; /* what a load through a saturated base gives; made on demand */
    bool is_read;
} field_facts;

struct object {
    ph_allocation allocation;
    cone *shape; /* whose `supertypes` are its own; a lambda or a proxy has a private one */
    lambda *lambda;
    shadowed *shadowed;       /* if it stands for objects of the shadow heap */
    node *alone;              /* holds just this object */
    const ph_field *constant; /* of an enum, if it is just that object */
    bool is_proxy, has_escaped;
    bool is_any_array; /* Array.newInstance made it, so it may be of any array type */
    bool is_stand_in;  /* for what a container supplies, of a class that is not on the class path */
    bool leads_shape;  /* it is the first of its shape to escape, and is dispatched on for them all */
    PH_VECTOR(own_field) fields;
    node *elements;
    site *callbacks; /* what a missing supertype may call, shared by all that make the object */
};

/* Is told of each object that comes to a node, and with NULL of any other change. */
typedef void notifier(engine *e, watcher *w, const node *watched, object *arrived);

struct watcher {
    notifier *notify;
    void *subject;
    union {
        node *other;
        selector *selector;
        const ph_method *callee;
    };
    watcher *next;
    bool has_met_shared; /* of a load or a store: it is connected to the field's `shared` */
    bool owns_result;    /* of a load: nothing else flows to `other` */
    bool wants_null;     /* it is also told when a reference may be null */
};

/* For a reference, ONE_NUMBER says that it may be null, and ANY_NUMBER that it may also be an object which
 * the analysis never saw. */
typedef enum number_state { NO_NUMBER, ONE_NUMBER, ANY_NUMBER } number_state;

struct node {
    cone *filter; /* NULL for a number */
    union {
        pointer_set objects;
        node *lender; /* if it borrows */
        int64_t number;
    };
    pointer_set successors;
    watcher *watchers;
    uint16_t count, announced; /* how many objects it has, and has passed on */
    uint8_t state;             /* a number_state */
    bool is_fixed : 1;         /* it will never change again */
    bool is_saturated : 1, is_queued : 1, has_news : 1, is_open : 1, is_leaking : 1, borrows : 1, lends : 1;
    bool has_mirrors : 1;    /* objects with `denotes` */
    bool merges_mirrors : 1; /* it takes the object for their whole type in their place */
};

/* A call; or what several calls delegate to, such as the body of a lambda. */
struct site {
    ph_call call;
    int32_t serial; /* among the calls of its caller */
    uint32_t arg_count;
    node **args; /* with the receiver; NULL if any escaped object may be passed */
    node *result;
    const ph_calling_context *context; /* of the caller */
    pointer_set callees;               /* each a `reached` */
    pointer_set delegates;             /* each a site */
};

/* What all virtual calls of one method through one type have in common. */
struct selector {
    ph_method_ref ref;
    const ph_method *resolved;
    cone *below;
    site *on_escaped; /* stands for those with a saturated receiver; made on demand */
    site *on_unsure;  /* what they run on objects that are not known to be below; made once there is any */
    pointer_set open_calls; /* those whose receiver may be such an object, until then */
    bool is_of_annotation, may_meet_unsure;
    bool is_open; /* to overriding by a client of the library */
};

/* Runs a callback of any serializable object. */
typedef struct serializer {
    site *site;
    const char *callback;
} serializer;

/* What is known of a method by its code alone. It may be evicted between any two turns. */
typedef struct method_body {
    const ph_ir *ir; /* NULL if there is no code, or a fault */
    const char *fault;
    const void *const *members; /* by value: the field or method that it resolves to, or NULL */
    const ph_types *types;      /* for points-to analysis */
    bool may_reflect;
} method_body;

/* What is kept of a ph_reflective_call. */
typedef struct reflective_site {
    const ph_reflective_api *api;
    uint32_t bci;
    ph_call_status status;
    bool is_to_wrapper;
    const char *gap; /* why code may run that the targets do not show, or NULL */
    ph_targets targets;
    PH_VECTOR(const ph_type *) services;
} reflective_site;

/* Of one method. It lasts as long as the scheduler. */
typedef struct reflection {
    PH_VECTOR(reflective_site) sites;
    PH_VECTOR(const ph_type *) named; /* the classes that it asks for, which may be missing */
    const char *fault;
} reflection;

/* From a value that has no node yet. */
typedef struct late_flow {
    ph_value from;
    node *to;
} late_flow;

/* A method in one context. The *plain* one has the empty context, and keeps what all have in common. It
 * exists once the method is reachable at all, but is analysed only if something calls it. The others are its
 * *clones*. */
struct reached {
    const ph_method *method;
    const ph_calling_context *context;
    reached *plain, *next_clone;
    bool has_this, is_called, may_have_clones;
    uint16_t parameter_count; /* with `this` */
    ph_shortcut shortcut;
    node **parameters; /* each NULL if it is unused */
    node *result;
    pointer_set early_calls, early_receivers; /* sites and nodes that wait until it is entered */

    const method_body *body; /* valid during its turn */

    node **nodes; /* by value */
    ph_bitset blocks, edges;
    pointer_set woken;            /* the branches to try again at its next turn */
    const reflection *reflection; /* NULL if it has none, or until that is resolved */

    PH_VECTOR(late_flow) late_flows;
    ph_calls
        calls; /* of the plain one, those in all contexts; of a clone, those of its invoke instructions */

    /* Of the plain one only. */
    uint32_t value_count, clone_count;
    uint32_t rank;      /* in the sorted list */
    uint32_t last_node; /* one more than the last node of the finished graph that calls it */
    bool has_calls_out_of_order, was_entered;
};

/* Of the current method: a block to scan; or, if it has been scanned, one whose branch is to be tried again.
 */
typedef struct pending_block {
    ph_block block;
    struct branch *again;
} pending_block;

/* What unresolved reflection does to all fields outside the JDK. */
typedef enum field_exposure { FIELDS_UNTOUCHED, FIELDS_READ, FIELDS_WRITTEN } field_exposure;

/* Which annotations a container that is not seen may attend to: none, those whose class is missing, or any.
 */
typedef enum container_kind { NO_CONTAINER, MISSING_CONTAINER, ANY_CONTAINER } container_kind;

typedef struct container {
    container_kind kind;
    bool misses_class; /* reachable code of the application calls a missing class */
    bool has_news;
    PH_VECTOR(const ph_type *) injected; /* it may make any class below these */
    PH_VECTOR(const ph_type *) wanted;   /* it has some instance of these */
    uint32_t method_count, class_count;  /* that it has made entry points */
    ph_map done;                         /* by subject and step */
    ph_workspace *workspace;             /* while it runs */
} container;

/* A call of a method handle, and the instruction that looked it up. */
typedef struct handle_call {
    const ph_call *where;
    const ph_method *looks_up;
    uint32_t bci;
    bool constructs;
} handle_call;

/* What is kept only to say why an object is in a set. */
typedef struct explanations {
    ph_map sources; /* by node and object, the node from which it came; by 0 and object, where it escaped */
    object_list objects;
    PH_VECTOR(field_facts *) fields;
} explanations;

struct engine {
    ph_context *cx;
    ph_program *program;
    const ph_common_types *common;
    ph_arena *arena;
    ph_arena *scratch;
    set_pool sets;
    scheduler *scheduler;
    ph_reader *reader;        /* the solver's own. What it gives lasts until the next body is loaded */
    assumptions *assumptions; /* NULL if unseen targets are only listed */
    application *application;
    container container;
    const ph_class *main_class; /* NULL for a library */
    ph_text entry_points;       /* in words, for the user */
    field_exposure exposure;
    node *unseen_items; /* what it may put into arrays that the heap takes for frozen */
    PH_VECTOR(field_facts *) application_fields;
    heap_view *heap;            /* NULL if the heap is not used */
    ph_contexts *contexts;      /* NULL if there are none */
    explanations *explanations; /* NULL unless they are asked for */
    ph_algorithm algorithm;
    unsigned threads;
    uint32_t most_objects;
    bool uses_predicates, is_library;

    PH_VECTOR(cone *) owners; /* of reachable methods */
    cone *top;                /* of Object */
    ph_map variables;         /* what the VarHandle or the offset in a static field accesses */
    ph_map lambda_bodies;     /* by lambda and context, but for the one in which it was made */
    ph_map lambda_calls; /* the sites that call a lambda of the inputs, by the method and bci that make it */
    ph_map mirrors;      /* by their type, and what they denote */
    ph_map cones, allocations, selectors, fields, links, numbers, shortcuts, namesakes;
    selection *selections;
    ph_map modelled; /* the methods, names and types of which runtime.def says more */
    PH_VECTOR(handle_call) handle_calls;
    uint32_t site_count;
    cone_list array_cones;
    cone_list shapes;        /* the types that have an instance */
    cone_list unsure_arrays; /* the shapes that have escaped, of classes with a missing supertype */
    PH_VECTOR(cone *) missed_by_jdk;
    ph_calls roots;
    uint32_t own_root_count; /* the first of `roots` are the program's own */

    node *nothing; /* holds just null */
    node *unseen;  /* holds just the objects that the analysis never saw */
    node *anything, *any_int;
    site *to_handlers; /* what a call on any proxy runs */
    ph_providers providers;
    bool has_providers;
    PH_VECTOR(serializer) serializers;

    PH_VECTOR(node *) changed;
    uint32_t announced_count; /* of those */
    object_list escaping;
    PH_VECTOR(selector *) new_selectors;
    PH_VECTOR(pending_block) pending;
    PH_VECTOR(lambda_body) new_bodies;
    cone_list waiting_owners; /* each time that one began to have `waiting` */
    reached *current;         /* whose turn it is. No other's body is in use */
};

/* ---- flow.c ---- */

/* NULL for a type that is not followed. */
node *ph_cg_new_node(engine *e, const ph_type *type);
/* The filter that it would have. */
cone *ph_cg_filter_for(engine *e, const ph_type *type);
/* The nodes of these three may be shared by any number of values, so nothing may be added to them. */
node *ph_cg_node_of_object(engine *e, object *o, cone *filter);
node *ph_cg_node_of_number(engine *e, int64_t number);
node *ph_cg_all_of(engine *e, cone *type);
void ph_cg_add_object(engine *e, node *n, object *o);
void ph_cg_add_number(engine *e, node *n, number_state state, int64_t number);
/* Between an int and a reference, or from NULL, it opens `to`: there is boxing between them. */
void ph_cg_connect(engine *e, node *from, node *to);
void ph_cg_watch(engine *e, node *n, watcher prototype);
/* Makes a node hold any int, or every escaped object of its type. */
void ph_cg_open(engine *e, node *n);
/* Makes all that it holds escape. */
void ph_cg_leak(engine *e, node *n);
/* Passes on the news of the node that has waited longest. */
void ph_cg_announce_next(engine *e);

static inline object *ph_cg_object_in(const node *n, uint32_t position)
{
    return ph_cg_member(n->borrows ? n->lender->objects : n->objects, position);
}

/* ---- objects.c ---- */

cone *ph_cg_cone_of(engine *e, const ph_type *type);
bool ph_cg_may_be_instance(const engine *e, const object *o, const cone *type);
/* Whether it is sure to be one. */
bool ph_cg_is_instance(const engine *e, const object *o, const ph_type *type);
/* The object for all instances of just this type that have none of their own. */
object *ph_cg_instantiate(engine *e, const ph_type *type);
/* The object for an allocation by a method that runs in `context`. */
object *ph_cg_allocate(engine *e, const ph_type *type, const ph_call *where,
                       const ph_calling_context *context);
/* The same for an array that has no elements; and for one of a type that is not known, or NULL. */
object *ph_cg_allocate_empty(engine *e, const ph_type *type, const ph_call *where);
object *ph_cg_allocate_any_array(engine *e, const site *s);
/* One that is new in any case. */
object *ph_cg_new_object(engine *e, const ph_type *type, const ph_call *where);
/* A lambda or a proxy, with these interfaces. */
object *ph_cg_new_synthetic(engine *e, const ph_type *const *interfaces, uint32_t count,
                            const ph_call *where);
void ph_cg_escape(engine *e, object *o);
void ph_cg_publish_escape(engine *e, object *o);
void ph_cg_add_to_cone(engine *e, cone *c, object *o);
/* Notes that unseen code makes instances of just this type, if it can have any, and fills their fields. */
void ph_cg_instantiate_unseen(engine *e, const ph_type *type);
/* The same for each dimension of an array type alone. */
void ph_cg_instantiate_arrays(engine *e, const ph_type *type);

/* ---- arrays.c ---- */

void ph_cg_start_array_cone(engine *e, cone *c);
void ph_cg_publish_array(engine *e, object *array);

/* ---- fields.c ---- */

/* Notes that unseen code reads and writes the fields of a class. */
void ph_cg_expose(engine *e, const ph_class *class_);
/* Notes that unseen code uses one field, and so its class. */
void ph_cg_use_field(engine *e, const ph_call *where, const ph_field *field);
void ph_cg_expose_application(engine *e, field_exposure exposure);
field_facts *ph_cg_facts_of(engine *e, const ph_field *field);
node *ph_cg_shared_field(engine *e, const ph_field *field);
/* These give a node that other values may share, so nothing may be added to it. */
node *ph_cg_load_field(engine *e, node *base, const ph_field *field);
node *ph_cg_load_element(engine *e, node *base, const ph_type *type);
/* `field` is NULL for an element. The first is for references only. */
void ph_cg_load_from(engine *e, node *base, const ph_field *field, node *result);
void ph_cg_store_in(engine *e, node *base, const ph_field *field, node *value);
/* For an object that has just escaped. */
void ph_cg_publish_fields(engine *e, object *o);
/* Notes that unseen code fills the fields of the objects that it makes itself, and reads those of any. */
void ph_cg_expose_copies(engine *e, const ph_class *class_);

/* ---- calls.c ---- */

site *ph_cg_new_site(engine *e, ph_call call);
/* Adds a call at the same place as `like`. An assumed call may stand for many places, so all that is beside
 * it is part of it: the result is its own site. */
site *ph_cg_site_beside(engine *e, const ph_call *like, ph_call_kind kind);
void ph_cg_give_reason(engine *e, site *s, const char *reason);
/* True once for each pair. */
bool ph_cg_is_new_link(engine *e, const void *from, const void *to);
/* With `receivers`, those are passed as `this` in place of the call's own. */
void ph_cg_link(engine *e, site *s, reached *callee, node *receivers);
void ph_cg_link_to(engine *e, site *s, const ph_method *callee, node *receivers);
/* Links the callee in the context that the policy chooses. `receiver` may be NULL. */
void ph_cg_link_in_context(engine *e, site *s, reached *plain, const object *receiver);
/* For a method that has just got its parameters. */
void ph_cg_pass_early_arguments(engine *e, reached *callee);
/* Resolves `ref` and calls it as the opcode would. `from` is the caller's class, for invokespecial. Returns
 * the method that it comes to before any virtual dispatch, or NULL. */
const ph_method *ph_cg_invoke(engine *e, site *s, ph_opcode op, const ph_method_ref *ref,
                              const ph_class *from);
/* The same, given what it resolves to. */
const ph_method *ph_cg_invoke_resolved(engine *e, site *s, ph_opcode op, const ph_method_ref *ref,
                                       const ph_method *resolved, const ph_class *from);
/* The same for a method that is known, with any escaped objects as its arguments; a constructor gets a new
 * one. */
void ph_cg_invoke_with_any(engine *e, site *s, const ph_method *method);
/* The same without dispatch. */
void ph_cg_link_with_any(engine *e, site *s, const ph_method *method);
void ph_cg_delegate(engine *e, site *from, uint32_t first_from, site *to, uint32_t first_to);
/* Adds a call beside `where` to the initializers that using the class may run. */
void ph_cg_initialize(engine *e, const ph_call *where, const ph_class *class_);
/* The same for a class that the JDK generates to implement these interfaces. */
void ph_cg_initialize_implementation(engine *e, const ph_call *where, const cone *shape);
/* Makes them callees of `s` instead. */
void ph_cg_link_initializers(engine *e, site *s, const ph_class *class_);

/* ---- dispatch.c ---- */

void ph_cg_call_virtually(engine *e, site *s, const ph_method_ref *ref, const ph_method *resolved);
void ph_cg_start_selector(engine *e, selector *started);
/* A virtual call that others delegate to. */
site *ph_cg_new_shared_call(engine *e, const ph_signature *signature);
/* For an object with `leads_shape`. */
void ph_cg_dispatch_on_shape(engine *e, site *s, const selector *by, object *first);

/* ---- unsure_receivers.c ---- */

/* For a call whose receiver may be any escaped object. */
void ph_cg_call_on_unsure(engine *e, site *s, selector *by);
/* For an object with `leads_shape`, of a class with a missing supertype or one that a client may extend. */
void ph_cg_publish_unsure(engine *e, object *first);
/* Whether a client of the library may have a subtype of it. */
bool ph_cg_is_extensible(const engine *e, const ph_type *type);

/* ---- methods.c ---- */

/* For a method that is reachable in some context, or is about to be. */
reached *ph_cg_plain(engine *e, const ph_method *method);
/* These make it reachable in the empty context. */
reached *ph_cg_reach_plain(engine *e, reached *plain);
reached *ph_cg_reach(engine *e, const ph_method *method);
reached *ph_cg_new_clone(engine *e, reached *plain, const ph_calling_context *context);
/* For a method whose turn it is. */
node *ph_cg_node_of(engine *e, reached *m, ph_value v);
/* Enters the method, or goes on where it has waited. */
void ph_cg_give_turn(engine *e, reached *m);
void ph_cg_resume(engine *e, pending_block pending);

/* ---- branches.c ---- */

/* Takes the edges from a block that a value can take, and waits for values that take the others. */
void ph_cg_leave_block(engine *e, reached *m, ph_block block);
void ph_cg_try_branch_again(engine *e, reached *m, struct branch *waiting);
void ph_cg_wake_branches(engine *e, reached *m);

/* ---- strong_updates.c ---- */

/* For a getfield or a call. If it gives just what this method has stored, this gives it a node that gets only
 * those values, and returns true. */
bool ph_cg_forward_stores(engine *e, reached *m, ph_value load);
/* Connects those values that have got a node meanwhile. */
void ph_cg_connect_late_flows(engine *e, reached *m);

/* ---- contexts.c ---- */

void ph_cg_choose_contexts(engine *e, const ph_option *choice, uint64_t budget);
bool ph_cg_may_have_clones(const engine *e, const cone *owner, const reached *plain);
/* Makes the callee reachable in the context that the policy chooses. `receiver` may be NULL. */
reached *ph_cg_callee_in_context(engine *e, const site *s, reached *plain, const object *receiver);
/* Warns if a policy that the user chose was cut short. */
void ph_cg_report_contexts(engine *e);
/* NULL if there is none. */
reached *ph_cg_clone_in(const engine *e, const reached *plain, const ph_calling_context *context);
const ph_calling_context *ph_cg_context_of_object(engine *e, const ph_type *type, const ph_call *where,
                                                  const ph_calling_context *of_maker);

/* ---- scheduler.c ---- */

/* Calls `solve`, perhaps on another thread, where it must not ask the context for new facts.  */
void ph_cg_run_solver(engine *e, void (*solve)(engine *e));
/* For a method that is not yet waiting for a turn. */
void ph_cg_schedule(engine *e, reached *m);
/* The one whose turn is next, or NULL. */
reached *ph_cg_next_method(engine *e);
/* It will come again, with its `reflection`. */
void ph_cg_await_reflection(engine *e, reached *m);

/* ---- bodies.c ---- */

/* Makes the method's body valid, which may evict any other. */
void ph_cg_load_body(engine *e, reached *m);
/* Has the cache build it, on any thread. */
const method_body *ph_cg_body_of(const engine *e, ph_reader *reader, const ph_method *method);

/* ---- shadows.c ---- */

/* Whose initializers are simulated. */
typedef enum heap_scope { HEAP_OF_NONE, HEAP_OF_APPLICATION, HEAP_OF_ALL } heap_scope;

void ph_cg_open_heap(engine *e, heap_scope scope);
/* Makes the calling thread the one whose marks count. */
void ph_cg_listen_to_heap(engine *e);
void ph_cg_close_heap(engine *e);
/* Returns false if there is nothing to do. */
bool ph_cg_take_heap_step(engine *e);
void ph_cg_mark_read(engine *e, const ph_field *field);
/* What a method gets from a static field that has been marked. */
node *ph_cg_static_as_read(engine *e, const ph_field *field, const ph_method *reader);
/* These are for an object with `shadowed`. `field` is NULL for an element. */
void ph_cg_load_from_shadow(engine *e, object *o, const ph_field *field, node *result);
void ph_cg_store_in_shadow(engine *e, object *o, const ph_field *field, node *value);
void ph_cg_publish_shadow(engine *e, object *o);
/* The ordinal of an enum constant; or with a `table`, what that static array has there. Returns false if the
 * heap does not know. */
bool ph_cg_fold_ordinal(engine *e, const ph_field *constant, const ph_field *table, const ph_method *reader,
                        int32_t *number);

/* ---- dynamic.c ---- */

void ph_cg_invoke_dynamic(engine *e, site *s, const ph_dynamic *dynamic);
void ph_cg_resolve_constant(engine *e, const ph_call *where, ph_constant constant);
/* `dynamic` must have a ph_lambda_target. */
object *ph_cg_new_lambda(engine *e, const ph_dynamic *dynamic, const site *maker);
void ph_cg_call_lambda(engine *e, site *s, const object *o);
void ph_cg_start_lambda(engine *e, lambda_body started);

/* ---- reflective_sites.c ---- */

/* It does without the engine, so it can run beside the solver. The arena owns the result. */
const reflection *ph_cg_resolve_reflection(ph_visitor *visitor, const ph_method *method, ph_arena *arena);

/* ---- reflection.c ---- */

/* For a method that is being entered. */
void ph_cg_note_reflection(engine *e, const reached *m);
/* Adds what the reflective calls at `s` reach. `is_followed` is what ph_cg_follow_reflection gave. */
void ph_cg_apply_reflection(engine *e, reached *m, ph_value v, const site *s, bool is_followed);
/* Whether the value analysis leaves it open what the call finds. */
bool ph_cg_has_gap(const reflective_site *call);
/* Makes the providers of a service; or for NULL, all that the application has. */
void ph_cg_load_services(engine *e, const ph_call *where, const ph_type *service);
void ph_cg_make_proxy_of(engine *e, const ph_call *where, const ph_type *interface);
void ph_cg_dispatch_on_proxy(engine *e, site *s, const ph_method *resolved, object *proxy);
/* Makes a provider as ServiceLoader does. `class_` may be NULL. */
void ph_cg_make_provider(engine *e, const ph_call *where, const ph_class *class_);

/* ---- mirrors.c ---- */

/* The object for a class, or for a string that names one. NULL for any other constant. */
object *ph_cg_mirror_of(engine *e, ph_known constant);
/* For a call that is yet to be linked. If it can be resolved from the objects that flow to it, this takes
 * the result from the site, and returns true. */
bool ph_cg_follow_reflection(engine *e, reached *m, ph_value call, site *s);

/* ---- assumptions.c and assumed_methods.c ---- */

void ph_cg_start_assuming(engine *e);
/* For the call `v`: one that is reflective and not resolved, and any other. For the first, `ir` is NULL if a
 * method reference makes it. */
void ph_cg_assume_reflection(engine *e, const ph_ir *ir, ph_value v, const ph_call *where,
                             const ph_reflective_api *api);
void ph_cg_assume_for_call(engine *e, const ph_ir *ir, ph_value v, site *s, const ph_method *resolved);
void ph_cg_assume_fields_written(engine *e, const ph_call *where);
void ph_cg_assume_initialized(engine *e, const ph_call *where);
/* The same as ph_cg_assume_reflection, once the solver has come to rest. */
void ph_cg_assume_reflection_later(engine *e, ph_value v, const ph_call *where, const ph_reflective_api *api);
/* Notes that the application may get any class, as by a name that is not known. */
void ph_cg_assume_any_class(engine *e);
/* Notes a call, which may be to a method of the JDK that gives classes. */
void ph_cg_note_class_source(engine *e, const site *s, const ph_method *callee);
/* Notes that the application looks up the methods of a class: those of one name, unless that is NULL. */
void ph_cg_assume_looked_up(engine *e, const ph_type *owner, const ph_string *name,
                            const ph_reflective_api *api);
/* Notes that the application holds a Method, which any unresolved call may invoke. */
void ph_cg_assume_invoked(engine *e, const ph_method *method);
/* Catches up with what has escaped or been named. Returns false if there is nothing to do. */
bool ph_cg_assume_more(engine *e);

/* ---- evidence.c ---- */

/* Notes the classes that a method of the application names. */
void ph_cg_gather_evidence(engine *e, const ph_ir *ir);
/* Notes that the application has the Class of a type. */
void ph_cg_note_evident(engine *e, const ph_type *type);

/* ---- entry_points.c ---- */

/* Those that name a main class, if one of them is the application's. */
ph_launchables ph_cg_own_manifests(engine *e);
void ph_cg_start_at_entry_points(engine *e, ph_launchables manifests);
void ph_cg_report_entry_points(engine *e);
void ph_cg_start_at(engine *e, const ph_call *root, const ph_method *method);
/* Starts at its public and protected methods, with those that it inherits from the application. */
void ph_cg_start_at_class(engine *e, const ph_call *root, const ph_class *class_);

static inline ph_call ph_cg_root(const char *reason)
{
    return (ph_call){NULL, PH_NO_BCI, .reason = reason};
}

/* ---- containers.c ---- */

/* Starts at a method, and gives it a receiver and arguments. */
void ph_cg_call_from_container(engine *e, const ph_call *root, const ph_method *method);
/* Starts at its public and protected methods, with a receiver whose fields are filled. */
void ph_cg_manage_class(engine *e, const ph_class *class_, const char *reason);
void ph_cg_expect_container(engine *e, container_kind kind);
/* The class that is missing may be a framework. `caller` may be NULL. */
void ph_cg_note_missing_call(engine *e, const ph_method *caller);
/* The caller of an entry point may pass its own implementation of a library's interface. */
void ph_cg_pass_unseen_implementations(engine *e, const ph_method *method);
/* Notes that a container has some instance of the type. */
void ph_cg_want_value(engine *e, const ph_type *type);
/* Returns false if there is nothing to do. */
bool ph_cg_run_container(engine *e);

/* ---- handles.c ---- */

void ph_cg_note_handle_call(engine *e, const reached *m, ph_value call, const site *s);
void ph_cg_link_handle_calls(engine *e);
/* If the call only accesses a field or an element that is known, by a VarHandle or by Unsafe, this adds that
 * access, and takes the operands and the result from the site. */
void ph_cg_access_indirectly(engine *e, reached *m, ph_value call, site *s);

/* ---- results.c ---- */

const ph_call_graph *ph_cg_finish(engine *e);

/* ---- missing.c ---- */

/* Notes who needs a class, if it is missing. */
void ph_cg_note_missing(engine *e, const ph_method *needer, const ph_type *type);
void ph_cg_blame_missing(engine *e, site *s, const ph_class *missing);
/* Silences the warning about classes that only the JDK misses. */
void ph_cg_excuse_jdk(engine *e);

/* ---- runtime.c ---- */

/* The first must come before any method is reached. */
void ph_cg_learn_runtime(engine *e);
void ph_cg_start_runtime(engine *e);
/* Given an enum's class, or one of its constants, the JDK finds them all by calling values() reflectively. */
void ph_cg_model_enum(engine *e, const ph_call *where, const ph_class *class_);
/* Adds what the JVM does on behalf of a method that has just become reachable. */
void ph_cg_model_method(engine *e, reached *m);
/* Adds what a call at `s` does behind the analysis's back: it may write fields, initialise a class, or make a
 * factory by name. */
void ph_cg_model_call(engine *e, const reached *m, ph_value v, site *s, const ph_method *resolved);
/* The same for a call of an annotation's method, and for a lambda that is serializable. */
void ph_cg_model_annotation(engine *e, const ph_call *where, const ph_method *method);
void ph_cg_model_serializable_lambda(engine *e, const ph_call *where);
/* The same for an object that has just been made, or has just escaped. */
void ph_cg_model_allocation(engine *e, object *o, const ph_call *where);
void ph_cg_model_escape(engine *e, object *o);

/* The method, if the class path has it. A NULL descriptor matches the first of that name. */
const ph_method *ph_cg_method_called(engine *e, const char *owner, const char *name, const char *descriptor);

/* The plain one, or NULL if the method is not reachable so far. */
static inline const reached *ph_cg_reached(const engine *e, const ph_method *method)
{
    const cone *c = method ? ph_map_get(&e->cones, (uintptr_t)method->owner->type, 0) : NULL;
    return c && c->methods ? c->methods[method - method->owner->methods] : NULL;
}

static inline void ph_cg_set_passing(site *s, ph_passing passing, uint32_t position, bool constructs)
{
    s->call.passing = (uint8_t)passing;
    s->call.position = (uint8_t)position;
    s->call.constructs = constructs;
}

/* A tool of the JDK that is an input, such as javac, is analysed as any other program is. */
static inline bool ph_cg_is_application(const ph_class *class_)
{
    return !ph_is_in_jdk(class_) ||
           (ph_is_input(class_) && !ph_class_has_trait(class_->type->name, PH_CLASS_IS_PLATFORM));
}

/* False if no object of the program's own is ever of this type, or is held by one that is. */
static inline bool ph_cg_may_hold_objects(const ph_type *type)
{
    type = ph_element_type(type);
    return type->kind == PH_KIND_REFERENCE && !ph_class_has_trait(type->name, PH_CLASS_HOLDS_TEXT);
}

/* Reflection takes null for one. */
static inline bool ph_cg_is_empty_array(const ph_ir *ir, ph_value v)
{
    int64_t length;
    return ph_op(ir, v) == PH_NULL || (ph_op(ir, v) == PH_NEWARRAY && ph_arg_count(ir, v) == 1 &&
                                       ph_as_integer(ir, ph_arg(ir, v, 0), &length) && !length);
}

/* As ph_is_subtype, but a standard API that is missing is known not to extend the application. */
bool ph_cg_may_be_below(const engine *e, const ph_type *sub, const ph_type *super);

#endif
