/* Objects, their escape, and their fields.
 *
 * An object that is allocated outside the JDK has fields of its own until it escapes; from then on they are
 * one with those of all other such objects, which is what a saturated base reads and writes.
 */
#include "engine.h"

static bool is_below(const engine *e, const ph_type *sub, const ph_type *super)
{
    return ph_is_subtype(e->program, sub, super) != PH_NO;
}

cone *ph_cg_cone_of(engine *e, const ph_type *type)
{
    void **known = ph_map_slot(e->arena, &e->cones, (uintptr_t)type, 0);
    if (*known)
        return *known;
    cone *c = *known = ph_copy(e->arena, &(cone){type}, sizeof(cone));
    if (type->sort == PH_TYPE_ARRAY) {
        ph_push(e->arena, &e->array_cones, c);
        ph_each(array, &e->escaped_arrays)
            if (is_below(e, (*array)->allocation.type, type))
                ph_push(e->arena, &c->escaped, *array);
    }
    return c;
}

static void add_supertypes(engine *e, cone *shape, const ph_type *type)
{
    ph_mark mark = ph_arena_mark(e->scratch);
    ph_classes supertypes = ph_supertypes(ph_load(e->program, type, PH_HIERARCHY), e->scratch);
    uint32_t earlier = shape->supertypes.count;
    ph_each(super, &supertypes) {
        cone *c = ph_cg_cone_of(e, (*super)->type);
        uint32_t i = 0;
        while (i < earlier && shape->supertypes.items[i] != c)
            i++;
        if (i == earlier)
            ph_push(e->arena, &shape->supertypes, c);
    }
    ph_arena_rewind(e->scratch, mark);
}

/* A class with a missing supertype may be an instance of more than is known. */
bool ph_cg_may_be_instance(const engine *e, const object *o, const cone *type)
{
    if (type->type == e->common->object)
        return true;
    ph_each(super, &o->shape->supertypes)
        if (*super == type)
            return true;
    const ph_type *own = o->allocation.type;
    if (own->sort == PH_TYPE_ARRAY)
        return type->type->sort == PH_TYPE_ARRAY && is_below(e, own, type->type);
    return !own->loaded->is_complete && is_below(e, own, type->type);
}

static object *new_object(engine *e, cone *shape, const ph_call *where)
{
    object *o = ph_new(e->arena, object, 1);
    o->allocation =
        (ph_allocation){shape->type, where ? where->caller : NULL, where ? where->bci : PH_NO_BCI};
    o->shape = shape;
    if (shape->type->sort == PH_TYPE_ARRAY && shape->type->component->kind == PH_KIND_REFERENCE)
        o->elements = ph_cg_new_node(e, shape->type->component);
    if (e->algorithm != PH_POINTS_TO)
        ph_cg_escape(e, o);
    return o;
}

object *ph_cg_instantiate(engine *e, const ph_type *type, const ph_call *where)
{
    cone *shape = ph_cg_cone_of(e, type);
    if (!shape->supertypes.count) {
        bool is_array = type->sort == PH_TYPE_ARRAY;
        add_supertypes(e, shape, is_array ? e->common->cloneable : type);
        add_supertypes(e, shape, is_array ? e->common->serializable : e->common->object);
    }
    if (e->algorithm == PH_POINTS_TO && where && where->caller && !ph_cg_is_of_jdk(where->caller->owner))
        return new_object(e, shape, where);
    if (!shape->summary)
        shape->summary = new_object(e, shape, NULL);
    return shape->summary;
}

object *ph_cg_new_synthetic(engine *e, const ph_type *const *interfaces, uint32_t count, const ph_call *where)
{
    cone *shape = ph_copy(e->arena, &(cone){interfaces[0]}, sizeof(cone));
    for (uint32_t i = 0; i < count; i++)
        add_supertypes(e, shape, interfaces[i]);
    add_supertypes(e, shape, e->common->object);
    return new_object(e, shape, where);
}

void ph_cg_escape(engine *e, object *o)
{
    if (!o->has_escaped)
        ph_push(e->arena, &e->escaping, o);
    o->has_escaped = true;
}

static void add_to_cone(engine *e, cone *c, object *o)
{
    ph_push(e->arena, &c->escaped, o);
    ph_cg_add_object(e, c->all, o);
    for (uint32_t i = 0; i < c->selectors.count; i++)
        ph_cg_dispatch(e, c->selectors.items[i], o);
}

void ph_cg_publish_escape(engine *e, object *o)
{
    if (o->allocation.type->sort == PH_TYPE_ARRAY) {
        uint32_t known = e->array_cones.count;
        ph_push(e->arena, &e->escaped_arrays, o);
        for (uint32_t i = 0; i < known; i++)
            if (is_below(e, o->allocation.type, e->array_cones.items[i]->type))
                add_to_cone(e, e->array_cones.items[i], o);
    }
    ph_each(super, &o->shape->supertypes)
        add_to_cone(e, *super, o);
    ph_each(own, &o->fields) {
        ph_cg_connect(e, own->contents, ph_cg_shared_field(e, own->field));
        ph_cg_connect(e, ph_cg_shared_field(e, own->field), own->contents);
    }
    ph_cg_leak(e, o->elements);
    ph_cg_open(e, o->elements);
    ph_cg_model_escape(e, o);
}

static void conjure_arrays(engine *e, const ph_type *type)
{
    for (; type->sort == PH_TYPE_ARRAY; type = type->component)
        ph_cg_escape(e, ph_cg_instantiate(e, type, NULL));
}

void ph_cg_conjure(engine *e, const ph_type *type)
{
    conjure_arrays(e, type);
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS || ph_cg_cone_of(e, type)->is_conjured)
        return;
    ph_cg_cone_of(e, type)->is_conjured = true;
    const ph_class *class_ = ph_load(e->program, type, PH_HIERARCHY);
    if (class_->is_phantom || class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE))
        return;
    ph_cg_escape(e, ph_cg_instantiate(e, type, NULL));
    for (; class_; class_ = class_->superclass)
        ph_cg_expose(e, class_);
}

static void expose_field(engine *e, const ph_field *field, node *contents)
{
    conjure_arrays(e, field->type);
    ph_cg_leak(e, contents);
    ph_cg_open(e, contents);
}

void ph_cg_expose(engine *e, const ph_class *class_)
{
    cone *c = ph_cg_cone_of(e, class_->type);
    if (c->is_exposed || e->algorithm != PH_POINTS_TO)
        return;
    c->is_exposed = true;
    ph_load(e->program, class_->type, PH_SIGNATURES);
    for (const ph_field *field = class_->fields; field && field < class_->fields + class_->field_count;
         field++)
        expose_field(e, field, ph_cg_shared_field(e, field));
}

/* The JVM and Unsafe write numbers all over the JDK, and updaters and VarHandles write volatile fields. */
static bool is_written_unseen(const engine *e, const ph_field *field)
{
    bool is_api =
        e->is_library && ph_is_input(field->owner) && field->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED);
    return field->flags & PH_ACC_VOLATILE || field->constant_value || is_api ||
           (field->type->kind == PH_KIND_INT && ph_cg_is_of_jdk(field->owner));
}

node *ph_cg_shared_field(engine *e, const ph_field *field)
{
    node *contents = ph_map_get(&e->fields, (uintptr_t)field, 0);
    if (contents || !(contents = ph_cg_new_node(e, field->type)))
        return contents;
    *ph_map_slot(e->arena, &e->fields, (uintptr_t)field, 0) = contents;
    if (!contents->filter)
        ph_cg_add_number(e, contents, ONE_NUMBER, 0);
    if (is_written_unseen(e, field))
        expose_field(e, field, contents);
    return contents;
}

static node *contents_of(engine *e, object *o, const ph_field *field)
{
    if (!field)
        return o->elements;
    if (!o->allocation.method || o->has_escaped)
        return ph_cg_shared_field(e, field);
    ph_each(own, &o->fields)
        if (own->field == field)
            return own->contents;
    own_field own = {field, ph_cg_new_node(e, field->type)};
    ph_push(e->arena, &o->fields, own);
    return own.contents;
}

static void on_load(engine *e, watcher *w, const node *base, object *arrived)
{
    node *contents = arrived                            ? contents_of(e, arrived, w->subject)
                     : base->is_saturated && w->subject ? ph_cg_shared_field(e, w->subject)
                                                        : NULL;
    if (contents)
        ph_cg_connect(e, contents, w->other);
    else if (base->is_saturated)
        ph_cg_open(e, w->other);
    if (!arrived)
        ph_cg_add_number(e, w->other, ANY_NUMBER, 0);
}

static void on_store(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived)
        ph_cg_connect(e, w->other, contents_of(e, arrived, w->subject));
    else if (base->is_saturated && w->subject)
        ph_cg_connect(e, w->other, ph_cg_shared_field(e, w->subject));
    else if (base->is_saturated)
        ph_cg_leak(e, w->other);
}

/* An int field is one for all objects. */
static bool is_by_object(const ph_field *field)
{
    return !field || (!(field->flags & PH_ACC_STATIC) && field->type->kind == PH_KIND_REFERENCE);
}

void ph_cg_load_from(engine *e, node *base, const ph_field *field, node *result)
{
    if (result && is_by_object(field))
        ph_cg_watch(e, base, (watcher){on_load, (void *)field, result});
    else if (result)
        ph_cg_connect(e, ph_cg_shared_field(e, field), result);
}

void ph_cg_store_in(engine *e, node *base, const ph_field *field, node *value)
{
    if (value && is_by_object(field))
        ph_cg_watch(e, base, (watcher){on_store, (void *)field, value});
    else if (value)
        ph_cg_connect(e, value, ph_cg_shared_field(e, field));
}
