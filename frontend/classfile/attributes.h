/* What the parsers of attributes share. A "table" is a count of attributes and then the attributes. */
#ifndef PHIAL_FRONTEND_CLASSFILE_ATTRIBUTES_H
#define PHIAL_FRONTEND_CLASSFILE_ATTRIBUTES_H

#include "file.h"
#include <phial/attributes.h>
#include <phial/vector.h>

/* Annotations and generic types nest, and their parsers recurse. Compilers go a few levels deep. */
enum { PH_MAX_ATTRIBUTE_DEPTH = 64 };

/* The table of a member of the file's class. */
ph_bytes ph_field_attributes(ph_class_file *file, const ph_field *field);
ph_bytes ph_method_attributes(ph_class_file *file, const ph_method *method);

/* A cursor over the first attribute of that name in a table. Its `at` is NULL if there is none. */
static inline ph_cursor ph_open_attribute(const ph_class_file *file, ph_bytes table, const char *name)
{
    ph_cursor cursor = ph_cursor_over(table);
    return ph_cursor_over(ph_take_attributes(file, &cursor, name));
}

ph_annotations ph_annotations_in(ph_class_file *file, ph_bytes table);
const ph_generic_signature *ph_field_generics_in(ph_class_file *file, ph_bytes table);

#endif
