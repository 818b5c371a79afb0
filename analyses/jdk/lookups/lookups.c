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

static void search(const ph_lookup *lookup)
{
    switch (lookup->api->search) {
    case PH_SEARCH_CLASS: ph_search_class(lookup); break;
    case PH_SEARCH_FIELD: ph_search_field(lookup); break;
    case PH_SEARCH_METHOD: ph_search_method(lookup); break;
    case PH_SEARCH_CONSTRUCTOR: ph_search_constructor(lookup); break;
    case PH_SEARCH_FIELDS: ph_search_fields(lookup); break;
    case PH_SEARCH_METHODS: ph_search_methods(lookup); break;
    case PH_SEARCH_CONSTRUCTORS: ph_search_constructors(lookup); break;
    case PH_SEARCH_MEMBER_CLASSES: ph_search_member_classes(lookup); break;
    case PH_SEARCH_NEST_MEMBERS: ph_search_nest_members(lookup); break;
    case PH_SEARCH_PERMITTED_SUBCLASSES: ph_search_permitted_subclasses(lookup); break;
    case PH_SEARCH_RECORD_COMPONENTS: ph_search_record_components(lookup); break;
    case PH_SEARCH_CLASS_HANDLE: ph_search_class_handle(lookup); break;
    case PH_SEARCH_FIELD_HANDLE: ph_search_field_handle(lookup); break;
    case PH_SEARCH_METHOD_HANDLE: ph_search_method_handle(lookup); break;
    case PH_SEARCH_CONSTRUCTOR_HANDLE: ph_search_constructor_handle(lookup); break;
    case PH_SEARCH_UPDATER: ph_search_updater(lookup); break;
    case PH_SEARCH_DEFAULT_CONSTRUCTOR: ph_search_default_constructor(lookup); break;
    case PH_SEARCH_ALLOCATION: search_allocation(lookup); break;
    case PH_SEARCH_ARRAY: search_array(lookup); break;
    case PH_SEARCH_PROXY: ph_search_proxy(lookup); break;
    case PH_SEARCH_SERVICE: ph_add_class(lookup, lookup->type); break;
    case PH_SEARCH_RESOURCE: search_resource(lookup); break;
    case PH_SEARCH_BUNDLE: ph_add_target(lookup, (ph_target){PH_TARGET_BUNDLE, .name = lookup->name}); break;
    case PH_SEARCH_OPERAND: ph_add_target(lookup, lookup->member); break;
    case PH_SEARCH_DESCRIPTOR: ph_search_descriptor(lookup); break;
    case PH_SEARCH_WRAPPER: ph_search_wrapper(lookup); break;
    case PH_SEARCH_SERIALIZATION: ph_search_serialization(lookup); break;
    case PH_SEARCH_SIGNERS: /* They are certificates, and no part of the program. */
    case PH_SEARCH_DATA: break;
    }
}

/* What each role is called, and the kind of value that it takes if that is just one. */
static const struct {
    const char *name;
    ph_known_kind kind;
} roles[] = {
    [PH_OPERAND_IGNORED] = {"operand"},
    [PH_OPERAND_CLASS] = {"class", PH_KNOWN_CLASS},
    [PH_OPERAND_RECEIVER] = {"receiver"},
    [PH_OPERAND_FIELD_TYPE] = {"field type", PH_KNOWN_CLASS},
    [PH_OPERAND_NAME] = {"name", PH_KNOWN_STRING},
    [PH_OPERAND_FLAG] = {"flag", PH_KNOWN_INT},
    [PH_OPERAND_PARAMETERS] = {"parameter types", PH_KNOWN_ARRAY},
    [PH_OPERAND_INTERFACES] = {"interfaces", PH_KNOWN_ARRAY},
    [PH_OPERAND_DIMENSIONS] = {"dimensions", PH_KNOWN_ARRAY},
    [PH_OPERAND_METHOD_TYPE] = {"method type", PH_KNOWN_METHOD_TYPE},
    [PH_OPERAND_LOOKUP] = {"lookup", PH_KNOWN_LOOKUP},
    [PH_OPERAND_FIELD] = {"member", PH_KNOWN_FIELD},
    [PH_OPERAND_METHOD] = {"member", PH_KNOWN_METHOD},
};

const char *ph_operand_name(const ph_reflective_api *api, uint32_t position)
{
    ph_operand_role role = position < strlen(api->operands) ? api->operands[position] : PH_OPERAND_IGNORED;
    if (role == PH_OPERAND_CONTEXT)
        return position ? "flag" : strstr(api->owner, "ClassLoader") ? "loader" : "module";
    return roles[role].name;
}

bool ph_fits_operand(char role, ph_known value)
{
    if (value.kind == PH_KNOWN_NULL)
        return role != PH_OPERAND_FLAG;
    if (!ph_operand_matters(role))
        return role == PH_OPERAND_IGNORED || value.kind != PH_NOT_KNOWN;
    if (role == PH_OPERAND_RECEIVER)
        return value.kind == PH_KNOWN_OBJECT ? value.as.object->is_exact
                                             : value.kind >= PH_KNOWN_STRING && value.kind <= PH_KNOWN_LOOKUP;
    if ((size_t)role >= PH_COUNT(roles) || !value.kind || value.kind != roles[(size_t)role].kind)
        return false;
    if (role == PH_OPERAND_PARAMETERS || role == PH_OPERAND_INTERFACES)
        ph_each(item, value.as.array)
            if (item->kind != PH_KNOWN_CLASS && item->kind != PH_KNOWN_NULL)
                return false;
    return true;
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
    search(&lookup);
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
