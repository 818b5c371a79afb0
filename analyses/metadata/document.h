/* The JSON document. It is kept as it was parsed, so that merging loses nothing, whether or not phial
 * understands it. */
#ifndef PHIAL_ANALYSES_METADATA_DOCUMENT_H
#define PHIAL_ANALYSES_METADATA_DOCUMENT_H

#include <jansson.h>
#include <phial/metadata.h>
#include <pthread.h>

/* One thing to register. The metadata owns `subject` and `member`, and the strings must live as long. */
typedef struct ph_wanted_entry {
    const char *section, *key; /* "reflection" and "type", "resources" and "glob", and so on */
    json_t *subject;
    const char *list; /* "methods" or "fields", which is to hold `member`; or a flag to set; or NULL */
    json_t *member;
    bool is_public;
    const char *module;       /* of a resource, or NULL */
    const char *reached_type; /* its condition, or NULL */
    const char *reason;
    const char *program; /* that needs it; NULL until inference is done */
    uint32_t rank;       /* of several reasons for one entry, the lowest is written */
} ph_wanted_entry;

/* What some entries register. */
typedef struct ph_coverage {
    ph_arena *arena;
    ph_dictionary facts;
    PH_VECTOR(ph_wanted_entry) globs; /* those with wildcards; the text of each is its `list` */
} ph_coverage;

/* A name that a lookup is given. */
typedef struct ph_looked_up {
    ph_string name;
    bool is_bundle;
    const char *reached_type, *reason;
} ph_looked_up;

typedef struct ph_open_call {
    const ph_method *method;
    uint32_t line;
    const ph_reflective_api *api;
} ph_open_call;

typedef struct ph_left_call {
    const char *file;
    uint32_t line;
    const char *advice;
} ph_left_call;

struct ph_metadata {
    pthread_mutex_t lock;
    json_t *root;
    size_t calls[PH_CALL_STATUS_COUNT];
    ph_arena arena;                    /* holds itself */
    PH_VECTOR(ph_wanted_entry) wanted; /* covered or not; they join the document only when that is written */
    uint32_t inferred_count;           /* the first of them have their program */
    PH_VECTOR(ph_left_call) left;
    ph_coverage shipped;    /* by the libraries */
    ph_dictionary programs; /* the names by which the programs of this run may have marked entries */
    bool keeps_entries;
    unsigned release; /* of GraalVM, or 0 for any */

    /* For inference, which empties them. */
    ph_map sites; /* a ph_call_record by method and bci */
    PH_VECTOR(ph_looked_up) looked_up;
    PH_VECTOR(ph_open_call) open_calls; /* in the inputs */
};

/* The top-level lists that phial writes, and then NULL. */
extern const char *const ph_metadata_sections[];

/* Whether the release has lists of their own for bundles and serialization. */
static inline bool ph_writes_old_lists(const ph_metadata *metadata)
{
    enum { FIRST_WITH_ONE_LIST = 25 };
    return metadata->release && metadata->release < FIRST_WITH_ONE_LIST;
}

/* Whether it is unedited, so that a later run may drop it. */
bool ph_is_written_by_phial(ph_arena *arena, json_t *entry);

/* ---- coverage.c ---- */

/* Takes an entry of that section, in this format or an older one. */
void ph_cover_entry(ph_coverage *coverage, const char *section, const json_t *entry, bool heeds_condition);
void ph_cover_wanted(ph_coverage *coverage, const ph_wanted_entry *wanted);
bool ph_is_covered(const ph_coverage *coverage, const ph_wanted_entry *wanted);

/* Puts those without a condition first, in an order that does not depend on that of the threads. */
void ph_sort_wanted(ph_metadata *metadata);

#endif
