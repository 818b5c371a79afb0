/* Which values flow to reflective calls that are not resolved, and what those calls do with them.
 *
 *     mapper.read(text, Order.class);          in the application
 *     for (Field f : type.getDeclaredFields()) in the library, many calls and fields later
 *         f.set(object, value);
 *
 * `set` demands FIELDS of its receiver. That demand goes backwards along the flow of values until it arrives
 * at the constant `Order.class`, which is a *source*. Points-to sets cannot answer this, since inside a
 * binder they are saturated. The graph has the values of all reachable methods outside the JDK, and one node
 * for each field. A collection or an array is one with its contents, and a Class is one with its members.
 *
 * Calls and returns are matched by summaries, as in the slicing algorithm of Horwitz, Reps and Binkley. The
 * result is an estimate and no proof: it follows the JDK only as far as the traits of phial/jdk.h say.
 */
#ifndef PHIAL_ANALYSES_METADATA_FLOW_H
#define PHIAL_ANALYSES_METADATA_FLOW_H

#include "entries.h"
#include <phial/call_graph.h>

/* What reflection does with a class, or with a name. */
enum {
    QUERIED = 1 << 0,
    FIELDS = 1 << 1,
    METHODS = 1 << 2,
    NAMED_MEMBERS = 1 << 3, /* only those whose names are constants at a lookup */
    CONSTRUCTED = 1 << 4,
    ALLOCATED = 1 << 5,
    PROXIED = 1 << 6,
    SERIALIZED = 1 << 7,
    IN_ARRAY = 1 << 8,
    SERVICE = 1 << 9,
    FIELD_TYPES = 1 << 10,     /* it goes on to the types of the fields */
    SIGNATURE_TYPES = 1 << 11, /* and to those of parameters and results */
    IN_CLASS_NAME = 1 << 12,   /* its name is a part of another's */
    CLASS_USES = (1 << 13) - 1,

    RESOURCE = 1 << 13,
    BUNDLE = 1 << 14,
    IN_RESOURCE_NAME = 1 << 15,
    BEGINS_RESOURCE_NAME = 1 << 16,
    ALL_USES = (1 << 17) - 1,

    /* For summaries: the method returns the value, in the view by whose number this bit is shifted. */
    RETURNED = 1 << 17,

    DESERIALIZED = RETURNED << 3, /* of a claim: any subclass may be read too */
};

/* How a value leads to a class: it is an instance, or the Class or a member, or a string with its name. */
typedef enum flow_view { AS_OBJECT, AS_CLASS, AS_NAME, VIEW_COUNT } flow_view;

/* Which paths count. Each includes those before it. */
typedef enum flow_reach {
    DIRECTLY,    /* through the method and its callees, and through no field */
    FROM_CALLER, /* also through fields, but with no return to a caller that did not pass the value */
    ANYHOW,
    REACH_COUNT
} flow_reach;

typedef uint32_t flow_id; /* of a node or an edge; 0 is none */

/* An unresolved call. */
typedef struct flow_sink {
    const ph_method *method;
    const ph_reflective_api *api; /* NULL if the call is no lookup */
} flow_sink;

typedef struct flow_node {
    uint32_t uses[REACH_COUNT][VIEW_COUNT];
    const flow_sink *sinks[VIEW_COUNT]; /* the first that it was found to reach */
    flow_id first_edge;                 /* of those that enter it */
    uint8_t views;                      /* a bit for each that its static type allows */
    bool is_container, is_written, is_queued, is_in_input;
} flow_node;

typedef enum flow_edge_kind {
    EDGE_COPY,
    EDGE_INSERT,  /* into a container */
    EDGE_CONVERT, /* from one view to another */
    EDGE_CALL,    /* from an argument to a parameter */
    EDGE_RETURN,
    EDGE_STORE,
    EDGE_LOAD,
} flow_edge_kind;

typedef struct flow_edge {
    flow_id from, to, next;
    uint8_t kind;               /* a flow_edge_kind */
    uint8_t from_view, to_view; /* of a conversion */
    bool tests_directly;
    flow_id result; /* of a call */
    /* A conversion passes on the uses that it `keeps`, and if there is any that it `tests`, those that it
     * `adds`.
     */
    uint32_t keeps, tests, adds;
} flow_edge;

typedef struct flow_source {
    enum {
        SOURCE_CLASS,
        SOURCE_OBJECT,
        SOURCE_STRING,
        SOURCE_PATTERN,
        SOURCE_CAST,
        SOURCE_PROXY,
        SOURCE_RESULT, /* of a call from the application to the JDK */
    } kind;
    flow_id node;
    flow_id operand; /* of a cast */
    const ph_method *method;
    const ph_type *type;
    ph_string text, suffix; /* a pattern is `text`, then anything, and then `suffix` */
    uint32_t bci;           /* of a result */
    bool is_looked_up;      /* a Class that was found by its name */
    /* For the client. */
    uint32_t seen_uses, seen_stems;
    bool is_tried, has_match;
    const struct flow_source *like; /* the pattern that is matched in place of this one */
} flow_source;

/* An operand in the inputs, of an unresolved call or of a call into a library. */
typedef struct flow_operand {
    flow_id node, parameter;
    const ph_method *method, *callee;
    uint32_t line;
    const ph_reflective_api *api;
    bool is_list; /* it may be several interfaces of a proxy, whose order the graph does not know */
} flow_operand;

typedef PH_VECTOR(flow_id) flow_ids;

typedef struct flow_graph {
    ph_program *program;
    ph_arena *arena;
    ph_dictionary packed_libraries; /* the set of their vendors */
    PH_VECTOR(flow_node) nodes;
    PH_VECTOR(flow_edge) edges;
    flow_ids queue, spare_queue;
    ph_map members;   /* the nodes of fields, parameters and results */
    ph_map views;     /* by type */
    ph_map summaries; /* the set of those that have an edge */

    PH_VECTOR(flow_source) sources;
    PH_VECTOR(flow_operand) operands;
    flow_ids found_by_name, made, deserialized; /* the results of such unresolved calls */
    flow_ids handled_methods;                   /* the Method that each proxy's handler gets */
    flow_ids unknown;                           /* values in the inputs that come from no source */
    ph_dictionary member_names;                 /* for NAMED_MEMBERS */
    ph_methods listers;                         /* the methods that list files */
    bool finds_allocator;   /* libraries look up Unsafe.allocateInstance, so that they compile without it */
    bool lists_own_methods; /* the application itself lists declared methods, so it may call private ones */
    bool has_open_resource, lacks_library;
} flow_graph;

/* The first two levels of the package, such as org/springframework. */
static inline ph_string ph_vendor_of(const ph_type *type)
{
    const char *slash = strchr(type->name, '/');
    const char *second = slash ? strchr(slash + 1, '/') : NULL;
    return (ph_string){type->name, (size_t)((second ? second : slash ? slash : type->name) - type->name)};
}

/* Whether the class is the application's: an input, and not of a library that is packed with the inputs. */
static inline bool ph_is_own(const flow_graph *g, const ph_class *class_)
{
    return ph_is_input(class_) && !(g->packed_libraries.map.count &&
                                    ph_dictionary_get(&g->packed_libraries, ph_vendor_of(class_->type)));
}

/* ---- flow.c ---- */

flow_id ph_flow_new_node(flow_graph *g, const ph_type *type, const ph_class *owner);
flow_id ph_flow_field(flow_graph *g, const ph_field *field);

/* Parameters count from 1, with `this` first, and 0 is the result. That of a constructor is what
 * a reference to it makes. */
flow_id ph_flow_formal(flow_graph *g, const ph_method *method, uint32_t number);

/* Whether objects of the type are taken to be one with what they hold. */
bool ph_flow_is_container(flow_graph *g, const ph_type *type);

/* These do nothing if a node is 0. */
void ph_flow_add_edge(flow_graph *g, flow_edge edge);
void ph_flow_demand(flow_graph *g, flow_id node, flow_reach reach, flow_view view, uint32_t uses,
                    const flow_sink *sink);

/* Lets what is inserted into a container show in its aliases. Call it once, when the graph is built. */
void ph_flow_link_aliases(flow_graph *g);

/* Propagates the demands that were added since the last time. */
void ph_flow_solve(flow_graph *g);

/* The nodes that these reach along the edges that `follows` accepts. */
ph_bitset ph_flow_forward(flow_graph *g, flow_ids starts,
                          bool (*follows)(const flow_graph *, const flow_edge *));

/* ---- flow_of_code.c ---- */

/* `sites` has a ph_call_record by method and bci. Without `calls`, the graph is empty. */
void ph_flow_build(flow_graph *g, const ph_call_graph *calls, const ph_map *sites);

#endif
