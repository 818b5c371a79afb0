/* How `phial points-to` shows its answers, as text and as JSON Lines. */
#ifndef PHIAL_TOOLS_POINTS_TO_LISTING_H
#define PHIAL_TOOLS_POINTS_TO_LISTING_H

#include <phial/call_graph.h>

/* One answer about a line of the current method. */
typedef struct answer {
    ph_context *cx;
    ph_json json;
} answer;

/* The text goes on from "File.java:12: ", and the record from its "method", "file" and "line". */
answer begin_answer(ph_context *cx, uint32_t line);
/* Adds the words to the text, or the key with its value to the record. */
void put_fact(answer *a, const char *words, const char *key, const char *value);
/* Ends the answer. With `explained`, each object has the path by which it gets to one of those values. */
typedef PH_VECTOR(ph_value) value_list;
void end_with_objects(answer *a, const ph_points_to_set *set, const value_list *explained,
                      bool shows_contexts);
void end_with_verdict(answer *a, const char *words, const char *key, bool verdict);

void put_effects(ph_context *cx, const ph_effects *effects);

#endif
