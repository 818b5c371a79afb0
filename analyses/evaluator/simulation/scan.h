/* One scan of skipped code. scan.c follows its calls, and scan_reflection.c what it may do by reflection. */
#ifndef PHIAL_EVALUATOR_SCAN_H
#define PHIAL_EVALUATOR_SCAN_H

#include "simulation.h"

/* A class is met in several ways. So is a method: as run, and as called on a receiver. */
enum { AS_STARTED, AS_RECEIVER, AS_HANDED, AS_REFLECTED, AS_INSTANTIATED };

/* A class at whose declarations the JDK may look. */
typedef struct inspection {
    const ph_class *class_;
    bool is_handed; /* the code has its Class or a subtype's, and not only an instance */
} inspection;

typedef struct scan {
    simulation *s;
    initializer *init;
    PH_VECTOR(const ph_method *) methods;
    PH_VECTOR(const ph_method *) virtual_calls;
    PH_VECTOR(inspection) inspected;
    object_list escaped;
    ph_mark mark;
    bool is_of_group; /* it began at an initializer that may start the running one */
    uint32_t initializer_count;
} scan;

static inline ph_arena *scratch_of(const scan *c)
{
    return &c->s->scratch;
}

/* ---- scan.c ---- */

/* Whether the running initializer's scans meet the thing in this way for the first time. */
bool ph_scan_is_new(scan *c, const void *thing, uintptr_t as);

/* Whether the code of a class can lead to the running one. */
bool ph_scan_heeds(const scan *c, const ph_class *class_);

void ph_assume_worst(scan *c);
void ph_scan_method(scan *c, const ph_method *method);
void ph_scan_class(scan *c, const ph_class *class_, uintptr_t as);
void ph_scan_reflected_field(scan *c, const ph_field *field);

/* ---- scan_reflection.c ---- */

/* Takes any call, and heeds the reflective ones. The first is a quick test for those. */
bool ph_may_scan_reflectively(const ph_method_ref *callee);
void ph_scan_reflective_call(scan *c, const ph_mention *call);

/* The type may be of any sort, and missing. */
void ph_scan_start_of(scan *c, const ph_type *type);

void ph_scan_inspection(scan *c, inspection inspected);

/* The code has these. A name is a class or a string. */
void ph_scan_reflected(scan *c, ph_known class_or_member);
void ph_scan_string(scan *c, const ph_object *string);
void ph_scan_name(scan *c, ph_constant name);

bool ph_may_name_class(ph_reader *reader, const ph_method *in, ph_string text);

/* One of the initializer's `names`, once the code is seen to reflect. */
void ph_scan_deferred_name(scan *c, ph_constant name);

#endif
