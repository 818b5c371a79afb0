/* The values that hold at any time after initialisation. */
#include "shadow.h"

#include <phial/jdk.h>

ph_known ph_fold_static(ph_heap *heap, const ph_field *field, const ph_method *reader)
{
    LOCKED(heap);

    if (!(field->flags & PH_ACC_STATIC) || !ph_is_stable(ph_view_of_simulator(heap->simulator), field))
        return (ph_known){0};
    ph_known value = ph_initial_static(heap, field);
    if (!value.kind || (reader && !ph_reads_when_settled(heap->simulator, field, reader)))
        return (ph_known){0};
    ph_reach_field(heap, field);
    return value;
}

ph_known ph_fold_field(ph_heap *heap, ph_known object, const ph_field *field)
{
    LOCKED(heap);
    shadow *holder = ph_shadow_of(heap, object);
    uint32_t slot = holder ? ph_index_of(holder, field) : 0;
    if (!holder || slot == holder->shape.count || !ph_is_stable(ph_view_of_simulator(heap->simulator), field))
        return (ph_known){0};
    ph_known value = ph_values_of(heap, holder)[slot];
    if (value.kind)
        ph_reach_field(heap, field);
    return value;
}

ph_known ph_fold_call(ph_heap *heap, const ph_class *caller, const ph_method *method, ph_tuple arguments)
{
    LOCKED(heap);
    if (ph_has_hooks(heap))
        return (ph_known){0};
    ph_mark mark = ph_arena_mark(heap->arena);
    ph_hosted_argument *hosted = ph_new(heap->arena, ph_hosted_argument, arguments.count);
    ph_text key = {heap->arena};
    ph_put_bytes(&key, (const char *)&method, sizeof method);
    ph_put_char(&key, (char)ph_is_in_jdk(caller));
    for (uint32_t i = 0; i < arguments.count; i++) {
        ph_known value = arguments.items[i];
        const shadow *own = ph_shadow_of(heap, value);
        ph_string text = value.kind == PH_KNOWN_STRING ? *value.as.string : ph_string_of("");
        const uint64_t head[] = {value.kind, value.kind == PH_KNOWN_STRING ? text.length : value.as.bits};
        hosted[i] = (ph_hosted_argument){value, own ? own->hosted : NULL};
        ph_put_bytes(&key, (const char *)head, sizeof head);
        ph_put_bytes(&key, text.chars, text.length);
    }
    const ph_known *known = ph_dictionary_get(&heap->calls, ph_text_string(&key));
    if (known) {
        ph_arena_rewind(heap->arena, mark);
        return *known;
    }
    ph_known result = ph_simulate_call(heap->simulator, caller, method, hosted, heap->arena);
    *ph_dictionary_slot(heap->arena, &heap->calls, ph_text_string(&key)) =
        ph_copy(heap->arena, &result, sizeof result);
    return result;
}

ph_answer ph_fold_identity(ph_heap *heap, ph_known a, ph_known b)
{
    LOCKED(heap);
    const shadow *first = ph_shadow_of(heap, a);
    const shadow *second = ph_shadow_of(heap, b);
    if (!first || !second || first == second)
        return first && second ? PH_YES : PH_UNKNOWN;
    bool is_in_doubt = first->shape.may_be_cached || second->shape.may_be_cached ||
                       ph_type_is(first->known.type, "java/lang/Integer");
    return is_in_doubt && first->known.type == second->known.type ? PH_UNKNOWN : PH_NO;
}

ph_known ph_fold_length(ph_heap *heap, ph_known array)
{
    LOCKED(heap);
    const shadow *own = ph_shadow_of(heap, array);
    return own && !own->shape.fields ? ph_known_int((int32_t)own->shape.count) : (ph_known){0};
}

ph_known ph_fold_unboxing(ph_heap *heap, ph_known box)
{
    LOCKED(heap);
    const shadow *own = ph_shadow_of(heap, box);
    if (!own || own->shape.count != 1 || !ph_unboxed_type(heap->universe, own->known.type))
        return (ph_known){0};
    return ph_fold_field(heap, box, ph_field_at(own, 0));
}

static const ph_known *shadows_of(ph_heap *heap, const ph_datum *hosted, uint32_t count)
{
    ph_known *values = ph_new(heap->arena, ph_known, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = ph_shadow_value(heap, PH_KIND_REFERENCE, hosted[i]);
    return values;
}

/* A transformer on a field of the JDK's collections could give them other contents than the hosted ones. */
static const ph_contents *read_collection(ph_heap *heap, const shadow *own)
{
    ph_hosted_contents hosted;
    if (heap->transforms_collections ||
        !ph_read_collection(heap->simulator, own->hosted, heap->arena, &hosted))
        return NULL;
    uint32_t count = hosted.items.count;
    ph_contents contents = {shadows_of(heap, hosted.items.items, count), NULL, count, hosted.is_ordered,
                            hosted.goes_by_equals};
    if (hosted.is_map)
        contents.values = shadows_of(heap, hosted.values.items, count);
    return ph_copy(heap->arena, &contents, sizeof contents);
}

bool ph_fold_contents(ph_heap *heap, ph_known object, ph_contents *contents)
{
    LOCKED(heap);
    shadow *own = ph_shadow_of(heap, object);
    if (!own || !ph_is_frozen(heap->simulator, own->hosted))
        return false;
    if (!own->shape.fields) {
        *contents = (ph_contents){ph_values_of(heap, own), NULL, own->shape.count, true};
        return true;
    }
    if (!own->contents)
        own->contents = read_collection(heap, own);
    if (own->contents)
        *contents = *own->contents;
    return own->contents;
}

const ph_field *ph_enum_constant_of(ph_heap *heap, ph_known object)
{
    LOCKED(heap);
    const shadow *own = ph_shadow_of(heap, object);
    return own ? ph_declaring_constant(heap->simulator, own->hosted) : NULL;
}

const ph_dynamic *ph_lambda_site_of(ph_heap *heap, ph_known object)
{
    LOCKED(heap);
    const shadow *own = ph_shadow_of(heap, object);
    return own ? own->shape.lambda : NULL;
}
