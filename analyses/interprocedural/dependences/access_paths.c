/* Selectors, paths and facts are interned, so that equal ones are one pointer. */
#include "domain.h"
#include <phial/class_index.h>

selector *ph_dep_selector(analysis *a, selector_kind kind, const void *key, uint32_t index)
{
    selector *s =
        ph_map_ensure(a->arena, &a->selectors, (uintptr_t)key, (uintptr_t)index << 4 | kind, sizeof *s);
    s->kind = kind;
    s->key = key;
    return s;
}

static bool is_element(const selector *s)
{
    return s->kind == ELEMENT || s->kind == INDEX || s->kind == KEYED;
}

static bool may_be_same_field(const selector *a, const selector *b)
{
    if (a->kind == FIELD && b->kind == FIELD)
        return a == b;
    const void *first = a->kind == FIELD ? ((const ph_field *)a->key)->name : a->key;
    const void *second = b->kind == FIELD ? ((const ph_field *)b->key)->name : b->key;
    return !first || !second || first == second;
}

bool ph_dep_matches(const selector *held, const selector *accessed)
{
    if (held->kind <= ANY_FIELD || accessed->kind <= ANY_FIELD)
        return held->kind <= ANY_FIELD && accessed->kind <= ANY_FIELD && may_be_same_field(held, accessed);
    return held == accessed || held->kind == NESTED || (accessed->kind == NESTED && is_within(held)) ||
           (is_element(held) && is_element(accessed) && (held->kind == ELEMENT || accessed->kind == ELEMENT));
}

/* Classes of any kind implement it. */
static bool is_mixin(const ph_type *type)
{
    return type->sort == PH_TYPE_CLASS &&
           ph_is_listed(type->name,
                        PH_ONE_OF("java/io/Closeable", "java/io/DataInput", "java/io/DataOutput",
                                  "java/io/Flushable", "java/io/ObjectInput", "java/io/ObjectOutput",
                                  "java/io/Serializable", "java/lang/Appendable", "java/lang/AutoCloseable",
                                  "java/lang/Cloneable", "java/lang/Comparable", "java/lang/Readable"));
}

/* A selector that NESTED never stands for. */
static bool stays_apart(const selector *s)
{
    return !is_content(s) || s->is_attribute;
}

static const access_path *interned(analysis *a, access_path path)
{
    const void *first = path.holder ? ph_map_ensure(a->arena, &a->families, (uintptr_t)path.first,
                                                    (uintptr_t)path.holder, sizeof first)
                                    : path.first;
    access_path *known = ph_map_ensure(a->arena, &a->paths, (uintptr_t)first + path.is_reversed,
                                       (uintptr_t)path.rest, sizeof *known);
    path.length = (uint8_t)(path.rest ? path.rest->length + 1 : 1);
    path.has_field = !is_content(path.first) || (path.rest && path.rest->has_field);
    path.first->path_count += !known->first;
    *known = path;
    return known;
}

/* Library objects nest without end, so a long run of their parts becomes NESTED and the last of them. */
const access_path *ph_dep_prepend(analysis *a, selector *first, bool is_reversed, const access_path *rest)
{
    enum { LONGEST_RUN = 3 };
    uint32_t run = 1;
    bool is_nested = first->kind == NESTED;
    for (const access_path *next = rest; !stays_apart(first) && next && !stays_apart(next->first);
         next = next->rest, run++)
        is_nested |= next->first->kind == NESTED && (first->kind == ELEMENT || first->kind == INDEX);
    if (run > LONGEST_RUN || (is_nested && run > 1)) {
        for (; rest && !stays_apart(rest->first) &&
               (rest->first->kind == NESTED || (rest->rest && !stays_apart(rest->rest->first)));
             rest = rest->rest)
            is_reversed |= rest->is_reversed;
        first = ph_dep_selector(a, NESTED, NULL, 0);
    }
    return interned(a, (access_path){first, rest, .is_reversed = is_reversed});
}

/* A supertype that all the usual names of one object share, so that they give one fact. */
static const ph_type *family_of(analysis *a, const ph_type *type)
{
    static const char *const names[] = {"java/util/Map",        "java/lang/Iterable",  "java/util/Iterator",
                                        "java/io/OutputStream", "java/io/Writer",      "java/io/InputStream",
                                        "java/io/Reader",       "java/lang/Throwable", "[Ljava/lang/Object;"};
    const ph_type *family = ph_map_get(&a->families, (uintptr_t)type, 0);
    for (size_t i = 0; !family && i < PH_COUNT(names); i++) {
        const ph_type *named = ph_type_named(ph_program_universe(a->program), ph_string_of(names[i]));
        family = ph_is_subtype(a->program, type, named) == PH_YES ? named : NULL;
    }
    family = family                                                 ? family
             : type->sort == PH_TYPE_INTERSECTION || is_mixin(type) ? a->common->object
                                                                    : type;
    *ph_map_slot(a->arena, &a->families, (uintptr_t)type, 0) = (void *)family;
    return family == a->common->object ? NULL : family;
}

const access_path *ph_dep_held_by(analysis *a, const access_path *path, const ph_type *type)
{
    const ph_type *holder = type && is_content(path->first) ? family_of(a, type) : NULL;
    return holder == path->holder ? path
                                  : interned(a, (access_path){path->first, path->rest, holder,
                                                              .is_reversed = path->is_reversed});
}

uintptr_t ph_dep_intern(analysis *a, fact f)
{
    if (!f.path)
        f = (fact){NULL, f.labels, .data = f.data, f.context};
    uint64_t rest = (uint64_t)f.labels << 32 | (uint64_t)f.since << 11 | (uint64_t)f.returned_by << 3 |
                    (uint64_t)f.seeks_origin << 2 | f.data;
    const void *first =
        f.context ? ph_map_ensure(a->arena, &a->contexts, (uintptr_t)f.context, (uintptr_t)f.path, 1)
                  : f.path;
    void **known = ph_map_slot(a->arena, &a->facts, (uintptr_t)first, (uintptr_t)rest);
    return (uintptr_t)(*known ? *known : (*known = ph_copy(a->arena, &f, sizeof f)));
}

/* ---- Types ---- */

static bool is_interface(analysis *a, const ph_type *type)
{
    return type->sort == PH_TYPE_CLASS && ph_load(a->program, type, PH_HIERARCHY)->flags & PH_ACC_INTERFACE;
}

static bool may_be_both(analysis *a, const ph_type *type, const ph_type *other)
{
    if (ph_is_subtype(a->program, other, type) != PH_NO || ph_is_subtype(a->program, type, other) != PH_NO ||
        type->sort == PH_TYPE_INTERSECTION)
        return true;
    if (type->sort != PH_TYPE_CLASS || other->sort != PH_TYPE_CLASS ||
        (!is_interface(a, type) && !is_interface(a, other)))
        return false;
    ph_classes below = ph_classes_below(ph_need_subtypes(a->cx), other, a->arena);
    ph_each(subclass, &below)
        if (ph_is_subtype(a->program, (*subclass)->type, type) != PH_NO)
            return true;
    return false;
}

/* Whether a library's model may make it, or a view of it, when nothing was stored into it under its own type.
 */
static bool may_be_library_object(analysis *a, const ph_type *type)
{
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(a->program, type, PH_HIERARCHY) : NULL;
    ph_classes supertypes = class_ ? ph_supertypes(class_, a->arena) : (ph_classes){0};
    ph_each(super, &supertypes)
        if ((*super)->is_phantom || ph_dep_is_left_out(a, *super) ||
            (ph_is_in_jdk(*super) &&
             (*super == class_ || ((*super)->type != a->common->object && !is_mixin((*super)->type)))))
            return true;
    return !class_;
}

static bool may_have_part(analysis *a, const ph_type *type, const access_path *path)
{
    const selector *s = path->first;
    if (type->sort == PH_TYPE_NULL || type->kind != PH_KIND_REFERENCE)
        return false;
    if (s->kind == FIELD)
        return may_be_both(a, type, ((const ph_field *)s->key)->owner->type);
    /* NESTED may also stand for what a lambda has captured. */
    bool may_be_capture = s->kind == NESTED && is_interface(a, type);
    if (!path->holder && is_content(s) && !may_be_capture && !may_be_library_object(a, type))
        return false;
    if (path->holder && !is_mixin(type) && !may_be_both(a, type, path->holder))
        return false;
    if (path->rest && is_content(s) && s->kind != ARGUMENT &&
        ph_element_type(type)->kind != PH_KIND_REFERENCE && type->dimensions == 1)
        return false;
    if (path->rest && type->sort == PH_TYPE_CLASS &&
        ph_class_has_trait(type->name, PH_CLASS_HOLDS_NO_OBJECTS))
        return false;
    if (type->sort != PH_TYPE_CLASS)
        return s->kind == ELEMENT || s->kind == INDEX || s->kind == NESTED ||
               type->sort == PH_TYPE_INTERSECTION;
    if (s->kind == CAPTURE)
        return type == a->common->object ||
               ph_load(a->program, type, PH_HIERARCHY)->flags & PH_ACC_INTERFACE || type->loaded->is_phantom;
    return type != a->common->string && type != a->common->class_ &&
           !ph_unboxed_type(ph_program_universe(a->program), type);
}

data_kind ph_dep_data_of_type(analysis *a, const ph_type *type)
{
    if (!type || a->problem.is_backward)
        return ANY_DATA;
    const ph_type *element = ph_element_type(type);
    return type == a->common->string                                            ? STRING_DATA
           : element == a->common->string || element->kind != PH_KIND_REFERENCE ? TEXT_DATA
                                                                                : ANY_DATA;
}

static bool may_be_data(analysis *a, const ph_type *type, data_kind data)
{
    if (data == STRING_DATA)
        return ph_is_subtype(a->program, a->common->string, type) != PH_NO;
    const ph_type *element = ph_element_type(type);
    const ph_class *class_ =
        element->sort == PH_TYPE_CLASS ? ph_load(a->program, element, PH_HIERARCHY) : NULL;
    return !class_ || class_->is_phantom || ph_dep_is_modelled(a, class_) ||
           (class_->flags & PH_ACC_INTERFACE && may_be_library_object(a, element));
}

bool ph_dep_may_hold(analysis *a, const ph_type *type, fact f)
{
    enum { NO = 1, YES };
    if (!type || (!f.path && (!f.data || type == a->common->string)))
        return true;
    uintptr_t first = !f.path                        ? f.data
                      : f.path->first->kind == FIELD ? (uintptr_t)f.path->first
                                                     : (uintptr_t)f.path;
    uintptr_t known = (uintptr_t)ph_map_get(&a->holders, (uintptr_t)type, first);
    if (!known) {
        known = (f.path ? may_have_part(a, type, f.path) : may_be_data(a, type, f.data)) ? YES : NO;
        *ph_map_slot(a->arena, &a->holders, (uintptr_t)type, first) = (void *)known;
    }
    return known == YES;
}
