/* Lookups of a class by name, and of what the attributes of a class list. */
#include "query.h"
#include <phial/resolution.h>

/* Empty, which is no class's name, if the name is in that form already. */
static ph_string internal_form(const ph_finder *finder, ph_string name)
{
    if (!name.length || memchr(name.chars, '/', name.length))
        return ph_string_of("");
    char *internal = ph_copy_string(finder->arena, name);
    for (char *dot = internal; (dot = strchr(dot, '.'));)
        *dot = '/';
    return (ph_string){internal, name.length};
}

const ph_type *ph_type_for_name(const ph_finder *finder, ph_string name)
{
    return ph_type_asked_for(finder->program, finder->loader, internal_form(finder, name));
}

ph_found_types ph_types_for_name(const ph_finder *finder, const ph_reflective_api *api, ph_string name)
{
    bool chooses_loader = strlen(api->operands) > 1;
    ph_found_types types = chooses_loader
                               ? ph_namesakes(finder->program, internal_form(finder, name), finder->arena)
                               : (ph_found_types){0};
    if (types.count)
        return types;
    const ph_type *own = ph_type_for_name(finder, name);
    return (ph_found_types){ph_copy(finder->arena, &own, sizeof(void *)), own != NULL};
}

static void search_for(const ph_query *query, const ph_type *type)
{
    if (type && type->sort == PH_TYPE_ARRAY && !(query->flags & PH_API_FINDS_ARRAYS))
        type = NULL;
    const ph_type *element = type ? ph_element_type(type) : NULL;
    if (element && element->sort == PH_TYPE_CLASS) {
        const ph_class *class_ = ph_load_if_present(query->finder.program, element);
        if (class_ && class_->is_circular) {
            ph_add_exception(query, ph_linkage_error(PH_CLASS_CIRCULARITY_ERROR));
            return;
        }
        type = class_ ? type : NULL;
    }
    if (type)
        ph_add_class(query, type);
    else if (!(query->flags & PH_API_GIVES_NULL))
        ph_add_exception(query, CLASS_NOT_FOUND);
}

void ph_search_class(const ph_query *query)
{
    ph_found_types types = ph_types_for_name(&query->finder, query->api, *query->name);
    ph_each(type, &types)
        search_for(query, *type);
    if (!types.count)
        search_for(query, NULL);
}

/* ---- Attributes ---- */

typedef struct {
    ph_class_file *file;
    ph_bytes rest;
} attribute_reader;

static void skip(attribute_reader *reader, size_t size)
{
    size = PH_MIN(size, reader->rest.size);
    if (size)
        reader->rest = (ph_bytes){reader->rest.data + size, reader->rest.size - size};
}

/* Past the end this gives 0, which is no pool index. */
static uint32_t take_u2(attribute_reader *reader)
{
    uint32_t number = reader->rest.size < 2 ? 0 : (uint32_t)reader->rest.data[0] << 8 | reader->rest.data[1];
    skip(reader, 2);
    return number;
}

static const ph_type *take_class(attribute_reader *reader)
{
    uint32_t index = take_u2(reader);
    return index ? ph_pool_type(reader->file, index) : NULL;
}

/* The JVM ignores an attribute in a class file from before it knew the attribute. */
enum { ANY_VERSION = 0, FIRST_WITH_NESTS = 55, FIRST_WITH_RECORDS = 60, FIRST_WITH_SEALING = 61 };

/* An attribute that is absent reads as empty. If the class cannot be read, that is now among the targets. */
static attribute_reader open_attribute(const ph_query *query, const ph_class *class_, const char *name,
                                       unsigned first_version)
{
    attribute_reader reader = {0};
    if (!class_ || ph_stops_at(query, class_) || class_->major_version < first_version)
        return reader;
    ph_error error;
    reader.file = ph_open_class(query->finder.workspace, class_->type, &error);
    if (reader.file)
        reader.rest = ph_class_attribute(reader.file, name);
    else
        ph_add_unknown(query, class_);
    return reader;
}

static void add_listed_classes(const ph_query *query, attribute_reader reader)
{
    for (uint32_t count = take_u2(&reader); count; count--) {
        const ph_type *type = take_class(&reader);
        if (type)
            ph_add_class(query, type);
    }
}

static void add_member_classes(const ph_query *query, const ph_class *class_)
{
    attribute_reader reader = open_attribute(query, class_, "InnerClasses", ANY_VERSION);
    for (uint32_t count = take_u2(&reader); count; count--) {
        const ph_type *inner = take_class(&reader);
        const ph_type *outer = take_class(&reader);
        take_u2(&reader); /* its simple name */
        bool is_public = take_u2(&reader) & PH_ACC_PUBLIC;
        if (inner && outer == class_->type && (is_public || query->flags & PH_API_DECLARED))
            ph_add_class(query, inner);
    }
}

void ph_search_member_classes(const ph_query *query)
{
    for (const ph_class *at = ph_class_for(query, query->type); at;) {
        add_member_classes(query, at);
        at = at->superclass && !(query->flags & PH_API_DECLARED) ? ph_class_for(query, at->superclass->type)
                                                                 : NULL;
    }
}

static bool lists(attribute_reader reader, const ph_type *type)
{
    for (uint32_t count = take_u2(&reader); count; count--)
        if (take_class(&reader) == type)
            return true;
    return false;
}

void ph_search_nest_members(const ph_query *query)
{
    const ph_class *class_ = ph_class_for(query, query->type);
    const ph_class *host = class_ && class_->nest_host ? ph_class_for(query, class_->nest_host) : class_;
    attribute_reader members = open_attribute(query, host, "NestMembers", FIRST_WITH_NESTS);
    /* A class that its host does not own is a nest by itself. */
    bool is_alone = !host || (host != class_ && !lists(members, query->type));
    ph_add_class(query, is_alone ? query->type : host->type);
    if (!is_alone)
        add_listed_classes(query, members);
}

void ph_search_permitted_subclasses(const ph_query *query)
{
    add_listed_classes(query, open_attribute(query, ph_class_for(query, query->type), "PermittedSubclasses",
                                             FIRST_WITH_SEALING));
}

void ph_search_record_components(const ph_query *query)
{
    const ph_class *class_ = ph_class_for(query, query->type);
    attribute_reader reader = open_attribute(query, class_, "Record", FIRST_WITH_RECORDS);
    for (uint32_t count = take_u2(&reader); count && reader.rest.size; count--) {
        ph_string name = ph_pool_text(reader.file, take_u2(&reader));
        ph_string type = ph_pool_text(reader.file, take_u2(&reader));
        for (uint32_t attributes = take_u2(&reader); attributes && reader.rest.size; attributes--) {
            take_u2(&reader); /* its name */
            uint32_t high = take_u2(&reader);
            skip(&reader, high << 16 | take_u2(&reader));
        }
        if (!name.chars || !type.chars)
            continue;
        ph_arena *arena = query->finder.arena;
        const ph_method *accessor =
            ph_declared_method(query->finder.program, class_, ph_copy_string(arena, name),
                               ph_format(arena, "()%.*s", (int)type.length, type.chars));
        if (accessor)
            ph_add_method(query, accessor);
    }
}
