/* Which classes reflection may get at without a lookup that names them. */
#ifndef PHIAL_ANALYSES_REFLECTION_TYPE_ESCAPE_H
#define PHIAL_ANALYSES_REFLECTION_TYPE_ESCAPE_H

#include "values/program/world.h"

/* The world's classes, by index, whose objects or Class may reach code that does not know their type. None is
 * the JDK's. The context's arena owns the set. */
ph_bitset ph_find_escaping_classes(ph_context *cx, const ph_world *world);

#endif
