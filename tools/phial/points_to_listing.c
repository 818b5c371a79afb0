#include "points_to_listing.h"

#include <phial/models.h>
#include <phial/source.h>

enum { MOST_SHOWN = 20 }; /* objects of a set, in text */

static bool is_text(ph_context *cx)
{
    return ph_format_of(cx) == PH_FORMAT_TEXT;
}

static const char *place_of(ph_context *cx, const ph_method *method, uint32_t line)
{
    ph_text text = {ph_arena_of(cx)};
    ph_put_place(&text, method->owner, line);
    return ph_text_chars(&text);
}

answer begin_answer(ph_context *cx, uint32_t line)
{
    answer a = {cx};
    if (is_text(cx)) {
        ph_put_format(ph_output(cx), "%s: ", place_of(cx, ph_ir_of(cx)->method, line));
        return a;
    }
    a.json = ph_begin_record(cx);
    ph_json_place(&a.json, ph_ir_of(cx)->method, line, ph_arena_of(cx));
    return a;
}

void put_fact(answer *a, const char *words, const char *key, const char *value)
{
    if (is_text(a->cx))
        ph_put_visible(ph_output(a->cx), ph_string_of(words));
    else
        ph_json_chars(ph_json_key(&a->json, key), value);
}

void end_with_verdict(answer *a, const char *words, const char *key, bool verdict)
{
    if (is_text(a->cx)) {
        ph_put_format(ph_output(a->cx), "%s\n", words);
        return;
    }
    ph_json_bool(ph_json_key(&a->json, key), verdict);
    ph_json_end_record(&a->json);
}

/* ---- Objects, and their paths ---- */

static uint32_t line_of_allocation(ph_context *cx, const ph_allocation *object)
{
    const ph_ir *ir = ph_cached_ir(ph_reader_of(cx), object->method);
    return ir ? ph_line_at(&ir->source, object->bci) : 0;
}

static const char *describe_object(ph_context *cx, const ph_allocation *object)
{
    ph_arena *arena = ph_arena_of(cx);
    const char *type = ph_type_name(arena, object->type);
    if (object->denotes)
        return ph_format(arena, "the %s for %s", type, ph_type_name(arena, object->denotes));
    if (!object->method)
        return ph_format(arena, object->shadow ? "%s that a class initializer made" : "any other %s", type);
    return ph_format(arena, "new %s at %s", type,
                     place_of(cx, object->method, line_of_allocation(cx, object)));
}

static const char *describe_context(ph_context *cx, const ph_calling_context *context)
{
    ph_text text = {ph_arena_of(cx)};
    ph_put_calling_context(&text, context);
    return ph_text_chars(&text);
}

static const char *describe_value(ph_arena *arena, const ph_ir *ir, ph_value v)
{
    ph_text text = {arena};
    if (!ph_definition(ir, v)) {
        bool is_this = v == 1 && !(ir->method->flags & PH_ACC_STATIC);
        return is_this ? ph_format(arena, "is `this` of %s", ph_method_name(arena, ir->method))
                       : ph_format(arena, "is passed to %s", ph_method_name(arena, ir->method));
    }
    if (ph_callee(ir, v)) {
        ph_put(&text, "is the result of ");
        ph_put_method_ref(&text, ph_callee(ir, v));
    } else if (ph_accessed_field(ir, v)) {
        ph_put(&text, "is read from ");
        ph_put_field_ref(&text, ph_accessed_field(ir, v));
    } else {
        ph_put(&text, ph_op(ir, v) == PH_AALOAD  ? "is read from an array"
                      : ph_op(ir, v) == PH_CATCH ? "is caught"
                                                 : "is made");
    }
    return ph_text_chars(&text);
}

/* NULL for a step that tells a reader nothing. */
static const char *describe_step(ph_context *cx, const ph_flow_step *step, uint32_t *line)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_text text = {arena};
    const ph_ir *ir = step->method ? ph_cached_ir(ph_reader_of(cx), step->method) : NULL;
    *line = !ir || !step->value              ? 0
            : ph_definition(ir, step->value) ? ph_line_of(ir, step->value)
                                             : ph_line_at(&ir->source, 0);
    switch (step->kind) {
    case PH_STEP_VALUE:
        return !ir || ph_op(ir, step->value) == PH_PHI || ph_op(ir, step->value) == PH_CHECKCAST
                   ? NULL
                   : describe_value(arena, ir, step->value);
    case PH_STEP_RESULT: return NULL;
    case PH_STEP_ELEMENT: return ph_format(arena, "is stored in %s", describe_object(cx, step->holder));
    case PH_STEP_ESCAPE: return "escapes, and so may be wherever a set of its type is saturated or open";
    case PH_STEP_FIELD: break;
    }
    ph_put(&text, "is stored in ");
    ph_put_field(&text, step->field);
    if (step->holder)
        ph_put_format(&text, " of %s", describe_object(cx, step->holder));
    return ph_text_chars(&text);
}

static void put_path(answer *a, const ph_allocation *object, const value_list *values)
{
    ph_context *cx = a->cx;
    ph_flow flow = {0};
    for (uint32_t i = 0; i < values->count && !flow.count; i++)
        flow = ph_why_points_to(ph_need_call_graph(cx), cx, values->items[i], object);
    if (!is_text(cx))
        ph_json_open(ph_json_key(&a->json, "path"), '[');
    ph_each(step, &flow) {
        uint32_t line;
        const char *words = describe_step(cx, step, &line);
        if (words && is_text(cx)) {
            ph_put_format(ph_output(cx), "    %s%s%s\n", step->method ? place_of(cx, step->method, line) : "",
                          step->method ? ": " : "", words);
        } else if (words) {
            ph_json_open(&a->json, '{');
            if (step->method)
                ph_json_place(&a->json, step->method, line, ph_arena_of(cx));
            ph_json_chars(ph_json_key(&a->json, "step"), words);
            ph_json_close(&a->json, '}');
        }
    }
    if (!is_text(cx))
        ph_json_close(&a->json, ']');
}

static void begin_object(answer *a, const ph_allocation *object, bool shows_context)
{
    ph_context *cx = a->cx;
    const char *context = shows_context && object->context ? describe_context(cx, object->context) : NULL;
    if (is_text(cx)) {
        ph_put_format(ph_output(cx), "  %s%s%s\n", describe_object(cx, object), context ? " in " : "",
                      context ? context : "");
        return;
    }
    ph_json_open(&a->json, '{');
    ph_json_chars(ph_json_key(&a->json, "type"), ph_type_name(ph_arena_of(cx), object->type));
    if (object->method) {
        ph_json_place(&a->json, object->method, line_of_allocation(cx, object), ph_arena_of(cx));
        ph_json_int(ph_json_key(&a->json, "bci"), object->bci);
    }
    if (object->denotes)
        ph_json_chars(ph_json_key(&a->json, "denotes"), ph_type_name(ph_arena_of(cx), object->denotes));
    if (context)
        ph_json_chars(ph_json_key(&a->json, "context"), context);
}

/* Without contexts, the objects of one allocation look alike, and are shown once. */
static ph_points_to_set without_repeats(ph_arena *arena, const ph_points_to_set *set)
{
    ph_points_to_set shown = {0};
    ph_map places = {0};
    ph_each(one, &set->objects) {
        const void *place = ph_map_ensure(arena, &places, (uintptr_t)(*one)->method,
                                          (*one)->method ? (*one)->bci + 2ULL : 1ULL + !(*one)->shadow, 1);
        if ((*one)->denotes || ph_map_add(arena, &places, (uintptr_t)place, (uintptr_t)(*one)->type))
            ph_push(arena, &shown.objects, *one);
    }
    return shown;
}

static ph_points_to_set own_objects_first(ph_arena *arena, ph_points_to_set set)
{
    ph_points_to_set sorted = {0};
    for (int wants_own = 1; wants_own >= 0; wants_own--)
        ph_each(one, &set.objects)
            if (((*one)->method && ph_is_input((*one)->method->owner)) == wants_own)
                ph_push(arena, &sorted.objects, *one);
    return sorted;
}

static void end_text(ph_text *out, const ph_points_to_set *set, uint32_t hidden_count)
{
    if (hidden_count)
        ph_put_format(out, "  and %u more, which --format jsonl lists\n", hidden_count);
    if (set->is_open)
        ph_put(out, "  ? an object that the analysis never saw\n");
    if (set->may_be_null)
        ph_put(out, "  null\n");
    if (!set->objects.count && !set->is_open && !set->may_be_null)
        ph_put(out, "  nothing, since no run gets here with a value\n");
}

void end_with_objects(answer *a, const ph_points_to_set *set, const value_list *explained,
                      bool shows_contexts)
{
    ph_context *cx = a->cx;
    ph_points_to_set shown =
        own_objects_first(ph_arena_of(cx), shows_contexts ? *set : without_repeats(ph_arena_of(cx), set));
    uint32_t count = is_text(cx) ? PH_MIN(shown.objects.count, MOST_SHOWN) : shown.objects.count;
    if (is_text(cx))
        ph_put_char(ph_output(cx), '\n');
    else
        ph_json_open(ph_json_key(&a->json, "objects"), '[');
    for (uint32_t i = 0; i < count; i++) {
        begin_object(a, shown.objects.items[i], shows_contexts);
        if (explained && i < MOST_SHOWN)
            put_path(a, shown.objects.items[i], explained);
        if (!is_text(cx))
            ph_json_close(&a->json, '}');
    }
    if (is_text(cx)) {
        end_text(ph_output(cx), set, shown.objects.count - count);
        return;
    }
    ph_json_close(&a->json, ']');
    ph_json_bool(ph_json_key(&a->json, "saturated"), set->is_saturated);
    ph_json_bool(ph_json_key(&a->json, "open"), set->is_open);
    end_with_verdict(a, "", "null", set->may_be_null);
}

/* ---- Effects ---- */

static void put_effect(ph_context *cx, const ph_effect *effect)
{
    ph_text name = {ph_arena_of(cx)};
    effect->field ? ph_put_field(&name, effect->field) : ph_put_type(&name, effect->array);
    if (is_text(cx)) {
        ph_put_format(ph_output(cx), "  %s %s%s\n",
                      !effect->is_written ? "reads"
                      : effect->is_read   ? "reads and writes"
                                          : "writes",
                      effect->field ? "" : "the elements of ", ph_text_chars(&name));
        return;
    }
    answer a = begin_answer(cx, 0);
    put_fact(&a, "", effect->field ? "field" : "array", ph_text_chars(&name));
    ph_json_bool(ph_json_key(&a.json, "read"), effect->is_read);
    end_with_verdict(&a, "", "written", effect->is_written);
}

/* Almost any call into the JDK leads to thousands of its fields, so text only counts those. */
void put_effects(ph_context *cx, const ph_effects *effects)
{
    ph_arena *arena = ph_arena_of(cx);
    uint32_t hidden_count = 0;
    if (is_text(cx))
        ph_put_format(ph_output(cx), "%s\n", ph_method_name(arena, ph_ir_of(cx)->method));
    ph_each(effect, &effects->accesses) {
        const ph_type *type = effect->field ? effect->field->owner->type : ph_element_type(effect->array);
        const ph_class *class_ = ph_present_class(ph_program_of(cx), type);
        if (is_text(cx) && effects->accesses.count > MOST_SHOWN && (!class_ || ph_is_in_jdk(class_)))
            hidden_count++;
        else
            put_effect(cx, effect);
    }
    if (hidden_count)
        ph_put_format(ph_output(cx),
                      "  and %u fields and array types of the JDK, which --format jsonl lists\n",
                      hidden_count);
    if (effects->unseen && is_text(cx)) {
        ph_put_format(ph_output(cx), "  ? what %s does is not all seen\n",
                      ph_method_name(arena, effects->unseen));
    } else if (effects->unseen) {
        answer a = begin_answer(cx, 0);
        put_fact(&a, "", "unseen", ph_method_name(arena, effects->unseen));
        ph_json_end_record(&a.json);
    }
}
