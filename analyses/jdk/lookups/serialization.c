/* The classes whose descriptors a stream needs, when an object of some class is written to it. */
#include "lookup.h"

typedef struct closure {
    const ph_lookup *lookup;
    PH_VECTOR(const ph_type *) types;
    ph_map met;
} closure;

static void add(closure *c, const ph_type *type)
{
    if (ph_map_add(c->lookup->finder.arena, &c->met, (uintptr_t)type, 0) && type->kind == PH_KIND_REFERENCE)
        ph_push(c->lookup->finder.arena, &c->types, type);
}

/* A place of this type may hold an object of any class below it. */
static void add_held(closure *c, const ph_type *type)
{
    const ph_class *class_ = ph_class_for(c->lookup, type);
    if (ph_is_leaf(c->lookup->finder.program, type) || (class_ && class_->flags & PH_ACC_ENUM))
        add(c, type);
    else
        ph_add_target(c->lookup, (ph_target){PH_TARGET_UNKNOWN, .type = type});
}

/* The program's own writeObject has calls of its own to show for it. */
static bool writes_other_objects(ph_program *program, const ph_class *class_)
{
    return ph_declared_method(program, class_, "writeReplace", NULL) ||
           (ph_is_in_jdk(class_) && ph_declared_method(program, class_, "writeObject", NULL));
}

static void add_parts(closure *c, const ph_class *class_)
{
    if (writes_other_objects(c->lookup->finder.program, class_))
        ph_add_unknown(c->lookup, class_);
    ph_each_field(field, class_)
        if (!(field->flags & (PH_ACC_STATIC | PH_ACC_TRANSIENT)))
            add_held(c, field->type);
}

void ph_search_serialization(const ph_lookup *lookup)
{
    const ph_common_types *common = ph_common(ph_universe_for(lookup));
    bool writes_object = strchr(lookup->api->operands, PH_OPERAND_RECEIVER);
    closure c = {lookup};
    add(&c, lookup->type);
    for (uint32_t i = 0; i < c.types.count; i++) {
        const ph_type *type = c.types.items[i];
        const ph_class *class_ = ph_class_for(lookup, type);
        if ((class_ && ph_stops_at(lookup, class_)) ||
            ph_is_subtype(lookup->finder.program, type, common->serializable) == PH_NO)
            continue;
        ph_add_class(lookup, type);
        if (class_ && class_->superclass)
            add(&c, class_->superclass->type);
        /* A string and an enum constant are written as text. */
        if (!writes_object || type == common->string || ph_type_is(type, "java/lang/Enum") ||
            (class_ && class_->flags & PH_ACC_ENUM))
            continue;
        if (class_)
            add_parts(&c, class_);
        else
            add_held(&c, type->component);
    }
}
