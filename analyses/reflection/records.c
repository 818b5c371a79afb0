/* A reflective call as text and as JSON Lines. */
#include "records.h"

const char *ph_call_status_name(ph_call_status status)
{
    static const char *const names[PH_CALL_STATUS_COUNT] = {"resolved", "partial", "unresolved",
                                                            "unreachable"};
    return names[status];
}

void ph_put_reason(ph_text *text, ph_reason reason)
{
    if (reason.operand)
        ph_put_format(text, "%s: ", reason.operand);
    ph_put(text, reason.cause);
    if (reason.detail)
        ph_put_format(text, " %s", reason.detail);
    if (reason.method) {
        ph_put(text, " in ");
        ph_put_method(text, reason.method);
    }
    if (reason.line)
        ph_put_format(text, " at line %u", reason.line);
    if (reason.pattern)
        ph_put_format(text, "; it is %s", reason.pattern);
}

/* The JVM has no booleans, so only its role tells that an item is one. Gives NULL for any other item. */
static const char *as_boolean(const ph_reflective_api *api, const ph_tuple *tuple, const ph_known *item)
{
    const ph_known *at = tuple->items;
    for (const char *role = api->operands; *role; role++)
        if (ph_operand_matters(*role) && at++ == item && *role == PH_OPERAND_FLAG)
            return item->as.integer ? "true" : "false";
    return NULL;
}

/* ---- JSON Lines ---- */

void ph_json_operands(ph_json *json, const ph_reflective_api *api, const ph_tuple *tuple, ph_arena *arena)
{
    ph_json_open(json, '[');
    ph_each(item, tuple) {
        const char *boolean = as_boolean(api, tuple, item);
        if (boolean)
            ph_json_raw(json, boolean);
        else
            ph_json_known(json, *item, arena);
    }
    ph_json_close(json, ']');
}

/* Writes the text as a string, and empties it. */
static void flush_string(ph_json *json, ph_text *text)
{
    ph_json_string(json, ph_text_string(text));
    text->length = 0;
}

void ph_json_call(ph_json *json, ph_context *cx, const ph_reflective_call *call)
{
    ph_text text = {ph_arena_of(cx)};
    ph_put_method(&text, ph_ir_of(cx)->method);
    flush_string(ph_json_key(json, "method"), &text);
    ph_json_int(ph_json_key(json, "bci"), call->bci);
    if (call->line)
        ph_json_int(ph_json_key(json, "line"), call->line);
    ph_put_api(&text, call->api);
    flush_string(ph_json_key(json, "api"), &text);
    if (call->via.count) {
        ph_json_open(ph_json_key(json, "via"), '[');
        ph_each(method, &call->via)
            ph_json_chars(json, ph_method_name(text.arena, *method));
        ph_json_close(json, ']');
    }
    ph_json_chars(ph_json_key(json, "status"), ph_call_status_name(call->status));
    if (call->values.count) {
        ph_json_open(ph_json_key(json, "values"), '[');
        ph_each(tuple, &call->values)
            ph_json_operands(json, call->api, tuple, ph_arena_of(cx));
        ph_json_close(json, ']');
        ph_json_open(ph_json_key(json, "targets"), '[');
        ph_each(target, &call->targets) {
            ph_put_target(&text, *target);
            flush_string(json, &text);
        }
        ph_json_close(json, ']');
    }
    if (call->reason.cause) {
        ph_put_reason(&text, call->reason);
        flush_string(ph_json_key(json, "reason"), &text);
    }
    if (call->may_be_half_made)
        ph_json_bool(ph_json_key(json, "null_if_half_made"), true);
    if (call->spent_budget)
        ph_json_chars(ph_json_key(json, "budget"), call->spent_budget);
    ph_json_explanation(json, call, text.arena);
}

static void write_json(ph_context *cx, const ph_reflective_call *call)
{
    ph_json record = ph_begin_record(cx);
    ph_json_call(&record, cx, call);
    ph_json_end_record(&record);
}

/* ---- Text ---- */

void ph_put_operands(ph_text *text, const ph_reflective_api *api, const ph_tuple *tuple)
{
    ph_each(item, tuple) {
        const char *boolean = as_boolean(api, tuple, item);
        ph_put(text, item == tuple->items ? "" : ", ");
        if (boolean)
            ph_put(text, boolean);
        else
            ph_put_known(text, *item);
    }
}

static void put_verdict(ph_text *text, const ph_reflective_call *call)
{
    ph_put_short_api(text, call->api);
    ph_each(method, &call->via) {
        ph_put(text, method == call->via.items ? " via " : " > ");
        ph_put_type(text, (*method)->owner->type);
        ph_put_char(text, '.');
        ph_put_visible(text, ph_atom_string((*method)->name));
    }
    ph_put_format(text, " %s", ph_call_status_name(call->status));
    ph_each(tuple, &call->values) {
        ph_put(text, tuple == call->values.items ? ": " : " | ");
        ph_put_operands(text, call->api, tuple);
    }
    if (call->may_be_half_made)
        ph_put(text, ", or null in a half-made object");
    if (call->reason.cause) {
        ph_put(text, " (");
        ph_put_reason(text, call->reason);
        ph_put_char(text, ')');
    }
    if (call->spent_budget)
        ph_put_format(text, " [values.%s ran out, so this may be less precise]", call->spent_budget);
}

void ph_put_call(ph_text *text, ph_context *cx, const ph_reflective_call *call)
{
    ph_put_place(text, ph_ir_of(cx)->method->owner, call->line);
    if (!call->line)
        ph_put_format(text, " (bci %u)", call->bci);
    ph_put(text, ": ");
    put_verdict(text, call);
}

static void write_text(ph_context *cx, const ph_reflective_call *call)
{
    ph_text *text = ph_output(cx);
    ph_put(text, "  ");
    ph_put_call(text, cx, call);
    ph_put_char(text, '\n');
    ph_each(target, &call->targets) {
        ph_put(text, "    -> ");
        ph_put_target(text, *target);
        ph_put_target_loader(text, *target);
        ph_put_char(text, '\n');
    }
    ph_put_explanation(text, call, ph_arena_of(cx));
}

static void note_open_calls(ph_context *cx, const ph_reflective_calls *calls)
{
    ph_each(call, calls) {
        if (call->status != PH_CALL_UNRESOLVED && call->status != PH_CALL_PARTIAL)
            continue;
        ph_text message = {ph_arena_of(cx)};
        put_verdict(&message, call);
        ph_note_finding(cx, ph_next_at_bci(ph_ir_of(cx), call->bci, 0), ph_text_string(&message));
    }
}

void ph_write_reflective_calls(ph_context *cx, const ph_reflective_calls *calls)
{
    note_open_calls(cx, calls);
    bool is_text = ph_format_of(cx) == PH_FORMAT_TEXT;
    if (is_text && calls->count) {
        ph_put_method(ph_output(cx), ph_ir_of(cx)->method);
        ph_put_loader(ph_output(cx), ph_ir_of(cx)->method->owner->type);
        ph_put_char(ph_output(cx), '\n');
    }
    ph_each(call, calls)
        (is_text ? write_text : write_json)(cx, call);
}
