/* The lists of interfaces that java.lang.reflect.Proxy refuses. */
#include "lookup.h"
#include <phial/resolution.h>

typedef PH_VECTOR(const ph_type *) type_vector;

/* What it throws because of the interfaces themselves, or NULL. */
static const char *fault_of_interfaces(const ph_lookup *lookup)
{
    ph_map listed = {0};
    const ph_type *hidden = NULL;
    ph_each(item, lookup->array) {
        if (item->kind == PH_KNOWN_NULL)
            return NULL_POINTER;
    }
    ph_each(item, lookup->array) {
        const ph_class *class_ = ph_class_for(lookup, item->as.type);
        if (!class_ || !ph_map_add(lookup->finder.arena, &listed, (uintptr_t)class_, 0) ||
            class_->is_sealed || !(class_->is_phantom || class_->flags & PH_ACC_INTERFACE))
            return ILLEGAL_ARGUMENT;
        if (class_->is_phantom || class_->flags & PH_ACC_PUBLIC)
            continue;
        if (hidden && !ph_in_same_package(hidden, class_->type))
            return ILLEGAL_ARGUMENT;
        hidden = class_->type;
    }
    return NULL;
}

static bool has_most_specific(const ph_lookup *lookup, const type_vector *results)
{
    ph_each(candidate, results) {
        bool is_below_all = true;
        ph_each(other, results)
            is_below_all &= ph_is_subtype(lookup->finder.program, *candidate, *other) != PH_NO;
        if (is_below_all)
            return true;
    }
    return false;
}

/* Among the methods with one name and one list of parameters, one result must do for all. */
static bool have_conflicting_methods(const ph_lookup *lookup)
{
    ph_arena *arena = lookup->finder.arena;
    ph_dictionary by_signature = {0};
    PH_VECTOR(const type_vector *) groups = {0};
    ph_each(item, lookup->array) {
        ph_targets found = {0};
        ph_search_methods(&(ph_lookup){lookup->finder, lookup->api, 0, &found, item->as.type});
        ph_each(target, &found) {
            const ph_method *method = target->kind == PH_TARGET_METHOD ? target->method : NULL;
            if (!method || method->flags & PH_ACC_STATIC)
                continue;
            const char *descriptor = method->signature->descriptor;
            const char *key =
                ph_format(arena, "%s%.*s", method->name, (int)strcspn(descriptor, ")"), descriptor);
            void **group = ph_dictionary_slot(arena, &by_signature, ph_string_of(key));
            if (!*group)
                ph_push(arena, &groups, *group = ph_new(arena, type_vector, 1));
            type_vector *results = *group;
            if (!ph_contains(results, method->signature->result))
                ph_push(arena, results, method->signature->result);
        }
    }
    ph_each(group, &groups)
        if (!has_most_specific(lookup, *group))
            return true;
    return false;
}

void ph_search_proxy(const ph_lookup *lookup)
{
    const char *fault = fault_of_interfaces(lookup);
    if (fault || have_conflicting_methods(lookup))
        ph_add_exception(lookup, fault ? fault : ILLEGAL_ARGUMENT);
    else
        ph_add_target(lookup, (ph_target){PH_TARGET_PROXY, .interfaces = lookup->array});
}

/* From release 22 on, the JDK makes a hidden class instead, and has no such second interface. */
void ph_search_wrapper(const ph_lookup *lookup)
{
    const ph_class *marker = ph_find_class(lookup->finder.program, "sun.invoke.WrapperInstance");
    const ph_known items[] = {ph_known_of_type(PH_KNOWN_CLASS, lookup->type),
                              ph_known_of_type(PH_KNOWN_CLASS, marker ? marker->type : NULL)};
    ph_known_array interfaces = {
        ph_array_of(ph_universe_for(lookup), ph_common(ph_universe_for(lookup))->class_),
        ph_copy(lookup->finder.arena, items, sizeof items), marker ? 2 : 1};
    ph_lookup proxy = *lookup;
    proxy.array = ph_copy(lookup->finder.arena, &interfaces, sizeof interfaces);
    ph_search_proxy(&proxy);
}
