/* What a thread has learnt of classes and methods. No entry depends on the order in which they were made. */
#ifndef PHIAL_OBJECTS_MEMORY_H
#define PHIAL_OBJECTS_MEMORY_H

#include <phial/objects.h>

typedef enum ph_topic {
    PH_TOPIC_IMMUTABILITY,
    PH_TOPIC_FINALIZER,
    PH_TOPIC_CODE,
    PH_TOPIC_ACCESSOR
} ph_topic;

/* The `size` bytes that are kept on a topic for a class or a method. They are zeroed if `is_new`. */
void *ph_recall(ph_context *cx, ph_topic topic, const void *subject, size_t size, bool *is_new);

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
