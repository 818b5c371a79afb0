/* Objects, their types, and their escape. */
#include "engine.h"

cone *ph_cg_cone_of(engine *e, const ph_type *type)
{
    void **known = ph_map_slot(e->arena, &e->cones, (uintptr_t)type, 0);
    if (*known)
        return *known;
    cone *c = *known = ph_copy(e->arena, &(cone){type}, sizeof(cone));
    if (type->sort == PH_TYPE_ARRAY)
        ph_cg_start_array_cone(e, c);
    if (type->sort == PH_TYPE_CLASS && e->contexts) {
        c->holds_objects = ph_class_has_trait(type->name, PH_CLASS_HOLDS_OBJECTS);
        c->passes_objects = ph_class_has_trait(type->name, PH_CLASS_PASSES_OBJECTS);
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
        if (!ph_has_pointer(shape->supertypes.items, earlier, c))
            ph_push(e->arena, &shape->supertypes, c);
    }
    ph_arena_rewind(e->scratch, mark);
}

bool ph_cg_may_be_below(const engine *e, const ph_type *sub, const ph_type *super)
{
    ph_answer answer = ph_is_subtype(e->program, sub, super);
    if (answer != PH_UNKNOWN || sub->sort != PH_TYPE_CLASS || super->sort != PH_TYPE_CLASS)
        return answer != PH_NO;
    return ph_class_has_trait(super->name, PH_CLASS_IS_STANDARD_API) || ph_is_in_jdk(super->loaded) ||
           ph_extends_missing_library(sub->loaded, e->scratch);
}

/* A class with a missing supertype may be an instance of more than is known. */
bool ph_cg_may_be_instance(const engine *e, const object *o, const cone *type)
{
    if (type == e->top || ph_contains(&o->shape->supertypes, type))
        return true;
    const ph_type *own = o->allocation.type;
    if (own->sort == PH_TYPE_ARRAY)
        return type->type->sort == PH_TYPE_ARRAY &&
               (o->is_any_array || ph_cg_may_be_below(e, own, type->type));
    return !own->loaded->is_complete && ph_cg_may_be_below(e, own, type->type);
}

bool ph_cg_is_instance(const engine *e, const object *o, const ph_type *type)
{
    ph_each(super, &o->shape->supertypes)
        if ((*super)->type == type)
            return true;
    return !o->is_any_array && ph_is_subtype(e->program, o->allocation.type, type) == PH_YES;
}

static object *new_object(engine *e, cone *shape, const ph_call *where)
{
    object *o = ph_new(e->arena, object, 1);
    o->allocation =
        (ph_allocation){shape->type, where ? where->caller : NULL, where ? where->bci : PH_NO_BCI};
    o->shape = shape;
    if (e->explanations)
        ph_push(e->arena, &e->explanations->objects, o);
    if (e->algorithm == PH_POINTS_TO)
        o->alone = ph_cg_node_of_object(e, o, shape);
    if (shape->type->sort == PH_TYPE_ARRAY && shape->type->component->kind == PH_KIND_REFERENCE)
        o->elements = ph_cg_new_node(e, shape->type->component);
    if (e->algorithm != PH_POINTS_TO)
        ph_cg_escape(e, o);
    return o;
}

static cone *shape_of(engine *e, const ph_type *type)
{
    cone *shape = ph_cg_cone_of(e, type);
    if (!shape->supertypes.count) {
        bool is_array = type->sort == PH_TYPE_ARRAY;
        ph_push(e->arena, &e->shapes, shape);
        add_supertypes(e, shape, is_array ? e->common->cloneable : type);
        add_supertypes(e, shape, is_array ? e->common->serializable : e->common->object);
    }
    return shape;
}

object *ph_cg_new_object(engine *e, const ph_type *type, const ph_call *where)
{
    return new_object(e, shape_of(e, type), where);
}

object *ph_cg_instantiate(engine *e, const ph_type *type)
{
    cone *shape = shape_of(e, type);
    if (!shape->summary)
        shape->summary = new_object(e, shape, NULL);
    return shape->summary;
}

/* The clones of a method may give their objects one context. */
static object *object_at(engine *e, const ph_type *type, const ph_call *where,
                         const ph_calling_context *context)
{
    ph_context_element element = {where->caller, where->bci, type};
    const void *key = e->contexts ? ph_extend_context(e->contexts, element, NULL, 1) : NULL;
    object *o = key ? ph_map_get(&e->allocations, (uintptr_t)key, (uintptr_t)context) : NULL;
    if (o)
        return o;
    o = ph_cg_new_object(e, type, where);
    o->allocation.context = context;
    if (key)
        *ph_map_slot(e->arena, &e->allocations, (uintptr_t)key, (uintptr_t)context) = o;
    return o;
}

static bool has_own_objects(const engine *e, const ph_call *where)
{
    return e->algorithm == PH_POINTS_TO && where->caller &&
           (ph_cg_is_application(where->caller->owner) || where->caller->owner->flags & PH_ACC_ENUM);
}

object *ph_cg_allocate(engine *e, const ph_type *type, const ph_call *where,
                       const ph_calling_context *context)
{
    context = ph_cg_context_of_object(e, type, where, context);
    return context || has_own_objects(e, where) ? object_at(e, type, where, context)
                                                : ph_cg_instantiate(e, type);
}

/* Collections share such an array until they first grow, and must not seem to share their contents. */
object *ph_cg_allocate_empty(engine *e, const ph_type *type, const ph_call *where)
{
    cone *shape = shape_of(e, type);
    bool is_own = has_own_objects(e, where);
    if (!is_own && !shape->empty)
        shape->empty = new_object(e, shape, NULL);
    object *o = is_own ? object_at(e, type, where, NULL) : shape->empty;
    o->elements = NULL;
    return o;
}

object *ph_cg_allocate_any_array(engine *e, const site *s)
{
    const ph_type *type = ph_array_of(ph_program_universe(e->program), e->common->object);
    const ph_calling_context *context = ph_cg_context_of_object(e, type, &s->call, s->context);
    object *o = context ? object_at(e, type, &s->call, context) : NULL;
    if (o)
        o->is_any_array = true;
    return o;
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

void ph_cg_add_to_cone(engine *e, cone *c, object *o)
{
    ph_push(e->arena, &c->escaped, o);
    ph_cg_add_object(e, c->all, o);
    for (uint32_t i = 0; o->leads_shape && i < c->selectors.count; i++)
        ph_cg_dispatch_on_shape(e, c->selectors.items[i]->on_escaped, c->selectors.items[i], o);
}

void ph_cg_publish_escape(engine *e, object *o)
{
    cone *shape = o->shape;
    o->leads_shape = !shape->has_escaped_instance;
    shape->has_escaped_instance = true;
    if (o->leads_shape && (shape->escaped_instances = ph_cg_new_node(e, shape->type)))
        ph_cg_leak(e, shape->escaped_instances);
    ph_cg_add_object(e, shape->escaped_instances, o);
    if (o->allocation.type->sort == PH_TYPE_ARRAY)
        ph_cg_publish_array(e, o);
    else if (o->leads_shape && !o->is_proxy &&
             (!shape->type->loaded->is_complete || (!o->lambda && ph_cg_is_extensible(e, shape->type))))
        ph_cg_publish_unsure(e, o);
    ph_each(super, &shape->supertypes)
        ph_cg_add_to_cone(e, *super, o);
    ph_cg_publish_fields(e, o);
    ph_cg_leak(e, o->elements);
    ph_cg_open(e, o->elements);
    if (o->shadowed)
        ph_cg_publish_shadow(e, o);
    ph_cg_model_escape(e, o);
}

void ph_cg_instantiate_arrays(engine *e, const ph_type *type)
{
    for (; type->sort == PH_TYPE_ARRAY; type = type->component)
        ph_cg_escape(e, ph_cg_instantiate(e, type));
}

void ph_cg_instantiate_unseen(engine *e, const ph_type *type)
{
    ph_cg_instantiate_arrays(e, type);
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS || ph_cg_cone_of(e, type)->is_made_unseen)
        return;
    ph_cg_cone_of(e, type)->is_made_unseen = true;
    const ph_class *class_ = ph_load(e->program, type, PH_HIERARCHY);
    if (class_->is_phantom || class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE))
        return;
    ph_cg_escape(e, ph_cg_instantiate(e, type));
    for (; class_; class_ = class_->superclass)
        ph_cg_expose(e, class_);
}
