/* A few named numbers, as a table or as one record. */
#ifndef PHIAL_TOOLS_COUNTS_H
#define PHIAL_TOOLS_COUNTS_H

#include <phial/pass.h>

typedef struct count_row {
    const char *name;
    size_t number;
} count_row;

void put_counts(ph_context *cx, const count_row *rows, size_t count);

#endif
