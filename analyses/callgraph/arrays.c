/* Which cones an escaped array belongs to.
 *
 * The types above an array follow from those above its element, so they are listed outright. Only where the
 * element has a missing supertype is the array compared with every cone.
 */
#include "engine.h"

static void add_array_of(engine *e, cone *shape, const ph_type *element, unsigned dimensions)
{
    for (unsigned i = 0; i < dimensions; i++)
        element = ph_array_of(ph_program_universe(e->program), element);
    cone *above = ph_cg_cone_of(e, element);
    ph_push(e->arena, &shape->array_supertypes, above);
}

/* JLS 4.10.3. */
static void list_array_supertypes(engine *e, cone *shape)
{
    const ph_type *element = ph_element_type(shape->type);
    unsigned dimensions = shape->type->dimensions;
    ph_classes supertypes = {0};
    if (element->sort == PH_TYPE_CLASS)
        supertypes = ph_supertypes(ph_load(e->program, element, PH_HIERARCHY), e->arena);
    else
        add_array_of(e, shape, element, dimensions);
    ph_each(super, &supertypes)
        add_array_of(e, shape, (*super)->type, dimensions);
    while (--dimensions > 0) {
        add_array_of(e, shape, e->common->object, dimensions);
        add_array_of(e, shape, e->common->cloneable, dimensions);
        add_array_of(e, shape, e->common->serializable, dimensions);
    }
}

void ph_cg_start_array_cone(engine *e, cone *c)
{
    ph_push(e->arena, &e->array_cones, c);
    ph_each(array, &e->unsure_arrays)
        if (ph_cg_may_be_below(e, (*array)->allocation.type, c->type))
            ph_push(e->arena, &c->escaped, *array);
}

/* A cone that is made meanwhile finds the array by itself. */
static void publish_unsure(engine *e, object *array)
{
    ph_push(e->arena, &e->unsure_arrays, array);
    for (uint32_t i = 0, known = e->array_cones.count; i < known; i++)
        if (ph_cg_may_be_below(e, array->allocation.type, e->array_cones.items[i]->type))
            ph_cg_add_to_cone(e, e->array_cones.items[i], array);
}

void ph_cg_publish_array(engine *e, object *array)
{
    const ph_type *element = ph_element_type(array->allocation.type);
    if (element->sort == PH_TYPE_CLASS && !ph_load(e->program, element, PH_HIERARCHY)->is_complete) {
        publish_unsure(e, array);
        return;
    }
    if (!array->shape->array_supertypes.count)
        list_array_supertypes(e, array->shape);
    ph_each(above, &array->shape->array_supertypes)
        ph_cg_add_to_cone(e, *above, array);
}
