/* The application is every class outside the JDK, whether it is an input or a library. Each of these lists
 * is made when it is first asked for, since making it reads the whole class path. */
#ifndef PHIAL_ANALYSES_POINTS_TO_APPLICATION_H
#define PHIAL_ANALYSES_POINTS_TO_APPLICATION_H

#include "engine.h"
#include <phial/attributes.h>
#include <phial/named_classes.h>

/* A class with annotations to which a framework may attend. */
typedef struct annotated {
    const ph_class *class_;
    PH_VECTOR(const ph_type *) annotations; /* its own, and then those of its members */
    uint32_t own_count;
} annotated;

typedef PH_VECTOR(annotated) annotated_list;

typedef struct class_group {
    class_list classes;
    const ph_subtypes *subtypes; /* once any are asked for */
    class_list unsure;           /* the inputs with a missing supertype */
    ph_map makers;               /* a site for each type and manner */
    annotated_list annotated;
    bool has_annotated;
} class_group;

struct application {
    bool has_files, has_classes, has_inputs, has_resources;
    ph_input_classes files;
    class_group all, inputs;
    ph_map libraries; /* a group for each archive or folder */
    ph_named_classes in_resources;
};

/* Sorted by name. It loads no class. */
ph_input_classes ph_cg_application_files(engine *e);
ph_named_classes ph_cg_named_in_resources(engine *e);

/* These give a group that is complete. */
class_group *ph_cg_whole_application(engine *e);
class_group *ph_cg_inputs(engine *e);
class_group *ph_cg_group_of(engine *e, const ph_class *class_);

/* With the class of the type itself, and without the group's `unsure`, which is then filled. */
ph_classes ph_cg_classes_below(engine *e, class_group *group, const ph_type *type);
annotated_list ph_cg_annotated_in(engine *e, class_group *group);
#endif
