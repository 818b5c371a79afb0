/* A reflective call as text and as JSON Lines. */
#include <phial/reflection.h>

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
    if (reason.line)
        ph_put_format(text, " at line %u", reason.line);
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

static void write_values(ph_json *json, const ph_reflective_call *call, ph_arena *arena)
{
    ph_json_open(json, '[');
    ph_each(tuple, &call->values) {
        ph_json_open(json, '[');
        ph_each(item, tuple) {
            const char *boolean = as_boolean(call->api, tuple, item);
            if (boolean)
                ph_json_raw(json, boolean);
            else
                ph_json_known(json, *item, arena);
        }
        ph_json_close(json, ']');
    }
    ph_json_close(json, ']');
}

/* Writes the text as a string, and empties it. */
static void flush_string(ph_json *json, ph_text *text)
{
    ph_json_string(json, ph_text_string(text));
    text->length = 0;
}

static void write_json(ph_context *cx, const ph_reflective_call *call)
{
    ph_json record = ph_begin_record(cx);
    ph_json *json = &record;
    ph_text text = {ph_arena_of(cx)};
    ph_put_method(&text, ph_ir_of(cx)->method);
    flush_string(ph_json_key(json, "method"), &text);
    ph_json_int(ph_json_key(json, "bci"), call->bci);
    if (call->line)
        ph_json_int(ph_json_key(json, "line"), call->line);
    ph_put_api(&text, call->api);
    flush_string(ph_json_key(json, "api"), &text);
    ph_json_chars(ph_json_key(json, "status"), ph_call_status_name(call->status));
    if (call->values.count) {
        write_values(ph_json_key(json, "values"), call, ph_arena_of(cx));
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
    ph_json_end_record(json);
}

/* ---- Text ---- */

static void put_tuple(ph_text *text, const ph_reflective_api *api, const ph_tuple *tuple)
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

static void write_text(ph_context *cx, const ph_reflective_call *call)
{
    ph_text *text = ph_output(cx);
    ph_put(text, "  ");
    ph_put_place(text, ph_ir_of(cx)->method->owner, call->line);
    if (!call->line)
        ph_put_format(text, " (bci %u)", call->bci);
    ph_put(text, ": ");
    ph_put_short_api(text, call->api);
    ph_put_format(text, " %s", ph_call_status_name(call->status));
    ph_each(tuple, &call->values) {
        ph_put(text, tuple == call->values.items ? ": " : " | ");
        put_tuple(text, call->api, tuple);
    }
    if (call->reason.cause) {
        ph_put(text, " (");
        ph_put_reason(text, call->reason);
        ph_put_char(text, ')');
    }
    ph_put_char(text, '\n');
    ph_each(target, &call->targets) {
        ph_put(text, "    -> ");
        ph_put_target(text, *target);
        ph_put_char(text, '\n');
    }
}

void ph_write_reflective_calls(ph_context *cx, const ph_reflective_calls *calls)
{
    bool is_text = ph_format_of(cx) == PH_FORMAT_TEXT;
    if (is_text && calls->count) {
        ph_put_method(ph_output(cx), ph_ir_of(cx)->method);
        ph_put_char(ph_output(cx), '\n');
    }
    ph_each(call, calls)
        (is_text ? write_text : write_json)(cx, call);
}
