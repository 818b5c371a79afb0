/* A program: the classes of the inputs, their libraries and the JDK, loaded lazily by level.
 *
 * Every function here but opening and closing is thread-safe, and no answer depends on what happens to be
 * loaded.
 */
#ifndef PHIAL_PROGRAM_H
#define PHIAL_PROGRAM_H

#include <phial/class.h>
#include <phial/class_path.h>

PH_BEGIN_API

typedef struct ph_program ph_program;

/* Returns NULL if there is nothing to read; the diagnostics say why. The caller closes the result, which ends
 * the life of its types and classes. */
ph_program *ph_program_open(const ph_sources *sources);
void ph_program_close(ph_program *program);

/* A program over the same class path that has loaded nothing yet, and shares no name, type or class with
 * `program`. A client that takes a new one now and then need not hold what it has seen. Close it before
 * `program`, which then knows of the gaps that it met. */
ph_program *ph_program_fork(ph_program *program);

ph_universe *ph_program_universe(const ph_program *program);
ph_class_path *ph_program_class_path(const ph_program *program);
const ph_allocator *ph_program_allocator(const ph_program *program);
const ph_diagnostics *ph_program_diagnostics(const ph_program *program);

/* The bytes that its names, types and classes take. Call it when no other thread is loading. */
size_t ph_program_size(const ph_program *program);

/* The third level, bodies, is kept by a workspace and not by the program: see phial/workspace.h. */
typedef enum ph_level {
    PH_HIERARCHY = 1, /* flags and supertypes, which are loaded to this level too */
    PH_SIGNATURES,    /* fields and methods */
} ph_level;

/* The class of a class type, at `level` or above. Never NULL: a missing class is a phantom. */
const ph_class *ph_load(ph_program *program, const ph_type *type, ph_level level);

/* The type of a class that the class path lists; NULL if its name is no valid name for a class. */
const ph_type *ph_type_of_input(const ph_program *program, const ph_input_class *input);

/* What the code of a loader gets if it asks at run time for a name in the form of ph_type_named: its own
 * class or the class path's, or else that of the first loader that has one. NULL if the name is malformed. */
const ph_type *ph_type_asked_for(ph_program *program, const ph_loader *loader, ph_string name);

/* The types of that name whose classes exist: the class path's, and then each loader's own. The arena owns
 * the list. */
ph_type_list ph_namesakes(ph_program *program, ph_string name, ph_arena *arena);

/* The class with a name as users write it, java.util.Map$Entry, at the signatures level; NULL if there is
 * none. Of several, it is the first that ph_find_classes gives. */
const ph_class *ph_find_class(ph_program *program, const char *name);

typedef struct ph_classes {
    const ph_class *const *items;
    uint32_t count;
} ph_classes;

/* All the classes of that name, in the order of ph_namesakes. The arena owns the list. */
ph_classes ph_find_classes(ph_program *program, const char *name, ph_arena *arena);

/* The member that a class itself declares, or NULL. The class is raised to the signatures level. A NULL
 * descriptor or type matches the first of that name. */
const ph_method *ph_declared_method(ph_program *program, const ph_class *class_, const char *name,
                                    const char *descriptor);
const ph_field *ph_declared_field(ph_program *program, const ph_class *class_, const char *name,
                                  const ph_type *type);

/* Whether the class is among the inputs. */
bool ph_is_input(const ph_class *class_);

/* The same, but not if it is of a library or the launcher that a war or a Spring Boot application bundles. */
bool ph_is_own_code(const ph_class *class_);

/* Whether it is part of a JDK, be that the one in use or an input. Only a JDK can define a class in java.*,
 * wherever its file comes from. */
bool ph_is_in_jdk(const ph_class *class_);

/* Emits one short warning for each kind of trouble that loading has met so far: classes that were needed and
 * are missing or unreadable, and class files newer than phial knows. Call it when no other thread is loading.
 */
void ph_warn_of_gaps(ph_program *program);

/* Takes back that a missing class was needed so far, for a client which knows that the user cannot supply it.
 */
void ph_excuse_missing(const ph_class *class_);

/* As ph_load at the hierarchy level, for a class that nothing needs: if it is missing, the result is NULL and
 * there will be no warning. */
const ph_class *ph_load_if_present(ph_program *program, const ph_type *type);

PH_END_API
#endif
