/* GraalVM Native Image's reachability-metadata.json (schema 1.2.0), made from resolved reflective calls.
 *
 * Each entry holds on the condition that the class which makes the call is reached. The text is the same in
 * whatever order the calls were added, and adding to a file that was written before changes nothing that it
 * covers already.
 */
#ifndef PHIAL_METADATA_H
#define PHIAL_METADATA_H

#include <phial/reflection.h>

PH_BEGIN_API

typedef struct ph_metadata ph_metadata;

/* Metadata that begins with all that `existing` holds; that text may be empty. Returns NULL, and says where,
 * if it cannot be parsed. The caller frees the result. */
ph_metadata *ph_metadata_new(ph_string existing, ph_error *error);
void ph_metadata_free(ph_metadata *metadata);

/* Registers what the calls of the current method need, for all the operands that are known. Thread-safe. */
void ph_metadata_add(ph_metadata *metadata, ph_context *cx, const ph_reflective_calls *calls);

/* Makes it as if it had begun with `existing`, for a file that has changed since it was read. Returns false,
 * and changes nothing, if that cannot be parsed. */
bool ph_metadata_rebase(ph_metadata *metadata, ph_string existing, ph_error *error);

/* How many calls were added, by ph_call_status. The file cannot cover those that are partial or unresolved.
 */
size_t ph_metadata_call_count(const ph_metadata *metadata, ph_call_status status);

/* Appends the file's text, sorted. */
void ph_put_metadata(ph_text *text, ph_metadata *metadata);

PH_END_API
#endif
