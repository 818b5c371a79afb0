#include "call_listing.h"
#include "driver.h"

static void put_name(ph_text *out, const ph_method *method)
{
    ph_put_method(out, method);
    ph_put_loader(out, method->owner->type);
}

const char *name_with_loader(ph_arena *arena, const ph_method *method)
{
    ph_text text = {arena};
    put_name(&text, method);
    return ph_text_chars(&text);
}

static void json_method(ph_json *json, const char *key, const char *key_of_loader, const ph_method *method,
                        ph_arena *scratch)
{
    ph_mark mark = ph_arena_mark(scratch);
    ph_json_chars(ph_json_key(json, key), ph_method_name(scratch, method));
    ph_json_loader(json, key_of_loader, method->owner->type);
    ph_arena_rewind(scratch, mark);
}

static bool is_text(ph_context *cx)
{
    return ph_format_of(cx) == PH_FORMAT_TEXT;
}

/* For the record that is open. */
static ph_json more_members(ph_context *cx)
{
    return (ph_json){ph_output(cx), .needs_comma = true};
}

void put_method(ph_context *cx, const ph_method *method, ph_arena *scratch)
{
    if (is_text(cx)) {
        put_name(ph_output(cx), method);
        ph_put_char(ph_output(cx), '\n');
        return;
    }
    ph_json json = ph_begin_record(cx);
    json_method(&json, "method", "loader", method, scratch);
    ph_json_end_record(&json);
}

/* ---- An edge is its caller, its place, its callee or a reason, and its end. ---- */

static void put_caller(ph_context *cx, const ph_method *caller, ph_arena *scratch)
{
    if (is_text(cx)) {
        ph_put(ph_output(cx), "  ");
        return;
    }
    ph_json json = ph_begin_record(cx);
    json_method(&json, "caller", "caller_loader", caller, scratch);
}

static void put_place(ph_context *cx, const ph_call *call)
{
    if (is_text(cx)) {
        ph_text *out = ph_output(cx);
        if (call->line) {
            ph_put(out, "line ");
            ph_put_int(out, call->line);
            ph_put(out, ": ");
        }
        ph_put(out, ph_call_kind_name(call->kind));
        ph_put_char(out, ' ');
        return;
    }
    ph_json json = more_members(cx);
    if (call->bci != PH_NO_BCI)
        ph_json_int(ph_json_key(&json, "bci"), call->bci);
    if (call->line)
        ph_json_int(ph_json_key(&json, "line"), call->line);
}

static void put_callee(ph_context *cx, const ph_method *callee, ph_arena *scratch)
{
    ph_json json = more_members(cx);
    if (is_text(cx))
        put_name(ph_output(cx), callee);
    else
        json_method(&json, "callee", "callee_loader", callee, scratch);
}

static void put_reason(ph_context *cx, const char *reason)
{
    ph_json json = more_members(cx);
    if (is_text(cx)) {
        ph_put(ph_output(cx), "? ");
        ph_put_visible(ph_output(cx), ph_string_of(reason));
    } else {
        ph_json_chars(ph_json_key(&json, "reason"), reason);
    }
}

static void put_end(ph_context *cx, const ph_call *call)
{
    if (is_text(cx)) {
        ph_put_char(ph_output(cx), '\n');
        return;
    }
    ph_json json = more_members(cx);
    ph_json_chars(ph_json_key(&json, "kind"), ph_call_kind_name(call->kind));
    ph_json_end_record(&json);
}

/* ---- A listing may have a hundred edges for each method, so it spells each piece once, and then copies it.
 * ---- */

/* Takes what was written since `start` out of the output again. */
static ph_string cut(ph_text *out, size_t start, ph_arena *arena)
{
    ph_string piece = {ph_copy(arena, out->chars + start, out->length - start), out->length - start};
    out->length = start;
    return piece;
}

static void paste(ph_text *out, ph_string piece)
{
    ph_put_bytes(out, piece.chars, piece.length);
}

static ph_string piece_for(call_listing *listing, const ph_method *callee)
{
    const ph_string *known = ph_map_get(&listing->callees, (uintptr_t)callee, 0);
    if (known)
        return *known;
    ph_arena *arena = ph_arena_of(listing->cx);
    size_t start = ph_output(listing->cx)->length;
    put_callee(listing->cx, callee, listing->scratch);
    ph_string piece = cut(ph_output(listing->cx), start, arena);
    *ph_map_slot(arena, &listing->callees, (uintptr_t)callee, 0) = ph_copy(arena, &piece, sizeof piece);
    return piece;
}

/* `listed` is NULL for a call that can repeat no edge. */
static bool is_repeat(call_listing *listing, ph_map *listed, const ph_call *call, uintptr_t target)
{
    if (!listed)
        return false;
    void **was_listed = ph_map_slot(listing->scratch, listed, target, call->kind);
    bool repeats = *was_listed;
    *was_listed = listed;
    return repeats;
}

static void put_edges(call_listing *listing, ph_string caller, const ph_call *call, ph_map *listed)
{
    ph_context *cx = listing->cx;
    ph_text *out = ph_output(cx);
    size_t start = out->length;
    paste(out, caller);
    put_place(cx, call);
    ph_string before = cut(out, start, listing->scratch);
    put_end(cx, call);
    ph_string after = cut(out, start, listing->scratch);

    ph_methods callees = ph_callees(listing->graph, call, listing->scratch);
    ph_each(callee, &callees) {
        if (is_repeat(listing, listed, call, (uintptr_t)*callee))
            continue;
        paste(out, before);
        paste(out, piece_for(listing, *callee));
        paste(out, after);
    }
    const char *reason = ph_unseen_targets(call, listing->scratch);
    if (reason && !is_repeat(listing, listed, call, ph_hash(reason, strlen(reason)))) {
        paste(out, before);
        put_reason(cx, reason);
        paste(out, after);
    }
}

/* One instruction can be several calls of a kind, such as a concatenation's to toString. Returns where the
 * next instruction's begin. */
static uint32_t put_instruction(call_listing *listing, ph_string caller, ph_calls calls, uint32_t first)
{
    uint32_t of_kind[PH_CALLS_ASSUMED + 1] = {0};
    uint32_t end = first;
    while (end < calls.count && calls.items[end]->bci == calls.items[first]->bci)
        of_kind[calls.items[end++]->kind]++;
    ph_map listed = {0};
    for (uint32_t i = first; i < end && flush_if_large(listing->cx); i++)
        put_edges(listing, caller, calls.items[i], of_kind[calls.items[i]->kind] > 1 ? &listed : NULL);
    return end;
}

void put_calls(call_listing *listing, const ph_method *caller)
{
    ph_context *cx = listing->cx;
    if (is_text(cx))
        put_method(cx, caller, listing->scratch);
    size_t start = ph_output(cx)->length;
    put_caller(cx, caller, listing->scratch);
    ph_string piece = cut(ph_output(cx), start, listing->scratch);

    ph_calls calls = ph_calls_in(listing->graph, caller);
    ph_mark mark = ph_arena_mark(listing->scratch);
    for (uint32_t i = 0; i < calls.count && flush_if_large(cx);) {
        i = put_instruction(listing, piece, calls, i);
        ph_arena_rewind(listing->scratch, mark);
    }
}

/* ---- Chains ---- */

static void put_verdict(ph_context *cx, const ph_method *method, bool is_reachable)
{
    ph_json json = ph_begin_record(cx);
    json_method(&json, "method", "loader", method, ph_arena_of(cx));
    ph_json_bool(ph_json_key(&json, "reachable"), is_reachable);
    ph_json_end_record(&json);
}

const ph_method *callee_in(ph_calls chain, uint32_t index, const ph_method *last)
{
    return index + 1 < chain.count ? chain.items[index + 1]->caller : last;
}

void put_chain(ph_context *cx, ph_calls chain, const ph_method *last)
{
    ph_arena *arena = ph_arena_of(cx);
    if (is_text(cx) && !chain.count)
        ph_put_format(ph_output(cx), "%s is not reachable\n", name_with_loader(arena, last));
    else if (!is_text(cx) && chain.count < 2)
        put_verdict(cx, last, chain.count);
    for (uint32_t i = 0; i < chain.count; i++) {
        const ph_call *call = chain.items[i];
        const ph_method *callee = callee_in(chain, i, last);
        if (call->caller) {
            put_caller(cx, call->caller, arena);
            put_place(cx, call);
            put_callee(cx, callee, arena);
            put_end(cx, call);
        } else if (is_text(cx)) {
            ph_put_format(ph_output(cx), "%s: %s\n", name_with_loader(arena, callee), call->reason);
        }
    }
}
