/* The short result of a pass whose facts are too many to print. */
#ifndef PHIAL_COUNTS_H
#define PHIAL_COUNTS_H

#include <phial/pass.h>

PH_BEGIN_API

typedef struct ph_count {
    const char *name;
    size_t number;
} ph_count;

/* Writes a line, `a.B.m()V: accesses 3, proved 2`, or a record with these keys after "pass" and "method". The
 * counts end with a zeroed one. They are no finding. */
void ph_report_counts(ph_context *cx, const ph_pass *pass, const ph_count *counts);

PH_END_API
#endif
