/* The sinks that an analysis watches, and the findings that they give. */
#ifndef PHIAL_ANALYSES_TAINT_SINKS_H
#define PHIAL_ANALYSES_TAINT_SINKS_H

#include "rules.h"
#include <phial/tabulation.h>

typedef struct sink sink;

/* What is watched: the data that a sink is given, or the receiver that must bear its mark. */
typedef struct watcher {
    sink *sink;
    bool is_of_receiver;
} watcher;

struct sink {
    const rule *rule;
    const ph_procedure *procedure;
    ph_value at;
    const ph_method_ref *callee; /* NULL if it is the method's result */
    const ph_path_edge *reached_by;
    bool has_mark;
    watcher data, receiver;
};

typedef PH_VECTOR(sink *) sink_list;

/* For the sinks that the input has reached. `lists_all` is that of ph_find_taint. */
ph_findings ph_taint_findings(ph_context *cx, const ph_taint_rules *rules, const ph_tabulation *solved,
                              sink_list reached, bool lists_all);

#endif
