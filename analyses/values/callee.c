#include "callee.h"

static bool gives_one_target(const ph_reflective_api *api)
{
    return api->search == PH_SEARCH_CLASS || api->search == PH_SEARCH_CLASS_HANDLE ||
           api->search == PH_SEARCH_FIELD || api->search == PH_SEARCH_METHOD ||
           api->search == PH_SEARCH_CONSTRUCTOR;
}

static ph_call_info classify(ph_query *q, const ph_ir *ir, ph_value call)
{
    ph_call_info info = {PH_OPAQUE_CALL};
    const ph_dynamic *site = ph_call_site(ir, call);
    if (site) {
        info.sort = ph_concat_recipe(site, q->arena, &info.recipe) ? PH_CONCAT_CALL
                    : ph_lambda_target(site)                       ? PH_LAMBDA_CALL
                                                                   : PH_OPAQUE_CALL;
        return info;
    }
    const ph_method_ref *callee = ph_callee(ir, call);
    bool is_static = ph_op(ir, call) == PH_INVOKESTATIC;
    bool is_super_call = ph_op(ir, call) == PH_INVOKESPECIAL && !ph_is_constructor_call(ir, call);
    if (!is_super_call && (info.model = ph_find_model(callee, is_static)))
        info.sort = PH_MODELLED_CALL;
    else if (ph_match_reflective_api(&q->finder, callee, is_static, &info.api) == PH_YES &&
             gives_one_target(info.api))
        info.sort = PH_LOOKUP_CALL;
    else if (!is_static && strcmp(callee->name, "getClass") == 0 &&
             strcmp(callee->signature->descriptor, "()Ljava/lang/Class;") == 0)
        info.sort = PH_GET_CLASS_CALL;
    else if (!is_static && callee->owner->sort == PH_TYPE_ARRAY && strcmp(callee->name, "clone") == 0 &&
             callee->signature->result == q->common->object)
        info.sort = PH_ARRAY_CLONE_CALL;
    return info;
}

ph_call_info *ph_classify_call(ph_query *q, const ph_ir *ir, ph_value call)
{
    void **info = ph_map_slot(q->arena, &q->calls, ir->records[call].as.bits, ph_op(ir, call));
    if (!*info) {
        ph_call_info found = classify(q, ir, call);
        *info = ph_copy(q->arena, &found, sizeof found);
    }
    return *info;
}

ph_value ph_tested_string(ph_query *q, const ph_ir *ir, ph_value v)
{
    bool is_test = ph_op(ir, v) == PH_INVOKEVIRTUAL && ph_callee(ir, v)->owner == q->common->string &&
                   ph_kind_of(ir, v) == PH_KIND_INT && ph_arg_count(ir, v) <= 2 &&
                   (ph_arg_count(ir, v) == 1 || ph_is_constant(ir, ph_arg(ir, v, 1)));
    return is_test && q->precision != PH_BY_FLOW && ph_classify_call(q, ir, v)->model ? ph_arg(ir, v, 0) : 0;
}

ph_value ph_passed_through(const ph_ir *ir, ph_value v)
{
    if (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CHECKCAST)
        return ph_arg(ir, v, 0);
    const ph_method_ref *callee = ph_callee(ir, v);
    if (!callee || ph_kind_of(ir, v) != PH_KIND_REFERENCE || !ph_arg_count(ir, v) ||
        ph_kind_of(ir, ph_arg(ir, v, 0)) != PH_KIND_REFERENCE)
        return 0;
    if (ph_op(ir, v) == PH_INVOKESTATIC)
        return ph_method_ref_is(callee, "java/util/Objects", "requireNonNull", NULL) ? ph_arg(ir, v, 0) : 0;
    return callee->signature->result == callee->owner && ph_is_builder_type(callee->owner) ? ph_arg(ir, v, 0)
                                                                                           : 0;
}
