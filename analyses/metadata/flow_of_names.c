/* Names that are put together. `"plugins." + kind + "Plugin"` is a pattern with a prefix and a suffix. */
#include "flow_builder.h"

enum { MOST_PARTS = 64 };

/* Either a value, or else a text. */
typedef struct part {
    ph_value value;
    ph_string text;
} part;

typedef PH_VECTOR(part) parts;

static void add_value(flow_builder *b, parts *all, ph_value v)
{
    const ph_string *text = ph_as_string(b->ir, v);
    ph_push(&b->scratch, all, text ? (part){0, *text} : (part){v});
}

static bool parts_of_recipe(flow_builder *b, ph_value v, parts *all)
{
    ph_concat recipe;
    if (!ph_concat_recipe(ph_call_site(b->ir, v), &b->scratch, &recipe))
        return false;
    ph_each(piece, &recipe)
        if (piece->what == PH_CONCAT_TEXT)
            ph_push(&b->scratch, all, (part){0, piece->text});
        else
            add_value(b, all, piece->what == PH_CONCAT_OPERAND ? ph_arg(b->ir, v, piece->operand) : v);
    return true;
}

static bool calls_builder(const ph_ir *ir, ph_value v, const char *name)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    return callee && ph_dereferenced(ir, v) &&
           (ph_method_ref_is(callee, "java/lang/StringBuilder", name, NULL) ||
            ph_method_ref_is(callee, "java/lang/StringBuffer", name, NULL));
}

/* Only a chain of calls, as older compilers make for `+`. Any other builder is one unknown part. */
static void parts_of_builder(flow_builder *b, ph_value v, parts *all)
{
    ph_value appended[MOST_PARTS];
    uint32_t count = 0;
    for (v = ph_arg(b->ir, v, 0); count < MOST_PARTS && calls_builder(b->ir, v, "append");
         v = ph_arg(b->ir, v, 0))
        appended[count++] = ph_arg(b->ir, v, 1);
    bool begins_empty = count && ph_op(b->ir, v) == PH_NEW && calls_builder(b->ir, v + 1, "<init>") &&
                        ph_arg_count(b->ir, v + 1) == 1;
    if (!begins_empty)
        add_value(b, all, v);
    while (count)
        add_value(b, all, appended[--count]);
}

static bool parts_of_format(flow_builder *b, ph_value v, parts *all)
{
    const ph_string *format = ph_arg(b->ir, v, 0) ? ph_as_string(b->ir, ph_arg(b->ir, v, 0)) : NULL;
    const char *first = format ? memchr(format->chars, '%', format->length) : NULL;
    if (!first)
        return false;
    const char *end = format->chars + format->length;
    const char *last = (const char *)memrchr(first, '%', (size_t)(end - first));
    size_t rest = end - last > 1 && strchr("sd", last[1]) ? (size_t)(end - last) - 2 : 0;
    ph_push(&b->scratch, all, (part){0, {format->chars, (size_t)(first - format->chars)}});
    add_value(b, all, ph_arg(b->ir, v, 1) ? ph_arg(b->ir, v, 1) : v);
    ph_push(&b->scratch, all, (part){0, {end - rest, rest}});
    return true;
}

static bool find_parts(flow_builder *b, ph_value v, parts *all)
{
    const ph_method_ref *callee = ph_callee(b->ir, v);
    if (!callee)
        return parts_of_recipe(b, v, all);
    if (calls_builder(b->ir, v, "toString")) {
        parts_of_builder(b, v, all);
    } else if (ph_method_ref_is(callee, "java/lang/String", "concat",
                                "(Ljava/lang/String;)Ljava/lang/String;")) {
        add_value(b, all, ph_arg(b->ir, v, 0));
        add_value(b, all, ph_arg(b->ir, v, 1));
    } else if (ph_type_is(callee->owner, "java/lang/String") &&
               ph_is_listed(callee->name, PH_ONE_OF("format*"))) {
        return parts_of_format(b, v, all);
    }
    return all->count;
}

static void add_pattern(flow_builder *b, ph_value v, ph_string start, const part *first, const part *end)
{
    ph_text prefix = {&b->scratch};
    ph_text suffix = {&b->scratch};
    ph_put_bytes(&prefix, start.chars, start.length);
    for (; first < end && !first->value; first++)
        ph_put_bytes(&prefix, first->text.chars, first->text.length);
    for (const part *at = first; at < end; at++)
        at->value ? (void)(suffix.length = 0) : ph_put_bytes(&suffix, at->text.chars, at->text.length);
    ph_flow_add_source(b, v,
                       (flow_source){first < end ? SOURCE_PATTERN : SOURCE_STRING,
                                     .text = ph_text_string(&prefix), ph_text_string(&suffix)});
}

static bool is_choice_of_strings(const ph_ir *ir, ph_value v)
{
    bool all_are_strings = v && ph_op(ir, v) == PH_PHI;
    for (uint32_t i = 0; all_are_strings && i < ph_arg_count(ir, v); i++)
        all_are_strings = ph_as_string(ir, ph_arg(ir, v, i));
    return all_are_strings;
}

bool ph_flow_add_concatenation(flow_builder *b, ph_value v)
{
    parts all = {0};
    if (!find_parts(b, v, &all) || !all.count)
        return false;
    ph_each(one, &all) {
        ph_flow_convert(
            b, one->value, v,
            (flow_edge){.from_view = AS_NAME, AS_NAME, .tests = QUERIED | IN_CLASS_NAME, IN_CLASS_NAME});
        ph_flow_convert(
            b, one->value, v,
            (flow_edge){
                .from_view = AS_NAME, AS_NAME, .tests = RESOURCE | IN_RESOURCE_NAME, IN_RESOURCE_NAME});
    }
    ph_value head = all.items->value;
    ph_flow_convert(
        b, all.count > 1 ? head : 0, v,
        (flow_edge){.from_view = AS_NAME, AS_NAME, true, .tests = RESOURCE, BEGINS_RESOURCE_NAME});
    if (!is_choice_of_strings(b->ir, head))
        add_pattern(b, v, ph_string_of(""), all.items, all.items + all.count);
    else
        for (uint32_t i = 0; i < ph_arg_count(b->ir, head); i++)
            add_pattern(b, v, *ph_as_string(b->ir, ph_arg(b->ir, head, i)), all.items + 1,
                        all.items + all.count);
    return true;
}
