/* Making shadows and reading their values. */
#include "shadow.h"

#include <phial/arithmetic.h>

#include <phial/jdk.h>

ph_heap *ph_heap_of(ph_simulator *simulator)
{
    ph_program *program = ph_view_of_simulator(simulator)->reader->program;
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_heap *heap = ph_new(&arena, ph_heap, 1);
    *heap = (ph_heap){simulator, ph_program_universe(program), ph_new(&arena, ph_arena, 1)};
    *heap->arena = arena;
    ph_forget_shadows(heap);
    return heap;
}

void ph_forget_shadows(ph_heap *heap)
{
    *heap = (ph_heap){heap->simulator, heap->universe, heap->arena, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
}

void ph_heap_free(ph_heap *heap)
{
    if (!heap)
        return;
    ph_arena arena = *heap->arena;
    ph_simulator_free(heap->simulator);
    ph_arena_free(&arena);
}

/* ---- Hooks ---- */

bool ph_add_transformer(ph_heap *heap, const ph_field *field, ph_transformer transformer)
{
    LOCKED(heap);
    void **slot = ph_map_slot(heap->arena, &heap->transformers, (uintptr_t)field, 0);
    if (heap->is_in_use || *slot)
        return false;
    *slot = ph_copy(heap->arena, &transformer, sizeof transformer);
    heap->transforms_collections |=
        ph_class_has_trait(field->owner->type->name, PH_CLASS_IS_CORE) && !(field->flags & PH_ACC_STATIC);
    return true;
}

bool ph_add_replacer(ph_heap *heap, ph_replacer replacer)
{
    LOCKED(heap);
    if (!heap->is_in_use)
        ph_push(heap->arena, &heap->replacers, replacer);
    return !heap->is_in_use;
}

bool ph_has_hooks(ph_heap *heap)
{
    LOCKED(heap);
    return heap->transformers.count || heap->replacers.count;
}

/* ---- Shadows ---- */

shadow *ph_shadow_of(const ph_heap *heap, ph_known value)
{
    return value.kind == PH_KNOWN_OBJECT ? ph_map_get(&heap->shadows, (uintptr_t)value.as.object, 0) : NULL;
}

shadow *ph_statics_of(ph_heap *heap, const ph_class *class_)
{
    shadow *holder = ph_map_ensure(heap->arena, &heap->shadows, (uintptr_t)class_, 0, sizeof *holder);
    if (!holder->class_)
        ph_simulate_class(heap->simulator, class_);
    holder->class_ = class_;
    holder->shape.count = class_->field_count;
    heap->is_in_use = true;
    return holder;
}

static ph_known make_shadow(ph_heap *heap, ph_object *hosted)
{
    ph_hosted_shape shape = ph_shape_of(heap->simulator, hosted, heap->arena);
    if (shape.value.kind != PH_KNOWN_OBJECT)
        return shape.value;
    shadow *made = ph_copy(
        heap->arena, &(shadow){{ph_object_type(hosted), !shape.lambda}, hosted, NULL, shape}, sizeof *made);
    *ph_map_slot(heap->arena, &heap->shadows, (uintptr_t)&made->known, 0) = made;
    return ph_known_of_shadow(made);
}

static ph_object *replace(ph_heap *heap, ph_object *hosted)
{
    for (uint32_t i = 0; hosted && i < heap->replacers.count; i++)
        hosted = heap->replacers.items[i].replace(heap->replacers.items[i].user, ph_host_of(heap->simulator),
                                                  hosted);
    return hosted;
}

/* The map knows each object as it is, and as it is once replaced. */
enum { AS_IT_IS, REPLACED };

// NOLINTNEXTLINE(misc-no-recursion): a replacement is taken as it is
static ph_known value_of(ph_heap *heap, ph_object *hosted, uintptr_t as)
{
    const ph_known *known = ph_map_get(&heap->values, (uintptr_t)hosted, as);
    if (known || !hosted)
        return known ? *known : (ph_known){PH_KNOWN_NULL};
    ph_known value =
        as == AS_IT_IS ? make_shadow(heap, hosted) : value_of(heap, replace(heap, hosted), AS_IT_IS);
    *ph_map_slot(heap->arena, &heap->values, (uintptr_t)hosted, as) =
        ph_copy(heap->arena, &value, sizeof value);
    return value;
}

ph_known ph_shadow_value(ph_heap *heap, ph_kind kind, ph_datum value)
{
    if (value.bits == PH_UNKNOWN_BITS)
        return (ph_known){0};
    if (kind != PH_KIND_REFERENCE)
        return ph_known_of_constant((ph_constant){ph_number_opcode(kind), value.number});
    return value_of(heap, value.object, heap->replacers.count ? REPLACED : AS_IT_IS);
}

/* ---- Reading ---- */

const ph_field *ph_field_at(const shadow *holder, uint32_t index)
{
    return holder->class_         ? &holder->class_->fields[index]
           : holder->shape.fields ? holder->shape.fields[index]
                                  : NULL;
}

uint32_t ph_index_of(const shadow *holder, const ph_field *field)
{
    uint32_t index = holder->shape.fields ? 0 : holder->shape.count;
    while (index < holder->shape.count && holder->shape.fields[index] != field)
        index++;
    return index;
}

ph_known ph_read_hosted(ph_heap *heap, const shadow *holder, uint32_t index)
{
    const ph_field *field = ph_field_at(holder, index);
    ph_object *hosted = holder->hosted;
    const ph_transformer *transformer = field ? ph_map_get(&heap->transformers, (uintptr_t)field, 0) : NULL;
    if (transformer && ((transformer->is_after_analysis && !heap->is_analysis_over) ||
                        (!hosted && !(field->flags & PH_ACC_STATIC))))
        return (ph_known){0};

    ph_known value = ph_shadow_value(heap, (field ? field->type : holder->known.type->component)->kind,
                                     hosted ? ph_simulated_part(heap->simulator, hosted, index)
                                            : ph_simulated_static(heap->simulator, field));
    return transformer ? transformer->transform(transformer->user, field, ph_known_of_shadow(holder), value)
                       : value;
}

/* A transformer that asks about the same holder finds the later values not known yet. */
const ph_known *ph_values_of(ph_heap *heap, shadow *holder)
{
    if (!holder->values) {
        holder->values = ph_new(heap->arena, ph_known, holder->shape.count);
        ph_push(heap->arena, &heap->read, holder);
        for (uint32_t i = 0; i < holder->shape.count; i++)
            holder->values[i] = ph_read_hosted(heap, holder, i);
    }
    return holder->values;
}

ph_simulation ph_simulate(ph_heap *heap, const ph_class *class_)
{
    LOCKED(heap);
    return ph_simulate_class(heap->simulator, class_);
}

ph_classes ph_initializer_dependencies(ph_heap *heap, const ph_class *class_, ph_arena *arena)
{
    LOCKED(heap);
    return ph_simulated_dependencies(heap->simulator, class_, arena);
}

ph_known ph_initial_static(ph_heap *heap, const ph_field *field)
{
    LOCKED(heap);
    return ph_values_of(heap, ph_statics_of(heap, field->owner))[(uint32_t)(field - field->owner->fields)];
}

ph_snapshot ph_snapshot_of(ph_heap *heap, ph_known object)
{
    LOCKED(heap);
    shadow *own = ph_shadow_of(heap, object);
    return own ? (ph_snapshot){own->shape.fields, ph_values_of(heap, own), own->shape.count}
               : (ph_snapshot){0};
}
