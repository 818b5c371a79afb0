/* Lists that the threads of a run share, each under a pair of addresses. A list is made outside the lock, so
 * no thread waits for another's work, and the first to be stored is the one that all get. */
#ifndef PHIAL_PROGRAM_MEMO_H
#define PHIAL_PROGRAM_MEMO_H

#include <phial/pass.h>

typedef struct ph_memo_list {
    void *items;
    uint32_t count;
} ph_memo_list;

/* NULL if none is stored. */
const ph_memo_list *ph_find_memo(ph_context *cx, const void *a, const void *b);

/* Stores a copy, which lives as long as the run. */
const ph_memo_list *ph_store_memo(ph_context *cx, const void *a, const void *b, ph_memo_list list,
                                  size_t item_size);

#endif
