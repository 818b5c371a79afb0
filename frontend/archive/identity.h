/* Finding input classes by the name inside them, wherever their files lie. */
#ifndef PHIAL_FRONTEND_ARCHIVE_IDENTITY_H
#define PHIAL_FRONTEND_ARCHIVE_IDENTITY_H

#include "container.h"

typedef struct ph_match {
    const ph_member *member; /* NULL if there is none */
    ph_placement placement;
} ph_match;

/* Prepares ph_match_input, once it is known which inputs are set apart. */
void ph_index_inputs(ph_class_path *path);

/* The best member for a name, leaving out renamed ones. The answer is the same before and after the scan. */
ph_match ph_match_input(ph_class_path *path, ph_string name);

/* Gives every input member its identity and fills `identified`. Only the first call does anything. */
void ph_scan_inputs(ph_class_path *path);

#endif
