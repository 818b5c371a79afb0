/* The fixed point with the shadow heap: reads make objects reachable there, and those objects flow here.
 *
 * Initializers are analysed like all other code, since the JVM will run them. So an object of the heap is
 * known twice: as its shadow, and as the allocation that made it. The allocations that the code leaves where
 * the heap has a shadow are that shadow's *twins*. Where the heap proves that a place never changes, a read
 * gives the heap's value alone. Any other read gives what the twins hold as well, and every write and every
 * escape goes on to them, so no alias is missed.
 */
#include "engine.h"
#include <pthread.h>
#include <stdatomic.h>

/* What one abstract object stands for: a shadow, or several of one type. */
struct shadowed {
    PH_VECTOR(ph_known) members;
    node *twins;
    PH_VECTOR(place *) places;
};

/* A field, or the items, of such an object. */
struct place {
    object *holder;
    const ph_field *field;
    node *read;      /* what a load gives */
    node *written;   /* through the shadow */
    node *by_code;   /* what the code alone says is there */
    uint32_t filled; /* from this many members */
    bool is_wired, may_change;
};

struct heap_view {
    ph_heap *heap;
    heap_scope scope;
    _Atomic pthread_t solver;
    atomic_bool is_listening;
    ph_map objects; /* by shadow */
    PH_VECTOR(ph_known) newly_reachable;
    PH_VECTOR(place *) unfilled;
};

/* ---- Objects ---- */

/* The last of a type's objects takes all further shadows, so that a table does not saturate its readers. The
 * JDK's methods would merge the instances of its classes anyway. */
static object *object_for(engine *e, ph_known shadow)
{
    heap_view *view = e->heap;
    object *o = ph_map_get(&view->objects, shadow.as.bits, 0);
    if (o)
        return o;
    const ph_type *type = shadow.as.object->type;
    cone *shape = ph_cg_cone_of(e, type);
    uint32_t most =
        type->sort == PH_TYPE_CLASS && !ph_cg_is_application(ph_load(e->program, type, PH_HIERARCHY))
            ? 1
            : e->most_objects / 3 + 1;
    if (shape->shadow_count++ < most) {
        o = shape->last_shadow = ph_cg_new_object(e, type, NULL);
        o->allocation.shadow = shadow.as.object;
        o->allocation.bci = shape->shadow_count; /* so that each names a context of its own */
        o->constant = shape->shadow_count < most ? ph_enum_constant_of(view->heap, shadow) : NULL;
        o->shadowed = ph_copy(e->arena, &(shadowed){.twins = ph_cg_new_node(e, type)}, sizeof(shadowed));
    }
    o = shape->last_shadow;
    ph_push(e->arena, &o->shadowed->members, shadow);
    ph_each(p, &o->shadowed->places)
        if ((*p)->filled == o->shadowed->members.count - 1)
            ph_push(e->arena, &view->unfilled, *p);
    return *ph_map_slot(e->arena, &view->objects, shadow.as.bits, 0) = o;
}

/* Only the code tells what the twins of a lambda's captures are, so one that has any is left to the code. */
static object *lambda_for(engine *e, ph_known shadow)
{
    const ph_dynamic *dynamic = ph_lambda_site_of(e->heap->heap, shadow);
    if (dynamic->signature->parameter_count)
        return NULL;
    object *o = ph_map_get(&e->heap->objects, shadow.as.bits, 0);
    if (!o) {
        o = ph_cg_new_lambda(e, dynamic, &(site){{NULL, PH_NO_BCI}});
        o->allocation.shadow = shadow.as.object;
        *ph_map_slot(e->arena, &e->heap->objects, shadow.as.bits, 0) = o;
    }
    return o;
}

/* The code keeps the contents of each container apart, while its shadows would be one object. Only a hook can
 * put an object into the heap that the code does not make. */
static bool is_better_known_by_code(engine *e, const ph_known_object *shadow)
{
    return shadow->is_exact && ph_cg_cone_of(e, shadow->type)->holds_objects && !ph_has_hooks(e->heap->heap);
}

/* NULL if it is left to the code. */
static object *abstraction_of(engine *e, ph_known value)
{
    if (value.kind == PH_KNOWN_OBJECT && is_better_known_by_code(e, value.as.object))
        return NULL;
    if (value.kind == PH_KNOWN_OBJECT)
        return value.as.object->is_exact ? object_for(e, value) : lambda_for(e, value);
    object *mirror = ph_cg_mirror_of(e, value);
    if (mirror)
        return mirror;
    bool is_made_unseen = value.kind == PH_KNOWN_STRING || value.kind == PH_KNOWN_CLASS;
    return is_made_unseen ? ph_cg_instantiate(e, ph_known_type(ph_program_universe(e->program), value))
                          : NULL;
}

/* Returns false if the value does not tell all that is there. */
static bool add_value(engine *e, node *to, ph_known value, node *by_code)
{
    if ((value.kind == PH_KNOWN_INT || value.kind == PH_KNOWN_LONG) && !to->filter) {
        ph_cg_add_number(e, to, ONE_NUMBER, value.as.integer);
        return true;
    }
    object *o = value.kind >= PH_KNOWN_STRING && to->filter ? abstraction_of(e, value) : NULL;
    if (o)
        ph_cg_add_object(e, to, o);
    if (o && o->shadowed && ph_cg_is_new_link(e, by_code, o))
        ph_cg_connect(e, by_code, o->shadowed->twins);
    /* The heap knows a string's text, and only the code knows which allocation made it. */
    if (o && value.kind == PH_KNOWN_STRING)
        ph_cg_connect(e, by_code, to);
    if (value.kind == PH_KNOWN_NULL)
        ph_cg_connect(e, e->nothing, to);
    return o || value.kind == PH_KNOWN_NULL;
}

/* ---- Places ---- */

static place *place_in(engine *e, object *holder, const ph_field *field)
{
    ph_each(p, &holder->shadowed->places)
        if ((*p)->field == field)
            return *p;
    const ph_type *type = field ? field->type : holder->allocation.type->component;
    place *p = ph_new(e->arena, place, 1);
    *p = (place){holder, field, ph_cg_new_node(e, type), ph_cg_new_node(e, type), ph_cg_new_node(e, type)};
    ph_push(e->arena, &holder->shadowed->places, p);
    ph_push(e->arena, &e->heap->unfilled, p);
    return p;
}

static bool has_place(engine *e, const object *o, const ph_field *field)
{
    const ph_type *type = o->allocation.type;
    return field ? ph_cg_may_be_instance(e, o, ph_cg_cone_of(e, field->owner->type))
                 : type->sort == PH_TYPE_ARRAY && type->component->kind == PH_KIND_REFERENCE;
}

void ph_cg_load_from_shadow(engine *e, object *o, const ph_field *field, node *result)
{
    if (has_place(e, o, field))
        ph_cg_connect(e, place_in(e, o, field)->read, result);
}

void ph_cg_store_in_shadow(engine *e, object *o, const ph_field *field, node *value)
{
    if (has_place(e, o, field))
        ph_cg_connect(e, value, place_in(e, o, field)->written);
}

static void wire(engine *e, place *p)
{
    p->is_wired = true;
    ph_cg_connect(e, p->field ? ph_cg_facts_of(e, p->field)->unseen : e->unseen_items, p->read);
    ph_cg_store_in(e, p->holder->shadowed->twins, p->field, p->written);
    if (!p->read->filter) {
        ph_cg_connect(e, ph_cg_shared_field(e, p->field), p->by_code);
        return;
    }
    ph_cg_connect(e, p->written, p->by_code);
    ph_cg_load_from(e, p->holder->shadowed->twins, p->field, p->by_code);
}

/* Returns whether the heap's values are all that the place will ever hold. */
static bool fill_from(engine *e, const place *p, ph_known member)
{
    ph_heap *heap = e->heap->heap;
    ph_snapshot snapshot = ph_snapshot_of(heap, member);
    bool is_settled = p->field ? ph_fold_field(heap, member, p->field).kind != PH_NOT_KNOWN
                               : ph_fold_contents(heap, member, &(ph_contents){0});
    for (uint32_t i = 0; i < snapshot.count; i++)
        if (!p->field || snapshot.fields[i] == p->field)
            is_settled &= add_value(e, p->read, snapshot.values[i], p->by_code);
    return is_settled;
}

static void fill(engine *e, place *p)
{
    if (!p->is_wired)
        wire(e, p);
    while (p->filled < p->holder->shadowed->members.count) {
        if (fill_from(e, p, p->holder->shadowed->members.items[p->filled++]) || p->may_change)
            continue;
        p->may_change = true;
        ph_cg_connect(e, p->by_code, p->read);
    }
}

static void share(engine *e, object *o, const ph_field *field)
{
    node *shared = ph_cg_shared_field(e, field);
    if (!shared)
        return;
    const place *p = place_in(e, o, field);
    ph_cg_connect(e, p->read, shared);
    ph_cg_connect(e, shared, p->by_code);
}

void ph_cg_publish_shadow(engine *e, object *o)
{
    ph_cg_leak(e, o->shadowed->twins);
    ph_snapshot snapshot = ph_snapshot_of(e->heap->heap, o->shadowed->members.items[0]);
    for (uint32_t i = 0; snapshot.fields && i < snapshot.count; i++)
        share(e, o, snapshot.fields[i]);
    if (has_place(e, o, NULL)) {
        ph_cg_leak(e, place_in(e, o, NULL)->read);
        ph_cg_open(e, place_in(e, o, NULL)->by_code);
    }
}

/* ---- Reads ---- */

static bool is_in_scope(const engine *e, const ph_field *field)
{
    return e->heap && (!(field->flags & PH_ACC_STATIC) || e->heap->scope == HEAP_OF_ALL ||
                       ph_cg_is_application(field->owner) || ph_is_input(field->owner));
}

/* The first value goes to the code's node too, since a transformer may have made it up. */
static void read_first_value(engine *e, field_facts *facts)
{
    ph_known value = ph_initial_static(e->heap->heap, facts->field);
    node *first = ph_cg_new_node(e, facts->field->type);
    if (!value.kind || !add_value(e, first, value, facts->shared))
        return;
    ph_cg_connect(e, first, facts->shared);
    ph_cg_connect(e, facts->unseen, first);
    facts->first = first;
}

void ph_cg_mark_read(engine *e, const ph_field *field)
{
    field_facts *facts = is_in_scope(e, field) ? ph_cg_facts_of(e, field) : NULL;
    if (!facts || facts->is_read)
        return;
    facts->is_read = true;
    ph_mark_read(e->heap->heap, field);
    if (ph_awaits_transformer(e->heap->heap, field)) {
        ph_cg_instantiate_unseen(e, field->type);
        ph_cg_open(e, facts->shared);
        ph_cg_open(e, facts->stored);
        ph_cg_open(e, facts->unseen);
    }
    if (field->flags & PH_ACC_STATIC && facts->shared)
        read_first_value(e, facts);
}

node *ph_cg_static_as_read(engine *e, const ph_field *field, const ph_method *reader)
{
    const field_facts *facts = ph_cg_facts_of(e, field);
    return facts->first && ph_fold_static(e->heap->heap, field, reader).kind ? facts->first : facts->shared;
}

static ph_known ordinal_of(ph_heap *heap, ph_known constant)
{
    ph_snapshot snapshot = ph_snapshot_of(heap, constant);
    for (uint32_t i = 0; snapshot.fields && i < snapshot.count; i++)
        if (strcmp(snapshot.fields[i]->name, "ordinal") == 0)
            return snapshot.values[i];
    return (ph_known){0};
}

bool ph_cg_fold_ordinal(engine *e, const ph_field *constant, const ph_field *table, const ph_method *reader,
                        int32_t *number)
{
    if (!is_in_scope(e, constant) || (table && !is_in_scope(e, table)))
        return false;
    ph_heap *heap = e->heap->heap;
    ph_known found = ordinal_of(heap, ph_initial_static(heap, constant));
    ph_contents contents;
    if (table && found.kind == PH_KNOWN_INT)
        found = ph_fold_contents(heap, ph_fold_static(heap, table, reader), &contents) &&
                        (uint64_t)found.as.integer < contents.count
                    ? contents.items[found.as.integer]
                    : (ph_known){0};
    *number = (int32_t)found.as.integer;
    return found.kind == PH_KNOWN_INT;
}

/* ---- What the heap tells ---- */

/* What other threads mark would arrive in no fixed order. */
static void on_object(void *user, ph_known shadow)
{
    engine *e = user;
    if (pthread_equal(pthread_self(), e->heap->solver) && e->heap->is_listening)
        ph_push(e->arena, &e->heap->newly_reachable, shadow);
}

/* A class with an instance has been initialised. What a pass has embedded, code may use unseen. */
static void take_in(engine *e, ph_known shadow)
{
    const ph_type *type = shadow.as.object->type;
    if (shadow.as.object->is_exact && type->sort == PH_TYPE_CLASS && !ph_cg_cone_of(e, type)->is_in_heap) {
        ph_cg_cone_of(e, type)->is_in_heap = true;
        ph_cg_initialize(e, &(ph_call){NULL, PH_NO_BCI}, ph_load(e->program, type, PH_HIERARCHY));
    }
    object *embedded = ph_reach_of(e->heap->heap, shadow).method ? abstraction_of(e, shadow) : NULL;
    if (embedded)
        ph_cg_escape(e, embedded);
}

bool ph_cg_take_heap_step(engine *e)
{
    heap_view *view = e->heap;
    if (view && view->unfilled.count)
        fill(e, ph_pop(&view->unfilled));
    else if (view && view->newly_reachable.count)
        take_in(e, ph_pop(&view->newly_reachable));
    else
        return false;
    return true;
}

void ph_cg_open_heap(engine *e, heap_scope scope)
{
    if (e->algorithm != PH_POINTS_TO || scope == HEAP_OF_NONE)
        return;
    e->heap = ph_new(e->arena, heap_view, 1);
    *e->heap = (heap_view){ph_need_heap(e->cx), scope, pthread_self(), true};
    ph_add_reachability_handler(e->heap->heap,
                                (ph_reachability_handler){on_object, .user = e, .catches_up = true});
}

void ph_cg_listen_to_heap(engine *e)
{
    if (e->heap)
        e->heap->solver = pthread_self();
}

void ph_cg_close_heap(engine *e)
{
    if (e->heap)
        e->heap->is_listening = false;
}
