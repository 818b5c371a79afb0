/* A class at the bodies level: its constant pool, read entry by entry on demand, and its code.
 *
 * A class file comes from a workspace (ph_open_class), which owns it and all that it returns. It belongs to
 * that workspace's thread. The functions that take a pool index return NULL or false if the entry is
 * malformed or of another sort.
 */
#ifndef PHIAL_CLASS_FILE_H
#define PHIAL_CLASS_FILE_H

#include <phial/bytecode.h>
#include <phial/diagnostics.h>

PH_BEGIN_API

typedef struct ph_class_file ph_class_file;

/* One more than the greatest pool index. */
uint32_t ph_pool_size(const ph_class_file *file);

/* The text of a Utf8 entry; `chars` is NULL for any other. */
ph_string ph_pool_text(const ph_class_file *file, uint32_t index);

/* The text of a String entry, likewise. */
ph_string ph_pool_string(const ph_class_file *file, uint32_t index);

const ph_type *ph_pool_type(ph_class_file *file, uint32_t index);
const ph_field_ref *ph_pool_field(ph_class_file *file, uint32_t index);
const ph_method_ref *ph_pool_method(ph_class_file *file, uint32_t index);
const ph_dynamic *ph_pool_call_site(ph_class_file *file, uint32_t index);
bool ph_pool_constant(ph_class_file *file, uint32_t index, ph_constant *constant);

/* If the entry is a reference to a method, gives the names of its class and itself. It interns nothing, so it
 * is the fast way to sift a whole pool. */
bool ph_pool_method_names(const ph_class_file *file, uint32_t index, ph_string *owner, ph_string *name);

/* The descriptor of an entry for which that is true. */
ph_string ph_pool_method_descriptor(const ph_class_file *file, uint32_t index);

/* The name in a reference to a field, likewise; `chars` is NULL for any other entry. */
ph_string ph_pool_field_name(const ph_class_file *file, uint32_t index);

/* The type of the array that an instruction of PH_FORM_NEWARRAY makes, or NULL. */
const ph_type *ph_new_array_type(ph_class_file *file, ph_bytecode bytecode);

/* Reads the Code attribute of one of this class's methods. It checks the tables but not the instructions. */
bool ph_read_code(ph_class_file *file, const ph_method *method, ph_code *code, ph_error *error);

/* Whether the class's source map (JSR 45) says that the instruction is a copy of an inline function's. Its
 * line is then that of the call. */
bool ph_is_inlined(ph_class_file *file, const ph_method *method, uint32_t bci);

/* Appends an instruction of code from which an IR could be built: `invokestatic a.B.c()V`, `ifeq 12`. */
void ph_put_bytecode(ph_text *text, ph_class_file *file, const ph_code *code, uint32_t bci);

/* The contents of the first attribute with this name; `data` is NULL if there is none. */
ph_bytes ph_class_attribute(const ph_class_file *file, const char *name);
ph_bytes ph_code_attribute(const ph_class_file *file, const ph_code *code, const char *name);

PH_END_API
#endif
