/* `reflect --metadata`. */
#ifndef PHIAL_TOOLS_METADATA_H
#define PHIAL_TOOLS_METADATA_H

#include "command.h"

/* Runs `shown` as run_pass does, and merges what `level` resolves into the file at `path`, or in the folder
 * there. */
status run_with_metadata(const ph_pass *shown, ph_run_options options, const ph_pass *level,
                         const char *path);

#endif
