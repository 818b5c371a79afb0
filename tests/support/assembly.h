/* What the parts of the assembler share. Binary data grows in a ph_text. */
#ifndef PHIAL_TESTS_SUPPORT_ASSEMBLY_H
#define PHIAL_TESTS_SUPPORT_ASSEMBLY_H

#include <phial/map.h>
#include <phial/text.h>
#include <phial/vector.h>

typedef struct token {
    const char *text; /* in modified UTF-8, without quotes and escapes */
    bool is_quoted;
    unsigned line;
} token;

/* What the class file format has everywhere: a count of two bytes, and that many items. */
typedef struct table {
    ph_text bytes;
    uint32_t count;
} table;

typedef struct assembly {
    ph_arena *arena;
    PH_VECTOR(token) words; /* the last one is empty, and is never taken */
    uint32_t next;
    ph_dictionary declared_classes, mnemonics;

    /* Of the current class. */
    const char *class_name;
    table pool, bootstraps;
    ph_dictionary pool_indices;
} assembly;

/* ---- assembly_words.c ---- */

void split_into_words(assembly *as, const char *source);
PH_NORETURN void reject_assembly(const assembly *as, const char *problem, const char *culprit);

bool has_words(const assembly *as);
token peek_word(const assembly *as);
const char *take_word(assembly *as);
/* Takes the next word only if it is this one, without quotes. */
bool take_keyword(assembly *as, const char *keyword);
int64_t take_integer(assembly *as);

/* ---- assembly_pool.c. The functions that return a number return an index into the pool. ---- */

/* Appends the low `size` bytes of a number, the highest first. */
void put_big_endian(ph_text *bytes, unsigned size, uint64_t number);
void put_table(ph_text *bytes, const table *items);
void add_attribute(assembly *as, table *attributes, const char *name, const ph_text *content);
/* Adds nothing if there are no rows. */
void add_table_attribute(assembly *as, table *attributes, const char *name, const table *rows);

uint32_t pool_utf8(assembly *as, const char *text);
uint32_t pool_class(assembly *as, const char *type);
uint32_t pool_constructor(assembly *as, const char *type);
uint32_t take_field(assembly *as);
/* Also gives the descriptor, unless that is NULL. */
uint32_t take_method(assembly *as, bool in_interface, const char **descriptor);
uint32_t take_call_site(assembly *as);
uint32_t take_constant(assembly *as, bool *has_two_words);

/* A constant of a primitive type. */
typedef struct numeral {
    char type; /* I, J, F or D; 0 if the word is no number */
    int64_t integer;
    double real;
} numeral;

numeral read_numeral(token from);

/* ---- assembly_code.c ---- */

void index_mnemonics(assembly *as);

/* Whether the next word belongs to a class and not to a method's code. Defined in assembler.c. */
bool at_declaration(const assembly *as);

/* Takes the words up to the next declaration, and returns the content of a Code attribute. */
ph_text take_code(assembly *as, const char *descriptor, bool is_static);

#endif
