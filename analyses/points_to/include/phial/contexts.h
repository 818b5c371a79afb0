/* The contexts of points-to analysis. A method is analysed once for each context in which it is called, and
 * an allocation makes one abstract object for each context that it is given. In
 *
 *     static Object same(Object x) { return x; }
 *     Object a = same(cat), b = same(dog);
 *
 * a policy that gives each call its own context finds that `a` is only the cat. Whatever a policy answers,
 * the result is sound. docs/contexts.md has the built-in policies, and a plug-in.
 */
#ifndef PHIAL_CONTEXTS_H
#define PHIAL_CONTEXTS_H

#include <phial/known.h>
#include <phial/pass.h>

PH_BEGIN_API

/* A call, which has no type; an allocation; or, without a method, just a type. */
typedef struct ph_context_element {
    const ph_method *method;
    uint32_t bci;
    const ph_type *type;
} ph_context_element;

/* A list with the most recent element first. NULL is the empty context. Equal contexts are one pointer, and
 * the graph owns them. */
typedef struct ph_calling_context {
    ph_context_element first;
    const struct ph_calling_context *rest;
    uint32_t length;
} ph_calling_context;

/* Appends, for example, `[a.B.run()V@4, new a.Box in a.B.main()V@0]`. */
void ph_put_calling_context(ph_text *text, const ph_calling_context *context);

/* An abstract object: what one instruction allocates in one context, or an object of the shadow heap, or else
 * all other objects of one type. A lambda or a proxy has its interface as its type. */
typedef struct ph_allocation {
    const ph_type *type;
    const ph_method *method;       /* NULL unless it is allocated at one place */
    uint32_t bci;                  /* of a shadow, its number among those of its type */
    const ph_known_object *shadow; /* or NULL. It may stand for later ones of its type too */
    const ph_calling_context *context;

    /* Of a Class, the class that it is; of a String, the one that it names; of a Constructor, the one that it
     * makes. NULL if the object stands for any. */
    const ph_type *denotes;
} ph_allocation;

/* ---- Policies ---- */

/* The contexts of one graph. */
typedef struct ph_contexts ph_contexts;

enum { PH_MOST_CONTEXT_LENGTH = 16 };

/* The first `length` elements of `first` followed by `rest`; and of `context`. */
const ph_calling_context *ph_extend_context(ph_contexts *all, ph_context_element first,
                                            const ph_calling_context *rest, uint32_t length);
const ph_calling_context *ph_limit_context(ph_contexts *all, const ph_calling_context *context,
                                           uint32_t length);

/* A call that has found a callee. A lambda's body counts as called where the lambda is made. */
typedef struct ph_invocation {
    const ph_method *caller;
    uint32_t bci;
    const ph_calling_context *context; /* of the caller */
    const ph_method *callee;
    const ph_allocation *receiver; /* NULL for a static method, or if the receiver is not known */
} ph_invocation;

static inline ph_context_element ph_element_of_call(const ph_invocation *call)
{
    ph_context_element element = {call->caller, call->bci, NULL};
    return element;
}

static inline ph_context_element ph_element_of_object(const ph_allocation *object)
{
    ph_context_element element = {object->method, object->bci, object->type};
    return element;
}

/* Both are called on one thread. Neither is asked about a call on a saturated receiver, whose callees have
 * the empty context. */
typedef struct ph_context_policy {
    const char *name;
    const ph_calling_context *(*of_callee)(ph_contexts *all, const ph_invocation *call);

    /* `made` has the context of the method that allocates it. What the JDK allocates with the empty context
     * is one object for each type. */
    const ph_calling_context *(*of_object)(ph_contexts *all, const ph_allocation *made);
} ph_context_policy;

/* Defines the policy of a plug-in, for `phial callgraph --context FILE.c`. */
#define PH_CONTEXT_POLICY(of_callee, of_object)                                                              \
    PH_EXPORTED_OBJECT const ph_context_policy ph_plugin_context_policy = {#of_callee, of_callee, of_object}

PH_END_API
#endif
