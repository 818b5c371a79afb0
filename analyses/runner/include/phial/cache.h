/* The one cache of IR, and of all else that is derived from the code of a method or a class.
 *
 * A fact is computed when a thread first asks for it. Others that want the same one wait for it, and those
 * that want different ones do not. Once the cache is past its budget, it starts afresh, and the old facts are
 * freed when their last reader has left. A fact depends on its subject alone, so no answer shows whether it
 * was there.
 */
#ifndef PHIAL_CACHE_H
#define PHIAL_CACHE_H

#include <phial/uses.h>
#include <phial/workspace.h>

PH_BEGIN_API

typedef struct ph_cache ph_cache;

/* The caller frees the result, after closing its readers and before closing the program. Thread-safe. */
ph_cache *ph_cache_new(ph_program *program);
void ph_cache_free(ph_cache *cache);

/* In bytes, for IR, class files and facts together. */
enum { PH_DEFAULT_CACHE_BUDGET = 112 << 20 };
void ph_set_cache_budget(ph_cache *cache, size_t budget);

/* One thread's access to a cache. All that it gives, or holds in the workspace and the arena, lives until the
 * reader is closed or renewed. */
typedef struct ph_reader {
    ph_program *program;
    ph_workspace *workspace;
    ph_arena arena;   /* for facts */
    ph_arena scratch; /* whoever uses it rewinds it */
} ph_reader;

ph_reader *ph_open_reader(ph_cache *cache);
void ph_close_reader(ph_reader *reader);

/* Call this wherever nothing that was read is in use. Returns false, and changes nothing, unless the cache
 * has started afresh. */
bool ph_renew_reader(ph_reader **reader);

/* What `derive` gives for the subject, which the program or the cache must own. It may ask for other facts,
 * but none of them may need this one. */
typedef const void *ph_derive_fact(ph_reader *reader, const void *subject);
const void *ph_cached(ph_reader *reader, ph_derive_fact *derive, const void *subject);

/* The IR of a method; or NULL, and why. `pis` must outlive the cache. It may be NULL, and so may `error`. */
const ph_ir *ph_cached_ir_with(ph_reader *reader, const ph_method *method, const ph_pi_options *pis,
                               ph_error *error);

static inline const ph_ir *ph_cached_ir(ph_reader *reader, const ph_method *method)
{
    return ph_cached_ir_with(reader, method, NULL, NULL);
}

/* For an IR that the cache gave. */
const ph_uses *ph_cached_uses(ph_reader *reader, const ph_ir *ir);

PH_END_API
#endif
