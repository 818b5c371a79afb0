/* From a tuple of operands to a search, and the searches that need no walk over classes. */
#include "lookup.h"

static void search_allocation(const ph_lookup *lookup)
{
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    if (!class_ || class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE))
        ph_add_exception(lookup, INSTANTIATION);
    else if (ph_type_is(lookup->type, "java/lang/Class"))
        ph_add_exception(lookup, ILLEGAL_ACCESS);
    else
        ph_add_class(lookup, lookup->type);
}

static void search_array(const ph_lookup *lookup)
{
    uint32_t dimensions = lookup->array ? lookup->array->count : 1;
    const ph_type *type = dimensions ? lookup->type : NULL;
    for (uint32_t i = 0; type && i < dimensions; i++)
        type = ph_array_of(ph_universe_for(lookup), type);
    if (type)
        ph_add_class(lookup, type);
    else
        ph_add_exception(lookup, ILLEGAL_ARGUMENT);
}

static void search_service(const ph_lookup *lookup)
{
    ph_add_class(lookup, lookup->type);
}

/* Class.getResource takes a name without a leading slash as relative to the class's package. */
static void search_resource(const ph_lookup *lookup)
{
    ph_string path = *lookup->name;
    bool takes_slash = !strstr(lookup->api->owner, "ClassLoader");
    if (takes_slash && path.length && path.chars[0] == '/') {
        path = (ph_string){path.chars + 1, path.length - 1};
    } else if (lookup->type) {
        const ph_type *element = ph_element_type(lookup->type);
        const char *neighbour = element->sort == PH_TYPE_CLASS ? element->name : "java/lang/";
        const char *slash = strrchr(neighbour, '/');
        ph_text text = {lookup->finder.arena};
        ph_put_bytes(&text, neighbour, slash ? (size_t)(slash + 1 - neighbour) : 0);
        ph_put_bytes(&text, path.chars, path.length);
        path = ph_text_string(&text);
    }
    const ph_string *name = ph_copy(lookup->finder.arena, &path, sizeof path);
    ph_add_target(lookup, (ph_target){PH_TARGET_RESOURCE, .name = name});
}

static void search_bundle(const ph_lookup *lookup)
{
    ph_add_target(lookup, (ph_target){PH_TARGET_BUNDLE, .name = lookup->name});
}

static void search_operand(const ph_lookup *lookup)
{
    ph_add_target(lookup, lookup->member);
}

static ph_searcher *const searchers[PH_SEARCH_COUNT] = {
    [PH_SEARCH_CLASS] = ph_search_class,
    [PH_SEARCH_FIELD] = ph_search_field,
    [PH_SEARCH_METHOD] = ph_search_method,
    [PH_SEARCH_CONSTRUCTOR] = ph_search_constructor,
    [PH_SEARCH_FIELDS] = ph_search_fields,
    [PH_SEARCH_METHODS] = ph_search_methods,
    [PH_SEARCH_CONSTRUCTORS] = ph_search_constructors,
    [PH_SEARCH_MEMBER_CLASSES] = ph_search_member_classes,
    [PH_SEARCH_NEST_MEMBERS] = ph_search_nest_members,
    [PH_SEARCH_PERMITTED_SUBCLASSES] = ph_search_permitted_subclasses,
    [PH_SEARCH_RECORD_COMPONENTS] = ph_search_record_components,
    [PH_SEARCH_SIGNERS] = NULL, /* they are certificates, and no part of the program */
    [PH_SEARCH_CLASS_HANDLE] = ph_search_class_handle,
    [PH_SEARCH_FIELD_HANDLE] = ph_search_field_handle,
    [PH_SEARCH_METHOD_HANDLE] = ph_search_method_handle,
    [PH_SEARCH_CONSTRUCTOR_HANDLE] = ph_search_constructor_handle,
    [PH_SEARCH_UPDATER] = ph_search_updater,
    [PH_SEARCH_DEFAULT_CONSTRUCTOR] = ph_search_default_constructor,
    [PH_SEARCH_ALLOCATION] = search_allocation,
    [PH_SEARCH_ARRAY] = search_array,
    [PH_SEARCH_PROXY] = ph_search_proxy,
    [PH_SEARCH_SERVICE] = search_service,
    [PH_SEARCH_RESOURCE] = search_resource,
    [PH_SEARCH_BUNDLE] = search_bundle,
    [PH_SEARCH_OPERAND] = search_operand,
    [PH_SEARCH_DESCRIPTOR] = ph_search_descriptor,
    [PH_SEARCH_WRAPPER] = ph_search_wrapper,
    [PH_SEARCH_SERIALIZATION] = ph_search_serialization,
};

static bool is_array_of_classes(ph_known value)
{
    if (value.kind != PH_KNOWN_ARRAY)
        return false;
    ph_each(item, value.as.array) {
        if (item->kind != PH_KNOWN_CLASS && item->kind != PH_KNOWN_NULL)
            return false;
    }
    return true;
}

bool ph_fits_operand(char role, ph_known value)
{
    if (value.kind == PH_KNOWN_NULL)
        return role != PH_OPERAND_FLAG;
    switch ((ph_operand_role)role) {
    case PH_OPERAND_IGNORED: return true;
    case PH_OPERAND_CONTEXT: return value.kind != PH_NOT_KNOWN;
    case PH_OPERAND_CLASS:
    case PH_OPERAND_FIELD_TYPE: return value.kind == PH_KNOWN_CLASS;
    case PH_OPERAND_RECEIVER:
        return value.kind == PH_KNOWN_OBJECT ? value.as.object->is_exact
                                             : value.kind >= PH_KNOWN_STRING && value.kind <= PH_KNOWN_LOOKUP;
    case PH_OPERAND_NAME: return value.kind == PH_KNOWN_STRING;
    case PH_OPERAND_FLAG: return value.kind == PH_KNOWN_INT;
    case PH_OPERAND_PARAMETERS:
    case PH_OPERAND_INTERFACES: return is_array_of_classes(value);
    case PH_OPERAND_DIMENSIONS: return value.kind == PH_KNOWN_ARRAY;
    case PH_OPERAND_METHOD_TYPE: return value.kind == PH_KNOWN_METHOD_TYPE;
    case PH_OPERAND_LOOKUP: return value.kind == PH_KNOWN_LOOKUP;
    case PH_OPERAND_FIELD: return value.kind == PH_KNOWN_FIELD;
    case PH_OPERAND_METHOD: return value.kind == PH_KNOWN_METHOD;
    }
    return false;
}

ph_known ph_as_operand(const ph_finder *finder, char role, ph_known value)
{
    if (role != PH_OPERAND_RECEIVER || value.kind == PH_KNOWN_NULL)
        return value;
    return ph_known_of_type(PH_KNOWN_CLASS, ph_known_type(ph_program_universe(finder->program), value));
}

/* Puts an operand in its place. Returns false for a null that the method refuses. */
static bool take_operand(ph_lookup *lookup, char role, ph_known value)
{
    static const ph_known_array no_parameters = {0};
    switch (value.kind) {
    case PH_KNOWN_NULL: lookup->array = &no_parameters; return role == PH_OPERAND_PARAMETERS;
    case PH_KNOWN_CLASS:
        *(lookup->type || role == PH_OPERAND_FIELD_TYPE ? &lookup->second_type : &lookup->type) =
            value.as.type;
        break;
    case PH_KNOWN_STRING: lookup->name = value.as.string; break;
    case PH_KNOWN_ARRAY: lookup->array = value.as.array; break;
    case PH_KNOWN_METHOD_TYPE: lookup->signature = value.as.signature; break;
    case PH_KNOWN_LOOKUP: lookup->lookup_type = value.as.type; break;
    case PH_KNOWN_FIELD: lookup->member = (ph_target){PH_TARGET_FIELD, .field = value.as.field}; break;
    case PH_KNOWN_METHOD: lookup->member = (ph_target){PH_TARGET_METHOD, .method = value.as.method}; break;
    default: break;
    }
    return true;
}

void ph_look_up(const ph_finder *finder, const ph_reflective_api *api, ph_tuple operands, ph_targets *targets)
{
    ph_lookup lookup = {*finder, api, api->flags, targets};
    const ph_known *operand = operands.items;
    for (const char *role = api->operands; *role; role++) {
        if (ph_operand_matters(*role) && !take_operand(&lookup, *role, *operand++)) {
            /* An updater wraps whatever its lookup throws. */
            ph_add_exception(&lookup,
                             api->search == PH_SEARCH_UPDATER ? "java/lang/RuntimeException" : NULL_POINTER);
            return;
        }
    }
    if (searchers[api->search])
        searchers[api->search](&lookup);
}

void ph_put_target_loader(ph_text *text, ph_target target)
{
    if (target.kind == PH_TARGET_CLASS)
        ph_put_loader(text, target.type);
    else if (target.kind == PH_TARGET_FIELD)
        ph_put_loader(text, target.field->owner->type);
    else if (target.kind == PH_TARGET_METHOD)
        ph_put_loader(text, target.method->owner->type);
}

void ph_put_target(ph_text *text, ph_target target)
{
    switch (target.kind) {
    case PH_TARGET_CLASS: ph_put_type(text, target.type); break;
    case PH_TARGET_FIELD: ph_put_field(text, target.field); break;
    case PH_TARGET_METHOD: ph_put_method(text, target.method); break;
    case PH_TARGET_RESOURCE:
    case PH_TARGET_BUNDLE: ph_put_visible(text, *target.name); break;
    case PH_TARGET_PROXY:
        ph_put(text, "proxy:");
        ph_each(item, target.interfaces) {
            ph_put(text, item == target.interfaces->items ? "" : ",");
            ph_put_type(text, item->as.type);
        }
        break;
    case PH_TARGET_EXCEPTION:
        ph_put(text, "throws:");
        for (const char *c = target.exception; *c; c++)
            ph_put_char(text, (char)(*c == '/' ? '.' : *c));
        break;
    case PH_TARGET_UNKNOWN:
        ph_put(text, "unknown:");
        ph_put_type(text, target.type);
        break;
    }
}
