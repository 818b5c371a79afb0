/* Who owns a resource.
 *
 * A method owns what it opens, until it closes it or passes it on. Several values may hold one resource:
 *
 *     InputStream in = new FileInputStream(f);      `in` holds it
 *     Reader reader = new InputStreamReader(in);    so does this wrapper, and closing either closes it
 *     settings.load(reader);                        the callee only borrows it
 *     this.reader = reader;                         it is passed on, and no longer this method's concern
 *
 * ownership.c says what each instruction does with a holder, throwing.c which exceptions count, and
 * resources.c follows both along the paths.
 */
#ifndef PHIAL_ANALYSES_RESOURCES_OWNERSHIP_H
#define PHIAL_ANALYSES_RESOURCES_OWNERSHIP_H

#include <phial/pass.h>
#include <phial/resource_api.h>

typedef enum ph_handling {
    PH_LEAVES_IT,
    PH_USES_IT, /* and needs it open */
    PH_CLOSES_IT,
    PH_PASSES_IT_ON,
    PH_WRAPS_IT,      /* closing what it makes closes the resource */
    PH_DEPENDS_ON_IT, /* what it makes needs the resource, as an entry's stream needs its archive */
} ph_handling;

typedef struct ph_holder {
    ph_value value;
    bool closes; /* closing it closes the resource */
} ph_holder;

typedef PH_VECTOR(ph_holder) ph_holders;

/* None for an instruction that is no call. */
ph_resource_role ph_role_of(ph_context *cx, const ph_ir *ir, ph_value v);

/* Whether the instruction gives its method something to close. */
bool ph_opens(ph_context *cx, const ph_ir *ir, ph_value v);

/* The value without casts and pis. */
ph_value ph_object_behind(const ph_ir *ir, ph_value v);

/* What a call gives, which for a constructor is its receiver. */
ph_value ph_made_by(const ph_ir *ir, ph_value call);

/* What an instruction does with a resource that is this operand. */
ph_handling ph_handling_of(ph_context *cx, const ph_ir *ir, ph_value v, uint32_t index);

/* All values of the current method that may come to hold what `first` does, which stands first. */
ph_holders ph_find_holders(ph_context *cx, ph_value first);

/* Whether two values read the same fields and call the same getters, starting from the same value. */
bool ph_are_same_expression(const ph_ir *ir, ph_value a, ph_value b);

/* Whether a call goes to a method that releases a lock before it acquires any. */
bool ph_may_release_lock(ph_context *cx, ph_value call);

/* Whether the programmer has to expect that an instruction of the current method throws along an edge. */
bool ph_is_expected_exception(ph_context *cx, ph_value thrower, ph_edge e);

#endif
