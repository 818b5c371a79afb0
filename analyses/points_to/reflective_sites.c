/* Resolving the reflection of one method, and keeping what the graph needs of it. */
#include "engine.h"

/* Why code may run that the targets do not show, or NULL. */
static const char *gap_in(ph_arena *arena, const ph_reflective_call *call)
{
    ph_search search = call->api->search;
    bool can_run_code =
        search == PH_SEARCH_CLASS || search == PH_SEARCH_BUNDLE ||
        (call->api->registration != PH_REGISTER_TYPE && call->api->registration != PH_REGISTER_RESOURCE);
    if (!can_run_code || call->status == PH_CALL_UNREACHABLE)
        return NULL;
    ph_text reason = {arena};
    if (call->status != PH_CALL_RESOLVED) {
        ph_put(&reason, "unresolved reflection: ");
        ph_put_reason(&reason, call->reason);
    } else if (search == PH_SEARCH_BUNDLE) {
        ph_put(&reason, "the locale decides which bundle is loaded");
    }
    ph_each(target, &call->targets)
        if (target->kind == PH_TARGET_UNKNOWN && !reason.length)
            ph_put_format(&reason, "the class %s is missing", ph_type_name(arena, target->type));
    return reason.length ? ph_text_chars(&reason) : NULL;
}

typedef struct keeper {
    ph_arena *arena;
    reflection *kept;
} keeper;

static void keep_named(ph_context *cx, const keeper *k, const ph_reflective_call *call)
{
    ph_finder finder = {ph_program_of(cx), NULL, ph_arena_of(cx), ph_ir_of(cx)->method->owner->type->loader};
    ph_each(target, &call->targets)
        if (target->kind == PH_TARGET_UNKNOWN)
            ph_push(k->arena, &k->kept->named, target->type);
    ph_each(operands, &call->values)
        ph_each(operand, operands) {
            const ph_type *type = operand->kind == PH_KNOWN_CLASS ? operand->as.type : NULL;
            if (operand->kind == PH_KNOWN_STRING && call->api->search == PH_SEARCH_CLASS)
                type = ph_type_for_name(&finder, *operand->as.string);
            if (type)
                ph_push(k->arena, &k->kept->named, type);
        }
}

static ph_target kept_target(ph_arena *arena, ph_target target)
{
    if (target.kind == PH_TARGET_BUNDLE) {
        ph_string name = {ph_copy_string(arena, *target.name), target.name->length};
        target.name = ph_copy(arena, &name, sizeof name);
    } else if (target.kind == PH_TARGET_PROXY) {
        ph_known_array classes = *target.interfaces;
        classes.items = ph_copy(arena, classes.items, classes.count * sizeof *classes.items);
        target.interfaces = ph_copy(arena, &classes, sizeof classes);
    }
    return target;
}

static reflective_site kept_call(ph_arena *arena, const ph_reflective_call *call)
{
    reflective_site kept = {call->api, call->bci, call->status, call->via.count > 0, gap_in(arena, call)};
    ph_each(target, &call->targets)
        if (target->kind != PH_TARGET_RESOURCE)
            ph_push(arena, &kept.targets, kept_target(arena, *target));
    ph_each(operands, &call->values)
        if (call->api->search == PH_SEARCH_SERVICE && operands->items[0].kind == PH_KNOWN_CLASS)
            ph_push(arena, &kept.services, operands->items[0].as.type);
    return kept;
}

static void keep_reflection(ph_context *cx, void *user)
{
    const keeper *k = user;
    const ph_reflective_calls *calls = ph_need_reflection(cx);
    ph_each(call, calls) {
        /* The graph has models of its own for these. */
        if (call->is_reference || call->api->flags & PH_API_FACILITY)
            continue;
        keep_named(cx, k, call);
        ph_push(k->arena, &k->kept->sites, kept_call(k->arena, call));
    }
}

const reflection *ph_cg_resolve_reflection(ph_visitor *visitor, const ph_method *method, ph_arena *arena)
{
    keeper k = {arena, ph_new(arena, reflection, 1)};
    ph_error error;
    if (!ph_visit_method(visitor, method, keep_reflection, &k, &error))
        k.kept->fault = ph_copy_string(arena, ph_string_of(error.cause));
    return k.kept;
}
