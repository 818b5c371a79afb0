/* The JSON document. It is kept as it was parsed, so that merging loses nothing, whether or not phial
 * understands it. */
#ifndef PHIAL_ANALYSES_METADATA_DOCUMENT_H
#define PHIAL_ANALYSES_METADATA_DOCUMENT_H

#include <jansson.h>
#include <phial/metadata.h>
#include <pthread.h>

/* One thing to register. The metadata owns `subject` and `member`, and the strings must live as long. */
typedef struct ph_wanted_entry {
    const char *section, *key; /* "reflection" and "type", or "resources" and "glob" or "bundle" */
    json_t *subject;
    const char *list; /* "methods" or "fields", which is to hold `member`; or a flag to set; or NULL */
    json_t *member;
    bool is_public;
    const char *reached_type; /* its condition */
} ph_wanted_entry;

struct ph_metadata {
    pthread_mutex_t lock;
    json_t *root;
    json_t *index; /* the first entry for each subject and condition */
    size_t calls[PH_CALL_STATUS_COUNT];
    ph_arena arena;                    /* holds itself */
    PH_VECTOR(ph_wanted_entry) wanted; /* covered or not; they join the document only when that is written */
};

#endif
