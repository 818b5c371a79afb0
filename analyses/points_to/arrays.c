/* Which cones an escaped array belongs to.
 *
 * The types above an array follow from those above its element, so they are listed outright. Only where the
 * element has a missing supertype is the array's type compared with every cone.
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

/* An element with a missing supertype may turn out to be below it. */
void ph_cg_start_array_cone(engine *e, cone *c)
{
    ph_push(e->arena, &e->array_cones, c);
    ph_each(shape, &e->unsure_arrays) {
        if (!ph_cg_may_be_below(e, (*shape)->type, c->type))
            continue;
        ph_push(e->arena, &(*shape)->array_supertypes, c);
        ph_cg_each(i, (*shape)->escaped_arrays)
            ph_push(e->arena, &c->escaped, ph_cg_member((*shape)->escaped_arrays, i));
    }
}

static void guess_array_supertypes(engine *e, cone *shape)
{
    ph_push(e->arena, &e->unsure_arrays, shape);
    ph_each(c, &e->array_cones)
        if (ph_cg_may_be_below(e, shape->type, (*c)->type))
            ph_push(e->arena, &shape->array_supertypes, *c);
}

void ph_cg_publish_array(engine *e, object *array)
{
    cone *shape = array->shape;
    const ph_type *element = ph_element_type(shape->type);
    bool is_unsure =
        element->sort == PH_TYPE_CLASS && !ph_load(e->program, element, PH_HIERARCHY)->is_complete;
    if (array->leads_shape)
        is_unsure ? guess_array_supertypes(e, shape) : list_array_supertypes(e, shape);
    if (is_unsure)
        ph_cg_append(&e->sets, &shape->escaped_arrays, array);
    /* A cone that is made meanwhile finds the array by itself. */
    for (uint32_t i = 0, known = shape->array_supertypes.count; i < known; i++)
        ph_cg_add_to_cone(e, shape->array_supertypes.items[i], array);
}
