/* Interning contexts, and the classic policies (Smaragdakis et al., "Pick Your Contexts Well", 2011). With a
 * depth of k, a method has a context of k elements, and an object one of k - 1. */
#include "contexts.h"

static const ph_calling_context *single(ph_contexts *all, ph_context_element element)
{
    ph_arena *arena = all->engine->arena;
    const void *position =
        ph_map_ensure(arena, &all->elements, (uintptr_t)element.method, element.bci + 1ULL, 1);
    ph_calling_context *one =
        ph_map_ensure(arena, &all->elements, (uintptr_t)position, (uintptr_t)element.type, sizeof *one);
    *one = (ph_calling_context){element, NULL, 1};
    return one;
}

static const ph_calling_context *prepend(ph_contexts *all, ph_context_element first,
                                         const ph_calling_context *rest)
{
    const ph_calling_context *head = single(all, first);
    if (!rest)
        return head;
    ph_calling_context *list =
        ph_map_ensure(all->engine->arena, &all->lists, (uintptr_t)head, (uintptr_t)rest, sizeof *list);
    *list = (ph_calling_context){first, rest, rest->length + 1};
    return list;
}

const ph_calling_context *ph_limit_context(ph_contexts *all, const ph_calling_context *context,
                                           uint32_t length)
{
    if (!context || context->length <= length)
        return context;
    const ph_calling_context *kept[PH_MOST_CONTEXT_LENGTH];
    for (uint32_t i = 0; i < length; i++, context = context->rest)
        kept[i] = context;
    for (context = NULL; length > 0; length--)
        context = prepend(all, kept[length - 1]->first, context);
    return context;
}

const ph_calling_context *ph_extend_context(ph_contexts *all, ph_context_element first,
                                            const ph_calling_context *rest, uint32_t length)
{
    length = PH_MIN(length, PH_MOST_CONTEXT_LENGTH);
    if (!length)
        return NULL;
    uint64_t hash =
        (((uint64_t)(uintptr_t)first.method + first.bci) * 31 + (uintptr_t)rest) * 0x9E3779B97F4A7C15U;
    extension *known = &all->recent[hash >> (64 - EXTENSION_BITS)];
    if (known->rest != rest || known->length != length || !ph_cg_is_same_element(known->result->first, first))
        *known = (extension){rest, prepend(all, first, ph_limit_context(all, rest, length - 1)), length};
    return known->result;
}

void ph_put_calling_context(ph_text *text, const ph_calling_context *context)
{
    ph_put_char(text, '[');
    for (; context; context = context->rest) {
        ph_context_element one = context->first;
        if (one.type) {
            ph_put(text, one.method ? "new " : "");
            ph_put_type(text, one.type);
        }
        if (one.method) {
            ph_put(text, one.type ? " in " : "");
            ph_put_method(text, one.method);
            ph_put_format(text, "@%u", one.bci);
        }
        ph_put(text, context->rest ? ", " : "");
    }
    ph_put_char(text, ']');
}

/* ---- The classic policies ---- */

static const ph_calling_context *by_call(ph_contexts *all, const ph_invocation *call)
{
    return ph_extend_context(all, ph_element_of_call(call), call->context, all->depth);
}

static const ph_calling_context *by_object(ph_contexts *all, const ph_invocation *call)
{
    const ph_allocation *receiver = call->receiver;
    return receiver ? ph_extend_context(all, ph_element_of_object(receiver), receiver->context, all->depth)
                    : call->context;
}

/* The type is that of the class whose code allocates the receiver. */
static const ph_calling_context *by_type(ph_contexts *all, const ph_invocation *call)
{
    const ph_allocation *receiver = call->receiver;
    if (!receiver)
        return call->context;
    ph_context_element maker = {.type = receiver->method ? receiver->method->owner->type : receiver->type};
    return ph_extend_context(all, maker, receiver->context, all->depth);
}

/* Telling strings and exceptions apart would fill the sets, and decide no call. */
static const ph_calling_context *by_maker(ph_contexts *all, const ph_allocation *made)
{
    const engine *e = all->engine;
    bool is_merged = !ph_cg_may_hold_objects(made->type) ||
                     ph_is_subtype(e->program, made->type, e->common->throwable) == PH_YES;
    return is_merged ? NULL : ph_limit_context(all, made->context, all->depth - 1);
}

const char *const ph_context_names[] = {"auto",   "none",     "1-call",   "2-call",   "3-call",
                                        "4-call", "1-object", "2-object", "3-object", "4-object",
                                        "1-type", "2-type",   "3-type",   "4-type",   NULL};

void ph_cg_choose_contexts(engine *e, const ph_option *choice, uint64_t budget)
{
    const char *name = ph_context_names[choice->number];
    if (e->algorithm != PH_POINTS_TO || (!choice->object && strcmp(name, "none") == 0))
        return;
    ph_contexts *all = e->contexts = ph_new(e->arena, ph_contexts, 1);
    *all = (ph_contexts){e, ph_cg_automatic_policy,
                         .recent = ph_new(e->arena, extension, 1 << EXTENSION_BITS), budget};
    if (choice->object) {
        all->policy = *(const ph_context_policy *)choice->object;
    } else if (name[1] == '-') {
        all->depth = (uint32_t)(name[0] - '0');
        all->policy = (ph_context_policy){name,
                                          name[2] == 'c'   ? by_call
                                          : name[2] == 'o' ? by_object
                                                           : by_type,
                                          by_maker};
    }
}

/* ---- What the solver asks ---- */

static payer payer_for(const ph_calling_context *context)
{
    while (context->rest)
        context = context->rest;
    const ph_type *type = context->first.method ? context->first.method->owner->type : context->first.type;
    const ph_class *class_ = type && type->sort == PH_TYPE_CLASS ? type->loaded : NULL;
    if (!class_ || !ph_cg_is_application(class_))
        return PAID_BY_JDK;
    return ph_is_own_code(class_) ? PAID_BY_INPUTS : PAID_BY_LIBRARIES;
}

void ph_cg_report_contexts(engine *e)
{
    static const char *const names[] = {"the inputs", "the libraries", "the JDK"};
    ph_contexts *all = e->contexts;
    for (payer p = 0; all && p < PAYER_COUNT; p++)
        if (all->costs[p] >= all->budget && all->policy.of_callee != ph_cg_automatic_policy.of_callee)
            ph_diagnose(ph_program_diagnostics(e->program), PH_WARNING,
                        "the contexts of %s have used up callgraph.context-budget, so later calls got none",
                        names[p]);
}

/* Most methods of the JDK never get a context by default, and need not be asked about for each receiver. */
bool ph_cg_may_have_clones(const engine *e, const cone *owner, const reached *plain)
{
    return e->contexts && plain->method->code_offset && !plain->shortcut &&
           (owner->holds_objects || owner->passes_objects || ph_cg_is_application(plain->method->owner) ||
            e->contexts->policy.of_callee != ph_cg_automatic_policy.of_callee);
}

reached *ph_cg_callee_in_context(engine *e, const site *s, reached *plain, const object *receiver)
{
    ph_contexts *all = e->contexts;
    const ph_calling_context *context = NULL;
    if (plain->may_have_clones && s->call.caller && s->args)
        context = all->policy.of_callee(all, &(ph_invocation){s->call.caller, s->call.bci, s->context,
                                                              plain->method,
                                                              receiver ? &receiver->allocation : NULL});
    reached *clone = context ? ph_cg_clone_in(e, plain, context) : NULL;
    if (clone)
        return clone;
    uint64_t *cost = context ? &all->costs[payer_for(context)] : NULL;
    if (!cost || *cost >= all->budget)
        return ph_cg_reach_plain(e, plain);
    *cost += ph_cg_cost_of_clone(plain);
    clone = ph_cg_new_clone(e, plain, context);
    return *ph_map_slot(e->arena, &all->clones, (uintptr_t)plain, (uintptr_t)context) = clone;
}

reached *ph_cg_clone_in(const engine *e, const reached *plain, const ph_calling_context *context)
{
    return plain->next_clone ? ph_map_get(&e->contexts->clones, (uintptr_t)plain, (uintptr_t)context) : NULL;
}

const ph_calling_context *ph_cg_context_of_object(engine *e, const ph_type *type, const ph_call *where,
                                                  const ph_calling_context *of_maker)
{
    ph_contexts *all = e->contexts;
    return all && where->caller
               ? all->policy.of_object(all, &(ph_allocation){type, where->caller, where->bci, NULL, of_maker})
               : NULL;
}
