/* The text form of the IR, whole or in pieces. All of it is valid UTF-8 without control characters, but for
 * the line ends of ph_put_ir. */
#ifndef PHIAL_PRINT_H
#define PHIAL_PRINT_H

#include <phial/bitset.h>
#include <phial/ir.h>

PH_BEGIN_API

/* Appends what is known of a value, on one line, or nothing. */
typedef struct ph_annotator {
    void (*put)(ph_text *text, const void *facts, ph_value v);
    const void *facts;
} ph_annotator;

/* Zeroed options print everything and annotate nothing. */
typedef struct ph_print_options {
    ph_bitset blocks, edges;   /* if they have words, the only ones to show; phis lose the other operands */
    ph_annotator type;         /* shown as `v7: TYPE` */
    const ph_annotator *notes; /* shown in the comment */
    size_t note_count;
} ph_print_options;

typedef struct ph_printer ph_printer;

/* The arena owns the result, which copies `options` but borrows what they point to. `options` may be NULL. */
const ph_printer *ph_printer_new(const ph_ir *ir, const ph_print_options *options, ph_arena *arena);

/* Appends the whole method. */
void ph_put_ir(ph_text *text, const ph_printer *printer);

/* The same with no options, as a string that the arena owns. */
const char *ph_ir_text(const ph_ir *ir, ph_arena *arena);

/* Appends `method static Demo.len(Ljava/lang/String;)I`. */
void ph_put_heading(ph_text *text, const ph_method *method);

/* Appends a value as an operand: v7, or the constant itself. */
void ph_put_value(ph_text *text, const ph_ir *ir, ph_value v);

/* Appends `v7 = iadd v1, 1` for any value, parameters and constants too. Branches lack their targets. */
void ph_put_definition(ph_text *text, const ph_printer *printer, ph_value v);

/* Appends `line 4, n`: the value's line, if `with_line`, its variables and its notes. It may append nothing.
 */
void ph_put_comment(ph_text *text, const ph_printer *printer, ph_value v, bool with_line);

/* Appends `true`, `false`, `case 3`, `default`, `catch java.io.IOException`, `catch any`, `throw` for the
 * exceptional edge to the exit, or nothing for a fall. */
void ph_put_edge_label(ph_text *text, const ph_ir *ir, ph_edge e);

/* Appends b3, `entry` or `exit`. */
void ph_put_block(ph_text *text, const ph_ir *ir, ph_block b);

PH_END_API
#endif
