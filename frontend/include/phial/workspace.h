/* Turning methods into IR.
 *
 * A workspace is one thread's memory for that. It owns the class files that it opens and the IR that it
 * builds, until it is cleared. Any thread may read such an IR. The program must outlive the workspace.
 */
#ifndef PHIAL_WORKSPACE_H
#define PHIAL_WORKSPACE_H

#include <phial/class_file.h>
#include <phial/pi.h>
#include <phial/program.h>

PH_BEGIN_API

typedef struct ph_workspace ph_workspace;

/* The caller frees the result. */
ph_workspace *ph_workspace_new(ph_program *program);
void ph_workspace_free(ph_workspace *workspace);

/* Ends the life of all class files and IR in the workspace, and keeps the memory for reuse. */
void ph_workspace_clear(ph_workspace *workspace);

/* Ends the life of the class files alone. IR stays, with the references and constants that it names. */
void ph_close_classes(ph_workspace *workspace);

/* The bytes that its class files and IR take. */
size_t ph_workspace_size(const ph_workspace *workspace);

/* Raises the class of a class type to the bodies level, reading its class file once for all three levels.
 * Returns NULL, and says why, if it is missing or malformed. */
ph_class_file *ph_open_class(ph_workspace *workspace, const ph_type *type, ph_error *error);

/* The same for one of ph_class_path_inputs, which needs no look-up. */
ph_class_file *ph_open_input_class(ph_workspace *workspace, const ph_input_class *input, ph_error *error);

/* The class that a class file defines, at the signatures level. */
const ph_class *ph_class_of(const ph_class_file *file);

/* Builds the IR of a method. Returns NULL, and says why, if it has no code, if its code is malformed, or if
 * it is past the limit on work for one method. `pis` and `error` may be NULL. */
const ph_ir *ph_build_ir(ph_workspace *workspace, const ph_method *method, const ph_pi_options *pis,
                         ph_error *error);

/* The same for a rewriter that is to insert code anywhere. Within a `try`, each instruction ends its block
 * and has an edge to each handler around it, even if it cannot throw. The rewriter drops the edges that stay
 * unused. */
const ph_ir *ph_build_ir_with_all_handlers(ph_workspace *workspace, const ph_method *method,
                                           const ph_pi_options *pis, ph_error *error);

PH_END_API
#endif
