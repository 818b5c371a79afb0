/* What each reflective call needs registered. A bare type permits every query, also one that fails; invoking
 * or accessing a member needs the member, under the class that declares it. */
#include "entries.h"

static ph_type_list types_in(const registrar *r, ph_known classes)
{
    if (classes.kind == PH_KNOWN_METHOD_TYPE)
        return (ph_type_list){classes.as.signature->parameters, classes.as.signature->parameter_count};
    ph_type_vector list = {0};
    if (classes.kind == PH_KNOWN_ARRAY)
        ph_each(item, classes.as.array)
            if (item->kind == PH_KNOWN_CLASS)
                ph_push(r->finder.arena, &list, item->as.type);
    return (ph_type_list){list.items, list.count};
}

/* The schema has no way to write any other proxy. */
static bool names_classes(ph_known list)
{
    if (list.kind != PH_KNOWN_ARRAY)
        return false;
    ph_each(item, list.as.array)
        if (item->kind != PH_KNOWN_CLASS || item->as.type->sort != PH_TYPE_CLASS)
            return false;
    return list.as.array->count > 0;
}

static void add_proxy(const registrar *r, ph_known interfaces)
{
    if (names_classes(interfaces))
        ph_want_proxy(r, types_in(r, interfaces));
}

/* The first operand with one of these roles; not known if there is none. */
static ph_known operand(const ph_reflective_api *api, ph_tuple operands, const char *roles)
{
    const ph_known *next = operands.items;
    for (const char *role = api->operands; *role; next += ph_operand_matters(*role++))
        if (strchr(roles, *role))
            return *next;
    return (ph_known){PH_NOT_KNOWN};
}

/* The class path cannot tell which class declares the member, so the best that can be done is to take the
 * call at its word. */
static void add_member_by_name(const registrar *r, const ph_reflective_api *api, ph_tuple operands)
{
    ph_known owner = operand(api, operands, strchr(api->operands, PH_OPERAND_CLASS) ? "C" : "RV");
    ph_known name = operand(api, operands, "N");
    if (owner.kind != PH_KNOWN_CLASS || name.kind == PH_KNOWN_NULL)
        return;
    if (api->search == PH_SEARCH_FIELD || api->search == PH_SEARCH_FIELD_HANDLE ||
        api->search == PH_SEARCH_UPDATER)
        ph_want_field_named(r, owner.as.type, *name.as.string, false);
    else
        ph_want_method_named(r, owner.as.type, name.kind ? *name.as.string : ph_string_of("<init>"),
                             types_in(r, operand(api, operands, "PT")), false);
}

static void add_members(const registrar *r, const ph_reflective_api *api, ph_tuple operands,
                        ph_targets targets)
{
    ph_each(target, &targets) {
        if (target->kind == PH_TARGET_METHOD)
            ph_want_method(r, target->method);
        else if (target->kind == PH_TARGET_FIELD)
            ph_want_field(r, target->field);
        else if (target->kind == PH_TARGET_UNKNOWN && targets.count == 1)
            add_member_by_name(r, api, operands);
    }
}

static void add_named_or_queried(const registrar *r, const ph_reflective_api *api, ph_tuple operands,
                                 ph_targets targets)
{
    ph_known class_ = operand(api, operands, "C");
    ph_known name = operand(api, operands, "N");
    if (api->search == PH_SEARCH_ARRAY || api->search == PH_SEARCH_DESCRIPTOR) {
        ph_each(target, &targets)
            if (target->kind == PH_TARGET_CLASS)
                ph_want_type(r, target->type);
    } else if (class_.kind == PH_KNOWN_CLASS) {
        ph_want_type(r, class_.as.type);
    } else if (name.kind == PH_KNOWN_STRING && !class_.kind) {
        ph_want_type(r, ph_type_for_name(&r->finder, *name.as.string));
    }
}

static void add_tuple(const registrar *r, const ph_reflective_api *api, ph_tuple operands,
                      bool may_use_member)
{
    ph_targets targets = {0};
    ph_look_up(&r->finder, api, operands, &targets);
    ph_known class_ = operand(api, operands, "C");
    if (api->registration == PH_REGISTER_TYPE || api->registration == PH_REGISTER_MEMBER ||
        api->registration == PH_REGISTER_SERVICE)
        add_named_or_queried(r, api, operands, targets);
    if (api->registration == PH_REGISTER_MEMBER || may_use_member)
        add_members(r, api, operands, targets);
    if (api->registration == PH_REGISTER_ALLOCATION && class_.kind == PH_KNOWN_CLASS)
        ph_want_flag(r, class_.as.type, "unsafeAllocated");
    if (api->registration == PH_REGISTER_SERVICE && class_.kind == PH_KNOWN_CLASS)
        ph_want_resource(r, ph_string_of(ph_format(r->finder.arena, "META-INF/services/%s",
                                                   ph_type_name(r->finder.arena, class_.as.type))));
    add_proxy(r, operand(api, operands, "I"));
    ph_each(target, &targets) {
        if (target->kind == PH_TARGET_CLASS && api->registration == PH_REGISTER_SERIALIZATION)
            ph_want_flag(r, target->type, "serializable");
        else if (target->kind == PH_TARGET_PROXY && api->search == PH_SEARCH_WRAPPER)
            add_proxy(r, (ph_known){PH_KNOWN_ARRAY, {.array = target->interfaces}});
        else if (target->kind == PH_TARGET_RESOURCE)
            ph_want_resource(r, *target->name);
        else if (target->kind == PH_TARGET_BUNDLE)
            ph_want_bundle(r, *target->name);
    }
}

/* Whether an instruction can only ask about the member that `member` holds, and not use it or hand it on. */
static bool only_asks(const ph_ir *ir, ph_value user, ph_value member)
{
    const ph_method_ref *callee = ph_callee(ir, user);
    if (!callee || callee->owner->sort != PH_TYPE_CLASS)
        return ph_op(ir, user) == PH_IF;
    return ph_arg(ir, user, 0) == member && ph_op(ir, user) == PH_INVOKEVIRTUAL &&
           (ph_arg_count(ir, user) == 1 || ph_arg(ir, user, 1) != member) &&
           !ph_may_be_reflective(ph_atom_string(callee->owner->name), ph_atom_string(callee->name));
}

/* A member that is looked up may be invoked far away, at a call that no level resolves. So it is registered
 * at its lookup, unless the lookup is plainly just a probe. */
static bool may_use_member(ph_context *cx, const ph_reflective_call *call)
{
    const ph_ir *ir = ph_ir_of(cx);
    ph_search search = call->api->search;
    if (search != PH_SEARCH_FIELD && search != PH_SEARCH_METHOD && search != PH_SEARCH_CONSTRUCTOR)
        return false;
    for (ph_value v = 0; (v = ph_next_at_bci(ir, call->bci, v));) {
        if (!ph_callee(ir, v))
            continue;
        if (!ph_method_ref_is(ph_callee(ir, v), call->api->owner, call->api->name, NULL))
            return true;
        ph_each_use(user, ph_need_uses(cx), v)
            if (!only_asks(ir, user, v))
                return true;
    }
    return false;
}

static bool is_open(const ph_reflective_call *call)
{
    return call->status == PH_CALL_PARTIAL || call->status == PH_CALL_UNRESOLVED;
}

/* Some operands of a call that is not resolved come from paths that never run: arrays from a loop that adds
 * dimensions, and text that can name no class. */
static bool is_unlikely(const ph_reflective_call *call, ph_tuple operands)
{
    enum { MOST_DIMENSIONS = 3 };
    ph_known known = operand(call->api, operands, "CN");
    size_t dimensions = known.kind == PH_KNOWN_CLASS ? known.as.type->dimensions : 0;
    while (known.kind == PH_KNOWN_STRING && dimensions < known.as.string->length &&
           known.as.string->chars[dimensions] == '[')
        dimensions++;
    bool is_prose = call->api->search == PH_SEARCH_CLASS && known.kind == PH_KNOWN_STRING &&
                    (memchr(known.as.string->chars, ' ', known.as.string->length) ||
                     memchr(known.as.string->chars, ':', known.as.string->length));
    return is_open(call) && (dimensions >= MOST_DIMENSIONS || is_prose);
}

static void record_call(ph_metadata *metadata, const ph_method *method, const ph_reflective_call *call)
{
    ph_call_record *record =
        ph_map_ensure(&metadata->arena, &metadata->sites, (uintptr_t)method, call->bci, sizeof *record);
    record->api = call->api;
    record->is_open |= is_open(call);
    if (is_open(call) && ph_is_input(method->owner))
        ph_push(&metadata->arena, &metadata->open_calls, (ph_open_call){method, call->line, call->api});
    ph_each(target, &call->targets) {
        if (target->kind == PH_TARGET_CLASS)
            ph_push(&metadata->arena, &record->classes, target->type);
        for (uint32_t i = 0; target->kind == PH_TARGET_PROXY && i < target->interfaces->count; i++)
            if (target->interfaces->items[i].kind == PH_KNOWN_CLASS)
                ph_push(&metadata->arena, &record->classes, target->interfaces->items[i].as.type);
    }
}

static void record_wrapper_call(ph_metadata *metadata, const ph_reflective_call *call)
{
    ph_call_record *record =
        ph_map_ensure(&metadata->arena, &metadata->sites, (uintptr_t)call->via.items[call->via.count - 1],
                      THROUGH_WRAPPER, sizeof *record);
    ph_each(target, &call->targets)
        if (call->api->search == PH_SEARCH_CLASS && target->kind == PH_TARGET_CLASS &&
            target->type->sort == PH_TYPE_CLASS)
            ph_push(&metadata->arena, &record->classes, target->type);
}

void ph_metadata_add(ph_metadata *metadata, ph_context *cx, const ph_reflective_calls *calls)
{
    const ph_method *method = ph_ir_of(cx)->method;
    registrar r = {metadata, {ph_program_of(cx), ph_workspace_of(cx), ph_arena_of(cx)}};
    pthread_mutex_lock(&metadata->lock);
    r.condition = ph_type_name(&metadata->arena, method->owner->type);
    ph_each(call, calls) {
        bool uses_member = call->values.count && may_use_member(cx, call);
        ph_text reason = {&metadata->arena};
        ph_put_format(&reason, "%s calls ", ph_short_method_name(r.finder.arena, method));
        ph_put_short_api(&reason, call->api);
        r.reason = ph_text_chars(&reason);
        metadata->calls[call->status] += !call->via.count;
        if (call->via.count)
            record_wrapper_call(metadata, call);
        if (!call->via.count && !call->is_reference)
            record_call(metadata, method, call);
        else if (call->is_reference && is_open(call) && ph_is_input(method->owner))
            ph_leave_to_user(metadata, method, call->line,
                             "a method reference makes a lookup with operands that phial does not follow; "
                             "add an entry for each thing that it may look up");
        ph_each(operands, &call->values)
            if (!is_unlikely(call, *operands))
                add_tuple(&r, call->api, *operands, uses_member);
    }
    pthread_mutex_unlock(&metadata->lock);
}
