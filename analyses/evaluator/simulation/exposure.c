/* Which objects code can change, given what it can reach and what it does with each field.
 *
 * An array or a collection of the JDK is frozen if every path to it ends in a field whose readers only read
 * it, or in an object that guards it. Any other object can change as far as its fields are not stable.
 */
#include "simulation.h"

/* The wrappers' iterators are nested in them. */
static bool guards_its_parts(const vm_class *class_)
{
    const char *name = class_->type->name;
    return ph_class_has_trait(name, PH_CLASS_IS_UNMODIFIABLE) && !strstr(name, "$1") &&
           !strstr(name, "terator");
}

/* Even reading changes a map that keeps the order of access. */
static bool is_container(const ph_object *object)
{
    return ph_class_has_trait(object->class_->type->name, PH_CLASS_IS_CONTAINER) &&
           (!ph_type_is(object->class_->type, "java/util/LinkedHashMap") ||
            !ph_field_named(object, "accessOrder").bits);
}

typedef struct visit {
    ph_object *object;
    ph_protection level;
} visit;

typedef struct walk {
    simulation *s;
    uint32_t owner, mark;
    object_list *marked;
    PH_VECTOR(visit) pending;
    ph_map met;
} walk;

static void reach(walk *w, ph_datum reference, ph_protection level)
{
    ph_arena *scratch = &w->s->scratch;
    ph_object *object = ph_known_referent(reference);
    if (!object || object->class_ == w->s->m->strings.class_ || object->marks & VM_HOLDS_STRING)
        return;
    if (object->owner != w->owner) {
        /* It leads to nothing of the owner's, but its methods may. */
        if (w->marked)
            ph_push(scratch, w->marked, object);
        return;
    }
    if (!(object->marks & w->mark) && ph_map_add(scratch, &w->met, (uintptr_t)object, level))
        ph_push(scratch, &w->pending, (visit){object, level});
}

/* The elements of a set of entries are parts of its map, so they too must be safe from its readers. */
static ph_protection protection_needed(const ph_object *container)
{
    return strstr(container->class_->type->name, "EntrySet") ? 2 : 1;
}

/* In a container, what is declared as Object or Comparator is the user's, and the rest is its own. */
static ph_protection protection_of_part(const simulation *s, const ph_field *field)
{
    const ph_type *element = ph_element_type(field->type);
    if (strcmp(field->name, "entrySet") == 0)
        return PH_MOST_PROTECTION;
    return field->type->dimensions +
           (element != s->m->common->object && !ph_type_is(element, "java/util/Comparator"));
}

/* Proofs take time, so none is sought where it would say nothing. Code that was skipped may be a
 * constructor's, which the proofs leave out. */
static ph_protection protection_through(walk *w, const ph_field *field, ph_datum value)
{
    const ph_object *object = w->mark == EXPOSED ? ph_known_referent(value) : NULL;
    bool may_be_frozen = object && (object->class_->component || is_container(object));
    return may_be_frozen ? ph_protection_once_made(&w->s->view, field) : 0;
}

static void visit_object(walk *w, ph_object *object, ph_protection level)
{
    const vm_class *class_ = object->class_;
    bool is_safe = class_->component
                       ? level > 0
                       : class_->definition &&
                             ((level > 0 && is_container(object) && level >= protection_needed(object)) ||
                              ((level > 0 || w->mark == EXPOSED) && guards_its_parts(class_)));
    if (w->mark == ESCAPED && class_->storage == PH_TYPE_CLASS)
        w->s->m->steps_left -= object->length;
    if (!is_safe) {
        object->marks |= w->mark;
        if (w->marked)
            ph_push(&w->s->scratch, w->marked, object);
    }
    for (uint32_t i = 0; class_->storage == PH_TYPE_CLASS && i < object->length; i++)
        reach(w, object->slots[i], level - is_safe);
    for (uint32_t i = 0; i < class_->slot_count; i++) {
        const ph_field *field = class_->fields[i];
        if (field->type->kind == PH_KIND_REFERENCE)
            reach(w, object->slots[i],
                  is_safe          ? protection_of_part(w->s, field)
                  : class_->lambda ? 0
                                   : protection_through(w, field, object->slots[i]));
    }
}

static void complete(walk *w)
{
    while (w->pending.count) {
        visit next = ph_pop(&w->pending);
        if (!(next.object->marks & w->mark))
            visit_object(w, next.object, next.level);
    }
}

void ph_mark_escaped(simulation *s, ph_datum root, ph_protection level, object_list *marked)
{
    walk w = {s, s->running->number, ESCAPED, marked};
    reach(&w, root, level);
    complete(&w);
}

static void mark_exposed(simulation *s, initializer *owner)
{
    ph_mark mark = ph_arena_mark(&s->scratch);
    walk w = {s, owner->number, EXPOSED};
    ph_each_field(field, owner->definition) {
        ph_datum value = owner->class_->statics[ph_vm_field_index(field)];
        if (field->flags & PH_ACC_STATIC && field->type->kind == PH_KIND_REFERENCE)
            reach(&w, value, protection_through(&w, field, value));
    }
    complete(&w);
    ph_arena_rewind(&s->scratch, mark);
    owner->is_exposure_known = true;
}

bool ph_is_frozen(simulation *s, ph_object *object)
{
    if (object->marks & ESCAPED)
        return false;
    if (!object->owner || object->marks & VM_HOLDS_STRING || object->class_ == s->m->strings.class_ ||
        (object->class_->component && !object->length))
        return true;
    initializer *owner = s->started.items[object->owner - 1];
    if (!owner->is_exposure_known)
        mark_exposed(s, owner);
    return !(object->marks & EXPOSED);
}

uint32_t ph_last_write_behind(simulation *s, uint32_t owner, ph_datum root)
{
    ph_mark mark = ph_arena_mark(&s->scratch);
    walk w = {s, owner};
    uint32_t last = 1;
    for (reach(&w, root, 0); w.pending.count;) {
        const ph_object *object = ph_pop(&w.pending).object;
        const vm_class *class_ = object->class_;
        last = PH_MAX(last, object->hash);
        uint32_t count = class_->storage == PH_TYPE_CLASS ? object->length : class_->slot_count;
        for (uint32_t i = 0; i < count; i++)
            if (class_->component || class_->fields[i]->type->kind == PH_KIND_REFERENCE)
                reach(&w, object->slots[i], 0);
    }
    ph_arena_rewind(&s->scratch, mark);
    return last;
}
