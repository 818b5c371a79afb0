/* Access paths on SSA form, with a search for aliases on demand, as in FlowDroid (Arzt et al., 2014) and
 * Boomerang (Spaeth et al., 2016). Every instruction and every model becomes a few *dependences*: copies,
 * loads, stores and derivations. Going forward in
 *
 *     1  other = shelf.box;
 *     2  box = shelf.box;
 *     3  box.item = secret;
 *     4  show(other.item);
 *
 * the store gives the fact `box.item`, which holds *since* line 3. It also *seeks the origin* of `box`,
 * against the flow. The load in line 2 leads to `shelf.box.item`, whose `box` is marked as *reversed*. Facts
 * go with the flow to all uses, earlier ones too, so line 1 gives `other.item`. Line 4 comes after line 3,
 * and so reads the secret. A reversed element also matches the stores to its field, which leads on to where
 * the object came from.
 *
 * Going backward is the same, but that a path begins at a load and ends at a store.
 *
 *     instructions.c  the graph of a procedure     calls.c        its calls, lambdas and callbacks
 *     library.c       code that is not followed    control.c      control dependence
 *     access_paths.c  paths, facts and types       order.c        what comes after what
 *     transfer.c      a fact across a dependence   propagation.c  the client of the tabulation solver
 *     contexts.c      the callees in a context     global_heap.c  fields that are followed without a path
 *     aborts.c        calls that throw or exit     library_scope.c  the libraries that are followed
 */
#ifndef PHIAL_ANALYSES_INTERPROCEDURAL_DEPENDENCES_DOMAIN_H
#define PHIAL_ANALYSES_INTERPROCEDURAL_DEPENDENCES_DOMAIN_H

#include <phial/call_graph.h>
#include <phial/control_dependence.h>
#include <phial/dependences.h>
#include <phial/jdk.h>

typedef ph_dependence_graph procedure_graph;

/* Those from ELEMENT on are what a library object holds. */
typedef enum selector_kind {
    FIELD,
    ANY_FIELD, /* by reflection; of one name, if that is its key */
    CAPTURE,   /* of a lambda */
    ELEMENT,
    INDEX, /* the element at a constant index, or under a constant key */
    KEYED,
    KEY,
    ARGUMENT, /* what a library gives to a callback, and what it gets back */
    CALLBACK_RESULT,
    CALLBACK_EXCEPTION,
    NESTED, /* one or more of any of these */
} selector_kind;

typedef struct selector {
    selector_kind kind;
    bool is_attribute;               /* of a request, a session or the like */
    const void *key;                 /* the field, the name, or the instruction that makes the lambda */
    uint32_t path_count, fact_count; /* that have begun with it */
    struct access_list *accesses;
} selector;

typedef struct access_path {
    selector *first;
    const struct access_path *rest;
    const ph_type
        *holder; /* of a library object's part: what kind of object has it; NULL if that is not known */
    uint8_t length;
    bool is_reversed;
    bool has_field; /* or a capture, here or in the rest */
} access_path;

/* Values of `since` that are no instruction. Going backward, a fact holds *until* that instruction. */
enum {
    SINCE_ENTRY = 0,
    NOT_YET = (1 << 21) - 1, /* in a callee, where it only looks for aliases */
    AT_ANY_TIME = NOT_YET - 1,
    DURING_CALL =
        NOT_YET - 2, /* in a callee that accesses it by another name, at a place that is not known */
};

/* Past so many facts in libraries, new ones there forget their time, and fields are followed without paths.
 * The inputs have an allowance of their own, past which their facts forget their context too. */
enum { MOST_PRECISE_FACTS = 100000, MOST_PRECISE_OWN_FACTS = 400000 };

/* What is known of the data itself, going forward. Any object that it may be counts with all that it holds.
 */
typedef enum data_kind {
    ANY_DATA,
    TEXT_DATA /* numbers, text, or the JDK's objects that hold those */,
    STRING_DATA
} data_kind;

typedef struct fact {
    const access_path *path; /* NULL if the node itself holds the data */
    uint32_t labels;
    uint32_t since : 21;
    uint32_t returned_by : 8; /* the parameter by which it has just come out of the call `since`, or 0 */
    uint32_t seeks_origin : 1;
    uint32_t data : 2; /* a data_kind */
    const ph_method_in_context
        *context; /* of points-to analysis, in which the procedure was entered; NULL for any */
} fact;

/* With those of ph_dependence_kind. */
enum { ASSIGNS = 1 << 5, LOADS = 1 << 6, STORES = 1 << 7, COPIES = 1 << 8 };

/* A load is from its base, and a store to its base. The base of a static field is node 0. */
typedef struct dependence {
    uint16_t kind;
    uint32_t from, to;
    ph_value at;
    selector *selector;
    bool is_timeless; /* it stands for a callback, which may run at any time */
    bool is_view; /* the two ends are different objects with the same contents, as a list and its iterator are
                   */
    bool is_one_way;    /* the origin of an object is not sought across it */
    bool needs_field;   /* it is only for paths with `has_field`, since another dependence takes the data as
                           text */
    bool builds_object; /* of a derivation: the result may be any object, even if it is made from text */
    uint32_t gained, lost;
} dependence;

typedef struct call {
    ph_value at;
    const uint32_t *operands;
    uint32_t operand_count;
    uint32_t result, exception, control;
    ph_call_edges edges;
    bool is_timeless;
} call;

typedef struct node_facts {
    const ph_type *type; /* NULL if it may be any */
    const void *watcher;
    ph_value effect_of; /* the instruction, if it stands for an effect of one */
} node_facts;

typedef struct library {
    ph_string name; /* of its root package */
    uint32_t size;  /* in reachable methods */
    bool has_start; /* then it is always followed */
} library;

/* It lasts through all attempts at a problem. */
typedef struct library_scope {
    ph_arena *arena;
    ph_dictionary packages;
    ph_map jars;
    PH_VECTOR(library *) all;
    uint32_t most_methods; /* of a library that is followed */
    uint64_t most_facts;   /* in libraries, after which the attempt is given up */
} library_scope;

typedef struct analysis {
    ph_context *cx;
    ph_program *program;
    const ph_common_types *common;
    ph_arena *arena, *scratch;
    ph_dependence_problem problem;
    ph_supergraph *supergraph;
    library_scope *scope;
    ph_tabulation *tabulation;
    PH_VECTOR(procedure_graph *) graphs; /* by the number of the procedure */
    ph_map selectors, paths, facts, holders, families, shapes, published, contexts, extended;
    ph_map aborts;                              /* a set of instructions, by procedure */
    PH_VECTOR(ph_path_edge) exception_handlers; /* the entry points' parameters that take an exception */
    uint64_t fact_count, own_fact_count;        /* the second are in the inputs */
    bool takes_seeds, has_points_to;
} analysis;

struct ph_dependence_graph {
    analysis *analysis;
    const ph_procedure *procedure;
    const ph_ir *ir;
    PH_VECTOR(node_facts) nodes;
    PH_VECTOR(dependence) dependences;
    PH_VECTOR(call) calls;
    ph_graph leaving, entering, passing; /* from a node to dependences, and to calls */
    uint32_t *exceptions;                /* while it is built: the node for what each instruction throws */
    ph_map overwrites;                   /* a set of instructions, by base and selector */
    uint64_t fact_count;
    ph_bitset *successors; /* by block: all that may follow it, once that is asked */
};

static inline uint32_t result_port(const ph_ir *ir)
{
    return ir->value_count;
}

static inline uint32_t exception_port(const ph_ir *ir)
{
    return ir->value_count + 1;
}

/* Only a problem that follows control has these. That of the entry is a port. */
static inline uint32_t node_of_block(const ph_ir *ir, ph_block b)
{
    return ir->value_count + 2 + b;
}

static inline bool ph_dep_is_coarse(const analysis *a, bool is_own)
{
    return is_own ? a->own_fact_count > MOST_PRECISE_OWN_FACTS
                  : a->fact_count - a->own_fact_count > MOST_PRECISE_FACTS;
}

static inline bool is_content(const selector *s)
{
    return s->kind >= ELEMENT;
}

/* An attribute comes out only when it is asked for, and so does what a callback throws. */
static inline bool is_within(const selector *s)
{
    return is_content(s) && !s->is_attribute && s->kind != CALLBACK_EXCEPTION;
}

/* Whether the data may lie in another object than the path's base. */
static inline bool is_deep(const access_path *path)
{
    return path->rest || path->first->kind == NESTED;
}

/* ---- instructions.c ---- */

procedure_graph *ph_dep_graph_of(analysis *a, const ph_procedure *procedure);
/* It leaves out a kind that the problem does not follow. */
void ph_dep_add(procedure_graph *g, unsigned kind, uint32_t from, uint32_t to, ph_value at);
void ph_dep_add_access(procedure_graph *g, dependence access);
/* A node that stands for an effect of the instruction, and so depends on whether that runs. */
uint32_t ph_dep_effect_node(procedure_graph *g, ph_value at);
uint32_t ph_dep_exception_node(procedure_graph *g, ph_value at);
/* For the element whose index or key is the node. */
selector *ph_dep_selector_under(procedure_graph *g, uint32_t key);

/* ---- calls.c, library.c and control.c ---- */

bool ph_dep_is_modelled_type(analysis *a, const ph_type *type);
void ph_dep_add_call(procedure_graph *g, ph_value at);
/* For a constructor. */
void ph_dep_add_callbacks(procedure_graph *g);
/* The call that an edge of the supergraph belongs to, or NULL if it is not followed. */
const call *ph_dep_call_of(const procedure_graph *g, const ph_caller *caller);
/* The constructors that stand for the library's calls of a method. */
ph_caller_list ph_dep_callback_sites(analysis *a, const ph_procedure *callee);
void ph_dep_model_library_call(procedure_graph *g, const ph_modelled_call *c, bool may_mutate);
/* For a call of a method reference that calls another lambda in turn. */
void ph_dep_call_back_receiver(procedure_graph *g, const ph_modelled_call *c);
/* Whether the JDK's tables say what every implementation does. */
bool ph_dep_has_contract(analysis *a, const ph_modelled_call *c);
void ph_dep_add_control(procedure_graph *g);

/* ---- library_scope.c ---- */

library_scope *ph_dep_widest_scope(ph_context *cx, ph_procedures starts);
/* Leaves out the large libraries, and the next time all. */
void ph_dep_narrow_scope(library_scope *scope);
bool ph_dep_is_left_out(const analysis *a, const ph_class *class_);
/* Whether it is left out, or of the JDK. */
bool ph_dep_is_modelled(const analysis *a, const ph_class *class_);
void ph_dep_report_scope(ph_context *cx, library_scope *scope);

/* ---- aborts.c ---- */

void ph_dep_find_aborts(analysis *a);
bool ph_dep_aborts(const procedure_graph *g, ph_value v);
/* Whether it is a call that ends the process. */
bool ph_dep_exits(const ph_ir *ir, ph_value v);

/* ---- access_paths.c ---- */

selector *ph_dep_selector(analysis *a, selector_kind kind, const void *key, uint32_t index);
bool ph_dep_matches(const selector *held, const selector *accessed);
const access_path *ph_dep_prepend(analysis *a, selector *first, bool is_reversed, const access_path *rest);
/* The same path on an object of that type, or of any if that is NULL. */
const access_path *ph_dep_held_by(analysis *a, const access_path *path, const ph_type *type);
uintptr_t ph_dep_intern(analysis *a, fact f);
data_kind ph_dep_data_of_type(analysis *a, const ph_type *type);
bool ph_dep_may_hold(analysis *a, const ph_type *type, fact f);

/* ---- order.c ---- */

void ph_dep_note_overwrite(procedure_graph *g, ph_value at, uint32_t base, const selector *s);
/* In the direction of the problem. `from` may be any value of `since` but NOT_YET. */
bool ph_dep_precedes(procedure_graph *g, uint32_t from, ph_value to);

typedef enum validity {
    HOLDS,
    IS_OVERWRITTEN,
    HOLDS_ELSEWHERE, /* so it may still have aliases that are made here */
} validity;

/* What a fact with a path comes to at an instruction that accesses `s` of the node `base`. */
validity ph_dep_validity(procedure_graph *g, fact f, ph_value at, uint32_t base, const selector *s);

/* ---- transfer.c ---- */

enum { MOST_PATH_LENGTH = 6 };

typedef struct fact_list {
    fact items[2 * MOST_PATH_LENGTH + 2];
    uint32_t count;
} fact_list;

/* What a fact at one end of a dependence gives at the other. Between procedures `g` is NULL, the fact's time
 * has been settled, and a new path holds since `d->at`. */
void ph_dep_with_flow(analysis *a, procedure_graph *g, const dependence *d, fact f, fact_list *out);
void ph_dep_against_flow(analysis *a, procedure_graph *g, const dependence *d, fact f, fact_list *out);

/* ---- contexts.c ---- */

typedef PH_VECTOR(const ph_method_in_context *) context_list;

/* The contexts in which a call runs the callee of an edge, if its caller has that one. NULL stands for any.
 */
const context_list *ph_dep_contexts_of_callee(analysis *a, const call *c, const ph_call_edge *edge,
                                              const ph_method_in_context *caller);

/* ---- global_heap.c ---- */

/* Takes a fact to every access of the field or the attribute that its path begins with. With a holder, whose
 * value has that path, only to those that points-to analysis allows. */
void ph_dep_publish(analysis *a, fact f, ph_value at, const procedure_graph *holder, ph_value v);
/* Merges or publishes a fact whose path has become too costly. Returns false if nothing is left to follow. */
bool ph_dep_limit(analysis *a, const ph_method *in, fact *f, ph_value at);

#endif
