/* The values of a field: from the simulated heap, from the constructor that made the object, or else from all
 * the stores to it. */
#include "program.h"

typedef struct load {
    ph_walk *w;
    ph_value v;
    const ph_field *field;
} load;

static const ph_possible *unknown(const load *l, const char *remark)
{
    return ph_anything_of(l->w->q, l->field->type, (ph_loss){.at = {l->w->ir, l->v}, .remark = remark});
}

static bool may_show_default(const load *l, ph_hazard hazard)
{
    return ph_may_show_default(l->w->q->members.reader, l->field, hazard, &l->w->q->steps_left);
}

/* ---- The heap ---- */

// NOLINTBEGIN(misc-no-recursion): the depths count down
static const ph_possible *of_shadow(ph_query *q, ph_known value, const ph_type *declared, uint32_t depth)
{
    if (!value.kind)
        return ph_anything_of(q, declared, (ph_loss){.at = q->focus, .remark = "that depends on the run"});
    if (value.kind != PH_KNOWN_OBJECT)
        return ph_just(q, value);
    ph_instance object = {*value.as.object, -1, .shadow = value.as.object,
                          .loss = {.at = q->focus, .remark = "whose contents may change"}};
    const ph_dynamic *site = ph_lambda_site_of(q->whole->heap, value);
    if (site && (depth || !site->signature->parameter_count)) {
        ph_snapshot captured = ph_snapshot_of(q->whole->heap, value);
        const ph_possible **sets = ph_new(q->arena, const ph_possible *, captured.count);
        ph_charge(q, captured.count);
        for (uint32_t i = 0; i < captured.count; i++)
            sets[i] = of_shadow(q, captured.values[i], site->signature->parameters[i], depth - 1);
        object.lambda = site;
        object.captured = (ph_sets){sets, captured.count};
    }
    if (object.head.type->sort != PH_TYPE_ARRAY)
        return ph_just(q, ph_new_instance(q, object));
    object.length = (int32_t)ph_fold_length(q->whole->heap, value).as.integer;
    ph_contents contents;
    if (depth && object.length <= PH_MOST_CELLS && ph_fold_contents(q->whole->heap, value, &contents)) {
        const ph_possible **cells = ph_new(q->arena, const ph_possible *, contents.count);
        ph_charge(q, contents.count);
        for (uint32_t i = 0; i < contents.count; i++)
            cells[i] = of_shadow(q, contents.items[i], object.head.type->component,
                                 ph_is_exhausted(q) ? 0 : depth - 1);
        object.cells = cells;
    }
    return ph_just(q, ph_new_instance(q, object));
}

const ph_possible *ph_possible_of_shadow(ph_query *q, ph_known value, const ph_type *declared)
{
    enum { DEEPEST_TABLE = 3 };
    return of_shadow(q, value, declared, DEEPEST_TABLE);
}

/* NULL if the heap does not know it. */
static const ph_possible *from_heap(const load *l, ph_known value)
{
    ph_query *q = l->w->q;
    if (!value.kind)
        return NULL;
    ph_push(q->arena, &q->members.trusted, q->whole);
    return ph_possible_of_shadow(q, value, l->field->type);
}

/* ---- Data races. A thread that gets an object through one may miss what was written before. ---- */

static const ph_possible *got_by_race(ph_query *q, const ph_possible *objects)
{
    ph_union all = ph_begin_mapping(q, objects);
    ph_each(item, objects) {
        ph_instance object = ph_instance_of(*item) ? *ph_instance_of(*item) : (ph_instance){0};
        object.is_racy = object.shadow || object.constructor;
        if (object.cells && !object.is_view && object.length) {
            object.cells = NULL;
            object.loss = (ph_loss){.at = q->focus, .remark = "whose contents a data race may hide"};
        }
        ph_unite_item(&all, ph_instance_of(*item) ? ph_new_instance(q, object) : *item,
                      objects->are_literals);
    }
    return ph_end_union(&all);
}

/* A set of references that is open need not list null. */
static const ph_possible *or_default(const load *l, const ph_possible *values)
{
    ph_query *q = l->w->q;
    if (!values->is_open || values->kind != PH_KIND_REFERENCE)
        return ph_either(q, values, ph_default_of(q, l->field->type->kind));
    return ph_with_nullness(q, values, true);
}

static const ph_possible *or_half_made(const load *l, const ph_possible *values)
{
    ph_possible all = *or_default(l, values);
    all.null_is_half_made |= values->kind == PH_KIND_REFERENCE && all.count > values->count;
    return ph_keep(l->w->q, all);
}

/* What a field may seem to hold in an object that this thread may not see complete. */
static const ph_possible *in_any_state(const load *l, const ph_possible *values)
{
    ph_query *q = l->w->q;
    if (!values->count && ph_includes(values, or_default(l, values)))
        return values;
    if (may_show_default(l, PH_ESCAPE_BEFORE_FREEZE))
        return or_half_made(l, got_by_race(q, values));
    return may_show_default(l, PH_THROW_BEFORE_STORE) ? or_half_made(l, values) : values;
}

/* ---- Stores ---- */

static ph_subquery stores_in(const load *l, const ph_ir *ir)
{
    ph_subquery stores = {ir, .destination = PH_TO_HEAP};
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_WRITES) && ph_accesses(l->w->q->members.reader, ir, v, l->field))
            ph_push(l->w->q->arena, &stores.questions,
                    (ph_question){v, ph_args(ir, v) + ph_arg_count(ir, v) - 1, 1});
    return stores;
}

static const char *why_exposed(const load *l)
{
    bool is_fixed = l->field->flags & PH_ACC_STATIC && l->field->flags & PH_ACC_FINAL;
    return is_fixed ? NULL : ph_exposure_of_field(&l->w->q->members, l->field);
}

/* A class can list its transient fields as serializable ones. */
static bool is_filled_from_stream(const load *l)
{
    const ph_field *field = l->field;
    return !(field->flags & PH_ACC_STATIC) && ph_may_be_deserialized(l->w->q, field->owner) &&
           (!(field->flags & PH_ACC_TRANSIENT) ||
            ph_declared_field(l->w->q->finder.program, field->owner, "serialPersistentFields", NULL));
}

/* Returns why the stores in code cannot all be seen, or NULL. Only its own class can write a final field. */
static const char *find_writers(const load *l, ph_writes *writes)
{
    if (!(l->field->flags & (PH_ACC_PRIVATE | PH_ACC_FINAL))) {
        if (!ph_find_all_writes(l->w->q, l->field, writes))
            return "that is neither private nor final";
    } else {
        *writes = *ph_writes_to(l->w->q->members.reader, l->field);
    }
    return !writes->are_all_seen                                ? "whose stores cannot all be read"
           : !writes->writers.count || l->field->constant_value ? "that nothing is seen to write"
                                                                : NULL;
}

static bool are_tables(const load *l, const ph_subquery *stores)
{
    ph_each(store, &stores->questions) {
        if (!ph_stores_fresh_table(stores->ir, store->at))
            return false;
    }
    return ph_is_only_read_from(l->w->q, l->field);
}

static const ph_possible *compute_from_stores(const load *l, ph_budget budget, const char **merged_by)
{
    ph_query *q = l->w->q;
    ph_writes writes = {0};
    if (ph_class_has_trait(l->field->owner->type->name, PH_CLASS_IS_SET_BY_JVM))
        return unknown(l, NULL);
    const char *obstacle = find_writers(l, &writes);
    const char *exposure =
        l->field->flags & (PH_ACC_PRIVATE | PH_ACC_FINAL) || !obstacle ? why_exposed(l) : NULL;
    if (!exposure && !obstacle && is_filled_from_stream(l))
        exposure = "that deserialization may fill";
    if (obstacle)
        return unknown(l, exposure ? exposure : obstacle);
    ph_union all = ph_begin_union(q, l->field->type->kind);
    ph_each(writer, &writes.writers) {
        const ph_ir *ir = ph_cached_ir(q->members.reader, *writer);
        ph_subquery stores = ir ? stores_in(l, ir) : (ph_subquery){0};
        if (ir && are_tables(l, &stores))
            stores.destination = PH_TO_TABLE;
        const ph_possible *stored =
            ir ? ph_ask_for_values(q, &stores, &budget, l->field->type, merged_by) : NULL;
        if (!stored)
            return ph_past_budget(q, unknown(l, "whose stores are past the budget"), budget);
        ph_unite(&all, stored);
    }
    if (all.all.is_open && !all.all.type && l->field->type->kind == PH_KIND_REFERENCE)
        all.all.type = l->field->type;
    /* What some other caller's arguments could supply is of no use to the reader's. */
    all.all.loss.parameter = 0;
    const ph_possible *values = ph_end_union(&all);
    if (exposure)
        values = ph_either(q, unknown(l, exposure), values);
    else if (may_show_default(l, PH_READ_BEFORE_STORE))
        values = or_default(l, values);
    return l->field->flags & (PH_ACC_FINAL | PH_ACC_VOLATILE) ? values : got_by_race(q, values);
}

typedef struct remembered {
    const ph_possible *values; /* NULL while they are being computed */
    uint32_t depth;
    const char *merged_by;
} remembered;

static const ph_possible *from_stores(const load *l)
{
    ph_query *q = l->w->q;
    /* But for a switch that is never thrown, an object's state is there to change, so a test of it can go
     * either way. */
    bool is_state =
        !(l->field->flags & (PH_ACC_FINAL | PH_ACC_STATIC)) && l->field->type->sort != PH_TYPE_BOOLEAN;
    if (!ph_is_worth_tracing(l->w, l->v, l->field->type) ||
        (is_state && ph_interest_in(&l->w->slice, l->v) != PH_DEMANDED))
        return unknown(l, NULL);
    ph_budget budget = ph_budget_for(l->w, l->v);
    remembered *known = ph_map_get(&q->fields, (uintptr_t)l->field, 0);
    if (known && !known->values)
        return unknown(l, "that is computed from itself");
    if (!known || known->depth < budget.depth) {
        if (!budget.depth)
            return unknown(l, NULL);
        known = ph_copy(q->arena, &(remembered){.depth = budget.depth}, sizeof *known);
        *ph_map_slot(q->arena, &q->fields, (uintptr_t)l->field, 0) = known;
        known->values = compute_from_stores(l, budget, &known->merged_by);
    }
    ph_note_merge(l->w, known->merged_by);
    return known->values;
}

/* ---- The constructor's arguments ---- */

/* The call of another constructor on `this`. */
static ph_value delegation_in(const ph_ir *ir)
{
    ph_value found = 0;
    ph_each_instruction(v, ir)
        if (ph_is_constructor_call(ir, v) && ph_op(ir, ph_arg(ir, v, 0)) == PH_THIS) {
            if (found)
                return 0;
            found = v;
        }
    return found;
}

/* What the chain of constructors stores in the field, or NULL. Each entry lacks the receiver. */
static const ph_possible *stored_by(const load *l, const ph_method *constructor, ph_scenarios entries,
                                    ph_budget budget)
{
    ph_query *q = l->w->q;
    const ph_ir *ir = constructor ? ph_cached_ir(q->members.reader, constructor) : NULL;
    if (!ir || !entries.count)
        return NULL;
    ph_subquery subquery = stores_in(l, ir);
    subquery.entries = entries;
    ph_value next = delegation_in(ir);
    if (!next)
        return NULL;
    if (subquery.questions.count) {
        bool is_last =
            constructor->owner == l->field->owner && ph_callee(ir, next)->owner != constructor->owner->type;
        return is_last ? ph_ask_for_values(q, &subquery, &budget, l->field->type, &l->w->now.merged_by)
                       : NULL;
    }
    PH_VECTOR(ph_value) all = {0};
    for (ph_value parameter = 2; parameter <= ph_arg_count(ir, next); parameter++)
        ph_push(q->arena, &all, parameter);
    ph_span parameters = {all.items, all.count};
    ph_push(q->arena, &subquery.questions, ph_question_of_arguments(q, ir, next, parameters));
    if (!ph_run_subquery(q, &subquery, &budget))
        return NULL;
    entries = (ph_scenarios){0};
    ph_add_entries(q, ir, subquery.questions.items, parameters, &entries);
    budget.depth--;
    return stored_by(l, ph_resolve_method(q->finder.program, ph_callee(ir, next), q->arena).method, entries,
                     budget);
}

/* Whether each store is one that a constructor of the field's class makes to its own object. */
static bool is_set_by_construction(const load *l)
{
    ph_writes writes = {0};
    bool is_set = !find_writers(l, &writes) && !why_exposed(l) && writes.are_to_this;
    ph_each(writer, &writes.writers)
        is_set &= (*writer)->name[0] == '<';
    return is_set;
}

static const ph_possible *from_construction(const load *l, const ph_instance *object)
{
    ph_query *q = l->w->q;
    if (!is_set_by_construction(l))
        return NULL;
    const ph_possible **sets = ph_new(q->arena, const ph_possible *, 1 + object->captured.count);
    for (uint32_t i = 0; i < object->captured.count; i++)
        sets[1 + i] = object->captured.items[i];
    ph_scenario entry = {sets, 1 + object->captured.count};
    const ph_possible *stored =
        stored_by(l, object->constructor, (ph_scenarios){&entry, 1}, ph_budget_for(l->w, l->v));
    return stored && may_show_default(l, PH_READ_BEFORE_STORE) ? or_default(l, stored) : stored;
}

/* ---- Loads ---- */

static const ph_possible *in_object(const load *l, const ph_instance *object)
{
    ph_query *q = l->w->q;
    const ph_possible *value = NULL;
    if (object && object->shadow)
        value =
            from_heap(l, ph_fold_field(q->whole->heap,
                                       (ph_known){PH_KNOWN_OBJECT, {.object = object->shadow}}, l->field));
    else if (object && object->constructor && !ph_is_only_read_from(q, l->field))
        value = from_construction(l, object);
    value = value ? value : from_stores(l);
    return object && (object->shadow || object->constructor) && !object->is_racy ? value
                                                                                 : in_any_state(l, value);
}

const ph_possible *ph_value_of_field(ph_walk *w, ph_value v)
{
    ph_query *q = w->q;
    const ph_field_ref *ref = ph_accessed_field(w->ir, v);
    load l = {w, v,
              ph_is_on_class_path(q->finder.program, ref->owner)
                  ? ph_resolve_field(q->finder.program, ref, q->arena).field
                  : NULL};
    if (!l.field || (ph_op(w->ir, v) == PH_GETSTATIC) != !!(l.field->flags & PH_ACC_STATIC))
        return ph_unknown_of(q, ref->type);
    if (l.field->flags & PH_ACC_STATIC) {
        const ph_possible *value =
            from_heap(&l, ph_fold_static(q->whole->heap, l.field, ph_method_of(w->ir, v)));
        return value ? value : from_stores(&l);
    }
    const ph_possible *objects = ph_current_arg(w, v, 0);
    ph_union values = ph_begin_union(q, ref->type->kind);
    ph_each(item, objects) {
        if (item->kind != PH_KNOWN_NULL)
            ph_unite(&values, in_object(&l, ph_instance_of(*item)));
    }
    if (objects->is_open)
        ph_unite(&values, in_object(&l, NULL));
    return ph_end_union(&values);
}
// NOLINTEND(misc-no-recursion)
