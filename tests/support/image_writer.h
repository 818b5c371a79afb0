/* Writes small modules images in memory, in forms that the installed jlink cannot. */
#ifndef PHIAL_TESTS_SUPPORT_IMAGE_WRITER_H
#define PHIAL_TESTS_SUPPORT_IMAGE_WRITER_H

#include <phial/arena.h>

typedef struct image_class {
    const char *module, *package, *name; /* "java.base", "java/lang", "Object" */
    ph_bytes content;
} image_class;

typedef struct image_form {
    bool is_big_endian;
    uint16_t minor_version;  /* from 1 on, each location gets an attribute of an unknown kind */
    const char *compression; /* the name of a plug-in, whose output is a zlib stream whatever it is called */
} image_form;

/* The arena owns the result. No two classes may share a package. */
ph_bytes write_image(ph_arena *arena, image_form form, const image_class *classes, size_t count);

#endif
