/* What is reachable in the shadow heap, and the end of its life. Objects are followed breadth first, so the
 * chain that first leads to one is a shortest from its root. */
#include "shadow.h"

/* A field is in the heap's `reached` under both. */
enum { AS_REACHABLE, AS_READ };

static bool is_reached(const ph_heap *heap, const void *thing, uintptr_t as)
{
    return ph_map_get(&heap->reached, (uintptr_t)thing, as);
}

static bool reaches_anew(ph_heap *heap, const void *thing, uintptr_t as)
{
    return !heap->is_sealed && ph_map_add(heap->arena, &heap->reached, (uintptr_t)thing, as);
}

/* A handler may add another, so the list is read afresh each time. */
#define NOTIFY(heap, event, thing)                                                                           \
    for (uint32_t at = 0; at < (heap)->handlers.count; at++)                                                 \
        if ((heap)->handlers.items[at].event)                                                                \
    (heap)->handlers.items[at].event((heap)->handlers.items[at].user, thing)

static void reach_type(ph_heap *heap, const ph_type *type)
{
    if (reaches_anew(heap, type, AS_REACHABLE))
        NOTIFY(heap, on_type, type);
}

void ph_reach_field(ph_heap *heap, const ph_field *field)
{
    if (!reaches_anew(heap, field, AS_REACHABLE))
        return;
    reach_type(heap, field->owner->type);
    NOTIFY(heap, on_field, field);
}

/* A class or a member has no shadow to keep its link in. */
static void reach_named(ph_heap *heap, ph_known value, ph_reach reach)
{
    void **link = ph_map_slot(heap->arena, &heap->links, value.as.bits, value.kind);
    if (!*link)
        *link = ph_copy(heap->arena, &reach, sizeof reach);
    if (value.kind == PH_KNOWN_CLASS)
        reach_type(heap, value.as.type);
}

static void reach_value(ph_heap *heap, ph_known value, ph_reach reach)
{
    shadow *object = ph_shadow_of(heap, value);
    if (object && !object->reach.is_reachable) {
        object->reach = reach;
        ph_push(heap->arena, &heap->reachable, object);
    } else if (!object && value.kind >= PH_KNOWN_STRING) {
        reach_type(heap, ph_known_type(heap->universe, value));
        if (value.kind != PH_KNOWN_STRING)
            reach_named(heap, value, reach);
    }
}

static void follow(ph_heap *heap, shadow *holder, uint32_t index)
{
    ph_reach reach = {true, ph_known_of_shadow(holder), ph_field_at(holder, index), index};
    reach_value(heap, ph_values_of(heap, holder)[index], reach);
}

static bool may_any_code_read(ph_heap *heap, const ph_field *field)
{
    ph_member_view *view = ph_view_of_simulator(heap->simulator);
    if (field->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED) || !ph_is_input(field->owner) ||
        ph_is_in_jdk(field->owner))
        return true;
    const ph_scope *scope = field->flags & PH_ACC_PRIVATE ? ph_nest_of(view->reader, field->owner)
                                                          : ph_package_of(view->reader, field->owner);
    ph_each_mention(m, scope, field->name)
        if (m->op == PH_GETFIELD && ph_mentioned_member(view->reader, m) == field)
            return true;
    return !scope->is_complete || ph_exposure_of_field(view, field);
}

static void mark_read(ph_heap *heap, const ph_field *field)
{
    if (!reaches_anew(heap, field, AS_READ))
        return;
    ph_reach_field(heap, field);
    if (field->flags & PH_ACC_STATIC) {
        follow(heap, ph_statics_of(heap, field->owner), (uint32_t)(field - field->owner->fields));
        return;
    }
    const shadow_list *waiting = ph_map_get(&heap->waiting, (uintptr_t)field, 0);
    for (uint32_t i = 0; waiting && i < waiting->count; i++)
        follow(heap, waiting->items[i], ph_index_of(waiting->items[i], field));
}

/* A lambda reads all that it captured. */
static bool is_followed(const ph_heap *heap, const shadow *holder, const ph_field *field)
{
    return !field || holder->shape.lambda || is_reached(heap, field, AS_READ);
}

static void wait_for_read(ph_heap *heap, shadow *holder, const ph_field *field)
{
    shadow_list *list = ph_map_ensure(heap->arena, &heap->waiting, (uintptr_t)field, 0, sizeof *list);
    ph_push(heap->arena, list, holder);
    if (heap->is_open_world && list->count == 1 && may_any_code_read(heap, field))
        mark_read(heap, field);
}

static void visit(ph_heap *heap, shadow *object)
{
    reach_type(heap, object->known.type);
    NOTIFY(heap, on_object, ph_known_of_shadow(object));
    bool has_references = object->shape.fields || object->known.type->component->kind == PH_KIND_REFERENCE;
    for (uint32_t i = 0; i < object->shape.count && has_references; i++) {
        const ph_field *field = ph_field_at(object, i);
        if (is_followed(heap, object, field))
            follow(heap, object, i);
        else if (field->type->kind == PH_KIND_REFERENCE)
            wait_for_read(heap, object, field);
    }
}

/* What a handler marks is left to the loop that is already running. */
static bool complete(ph_heap *heap)
{
    if (!heap->is_marking) {
        heap->is_marking = true;
        while (heap->visited_count < heap->reachable.count)
            visit(heap, heap->reachable.items[heap->visited_count++]);
        heap->is_marking = false;
    }
    return true;
}

void ph_add_reachability_handler(ph_heap *heap, ph_reachability_handler handler)
{
    LOCKED(heap);
    ph_push(heap->arena, &heap->handlers, handler);
    for (uint32_t i = 0, count = handler.catches_up && handler.on_object ? heap->visited_count : 0; i < count;
         i++)
        handler.on_object(handler.user, ph_known_of_shadow(heap->reachable.items[i]));
}

bool ph_mark_read(ph_heap *heap, const ph_field *field)
{
    LOCKED(heap);
    if (heap->is_sealed)
        return false;
    mark_read(heap, field);
    return complete(heap);
}

bool ph_mark_embedded(ph_heap *heap, ph_known value, const ph_method *method)
{
    LOCKED(heap);
    if (heap->is_sealed)
        return false;
    reach_value(heap, value, (ph_reach){true, .method = method});
    return complete(heap);
}

void ph_assume_open_world(ph_heap *heap)
{
    LOCKED(heap);
    heap->is_open_world = true;
}

ph_reach ph_reach_of(ph_heap *heap, ph_known object)
{
    LOCKED(heap);
    const shadow *own = ph_shadow_of(heap, object);
    const ph_reach *link = own ? &own->reach : ph_map_get(&heap->links, object.as.bits, object.kind);
    return link ? *link : (ph_reach){0};
}

bool ph_is_type_reachable(ph_heap *heap, const ph_type *type)
{
    LOCKED(heap);
    return is_reached(heap, type, AS_REACHABLE);
}

bool ph_is_field_reachable(ph_heap *heap, const ph_field *field)
{
    LOCKED(heap);
    return is_reached(heap, field, AS_REACHABLE);
}

/* ---- Reading again ---- */

static void take_over(ph_heap *heap, shadow *holder, uint32_t index, ph_known value)
{
    holder->values[index] = value;
    if ((!holder->hosted || holder->reach.is_reachable) &&
        is_followed(heap, holder, ph_field_at(holder, index)))
        follow(heap, holder, index);
    complete(heap);
}

bool ph_awaits_transformer(ph_heap *heap, const ph_field *field)
{
    LOCKED(heap);
    const ph_transformer *transformer = ph_map_get(&heap->transformers, (uintptr_t)field, 0);
    return transformer && transformer->is_after_analysis && !heap->is_analysis_over;
}

void ph_finish_analysis(ph_heap *heap)
{
    LOCKED(heap);
    if (heap->is_analysis_over)
        return;
    heap->is_analysis_over = true;
    for (uint32_t at = 0, count = heap->transformers.count ? heap->read.count : 0; at < count; at++) {
        shadow *holder = heap->read.items[at];
        for (uint32_t i = 0; i < holder->shape.count && ph_field_at(holder, i); i++) {
            const ph_transformer *transformer =
                ph_map_get(&heap->transformers, (uintptr_t)ph_field_at(holder, i), 0);
            if (transformer && transformer->is_after_analysis)
                take_over(heap, holder, i, ph_read_hosted(heap, holder, i));
        }
    }
}

void ph_seal_heap(ph_heap *heap)
{
    LOCKED(heap);
    ph_finish_analysis(heap);
    heap->is_sealed = true;
}

size_t ph_verify_heap(ph_heap *heap, void (*report)(void *user, const ph_heap_change *change), void *user)
{
    LOCKED(heap);
    size_t changes = 0;
    for (uint32_t at = 0, count = heap->read.count; at < count; at++) {
        shadow *holder = heap->read.items[at];
        for (uint32_t i = 0; i < holder->shape.count; i++) {
            ph_heap_change change = {ph_known_of_shadow(holder), ph_field_at(holder, i), i, holder->values[i],
                                     ph_read_hosted(heap, holder, i)};
            if (ph_known_equals(change.before, change.after))
                continue;
            changes++;
            if (report)
                report(user, &change);
            if (!heap->is_sealed)
                take_over(heap, holder, i, change.after);
        }
    }
    return changes;
}
