/* GraalVM Native Image's reachability-metadata.json (schema 1.2.0). docs/metadata.md has the rules.
 *
 * Resolved calls give entries that hold on the condition that the calling class is reached. Inference adds
 * entries for the other calls. The text is the same in whatever order the calls were added. It keeps every
 * entry of an existing file, but for those that inference wrote for the same program and nobody has edited.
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

/* Completes the metadata of a program, from the `run_program` of a run that has added the calls in its
 * inputs. It adds the calls that libraries can reach, as the pass of a ph_reflection_level resolves them, and
 * infers entries for all that are not resolved. */
void ph_metadata_infer(ph_metadata *metadata, ph_context *cx, const ph_pass *level);

/* For a run that has seen only a part of its program: no entry is dropped. */
void ph_metadata_keep_entries(ph_metadata *metadata);

/* Writes bundles and serialization in the form of one release of GraalVM, such as 23. Without this, the file
 * fits the schema, and every release from 23 on accepts it. Call it before adding anything. */
void ph_metadata_set_release(ph_metadata *metadata, unsigned release);

/* A place in the inputs for which the user may have to add entries, or an entry that a file lacks. */
typedef struct ph_metadata_item {
    const char *subject; /* `a/B.java:12`; or `type a.B`, `method a.B.run(int)` and the like */
    const char *text;    /* what to do; or why the entry is needed */
} ph_metadata_item;

typedef PH_VECTOR(ph_metadata_item) ph_metadata_items;

/* What inference leaves to the user, and what the existing text does not cover. Both are sorted, and the
 * metadata owns them. Ask for the second before ph_put_metadata. */
ph_metadata_items ph_metadata_left(ph_metadata *metadata);
ph_metadata_items ph_metadata_lacking(ph_metadata *metadata);

/* Makes it as if it had begun with `existing`, for a file that has changed since it was read. Returns false,
 * and changes nothing, if that cannot be parsed. */
bool ph_metadata_rebase(ph_metadata *metadata, ph_string existing, ph_error *error);

/* How many calls were added, by ph_call_status. */
size_t ph_metadata_call_count(const ph_metadata *metadata, ph_call_status status);

/* Appends the file's text, sorted. */
void ph_put_metadata(ph_text *text, ph_metadata *metadata);

PH_END_API
#endif
