/* The lookups of MethodHandles.Lookup, which resolve and check access as the matching instruction would. */
#include "lookup.h"
#include <phial/resolution.h>

static void fail(const ph_lookup *lookup, const char *exception, const char *linkage_error)
{
    ph_add_exception(lookup, lookup->flags & PH_API_THROWS_ERRORS ? linkage_error : exception);
}

static void deny_access(const ph_lookup *lookup)
{
    fail(lookup, ILLEGAL_ACCESS, "java/lang/IllegalAccessError");
}

/* Whether the lookup's class may use something. If not, the targets now say so. */
static bool may_use(const ph_lookup *lookup, const ph_type *named, const ph_class *owner, uint16_t flags)
{
    const ph_class *from = ph_class_for(lookup, lookup->lookup_type);
    ph_answer answer = ph_is_accessible(lookup->finder.program, from, named, owner, flags);
    if (answer == PH_NO)
        deny_access(lookup);
    /* Where a missing class leaves it open, the member is still the only one that the lookup can find. */
    return answer != PH_NO;
}

static bool may_use_type(const ph_lookup *lookup, const ph_type *type)
{
    const ph_class *class_ = ph_class_for(lookup, ph_element_type(type));
    return !class_ || class_->is_phantom ||
           may_use(lookup, class_->type, class_, class_->flags & PH_ACC_PUBLIC);
}

/* Whether resolution succeeded. If not, the targets now say why. */
static bool links(const ph_lookup *lookup, ph_linkage linkage, const ph_class *missing)
{
    switch (linkage) {
    case PH_LINKED: return true;
    case PH_LINKAGE_UNKNOWN: ph_add_unknown(lookup, missing); break;
    case PH_NO_SUCH_FIELD_ERROR: fail(lookup, NO_SUCH_FIELD, "java/lang/NoSuchFieldError"); break;
    case PH_NO_SUCH_METHOD_ERROR: ph_add_exception(lookup, NO_SUCH_METHOD); break;
    default: deny_access(lookup);
    }
    return false;
}

static bool may_use_member(const ph_lookup *lookup, const ph_class *owner, uint16_t flags)
{
    if (!(flags & PH_ACC_STATIC) != !(lookup->flags & PH_API_FINDS_STATIC) ||
        (flags & PH_ACC_FINAL && lookup->flags & PH_API_FINDS_SETTER)) {
        deny_access(lookup);
        return false;
    }
    /* The JDK gives a handle to a protected field through any class, and narrows its receiver instead. */
    return may_use(lookup, lookup->signature ? lookup->type : lookup->lookup_type, owner, flags);
}

void ph_search_class_handle(const ph_lookup *lookup)
{
    ph_targets found = {0};
    ph_lookup by_name = *lookup;
    by_name.flags |= PH_API_FINDS_ARRAYS;
    by_name.targets = &found;
    ph_search_class(&by_name);
    ph_each(target, &found) {
        if (target->kind != PH_TARGET_CLASS || may_use_type(lookup, target->type))
            ph_add_target(lookup, *target);
    }
}

void ph_search_field_handle(const ph_lookup *lookup)
{
    /* getStaticFinal, if it is given no class, looks in the field's own type. */
    const ph_type *owner =
        lookup->type ? lookup->type : ph_boxed_type(ph_universe_for(lookup), lookup->second_type);
    if (!may_use_type(lookup, owner))
        return;
    ph_field_ref ref = {owner, ph_intern(ph_universe_for(lookup), *lookup->name), lookup->second_type};
    ph_field_link link = ph_resolve_field(lookup->finder.program, &ref, lookup->finder.arena);
    if (!links(lookup, link.linkage, link.missing) ||
        !may_use_member(lookup, link.field->owner, link.field->flags))
        return;
    if (lookup->flags & PH_API_FINDS_FINAL && !(link.field->flags & PH_ACC_FINAL))
        ph_add_exception(lookup, "java/lang/IncompatibleClassChangeError");
    else
        ph_add_field(lookup, link.field);
}

static ph_method_ref method_ref(const ph_lookup *lookup, ph_string name)
{
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    return (ph_method_ref){lookup->type, ph_intern(ph_universe_for(lookup), name), lookup->signature,
                           class_ && class_->flags & PH_ACC_INTERFACE};
}

/* Gives the method if the lookup may use it. Otherwise the targets now say why not. */
static const ph_method *resolve(const ph_lookup *lookup, const ph_method_ref *ref)
{
    if (!may_use_type(lookup, lookup->type))
        return NULL;
    ph_method_link link = {PH_NO_SUCH_METHOD_ERROR};
    if (lookup->type->kind == PH_KIND_REFERENCE)
        link = ph_resolve_method(lookup->finder.program, ref, lookup->finder.arena);
    if (!links(lookup, link.linkage, link.missing))
        return NULL;
    uint16_t flags = link.method->flags;
    if (ref->name[0] == '<')
        flags &= (uint16_t)~PH_ACC_PROTECTED; /* only a subclass's own constructor may call it */
    return may_use_member(lookup, link.method->owner, flags) ? link.method : NULL;
}

void ph_search_constructor_handle(const ph_lookup *lookup)
{
    ph_method_ref ref = method_ref(lookup, ph_string_of("<init>"));
    const ph_method *constructor = resolve(lookup, &ref);
    if (constructor)
        ph_add_method(lookup, constructor);
}

/* findSpecial may act for the lookup's own class, or for a superinterface whose method it names. */
static bool may_call_for(const ph_lookup *lookup, const ph_method_ref *ref, const ph_type *caller)
{
    return caller == lookup->lookup_type ||
           (ref->owner_is_interface && caller->sort == PH_TYPE_CLASS &&
            ph_is_subtype(lookup->finder.program, caller, ref->owner) != PH_NO);
}

void ph_search_method_handle(const ph_lookup *lookup)
{
    ph_method_ref ref = method_ref(lookup, *lookup->name);
    const ph_type *special_caller = lookup->second_type;
    if (special_caller && !may_call_for(lookup, &ref, special_caller)) {
        deny_access(lookup);
        return;
    }
    if (ref.name[0] == '<') {
        ph_add_exception(lookup, NO_SUCH_METHOD);
        return;
    }
    const ph_method *method = resolve(lookup, &ref);
    if (method && special_caller) {
        ph_method_link link = ph_select_special(lookup->finder.program, &ref, method,
                                                ph_class_for(lookup, special_caller), lookup->finder.arena);
        method = links(lookup, link.linkage, link.missing) ? link.method : NULL;
    }
    if (method)
        ph_add_method(lookup, method);
}
