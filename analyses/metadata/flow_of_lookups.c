/* What each reflective call demands of its operands, and how it leads from a class to members and names. */
#include "flow_builder.h"
#include <phial/jdk.h>
#include <phial/source.h>
#include <stdlib.h>

enum { FOLLOWED_TYPES = FIELD_TYPES | SIGNATURE_TYPES };

static ph_value operand_in_role(const flow_builder *b, ph_value call, const ph_reflective_api *api,
                                const char *roles)
{
    const char *role = strpbrk(api->operands, roles);
    return role ? ph_arg(b->ir, call, (uint32_t)(role - api->operands)) : 0;
}

static void demand(flow_builder *b, ph_value operand, flow_view view, uint32_t uses,
                   const ph_reflective_api *api)
{
    flow_sink sink = {b->ir->method, api};
    ph_flow_demand(b->g, ph_flow_value(b, operand), DIRECTLY, view, uses,
                   ph_copy(b->g->arena, &sink, sizeof sink));
}

static uint32_t uses_of_member(const ph_reflective_api *api)
{
    return strchr(api->operands, PH_OPERAND_FIELD)                             ? FIELDS
           : strstr(api->name, "Instance") || strstr(api->name, "Constructor") ? CONSTRUCTED
                                                                               : METHODS;
}

/* What the call does with the class that its operand is, or belongs to. */
static uint32_t uses_of_class(const ph_reflective_api *api, bool has_constant_name)
{
    switch (api->search) {
    case PH_SEARCH_FIELD_HANDLE:
    case PH_SEARCH_UPDATER: return QUERIED | (has_constant_name ? NAMED_MEMBERS : FIELDS);
    case PH_SEARCH_METHOD_HANDLE: return QUERIED | (has_constant_name ? NAMED_MEMBERS : METHODS);
    case PH_SEARCH_CONSTRUCTOR_HANDLE:
    case PH_SEARCH_DEFAULT_CONSTRUCTOR: return QUERIED | CONSTRUCTED;
    case PH_SEARCH_ALLOCATION: return ALLOCATED;
    case PH_SEARCH_ARRAY: return IN_ARRAY;
    case PH_SEARCH_PROXY:
    case PH_SEARCH_WRAPPER: return PROXIED;
    case PH_SEARCH_SERVICE: return SERVICE;
    case PH_SEARCH_SERIALIZATION: return api->flags & PH_API_WRITES_FIELD ? ALLOCATED : SERIALIZED;
    case PH_SEARCH_OPERAND: return uses_of_member(api);
    case PH_SEARCH_RESOURCE: return 0;
    default: return QUERIED;
    }
}

/* The uses of its result that tell something about the class that it asks. */
static uint32_t uses_kept(const ph_reflective_api *api)
{
    switch (api->search) {
    case PH_SEARCH_FIELD:
    case PH_SEARCH_FIELDS: return FIELDS | FIELD_TYPES;
    case PH_SEARCH_METHOD:
    case PH_SEARCH_METHODS:
    case PH_SEARCH_RECORD_COMPONENTS: return METHODS | FOLLOWED_TYPES;
    case PH_SEARCH_CONSTRUCTOR:
    case PH_SEARCH_CONSTRUCTORS:
    case PH_SEARCH_PERMITTED_SUBCLASSES: return CLASS_USES;
    default: return 0;
    }
}

static int by_name(const void *left, const void *right)
{
    const ph_type *const *a = left;
    const ph_type *const *b = right;
    return strcmp((*a)->name, (*b)->name);
}

/* Their names may be put together in ways that the graph does not follow. Threads have added them in any
 * order. */
static void add_classes_of_callers(flow_builder *b, ph_value call)
{
    ph_call_record *record = ph_map_get(b->sites, (uintptr_t)b->ir->method, THROUGH_WRAPPER);
    if (!record)
        return;
    ph_sort_items(&record->classes, by_name);
    ph_each(type, &record->classes)
        if (type == record->classes.items || type[-1] != *type)
            ph_flow_add_source(b, call, (flow_source){SOURCE_CLASS, .type = *type});
}

static void link_class_lookup(flow_builder *b, ph_value call, const ph_call_record *record)
{
    ph_value name = operand_in_role(b, call, record->api, "N");
    ph_each(type, &record->classes)
        ph_flow_add_source(b, call, (flow_source){SOURCE_CLASS, .type = *type, .is_looked_up = true});
    if (!record->is_open)
        return;
    add_classes_of_callers(b, call);
    ph_flow_convert(b, name, call, (flow_edge){.from_view = AS_NAME, AS_CLASS, .keeps = CLASS_USES});
    demand(b, name, AS_NAME, QUERIED, record->api);
    ph_push(b->g->arena, &b->g->found_by_name, ph_flow_value(b, call));
}

/* A facility such as java.beans or JMX takes its operands for beans. */
static void link_facility(flow_builder *b, ph_value call, const ph_reflective_api *api)
{
    if (api->registration == PH_REGISTER_SERIALIZATION && !(api->flags & PH_API_CALLS_BY_NAME)) {
        ph_push(b->g->arena, &b->g->deserialized, ph_flow_value(b, call));
        return;
    }
    const ph_signature *signature = ph_callee(b->ir, call)->signature;
    bool introspects = ph_class_has_trait(api->owner, PH_CLASS_DESCRIBES_CLASS);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        ph_value operand = ph_arg(b->ir, call, ph_arg_count(b->ir, call) - signature->parameter_count + i);
        bool is_class = ph_type_is(signature->parameters[i], "java/lang/Class");
        if (is_class || ph_type_is(signature->parameters[i], "java/lang/Object"))
            demand(b, operand, is_class ? AS_CLASS : AS_OBJECT,
                   introspects ? QUERIED : QUERIED | METHODS | CONSTRUCTED, api);
        if (is_class && introspects)
            ph_flow_convert(b, operand, call,
                            (flow_edge){.from_view = AS_CLASS, AS_CLASS, .keeps = METHODS | FOLLOWED_TYPES});
    }
}

static void note_member_name(flow_builder *b, ph_string name)
{
    name.chars = ph_copy_string(b->g->arena, name);
    ph_dictionary_add(b->g->arena, &b->g->member_names, name);
}

/* `method.getName().equals("create")` is a lookup by name too. */
static void note_compared_name(flow_builder *b, ph_value name, ph_value other)
{
    const ph_method_ref *getter = ph_callee(b->ir, other);
    if (getter && ph_as_string(b->ir, name) &&
        ph_method_ref_is(getter, "java/lang/reflect/Method", "getName", NULL) &&
        !ph_is_listed(ph_copy_string(&b->scratch, *ph_as_string(b->ir, name)),
                      PH_ONE_OF("clone", "equals", "finalize", "hashCode", "toString")))
        note_member_name(b, *ph_as_string(b->ir, name));
}

static void link_member_lookup(flow_builder *b, ph_value call, const ph_call_record *record)
{
    const ph_reflective_api *api = record->api;
    ph_value subject = operand_in_role(b, call, api, "CRIFM");
    ph_value name = operand_in_role(b, call, api, "N");
    const ph_string *constant = name ? ph_as_string(b->ir, name) : NULL;
    uint8_t view = strchr(api->operands, PH_OPERAND_RECEIVER) ? AS_OBJECT : AS_CLASS;
    b->g->finds_allocator |= constant && ph_string_is(*constant, "allocateInstance");
    b->g->lists_own_methods |= api->search == PH_SEARCH_METHODS && strstr(api->name, "Declared") &&
                               ph_is_own(b->g, b->ir->method->owner);
    if (constant && record->is_open)
        note_member_name(b, *constant);
    if (record->is_open)
        demand(b, subject, view, uses_of_class(api, constant), api);
    if (constant && record->is_open)
        ph_flow_convert(b, subject, call,
                        (flow_edge){.from_view = view,
                                    AS_CLASS,
                                    .tests = FIELDS | METHODS | (uint32_t)RETURNED << AS_CLASS,
                                    NAMED_MEMBERS});
    else if (uses_kept(api) && (record->is_open || !name))
        ph_flow_convert(b, subject, call, (flow_edge){.from_view = view, AS_CLASS, .keeps = uses_kept(api)});
    if (!record->is_open || !(uses_of_class(api, constant) & (CONSTRUCTED | ALLOCATED)))
        return;
    ph_flow_convert(b, subject, call, (flow_edge){.from_view = AS_CLASS, AS_OBJECT, .keeps = CLASS_USES});
    ph_push(b->g->arena, &b->g->made, ph_flow_value(b, call));
}

static bool has_one_item(const ph_ir *ir, ph_value array)
{
    ph_value length = array && ph_op(ir, array) == PH_NEWARRAY ? ph_arg(ir, array, 0) : 0;
    return length && ph_op(ir, length) == PH_INT && ph_constant_of(ir, length).as.bits == 1;
}

static void note_operands(flow_builder *b, ph_value call, const ph_reflective_api *api)
{
    flow_operand operand = {.method = b->ir->method, .line = ph_line_of(b->ir, call), api};
    bool needs_name = api->search == PH_SEARCH_RESOURCE || !strpbrk(api->operands, "CRIFM");
    operand.node = ph_flow_value(b, operand_in_role(b, call, api, needs_name ? "N" : "CRIFM"));
    operand.is_list =
        api->search == PH_SEARCH_PROXY && !has_one_item(b->ir, operand_in_role(b, call, api, "I"));
    ph_push(b->g->arena, &b->g->operands, operand);
}

bool ph_flow_add_lookup(flow_builder *b, ph_value call)
{
    const ph_call_record *record = ph_map_get(b->sites, (uintptr_t)b->ir->method, ph_bci(b->ir, call));
    if (!record)
        return false;
    const ph_reflective_api *api = record->api;
    if (record->is_open && ph_is_own(b->g, b->ir->method->owner))
        note_operands(b, call, api);
    switch (api->search) {
    case PH_SEARCH_CLASS:
    case PH_SEARCH_CLASS_HANDLE: link_class_lookup(b, call, record); break;
    case PH_SEARCH_DATA: link_facility(b, call, api); break;
    case PH_SEARCH_RESOURCE:
    case PH_SEARCH_BUNDLE:
        b->g->has_open_resource |= record->is_open;
        if (record->is_open)
            demand(b, operand_in_role(b, call, api, "N"), AS_NAME,
                   api->search == PH_SEARCH_BUNDLE ? BUNDLE : RESOURCE, api);
        break;
    case PH_SEARCH_PROXY:
        ph_each(type, &record->classes)
            ph_flow_add_source(b, call, (flow_source){SOURCE_PROXY, .type = *type});
        link_member_lookup(b, call, record);
        break;
    default: link_member_lookup(b, call, record);
    }
    return true;
}

bool ph_flow_add_class_query(flow_builder *b, ph_value call)
{
    const ph_method_ref *callee = ph_callee(b->ir, call);
    const ph_type *owner = callee->owner;
    ph_value first = ph_arg(b->ir, call, 0);
    flow_edge edge = {
        .from_view = AS_CLASS, AS_CLASS, .keeps = CLASS_USES, CLASS_USES | (uint32_t)RETURNED << AS_CLASS};
    if (ph_method_ref_is(callee, "java/lang/String", "equals", "(Ljava/lang/Object;)Z")) {
        note_compared_name(b, first, ph_arg(b->ir, call, 1));
        note_compared_name(b, ph_arg(b->ir, call, 1), first);
        return true;
    }
    if (strcmp(callee->name, "getClass") == 0 && !callee->signature->parameter_count) {
        edge.from_view = AS_OBJECT;
    } else if (ph_method_has_trait(owner, callee->name, PH_METHOD_OPENS_FIELD)) {
        demand(b, ph_arg(b->ir, call, 1), AS_CLASS, FIELDS, NULL);
    } else if (owner->sort != PH_TYPE_CLASS || !ph_class_has_trait(owner->name, PH_CLASS_DESCRIBES_CLASS) ||
               ph_type_is(owner, "java/lang/reflect/InvocationHandler")) {
        return false;
    } else if (ph_method_ref_is(callee, "java/lang/Class", "cast", NULL)) {
        ph_flow_link(b, ph_arg(b->ir, call, 1), call, EDGE_COPY);
        return true;
    } else if (strstr(callee->name, "Annotation")) {
        return true;
    } else if (ph_method_has_trait(owner, callee->name, PH_METHOD_GIVES_CLASS_NAME)) {
        edge.to_view = AS_NAME;
    } else if (ph_method_has_trait(owner, callee->name, PH_METHOD_GIVES_FIELD_TYPE)) {
        edge.adds = FIELD_TYPES;
    } else if (ph_method_has_trait(owner, callee->name, PH_METHOD_GIVES_SIGNATURE_TYPE)) {
        edge.adds = SIGNATURE_TYPES;
    }
    ph_flow_convert(b, first, call, edge);
    return true;
}
