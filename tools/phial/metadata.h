/* `reflect --metadata`. */
#ifndef PHIAL_TOOLS_METADATA_H
#define PHIAL_TOOLS_METADATA_H

#include "command.h"

typedef struct metadata_options {
    const char *path; /* of the file or its folder */
    bool only_checks;
    unsigned release; /* of GraalVM, or 0 */
} metadata_options;

/* Runs `shown` as run_pass does, and merges into the file what `level` resolves and what is inferred. A check
 * lists what the file lacks instead. */
status run_with_metadata(const ph_pass *shown, ph_run_options options, const ph_pass *level,
                         metadata_options wanted);

#endif
