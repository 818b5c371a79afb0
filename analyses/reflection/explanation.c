/* Why a call has the operands that it has: the conditions, and the lines that they came through. */
#include "records.h"

static const char warning[] = "Native Image does not fold this call, and may need metadata for it";

typedef PH_VECTOR(const char *) phrases;

/* The earliest first, and each once. */
static phrases conditions_of(const ph_derivation *derivation, ph_arena *arena)
{
    enum { MOST_CONDITIONS = 16 };
    const ph_decision *latest[MOST_CONDITIONS];
    uint32_t count = 0;
    for (const ph_decision *at = derivation->scenario.decisions; at && count < MOST_CONDITIONS;
         at = at->earlier)
        latest[count++] = at;
    phrases conditions = {0};
    ph_dictionary seen = {0};
    while (count-- > 0) {
        ph_text text = {arena};
        ph_put_decision(&text, latest[count]);
        if (ph_dictionary_add(arena, &seen, ph_text_string(&text)))
            ph_push(arena, &conditions, text.chars);
    }
    return conditions;
}

typedef struct place {
    const char *file;
    uint32_t line;
} place;

static int by_place(const void *left, const void *right)
{
    const place *a = left;
    const place *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static phrases lines_of(const ph_derivation *derivation, ph_arena *arena)
{
    PH_VECTOR(const ph_lineage *) pending = {0};
    PH_VECTOR(place) places = {0};
    ph_map seen = {0};
    ph_each(set, &derivation->scenario)
        ph_push(arena, &pending, (*set)->lineage);
    while (pending.count) {
        const ph_lineage *at = ph_pop(&pending);
        if (!at || !ph_map_add(arena, &seen, (uintptr_t)at, 0))
            continue;
        ph_push(arena, &pending, at->earlier[0]);
        ph_push(arena, &pending, at->earlier[1]);
        if (!at->line)
            continue;
        ph_text file = {arena};
        ph_put_place(&file, at->method->owner, 0);
        ph_push(arena, &places, (place){ph_text_chars(&file), at->line});
    }
    ph_sort_items(&places, by_place);
    phrases lines = {0};
    ph_each(at, &places) {
        if (at == places.items || by_place(at - 1, at) != 0)
            ph_push(arena, &lines, ph_format(arena, "%s:%u", at->file, at->line));
    }
    return lines;
}

static void put_phrases(ph_text *text, const char *lead, const char *separator, phrases list)
{
    ph_each(phrase, &list)
        ph_put_format(text, "%s%s", phrase == list.items ? lead : separator, *phrase);
}

void ph_put_explanation(ph_text *text, const ph_reflective_call *call, ph_arena *arena)
{
    ph_each(derivation, &call->derivations) {
        ph_put(text, "    ");
        ph_put_operands(text, call->api, &derivation->operands);
        put_phrases(text, "\n      when ", " and ", conditions_of(derivation, arena));
        put_phrases(text, "\n      through ", ", ", lines_of(derivation, arena));
        ph_put_char(text, '\n');
    }
    if (call->is_beyond_strict)
        ph_put_format(text, "    warning: %s\n", warning);
}

static void json_phrases(ph_json *json, const char *key, phrases list)
{
    if (!list.count)
        return;
    ph_json_open(ph_json_key(json, key), '[');
    ph_each(phrase, &list)
        ph_json_chars(json, *phrase);
    ph_json_close(json, ']');
}

void ph_json_explanation(ph_json *json, const ph_reflective_call *call, ph_arena *arena)
{
    if (call->derivations.count) {
        ph_json_open(ph_json_key(json, "explanation"), '[');
        ph_each(derivation, &call->derivations) {
            ph_json_open(json, '{');
            ph_json_operands(ph_json_key(json, "operands"), call->api, &derivation->operands, arena);
            json_phrases(json, "when", conditions_of(derivation, arena));
            json_phrases(json, "through", lines_of(derivation, arena));
            ph_json_close(json, '}');
        }
        ph_json_close(json, ']');
    }
    if (call->is_beyond_strict)
        ph_json_chars(ph_json_key(json, "warning"), warning);
}
