/* What a call does to a path. The models and the lookups give the meaning for known operands; this applies
 * them to sets. */
#include "program/program.h"

static const ph_type *result_type(const ph_ir *ir, ph_value call)
{
    return ph_callee(ir, call) ? ph_callee(ir, call)->signature->result
                               : ph_call_site(ir, call)->signature->result;
}

static const ph_type *declared_type(const ph_ir *ir, ph_value call, uint32_t index)
{
    const ph_method_ref *callee = ph_callee(ir, call);
    uint32_t receivers = ph_arg_count(ir, call) - callee->signature->parameter_count;
    return index < receivers ? callee->owner : callee->signature->parameters[index - receivers];
}

static bool is_any_text(const ph_type *type)
{
    return ph_type_is(type, "java/lang/CharSequence") || ph_is_builder_type(type);
}

/* ---- Escape ---- */

/* Another kind of CharSequence can fail when a builder has taken half of it. */
static bool may_fail_midway(ph_walk *w, ph_value call)
{
    uint32_t last = ph_arg_count(w->ir, call) - 1;
    return last && ph_type_is(declared_type(w->ir, call, last), "java/lang/CharSequence") &&
           !ph_are_all(ph_with_builders_read(w, ph_current_arg(w, call, last)), PH_KNOWN_STRING,
                       w->q->common->string);
}

bool ph_call_spares(ph_walk *w, ph_value call, uint32_t index)
{
    const ph_call_info *info = ph_classify_call(w->q, w->ir, call);
    switch (info->sort) {
    case PH_MODELLED_CALL:
        if (index == 0 && info->model->flags & PH_MODEL_CHANGES)
            return !may_fail_midway(w, call);
        return !(info->model->flags & PH_MODEL_DISPATCHES);
    case PH_LOOKUP_CALL: return info->api->operands[index] == PH_OPERAND_PARAMETERS;
    case PH_CONCAT_CALL:
    case PH_GET_CLASS_CALL:
    case PH_ARRAY_CLONE_CALL: return true;
    default:
        return (index == 0 && ph_op(w->ir, call) == PH_INVOKESTATIC && ph_passed_through(w->ir, call)) ||
               ph_callee_only_reads(w, call, index);
    }
}

/* ---- Models ---- */

static const ph_possible *spelled_operand(ph_walk *w, ph_value call, uint32_t index)
{
    const ph_possible *set = ph_listed(w->q, ph_current_arg(w, call, index));
    ph_export(w, &set, 1, PH_TO_CLIENT);
    return ph_spelled_out(w->q, set);
}

/* The language of a locale that is one of Locale's own constants. */
static const ph_possible *as_language(ph_walk *w, ph_value locale)
{
    const ph_field_ref *field =
        ph_op(w->ir, locale) == PH_GETSTATIC ? ph_accessed_field(w->ir, locale) : NULL;
    if (!field || !ph_type_is(field->owner, "java/util/Locale"))
        return ph_anything(w->q, PH_KIND_REFERENCE, ph_loss_here(w->q, PH_LOST_AT_SOURCE));
    bool is_english = ph_is_listed(field->name, PH_ONE_OF("ENGLISH", "US", "UK"));
    const char *language = is_english ? "en" : strcmp(field->name, "ROOT") == 0 ? "" : "und";
    return ph_just(w->q, ph_known_string(w->q->arena, ph_string_of(language)));
}

static const ph_possible *model_operand(ph_walk *w, ph_value call, const ph_model *model, uint32_t index)
{
    const ph_type *declared = declared_type(w->ir, call, index);
    if (index == 0 && model->flags & PH_MODEL_CONSTRUCTS)
        return ph_just(w->q, (ph_known){PH_KNOWN_NULL});
    if (ph_type_is(declared, "java/util/Locale"))
        return as_language(w, ph_root_of(&w->slice, ph_arg(w->ir, call, index)));
    if (is_any_text(declared) || (declared == w->q->common->object && model->flags & PH_MODEL_STRINGIFIES))
        return ph_with_builders_read(w, ph_current_arg(w, call, index));
    return spelled_operand(w, call, index);
}

static const ph_possible *unpredicted(ph_walk *w, ph_value call, const ph_model *model, ph_loss loss)
{
    const ph_type *string = w->q->common->string;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    bool is_of_text = model->flags & PH_MODEL_OF_BUILDER ||
                      (callee->owner == string && !(model->flags & PH_MODEL_STRINGIFIES));
    if (model->flags & (PH_MODEL_CHANGES | PH_MODEL_CONSTRUCTS) ||
        (is_of_text && callee->signature->result == string))
        return ph_any_text(w->q, loss);
    return ph_anything_of(w->q, callee->signature->result, loss);
}

/* A model takes time in proportion to what it reads and makes. */
static uint64_t steps_for(ph_known value)
{
    enum { BYTES_PER_STEP = 64 };
    return value.kind == PH_KNOWN_STRING  ? value.as.string->length / BYTES_PER_STEP
           : value.kind == PH_KNOWN_ARRAY ? value.as.array->count
                                          : 0;
}

/* A builder's text, and an insertion at its start, are known in part even if the builder is. Gives NULL for
 * any other call. */
static const ph_possible *as_pattern(ph_walk *w, ph_value call, const ph_model *model,
                                     const ph_possible *receiver)
{
    int64_t offset;
    if (!(model->flags & PH_MODEL_OF_BUILDER))
        return NULL;
    if (strcmp(model->name, "toString") == 0)
        return ph_as_text(w, ph_where_not_null(w->q, ph_current_arg(w, call, 0)), w->q->common->string);
    bool prepends = receiver && strcmp(model->name, "insert") == 0 && ph_arg_count(w->ir, call) == 3 &&
                    ph_as_integer(w->ir, ph_arg(w->ir, call, 1), &offset) && !offset &&
                    declared_type(w->ir, call, 2)->sort != PH_TYPE_ARRAY &&
                    !is_any_text(declared_type(w->ir, call, 2));
    return prepends
               ? ph_concatenated(
                     w->q, ph_as_text(w, ph_current_arg(w, call, 2), declared_type(w->ir, call, 2)), receiver)
               : NULL;
}

/* The result, or what the receiver holds afterwards. `receiver` stands in for the call's own, unless it is
 * NULL.
 */
static const ph_possible *predict(ph_walk *w, ph_value call, const ph_model *model,
                                  const ph_possible *receiver)
{
    ph_query *q = w->q;
    uint32_t count = ph_arg_count(w->ir, call);
    const ph_type *last = count ? declared_type(w->ir, call, count - 1) : NULL;
    if (model->flags & PH_MODEL_APPENDS && last->sort != PH_TYPE_ARRAY) {
        const ph_possible *added = ph_current_arg(w, call, 1);
        const ph_possible *start = ph_as_text(
            w, receiver ? receiver : ph_where_not_null(q, ph_current_arg(w, call, 0)), q->common->string);
        return ph_concatenated(
            q, start,
            ph_as_text(w, model->flags & PH_MODEL_STRINGIFIES ? added : ph_where_not_null(q, added), last));
    }
    const ph_possible *text = as_pattern(w, call, model, receiver);
    if (text)
        return text;
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i == 0 && receiver ? receiver : model_operand(w, call, model, i);
    ph_sets operands = {sets, count};
    ph_product product = ph_product_of(sets, count, q->arena);
    if (ph_are_too_many(q, product.size))
        return unpredicted(w, call, model, ph_loss_here(q, PH_LOST_TO_SIZE));
    const ph_possible *unknown = unpredicted(w, call, model, ph_loss_among(q, operands));
    ph_union results = ph_begin_union(q, unknown->kind);
    ph_model_call model_call = {&q->finder, ph_method_of(w->ir, call)->owner, ph_callee(w->ir, call),
                                product.tuple};
    while (ph_next_tuple(&product)) {
        ph_prediction prediction = ph_predict(model, &model_call);
        ph_charge(q, 1 + steps_for(prediction.result));
        ph_each(operand, &product.tuple)
            ph_charge(q, steps_for(*operand));
        if (prediction.result.kind)
            ph_unite_item(&results, prediction.result, strcmp(model->name, "intern") == 0);
        else if (!prediction.exception)
            ph_unite(&results, unknown);
    }
    return ph_derived_from(q, ph_end_union(&results), operands);
}

/* Returns false if the call cannot complete. */
static bool change_builders(ph_walk *w, ph_value call, const ph_model *model)
{
    ph_query *q = w->q;
    const ph_possible *builders = ph_where_not_null(q, ph_current_arg(w, call, 0));
    const ph_local_state *before = w->now.contents;
    bool is_certain = ph_sole_value(builders).kind;
    ph_each(item, builders) {
        const ph_local_state *old = ph_local_of(*item) && ph_is_builder_type(item->as.object->type)
                                        ? ph_find_contents(q, before, ph_local_of(*item))
                                        : NULL;
        if (!old || !old->cells)
            continue;
        /* An operand may be one of the other builders, as it was before the call. */
        const ph_local_state *changed = w->now.contents;
        w->now.contents = before;
        const ph_possible *text = predict(w, call, model, old->cells[0]);
        w->now.contents = changed;
        if (is_certain && ph_is_impossible(text))
            return false;
        text = ph_through_line(q, is_certain ? text : ph_either(q, old->cells[0], text), w->ir->method,
                               ph_line_of(w->ir, call));
        ph_set_cells(w, old->object, ph_copy(q->arena, &text, sizeof text));
    }
    return true;
}

static const ph_possible *call_model(ph_walk *w, ph_value call, const ph_model *model)
{
    if (model->flags & PH_MODEL_OF_BUILDER && model->flags & (PH_MODEL_CHANGES | PH_MODEL_CONSTRUCTS))
        return change_builders(w, call, model) ? ph_nothing(PH_KIND_VOID) : NULL;
    const ph_possible *result = predict(w, call, model, NULL);
    if (ph_is_impossible(result))
        return NULL;
    if (result->is_open)
        result = ph_result_of_string_method(w, call, result);
    if (model->flags & PH_MODEL_CONSTRUCTS &&
        ph_op(w->ir, ph_root_of(&w->slice, ph_arg(w->ir, call, 0))) == PH_NEW)
        ph_set_current(w, ph_arg(w->ir, call, 0), result);
    return ph_adopt(w, result, call);
}

/* ---- Lookups ---- */

/* A class that the class path lacks may be there at run time, so it goes on by its name. */
static void look_up_class(ph_union *found, const ph_finder *finder, const ph_reflective_api *api,
                          ph_tuple operands, const ph_possible *unknown)
{
    ph_each(operand, &operands) {
        if (operand->kind != PH_KNOWN_STRING)
            continue;
        ph_type_list types = ph_types_for_name(finder, api, *operand->as.string);
        ph_each(type, &types)
            ph_unite_item(found, ph_known_of_type(PH_KNOWN_CLASS, *type), true);
        if (!types.count && api->operands[0] == PH_OPERAND_CONTEXT) /* a loader decides */
            ph_unite_others(found, unknown);
    }
    if (api->flags & PH_API_GIVES_NULL)
        ph_unite_item(found, (ph_known){PH_KNOWN_NULL}, true);
}

static void look_up_member(ph_union *found, const ph_finder *finder, const ph_reflective_api *api,
                           ph_tuple operands, const ph_possible *unknown)
{
    enum { STEPS_PER_LOOKUP = 32 };
    ph_targets targets = {0};
    ph_look_up(finder, api, operands, &targets);
    ph_charge(found->q, STEPS_PER_LOOKUP);
    ph_each(target, &targets) {
        if (target->kind == PH_TARGET_FIELD)
            ph_unite_item(found, (ph_known){PH_KNOWN_FIELD, {.field = target->field}}, true);
        else if (target->kind == PH_TARGET_METHOD)
            ph_unite_item(found, (ph_known){PH_KNOWN_METHOD, {.method = target->method}}, true);
        else if (target->kind != PH_TARGET_EXCEPTION)
            ph_unite_others(found, unknown);
    }
}

static const ph_possible *found_anything(ph_walk *w, ph_value call, const ph_reflective_api *api,
                                         ph_loss loss)
{
    const ph_possible *any = ph_anything_of(w->q, result_type(w->ir, call), loss);
    return ph_with_nullness(w->q, any, api->operands[0] == PH_OPERAND_CONTEXT);
}

/* The result is empty if each lookup fails. The path goes on all the same, until something uses it: code that
 * probes for a member is there for class paths that have it. */
static const ph_possible *look_up(ph_walk *w, ph_value call, const ph_reflective_api *api)
{
    ph_query *q = w->q;
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, ph_arg_count(w->ir, call));
    char *roles = ph_new(q->arena, char, ph_arg_count(w->ir, call));
    ph_sets operands = {sets};
    for (uint32_t i = 0; api->operands[i]; i++) {
        if (!ph_operand_matters(api->operands[i]) || api->operands[i] == PH_OPERAND_FLAG)
            continue;
        roles[operands.count] = api->operands[i];
        sets[operands.count++] = spelled_operand(w, call, i);
    }
    ph_product product = ph_product_of(sets, operands.count, q->arena);
    if (ph_are_too_many(q, product.size))
        return found_anything(w, call, api, ph_loss_here(q, PH_LOST_TO_SIZE));
    ph_union found = ph_begin_union(q, PH_KIND_REFERENCE);
    const ph_possible *missing =
        found_anything(w, call, api, (ph_loss){.at = q->focus, .remark = "on a class that is missing"});
    bool finds_class = api->search == PH_SEARCH_CLASS || api->search == PH_SEARCH_CLASS_HANDLE;
    ph_finder finder = q->finder;
    finder.loader = w->ir->method->owner->type->loader;
    while (ph_next_tuple(&product)) {
        bool fits = true;
        for (uint32_t i = 0; i < operands.count; i++)
            fits &= ph_fits_operand(roles[i], product.tuple.items[i]);
        if (fits)
            (finds_class ? look_up_class : look_up_member)(&found, &finder, api, product.tuple, missing);
        else
            ph_unite_others(&found, found_anything(w, call, api, ph_loss_among(q, operands)));
    }
    return ph_derived_from(q, ph_end_union(&found), operands);
}

/* ---- Others ---- */

static const ph_possible *concatenate(ph_walk *w, ph_value call, ph_concat recipe)
{
    ph_query *q = w->q;
    const ph_possible *text = ph_just(q, ph_known_string(q->arena, ph_string_of("")));
    ph_each(part, &recipe) {
        const ph_possible *next = ph_any_text(q, ph_loss_here(q, PH_LOST_AT_SOURCE));
        if (part->what == PH_CONCAT_TEXT)
            next = ph_just(q, ph_known_string(q->arena, part->text));
        else if (part->what == PH_CONCAT_OPERAND)
            next = ph_as_text(w, ph_current_arg(w, call, part->operand),
                              ph_call_site(w->ir, call)->signature->parameters[part->operand]);
        text = ph_concatenated(q, text, next);
    }
    return ph_as_stored(q, text, result_type(w->ir, call));
}

static const ph_possible *get_class(ph_walk *w, ph_value call)
{
    ph_query *q = w->q;
    const ph_possible *objects = ph_current_arg(w, call, 0);
    ph_possible unknown = {.is_open = true,
                           .type = q->common->class_,
                           .loss = {.parameter = objects->loss.parameter, .at = q->focus}};
    ph_union classes = ph_begin_union(q, PH_KIND_REFERENCE);
    ph_each(item, objects) {
        if (ph_exact_type(q, *item))
            ph_unite_item(&classes, ph_known_of_type(PH_KNOWN_CLASS, ph_exact_type(q, *item)), true);
        else if (item->kind != PH_KNOWN_NULL)
            ph_unite_others(&classes, &unknown);
    }
    ph_type_vector subtypes = {0};
    if (objects->is_open &&
        !(objects->type && ph_is_enforced(q, objects->type) && ph_list_subtypes(q, objects->type, &subtypes)))
        ph_unite_others(&classes, &unknown);
    ph_each(type, &subtypes)
        ph_unite_item(&classes, ph_known_of_type(PH_KNOWN_CLASS, *type), true);
    return ph_derived_from(q, ph_end_union(&classes), (ph_sets){&objects, 1});
}

static const ph_possible *clone_array(ph_walk *w, ph_value call)
{
    const ph_possible *arrays = ph_where_not_null(w->q, ph_current_arg(w, call, 0));
    ph_union copies = ph_begin_union(w->q, PH_KIND_REFERENCE);
    ph_unite_others(&copies, arrays);
    ph_each(item, arrays) {
        const ph_instance *array = ph_instance_of(*item);
        if (!array)
            continue;
        ph_instance copy = {array->head, array->length};
        const ph_possible *const *cells = ph_cells_of(w, array, &copy.loss);
        if (cells) {
            const ph_possible **copied = ph_copy(w->q->arena, cells, ph_cell_count(array) * sizeof *cells);
            ph_export(w, copied, ph_cell_count(array), PH_TO_HEAP);
            copy.cells = copied;
            copy.is_copy = true;
        }
        ph_unite_item(&copies, ph_new_instance(w->q, copy), true);
    }
    return ph_adopt(w, ph_end_union(&copies), call);
}

const ph_possible *ph_call(ph_walk *w, ph_value call)
{
    ph_call_info *info = ph_classify_call(w->q, w->ir, call);
    if (info->sort == PH_MODELLED_CALL)
        return call_model(w, call, info->model);
    if (!w->slice.marks[call].interest && !ph_is_constructor_call(w->ir, call))
        return ph_nothing(PH_KIND_VOID);
    switch (info->sort) {
    case PH_LOOKUP_CALL: return look_up(w, call, info->api);
    case PH_CONCAT_CALL: return concatenate(w, call, info->recipe);
    case PH_GET_CLASS_CALL: return get_class(w, call);
    case PH_ARRAY_CLONE_CALL: return clone_array(w, call);
    default:
        if (w->q->precision == PH_BY_PROGRAM)
            return ph_result_of_call(w, call, info);
        return ph_unknown_of(w->q, result_type(w->ir, call));
    }
}
