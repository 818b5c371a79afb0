/* The reflection records of all levels, from one run, since each level builds on the one below. To the keys
 * of `phial reflect`, a record adds the places that the page links to. */
#include "../output.h"
#include "page.h"

#include <ctype.h>
#include <phial/drawing.h>
#include <phial/reflection.h>

enum { MOST_WAYS = 8, MOST_STEPS = 40, MOST_CONDITIONS = 12 };

static const ph_pass *highest_level(void)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    return ph_last(&levels).pass;
}

static bool wants_class(ph_context *cx, ph_class_file *file)
{
    return highest_level()->wants_class(cx, file);
}

static bool wants_method(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return highest_level()->wants_method(cx, file, method);
}

/* Opens a step, which the caller closes. */
static void open_step(ph_json *json, ph_context *cx, const ph_method *method, uint32_t line)
{
    want_method(ph_user(cx), method);
    ph_json_open(json, '{');
    ph_json_chars(ph_json_key(json, "method"), key_of_method(ph_arena_of(cx), method));
    if (line)
        ph_json_int(ph_json_key(json, "line"), line);
}

/* ---- The lines that the operands came through ---- */

typedef struct pending_lineage {
    const ph_lineage *at;
    bool is_expanded;
} pending_lineage;

/* In postorder, so that each line follows those from which it has its values. Each stands once. */
static void put_lineage(ph_json *json, ph_context *cx, const ph_scenario *scenario)
{
    ph_arena *arena = ph_arena_of(cx);
    PH_VECTOR(pending_lineage) pending = {0};
    ph_map seen = {0};
    ph_map shown = {0};
    for (uint32_t i = scenario->count; i-- > 0;)
        ph_push(arena, &pending, (pending_lineage){scenario->items[i]->lineage});
    ph_json_open(ph_json_key(json, "through"), '[');
    while (pending.count) {
        pending_lineage next = ph_pop(&pending);
        const ph_lineage *at = next.at;
        if (at && !next.is_expanded && ph_map_add(arena, &seen, (uintptr_t)at, 0)) {
            ph_push(arena, &pending, (pending_lineage){at, true});
            ph_push(arena, &pending, (pending_lineage){at->earlier[1]});
            ph_push(arena, &pending, (pending_lineage){at->earlier[0]});
        } else if (next.is_expanded && at->line &&
                   ph_map_add(arena, &shown, (uintptr_t)at->method, at->line) && shown.count <= MOST_STEPS) {
            open_step(json, cx, at->method, at->line);
            ph_json_close(json, '}');
        }
    }
    ph_json_close(json, ']');
    if (shown.count > MOST_STEPS)
        ph_json_int(ph_json_key(json, "moreSteps"), shown.count - MOST_STEPS);
}

/* ---- The conditions ---- */

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '.';
}

/* The value that a word such as v5 names, if one begins here and is no variable's name; or 0. */
static ph_value value_named(const ph_ir *ir, const char *word, char **end, ph_arena *arena)
{
    unsigned long v = word[0] == 'v' && isdigit((unsigned char)word[1]) ? strtoul(word + 1, end, 10) : 0;
    if (!v || v >= ir->value_count || (is_in_word(**end) && **end != '.'))
        return 0;
    return ph_next_named(ph_compute_names(ir, arena), (ph_string){word, (size_t)(*end - word)}, 0)
               ? 0
               : (ph_value)v;
}

static void put_description(ph_text *text, const ph_ir *ir, ph_value v)
{
    if (ph_op(ir, v) == PH_THIS)
        ph_put(text, "this");
    else if (!ph_definition(ir, v))
        ph_put_format(text, "(parameter %u)", v - !(ir->method->flags & PH_ACC_STATIC));
    else if (ph_line_of(ir, v))
        ph_put_format(text, "(the %s of line %u)", ph_opcodes[ph_op(ir, v)].name, ph_line_of(ir, v));
    else
        ph_put_format(text, "(the %s at bytecode %u)", ph_opcodes[ph_op(ir, v)].name, ph_bci(ir, v));
}

/* Each form of a method numbers its values anew, so a condition describes a value in place of its number. */
static void put_condition(ph_text *text, const ph_decision *decision)
{
    ph_text numbered = {text->arena};
    ph_put_decision(&numbered, decision);
    ph_text_chars(&numbered);
    bool is_quoted = false;
    for (char *at = numbered.chars, *end; *at; at = end) {
        ph_value v = is_quoted || (at > numbered.chars && is_in_word(at[-1]))
                         ? 0
                         : value_named(decision->at.ir, at, &end, text->arena);
        if (v) {
            put_description(text, decision->at.ir, v);
            continue;
        }
        end = at + (at[0] == '\\' && at[1] ? 2 : 1);
        is_quoted ^= *at == '"';
        ph_put_bytes(text, at, (size_t)(end - at));
    }
}

/* The latest ones, from the earliest of those on. The calls that entered a method show as steps already. */
static void put_conditions(ph_json *json, ph_context *cx, const ph_decision *latest)
{
    const ph_decision *all[MOST_CONDITIONS];
    uint32_t count = 0;
    ph_map seen = {0};
    ph_text text = {ph_arena_of(cx)};
    for (; latest && count < MOST_CONDITIONS; latest = latest->earlier)
        if ((latest->edge != PH_NO_EDGE || latest->chosen.kind) &&
            ph_map_add(text.arena, &seen, (uintptr_t)latest->at.ir->method, latest->at.value))
            all[count++] = latest;
    ph_json_open(ph_json_key(json, "when"), '[');
    while (count-- > 0) {
        ph_point at = all[count]->at;
        open_step(json, cx, at.ir->method, ph_line_of(at.ir, at.value));
        ph_json_int(ph_json_key(json, "bci"), ph_bci(at.ir, at.value));
        put_condition(&text, all[count]);
        flush_short(ph_json_key(json, "message"), &text);
        ph_json_close(json, '}');
    }
    ph_json_close(json, ']');
}

/* ---- Records ---- */

static void put_way(ph_json *json, ph_context *cx, const ph_derivation *derivation)
{
    ph_text text = {ph_arena_of(cx)};
    ph_each(item, &derivation->operands) {
        ph_put(&text, text.length ? ", " : "");
        ph_put_known(&text, *item);
    }
    ph_json_open(json, '{');
    flush_short(ph_json_key(json, "operands"), &text);
    put_lineage(json, cx, &derivation->scenario);
    put_conditions(json, cx, derivation->scenario.decisions);
    ph_json_close(json, '}');
}

static void put_loss(ph_json *json, ph_context *cx, ph_reason reason)
{
    ph_text text = {ph_arena_of(cx)};
    open_step(ph_json_key(json, "loss"), cx, reason.method ? reason.method : ph_ir_of(cx)->method,
              reason.line);
    ph_json_chars(ph_json_key(json, "cause"), reason.cause);
    const char *const parts[][2] = {
        {"operand", reason.operand}, {"detail", reason.detail}, {"pattern", reason.pattern}};
    for (size_t i = 0; i < PH_COUNT(parts); i++)
        if (parts[i][1]) {
            /* The cause tells ph_put_short_names whether the detail names a field. */
            const char *lead = strstr(reason.cause, "field") && parts[i][1] == reason.detail ? "field " : "";
            ph_put_short_names(&text, ph_string_of(ph_format(text.arena, "%s%s", lead, parts[i][1])));
            ph_json_chars(ph_json_key(json, parts[i][0]), ph_text_chars(&text) + strlen(lead));
            text.length = 0;
        }
    ph_json_close(json, '}');
}

static void put_wrappers(ph_json *json, ph_context *cx, const ph_reflective_call *call)
{
    ph_json_open(ph_json_key(json, "via"), '[');
    ph_each(wrapper, &call->via) {
        want_method(ph_user(cx), *wrapper);
        ph_json_chars(json, key_of_method(ph_arena_of(cx), *wrapper));
    }
    ph_json_close(json, ']');
}

static void put_record(ph_context *cx, const ph_reflective_call *call)
{
    ph_reflective_call brief = *call;
    brief.derivations.count = brief.via.count = 0;
    brief.is_beyond_strict = false;
    brief.reason.cause = NULL;
    ph_json json = ph_begin_record(cx);
    ph_json_call(&json, cx, &brief);
    want_method(ph_user(cx), ph_ir_of(cx)->method);
    if (call->via.count)
        put_wrappers(&json, cx, call);
    if (call->reason.cause)
        put_loss(&json, cx, call->reason);
    if (call->derivations.count) {
        ph_json_int(ph_json_key(&json, "wayCount"), call->derivations.count);
        ph_json_open(ph_json_key(&json, "ways"), '[');
        for (uint32_t i = 0; i < call->derivations.count && i < MOST_WAYS; i++)
            put_way(&json, cx, &call->derivations.items[i]);
        ph_json_close(&json, ']');
    }
    ph_json_end_record(&json);
}

/* An empty line ends the records of each level. */
static void run(ph_context *cx, const ph_ir *ir)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    ph_each(level, &levels) {
        const ph_reflective_calls *calls = ph_need(cx, level->pass);
        ph_each(call, calls)
            put_record(cx, call);
        ph_put_char(ph_output(cx), '\n');
    }
}

const char *find_reflection(page *p, ph_program *program, ph_run_options options, ph_arena *arena)
{
    static const ph_pass pass = {"reflection_report", .wants_class = wants_class,
                                 .wants_method = wants_method, .run = run};
    ph_text records = {arena};
    options.passes = &(const ph_pass *){&pass};
    options.pass_count = 1;
    options.derivation_count = 0;
    options.format = PH_FORMAT_JSONL;
    options.sink = text_sink(&records);
    options.user = p;
    return ph_run(program, &options).unmatched ? NULL : ph_text_chars(&records);
}

static void put_level(ph_text *list, const char *records, uint32_t wanted)
{
    uint32_t level = 0;
    ph_put_char(list, '[');
    for (const char *line = records, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (line == end) {
            level = (level + 1) % ph_all_reflection_levels().count;
        } else if (level == wanted) {
            ph_put(list, list->length > 1 ? "," : "");
            ph_put_bytes(list, line, (size_t)(end - line));
        }
    }
    ph_put_char(list, ']');
}

void put_levels(ph_json *names, store *s, const char *records, ph_arena *arena)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    ph_text list = {arena};
    ph_json_open(names, '[');
    for (uint32_t i = 0; i < levels.count; i++, list.length = 0) {
        ph_json_chars(names, levels.items[i].name);
        put_level(&list, records, i);
        add_entry(s, ph_format(arena, "level %s", levels.items[i].name), ph_text_string(&list));
    }
    ph_json_close(names, ']');
}
