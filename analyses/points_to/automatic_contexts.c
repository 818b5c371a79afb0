/* The default policy, which spends contexts only on the methods that objects flow through, as Zipper does (Li
 * et al., 2020).
 *
 *     List<Pet> cats = new ArrayList<>();    the list is an object of its own, and names a context
 *     cats.add(same(cat));                   `same` hands an object on, so it gets the context of this call
 *                                            `add` only stores one, so it gets the list's context
 *
 * All that a container of the JDK does inside, it does in that one context: its nodes, views and iterators
 * keep it, and so do their methods. So a map costs one copy of the map's code, however deep its parts nest.
 * The rest of the JDK has no contexts: its objects would fill the sets, and make more of them saturate.
 */
#include "contexts.h"

enum {
    DEPTH = 4,
    MOST_COST_OF_METHOD = 4096, /* of the application, so that one busy method does not take the budget */
};

typedef enum role { UNKNOWN_ROLE, HOLDS_NOTHING, HOLDS_OBJECTS } role;

static bool has_field_for_objects(engine *e, const ph_class *class_)
{
    for (; class_; class_ = class_->superclass) {
        if (!ph_cg_is_application(class_))
            return ph_class_has_trait(class_->type->name, PH_CLASS_HOLDS_OBJECTS);
        ph_load(e->program, class_->type, PH_SIGNATURES);
        ph_each_field(field, class_)
            if (!(field->flags & PH_ACC_STATIC) && ph_cg_may_hold_objects(field->type))
                return true;
    }
    return false;
}

/* An interface stands for a lambda, which holds what it captures. */
static bool is_holder(ph_contexts *all, const ph_type *type)
{
    if (type->sort != PH_TYPE_CLASS)
        return ph_cg_may_hold_objects(type);
    void **known = ph_map_slot(all->engine->arena, &all->roles, (uintptr_t)type, 0);
    if (!*known) {
        const ph_class *class_ = ph_load(all->engine->program, type, PH_HIERARCHY);
        bool holds = class_->flags & PH_ACC_INTERFACE || has_field_for_objects(all->engine, class_);
        *known = (void *)(uintptr_t)(holds ? HOLDS_OBJECTS : HOLDS_NOTHING);
    }
    return (uintptr_t)*known == HOLDS_OBJECTS;
}

/* Recursion leads back to the context in which it began. */
static const ph_calling_context *extend(ph_contexts *all, ph_context_element first,
                                        const ph_calling_context *rest, uint32_t length)
{
    for (const ph_calling_context *at = rest; at; at = at->rest)
        if (ph_cg_is_same_element(at->first, first))
            return at;
    return ph_extend_context(all, first, rest, length);
}

static bool is_of_jdk(const ph_method *method)
{
    return method && !ph_cg_is_application(method->owner);
}

static bool is_of_container(const ph_contexts *all, const ph_method *method)
{
    return method && ph_cg_cone_of(all->engine, method->owner->type)->holds_objects;
}

static bool is_initializer(const ph_method *method)
{
    return strcmp(method->name, "<clinit>") == 0;
}

static const ph_calling_context *of_receiver(ph_contexts *all, const ph_allocation *receiver)
{
    return is_of_jdk(receiver->method)
               ? receiver->context
               : extend(all, ph_element_of_object(receiver), receiver->context, DEPTH);
}

/* Anything may be put into an object that has escaped, so no context keeps its contents apart. */
static bool is_followed(const ph_allocation *receiver)
{
    const object *o = (const object *)receiver;
    return o && (receiver->method || o->shadowed) && !o->has_escaped;
}

static uint32_t count_object_parameters(const ph_method *method)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        count += ph_cg_may_hold_objects(method->signature->parameters[i]);
    return count;
}

static bool gives_object(const ph_method *method)
{
    return ph_cg_may_hold_objects(method->signature->result);
}

/* ---- Callees in the JDK ---- */

/* Nothing is ever put into the containers' shared empty instances, so their methods are as good as static. */
static bool has_no_state(const ph_contexts *all, const ph_invocation *call)
{
    const ph_method *maker = call->receiver ? call->receiver->method : NULL;
    return maker && is_initializer(maker) && is_of_container(all, maker) && call->callee->name[0] != '<';
}

/* Each call that makes a copy of an array gets its own, or a list would share its array with its copies. */
static bool gives_array(const engine *e, const ph_method *method)
{
    const ph_type *result = method->signature->result;
    return result->sort == PH_TYPE_ARRAY && result->component == e->common->object;
}

static const ph_calling_context *of_jdk_callee(ph_contexts *all, const ph_invocation *call)
{
    const ph_method *callee = call->callee;
    const cone *owner = ph_cg_cone_of(all->engine, callee->owner->type);
    bool has_state = false;
    if (owner->holds_objects && !(callee->flags & PH_ACC_STATIC)) {
        has_state = !has_no_state(all, call);
        if (has_state && !is_followed(call->receiver))
            return NULL;
    } else if (!(owner->holds_objects ||
                 (owner->passes_objects &&
                  ph_method_has_trait(owner->type, callee->name, PH_METHOD_PASSES_OBJECTS))) ||
               !(gives_object(callee) || count_object_parameters(callee))) {
        return NULL;
    }
    bool is_entered = !is_of_jdk(call->caller) || (!call->context && !is_of_container(all, call->caller));
    if (is_entered && (gives_object(callee) || !has_state))
        return extend(all, ph_element_of_call(call), call->context, DEPTH);
    if (call->context && gives_array(all->engine, callee))
        return extend(all, ph_element_of_call(call), call->context, PH_MOST_CONTEXT_LENGTH);
    return has_state ? of_receiver(all, call->receiver) : call->context;
}

/* ---- Callees in the application ---- */

static const ph_calling_context *wanted_for_own_callee(ph_contexts *all, const ph_invocation *call)
{
    uint32_t parameter_count = count_object_parameters(call->callee);
    bool has_receiver = is_followed(call->receiver);
    bool has_sources = has_receiver || parameter_count || call->callee->flags & PH_ACC_STATIC;
    bool holds = has_receiver && is_holder(all, call->receiver->type);
    /* Which text the user's own code returns may depend on the objects that it calls, and taint analysis
     * asks. */
    bool gives_text = call->callee->signature->result == all->engine->common->string &&
                      ph_is_own_code(call->callee->owner) && call->callee->signature->parameter_count &&
                      (has_receiver || parameter_count);
    if (gives_text || gives_object(call->callee) ? has_sources : parameter_count > 1 && !holds)
        return extend(all, ph_element_of_call(call), call->context, DEPTH);
    return holds ? of_receiver(all, call->receiver) : NULL;
}

static const ph_calling_context *of_own_callee(ph_contexts *all, const ph_invocation *call)
{
    const ph_calling_context *context = wanted_for_own_callee(all, call);
    const reached *plain = context ? ph_cg_reached(all->engine, call->callee) : NULL;
    return plain && ((plain->clone_count + 1ULL) * ph_cg_cost_of_clone(plain) <= MOST_COST_OF_METHOD ||
                     ph_cg_clone_in(all->engine, plain, context))
               ? context
               : NULL;
}

static const ph_calling_context *of_callee(ph_contexts *all, const ph_invocation *call)
{
    return is_of_jdk(call->callee) ? of_jdk_callee(all, call) : of_own_callee(all, call);
}

/* ---- Objects ---- */

/* Where the JDK makes a container for its own use, the allocation begins a context. */
static const ph_calling_context *of_object(ph_contexts *all, const ph_allocation *made)
{
    if (!is_holder(all, made->type))
        return NULL;
    if (!is_of_jdk(made->method))
        return ph_limit_context(all, made->context, DEPTH - 1);
    bool begins_context =
        !made->context && (!is_of_container(all, made->method) || is_initializer(made->method));
    return begins_context ? ph_extend_context(all, ph_element_of_object(made), NULL, 1) : made->context;
}

const ph_context_policy ph_cg_automatic_policy = {"auto", of_callee, of_object};
