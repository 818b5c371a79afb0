/* Finding, resolving and writing the reflective calls of one method. Most clients want phial/reflection.h. */
#ifndef PHIAL_REFLECTIVE_CALLS_H
#define PHIAL_REFLECTIVE_CALLS_H

#include <phial/value_query.h>

PH_BEGIN_API

typedef enum ph_call_status {
    PH_CALL_RESOLVED, /* a proof: the call has no operands but those listed */
    PH_CALL_PARTIAL,  /* it may have others */
    PH_CALL_UNRESOLVED,
    PH_CALL_UNREACHABLE, /* a proof: it never runs */
    PH_CALL_STATUS_COUNT
} ph_call_status;

/* "resolved" and so on. */
const char *ph_call_status_name(ph_call_status status);

/* Why a call is not resolved, in words. Any part but the cause may be NULL or 0. */
typedef struct ph_reason {
    const char *cause;       /* what a summary counts: "static field", "result of getClass()" */
    const char *detail;      /* which one: "a.B.name" */
    const char *operand;     /* the first that is not known: "class", "name" */
    uint32_t line;           /* where knowledge of it was lost */
    const ph_method *method; /* the same, if that is another method */
    const char *pattern;     /* what is known of a string all the same: "java.util." + ? */
    bool is_past_budget;     /* steps ran out, so a cheaper query may know more */
} ph_reason;

/* Appends `name: static field a.B.name at line 7`. */
void ph_put_reason(ph_text *text, ph_reason reason);

/* One way in which a call gets a tuple of operands. */
typedef struct ph_derivation {
    ph_tuple operands;
    ph_scenario scenario; /* with its decisions, and the lineage of each operand */
} ph_derivation;

/* Methods that lead to a reflective call, each calling the next. The last one makes it. */
typedef struct ph_via {
    const ph_method *const *items;
    uint32_t count;
} ph_via;

typedef struct ph_reflective_call {
    const ph_reflective_api *api;
    uint32_t bci, line;
    ph_call_status status;
    PH_VECTOR(ph_tuple) values; /* of the operands that matter */
    ph_targets targets;         /* of all the tuples */
    ph_reason reason;           /* if it is partial or unresolved */
    ph_via via;                 /* empty unless the instruction calls a wrapper */
    const char *spent_budget;   /* one that merged paths, or left the answer to a lower level; or NULL */
    bool is_reference;          /* the instruction only names the method, as `Class::forName` does */
    /* Besides its values, an operand is null if a data race or a finalizer shows an object half made. */
    bool may_be_half_made;

    /* Only under values.explain. */
    PH_VECTOR(ph_derivation) derivations;
    bool is_beyond_strict; /* it is resolved, but not by the rules of Native Image */
} ph_reflective_call;

/* The calls of one method, by ascending bci. They live until the method is done. */
typedef PH_VECTOR(ph_reflective_call) ph_reflective_calls;

/* A level is a pass whose facts are ph_reflective_calls, and which writes their records if it is run. */
typedef struct ph_reflection_level {
    const char *name;
    const ph_pass *pass;
} ph_reflection_level;

/* For a pass's `wants_class` and `wants_method`: these are true of all code with a reflective call, and of
 * little else. They do not use the context, which may be NULL. */
bool ph_class_may_reflect(ph_context *cx, ph_class_file *file);
bool ph_method_may_reflect(ph_context *cx, ph_class_file *file, const ph_method *method);

/* False if no method that the run selects can have a record, at any level. */
bool ph_selection_may_reach_reflection(ph_context *cx);

/* The calls of the current method, by the strict rules. */
ph_reflective_calls *ph_resolve_strictly(ph_context *cx);

/* The same by the value analysis. Both answers are proofs, so a call keeps the better of its own and the one
 * that it has in `lower`. */
ph_reflective_calls *ph_resolve_by_values(ph_context *cx, const ph_query *settings,
                                          const ph_reflective_calls *lower);

/* A call of the current method: on one line without its targets, or as the members of an object. */
void ph_put_call(ph_text *text, ph_context *cx, const ph_reflective_call *call);
void ph_json_call(ph_json *json, ph_context *cx, const ph_reflective_call *call);

/* Appends a record for each call of the current method to the pass's output, in its format. */
void ph_write_reflective_calls(ph_context *cx, const ph_reflective_calls *calls);

/* Counts what a level finds, and ends by writing a table by call and the ranked reasons. The run's `user`
 * must point to the ph_reflection_level. */
extern const ph_pass ph_reflection_summary_pass;

PH_END_API
#endif
