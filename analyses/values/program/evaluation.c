/* Calls whose arguments are all known, and for which reading the callee gave no single result, as when it has
 * a long loop or uses the JDK's collections. The evaluator runs them. */
#include "program.h"

enum { MOST_RUNS = 16, STEPS_PER_RUN = 100 };

static bool can_give(const ph_query *q, const ph_type *type)
{
    return type->kind != PH_KIND_REFERENCE || type == q->common->string || type == q->common->class_ ||
           type == q->common->object;
}

static bool can_take(const ph_query *q, ph_known item)
{
    const ph_instance *object = ph_instance_of(item);
    return object                        ? object->shadow && !object->is_racy
           : item.kind == PH_KNOWN_CLASS ? ph_is_on_class_path(q->finder.program, item.as.type)
                                         : item.kind <= PH_KNOWN_STRING;
}

const ph_possible *ph_result_by_evaluation(ph_walk *w, const ph_method *method, ph_sets arguments)
{
    ph_query *q = w->q;
    ph_product product = ph_product_of(arguments.items, arguments.count, q->arena);
    if (!product.size || product.size > MOST_RUNS || !can_give(q, method->signature->result) ||
        ph_method_has_trait(method->owner->type, method->name, PH_METHOD_SEES_CALLER))
        return NULL;
    ph_each(argument, &arguments) {
        if ((*argument)->is_open)
            return NULL;
        ph_each(item, *argument)
            if (!can_take(q, *item))
                return NULL;
    }
    ph_push(q->arena, &q->members.trusted, q->whole);
    ph_union results = ph_begin_union(q, method->signature->result->kind);
    ph_known *values = ph_new(q->arena, ph_known, arguments.count);
    while (ph_next_tuple(&product)) {
        for (uint32_t i = 0; i < arguments.count; i++)
            values[i] = ph_shadow_behind(product.tuple.items[i]);
        ph_known result =
            ph_fold_call(q->whole->heap, w->ir->method->owner, method, (ph_tuple){values, arguments.count});
        ph_charge(q, STEPS_PER_RUN);
        if (!result.kind)
            return NULL;
        ph_unite_item(&results, result, false);
    }
    return ph_derived_from(q, ph_end_union(&results), arguments);
}
