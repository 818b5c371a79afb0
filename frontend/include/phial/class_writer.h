/* Writing a class file again, with code that is made from IR.
 *
 * All but the replaced code stays as it is, byte for byte: the constant pool only grows, so attributes that
 * phial does not know remain valid. A writer belongs to the thread of its class file's workspace.
 */
#ifndef PHIAL_CLASS_WRITER_H
#define PHIAL_CLASS_WRITER_H

#include <phial/class_file.h>
#include <phial/program.h>

PH_BEGIN_API

typedef struct ph_class_writer ph_class_writer;

/* The writer lives in the arena, and borrows the class file. */
ph_class_writer *ph_class_writer_new(ph_program *program, ph_class_file *file, ph_arena *arena);

/* What ph_write_method did. */
typedef struct ph_written_code {
    uint32_t length, old_length; /* of the instructions, in bytes */
    ph_string dropped_attribute; /* the first attribute of the old code that could not be kept, if any */
} ph_written_code;

/* Gives `ir->method` the code of `ir`. A method that the class lacks is added. Returns false, and says why,
 * if no code can be made that the JVM's verifier accepts; the method then stays as it was. `scratch` must not
 * be the writer's arena. `written` may be NULL. */
bool ph_write_method(ph_class_writer *writer, const ph_ir *ir, ph_arena *scratch, ph_written_code *written,
                     ph_error *error);

/* Adds a field. Returns false, and says why, if the class has it already or has no room for it. */
bool ph_write_field(ph_class_writer *writer, const ph_field *field, ph_error *error);

/* Whether each method that had code has new code. */
bool ph_has_written_all(const ph_class_writer *writer);

/* The class file, which the writer's arena owns. */
ph_bytes ph_written_class(ph_class_writer *writer);

PH_END_API
#endif
