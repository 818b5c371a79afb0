/* Inferring entries for the calls that are not resolved. It is a fixed point of three steps:
 *
 * 1. The flow graph says which uses reach each constant and each allocation (sources.c).
 * 2. A class that has uses gets the members for them. Its fields, signatures and annotations lead to more
 *    classes (classes.c, annotations.c), and what the program stores in those fields gets the same uses.
 * 3. A resource that is looked up names more classes and resources (resources.c).
 */
#ifndef PHIAL_ANALYSES_METADATA_INFERENCE_H
#define PHIAL_ANALYSES_METADATA_INFERENCE_H

#include "flow.h"
#include <phial/attributes.h>
#include <phial/named_classes.h>
#include <phial/resources.h>

/* How strong the evidence is that a class has its uses. A library's class gets more members with each. */
typedef enum evidence {
    IN_LIBRARY, /* a library's own constant flows to reflection by way of fields: its constructors and
                   annotated members */
    CONFIGURED, /* the application names it, or it is the type of a bound member: also its public accessors */
    PASSED,     /* it is the argument of a call that reflects on it: also its fields */
    EVIDENCE_COUNT
} evidence;

/* That a class has some uses, and why. */
typedef struct claim {
    const ph_type *type;
    uint32_t uses;
    evidence evidence;
    const char *reason; /* the metadata owns it */
    const flow_sink *sink;
} claim;

typedef struct inference {
    ph_context *cx;
    ph_program *program;
    ph_arena *arena;
    const ph_call_graph *calls; /* NULL if there is neither a library nor an unresolved call */
    flow_graph flow;
    registrar registrar;
    bool has_points_to;

    PH_VECTOR(claim) claims;
    uint32_t next_claim, next_name;
    ph_map granted; /* the uses of each type, by evidence */
    ph_map
        visited; /* the set of classes whose members were granted, with the claim; and of wanted resources */
    ph_map annotations;      /* the set of their types that are registered */
    ph_map literals;         /* the set of types whose Class is a constant in reachable code */
    ph_dictionary strings;   /* the set of those that are constants there */
    uint32_t uses_when_read; /* of an object that is deserialized */
    uint32_t uses_by_name;   /* of a class that an unresolved call finds */
    ph_dictionary patterns;  /* the first source for each text and uses */
    ph_type_vector stems;    /* the classes whose names are parts of other names */
    const ph_subtypes *input_subtypes;
    ph_classes inputs;
    ph_input_classes files; /* of the inputs and libraries */

    ph_resources resources;
    ph_dictionary by_name, by_ending, folders; /* lists of resources; the last two only of the inputs */
    ph_dictionary configured_words;            /* of the application's resources that are read */
    ph_map read;                               /* the set of resources that are registered */
    const ph_class_names *class_names;
} inference;

/* ---- inference.c ---- */

/* A text that the metadata owns. */
#define REASON(in, ...) ph_format(&(in)->registrar.metadata->arena, __VA_ARGS__)

/* A registrar for entries with this reason, and no condition. */
const registrar *ph_because(inference *in, const char *reason);

/* NULL if the class is missing, or the type is no class. */
const ph_class *ph_inferred_class(inference *in, const ph_type *type);
ph_class_file *ph_file_of(inference *in, const ph_class *class_);

/* ---- sources.c ---- */

void ph_claim_sources(inference *in);
void ph_claim_configured_sources(inference *in);
void ph_claim_casts(inference *in);

/* ---- left.c ---- */

void ph_list_left_calls(inference *in);

/* ---- classes.c ---- */

void ph_claim(inference *in, claim c);
void ph_grant_claim(inference *in, claim c);

/* How many of the class's public setters the application's configuration names. */
uint32_t ph_count_configured_setters(inference *in, const ph_class *class_);
void ph_claim_handled_methods(inference *in, const ph_type *interface, const char *reason);

/* ---- annotations.c ---- */

/* Registers the annotations of a class or its member, and claims what they name. Returns whether one of them
 * is for a framework. */
bool ph_follow_annotations(inference *in, const claim *c, const ph_class *owner, ph_annotations annotations);
void ph_grant_annotation_elements(inference *in, const claim *c, const ph_class *class_);
bool ph_has_annotated_member(inference *in, const ph_class *class_);
void ph_claim_scanned_classes(inference *in);

/* ---- resources.c ---- */

void ph_index_resources(inference *in);

/* These register the resources that a string or a pattern in a class may name, and return whether there is
 * any. */
bool ph_match_resources(inference *in, const ph_class *near, ph_string text, bool is_in_annotation);
bool ph_match_resource_pattern(inference *in, const flow_source *pattern, bool is_whole, const char *reason);

bool ph_has_bundle(inference *in, ph_string name);

/* Reads the resources, and claims the classes of the bundles, that were registered since the last time. */
void ph_follow_resources(inference *in);

/* Gives each new glob the module that has its resources. */
void ph_assign_modules(inference *in, uint32_t first_wanted);

#endif
