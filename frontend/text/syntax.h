/* What the printer and the reader of the complete text form share. The reader's parts are:
 *
 *     scanner.c       characters, words and names, and where they stand
 *     references.c    types, members and constants
 *     declarations.c  the lines that declare a class, a field or a method
 *     statements.c    the lines of a method's body, as they are written
 *     assembly.c      from those to a verified IR
 *     container.c     a file as classes on the class path
 *
 * All of them leave through the scanner's trap at a mistake.
 */
#ifndef PHIAL_FRONTEND_TEXT_SYNTAX_H
#define PHIAL_FRONTEND_TEXT_SYNTAX_H

#include <phial/ir_text.h>
#include <phial/map.h>

/* In a name or a descriptor, these and white space are written as \uXXXX. */
#define PH_PATH_DELIMITERS ",;:=[](){}\"\\#"
#define PH_NAME_DELIMITERS "." PH_PATH_DELIMITERS
#define PH_DESCRIPTOR_DELIMITERS ",]{}\"\\"

typedef enum ph_declared { PH_OF_CLASS = 1, PH_OF_FIELD = 2, PH_OF_METHOD = 4 } ph_declared;

typedef struct ph_modifier {
    const char *word;
    uint16_t flag;
    unsigned applies_to; /* ph_declared */
} ph_modifier;

/* Both end with a NULL. The second is by ph_handle_kind, from the first. */
extern const ph_modifier ph_modifiers[];
extern const char *const ph_handle_words[];

/* ---- Scanning ---- */

typedef struct ph_text_place {
    const char *at, *line_start;
    uint32_t line;
} ph_text_place;

typedef struct ph_scanner {
    ph_text_place here;
    const char *end;
    ph_universe *universe;
    ph_program *program; /* NULL while a class path is opened */
    ph_arena *arena;
    const ph_type *own; /* the class that a member without one belongs to */
    ph_trap *trap;
} ph_scanner;

PH_NORETURN void ph_mistake(const ph_scanner *s, ph_text_place place, const char *format, ...)
    PH_PRINTF(3, 4);
PH_NORETURN void ph_expected(ph_scanner *s, const char *what);

/* These skip the blanks before what they look at. */
ph_text_place ph_next_place(ph_scanner *s);
char ph_peek(ph_scanner *s); /* a line end at a comment, and at the end of the text */
bool ph_accept(ph_scanner *s, const char *punctuation);
bool ph_accept_word(ph_scanner *s, const char *word);
bool ph_is_at_word(ph_scanner *s, const char *word);
void ph_expect(ph_scanner *s, const char *punctuation);

/* Takes characters as they are written, up to a blank or a delimiter. It may take none. */
ph_string ph_parse_until(ph_scanner *s, const char *delimiters);
int64_t ph_parse_integer(ph_scanner *s, int64_t least, int64_t most, const char *what);
ph_string ph_parse_string(ph_scanner *s);

/* What some scanned characters stand for, in modified UTF-8. A dot becomes `dot`. */
ph_string ph_unescape(ph_scanner *s, ph_string written, char dot);

/* These go to the first word of the next line that has any. The first fails if the line has more. */
void ph_end_line(ph_scanner *s);
void ph_skip_line(ph_scanner *s);

static inline bool ph_has_more(const ph_scanner *s)
{
    return s->here.at < s->end;
}

/* ---- References ---- */

ph_atom ph_parse_name(ph_scanner *s, const char *what);
const ph_type *ph_parse_type(ph_scanner *s);
const ph_type *ph_parse_class(ph_scanner *s);
const ph_field_ref *ph_parse_field(ph_scanner *s);
const ph_method_ref *ph_parse_method(ph_scanner *s, bool is_interface);
const ph_dynamic *ph_parse_call_site(ph_scanner *s);

/* If what follows is no constant, its `op` is PH_NONE and nothing is taken. */
ph_constant ph_parse_constant(ph_scanner *s);

/* ---- Declarations. Each function begins after the first word of its line, and takes the rest. ---- */

typedef struct ph_class_declaration {
    const ph_type *type, *superclass, *nest_host;
    PH_VECTOR(const ph_type *) interfaces, nest_members;
    uint16_t flags, major_version, minor_version;
    ph_string source_file;
} ph_class_declaration;

bool ph_is_at_declaration(ph_scanner *s);
ph_class_declaration ph_default_declaration(const ph_scanner *s, const ph_type *type);
ph_class_declaration ph_parse_class_declaration(ph_scanner *s);

/* The members have no owner. */
ph_field ph_parse_field_declaration(ph_scanner *s, const ph_type **owner, ph_constant *value);
ph_method ph_parse_method_declaration(ph_scanner *s, const ph_type **owner);

/* ---- Bodies ---- */

/* A value or a block, by the name that the text gives it. */
typedef struct ph_written_name {
    ph_string text;
    ph_text_place place;
} ph_written_name;

typedef struct ph_written_operand {
    ph_written_name name; /* of a constant, only the place */
    ph_constant constant;
    ph_written_name source; /* the block, for a phi */
} ph_written_operand;

typedef struct ph_statement {
    ph_opcode op;
    ph_detail as;
    ph_text_place place;
    ph_written_name name, cause, target; /* each may be empty; `target` is that of its edge */
    uint32_t ordinal;                    /* of that edge among those to the same target, from 0 */
    uint32_t line;
    PH_VECTOR(ph_written_operand) operands;
    PH_VECTOR(ph_string) variables;
} ph_statement;

typedef struct ph_written_edge {
    ph_edge_kind kind;
    ph_edge_label label;
    ph_written_name target; /* empty for the exit */
} ph_written_edge;

typedef PH_VECTOR(ph_statement) ph_statements;

typedef struct ph_written_block {
    ph_written_name name;
    ph_statements statements, on_edges;
    PH_VECTOR(ph_written_edge) edges;
} ph_written_block;

/* The first block is the entry, and its statements are the parameters. */
typedef struct ph_written_body {
    PH_VECTOR(ph_written_block) blocks;
    PH_VECTOR(ph_constant) unused;
} ph_written_body;

/* Takes the lines up to the next declaration. */
ph_written_body ph_parse_body(ph_scanner *s);

/* The same, as verified IR. `bcis` is by value. Without it, each run of one line has an index of its own. */
const ph_ir *ph_parse_ir(ph_scanner *s, const ph_method *method, const uint16_t *bcis);

/* For ph_build_ir. */
const ph_ir *ph_build_ir_from_text(ph_program *program, const ph_method *method, ph_arena *arena,
                                   ph_error *error);

#endif
