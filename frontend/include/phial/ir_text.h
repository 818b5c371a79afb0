/* The complete text form of the IR, which can be read back. docs/ir-text.md has its grammar.
 *
 * A file of this form is an input like a jar. Each mistake in it is told with its line and column.
 */
#ifndef PHIAL_IR_TEXT_H
#define PHIAL_IR_TEXT_H

#include <phial/class_file.h>
#include <phial/print.h>
#include <phial/program.h>
#include <phial/vector.h>

PH_BEGIN_API

/* Appends the `class` line, the fields, and the methods that have no code. */
void ph_put_class_declaration(ph_text *text, ph_class_file *file);

/* Appends a method. Of the options, which may be NULL, the type and the notes become comments. Returns false
 * if dynamic constants that share their arguments would make a line of more than 16 MiB. */
bool ph_put_complete_ir(ph_text *text, const ph_ir *ir, const ph_print_options *options, ph_arena *arena);

/* These append a type, and `Demo.size()I` or `Demo.size: int`, for a client that writes such text. A member
 * has either a signature or a type, and its owner may be NULL. */
void ph_put_complete_type(ph_text *text, const ph_type *type);
void ph_put_complete_member(ph_text *text, const ph_type *owner, ph_atom name, const ph_signature *signature,
                            const ph_type *type);

typedef struct ph_parsed_members {
    PH_VECTOR(const ph_field *) fields;
    PH_VECTOR(const ph_ir *) methods;
} ph_parsed_members;

/* Reads `field` lines and methods with code as new members of a class, which stays as it is, and appends them
 * to `members`. The arena owns them, and each IR is verified. Returns false, and says why, at a mistake. */
bool ph_parse_members(ph_program *program, const ph_class *class_, ph_string text, ph_arena *arena,
                      ph_parsed_members *members, ph_error *error);

/* Whether a class comes from such a file. Its class file has no stack map frames, and is only for analysis.
 */
bool ph_entry_is_ir_text(const ph_entry *entry);

PH_END_API
#endif
