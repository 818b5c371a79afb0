/* Lookups of a class by name, and of what the attributes of a class list. */
#include "lookup.h"
#include <phial/attributes.h>
#include <phial/loading.h>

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

ph_type_list ph_types_for_name(const ph_finder *finder, const ph_reflective_api *api, ph_string name)
{
    bool chooses_loader = strlen(api->operands) > 1;
    ph_type_list types = chooses_loader
                             ? ph_namesakes(finder->program, internal_form(finder, name), finder->arena)
                             : (ph_type_list){0};
    if (types.count)
        return types;
    const ph_type *own = ph_type_for_name(finder, name);
    return (ph_type_list){ph_copy(finder->arena, &own, sizeof(void *)), own != NULL};
}

static void search_for(const ph_lookup *lookup, const ph_type *type)
{
    if (type && type->sort == PH_TYPE_ARRAY && !(lookup->flags & PH_API_FINDS_ARRAYS))
        type = NULL;
    const ph_type *element = type ? ph_element_type(type) : NULL;
    const char *error = CLASS_NOT_FOUND;
    if (element && element->sort == PH_TYPE_CLASS) {
        const ph_class *class_ = ph_load_if_present(lookup->finder.program, element);
        error = class_ ? ph_loading_error(lookup->finder.program, class_, lookup->finder.arena) : error;
        type = class_ && !class_->is_circular ? type : NULL;
    } else if (type) {
        error = NULL;
    }
    if (type)
        ph_add_class(lookup, type);
    if (error && !(lookup->flags & PH_API_GIVES_NULL && strcmp(error, CLASS_NOT_FOUND) == 0))
        ph_add_exception(lookup, error);
}

void ph_search_class(const ph_lookup *lookup)
{
    ph_type_list types = ph_types_for_name(&lookup->finder, lookup->api, *lookup->name);
    ph_each(type, &types)
        search_for(lookup, *type);
    if (!types.count)
        search_for(lookup, NULL);
}

void ph_search_descriptor(const ph_lookup *lookup)
{
    const ph_signature *signature =
        ph_signature_of(ph_universe_of(ph_universe_for(lookup), lookup->finder.loader), *lookup->name);
    if (!signature)
        ph_add_exception(lookup, ILLEGAL_ARGUMENT);
    for (uint32_t i = 0; signature && i <= signature->parameter_count; i++) {
        const ph_type *type = i < signature->parameter_count ? signature->parameters[i] : signature->result;
        if (ph_element_type(type)->sort == PH_TYPE_CLASS)
            ph_add_class(lookup, type);
    }
}

/* ---- Attributes ---- */

/* If the class cannot be read, that is now among the targets. */
static ph_class_file *file_of(const ph_lookup *lookup, const ph_class *class_)
{
    if (!class_ || ph_stops_at(lookup, class_))
        return NULL;
    ph_class_file *file = ph_open_class(lookup->finder.workspace, class_->type, NULL);
    if (!file)
        ph_add_unknown(lookup, class_);
    return file;
}

static void add_classes(const ph_lookup *lookup, ph_type_list types)
{
    ph_each(type, &types)
        ph_add_class(lookup, *type);
}

static void add_member_classes(const ph_lookup *lookup, const ph_class *class_)
{
    ph_class_file *file = file_of(lookup, class_);
    ph_inner_classes rows = file ? ph_inner_classes_of(file) : (ph_inner_classes){0};
    ph_each(row, &rows)
        if (row->outer == class_->type && (row->flags & PH_ACC_PUBLIC || lookup->flags & PH_API_DECLARED))
            ph_add_class(lookup, row->type);
}

void ph_search_member_classes(const ph_lookup *lookup)
{
    for (const ph_class *at = ph_class_for(lookup, lookup->type); at;) {
        add_member_classes(lookup, at);
        at = at->superclass && !(lookup->flags & PH_API_DECLARED) ? ph_class_for(lookup, at->superclass->type)
                                                                  : NULL;
    }
}

void ph_search_nest_members(const ph_lookup *lookup)
{
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    const ph_class *host = class_ && class_->nest_host ? ph_class_for(lookup, class_->nest_host) : class_;
    ph_class_file *file = file_of(lookup, host);
    ph_type_list members = file ? ph_nest_members(file) : (ph_type_list){0};
    /* A class that its host does not own is a nest by itself. */
    bool is_alone = !host || (host != class_ && !ph_contains(&members, lookup->type));
    ph_add_class(lookup, is_alone ? lookup->type : host->type);
    if (!is_alone)
        add_classes(lookup, members);
}

void ph_search_permitted_subclasses(const ph_lookup *lookup)
{
    ph_class_file *file = file_of(lookup, ph_class_for(lookup, lookup->type));
    if (file)
        add_classes(lookup, ph_permitted_subclasses(file));
}

void ph_search_record_components(const ph_lookup *lookup)
{
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    ph_class_file *file = file_of(lookup, class_);
    ph_record_components components = file ? ph_record_components_of(file) : (ph_record_components){0};
    ph_each(component, &components) {
        ph_text descriptor = {lookup->finder.arena};
        ph_put(&descriptor, "()");
        ph_put_descriptor(&descriptor, component->type);
        const ph_method *accessor =
            ph_declared_method(lookup->finder.program, class_, component->name, ph_text_chars(&descriptor));
        if (accessor)
            ph_add_method(lookup, accessor);
    }
}
