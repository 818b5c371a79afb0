/* Which libraries are followed. Data that gets into the fields of a large framework soon seems to be all over
 * it, which takes minutes and tells nothing. So the solver stops there, and starts again with that library
 * modelled by its signatures, as the JDK is. */
#include "domain.h"
#include <phial/resources.h>

enum {
    MOST_METHODS_OF_SMALL_LIBRARY = 12000, /* that are reachable */
    MOST_FACTS_IN_SMALL_LIBRARIES = 2500000,
    MOST_NAMED_LIBRARIES = 4,
};

/* A library may be many jars, as org/springframework is. Apache's projects have nothing in common. */
static ph_string root_package(const ph_class *class_)
{
    const char *name = class_->type->name;
    const char *end = name;
    for (int parts = strncmp(name, "org/apache/", strlen("org/apache/")) == 0 ? 3 : 2;
         parts && strchr(end, '/'); parts--)
        end = strchr(end, '/') + 1;
    return (ph_string){name, (size_t)(end - name)};
}

static bool is_of_library(const ph_class *class_)
{
    return class_->entry && !ph_is_own_code(class_) && !ph_is_in_jdk(class_);
}

static library *package_of(library_scope *scope, const ph_class *class_)
{
    void **known = ph_dictionary_slot(scope->arena, &scope->packages, root_package(class_));
    if (!*known) {
        *known = ph_copy(scope->arena, &(library){root_package(class_)}, sizeof(library));
        ph_push(scope->arena, &scope->all, *known);
    }
    return *known;
}

static library *jar_of(library_scope *scope, const ph_class *class_)
{
    return ph_map_ensure(scope->arena, &scope->jars, (uintptr_t)ph_entry_container(class_->entry), 0,
                         sizeof(library));
}

/* One jar may have several root packages, as Tomcat's does. */
static void count_methods(library_scope *scope, ph_methods reachable)
{
    ph_each(method, &reachable)
        if (is_of_library((*method)->owner)) {
            package_of(scope, (*method)->owner)->size++;
            jar_of(scope, (*method)->owner)->size++;
        }
    ph_each(method, &reachable)
        if (is_of_library((*method)->owner)) {
            library *package = package_of(scope, (*method)->owner);
            package->size = PH_MAX(package->size, jar_of(scope, (*method)->owner)->size);
        }
}

static bool has_followed_library(const library_scope *scope, uint32_t above_size)
{
    ph_each(one, &scope->all)
        if (!(*one)->has_start && (*one)->size > above_size && (*one)->size <= scope->most_methods)
            return true;
    return false;
}

static void set_limits(library_scope *scope, uint32_t most_methods)
{
    scope->most_methods = most_methods;
    scope->most_facts = has_followed_library(scope, MOST_METHODS_OF_SMALL_LIBRARY) ? MOST_PRECISE_FACTS
                        : has_followed_library(scope, 0) ? MOST_FACTS_IN_SMALL_LIBRARIES
                                                         : UINT64_MAX;
}

library_scope *ph_dep_widest_scope(ph_context *cx, ph_procedures starts)
{
    library_scope *scope = ph_copy(ph_arena_of(cx), &(library_scope){ph_arena_of(cx)}, sizeof *scope);
    count_methods(scope, ph_reachable_methods(ph_need_call_graph(cx)));
    ph_each(start, &starts)
        if (is_of_library((*start)->method->owner))
            package_of(scope, (*start)->method->owner)->has_start = true;
    set_limits(scope, UINT32_MAX);
    return scope;
}

void ph_dep_narrow_scope(library_scope *scope)
{
    set_limits(scope, has_followed_library(scope, MOST_METHODS_OF_SMALL_LIBRARY)
                          ? MOST_METHODS_OF_SMALL_LIBRARY
                          : 0);
}

static bool is_left_out(const library_scope *scope, const library *one)
{
    return one->size > scope->most_methods && !one->has_start;
}

bool ph_dep_is_left_out(const analysis *a, const ph_class *class_)
{
    return a->scope->most_methods != UINT32_MAX && is_of_library(class_) &&
           is_left_out(a->scope, package_of(a->scope, class_));
}

bool ph_dep_is_modelled(const analysis *a, const ph_class *class_)
{
    return ph_is_in_jdk(class_) || ph_dep_is_left_out(a, class_);
}

static int by_size(const void *left, const void *right)
{
    const library *a = *(library *const *)left;
    const library *b = *(library *const *)right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : strcmp(a->name.chars, b->name.chars);
}

void ph_dep_report_scope(ph_context *cx, library_scope *scope)
{
    ph_text names = {scope->arena};
    uint32_t count = 0;
    ph_sort_items(&scope->all, by_size);
    ph_each(one, &scope->all) {
        if (!is_left_out(scope, *one) || ++count > MOST_NAMED_LIBRARIES)
            continue;
        ph_put(&names, count > 1 ? ", " : "");
        for (size_t i = 0; i < (*one)->name.length; i++)
            ph_put_format(&names, "%c", (*one)->name.chars[i] == '/' ? '.' : (*one)->name.chars[i]);
        ph_put(&names, "*");
    }
    if (count > MOST_NAMED_LIBRARIES)
        ph_put_format(&names, " and %u more", count - MOST_NAMED_LIBRARIES);
    if (count)
        ph_diagnose(
            ph_program_diagnostics(ph_program_of(cx)), PH_WARNING,
            "the data spreads too far in libraries, so it is followed through these by their signatures, "
            "and results within them are incomplete: %s",
            ph_text_chars(&names));
}
