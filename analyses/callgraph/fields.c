/* Fields and elements.
 *
 * An object that is allocated outside the JDK has fields of its own until it escapes; from then on they are
 * one with those of all other such objects, which is what a saturated base reads and writes.
 */
#include "engine.h"

static void expose_field(engine *e, const field_facts *facts)
{
    const uint16_t constant = PH_ACC_STATIC | PH_ACC_FINAL;
    ph_cg_conjure_arrays(e, facts->field->type);
    ph_cg_leak(e, facts->shared);
    ph_cg_open(e, facts->shared);
    if ((facts->field->flags & constant) != constant)
        ph_cg_open(e, facts->unseen);
}

void ph_cg_expose(engine *e, const ph_class *class_)
{
    cone *c = ph_cg_cone_of(e, class_->type);
    if (c->is_exposed || e->algorithm != PH_POINTS_TO)
        return;
    c->is_exposed = true;
    ph_load(e->program, class_->type, PH_SIGNATURES);
    for (uint32_t i = 0; i < class_->field_count; i++) {
        expose_field(e, ph_cg_facts_of(e, &class_->fields[i]));
        if (!(class_->fields[i].flags & PH_ACC_STATIC))
            ph_cg_mark_read(e, &class_->fields[i]);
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
           (ph_cg_is_integral(field->type->kind) && ph_cg_is_of_jdk(field->owner));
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

field_facts *ph_cg_facts_of(engine *e, const ph_field *field)
{
    void **known = ph_map_slot(e->arena, &e->fields, (uintptr_t)field, 0);
    if (*known)
        return *known;
    field_facts *facts = *known = ph_new(e->arena, field_facts, 1);
    *facts =
        (field_facts){field, ph_cg_new_node(e, field->type), e->heap ? ph_cg_new_node(e, field->type) : NULL};
    if (ph_cg_is_integral(field->type->kind))
        ph_cg_add_number(e, facts->shared, ONE_NUMBER, 0);
    if (is_written_unseen(e, field))
        expose_field(e, facts);
    if (!ph_cg_is_of_jdk(field->owner)) {
        ph_push(e->arena, &e->application_fields, facts);
        apply_exposure(e, facts);
    }
    return facts;
}

node *ph_cg_shared_field(engine *e, const ph_field *field)
{
    return ph_cg_facts_of(e, field)->shared;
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
    if (arrived && arrived->shadowed) {
        ph_cg_load_from_shadow(e, arrived, w->subject, w->other);
        return;
    }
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
    if (arrived && arrived->shadowed)
        ph_cg_store_in_shadow(e, arrived, w->subject, w->other);
    else if (arrived)
        ph_cg_connect(e, w->other, contents_of(e, arrived, w->subject));
    else if (base->is_saturated && w->subject)
        ph_cg_connect(e, w->other, ph_cg_shared_field(e, w->subject));
    else if (base->is_saturated)
        ph_cg_leak(e, w->other);
}

static void on_load_of_int(engine *e, watcher *w, const node *base, object *arrived)
{
    if (arrived && arrived->shadowed)
        ph_cg_load_from_shadow(e, arrived, w->subject, w->other);
    else if (w->other->state != ANY_NUMBER && ph_cg_is_new_link(e, w->other, w->subject))
        ph_cg_connect(e, ph_cg_shared_field(e, w->subject), w->other);
}

/* An int field is one for all objects but the heap's. */
static bool is_by_object(const ph_field *field)
{
    return !field || (!(field->flags & PH_ACC_STATIC) && field->type->kind == PH_KIND_REFERENCE);
}

void ph_cg_load_from(engine *e, node *base, const ph_field *field, node *result)
{
    if (result && is_by_object(field))
        ph_cg_watch(e, base, (watcher){on_load, (void *)field, result});
    else if (result && base && e->heap && !ph_cg_is_of_jdk(field->owner))
        ph_cg_watch(e, base, (watcher){on_load_of_int, (void *)field, result});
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
