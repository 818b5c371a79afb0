/* Fields and elements.
 *
 * An object that stands for one allocation has fields of its own. Once it has escaped, a saturated base may
 * be that object too. So from then on a load through such a base reads its fields, and a store writes them.
 * The objects that stand for a whole type share one node for each field.
 */
#include "engine.h"

/* Nothing writes the constants of the JDK's containers, such as their shared empty instances. */
static bool may_be_rewritten(const ph_field *field)
{
    const uint16_t constant = PH_ACC_STATIC | PH_ACC_FINAL;
    return (field->flags & constant) != constant || field->constant_value ||
           !ph_class_has_trait(field->owner->type->name, PH_CLASS_HOLDS_OBJECTS);
}

static void expose_copy(engine *e, const field_facts *facts)
{
    ph_cg_instantiate_arrays(e, facts->field->type);
    ph_cg_leak(e, facts->shared);
    if (may_be_rewritten(facts->field))
        ph_cg_open(e, facts->shared);
}

static void expose_field(engine *e, const field_facts *facts)
{
    const uint16_t constant = PH_ACC_STATIC | PH_ACC_FINAL;
    expose_copy(e, facts);
    ph_cg_open(e, facts->stored);
    if ((facts->field->flags & constant) != constant)
        ph_cg_open(e, facts->unseen);
}

void ph_cg_expose_copies(engine *e, const ph_class *class_)
{
    if (!ph_cg_cone_of(e, class_->type)->holds_objects) {
        ph_cg_expose(e, class_);
        return;
    }
    ph_each_field(field, class_)
        if (!(field->flags & PH_ACC_STATIC)) {
            expose_copy(e, ph_cg_facts_of(e, field));
            ph_cg_mark_read(e, field);
        }
}

void ph_cg_expose(engine *e, const ph_class *class_)
{
    cone *c = ph_cg_cone_of(e, class_->type);
    if (c->is_exposed || e->algorithm != PH_POINTS_TO)
        return;
    c->is_exposed = true;
    ph_load(e->program, class_->type, PH_SIGNATURES);
    ph_each_field(field, class_) {
        expose_field(e, ph_cg_facts_of(e, field));
        if (!(field->flags & PH_ACC_STATIC))
            ph_cg_mark_read(e, field);
    }
}

void ph_cg_use_field(engine *e, const ph_call *where, const ph_field *field)
{
    ph_cg_expose(e, field->owner);
    ph_cg_mark_read(e, field);
    if (field->flags & PH_ACC_STATIC)
        ph_cg_initialize(e, where, field->owner);
}

/* The JVM and Unsafe write numbers all over the JDK, and updaters and VarHandles write volatile fields. */
static bool is_written_unseen(const engine *e, const ph_field *field)
{
    bool is_api =
        e->is_library && ph_is_input(field->owner) && field->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED);
    return field->flags & PH_ACC_VOLATILE || field->constant_value || is_api ||
           (ph_is_integral(field->type->kind) && !ph_cg_is_application(field->owner) &&
            !ph_class_has_trait(field->owner->type->name, PH_CLASS_IS_ALL_JAVA));
}

static void apply_exposure(engine *e, const field_facts *facts)
{
    if (e->exposure == FIELDS_WRITTEN)
        expose_field(e, facts);
    if (e->exposure) {
        ph_cg_leak(e, facts->shared);
        ph_cg_mark_read(e, facts->field);
    }
}

/* The fields of an object that has not escaped are safe, since reflection must be given the object. */
void ph_cg_expose_application(engine *e, field_exposure exposure)
{
    if (exposure <= e->exposure)
        return;
    e->exposure = exposure;
    ph_cg_open(e, e->unseen_items);
    for (uint32_t i = 0; i < e->application_fields.count; i++)
        apply_exposure(e, e->application_fields.items[i]);
}

/* An int field is one for all objects but the heap's. */
static bool is_by_object(const ph_field *field)
{
    return !field || (!(field->flags & PH_ACC_STATIC) && field->type->kind == PH_KIND_REFERENCE);
}

/* But a flag may be kept by object too, so that a stream is known not to be parallel. */
static bool is_own_flag(engine *e, const ph_field *field)
{
    return field->type->sort == PH_TYPE_BOOLEAN && !(field->flags & PH_ACC_STATIC) && e->contexts &&
           (ph_cg_is_application(field->owner) || ph_cg_cone_of(e, field->owner->type)->holds_objects);
}

/* It begins with null or 0. */
static node *new_variable(engine *e, const ph_type *type)
{
    node *n = ph_cg_new_node(e, type);
    ph_cg_add_number(e, n, ONE_NUMBER, 0);
    return n;
}

field_facts *ph_cg_facts_of(engine *e, const ph_field *field)
{
    void **known = ph_map_slot(e->arena, &e->fields, (uintptr_t)field, 0);
    if (*known)
        return *known;
    field_facts *facts = *known = ph_new(e->arena, field_facts, 1);
    *facts = (field_facts){field, new_variable(e, field->type),
                           .unseen = e->heap ? ph_cg_new_node(e, field->type) : NULL};
    if (is_by_object(field)) {
        facts->stored = ph_cg_new_node(e, field->type);
        ph_cg_connect(e, facts->stored, facts->shared);
    }
    if (e->explanations)
        ph_push(e->arena, &e->explanations->fields, facts);
    if (is_written_unseen(e, field))
        expose_field(e, facts);
    if (ph_cg_is_application(field->owner) || ph_is_integral(field->type->kind)) {
        ph_push(e->arena, &e->application_fields, facts);
        apply_exposure(e, facts);
    }
    return facts;
}

node *ph_cg_shared_field(engine *e, const ph_field *field)
{
    return ph_cg_facts_of(e, field)->shared;
}

/* A store of a flag goes to the shared node in any case. */
static void publish_field(engine *e, own_field own)
{
    const field_facts *facts = ph_cg_facts_of(e, own.field);
    ph_cg_connect(e, own.contents, facts->shared);
    ph_cg_connect(e, facts->stored ? facts->stored : facts->shared, own.contents);
}

void ph_cg_publish_fields(engine *e, object *o)
{
    ph_each(own, &o->fields)
        publish_field(e, *own);
}

static node *own_contents(engine *e, object *o, const ph_field *field)
{
    ph_each(own, &o->fields)
        if (own->field == field)
            return own->contents;
    own_field own = {field, new_variable(e, field->type)};
    ph_push(e->arena, &o->fields, own);
    if (o->has_escaped)
        publish_field(e, own);
    return own.contents;
}

/* What else a load or a store has to be connected to, if anything. `o` is NULL for a saturated base. */
static node *new_contents(engine *e, watcher *access, object *o)
{
    const ph_field *field = access->subject;
    if (!field)
        return o ? o->elements : NULL;
    if (o && o->allocation.method)
        return own_contents(e, o, field);
    if (access->has_met_shared)
        return NULL;
    access->has_met_shared = true;
    return ph_cg_shared_field(e, field);
}

static void on_load(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived && arrived->shadowed) {
        ph_cg_load_from_shadow(e, arrived, w->subject, w->other);
        return;
    }
    node *contents = arrived || base->is_saturated ? new_contents(e, w, arrived) : NULL;
    if (contents)
        ph_cg_connect(e, contents, w->other);
    else if (base->is_saturated && !w->subject)
        ph_cg_open(e, w->other);
    if (!arrived)
        ph_cg_add_number(e, w->other, ANY_NUMBER, 0);
}

static void on_store(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived && arrived->shadowed)
        ph_cg_store_in_shadow(e, arrived, w->subject, w->other);
    else if (!arrived && base->is_saturated && !w->subject)
        ph_cg_leak(e, w->other);
    else if (!arrived && base->is_saturated)
        ph_cg_connect(e, w->other, ph_cg_facts_of(e, w->subject)->stored);
    else if (arrived)
        ph_cg_connect(e, w->other, new_contents(e, w, arrived));
}

static void on_store_of_flag(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived && arrived->shadowed)
        ph_cg_store_in_shadow(e, arrived, w->subject, w->other);
    else if (arrived && arrived->allocation.method)
        ph_cg_connect(e, w->other, own_contents(e, arrived, w->subject));
}

static void on_load_of_int(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived && arrived->shadowed)
        ph_cg_load_from_shadow(e, arrived, w->subject, w->other);
    else if (arrived && arrived->allocation.method && is_own_flag(e, w->subject))
        ph_cg_connect(e, own_contents(e, arrived, w->subject), w->other);
    else if (!w->has_met_shared)
        ph_cg_connect(e, new_contents(e, w, NULL), w->other);
}

/* NULL if the load does not depend on its base. */
static notifier *loader_for(engine *e, const ph_field *field)
{
    return is_by_object(field)                                                        ? on_load
           : (e->heap && ph_cg_is_application(field->owner)) || is_own_flag(e, field) ? on_load_of_int
                                                                                      : NULL;
}

void ph_cg_load_from(engine *e, node *base, const ph_field *field, node *result)
{
    ph_cg_watch(e, base, (watcher){on_load, (void *)field, {result}});
}

/* Loads of one field through one base stand close together, so a long search would not pay. */
static node *earlier_load(const node *base, const ph_field *field)
{
    enum { MOST_TRIED = 8 };
    const watcher *w = base->watchers;
    for (int tried = 0; w && tried < MOST_TRIED; tried++, w = w->next)
        if (w->owns_result && w->subject == field)
            return w->other;
    return NULL;
}

static node *new_load(engine *e, node *base, const ph_field *field, const ph_type *type)
{
    node *result = type->kind == PH_KIND_REFERENCE ? new_variable(e, type) : ph_cg_new_node(e, type);
    if (result)
        ph_cg_watch(e, base, (watcher){loader_for(e, field), (void *)field, {result}, .owns_result = true});
    return result;
}

node *ph_cg_load_element(engine *e, node *base, const ph_type *type)
{
    return base && base->is_saturated ? ph_cg_all_of(e, ph_cg_filter_for(e, type))
                                      : new_load(e, base, NULL, type);
}

node *ph_cg_load_field(engine *e, node *base, const ph_field *field)
{
    if (!base || !loader_for(e, field))
        return ph_cg_shared_field(e, field);
    if (!base->is_saturated) {
        node *earlier = earlier_load(base, field);
        return earlier ? earlier : new_load(e, base, field, field->type);
    }
    field_facts *facts = ph_cg_facts_of(e, field);
    if (!facts->loaded)
        facts->loaded = new_load(e, base, field, field->type);
    return facts->loaded;
}

void ph_cg_store_in(engine *e, node *base, const ph_field *field, node *value)
{
    if (!value || (value == e->nothing && base))
        return;
    if (is_by_object(field)) {
        ph_cg_watch(e, base, (watcher){on_store, (void *)field, {value}});
        return;
    }
    ph_cg_connect(e, value, ph_cg_shared_field(e, field));
    if (is_own_flag(e, field))
        ph_cg_watch(e, base, (watcher){on_store_of_flag, (void *)field, {value}});
}
