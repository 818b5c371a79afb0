/* The classes that resources name: plug-in lists, properties, XML and any other file of the class path that
 * is no class. A framework may load, make or fill any of them by reflection. */
#ifndef PHIAL_NAMED_CLASSES_H
#define PHIAL_NAMED_CLASSES_H

#include <phial/program.h>

PH_BEGIN_API

typedef struct ph_named_class {
    const ph_class *class_; /* at the hierarchy level */
    bool by_input;          /* one of the resources that name it is packed with the classes of an input */
} ph_named_class;

typedef struct ph_named_classes {
    const ph_named_class *items;
    uint32_t count;
} ph_named_classes;

/* The classes of the inputs and libraries that their resources name, sorted by name. It knows no format, and
 * finds a.b.C$D, a.b.C.D and a/b/C$D in text and in binary files, and a simple name in a text that names its
 * package or lies in it. It reads every resource, so keep the result, which the arena owns. */
ph_named_classes ph_classes_named_by_resources(ph_program *program, unsigned threads, ph_arena *arena);

typedef struct ph_class_names ph_class_names;

/* The same for one resource at a time, in the order of its text. The arena owns the index and each result. */
const ph_class_names *ph_index_class_names(ph_program *program, ph_arena *arena);
ph_classes ph_classes_named_in(const ph_class_names *names, ph_string path, ph_string text, ph_arena *arena);

/* Takes from the text all up to the end of its next word, and gives that word, or an empty one. A word is
 * made of the characters of identifiers, dots and slashes. */
ph_string ph_take_qualified_name(ph_string *text);

PH_END_API
#endif
