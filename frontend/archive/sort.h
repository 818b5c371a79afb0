/* Sorting classes by name. */
#ifndef PHIAL_FRONTEND_ARCHIVE_SORT_H
#define PHIAL_FRONTEND_ARCHIVE_SORT_H

#include <phial/class_path.h>

/* By the bytes of the names. Equal names keep their order. */
void ph_sort_classes(ph_input_class *classes, uint32_t count, ph_arena *scratch);

#endif
