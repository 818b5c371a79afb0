#include "ancestry.h"
#include <phial/hierarchy.h>

static bool implements(const ph_program *program, const ph_class *class_, const ph_class *interface)
{
    ph_arena arena = {.allocator = program->allocator};
    bool found = ph_add_interfaces(&(ph_class_set){&arena}, class_, 0, interface);
    ph_arena_free(&arena);
    return found;
}

static ph_answer is_subclass(ph_program *program, const ph_type *sub_type, const ph_type *super_type)
{
    const ph_class *sub = ph_load(program, sub_type, PH_HIERARCHY);
    const ph_class *super = &ph_link(program, super_type, NULL)->public;
    if (ph_ancestor_at(sub, super->depth) == super)
        return PH_YES;
    if (!super->is_phantom && !(super->flags & PH_ACC_INTERFACE))
        return ph_node_of(sub)->has_known_chain || super->flags & PH_ACC_FINAL ? PH_NO : PH_UNKNOWN;
    return implements(program, sub, super) ? PH_YES : sub->is_complete ? PH_NO : PH_UNKNOWN;
}

/* For a `super` that is no intersection, and types that are not both arrays. */
static ph_answer is_below_one(ph_program *program, const ph_type *sub, const ph_type *super)
{
    const ph_common_types *common = ph_common(program->universe);
    if (super == common->object)
        return PH_YES;
    if (sub->sort == PH_TYPE_ARRAY)
        return super == common->cloneable || super == common->serializable ? PH_YES : PH_NO;
    if (super->sort != PH_TYPE_CLASS || sub == common->object)
        return PH_NO;

    ph_answer answer = PH_NO;
    for (uint32_t i = 0; i < ph_part_count(sub) && answer != PH_YES; i++) {
        ph_answer one = ph_part(sub, i) == super ? PH_YES : is_subclass(program, ph_part(sub, i), super);
        answer = one == PH_NO ? answer : one;
    }
    return answer;
}

ph_answer ph_is_subtype(ph_program *program, const ph_type *sub, const ph_type *super)
{
    while (sub != super && sub->sort == PH_TYPE_ARRAY && super->sort == PH_TYPE_ARRAY) {
        sub = sub->component;
        super = super->component;
    }
    if (sub == super)
        return PH_YES;
    if (sub->kind != PH_KIND_REFERENCE || super->kind != PH_KIND_REFERENCE)
        return PH_NO;
    if (sub->sort == PH_TYPE_NULL)
        return PH_YES;

    ph_answer answer = PH_YES;
    for (uint32_t i = 0; i < ph_part_count(super) && answer != PH_NO; i++) {
        ph_answer one = is_below_one(program, sub, ph_part(super, i));
        answer = one == PH_YES ? answer : one;
    }
    return answer;
}

bool ph_is_leaf(ph_program *program, const ph_type *type)
{
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS)
        return type->sort != PH_TYPE_INTERSECTION;
    return ph_link(program, type, NULL)->public.flags & PH_ACC_FINAL;
}

bool ph_may_catch(ph_program *program, const ph_type *catch_type, uint32_t thrown)
{
    if (thrown & ph_caught_by_name(catch_type))
        return true;
    return thrown & PH_THROWS_ERROR &&
           ph_is_subtype(program, catch_type, ph_common(ph_program_universe(program))->error) != PH_NO;
}
