/* The passes that come with phial. */
#ifndef PHIAL_BUILT_IN_H
#define PHIAL_BUILT_IN_H

#include <phial/pass.h>

PH_BEGIN_API

/* The built-in passes by name, ending with NULL. */
const ph_pass *const *ph_built_in_passes(void);

PH_END_API
#endif
