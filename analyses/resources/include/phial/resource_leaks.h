/* Streams, connections and locks that some feasible path leaves open, or uses after closing. See
 * docs/resources.md. */
#ifndef PHIAL_RESOURCE_LEAKS_H
#define PHIAL_RESOURCE_LEAKS_H

#include <phial/pass.h>

PH_BEGIN_API

extern const ph_pass ph_resources_pass;

PH_END_API
#endif
