/* What each reflective call needs registered. A bare type permits every query, also one that fails; invoking
 * or accessing a member needs the member, under the class that declares it. */
#include "document.h"

typedef struct registrar {
    ph_metadata *metadata;
    ph_finder finder;
    const char *caller;
} registrar;

static json_t *spelled_name(const registrar *r, ph_string name)
{
    ph_text text = {r->finder.arena};
    ph_put_visible(&text, name);
    return json_string(ph_text_chars(&text));
}

static json_t *spelled_type(const registrar *r, const ph_type *type)
{
    return json_string(ph_type_name(r->finder.arena, type));
}

/* The caller holds the lock. */
static void add(const registrar *r, ph_wanted_entry wanted)
{
    wanted.reached_type = r->caller;
    ph_push(&r->metadata->arena, &r->metadata->wanted, wanted);
}

static void add_to_type(const registrar *r, const ph_type *type, const char *list, json_t *member,
                        bool is_public)
{
    add(r, (ph_wanted_entry){"reflection", "type", spelled_type(r, type), list, member, is_public});
}

static void add_type(const registrar *r, const ph_type *type)
{
    if (type)
        add_to_type(r, type, NULL, NULL, false);
}

static json_t *spelled_types(const registrar *r, ph_known classes)
{
    json_t *list = json_array();
    if (classes.kind == PH_KNOWN_METHOD_TYPE)
        for (uint32_t i = 0; i < classes.as.signature->parameter_count; i++)
            json_array_append_new(list, spelled_type(r, classes.as.signature->parameters[i]));
    if (classes.kind == PH_KNOWN_ARRAY)
        ph_each(item, classes.as.array)
            if (item->kind == PH_KNOWN_CLASS)
                json_array_append_new(list, spelled_type(r, item->as.type));
    return list;
}

static void add_method(const registrar *r, const ph_type *owner, ph_string name, ph_known parameters,
                       bool is_public)
{
    json_t *method = json_pack("{s:o, s:o}", "name", spelled_name(r, name), "parameterTypes",
                               spelled_types(r, parameters));
    add_to_type(r, owner, "methods", method, is_public);
}

static void add_field(const registrar *r, const ph_type *owner, ph_string name, bool is_public)
{
    add_to_type(r, owner, "fields", json_pack("{s:o}", "name", spelled_name(r, name)), is_public);
}

static void add_resource(const registrar *r, ph_string path)
{
    ph_text glob = {r->finder.arena};
    while (path.length && path.chars[path.length - 1] == '/')
        path.length--;
    for (size_t i = 0; i < path.length; i++) {
        ph_put(&glob, path.chars[i] == '*' ? "\\" : "");
        ph_put_char(&glob, path.chars[i]);
    }
    if (glob.length)
        add(r, (ph_wanted_entry){"resources", "glob", spelled_name(r, ph_text_string(&glob))});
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
        add(r, (ph_wanted_entry){"reflection", "type",
                                 json_pack("{s:o}", "proxy", spelled_types(r, interfaces))});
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
        add_field(r, owner.as.type, *name.as.string, false);
    else
        add_method(r, owner.as.type, name.kind ? *name.as.string : ph_string_of("<init>"),
                   operand(api, operands, "PT"), false);
}

static void add_members(const registrar *r, const ph_reflective_api *api, ph_tuple operands,
                        ph_targets targets)
{
    ph_each(target, &targets) {
        if (target->kind == PH_TARGET_METHOD)
            add_method(r, target->method->owner->type, ph_atom_string(target->method->name),
                       (ph_known){PH_KNOWN_METHOD_TYPE, {.signature = target->method->signature}},
                       target->method->flags & PH_ACC_PUBLIC);
        else if (target->kind == PH_TARGET_FIELD)
            add_field(r, target->field->owner->type, ph_atom_string(target->field->name),
                      target->field->flags & PH_ACC_PUBLIC);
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
                add_type(r, target->type);
    } else if (class_.kind == PH_KNOWN_CLASS) {
        add_type(r, class_.as.type);
    } else if (name.kind == PH_KNOWN_STRING && !class_.kind) {
        add_type(r, ph_type_for_name(&r->finder, *name.as.string));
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
        add_to_type(r, class_.as.type, "unsafeAllocated", NULL, false);
    if (api->registration == PH_REGISTER_SERVICE && class_.kind == PH_KNOWN_CLASS)
        add_resource(r, ph_string_of(ph_format(r->finder.arena, "META-INF/services/%s",
                                               ph_type_name(r->finder.arena, class_.as.type))));
    add_proxy(r, operand(api, operands, "I"));
    ph_each(target, &targets) {
        if (target->kind == PH_TARGET_CLASS && api->registration == PH_REGISTER_SERIALIZATION)
            add_to_type(r, target->type, "serializable", NULL, false);
        else if (target->kind == PH_TARGET_PROXY && api->search == PH_SEARCH_WRAPPER)
            add_proxy(r, (ph_known){PH_KNOWN_ARRAY, {.array = target->interfaces}});
        else if (target->kind == PH_TARGET_RESOURCE)
            add_resource(r, *target->name);
        else if (target->kind == PH_TARGET_BUNDLE)
            add(r, (ph_wanted_entry){"resources", "bundle", spelled_name(r, *target->name)});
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

void ph_metadata_add(ph_metadata *metadata, ph_context *cx, const ph_reflective_calls *calls)
{
    registrar r = {metadata, {ph_program_of(cx), ph_workspace_of(cx), ph_arena_of(cx)}};
    pthread_mutex_lock(&metadata->lock);
    r.caller = ph_type_name(&metadata->arena, ph_ir_of(cx)->method->owner->type);
    ph_each(call, calls) {
        bool uses_member = call->values.count && may_use_member(cx, call);
        metadata->calls[call->status] += !call->via.count;
        ph_each(operands, &call->values)
            add_tuple(&r, call->api, *operands, uses_member);
    }
    pthread_mutex_unlock(&metadata->lock);
}
