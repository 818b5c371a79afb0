#include <phial/ascent.h>
#include <phial/hierarchy.h>
#include <phial/resolution.h>

const char *ph_linkage_error(ph_linkage linkage)
{
    static const char *const names[] = {
        [PH_NO_SUCH_FIELD_ERROR] = "java/lang/NoSuchFieldError",
        [PH_NO_SUCH_METHOD_ERROR] = "java/lang/NoSuchMethodError",
        [PH_INCOMPATIBLE_CLASS_CHANGE_ERROR] = "java/lang/IncompatibleClassChangeError",
        [PH_ABSTRACT_METHOD_ERROR] = "java/lang/AbstractMethodError",
        [PH_ILLEGAL_ACCESS_ERROR] = "java/lang/IllegalAccessError",
        [PH_CLASS_CIRCULARITY_ERROR] = "java/lang/ClassCircularityError",
    };
    return names[linkage];
}

static ph_method_link linked(const ph_method *method)
{
    return (ph_method_link){PH_LINKED, method};
}

static ph_method_link failed(ph_linkage error)
{
    return (ph_method_link){error};
}

static ph_method_link undecided(const ph_class *missing)
{
    return (ph_method_link){PH_LINKAGE_UNKNOWN, .missing = missing};
}

static const ph_class *object_class(ph_program *program)
{
    return ph_load(program, ph_common(ph_program_universe(program))->object, PH_SIGNATURES);
}

/* The class whose methods a class or array type has. */
static const ph_class *class_of(ph_program *program, const ph_type *type)
{
    return type->sort == PH_TYPE_CLASS ? ph_load(program, type, PH_SIGNATURES) : object_class(program);
}

static const ph_class *superclass_of(ph_program *program, const ph_class *class_)
{
    return class_->superclass ? ph_load(program, class_->superclass->type, PH_SIGNATURES) : NULL;
}

static bool is_interface(const ph_class *class_)
{
    return class_->flags & PH_ACC_INTERFACE;
}

static bool is_virtual(const ph_method *method)
{
    return !(method->flags & (PH_ACC_PRIVATE | PH_ACC_STATIC));
}

/* As ph_declared_method, but it need not fetch the text of each name, which would be most of a dispatch's
 * time. */
static const ph_method *declared_as(ph_program *program, const ph_class *class_, ph_atom name,
                                    ph_atom descriptor)
{
    ph_load(program, class_->type, PH_SIGNATURES);
    ph_each_method_like(method, class_,
                        name) if (method->name == name &&
                                  (!descriptor || method->signature->descriptor == descriptor)) return method;
    return NULL;
}

/* The method of `class_` with the name and descriptor of the reference, or NULL. */
static const ph_method *declared(ph_program *program, const ph_class *class_, const ph_method_ref *ref)
{
    return declared_as(program, class_, ref->name, ref->signature->descriptor);
}

/* ---- Superinterfaces ---- */

typedef struct {
    const ph_method *first, *concrete;
    uint32_t concrete_count;
    const ph_class *missing;
} specific_methods;

/* The maximally specific superinterface methods (JVMS 5.4.3.3): those that no subinterface declares again. */
static specific_methods maximally_specific(ph_program *program, const ph_class *class_,
                                           const ph_method_ref *ref, ph_arena *scratch)
{
    ph_mark mark = ph_arena_mark(scratch);
    specific_methods result = {0};
    PH_VECTOR(const ph_method *) candidates = {0};
    ph_ascent all = ph_ascent_from(program, class_, scratch);
    ph_ascent shadowed = ph_ascent_from(program, NULL, scratch);
    for (const ph_class *at; !result.missing && (at = ph_ascent_next(&all));) {
        const ph_method *method = is_interface(at) ? declared(program, at, ref) : NULL;
        if (ph_is_opaque(at))
            result.missing = at;
        if (method && is_virtual(method)) {
            ph_push(scratch, &candidates, method);
            ph_ascend(&shadowed, at, PH_INTERFACES_FIRST);
        }
        ph_ascend(&all, at, PH_INTERFACES_FIRST);
    }
    for (const ph_class *at; (at = ph_ascent_next(&shadowed));)
        ph_ascend(&shadowed, at, PH_INTERFACES_FIRST);
    ph_each(method, &candidates) {
        if (ph_ascent_met(&shadowed, (*method)->owner))
            continue;
        if (!result.first)
            result.first = *method;
        if (!((*method)->flags & PH_ACC_ABSTRACT)) {
            result.concrete = *method;
            result.concrete_count++;
        }
    }
    ph_arena_rewind(scratch, mark);
    return result;
}

/* Of Object's methods, an interface has only the public instance methods. */
static bool passes_to_interfaces(const ph_method *method)
{
    return method->flags & PH_ACC_PUBLIC && !(method->flags & PH_ACC_STATIC);
}

/* ---- Resolution ---- */

static ph_field_link search_field(ph_program *program, const ph_class *owner, const ph_field_ref *ref,
                                  ph_arena *scratch)
{
    ph_ascent ascent = ph_ascent_from(program, owner, scratch);
    for (const ph_class *at; (at = ph_ascent_next(&ascent));) {
        if (ph_is_opaque(at))
            return (ph_field_link){PH_LINKAGE_UNKNOWN, .missing = at};
        const ph_field *field = ph_declared_field(program, at, ref->name, ref->type);
        if (field)
            return (ph_field_link){PH_LINKED, field};
        ph_ascend(&ascent, at, PH_INTERFACES_FIRST);
    }
    return (ph_field_link){PH_NO_SUCH_FIELD_ERROR};
}

ph_field_link ph_resolve_field(ph_program *program, const ph_field_ref *ref, ph_arena *scratch)
{
    if (ref->owner->sort != PH_TYPE_CLASS)
        return (ph_field_link){PH_NO_SUCH_FIELD_ERROR};
    const ph_class *owner = class_of(program, ref->owner);
    if (owner->is_circular)
        return (ph_field_link){PH_CLASS_CIRCULARITY_ERROR};
    ph_mark mark = ph_arena_mark(scratch);
    ph_field_link link = search_field(program, owner, ref, scratch);
    ph_arena_rewind(scratch, mark);
    return link;
}

bool ph_is_signature_polymorphic(const ph_method *method)
{
    const uint16_t flags = PH_ACC_VARARGS | PH_ACC_NATIVE;
    const char parameters[] = "([Ljava/lang/Object;)";
    return (method->flags & flags) == flags &&
           strncmp(method->signature->descriptor, parameters, sizeof parameters - 1) == 0 &&
           (ph_type_is(method->owner->type, "java/lang/invoke/MethodHandle") ||
            ph_type_is(method->owner->type, "java/lang/invoke/VarHandle"));
}

static const ph_method *declared_or_polymorphic(ph_program *program, const ph_class *class_,
                                                const ph_method_ref *ref)
{
    const ph_method *named = declared_as(program, class_, ref->name, NULL);
    return !named || ph_is_signature_polymorphic(named) ? named : declared(program, class_, ref);
}

ph_method_link ph_resolve_method(ph_program *program, const ph_method_ref *ref, ph_arena *scratch)
{
    const ph_class *owner = class_of(program, ref->owner);
    if (owner->is_circular)
        return failed(PH_CLASS_CIRCULARITY_ERROR);
    if (ph_is_opaque(owner))
        return undecided(owner);
    if (is_interface(owner) != ref->owner_is_interface)
        return failed(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    if (ref->name[0] == '<') {
        const ph_method *method = ref->owner == owner->type ? declared(program, owner, ref) : NULL;
        return method ? linked(method) : failed(PH_NO_SUCH_METHOD_ERROR);
    }

    /* The superclass of an interface is Object, so one loop serves both kinds of reference. */
    for (const ph_class *at = owner; at; at = superclass_of(program, at)) {
        if (ph_is_opaque(at))
            return undecided(at);
        const ph_method *method = declared_or_polymorphic(program, at, ref);
        if (method && (at == owner || !is_interface(owner) || passes_to_interfaces(method)))
            return linked(method);
    }
    specific_methods specific = maximally_specific(program, owner, ref, scratch);
    if (specific.missing)
        return undecided(specific.missing);
    if (specific.concrete_count == 1)
        return linked(specific.concrete);
    return specific.first ? linked(specific.first) : failed(PH_NO_SUCH_METHOD_ERROR);
}

/* ---- Access ---- */

static ph_string package_of(const ph_type *type)
{
    const char *slash = strrchr(type->name, '/');
    return (ph_string){type->name, slash ? (size_t)(slash - type->name) : 0};
}

bool ph_in_same_package(const ph_type *a, const ph_type *b)
{
    return ph_string_equals(package_of(a), package_of(b));
}

static const ph_type *nest_of(const ph_class *class_)
{
    return class_->nest_host ? class_->nest_host : class_->type;
}

/* A subclass may use a protected instance member only through a class in its own line of descent. */
static ph_answer inherits_access(ph_program *program, const ph_type *from, const ph_type *named,
                                 const ph_type *owner, uint16_t flags)
{
    ph_answer is_subclass = ph_is_subtype(program, from, owner);
    if (is_subclass != PH_YES || flags & PH_ACC_STATIC)
        return is_subclass;
    ph_answer is_below = ph_is_subtype(program, named, from);
    ph_answer is_above = ph_is_subtype(program, from, named);
    return is_above == PH_NO || is_below == PH_YES ? is_below : is_above;
}

ph_answer ph_is_accessible(ph_program *program, const ph_class *from, const ph_type *named,
                           const ph_class *owner, uint16_t flags)
{
    if (flags & PH_ACC_PUBLIC || from == owner)
        return PH_YES;
    if (named->sort == PH_TYPE_ARRAY && flags & PH_ACC_NATIVE && flags & PH_ACC_PROTECTED)
        return PH_YES; /* Object.clone, which arrays make public */
    if (!ph_in_same_package(from->type, owner->type))
        return flags & PH_ACC_PROTECTED ? inherits_access(program, from->type, named, owner->type, flags)
                                        : PH_NO;
    if (!(flags & PH_ACC_PRIVATE))
        return PH_YES;
    from = class_of(program, from->type);
    owner = class_of(program, owner->type);
    if (nest_of(from) == nest_of(owner))
        return PH_YES;
    return ph_is_opaque(from) || ph_is_opaque(owner) ? PH_UNKNOWN : PH_NO;
}

/* ---- Dispatch ---- */

static bool is_open_to_other_packages(const ph_method *method)
{
    return is_virtual(method) && method->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED);
}

static bool in_same_run_time_package(const ph_type *a, const ph_type *b)
{
    return a->loader == b->loader && ph_in_same_package(a, b);
}

/* The specification's transitive rule comes to this: overriding leaves a package only through a class between
 * the two, in that package, that makes the method public or protected. */
static ph_method_link find_widening(ph_program *program, const ph_class *class_, const ph_method *overridden)
{
    for (const ph_class *at = superclass_of(program, class_); at && at != overridden->owner;
         at = superclass_of(program, at)) {
        if (ph_is_opaque(at))
            return undecided(at);
        if (!in_same_run_time_package(at->type, overridden->owner->type))
            continue;
        const ph_method *method =
            declared_as(program, at, overridden->name, overridden->signature->descriptor);
        if (method && is_open_to_other_packages(method))
            return linked(method);
    }
    return failed(PH_NO_SUCH_METHOD_ERROR);
}

static bool overrides_directly(const ph_method *method, const ph_method *overridden)
{
    return is_open_to_other_packages(overridden) ||
           in_same_run_time_package(method->owner->type, overridden->owner->type);
}

ph_answer ph_can_override(ph_program *program, const ph_method *method, const ph_method *overridden)
{
    if (method->name != overridden->name ||
        method->signature->descriptor != overridden->signature->descriptor || !is_virtual(method) ||
        !is_virtual(overridden) || method->name[0] == '<')
        return PH_NO;
    if (overrides_directly(method, overridden))
        return PH_YES;
    ph_linkage widening = find_widening(program, method->owner, overridden).linkage;
    return widening == PH_LINKED ? PH_YES : widening == PH_LINKAGE_UNKNOWN ? PH_UNKNOWN : PH_NO;
}

static ph_method_link runnable(const ph_method *method)
{
    return method->flags & PH_ACC_ABSTRACT ? failed(PH_ABSTRACT_METHOD_ERROR) : linked(method);
}

static ph_method_link select_default(ph_program *program, const ph_class *class_, const ph_method_ref *ref,
                                     ph_arena *scratch)
{
    specific_methods specific = maximally_specific(program, class_, ref, scratch);
    if (specific.missing)
        return undecided(specific.missing);
    if (specific.concrete_count > 1)
        return failed(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    return specific.concrete ? linked(specific.concrete) : failed(PH_ABSTRACT_METHOD_ERROR);
}

/* The lowest method in the chain of superclasses that can override `resolved`. */
static ph_method_link find_overrider(ph_program *program, const ph_class *class_, const ph_method_ref *ref,
                                     const ph_method *resolved)
{
    bool may_be_widened = true; /* a search that failed once would fail from every class above */
    for (const ph_class *at = class_; at; at = superclass_of(program, at)) {
        if (ph_is_opaque(at))
            return undecided(at);
        const ph_method *method = declared(program, at, ref);
        if (!method || !is_virtual(method))
            continue;
        if (overrides_directly(method, resolved))
            return linked(method);
        if (may_be_widened) {
            ph_method_link widening = find_widening(program, at, resolved);
            if (widening.linkage != PH_NO_SUCH_METHOD_ERROR)
                return widening.method ? linked(method) : widening;
            may_be_widened = false;
        }
    }
    return failed(PH_NO_SUCH_METHOD_ERROR);
}

ph_method_link ph_select_virtual(ph_program *program, const ph_method_ref *ref, const ph_method *resolved,
                                 const ph_type *receiver, ph_arena *scratch)
{
    const ph_class *class_ = class_of(program, receiver);
    if (class_->is_circular)
        return failed(PH_CLASS_CIRCULARITY_ERROR);
    if (resolved->flags & PH_ACC_STATIC ||
        (ref->owner_is_interface && ph_is_subtype(program, receiver, ref->owner) == PH_NO))
        return failed(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    if (resolved->flags & (PH_ACC_PRIVATE | PH_ACC_FINAL) &&
        resolved->flags & (PH_ACC_PRIVATE | PH_ACC_PUBLIC))
        return linked(resolved); /* nothing can override it, whatever classes are missing */

    ph_method_link link = find_overrider(program, class_, ref, resolved);
    if (link.linkage == PH_NO_SUCH_METHOD_ERROR)
        return select_default(program, class_, ref, scratch);
    if (!link.method)
        return link;
    if (ref->owner_is_interface && !(link.method->flags & PH_ACC_PUBLIC))
        return failed(PH_ILLEGAL_ACCESS_ERROR);
    return runnable(link.method);
}

static bool is_or_implements_directly(const ph_class *class_, const ph_type *interface)
{
    for (uint32_t i = 0; i < class_->interface_count; i++)
        if (class_->interfaces[i]->type == interface)
            return true;
    return class_->type == interface;
}

ph_method_link ph_select_special(ph_program *program, const ph_method_ref *ref, const ph_method *resolved,
                                 const ph_class *caller, ph_arena *scratch)
{
    if (resolved->flags & PH_ACC_STATIC ||
        (ref->owner_is_interface && !is_or_implements_directly(caller, ref->owner)))
        return failed(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    if (ref->name[0] == '<' || ph_is_signature_polymorphic(resolved))
        return linked(resolved);

    /* A call to a superclass's method starts at the direct superclass, whichever one it names. */
    const ph_class *start = class_of(program, ref->owner);
    if (!ref->owner_is_interface && start != caller && caller->superclass &&
        ph_is_subtype(program, caller->type, ref->owner) != PH_NO)
        start = superclass_of(program, caller);
    for (const ph_class *at = start; at; at = superclass_of(program, at)) {
        if (ph_is_opaque(at))
            return undecided(at);
        const ph_method *method = declared(program, at, ref);
        if (method && !(method->flags & PH_ACC_STATIC) &&
            (at == start || !is_interface(start) || passes_to_interfaces(method)))
            return runnable(method);
    }
    return select_default(program, start, ref, scratch);
}
