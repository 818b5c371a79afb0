/* The entries that a class gets for its uses, and the classes that it leads to. A class of the inputs gets
 * all the members that a use could reach; one of a library gets those that the evidence speaks for; and one
 * of the JDK gets none but a constructor without parameters. */
#include "inference.h"
#include <ctype.h>
#include <phial/hierarchy.h>
#include <phial/jdk.h>

/* What a class hands on to the types of its members. */
enum { INHERITED_USES = ~(IN_ARRAY | SERVICE | IN_CLASS_NAME) };

void ph_claim(inference *in, claim c)
{
    if (!c.type || !c.uses || (c.type->sort != PH_TYPE_CLASS && c.type->sort != PH_TYPE_ARRAY))
        return;
    void **granted = ph_map_slot(in->arena, &in->granted, (uintptr_t)c.type, c.evidence);
    if (!(c.uses & ~(uintptr_t)*granted))
        return;
    c.uses |= (uint32_t)(uintptr_t)*granted;
    *granted = (void *)(uintptr_t)c.uses;
    ph_push(in->arena, &in->claims, c);
}

/* The reason is `what`, and then the class and the name of the member. */
static claim claim_through(inference *in, const claim *c, const ph_class *owner, const char *what,
                           const char *member)
{
    ph_text reason = {&in->registrar.metadata->arena};
    ph_put_format(&reason, "%s ", what);
    ph_put_type(&reason, owner->type);
    ph_put(&reason, member ? "." : "");
    ph_put_visible(&reason, ph_string_of(member ? member : ""));
    return (claim){NULL, c->uses & (uint32_t)INHERITED_USES,
                   ph_is_own(&in->flow, owner) ? CONFIGURED : IN_LIBRARY, ph_text_chars(&reason), c->sink};
}

static void claim_type(inference *in, claim next, const ph_type *type)
{
    next.type = type;
    ph_claim(in, next);
}

/* Claims the array types in it, and returns its erasure, or NULL if that is not known. */
// NOLINTNEXTLINE(misc-no-recursion): signatures nest at most 64 deep
static const ph_type *claim_arrays(inference *in, claim next, const ph_generic_type *generic)
{
    enum { MOST_DIMENSIONS = 255 };
    ph_each(argument, generic)
        claim_arrays(in, next, argument);
    const ph_type *inner = generic->inner ? claim_arrays(in, next, generic->inner) : NULL;
    if (generic->sort != PH_GENERIC_ARRAY || !inner || inner->dimensions == MOST_DIMENSIONS)
        return generic->sort == PH_GENERIC_NAMED ? generic->type : NULL;
    const ph_type *array = ph_array_of(ph_program_universe(in->program), inner);
    claim_type(in, next, array);
    return array;
}

static void claim_generics(inference *in, claim next, const ph_generic_signature *generics)
{
    for (uint32_t i = 0; generics && i < generics->types.count; i++)
        claim_arrays(in, next, &generics->types.items[i]);
    if (generics && generics->result)
        claim_arrays(in, next, generics->result);
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        claim_type(in, next, generics->classes.items[i]);
}

/* A binder asks the objects that it finds in a member for their classes, which may lie below the declared
 * type. */
static void demand_objects(inference *in, const claim *c, flow_id node)
{
    ph_flow_demand(&in->flow, node, ANYHOW, AS_OBJECT, c->uses & CLASS_USES & (uint32_t)INHERITED_USES,
                   c->sink);
}

static bool is_named(const inference *in, const claim *c, ph_atom name, uint32_t other_uses)
{
    return c->uses & (NAMED_MEMBERS | other_uses) &&
           ph_dictionary_get(&in->flow.member_names, ph_atom_string(name));
}

/* ---- Fields ---- */

static void grant_field(inference *in, const claim *c, ph_class_file *file, const ph_field *field)
{
    const ph_class *owner = field->owner;
    bool is_own = ph_is_own(&in->flow, owner);
    bool is_annotated = c->uses & (FIELDS | METHODS) &&
                        ph_follow_annotations(in, c, owner, ph_field_annotations(file, field));
    bool is_state = !(field->flags & PH_ACC_STATIC);
    bool is_bound = is_annotated || field->flags & PH_ACC_ENUM
                        ? is_annotated || c->evidence > IN_LIBRARY
                        : is_state && (is_own || c->evidence == PASSED ||
                                       (c->evidence == CONFIGURED && field->flags & PH_ACC_PUBLIC));
    bool is_own_static = is_own && !is_state && !(field->flags & PH_ACC_SYNTHETIC);
    if (((is_bound || is_own_static) && c->uses & FIELDS) || is_named(in, c, field->name, 0))
        ph_want_field(ph_because(in, c->reason), field);
    if (!is_bound || !is_own || field->flags & (PH_ACC_SYNTHETIC | PH_ACC_ENUM) ||
        !(c->uses & (FIELDS | FIELD_TYPES)))
        return;
    if (c->uses & FIELD_TYPES) {
        claim next = claim_through(in, c, owner, "it is in the type of the field", field->name);
        next.uses &= ~(uint32_t)SERIALIZED;
        claim_type(in, next, field->type);
        claim_generics(in, next, ph_field_generics(file, field));
    }
    claim held = *c;
    held.uses &= ~(uint32_t)SERIALIZED;
    demand_objects(in, &held, ph_flow_field(&in->flow, field));
}

/* ---- Methods ---- */

static bool has_prefix(const ph_method *method, const char *prefix)
{
    return strncmp(method->name, prefix, strlen(prefix)) == 0 &&
           isupper((unsigned char)method->name[strlen(prefix)]);
}

static bool is_setter(const ph_method *method)
{
    return method->signature->parameter_count == 1 &&
           (has_prefix(method, "set") || has_prefix(method, "add"));
}

static bool is_accessor(const ph_method *method)
{
    return is_setter(method) ||
           (!method->signature->parameter_count && (has_prefix(method, "get") || has_prefix(method, "is")));
}

/* Whether the application's configuration has the name of the method, or of the property that it sets. */
static bool is_configured(inference *in, const ph_method *method)
{
    char *word =
        ph_copy_string(in->arena, ph_string_of(method->name + (is_setter(method) ? strlen("set") : 0)));
    for (char *c = word; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return ph_dictionary_get(&in->configured_words, ph_string_of(word));
}

/* A container makes its own beans from a class and the names of properties, such as "order" for setOrder. */
static bool sets_named_property(inference *in, const ph_method *method)
{
    if (!is_setter(method))
        return false;
    char *property = ph_copy_string(in->arena, ph_string_of(method->name + strlen("set")));
    property[0] = (char)tolower((unsigned char)property[0]);
    return ph_dictionary_get(&in->strings, ph_string_of(property));
}

uint32_t ph_count_configured_setters(inference *in, const ph_class *class_)
{
    uint32_t count = 0;
    for (; class_ && !ph_is_in_jdk(class_); class_ = class_->superclass)
        ph_each_method(method, ph_load(in->program, class_->type, PH_SIGNATURES))
            count +=
                method->flags & PH_ACC_PUBLIC && is_setter(method) && is_configured(in, method) &&
                !ph_is_listed(method->name, PH_ONE_OF("setClass", "setId", "setName", "setType", "setValue"));
    return count;
}

static bool follow_method_annotations(inference *in, const claim *c, ph_class_file *file,
                                      const ph_method *method)
{
    bool is_annotated = ph_follow_annotations(in, c, method->owner, ph_method_annotations(file, method));
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        is_annotated |=
            ph_follow_annotations(in, c, method->owner, ph_parameter_annotations(file, method, i));
    return is_annotated;
}

static bool is_invoked(inference *in, const claim *c, const ph_method *method, bool is_annotated)
{
    bool is_public = method->flags & PH_ACC_PUBLIC;
    if (strcmp(method->name, "<init>") == 0)
        return c->uses & CONSTRUCTED && method->owner->type == c->type &&
               !(method->owner->flags & (PH_ACC_ABSTRACT | PH_ACC_ENUM)) &&
               (ph_is_own(&in->flow, method->owner) || is_public || is_annotated ||
                !method->signature->parameter_count || c->evidence == PASSED);
    if (is_named(in, c, method->name, method->flags & PH_ACC_STATIC ? METHODS : 0))
        return true;
    if (!(c->uses & METHODS) || is_annotated)
        return c->uses & METHODS;
    if (ph_is_own(&in->flow, method->owner))
        return (!(method->flags & PH_ACC_PRIVATE) || is_accessor(method) || in->flow.lists_own_methods) &&
               strcmp(method->name, "main") != 0;
    if (c->evidence == IN_LIBRARY)
        return is_public && c->uses & CONSTRUCTED && sets_named_property(in, method);
    return is_public && (is_accessor(method) || is_configured(in, method));
}

static void follow_signature(inference *in, const claim *c, ph_class_file *file, const ph_method *method)
{
    claim next = claim_through(in, c, method->owner, "it is in the signature of", method->name);
    next.uses &= ~(uint32_t)SERIALIZED;
    claim_type(in, next, method->signature->result);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        claim_type(in, next, method->signature->parameters[i]);
    claim_generics(in, next, ph_method_generics(file, method));
}

/* A factory that a library's annotation marks gives an object whose own annotated members count, as a
 * builder's do. */
static void follow_library_method(inference *in, const claim *c, ph_class_file *file, const ph_method *method,
                                  bool is_annotated)
{
    const ph_class *result = is_annotated ? ph_inferred_class(in, method->signature->result) : NULL;
    if (result && !ph_is_in_jdk(result) && (c->evidence > IN_LIBRARY || ph_has_annotated_member(in, result)))
        claim_type(in, claim_through(in, c, method->owner, "it is the result of", method->name),
                   result->type);
    else if (c->evidence > IN_LIBRARY && c->uses & SIGNATURE_TYPES && is_setter(method) &&
             is_configured(in, method))
        follow_signature(in, c, file, method);
}

static void grant_method(inference *in, const claim *c, ph_class_file *file, const ph_method *method)
{
    if (method->flags & PH_ACC_SYNTHETIC &&
        !(method->flags & PH_ACC_BRIDGE && ph_is_own(&in->flow, method->owner)))
        return;
    bool is_annotated = c->uses & (METHODS | CONSTRUCTED) && follow_method_annotations(in, c, file, method);
    if (strcmp(method->name, "<clinit>") == 0 || !is_invoked(in, c, method, is_annotated))
        return;
    ph_want_method(ph_because(in, c->reason), method);
    if (!ph_is_own(&in->flow, method->owner)) {
        follow_library_method(in, c, file, method, is_annotated);
        return;
    }
    bool is_component =
        ph_declared_field(in->program, method->owner, method->name, method->signature->result);
    if (!is_annotated && !is_accessor(method) && !is_component && method->name[0] != '<' &&
        !(method->flags & PH_ACC_ABSTRACT))
        return;
    if (c->uses & SIGNATURE_TYPES)
        follow_signature(in, c, file, method);
    claim given = *c;
    given.uses &= ~(uint32_t)SERIALIZED;
    demand_objects(in, &given, ph_flow_formal(&in->flow, method, 0));
}

/* ---- Serialization ---- */

static bool is_serializable(inference *in, const ph_type *type)
{
    return ph_is_subtype(in->program, type, ph_common(ph_program_universe(in->program))->serializable) ==
           PH_YES;
}

static void claim_replacements(inference *in, claim next, const ph_class *class_)
{
    const ph_method *method = ph_declared_method(in->program, class_, "writeReplace", NULL);
    const ph_mentions *mentions = method ? ph_mentions_in(ph_reader_of(in->cx), method) : NULL;
    for (uint32_t i = 0; mentions && i < mentions->count; i++)
        if (mentions->items[i].op == PH_NEW)
            claim_type(in, next, mentions->items[i].named.type);
}

static void claim_subclasses(inference *in, claim next, const ph_class *class_)
{
    ph_classes below = ph_is_in_jdk(class_) ? (ph_classes){0}
                                            : ph_classes_below(in->input_subtypes, class_->type, in->arena);
    ph_each(subclass, &below)
        claim_type(in, next, (*subclass)->type);
}

static void grant_serialization(inference *in, claim c, const ph_class *class_)
{
    c.uses &= SERIALIZED | DESERIALIZED;
    if (c.uses & DESERIALIZED)
        claim_subclasses(in, claim_through(in, &c, class_, "a stream may have it in place of", NULL), class_);
    if (class_->flags & PH_ACC_INTERFACE || !is_serializable(in, class_->type))
        return;
    ph_want_flag(ph_because(in, c.reason), class_->type, "serializable");
    claim with = claim_through(in, &c, class_, "it is serialized with", NULL);
    with.uses = SERIALIZED;
    if (class_->superclass)
        claim_type(in, with, class_->superclass->type);
    claim_replacements(in, with, class_);
    ph_class_file *file = ph_file_of(in, class_);
    ph_each_field(field, class_) {
        if (!file || field->flags & (PH_ACC_STATIC | PH_ACC_TRANSIENT) || class_->flags & PH_ACC_ENUM ||
            class_->type == ph_common(ph_program_universe(in->program))->string)
            continue;
        claim next = claim_through(in, &c, class_, "it is serialized in the field", field->name);
        claim_type(in, next, field->type);
        claim_generics(in, next, ph_field_generics(file, field));
        if (!ph_is_in_jdk(class_))
            demand_objects(in, &c, ph_flow_field(&in->flow, field));
    }
}

/* ---- Classes ---- */

/* A handler may invoke the methods, or bind their types. Which handler belongs to which proxy is not known.
 */
void ph_claim_handled_methods(inference *in, const ph_type *interface, const char *reason)
{
    uint32_t uses = 0;
    ph_each(node, &in->flow.handled_methods)
        uses |= in->flow.nodes.items[*node].uses[ANYHOW][AS_CLASS] & CLASS_USES &
                ~(uint32_t)(SERIALIZED | PROXIED);
    const ph_class *class_ = ph_inferred_class(in, interface);
    if (!class_ || !uses)
        return;
    if (ph_is_own(&in->flow, class_))
        ph_claim(in, (claim){interface, uses | METHODS, CONFIGURED, reason});
    ph_classes above = uses & METHODS ? ph_supertypes(class_, in->arena) : (ph_classes){0};
    ph_each(at, &above)
        ph_each_method(method, ph_load(in->program, (*at)->type, PH_SIGNATURES))
            if ((*at)->flags & PH_ACC_INTERFACE && !(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)))
                ph_want_method(ph_because(in, reason), method);
}

/* Type arguments of the supertypes are what a type token is for. */
static void follow_declaration(inference *in, const claim *c, ph_class_file *file, const ph_class *class_)
{
    ph_follow_annotations(in, c, class_, ph_class_annotations(file));
    if (!ph_is_own(&in->flow, class_))
        return;
    claim next = claim_through(in, c, class_, "it is in the declaration of", NULL);
    next.uses &= ~(uint32_t)SERIALIZED;
    const ph_generic_signature *generics = ph_class_generics(file);
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        if (ph_is_subtype(in->program, class_->type, generics->classes.items[i]) != PH_YES)
            claim_type(in, next, generics->classes.items[i]);
    ph_type_list permitted = class_->type == c->type ? ph_permitted_subclasses(file) : (ph_type_list){0};
    ph_each(type, &permitted)
        claim_type(in, next, *type);
}

static void grant_members(inference *in, const claim *c, const ph_class *class_)
{
    /* A supertype is met once for each class below it. */
    bool is_new =
        ph_map_add(in->arena, &in->visited, (uintptr_t)class_,
                   ((uintptr_t)c->uses * EVIDENCE_COUNT + c->evidence) * 2 + (class_->type == c->type));
    ph_class_file *file =
        !is_new || (ph_is_in_jdk(class_) && !ph_is_input(class_)) ? NULL : ph_file_of(in, class_);
    if (!file)
        return;
    follow_declaration(in, c, file, class_);
    if (class_->flags & PH_ACC_ANNOTATION) {
        ph_grant_annotation_elements(in, c, class_);
        return;
    }
    ph_each_field(field, class_)
        grant_field(in, c, file, field);
    ph_each_method(method, class_)
        grant_method(in, c, file, method);
}

static void grant_instantiation(inference *in, const claim *c, const ph_class *class_)
{
    if (class_->flags & (PH_ACC_ABSTRACT | PH_ACC_ENUM) || c->evidence == IN_LIBRARY)
        return;
    const ph_method *plain = ph_declared_method(in->program, class_, "<init>", "()V");
    if (ph_is_in_jdk(class_)) {
        if (plain && plain->flags & PH_ACC_PUBLIC && c->uses & CONSTRUCTED)
            ph_want_method(ph_because(in, c->reason), plain);
    } else if (c->uses & ALLOCATED || (c->uses & CONSTRUCTED && !plain && in->flow.finds_allocator)) {
        ph_want_flag(ph_because(in, c->reason), class_->type, "unsafeAllocated");
    }
}

static void grant_class(inference *in, claim c, const ph_class *class_)
{
    if (c.uses & PROXIED && class_->flags & PH_ACC_INTERFACE &&
        (ph_is_own(&in->flow, class_) || c.evidence == PASSED)) {
        ph_want_proxy(ph_because(in, c.reason), (ph_type_list){&c.type, 1});
        ph_claim_handled_methods(in, c.type, c.reason);
    }
    grant_instantiation(in, &c, class_);
    if (!(c.uses & (QUERIED | FIELDS | METHODS | NAMED_MEMBERS | CONSTRUCTED)))
        return;
    bool is_text = ph_class_has_trait(class_->type->name, PH_CLASS_HOLDS_TEXT);
    bool lists_supertypes = ph_is_own(&in->flow, class_) ||
                            (c.evidence > IN_LIBRARY && !is_text && !(class_->flags & PH_ACC_INTERFACE));
    ph_classes above = ph_supertypes(class_, in->arena);
    claim inherited = c;
    inherited.reason = claim_through(in, &c, class_, "it is a supertype of", NULL).reason;
    ph_each(at, &above) {
        const claim *own = *at == class_ ? &c : &inherited;
        if (*at == class_ || lists_supertypes)
            ph_want_type(ph_because(in, own->reason), (*at)->type);
        grant_members(in, own, ph_inferred_class(in, (*at)->type) ? *at : class_);
    }
}

static void grant_array(inference *in, claim c)
{
    ph_want_type(ph_because(in, c.reason), c.type);
    if (c.uses & SERIALIZED)
        ph_want_flag(&in->registrar, c.type, "serializable");
    c.uses &= ~(uint32_t)IN_ARRAY;
    claim_type(in, c, c.type->component);
}

void ph_grant_claim(inference *in, claim c)
{
    const ph_class *class_ = ph_inferred_class(in, c.type);
    if (c.type->sort == PH_TYPE_ARRAY) {
        grant_array(in, c);
        return;
    }
    if (!class_) {
        ph_want_type(ph_because(in, c.reason), c.uses & QUERIED ? c.type : NULL);
        return;
    }
    if (c.uses & IN_ARRAY && ph_is_own(&in->flow, class_))
        ph_want_type(ph_because(in, c.reason), ph_array_of(ph_program_universe(in->program), c.type));
    if (c.uses & SERVICE && c.evidence > IN_LIBRARY && class_->flags & PH_ACC_ABSTRACT)
        ph_want_resource(ph_because(in, c.reason), ph_string_of(ph_format(in->arena, "META-INF/services/%s",
                                                                          ph_type_name(in->arena, c.type))));
    if (c.uses & IN_CLASS_NAME && ph_map_add(in->arena, &in->granted, (uintptr_t)c.type, EVIDENCE_COUNT))
        ph_push(in->arena, &in->stems, c.type);
    if (c.uses & SERIALIZED)
        grant_serialization(in, c, class_);
    if (c.uses & SERIALIZED && ph_is_own(&in->flow, class_))
        c.uses |= in->uses_when_read;
    grant_class(in, c, class_);
}
