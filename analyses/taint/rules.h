/* The rules of taint analysis, and which of them apply to a method. */
#ifndef PHIAL_ANALYSES_TAINT_RULES_H
#define PHIAL_ANALYSES_TAINT_RULES_H

#include <phial/taint.h>

typedef enum role { SOURCE, SINK, SANITIZER, TRANSFER } role;

/* What a rule's patterns are matched with. */
typedef enum subject { CALLS, PARAMETERS, ANNOTATIONS, FIELDS, CHARACTERS } subject;

/* Arguments count from 0. */
enum { NOWHERE = -1, RECEIVER = -2, RESULT = -3, EXCEPTION = -4, ALL_ARGUMENTS = -5 };

/* The low bits of a label are the kinds of sink for which the data is safe. The others number a mark, if it
 * is no input but an object that some sinks need. */
enum { MOST_KINDS = 24, ALL_KINDS = (1 << MOST_KINDS) - 1, MOST_MARKS = 255 };

typedef PH_VECTOR(const char *) name_list;

typedef struct rule {
    role role;
    subject subject;
    name_list patterns;
    int from, to;       /* a source has only `to`, and a sink only `from` */
    uint32_t kinds;     /* a set; of a sink, its own */
    uint32_t mark;      /* that a source gives, or that a sink's receiver needs; or 0 */
    bool restores;      /* of a transfer: it undoes sanitizers */
    const char *prefix; /* of a sink at a result: the method must have a constant that begins with it */
    const char *place;  /* its file and line; NULL if it is built in */
    uint32_t number;
} rule;

typedef PH_VECTOR(const rule *) rule_list;

struct ph_taint_rules {
    ph_arena *arena;
    rule_list all;
    rule_list escapes; /* the sanitizers about CHARACTERS */
    name_list kinds, marks;
    uint32_t built_in_kinds; /* a set */
};

/* Finds the rules for a member or an annotation, and remembers which have matched. */
typedef struct matcher matcher;

matcher *ph_taint_new_matcher(ph_context *cx, const ph_taint_rules *rules);
/* By the method's own class and all its supertypes. */
rule_list ph_taint_rules_of_method(matcher *m, subject what, const ph_method_ref *method);
rule_list ph_taint_rules_of_field(matcher *m, const ph_field_ref *field);
rule_list ph_taint_rules_of_annotation(matcher *m, const ph_type *annotation);
void ph_taint_report_unmatched(matcher *m);

#endif
