/* Asking for entries, in the spelling that GraalVM wants. */
#ifndef PHIAL_ANALYSES_METADATA_ENTRIES_H
#define PHIAL_ANALYSES_METADATA_ENTRIES_H

#include "document.h"
#include <phial/class_index.h>

/* What the resolver has found out about a reflective call. */
typedef struct ph_call_record {
    const ph_reflective_api *api;
    bool is_open;           /* it is partial or unresolved */
    ph_type_vector classes; /* that it finds, or makes a proxy of */
} ph_call_record;

/* In place of a bci, for the record of the classes that a wrapper finds for all its callers. */
enum { THROUGH_WRAPPER = UINT16_MAX + 1 };

/* Its user holds the metadata's lock, or is the only thread. The metadata owns the strings. */
typedef struct registrar {
    ph_metadata *metadata;
    ph_finder finder;
    const char *condition, *reason;
    uint32_t rank;
    ph_map *wanted; /* if set, the types and members that it has asked for, so that it does so only once */
} registrar;

/* The type may be NULL. */
void ph_want_type(const registrar *r, const ph_type *type);
void ph_want_flag(const registrar *r, const ph_type *type, const char *flag);
void ph_want_proxy(const registrar *r, ph_type_list interfaces);
void ph_want_method(const registrar *r, const ph_method *method);
void ph_want_field(const registrar *r, const ph_field *field);
void ph_want_method_named(const registrar *r, const ph_type *owner, ph_string name, ph_type_list parameters,
                          bool is_public);
void ph_want_field_named(const registrar *r, const ph_type *owner, ph_string name, bool is_public);

/* These two also tell inference of the name. */
void ph_want_resource(const registrar *r, ph_string path);
void ph_want_bundle(const registrar *r, ph_string name);

/* The resources whose names are the prefix, a match of the wildcard, and the suffix. */
void ph_want_glob(const registrar *r, ph_string prefix, const char *wildcard, ph_string suffix);

/* The path without `.`, `..` and empty levels. It is empty if it leaves the root. The arena owns it. */
ph_string ph_normal_path(ph_arena *arena, ph_string path);

/* A terminated copy with slashes for the dots, which the arena owns. */
ph_string ph_with_slashes(ph_arena *arena, ph_string name);

static inline bool ph_ends_with(ph_string text, ph_string suffix)
{
    return text.length >= suffix.length &&
           memcmp(text.chars + text.length - suffix.length, suffix.chars, suffix.length) == 0;
}

/* `a.B.run`, which the arena owns. */
const char *ph_short_method_name(ph_arena *arena, const ph_method *method);

/* Adds to ph_metadata_left. The metadata must own the advice, or it must be a constant. */
void ph_leave_to_user(ph_metadata *metadata, const ph_method *method, uint32_t line, const char *advice);

#endif
