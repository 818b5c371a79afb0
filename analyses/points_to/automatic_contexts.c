/* The default policy, which spends contexts only on the methods that objects flow through, as Zipper does (Li
 * et al., 2020).
 *
 *     List<Pet> cats = new ArrayList<>();    the list is an object of its own, and names a context
 *     cats.add(same(cat));                   `same` hands an object on, so it gets the context of this call
 *                                            `add` only stores one, so it gets the list's context
 *
 * All that a container of the JDK does inside, it does in that one context: its nodes, views and iterators
 * keep it, and so do their methods. So a map costs one copy of the map's code, however deep its parts nest.
 * The rest of the JDK has no contexts.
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
        if (at->first.method == first.method && at->first.bci == first.bci && at->first.type == first.type)
            return at;
    return ph_extend_context(all, first, rest, length);
}

static bool is_of_jdk(const ph_method *method)
{
    return method && !ph_cg_is_application(method->owner);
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

/* Nothing is ever put into the JDK's empty collections and the like, so their methods are as good as static.
 */
static bool is_constant_of_jdk(const ph_allocation *receiver)
{
    return receiver && is_of_jdk(receiver->method) && is_initializer(receiver->method) &&
           ph_class_has_trait(receiver->method->owner->type->name, PH_CLASS_HOLDS_OBJECTS);
}

static uint32_t count_object_parameters(const ph_method *method)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        count += ph_cg_may_hold_objects(method->signature->parameters[i]);
    return count;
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
    const ph_type *owner = callee->owner->type;
    bool is_entered =
        !is_of_jdk(call->caller) ||
        (!call->context && !ph_cg_cone_of(all->engine, call->caller->owner->type)->holds_objects);
    bool is_static =
        callee->flags & PH_ACC_STATIC || (is_constant_of_jdk(call->receiver) && callee->name[0] != '<');
    bool has_receiver = !is_static && is_followed(call->receiver);
    if (!is_entered && !call->context && !has_receiver)
        return NULL;
    bool gives_object = ph_cg_may_hold_objects(callee->signature->result);
    bool moves_objects = gives_object || count_object_parameters(callee);
    if (!ph_cg_cone_of(all->engine, owner)->holds_objects) {
        if (!moves_objects || !ph_method_has_trait(owner, callee->name, PH_METHOD_KEEPS_NO_OPERAND))
            return NULL;
        has_receiver = false;
    } else if (is_static ? !moves_objects && !call->receiver : !has_receiver) {
        return NULL;
    }
    if (is_entered && (gives_object || !has_receiver))
        return extend(all, ph_element_of_call(call), call->context, DEPTH);
    if (call->context && gives_array(all->engine, callee))
        return extend(all, ph_element_of_call(call), call->context, PH_MOST_CONTEXT_LENGTH);
    return has_receiver ? of_receiver(all, call->receiver) : call->context;
}

/* The libraries get only a part of the budget, so that they leave some for the user's own code. */
static bool can_afford(const ph_contexts *all, const ph_invocation *call, const ph_calling_context *context)
{
    const reached *plain = ph_cg_reached(all->engine, call->callee);
    bool is_own = ph_is_input(call->caller->owner) || is_of_jdk(call->caller);
    return ((is_own || all->cost < all->budget / 2) &&
            (is_of_jdk(call->callee) ||
             (uint64_t)(plain->clone_count + 1) * ph_cg_cost_of_clone(plain) <= MOST_COST_OF_METHOD)) ||
           ph_cg_clone_in(all->engine, plain, context);
}

static const ph_calling_context *of_own_callee(ph_contexts *all, const ph_invocation *call)
{
    uint32_t parameter_count = count_object_parameters(call->callee);
    bool has_receiver = is_followed(call->receiver);
    bool has_sources = has_receiver || parameter_count || call->callee->flags & PH_ACC_STATIC;
    bool holds = has_receiver && is_holder(all, call->receiver->type);
    if (ph_cg_may_hold_objects(call->callee->signature->result) ? has_sources : parameter_count > 1 && !holds)
        return extend(all, ph_element_of_call(call), call->context, DEPTH);
    return holds ? of_receiver(all, call->receiver) : NULL;
}

static const ph_calling_context *of_callee(ph_contexts *all, const ph_invocation *call)
{
    const ph_calling_context *context =
        is_of_jdk(call->callee) ? of_jdk_callee(all, call) : of_own_callee(all, call);
    return context && can_afford(all, call, context) ? context : NULL;
}

static const ph_calling_context *of_object(ph_contexts *all, const ph_allocation *made)
{
    if (!is_of_jdk(made->method))
        return made->context && is_holder(all, made->type) ? ph_limit_context(all, made->context, DEPTH - 1)
                                                           : NULL;
    if (made->context)
        return is_holder(all, made->type) ? made->context : NULL;
    if (!ph_cg_cone_of(all->engine, made->method->owner->type)->holds_objects && is_holder(all, made->type))
        return ph_extend_context(all, ph_element_of_object(made), NULL, 1);
    bool is_shared = is_initializer(made->method) &&
                     ph_cg_cone_of(all->engine, made->method->owner->type)->holds_objects &&
                     is_holder(all, made->type);
    return is_shared ? ph_extend_context(all, ph_element_of_object(made), NULL, 1) : NULL;
}

const ph_context_policy ph_cg_automatic_policy = {"auto", of_callee, of_object};
