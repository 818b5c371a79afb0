/* The lookups of fields, methods and constructors that java.lang.Class documents.
 *
 * They are not the JVM's resolution: they skip what is not public, match no return or field type, and do not
 * give an interface the methods of Object.
 */
#include "lookup.h"

#include <phial/loading.h>

static bool is_wanted(const ph_lookup *lookup, uint16_t flags)
{
    return lookup->flags & PH_API_DECLARED || flags & PH_ACC_PUBLIC;
}

static bool is_interface(const ph_class *class_)
{
    return class_->flags & PH_ACC_INTERFACE;
}

/* A search from the queried type. An array declares nothing, and inherits from Object. */
static ph_ascent begin(const ph_lookup *lookup)
{
    bool is_object = lookup->type->sort == PH_TYPE_ARRAY && !(lookup->flags & PH_API_DECLARED);
    const ph_type *type = is_object ? ph_common(ph_universe_for(lookup))->object : lookup->type;
    return ph_ascent_from(lookup->finder.program, ph_class_for(lookup, type), lookup->finder.arena);
}

static void inherit(const ph_lookup *lookup, ph_ascent *ascent, const ph_class *class_, ph_ascent_order order)
{
    if (!(lookup->flags & PH_API_DECLARED))
        ph_ascend(ascent, class_, order);
}

/* The missing class may be there in a run, so the search goes on. */
static void check_signatures(const ph_lookup *lookup, const ph_class *class_, ph_member_sort sort)
{
    const ph_finder *finder = &lookup->finder;
    if (!ph_is_in_jdk(class_) && !ph_can_describe(finder->workspace, finder->program, class_, sort,
                                                  !(lookup->flags & PH_API_DECLARED), finder->arena))
        ph_add_exception(lookup, "java/lang/NoClassDefFoundError");
}

/* A few classes of the JDK hide members once they are initialised, which they need not be yet. Of their
 * members, these are the ones that the class names in a string. */
static void check_if_hidden_later(const ph_lookup *lookup, const ph_class *class_, ph_atom name,
                                  const char *hider, const char *exception)
{
    ph_class_file *file =
        ph_is_in_jdk(class_) ? ph_open_class(lookup->finder.workspace, class_->type, NULL) : NULL;
    bool hides = false;
    bool has_name = false;
    for (uint32_t i = 1; file && i < ph_pool_size(file); i++) {
        ph_string owner;
        ph_string called;
        hides |= ph_pool_method_names(file, i, &owner, &called) && ph_string_is(called, hider);
        has_name |= ph_string_equals(ph_pool_string(file, i), ph_atom_string(name));
    }
    if (hides && has_name)
        ph_add_exception(lookup, exception);
}

/* ---- Fields ---- */

/* Whether the JDK keeps the field from reflection, as its class jdk.internal.reflect.Reflection lists. */
static bool is_hidden(const ph_field *field)
{
    enum { JAVA_8 = 52, JAVA_12 = 56 };
    static const struct {
        const char *owner, *name; /* NULL is every field */
        uint16_t since;
    } hidden[] = {
        {"java/lang/Class", "classLoader", JAVA_8},
        {"java/lang/Class", "classData", JAVA_12},
        {"java/lang/Class", "modifiers", JAVA_12},
        {"java/lang/Class", "primitive", JAVA_12},
        {"java/lang/Class", "protectionDomain", JAVA_12},
        {"java/lang/ClassLoader", NULL, JAVA_12},
        {"java/lang/Module", NULL, JAVA_12},
        {"java/lang/System", "security", JAVA_8},
        {"java/lang/invoke/MethodHandles$Lookup", "allowedModes", JAVA_12},
        {"java/lang/invoke/MethodHandles$Lookup", "lookupClass", JAVA_12},
        {"java/lang/reflect/AccessibleObject", NULL, JAVA_12},
        {"java/lang/reflect/Constructor", NULL, JAVA_12},
        {"java/lang/reflect/Field", NULL, JAVA_12},
        {"java/lang/reflect/Method", NULL, JAVA_12},
        {"jdk/internal/reflect/Reflection", NULL, JAVA_12},
    };
    for (size_t i = 0; i < PH_COUNT(hidden); i++)
        if (field->owner->major_version >= hidden[i].since &&
            ph_type_is(field->owner->type, hidden[i].owner) &&
            (!hidden[i].name || strcmp(field->name, hidden[i].name) == 0))
            return true;
    return false;
}

static const ph_field *field_named(const ph_lookup *lookup, const ph_class *class_)
{
    const char *name = ph_copy_string(lookup->finder.arena, *lookup->name);
    ph_each_field_like(field, class_, name)
    {
        if (ph_string_equals(ph_atom_string(field->name), *lookup->name) && is_wanted(lookup, field->flags) &&
            !is_hidden(field))
            return field;
    }
    return NULL;
}

/* Gives the field, or adds the reason why there is none to the targets. */
static const ph_field *find_field(const ph_lookup *lookup, const char *exception)
{
    ph_ascent ascent = begin(lookup);
    for (const ph_class *at; (at = ph_ascent_next(&ascent));) {
        if (ph_stops_at(lookup, at))
            return NULL;
        check_signatures(lookup, at, PH_FIELDS);
        const ph_field *field = field_named(lookup, at);
        if (field) {
            check_if_hidden_later(lookup, at, field->name, "registerFieldsToFilter", exception);
            return field;
        }
        inherit(lookup, &ascent, at, PH_INTERFACES_FIRST);
    }
    ph_add_exception(lookup, exception);
    return NULL;
}

void ph_search_field(const ph_lookup *lookup)
{
    const ph_field *field = find_field(lookup, NO_SUCH_FIELD);
    if (field)
        ph_add_field(lookup, field);
}

void ph_search_fields(const ph_lookup *lookup)
{
    ph_ascent ascent = begin(lookup);
    for (const ph_class *at; (at = ph_ascent_next(&ascent));) {
        if (ph_stops_at(lookup, at))
            continue;
        check_signatures(lookup, at, PH_FIELDS);
        ph_each_field(field, at)
            if (is_wanted(lookup, field->flags) && !is_hidden(field))
                ph_add_field(lookup, field);
        inherit(lookup, &ascent, at, PH_INTERFACES_FIRST);
    }
}

void ph_search_updater(const ph_lookup *lookup)
{
    ph_lookup declared = *lookup;
    declared.flags |= PH_API_DECLARED;
    const ph_field *field = find_field(&declared, "java/lang/RuntimeException");
    if (!field)
        return;
    bool has_right_sort = lookup->flags & PH_API_UPDATES_INT    ? field->type->sort == PH_TYPE_INT
                          : lookup->flags & PH_API_UPDATES_LONG ? field->type->sort == PH_TYPE_LONG
                                                                : field->type->kind == PH_KIND_REFERENCE;
    if (lookup->second_type && lookup->second_type != field->type)
        ph_add_exception(lookup, "java/lang/ClassCastException");
    else if (!has_right_sort || (field->flags & (PH_ACC_VOLATILE | PH_ACC_STATIC)) != PH_ACC_VOLATILE)
        ph_add_exception(lookup, ILLEGAL_ARGUMENT);
    else
        ph_add_field(lookup, field);
}

/* ---- Methods ---- */

static bool takes(const ph_method *method, const ph_known_array *parameters)
{
    if (method->signature->parameter_count != parameters->count)
        return false;
    for (uint32_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].kind != PH_KNOWN_CLASS ||
            parameters->items[i].as.type != method->signature->parameters[i])
            return false;
    return true;
}

/* A method that a search met. Those with one name and descriptor are rivals, and form a list. */
typedef struct candidate {
    const ph_method *method;
    struct candidate *next_rival;
    bool is_overridden;
} candidate;

typedef struct {
    PH_VECTOR(candidate *) met;
    ph_map rivals;
    const ph_class *missing;
} method_set;

/* Whether `a` takes the place of its rival `b`: a class's method beats an interface's, and a subtype's beats
 * a supertype's. */
static bool prevails(const ph_lookup *lookup, const ph_method *a, const ph_method *b)
{
    if (is_interface(a->owner) != is_interface(b->owner))
        return is_interface(b->owner);
    return ph_is_subtype(lookup->finder.program, a->owner->type, b->owner->type) == PH_YES;
}

static void add_candidate(const ph_lookup *lookup, method_set *set, const ph_method *method)
{
    ph_arena *arena = lookup->finder.arena;
    void **first = ph_map_slot(arena, &set->rivals, (uintptr_t)method->name, (uintptr_t)method->signature);
    for (candidate *rival = *first; rival; rival = rival->next_rival) {
        if (prevails(lookup, rival->method, method))
            return;
        rival->is_overridden |= prevails(lookup, method, rival->method);
    }
    *first = ph_copy(arena, &(candidate){method, *first}, sizeof(candidate));
    ph_push(arena, &set->met, *first);
}

static bool matches(const ph_lookup *lookup, const ph_method *method)
{
    bool is_inherited = method->owner->type != lookup->type;
    if (method->name[0] == '<' || !is_wanted(lookup, method->flags) ||
        (is_inherited && is_interface(method->owner) && method->flags & PH_ACC_STATIC))
        return false;
    return !lookup->name ||
           (ph_string_equals(ph_atom_string(method->name), *lookup->name) && takes(method, lookup->array));
}

/* The methods that match. A search by name does not go above a class that has one. */
static method_set collect_methods(const ph_lookup *lookup)
{
    method_set set = {0};
    const char *name = lookup->name ? ph_copy_string(lookup->finder.arena, *lookup->name) : "";
    ph_ascent ascent = begin(lookup);
    for (const ph_class *at; (at = ph_ascent_next(&ascent));) {
        bool has_match = false;
        if (ph_is_opaque(at) && !set.missing)
            set.missing = at;
        check_signatures(lookup, at, PH_METHODS);
        const uint16_t *chains = lookup->name ? at->method_chains : NULL;
        PH_EACH_IN_CHAIN(method, at->methods, at->method_count, chains, name)
        {
            if (matches(lookup, method)) {
                add_candidate(lookup, &set, method);
                has_match = true;
            }
        }
        if (!(has_match && lookup->name))
            inherit(lookup, &ascent, at, PH_SUPERCLASS_FIRST);
    }
    return set;
}

void ph_search_methods(const ph_lookup *lookup)
{
    method_set set = collect_methods(lookup);
    ph_each(met, &set.met) {
        if (!(*met)->is_overridden)
            ph_add_method(lookup, (*met)->method);
    }
    if (set.missing)
        ph_add_unknown(lookup, set.missing);
}

/* The class that keeps a subtype test between the two types open. */
static const ph_class *gap_between(const ph_lookup *lookup, const ph_type *sub, const ph_type *super)
{
    const ph_class *class_ = ph_class_for(lookup, ph_element_type(sub));
    ph_classes above =
        ph_supertypes(class_ ? class_ : ph_class_for(lookup, ph_element_type(super)), lookup->finder.arena);
    ph_each(at, &above) {
        if ((*at)->is_phantom)
            return *at;
    }
    return above.items[0];
}

/* Of methods that differ only in their result, as a bridge does, the one with the most specific wins. */
void ph_search_method(const ph_lookup *lookup)
{
    ph_program *program = lookup->finder.program;
    method_set set = collect_methods(lookup);
    const ph_method *best = NULL;
    const ph_class *doubt = NULL;
    ph_each(met, &set.met) {
        const ph_type *result = (*met)->method->signature->result;
        if ((*met)->is_overridden || (best && result == best->signature->result))
            continue;
        ph_answer is_better = best ? ph_is_subtype(program, result, best->signature->result) : PH_YES;
        if (is_better == PH_YES)
            best = (*met)->method;
        else if (is_better == PH_UNKNOWN && ph_is_subtype(program, best->signature->result, result) != PH_YES)
            doubt = gap_between(lookup, result, best->signature->result);
    }
    /* What a missing interface declares could beat a class's method only by a narrower result. */
    if (set.missing && !(best && !is_interface(best->owner) && ph_is_leaf(program, best->signature->result)))
        doubt = set.missing;
    if (best) {
        check_if_hidden_later(lookup, best->owner, best->name, "registerMethodsToFilter", NO_SUCH_METHOD);
        ph_add_method(lookup, best);
    }
    if (doubt)
        ph_add_unknown(lookup, doubt);
    else if (!best)
        ph_add_exception(lookup, NO_SUCH_METHOD);
}

/* ---- Constructors ---- */

/* Adds those that take the lookup's parameters, or all if it has none. Returns whether it added anything. */
static bool add_constructors(const ph_lookup *lookup)
{
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    if (class_)
        check_signatures(lookup, class_, PH_CONSTRUCTORS);
    uint32_t before = lookup->targets->count;
    if (class_ && !ph_stops_at(lookup, class_)) {
        ph_each_method(method, class_) {
            if (strcmp(method->name, "<init>") == 0 && is_wanted(lookup, method->flags) &&
                (!lookup->array || takes(method, lookup->array)))
                ph_add_method(lookup, method);
        }
    }
    return lookup->targets->count > before;
}

void ph_search_constructors(const ph_lookup *lookup)
{
    add_constructors(lookup);
}

void ph_search_constructor(const ph_lookup *lookup)
{
    if (!add_constructors(lookup))
        ph_add_exception(lookup, NO_SUCH_METHOD);
}

void ph_search_default_constructor(const ph_lookup *lookup)
{
    ph_lookup nullary = *lookup;
    nullary.flags |= PH_API_DECLARED;
    nullary.array = &(ph_known_array){0};
    const ph_class *class_ = ph_class_for(lookup, lookup->type);
    if (ph_type_is(lookup->type, "java/lang/Class"))
        ph_add_exception(lookup, ILLEGAL_ACCESS);
    else if (!class_ || class_->flags & PH_ACC_ABSTRACT || !add_constructors(&nullary))
        ph_add_exception(lookup, INSTANTIATION);
}
