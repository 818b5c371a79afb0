/* The JDK's methods that open, close and use files, sockets, connections and locks. */
#ifndef PHIAL_RESOURCE_API_H
#define PHIAL_RESOURCE_API_H

#include <phial/program.h>

PH_BEGIN_API

typedef enum ph_resource_role {
    PH_NO_RESOURCE_ROLE,
    PH_OPENS_RESOURCE,  /* its result, or the object that it constructs, has to be closed */
    PH_OPENS_STATEMENT, /* the same, unless its receiver is closed */
    PH_CLOSES_RESOURCE,
    PH_TESTS_CLOSED,
    PH_TESTS_OPEN,
    PH_SHARES_RESOURCE,  /* closing its result closes its receiver */
    PH_NEEDS_OPEN,       /* it fails if its receiver is closed */
    PH_BORROWS_RESOURCE, /* it reads or writes an argument, and neither keeps nor closes it */
    PH_ACQUIRES_LOCK,    /* if it has a result, only when that is true */
    PH_RELEASES_LOCK,
    PH_ENDS_PROCESS,
} ph_resource_role;

/* A call through a subtype counts. Thread-safe. */
ph_resource_role ph_resource_role_of(ph_program *program, const ph_method_ref *callee);

/* False if no method of this name has one. */
bool ph_may_have_resource_role(const char *name);

/* Whether the type is known to be an AutoCloseable. */
bool ph_is_closeable(ph_program *program, const ph_type *type);

/* Whether the JDK declares this checked exception where a correct call never throws it, as for a charset that
 * every JVM has. */
bool ph_is_formal_exception(const ph_type *type);

PH_END_API
#endif
