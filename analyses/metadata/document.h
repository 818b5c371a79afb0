/* The JSON document. It is kept as it was parsed, so that merging loses nothing, whether or not phial
 * understands it. */
#ifndef PHIAL_ANALYSES_METADATA_DOCUMENT_H
#define PHIAL_ANALYSES_METADATA_DOCUMENT_H

#include <jansson.h>
#include <phial/metadata.h>
#include <pthread.h>

/* One thing to register. `subject` and `member` are taken over, and the strings must be static. */
typedef struct ph_wanted_entry {
    const char *section, *key; /* "reflection" and "type", or "resources" and "glob" or "bundle" */
    json_t *subject;
    const char *list; /* "methods" or "fields", which is to hold `member`; or a flag to set; or NULL */
    json_t *member;
    bool is_public;
} ph_wanted_entry;

typedef struct ph_past_entry {
    const char *reached_type;
    ph_wanted_entry wanted;
} ph_past_entry;

struct ph_metadata {
    pthread_mutex_t lock;
    json_t *root;
    json_t *index; /* the first entry for each subject and condition */
    size_t calls[PH_CALL_STATUS_COUNT];
    ph_arena arena;
    PH_VECTOR(ph_past_entry) history; /* all that was asked for, covered or not */
};

/* Adds what the entries with this condition, or with none, do not cover yet. The caller holds the lock. */
void ph_register(ph_metadata *metadata, const char *reached_type, ph_wanted_entry wanted);

#endif
