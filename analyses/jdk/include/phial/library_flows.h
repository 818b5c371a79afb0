/* How data moves through the JDK's collections and similar methods, for analyses that do not read their code.
 */
#ifndef PHIAL_LIBRARY_FLOWS_H
#define PHIAL_LIBRARY_FLOWS_H

#include <phial/program.h>
#include <phial/vector.h>

PH_BEGIN_API

typedef enum ph_part {
    PH_PART_WHOLE,
    PH_PART_ELEMENTS, /* of an array, a collection or a box; or the values of a map */
    PH_PART_KEYS,
    PH_PART_UNDER_KEY, /* the value whose key is the operand `key` */
    PH_PART_ATTRIBUTE, /* the same of a request or a session, which outlives the call of a servlet */
    PH_PART_FIELDS,
} ph_part;

enum { PH_RESULT_OPERAND = UINT16_MAX };

/* Operands count from 0, with the receiver first. */
typedef struct ph_flow_end {
    uint16_t operand, key;
    ph_part part;
} ph_flow_end;

typedef struct ph_library_flow {
    enum {
        PH_FLOW_MOVES = '>',    /* the same object is then at `to` as well */
        PH_FLOW_REPLACES = '!', /* and what was there is gone */
        PH_FLOW_COPIES = '=',   /* `to` gets the contents of `from` */
        PH_FLOW_DERIVES = '~',  /* `to` is computed from all that is within `from` */
        PH_FLOW_CLEARS = 'x',   /* `to` is emptied, if all other operands are 0 */
    } how;
    ph_flow_end from, to;
} ph_library_flow;

typedef PH_VECTOR(ph_library_flow) ph_library_flows;

/* All that a call does with data, in the arena; or none, if the tables do not say. */
ph_library_flows ph_flows_of_library_call(ph_program *program, const ph_method_ref *callee, bool is_static,
                                          ph_arena *arena);

PH_END_API
#endif
