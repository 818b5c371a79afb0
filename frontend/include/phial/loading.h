/* Whether the JVM can load and link a class that is on the class path (JVMS 5.3 and 5.4.1).
 *
 * Options of the JVM, and classes that are missing here, can change that. So these say what may go wrong, and
 * a client must allow for both outcomes. All are thread-safe, and leave `scratch` as they found it.
 */
#ifndef PHIAL_LOADING_H
#define PHIAL_LOADING_H

#include <phial/workspace.h>

PH_BEGIN_API

/* The internal name of what a JVM with default options may throw when it is asked for the class by name, or
 * NULL. The causes are a supertype that is missing or cannot be extended, a version newer than the JDK's, a
 * module that is not resolved, and a package that belongs to the JDK. */
const char *ph_loading_error(ph_program *program, const ph_class *class_, ph_arena *scratch);

/* Whether loading the type succeeds however the JVM is started. Beyond the above, this rules out the JDK's
 * modules but java.base and that of `user`, since a program in a module resolves only those it requires. */
bool ph_always_loads(ph_program *program, const ph_class *user, const ph_type *type, ph_arena *scratch);

/* Whether the type is in a package that the JDK does not export to the class. */
bool ph_is_concealed_from(ph_program *program, const ph_class *user, const ph_type *type);

/* Whether all the classes that the verifier may ask for, when it links this one, always load. */
bool ph_always_links(ph_program *program, ph_class_file *file, ph_arena *scratch);

typedef enum ph_member_sort { PH_FIELDS, PH_METHODS, PH_CONSTRUCTORS, PH_MEMBER_SORT_COUNT } ph_member_sort;

/* For reflection, the JVM describes all the members of a sort at once, or all the public ones, and loads
 * every class in their signatures. This says whether those load. The class must be at the signatures level.
 */
bool ph_can_describe(ph_workspace *workspace, ph_program *program, const ph_class *class_,
                     ph_member_sort sort, bool only_public, ph_arena *scratch);

PH_END_API
#endif
