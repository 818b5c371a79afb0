/* What the questions about classes and about constructors both need to know of a method. */
#ifndef PHIAL_OBJECTS_SUMMARY_H
#define PHIAL_OBJECTS_SUMMARY_H

#include <phial/objects.h>

/* What a method's own code does, if it is a constructor, with `this`; and in any case with its class's
 * fields.
 */
typedef struct ph_code_summary {
    ph_obstacle leak, against_inlining;
    const ph_method *next;         /* in the chain of constructors; NULL for Object's */
    const ph_field *written_again; /* other than through the `this` of a constructor */
    uint32_t size;
} ph_code_summary;

const ph_code_summary *ph_summarize_code(ph_context *cx, const ph_method *method);

#endif
